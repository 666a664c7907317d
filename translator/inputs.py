"""Hands each path to the front end for its language."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from translator.options import Options
from translator.program import Program

_BUILD_FOLDERS = {"bin", "obj", "__pycache__"}


def read_inputs(paths: Sequence[Path], options: Options) -> Program:
    csharp, python = [], []
    for path in paths:
        if path.is_dir():
            sources = list(sources_in(path))
            scripts = [source for source in sources if is_python(source)]
            python += scripts
            if not scripts or len(sources) > len(scripts):
                csharp.append(path)
        else:
            (python if is_python(path) else csharp).append(path)

    programs = []
    if csharp:
        from translator.csharp.frontend import read_program as read_csharp

        programs.append(read_csharp(csharp, options.defines))
    if python:
        from translator.python.frontend import read_program as read_python

        programs.append(read_python(python, options.signatures, options.precision))
    return Program(
        [kernel for program in programs for kernel in program.kernels],
        [symbol for program in programs for symbol in program.globals],
        [diagnostic for program in programs for diagnostic in program.diagnostics],
    )


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def sources_in(folder: Path) -> Iterator[Path]:
    """The C# files below a folder, and the Python files that use Numba, in the same order on any machine."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _may_hold_sources(Path(parent, name)))
        for path in (Path(parent, name) for name in sorted(names)):
            if path.suffix.lower() == ".cs" or (is_python(path) and b"numba" in path.read_bytes()):
                yield path


def _may_hold_sources(folder: Path) -> bool:
    is_generated = folder.name.lower() in _BUILD_FOLDERS or (folder / "pyvenv.cfg").exists()
    return not is_generated and not folder.name.startswith(".")
