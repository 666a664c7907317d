"""The functions of libdevice that `math` does not have, against values worked out from their definitions."""

import math
import sys

import numpy as np
import pytest

from tests.frontend.python.support import kernel_source

EXACT = {
    "abs(-3) + llabs(-2**40)": 3 + 2**40,
    "umax(-1, 1) + 10 * max(-1, 1) + 100 * ullmin(-1, 2)": 209,
    "brev(1)": -(2**31),
    "clzll(1) + popc(-1) + ffs(8)": 99,
    "umulhi(-1, 4) + 10 * mulhi(-1, 4) + 100 * mul24(2**24 + 2, 3)": 593,
    "hadd(2**31 - 1, 2**31 - 2) - rhadd(-3, 0)": 2**31 - 1,
    "uhadd(-1, 1)": -(2**31),
    "urhadd(1, 2) + sad(1, 4, 10) + usad(-1, 0, 2)": 16,
    "byte_perm(0x33221100, 0x77665544, 0x0527)": 0x00552277,
    "float_as_int(1) + int_as_float(0x40000000)": 0x3F800000 + 2,
    "hiloint2double(double2hiint(0.1), double2loint(0.1))": 0.1,
    "double2int_rn(2.5) + 10 * double2int_ru(2.1) + 100 * float2int_rd(-2.1) + 1000 * float2ll_rz(-2.9)": -2268,
    "double2uint_rz(-5.0) + double2int_rn(1e20)": 2**31 - 1,
    "uint2double_rn(-1)": 2**32 - 1,
    "double2float_rn(0.1)": np.float32(0.1),
    "dadd_rn(dmul_rn(1 + 2**-30, 1 - 2**-30), -1)": 0,
    "fmul_rn(1 + 2**-15, 1 - 2**-15) - float32(1)": 0,
    "fdiv_rn(1, 3) - frcp_rn(3) + fsub_rn(fsqrt_rn(9), 1) + ddiv_rn(1, 4)": 2.25,
    "llrint(2.5) + 10 * llroundf(2.5) + nearbyint(0.5)": 32,
    "fdim(1, 3) + fdimf(3, 1) + fmod(-7, 4)": -1,
    "frexp(12)[0] + frexpf(12)[1] + modf(2.25)[0]": 5,
    "logb(0.3) + scalbn(3, 2)": 10,
    "saturatef(2) + saturatef(math.nan) + saturatef(0.25)": 1.25,
    "isnand(math.nan) + finitef(math.inf) + signbitf(-0.0)": 2,
    "sinpi(1e15 + 1) + cospi(0.5) + sinpif(-0.5) + cospif(4)": 0,
    "remquo(29, 3)[0] + 10 * remquo(29, 3)[1] + 100 * remquof(-7, 2)[1] + 1000 * remquof(-7, 2)[0]": 619,
    "float64(float2half_rn(-2.0005)) + half2float(0x3555)": -0x4000 + float(np.float16(1 / 3)),
    "frsqrt_rn(2)": np.float32(0.5**0.5),
}
CLOSE = {
    "sincos(1)[0] + 2 * sincosf(1)[1]": math.sin(1) + 2 * math.cos(1),
    **{
        f"sincospi({x})[0] + 2 * cospi({x})": math.sin(math.pi * x) + 2 * math.cos(math.pi * x)
        for x in (-0.6, 1.1, 3.4)
    },
    "exp10(1.5) + fast_exp10f(1) + powi(-2, 3) + rcbrt(8)": 10**1.5 + 2.5,
    "normcdf(1)": 0.8413447460685429,
    "fast_powf(2, 3) + fast_sincosf(1)[1] + fast_fdividef(1, 2) + fast_logf(2)": 8.5 + math.cos(1) + math.log(2),
}


# From mpmath.
SPECIAL = {
    "j0(1.5)": 0.5118276717359181,
    "j0(-100)": 0.019985850304223122,
    "j1(-3)": -0.3390589585259365,
    "j1(30)": -0.11875106261662294,
    "jn(5, 2)": 0.007039629755871685,
    "jn(3, 40)": -0.1261448155058208,
    "y0(0.125)": -1.3896806251438405,
    "y0(50)": -0.09806499547007708,
    "y1(7)": -0.30266723702418485,
    "y1(26)": -0.15579655322960265,
    "yn(4, 1.5)": -7.3619718364797695,
    "yn(2, 60)": -0.044296631897120506,
    "erfinv(1e-20)": 8.86226925452758e-21,
    "erfinv(-0.25)": -0.2253120550121781,
    "erfinv(0.875)": 1.0847870400692832,
    "erfcinv(1e-30)": 8.148616223169865,
    "erfcinv(1.75)": -0.8134198475976185,
    "erfcx(-2)": 108.94090438997797,
    "erfcx(20)": 0.02817434874105132,
    "erfcx(1e4)": 5.641895807268084e-05,
    "normcdfinv(0.125)": -1.150349380376008,
    "normcdfinv(0.9375)": 1.5341205443525463,
    **dict.fromkeys(["jn(-1, 1)", "y0(-1)", "erfinv(2)", "normcdfinv(-1)"], math.nan),
    **dict.fromkeys(["erfinv(1)", "erfcinv(0)", "erfcx(-30)"], math.inf),
    **dict.fromkeys(["y1(0)", "erfcinv(2)", "normcdfinv(0)"], -math.inf),
}


def test_special_functions(load_source, backend):
    calls = [text for double in SPECIAL for text in (double, double.replace("(", "f(", 1))]
    body = "\n".join(f"out[{at}] = {call}" for at, call in enumerate(calls))
    source = kernel_source(body, before="from numba.cuda.libdevice import *")
    load_source(source, backend, "kernels.py").k[1, 1](out := np.zeros(len(calls)))
    assert dict(zip(SPECIAL, out[::2], strict=True)) == pytest.approx(SPECIAL, rel=1e-9, abs=0, nan_ok=True)
    assert dict(zip(SPECIAL, out[1::2], strict=True)) == pytest.approx(SPECIAL, rel=2e-4, abs=0, nan_ok=True)


ONE_UP, TINY, HUGE = 1 + 2.0**-52, 5e-324, sys.float_info.max
DIRECTED = {
    "dadd#(1, 2.0**-60)": (1, ONE_UP, 1),
    "dadd#(1, -1)": (-0.0, 0, 0),
    "dadd#(0, 0)": (0, 0, 0),
    "dmul#(-1e200, 1e200)": (-math.inf, -HUGE, -HUGE),
    "dmul#(1e-200, -1e-200)": (-TINY, -0.0, -0.0),
    "ddiv#(1, 0)": (math.inf,) * 3,
    "drcp#(-10)": (-0.1, -math.nextafter(0.1, 0), -math.nextafter(0.1, 0)),
    "dsqrt#(1 + 2.0**-52)": (1, ONE_UP, 1),
    "fma#(2.0**-40, 2.0**-40, -1)": (-1, 2.0**-53 - 1, 2.0**-53 - 1),
    "fmaf#(2, 3, -6)": (-0.0, 0, 0),
    "fadd#(2**24, 1)": (2**24, 2**24 + 2, 2**24),
    "fsub#(-(2**24), 1)": (-(2**24) - 2, -(2**24), -(2**24)),
    "fmul#(4097, 4097)": (4097**2 - 1, 4097**2 + 1, 4097**2 - 1),
    "fdiv#(2**25, 3)": (11184810, 11184811, 11184810),
    "frcp#(3) * 2**25": (11184810, 11184811, 11184810),
    "fsqrt#(2**47)": (11863283, 11863284, 11863283),
    "double2float#(-1e-60)": (-(2.0**-149), -0.0, -0.0),
    "int2float#(1 - 2**31)": (-(2**31), 128 - 2**31, 128 - 2**31),
    "uint2float#(-1)": (2**32 - 256, 2**32, 2**32 - 256),
    "ll2float#(2**60 + 1)": (2**60, 2**60 + 2**37, 2**60),
    "ull2float#(0)": (0, 0, 0),
    "ll2double#(-(2**53) - 1)": (-(2**53) - 2, -(2**53), -(2**53)),
    "ull2double#(-1)": (2**64 - 2048, 2**64, 2**64 - 2048),
}


def test_directed_rounding(load_source, backend):
    expected = {
        text.replace("#", direction): repr(float(value))
        for text, values in DIRECTED.items()
        for direction, value in zip(("_rd", "_ru", "_rz"), values, strict=True)
    }
    body = "\n".join(f"out[{at}] = {expression}" for at, expression in enumerate(expected))
    source = kernel_source(body, before="from numba.cuda.libdevice import *")
    load_source(source, backend, "kernels.py").k[1, 1](out := np.zeros(len(expected)))
    assert dict(zip(expected, map(repr, out.tolist()), strict=True)) == expected


def test_values(load_source, backend):
    body = "\n".join(f"out[{at}] = {expression}" for at, expression in enumerate(EXACT | CLOSE))
    source = kernel_source(body, before="from numba.cuda.libdevice import *")
    load_source(source, backend, "kernels.py").k[1, 1](out := np.zeros(len(EXACT | CLOSE)))
    found = dict(zip(EXACT | CLOSE, out.tolist(), strict=True))
    assert {text: found[text] for text in EXACT} == EXACT
    assert {text: found[text] for text in CLOSE} == pytest.approx(CLOSE, rel=1e-5)
