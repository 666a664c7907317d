"""Converts to and from the small floats, which are structs of their bits. Each conversion rounds once.

bfloat16(x)   ->   BFloat16{to_bfloat16(x)}
"""

from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Plain, Value, cast
from translator.frontend.python.types import BFLOAT16, E5M2, E8M0, SMALL_FLOATS, type_name
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.types import BOOL, FLOAT16, FLOAT32, FLOAT64, UINT64, Scalar, StructType, Type


def code_of(frame: Frame, value: Plain) -> Plain:
    """The integer inside a small float, a date or a duration."""
    assert isinstance(value.type, StructType)
    if isinstance(value.expr, ir.MakeStruct):
        return Plain(value.expr.values[0])
    [member] = value.type.fields
    return Plain(ir.Member(member.type, value.expr, member, span=frame.span))


def from_code(frame: Frame, type: Type, code: Plain) -> Plain:
    assert isinstance(type, StructType)
    stored = type.fields[0].type
    assert isinstance(stored, Scalar)
    return Plain(ir.MakeStruct(type, (cast(code.expr, stored),), span=frame.span))


def call(frame: Frame, name: str, *arguments: Value | bool) -> Plain:
    values = [Plain(build.literal(each, BOOL)) if isinstance(each, bool) else each for each in arguments]
    result = frame.compiler.call_library(frame, "small_floats", name, values)
    assert isinstance(result, Plain)
    return result


def as_float32(frame: Frame, number: Plain) -> Plain:
    """The same number, or else a float32 that every small float rounds as it would round the number."""
    type = number.type
    if type in SMALL_FLOATS:
        return call(frame, f"from_{type_name(type)}", code_of(frame, number))
    assert isinstance(type, Scalar)
    if type is FLOAT32 or type.bits <= FLOAT16.bits:
        return Plain(build.convert(number.expr, FLOAT32))
    if type.is_integer and type.bits == 64:
        return call(frame, "unsigned_to_odd" if type is UINT64 else "signed_to_odd", number)
    return call(frame, "round_to_odd", Plain(cast(number.expr, FLOAT64)))


def as_small_float(frame: Frame, number: Plain, type: Type) -> Plain:
    """As in CUDA, an 8-bit float saturates, and an E8M0 rounds up."""
    x = as_float32(frame, number)
    if type is BFLOAT16:
        return from_code(frame, type, call(frame, "to_bfloat16", x))
    code = call(frame, "to_e8m0", x, True, True) if type is E8M0 else call(frame, "to_fp8", x, True, type is E5M2)
    return from_code(frame, type, code)


def clamped(frame: Frame, x: Plain, low: float, high: float) -> Plain:
    return call(frame, "clamp", x, *[Plain(build.literal(float(bound), FLOAT32)) for bound in (low, high)])
