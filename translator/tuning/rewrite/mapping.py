"""Lays a space on the hardware, a tile of points to each thread, and works out the launch.

for each i below n:           int i0 = (blockIdx.x * 256 + threadIdx.x) * 4;
    body(i)             ->    if (i0 + 3 < n) body(i0), ..., body(i0 + 3), merged
                              else the remaining points, one at a time
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.device import MAX_GRID
from translator.ir.layout import layout_of
from translator.ir.nodes import Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import rewrite
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.interior import Interior
from translator.tuning.model.positions import Axis
from translator.tuning.model.space import Space
from translator.tuning.rewrite.jam import Jam
from translator.tuning.rewrite.lanes import Lanes
from translator.tuning.rewrite.packs import WIDEST
from translator.tuning.rewrite.results import Rewritten, Stage, listed
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target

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


def map_threads(space: Space, schedule: Schedule, target: Target, stages: Sequence[Stage]) -> Rewritten | str:
    """The kernel for a schedule, or the reason why it would not pay."""
    layout = _Layout(space, schedule, target, stages)
    interior = Interior(space) if layout.tile else None
    body = interior.body if interior else space.body
    symbolic = space.symbolic(body)
    jam = Jam(symbolic, body, layout.tile, space.owned, schedule.is_packed)
    conditions = space.conditions + layout.size_conditions()
    if interior:
        conditions += layout.few_edges(interior) if schedule.is_packed else layout.few_gaps(jam)
    tests = interior.tests(layout.end_of) if interior else []
    if not layout.tile or (not tests and layout.may_repeat(jam)):
        conditions += layout.repeat_at_edges(jam)
        kernel = layout.kernel(jam.statements(), checks_tiles=True)
    else:
        kernel = layout.kernel(layout.with_edges(jam.statements(), tests), checks_tiles=False)
    conditions += (interior.conditions if interior else []) + symbolic.conditions + jam.conditions
    if schedule.is_packed and not _packs_well(jam, layout.tile):
        return "no wide accesses, because too few are to neighbours and certain to happen"
    aligned = ["their rows are aligned"] if any(window.pack for window in jam.windows) else []
    occasions = ["the arrays do not overlap", *aligned, "there is enough work"]
    changes = _tile_changes(jam, layout.tile)
    return Rewritten(
        schedule.name, kernel, conditions, changes, occasions, (), layout.grid, layout.block, layout.extras
    )


class _Layout:
    """Where each axis of a space lies on the hardware."""

    def __init__(self, space: Space, schedule: Schedule, target: Target, stages: Sequence[Stage]) -> None:
        self._space, self._schedule, self._target, self._stages = space, schedule, target, stages
        self.block = (*schedule.block, 1)
        sizes = (*schedule.tile, 1)
        spacings = (1 if schedule.is_packed or schedule.tile[0] == 1 else self.block[0], 1, 1)
        self._dimensions = [
            _Dimension(axis, number, self.block[number], Lanes(axis.variable, sizes[number], spacings[number]))
            for number, axis in enumerate(space.axes[at] for at in schedule.order)
        ]
        self._tiled = [dimension for dimension in self._dimensions if dimension.is_tiled]
        self.tile = [dimension.lanes for dimension in self._tiled]
        self.extras: dict[Variable, plan.Term] = {item.count: item.axis.count for item in self._dimensions}

    @property
    def grid(self) -> tuple[plan.Term, plan.Term, plan.Term]:
        sizes = [dimension.blocks for dimension in self._dimensions]
        if self._stages:
            # Each block publishes once, so there are no more than can run at a time.
            room = terms.multiply(
                plan.Multiprocessors(), self._target.resident_threads // (self.block[0] * self.block[1])
            )
            for number, size in enumerate(sizes):
                sizes[number] = terms.minimum(size, room)
                room = terms.divide_up(room, sizes[number])
        x, y, z = [*sizes, 1, 1][:3]
        return x, y, z

    def size_conditions(self) -> list[plan.Condition]:
        conditions: list[plan.Condition] = []
        total: plan.Term = 1
        least = self._schedule.least_threads
        for dimension in self._dimensions:
            if len(self._dimensions) > 1:
                conditions += terms.at_most(max(dimension.per_block // 2, 1), dimension.axis.count)
            if dimension.number:
                conditions += terms.at_most(dimension.axis.count, MAX_GRID[1] * dimension.per_block)
            if dimension.number == 2:
                total = terms.minimum(total, 1 << 31)
            total = terms.multiply(total, dimension.axis.count)
            least *= dimension.lanes.size
        return conditions + terms.at_most(terms.multiply(plan.Multiprocessors(), least), total)

    def few_edges(self, interior: Interior) -> list[plan.Condition]:
        """A warp with an edge tile waits while that goes through its lanes, uncoalesced. Most warps must have none."""
        fast = self._dimensions[0]
        conditions: list[plan.Condition] = []
        for misses in interior.misses(fast.axis):
            if len(self._dimensions) > 1:
                conditions += terms.at_most(self._target.warps_for_an_edge * fast.per_block, fast.axis.count)
            if not isinstance(misses, int):
                conditions += terms.at_most(terms.multiply(misses, self._target.warps_for_an_edge), fast.axis.count)
        return conditions

    def few_gaps(self, jam: Jam) -> list[plan.Condition]:
        """The tiling was chosen on a guess at the number of channels. With more, it would crowd the cache."""
        conditions: list[plan.Condition] = []
        for use in jam.references.all:
            if use.indices and use.channels > 1 and not jam.has_long_loops:
                last = plan.ArrayExtent(self._space.subject.kernel.parameters.index(use.array), len(use.indices))
                conditions += terms.at_most(last, max(use.channels, (WIDEST - 1) // layout_of(use.node.type).size))
        return conditions

    def end_of(self, variable: Variable, is_last: bool) -> ir.Expr:
        lanes = next((lanes for lanes in self.tile if lanes.variable is variable), None)
        return lanes.at(lanes.size - 1 if is_last else 0) if lanes else builders.value(variable)

    def may_repeat(self, jam: Jam) -> bool:
        """Whether lanes beyond the edge can harmlessly redo the first, which is far quicker than a loop for each."""
        held = {id(use) for window in jam.windows for use in window.references}
        writes = [use for use in jam.references.all if use.writes]
        is_harmless = all(id(use) in held and use.array in self._space.owned for use in writes) and not self._stages
        return jam.has_long_loops and is_harmless

    def repeat_at_edges(self, jam: Jam) -> list[plan.Condition]:
        """Makes points beyond an edge repeat the tile's first. Packs cannot, so their axes must have no ragged end."""
        conditions: list[plan.Condition] = []
        for dimension in self._tiled:
            if any(window.along is dimension.lanes for window in jam.windows):
                conditions += terms.multiple_of(dimension.axis.count, dimension.lanes.size)
            else:
                dimension.lanes.limit = dimension.count
        return conditions

    def with_edges(self, tile: list[ir.Stmt], tests: list[ir.Expr]) -> list[ir.Stmt]:
        inside = [builders.less(self.end_of(item.axis.variable, True), item.count) for item in self._tiled]
        edge = self._space.body
        for item in self._tiled:
            lanes = item.lanes
            end = build.intrinsic(
                "min", builders.plus(lanes.first, lanes.size * lanes.spacing), builders.value(item.count)
            )
            edge = [builders.loop(lanes.variable, lanes.first, end, lanes.spacing, edge, unroll=1)]
        note = ir.Comment("At an edge: one at a time.")
        return [ir.If(builders.all_of(inside + tests), builders.block(tile), builders.block([note, *edge]))]

    def kernel(self, tile: list[ir.Stmt], checks_tiles: bool) -> list[ir.Stmt]:
        body = self._with_callers_launch(tile)
        if self._stages:
            for item in self._dimensions:
                stride = builders.times(ir.Position(INT32, Register.GRID_SIZE, item.number), item.per_block)
                body = [builders.loop(item.first, item.start(), item.count, stride, body)]
            after = self._with_callers_launch([part for stage in self._stages for part in stage.epilogue])
            body = [*(part for stage in self._stages for part in stage.prologue), *body, *after]
        else:
            checked = [item for item in self._dimensions if checks_tiles or not item.is_tiled]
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


def _tile_changes(jam: Jam, tile: Sequence[Lanes]) -> list[str]:
    changes = []
    if tile:
        taken = listed([f"{lanes.size} values of {lanes.variable.name}" for lanes in tile])
        changes.append(f"each thread takes {taken}" + (", which share their loops" if jam.has_long_loops else ""))
    widths: dict[int, list[str]] = {}
    for window in jam.windows:
        width = window.pack * layout_of(window.references[0].node.type).size
        if width or any(use.loops for use in window.references):
            widths.setdefault(width, []).append(window.group.array.name)
    for width, names in widths.items():
        how = f"moved {width} bytes at a time" if width else "kept in registers"
        changes.append(f"elements of {listed(names)} are {how}")
    return changes


def _packs_well(jam: Jam, tile: Sequence[Lanes]) -> bool:
    """Neighbours in one thread make single accesses uncoalesced, so stores, loops and most else need packs."""
    packed = {id(use) for window in jam.windows if window.pack for use in window.references}
    moving = [use for use in jam.references.all for lanes in tile[:1] if lanes.variable in use.follows]
    single = [use for use in moving if id(use) not in packed and not use.atomic]
    return bool(packed) and 2 * len(single) <= len(moving) and not any(use.writes or use.loops for use in single)
