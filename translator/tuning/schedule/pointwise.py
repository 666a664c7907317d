"""Proposes pointwise schedules, for bodies that are bound by memory and have no long loops.

c[i] = a[i] + b[i]    ->    4 neighbours to a thread, in wide accesses; or else 4 points to a thread, one access each
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from translator.ir import terms
from translator.ir.device import WARP_SIZE
from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.tuning.model.references import Reference, References, Turn
from translator.tuning.model.space import Space
from translator.tuning.model.whole_elements import find_stretches
from translator.tuning.schedule.profile import Profile
from translator.tuning.schedule.schedule import (
    SKEWED_RUN,
    Candidate,
    Kind,
    Schedule,
    for_each_multiprocessor,
    points_of,
)
from translator.tuning.schedule.target import Target

_MANY_BYTES = 48
_MANY_INSTRUCTIONS = 250
_MOST_NARROW_LOADED, _MOST_NARROW_STORED = 48, 24
"""In bytes, of one array's row in one thread."""
_LIGHT_NODES = 250
_SKEWED_ROW = 512
"""The first and last warps of a skewed row take a slow path, so shorter rows gain nothing."""
_MOST_COLUMNS = 640
"""For each multiprocessor."""
_MOST_COPIED_BYTES = 160
"""For each point."""


def pointwise_candidates(
    space: Space, profile: Profile, start: Schedule, target: Target, tries_everything: bool
) -> list[Candidate]:
    """Best first. Each later one asks less of a launch."""
    has_more_threads = any(axis.was_loop for axis in space.axes)

    def candidate(name: str, tile: tuple[int, int], threads: tuple[int, int], least_threads: int) -> Candidate:
        if start.atomics.in_tables:
            threads = (512, 1) if threads[1] == 1 else (32, 16)  # Larger blocks need fewer tables.
        schedule = replace(start, tile=tile, threads=threads)
        if name == "packed":
            schedule = replace(schedule, run=tile[0], is_packed=True)
        if space.name == "rounds":
            least_threads = 2  # The plain kernel has far fewer still.
        thresholds = terms.threshold(for_each_multiprocessor(least_threads * math.prod(tile)), points_of(space))
        for at, extent in zip(start.order, schedule.extents if len(start.order) > 1 else (), strict=False):
            least = extent // 2
            if has_more_threads:
                # Idle warps are a small loss beside the few threads that run a loop's rounds in the plain kernel.
                least = min(least, 16) if at == start.order[0] or name != "mapped" else 1
            thresholds += terms.threshold(least, space.axes[at].count) if least > 1 else []
        return Candidate(name, space, schedule, thresholds)

    single = candidate("mapped", (1, 1), (128, 1) if profile.slow is None else (32, 4), 128)
    # With loops, only the accesses inside them count, and undoing a division saves next to nothing.
    has_loops = profile.is_irregular or profile.has_long_loops
    is_large = 4 * profile.size > target.most_nodes
    is_in_loops = has_loops or (is_large and any(use.loops for use in profile.references))
    coalesces = profile.coalesces_loops() if is_in_loops else bool(profile.along(profile.fast))
    is_turned = not profile.axes[0].is_lanes and coalesces
    gains_untiled = (
        bool(start.atomics.arrays) or is_turned or has_more_threads or (bool(space.changes) and not is_in_loops)
    )
    last_resort = [single] if gains_untiled else []
    if has_loops:
        return _ahead(space, profile, start) + last_resort
    if is_large:
        return last_resort
    # A plain kernel with many loads in flight is near its best already, unless the launch is very large.
    # So is one that is bound by its arithmetic.
    is_busy = profile.loaded_bytes() >= _MANY_BYTES or profile.instructions >= _MANY_INSTRUCTIONS
    scale = 20 if is_busy and not gains_untiled else 1
    packed = [candidate("packed", *_packed(profile, target), 256 * scale)] if _is_worth_packing(profile) else []
    if packed and tries_everything:
        (width, height), threads = _packed(profile, target)
        packed += [candidate("packed", (width // part, height), threads, 256) for part in (2, 4) if width >= 2 * part]
    if packed and _suits_skewing(profile, target):
        packed.append(_skewed(candidate("packed", (SKEWED_RUN, 1), (64, SKEWED_RUN), 256 * scale), profile))
    tiled = candidate("tiled", *_spread(profile, target), 192 * scale)
    unpacked = last_resort if profile.is_sparse() else [tiled]
    if profile.axes[0].was_loop and profile.slow and not (profile.is_sparse() or profile.transposes()):
        unpacked.append(single)  # A few long rows fill no tile, and the plain kernel has very few threads for them.
    return _copied(space, start) + packed + unpacked


def _ahead(space: Space, profile: Profile, start: Schedule) -> list[Candidate]:
    """For light loops down columns, of which there are too many for teams and too few to keep the memory busy."""
    symbolic = space.symbolic()
    in_loops = [use for use in References(symbolic, space.body).all if use.loops and use.reads]
    streamed = [
        use
        for use in in_loops
        if use.path[-1] == Turn(id(use.loops[-1]))
        and all(map(use.mentions, space.variables))
        and any(map(use.mentions, symbolic.loops))
    ]
    loops = [loop for loop in symbolic.loops.values() if any(use.loops == (loop.loop,) for use in streamed)]
    rounds = [symbolic.common_rounds(loop) for loop in loops]
    is_light = all(len(use.loops) == 1 for use in in_loops) and profile.size <= _LIGHT_NODES * len(loops)
    walks_columns = all(use.stride(profile.fast) == 1 and use.array not in space.subject.written for use in streamed)
    # With narrow integers, the compiler moves each load back down to its use.
    is_narrow = any(layout_of(use.node.type).size < 4 for use in streamed)
    if not loops or not is_light or not walks_columns or is_narrow or start.atomics.arrays or None in rounds:
        return []
    loaded = sum(max(layout_of(load.type).size, 4) for load in dict.fromkeys(use.node for use in in_loops))
    strip = 32 if loaded <= 8 * len(loops) else 16 if loaded <= 20 * len(loops) else 8
    thresholds = terms.threshold(points_of(space), for_each_multiprocessor(_MOST_COLUMNS))
    thresholds += [
        each for count in rounds if count is not None for each in terms.threshold(3 * strip, count.as_term())
    ]
    thresholds += terms.threshold(WARP_SIZE, profile.axes[0].count)
    schedule = replace(start, threads=(2 * WARP_SIZE,), strip=strip)
    return [Candidate("ahead", space, schedule, thresholds, "the columns are long and not very many")]


def _copied(space: Space, start: Schedule) -> list[Candidate]:
    """For stores to structs that are larger than the widest access, and no multiple of it."""
    stretches = find_stretches(space, space.symbolic())
    is_scattered = any(each.is_written and each.element_bytes > 16 and each.element_bytes % 16 for each in stretches)
    if not is_scattered or start.atomics.arrays or sum(each.element_bytes for each in stretches) > _MOST_COPIED_BYTES:
        return []
    thresholds = terms.threshold(for_each_multiprocessor(1024), points_of(space))
    return [Candidate("copied", space, replace(start, kind=Kind.COPIED, threads=(128,)), thresholds)]


def _spread(profile: Profile, target: Target) -> tuple[tuple[int, int], tuple[int, int]]:
    is_narrow = bool(profile.along(profile.fast)) and _points_to_pack(profile, target, profile.fast) > 4
    if profile.slow is None:
        return (_affordable(profile, target, 8 if is_narrow else 4), 1), (256, 1)
    if profile.transposes():
        return (1, 4), (8, 32)
    # Unaligned rows share a sector at each end of a block's piece, so the pieces are long.
    if is_narrow or profile.loops_over_rows():
        return (1, _affordable(profile, target, 8)), (128, 1)
    return (1, _affordable(profile, target, 4)), (128, 2)


def _packed(profile: Profile, target: Target) -> tuple[tuple[int, int], tuple[int, int]]:
    width = _affordable(profile, target, _points_to_pack(profile, target, profile.fast))
    if profile.slow is None:
        return (width, 1), (256, 1)
    if profile.transposes():
        height = min(_points_to_pack(profile, target, profile.slow), 4)
        return (min(width, 4), _affordable(profile, target, height, beside=4)), (8, 16)
    if profile.rereads_rows():
        return (min(width, 8), _affordable(profile, target, 2, beside=min(width, 8))), (16, 8)
    return (width, 1), (16, 8)


def _skewed(packed: Candidate, profile: Profile) -> Candidate:
    thresholds = packed.thresholds + terms.threshold(_SKEWED_ROW, profile.axes[0].count)
    return Candidate("packed_skewed", packed.space, replace(packed.schedule, is_skewed=True), thresholds)


def _suits_skewing(profile: Profile, target: Target) -> bool:
    """Whether packs need aligned rows, and each point keeps to one row."""
    keeps_to_a_row = profile.slow is not None and not profile.transposes() and not profile.rereads_rows()
    return keeps_to_a_row and _points_to_pack(profile, target, profile.fast) > 1


def _points_to_pack(profile: Profile, target: Target, axis: Variable) -> int:
    """Enough for the narrowest array to fill the widest access."""
    steps = _steps(profile.along(axis), axis)
    points = target.widest_access // min(min(step & -step for step in steps), target.widest_access)
    most = target.most_row_bytes if min(steps) <= target.widest_access else 2 * target.most_row_bytes
    while points > 1 and points * max(steps) > most:
        points //= 2
    # Long gaps between lanes are slow, in stores above all. Four points already fill a word with the narrowest.
    stored = max(_steps([use for use in profile.along(axis) if use.writes], axis), default=0)
    while points > 4 and (points * max(steps) > _MOST_NARROW_LOADED or points * stored > _MOST_NARROW_STORED):
        points //= 2
    return points


def _steps(uses: Sequence[Reference], axis: Variable) -> list[int]:
    """In bytes, from one point to the next."""
    return [layout_of(use.node.type).size * abs(use.stride(axis) or 1) for use in uses]


def _is_worth_packing(profile: Profile) -> bool:
    """Triples of words are stored faster singly than 48 bytes to a thread."""
    uses = profile.along(profile.fast)
    is_triples = set(_steps(uses, profile.fast)) == {12} and any(use.writes for use in uses)
    return bool(uses) and not is_triples


def _affordable(profile: Profile, target: Target, points: int, beside: int = 1) -> int:
    """At most this many points, or fewer if the code for them would be too long."""
    while points > 1 and points * beside * profile.size > target.most_nodes:
        points //= 2
    return points
