"""References into packed structs. A GPU faults on a misaligned load, where .NET's processors do not."""

from __future__ import annotations

from translator.cuda.codes import Code
from translator.diagnostics import Diagnostic, TranslationError
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.types import StructType, Type


def is_misaligned(place: ir.Expr, type: Type | None = None) -> bool:
    """Whether a place may lie where a plain pointer to `type`, or else to its own, cannot point."""
    type = type or place.type
    while isinstance(place, ir.Member | ir.Element):
        if isinstance(place, ir.Element):
            place = place.array
            if not isinstance(place, ir.Member) or place.field.inline_length is None:
                return False
        struct = place.struct.type
        if isinstance(struct, StructType) and struct.pack and struct.pack < layout_of(type).alignment:
            return True
        place = place.struct
    return False


def require_aligned(place: ir.Expr, type: Type | None = None) -> None:
    if is_misaligned(place, type):
        message = "this refers into a packed struct, where a GPU may be unable to load the value"
        help = "copy the field to a local, use that, and copy it back; or raise the struct's `Pack`"
        raise TranslationError(Diagnostic(Code.MISALIGNED_REFERENCE, message, place.span, help))
