"""`cs2cu translate`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from translator import pipeline, tuning
from translator.cli.options import optimize_option, paths_argument, report, soa_option, translation_options
from translator.ir.depth import with_deep_stack
from translator.pipeline import Translation
from translator.support.diagnostics import in_source_order
from translator.support.options import Options
from translator.support.writing import refuse_to_overwrite_source, write_files


@click.command("translate")
@paths_argument
@click.option("-o", "--output", metavar="OUT", help="A file, or a folder to get one file for each class.")
@optimize_option
@soa_option
@click.option("--emit", type=click.Choice(["cu", "ir", "ptx", "cubin"]), default="cu", help="What to write.")
@click.option("--arch", metavar="sm_XY", help="The GPU that ptx or cubin is for.")
@click.option("--kernel", "kernels", multiple=True, metavar="NAME", help="Only this kernel.")
@click.option("--explain", is_flag=True, help="Say which rewrites -O made, and why not others. Implies -O.")
@click.option("--line-directives", is_flag=True, help="Make CUDA's tools point at the source's lines.")
@translation_options
def command(
    paths: tuple[Path, ...], output: str | None, emit: str, arch: str | None, explain: bool, options: Options
) -> None:
    """Translate kernels into CUDA C++. A PATH is a file, a folder or a .csproj."""
    if arch and emit not in ("ptx", "cubin"):
        raise click.UsageError("--arch goes with --emit ptx or --emit cubin")
    if output in (None, "-") and emit == "cubin" and sys.stdout.isatty():
        raise click.UsageError("a cubin is binary; name a file with -o")
    options.optimize |= explain
    program = pipeline.read(paths, options)

    if output and _names_folder(output):
        pipeline.raise_errors(pipeline.all_diagnostics(program))
        parts = pipeline.split_by_class(program)
        files = [Path(output, f"{stem}.{emit}") for stem in pipeline.file_stems(list(parts))]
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
    products = [_product(translation, emit, arch) for translation in translations]
    if files:
        write_files(dict(zip(files, products, strict=True)))
    else:
        click.echo(products[0], nl=False)


def _names_folder(output: str) -> bool:
    path = Path(output)
    is_new_without_suffix = output != "-" and not path.suffix and not path.exists()
    return path.is_dir() or output.endswith(("/", os.sep)) or is_new_without_suffix


def _product(translation: Translation, emit: str, arch: str | None) -> bytes:
    if emit == "cu":
        return translation.cuda.encode()
    if emit == "ir":
        from translator.ir.dump import dump

        return with_deep_stack(dump)(translation.module).encode()
    from translator.run.backends import nvrtc

    if emit == "ptx":
        return nvrtc.compile_ptx(translation, arch).encode()
    from translator.run.backends.gpu.device import import_cupy, why_no_gpu

    if not arch and not why_no_gpu():
        arch = import_cupy().cuda.Device().compute_capability
    return nvrtc.compile_cubin(translation, arch)
