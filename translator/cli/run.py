"""`cs2cu run`: launches one kernel on arguments from the command line."""

import io
import zipfile
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from translator.cli.literals import is_array_file, parse_literal, split_name
from translator.cli.options import Sizes, backend_option, report, soa_option, translation_options
from translator.run.kernel import TypedKernel
from translator.run.loading import load_paths
from translator.run.module import LoadedModule
from translator.support.authorship import npy_bytes, refuse_to_replace_foreign
from translator.support.errors import ArgumentError, RunError
from translator.support.options import Options
from translator.support.writing import write_files

_EPILOG = """\b
An ARGUMENT is VALUE, in the parameters' order, or NAME=VALUE. A VALUE is one of:
  data.npy               an array from a file, which is never changed
  3  -2.5  true  Red     a number, a bool or an enum's member
  1,2,3  [[1,2],[3,4]]   an array
  {"x": 1, "y": 2}       a struct
  zeros:1024  ones:8,8  random:100
"""


# Unknown options pass, since `-3` is an argument.
@click.command("run", epilog=_EPILOG, context_settings={"ignore_unknown_options": True})
@click.argument("path", type=click.Path(path_type=Path))
@click.argument("texts", nargs=-1, metavar="[ARGUMENT]...")
@click.option("--kernel", "name", metavar="NAME", help="Which kernel, if there are several.")
@click.option("--grid", type=Sizes(), required=True, help="Blocks in the grid.")
@click.option("--block", type=Sizes(), required=True, help="Threads in a block.")
@click.option(
    "--shared-bytes", type=click.IntRange(0), default=0, metavar="N", help="Dynamic shared memory for a block."
)
@click.option("--constant", "constants", multiple=True, metavar="NAME=VALUE", help="Set constant memory.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Save to a folder, a .npz or a .npy file.")
@click.option("--optimize/--plain", "-O", default=True, help="Whether a tuned kernel may run.")
@soa_option
@backend_option("gpu", "cpu", "reference")
@translation_options
def command(
    path: Path,
    texts: tuple[str, ...],
    name: str | None,
    grid: tuple[int, ...],
    block: tuple[int, ...],
    shared_bytes: int,
    constants: tuple[str, ...],
    output: Path | None,
    backend: str,
    options: Options,
) -> None:
    """Launch one kernel, and print or save the arrays that it writes."""
    for text in (str(path), *texts):
        if text.startswith("--"):
            raise click.NoSuchOption(text)
    options.kernels = (name,) if name else ()
    module = load_paths([path], backend, options)
    report(module.diagnostics)
    if len(module.kernels) > 1:
        raise click.UsageError(f"choose a kernel with --kernel: {', '.join(module.kernels)}")
    kernel = module[module.kernels[0]]
    for text in constants:
        _set_constant(module, text)

    if not isinstance(kernel, TypedKernel):
        untyped = [parse_literal(split_name(text)[1], None, text) for text in texts]
        typed = kernel.specialized(tuple(untyped))
        _refuse_reordering(typed, texts)
        kernel = typed
    given = _by_parameter(kernel, texts)
    arguments = {p.name: parse_literal(given[p.name], p.type, p.name) for p in kernel.function.parameters}
    kernel[grid, block, 0, shared_bytes](*arguments.values())

    written = compress(arguments.items(), kernel.written_parameters)
    results = dict(part for name, value in written for part in _arrays_in(name, value))
    if output:
        inputs = [Path(value) for text in (*texts, *constants) if is_array_file(value := split_name(text)[1])]
        _save(results, output, inputs)
    else:
        for label, array in results.items():
            click.echo(f"{label} = {np.array2string(array, separator=', ', prefix=f'{label} = ')}")


def _set_constant(module: LoadedModule, text: str) -> None:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.BadParameter(f"{text!r} is not NAME=VALUE", param_hint="--constant")
    module.set_constant(name, parse_literal(value, module._find_constant(name).type, name))


def _by_parameter(kernel: TypedKernel, texts: tuple[str, ...]) -> dict[str, str]:
    names = [parameter.name for parameter in kernel.function.parameters]
    given, unnamed = {}, []
    for name, value in map(split_name, texts):
        if name is None:
            unnamed.append(value)
        elif name not in names or name in given:
            problem = "is given twice" if name in given else f"is not one of its parameters ({', '.join(names)})"
            raise ArgumentError(f"{kernel.name}: '{name}' {problem}")
        else:
            given[name] = value
    rest = [name for name in names if name not in given]
    if len(unnamed) != len(rest):
        problem = f"'{rest[len(unnamed)]}' is missing" if len(unnamed) < len(rest) else "there are too many arguments"
        raise ArgumentError(f"{kernel.name}({', '.join(names)}): {problem}")
    return given | dict(zip(rest, unnamed, strict=True))


def _refuse_reordering(kernel: TypedKernel, texts: tuple[str, ...]) -> None:
    """Refuses named arguments out of order, since a kernel with no signature took its types from their order."""
    for parameter, text in zip(kernel.function.parameters, texts, strict=False):
        if split_name(text)[0] not in (None, parameter.name):
            raise ArgumentError(f"{kernel.name} has no signature, so give its arguments in order")


def _arrays_in(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """A struct of arrays, or a jagged array, gives one result for each array or number in it."""
    if isinstance(value, dict):
        for field, part in value.items():
            yield from _arrays_in(f"{name}.{field}", part)
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from _arrays_in(f"{name}[{index}]", part)
    elif value is not None:
        yield name, np.asarray(value)


def _save(results: dict[str, NDArray[Any]], output: Path, inputs: list[Path]) -> None:
    if output.suffix.lower() == ".npz":
        files = {output: _archive(results)}
    elif is_array_file(output.name):
        if len(results) != 1:
            raise RunError(f"the kernel writes {', '.join(results) or 'nothing'}; save to a folder or a .npz file")
        files = {output: npy_bytes(*results.values())}
    else:
        files = {output / f"{name}.npy": npy_bytes(array) for name, array in results.items()}
    for file in files:
        if file.exists() and any(file.samefile(source) for source in inputs):
            raise RunError(f"{file} is an input; save the results elsewhere")
    if output not in files:
        refuse_to_replace_foreign(files, "move it, or name another folder")
    write_files(files)
    click.echo(f"saved {', '.join(map(str, files)) or 'nothing: the kernel writes no array'}")


def _archive(results: dict[str, NDArray[Any]]) -> bytes:
    # Not np.savez, which cannot take an array called `file`.
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in results.items():
            archive.writestr(f"{name}.npy", npy_bytes(array))
    return buffer.getvalue()
