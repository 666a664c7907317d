"""The `%%cs2cu` cell magic, which loads a cell of C# and gives each kernel a Python name."""

import shlex
import sys
from typing import Any

import click
from IPython.core.error import UsageError

from translator.cli.options import backend_option, translation_options
from translator.run.loading import load_text
from translator.support.diagnostics import TranslationError
from translator.support.errors import RunError
from translator.support.options import Options


def register(shell: Any) -> None:
    def magic(line: str, cell: str) -> None:
        try:
            _command.main(shlex.split(line), "%%cs2cu", obj=(cell, shell.user_ns), standalone_mode=False)
        except click.ClickException as error:
            raise UsageError(error.format_message()) from None
        except (TranslationError, RunError, ValueError) as error:
            raise UsageError(str(error)) from None  # IPython shows this kind with no traceback.

    magic.__doc__ = _command.get_help(click.Context(_command, info_name="%%cs2cu"))
    shell.register_magic_function(magic, "cell", "cs2cu")


@click.command()
@click.argument("name", required=False)
@backend_option("gpu", "cpu", "reference")
@translation_options
def _command(name: str | None, backend: str, options: Options) -> None:
    """Load a cell of C#. Each kernel becomes a variable, and so does the module if it is given a NAME."""
    if name and not name.isidentifier():
        raise click.BadParameter(f"{name!r} is not a Python name", param_hint="NAME")
    cell, variables = click.get_current_context().obj
    options.optimize = True
    # The blank line stands for the magic's own, so that line numbers match the cell's.
    module = load_text(f"\n{cell}", "csharp", backend, options)
    for diagnostic in module.diagnostics:
        print(diagnostic, file=sys.stderr)
    variables.update({kernel: module[kernel] for kernel in module.kernels})
    if name:
        variables[name] = module
