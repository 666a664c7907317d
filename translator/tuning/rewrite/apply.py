"""Carries out one schedule: first the rewrites of the body, then the mapping of the space to threads."""

from __future__ import annotations

from dataclasses import replace

from translator.tuning import builders
from translator.tuning.model.space import Space
from translator.tuning.rewrite.atomics import with_combined_atomics
from translator.tuning.rewrite.mapping import map_threads
from translator.tuning.rewrite.results import Rewritten, listed
from translator.tuning.rewrite.stride_loops import UNROLLED, with_unrolled_strides
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target


def apply(space: Space, schedule: Schedule, target: Target) -> Rewritten | str:
    """The rewritten kernel, or the reason why this schedule does not suit the space."""
    changes, stages = [], []
    if loops := [axis.variable.name for axis in space.axes if axis.was_loop]:
        changes.append(f"the rounds of the grid-stride loop over {listed(loops)} run side by side")
    if not (fastest := space.axes[schedule.order[0]]).is_lanes:
        changes.append(f"neighbouring lanes take neighbouring values of {fastest.variable.name}")
    if schedule.combines_atomics:
        space, stage = with_combined_atomics(space, (*schedule.block, 1), target.table_bytes)
        stages.append(stage)
        changes += stage.changes
    if schedule.unrolls_strides and (
        unrolled := with_unrolled_strides(space.subject, builders.block(space.body), space.variables)
    ):
        space = replace(space, body=list(unrolled[0].statements))
        changes.append(UNROLLED)
    result = map_threads(space, schedule, target, stages)
    return result if isinstance(result, str) else replace(result, changes=changes + result.changes)
