"""float16 in Python kernels. NumPy gives the values, and numba-cuda 0.30.4 gave the types."""

import math

import numpy as np
import pytest

from tests.frontend.python.support import kernel_source
from translator.run.backends import nvrtc

EVERY_HALF = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
SOURCE = """
import math
import numpy as np
from numba import cuda, float16, float32

SCALE = np.float16(0.1)
TABLE = np.array([0.1, -np.inf, 0, 6e-8], np.float16)


@cuda.jit("float16[:], float16[:], float16[:], float16[:, :]")
def calculate(a, b, c, out):
    i = cuda.grid(1)
    x, y, z = a[i], b[i], c[i]
    out[0, i], out[1, i], out[2, i], out[3, i] = x + y, x - y, x * y, x / y
    out[4, i], out[5, i], out[6, i], out[7, i] = x * y + z, -x, abs(x), math.sqrt(x)
    out[8, i], out[9, i], out[10, i] = math.floor(x), x * SCALE + TABLE[i % 4], x if x < y else y
    out[11, i] = cuda.fp16.hfma(x, y, z)


@cuda.jit("float64[:], float16[:, :]")
def narrow(wide, out):
    i = cuda.grid(1)
    if i < wide.size:
        out[0, i], out[1, i] = wide[i], float32(wide[i])


@cuda.jit("float16[:], float64[:]")
def widen(a, out):
    out[cuda.grid(1)] = a[cuda.grid(1)]


@cuda.jit
def scale(a, factor, total):
    tile = cuda.shared.array(4, float16)
    tile[cuda.threadIdx.x] = a[cuda.threadIdx.x].value * factor
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        total[0] = tile.sum()
"""


@pytest.fixture(scope="module")
def module(load_source, backend):
    return load_source(SOURCE, backend, "kernels.py")


def assert_same(actual, expected):
    """Bit for bit, except that any NaN will do for another."""
    bits = f"u{expected.itemsize}"
    actual, expected = [np.where(np.isnan(side), np.nan, side).view(bits) for side in (actual, expected)]
    np.testing.assert_array_equal(actual, expected)


@np.errstate(all="ignore")
def test_arithmetic_rounds_each_step(module):
    generator = np.random.default_rng(1)
    x, y, z = EVERY_HALF, generator.permutation(EVERY_HALF), generator.permutation(EVERY_HALF)
    module.calculate[256, 256](x, y, z, out := np.zeros((12, len(x)), np.float16))
    table = np.resize(np.array([0.1, -np.inf, 0, 6e-8], np.float16), len(x))
    expected = [x + y, x - y, x * y, x / y, x * y + z, -x, abs(x), np.sqrt(x), np.floor(x)]
    expected += [x * np.float16(0.1) + table, np.where(x < y, x, y), (x.astype(float) * y + z).astype(np.float16)]
    assert_same(out, np.array(expected))


@np.errstate(all="ignore")
def test_conversions_at_and_beside_every_tie(module):
    module.widen[256, 256](EVERY_HALF, exact := np.zeros(len(EVERY_HALF)))
    assert_same(exact, EVERY_HALF.astype(float))
    ties = (exact[:0x7C00] + np.append(exact[1:0x7C00], 65536)) / 2
    wide = np.concatenate([ties, -np.nextafter(ties, 0), np.nextafter(ties, 1e9), exact, [1e300, 1e-300]])
    module.narrow[-(-len(wide) // 256), 256](wide, out := np.zeros((2, len(wide)), np.float16))
    assert_same(out, np.array([wide.astype(np.float16), wide.astype(np.float32).astype(np.float16)]))


def test_arguments_records_and_shared_memory(module):
    a = np.zeros(4, [("tag", np.uint8), ("value", np.float16)])
    a["value"] = 1024, 0.5, 0.5, 0.5
    for _ in range(2):
        module.scale[1, 4](a, np.float16(2), total := np.zeros(1))
        assert total[0] == 2048  # Adding 1 is a tie, each time.


THIRD = np.float16(1 / 3)
EXPRESSIONS = {
    "h + np.int8(100)": THIRD + np.float16(100),
    "h + True": THIRD + np.float16(1),
    "h + uint8(100)": np.float32(THIRD) + np.float32(100),
    "h + 100": float(THIRD) + 100,
    "h ** 2": np.float32(THIRD) ** 2,
    "float(h) * h": THIRD * THIRD,
    "np.sqrt(h)": np.sqrt(np.float32(THIRD)),
    "math.exp(h)": np.float16(math.exp(THIRD)),
    "max(h, float16(0.25)) * h": THIRD * THIRD,
    "(h if h else uint8(3)) * h": THIRD * THIRD,
    "int(h * float16(8)) + 10 * int32(float16(2.5)) + 100 * uint8(float16(1.5))": 223,
    "float16(2049) + float16(int64(h) + 2051) / 8": 2048 + 2052 / 8,
    "h.view(np.uint16) + np.int16(0x4000).view(float16)": int(THIRD.view(np.uint16)) + 2,
    "np.finfo(np.half).eps": 2.0**-10,
    "(h != nan) + 2 * fp16.hne(h, nan) + 4 * math.isnan(nan) + 8 * (not h) + 16 * (h in (0.5, h))": 21,
    "fp16.hmax(h, nan) + fp16.hmin(1, 2) + fp16.hrint(2.5) + fp16.hexp10(2)": np.float16(103 + 1 / 3),
    "fp16.hrcp(3) * fp16.hrsqrt(4) - fp16.hneg(fp16.habs(-1))": THIRD * np.float16(0.5) + np.float16(1),
    "complex(h, h).imag": float(THIRD),
}


def test_types_are_numbas(load_source, backend):
    lines = [f"out[{at}] = {expression}" for at, expression in enumerate(EXPRESSIONS)]
    body = "\n".join(["h, nan = float16(out[0] + 1 / 3), float16(math.nan)", *lines])
    source = kernel_source(body, before="from numba import float16\nfrom numba.cuda import fp16")
    load_source(source, backend, "kernels.py").k[1, 1](out := np.zeros(len(EXPRESSIONS)))
    assert dict(zip(EXPRESSIONS, out.tolist(), strict=True)) == {text: float(x) for text, x in EXPRESSIONS.items()}


@pytest.mark.nvrtc
def test_nvrtc_is_silent(translate_source):
    translation = translate_source(SOURCE.partition("@cuda.jit\n")[0], "kernels.py")
    assert nvrtc.compile_translation(translation, "PTX").log == ""
