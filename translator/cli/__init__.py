"""The `cs2cu` command. Each subcommand is the `command` of a module here, imported only when it is used."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from translator.cli.options import report
from translator.support.diagnostics import TranslationError
from translator.support.errors import InternalError, RunError

COMMANDS = (
    "translate",
    "check",
    "run",
    "capture",
    "verify",
    "golden",
    "bench",
    "tune",
    "init",
    "migrate",
    "msbuild",
    "explain",
    "devices",
    "bandwidth",
    "cmake-dir",
)
_ELSEWHERE = {"capture": "cs2cu.capture.command"}
"""It is built on `cs2cu.cuda`, so it lives in that package."""
DEBUG_VARIABLE = "CS2CU_DEBUG"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _ELSEWHERE.get(cmd_name, f"translator.cli.{cmd_name.replace('-', '_')}")
        return import_module(module).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            if isinstance(error, TranslationError):
                report(error.diagnostics)
            else:
                click.echo(_message(error), err=True)
            ctx.exit(1)


def _message(error: Exception) -> str:
    match error:
        case RunError():
            return f"error: {error}"
        case OSError() if error.filename:
            return f"error: {error.filename2 or error.filename}: {error.strerror}"
        case OSError() | MemoryError():
            return f"error: {str(error) or 'out of memory'}"
    bug = error if isinstance(error, InternalError) else InternalError.from_crash(error)
    return f"error: {bug}\n  help: please report it, with the traceback that {DEBUG_VARIABLE}=1 shows"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="cs2cu", prog_name="cs2cu")
def main() -> None:
    """Translates CUDAfy-style C# and Numba-style Python kernels into CUDA C++, and runs and checks them."""
    # A console in a legacy code page cannot show every name in a source file.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def console() -> None:
    """Runs the command as a process of its own."""
    # Translating makes many long-lived objects and little garbage, so frequent collections would only cost time.
    gc.set_threshold(200_000)
    main(prog_name="cs2cu")
