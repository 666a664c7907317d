"""Complex arithmetic, and `cmath`. The inverse functions follow Kahan's formulas, and infinities and NaN are C99's."""

import math

from numba import cuda, float32


@cuda.jit(device=True)
def add(a, b):
    return complex(a.real + b.real, a.imag + b.imag)


@cuda.jit(device=True)
def subtract(a, b):
    return complex(a.real - b.real, a.imag - b.imag)


@cuda.jit(device=True)
def multiply(a, b):
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


@cuda.jit(device=True)
def divide(a, b):
    """Scales by the larger part of the divisor, so that no square overflows."""
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        scale = b.real + b.imag * ratio
        return complex((a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale)
    ratio = b.real / b.imag
    scale = b.real * ratio + b.imag
    return complex((a.real * ratio + a.imag) / scale, (a.imag * ratio - a.real) / scale)


@cuda.jit(device=True)
def complex_power(a, b):
    size = abs(a)
    angle = math.atan2(a.imag, a.real)
    length = math.pow(size, b.real)
    phase = angle * b.real
    if b.imag != 0:
        length /= math.exp(angle * b.imag)
        phase += b.imag * math.log(size)
    return complex_rect(length, phase)


@cuda.jit(device=True)
def sign_of(x):
    """1 for a NaN, whatever its sign bit."""
    return float32(1 if math.isnan(x) else math.copysign(1, x))


@cuda.jit(device=True)
def complex_rect(length, phase):
    if not math.isfinite(phase) and (length == 0 or math.isinf(length)):
        return complex(abs(length), length - length)
    return complex(length * math.cos(phase), length * math.sin(phase) if phase else phase * sign_of(length))


@cuda.jit(device=True)
def complex_phase(z):
    return math.atan2(z.imag, z.real)


@cuda.jit(device=True)
def complex_polar(z):
    return abs(z), complex_phase(z)


@cuda.jit(device=True)
def complex_isnan(z):
    return math.isnan(z.real) or math.isnan(z.imag)


@cuda.jit(device=True)
def complex_isinf(z):
    return math.isinf(z.real) or math.isinf(z.imag)


@cuda.jit(device=True)
def complex_isfinite(z):
    return math.isfinite(z.real) and math.isfinite(z.imag)


@cuda.jit(device=True)
def complex_exp(z):
    return complex_rect(math.exp(z.real), z.imag)


@cuda.jit(device=True)
def complex_log(z):
    return complex(math.log(abs(z)), complex_phase(z))


@cuda.jit(device=True)
def complex_log10(z):
    return complex(math.log10(abs(z)), complex_phase(z) / math.log(10))


@cuda.jit(device=True)
def complex_log2(z):
    return complex(math.log2(abs(z)), complex_phase(z) / math.log(2))


@cuda.jit(device=True)
def complex_sqrt(z):
    if math.isinf(z.imag):
        return complex(math.inf, z.imag)
    if not z:
        return complex(0, z.imag)
    larger = math.sqrt(abs(z.real) / 2 + abs(z) / 2)
    smaller = abs(z.imag) / (2 * larger)
    if z.real >= 0:
        return complex(larger, math.copysign(smaller, z.imag))
    return complex(smaller, math.copysign(larger, z.imag))


@cuda.jit(device=True)
def turn_left(z):
    return complex(-z.imag, z.real)


@cuda.jit(device=True)
def turn_right(z):
    return complex(z.imag, -z.real)


@cuda.jit(device=True)
def complex_sinh(z):
    if z.imag == 0:
        return complex(math.sinh(z.real), z.imag)
    if not math.isfinite(z.imag) and (z.real == 0 or math.isinf(z.real)):
        return complex(abs(z.real), math.nan)
    return complex(math.sinh(z.real) * math.cos(z.imag), math.cosh(z.real) * math.sin(z.imag))


@cuda.jit(device=True)
def complex_cosh(z):
    if z.imag == 0:
        return complex(math.cosh(z.real), 0 if math.isnan(z.real) else z.imag * sign_of(z.real))
    if not math.isfinite(z.imag) and (z.real == 0 or math.isinf(z.real)):
        return complex(math.inf, math.nan) if z.real else complex(math.nan, 0)
    return complex(math.cosh(z.real) * math.cos(z.imag), math.sinh(z.real) * math.sin(z.imag))


@cuda.jit(device=True)
def complex_tanh(z):
    if z.imag == 0:
        return complex(math.tanh(z.real), z.imag)
    if math.isinf(z.real) and not math.isfinite(z.imag):
        return complex(sign_of(z.real), 0)
    along, across, damping = math.tanh(z.real), math.tan(z.imag), 1 / math.cosh(z.real)
    scale = 1 + (along * across) ** 2
    return complex(along * (1 + across**2) / scale, across / scale * damping * damping)


@cuda.jit(device=True)
def complex_sin(z):
    return turn_right(complex_sinh(turn_left(z)))


@cuda.jit(device=True)
def complex_cos(z):
    return complex_cosh(turn_left(z))


@cuda.jit(device=True)
def complex_tan(z):
    return turn_right(complex_tanh(turn_left(z)))


@cuda.jit(device=True)
def complex_asin(z):
    if complex_isinf(z):
        return complex(math.atan2(z.real, abs(z.imag)), -sign_of(-z.imag) * math.inf)
    if z.real == 0 and math.isnan(z.imag):
        return z
    below, above = complex_sqrt(complex(1 - z.real, -z.imag)), complex_sqrt(complex(1 + z.real, z.imag))
    angle = math.atan2(z.real, below.real * above.real - below.imag * above.imag)
    return complex(angle, math.asinh(below.real * above.imag - below.imag * above.real))


@cuda.jit(device=True)
def complex_acos(z):
    if complex_isinf(z):
        return complex(math.atan2(abs(z.imag), z.real), sign_of(-z.imag) * math.inf)
    if z.real == 0 and math.isnan(z.imag):
        return complex(math.pi / 2, z.imag)
    below, above = complex_sqrt(complex(1 - z.real, -z.imag)), complex_sqrt(complex(1 + z.real, z.imag))
    angle = 2 * math.atan2(below.real, above.real)
    return complex(angle, math.asinh(above.real * below.imag - above.imag * below.real))


@cuda.jit(device=True)
def complex_asinh(z):
    return turn_left(complex_asin(turn_right(z)))


@cuda.jit(device=True)
def complex_acosh(z):
    angle = complex_acos(z)
    return complex(abs(angle.imag), angle.real * sign_of(z.imag) if not math.isnan(z.imag) else z.imag)


@cuda.jit(device=True)
def complex_atanh(z):
    if complex_isinf(z) or (z.real == 0 and math.isnan(z.imag)):
        return complex(0.0 * sign_of(z.real), z.imag if math.isnan(z.imag) else math.copysign(math.pi / 2, z.imag))
    x, y = abs(z.real), z.imag
    real = math.log1p(4 * x / ((1 - x) ** 2 + y**2)) / 4
    return complex(math.copysign(real, z.real), math.atan2(2 * y, (1 - x) * (1 + x) - y**2) / 2)


@cuda.jit(device=True)
def complex_atan(z):
    return turn_right(complex_atanh(turn_left(z)))
