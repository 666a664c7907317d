"""Converts a Python value to the type that its use needs, and chooses among overloads, both as Numba does.

if x:    ->    if (x != 0), since a number is true unless it is zero
"""

from collections.abc import Sequence

from translator.frontend.python import types
from translator.frontend.python.lowering import encoded
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import (
    Array,
    Member,
    Plain,
    Strided,
    Tuple,
    Value,
    cast,
    is_none,
    member_value,
)
from translator.frontend.python.types import (
    COMPLEX64,
    FLOATS,
    NUMBERS,
    PARTS,
    SMALL_FLOATS,
    Overload,
    TupleType,
    type_name,
)
from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.types import (
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    Scalar,
    StructType,
    Type,
)
from translator.support.diagnostics import TranslationError


def convert(frame: Frame, value: Value, type: Type) -> Value:
    if value.type == type:
        return value
    if isinstance(value, Member) and type in NUMBERS and type is not BOOL:
        return convert(frame, value.value, type)
    if types.conversion(value.type, type) is None:
        raise _inconvertible(frame, value, type)
    if isinstance(value, Tuple) and isinstance(type, TupleType):
        items = [convert(frame, *pair) for pair in zip(value.items, type.items, strict=True)]
        return Tuple(tuple(items), fields=type.fields)
    return frame.reusable(value).strided() if isinstance(value, Array) else Plain(number_as(frame, value, type))


def number_as(frame: Frame, value: Value, type: Type) -> ir.Expr:
    value = value if type is BOOL else member_value(value)
    if not isinstance(value, Plain) or types.conversion(value.type, type) is None:
        raise _inconvertible(frame, value, type)
    source = value.type
    if source is type:
        return value.expr
    if type in SMALL_FLOATS:
        return encoded.as_small_float(frame, value, type).expr
    if source in SMALL_FLOATS:
        exact = encoded.as_float32(frame, value)
        if type in (INT8, UINT8):
            assert isinstance(type, Scalar)
            exact = encoded.clamped(frame, exact, type.minimum, type.maximum)
        return number_as(frame, exact, type)
    if isinstance(type, StructType):
        return make_complex(frame, type, *parts_of(frame, value))
    assert isinstance(source, Scalar) and isinstance(type, Scalar)
    if type is BOOL:
        return truth(frame, value)
    if value.literal is not None and source is FLOAT32 and type is FLOAT64:
        return build.literal(value.literal, FLOAT64, value.expr.span)
    if type is FLOAT16:
        return build.convert(value.expr, type)
    if source is FLOAT16 and type.is_integer:
        # Numba rounds a half to the nearest integer, though it truncates other floats.
        return number_as(frame, Plain(frame.intrinsic("rint", widened(value).expr)), type)
    if source.is_float and type.bits < 32:
        # The hardware has no conversion from a float to 8 bits, and goes by way of 16.
        if isinstance(value.expr, ir.Literal):
            return cast(cast(value.expr, INT16 if type.is_signed else UINT16), type)
        return cast(frame.intrinsic("to_short" if type.is_signed else "to_ushort", value.expr), type)
    return cast(value.expr, type)


def widened(number: Plain) -> Plain:
    """A float16 as the float32 that equals it, and any other number as it is."""
    return Plain(build.convert(number.expr, FLOAT32)) if number.type is FLOAT16 else number


def _inconvertible(frame: Frame, value: Value, type: Type) -> TranslationError:
    help = "take its .real or .imag, or abs()" if value.type in PARTS else ""
    return frame.wrong_type(f"cannot convert {type_name(value.type)} to {type_name(type)}", help)


def integer(frame: Frame, value: Value, role: str) -> ir.Expr:
    """Converts an integer to int64, and refuses any other type. `role` names the value in the message."""
    value = member_value(value)
    if not query.is_integer(value.type):
        help = "write int(...) around it; math.floor and `/` give floats" if value.type in FLOATS else ""
        raise frame.wrong_type(f"{role} must be an integer, not {type_name(value.type)}", help)
    return number_as(frame, value, INT64)


def parts_of(frame: Frame, number: Plain) -> tuple[Plain, Plain]:
    """The real and the imaginary part."""
    if not isinstance(number.type, StructType):
        return number, Plain(build.zero(number.type))
    if isinstance(number.expr, ir.MakeStruct):
        real, imag = number.expr.values
    else:
        whole = frame.once(number.expr, "z")
        real, imag = [ir.Member(part.type, whole, part, span=frame.span) for part in number.type.fields]
    return Plain(real), Plain(imag)


def make_complex(frame: Frame, type: Type, real: Value, imag: Value) -> ir.Expr:
    return ir.MakeStruct(type, tuple([number_as(frame, part, PARTS[type]) for part in (real, imag)]), span=frame.span)


def truth(frame: Frame, value: Value) -> ir.Expr:
    if isinstance(value, Plain) and value.literal is not None:
        return value.expr if value.type is BOOL else build.literal(bool(value.literal), BOOL)
    if isinstance(value, Plain) and isinstance(value.expr, ir.Convert) and value.expr.operand.type is BOOL:
        return value.expr.operand
    if isinstance(value, Plain) and value.type in PARTS:
        return frame.binary(ir.Op.OR_ELSE, *[truth(frame, frame.reusable(part)) for part in parts_of(frame, value)])
    if isinstance(value, Plain) and value.type in SMALL_FLOATS:
        value = encoded.as_float32(frame, value)
    if isinstance(value, Plain) and value.type in NUMBERS:
        number = widened(value).expr
        return number if number.type is BOOL else frame.binary(ir.Op.NOT_EQUAL, number, build.zero(number.type))
    if isinstance(value, Tuple) or is_none(value):
        frame.discard(value)
        return build.literal(isinstance(value, Tuple) and bool(value.items), BOOL)
    raise frame.wrong_type(f"{type_name(value.type)} is neither true nor false")


def unify(frame: Frame, values: Sequence[Value], what: str) -> Type:
    """Returns the type that holds all the values. As in Numba, narrow types go first, since the order can matter."""
    ordered = sorted([value.type for value in adapt(frame, values)], key=lambda type: getattr(type, "bits", 0))
    result = ordered[0]
    for type in ordered[1:]:
        if (unified := types.unify(result, type, frame.precision)) is None:
            message = f"{what} may be {type_name(result)} or {type_name(type)}, and no type holds both"
            raise frame.wrong_type(message)
        result = unified
    return result


def adapt(frame: Frame, values: Sequence[Value]) -> list[Value]:
    """With `--precision 32`, converts integers beside a float32 to float, and literals beside an unsigned to that."""
    if frame.precision == 64:
        return list(values)
    present = [value.type for value in values]
    adapted = []
    for value in values:
        if query.is_integer(value.type) and any(
            type in present for type in (FLOAT16, FLOAT32, COMPLEX64, *SMALL_FLOATS)
        ):
            value = convert(frame, value, FLOAT64 if FLOAT64 in present else FLOAT32)
        elif isinstance(value, Plain) and query.is_integer(value.type) and value.literal is not None:
            for unsigned in (UINT64, UINT32):
                if unsigned in present and 0 <= value.literal <= unsigned.maximum:
                    value = Plain(cast(value.expr, unsigned), value.literal)
                    break
        adapted.append(value)
    return adapted


def resolve(
    frame: Frame, what: str, overloads: Sequence[Overload], values: Sequence[Value], *, unsafe: bool = True
) -> Overload:
    overload = types.choose(overloads, [value.type for value in values], unsafe=unsafe)
    if overload is None:
        raise mismatch(frame, what, values)
    return overload


def arguments_for(frame: Frame, overload: Overload, values: Sequence[Value]) -> list[ir.Expr]:
    return [number_as(frame, value, type) for value, type in zip(values, overload, strict=False)]


def mismatch(frame: Frame, what: str, values: Sequence[Value]) -> TranslationError:
    help = ""
    if any(isinstance(value, Array | Strided) for value in values):
        help = "device code works on one element at a time: loop over the array"
    elif any(isinstance(value, Member) for value in values):
        help = "a member of an Enum never equals a number: take its .value, or make the class an IntEnum"
    elif any(is_none(value) for value in values):
        help = "a function with no `return` gives None"
    given = " and ".join(type_name(value.type) for value in values) or "no arguments"
    return frame.wrong_type(f"{what} is not defined for {given}", help)
