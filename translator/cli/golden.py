"""`cs2cu golden`: compares today's CUDA with the copy that is stored beside each source."""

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
    is_refused = is_stale = False
    for result in compare_paths(paths, options, update=update):
        if isinstance(result, TranslationError):
            report(result.diagnostics)
            is_refused = True
            continue
        report(result.warnings)
        click.echo(f"{result.status:<9} {result.golden}")
        if result.diff:
            click.echo(result.diff)
        if result.refusal:
            click.echo(f"error: {result.refusal}", err=True)
            is_refused = True
        else:
            is_stale |= not result.passed
    if is_stale:
        click.echo("If today's output is right, keep it with --update.", err=True)
    if is_stale or is_refused:
        raise click.exceptions.Exit(1)
