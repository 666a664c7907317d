"""Other ways to a kernel's result, which show how fast it could be: libraries and hand-written CUDA."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

SUITES = Path(__file__).parent / "suites"

# What a ceiling does to one thread's floating-point operations.
KEPT = "kept"
REORDERED = "reordered"
APPROXIMATE = "approximate"  # Cheaper functions with fewer digits. Timed, but never counted as the ceiling.
BOUND = "bound"  # Nothing is run: this is the time that the bytes take at the copy rate.


@dataclass
class Ceiling:
    label: str
    order: str
    run: Callable[..., Any]
    """Takes the kernel's arguments, and fills the outputs or returns them."""
    prepare: Callable[[], object]
    """Does ahead of time what would make the first run slow."""
    takes_tensors: bool = False


def library(label: str, run: Callable[..., Any], order: str = REORDERED) -> Ceiling:
    """A ceiling through torch. `run` is given the torch module, then the arguments as tensors."""
    return Ceiling(label, order, run, import_torch, takes_tensors=True)


def by_hand(
    source: str, label: str, order: str, *launches: tuple[str, Sequence[int], int], extra: Sequence[Any] = ()
) -> Ceiling:
    """A ceiling of hand-written kernels, each a name, a grid and a block. They take the case's arguments, then `extra`.

    A Python float is passed as a float and an int as an int; give a np.float64 for a double.
    """

    def run(*arguments: Any) -> None:
        passed = tuple(_narrowed(each) for each in (*arguments, *extra))
        for name, grid, block in launches:
            _compiled(source).get_function(name)(tuple(grid), (block,), passed)

    return Ceiling(f"by hand: {label}", order, run, partial(_compiled, source))


@cache
def import_torch() -> Any:
    """Torch, with TF32 off so that its products have all the digits that ours have."""
    import torch

    warnings.filterwarnings("ignore", "Sparse")
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    return torch


def _narrowed(argument: Any) -> Any:
    if type(argument) is int:
        return np.int32(argument)
    return np.float32(argument) if type(argument) is float else argument


@cache
def _compiled(source: str) -> Any:
    """Not built by RawModule, which flushes subnormal floats to zero and so has cheaper arithmetic than cs2cu."""
    import cupy
    from cupy.cuda.compiler import compile_using_nvrtc

    code = "".join((SUITES / name).read_text(encoding="utf-8") for name in ("ceilings.cuh", source))
    module = cupy.cuda.Module()
    module.load(compile_using_nvrtc(code, ("--std=c++17",))[0])
    return module
