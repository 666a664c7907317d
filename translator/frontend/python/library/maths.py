"""Functions of `math` and of Python itself that CUDA has in no such form."""

import math

from numba import cuda, int32
from numba.cuda import libdevice


@cuda.jit(device=True)
def round_to(x, digits):
    """Rounds to a number of decimal places, with ties to even."""
    if not math.isfinite(x):
        return x
    if digits < 0:
        unit = 10.0**-digits
        return libdevice.rint(x / unit) * unit
    # In two factors, each of which is finite.
    first = 10.0 ** (digits - 22 if digits > 22 else digits)
    second = 1e22 if digits > 22 else 1.0
    scaled = x * first * second
    return x if math.isinf(scaled) else (libdevice.rint(scaled) + 0.0) / second / first


@cuda.jit(device=True)
def split_frexp(x):
    """A fraction from 0.5 up to 1, and the power of two that makes it x."""
    if x == 0 or not math.isfinite(x):
        return x, int32(0)
    exponent = int32(libdevice.ilogb(x) + 1)
    return math.ldexp(x, -exponent), exponent


@cuda.jit(device=True)
def split_modf(x):
    """The fraction and the whole part, both with the sign of x."""
    whole = math.trunc(x)
    return math.copysign(0 if math.isinf(x) else x - whole, x), whole
