"""The functions of libdevice that are made from others. A name that ends in `f` is the float32 form."""

import math

from numba import cuda, float16, float32, float64, int16, int64, uint32
from numba.cuda import libdevice


@cuda.jit("float64(float64)", device=True)
def exp10(x):
    return math.pow(10.0, x)


@cuda.jit("float32(float32)", device=True)
def exp10f(x):
    return exp10(x)


@cuda.jit("float64(float64, float64)", device=True)
def fdim(x, y):
    return 0.0 if x <= y else x - y


@cuda.jit("float32(float32, float32)", device=True)
def fdimf(x, y):
    return float32(0) if x <= y else x - y


@cuda.jit("float64(float64, float64)", device=True)
def fmod(x, y):
    return math.fmod(x, y)


@cuda.jit("float32(float32, float32)", device=True)
def fmodf(x, y):
    return math.fmod(x, y)


@cuda.jit("Tuple((float64, int32))(float64)", device=True)
def frexp(x):
    return math.frexp(x)


@cuda.jit("Tuple((float32, int32))(float32)", device=True)
def frexpf(x):
    return math.frexp(x)


@cuda.jit("UniTuple(float64, 2)(float64)", device=True)
def modf(x):
    return math.modf(x)


@cuda.jit("UniTuple(float32, 2)(float32)", device=True)
def modff(x):
    return math.modf(x)


@cuda.jit("int64(float64)", device=True)
def llrint(x):
    return libdevice.rint(x)


@cuda.jit("int64(float32)", device=True)
def llrintf(x):
    return llrint(x)


@cuda.jit("int64(float64)", device=True)
def llround(x):
    return libdevice.round(x)


@cuda.jit("int64(float32)", device=True)
def llroundf(x):
    return llround(x)


@cuda.jit("float64(float64)", device=True)
def logb(x):
    if x == 0:
        return -math.inf
    return libdevice.ilogb(x) if math.isfinite(x) else abs(x)


@cuda.jit("float32(float32)", device=True)
def logbf(x):
    return logb(x)


@cuda.jit("float64(float64, int32)", device=True)
def powi(x, n):
    return math.pow(x, float64(n))


@cuda.jit("float32(float32, int32)", device=True)
def powif(x, n):
    return powi(x, n)


@cuda.jit("float64(float64)", device=True)
def rcbrt(x):
    return 1 / libdevice.cbrt(x)


@cuda.jit("float32(float32)", device=True)
def rcbrtf(x):
    return rcbrt(x)


@cuda.jit("UniTuple(float64, 2)(float64)", device=True)
def sincos(x):
    return math.sin(x), math.cos(x)


@cuda.jit("UniTuple(float32, 2)(float32)", device=True)
def sincosf(x):
    return math.sin(x), math.cos(x)


@cuda.jit("UniTuple(float64, 2)(float64)", device=True)
def sincospi(x):
    """Whole quarter turns are taken off exactly, so that their sines and cosines are exact."""
    within_turn = math.fmod(x, 2.0)
    quarters = libdevice.rint(2 * within_turn)
    sine, cosine = sincos(math.pi * (within_turn - quarters / 2))
    if int64(quarters) & 1:
        sine, cosine = cosine, -sine
    if int64(quarters) & 2:
        sine, cosine = -sine, -cosine
    return math.copysign(0.0, x) if sine == 0 else sine, cosine + 0.0


@cuda.jit("UniTuple(float32, 2)(float32)", device=True)
def sincospif(x):
    return sincospi(x)


@cuda.jit("float64(float64)", device=True)
def sinpi(x):
    return sincospi(x)[0]


@cuda.jit("float32(float32)", device=True)
def sinpif(x):
    return sinpi(x)


@cuda.jit("float64(float64)", device=True)
def cospi(x):
    return sincospi(x)[1]


@cuda.jit("float32(float32)", device=True)
def cospif(x):
    return cospi(x)


@cuda.jit("float64(float64)", device=True)
def normcdf(x):
    return 0.5 * math.erfc(-0.7071067811865476 * x)


@cuda.jit("float32(float32)", device=True)
def normcdff(x):
    return normcdf(x)


@cuda.jit("float64(float64, float64)", device=True)
def dmul_rn(x, y):
    """Adding -0 changes no number, and keeps the product from fusing with a later sum."""
    return libdevice.dadd_rn(x * y, -0.0)


@cuda.jit("float32(float32, float32)", device=True)
def fmul_rn(x, y):
    """Adding -0 changes no number, and keeps the product from fusing with a later sum."""
    return libdevice.fadd_rn(x * y, -0.0)


@cuda.jit("float32(float32, float32)", device=True)
def fsub_rn(x, y):
    return libdevice.fadd_rn(x, -y)


@cuda.jit("float64(float64, float64)", device=True)
def ddiv_rn(x, y):
    return x / y


@cuda.jit("float32(float32, float32)", device=True)
def fdiv_rn(x, y):
    """In double precision, which gives the same result, and which fast math leaves exact."""
    return float64(x) / float64(y)


@cuda.jit("float64(float64)", device=True)
def drcp_rn(x):
    return 1 / x


@cuda.jit("float32(float32)", device=True)
def frcp_rn(x):
    return fdiv_rn(1, x)


@cuda.jit("float32(float32)", device=True)
def fsqrt_rn(x):
    return math.sqrt(float64(x))


@cuda.jit("float32(float32)", device=True)
def frsqrt_rn(x):
    """No float32 has a result so near a tie that the roundings in double precision would matter."""
    return 1 / math.sqrt(float64(x))


@cuda.jit("int16(float32)", device=True)
def float2half_rn(x):
    return float16(x).view(int16)


@cuda.jit("float32(int16)", device=True)
def half2float(bits):
    return bits.view(float16)


@cuda.jit("Tuple((float64, int32))(float64, float64)", device=True)
def remquo(x, y):
    """The quotient has its sign and its three lowest bits."""
    size = abs(y)
    within_eight = math.fmod(abs(x), 8 * size)
    quotient = int64(libdevice.rint(within_eight / size - math.remainder(within_eight, size) / size)) & 7
    return math.remainder(x, y), -quotient if (x < 0) != (y < 0) else quotient


@cuda.jit("Tuple((float32, int32))(float32, float32)", device=True)
def remquof(x, y):
    return remquo(x, y)


@cuda.jit("float32(float32)", device=True)
def saturatef(x):
    return min(x, float32(1)) if x > 0 else float32(0)


@cuda.jit("float32(float32)", device=True)
def fast_exp10f(x):
    return libdevice.exp2f(x * float32(3.321928094887362))


@cuda.jit("float32(float32, float32)", device=True)
def fast_powf(x, y):
    return libdevice.exp2f(y * libdevice.fast_log2f(x))


@cuda.jit("UniTuple(float32, 2)(float32)", device=True)
def fast_sincosf(x):
    return libdevice.fast_sinf(x), libdevice.fast_cosf(x)


@cuda.jit("int32(float64)", device=True)
def double2hiint(x):
    return libdevice.double_as_longlong(x) >> 32


@cuda.jit("int32(float64)", device=True)
def double2loint(x):
    return libdevice.double_as_longlong(x)


@cuda.jit("float64(int32, int32)", device=True)
def hiloint2double(high, low):
    return libdevice.longlong_as_double(high << 32 | uint32(low))


@cuda.jit("int32(int32, int32)", device=True)
def hadd(x, y):
    return (x + y) >> 1


@cuda.jit("int32(int32, int32)", device=True)
def rhadd(x, y):
    return (x + y + 1) >> 1


@cuda.jit("int32(int32, int32)", device=True)
def uhadd(x, y):
    return (uint32(x) + uint32(y)) >> 1


@cuda.jit("int32(int32, int32)", device=True)
def urhadd(x, y):
    return (uint32(x) + uint32(y) + 1) >> 1


@cuda.jit("int32(int32, int32, int32)", device=True)
def sad(x, y, z):
    return abs(x - y) + z


@cuda.jit("int32(int32, int32, int32)", device=True)
def usad(x, y, z):
    return abs(int64(uint32(x)) - uint32(y)) + z


@cuda.jit("int32(int32, int32, int32)", device=True)
def byte_perm(x, y, selector):
    both = y << 32 | uint32(x)
    result = 0
    for i in range(4):
        result |= (both >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i
    return result
