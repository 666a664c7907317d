"""Proposes team schedules, in which a block works through the loops of a few points together.

A team pays in two cases. If each point walks along a row of its own, the plain kernel's loads are not coalesced, and a
team's are. And if there are too few points to fill the device, a team finds parallel work in the rounds of their loops.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain

from translator.analysis.loops import Loop
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.device import WARP_SIZE
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.code import forks, instructions, used_names
from translator.tuning.model.fold_shapes import own_terms, ranges_follow_on, row_pitches, walks_rows
from translator.tuning.model.folds import Fold, find_folds
from translator.tuning.model.references import References
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import is_read_only, trend
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.schedule.schedule import Candidate, Kind, Schedule, for_each_multiprocessor, points_of
from translator.tuning.schedule.target import Target
from translator.tuning.schedule.tiles import schedule_table_bytes

_THREADS = 256
_JOINED_POINTS = 128
_TILED_RUN = 4
_SHORTEST_ROWS = {1: 72, 2: 48, 4: 24, 8: 20, 16: 12}
"""By the size of an element. A plain row's time grows with the square of its length, and a team's in steps."""
_TERM_BYTES = 38 << 10
_HEAVY_ROUND = 24
_HEAVY_FOLD = 8
"""In instructions."""

# These count the points for each multiprocessor.
_FEW_POINTS = 64
"""With more, the plain kernel's coalesced loads keep the memory busy enough that narrow teams do not pay."""
_FEW_COLUMNS = 160
_FEW_GATHERING_COLUMNS = 512
_FEW_HEAVY_POINTS = 256
_FEW_TILED_POINTS = 1024
_FEW_ROWS = 32
"""With so few, a strip must be longer, since its loads are all that the block has in flight."""


def team_candidates(
    space: Space, start: Schedule, target: Target, is_shared: bool, tries_everything: bool
) -> list[Candidate]:
    """`is_shared` says that the points share their loads, so that a team only pays if there are few of them."""
    symbolic = space.symbolic()
    folds = find_folds(symbolic, space.body, start.atomics.arrays)
    rounds = [_likely_rounds(space, symbolic, fold) for fold in folds]
    if not folds or None in rounds or _leaves_heavy_loops(symbolic, folds):
        return []
    longest = reduce(terms.maximum, [count for count in rounds if count is not None])
    teams = _Teams(space, symbolic, folds, replace(start, kind=Kind.TEAM), longest, target)
    if tries_everything:
        return teams.joined(tries_everything) + teams.tiled(is_shared) + teams.of_every_shape()
    first = space.axes[start.order[0]].variable
    if is_shared or not any(walks_rows(symbolic, fold, first) for fold in folds):
        return teams.tiled(is_shared) + teams.for_few_points(is_shared)
    joined = teams.joined(tries_everything)
    found = [*joined, teams.for_long_rows()] if joined else teams.for_rows()
    # Rows that start close together overlap, and the plain kernel finds them in the cache.
    if pitches := [pitch for fold in folds for pitch in row_pitches(symbolic, fold, first)]:
        for candidate in found:
            candidate.thresholds += terms.threshold(_shortest_row(symbolic, folds), reduce(terms.maximum, pitches))
    return found


class _Teams:
    """`longest` is the likely number of rounds of the longest loop."""

    def __init__(
        self, space: Space, symbolic: Symbolic, folds: list[Fold], start: Schedule, longest: plan.Term, target: Target
    ) -> None:
        self._space, self._symbolic, self._folds, self._start, self._longest = space, symbolic, folds, start, longest
        self._first, self._points = space.axes[start.order[0]], points_of(space)
        self._ordered = [fold for fold in folds if fold.serial]
        self._room = _TERM_BYTES - schedule_table_bytes(start, target)
        self._area = min(_area(symbolic, fold, self._room // (len(self._ordered) or 1)) for fold in folds)
        if len(folds) > 1 and self._ordered:
            self._area = min(self._area, 8 * _THREADS)

    def _team(
        self,
        name: str,
        shape: tuple[int, int],
        occasion: str,
        *thresholds: list[plan.Condition],
        threads: int = _THREADS,
    ) -> Candidate:
        """`shape` is the points and the rounds of a strip."""
        points, strip = shape
        schedule = replace(self._start, tile=(points,), threads=(min(threads, points * strip),), strip=strip)
        fills_block = terms.threshold(points // 2, self._first.count) if len(self._space.axes) > 1 else []
        return Candidate(name, self._space, schedule, [*fills_block, *chain(*thresholds)], occasion)

    def _rounds_from(self, least: int) -> list[plan.Condition]:
        return terms.threshold(least, self._longest)

    def _points_up_to(self, most: int) -> list[plan.Condition]:
        return terms.threshold(self._points, for_each_multiprocessor(most))

    def joined(self, tries_everything: bool) -> list[Candidate]:
        """For short ranges that follow one another."""
        apart = find_folds(self._symbolic, self._space.body, self._start.atomics.arrays, are_joined=True)
        if len(apart) < len(self._folds) or not all(
            ranges_follow_on(self._symbolic, fold, self._first.variable) for fold in apart
        ):
            return []
        passed = sum(layout_of(term.type).size for fold in apart for term in fold.terms)
        cells = 1 << max(min(self._room // (_JOINED_POINTS * passed), 8), 1).bit_length() - 1
        sizes = (_JOINED_POINTS, 64, 256) if tries_everything else (_JOINED_POINTS,)
        is_short = self._rounds_from(6) + terms.threshold(self._longest, 200)
        is_many = terms.threshold(for_each_multiprocessor(512), self._points)
        teams = [
            self._team(
                "team_joined", (points, points * cells), "the loops are short", is_short, is_many, threads=points
            )
            for points in sizes
        ]
        return [replace(each, schedule=replace(each.schedule, joins_ranges=True)) for each in teams]

    def tiled(self, is_shared: bool) -> list[Candidate]:
        """Four points to a worker: for all pairs, which then share their loads, and for columns of narrow elements."""
        symbolic, body = self._symbolic, self._space.body
        if not all(_only_gathers(symbolic, fold, body) for fold in self._folds):
            return []
        if is_shared:
            # A point's own row, which an inner loop goes along, is better held by a staged schedule.
            has_rows = any(map(_has_loops, self._folds))
            is_few = self._points_up_to(_FEW_HEAVY_POINTS if has_rows else _FEW_TILED_POINTS)
            # Beside slow arithmetic the loads count for little, so no launch is better off with staging them.
            if not has_rows and any(_is_heavy(symbolic, fold) for fold in self._folds):
                is_few = []
            return [self._tiled_team("team_tiled", 16, 1, is_few)]
        uses = [use for use in References(symbolic, body).all if use.loops and use.stride(self._first.variable) == 1]
        if not any(layout_of(use.node.type).size < 4 for use in uses):
            return []
        packed = self._tiled_team("team_packed", 128, 8, [])
        packed.schedule = replace(packed.schedule, is_packed=True)
        return [packed, self._tiled_team("team_tiled", 64, 4, self._points_up_to(_FEW_TILED_POINTS))]

    def _tiled_team(self, name: str, points: int, cells: int, is_few: list[plan.Condition]) -> Candidate:
        """A worker has so many `cells` in a strip for each of its points."""
        strip = _THREADS * _TILED_RUN // points * cells
        fills_device = terms.threshold(for_each_multiprocessor(points), self._points)
        team = self._team(
            name, (points, strip), "the loops are long", fills_device, is_few, self._rounds_from(4 * strip)
        )
        return replace(team, schedule=replace(team.schedule, run=_TILED_RUN))

    def of_every_shape(self) -> list[Candidate]:
        sizes = [(self._area, _THREADS), (self._area // 2, _THREADS), (self._area // 2, _THREADS // 2)]
        return [
            self._team("team", (points, area // points), "", threads=threads)
            for area, threads in sizes
            for points in (1, 4, 8, 16, 32)
            if area >= 16 * points and (points > 1 or not self._ordered)
        ]

    def for_few_points(self, is_shared: bool) -> list[Candidate]:
        """Where the plain kernel's loads are as they should be, and only its threads are too few."""
        folds, area, occasion = self._folds, self._area, "a few threads have long loops"
        is_long = self._rounds_from(16 if any(_has_loops(fold) for fold in folds) else 64)
        narrow = (16, min(area // 16, 128))
        if any(constant_value(fold.loop.step) != 1 for fold in folds):
            # A grid-stride loop is unrolled instead, which keeps the memory busy with far fewer threads.
            return [self._team("team", narrow, occasion, self._points_up_to(_FEW_POINTS // 3), is_long)]
        if is_shared:
            is_heavy = any(_is_heavy(self._symbolic, fold) or _forks(self._symbolic, fold) for fold in folds)
            if not is_heavy and any(map(_folds_by_choice, folds)):
                return []  # Nearly all of the work would stay with the owners, and the loads are in the cache anyway.
            is_few = self._points_up_to(_FEW_HEAVY_POINTS if is_heavy else _FEW_POINTS)
            return [self._team("team", narrow, occasion, is_few, is_long)]
        if not self._ordered:
            # The shorter the loops, the more of a strip is wasted, and the fewer points may there be.
            most = terms.multiply(terms.minimum(self._longest, area // 16), _FEW_GATHERING_COLUMNS * 16 // area)
            is_few = terms.threshold(self._points, terms.multiply(plan.Multiprocessors(), most))
            return [self._team("team", (16, area // 16), occasion, is_few, self._rounds_from(area // 32))]
        wide = (WARP_SIZE, min(area // WARP_SIZE, 64))
        return [
            self._team("team", (16, area // 16), occasion, self._points_up_to(_FEW_POINTS), self._rounds_from(128)),
            self._team("team_wide", wide, occasion, self._points_up_to(_FEW_COLUMNS), self._rounds_from(128)),
        ]

    def for_long_rows(self) -> Candidate:
        area, points = (min(self._area, 8 * _THREADS), 16) if self._ordered else (self._area, 8)
        if len(self._folds) > 1 and self._ordered:
            # Rows that are read several times should stay in the cache meanwhile, so a block takes fewer.
            area, points = min(area, 4 * _THREADS), 8
        strip = max(area // points, WARP_SIZE)
        is_long = self._rounds_from(max(strip * 3 // 4, 48))
        # Smaller blocks, whose workers have more cells each, fit more owners on a multiprocessor.
        threads = _THREADS * area // self._area if len(self._folds) == 1 else _THREADS
        return self._team("team", (max(area // strip, 1), strip), "the loops are long", is_long, threads=threads)

    def _for_single_rows(self) -> Candidate:
        occasion = "the loops are very long"
        if len(self._folds) > 1:
            # The row is still in the L1 cache for the later loops.
            strip = min(self._area, 4 * _THREADS)
            return self._team("team_single", (1, strip), occasion, self._rounds_from(strip), threads=_THREADS // 2)
        # One owner takes long to put a whole block's parts together.
        is_few = self._points_up_to(16) if self._folds[0].gathering else []
        return self._team("team_single", (1, self._area), occasion, self._rounds_from(self._area // 2), is_few)

    def for_rows(self) -> list[Candidate]:
        """Where each point walks along a row of its own."""
        symbolic, long = self._symbolic, self.for_long_rows()
        is_common = all(symbolic.common_rounds(fold.loop) is not None for fold in self._folds)
        # Short rows repay a team's barriers only if there are many.
        work = terms.maximum(self._points, terms.multiply(self._longest, 24))
        is_enough = terms.threshold(for_each_multiprocessor(8), work)
        is_enough += self._rounds_from(max(_shortest_row(symbolic, self._folds), 0 if is_common else 48))
        occasion = "the loops are not very short"
        if not self._ordered:
            return [
                self._for_single_rows(),
                long,
                self._team("team_short", (WARP_SIZE, max(self._area // 64, 8)), occasion, is_enough),
            ]
        shape = (WARP_SIZE, min(max(self._area // 64, 4), 32))
        many = self._team("team_many", shape, occasion, is_enough, threads=_THREADS // 2)
        if any(_instructions(symbolic, fold.serial) > _HEAVY_FOLD for fold in self._ordered):
            return [many]  # The owners set the pace, so all of their warp's lanes should work.
        if len(self._folds) > 1:
            shape = (4, min(self._area // 4, 256))
            return [self._team("team_few", shape, "the loops are very long", self._rounds_from(1536)), long, many]
        # Where blocks with a whole warp of owners fill the device, only long rows gain by longer strips.
        share = terms.quotient(self._points, plan.Multiprocessors())
        long.thresholds += terms.threshold(terms.minimum(terms.multiply(share, 2), 512), self._longest)
        strip = min(self._area // 8, 256)
        is_long, is_few = self._rounds_from(4 * strip), self._points_up_to(_FEW_ROWS)
        return [self._team("team_few", (8, strip), "a few threads have long loops", is_long, is_few), long, many]


def _only_gathers(symbolic: Symbolic, fold: Fold, body: Sequence[ir.Stmt]) -> bool:
    """Whether all points run the loop alike, and it has nothing to keep in order and touches no written array."""
    is_common = any(fold.loop.loop is each for each in body) and symbolic.common_rounds(fold.loop) is not None
    return bool(fold.gathering) and is_common and symbolic.subject.written.isdisjoint(used_names(fold.loop.loop))


def _shortest_row(symbolic: Symbolic, folds: Sequence[Fold]) -> int:
    """The fewest rounds that repay a team. The plain kernel finds shorter rows in cache lines that it has loaded."""
    uses = [use for fold in folds for use in References(symbolic, fold.loop.loop.body.statements).all]
    size = min(max((layout_of(use.node.type).size for use in uses), default=4), 16)
    rounds = _SHORTEST_ROWS[1 << size.bit_length() - 1]
    return rounds // 2 if any(use.writes for use in uses) else rounds


def _leaves_heavy_loops(symbolic: Symbolic, folds: Sequence[Fold]) -> bool:
    """Whether the owners would be left to work through the data alone, while most of the block stands idle."""
    shared = {id(node) for fold in folds for node in walk(fold.loop.loop)}
    shared |= {id(loop.loop) for loop in symbolic.loops.values() if symbolic.values_of(loop.counter)}
    left = [node for node in symbolic.nodes if isinstance(node, Loop) and id(node) not in shared]
    return any(
        isinstance(node, Loop) or (isinstance(node, ir.Element) and is_read_only(symbolic, node.array))
        for loop in left
        for node in walk(loop.body)
    )


def _likely_rounds(space: Space, symbolic: Symbolic, fold: Fold) -> plan.Term | None:
    """How long the loop is on average, as far as the launch can tell."""
    loop = fold.loop
    start, bound, step = symbolic.peek(loop.start), symbolic.peek(loop.bound), symbolic.peek(loop.step)
    if start is not None and bound is not None and step is not None:
        # A loop that starts or ends at the point's own place, as over a triangle, is half as long on average.
        span = bound - start
        longest = symbolic.extreme(span, True, [])
        if longest is not None:
            halves = span.unknowns and not step.atoms
            return (
                terms.quotient(longest.as_term(), (step * 2 if halves else step).as_term())
                if halves or step.constant != 1
                else longest.as_term()
            )
    # Otherwise the points probably share out an array among themselves.
    for use in References(symbolic, loop.loop.body.statements).all:
        index = trend(symbolic, use.node.indices[0])
        if len(use.node.indices) == 1 and index is not None and index.coefficient(loop.counter).constant == 1:
            return terms.quotient(plan.ArrayExtent(symbolic.parameters[use.array], 0), points_of(space))
    return None


def _area(symbolic: Symbolic, fold: Fold, shared_bytes: int) -> int:
    """How many pairs of a point and a round a strip holds."""
    passed = sum(
        layout_of(variable.type).size for variable in (*own_terms(symbolic, fold), *(name for name, _ in fold.results))
    )
    room = shared_bytes // (_THREADS * 2 * max(passed, 1))
    is_ragged = fold.serial and symbolic.common_rounds(fold.loop) is None
    most = 4 if _is_heavy(symbolic, fold) else 8 if is_ragged else 16
    cells = min(most, 64 // _loaded_bytes(symbolic, fold), room)
    return _THREADS << max(cells, 1).bit_length() - 1


def _loaded_bytes(symbolic: Symbolic, fold: Fold) -> int:
    """The registers that one round's own elements take."""
    nodes = walk(builders.block(fold.parallel))
    moving = [node for node in nodes if isinstance(node, ir.Element) and symbolic.depends_on(node)]
    return max(sum(max(layout_of(node.type).size, 4) for node in dict.fromkeys(moving)), 4)


def _is_heavy(symbolic: Symbolic, fold: Fold) -> bool:
    return _has_loops(fold) or _instructions(symbolic, fold.parallel) > _HEAVY_ROUND


def _forks(symbolic: Symbolic, fold: Fold) -> bool:
    return any(forks(symbolic, node) for node in walk(fold.loop.loop))


def _folds_by_choice(fold: Fold) -> bool:
    """Whether the serial part goes one of two ways, so that an owner cannot read its terms ahead."""
    choices = [node for node in walk(builders.block(fold.serial)) if isinstance(node, ir.If)]
    return any(choice.then.statements and choice.otherwise and choice.otherwise.statements for choice in choices)


def _has_loops(fold: Fold) -> bool:
    return any(isinstance(node, Loop) for node in walk(builders.block(fold.parallel)))


def _instructions(symbolic: Symbolic, statements: Sequence[ir.Stmt]) -> float:
    return sum(instructions(node, symbolic.subject) for node in walk(builders.block(statements)))
