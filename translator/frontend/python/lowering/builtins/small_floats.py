"""Lowers the functions of `cuda.bf16` and `cuda.fp8`. They compute in float32, and round the result once.

bf16.hsqrt(x)   ->   BFloat16{to_bfloat16(sqrtf(from_bfloat16(x.bits)))}
"""

import math

from translator.frontend.python.lowering import arithmetic, arrays, encoded
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.conversions import convert, mismatch, number_as
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Plain, Tuple, Value, cast
from translator.frontend.python.types import BFLOAT16, E8M0, SIGNED, UNSIGNED
from translator.ir import build
from translator.ir.nodes import Op
from translator.ir.types import BOOL, FLOAT32, FLOAT64, INT16, INT32, UINT8, UINT16, Scalar, Type
from translator.support.codes.python import PythonCode

FUNCTIONS = Table()
CONSTANTS = {
    "cuda.fp8.saturation_t.NOSAT": 0,
    "cuda.fp8.saturation_t.SATFINITE": 1,
    "cuda.fp8.fp8_interpretation_t.E4M3": 0,
    "cuda.fp8.fp8_interpretation_t.E5M2": 1,
}

_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_COMPARISONS = {"eq": "==", "ge": ">=", "gt": ">", "le": "<=", "lt": "<"}
_UNORDERED = {"equ": "ne", "neu": "eq", "geu": "lt", "gtu": "le", "leu": "gt", "ltu": "ge"}
"""Each is true for NaN, and so denies an ordered comparison."""
_OF_ONE = {"abs": "fabs", "tanh_approx": "tanh"}
_OF_ONE |= {name: name for name in ("trunc", "ceil", "floor", "rint", "sqrt", "rsqrt", "cos", "sin", "tanh")}
_OF_ONE |= {name: name for name in ("log", "log2", "log10", "exp", "exp2")}
_ROUNDINGS = {"rn": "rint", "rz": "trunc", "rd": "floor", "ru": "ceil"}
_TOWARDS_ZERO, _UPWARDS = 1, 2  # Members of cudaRoundMode.


def _as(frame: Frame, x: Value, type: Type) -> Plain:
    return Plain(number_as(frame, x, type))


def _exact(frame: Frame, x: Value) -> Plain:
    """An argument, converted to a bfloat16, as a float32."""
    return _as(frame, _as(frame, x, BFLOAT16), FLOAT32)


def _float(number: float) -> Plain:
    return Plain(build.literal(number, FLOAT32))


def _rounded(frame: Frame, x: Value, saturates: bool = False) -> Value:
    return _as(frame, encoded.clamped(frame, _as(frame, x, FLOAT32), 0, 1) if saturates else x, BFLOAT16)


def _operate(symbol: str, saturates: bool, frame: Frame, a: Value, b: Value) -> Value:
    return _rounded(frame, arithmetic.binary(frame, symbol, _exact(frame, a), _exact(frame, b)), saturates)


def _fused(saturates: bool, frame: Frame, a: Value, b: Value, c: Value) -> Value:
    return _rounded(frame, encoded.call(frame, "fma_to_odd", *[_exact(frame, x) for x in (a, b, c)]), saturates)


@FUNCTIONS.define("cuda.bf16.hfma_relu")
def _fused_relu(frame: Frame, a: Value, b: Value, c: Value) -> Value:
    return _extreme("fmax", True, frame, _fused(False, frame, a, b, c), _float(0.0))


def _extreme(name: str, keeps_nan: bool, frame: Frame, a: Value, b: Value) -> Value:
    first, second = [frame.once(_exact(frame, x).expr) for x in (a, b)]
    result = frame.intrinsic(name, first, second)
    if keeps_nan:
        has_nan = frame.binary(Op.OR_ELSE, frame.intrinsic("isnan", first), frame.intrinsic("isnan", second))
        result = frame.select(has_nan, _float(math.nan).expr, result)
    return _rounded(frame, Plain(result))


def _compare(name: str, frame: Frame, a: Value, b: Value) -> Value:
    if name in _UNORDERED:
        return arithmetic.unary(frame, "not", _compare(_UNORDERED[name], frame, a, b))
    first, second = [frame.once(_exact(frame, x).expr) for x in (a, b)]
    if name == "ne":
        return Plain(frame.binary(Op.OR_ELSE, *[frame.binary(op, first, second) for op in (Op.LESS, Op.GREATER)]))
    return Plain(frame.binary(Op(_COMPARISONS[name]), first, second))


def _of_one(name: str, frame: Frame, a: Value) -> Value:
    return _rounded(frame, Plain(frame.intrinsic(name, _exact(frame, a).expr)))


@FUNCTIONS.define("cuda.bf16.hneg")
def _negate(frame: Frame, a: Value) -> Value:
    return arithmetic.unary(frame, "-", _as(frame, a, BFLOAT16))


@FUNCTIONS.define("cuda.bf16.hrcp")
def _reciprocal(frame: Frame, a: Value) -> Value:
    return _operate("/", False, frame, _float(1.0), a)


@FUNCTIONS.define("cuda.bf16.hexp10")
def _power_of_ten(frame: Frame, a: Value) -> Value:
    return _rounded(frame, Plain(frame.intrinsic("pow", _float(10.0).expr, _exact(frame, a).expr)))


@FUNCTIONS.define("cuda.bf16.hisnan")
def _is_nan(frame: Frame, a: Value) -> Value:
    return Plain(frame.intrinsic("isnan", _exact(frame, a).expr))


@FUNCTIONS.define("cuda.bf16.hisinf")
def _infinite_sign(frame: Frame, a: Value) -> Value:
    x = frame.once(_exact(frame, a).expr)
    sign = frame.select(frame.binary(Op.LESS, x, _float(0.0).expr), build.literal(-1), build.literal(1))
    return Plain(frame.select(frame.intrinsic("isinf", x), sign, build.literal(0, INT32)))


def _to_bfloat16(source: Scalar, rounding: str, frame: Frame, a: Value) -> Value:
    x = encoded.as_float32(frame, _as(frame, a, source))
    if rounding == "rn":
        return _rounded(frame, x)
    bits = encoded.call(frame, "to_bfloat16_directed", x, rounding == "ru", rounding == "rd")
    return encoded.from_code(frame, BFLOAT16, bits)


def _to_integer(target: Scalar, rounding: str, frame: Frame, a: Value) -> Value:
    whole = Plain(frame.intrinsic(_ROUNDINGS[rounding], _exact(frame, a).expr))
    return _as(
        frame, encoded.clamped(frame, whole, target.minimum, target.maximum) if target.bits == 8 else whole, target
    )


def _bits_as(target: Scalar, frame: Frame, a: Value) -> Value:
    return Plain(cast(encoded.code_of(frame, _as(frame, a, BFLOAT16)).expr, target))


def _from_bits(source: Scalar, frame: Frame, a: Value) -> Value:
    return encoded.from_code(frame, BFLOAT16, _as(frame, a, source))


def _source(frame: Frame, x: Value, type: Type) -> Plain:
    """CUDA's raw bfloat16 is a struct whose `x` holds the bits."""
    if type is not BFLOAT16:
        return encoded.as_float32(frame, _as(frame, x, type))
    if not isinstance(x, Tuple) or x.fields != ("x",):
        raise mismatch(frame, "a conversion of a raw bfloat16", [x])
    return _exact(frame, _from_bits(UINT16, frame, x.items[0]))


def _to_fp8(source: Type, frame: Frame, x: Value, saturate: Value, fp8_interpretation: Value) -> Value:
    flags = [convert(frame, flag, BOOL) for flag in (saturate, fp8_interpretation)]
    return encoded.call(frame, "to_fp8", _source(frame, x, source), *flags)


def _to_e8m0(source: Type, frame: Frame, x: Value, saturate: Value, rounding: Value) -> Value:
    mode = arrays.known_integer(frame, rounding, "the rounding")
    if mode not in (_TOWARDS_ZERO, _UPWARDS):
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, "the rounding must be cudaRoundZero or cudaRoundPosInf")
    return encoded.call(frame, "to_e8m0", _source(frame, x, source), convert(frame, saturate, BOOL), mode == _UPWARDS)


@FUNCTIONS.define("cuda.fp8.cvt_e8m0_to_bf16raw")
def _from_e8m0(frame: Frame, x: Value) -> Value:
    return Tuple((_bits_as(UINT16, frame, encoded.from_code(frame, E8M0, _as(frame, x, UINT8))),), fields=("x",))


def _define_arithmetic() -> None:
    for name, symbol in _OPERATORS.items():
        for suffix in ("",) if name == "div" else ("", "_rn", "_sat"):
            FUNCTIONS.add(f"cuda.bf16.h{name}{suffix}", _operate, symbol, suffix == "_sat")
    FUNCTIONS.add("cuda.bf16.hfma", _fused, False)
    FUNCTIONS.add("cuda.bf16.hfma_sat", _fused, True)
    for name in ("max", "min"):
        FUNCTIONS.add(f"cuda.bf16.h{name}", _extreme, f"f{name}", False)
        FUNCTIONS.add(f"cuda.bf16.h{name}_nan", _extreme, f"f{name}", True)
    for name in (*_COMPARISONS, "ne", *_UNORDERED):
        FUNCTIONS.add(f"cuda.bf16.h{name}", _compare, name)
    for name, row in _OF_ONE.items():
        FUNCTIONS.add(f"cuda.bf16.h{name}", _of_one, row)


def _define_conversions() -> None:
    FUNCTIONS["cuda.bf16.bfloat16_to_float32"] = _exact
    for type in (FLOAT32, FLOAT64):
        FUNCTIONS.add(f"cuda.bf16.{type}_to_bfloat16", _to_bfloat16, type, "rn")
    for rounding in _ROUNDINGS:
        for type in (FLOAT32, *SIGNED[1:], *UNSIGNED[1:]):
            FUNCTIONS.add(f"cuda.bf16.{type}_to_bfloat16_{rounding}", _to_bfloat16, type, rounding)
        for type in SIGNED + UNSIGNED:
            if type.bits > 8 or rounding == "rz":
                FUNCTIONS.add(f"cuda.bf16.bfloat16_to_{type}_{rounding}", _to_integer, type, rounding)
    for type in (INT16, UINT16):
        FUNCTIONS.add(f"cuda.bf16.bfloat16_as_{type}", _bits_as, type)
        FUNCTIONS.add(f"cuda.bf16.{type}_as_bfloat16", _from_bits, type)
    for name, source in (("float", FLOAT32), ("double", FLOAT64), ("bfloat16raw", BFLOAT16)):
        FUNCTIONS.add(f"cuda.fp8.cvt_{name}_to_fp8", _to_fp8, source)
        FUNCTIONS.add(f"cuda.fp8.cvt_{name}_to_e8m0", _to_e8m0, source)


_define_arithmetic()
_define_conversions()
