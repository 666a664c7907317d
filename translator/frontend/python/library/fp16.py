"""The functions of `cuda.fp16`."""

import math

from numba import cuda, float16, float32, float64
from numba.cuda import libdevice


@cuda.jit("float16(float16, float16)", device=True)
def hadd(a, b):
    return a + b


@cuda.jit("float16(float16, float16)", device=True)
def hsub(a, b):
    return a - b


@cuda.jit("float16(float16, float16)", device=True)
def hmul(a, b):
    return a * b


@cuda.jit("float16(float16, float16)", device=True)
def hdiv(a, b):
    return a / b


@cuda.jit("float16(float16, float16, float16)", device=True)
def hfma(a, b, c):
    """A double holds the product exactly, and enough of the sum to decide its rounding."""
    return float64(a) * b + c


@cuda.jit("float16(float16)", device=True)
def hneg(a):
    return -a


@cuda.jit("float16(float16)", device=True)
def habs(a):
    return abs(a)


@cuda.jit("float16(float16, float16)", device=True)
def hmax(a, b):
    return libdevice.fmaxf(a, b)


@cuda.jit("float16(float16, float16)", device=True)
def hmin(a, b):
    return libdevice.fminf(a, b)


@cuda.jit("boolean(float16, float16)", device=True)
def heq(a, b):
    return a == b


@cuda.jit("boolean(float16, float16)", device=True)
def hne(a, b):
    """Unlike `!=`, it is false if either is NaN."""
    return a < b or a > b


@cuda.jit("boolean(float16, float16)", device=True)
def hge(a, b):
    return a >= b


@cuda.jit("boolean(float16, float16)", device=True)
def hgt(a, b):
    return a > b


@cuda.jit("boolean(float16, float16)", device=True)
def hle(a, b):
    return a <= b


@cuda.jit("boolean(float16, float16)", device=True)
def hlt(a, b):
    return a < b


@cuda.jit("float16(float16)", device=True)
def hsin(a):
    return math.sin(a)


@cuda.jit("float16(float16)", device=True)
def hcos(a):
    return math.cos(a)


@cuda.jit("float16(float16)", device=True)
def htanh(a):
    return math.tanh(a)


@cuda.jit("float16(float16)", device=True)
def hlog(a):
    return math.log(a)


@cuda.jit("float16(float16)", device=True)
def hlog2(a):
    return math.log2(a)


@cuda.jit("float16(float16)", device=True)
def hlog10(a):
    return math.log10(a)


@cuda.jit("float16(float16)", device=True)
def hexp(a):
    return math.exp(a)


@cuda.jit("float16(float16)", device=True)
def hexp2(a):
    return math.exp2(a)


@cuda.jit("float16(float16)", device=True)
def hsqrt(a):
    return math.sqrt(a)


@cuda.jit("float16(float16)", device=True)
def hceil(a):
    return math.ceil(a)


@cuda.jit("float16(float16)", device=True)
def hfloor(a):
    return math.floor(a)


@cuda.jit("float16(float16)", device=True)
def htrunc(a):
    return math.trunc(a)


@cuda.jit("float16(float16)", device=True)
def htanh_approx(a):
    return math.tanh(a)


@cuda.jit("float16(float16)", device=True)
def hexp10(a):
    return math.pow(float32(10), a)


@cuda.jit("float16(float16)", device=True)
def hrsqrt(a):
    return libdevice.rsqrtf(a)


@cuda.jit("float16(float16)", device=True)
def hrcp(a):
    return float16(1) / a


@cuda.jit("float16(float16)", device=True)
def hrint(a):
    return libdevice.rintf(a)
