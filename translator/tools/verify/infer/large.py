"""Finds large inputs that meet the conditions of a tuned variant.

A variant works on tiles of points and strips of rounds, so its inputs should cross one of each and leave ragged
edges. Each size starts at such a value, and moves to a rounder or smaller one only if a condition needs that.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from translator.ir import plan, plan_outline
from translator.ir.depth import with_deep_stack
from translator.ir.device import MAX_BLOCK_THREADS, Dim3
from translator.ir.nodes import Register
from translator.tools.verify import conditions
from translator.tools.verify.cases import Case
from translator.tools.verify.infer import rounds
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.guess import Guess, Layout
from translator.tools.verify.infer.search import Search

_THREADS: dict[int, list[tuple[int, ...]]] = {
    1: [(19_000,), (2_400,), (640,)],
    2: [(192, 192), (96, 64), (48, 32)],
    3: [(192, 160, 5), (48, 32, 4)],
}
"""By the number of axes, the threads along each of them, from the largest launch to the smallest."""
_LONG_LOOP = 563
_MOST_LONG_LOOPS = 3
_MULTIPLES = (2, 4, 8, 16, 32, 64, 128, 256)
_BLOCK_SIDES = (256, 128, 64, 32, 16, 8, 4, 512, 1024)
_MOST_STEPS = 400_000
_MOST_WORK = 5 * 10**9
"""The steps of one block times the threads of the launch. Compiled code does this much in a fraction of a second."""


class LargeInputs:
    """`search` has run and found some safe input. `paths` names the inputs that the conditions number."""

    def __init__(self, search: Search, paths: list[str]) -> None:
        self._search, self._hints, self._paths = search, search.hints, paths
        self._small = next(filter(search.changes_something, search.safe), search.safe[0])
        self._fitted: list[tuple[Case, Guess | None]] = []
        hints = self._hints
        limits = [each for loop in rounds.loops(hints) for each in rounds.limiting_inputs(hints, search.given, loop)]
        self._may_stride = any(register is Register.GRID_SIZE for register, _ in hints.registers)
        sizes = {hints.sizes[each]: each for each in reversed(limits) if each in hints.sizes}
        self._loop_limits = [each for size, each in sizes.items() if not (self._may_stride and size.positions)]

    @with_deep_stack
    def cases(self, variant: plan.Variant) -> list[Case]:
        """One case for each loop that is made long, or one in all. Loops may nest, so only one is long at a time."""
        found: list[Case] = []
        longs: list[Origin | None] = [*self._loop_limits[:_MOST_LONG_LOOPS]]
        for long in longs or [None]:
            starts = (self._satisfying(start, variant) for start in self._starts(long))
            if (case := next(filter(None, starts), None)) and case not in found:
                found.append(case)
        return found

    def _starts(self, long: Origin | None) -> Iterator[Guess]:
        hints, small = self._hints, self._search.layout(self._small.guess)
        axes = [axis for axis in range(3) if (Register.BLOCK_INDEX, axis) in hints.registers]
        grids: list[Dim3] = []
        for threads in _THREADS.get(len(axes), []):
            along = dict(zip(axes, threads, strict=True))
            x, y, z = (-(-along.get(axis, 1) // small.block[axis]) for axis in range(3))
            grids.append((x, y, z))
        for is_long, grid in [*((True, grid) for grid in [*grids, small.grid]), (False, small.grid)]:
            guess = replace(self._small.guess.afresh(), block=small.block, grid=grid)
            for limit in self._loop_limits:
                usual = min(self._search.layout(guess).input(limit), _LONG_LOOP)
                guess = rounds.with_input(hints, guess, limit, _LONG_LOOP if limit == long and is_long else usual)
            yield guess

    def _satisfying(self, guess: Guess, variant: plan.Variant) -> Case | None:
        def unmet(each: Guess) -> int:
            return len(conditions.unmet(variant, self._values(self._search.layout(each))))

        # Fitting the arrays to a launch changes lengths, which the conditions may mention.
        for _ in range(3):
            solved = self._solved(guess, variant, unmet)
            if not solved or not (fitted := self._fit(solved)):
                return None
            if not unmet(guess := fitted):
                return self._search.layout(guess).case()
        return None

    def _values(self, layout: Layout) -> Callable[[plan.Term], int | None]:
        def value(term: plan.Term) -> int | None:
            if isinstance(term, plan.GridSize | plan.BlockSize):
                return (layout.grid if isinstance(term, plan.GridSize) else layout.block)[term.axis]
            return layout.input(origin) if (origin := self._origin(term)) else None

        return value

    def _origin(self, term: plan.Term) -> Origin | None:
        if not isinstance(term, plan.Argument | plan.ArrayExtent):
            return None
        name = self._paths[term.parameter]
        origin = Origin(Kind.SCALAR, name) if isinstance(term, plan.Argument) else Origin(Kind.EXTENT, name, term.axis)
        return origin if name in self._hints.dependence.inputs else None

    def _solved(self, guess: Guess, variant: plan.Variant, unmet: Callable[[Guess], int]) -> Guess | None:
        """Makes one change at a time, each the first that leaves fewer conditions unmet."""
        while count := unmet(guess):
            failing = conditions.unmet(variant, self._values(self._search.layout(guess)))
            changes = self._changes(guess, [part for term in failing for part in plan_outline.leaves(term)])
            if not (better := next((each for each in changes if unmet(each) < count), None)):
                return None
            guess = better
        return guess

    def _changes(self, guess: Guess, parts: Sequence[plan.Term]) -> Iterator[Guess]:
        hints, layout = self._hints, self._search.layout(guess)
        value = self._values(layout)
        mentioned = [part if isinstance(part, int) else value(part) or 0 for part in parts]
        inputs = [origin for origin in map(self._origin, parts) if origin]
        # A length such as rows * columns changes through its factors.
        inputs += [each for each in hints.sizes if isinstance(each, Origin)] if inputs else []
        for origin in dict.fromkeys(inputs):
            for other in _near(layout.input(origin), mentioned):
                yield rounds.with_input(hints, guess, origin, other)
        for axis in range(3):
            if plan.GridSize(axis) in parts and (Register.BLOCK_INDEX, axis) in hints.registers:
                for count in _near(layout.grid[axis], mentioned):
                    yield replace(guess, grid=_with(layout.grid, axis, count))
            if plan.BlockSize(axis) in parts and (Register.THREAD_INDEX, axis) in hints.registers:
                for side in (*mentioned, *_BLOCK_SIDES):
                    if 0 < math.prod(block := _with(layout.block, axis, side)) <= MAX_BLOCK_THREADS:
                        count = -(-layout.grid[axis] * layout.block[axis] // side) if layout.grid[axis] > 1 else 1
                        yield replace(guess, block=block, grid=_with(layout.grid, axis, count))

    def _fit(self, guess: Guess) -> Guess | None:
        case = self._search.layout(guess).case()
        for tried, fitted in self._fitted:
            if tried == case:
                return fitted
        self._fitted.append((case, fitted := self._safe(guess)))
        return fitted

    def _safe(self, guess: Guess) -> Guess | None:
        """Repairs the guess on the interpreter. Two blocks are enough if the guards give every array's length."""
        search, layout = self._search, self._search.layout(guess)
        if not layout.is_small_enough:
            return None
        safe = search.attempt(guess, _MOST_STEPS, runs_corners_only=True)
        if not safe or safe.outcome.trace.steps * math.prod(layout.grid) * math.prod(layout.block) > _MOST_WORK:
            return None
        if safe.guess.extents or self._small.guess.extents:
            safe = search.attempt(safe.guess, _MOST_STEPS, runs_corners_only=False)
        return safe.guess if safe else None


def _near(value: int, mentioned: list[int]) -> list[int]:
    """The values to try in place of one, least change first."""
    rounded = [max(each, value // each * each) for each in _MULTIPLES]
    bounds = [each + step for each in mentioned for step in (0, 3)]
    scaled = [value // 2, value // 4, value // 16, 3 * value, 5 * value]
    found = {each for each in (*bounds, *scaled, *_MULTIPLES) if 1 < each <= 16 * max(value, _LONG_LOOP)}
    return [*dict.fromkeys([*rounded, *sorted(found, key=lambda each: abs(each - value)), 1])]


def _with(sizes: Dim3, axis: int, size: int) -> Dim3:
    x, y, z = (size if each == axis else sizes[each] for each in range(3))
    return x, y, z
