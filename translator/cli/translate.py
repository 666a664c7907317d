"""`cs2cu translate`, which writes the CUDA C++ for the given paths, or another of the `--emit` formats."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from translator import pipeline, tuning
from translator.cli.options import optimize_option, paths_argument, report, soa_option, translation_options
from translator.ir.depth import with_deep_stack
from translator.ir.dump import dump
from translator.pipeline import Translation
from translator.support.authorship import refuse_to_replace_foreign
from translator.support.diagnostics import in_source_order
from translator.support.options import Options
from translator.support.writing import refuse_to_overwrite_source, write_files


class Format(NamedTuple):
    """One choice of `--emit`. `produce` takes a translation and the value of `--arch`."""

    suffix: str
    produce: Callable[[Translation, str | None], bytes]
    takes_arch: bool = False
    is_binary: bool = False


def _ptx(translation: Translation, arch: str | None) -> bytes:
    from translator.run.backends import nvrtc

    return nvrtc.compile_ptx(translation, arch).encode()


def _cubin(translation: Translation, arch: str | None) -> bytes:
    from translator.run.backends import nvrtc
    from translator.run.backends.gpu.device import import_cupy, why_no_gpu

    if not arch and not why_no_gpu():
        arch = import_cupy().cuda.Device().compute_capability
    return nvrtc.compile_cubin(translation, arch)


FORMATS = {
    "cu": Format(".cu", lambda translation, _: translation.cuda.encode()),
    "ir": Format(".ir", lambda translation, _: with_deep_stack(dump)(translation.module).encode()),
    "ptx": Format(".ptx", _ptx, takes_arch=True),
    "cubin": Format(".cubin", _cubin, takes_arch=True, is_binary=True),
}


@click.command("translate")
@paths_argument
@click.option("-o", "--output", metavar="OUT", help="A file, or a folder to get one file for each class.")
@optimize_option
@soa_option
@click.option("--emit", type=click.Choice(list(FORMATS)), default="cu", help="What to write.")
@click.option("--arch", metavar="sm_XY", help="The GPU that ptx or cubin is for.")
@click.option("--kernel", "kernels", multiple=True, metavar="NAME", help="Only this kernel.")
@click.option("--explain", is_flag=True, help="Say which rewrites -O made, and why not others. Implies -O.")
@click.option("--line-directives", is_flag=True, help="Make CUDA's tools point at the source's lines.")
@translation_options
def command(
    paths: tuple[Path, ...], output: str | None, emit: str, arch: str | None, explain: bool, options: Options
) -> None:
    """Translate kernels into CUDA C++. A PATH is a file, a folder or a .csproj."""
    format = FORMATS[emit]
    if arch and not format.takes_arch:
        choices = " or ".join(f"--emit {name}" for name, other in FORMATS.items() if other.takes_arch)
        raise click.UsageError(f"--arch goes with {choices}")
    if output in (None, "-") and format.is_binary and sys.stdout.isatty():
        raise click.UsageError(f"a {emit} is binary; name a file with -o")
    options.optimize |= explain
    program = pipeline.read(paths, options)

    is_folder = bool(output and _names_folder(output))
    if output and is_folder:
        pipeline.raise_errors(pipeline.all_diagnostics(program))
        parts = pipeline.split_by_class(program)
        files = [Path(output, stem + format.suffix) for stem in pipeline.file_stems(list(parts))]
        translations = [pipeline.build(part, options) for part in parts.values()]
    else:
        files = [] if output in (None, "-") else [Path(output or "")]
        translations = [pipeline.build(program, options)]

    diagnostics = [item for translation in translations for item in translation.diagnostics]
    if explain:
        diagnostics += [item for each in translations for item in tuning.explain(each.reports)]
    report(in_source_order(diagnostics))
    included = [path for translation in translations for path in translation.included_paths]
    for file in files:
        refuse_to_overwrite_source(file, included)
    products = [format.produce(translation, arch) for translation in translations]
    if files:
        contents = dict(zip(files, products, strict=True))
        if is_folder:
            refuse_to_replace_foreign(contents, "move it, or name another folder")
        write_files(contents)
    else:
        click.echo(products[0], nl=False)


def _names_folder(output: str) -> bool:
    path = Path(output)
    is_new_without_suffix = output != "-" and not path.suffix and not path.exists()
    return path.is_dir() or output.endswith(("/", os.sep)) or is_new_without_suffix
