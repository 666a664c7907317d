"""Lowers the functions of `math` and `cmath`.

math.gamma(x)    ->    tgammaf(x) if x is a float32, and tgamma(x) if it is a float64
"""

import math

from translator.frontend.python.lowering.arithmetic import at_precision, binary
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.conversions import adapt, arguments_for, convert, number_as, resolve
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Plain, Tuple, Value, cast
from translator.frontend.python.types import BFLOAT16, COMPLEX128, COMPLEXES, FLOATS, PARTS, TupleType, uniform
from translator.ir import build
from translator.ir.nodes import Op
from translator.ir.types import BOOL, FLOAT16, FLOAT64, INT32, INT64, UINT64, Scalar, Type

FUNCTIONS = Table()

TRIGONOMETRY = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
INVERSES = tuple(f"a{name}" for name in TRIGONOMETRY)
LOGARITHMS = ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt")
ROUNDING = ("fabs", "floor", "ceil", "trunc")
TESTS = ("isnan", "isinf", "isfinite")
_KEEP_TYPE: dict[Type, tuple[str, ...]] = {
    FLOAT16: ("sin", "cos", "exp", "exp2", "log", "log2", "log10", "sqrt", *ROUNDING),
    BFLOAT16: ("sin", "cos", "tanh", "exp", "exp2", "log", "log10", "sqrt", "floor", "ceil", "trunc"),
}
"""The other functions give a float32 for these types."""


def _real_type(frame: Frame, name: str, values: list[Value], *, takes_integers: bool = True) -> Type:
    integers = uniform((INT64, UINT64), len(values), FLOAT64) if takes_integers else []
    result = resolve(frame, f"{name}()", integers + uniform(FLOATS, len(values)), values)[-1]
    return at_precision(frame, result, values)


def _of_one(name: str, frame: Frame, x: Value) -> Value:
    result = Plain(frame.intrinsic(name, number_as(frame, x, _real_type(frame, name, [x]))))
    return convert(frame, result, x.type) if name in _KEEP_TYPE.get(x.type, ()) else result


def _of_two(name: str, frame: Frame, x: Value, y: Value) -> Value:
    values = adapt(frame, (x, y))
    type = _real_type(frame, name, values, takes_integers=name in ("atan2", "hypot"))
    left, right = [number_as(frame, value, type) for value in values]
    return Plain(frame.binary(Op.REMAINDER, left, right) if name == "fmod" else frame.intrinsic(name, left, right))


def _scaled(factor: float, frame: Frame, x: Value) -> Value:
    type = _real_type(frame, "an angle's conversion", [x])
    assert isinstance(type, Scalar)
    return Plain(frame.binary(Op.MULTIPLY, number_as(frame, x, type), build.literal(factor, type)))


@FUNCTIONS.define("math.pow")
def _pow(frame: Frame, x: Value, y: Value) -> Value:
    values = [x, y] if x.type in FLOATS and y.type is INT32 else adapt(frame, (x, y))
    overload = resolve(frame, "pow()", uniform(FLOATS, 2) + [(type, INT32, type) for type in FLOATS], values)
    base, exponent = arguments_for(frame, overload, values)
    if exponent.type is INT32:
        power = frame.intrinsic("int_power", base, cast(exponent, INT64))
    else:
        power = frame.intrinsic("pow", base, exponent)
    return convert(frame, Plain(power), at_precision(frame, power.type, values))


@FUNCTIONS.define("math.ldexp")
def _ldexp(frame: Frame, x: Value, i: Value) -> Value:
    overload = resolve(frame, "ldexp()", [(type, INT32, type) for type in FLOATS], (x, i))
    return Plain(frame.intrinsic("ldexp", *arguments_for(frame, overload, (x, i))))


def _split(name: str, frame: Frame, x: Value) -> Value:
    type = resolve(frame, f"{name}()", uniform(FLOATS if name == "frexp" else FLOATS[::-1], 1), [x])[0]
    parts = frame.compiler.call_library(frame, "maths", f"split_{name}", [convert(frame, x, type)])
    return convert(frame, parts, TupleType((type, INT32 if name == "frexp" else type)))


def of_complex(name: str, frame: Frame, z: Value) -> Value:
    """Calls a `cmath` function in double precision, and rounds the result to the argument's precision."""
    type = resolve(frame, f"{name}()", uniform(COMPLEXES, 1), [z])[0]
    result = frame.compiler.call_library(frame, "complex", f"complex_{name}", [convert(frame, z, COMPLEX128)])
    if isinstance(result, Tuple):
        return convert(frame, result, TupleType((PARTS[type],) * 2))
    return result if result.type is BOOL else convert(frame, result, type if result.type in PARTS else PARTS[type])


@FUNCTIONS.define("cmath.log")
def _complex_log(frame: Frame, z: Value, base: Value | None = None) -> Value:
    if base is None:
        return of_complex("log", frame, z)
    type = resolve(frame, "log()", uniform(COMPLEXES, 2), [z, base])[0]
    return binary(frame, "/", *[of_complex("log", frame, convert(frame, each, type)) for each in (z, base)])


@FUNCTIONS.define("cmath.rect")
def _rect(frame: Frame, r: Value, phi: Value) -> Value:
    type = _real_type(frame, "rect", [r, phi])
    return frame.compiler.call_library(frame, "complex", "complex_rect", [convert(frame, x, type) for x in (r, phi)])


def _define_families() -> None:
    for name in (*TRIGONOMETRY, *INVERSES, *LOGARITHMS, *TESTS, *ROUNDING, "erf", "erfc", "lgamma"):
        FUNCTIONS.add(f"math.{name}", _of_one, name)
    FUNCTIONS.add("math.gamma", _of_one, "tgamma")
    FUNCTIONS.add("cuda.cbrt", _of_one, "cbrt")
    for name in ("atan2", "hypot", "copysign", "fmod", "remainder", "nextafter"):
        FUNCTIONS.add(f"math.{name}", _of_two, name)
    FUNCTIONS.add("math.degrees", _scaled, 180 / math.pi)
    FUNCTIONS.add("math.radians", _scaled, math.pi / 180)
    for name in ("frexp", "modf"):
        FUNCTIONS.add(f"math.{name}", _split, name)
    for name in (*TRIGONOMETRY, *INVERSES, *TESTS, "exp", "log10", "sqrt", "phase", "polar"):
        FUNCTIONS.add(f"cmath.{name}", of_complex, name)


_define_families()
