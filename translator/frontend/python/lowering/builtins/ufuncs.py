"""Lowers NumPy's elementwise functions, whose types follow NumPy's rules rather than those of `math`.

np.maximum(x, y)       ->    x >= y || isnan(x) ? x : y, for floats
np.maximum(a, 0, out)  ->    a loop over `out`
"""

from collections.abc import Sequence
from functools import partial

from translator.frontend.python.host.symbols import Symbol
from translator.frontend.python.lowering import arithmetic, arrays
from translator.frontend.python.lowering.builtins import maths, standard
from translator.frontend.python.lowering.builtins.table import Lowering, Table
from translator.frontend.python.lowering.conversions import convert, mismatch, number_as, truth, unify
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Array, Plain, Static, Strided, Tuple, Value, is_none
from translator.frontend.python.syntax.operators import COMPARISONS
from translator.frontend.python.types import FLOATS, INEXACT, NUMBERS, PARTS
from translator.ir.nodes import Op
from translator.ir.query import is_integer
from translator.ir.types import BOOL, FLOAT16, FLOAT32, FLOAT64, INT8, INT64, UINT64, Scalar, Type
from translator.support.codes.python import PythonCode

FUNCTIONS = Table()

_COMPARISONS = {
    "greater": ">",
    "greater_equal": ">=",
    "less": "<",
    "less_equal": "<=",
    "equal": "==",
    "not_equal": "!=",
}
_OPERATORS = {"add": "+", "multiply": "*", "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^"}
_OF_NUMBERS = {"subtract": "-", "floor_divide": "//", "mod": "%", "remainder": "%", "power": "**"}
_ON_BOOLS = {"+": "|", "*": "&"}


def _universal(name: str, count: int, of_numbers: Lowering, frame: Frame, *given: Value, **named: Value) -> Value:
    """`count` operands, and perhaps an output array, as Numba takes them."""
    if named or len(given) not in (count, count + 1):
        message = f"numpy.{name}() takes {count} operand{'s' if count > 1 else ''} and an output array, by position"
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, message)
    operands = [arrays.as_number(frame, value) for value in given[:count]]
    out = given[count] if given[count:] and not is_none(given[count]) else None
    if out is None and all(isinstance(value, Plain) and value.type in NUMBERS for value in operands):
        return of_numbers(frame, *operands)
    if not isinstance(out, Array | Strided):
        message = "a NumPy function in device code takes numbers, or else needs an output array"
        raise frame.unsupported(message, "loop over the array")
    for value in operands:
        if not (value.type in NUMBERS or (isinstance(value, Array | Strided) and value.type.rank <= out.type.rank)):
            raise mismatch(frame, f"numpy.{name}()", given)
    *operands, out = frame.reusable(Tuple((*operands, out))).items
    frame.compiler.call_library(frame, "arrays", "apply", [Static(Symbol(f"numpy.{name}")), out, *operands])
    return out


def _common_type(frame: Frame, values: Sequence[Value]) -> Type:
    """An integer beside a float takes that float's type. Numba has no such functions for a float16."""
    type = unify(frame, [value for value in values if value.type in INEXACT] or values, "the result")
    return FLOAT32 if type is FLOAT16 else type


def _in_common_type(frame: Frame, values: Sequence[Value]) -> list[Value]:
    type = _common_type(frame, values)
    return [convert(frame, value, type) for value in values]


def _as_in_math(name: str, frame: Frame, *values: Value) -> Value:
    type = _common_type(frame, values)
    if type in PARTS and (f"cmath.{name}" in maths.FUNCTIONS or name == "log2"):
        return maths.of_complex(name, frame, *values)
    if type not in INEXACT and name in ("floor", "ceil", "trunc"):
        return values[0]
    type = _float_type(frame, name, values)
    return maths.FUNCTIONS.call(frame, f"math.{name}", [convert(frame, value, type) for value in values], {})


def _extreme(name: str, skips_nan: bool, frame: Frame, x: Value, y: Value) -> Value:
    """Unlike Python's `min` and `max`, `minimum` and `maximum` pass a NaN on."""
    type = _common_type(frame, (x, y))
    if type in PARTS:
        flags = [arithmetic.known_truth(flag) for flag in (name == "max", skips_nan)]
        return frame.compiler.call_library(frame, "ufuncs", "extreme", [*_in_common_type(frame, (x, y)), *flags])
    if type not in FLOATS:
        return standard.FUNCTIONS.call(frame, f"builtins.{name}", [x, y], {})
    if skips_nan:
        return Plain(frame.intrinsic(f"f{name}", *[number_as(frame, value, type) for value in (x, y)]))
    first, second = [frame.once(number_as(frame, value, type)) for value in (x, y)]
    wins = frame.binary(Op.LESS_EQUAL if name == "min" else Op.GREATER_EQUAL, first, second)
    return Plain(frame.select(frame.binary(Op.OR_ELSE, wins, frame.intrinsic("isnan", first)), first, second))


def _compare(symbol: str, frame: Frame, x: Value, y: Value) -> Value:
    comparison = Static(Symbol(f"operator.{COMPARISONS[symbol].__name__}"))
    signs = {value.type.is_signed for value in (x, y) if isinstance(value.type, Scalar) and is_integer(value.type)}
    if UINT64 in (x.type, y.type) and len(signs) == 2:
        wide = [value if value.type is UINT64 else convert(frame, value, INT64) for value in (x, y)]
        return frame.compiler.call_library(frame, "ufuncs", "compare_integers", [comparison, *wide])
    x, y = _in_common_type(frame, (x, y))
    if x.type in PARTS and symbol not in ("==", "!="):
        return frame.compiler.call_library(frame, "ufuncs", "compare_complex", [comparison, x, y])
    return Plain(arithmetic.compare(frame, symbol, x, y).expr)


def _operator(symbol: str, frame: Frame, x: Value, y: Value) -> Value:
    """The result keeps the operands' type, where the operator itself widens it."""
    x, y = _in_common_type(frame, (x, y))
    symbol = _ON_BOOLS.get(symbol, symbol) if x.type is BOOL else symbol
    return convert(frame, arithmetic.binary(frame, symbol, x, y), x.type)


def _number_operator(symbol: str, frame: Frame, x: Value, y: Value) -> Value:
    """NumPy has no loop of these for bools, and takes them as int8."""
    if symbol in ("//", "%") and _common_type(frame, (x, y)) in INEXACT:
        # NumPy's results at infinities and zeros are not the operators'.
        raise frame.wrong_type("this function of NumPy is supported only on integers", f"write x {symbol} y")
    return _operator(symbol, frame, *[_not_bool(frame, value) for value in _in_common_type(frame, (x, y))])


def _not_bool(frame: Frame, x: Value) -> Value:
    return convert(frame, x, INT8) if x.type is BOOL else x


def _divide(frame: Frame, x: Value, y: Value) -> Value:
    if (type := _common_type(frame, (x, y))) not in PARTS:
        type = _float_type(frame, "divide", (x, y))
    return arithmetic.binary(frame, "/", convert(frame, x, type), convert(frame, y, type))


def _square(frame: Frame, x: Value) -> Value:
    x = frame.reusable(x)
    return _number_operator("*", frame, x, x)


def _sign(frame: Frame, x: Value) -> Value:
    if x.type in PARTS or x.type is BOOL:
        raise mismatch(frame, "numpy.sign()", [x])
    [x] = _in_common_type(frame, [x])
    return frame.compiler.call_library(frame, "ufuncs", "sign", [x])


def _rint(frame: Frame, x: Value) -> Value:
    return Plain(frame.intrinsic("rint", number_as(frame, x, _float_type(frame, "rint", [x]))))


def _float_type(frame: Frame, name: str, values: Sequence[Value]) -> Type:
    """The type in which a function of real numbers computes."""
    if (type := _common_type(frame, values)) in PARTS:
        raise frame.wrong_type(f"NumPy's {name} of a complex number is not supported", "use the functions of cmath")
    if all(isinstance(value.type, Scalar) and value.type.bits < 32 for value in values):
        return FLOAT32
    return type if type in FLOATS else arithmetic.at_precision(frame, FLOAT64, values)


def _logical(symbol: str, frame: Frame, x: Value, y: Value) -> Value:
    return arithmetic.binary(frame, symbol, *[Plain(truth(frame, value)) for value in (x, y)])


def _unary(symbol: str, frame: Frame, x: Value) -> Value:
    [x] = _in_common_type(frame, [x])
    return Plain(number_as(frame, arithmetic.unary(frame, symbol, x), BOOL if symbol == "not" else x.type))


def _negative(frame: Frame, x: Value) -> Value:
    return _unary("-", frame, _not_bool(frame, x))


def _absolute(frame: Frame, x: Value) -> Value:
    return x if x.type is BOOL else standard.FUNCTIONS["builtins.abs"](frame, *_in_common_type(frame, [x]))


def _conjugate(frame: Frame, x: Value) -> Value:
    return standard.FUNCTIONS[".conjugate"](frame, _not_bool(frame, x))


def _define_families() -> None:
    in_math = {name: name for name in (*maths.TRIGONOMETRY, *maths.LOGARITHMS, *maths.ROUNDING, *maths.TESTS)}
    in_math |= {f"arc{name[1:]}": name for name in maths.INVERSES}
    in_math |= {"degrees": "degrees", "rad2deg": "degrees", "radians": "radians", "deg2rad": "radians"}
    of_one: dict[str, Lowering] = {name: partial(_as_in_math, own) for name, own in in_math.items()}
    of_one |= {"abs": _absolute, "absolute": _absolute, "conj": _conjugate, "conjugate": _conjugate}
    of_one |= {name: partial(_unary, "~") for name in ("invert", "bitwise_not")}
    of_one |= {
        "logical_not": partial(_unary, "not"),
        "negative": _negative,
        "square": _square,
        "sign": _sign,
        "rint": _rint,
    }
    of_two: dict[str, Lowering] = {name: partial(_as_in_math, name) for name in ("hypot", "copysign")}
    of_two |= {"arctan2": partial(_as_in_math, "atan2"), "divide": _divide, "true_divide": _divide}
    of_two |= {name: partial(_number_operator, symbol) for name, symbol in _OF_NUMBERS.items()}
    of_two |= {name: partial(_compare, symbol) for name, symbol in _COMPARISONS.items()}
    of_two |= {name: partial(_operator, symbol) for name, symbol in _OPERATORS.items()}
    for name in ("and", "or", "xor"):
        of_two[f"logical_{name}"] = partial(_logical, _OPERATORS[f"bitwise_{name}"])
    for name in ("min", "max"):
        of_two |= {f"{name}imum": partial(_extreme, name, False), f"f{name}": partial(_extreme, name, True)}
    for count, functions in enumerate((of_one, of_two), 1):
        for name, lowering in functions.items():
            FUNCTIONS.add(f"numpy.{name}", _universal, name, count, lowering)


_define_families()
