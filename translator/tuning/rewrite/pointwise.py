"""Carries out a pointwise schedule: each thread runs a small tile of points.

for each i below n:           int i0 = (blockIdx.x * 256 + threadIdx.x) * 4;
    body(i)             ->    if (i0 + 3 < n) body(i0), ..., body(i0 + 3), with wide accesses and no edge tests
                              else the remaining points, one at a time
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

from translator.analysis.restrict import Inapplicable
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.nodes import Op, Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType
from translator.ir.walk import rewrite
from translator.tuning import builders
from translator.tuning.model.interior import Interior
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.grid import Grid
from translator.tuning.rewrite.packing import Packing
from translator.tuning.rewrite.packs import WIDEST
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.rewrite.skewing import find_skew, shift_of
from translator.tuning.rewrite.slots import Slots
from translator.tuning.schedule.schedule import SKEWED_RUN, Schedule
from translator.tuning.schedule.target import Target
from translator.tuning.wording import listed


def pointwise(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    grid = Grid(space, schedule)
    dimensions, starts = [], []
    for number, axis in enumerate(grid.axes):
        size, threads = schedule.tile_along(number), schedule.threads_along(number)
        run = size if number else schedule.run
        slots = Slots(axis.variable, size, run, spacing=threads)
        thread = ir.Position(INT32, Register.THREAD_INDEX, number) if threads > 1 else build.literal(0)
        start = builders.plus(grid.first_point(number), builders.times(thread, run))
        dimensions.append((slots, grid.counts[number]))
        starts.append(ir.Declare(slots.first if size > 1 else axis.variable, start))
    tile = [slots for slots, _ in dimensions if slots.size > 1]

    interior = Interior(space) if tile else None
    inner = interior.body if interior else space.body
    symbolic = space.symbolic(inner)
    if schedule.is_skewed:
        tile[0].skew = find_skew(symbolic, inner, grid)
        shift = shift_of(tile[0].skew, grid)
        starts[0] = replace(
            starts[0], value=builders.arithmetic(Op.SUBTRACT, cast(ir.Expr, starts[0].value), shift.value)
        )
        grid.extras |= shift.extras
        grid.conditions += shift.conditions
    longest_pack = SKEWED_RUN if schedule.is_skewed else WIDEST if schedule.is_packed else 0
    packing = Packing(symbolic, inner, tile, space.owned, longest_pack)
    if schedule.is_packed and not _packs_well(packing, tile):
        raise Inapplicable("too few accesses are to neighbours and certain to happen")
    body = _with_edges(space, dimensions, packing.statements(), interior) if interior else packing.statements()
    body = _with_flat_views(body, space.long_rows)
    single = [
        builders.less(slots.variable, count)
        for (slots, count), extent in zip(dimensions, grid.extents, strict=True)
        if slots.size == 1 and extent > 1
    ]

    conditions = [*grid.conditions, *(interior.conditions if interior else []), *symbolic.conditions]
    conditions += [condition for window in packing.windows for condition in window.conditions]
    if interior:
        conditions += _few_edges(interior, grid, target) if schedule.is_packed else _few_gaps(symbolic, packing, target)
        conditions += _mostly_inside(interior, grid, schedule) if len(grid.axes) > 1 else []
    block = (schedule.threads_along(0), schedule.threads_along(1), 1)
    alignment = "their rows are aligned alike" if tile and tile[0].skew else "their rows are aligned"
    occasions = [alignment] if any(window.pack for window in packing.windows) else []
    return Rewritten(
        [*starts, *builders.guarded(single, body)],
        conditions,
        _changes(packing, tile),
        occasions,
        grid.sizes,
        block,
        grid.extras,
    )


def _with_edges(
    space: Space, dimensions: Sequence[tuple[Slots, Variable]], whole: list[ir.Stmt], interior: Interior
) -> list[ir.Stmt]:
    """Runs the code for a whole tile away from the edges, and the source's own code at them."""
    tiled = {slots.variable: (slots, count) for slots, count in dimensions if slots.size > 1}

    def end_of(variable: Variable, is_last: bool) -> ir.Expr:
        if variable not in tiled:
            return builders.value(variable)
        slots, _ = tiled[variable]
        return slots.at(slots.size - 1 if is_last else 0)

    inside = [builders.opposite(builders.less(slots.first, 0)) for slots, _ in tiled.values() if slots.skew]
    inside += [builders.less(end_of(variable, True), count) for variable, (_, count) in tiled.items()]
    edge = space.body
    for slots, count in tiled.values():
        step = 1 if slots.run > 1 else slots.spacing
        end = builders.smaller(builders.plus(slots.first, slots.size * step), count)
        first = builders.value(slots.first)
        first = build.intrinsic("max", first, build.literal(0)) if slots.skew else first
        edge = [builders.loop(slots.variable, first, end, step, edge, unroll=1)]
    note = ir.Comment("At an edge: one at a time.")
    return [builders.choice(builders.all_of(inside + interior.tests(end_of)), whole, [note, *edge])]


def _with_flat_views(statements: Sequence[ir.Stmt], matrices: Collection[Variable]) -> list[ir.Stmt]:
    def change(node: ir.Node) -> ir.Node:
        match node:
            case ir.Element(type, ir.Name(_, array) as whole, (_, place)) if array in matrices:
                return build.element(ir.View(ArrayType(type), whole, build.literal(0), (build.length(whole),)), place)
        return node

    return list(rewrite(builders.block(statements), change).statements)


def _few_edges(interior: Interior, grid: Grid, target: Target) -> list[plan.Condition]:
    """A warp with an edge tile waits while that goes through its points, uncoalesced. Most warps must have none."""
    fastest, thresholds = grid.axes[0], []
    for misses in interior.misses(fastest):
        if len(grid.axes) > 1:
            thresholds += terms.threshold(target.warps_for_an_edge * grid.extents[0], fastest.count)
        if not isinstance(misses, int):
            thresholds += terms.threshold(terms.multiply(misses, target.warps_for_an_edge), fastest.count)
    return thresholds


def _mostly_inside(interior: Interior, grid: Grid, schedule: Schedule) -> list[plan.Condition]:
    """Along an axis that has edges and is only a few tiles long, many tiles meet one. Packed ones suffer most."""
    tiles = 16 if schedule.is_packed else 6
    edged = [(axis, slots) for axis, slots in zip(grid.axes, schedule.tile, strict=False) if interior.misses(axis)]
    return [each for axis, slots in edged if slots > 1 for each in terms.threshold(tiles * slots, axis.count)]


def _few_gaps(symbolic: Symbolic, packing: Packing, target: Target) -> list[plan.Condition]:
    """The tile was chosen on a guess at the number of channels. With more, it would crowd the cache."""
    thresholds = []
    for use in packing.references.all:
        if use.indices and use.channels > 1:
            last = plan.ArrayExtent(symbolic.parameters[use.array], len(use.indices))
            thresholds += terms.threshold(
                last, max(use.channels, (target.widest_access - 1) // layout_of(use.node.type).size)
            )
    return thresholds


def _packs_well(packing: Packing, tile: Sequence[Slots]) -> bool:
    """Neighbours in one thread make single accesses uncoalesced, so stores, loops and most else need wide ones."""
    wide = [window for window in packing.windows if window.pack and not window.stores_singly]
    packed = {id(use) for window in wide for use in window.references}
    moving = [use for use in packing.references.all for slots in tile[:1] if slots.variable in use.follows]
    single = [use for use in moving if id(use) not in packed and not use.atomic]
    return bool(packed) and 2 * len(single) <= len(moving) and not any(use.writes or use.loops for use in single)


def _changes(packing: Packing, tile: Sequence[Slots]) -> list[str]:
    changes = []
    if tile:
        changes.append(
            f"each thread takes {listed([f'{slots.size} values of {slots.variable.name}' for slots in tile])}"
        )
    if tile and tile[0].skew:
        changes.append("in each row, they start at an aligned place")
    widths: dict[int, list[str]] = {}
    for window in packing.windows:
        if window.width or any(use.loops for use in window.references):
            widths.setdefault(window.width, []).append(window.group.array.name)
    for width, names in widths.items():
        how = f"moved {width} bytes at a time" if width else "kept in registers"
        changes.append(f"elements of {listed(names)} are {how}")
    return changes
