"""Proposes held schedules, for points whose loops walk along short rows of their own.

A block holds as many whole rows as fit. The longer the rows, the fewer of its threads have one, so the lighter their
work must be.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from translator.analysis.loops import Loop, counted_loop
from translator.ir import plan, terms
from translator.ir.device import WARP_SIZE
from translator.ir.walk import walk
from translator.tuning.model.code import instructions
from translator.tuning.model.own_rows import OwnRow, find_own_rows
from translator.tuning.model.references import References, Turn
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.schedule.schedule import (
    Candidate,
    Kind,
    Schedule,
    capped_product,
    for_each_multiprocessor,
    points_of,
)

WORD = 4
"""In bytes."""

_THREADS = 128
_HELD_BYTES = 24 << 10
_FEWEST_POINTS = 12
_TEAM_ROW, _NARROW_TEAM_ROW = 63, 700
"""A team does better with longer rows, which fill its strips. It moves narrow elements one at a time."""
_SHORTEST_READ, _SHORTEST_WRITTEN = 96, 24
"""In bytes. The plain kernel finds shorter rows in cache lines that it has loaded, and stores them in few sectors."""


def held_candidates(space: Space, start: Schedule, has_team: bool, tries_everything: bool) -> list[Candidate]:
    """The schedule's `strip` is how many elements of each array a block has room for."""
    if start.atomics.arrays:
        return []
    for number, axis in enumerate(space.variables):
        symbolic = space.symbolic()
        rows = find_own_rows(space, symbolic, axis)
        if rows and all(_walked(symbolic, row) for row in rows) and not _walks_other_rows(space, symbolic, rows):
            order = (number, *(at for at in range(len(space.axes)) if at != number))
            start = replace(start, kind=Kind.HELD, order=order, threads=(_THREADS,))
            rooms = (_HELD_BYTES, _HELD_BYTES // 2, 46 << 10) if tries_everything else (_HELD_BYTES,)
            each_bytes = sum(row.element_bytes for row in rows)
            schedules = [replace(start, strip=room // each_bytes // 16 * 16) for room in rooms]
            return [_candidate(space, symbolic, rows, schedule, has_team) for schedule in schedules]
    return []


def _candidate(
    space: Space, symbolic: Symbolic, rows: Sequence[OwnRow], schedule: Schedule, has_team: bool
) -> Candidate:
    written = [row for row in rows if row.is_written]
    widest = max(written or rows, key=lambda row: row.element_bytes)
    shortest = (_SHORTEST_WRITTEN if written else _SHORTEST_READ) // widest.element_bytes
    fewest = min(max(_work_in_rounds(symbolic), _FEWEST_POINTS), _THREADS)
    thresholds = terms.threshold(shortest, widest.length.as_term())
    thresholds += [each for row in rows for each in terms.threshold(row.length.as_term(), schedule.strip // fewest)]
    for row in [row for row in rows if row.length.as_term() not in _walked(symbolic, row)]:
        thresholds += terms.threshold(
            terms.quotient(row.length.as_term(), 2), reduce(terms.maximum, _walked(symbolic, row))
        )
    if has_team:
        is_narrow = all(row.element_bytes < WORD for row in rows)
        thresholds += terms.threshold(widest.length.as_term(), _NARROW_TEAM_ROW if is_narrow else _TEAM_ROW)
    thresholds += terms.threshold(for_each_multiprocessor(_THREADS), points_of(space))
    if len(space.axes) > 1:
        thresholds += terms.threshold(WARP_SIZE, space.axes[schedule.order[0]].count)
    return Candidate("held", space, schedule, thresholds, "the rows are short")


def _walked(symbolic: Symbolic, row: OwnRow) -> list[plan.Term]:
    """The rounds of the loops over the row that all points run. One that may end early could need far less of it."""
    nests = [
        [counted_loop(loop) for loop in use.loops]
        for use in row.places
        if use.loops and use.path[0] == Turn(id(use.loops[0]))
    ]
    counts = [[symbolic.common_rounds(loop) if loop else None for loop in nest] for nest in nests]
    known = [[count.as_term() for count in nest if count is not None] for nest in counts if None not in nest]
    return [capped_product(nest) for nest in known]


def _walks_other_rows(space: Space, symbolic: Symbolic, rows: Sequence[OwnRow]) -> bool:
    """Whether a loop would still wait for a point's own elements in global memory, in far fewer threads."""
    held = {row.array for row in rows}
    uses = [use for use in References(symbolic, space.body).all if use.loops and use.array not in held]
    return any(use.follows and (not use.indices or any(map(use.mentions, symbolic.loops))) for use in uses)


def _work_in_rounds(symbolic: Symbolic) -> int:
    """About how many instructions a point takes for each element of a row."""
    short = {id(loop.loop) for loop in symbolic.loops.values() if symbolic.values_of(loop.counter)}
    loops = [node for node in symbolic.nodes if isinstance(node, Loop) and id(node) not in short]
    inside = [node for loop in loops for node in walk(loop.body)]
    if any(node is loop for node in inside for loop in loops):
        return _THREADS
    return round(sum(instructions(node, symbolic.subject) for node in inside))


def in_a_word(row: OwnRow) -> int:
    """How many of its elements are moved together."""
    return max(WORD // row.element_bytes, 1)


def pitch_of(row: OwnRow) -> plan.Term:
    """A row of an even number of words gets one more, which keeps the threads out of each other's banks."""
    length, run = row.length.as_term(), in_a_word(row)
    is_even = terms.subtract(1, terms.minimum(plan.Apply(plan.TermOp.REMAINDER, length, 2 * run), 1))
    return terms.add(length, terms.multiply(is_even, run))


def points_held(rows: Sequence[OwnRow], schedule: Schedule) -> plan.Term:
    """It is a multiple of four, so that each block's rows start a word."""
    longest = reduce(terms.maximum, dict.fromkeys(map(pitch_of, rows)))
    return terms.minimum(terms.multiply(terms.quotient(schedule.strip // WORD, longest), WORD), schedule.threads[0])
