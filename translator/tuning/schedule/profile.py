"""Sums up how a body uses memory and loops, which is what a schedule is chosen by.

b[y, x] = a[x, y];    ->    the threads of a warp coalesce `b` along x and `a` along y; there are no long loops
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import takewhile

from translator.analysis.loops import Loop
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.ir.walk import children
from translator.tuning.model.code import instructions
from translator.tuning.model.interior import Interior
from translator.tuning.model.positions import Axis
from translator.tuning.model.references import MOST_CHANNELS, Reference, References
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import trend

_LOOP_WEIGHT = 16
_SPARSE_BYTES = 16


class Profile:
    """Describes the body away from the edges. `combined` are the arrays whose atomics will not reach global memory."""

    def __init__(self, space: Space, combined: Collection[Variable]) -> None:
        body = Interior(space).body
        self._space = space
        self._symbolic = symbolic = space.symbolic(body)
        self.references = [use for use in References(symbolic, body).all if use.array not in combined]
        self.axes = self._sorted_axes(self.references)
        """The one along which a warp's accesses coalesce best comes first."""
        self.fast = self.axes[0].variable
        self.slow = self.axes[1].variable if len(self.axes) > 1 else None
        called = space.subject.called_by(symbolic.nodes)
        self.size = sum(self._unrolled_size(statement) for statement in body) + len(called)
        """In IR nodes, with the short loops unrolled."""
        self.instructions = sum(instructions(node, space.subject) for node in symbolic.nodes)
        """With each loop's body counted once."""
        common = [loop for loop in symbolic.loops.values() if symbolic.common_rounds(loop) is not None]
        self.has_long_loops = any(not symbolic.values_of(loop.counter) for loop in common)
        regular = {
            id(loop.loop) for loop in symbolic.loops.values() if symbolic.values_of(loop.counter) or loop in common
        }
        self.is_irregular = any(
            isinstance(node, Loop | ir.Allocate) and id(node) not in regular for node in symbolic.nodes + called
        )
        """Its points have local arrays, or loops of their own lengths."""

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(map(self._space.axes.index, self.axes))

    @property
    def order_by_stores(self) -> tuple[int, ...]:
        """For a schedule that can turn its loads round in shared memory."""
        stores = [use for use in self.references if use.writes]
        first = (
            self._sorted_axes(stores)[0]
            if any(use.stride(axis) for use in stores for axis in self._space.variables)
            else self.axes[0]
        )
        return tuple(map(self._space.axes.index, dict.fromkeys([first, *self.axes])))

    def _sorted_axes(self, references: Sequence[Reference]) -> list[Axis]:
        def affinity(axis: Axis) -> float:
            strides = [(use, self._likely_stride(use, axis.variable)) for use in references]
            return sum((_LOOP_WEIGHT if use.loops else 1) / abs(stride) for use, stride in strides if stride)

        return sorted(self._space.axes, key=lambda axis: (-affinity(axis), not axis.is_lanes))

    def _likely_stride(self, use: Reference, axis: Variable) -> int | None:
        """It also sees along a row that a table picks, as in `vectors[words[k], x]`."""
        if use.indices:
            return use.stride(axis)
        *rows, last = use.node.indices
        along = trend(self._symbolic, last)
        is_in_row = along is not None and not any(axis in self._symbolic.depends_on(row) for row in rows)
        return along.coefficient(axis).constant if along is not None and is_in_row else None

    def coalesces_loops(self) -> bool:
        """Whether the innermost loops scatter the caller's lanes, and coalesce lanes along the fast axis."""

        def is_near(use: Reference, axis: Variable) -> bool:
            return 0 < abs(self._likely_stride(use, axis) or 0) <= MOST_CHANNELS

        deepest = max((len(use.loops) for use in self.references), default=0)
        uses = [use for use in self.references if use.loops and len(use.loops) == deepest]
        lanes = [axis.variable for axis in self.axes if axis.is_lanes]
        is_scattered = not lanes or any(
            axis in self._symbolic.depends_on(use.node) and not is_near(use, axis) for use in uses for axis in lanes
        )
        return is_scattered and any(is_near(use, self.fast) for use in uses)

    def _unrolled_size(self, node: ir.Node) -> int:
        size = 1 + sum([self._unrolled_size(child) for child in children(node)])
        loop = next((loop for loop in self._symbolic.loops.values() if loop.loop is node), None)
        return size * len((loop and self._symbolic.values_of(loop.counter)) or [1])

    def along(self, axis: Variable) -> list[Reference]:
        """The accesses whose elements are neighbours along the axis, in either direction."""
        return [use for use in self.references if 0 < abs(use.stride(axis) or 0) <= MOST_CHANNELS and not use.atomic]

    def transposes(self) -> bool:
        """Whether some array's rows run along the slow axis. A value for each row, such as a bias, does not count."""
        return self.slow is not None and any(use.mentions(self.fast) for use in self.along(self.slow))

    def loaded_bytes(self) -> int:
        """The single numbers that a point of the plain kernel waits for together: those ahead of its first store."""
        ahead = takewhile(lambda use: not use.writes, self.references)
        loads = dict.fromkeys(use.node for use in ahead if not use.loops)
        return sum(layout_of(load.type).size for load in loads if isinstance(load.type, Scalar))

    def rereads_rows(self) -> bool:
        """Whether neighbours along the slow axis read some of the same elements, as in a stencil."""
        assert self.slow
        rows: dict[Variable, set[object]] = {}
        for use in self.references:
            if use.indices and use.mentions(self.slow):
                start, _ = self._symbolic.split_offsets(use.indices[-1])
                rows.setdefault(use.array, set()).add((*use.indices[:-1], start))
        return self.loops_over_rows() or any(len(found) > 1 for found in rows.values())

    def loops_over_rows(self) -> bool:
        """Whether a short loop picks among the rows around a point."""
        moving = [use for use in self.references if self.slow and use.mentions(self.slow)]
        return any(
            self._symbolic.values_of(atom) and not use.stride(atom) for use in moving for atom in self._counters(use)
        )

    def _counters(self, use: Reference) -> list[Variable]:
        return [counter for counter in self._symbolic.loops if use.mentions(counter)]

    def is_sparse(self) -> bool:
        """Whether lanes leave gaps between their elements. More of those in flight would only crowd the cache."""
        for use in self.references:
            if use.mentions(self.fast) and not (self.slow and use.stride(self.slow)):
                stride = use.stride(self.fast)
                if not stride or abs(stride) * layout_of(use.node.type).size >= _SPARSE_BYTES:
                    return True
        return False
