"""Lowers literals and host constants. Numbers keep their names, and NumPy arrays become constant memory.

SIZE = 4 * TILE   ->   constexpr int SIZE = 4 * TILE;
"""

import math
from dataclasses import replace
from enum import Enum
from typing import Any

from translator.frontend.python import arguments
from translator.frontend.python.host.calls import is_named_tuple_class, is_numpy, is_table
from translator.frontend.python.host.names import HostName
from translator.frontend.python.host.outline import Scope
from translator.frontend.python.host.symbols import CapturedArray, DeviceArray, SourceFunction, Symbol, as_type
from translator.frontend.python.lowering import encoded, parameters
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Array, Member, Plain, Static, Tuple, Value, cast
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.types import COMPLEX64, COMPLEX128, PARTS, is_encoded, is_opaque_member, member_type
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.nodes import Notation, Op, UnaryOp
from translator.ir.symbols import Constant, Data, Global
from translator.ir.types import (
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT32,
    UINT64,
    ArrayType,
    Scalar,
    StructType,
    Type,
    stored_type,
)
from translator.support.codes.python import PythonCode

_LONGEST_SPELLING = 100
_SPELLED_OPERATORS = {"+": Op.ADD, "-": Op.SUBTRACT, "*": Op.MULTIPLY, "/": Op.DIVIDE, "//": Op.DIVIDE}


def literal_value(frame: Frame, node: py.Literal) -> Value:
    value = constant(frame, node.value)
    if isinstance(value, Plain) and isinstance(value.expr, ir.Literal):
        return Plain(_spelled(frame, frame.inference.scope, node, value.expr), value.literal)
    return value


def host_value(frame: Frame, host: HostName) -> Value:
    if isinstance(host.value, Enum):
        return _member(host.value, host_value(frame, replace(host, value=host.value.value)))
    if is_table(host.value):
        return Array(ir.GlobalName((table := _table(frame, host)).type, table, span=frame.span))
    if isinstance(host.value, tuple) and host in frame.compiler.tuples:
        return frame.compiler.tuples[host]
    value = constant(frame, host.value, host.name)
    if isinstance(value, Tuple):
        frame.compiler.tuples[host] = value
    elif host.name and isinstance(value, Plain) and isinstance(value.expr, ir.Literal):
        if not math.isfinite(value.expr.value):
            return value
        named = _named(frame, host, value.expr)
        assert isinstance(value.type, Scalar)
        return Plain(cast(ir.ConstantName(named.type, named, span=frame.span), value.type), value.literal)
    return value


def constant(frame: Frame, value: Any, name: str = "") -> Value:
    if is_numpy(value):
        return _numpy_value(frame, value, name)
    match value:
        case Enum():
            return _member(value, constant(frame, value.value, name))
        case bool():
            return Plain(build.literal(value, BOOL, frame.span), value)
        case int():
            for type in (frame.index_type, INT64, UINT64):
                if type.minimum <= value <= type.maximum:
                    return Plain(build.literal(value, type, frame.span), value)
            raise frame.wrong_type("this integer does not fit in 64 bits")
        case float():
            return Plain(build.literal(value, FLOAT32 if frame.precision == 32 else FLOAT64, frame.span), value)
        case complex():
            return _complex(value, COMPLEX64 if frame.precision == 32 else COMPLEX128)
        case tuple():
            return Tuple(tuple([constant(frame, item, name) for item in value]), name, getattr(value, "_fields", ()))
        case list():
            raise frame.unsupported(f"'{name}' is a list", "make it a tuple, or a NumPy array")
        case dict():
            raise frame.unsupported(f"'{name}' is a dict", "take the value out of it in the host code, as a constant")
        case HostName():
            return host_value(frame, value)
        case CapturedArray():
            return parameters.captured(frame, name, value)
        case DeviceArray():
            message, help = f"'{name}' is an array on the device", "pass it as a parameter, or use `cs2cu capture`"
            raise frame.refusal(PythonCode.NOT_CONSTANT, message, help)
        case Symbol() if named := as_type(value):
            return Static(named)
        case str() | bytes() | SourceFunction() | Scope() | Type() | None:
            return Static(value)
    if value is ... or is_named_tuple_class(value):
        return Static(value)
    raise frame.unsupported(f"'{name}' is of a kind that device code cannot use")


def _member(member: Enum, value: Value) -> Value:
    return Member(member_type(member, value.type), value) if is_opaque_member(member) else value


def _numpy_value(frame: Frame, value: Any, name: str) -> Value:
    if hasattr(value, "names"):
        return Static(_element_type(frame, value))
    if not hasattr(value, "item") or value.ndim:
        raise frame.unsupported(f"'{name}' holds a NumPy object that device code cannot use")
    type = _element_type(frame, value.dtype)
    if type is FLOAT16:
        # C++ has no literal for a half, so the digits are a float's.
        return Plain(build.convert(build.literal(value.item(), FLOAT32, frame.span), type))
    if isinstance(type, Scalar):
        return Plain(build.literal(value.item(), type, frame.span))
    if is_encoded(type) and isinstance(code := type.fields[0].type, Scalar):
        return encoded.from_code(frame, type, Plain(build.literal(value.view(code.dtype).item(), code)))
    if type not in PARTS:
        raise frame.unsupported(f"'{name}' is a record", "index its array inside the kernel")
    return _complex(value.item(), type)


def _element_type(frame: Frame, dtype: object) -> Type:
    try:
        return arguments.type_of_dtype(dtype)
    except TypeError as error:
        raise frame.unsupported(str(error)) from None


def _complex(value: complex, type: Type) -> Plain:
    return Plain(ir.MakeStruct(type, tuple(build.literal(part, PARTS[type]) for part in (value.real, value.imag))))


def _table(frame: Frame, host: HostName) -> Global:
    if host not in frame.compiler.globals:
        array = host.value
        type = ArrayType(_element_type(frame, array.dtype), array.ndim)
        if _holds_opaque_part(type.element):
            raise frame.unsupported(f"'{host.name}' holds strings, or records with a field that cannot be a constant")
        if is_encoded(type.element):
            array = array.view([(code.name, repr(code.type)) for code in type.element.fields])
        values = tuple(_data(item) for item in array.ravel().tolist())
        table = Global(host.name, type, array.shape, values, comment=host.comment, span=host.span)
        frame.compiler.globals[host] = table
    return frame.compiler.globals[host]


def _holds_opaque_part(type: Type) -> bool:
    if not isinstance(type, StructType):
        return False
    parts = [stored_type(member) for member in type.fields]
    return bool(type.text_dtype) or any(is_encoded(part) or _holds_opaque_part(part) for part in parts)


def _data(item: Any) -> Data:
    if isinstance(item, complex):
        return item.real, item.imag
    if isinstance(item, int | float):
        return item
    return tuple([_data(part) for part in (item if isinstance(item, tuple) else item.ravel().tolist())])


def _named(frame: Frame, host: HostName, literal: ir.Literal) -> Constant:
    """Returns the named constant for a host number. It has 32 bits if the value fits, and each use widens it."""
    # A library constant such as math.pi has no definition, so all its uses share one key.
    key = (host.name, host.definition, literal)
    if key not in frame.compiler.constants:
        type = literal.type
        assert isinstance(type, Scalar)
        if type is INT64 and not is_numpy(host.value):
            type = next(small for small in (INT32, UINT32, INT64) if small.minimum <= literal.value <= small.maximum)
        value = ir.Literal(type, literal.value)
        definition = _spelled(frame, host.scope, host.definition, value) if host.definition else None
        frame.compiler.constants[key] = Constant(
            host.name, type, literal.value, definition, comment=host.comment, span=host.span
        )
    return frame.compiler.constants[key]


def _spelled(frame: Frame, scope: Scope, node: py.Expression, value: ir.Literal) -> ir.Expr:
    """Returns the value as the author wrote it, such as `1 << 10`, if that gives exactly the same value in C."""
    type = value.type
    assert isinstance(type, Scalar)

    def spell(part: py.Expression) -> ir.Expr | None:
        match part:
            case py.Literal(folded=py.Binary() as folded):
                return spell(folded)
            case py.Literal(value=int() | float() as number) if fold.convert(number, type) == number or type.is_float:
                notation = part.notation if type.is_integer else Notation.DECIMAL
                return ir.Literal(type, fold.convert(number, type), notation, span=part.span)
            case py.Name():
                host = frame.compiler.host.find(scope, part.name, part.span)
                is_usable = isinstance(host.value, int) or (isinstance(host.value, float) and type.is_float)
                if is_usable and abs(host.value) <= INT64.maximum:
                    return cast(host_value(frame, host).leaves()[0], type)
            case py.Unary(_, "-", operand) if type.bits >= 32 and (inner := spell(operand)):
                return ir.Unary(type, UnaryOp.NEGATE, inner)
            case py.Binary() if type.bits >= 32 and (left := spell(part.left)) and (right := spell(part.right)):
                if part.operator == "<<" and type.is_integer:
                    return build.binary(Op.SHIFT_LEFT, left, cast(right, INT32))
                if part.operator in _SPELLED_OPERATORS:
                    return build.binary(_SPELLED_OPERATORS[part.operator], left, right)
        return None

    is_short = node.span.end - node.span.start <= _LONGEST_SPELLING
    spelling = spell(node) if is_short and type is not BOOL and math.isfinite(value.value) else None
    return spelling if spelling and repr(fold.constant_value(spelling)) == repr(value.value) else value
