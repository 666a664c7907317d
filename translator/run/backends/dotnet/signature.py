"""Describes a type's layout as text. The runner derives the same text from .NET's fields, and refuses a mismatch."""

from translator.ir.layout import layout_of
from translator.ir.types import ArrayType, Field, PointerType, Scalar, StructType, Type, stored_type


def signature_of(type: Type, open_classes: tuple[StructType, ...] = ()) -> str:
    """For example `[1]{0:f4,4:i1}8`: a 1-D array of 8-byte structs that hold a float and a byte."""
    match type:
        case Scalar():
            return f"{'f' if type.is_float else 'i'}{type.bits // 8}"
        case ArrayType():
            return f"[{type.rank}]{signature_of(type.element, open_classes)}"
        case PointerType(StructType() as target):
            return "^" if target in open_classes else f"[0]{signature_of(target, (*open_classes, target))}"
        case StructType():
            layout = layout_of(type)
            fields = zip(layout.offsets, type.fields, strict=True)
            parts = [f"{offset}:{_field_signature(member, open_classes)}" for offset, member in fields]
            return f"{{{','.join(parts)}}}{layout.size}"
    return "i8"  # An unsafe pointer.


def _field_signature(member: Field, open_classes: tuple[StructType, ...]) -> str:
    stored = signature_of(stored_type(member), open_classes)
    return stored if member.inline_length is None else f"{stored}*{member.inline_length}"
