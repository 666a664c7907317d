"""Where values lie in memory: .NET's sequential layout, with a 1-byte bool and 8-byte addresses.

An array value is its address followed by its int32 extents. As a field these are separate members,
as in CUDAfy, so the next field may start right after the last extent; as an element of a jagged array
they are padded to a multiple of 8 bytes.
"""

from typing import NamedTuple

from translator.ir.types import ArrayType, Field, PointerType, Scalar, StructType, Type, stored_type

ADDRESS_SIZE = 8
EXTENT_SIZE = 4


class Layout(NamedTuple):
    size: int
    alignment: int
    offsets: tuple[int, ...] = ()
    """One for each field of a struct."""


def layout_of(type: Type) -> Layout:
    match type:
        case Scalar():
            return Layout(type.bits // 8, type.bits // 8)
        case PointerType():
            return Layout(ADDRESS_SIZE, ADDRESS_SIZE)
        case ArrayType():
            return Layout(_round_up(ADDRESS_SIZE + EXTENT_SIZE * type.rank, ADDRESS_SIZE), ADDRESS_SIZE)
        case StructType():
            return _struct_layout(type)
    raise TypeError(f"{type!r} has no layout")


def field_layout(member: Field) -> Layout:
    """The bytes that a field takes, and its alignment before packing."""
    if member.inline_length is None and isinstance(member.type, ArrayType):
        return Layout(ADDRESS_SIZE + EXTENT_SIZE * member.type.rank, ADDRESS_SIZE)
    stored = layout_of(stored_type(member))
    return Layout(stored.size * (member.inline_length or 1), stored.alignment)


def _struct_layout(struct: StructType) -> Layout:
    offsets, end, alignment = [], 0, 1
    for member in struct.fields:
        size, natural, _ = field_layout(member)
        packed = min(natural, struct.pack or natural)
        offsets.append(_round_up(end, packed))
        end = offsets[-1] + size
        alignment = max(alignment, packed)
    return Layout(_round_up(max(end, struct.minimum_size, 1), alignment), alignment, tuple(offsets))


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment
