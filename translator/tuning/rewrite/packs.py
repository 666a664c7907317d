"""Moves a *pack*, which is several neighbouring elements or one large struct, in the widest accesses that there are.

four floats from a[i]    ->    *(float4*)&aTile[0] = *(const float4*)&a[i];    if a is aligned and i is a multiple of 4
"""

from __future__ import annotations

import math

from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.ir.types import FLOAT32, FLOAT64, UINT32, External, PointerType, Scalar, StructType, Type
from translator.tuning import builders
from translator.tuning.model.references import Reference

WIDEST = 16
_LARGEST_PACK = 128
"""In bytes."""


def _vector(name: str, size: int) -> StructType:
    return StructType(name, name, minimum_size=size, external=External(name))


_UNTYPED: dict[int, Type] = {16: _vector("uint4", 16), 8: _vector("uint2", 8), 4: UINT32}
_TYPED: dict[tuple[Type, int], Type] = {
    (FLOAT32, 16): _vector("float4", 16),
    (FLOAT32, 8): _vector("float2", 8),
    (FLOAT64, 16): _vector("double2", 16),
}


def pack_lengths(element: Type) -> list[int]:
    """How many elements a pack can hold, most first."""
    size = layout_of(element).size
    if WIDEST % size:
        # A small struct of whole words is moved well enough word by word.
        widths = [WIDEST] if size > WIDEST else [] if size % 4 == 0 else list(_UNTYPED)
        return [whole // size for width in widths if (whole := math.lcm(size, width)) <= _LARGEST_PACK]
    return [width // size for width in _UNTYPED if width > size or (width == size and not isinstance(element, Scalar))]


def pack_width(element: Type, length: int) -> int:
    whole = layout_of(element).size * length
    return min(whole & -whole, WIDEST)


def copy_pack(target: ir.Expr, source: ir.Expr, length: int) -> ir.Stmt:
    width = pack_width(target.type, length)
    pack = _TYPED.get((target.type, width), _UNTYPED[width])
    piece, pieces = builders.temporary("piece"), layout_of(target.type).size * length // width

    number = piece if pieces > 1 else None
    copy = build.assign(_piece(target, pack, number), _piece(source, pack, number))
    return builders.loop(piece, 0, pieces, 1, [copy], unroll=0) if pieces > 1 else copy


def widest_piece(first: ir.Expr, number: Variable) -> ir.Expr:
    """Of the memory that starts at an element."""
    return _piece(first, _UNTYPED[WIDEST], number)


def _piece(first: ir.Expr, pack: Type, number: Variable | None) -> ir.Expr:
    address: ir.Expr = ir.Convert(PointerType(pack), ir.AddressOf(PointerType(first.type), first))
    return ir.Deref(pack, ir.PointerOffset(address.type, address, builders.value(number)) if number else address)


def start_of_row(use: Reference, number: int) -> Polynomial:
    """In elements from the start of the array, which is parameter `number`."""
    assert use.indices
    start = Polynomial({})
    for axis, index in enumerate(use.indices[:-1], 1):
        start = (start + index) * Polynomial.of(plan.ArrayExtent(number, axis))
    return start * use.channels


def alignment_conditions(
    use: Reference, number: int, index: Polynomial, length: int, skew: Polynomial
) -> list[plan.Condition] | None:
    """What makes a last index, less the `skew`, start a pack whatever its unknowns are. None if nothing can."""
    assert use.indices
    conditions: list[plan.Condition] = [plan.Aligned(number, pack_width(use.node.type, length))]
    if use.channels > 1:
        conditions += terms.equal(plan.ArrayExtent(number, len(use.indices)), use.channels)
    if skew:
        index += start_of_row(use, number) - skew
    elif any(use.indices[:-1]):
        row = terms.multiply(plan.ArrayExtent(number, len(use.indices) - 1), use.channels)
        conditions += terms.multiple_of(row, length)
    if not index.is_linear:
        return None
    for part in (index.without(index.unknowns), *(index.coefficient(unknown) for unknown in index.unknowns)):
        rest = Polynomial({monomial: factor % length for monomial, factor in part.parts.items()})
        if rest.constant:
            return None
        conditions += terms.multiple_of(rest.as_term(), length)
    return conditions
