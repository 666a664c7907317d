"""Declares a kernel's parameters. One argument of a launch is one parameter, whatever it is made of.

(x, (2, 3))   ->   a struct of an array and another struct
None          ->   a null pointer, which nothing reads
"""

from dataclasses import dataclass
from functools import cache

from translator.frontend.python.host.symbols import CapturedArray
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.packing import packed_type, unpack
from translator.frontend.python.lowering.values import NOTHING, Record, Strided, Tuple, Value, value_at
from translator.frontend.python.types import NONE, MemberType, StridedType, TupleType, is_record, type_name
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Global, Variable
from translator.ir.types import INT64, VOID, ArrayType, Field, PointerType, Scalar, StructType, Type


@dataclass(frozen=True, slots=True)
class ByReference(Type):
    """A record that is passed by its address, so that what the kernel writes to it comes back."""

    record: Type


def can_be_passed(type: Type) -> bool:
    match type:
        case TupleType(items):
            return all(map(can_be_passed, items))
        case ArrayType(element) | PointerType(element) | StridedType(element):
            return isinstance(element, Scalar | StructType)
    return isinstance(type, Scalar | StructType | MemberType) or type == NONE


def declare(frame: Frame, name: str, type: Type) -> Variable:
    whole = Variable(name, _passed_type(type), span=frame.span)
    frame.names[name] = _received(frame, type, build.name(whole, frame.span))
    return whole


def captured(frame: Frame, name: str, array: CapturedArray) -> Value:
    symbol = frame.compiler.captured.setdefault(array, Global(name, _passed_type(array.type), None, span=frame.span))
    return _received(frame, array.type, ir.GlobalName(symbol.type, symbol, span=frame.span))


@cache
def _passed_type(type: Type) -> Type:
    match type:
        case ByReference(element) | StridedType(element, 0):
            return PointerType(element)
        case StridedType() | MemberType():
            return packed_type(type)
        case TupleType(items, ()) if len(items) > 1 and all(isinstance(item, Scalar) for item in items):
            return packed_type(type)
        case TupleType(items, names):
            fields = [
                Field(names[at] if names else f"item{at}", _passed_type(_as_item(item)))
                for at, item in enumerate(items)
            ]
            return StructType("Tuple", type_name(type), fields)
    return PointerType(VOID) if type == NONE else type


def _as_item(type: Type) -> Type:
    return ByReference(type) if is_record(type) else type


def _received(frame: Frame, type: Type, passed: ir.Expr) -> Value:
    match type:
        case ByReference(record):
            return Record(ir.Deref(record, passed, span=frame.span))
        case StridedType(element, 0):
            cell = ir.View(ArrayType(element), passed, build.literal(0), (build.literal(1),), span=frame.span)
            return Strided(cell, build.literal(0, INT64), (), ())
        case StridedType() | MemberType():
            return unpack(frame, type, passed)
        case TupleType(items, names):
            assert isinstance(passed.type, StructType)
            parts = [ir.Member(part.type, passed, part, span=frame.span) for part in passed.type.fields]
            received = [_received(frame, _as_item(item), part) for item, part in zip(items, parts, strict=True)]
            return Tuple(tuple(received), fields=names)
    return NOTHING if type == NONE else value_at(passed)
