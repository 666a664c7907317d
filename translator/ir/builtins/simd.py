"""CUDA's SIMD built-ins, which take a 32-bit word as two 16-bit or four 8-bit lanes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from translator.ir.builtins.row import Builtin, ufunc
from translator.ir.types import UINT32

_WORD_BITS = 32
_SIGNS = {"s": True, "u": False}


class _Operation(NamedTuple):
    name: str
    on_lanes: Callable[..., Any]
    """Takes NumPy and the lanes' values, and gives the exact result."""
    is_signed: bool = False
    arity: int = 2
    saturates: bool = False
    sums_lanes: bool = False


def _evaluate(operation: _Operation, bits: int, np: Any, *words: Any) -> Any:
    mask = (1 << bits) - 1
    lowest = -(1 << bits - 1) if operation.is_signed else 0
    total = 0
    for shift in range(0, _WORD_BITS, bits):
        lanes = [((word.astype(np.int64) >> shift) - lowest & mask) + lowest for word in words]
        result = operation.on_lanes(np, *lanes).astype(np.int64)
        if operation.saturates:
            result = np.clip(result, lowest, lowest + mask)
        total = total + (result if operation.sums_lanes else (result & mask) << shift)
    return total


def _distance(np: Any, a: Any, b: Any) -> Any:
    return np.abs(a - b)


def _all_ones_if(comparison: str, np: Any, a: Any, b: Any) -> Any:
    return np.where(getattr(np, comparison)(a, b), -1, 0)


def _operations() -> Iterator[_Operation]:
    for name, function in (("vabs", "abs"), ("vneg", "negative")):
        yield _Operation(name, ufunc(function), is_signed=True, arity=1)
        yield _Operation(f"{name}ss", ufunc(function), is_signed=True, arity=1, saturates=True)
    for name, function in (("vadd", "add"), ("vsub", "subtract")):
        yield _Operation(name, ufunc(function))
        for sign, is_signed in _SIGNS.items():
            yield _Operation(f"{name}{sign}s", ufunc(function), is_signed, saturates=True)
    yield _Operation("vhaddu", lambda np, a, b: (a + b) >> 1)
    comparisons = [("eq", "equal", False), ("ne", "not_equal", False)]
    for sign, is_signed in _SIGNS.items():
        yield _Operation(f"vavg{sign}", lambda np, a, b: (a + b + (a + b >= 0)) >> 1, is_signed)
        yield _Operation(f"vmax{sign}", ufunc("maximum"), is_signed)
        yield _Operation(f"vmin{sign}", ufunc("minimum"), is_signed)
        yield _Operation(f"vabsdiff{sign}", _distance, is_signed)
        yield _Operation(f"vsad{sign}", _distance, is_signed, sums_lanes=True)
        for name, function in (("ge", "greater_equal"), ("gt", "greater"), ("le", "less_equal"), ("lt", "less")):
            comparisons.append((name + sign, function, is_signed))
    for name, function, is_signed in comparisons:
        yield _Operation(f"vcmp{name}", partial(_all_ones_if, function), is_signed)
        yield _Operation(f"vset{name}", ufunc(function), is_signed)


def _row(operation: _Operation, lanes: int) -> Builtin:
    name = f"{operation.name}{lanes}"
    evaluate = partial(_evaluate, operation, _WORD_BITS // lanes)
    return Builtin(name, (UINT32,) * operation.arity, UINT32, f"__{name}", f"CUDA's `__{name}`.", evaluate)


ROWS = tuple(_row(operation, lanes) for operation in _operations() for lanes in (2, 4))
