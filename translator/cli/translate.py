"""`cs2cu translate`, which writes the CUDA C++ for the given paths, or another of the `--emit` formats."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from translator import pipeline, tuning
from translator.cli.options import (
    error_format_option,
    optimize_option,
    paths_argument,
    report,
    soa_option,
    translation_options,
)
from translator.cuda.header import header_texts
from translator.cuda.parts import Part, part_texts, shared_memory_warnings
from translator.cuda.pieces import Pieces
from translator.frontend.program import Program
from translator.ir.depth import with_deep_stack
from translator.ir.dump import dump
from translator.pipeline import Translation
from translator.support.authorship import COMPILED_MARK, refuse_to_replace_foreign
from translator.support.dependencies import depfile_text
from translator.support.diagnostics import in_source_order
from translator.support.options import Options
from translator.support.reading import recording_reads
from translator.support.seal import sealed
from translator.support.writing import refuse_to_overwrite_source, write_files


class Format(NamedTuple):
    """One choice of `--emit`. `produce` takes a translation and the value of `--arch`."""

    suffix: str
    produce: Callable[[Translation, str | None], bytes]
    takes_arch: bool = False
    is_binary: bool = False
    produce_parts: Callable[[Pieces, list[Part]], list[str]] | None = None
    """Splits one translation into a file for each class. Without it, each class is translated by itself."""


def _header(translation: Translation, _: str | None) -> bytes:
    module = translation.module
    return header_texts(translation.emitted.pieces, [Part("", module.kernels, module.comment)])[0].encode()


def _ptx(translation: Translation, arch: str | None) -> bytes:
    from translator.run.backends import nvrtc

    return nvrtc.compile_ptx(translation, arch).encode() + COMPILED_MARK


def _cubin(translation: Translation, arch: str | None) -> bytes:
    from translator.run.backends import nvrtc
    from translator.run.backends.gpu.device import import_cupy, why_no_gpu
    from translator.run.spills import without_spills

    if not arch and not why_no_gpu():
        arch = import_cupy().cuda.Device().compute_capability
    translation = without_spills(translation, lambda attempt: nvrtc.local_bytes(attempt, arch))
    return nvrtc.compile_cubin(translation, arch) + COMPILED_MARK


FORMATS = {
    "cu": Format(".cu", lambda translation, _: translation.cuda.encode(), produce_parts=part_texts),
    "header": Format(".h", _header, produce_parts=header_texts),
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
@click.option(
    "--depfile", type=click.Path(path_type=Path), metavar="FILE", help="List the files that were read, as a Make rule."
)
@error_format_option
@translation_options
def command(
    paths: tuple[Path, ...],
    output: str | None,
    emit: str,
    arch: str | None,
    explain: bool,
    depfile: Path | None,
    options: Options,
) -> None:
    """Translate kernels into CUDA C++. A PATH is a file, a folder, a .csproj or a solution."""
    format = FORMATS[emit]
    if arch and not format.takes_arch:
        choices = " or ".join(f"--emit {name}" for name, other in FORMATS.items() if other.takes_arch)
        raise click.UsageError(f"--arch goes with {choices}")
    if output in (None, "-") and format.is_binary and sys.stdout.isatty():
        raise click.UsageError(f"a {emit} is binary; name a file with -o")
    options.optimize |= explain
    if depfile and output in (None, "-"):
        raise click.UsageError("--depfile goes with -o")
    if depfile and depfile.resolve() == Path(output or "").resolve():
        raise click.UsageError("--depfile and -o name the same file")
    with recording_reads() as read:
        program = pipeline.read(paths, options)

    is_folder = bool(output and _names_folder(output))
    if is_folder:
        pipeline.raise_errors(pipeline.all_diagnostics(program))
        classes = pipeline.split_by_class(program)
        files = [Path(output or "", stem + format.suffix) for stem in pipeline.file_stems(list(classes))]
    else:
        classes, files = {}, [] if output in (None, "-") else [Path(output or "")]
    is_split = is_folder and format.produce_parts
    programs = list(classes.values()) if is_folder and not is_split else [program]
    with recording_reads() as winner_files:
        translations = [pipeline.build(each, options) for each in programs]
    parts = _parts(translations[0], classes) if is_split else []

    diagnostics = [item for translation in translations for item in translation.diagnostics]
    if parts and emit == "cu":
        diagnostics += shared_memory_warnings(translations[0].emitted.pieces, parts)
    if explain:
        diagnostics += [item for each in translations for item in tuning.explain(each.reports)]
    report(in_source_order(diagnostics))
    included = [path for translation in translations for path in translation.included_paths]
    if depfile and depfile.resolve() in [file.resolve() for file in files]:
        raise click.UsageError(f"--depfile needs a file of its own, and {depfile} is the output")
    for file in [*files, *filter(None, [depfile])]:
        refuse_to_overwrite_source(file, included)
    if parts and format.produce_parts:
        products = [sealed(text.encode()) for text in format.produce_parts(translations[0].emitted.pieces, parts)]
    else:
        products = [format.produce(translation, arch) for translation in translations]
    if files:
        contents = dict(zip(files, products, strict=True))
        if is_folder:
            refuse_to_replace_foreign(contents, "move it, or name another folder")
        if depfile:
            contents[depfile] = os.fsencode(depfile_text(files, read + winner_files))
        write_files(contents)
    else:
        click.echo(products[0], nl=False)


def _parts(translation: Translation, classes: dict[str, Program]) -> list[Part]:
    by_name = {kernel.name: kernel for kernel in translation.module.kernels}
    return [
        Part(
            scope,
            [by_name[kernel.name] for kernel in program.kernels],
            "\n\n".join(dict.fromkeys(kernel.file_comment for kernel in program.kernels if kernel.file_comment)),
        )
        for scope, program in classes.items()
    ]


def _names_folder(output: str) -> bool:
    path = Path(output)
    is_new_without_suffix = output != "-" and not path.suffix and not path.exists()
    return path.is_dir() or output.endswith(("/", os.sep)) or is_new_without_suffix
