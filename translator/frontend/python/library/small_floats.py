"""Conversions between a float32 and the bits of a bfloat16 or of an 8-bit float."""

import math

from numba import cuda, float16, float32, float64, int32, uint16, uint32, uint64
from numba.cuda import libdevice


@cuda.jit("float32(float64)", device=True)
def round_to_odd(x):
    """Sets the last bit if any was lost, so that rounding the result again is the same as rounding once."""
    nearest = float32(x)
    if nearest == x or math.isnan(x):
        return nearest
    bits = nearest.view(int32)
    return int32((bits - 1 if abs(nearest) > abs(x) else bits) | 1).view(float32)


@cuda.jit("float32(uint64)", device=True)
def unsigned_to_odd(x):
    """A double holds 53 bits, so one bit stands for the last 12 of a longer number."""
    if x >> 53 and x & uint64(0x7FF):
        x = (x >> 11 | uint64(1)) << 11
    return round_to_odd(float64(x))


@cuda.jit("float32(int64)", device=True)
def signed_to_odd(x):
    return -unsigned_to_odd(uint64(-x)) if x < 0 else unsigned_to_odd(uint64(x))


@cuda.jit("float32(float32, float32, float32)", device=True)
def fma_to_odd(a, b, c):
    """A double holds the product exactly. `lost` is what it cannot hold of the sum."""
    product = float64(a) * b
    total = product + c
    added = total - product
    lost = (product - (total - added)) + (c - added)
    if math.isfinite(total) and lost != 0 and float32(total) == total:
        total = math.nextafter(total, math.copysign(math.inf, lost))
    return round_to_odd(total)


@cuda.jit("float32(float32, float32, float32)", device=True)
def clamp(x, low, high):
    """NaN gives zero."""
    return float32(0) if math.isnan(x) else low if x <= low else high if x > high else x


@cuda.jit("float32(uint16)", device=True)
def from_bfloat16(bits):
    return uint32(bits << 16).view(float32)


@cuda.jit("uint16(float32)", device=True)
def to_bfloat16(x):
    """Rounds to the nearest, and a tie to the even one."""
    bits = x.view(uint32)
    return uint16(0x7FFF) if math.isnan(x) else uint16((bits + 0x7FFF + (bits >> 16 & 1)) >> 16)


@cuda.jit("uint16(float32, boolean, boolean)", device=True)
def to_bfloat16_directed(x, is_up, is_down):
    """With neither direction, it rounds towards zero."""
    bits = x.view(uint32)
    grows = bits & 0xFFFF != 0 and (is_down if x < 0 else is_up)
    return uint16(0x7FFF) if math.isnan(x) else uint16((bits >> 16) + grows)


@cuda.jit("uint8(float32, boolean, boolean)", device=True)
def to_fp8(x, saturates, is_e5m2):
    """Rounds to the nearest. The code after the largest number's is infinity in E5M2, and NaN in E4M3."""
    if math.isnan(x):
        return 0x7F
    digits, lowest, largest = (2, -14, 0x7B) if is_e5m2 else (3, -6, 0x7E)
    size = min(abs(x), float32(1 << 17))
    exponent = max((size.view(int32) >> 23) - 127, lowest)
    code = ((exponent - lowest) << digits) + int32(libdevice.rintf(math.ldexp(size, int32(digits - exponent))))
    return min(code, largest if saturates else largest + 1) | (x.view(int32) >> 24 & 0x80)


@cuda.jit("uint8(float32, boolean, boolean)", device=True)
def to_e8m0(x, saturates, is_up):
    """The exponent of a power of two next to the magnitude. Code 0 is 2**-127, and 255 is NaN."""
    if math.isnan(x):
        return 0xFF
    bits = x.view(int32) & 0x7FFFFFFF
    code = (bits >> 23) + (is_up and bits & 0x7FFFFF != 0 and bits > 0x400000)
    return min(code, 0xFE) if saturates else code


@cuda.jit("float32(uint8)", device=True)
def from_fp8_e4m3(bits):
    """Its bits are those of a float16 that is 256 times smaller."""
    if bits & 0x7F == 0x7F:
        return float32(math.nan)
    return float32(uint16((bits & 0x80) << 8 | (bits & 0x7F) << 7).view(float16)) * float32(256)


@cuda.jit("float32(uint8)", device=True)
def from_fp8_e5m2(bits):
    return uint16(bits << 8).view(float16)


@cuda.jit("float32(uint8)", device=True)
def from_fp8_e8m0(bits):
    return int32(0x7FFF0000 if bits == 0xFF else max(int32(bits << 23), 0x400000)).view(float32)
