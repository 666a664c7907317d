"""Carries out a merged schedule: each block does the work of several of the caller's blocks, in step.

    cache[t] = a[blockX * 256 + t];           for each slot: aValue[slot] = a[within(blockX * 256 + t)];
    __syncthreads();                    ->    for each slot: cache[slot][t] = aValue[slot];
    ...                                       __syncthreads(); ...

The barriers are shared, the loads wait for memory together, and a shared array that the blocks fill alike exists once.
"""

from __future__ import annotations

from functools import reduce

from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.tuning import builders
from translator.tuning.model.padding import with_padded_tiles
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.grid import Grid
from translator.tuning.rewrite.hoisting import Hoister
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.rewrite.slots import Slots
from translator.tuning.rewrite.widening import Edge, widened
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target


def merged(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    space = space.copy()
    space.rewrite(with_padded_tiles)
    symbolic, grid = space.symbolic(), Grid(space, schedule)
    edges = []
    for number, axis in enumerate(grid.axes):
        slots = Slots(axis.variable, schedule.tile_along(number), run=schedule.tile_along(number))
        edges.append(Edge(slots, builders.less(axis.variable, grid.counts[number]) if slots.size > 1 else None))
    taken = [edge.slots for edge in edges if edge.slots.size > 1]
    hoister = Hoister(symbolic, {slots.variable for slots in taken})
    body = hoister.block(space.body)
    overhanging = {
        axis.variable: [axis.limits[-1] + extent] for axis, extent in zip(grid.axes, grid.extents, strict=True)
    }
    wide = Symbolic(space.subject, body, overhanging)
    code = widened(wide, body, edges, interleaves=len(taken) > 1)
    starts = [ir.Declare(edge.slots.first, grid.first_point(number)) for number, edge in enumerate(edges)]

    threads = reduce(terms.multiply, plan.CALLERS_BLOCK)
    conditions = [
        *terms.at_most(threads, schedule.threads[0]),
        *symbolic.conditions,
        *grid.conditions,
        *hoister.needs,
        *wide.conditions,
    ]
    change = f"each block does the work of {' x '.join(str(slots.size) for slots in taken)} of the caller's"
    result = Rewritten([*starts, *code], conditions, [change], grid=grid.sizes, extras=grid.extras)
    result.shared_arrays = set(space.subject.written)  # Threads may talk through these across a barrier.
    result.most_threads = schedule.threads[0]
    return result
