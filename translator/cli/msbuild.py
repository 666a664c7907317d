"""`cs2cu msbuild`: what the package's build targets run."""

from pathlib import Path

import click

from translator.support.diagnostics import Severity


@click.command("msbuild", hidden=True)
@click.argument("listing", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(listing: Path) -> None:
    """Translate the kernels of a project that is being built. `dotnet build` runs this for you."""
    from translator.tools.package.build import BuildStep

    step = BuildStep(listing)
    for warning in step.warnings:
        click.echo(warning.for_msbuild(Severity.WARNING), err=True)
    for error in step.errors:
        click.echo(error.for_msbuild(), err=True)
    if step.errors:
        raise click.exceptions.Exit(1)
    step.write()
