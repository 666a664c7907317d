"""Gathers the schedules that are worth having for a kernel, in the order in which a launch should try them.

no long loop                         pointwise, and staged for wide stencils and transposes
a loop whose loads points share      staged, and a team for launches of few points
a loop over each point's own data    held for short rows, and teams
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.loops import Loop, counted_loop, jumps_out
from translator.ir import nodes as ir
from translator.tuning.model.atomics import cells_needed, sort_atomics
from translator.tuning.model.idle_rounds import with_idle_rounds
from translator.tuning.model.loop_axes import with_fused_axes
from translator.tuning.model.loop_forms import head_of
from translator.tuning.model.nests import Load, Nest, find_nests
from translator.tuning.model.references import References
from translator.tuning.model.space import Space
from translator.tuning.model.views import Views
from translator.tuning.schedule.costs import typical_rounds
from translator.tuning.schedule.held import held_candidates
from translator.tuning.schedule.pointwise import pointwise_candidates
from translator.tuning.schedule.profile import Profile
from translator.tuning.schedule.schedule import Candidate, Kind, Schedule
from translator.tuning.schedule.staged import staged_candidates
from translator.tuning.schedule.table_rows import table_row_candidates
from translator.tuning.schedule.target import Target
from translator.tuning.schedule.teams import team_candidates

_SMALL_TABLE = 1024
_WIDE_STENCIL = 80
"""The bytes loaded for each point from which shared memory does better than registers alone."""


def candidates(views: Views, target: Target, tries_everything: bool = False) -> list[Candidate]:
    """With `tries_everything`, many more are proposed, for timing."""
    found: list[Candidate] = []
    spaces = [space for space in (views.rounds, views.split, views.plain) if space]
    for space in spaces:
        kinds = {Kind.POINTWISE}
        # Shared memory and teams need the axes that a division hides, and one set of either is enough.
        if space is not views.plain or not views.split:
            kinds |= {Kind.STAGED, Kind.TEAM} - {each.schedule.kind for each in found}
        if views.rounds and space is not views.rounds and not Profile(views.rounds, ()).has_long_loops and found:
            continue  # The rounds are threads already.
        own = _for_space(space, kinds, target, tries_everything)
        if space is views.plain and found and not tries_everything:
            # The other views serve large launches of the usual shapes, so one general fallback will do.
            pointwise = [each for each in own if each.schedule.kind is Kind.POINTWISE]
            own = [each for each in own if each not in pointwise[:-1] or views.split]
        for candidate in own:
            candidate.name += f"_{space.name}" if space.name and space is not spaces[-1] else ""
        found += own
    return _with_table_rows(found, views.split or views.plain, target)


def _with_table_rows(found: list[Candidate], space: Space, target: Target) -> list[Candidate]:
    has_tables = any(each.schedule.atomics.in_tables for each in found)
    return table_row_candidates(space, target) + found if has_tables else found


def _for_space(space: Space, kinds: set[Kind], target: Target, tries_everything: bool) -> list[Candidate]:
    atomics = sort_atomics(space.symbolic(), space.body, space.thread_axes)
    profile = Profile(space, atomics.arrays)
    start = Schedule(Kind.POINTWISE, profile.order, (1,), (1,), atomics=atomics)
    fused = with_fused_axes(space)
    flat = Profile(fused, atomics.arrays) if fused else profile
    pointwise = pointwise_candidates(fused or space, flat, replace(start, order=flat.order), target, tries_everything)
    for candidate in pointwise:
        candidate.schedule = replace(candidate.schedule, unrolls_strides=profile.has_long_loops or profile.is_irregular)

    pointwise += _for_long_tables(pointwise[-1]) if pointwise else []

    nests = find_nests(space.symbolic(), space.body)
    is_shared = _shares_loads(space, nests[1:])
    has_loops = profile.has_long_loops or profile.is_irregular
    teams = (
        team_candidates(space, start, target, is_shared, tries_everything) if Kind.TEAM in kinds and has_loops else []
    )
    staged = []
    if Kind.STAGED in kinds and (tries_everything or is_shared or not teams):
        # Fewer, longer axes leave fewer ragged tiles.
        whole, whole_profile = (fused, flat) if fused and not fused.long_rows else (space, profile)
        staged = staged_candidates(whole, replace(start, order=whole_profile.order_by_stores), target, tries_everything)
    # A team takes a line of points with loops of their own lengths as they are.
    if Kind.STAGED in kinds and not all(nest.is_regular for nest in nests) and (len(space.axes) > 1 or not teams):
        regular = with_idle_rounds(space)
        order = Profile(regular, atomics.arrays).order_by_stores
        staged = staged_candidates(regular, replace(start, order=order), target, tries_everything)
    if not has_loops:
        return _without_long_loops(profile, nests, staged, pointwise, tries_everything)
    if Kind.TEAM in kinds and not is_shared:
        teams[:0] = held_candidates(
            fused if fused and not fused.long_rows else space,
            start,
            bool(teams),
            tries_everything,
        )
    return (teams + staged if len(space.axes) == 1 else staged + teams) + pointwise


def _without_long_loops(
    profile: Profile, nests: Sequence[Nest], staged: list[Candidate], pointwise: list[Candidate], tries_everything: bool
) -> list[Candidate]:
    """Shared memory pays for windows that are too large for registers, and for turning rows into columns."""
    if tries_everything:
        return staged + pointwise
    loaded = sum(
        load.size * math.prod(typical_rounds(nest, rounds) for rounds in load.within.path)
        for nest in nests
        for load in nest.loads
        if load.within
    )
    packed = [each for each in pointwise if each.schedule.is_packed or each.schedule.kind is Kind.COPIED]
    others = [each for each in pointwise if each not in packed]
    is_window = any(len(nest.loops) > 1 for nest in nests)
    if is_window and loaded >= _WIDE_STENCIL:
        return staged + (others if staged else pointwise)
    is_turned = profile.transposes()
    if is_turned and any(load.size > 4 for load in nests[0].loads):
        return staged + packed + others  # A thread can turn only small elements round in its registers.
    # Where the model knows a small window's rows, a thread's points share them in registers.
    return packed + (staged if is_turned or (is_window and not profile.loops_over_rows()) else []) + others


def _for_long_tables(usual: Candidate) -> list[Candidate]:
    """The same, for arrays of atomics that may not fit in shared memory."""
    symbolic, atomics = usual.space.symbolic(), usual.schedule.atomics
    references = References(symbolic, usual.space.body)
    if all(cells_needed(symbolic, references.to(array)) <= _SMALL_TABLE for array in atomics.in_tables):
        return []
    schedule = replace(usual.schedule, atomics=atomics._replace(may_be_longer=True))
    return [replace(usual, name=f"{usual.name}_long", schedule=schedule)]


def _shares_loads(space: Space, nests: Sequence[Nest]) -> bool:
    """Whether the points' loops load elements that other points load too, and none of their own in each round."""
    symbolic = space.symbolic()
    counters = [counter for counter in symbolic.loops if not symbolic.values_of(counter)]
    # An array that is updated in place has no Loads.
    has_own = any(
        use.writes and not use.atomic and any(map(use.mentions, counters))
        for use in References(symbolic, space.body).all
    )
    streamed = [_is_streamed(space, nest, load) for nest in nests for load in nest.loads]
    return bool(nests) and not has_own and not any(streamed)


def _is_streamed(space: Space, nest: Nest, load: Load) -> bool:
    """Whether each point and round loads an element of its own, so that there is nothing to share."""
    axes = {each.axis for each in load.coordinates if not each.rounds}
    return axes >= set(space.variables) and any(each.rounds is nest.loops[0] for each in load.coordinates)


def why_no_candidate(space: Space) -> str:
    profile = Profile(space, ())
    nodes = space.symbolic().nodes
    uncounted = [node for node in nodes if isinstance(node, Loop) and not counted_loop(node)]
    heads = [head_of(loop) for loop in uncounted if not jumps_out(loop.body)]
    if any(head and head.direction < 0 for head in heads):
        return "it has a loop that counts down between ends that the launch does not know"
    if uncounted:
        return "it has a loop that can end early, or whose form does not show how many rounds it has"
    if any(isinstance(node, ir.Allocate) for node in nodes):
        return "each thread works in local arrays"
    if profile.is_irregular or profile.has_long_loops:
        return "no way was found to share its loops or their loads that is expected to be faster"
    if profile.is_sparse():
        return "neighbouring threads touch elements that lie apart, so more for each would only crowd the cache"
    return "its body is too long to repeat"
