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
from translator.support.errors import RunError
from translator.support.options import Options


@click.command("migrate")
@click.argument("project", type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(path_type=Path), help="The new folder.")
@click.option("--force", is_flag=True, help="Write into a folder that is not empty, replacing an earlier migration.")
@click.option("--strict", is_flag=True, help="Fail, and write nothing, if a kernel or any host code is not covered.")
@define_option
@include_option
@strict_float_option
@fast_math_option
@error_format_option
def command(project: Path, output: Path, force: bool, strict: bool, **choices: Any) -> None:
    """Make a CUDAfy program run on today's .NET and GPUs, unedited. PROJECT is a .csproj, a solution or a folder."""
    from translator.tools.migrate.conversion import NEEDS_WINDOWS
    from translator.tools.migrate.migration import REPORT, Migration

    migration = Migration(project, output, Options(**choices), overwrite=force, is_strict=strict)
    entries = [entry for each in migration.projects for entry in each.translation.catalog.entries]
    translated = sum(entry.code is not None for entry in entries)
    gaps = [item for item in migration.findings if item.severity is not Severity.NOTE]
    if strict and (gaps or translated < len(entries)):
        report([*migration.kernel_diagnostics, *gaps])
        raise RunError("the program is not wholly covered, so nothing was written; leave out --strict to go on")
    leftovers = migration.write()
    report([*migration.kernel_diagnostics, *(item for item in gaps if item.is_error)])
    if leftovers:
        click.echo("warning: an earlier migration left these unused files, which you may delete:", err=True)
        click.echo("\n".join(f"  {path}" for path in leftovers), err=True)
    click.echo(f"Translated {translated} of {len(entries)} kernels.")
    if gaps:
        uses = "use" if len(gaps) == 1 else "uses"
        click.echo(f"Host code has {len(gaps)} {uses} that the new project may not cover.")
    for each in migration.projects:
        if each.verdict.errors:
            click.echo(f"{each.program.name} does not compile.")
        elif each.verdict.doubt:
            click.echo(f"Whether {each.program.name} compiles is not known, because {each.verdict.doubt}.")
    if any(each.verdict.doubt == NEEDS_WINDOWS for each in migration.projects):
        click.echo("To build for Windows on another system, add -p:EnableWindowsTargeting=true.")
    click.echo(f"Report: {output / REPORT}")
    click.echo(f'Next: dotnet {"run --project" if migration.is_runnable else "build"} "{output}"')
