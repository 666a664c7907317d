"""Mathematical built-ins."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from translator.ir.builtins.row import Builtin
from translator.ir.types import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64


def _ufunc(name: str) -> Callable[..., Any]:
    return lambda np, *operands: getattr(np, name)(*operands)


def _c_function(name: str, arity: int, ufunc: str, *, is_exact: bool) -> Iterator[Builtin]:
    for type, suffix in ((FLOAT32, "f"), (FLOAT64, "")):
        yield Builtin(name, (type,) * arity, type, name + suffix, f"C's `{name}`.", _ufunc(ufunc), is_exact=is_exact)


def _rows() -> Iterator[Builtin]:
    for name in ("sqrt", "fabs", "floor", "ceil", "trunc", "rint"):
        yield from _c_function(name, 1, name, is_exact=True)
    yield from _c_function("copysign", 2, "copysign", is_exact=True)
    for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "log2", "log10", "cbrt"):
        yield from _c_function(name, 1, name, is_exact=False)
    for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
        yield from _c_function(f"a{name}", 1, f"arc{name}", is_exact=False)
    yield from _c_function("atan2", 2, "arctan2", is_exact=False)
    yield from _c_function("pow", 2, "power", is_exact=False)
    for type in (FLOAT32, FLOAT64):
        for name in ("isnan", "isinf", "isfinite"):
            yield Builtin(name, (type,), BOOL, name, f"C's `{name}`.", _ufunc(name))
    for type in (INT32, UINT32, INT64, UINT64):
        yield Builtin("min", (type, type), type, "min", "The smaller integer.", _ufunc("minimum"))
        yield Builtin("max", (type, type), type, "max", "The larger integer.", _ufunc("maximum"))


ROWS = tuple(_rows())
