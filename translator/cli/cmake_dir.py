"""`cs2cu cmake-dir`, which tells CMake where the package for `find_package(cs2cu)` is."""

from importlib.resources import files
from pathlib import Path

import click


@click.command("cmake-dir")
def command() -> None:
    """Print the folder for CMake's find_package(cs2cu)."""
    click.echo(Path(str(files("translator.hosts") / "cmake")).as_posix())
