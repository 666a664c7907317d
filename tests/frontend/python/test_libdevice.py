"""The functions of libdevice that `math` does not have, against values worked out from their definitions."""

import math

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


def test_values(load_source, backend):
    body = "\n".join(f"out[{at}] = {expression}" for at, expression in enumerate(EXACT | CLOSE))
    source = kernel_source(body, before="from numba.cuda.libdevice import *")
    load_source(source, backend, "kernels.py").k[1, 1](out := np.zeros(len(EXACT | CLOSE)))
    found = dict(zip(EXACT | CLOSE, out.tolist(), strict=True))
    assert {text: found[text] for text in EXACT} == EXACT
    assert {text: found[text] for text in CLOSE} == pytest.approx(CLOSE, rel=1e-5)
