"""Hands each path to the front end for its language."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from translator.frontend.csharp.folders import files_under, is_csharp
from translator.frontend.program import Program
from translator.ir.source import Source, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.codes.program import ProgramCode
from translator.support.options import Options

_USES_CUDA = re.compile(rb"numba|(from|import) +cs2cu")
_CUDA_SUFFIXES = (".cu", ".cuh", ".ptx", ".cubin", ".c", ".cc", ".cpp", ".h", ".hpp")


def read_inputs(paths: Sequence[Path], options: Options, texts: dict[Path, Source] | None) -> Program:
    csharp, python, near_misses = [], [], []
    for path in paths:
        if path.is_dir():
            sources = sources_in(path)
            scripts = [source for source in sources if is_python(source)]
            python += scripts
            if not scripts or len(sources) > len(scripts):
                csharp.append(path)
        elif path.suffix.lower() in _CUDA_SUFFIXES and path.is_file():
            message = f"a {path.suffix} file is CUDA or C++, which cs2cu writes and does not read"
            help = "give the .cs or .py file that holds the kernel; to name the output, use -o"
            near_misses.append(ProgramCode.NO_KERNELS.at(whole_file(path), message, help))
        else:
            (python if is_python(path) else csharp).append(path)

    programs = []
    if csharp:
        from translator.frontend.csharp.frontend import read_program as read_csharp

        programs.append(read_csharp(csharp, options.defines, texts))
    if python:
        from translator.frontend.python.frontend import read_program as read_python

        programs.append(read_python(python, options.signatures, options.precision, texts))
    kernels = [kernel for program in programs for kernel in program.kernels]
    symbols = [symbol for program in programs for symbol in program.globals]
    diagnostics = [diagnostic for program in programs for diagnostic in program.diagnostics]
    if kernels:
        diagnostics += [replace(found, code=InputCode.SKIPPED_FILE) for found in near_misses]
    near_misses += [found for program in programs for found in program.near_misses]
    cuda_folders = [folder for program in programs for folder in program.cuda_folders]
    paths_read = {path for program in programs for path in program.paths_read}
    names_sought = {name for program in programs for name in program.names_sought}
    return Program(kernels, symbols, diagnostics, near_misses, cuda_folders, paths_read, names_sought)


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def sources_in(folder: Path) -> list[Path]:
    """The C# files below a folder, and the Python files that use Numba or `cs2cu.cuda`."""
    files = files_under(folder)
    environments = {path.parent for path in files if path.name == "pyvenv.cfg"}
    own = [path for path in files if not environments or environments.isdisjoint(path.parents)]
    return [path for path in own if is_csharp(path) or (is_python(path) and _USES_CUDA.search(path.read_bytes()))]
