"""Writes a team's loop whose ranges follow one another, as the rows of a sparse matrix do.

    for (j = starts[row]; j < starts[row + 1]; j++)       for each strip of the block's whole range:
        sum += values[j] * x[columns[j]];            ->       all threads: load values[j] and x[columns[j]]
                                                              each owner: fold the part that lies in its own range

The threads take neighbouring rounds, whichever points they belong to. Nothing checks that the ranges really leave no
gaps, so the loads are speculated.
"""

from __future__ import annotations

from dataclasses import replace

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.tuning import builders
from translator.tuning.model.fold_shapes import speculated_terms
from translator.tuning.model.folds import Fold
from translator.tuning.model.symbolic import MOST_POINTS
from translator.tuning.rewrite.crew import Crew, SharedLoop
from translator.tuning.rewrite.grid import for_cells


def joined_loop(crew: Crew, fold: Fold, is_active: Variable) -> SharedLoop:
    loop, strip, name = fold.loop, crew.schedule.strip, fold.loop.counter.name
    start, end, done = (builders.temporary(f"{name}{part}") for part in ("Start", "End", "Done"))
    ends = builders.array(f"{name}Range", INT32, ir.Space.SHARED, [2])
    lowest, highest = builders.element(ends, 0), builders.element(ends, 1)
    result = SharedLoop([ir.Declare(start, build.literal(0)), ir.Declare(end, build.literal(0))])
    result.by_owners = [build.assign(builders.value(start), loop.start), build.assign(builders.value(end), loop.bound)]
    empty = [build.assign(lowest, build.literal(MOST_POINTS)), build.assign(highest, build.literal(0))]
    widen = [
        build.intrinsic("atomic_min", lowest, builders.value(start)),
        build.intrinsic("atomic_max", highest, builders.value(end)),
    ]
    result.handover = [
        ends,
        *builders.guarded([build.binary(Op.EQUAL, builders.THREAD, build.literal(0))], empty),
        builders.barrier(),
        *builders.guarded([builders.less(start, end)], [ir.Evaluate(update) for update in widen]),
    ]

    cell, cells, last = builders.temporary("cell"), strip // crew.workers, builders.temporary(f"{name}Last")
    step = builders.plus(builders.THREAD, builders.times(cell, crew.workers))
    tiles = {term: builders.array(f"{term.name}s", term.type, ir.Space.SHARED, [strip]) for term in fold.terms}
    nexts = {term: builders.array(f"{term.name}Next", term.type, ir.Space.LOCAL, [cells]) for term in fold.terms}

    def fetch(first: ir.Expr) -> ir.Stmt:
        counter = replace(loop.counter)
        values = speculated_terms(crew.symbolic, fold, builders.value(counter), crew.symbolic.conditions)
        assert values
        loads = [build.assign(builders.element(nexts[term], cell), value) for term, value in values.items()]
        return for_cells(cell, cells, [ir.Declare(counter, builders.smaller(builders.plus(first, step), last)), *loads])

    stores = [
        build.assign(builders.element(tiles[term], step), builders.element(nexts[term], cell)) for term in fold.terms
    ]
    in_strip = builders.arithmetic(Op.SUBTRACT, loop.counter, done)
    serial = builders.substituted(
        builders.block(fold.serial), {term: builders.element(tiles[term], in_strip) for term in tiles}
    )
    first, bound = (
        build.intrinsic("max", builders.value(start), builders.value(done)),
        builders.smaller(end, builders.plus(done, strip)),
    )
    folding = crew.for_point(
        crew.own_point, [builders.loop(loop.counter, first, bound, 1, serial.statements, unroll=4)]
    )
    following = builders.plus(done, strip)
    body = [
        for_cells(cell, cells, stores),
        builders.barrier(),
        *builders.guarded([build.binary(Op.LESS_EQUAL, following, builders.value(last))], [fetch(following)]),
        ir.If(builders.value(is_active), folding),
        builders.barrier(),
    ]
    strips = builders.loop(done, lowest, highest, strip, body)
    result.loop = [
        *tiles.values(),
        *nexts.values(),
        ir.Declare(last, builders.plus(highest, -1)),
        fetch(lowest),
        strips,
    ]
    return result
