"""Lowers NumPy's functions of numbers, whose types follow NumPy's rules rather than those of `math`.

np.maximum(x, y)    ->    x >= y || isnan(x) ? x : y, for floats
"""

from translator.frontend.python.host import calls
from translator.frontend.python.host.symbols import Symbol, as_type
from translator.frontend.python.lowering.builtins import maths, standard
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.conversions import convert, mismatch, number_as, unify, widened
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.host_values import constant
from translator.frontend.python.lowering.values import Array, Fleeting, Plain, Static, Strided, Value
from translator.frontend.python.types import FLOATS, type_name
from translator.ir.nodes import Op
from translator.ir.query import is_integer
from translator.ir.types import FLOAT16, FLOAT32, Scalar, Type

FUNCTIONS = Table()


def _common_type(frame: Frame, name: str, values: tuple[Value, ...]) -> Type:
    """An integer beside a float takes that float's type. Numba has no such functions for a float16."""
    if not all(isinstance(value.type, Scalar) for value in values):
        raise mismatch(frame, f"numpy.{name}()", values)
    type = unify(frame, [value for value in values if value.type in (FLOAT16, *FLOATS)] or values, "the result")
    return FLOAT32 if type is FLOAT16 else type


def _as_in_math(name: str, frame: Frame, *values: Value) -> Value:
    type = _common_type(frame, name, values)
    assert isinstance(type, Scalar)
    if not type.is_float and (type.bits < 32 or name in maths.ROUNDING):
        # Here the result's type depends on NumPy's version.
        message = f"NumPy's {name} of {type_name(type)} is not supported"
        raise frame.wrong_type(message, f"use math.{name}, or cast the number to a float")
    return maths.FUNCTIONS.call(frame, f"math.{name}", [convert(frame, value, type) for value in values], {})


def _universal(name: str, frame: Frame, x: Value, out: Value | None = None) -> Value:
    if out is None and isinstance(x, Plain):
        return _as_in_math(name, frame, x)
    if not (isinstance(x, Array | Strided) and isinstance(out, Array | Strided)) or x.type.rank != out.type.rank:
        message = "a NumPy function in device code takes a number, or an array and an output array of the same rank"
        raise frame.unsupported(message, "loop over the array")
    return frame.compiler.call_library(frame, "arrays", "apply", [Static(Symbol(f"math.{name}")), x, out])


def _of_two(name: str, frame: Frame, x: Value, y: Value) -> Value:
    return _as_in_math(name, frame, x, y)


def _extreme(name: str, frame: Frame, x: Value, y: Value) -> Value:
    """Unlike Python's `min` and `max`, these pass a NaN on."""
    type = _common_type(frame, f"{name}imum", (x, y))
    if type not in FLOATS:
        return standard.FUNCTIONS.call(frame, f"builtins.{name}", [x, y], {})
    first, second = [frame.once(number_as(frame, value, type)) for value in (x, y)]
    wins = frame.binary(Op.LESS_EQUAL if name == "min" else Op.GREATER_EQUAL, first, second)
    return Plain(frame.select(frame.binary(Op.OR_ELSE, wins, frame.intrinsic("isnan", first)), first, second))


@FUNCTIONS.define("numpy.abs", "numpy.absolute")
def _absolute(frame: Frame, x: Value) -> Value:
    return standard.FUNCTIONS["builtins.abs"](frame, widened(x) if isinstance(x, Plain) else x)


@FUNCTIONS.define("numpy.dtype")
def _dtype(frame: Frame, dtype: Value) -> Value:
    named = dtype.value if isinstance(dtype, Static) else None
    if (type := as_type(Symbol(f"numba.{named}") if isinstance(named, str) else named)) is None:
        raise mismatch(frame, "numpy.dtype()", [dtype])
    return Static(type)


def _limits(name: str, frame: Frame, dtype: Value) -> Value:
    type = as_type(dtype.value) if isinstance(dtype, Static) else None
    if type is None or not (is_integer(type) if name == "iinfo" else type in (FLOAT16, *FLOATS)):
        raise mismatch(frame, f"numpy.{name}()", [dtype])
    return Fleeting(f"numpy.{name}", (Static(type),))


def limit(frame: Frame, owner: Value, name: str) -> Value | None:
    """An attribute of `finfo(type)` or `iinfo(type)`, which has that type."""
    match owner:
        case Fleeting("numpy.finfo" | "numpy.iinfo" as kind, (Static(Type() as type),)):
            value = getattr(calls.call(Symbol(kind), [type], {}), name, None)
            if name in ("min", "max", "eps", "tiny") and value is not None:
                return convert(frame, constant(frame, value), type)
    return None


def _define_families() -> None:
    for name in (*maths.TRIGONOMETRY, *maths.LOGARITHMS, *maths.ROUNDING, *maths.TESTS, "degrees", "radians"):
        FUNCTIONS.add(f"numpy.{name}", _universal, name)
    for name in maths.INVERSES:
        FUNCTIONS.add(f"numpy.arc{name[1:]}", _universal, name)
    for name, in_math in (("arctan2", "atan2"), ("hypot", "hypot")):
        FUNCTIONS.add(f"numpy.{name}", _of_two, in_math)
    for name in ("min", "max"):
        FUNCTIONS.add(f"numpy.{name}imum", _extreme, name)
    for name in ("finfo", "iinfo"):
        FUNCTIONS.add(f"numpy.{name}", _limits, name)


_define_families()
