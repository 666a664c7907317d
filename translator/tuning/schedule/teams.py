"""Proposes team schedules, in which a block works through the loops of a few points together.

A team pays in two cases. If each point walks along a row of its own, the plain kernel's loads are not coalesced, and a
team's are. And if there are too few points to fill the device, a team finds parallel work in the rounds of their loops.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import product

from translator.analysis.loops import Loop
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.device import WARP_SIZE
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.code import instructions
from translator.tuning.model.fold_shapes import own_terms, ranges_follow_on, walks_rows
from translator.tuning.model.folds import Fold, find_folds
from translator.tuning.model.references import References
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import is_read_only, trend
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.schedule.schedule import Candidate, Kind, Schedule, for_each_multiprocessor, points_of
from translator.tuning.schedule.target import Target
from translator.tuning.schedule.tiles import schedule_table_bytes

_THREADS = 256
_FEW_POINTS = 384
"""For each multiprocessor. With more, the plain kernel keeps the device busy by itself."""
_SHORTEST_ROWS = {1: 72, 2: 48, 4: 24, 8: 20}
"""By the size of an element. A plain row's time grows with the square of its length, and a team's in steps."""
_FEW_COLUMNS = 160
"""The same for points whose loads are coalesced already. The compiler unrolls their loops, and so loads far ahead."""
_TERM_BYTES = 38 << 10
_HEAVY_ROUND = 24
"""In instructions."""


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
    first, points = space.axes[start.order[0]], points_of(space)
    area = min(
        _area(symbolic, fold, sum(bool(each.serial) for each in folds) or 1, schedule_table_bytes(start, target))
        for fold in folds
    )
    is_ordered = any(fold.serial for fold in folds)

    def team(name: str, rows: int, strip: int, occasion: str, *thresholds: list[plan.Condition]) -> Candidate:
        schedule = replace(start, kind=Kind.TEAM, tile=(rows,), threads=(min(_THREADS, rows * strip),), strip=strip)
        fills_block = terms.threshold(rows // 2, first.count) if len(space.axes) > 1 else []
        return Candidate(
            name, space, schedule, [*fills_block, *(each for part in thresholds for each in part)], occasion
        )

    joined = []
    apart = find_folds(symbolic, space.body, start.atomics.arrays, are_joined=True)
    if len(apart) == len(folds) and all(ranges_follow_on(symbolic, fold, first.variable) for fold in apart):
        shapes = product((64, 128, 256), (2 * area, area)) if tries_everything else [(256, 2 * area)]
        short = (
            terms.threshold(6, longest),
            terms.threshold(longest, 200),
            terms.threshold(for_each_multiprocessor(512), points),
        )
        joined = [
            team("team_joined", rows, max(strip, _THREADS), "the loops are short", *short) for rows, strip in shapes
        ]
        for candidate in joined:
            candidate.schedule = replace(candidate.schedule, joins_ranges=True)
    if tries_everything:
        sizes = [(rows, cells // rows) for cells in (area, area // 2) for rows in (1, 4, 8, 16, 32, 64)]
        teams = [team("team", rows, strip, "") for rows, strip in sizes if strip >= 16 and (rows > 1 or not is_ordered)]
        halved = [
            replace(each, schedule=replace(each.schedule, threads=(_THREADS // 2,)))
            for each in teams[len(teams) // 2 :]
        ]
        return joined + teams + halved
    if is_shared or not any(walks_rows(symbolic, fold, first.variable) for fold in folds):
        has_inner_loops = any(isinstance(node, Loop) for fold in folds for node in walk(builders.block(fold.parallel)))
        is_long, occasion = terms.threshold(16 if has_inner_loops else 64, longest), "a few threads have long loops"
        # A grid-stride loop is unrolled instead, which keeps the memory busy with far fewer threads.
        is_strided = any(constant_value(fold.loop.step) != 1 for fold in folds)
        most = _FEW_POINTS // 16 if is_strided else _FEW_POINTS * 2 // 3 if is_shared else _FEW_POINTS // 6
        few = team(
            "team", 16, min(area // 16, 128), occasion, terms.threshold(points, for_each_multiprocessor(most)), is_long
        )
        if is_shared or is_strided:
            return [few]
        more = terms.threshold(points, for_each_multiprocessor(_FEW_COLUMNS))
        return [few, team("team_wide", WARP_SIZE, min(area // WARP_SIZE, 64), occasion, more, is_long)]
    # Rows that are read several times should stay in the cache meanwhile, so a block takes fewer.
    rows = (16 if len(folds) == 1 else 8) if is_ordered else 2
    area = area // 2 if is_ordered and len(folds) > 1 and area > 4 * _THREADS else area
    strip = max(area // rows, WARP_SIZE)
    long = team(
        "team", max(area // strip, 1), strip, "the loops are long", terms.threshold(max(strip * 3 // 4, 48), longest)
    )
    if is_ordered and len(folds) > 1:
        long.schedule = replace(long.schedule, threads=(_THREADS // 2,))
    is_common = all(symbolic.common_rounds(fold.loop) is not None for fold in folds)
    if joined or strip <= (WARP_SIZE if is_common and area >= WARP_SIZE**2 else 2 * WARP_SIZE):
        return [*joined, long]
    # Short rows repay a team's barriers only if there are many.
    enough = terms.threshold(for_each_multiprocessor(8), terms.maximum(points, terms.multiply(longest, 24)))
    least = terms.threshold(max(_shortest_row(symbolic, folds), 0 if is_common else 48), longest)
    return [long, team("team_short", WARP_SIZE, WARP_SIZE, "the loops are not very short", least, enough)]


def _shortest_row(symbolic: Symbolic, folds: Sequence[Fold]) -> int:
    """The fewest rounds that repay a team. The plain kernel finds shorter rows in cache lines that it has loaded."""
    uses = [use for fold in folds for use in References(symbolic, fold.loop.loop.body.statements).all]
    size = min(max((layout_of(use.node.type).size for use in uses), default=4), 8)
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


def _area(symbolic: Symbolic, fold: Fold, loops: int, table_bytes: int) -> int:
    """How many pairs of a point and a round a strip holds, when this many loops share the block's shared memory."""
    nodes = list(walk(builders.block(fold.parallel)))
    moving = [node for node in nodes if isinstance(node, ir.Element) and symbolic.depends_on(node)]
    loaded = sum(max(layout_of(node.type).size, 4) for node in dict.fromkeys(moving))
    passed = sum(
        layout_of(variable.type).size for variable in (*own_terms(symbolic, fold), *(name for name, _ in fold.results))
    )
    is_heavy = sum(instructions(node, symbolic.subject) for node in nodes) > _HEAVY_ROUND or any(
        isinstance(node, Loop) for node in nodes
    )
    room = (_TERM_BYTES - table_bytes) // loops // (_THREADS * 2 * max(passed, 1))
    cells = min(4 if is_heavy else 8, 64 // max(loaded, 4), room)
    return _THREADS << max(cells, 1).bit_length() - 1
