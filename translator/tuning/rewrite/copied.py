"""Carries out a copied schedule: a block moves its stretch of each array of structs through shared memory.

                              all threads: copy 256 tracks into tracksOfBlock, 16 bytes at a time; wait for the block
    tracks[i].X += dx;   ->   tracksOfBlock[thread].X += dx;
                              wait for the block; all threads: copy tracksOfBlock back

A warp that stores fields itself writes a few bytes into each of many sectors, again and again.
"""

from __future__ import annotations

from translator.ir import build, plan
from translator.ir import nodes as ir
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.space import Space
from translator.tuning.model.whole_elements import Stretch, find_stretches
from translator.tuning.rewrite.grid import Grid, for_cells
from translator.tuning.rewrite.packs import WIDEST, widest_piece
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target
from translator.tuning.wording import listed


def copied(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    symbolic, grid, threads = space.symbolic(), Grid(space, schedule), schedule.threads[0]
    axis, stretches = space.variables[0], find_stretches(space, symbolic)
    first = builders.temporary(f"{axis.name}0")
    arrays: list[ir.Stmt] = []
    loads: list[ir.Stmt] = []
    stores: list[ir.Stmt] = []
    places: dict[int, ir.Node] = {}
    for stretch in stretches:
        element = stretch.uses[0].node.type
        arrays.append(
            own := builders.array(f"{stretch.array.name}OfBlock", element, ir.Space.SHARED, [threads], WIDEST)
        )
        in_memory, in_block = (
            build.element(builders.value(stretch.array), builders.value(first)),
            builders.element(own, 0),
        )
        loads += [_copy(stretch, in_block, in_memory, threads)] if stretch.is_read else []
        stores += [_copy(stretch, in_memory, in_block, threads)] if stretch.is_written else []
        places |= {id(use.node): builders.element(own, builders.THREAD) for use in stretch.uses}

    body = builders.block(space.body)
    work = copy_of(builders.replaced(body, places), {}).statements
    whole = [*loads, *([builders.barrier()] if loads else []), *work, builders.barrier(), *stores]
    rest = [
        ir.Comment("The last block is not full."),
        *builders.guarded([builders.less(axis, grid.counts[0])], space.body),
    ]
    code = [
        *arrays,
        ir.Declare(first, grid.first_point(0)),
        ir.Declare(axis, builders.plus(first, builders.THREAD)),
        builders.choice(builders.less(builders.plus(first, threads - 1), grid.counts[0]), whole, rest),
    ]
    aligned = [plan.Aligned(symbolic.parameters[stretch.array], WIDEST) for stretch in stretches]
    change = f"a block moves {listed([stretch.array.name for stretch in stretches])} through shared memory"
    conditions = [*grid.conditions, *symbolic.conditions, *aligned]
    return Rewritten(code, conditions, [change], ["the arrays are aligned"], grid.sizes, (threads, 1, 1), grid.extras)


def _copy(stretch: Stretch, target: ir.Expr, source: ir.Expr, threads: int) -> ir.Stmt:
    """Of a whole block's elements, given the first on each side."""
    pieces, cell, piece = (
        threads * stretch.element_bytes // WIDEST,
        builders.temporary("cell"),
        builders.temporary("piece"),
    )
    copy = build.assign(widest_piece(target, piece), widest_piece(source, piece))
    body = [
        ir.Declare(piece, builders.plus(builders.THREAD, builders.times(cell, threads))),
        *builders.guarded([builders.less(piece, pieces)] if pieces % threads else [], [copy]),
    ]
    return for_cells(cell, -(-pieces // threads), body)
