"""`cs2cu migrate`: writes the new project, and prints a summary of its report."""

from pathlib import Path
from typing import Any

import click

from translator.cli.options import (
    define_option,
    error_format_option,
    fast_math_option,
    include_option,
    report,
    strict_float_option,
)
from translator.support.diagnostics import Severity
from translator.support.options import Options


@click.command("migrate")
@click.argument("project", type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(path_type=Path), help="The new folder.")
@click.option("--force", is_flag=True, help="Write into a folder that is not empty, replacing an earlier migration.")
@define_option
@include_option
@strict_float_option
@fast_math_option
@error_format_option
def command(project: Path, output: Path, force: bool, **choices: Any) -> None:
    """Make a CUDAfy program run on today's .NET and GPUs, unedited. PROJECT is a .csproj or a folder."""
    from translator.tools.migrate.migration import REPORT, Migration

    options = Options(**choices)
    migration = Migration(project, output, options, overwrite=force)
    migration.write()
    report([*migration.kernel_diagnostics, *(item for item in migration.findings if item.is_error)])
    entries = migration.catalog.entries
    click.echo(f"Translated {sum(entry.code is not None for entry in entries)} of {len(entries)} kernels.")
    if gaps := sum(item.severity is not Severity.NOTE for item in migration.findings):
        click.echo(f"Host code has {gaps} {'use' if gaps == 1 else 'uses'} that the new project may not cover.")
    click.echo(f"Report: {output / REPORT}")
    verb = "build" if migration.program.output_type.lower() == "library" else "run --project"
    click.echo(f'Next: dotnet {verb} "{output}"')
