"""cs2cu: CUDAfy-style C# and Numba-style Python to CUDA C++."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.errors import ArgumentError, BackendError, LaunchError, RunError

if TYPE_CHECKING:
    from translator.pipeline import Translation
    from translator.run.module import LoadedModule

__all__ = [
    "ArgumentError",
    "BackendError",
    "Diagnostic",
    "LaunchError",
    "RunError",
    "TranslationError",
    "load",
    "translate",
]


def translate(*paths: str | PathLike[str], optimize: bool = False, **options: Any) -> Translation:
    """Translates files, folders or projects into one .cu text: see `.cuda`, `.kernels` and `.diagnostics`.

    `options` are `defines`, `classes`, `kernels`, `strict_float`, `fast_math`, `line_directives`, `soa`,
    `signatures` and `precision`. Raises TranslationError if any chosen kernel is refused.
    """
    from translator import pipeline

    return pipeline.translate(paths, pipeline.Options(optimize=optimize, **options))


def load(*paths: str | PathLike[str], backend: str = "auto", optimize: bool = True, **options: Any) -> LoadedModule:
    """Translates and compiles kernels, to be launched as `module["Add"][grid, block](a, b, c)`.

    `backend` is "gpu", "cpu", "reference" or "auto", which is the first of those that works here.
    `options` are those of `translate`.
    """
    from translator import pipeline
    from translator.run.loading import load_paths

    return load_paths(paths, backend, pipeline.Options(optimize=optimize, **options))
