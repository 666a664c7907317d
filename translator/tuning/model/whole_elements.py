"""Finds the arrays of structs of which each point uses its own element, and most of it.

Track t = tracks[i]; ...; tracks[i] = t;    ->    a block can copy its stretch of `tracks` in and out as plain bytes
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.ir.types import StructType
from translator.tuning.model.references import Reference, References, is_certain
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic


class Stretch(NamedTuple):
    array: Variable
    uses: list[Reference]
    is_written: bool

    @property
    def element_bytes(self) -> int:
        return layout_of(self.uses[0].node.type).size

    @property
    def is_read(self) -> bool:
        """A store to one field counts as a read, since the other fields must be copied back as they were."""
        return any(use.reads for use in self.uses)


def find_stretches(space: Space, symbolic: Symbolic) -> list[Stretch]:
    """Every point is certain to touch its element of each, and to store to it if any does."""
    if len(space.axes) != 1:
        return []
    references, own = References(symbolic, space.body), (Polynomial.of(space.variables[0]),)
    found = []
    for array in dict.fromkeys(use.array for use in references.all):
        uses = references.to(array)
        stores = [use for use in uses if use.writes]
        is_own = array not in references.escaping and all(use.indices == own and not use.atomic for use in uses)
        is_touched = is_certain([use.path for use in stores or uses], ())
        if is_own and is_touched and isinstance(uses[0].node.type, StructType) and uses_most_fields(symbolic, uses):
            found.append(Stretch(array, uses, bool(stores)))
    return found


def uses_most_fields(symbolic: Symbolic, uses: Collection[Reference]) -> bool:
    elements = {id(use.node) for use in uses}
    members = [node for node in symbolic.nodes if isinstance(node, ir.Member) and id(node.struct) in elements]
    used = sum(layout_of(field.type).size for field in {member.field for member in members})
    return len(members) < len(elements) or 2 * used >= layout_of(next(iter(uses)).node.type).size
