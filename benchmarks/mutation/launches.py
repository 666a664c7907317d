"""One launch for each kernel, written out as its author meant it to be called.

They decide whether a mutant changes behaviour, and `verify` never sees them. Every array is exactly as long as the
kernel needs, no size is a multiple of the block unless it must be, and each loop goes round several times.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy import float32, int32

N, W, H, K = 1100, 45, 37, 41
"""The elements of a line, the width and height of a plane, and the length of an inner loop."""
LINE, FEW, PLANE = ((5,), (256,)), ((2,), (64,)), ((3, 3), (16, 16))
"""Grids and blocks: one that covers N, one that covers W or loops over N, and one that covers W by H."""


class Launch(NamedTuple):
    path: str
    kernel: str
    shape: tuple[tuple[int, ...], tuple[int, ...]]
    arguments: tuple[Any, ...]
    constants: dict[str, Any] | None = None


def floats(*shape: int, dtype: str = "f4") -> np.ndarray:
    return np.random.default_rng(shape).uniform(0.1, 1, shape).astype(dtype)


def integers(*shape: int, high: int = 256, dtype: str = "i4") -> np.ndarray:
    """Holds the highest value, so that a table of `high` entries is used to its end."""
    values = np.random.default_rng(shape).integers(0, high, shape).astype(dtype)
    values.flat[0] = high - 1
    return values


def octets(*shape: int) -> np.ndarray:
    return integers(*shape, dtype="u1")


def doubles(*shape: int) -> np.ndarray:
    return floats(*shape, dtype="f8")


def offsets(count: int) -> np.ndarray:
    """Where each of `count` pieces starts, and then where the last one ends."""
    return np.cumsum([0, *integers(count, high=6) + 1]).astype("i4")


def records(count: int, fields: list[tuple[str, Any]]) -> np.ndarray:
    """Structs whose fields are all four bytes long."""
    dtype = np.dtype(fields)
    return (floats(count * dtype.itemsize // 4) - float32(0.5)).view(dtype)


def launches() -> list[Launch]:
    return [*_samples(), *_demos(), *_speed(), *_others()]


def _samples() -> Iterator[Launch]:
    f, vector = floats, [("X", "f4"), ("Y", "f4")]
    layer, path = {"Weights": f(W, K), "Biases": f(W)}, "samples/backpropagation.cs"
    yield Launch(path, "Forward", FEW, (layer, f(K), f(W)))
    yield Launch(path, "Backward", FEW, (layer, f(W), f(W), f(K)))
    yield Launch(path, "Update", FEW, (layer, f(K), f(W), f(W), 0.5))
    yield Launch("samples/dot_product.cs", "Dot", ((2,), (256,)), (f(N), f(N), f(2)))
    yield Launch("samples/histogram.cs", "CountBytes", FEW, (octets(N), integers(256, dtype="u4")))
    rows = [octets(150 + row) for row in range(5)]
    yield Launch("samples/jagged_image.cs", "BlurRows", ((7,), (64,)), (rows, [row // 2 for row in rows]))
    yield Launch("samples/julia.cs", "Render", PLANE, (octets(H, W), -0.8, 0.156))
    yield Launch("samples/matrix_multiply.cs", "Multiply", PLANE, (f(H, K), f(K, W), f(H, W)))
    particles = records(N, [("Position", vector), ("Velocity", vector), ("Bounces", "i4")])
    yield Launch("samples/nested_struct.cs", "Step", LINE, (particles, {"X": 0.0, "Y": -9.0}, 0.1))
    lines = [doubles(N) for _ in range(3)]
    yield Launch("samples/polynomial.cs", "Evaluate", LINE, ({"Coefficients": doubles(5)}, *lines))
    planes = {"Red": f(N), "Green": f(N) / 2, "Blue": f(N) / 3}
    yield Launch("samples/struct_of_arrays.cs", "Desaturate", LINE, (planes, 0.5))
    yield Launch("samples/tuples.cs", "Summarize", FEW, (f(W, K), f(W), integers(W)))
    yield Launch("samples/vector_add.cs", "Add", LINE, (f(N), f(N), f(N)))

    path = "samples/console/Kernels.cs"
    readings = np.zeros(N, np.dtype([("IsValid", "?"), ("Tenths", "i2"), ("Hour", "i4")], align=True))
    readings["IsValid"], readings["Tenths"], readings["Hour"] = integers(N) % 2, integers(N), np.arange(N)[::-1]
    yield Launch(path, "Repair", LINE, (readings, 7, integers(N)))
    yield Launch(path, "Smooth", LINE, (integers(N + 2), integers(N)), {"Weights": np.array([1, 2, 1], "i4")})
    yield Launch(path, "CountBands", FEW, (integers(N, high=400), integers(8)))
    yield Launch(path, "Warmest", FEW, (integers(N, high=10**6), integers(2)))

    yield Launch("samples/python/mandelbrot.py", "mandelbrot", PLANE, (octets(H, W),))
    yield Launch("samples/python/matrix_multiply.py", "matrix_multiply", PLANE, (f(H, K), f(K, W), f(H, W)))
    yield Launch("samples/python/reduction.py", "sum_all", FEW, (f(N), f(1)))
    yield Launch("samples/python/vector_add.py", "vector_add", LINE, (f(N), f(N), f(N)))


def _demos() -> Iterator[Launch]:
    f = floats
    yield Launch("samples/demos/ball.cs", "Sobol", LINE, (f(N, 3),))
    yield Launch("samples/demos/ball.cs", "ToBall", LINE, (f(N, 3), f(N, 3)))
    yield Launch("samples/demos/gravity.cs", "Drift", LINE, (f(N, 4), f(N, 3), 0.1))
    yield Launch("samples/demos/gravity.cs", "Kick", FEW, (f(530, 4), 430, f(100, 3), 0.1, 0.1))
    yield Launch("samples/demos/seascape.cs", "Render", PLANE, (f(16, 16), f(16, 16, 2), 20.0, f(H, W, 3)))
    yield Launch("samples/demos/waves.cs", "Excite", PLANE, (f(W, W, 2), 100.0, 8.0, 3.0))
    yield Launch("samples/demos/waves.cs", "Evolve", PLANE, (f(W, W, 2), f(W, W, 2), 100.0, 1.5))
    yield Launch("samples/demos/waves.cs", "Shape", PLANE, (f(W, W, 2), f(W, W), f(W, W, 2), 100.0))


def _speed() -> Iterator[Launch]:
    f, n, w = floats, int32(N), int32(W)
    for csharp, python, shape, arguments in (
        ("VectorAdd", "vector_add", LINE, (f(N), f(N), f(N), n)),
        ("Threshold", "threshold", LINE, (octets(N), octets(N), n)),
        ("Stencil", "stencil", PLANE, (f(W, W), f(W, W), w)),
        ("MatMul", "matmul", PLANE, (f(W, W), f(W, W), f(W, W), w)),
        ("NBody", "nbody", FEW, (f(W, 4), f(W, 3), w)),
        ("Histogram", "histogram", LINE, (octets(N), integers(256), n)),
        ("AtomicSum", "atomic_sum", LINE, (integers(N), integers(1), n)),
        ("RowFirst", "row_first", PLANE, (f(W, W), f(W, W), w)),
        ("BlockSum", "block_sum", ((2,), (256,)), (f(N), f(2), n)),
        ("Mandelbrot", "mandelbrot", PLANE, (integers(W, W), w)),
    ):
        yield Launch("benchmarks/speed/kernels.cs", csharp, shape, arguments)
        yield Launch("benchmarks/speed/numba_kernels.py", python, shape, arguments)

    path = "benchmarks/speed/further.cs"
    fields = [(name, "f4") for name in ("X", "Y", "Z", "Mass", "SpeedX", "SpeedY", "SpeedZ", "Age")]
    yield Launch(path, "Saxpy", FEW, (0.5, f(N), f(N)))
    yield Launch(path, "Activate", ((2, 2), (8, 8)), (f(H, W), f(W), f(H, W)))
    yield Launch(path, "Ripple", ((W, H), (1,)), (octets(4 * W * H), 1.5))
    yield Launch(path, "Transpose", PLANE, (f(W * H), f(W * H), W, H))
    yield Launch(path, "Blur", PLANE, (octets(W * H), octets(W * H), W, H))
    yield Launch(path, "Dot", LINE, (f(N), f(N), f(1)))
    yield Launch(path, "MatVec", FEW, (f(W, K), f(K), f(W)))
    yield Launch(path, "Fir", LINE, (f(N + K - 1), f(K), f(N)))
    yield Launch(path, "Drift", LINE, (records(N, fields), 0.1))
    yield Launch(path, "Median", FEW, (f(300 * 7), f(300 * 7), f(300), 7))


def _others() -> Iterator[Launch]:
    f = floats
    falling = records(N, [("Height", "f4"), ("Speed", "f4")])
    yield Launch("samples/cpp/particles.cs", "Step", ((9,), (128,)), (falling, 0.1, 0), {"Gravity": 9.81})
    yield Launch("samples/forms/Kernels.cs", "Paint", LINE, (integers(33 * 33), 33, 3))
    yield Launch("benchmarks/launch_cost_kernel.py", "numba_add", LINE, (f(N), f(N), f(N)))

    path = "benchmarks/cpu/kernels.cs"
    yield Launch(path, "Add", LINE, (f(N), f(N), f(N)))
    yield Launch(path, "Stencil", PLANE, (f(H, W), f(H, W)))
    yield Launch(path, "Reduce", LINE, (f(N), f(5)))
