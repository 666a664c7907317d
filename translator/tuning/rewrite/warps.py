"""Carries out a warp schedule: one warp does the work of a whole block of the caller's.

    cache[t] = a[i];                           for each slot: cache[warp][t] = a[i];     with t = lane + 32 * slot
    __syncthreads();                     ->    __syncwarp();
    if (t < 128) cache[t] += ...;              for each slot: if (t < 128) cache[warp][t] += ...;

A block's tree keeps its shape, but no warp waits for another, and none stands idle while the tree narrows. Each slot is
one of the caller's warps wherever warp operations need that. `shuffles.py` moves what it can into registers.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from translator.analysis.loops import counted_loop
from translator.analysis.operands import uses_in
from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.device import WARP_SIZE
from translator.ir.fold import constant_value
from translator.ir.nodes import Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType
from translator.ir.walk import map_children, rewrite
from translator.passes.warp_masks import FULL_MASK
from translator.tuning import builders
from translator.tuning.model.code import has_barrier, is_barrier
from translator.tuning.model.shared_windows import SharedWindow, find_shared_window
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import speculated
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.trees import Layout, Trees, find_trees
from translator.tuning.model.writing import code_of
from translator.tuning.normalise.for_loops import any_step
from translator.tuning.rewrite.grid import Grid, unflattened
from translator.tuning.rewrite.hoisting import Hoister
from translator.tuning.rewrite.packs import WIDEST
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.rewrite.shuffles import Shuffles
from translator.tuning.rewrite.slots import Slots
from translator.tuning.rewrite.widening import Edge, widened
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target
from translator.tuning.wording import listed

_MOST_ROUNDS = 8
_WINDOW_UNROLL = 32


def by_warps(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    grid, threads, warps = Grid(space, schedule), math.prod(schedule.threads), schedule.tile[0]
    shape = [schedule.threads_along(number) for number in range(3)]
    thread, warp = builders.temporary("thread"), ir.Position(INT32, Register.THREAD_INDEX, 1)
    stores = {
        name: store
        for name, store in space.symbolic().definitions.items()
        if isinstance(store, ir.Allocate) and store.space is ir.Space.SHARED
    }
    source = space.symbolic()
    window = find_shared_window(source, space.body) if schedule.run > 1 else None
    body = builders.block(space.body)
    body = _with_open_window(source, body, window, schedule) if window else body
    lane = builders.temporary("lane")
    body = rewrite(body, partial(_in_one_row, places=_places_of(thread, lane, shape, schedule), shape=shape))
    own = {thread: schedule.run, lane: WARP_SIZE} if schedule.goes_down else {thread: threads}
    own_limits = {variable: [Polynomial.of(count)] for variable, count in own.items()}
    limits = own_limits | {axis.variable: axis.limits for axis in space.axes}
    strided = Symbolic(space.subject, body.statements, limits)
    body = builders.block([_in_step(strided, statement, thread) for statement in body.statements])
    symbolic = Symbolic(space.subject, body.statements, limits)
    hoister = Hoister(symbolic, {thread})
    hoisted = hoister.block(body.statements)
    early = Symbolic(space.subject, hoisted, limits)
    trees = Trees(Layout(schedule.run), []) if window else find_trees(early, hoisted, list(stores), thread, threads)
    run = trees.layout.run
    slots = Slots(thread, threads // WARP_SIZE, run, spacing=run * WARP_SIZE, start=0 if schedule.goes_down else None)
    shuffles = Shuffles(early, trees, slots)
    shared = {
        name: builders.array(
            name.name,
            cast(ArrayType, name.type).element,
            ir.Space.SHARED,
            [warps, *_padded(store)],
            WIDEST if window else None,
        )
        for name, store in stores.items()
        if name not in trees.arrays
    }
    body = rewrite(
        builders.block(shuffles.rewritten(hoisted)), partial(_in_warps_copy, shared=shared, stores=stores, warp=warp)
    )
    if stores.keys() & uses_in(body).keys():
        raise Inapplicable("a shared array is handed to a helper that cannot be written out")

    # All of a block's threads see its shared arrays, as they do the kernel's own.
    arrays = [*shared.values(), *shuffles.registers.values()]
    subject = replace(space.subject, written=space.subject.written | {array.variable for array in arrays})
    wide = Symbolic(subject, body.statements, own_limits)
    tiles = [shared[name].variable for name in window.tiles] if window else []
    code = builders.block([*widened(wide, body.statements, [Edge(slots, None)], tiles=tiles), builders.barrier()])
    code = rewrite(
        code, lambda node: ir.Evaluate(build.intrinsic("warp_barrier", FULL_MASK)) if is_barrier(node) else node
    )
    starts = [ir.Declare(axis.variable, grid.first_point(number)) for number, axis in enumerate(grid.axes)]
    starts[0] = ir.Declare(grid.axes[0].variable, builders.plus(grid.first_point(0), warp))
    inside = ir.If(builders.less(grid.axes[0].variable, grid.counts[0]), code)

    conditions = [
        condition
        for size, wanted in zip(plan.CALLERS_BLOCK, shape, strict=True)
        for condition in terms.equal(size, wanted)
    ]
    conditions += [
        *source.conditions,
        *strided.conditions,
        *symbolic.conditions,
        *grid.conditions,
        *hoister.needs,
        *wide.conditions,
    ]
    changes = ["each warp does the work of one of the caller's blocks"]
    if window:
        changes.append(f"each lane takes {run} neighbouring threads, which share the elements of their windows")
    if trees.arrays:
        changes.append(f"the tree over {listed([array.name for array in trees.arrays])} goes by shuffles")
    statements = [
        *arrays,
        ir.Declare(lane, builders.remainder(builders.THREAD, WARP_SIZE)),
        ir.Declare(slots.first, builders.times(lane, run)),
        *starts,
        inside,
    ]
    result = Rewritten(
        statements,
        conditions,
        changes,
        [f"a block has {' x '.join(map(str, schedule.threads))} threads"],
        grid.sizes,
        (WARP_SIZE, warps, 1),
        grid.extras,
    )
    result.shared_arrays = set(space.subject.written)  # Threads may talk through these across a barrier.
    return result


def _in_step(symbolic: Symbolic, statement: ir.Stmt, thread: Variable) -> ir.Stmt:
    """Lets the slots run `for (j = thread; j < n; j += threads)` together, so that their loads overlap."""
    loop = counted_loop(statement)
    if not loop or has_barrier(statement) or loop.counter.type is not INT32:
        return statement
    start, bound, step = (symbolic.of(part) for part in (loop.start, loop.bound, loop.step))
    if start is None or bound is None or step is None or step.unknowns or start.coefficient(thread).constant != 1:
        return statement
    first = start.without([thread])
    reaches = [first, bound + step + symbolic.limits[thread][-1]]
    fits = [symbolic.fitting(value, INT32) for value in reaches]
    if not set(first.unknowns + bound.unknowns) <= symbolic.axes - {thread} or None in fits:
        return statement
    symbolic.conditions += [need for part in fits for need in part or ()] + terms.at_most(1, step.as_term())
    # Beside a longer loop the tree costs little, and the plain kernel's unrolled loop does better.
    symbolic.conditions += terms.threshold(bound.without(bound.unknowns).as_term(), (step * _MOST_ROUNDS).as_term())
    base, kernel = builders.temporary(f"{loop.counter.name}First"), symbolic.subject.kernel
    assert loop.loop.condition
    rounds = [
        ir.Declare(loop.counter, builders.plus(base, thread)),
        *builders.guarded([loop.loop.condition], loop.loop.body.statements),
    ]
    end = code_of(bound + int(loop.is_inclusive), kernel)
    return builders.loop(base, code_of(first, kernel), end, code_of(step, kernel), rounds)


def _padded(store: ir.Allocate) -> list[int]:
    """Each warp's copy of a line starts at an aligned place."""
    extents = [int(constant_value(extent) or 0) for extent in store.extents]
    return extents if len(extents) > 1 else [-(-extents[0] // 8) * 8]


def _with_open_window(symbolic: Symbolic, body: ir.Block, window: SharedWindow, schedule: Schedule) -> ir.Block:
    """Only in unrolled code with no guards can the compiler see that the slots read the same elements."""
    unrolled = dict.fromkeys(window.counters, 0) if schedule.goes_down else {}
    unrolled.setdefault(window.counters[0], 0 if window.rounds[0] <= 2 * _WINDOW_UNROLL else _WINDOW_UNROLL)

    def visit(node: ir.Node, is_inside: bool) -> ir.Node:
        if is_inside and isinstance(node, ir.Element):
            return speculated(symbolic, node, {}, symbolic.conditions) or node
        loop = counted_loop(node)
        if loop and loop.counter in unrolled:
            inner = map_children(loop.loop.body, partial(visit, is_inside=True))
            return replace(loop.loop, body=inner, unroll=unrolled[loop.counter])
        return map_children(node, partial(visit, is_inside=is_inside))

    return map_children(body, partial(visit, is_inside=False))


def _places_of(thread: Variable, lane: Variable, shape: Sequence[int], schedule: Schedule) -> list[ir.Expr]:
    """The positions in a block of this shape. Down a column, `thread` counts only the lane's own."""
    if not schedule.goes_down:
        return unflattened(builders.value(thread), shape)
    across, band = unflattened(builders.value(lane), [shape[0], WARP_SIZE // shape[0]])
    return [across, builders.plus(builders.times(band, schedule.run), thread), builders.value(0)]


def _in_one_row(node: ir.Node, places: Sequence[ir.Expr], shape: Sequence[int]) -> ir.Node:
    match node:
        case ir.Position(_, Register.THREAD_INDEX, axis):
            return places[axis]
        case ir.Position(_, Register.BLOCK_SIZE, axis):
            return builders.value(shape[axis])
        case ir.For(unroll=None) if has_barrier(node) and not any(map(any_step, node.steps)):
            # A tree has few levels. Unrolled, its tests become constants for most slots.
            return replace(node, unroll=0)
    return node


def _in_warps_copy(
    node: ir.Node, shared: Mapping[Variable, ir.Declare], stores: Mapping[Variable, ir.Allocate], warp: ir.Expr
) -> ir.Node:
    match node:
        case ir.Element(_, ir.Name(_, array), indices) if array in shared:
            return builders.element(shared[array], warp, *indices)
        case ir.Extent(_, ir.Name(_, array), axis) if array in shared:
            return stores[array].extents[axis]
        case ir.Block(statements):
            return builders.block(
                [part for part in statements if not (isinstance(part, ir.Declare) and part.variable in shared)]
            )
    return node
