"""`cs2cu golden`."""

from __future__ import annotations

from pathlib import Path

import click

from translator.cli.options import optimize_option, paths_argument, report, translation_options
from translator.support.diagnostics import TranslationError
from translator.support.options import Options
from translator.tools.golden import compare_paths


@click.command("golden")
@paths_argument
@click.option("--update", is_flag=True, help="Write the goldens that differ or are missing.")
@optimize_option
@translation_options
def command(paths: tuple[Path, ...], update: bool, options: Options) -> None:
    """Compare each source's CUDA with the NAME.cu beside it."""
    refused = stale = 0
    for result in compare_paths(paths, options, update=update):
        if isinstance(result, TranslationError):
            report(result.diagnostics)
            refused += 1
            continue
        click.echo(f"{result.status:<9} {result.golden}")
        if result.diff:
            click.echo(result.diff)
        stale += not result.passed
    if stale:
        click.echo("If today's output is right, keep it with --update.", err=True)
    if stale or refused:
        raise click.exceptions.Exit(1)
