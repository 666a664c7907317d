"""Lowers the functions that reduce a whole array to one number, as calls of `library/reductions.py`.

a.mean(), np.mean(a)    ->    mean(a.ravel(), 0.0)
"""

from translator.frontend.python.lowering import arrays
from translator.frontend.python.lowering.builtins import standard
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.conversions import convert, mismatch, truth
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.host_values import constant
from translator.frontend.python.lowering.values import Array, Plain, Strided, Value
from translator.frontend.python.types import INEXACT, NUMBERS, UNSIGNED
from translator.ir.query import is_integer
from translator.ir.types import FLOAT64, INT64, UINT64, Type

FUNCTIONS = Table()

_METHODS = {"prod": "product", "mean": "mean", "var": "variance", "std": "deviation", "min": "minimum"}
_METHODS |= {"max": "maximum", "argmin": "argmin", "argmax": "argmax", "all": "are_all_true", "any": "is_any_true"}
_OTHERS = {"amin": "minimum", "amax": "maximum", "nanprod": "nanproduct"}
_OTHERS |= {name: name for name in ("nanmin", "nanmax", "nansum", "nanmean", "count_nonzero")}
METHODS = ("sum", *_METHODS)


def _checked(frame: Frame, name: str, a: Value, axis: Value | None) -> Array | Strided:
    if not isinstance(a, Array | Strided) or a.type.element not in NUMBERS:
        raise mismatch(frame, f"numpy.{name}()", [a])
    if axis:
        raise frame.unsupported(f"{name}() along an axis would make a new array", "take one row or column at a time")
    return a


@FUNCTIONS.define(".sum", "numpy.sum")
def _sum(frame: Frame, a: Value, axis: Value | None = None) -> Value:
    """Floats add up in their own type, where Python's `sum` starts from an int64."""
    array = _checked(frame, "sum", a, axis)
    element = array.type.element
    type = element if element in INEXACT else UINT64 if element in UNSIGNED else INT64
    array = array if array.extents else arrays.flattened(frame, array)
    return frame.compiler.call_library(frame, "arrays", "add_up", [array, convert(frame, constant(frame, 0), type)])


def _start(function: str, element: Type) -> tuple[int, Type] | None:
    """The number that a reduction starts from, with the type that Numba gives it."""
    match function:
        case "product":
            return 1, element
        case "mean":
            return 0, element if element in INEXACT else FLOAT64
        case "nansum" | "nanproduct":
            return int(function == "nanproduct"), INT64 if is_integer(element) else element
    return None


def _reduce(name: str, function: str, frame: Frame, a: Value, axis: Value | None = None) -> Value:
    if name == "count_nonzero" and a.type in NUMBERS and not axis:
        return convert(frame, Plain(truth(frame, a)), frame.index_type)
    array = _checked(frame, name, a, axis)
    arguments: list[Value] = [arrays.flattened(frame, array)]
    if start := _start(function, array.type.element):
        arguments.append(convert(frame, constant(frame, start[0]), start[1]))
    return frame.compiler.call_library(frame, "reductions", function, arguments)


def _starred_extreme(name: str, frame: Frame, *values: Value) -> Value:
    """`from numpy import *` brings in `min` and `max` only since NumPy 2, so only an array gets NumPy's."""
    if len(values) == 1 and isinstance(values[0], Array | Strided):
        return FUNCTIONS.call(frame, f"numpy.{name}", [*values], {})
    return standard.FUNCTIONS.call(frame, f"builtins.{name}", [*values], {})


def _define_families() -> None:
    for name in ("min", "max"):
        FUNCTIONS.add(f"numpy.*.{name}", _starred_extreme, name)
    for name, function in (_METHODS | _OTHERS).items():
        FUNCTIONS.add(f"numpy.{name}", _reduce, name, function)
    for name in _METHODS:
        FUNCTIONS[f".{name}"] = FUNCTIONS[f"numpy.{name}"]


_define_families()
