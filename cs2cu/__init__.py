"""cs2cu: CUDAfy-style C# and Numba-style Python to CUDA C++. `cs2cu.cuda` stands in for `numba.cuda`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from translator import ArgumentError, BackendError, Diagnostic, LaunchError, RunError, TranslationError, load, translate

if TYPE_CHECKING:
    from translator.run.live import LiveKernel
    from translator.run.module import LoadedModule

__all__ = [
    "ArgumentError",
    "BackendError",
    "Diagnostic",
    "LaunchError",
    "RunError",
    "TranslationError",
    "kernel",
    "load",
    "load_source",
    "translate",
]


def load_source(
    text: str, language: str = "csharp", *, backend: str = "auto", optimize: bool = True, **options: Any
) -> LoadedModule:
    """As `load`, for source text in "csharp" or "python"."""
    from translator.run.loading import load_text
    from translator.support.options import Options

    return load_text(text, language, backend, Options(optimize=optimize, **options))


def kernel(function: object, *, backend: str = "auto", optimize: bool = True, **options: Any) -> LiveKernel:
    """Makes a kernel of a function or a Numba dispatcher, to be launched as `kernel[grid, block](a, b)`.

    Its globals, closure and helpers are read at the first launch with each list of argument types.
    `options` are `strict_float`, `fast_math`, `line_directives` and `precision`.
    """
    from translator.run.live import live_kernel
    from translator.support.options import Options

    return live_kernel(function, backend, Options(optimize=optimize, **options))


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext cs2cu` calls this, which adds the `%%cs2cu` cell magic."""
    from cs2cu.notebook import register

    register(shell)
