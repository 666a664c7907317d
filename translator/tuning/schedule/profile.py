"""Sums up how a body uses memory and loops, which is what a schedule is chosen by.

b[y, x] = a[x, y];    ->    the threads of a warp coalesce `b` along x and `a` along y; there are no long loops
"""

from __future__ import annotations

from collections.abc import Sequence

from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.reach import Reach
from translator.ir.symbols import Variable
from translator.ir.walk import children
from translator.tuning.model.positions import Axis
from translator.tuning.model.references import MOST_CHANNELS, Reference, References
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import common_loops
from translator.tuning.rewrite.packs import WIDEST

_LOOP_WEIGHT = 16


class Profile:
    """What a body looks like to the memory system. `body` is the space's, away from the edges.

    `combined` are the arrays whose atomics will not reach global memory.
    """

    def __init__(self, space: Space, body: Sequence[ir.Stmt], combined: set[Variable]) -> None:
        self._symbolic = symbolic = space.symbolic(body)
        self.references = [use for use in References(symbolic, body).all if use.array not in combined]
        self.axes = sorted(space.axes, key=lambda axis: (-self._affinity(axis), not axis.is_lanes))
        """In the order of the hardware's x, y and z."""
        self.fast, self.slow = self.axes[0].variable, self.axes[1].variable if len(self.axes) > 1 else None
        common = common_loops(symbolic, body)
        self.long_loops = [loop for loop in common if not symbolic.values_of(loop.counter)]
        regular = [loop.loop for loop in symbolic.loops.values() if symbolic.values_of(loop.counter) or loop in common]
        callees = Reach([node.function for node in symbolic.nodes if isinstance(node, ir.Call)]).functions
        called = [node for function in callees for node in space.subject.accesses.nodes[function]]
        self.size = sum(self._unrolled_size(statement) for statement in body) + len(called)
        self.is_irregular = any(
            isinstance(node, ir.While | ir.DoWhile | ir.For | ir.Allocate) and all(node is not loop for loop in regular)
            for node in symbolic.nodes + called
        )
        """Its threads have local arrays, or loops of their own lengths: merged, they would wait for each other."""

    def _affinity(self, axis: Axis) -> float:
        """How much of the traffic lanes along this axis would coalesce."""
        strides = [(reference, reference.stride(axis.variable)) for reference in self.references]
        return sum((_LOOP_WEIGHT if reference.loops else 1) / abs(stride) for reference, stride in strides if stride)

    def _unrolled_size(self, node: ir.Node) -> int:
        size = 1 + sum([self._unrolled_size(child) for child in children(node)])
        loop = next((loop for loop in self._symbolic.loops.values() if loop.loop is node), None)
        return size * len((loop and self._symbolic.values_of(loop.counter)) or [1])

    def along(self, axis: Variable) -> list[Reference]:
        return [use for use in self.references if 0 < (use.stride(axis) or 0) <= MOST_CHANNELS and not use.atomic]

    def rereads_rows(self) -> bool:
        """Whether neighbours along the slow axis read some of the same elements, as in a stencil."""
        assert self.slow
        rows: dict[Variable, set[object]] = {}
        for use in self.references:
            if use.indices and use.mentions(self.slow):
                if any(self._symbolic.values_of(atom) and not use.stride(atom) for atom in self._counters(use)):
                    return True
                rows.setdefault(use.array, set()).add((*use.indices[:-1], use.indices[-1] - use.indices[-1].offset))
        return any(len(found) > 1 for found in rows.values())

    def _counters(self, use: Reference) -> list[Variable]:
        return [counter for counter in self._symbolic.loops if use.mentions(counter)]

    def is_shared(self, axis: Variable, other: Variable | None = None) -> bool:
        """Whether neighbours along the axis load the same element in each round of a long loop, moving with `other`."""
        return any(
            use.mentions(loop.counter) and axis not in use.follows and not use.writes
            for use in self.references
            if other is None or other in use.follows
            for loop in self.long_loops
        )

    def is_sparse(self) -> bool:
        """Whether lanes leave gaps between their elements. More of those in flight would only crowd the cache."""
        for use in self.references:
            if use.mentions(self.fast) and not (self.slow and use.stride(self.slow)):
                stride = use.stride(self.fast)
                if not stride or abs(stride) * layout_of(use.node.type).size >= WIDEST:
                    return True
        return False

    def walks_rows(self) -> bool:
        """Whether each lane reads along a row of its own, so that more rows in a thread would only crowd the cache."""
        return any(
            use.mentions(loop.counter) and use.mentions(self.fast) and not use.stride(self.fast)
            for use in self.references
            for loop in self.long_loops
        )
