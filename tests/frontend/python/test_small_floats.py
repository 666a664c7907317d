"""bfloat16 and the 8-bit floats. Each result is checked against a table of all that the type holds."""

import math

import numpy as np
import pytest

import cs2cu
from cs2cu import cuda
from cs2cu.cuda import bf16, fp8
from translator.run.backends import nvrtc

BACKENDS = ["reference", "cpu", pytest.param("gpu", marks=pytest.mark.gpu)]
# Every finite magnitude, by its code. The last entry is the first that overflows.
BFLOATS = np.append((np.arange(0x7F80, dtype=np.uint32) << 16).view(np.float32).astype(np.float64), 2.0**128)
E5M2 = np.append((np.arange(0x7C, dtype=np.uint16) << 8).view(np.float16).astype(np.float64), 2.0**16)
E4M3 = np.array([code / 512 if code < 8 else (8 + code % 8) * 2.0 ** (code // 8 - 10) for code in range(0x80)])


def nearest(table, x):
    """The code of the nearest magnitude, or of the even one of two."""
    above = np.searchsorted(table, abs(x)).clip(1, len(table) - 1)
    middle = (table[above - 1] + table[above]) / 2
    return np.where(abs(x) == middle, above & ~1, above - (abs(x) < middle))


def around_ties(table):
    ties = (table[1:] + table[:-1]) / 2
    sizes = np.concatenate([table, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), [1e300, np.inf]])
    return np.concatenate([sizes, -sizes])


def narrow(x, out, back):
    i = cuda.grid(1)
    if i < x.size:
        out[0, i] = bf16.bfloat16_as_uint16(cuda.bfloat16(x[i]))
        out[1, i] = fp8.cvt_double_to_fp8(x[i], fp8.saturation_t.NOSAT, fp8.fp8_interpretation_t.E5M2)
        out[2, i] = fp8.cvt_double_to_fp8(x[i], fp8.saturation_t.SATFINITE, fp8.fp8_interpretation_t.E4M3)
        back[0, i], back[1, i], back[2, i] = fp8.fp8_e5m2(x[i]), fp8.fp8_e4m3(x[i]), fp8.fp8_e8m0(x[i])


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_double_is_rounded_once(backend):
    x = np.concatenate([around_ties(table) for table in (BFLOATS[:300], BFLOATS[-300:], E5M2, E4M3)])
    out, back = np.zeros((3, x.size), np.uint16), np.zeros((3, x.size))
    cs2cu.kernel(narrow, backend=backend).forall(x.size)(x, out, back)
    sign, saturated = np.signbit(x), nearest(E4M3[:-1], x)
    assert (out[0] == nearest(BFLOATS, x) + 0x8000 * sign).all()
    assert (out[1] == nearest(E5M2, x) + 0x80 * sign).all()
    assert (out[2] == saturated + 0x80 * sign).all()
    assert (back[0] == np.copysign(E5M2[nearest(E5M2[:-1], x)], x)).all()
    assert (back[1] == np.copysign(E4M3[saturated], x)).all()
    powers = 2.0 ** np.arange(-127, 128)
    assert (back[2] == powers[np.searchsorted(powers, abs(x)).clip(0, 254)]).all()


def calculate(out, big):
    one, step = cuda.bfloat16(1), cuda.bfloat16(2.0**-8)
    out[0], out[1], out[2] = one + step, one + cuda.float32(step), one / cuda.int8(3)
    # The product is a tie, which only the tiny addend breaks.
    out[3] = bf16.hfma(cuda.bfloat16(7), cuda.bfloat16(37), cuda.bfloat16(-1e-30))
    out[4], out[5] = cuda.bfloat16(big), bf16.int64_to_bfloat16_rd(-big)
    out[6], out[7] = cuda.int8(cuda.bfloat16(300)), bf16.bfloat16_to_int32_ru(cuda.bfloat16(1.25))
    out[8], out[9] = math.sqrt(one + one), bf16.hadd_sat(one, one)
    out[10], out[11] = bf16.hne(one, math.nan), bf16.hneu(one, math.nan)
    out[12], out[13] = bf16.hmax(-one, math.nan), bf16.hmax_nan(one, math.nan)


@pytest.mark.parametrize("backend", BACKENDS)
def test_arithmetic(backend):
    out, up = np.zeros(14), 2.0**60 + 2.0**53
    cs2cu.kernel(calculate, backend=backend)[1, 1](out, 2**60 + 2**52 + 1)
    expected = [1, 1 + 2.0**-8, 171 / 512, 258, up, -up, 127, 2, 181 / 128, 1, 0, 1, -1, np.nan]
    np.testing.assert_array_equal(out, expected)


def scale(a, factor):
    tile = cuda.shared.array(4, cuda.bfloat16)
    tile[cuda.threadIdx.x] = a[cuda.threadIdx.x]
    cuda.syncthreads()
    a[cuda.threadIdx.x] = tile[3 - cuda.threadIdx.x] * factor


@pytest.mark.parametrize("backend", BACKENDS)
def test_pytorch_tensors(backend):
    torch = pytest.importorskip("torch")
    a = torch.tensor([1, 0.1, -3, 7], dtype=torch.bfloat16, device="cuda" if backend == "gpu" else "cpu")
    expected = (a.flip(0).double() * 1.1).bfloat16()
    cs2cu.kernel(scale, backend=backend)[1, 4](a, 1.1)
    assert torch.equal(a, expected)


@pytest.mark.parametrize("backend", BACKENDS)
def test_numpy_arrays_and_numbers(backend):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a = np.array([1, 0.1, -3, 7], bfloat16)
    expected = a[::-1] * bfloat16(1.1)
    cs2cu.kernel(scale, backend=backend)[1, 4](a, bfloat16(1.1))
    assert (a == expected).all()


def test_an_array_of_bits_is_not_taken_for_one_of_numbers(monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", "reference")
    with pytest.raises(cs2cu.ArgumentError, match="must be of bfloat16"):
        cuda.jit("void(bfloat16[:], float32)")(scale)[1, 4](np.zeros(4, np.uint16), 1)


@pytest.mark.skipif(bool(nvrtc.why_no_nvrtc()), reason="needs NVRTC")
def test_nvrtc_compiles_it():
    kernel = cs2cu.kernel(calculate, backend="reference").specialize(np.zeros(14), 1)
    assert all(".entry" in ptx for ptx in kernel.inspect_asm().values())
