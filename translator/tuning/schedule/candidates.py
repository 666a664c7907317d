"""Proposes the schedules that are worth having for a space, best first.

c[i] = a[i] + b[i]    ->    4 neighbours to a thread, in packs; or 4 points to a thread, one access each
"""

from __future__ import annotations

from dataclasses import replace

from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.tuning.model.atomics import sort_atomics
from translator.tuning.model.interior import Interior
from translator.tuning.model.space import Space
from translator.tuning.schedule.profile import Profile
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target


def candidates(space: Space, target: Target) -> tuple[list[Schedule], list[str]]:
    """Also returns what was ruled out, and why."""
    atomics = sort_atomics(space.symbolic(), space.body)
    profile = Profile(space, Interior(space).body, atomics.combinable)
    combines = bool(atomics.combinable)
    gains_untiled = combines or not profile.axes[0].is_lanes or any(axis.was_loop for axis in space.axes)
    order = tuple(space.axes.index(axis) for axis in profile.axes)
    schedules = [
        replace(schedule, order=order, combines_atomics=combines, unrolls_strides=gains_untiled)
        for schedule in _tilings(profile, target)
        if gains_untiled or schedule.is_packed or schedule.tile != (1, 1)
    ]
    reasons = [
        f"atomics on '{array.name}' are not combined, because a thread's floating-point additions keep their order"
        for array in atomics.in_order
    ]
    if profile.is_irregular:
        reasons.append("threads are not merged, because each has loops of its own length or local arrays")
    return schedules, reasons


def _tilings(profile: Profile, target: Target) -> list[Schedule]:
    """Best first. Each later one asks less of a launch."""
    single = Schedule("mapped", (1, 1), (128, 1) if profile.slow is None else (32, 4), 128)
    if profile.is_irregular or 4 * profile.size > target.most_nodes:
        return [single]
    if not profile.long_loops:
        return [
            *_packed(profile, target),
            single if profile.is_sparse() else _spread(profile, target, least_threads=32),
        ]
    if profile.slow and profile.is_shared(profile.fast, profile.slow) and profile.is_shared(profile.slow, profile.fast):
        tile = (4, _affordable(profile, target, 4, points=4))
        return [Schedule("packed", tile, (16, 8), 96, is_packed=True), Schedule("tiled", tile, (16, 8), 256), single]
    if profile.walks_rows():
        return [Schedule("packed", (1, 1), (32, 1), 16, is_packed=True), single]
    spread = [_spread(profile, target, least_threads=1024)] if profile.is_shared(profile.slow or profile.fast) else []
    # Packs that every thread shares gain little, so they only come with sums that are kept in registers.
    accumulates = any(use.writes and use.loops for use in profile.references)
    packed = [replace(single, name="packed", is_packed=True)] if accumulates else []
    return [*spread, *packed, single]


def _spread(profile: Profile, target: Target, least_threads: int) -> Schedule:
    if profile.slow is None:
        is_narrow = (
            bool(profile.along(profile.fast))
            and _points_to_pack(profile, target, profile.fast) > 4
            and not profile.long_loops
        )
        return Schedule(
            "tiled", (_affordable(profile, target, 8 if is_narrow else 4, points=1), 1), (256, 1), least_threads
        )
    return Schedule("tiled", (1, 4), (8, 32) if profile.along(profile.slow) else (32, 8), least_threads)


def _packed(profile: Profile, target: Target) -> list[Schedule]:
    if not profile.along(profile.fast):
        return []
    width = _affordable(profile, target, _points_to_pack(profile, target, profile.fast), points=1)
    if profile.slow is None:
        tile, block = (width, 1), (256, 1)
    elif profile.along(profile.slow):
        tile, block = (
            (min(width, 4), _affordable(profile, target, min(_points_to_pack(profile, target, profile.slow), 4), 4)),
            (8, 16),
        )
    elif profile.rereads_rows():
        tile, block = (min(width, 8), _affordable(profile, target, 2, min(width, 8))), (16, 8)
    else:
        tile, block = (width, 1), (16, 8)
    return [Schedule("packed", tile, block, 256, is_packed=True)]


def _points_to_pack(profile: Profile, target: Target, axis: Variable) -> int:
    """Enough for the narrowest array to fill the widest access."""
    steps = [layout_of(use.node.type).size * (use.stride(axis) or 1) for use in profile.along(axis)]
    points = target.widest_access // min(min(step & -step for step in steps), target.widest_access)
    while points > 1 and points * max(steps) > target.most_row_bytes:
        points //= 2
    return points


def _affordable(profile: Profile, target: Target, size: int, points: int) -> int:
    while size > 1 and size * points * profile.size > target.most_nodes:
        size //= 2
    return size
