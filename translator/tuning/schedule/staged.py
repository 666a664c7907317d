"""Searches for staged schedules with the cost model: for large launches, and for smaller ones.

The launch repeats the comparison with its real sizes. A variant's threshold is that its rounds of blocks take less time
than the next variant's, and less than the plain kernel would.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import NamedTuple

from translator.ir import plan, terms
from translator.ir.device import WARP_SIZE
from translator.tuning.model.nests import Nest, find_nests
from translator.tuning.model.space import Space
from translator.tuning.schedule.costs import Cost, estimate, has_unknown_length, typical_rounds
from translator.tuning.schedule.schedule import Candidate, Kind, Schedule, for_each_multiprocessor, points_of
from translator.tuning.schedule.target import Target
from translator.tuning.schedule.tiles import Tiling, is_window, long_inner_loops

_LAUNCHES = {"staged": 16_000_000, "staged_medium": 1_000_000, "staged_small": 60_000}
"""The numbers of points for which schedules are sought. One is kept only if it beats those for larger launches."""
_SHORTENING = 4
"""The smaller launches are taken to have loops that are this many times shorter, too."""
_USUAL_LAUNCH = 4_000_000
_LEAST_GAIN = 1.2
_OTHERS_TRIED = 14


class _Search:
    def __init__(self, space: Space, nests: Sequence[Nest], start: Schedule, target: Target, shortening: int) -> None:
        self._space, self._nests, self._start, self._target = space, nests, start, target
        self._shortening = shortening
        self.costs: dict[Schedule, Cost] = {}
        threads = (WARP_SIZE, 8) if len(start.order) > 1 else (256,)
        plain = Tiling(space, nests, replace(start, threads=threads, strip=8), target)
        self.plain_cost = estimate(plain, target, is_staged=False, shortening=shortening)
        self.plain_cycles = self.plain_cost.cycles(target, 64) / 256 * space.useful_share
        """For each point."""

    def counts(self, points: int) -> list[float]:
        """Likely lengths of the axes in a launch of this size."""
        known = [self._space.axes[at].limits[-1].constant for at in self._start.order]
        rest = max(points / math.prod(count for count in known if count), 1)
        return [count or rest ** (1 / known.count(None)) for count in known]

    def cost(self, schedule: Schedule) -> Cost:
        if schedule not in self.costs:
            tiling = Tiling(self._space, self._nests, schedule, self._target)
            spills = any(label.startswith(schedule.tile_text) for label in self._target.spilling)
            is_usable = tiling.tiles and not spills and not (tiling.lacks_room and schedule.strip > 1)
            self.costs[schedule] = (
                estimate(tiling, self._target, shortening=self._shortening) if is_usable else Cost(resident=0)
            )
        return self.costs[schedule]

    def in_plain_points(self, schedule: Schedule, blocks: int) -> float:
        """The points that the plain kernel gets through while one of so many blocks on a multiprocessor runs."""
        return self.cost(schedule).cycles(self._target, blocks) / self.plain_cycles

    def cycles(self, schedule: Schedule, counts: Sequence[float]) -> float:
        """For a whole launch."""
        cost = self.cost(schedule)
        if not cost.resident:
            return math.inf
        # An axis of unknown length leaves half a block empty, on average.
        along = [
            math.ceil(count / extent) if isinstance(count, int) else max(count / extent + 0.5 - 0.5 / extent, 1)
            for count, extent in zip(counts, schedule.extents, strict=True)
        ]
        blocks = math.prod(along) / self._target.multiprocessors
        return max(blocks + 0.5, 1) * cost.cycles(self._target, blocks)

    def best(self, points: int) -> Schedule | None:
        """Climbs down from a few starting points, one doubling or halving at a time."""
        cycles = partial(self.cycles, counts=self.counts(points))
        found = []
        for schedule in self._seeds():
            while cycles(better := min(_neighbours(schedule), key=cycles)) < cycles(schedule):
                schedule = better
            found.append(schedule)
        winner = min(found, key=cycles)
        return winner if cycles(winner) < math.inf else None

    def _seeds(self) -> Iterator[Schedule]:
        count = len(self._start.order)
        if count == 1:
            yield replace(self._start, tile=(1,), threads=(128,), strip=16)
            yield replace(self._start, tile=(4,), threads=(128,), run=4, strip=16)
            # With an odd run, lanes that slide a window along a tile never meet in a bank.
            yield replace(self._start, tile=(7,), threads=(128,), run=7, strip=16)
        for other in range(1, count):
            for threads, tile, run in (((16, 16), (4, 4), 4), ((32, 4), (1, 8), 1)):

                def spread(sizes: tuple[int, int], other: int = other) -> tuple[int, ...]:
                    return tuple(sizes[0] if at == 0 else sizes[1] if at == other else 1 for at in range(count))

                yield replace(
                    self._start,
                    tile=spread(tile),
                    threads=spread(threads),
                    run=run,
                    strip=8 if len(self._nests[-1].loops) < 3 else 2,
                )


def _neighbours(schedule: Schedule) -> Iterator[Schedule]:
    changed = [replace(schedule, strip=strip) for strip in (schedule.strip * 2, schedule.strip // 2)]
    changed += [replace(schedule, run=run, tile=(max(run, schedule.tile[0]), *schedule.tile[1:])) for run in (1, 2, 4)]
    changed += [replace(schedule, threads=sizes) for sizes in _resized(schedule.threads)]
    changed += [replace(schedule, tile=sizes, run=min(schedule.run, sizes[0])) for sizes in _resized(schedule.tile)]
    # The same block of points, with a thread's longer side along the lanes.
    for sizes in _resized(schedule.tile):
        threads = tuple(extent // size for extent, size in zip(schedule.extents, sizes, strict=True))
        if sizes[0] > schedule.tile[0]:
            changed.append(replace(schedule, tile=sizes, threads=threads, run=min(sizes[0], 4)))
    # With more axes there are more indices and guards, which need registers too.
    most_slots = 128 if len(schedule.order) <= 2 else 64
    for each in changed:
        is_block = math.prod(each.threads) in (64, 128, 256) and each.threads[0] >= 8
        if (
            is_block
            and each.tile[0] % each.run == 0
            and 1 <= each.strip <= 128
            and max(each.tile) <= 16
            and math.prod(each.tile) <= most_slots
        ):
            yield each


def _resized(sizes: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """With one size doubled, one halved, or both."""
    for up, down in permutations([*range(len(sizes)), None], 2):
        if down is None or sizes[down] > 1:
            yield tuple(size * 2 if at == up else size // 2 if at == down else size for at, size in enumerate(sizes))


def staged_candidates(space: Space, start: Schedule, target: Target, tries_everything: bool) -> list[Candidate]:
    """`start` gives the order of the axes and the atomics.

    Those that hold inner loops whole come first. They ask that these loops be short, and the others serve if not.
    """
    symbolic = space.symbolic()
    nests = find_nests(symbolic, space.body)
    whole = _for_nests(space, nests, start, target, tries_everything)
    long = long_inner_loops(nests)
    if not long:
        return whole.candidates
    around = tuple(dict.fromkeys(outer.loop.counter for rounds in long for outer in rounds.path[:-1]))
    inner = _for_nests(
        space, find_nests(symbolic, space.body, around), replace(start, around=around), target, tries_everything
    )
    if tries_everything or any(rounds.count.constant is None for rounds in long):
        return whole.candidates + inner.candidates
    return max(whole, inner, key=lambda found: found.speed).candidates


class _Found(NamedTuple):
    candidates: list[Candidate]
    speed: float
    """The work that the best of them does in a cycle. Two searches may assume different lengths for the same loops."""


def _for_nests(space: Space, nests: Sequence[Nest], start: Schedule, target: Target, tries_everything: bool) -> _Found:
    if not all(nest.is_regular for nest in nests):
        return _Found([], 0)
    start = replace(start, kind=Kind.STAGED)
    search = _Search(space, nests, start, target, 1)
    short = _Search(space, nests, start, target, _SHORTENING) if any(map(has_unknown_length, nests)) else search
    chosen: dict[Schedule, str] = {}
    # With no loops to share, the size of the tiles matters little, and one variant will do.
    launches = _LAUNCHES if len(nests) > 1 else {"staged": _USUAL_LAUNCH}
    for name, points in launches.items():
        own = search if name == "staged" or len(space.axes) == 1 else short
        schedule, counts = own.best(points), own.counts(points)
        rivals = [own.cycles(rival, counts) for rival in chosen]
        plain = own.plain_cycles * math.prod(counts) / target.multiprocessors
        rivals.append(math.hypot(plain, own.plain_cost.chain))
        if schedule and _LEAST_GAIN * own.cycles(schedule, counts) < min(rivals):
            chosen[schedule] = name
    if tries_everything and any(cost.resident for cost in search.costs.values()):
        ranked = sorted(search.costs, key=partial(search.cycles, counts=search.counts(_USUAL_LAUNCH)))
        shapes = {(each.tile, each.threads, each.run): each for each in reversed(ranked) if search.costs[each].resident}
        others = [*sorted(shapes.values(), key=ranked.index)[:_OTHERS_TRIED]]
        others += [replace(ranked[0], strip=strip) for strip in (ranked[0].strip * 2, ranked[0].strip // 2) if strip]
        others += filter(None, [each.best(points) for each in (search, short) for points in _LAUNCHES.values()])
        others = [each for each in others if search.cycles(each, search.counts(_USUAL_LAUNCH)) < math.inf]
        chosen = {**dict.fromkeys(others, "staged"), **chosen}
    suffix = "_inner" if start.around else ""
    candidates = [Candidate(name + suffix, space, schedule, []) for schedule, name in chosen.items()]
    if not tries_everything:
        _set_thresholds(candidates, search, short, nests, target)
    if len(nests) == 1 and candidates and all(load.size <= 4 for load in nests[0].loads):
        candidates[:0] = _for_unaligned_rows(candidates[-1], search)
    cycles = min((search.cycles(each, search.counts(_USUAL_LAUNCH)) for each in chosen), default=math.inf)
    return _Found(candidates, search.plain_cost.instructions / cycles)


def _for_unaligned_rows(usual: Candidate, search: _Search) -> list[Candidate]:
    """A transposition's stores then start and end within sectors, so they are better made in few, long pieces."""
    others = usual.schedule.extents[1:]
    turned = 1 + others.index(max(others)) if others else 0
    schedule = replace(
        usual.schedule,
        tile=tuple(4 if at in (0, turned) else 1 for at in range(len(others) + 1)),
        threads=tuple(WARP_SIZE if at == 0 else 8 if at == turned else 1 for at in range(len(others) + 1)),
        run=1,
    )
    if (
        not turned
        or usual.schedule.extents[0] >= 4 * WARP_SIZE
        or search.cycles(schedule, search.counts(1)) == math.inf
    ):
        return []
    length = usual.space.axes[schedule.order[0]].count
    thresholds = terms.threshold(3 * WARP_SIZE, length) + terms.threshold(
        1, plan.Apply(plan.TermOp.REMAINDER, length, 8)
    )
    return [Candidate("staged_wide", usual.space, schedule, usual.thresholds + thresholds, "its rows are long and odd")]


def _time_of(candidate: Candidate, usual: _Search, short: _Search, nests: Sequence[Nest]) -> plan.Term:
    """Counted in the points that the plain kernel would get through on one multiprocessor.

    What a block does only once weighs more where the loop is short. The two searches show how much that is.
    """
    schedule, cost = candidate.schedule, usual.cost(candidate.schedule)
    crowded, alone = (usual.in_plain_points(schedule, blocks) for blocks in (cost.resident, 1))
    each_wave: plan.Term = math.ceil(crowded)
    once = (short.in_plain_points(schedule, cost.resident) - crowded) / (_SHORTENING - 1)
    if once > crowded / 100:
        nest = next(filter(has_unknown_length, nests))
        loop = nest.loops[0]
        spread = terms.quotient(math.ceil(once * typical_rounds(nest, loop)), loop.count.as_term())
        each_wave = terms.add(spread, math.ceil(max(crowded - once, 0)))
    waves = terms.divide_up(candidate.blocks, plan.Multiprocessors())
    time = terms.add(terms.multiply(waves, each_wave), math.ceil(max(alone - crowded, 0) / 2))
    return _not_below(time, max(alone, cost.chain / usual.plain_cycles))


def _set_thresholds(
    candidates: list[Candidate], search: _Search, short: _Search, nests: Sequence[Nest], target: Target
) -> None:
    in_loops = [load for nest in nests[1:] for load in nest.loads if any(each.rounds for each in load.coordinates)]
    times = [_time_of(candidate, search, short, nests) for candidate in candidates]
    for number, candidate in enumerate(candidates):
        cost, schedule = search.costs[candidate.schedule], candidate.schedule
        is_line = len(candidate.space.axes) == 1
        gains_little = 2 * cost.cycles(target, cost.resident) > search.plain_cycles * math.prod(schedule.extents)
        for nest in nests[1:]:
            for rounds in nest.loops:
                least = 3 if is_window(nest, rounds) else 16 if is_line and not rounds.outer else 8
                if len(nest.loops) == 1:
                    # Windows that lie further apart must be longer before they overlap as much.
                    least *= max((each.step for load in nest.loads for each in load.coordinates), default=1)
                # A strip that is partly empty costs as much to fill as a whole one.
                least = max(least, schedule.strip * 3 // 4) if gains_little and not rounds.outer else least
                candidate.thresholds += terms.threshold(least, rounds.count.as_term()) if rounds.count.atoms else []
        if is_line:
            # A line of points shares little, which does not make up for idle multiprocessors.
            candidate.thresholds += terms.threshold(plan.Multiprocessors(), candidate.blocks)
        if is_line and schedule.tile == (1,) and not any(each.axis for load in in_loops for each in load.coordinates):
            # It only hides the wait for loads that all points share, as enough threads do by themselves.
            candidate.thresholds += terms.threshold(points_of(candidate.space), for_each_multiprocessor(1024))
        if len(nests) == 1:
            # Rows that are much shorter than a tile lie close together, so turning them round gains nothing.
            for at, extent in zip(schedule.order, schedule.extents, strict=True):
                candidate.thresholds += terms.threshold(min(extent // 2, 12), candidate.space.axes[at].count)
        # So short a launch is mostly spent in fetching its code, of which the plain kernel has far less.
        candidate.thresholds += terms.threshold(for_each_multiprocessor(64), points_of(candidate.space))
        share = terms.quotient(points_of(candidate.space), plan.Multiprocessors())
        alone = max(search.plain_cost.cycles(target, 1), search.plain_cost.chain)
        plain = _not_below(share, alone / search.plain_cycles)
        for rival in (*times[number + 1 :], plain):
            candidate.thresholds += terms.threshold(times[number], rival)


def _not_below(time: plan.Term, alone: float) -> plan.Term:
    """However few the points, a launch takes as long as one block alone, or one warp's chain of instructions."""
    return terms.maximum(time, math.ceil(alone))
