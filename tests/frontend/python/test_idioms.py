"""Everyday spellings in Numba code. The values are those of Numba's `njit`."""

import sys

import numpy as np
import pytest

from tests.frontend.python.support import errors_of, kernel_source

F = np.array([0.1, -1.7, 0.25, 3.3], np.float32)
HOST = """
import sys
LARGEST = sys.float_info.max
BLUR = np.outer([1, 2, 1], [1, 2, 1]) + np.eye(3)
@cuda.jit("float32(float32[:])", device=True)
def last(values):
    return values[-1]
@cuda.jit(device=True)
def is_large(x):
    if x > 1:
        return True
@cuda.jit(device=True)
def weigh():
    global BLUR
    total = 0
    for x, y in [(0, 1), (1, 1)]:
        total += BLUR[x, y]
    return total
"""
VALUES = {
    "sum(f)": sum(F.tolist()),
    "sum((f[0], f[3]), f[1])": F[1] + F[0] + F[3],
    "f.sum()": F[0] + F[1] + F[2] + F[3],
    "np.sum(f.reshape(2, 2)[:, 1:])": F[1] + F[3],
    "max(f[:3]) - min(f)": F[2] - F[1],
    "np.sqrt(f[3])": np.sqrt(F[3]),
    "np.sqrt(len(f) + 1)": np.sqrt(5),
    "np.abs(np.floor(f[1]))": 2,
    "np.maximum(f[0], 0) * f[1]": F[0] * F[1],
    "np.minimum(f[0], 0.05)": 0.05,
    "np.isnan(np.maximum(f[0], math.nan)) + np.isnan(np.minimum(math.nan, f[0]))": 2,
    "np.finfo(f.dtype).eps * f[1]": np.finfo(np.float32).eps * F[1],
    "np.iinfo(np.int32).max + 1": 2**31,
    "LARGEST": sys.float_info.max,
    "sys.maxsize >> 60": 7,
    "last(f.reshape(2, 2)[:, 0])": F[2],
    "(10 if is_large(f[3]) else 20) + (1 if is_large(f[0]) else 2)": 12,
    "weigh()": 7,
    "np.sign(f[1]) * np.square(f[2]) + np.rint(2.5) + np.power(f[2], 2)": 2,
    "np.mod(-7, 3) + np.floor_divide(-7, 2) + np.divide(1, 4) + np.negative(uint8(1))": 253.25,
    "type(f[0])(0.1).item() + f.nbytes": float(F[0]) + 16,
    "(f[0] if isinstance(f[0], (int, np.float32)) else 0.5) * f[1] + isinstance(f[0], float)": F[0] * F[1],
}


def test_values(load_source, backend):
    body = "\n".join(f"out[{at}] = {expression}" for at, expression in enumerate(VALUES))
    module = load_source(kernel_source(body, "float32[:], float64[:]", "f, out", HOST), backend, "kernels.py")
    out = np.zeros(len(VALUES))
    module.k[1, 1](F.copy(), out)
    assert dict(zip(VALUES, out.tolist(), strict=True)) == {text: float(value) for text, value in VALUES.items()}


@pytest.mark.parametrize(
    ("body", "signature"),
    [
        ("a[min(0, 1), 1] = b[0][1][2] * n", "float32[:, :], float32[:, :, :], float32"),
        ("if len(a) < n:\n    cuda.atomic.add(b, 0, 1)", "float32[:], float32[:], int32"),
    ],
)
def test_the_suggested_signature_fits_the_body(translate_source, body, signature):
    (error,) = errors_of(translate_source, kernel_source(body, "", "a, b, n"))
    assert f'"k={signature}"' in error.help
    assert translate_source(kernel_source(body, signature, "a, b, n"), "kernels.py").kernels


def test_an_extent_may_turn_out_to_be_minus_one(load_source, backend):
    body = "rows = out.reshape(shape)\nrows[1, 0] = rows.shape[0] * 10 + rows.shape[1]"
    kernel = load_source(kernel_source(body, "", "out, shape"), backend, "kernels.py").k
    for shape in [(-1, 2), (3, -1), (3, 2)]:
        kernel[1, 1](out := np.zeros(6), shape)
        assert out.tolist() == [0, 0, 32, 0, 0, 0]


def test_a_star_import_of_numpy_leaves_min_max_and_later_constants_alone(load_source):
    source = kernel_source("out[0] = max(1, power) + min(3, 4) + mean(out)", before="from numpy import *\npower = 2")
    load_source(source, "reference", "kernels.py").k[1, 1](out := np.ones(2))
    assert out[0] == 6
