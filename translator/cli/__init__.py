"""The `cs2cu` command. Each subcommand is the `command` of a module here, imported only when it is used."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from translator.support.diagnostics import TranslationError
from translator.support.errors import InternalError, RunError

COMMANDS = (
    "translate",
    "check",
    "run",
    "verify",
    "golden",
    "bench",
    "migrate",
    "explain",
    "devices",
    "bandwidth",
)
DEBUG_VARIABLE = "CS2CU_DEBUG"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"translator.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            click.echo(_message(error), err=True)
            ctx.exit(1)


def _message(error: Exception) -> str:
    match error:
        case TranslationError():
            return str(error)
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
    """The entry of a process of its own. Translating makes many lasting objects and little garbage."""
    gc.set_threshold(200_000)
    statuses: list[int] = []
    if sys.argv[1:2] == ["translate"]:
        atexit.register(_leave_at_once, statuses)  # First, so that it runs after every other handler.
    try:
        main(prog_name="cs2cu")
    except SystemExit as end:
        statuses += [end.code] if isinstance(end.code, int) else []
        raise
    finally:
        gc.freeze()  # Spares the collection at exit.


def _leave_at_once(statuses: list[int]) -> None:
    """Taking the modules apart is a tenth of a short run, and a translation leaves nothing else to close."""
    for status in statuses:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
