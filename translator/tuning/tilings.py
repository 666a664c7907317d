"""Chooses how logical threads are laid on the hardware: which axis the lanes run along, and how many a thread takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.reach import Reach
from translator.ir.symbols import Variable
from translator.ir.walk import children
from translator.tuning.jam import common_loops
from translator.tuning.packs import WIDEST
from translator.tuning.positions import Axis
from translator.tuning.references import MOST_CHANNELS, Reference, References
from translator.tuning.space import Space

_MOST_NODES = 8000
"""In a thread's code once its lanes and short loops are unrolled."""

_MOST_BYTES = 64
"""Of one array's row in one thread."""

_LOOP_WEIGHT = 16


@dataclass(frozen=True)
class Tiling:
    """Sizes are for hardware x and y. Packed lanes are neighbours; others lie a block's width apart along x."""

    name: str
    tile: tuple[int, int]
    block: tuple[int, int]
    least_threads: int
    """For each multiprocessor. With fewer the device would idle, and a finer variant does better."""
    is_packed: bool = False


class Shape:
    """What a body looks like to the memory system. `body` is the space's, away from the edges."""

    def __init__(self, space: Space, body: Sequence[ir.Stmt]) -> None:
        self._symbolic = symbolic = space.symbolic(body)
        self._references = References(symbolic, body).all
        self.axes = sorted(space.axes, key=lambda axis: (-self._affinity(axis), not axis.is_lanes))
        """In the order of the hardware's x, y and z."""
        self._fast, self._slow = self.axes[0].variable, self.axes[1].variable if len(self.axes) > 1 else None
        common = common_loops(symbolic, body)
        self._long_loops = [loop for loop in common if not symbolic.values_of(loop.counter)]
        regular = [loop.loop for loop in symbolic.loops.values() if symbolic.values_of(loop.counter) or loop in common]
        callees = Reach([node.function for node in symbolic.nodes if isinstance(node, ir.Call)]).functions
        called = [node for function in callees for node in space.subject.accesses.nodes[function]]
        self._size = sum(self._unrolled_size(statement) for statement in body) + len(called)
        self.is_irregular = any(
            isinstance(node, ir.While | ir.DoWhile | ir.For | ir.Allocate) and all(node is not loop for loop in regular)
            for node in symbolic.nodes + called
        )
        """Its threads have local arrays, or loops of their own lengths: merged, they would wait for each other."""

    def _affinity(self, axis: Axis) -> float:
        """How much of the traffic lanes along this axis would coalesce."""
        strides = [(reference, reference.stride(axis.variable)) for reference in self._references]
        return sum(_LOOP_WEIGHT ** bool(reference.loops) / abs(stride) for reference, stride in strides if stride)

    def _unrolled_size(self, node: ir.Node) -> int:
        size = 1 + sum([self._unrolled_size(child) for child in children(node)])
        loop = next((loop for loop in self._symbolic.loops.values() if loop.loop is node), None)
        return size * len((loop and self._symbolic.values_of(loop.counter)) or [1])

    def tilings(self) -> list[Tiling]:
        """Best first. Each later one asks less of a launch. The sizes are the best of those tried on Hopper."""
        single = Tiling("mapped", (1, 1), (128, 1) if self._slow is None else (32, 4), 128)
        if self.is_irregular or 4 * self._size > _MOST_NODES:
            return [single]
        if not self._long_loops:
            return [*self._packed(), single if self._is_sparse() else self._spread(least_threads=32)]
        if self._slow and self._is_shared(self._fast, self._slow) and self._is_shared(self._slow, self._fast):
            tile = (4, self._affordable(4, lanes=4))
            return [Tiling("packed", tile, (16, 8), 96, is_packed=True), Tiling("tiled", tile, (16, 8), 256), single]
        if self._walks_rows():
            return [Tiling("packed", (1, 1), (32, 1), 16, is_packed=True), single]
        spread = [self._spread(least_threads=1024)] if self._is_shared(self._slow or self._fast) else []
        # Packs that every lane shares gain little, so they only come with sums that are kept in registers.
        accumulates = any(use.writes and use.loops for use in self._references)
        return [*spread, *[replace(single, name="packed", is_packed=True)] * accumulates, single]

    def _spread(self, least_threads: int) -> Tiling:
        if self._slow is None:
            is_narrow = bool(self._along(self._fast)) and self._pack_lanes(self._fast) > 4 and not self._long_loops
            return Tiling("tiled", (self._affordable(8 if is_narrow else 4, lanes=1), 1), (256, 1), least_threads)
        return Tiling("tiled", (1, 4), (8, 32) if self._along(self._slow) else (32, 8), least_threads)

    def _packed(self) -> list[Tiling]:
        if not self._along(self._fast):
            return []
        width = self._affordable(self._pack_lanes(self._fast), lanes=1)
        if self._slow is None:
            tile, block = (width, 1), (256, 1)
        elif self._along(self._slow):
            tile, block = (min(width, 4), self._affordable(min(self._pack_lanes(self._slow), 4), 4)), (8, 16)
        elif self._rereads_rows():
            tile, block = (min(width, 8), self._affordable(2, min(width, 8))), (16, 8)
        else:
            tile, block = (width, 1), (16, 8)
        return [Tiling("packed", tile, block, 256, is_packed=True)]

    def _along(self, axis: Variable) -> list[Reference]:
        return [use for use in self._references if 0 < (use.stride(axis) or 0) <= MOST_CHANNELS and not use.atomic]

    def _pack_lanes(self, axis: Variable) -> int:
        """Enough for the narrowest array to fill the widest access."""
        steps = [layout_of(use.node.type).size * (use.stride(axis) or 1) for use in self._along(axis)]
        lanes = WIDEST // min(min(step & -step for step in steps), WIDEST)
        while lanes > 1 and lanes * max(steps) > _MOST_BYTES:
            lanes //= 2
        return lanes

    def _affordable(self, size: int, lanes: int) -> int:
        while size > 1 and size * lanes * self._size > _MOST_NODES:
            size //= 2
        return size

    def _rereads_rows(self) -> bool:
        """Whether neighbours along the slow axis read some of the same elements, as in a stencil."""
        assert self._slow
        rows: dict[Variable, set[object]] = {}
        for use in self._references:
            if use.indices and use.mentions(self._slow):
                if any(self._symbolic.values_of(atom) and not use.stride(atom) for atom in self._counters(use)):
                    return True
                rows.setdefault(use.array, set()).add((*use.indices[:-1], use.indices[-1] - use.indices[-1].offset))
        return any(len(found) > 1 for found in rows.values())

    def _counters(self, use: Reference) -> list[Variable]:
        return [counter for counter in self._symbolic.loops if use.mentions(counter)]

    def _is_shared(self, axis: Variable, other: Variable | None = None) -> bool:
        """Whether neighbours along the axis load the same element in each round of a long loop, moving with `other`."""
        return any(
            use.mentions(loop.counter) and axis not in use.follows and not use.writes
            for use in self._references
            if other is None or other in use.follows
            for loop in self._long_loops
        )

    def _is_sparse(self) -> bool:
        """Whether lanes leave gaps between their elements. More of those in flight would only crowd the cache."""
        for use in self._references:
            if use.mentions(self._fast) and not (self._slow and use.stride(self._slow)):
                stride = use.stride(self._fast)
                if not stride or abs(stride) * layout_of(use.node.type).size >= WIDEST:
                    return True
        return False

    def _walks_rows(self) -> bool:
        """Whether each lane reads along a row of its own, so that more rows in a thread would only crowd the cache."""
        return any(
            use.mentions(loop.counter) and use.mentions(self._fast) and not use.stride(self._fast)
            for use in self._references
            for loop in self._long_loops
        )
