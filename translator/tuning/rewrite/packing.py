"""Runs a body for all of a thread's points, with their elements held in windows of registers.

b[i] = a[i] * 2;    ->    load aTile; for each slot: bTile[slot] = aTile[slot] * 2; store bTile
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from translator.analysis.loops import counted_loop
from translator.analysis.operands import uses_in
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.ir.walk import map_children
from translator.tuning import builders
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.whole_elements import uses_most_fields
from translator.tuning.rewrite.slots import Slots, for_each
from translator.tuning.rewrite.windows import Group, Window, group_references

_SMALL_STRUCT = 32
"""In bytes. A whole sector is fetched for any field, so moving all of such a struct costs nothing more."""


class Packing:
    """`owned` are the written arrays whose elements each belong to one point. `longest_pack` is in elements."""

    def __init__(
        self,
        symbolic: Symbolic,
        body: Sequence[ir.Stmt],
        tile: Sequence[Slots],
        owned: frozenset[Variable],
        longest_pack: int,
    ) -> None:
        self.references = References(symbolic, body)
        self._symbolic, self._body, self._tile = symbolic, body, tile
        self._short_loops = {id(loop.loop) for loop in symbolic.loops.values() if symbolic.values_of(loop.counter)}
        self._skipping_middles = {id(node) for node in symbolic.nodes if _holds_at_corners(symbolic, node)}
        groups = group_references(symbolic, self.references.all)
        self.windows = [window for group in groups if (window := self._window_for(group, owned, longest_pack))]

    def _taken(self, group: Group) -> set[int]:
        """What lies between the corners of a window is in the array too, and so may be read."""
        is_straight = all(index.is_linear for index in (*group.rows, group.base))
        is_written = group.array in self._symbolic.subject.written
        return self._short_loops if is_written or not is_straight else self._short_loops | self._skipping_middles

    def _window_for(self, group: Group, owned: frozenset[Variable], longest_pack: int) -> Window | None:
        certain = group.certain(self._taken(group))
        is_small = layout_of(next(iter(group.offsets)).node.type).size <= _SMALL_STRUCT
        if not certain or not (is_small or uses_most_fields(self._symbolic, group.offsets)):
            return None
        # A few weights that all threads read are not worth a condition on their alignment.
        moves = any(group.mentions(axis) for axis in self._symbolic.axes)
        window = Window(self._symbolic, group, certain, self._tile, longest_pack if moves else 0)
        if group.array not in self._symbolic.subject.written:
            return window if window.pack and window.references else None
        uses = self.references.to(group.array)
        is_safe = group.array in owned or all(certain.issuperset(part) for part in group.offsets.values())
        is_useful = window.pack or (self._tile and any(use.reads for use in uses))
        return window if len(window.references) == len(uses) and is_safe and is_useful else None

    def statements(self) -> list[ir.Stmt]:
        places: dict[int, ir.Node] = {
            id(use.node): window.replacement(use) for window in self.windows for use in window.references
        }
        # A register's index must be a constant, so the loops that it moves with are unrolled.
        counters = {variable for place in places.values() for variable in uses_in(place)}

        def visit(node: ir.Node) -> ir.Node:
            new = places.get(id(node)) or map_children(node, visit)
            loop = counted_loop(node)
            return replace(new, unroll=0) if loop and loop.counter in counters and isinstance(new, ir.For) else new

        body = map_children(builders.block(self._body), visit).statements
        loads = [
            part
            for window in self.windows
            for part in (window.registers.declaration, *window.loads(self._taken(window.group)))
        ]
        return [*loads, *for_each(self._tile, body), *(part for window in self.windows for part in window.stores())]


def _holds_at_corners(symbolic: Symbolic, node: ir.Node) -> bool:
    """Whether it is a test like `dx != 0 || dy != 0`, which passes wherever its short loops are all at an end."""
    if not isinstance(node, ir.If) or node.otherwise:
        return False
    test = symbolic.closed(node.condition, {})
    ends = {name: (values[0], values[-1]) for name in uses_in(test) if (values := symbolic.values_of(name))}
    corners = [
        {name: builders.value(end, name.type) for name, end in zip(ends, corner, strict=True)}
        for corner in product(*ends.values())
    ]
    return bool(ends) and all(constant_value(builders.substituted(test, corner)) for corner in corners)
