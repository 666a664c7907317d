"""Proposes schedules for atomics on a table that is too large for a block, but whose row an axis or a loop picks.

for (angle = 0; angle < n; angle++)                     each block takes one angle and many points,
    atomicAdd(&votes[angle * bins + distance], 1);      and holds that angle's row of votes
"""

from __future__ import annotations

from dataclasses import replace

from translator.ir import terms
from translator.ir.layout import layout_of
from translator.tuning.model.atomics import row_length, sort_atomics
from translator.tuning.model.loop_axes import with_loops_as_axes
from translator.tuning.model.references import References
from translator.tuning.model.space import Space
from translator.tuning.schedule.profile import Profile
from translator.tuning.schedule.schedule import (
    Candidate,
    Kind,
    Schedule,
    capped_product,
    for_each_multiprocessor,
    points_of,
)
from translator.tuning.schedule.target import Target

UPDATES_FOR_A_CELL = 2
"""A block that makes fewer updates than this spends longer on clearing and publishing its row."""

_PACKED_RUN = 8
_FEWEST_UPDATES = 4096
"""For each multiprocessor, and for each row."""


def table_row_candidates(plain: Space, target: Target) -> list[Candidate]:
    found = _for_space(plain, target)
    rounds = None if found else with_loops_as_axes(plain)
    return _for_space(rounds, target) if rounds else found


def _for_space(space: Space, target: Target) -> list[Candidate]:
    symbolic = space.symbolic()
    atomics = sort_atomics(symbolic, space.body, space.thread_axes)
    profile = Profile(space, atomics.arrays)
    if not atomics.in_tables or len(space.axes) not in (2, 3) or profile.has_long_loops or profile.is_irregular:
        return []
    references = References(symbolic, space.body, atomics.in_tables)
    for number, axis in enumerate(space.axes):
        lengths = [row_length(symbolic, references.to(array), axis.variable) for array in atomics.in_tables]
        rows = tuple(length.as_term() for length in lengths if length is not None)
        if len(rows) < len(lengths):
            continue
        order = (*(at for at in profile.order if at != number), number)
        tile, threads = ((4, 1), (512, 1)) if len(order) == 2 else ((1, 4), (32, 16))
        schedule = Schedule(Kind.POINTWISE, order, tile, threads, atomics=atomics._replace(row_lengths=rows))
        updates = capped_product([space.axes[at].count for at in order[:-1]])
        thresholds = terms.threshold(for_each_multiprocessor(_FEWEST_UPDATES), points_of(space))
        thresholds += terms.threshold(_FEWEST_UPDATES, updates)
        # A table that fits whole is better served by the schedules that also load their data in packs.
        cells = target.table_bytes // sum(
            layout_of(references.to(array)[0].node.type).size for array in atomics.in_tables
        )
        thresholds += terms.threshold(cells, terms.multiply(rows[0], axis.count))
        for length in rows:
            thresholds += terms.threshold(terms.multiply(length, UPDATES_FOR_A_CELL), updates)
        single = Candidate("table_rows", space, schedule, thresholds, "each row of the table gets many updates")
        if len(order) > 2 or not profile.along(space.axes[order[0]].variable):
            return [single]
        packed = replace(schedule, tile=(_PACKED_RUN, 1), run=_PACKED_RUN, is_packed=True)
        return [replace(single, name="table_rows_packed", schedule=packed), single]
    return []
