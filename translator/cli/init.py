"""`cs2cu init`: makes a project translate its kernels in `dotnet build`, or starts a new program."""

from pathlib import Path

import click


@click.command("init")
@click.argument("path", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Make `dotnet build` translate kernels. PATH is a .csproj, a solution, or an empty folder for a new program."""
    from translator.tools.package.init import FEED, Setup
    from translator.tools.package.nupkg import ID

    setup = Setup(path)
    has_changed = setup.write()
    for reason in setup.skipped:
        click.echo(f"warning: left out, because {reason}", err=True)
    for project, outcome in setup.outcomes.items():
        messages = {
            "added": f"Started {project}." if setup.is_new_program else f"Added {ID} to {project}.",
            "updated": f"Updated {ID} in {project}.",
            "unchanged": f"{project} already has this version of {ID}.",
        }
        click.echo(messages[outcome])
    if has_changed:
        click.echo(f"Commit {setup.root / FEED} and nuget.config with your code.")
