"""Arguments and options that several commands share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from translator.support.diagnostics import Diagnostic
from translator.support.options import Options

_OPTION_NAMES = {item.name for item in fields(Options)}
_ERROR_FORMAT = "cs2cu.error_format"

# A missing path is refused input, which the front ends report, and not wrong usage.
paths_argument = click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH...")
optimize_option = click.option("-O", "--optimize", is_flag=True, help="Add tuned kernels and their launch plans.")
soa_option = click.option(
    "--soa", multiple=True, metavar="TYPE", help="Pass arrays of this struct as one array for each field."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
kernels_option = click.option("--kernel", "kernels", multiple=True, metavar="NAME", help="Only this kernel.")
case_option = click.option(
    "--case", "case_file", type=click.Path(path_type=Path), metavar="FILE", help="Take inputs from this file."
)


def backend_option(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    choices = click.Choice(["auto", *names])
    return click.option("--backend", type=choices, default="auto", help="auto is the first that works here.")


class Sizes(click.ParamType):  # type: ignore[type-arg]
    """A grid or a block, as a tuple."""

    name = "X[,Y[,Z]]"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[int, ...]:
        if isinstance(value, tuple):
            return value
        if not re.fullmatch(r"\d{1,20}( *[,x] *\d{1,20}){0,2}", value):
            self.fail(f"{value!r} is not one to three whole numbers, such as 256 or 16,16", param, ctx)
        return tuple(int(size) for size in re.split("[,x]", value))


def _split_defines(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    names = [name for text in given for name in re.split(r"[;,\s]+", text) if name]
    for name in names:
        if not name.isidentifier():
            raise click.BadParameter(f"{name!r} is not a name; a C# symbol has no value")
    return names


def _split_signatures(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not given:
        return {}
    from translator.frontend.python.frontend import split_signature

    return dict(split_signature(text) for text in given)


define_option = click.option(
    "-D", "--define", "defines", multiple=True, metavar="NAME", callback=_split_defines, help="Define a C# symbol."
)
strict_float_option = click.option("--strict-float", is_flag=True, help="Never fuse a multiplication with an addition.")
fast_math_option = click.option(
    "--fast-math", is_flag=True, help="Approximate single-precision functions and division."
)
include_option = click.option(
    "-I",
    "--include",
    "include_folders",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="Look here for hand-written CUDA.",
)
error_format_option = click.option(
    "--error-format",
    type=click.Choice(["text", "msbuild"]),
    default="text",
    expose_value=False,
    callback=lambda ctx, _, value: ctx.meta.update({_ERROR_FORMAT: value}),
    help="msbuild is the form that MSBuild and IDEs read.",
)

_TRANSLATION_OPTIONS = (
    define_option,
    include_option,
    click.option("--class", "classes", multiple=True, metavar="NAME", help="Only the kernels of this class."),
    strict_float_option,
    fast_math_option,
    click.option(
        "--signature",
        "signatures",
        multiple=True,
        metavar="[NAME:]TYPES",
        callback=_split_signatures,
        help="A Python kernel's parameter types.",
    ),
    click.option(
        "--precision", type=click.Choice([32, 64]), default=64, help="32 keeps Python's numbers from widening."
    ),
)


def translation_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that shape a translation, and passes them to the command as one `options` argument.

    Any of the command's own flags that is named after a field of Options, such as `optimize`, goes there too.
    """

    @wraps(command)
    def with_options(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in _OPTION_NAMES & given.keys()}
        command(options=Options(**chosen), **given)

    decorated: Callable[..., None] = with_options
    for option in reversed(_TRANSLATION_OPTIONS):
        decorated = option(decorated)
    return decorated


def report(diagnostics: Iterable[Diagnostic]) -> None:
    is_for_msbuild = click.get_current_context().meta.get(_ERROR_FORMAT) == "msbuild"
    for diagnostic in diagnostics:
        click.echo(diagnostic.for_msbuild() if is_for_msbuild else str(diagnostic), err=True)
