"""`cs2cu capture`: its flags and its report."""

import os
from pathlib import Path

import click

from cs2cu.capture.program import run_program
from cs2cu.capture.recorder import Recorder
from translator.cli.options import backend_option
from translator.run.live import LiveKernel
from translator.run.loading import BACKEND_VARIABLE
from translator.support.errors import RunError


@click.command("capture", context_settings={"allow_interspersed_args": False})
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="captured",
    metavar="DIR",
    help="The default is captured.",
)
@click.option("--verify", is_flag=True, help="Check each kernel's first launch for races and bad indices.")
@backend_option("gpu", "cpu", "reference")
@click.argument("script", type=click.Path(path_type=Path))
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[ARGS]...")
def command(output: Path, verify: bool, backend: str, script: Path, words: tuple[str, ...]) -> None:
    """Run a Numba program on cs2cu, and keep each kernel's CUDA and a case file."""
    if output.exists() and not output.is_dir():
        raise RunError(f"{output} is not a folder; choose another with -o")
    if backend != "auto":
        os.environ[BACKEND_VARIABLE] = backend
    recorder = Recorder(output.absolute(), verify=verify)
    LiveKernel.observers.append(recorder.before_launch)
    has_succeeded = run_program(script, words)
    for line in recorder.findings:
        click.echo(line, err=True)
    if not has_succeeded or recorder.has_failed:
        raise RunError(f"{'a check' if has_succeeded else 'the program'} failed, so nothing was written")
    if not (lines := recorder.write(output)):
        raise RunError("the program launched no kernel in this process")
    for line in lines:
        click.echo(line, err=True)
