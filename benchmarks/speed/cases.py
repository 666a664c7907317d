"""The sizes, inputs and launches of the benchmark's kernels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import cupy as cp
import numpy as np

LINE, TILE = (256,), (16, 16)
RESIDENT = (132 * 8,)
PARTICLE = np.dtype([(name, "f4") for name in ("X", "Y", "Z", "Mass", "SpeedX", "SpeedY", "SpeedZ", "Age")])


class Case(NamedTuple):
    name: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: list[Any]
    output: int
    """Which argument holds the result."""
    traffic: int | None = None
    """The least bytes that it must read and write, if memory is what bounds it."""
    hand_grid: tuple[int, ...] | None = None
    """Of the hand-tuned kernel, if there is one."""


def floats(*shape: int) -> Any:
    return cp.random.random(shape, dtype=cp.float32)


def integers(count: int, dtype: str) -> Any:
    return cp.random.randint(0, 256, count, dtype=cp.int32).astype(dtype)


def standard() -> Iterator[Case]:
    """For kernels.cs, anchors.cu and numba_kernels.py."""
    n = 1 << 26
    line = (n // 256,)
    yield Case("VectorAdd", line, LINE, [floats(n), floats(n), floats(n), n], 2, 12 * n, (n // 1024,))
    yield Case("Histogram", line, LINE, [integers(n, "u1"), cp.zeros(256, "i4"), n], 1, n, RESIDENT)
    yield Case("AtomicSum", line, LINE, [integers(n, "i4"), cp.zeros(1, "i4"), n], 1, 4 * n, RESIDENT)
    yield Case("BlockSum", (1024,), LINE, [floats(n), floats(1024), n], 1, 4 * n)
    n = 1 << 28
    yield Case("Threshold", (n // 256,), LINE, [integers(n, "u1"), cp.zeros(n, "u1"), n], 1, 2 * n, (n // 4096,))
    n = 8192
    plane = (n // 16, n // 16)
    yield Case("Stencil", plane, TILE, [floats(n, n), floats(n, n), n], 1, 8 * n * n, (n // 16, n // 64))
    yield Case("RowFirst", plane, TILE, [floats(n, n), floats(n, n), n], 1, 8 * n * n, (n // 64, n // 16))
    n = 2048
    matrices = [floats(n, n) for _ in range(3)]
    yield Case("MatMul", (n // 16, n // 16), TILE, [*matrices, n], 2, None, (n // 64, n // 128))
    n = 4096
    yield Case("Mandelbrot", (n // 16, n // 16), TILE, [cp.zeros((n, n), "i4"), n], 0)
    n = 32768
    yield Case("NBody", (n // 256,), LINE, [floats(n, 4), floats(n, 3), n], 1)


def further() -> Iterator[Case]:
    """For further.cs."""
    n = 1 << 26
    yield Case("Saxpy", (1024,), LINE, [0.5, floats(n), floats(n)], 2, 12 * n)
    yield Case("Dot", (n // 4096,), LINE, [floats(n // 16) - 0.4, floats(n // 16), cp.zeros(1, "f4")], 2)
    yield Case("Fir", (n // 1024,), LINE, [floats(n // 4 + 63), floats(64), floats(n // 4)], 2)
    n = 8192
    plane = (n // 16, n // 16)
    yield Case("Activate", (64, 64), TILE, [floats(n, n), floats(n), floats(n, n)], 2, 8 * n * n)
    yield Case("Transpose", plane, TILE, [floats(n * n), floats(n * n), n, n], 1, 8 * n * n)
    yield Case("Blur", plane, TILE, [integers(n * n, "u1"), cp.zeros(n * n, "u1"), n, n], 1, 2 * n * n)
    yield Case("Ripple", (2048, 2048), (1,), [cp.zeros(4 * 2048 * 2048, "u1"), 1.5], 0)
    n = 32768
    yield Case("MatVec", (n // 256,), LINE, [floats(n, 2048), floats(2048), floats(n)], 2, 4 * n * 2048)
    n = 1 << 24
    yield Case("Drift", (n // 256,), LINE, [floats(n * 8).view(PARTICLE), 0.01], 0, 12 * n)
    n = 1 << 18
    yield Case("Median", (512,), LINE, [floats(n * 15), floats(n * 15), floats(n), 15], 2)
