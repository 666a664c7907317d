"""NumPy implementations of the floating-point built-ins that NumPy lacks, for the `evaluate` of their rows."""

import math
from typing import Any


def minimum(np: Any, a: Any, b: Any) -> Any:
    return np.where((a < b) | np.isnan(a) | ((a == b) & np.signbit(a)), a, b)


def maximum(np: Any, a: Any, b: Any) -> Any:
    return np.where((a > b) | np.isnan(a) | ((a == b) & np.signbit(b)), a, b)


def round_half_away(np: Any, x: Any) -> Any:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def flushed_reciprocal_root(np: Any, x: Any) -> Any:
    return 1 / np.sqrt(np.where(np.abs(x) < np.finfo(x.dtype).smallest_normal, x * 0, x))


def nearest_remainder(np: Any, x: Any, y: Any) -> Any:
    """IEEE's remainder: `x` minus the nearest multiple of `y`, choosing the even multiple in a tie."""
    size = np.abs(y)
    left = np.abs(np.fmod(x, size))
    is_odd = np.abs(np.fmod(x, size + size)) >= size
    overshoots = (left > size - left) | ((left == size - left) & is_odd)
    left = np.where(overshoots, left - size, left)
    return np.where(np.signbit(x), -left, left)


def fused_multiply_add(np: Any, a: Any, b: Any, c: Any) -> Any:
    if a.dtype == np.float64:
        return np.vectorize(_fused_doubles, otypes=[np.float64])(a, b, c)
    # A double holds the product exactly. Rounding the sum to odd keeps what decides the rounding to a float.
    product = a.astype(np.float64) * b
    total = product + c
    added = total - product
    error = (product - (total - added)) + (c - added)
    needs_nudge = (np.abs(error) > 0) & (total.view(np.int64) % 2 == 0)
    return np.where(needs_nudge, np.nextafter(total, np.copysign(np.inf, error)), total).astype(np.float32)


def _fused_doubles(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    (a_top, a_bottom), (b_top, b_bottom), (c_top, c_bottom) = (x.as_integer_ratio() for x in (a, b, c))
    top = a_top * b_top * c_bottom + c_top * a_bottom * b_bottom
    try:
        return top / (a_bottom * b_bottom * c_bottom) if top else a * b + c
    except OverflowError:
        return math.inf if top > 0 else -math.inf
