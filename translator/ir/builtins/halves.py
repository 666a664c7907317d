"""Built-ins on float16. Each result is rounded once, to the nearest even."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from translator.ir.builtins.bits import reinterpret
from translator.ir.builtins.row import Builtin, ufunc
from translator.ir.types import FLOAT16, FLOAT32, FLOAT64, UINT16

OPERATIONS = {"+": "half_add", "-": "half_subtract", "*": "half_multiply", "/": "half_divide"}


def _unchanged(np: Any, x: Any) -> Any:
    """The caller casts it to the row's type."""
    return x


def _rows() -> Iterator[Builtin]:
    yield Builtin("to_float", (FLOAT16,), FLOAT32, "to_float", "The same number.", _unchanged, helper="to_float")
    for type in (FLOAT32, FLOAT64):
        yield Builtin("to_half", (type,), FLOAT16, "to_half", "The nearest half.", _unchanged, helper="to_half")
    for name in OPERATIONS.values():
        doc = "A float has so many more digits than a half that rounding twice gives the nearest half."
        evaluate = ufunc(name.removeprefix("half_"))
        yield Builtin(name, (FLOAT16, FLOAT16), FLOAT16, name, doc, evaluate, helper="half_arithmetic")
    for source, result, cuda in ((FLOAT16, UINT16, "half_as_ushort"), (UINT16, FLOAT16, "ushort_as_half")):
        name, doc = f"bits_as_{result.dtype}", "The same bits as another type."
        yield Builtin(name, (source,), result, cuda, doc, partial(reinterpret, result), helper="half_bits")


ROWS = tuple(_rows())
