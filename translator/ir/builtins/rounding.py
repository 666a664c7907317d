"""Arithmetic and conversions that round down (`rd`), up (`ru`) or toward zero (`rz`), under CUDA's names.

The interpreter takes the nearest result, compares it with the exact one in fractions, and steps to its neighbour if it
lies on the wrong side.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from translator.ir.builtins import floats
from translator.ir.builtins.row import Builtin, ufunc
from translator.ir.types import FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, Scalar

_DIRECTIONS = {"rd": "down", "ru": "up", "rz": "toward zero"}


class _Operation(NamedTuple):
    arity: int
    nearest: Callable[..., Any]
    exact: Callable[..., Fraction]
    negated: tuple[int, ...] = ()
    """For a sum, the operands whose signs must change to change its own."""
    power: int = 1
    """`exact` gives this power of the result."""


_ADD = _Operation(2, ufunc("add"), lambda a, b: a + b, (0, 1))
_SUBTRACT = _Operation(2, ufunc("subtract"), lambda a, b: a - b, (0, 1))
_FUSED = _Operation(3, floats.fused_multiply_add, lambda a, b, c: a * b + c, (0, 2))
_IN_BOTH_PRECISIONS = {
    "add": _ADD,
    "mul": _Operation(2, ufunc("multiply"), lambda a, b: a * b),
    "div": _Operation(2, ufunc("divide"), lambda a, b: a / b),
    "rcp": _Operation(1, ufunc("reciprocal"), lambda a: 1 / a),
    "sqrt": _Operation(1, ufunc("sqrt"), lambda a: a, power=2),
}
_CONVERT = _Operation(1, lambda np, x: x, lambda a: a)
_SOURCES = {
    FLOAT32: {"int": INT32, "uint": UINT32, "ll": INT64, "ull": UINT64, "double": FLOAT64},
    FLOAT64: {"ll": INT64, "ull": UINT64},
}


def _side(operation: _Operation, nearest: float, *operands: float) -> int:
    """1 if the nearest result is above the exact one, -1 if it is below, and otherwise 0."""
    if math.isnan(nearest) or not all(map(math.isfinite, operands)):
        return 0
    try:
        exact = operation.exact(*map(Fraction, operands))
    except ZeroDivisionError:
        return 0
    found = nearest if math.isinf(nearest) else Fraction(nearest) ** operation.power
    return (found > exact) - (found < exact)


def _evaluate(operation: _Operation, type: Scalar, direction: str, np: Any, *operands: Any) -> Any:
    if direction == "rd" and operation.negated:
        # A sum that is exactly zero is -0 only when it is rounded down.
        negated = [-x if at in operation.negated else x for at, x in enumerate(operands)]
        return -_evaluate(operation, type, "ru", np, *negated)
    nearest = np.asarray(operation.nearest(np, *operands)).astype(type.dtype)
    side = np.vectorize(partial(_side, operation), otypes=["int8"])(nearest, *map(np.asarray, operands))
    wrong_side = {"rd": 1, "ru": -1, "rz": np.where(np.signbit(nearest), -1, 1)}[direction]
    limit = np.asarray({"rd": -math.inf, "ru": math.inf, "rz": 0}[direction], type.dtype)
    stepped = np.copysign(np.nextafter(nearest, limit), nearest)
    return np.where(side == wrong_side, stepped, nearest)


def _in_each_direction(stem: str, operation: _Operation, source: Scalar, result: Scalar) -> Iterator[Builtin]:
    for direction, words in _DIRECTIONS.items():
        name, evaluate = f"{stem}_{direction}", partial(_evaluate, operation, result, direction)
        yield Builtin(name, (source,) * operation.arity, result, f"__{name}", f"Rounds {words}.", evaluate)


def _rows() -> Iterator[Builtin]:
    for type, name, fused in ((FLOAT32, "float", "fmaf"), (FLOAT64, "double", "fma")):
        for stem, operation in _IN_BOTH_PRECISIONS.items():
            yield from _in_each_direction(name[0] + stem, operation, type, type)
        yield from _in_each_direction(fused, _FUSED, type, type)
        for source_name, source in _SOURCES[type].items():
            yield from _in_each_direction(f"{source_name}2{name}", _CONVERT, source, type)
    yield from _in_each_direction("fsub", _SUBTRACT, FLOAT32, FLOAT32)


ROWS = tuple(_rows())
