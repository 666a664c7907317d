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
from translator.ir.walk import rewrite
from translator.passes.warp_masks import FULL_MASK
from translator.tuning import builders
from translator.tuning.model.code import has_barrier, is_barrier
from translator.tuning.model.shared_windows import find_shared_window
from translator.tuning.model.space import Space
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
from translator.tuning.rewrite.window_slots import padded_pitch, places_of, with_open_window
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target
from translator.tuning.wording import listed

_MOST_ROUNDS = 8
_WARP = ir.Position(INT32, Register.THREAD_INDEX, 1)


def by_warps(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    grid, writer = Grid(space, schedule), _Writer(space, schedule)
    code = writer.code()
    starts = [ir.Declare(axis.variable, grid.first_point(number)) for number, axis in enumerate(grid.axes)]
    starts[0] = ir.Declare(grid.axes[0].variable, builders.plus(grid.first_point(0), _WARP))
    inside = ir.If(builders.less(grid.axes[0].variable, grid.counts[0]), code)
    result = Rewritten(
        [*writer.declarations, *starts, inside],
        writer.conditions + grid.conditions,
        writer.changes,
        [f"a block has {' x '.join(map(str, schedule.threads))} threads"],
        grid.sizes,
        (WARP_SIZE, schedule.tile[0], 1),
        grid.extras,
    )
    result.shared_arrays = set(space.subject.written)  # Threads may talk through these across a barrier.
    return result


class _Writer:
    def __init__(self, space: Space, schedule: Schedule) -> None:
        self._space, self._schedule, self._source = space, schedule, space.symbolic()
        self._shape, self._threads = (
            [schedule.threads_along(number) for number in range(3)],
            math.prod(schedule.threads),
        )
        self._thread, self._lane = (
            builders.temporary("own" if schedule.run > 1 else "thread"),
            builders.temporary("lane"),
        )
        # With a window, the code has the lane and the slot apart, so that the compiler sees which slots are neighbours.
        slots = self._threads // WARP_SIZE
        own = {self._thread: slots, self._lane: WARP_SIZE} if schedule.run > 1 else {self._thread: self._threads}
        self._own_limits = {variable: [Polynomial.of(count)] for variable, count in own.items()}
        self._window = find_shared_window(self._source, space.body) if schedule.run > 1 else None
        self._stores = {
            name: store
            for name, store in self._source.definitions.items()
            if isinstance(store, ir.Allocate) and store.space is ir.Space.SHARED
        }
        self.declarations: list[ir.Stmt] = []
        self.changes = ["each warp does the work of one of the caller's blocks"]
        sizes = zip(plan.CALLERS_BLOCK, self._shape, strict=True)
        self.conditions = [condition for size, wanted in sizes for condition in terms.equal(size, wanted)]

    def code(self) -> ir.Block:
        body = self._with_early_loads()
        early = self._symbolic(body)
        if self._window:
            trees = Trees(Layout(self._schedule.run), [])
            self.changes.append(f"each lane takes {trees.layout.run} neighbouring threads, whose windows overlap")
        else:
            trees = find_trees(early, body, list(self._stores), self._thread, self._threads)
        if trees.arrays:
            self.changes.append(f"the tree over {listed([array.name for array in trees.arrays])} goes by shuffles")
        run, count = trees.layout.run, self._threads // WARP_SIZE
        slots = (
            Slots(self._thread, count, count, start=0)
            if self._window
            else Slots(self._thread, count, run, run * WARP_SIZE)
        )
        shuffles = Shuffles(early, trees, slots)
        shared = {name: self._copies_of(name) for name in self._stores if name not in trees.arrays}
        copied = rewrite(builders.block(shuffles.rewritten(body)), partial(self._in_warps_copy, shared=shared))
        if self._stores.keys() & uses_in(copied).keys():
            raise Inapplicable("a shared array is handed to a helper that cannot be written out")

        # All of a block's threads see its shared arrays, as they do the kernel's own.
        arrays, subject = [*shared.values(), *shuffles.registers.values()], self._space.subject
        subject = replace(subject, written=subject.written | {array.variable for array in arrays})
        wide = Symbolic(subject, copied.statements, self._own_limits)
        tiles = [shared[name].variable for name in self._window.tiles] if self._window else []
        code = [*widened(wide, copied.statements, [Edge(slots, None)], tiles=tiles), builders.barrier()]
        self.conditions += wide.conditions
        lane = ir.Declare(self._lane, builders.remainder(builders.THREAD, WARP_SIZE))
        self.declarations += [*arrays, lane, ir.Declare(slots.first, builders.times(self._lane, run))]
        wait = ir.Evaluate(build.intrinsic("warp_barrier", FULL_MASK))
        return rewrite(builders.block(code), lambda node: wait if is_barrier(node) else node)

    def _symbolic(self, body: Sequence[ir.Stmt]) -> Symbolic:
        limits = self._own_limits | {axis.variable: axis.limits for axis in self._space.axes}
        return Symbolic(self._space.subject, body, limits)

    def _with_early_loads(self) -> list[ir.Stmt]:
        """The body in terms of a lane's slots, which issue their loads together."""
        body = builders.block(self._space.body)
        places = unflattened(builders.value(self._thread), self._shape)
        if self._window:
            body = with_open_window(self._source, body, self._window, self._schedule)
            places = places_of(self._lane, self._thread, self._schedule)
        body = rewrite(body, partial(_in_one_row, places=places, shape=self._shape))
        strided = self._symbolic(body.statements)
        statements = [_in_step(strided, statement, self._thread) for statement in body.statements]
        symbolic = self._symbolic(statements)
        hoister = Hoister(symbolic, {self._thread}, passes_any_index_test=bool(self._window))
        hoisted = hoister.block(statements)
        self.conditions += [*self._source.conditions, *strided.conditions, *symbolic.conditions, *hoister.needs]
        return hoisted

    def _copies_of(self, name: Variable) -> ir.Declare:
        """One for each warp."""
        extents = [int(constant_value(extent) or 0) for extent in self._stores[name].extents]
        if self._window and len(extents) == 1:
            extents[0] += -extents[0] % WIDEST  # Each copy starts at an aligned place.
        elif self._window and name is self._window.array:
            extents[-1] = padded_pitch(self._window, self._schedule)
        element, alignment = cast(ArrayType, name.type).element, WIDEST if self._window else None
        return builders.array(name.name, element, ir.Space.SHARED, [self._schedule.tile[0], *extents], alignment)

    def _in_warps_copy(self, node: ir.Node, shared: Mapping[Variable, ir.Declare]) -> ir.Node:
        match node:
            case ir.Element(_, ir.Name(_, array), indices) if array in shared:
                return builders.element(shared[array], _WARP, *indices)
            case ir.Extent(_, ir.Name(_, array), axis) if array in shared:
                return self._stores[array].extents[axis]
            case ir.Block(statements):
                return builders.block(
                    [part for part in statements if not (isinstance(part, ir.Declare) and part.variable in shared)]
                )
        return node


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
