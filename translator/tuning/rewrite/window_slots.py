"""Prepares a block's code for a warp whose lanes each take neighbouring threads, so that they share their windows.

for (r = y; r < 20; r += 16)             for (round = 0; round < 2; round++)
    tile[r] = a[top + r];         ->         { r = y + round * 16; if (r < 20) tile[r] = a[top + r]; }
for (k = 0; k < 5; k++) ...              #pragma unroll
                                         for (k = 0; k < 5; k++) ...
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from translator.analysis.loops import CountedLoop, counted_loop
from translator.ir import nodes as ir
from translator.ir.device import WARP_SIZE
from translator.ir.query import is_remark
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import map_children
from translator.tuning import builders
from translator.tuning.model.code import has_barrier
from translator.tuning.model.shared_windows import SharedWindow, ends_of
from translator.tuning.model.speculation import speculated
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.grid import unflattened
from translator.tuning.schedule.schedule import Schedule

_WINDOW_UNROLL = 32
_MOST_FILLING_ROUNDS = 4


def with_open_window(symbolic: Symbolic, body: ir.Block, window: SharedWindow, schedule: Schedule) -> ir.Block:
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
        if loop and (filling := _in_common_rounds(symbolic, loop, window, [])):
            return filling
        return map_children(node, partial(visit, is_inside=is_inside))

    return map_children(body, partial(visit, is_inside=False))


def _in_common_rounds(
    symbolic: Symbolic, loop: CountedLoop, window: SharedWindow, tests: list[ir.Expr]
) -> ir.Stmt | None:
    """A loop that shares a few rounds out among the threads, with the `tests` of those around it moved inside."""
    start, bound, step = map(symbolic.peek, (loop.start, loop.bound, loop.step))
    ends = ends_of(symbolic, start, window.block) if start is not None and start.unknowns else None
    if not ends or bound is None or bound.constant is None or step is None or loop.counter.type is not INT32:
        return None
    stride, longest = ends_of(symbolic, step, window.block) or (0, 0)
    rounds = len(range(ends[0], bound.offset + loop.is_inclusive, stride)) if 0 < stride == longest else 0
    if not 0 < rounds <= _MOST_FILLING_ROUNDS or has_barrier(loop.loop):
        return None
    assert loop.loop.condition
    for part in (loop.start, loop.bound, loop.step):
        symbolic.of(part)
    tests, round = [*tests, loop.loop.condition], builders.temporary(f"{loop.counter.name}Round")
    real = [statement for statement in loop.loop.body.statements if not is_remark(statement)]
    inner = counted_loop(real[0]) if len(real) == 1 else None
    nested = inner and _in_common_rounds(symbolic, inner, window, tests)
    counter = ir.Declare(loop.counter, builders.plus(symbolic.closed(loop.start, {}), builders.times(round, stride)))
    work = [nested] if nested else builders.guarded(tests, loop.loop.body.statements)
    return builders.loop(round, 0, rounds, 1, [counter, *work], unroll=0)


def places_of(lane: Variable, slot: Variable, schedule: Schedule) -> list[ir.Expr]:
    """The positions in the caller's block of the thread that a lane has in one slot."""
    width, run = schedule.threads[0], schedule.run
    if schedule.goes_down:
        across, band = unflattened(builders.value(lane), [width, WARP_SIZE // width])
        return [across, builders.plus(builders.times(band, run), slot), builders.value(0)]
    first, within = builders.times(lane, run), builders.value(slot)
    if math.prod(schedule.threads) > run * WARP_SIZE:
        first = builders.plus(first, builders.times(builders.quotient(slot, run), run * WARP_SIZE))
        within = builders.remainder(slot, run)
    across, *others = unflattened(first, [schedule.threads_along(number) for number in range(3)])
    return [builders.plus(across, within), *others]


def padded_pitch(window: SharedWindow, schedule: Schedule) -> int:
    """A length for the tile's rows at which the rows that a warp reads together lie in different banks."""
    apart, multiple = (schedule.run, 1) if schedule.goes_down else (1, schedule.run)
    pitches = range(window.pitch, window.pitch + WARP_SIZE, multiple)
    is_spread = [pitch for pitch in pitches if pitch * apart % WARP_SIZE == window.block[0]]
    return is_spread[0] if is_spread else window.pitch
