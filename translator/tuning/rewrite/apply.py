"""Carries out one schedule: lays the space on the hardware, and then wraps the result in its stages.

    body for one block    ->    prologue; for each block of this one's share: body; epilogue

A kernel with stages is launched with no more blocks than can run at once, so that the stages run seldom.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from translator.analysis.restrict import Inapplicable
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.device import MAX_SHARED_BYTES
from translator.ir.nodes import Register
from translator.ir.types import INT32
from translator.ir.walk import rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.code import allocated_bytes, check_no_aliases, has_barrier
from translator.tuning.model.space import Space
from translator.tuning.rewrite.ahead import with_loads_ahead
from translator.tuning.rewrite.atomics import combine_atomics
from translator.tuning.rewrite.copied import copied
from translator.tuning.rewrite.held import held
from translator.tuning.rewrite.merged import merged
from translator.tuning.rewrite.pointwise import pointwise
from translator.tuning.rewrite.results import Rewritten, Stage
from translator.tuning.rewrite.staged import staged
from translator.tuning.rewrite.stride_loops import UNROLLED, with_unrolled_strides
from translator.tuning.rewrite.teams import team
from translator.tuning.rewrite.warps import by_warps
from translator.tuning.schedule.schedule import Kind, Schedule, capped_product
from translator.tuning.schedule.table_rows import UPDATES_FOR_A_CELL
from translator.tuning.schedule.target import Target
from translator.tuning.schedule.tiles import schedule_table_bytes

_REWRITES = {
    Kind.POINTWISE: pointwise,
    Kind.COPIED: copied,
    Kind.HELD: held,
    Kind.STAGED: staged,
    Kind.TEAM: team,
    Kind.MERGED: merged,
    Kind.WARP: by_warps,
}
_CALLERS = {
    Register.BLOCK_SIZE: ("BlockDim", plan.CALLERS_BLOCK),
    Register.GRID_SIZE: ("GridDim", plan.CALLERS_GRID),
}


def apply(space: Space, schedule: Schedule, target: Target) -> Rewritten | str:
    """The rewritten kernel, or the reason why the schedule cannot be carried out."""
    changes = list(space.changes)
    fastest = space.axes[schedule.order[0]]
    if schedule.kind is Kind.POINTWISE and not fastest.is_lanes:
        changes.append(f"neighbouring lanes take neighbouring values of {fastest.variable.name}")
    try:
        space = _with_prepared_loops(space, schedule, changes)
        result = _REWRITES[schedule.kind](space, schedule, target)
    except Inapplicable as reason:
        return str(reason)
    result.conditions[:0] = space.conditions
    result.changes[:0] = changes
    stages = (
        [combine_atomics(space.subject, result, schedule, schedule_table_bytes(schedule, target))]
        if schedule.atomics.arrays
        else []
    )
    result.body = _with_callers_launch(result, result.body)
    if stages:
        _wrap_in_stages(result, stages, schedule, target)
    if _shared_bytes(result.body) > MAX_SHARED_BYTES:
        return "a block would need too much shared memory"
    if schedule.kind in (Kind.HELD, Kind.STAGED, Kind.TEAM):
        result.body = _with_named_thread(result.body, result.block[0])
    result.body = without_dead_code(
        space.subject, builders.flattened(copy_of(builders.block(result.body), {}).statements)
    )
    return result


def _with_prepared_loops(space: Space, schedule: Schedule, changes: list[str]) -> Space:
    """Rewrites the loops that each thread goes on running by itself, and adds what it did to `changes`."""
    if schedule.kind is Kind.POINTWISE and schedule.strip > 1:
        check_no_aliases(space.body)
        space = space.copy()
        space.rewrite(partial(with_loads_ahead, strip=schedule.strip))
        changes.append(f"each thread loads {schedule.strip} rounds ahead")
    elif schedule.unrolls_strides and (
        found := with_unrolled_strides(space.subject, builders.block(space.body), space.variables)
    ):
        space = replace(space, body=list(found[0].statements))
        changes.append(UNROLLED)
    return space


def _shared_bytes(statements: Sequence[ir.Stmt]) -> int:
    """Each array is taken to start at a multiple of 16 bytes."""
    stores = [node for node in walk(builders.block(statements)) if isinstance(node, ir.Allocate)]
    return sum(-(-allocated_bytes(store) // 16) * 16 for store in stores if store.space is ir.Space.SHARED)


def _with_named_thread(statements: Sequence[ir.Stmt], threads: plan.Term) -> list[ir.Stmt]:
    """`threadIdx.x` is unsigned in C++, so arithmetic on a signed copy reads better and compiles better."""
    thread = builders.temporary("thread")

    def change(node: ir.Node) -> ir.Node:
        return builders.value(thread) if isinstance(node, ir.Position) and node == builders.THREAD else node

    start: list[ir.Stmt] = [ir.Declare(thread, builders.THREAD)]
    if isinstance(threads, int) and threads.bit_count() == 1:
        note = ir.Comment("The remainder changes nothing, but tells the compiler the range.", trailing=True)
        start = [ir.Declare(thread, builders.remainder(builders.THREAD, threads)), note]
    return [*start, *rewrite(builders.block(statements), change).statements]


def _with_callers_launch(result: Rewritten, statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """The source's block and grid sizes become parameters, since this kernel is launched with others."""

    def change(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Position) or node.register not in _CALLERS:
            return node
        name, sizes = _CALLERS[node.register]
        if sizes == result.block:
            return node
        known = [variable for variable, term in result.extras.items() if term == sizes[node.axis]]
        variable = known[0] if known else builders.temporary(f"caller{name}{'XYZ'[node.axis]}")
        result.extras[variable] = sizes[node.axis]
        return builders.value(variable)

    return list(rewrite(builders.block(statements), change).statements)


def _wrap_in_stages(result: Rewritten, stages: Sequence[Stage], schedule: Schedule, target: Target) -> None:
    body = list(result.body)
    if has_barrier(builders.block(body)):
        body.append(builders.barrier())  # The next piece of work uses the same shared memory.
    threads = reduce(terms.multiply, result.block)
    room = terms.multiply(
        plan.Multiprocessors(), result.resident_blocks or terms.divide_up(target.resident_threads, threads)
    )
    sizes = list(result.grid)
    # A block that holds one row of a table stays with that row.
    shared_out = result.grid[: len(schedule.order) - 1] if schedule.atomics.row_lengths else result.grid
    if schedule.atomics.row_lengths:
        room = _blocks_for_a_row(result, schedule, room)
    for number, blocks in enumerate(shared_out):
        if blocks != 1:
            position = ir.Position(INT32, Register.BLOCK_INDEX, number)
            piece, pieces = builders.temporary(f"piece{'XYZ'[number]}"), builders.temporary(f"pieces{'XYZ'[number]}")
            uses = {
                id(node): builders.value(piece)
                for part in body
                for node in walk(part)
                if isinstance(node, ir.Position) and node == position
            }
            stride = ir.Position(INT32, Register.GRID_SIZE, number)
            body = [
                builders.loop(piece, position, pieces, stride, builders.replaced(builders.block(body), uses).statements)
            ]
            result.extras[pieces] = blocks
            sizes[number] = terms.minimum(blocks, room)
            room = terms.maximum(terms.quotient(room, sizes[number]), 1)
    result.grid = sizes[0], sizes[1], sizes[2]
    for stage in stages:
        body = [*stage.prologue, *body, *_with_callers_launch(result, stage.epilogue)]
        result.conditions += stage.conditions
        result.changes += stage.changes
    result.body = body


def _blocks_for_a_row(result: Rewritten, schedule: Schedule, resident: plan.Term) -> plan.Term:
    """Enough to fill the device, unless each would then make too few updates to repay its copy of the row."""
    last, longest = len(schedule.order) - 1, reduce(terms.maximum, schedule.atomics.row_lengths)
    updates = terms.multiply(capped_product(result.grid[:last]), math.prod(schedule.extents))
    repaid = terms.quotient(updates, terms.multiply(longest, UPDATES_FOR_A_CELL))
    return terms.maximum(terms.minimum(terms.quotient(resident, result.grid[last]), repaid), 1)
