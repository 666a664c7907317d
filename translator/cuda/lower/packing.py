"""Decides which structs need `#pragma pack`, and refuses references to their misaligned fields.

A GPU reads a packed struct's fields byte by byte, but faults on a plain pointer to a field that is misaligned.
"""

from dataclasses import replace
from functools import cached_property

from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.reach import Reach
from translator.ir.symbols import Module
from translator.ir.types import StructType, Type, stored_type
from translator.support.codes.cuda import CudaCode


class Packing:
    def __init__(self, module: Module) -> None:
        self._module = module

    def of(self, struct: StructType) -> int | None:
        """The struct's `pack`, unless it moves no field here or in any struct that holds this one."""
        return struct.pack if struct.pack and struct in self._tight else None

    def is_misaligned(self, place: ir.Expr, type: Type | None = None) -> bool:
        """Whether a place may be misaligned for `type`, which by default is the place's own type."""
        type = type or place.type
        while isinstance(place, ir.Member | ir.Element):
            if isinstance(place, ir.Element):
                place = place.array
                if not isinstance(place, ir.Member) or place.field.inline_length is None:
                    return False
            place = place.struct
            pack = self.of(place.type) if isinstance(place.type, StructType) else None
            if pack and pack < layout_of(type).alignment:
                return True
        return False

    def require_aligned(self, place: ir.Expr, type: Type | None = None) -> None:
        if self.is_misaligned(place, type):
            message = "this refers into a packed struct, where a GPU may be unable to load the value"
            help = "copy the field to a local, use that, and copy it back; or raise the struct's `Pack`"
            raise CudaCode.MISALIGNED_REFERENCE.refusal(place.span, message, help)

    @cached_property
    def _tight(self) -> set[StructType]:
        """The structs whose layout depends on packing, and all the structs nested in them."""
        pending = [struct for struct in Reach.of(self._module).structs if _needs_packing(struct)]
        tight: set[StructType] = set()
        while pending:
            if (struct := pending.pop()) not in tight:
                tight.add(struct)
                pending += _held(struct)
        return tight


def _held(struct: StructType) -> list[StructType]:
    return [type for member in struct.fields if isinstance(type := stored_type(member), StructType)]


def _unpacked(struct: StructType) -> StructType:
    fields = [
        replace(member, type=_unpacked(member.type)) if isinstance(member.type, StructType) else member
        for member in struct.fields
    ]
    return replace(struct, fields=fields, pack=None)


def _needs_packing(struct: StructType) -> bool:
    packed, natural = layout_of(struct), layout_of(_unpacked(struct))
    # `_unpacked` does not look inside inline arrays.
    has_inline_structs = any(member.inline_length for member in struct.fields) and bool(_held(struct))
    return (packed.size, packed.offsets) != (natural.size, natural.offsets) or has_inline_structs
