"""Writes the kernel, and the launch, that run a space of logical threads under one tiling."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.nodes import Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import rewrite
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.atomics import Combining
from translator.tuning.interior import Interior
from translator.tuning.jam import Jam
from translator.tuning.lanes import Lanes
from translator.tuning.packs import WIDEST
from translator.tuning.positions import Axis
from translator.tuning.space import Space
from translator.tuning.tidying import without_dead_code
from translator.tuning.tilings import Tiling

_MOST_BLOCKS_ACROSS = 65535
_RESIDENT_THREADS = 2048
_WARPS_FOR_AN_EDGE = 24
_CALLERS = {
    Register.BLOCK_SIZE: ("BlockDim", plan.CALLERS_BLOCK),
    Register.GRID_SIZE: ("GridDim", plan.CALLERS_GRID),
}


@dataclass(eq=False)
class _Dimension:
    """A logical axis on a hardware axis."""

    axis: Axis
    number: int
    threads: int
    lanes: Lanes
    count: Variable = field(init=False)

    def __post_init__(self) -> None:
        self.count = builders.temporary(f"{self.axis.variable.name}Count")

    @property
    def is_tiled(self) -> bool:
        return self.lanes.size > 1

    @property
    def first(self) -> Variable:
        return self.lanes.first if self.is_tiled else self.axis.variable

    @property
    def per_block(self) -> int:
        return self.threads * self.lanes.size

    @property
    def blocks(self) -> plan.Term:
        return terms.divide_up(self.axis.count, self.per_block)

    def start(self) -> ir.Expr:
        block = ir.Position(INT32, Register.BLOCK_INDEX, self.number)
        thread = ir.Position(INT32, Register.THREAD_INDEX, self.number) if self.threads > 1 else build.literal(0)
        if self.lanes.spacing > 1:
            return builders.plus(builders.times(block, self.per_block), thread)
        return builders.times(builders.plus(builders.times(block, self.threads), thread), self.lanes.size)


class Mapping:
    """`axes` are in the hardware's order. `combining`, if it does anything, is what made `space`."""

    def __init__(
        self, space: Space, axes: Sequence[Axis], owned: set[Variable], tiling: Tiling, combining: Combining
    ) -> None:
        self._space, self._tiling, self._combining = space, tiling, combining
        self.block = (*tiling.block, 1)
        sizes, spacings = (*tiling.tile, 1), (1 if tiling.is_packed or tiling.tile[0] == 1 else self.block[0], 1, 1)
        self._dimensions = [
            _Dimension(axis, number, self.block[number], Lanes(axis.variable, sizes[number], spacings[number]))
            for number, axis in enumerate(axes)
        ]
        self._tiled = [dimension for dimension in self._dimensions if dimension.is_tiled]
        self.tile = [dimension.lanes for dimension in self._tiled]
        self.extras: dict[Variable, plan.Term] = {item.count: item.axis.count for item in self._dimensions}
        self.conditions = space.conditions + self._size_conditions()

        interior = Interior(space) if self.tile else None
        body = interior.body if interior else space.body
        symbolic = space.symbolic(body)
        self.jam = Jam(symbolic, body, self.tile, owned, tiling.is_packed)
        if interior:
            self.conditions += self._few_edges(interior) if tiling.is_packed else self._few_gaps()
        tests = interior.tests(self._end_of) if interior else []
        self._repeats_edges = not tests and self._may_repeat(owned)
        self.body = self._whole(self._tile_code(tests))
        self.conditions += (interior.conditions if interior else []) + symbolic.conditions + self.jam.conditions

    @property
    def grid(self) -> tuple[plan.Term, plan.Term, plan.Term]:
        sizes = [dimension.blocks for dimension in self._dimensions]
        if self._combining:
            # Each block publishes once, so there are no more than can run at a time.
            room = terms.multiply(plan.Multiprocessors(), _RESIDENT_THREADS // (self.block[0] * self.block[1]))
            for number, size in enumerate(sizes):
                sizes[number] = terms.minimum(size, room)
                room = terms.divide_up(room, sizes[number])
        x, y, z = [*sizes, 1, 1][:3]
        return x, y, z

    def _size_conditions(self) -> list[plan.Condition]:
        conditions: list[plan.Condition] = []
        total: plan.Term = 1
        least = self._tiling.least_threads
        for dimension in self._dimensions:
            if len(self._dimensions) > 1:
                conditions += terms.at_most(max(dimension.per_block // 2, 1), dimension.axis.count)
            if dimension.number:
                conditions += terms.at_most(dimension.axis.count, _MOST_BLOCKS_ACROSS * dimension.per_block)
            if dimension.number == 2:
                total = terms.minimum(total, 1 << 31)
            total = terms.multiply(total, dimension.axis.count)
            least *= dimension.lanes.size
        return conditions + terms.at_most(terms.multiply(plan.Multiprocessors(), least), total)

    def _few_edges(self, interior: Interior) -> list[plan.Condition]:
        """A warp with an edge tile waits while that goes through its lanes, uncoalesced. Most warps must have none."""
        fast = self._dimensions[0]
        conditions: list[plan.Condition] = []
        for misses in interior.misses(fast.axis):
            if len(self._dimensions) > 1:
                conditions += terms.at_most(_WARPS_FOR_AN_EDGE * fast.per_block, fast.axis.count)
            if not isinstance(misses, int):
                conditions += terms.at_most(terms.multiply(misses, _WARPS_FOR_AN_EDGE), fast.axis.count)
        return conditions

    def _few_gaps(self) -> list[plan.Condition]:
        """The tiling was chosen on a guess at the number of channels. With more, it would crowd the cache."""
        conditions: list[plan.Condition] = []
        for use in self.jam.references.all:
            if use.indices and use.channels > 1 and not self.jam.has_long_loops:
                last = plan.ArrayExtent(self._space.subject.kernel.parameters.index(use.array), len(use.indices))
                conditions += terms.at_most(last, max(use.channels, (WIDEST - 1) // layout_of(use.node.type).size))
        return conditions

    def _end_of(self, variable: Variable, is_last: bool) -> ir.Expr:
        lanes = next((lanes for lanes in self.tile if lanes.variable is variable), None)
        return lanes.at(is_last * (lanes.size - 1)) if lanes else builders.value(variable)

    def _may_repeat(self, owned: set[Variable]) -> bool:
        """Whether lanes beyond the edge can harmlessly redo the first, which is far quicker than a loop for each."""
        held = {id(use) for window in self.jam.windows for use in window.references}
        writes = [use for use in self.jam.references.all if use.writes]
        is_harmless = all(id(use) in held and use.array in owned for use in writes) and not self._combining
        return self.jam.has_long_loops and is_harmless

    def _tile_code(self, tests: list[ir.Expr]) -> list[ir.Stmt]:
        if self._repeats_edges or not self._tiled:
            for dimension in self._tiled:
                if any(window.along is dimension.lanes for window in self.jam.windows):
                    self.conditions += terms.multiple_of(dimension.axis.count, dimension.lanes.size)
                else:
                    dimension.lanes.limit = dimension.count
            return self.jam.statements()
        inside = [builders.less(self._end_of(item.axis.variable, True), item.count) for item in self._tiled]
        edge = self._space.body
        for item in self._tiled:
            lanes = item.lanes
            end = build.intrinsic(
                "min", builders.plus(lanes.first, lanes.size * lanes.spacing), builders.value(item.count)
            )
            edge = [builders.loop(lanes.variable, lanes.first, end, lanes.spacing, edge, unroll=1)]
        note = ir.Comment("At an edge: one at a time.")
        return [
            ir.If(builders.all_of(inside + tests), builders.block(self.jam.statements()), builders.block([note, *edge]))
        ]

    def _whole(self, tile: list[ir.Stmt]) -> list[ir.Stmt]:
        body = self._with_callers_launch(tile)
        if self._combining:
            for item in self._dimensions:
                stride = builders.times(ir.Position(INT32, Register.GRID_SIZE, item.number), item.per_block)
                body = [builders.loop(item.first, item.start(), item.count, stride, body)]
            after = self._with_callers_launch(self._combining.after(self.block))
            body = [*self._combining.before(self.block), *body, *after]
        else:
            checked = [item for item in self._dimensions if self._repeats_edges or not item.is_tiled]
            body = builders.guarded([builders.less(item.first, item.count) for item in checked], body)
            body = [*(ir.Declare(item.first, item.start()) for item in self._dimensions), *body]
        return without_dead_code(self._space.subject, copy_of(builders.block(body), {}).statements)

    def _with_callers_launch(self, statements: list[ir.Stmt]) -> list[ir.Stmt]:
        """The source's block and grid sizes become parameters, since this kernel is launched with others."""

        def change(node: ir.Node) -> ir.Node:
            if not isinstance(node, ir.Position) or node.register not in _CALLERS:
                return node
            name, sizes = _CALLERS[node.register]
            known = [variable for variable, term in self.extras.items() if term == sizes[node.axis]]
            variable = known[0] if known else builders.temporary(f"caller{name}{'XYZ'[node.axis]}")
            self.extras[variable] = sizes[node.axis]
            return builders.value(variable)

        return list(rewrite(builders.block(statements), change).statements)
