"""CUDA's special functions that neither NumPy nor Python has: Bessel functions, and kin of the error function."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from translator.ir.builtins.row import Builtin
from translator.ir.scalars import float_format
from translator.ir.types import FLOAT32, FLOAT64, INT32

_EULER = 0.5772156649015329
_LARGE = 25
"""From here on, the asymptotic series reach double precision."""
_ROOT_OF_PI = math.sqrt(math.pi)


def _normcdfinv(p: float) -> float:
    from statistics import NormalDist  # It is slow to import.

    if p in (0, 1):
        return math.inf if p else -math.inf
    return NormalDist().inv_cdf(p) if 0 < p < 1 else math.nan


def _erfcinv(y: float) -> float:
    if y == 0 or not abs(y) < 1e-300:
        return -_normcdfinv(y / 2) / math.sqrt(2) + 0.0
    if y < 0:
        return math.nan
    # Halving a subnormal number would round it. Out here, this iteration gains three digits each time.
    x = 27.0
    for _ in range(6):
        x = math.sqrt(math.log(_erfcx(x)) - math.log(y))
    return x


def _erfinv(y: float) -> float:
    x = math.copysign(_erfcinv(1 - abs(y)), y)
    # The subtraction lost a small argument's low digits. A step of Newton's method brings them back.
    return x - (math.erf(x) - y) * math.exp(x * x) * _ROOT_OF_PI / 2 if 0 < abs(y) < 0.5 else x


def _erfcx(x: float) -> float:
    if x >= _LARGE:
        denominator = x
        for k in range(12, 0, -1):
            denominator = x + k / 2 / denominator
        return 1 / _ROOT_OF_PI / denominator
    if not x > -26.64:
        return math.inf if x < 0 else x
    head = round(x * 2**20) / 2**20  # Its square is exact.
    return math.exp(head * head) * math.exp((x - head) * (x + head)) * math.erfc(x)


def _all_orders(n: int, x: float) -> list[float]:
    """J of each order up to well beyond `n` and `x`, by Miller's recurrence from above."""
    ratios = [0.0]
    for order in range(int(max(n, x) + 30 + 15 * x ** (1 / 3)), 0, -1):
        ratios.append(x / (2 * order - x * ratios[-1] or 1e-100))
    values = [1.0]
    for ratio in reversed(ratios):
        values.append(values[-1] * ratio)
    scale = 2 * math.fsum(values[::2]) - 1
    return [value / scale for value in values]


def _hankel(order: int, x: float) -> complex:
    """J + iY of order 0 or 1, for a large argument."""
    total = term = complex(1)
    for k in range(1, _LARGE):
        term *= 1j * (4 * order - (2 * k - 1) ** 2) / 8 / k / x
        total += term
    turn = complex(-1 if order else 1, -1)
    return total * complex(math.cos(x), math.sin(x)) * turn / _ROOT_OF_PI / math.sqrt(x)


def _upward(n: int, x: float, value: float, following: float) -> float:
    """Takes J or Y from the orders 0 and 1 to `n`."""
    for order in range(1, n + 1):
        if math.isinf(following):
            return following
        value, following = following, 2 * order / x * following - value
    return value


def _jn(n: int, x: float) -> float:
    size, sign = abs(x), math.copysign(1, x) if n % 2 else 1
    if n < 0 or math.isnan(x):
        return math.nan
    if math.isinf(x) or n > 2 * size + 1000:
        return sign * 0.0
    if size < max(n, _LARGE):
        return sign * _all_orders(n, size)[n]
    return sign * _upward(n, size, _hankel(0, size).real, _hankel(1, size).real)


def _yn(n: int, x: float) -> float:
    if n < 0 or not x >= 0:
        return math.nan
    if x in (0, math.inf):
        return 0.0 if x else -math.inf
    if x >= _LARGE:
        return _upward(n, x, _hankel(0, x).imag, _hankel(1, x).imag)
    # Neumann's series, and its derivative.
    j, logarithm = _all_orders(0, x), math.log(x) - math.log(2) + _EULER
    terms = range(1, len(j) // 2 - 1)
    y0 = logarithm * j[0] - 2 * math.fsum((-1) ** k * j[2 * k] / k for k in terms)
    y1 = logarithm * j[1] - j[0] / x + math.fsum((-1) ** k * (j[2 * k - 1] - j[2 * k + 1]) / k for k in terms)
    return _upward(n, x, y0 * 2 / math.pi, y1 * 2 / math.pi)


def _each(function: Callable[..., float], np: Any, *operands: Any) -> Any:
    return np.vectorize(function, otypes=["float64"])(*map(np.asarray, operands))


def _bessel_error(np: Any, result: Any, *operands: Any) -> Any:
    """Twice CUDA's bounds, of which one is absolute, and the other grows with the order."""
    order = operands[0] if len(operands) == 2 else 0
    return (4.4e-6 if result.dtype == np.float32 else 1e-11) + 5.0 * order * np.abs(np.spacing(result))


def _rows() -> Iterator[Builtin]:
    error_functions = {"erfinv": _erfinv, "erfcinv": _erfcinv, "erfcx": _erfcx, "normcdfinv": _normcdfinv}
    bessel_functions: dict[str, Callable[..., float]] = {"jn": _jn, "yn": _yn}
    bessel_functions |= {f"{name[0]}{n}": partial(of, n) for name, of in bessel_functions.items() for n in (0, 1)}
    for type in (FLOAT32, FLOAT64):
        for name, function in {**error_functions, **bessel_functions}.items():
            parameters = (INT32, type) if name in ("jn", "yn") else (type,)
            cuda, error = name + float_format(type).maths_suffix, _bessel_error if name in bessel_functions else None
            evaluate = partial(_each, function)
            yield Builtin(name, parameters, type, cuda, f"CUDA's `{name}`.", evaluate, is_exact=False, error=error)


ROWS = tuple(_rows())
