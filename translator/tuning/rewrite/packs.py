"""Moves several neighbouring elements in one access."""

from __future__ import annotations

from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.types import FLOAT32, FLOAT64, UINT32, External, PointerType, Scalar, StructType, Type
from translator.tuning.model.references import Reference

WIDEST = 16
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
    """How many elements one access can move, most first."""
    size = layout_of(element).size
    return [
        width // size for width in _UNTYPED if width % size == 0 and (width > size or not isinstance(element, Scalar))
    ]


def copy_pack(target: ir.Expr, source: ir.Expr, length: int) -> ir.Stmt:
    width = layout_of(target.type).size * length
    pack = _TYPED.get((target.type, width), _UNTYPED[width])

    def packed(place: ir.Expr) -> ir.Expr:
        return ir.Deref(pack, ir.Convert(PointerType(pack), ir.AddressOf(PointerType(place.type), place)))

    return build.assign(packed(target), packed(source))


def alignment_conditions(use: Reference, number: int, index: Polynomial, length: int) -> list[plan.Condition] | None:
    """What makes a last index start a pack, whatever its unknowns are. None if nothing can."""
    assert use.indices
    if not index.is_linear:
        return None
    conditions: list[plan.Condition] = [plan.Aligned(number, length * layout_of(use.node.type).size)]
    if use.channels > 1:
        conditions += terms.equal(plan.ArrayExtent(number, len(use.indices)), use.channels)
    if len(use.indices) > 1:
        row = terms.multiply(plan.ArrayExtent(number, len(use.indices) - 1), use.channels)
        conditions += terms.multiple_of(row, length)
    for part in (index.without(index.unknowns), *(index.coefficient(unknown) for unknown in index.unknowns)):
        rest = Polynomial({monomial: factor for monomial, factor in part.parts.items() if factor % length})
        if rest.constant:
            return None
        conditions += terms.multiple_of(rest.as_term(), length)
    return conditions
