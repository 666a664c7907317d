"""Tidies a variant's conditions, so that a launcher tests only what can fail.

    1 <= n, n <= 2000000000, 0 <= n, n + 1 <= 2147483647    ->    1 <= n, n <= 2000000000

Conditions are tested in order, and an earlier one may keep a later one from dividing by zero. So a condition is
dropped only if earlier ones imply it, or if a tighter bound on the same term takes its place.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from translator.analysis.intervals import Interval
from translator.ir import plan, terms
from translator.ir.device import MAX_BLOCK, MAX_GRID
from translator.ir.symbols import Function
from translator.ir.terms import OPERATIONS
from translator.ir.types import INT32, Scalar

_ANY = Interval(-(1 << 200), 1 << 200)


def tidied(conditions: Sequence[plan.Condition], kernel: Function) -> tuple[plan.Condition, ...] | None:
    """Thresholds come last. Returns None if the conditions can never all hold."""
    known = _Knowledge(kernel)
    kept: list[plan.Condition] = []
    bounds: dict[tuple[plan.Term, bool, bool], int] = {}
    for condition in sorted(
        dict.fromkeys(conditions), key=lambda each: isinstance(each, plan.Holds) and each.is_threshold
    ):
        if not isinstance(condition, plan.Holds) or not isinstance(condition.term, plan.Apply):
            kept.append(condition)
            continue
        test = known.simplified(_with_one_constant(condition.term))
        if test == 0:
            return None
        if not isinstance(test, plan.Apply):
            continue
        known.learn(test)
        at = len(kept)
        if test.op is plan.TermOp.LESS_EQUAL and (isinstance(test.left, int) or isinstance(test.right, int)):
            is_lower = isinstance(test.left, int)
            at = bounds.setdefault((test.right if is_lower else test.left, is_lower, condition.is_threshold), at)
        kept[at : at + 1] = [replace(condition, term=test)]
    return tuple(dict.fromkeys(kept))


def _with_one_constant(test: plan.Apply) -> plan.Apply:
    """`n + 8 <= 100` becomes `n <= 92`, which can be compared with other bounds on n."""
    left, right = terms.split_constant(test.left), terms.split_constant(test.right)
    if isinstance(test.right, int):
        return replace(test, left=left[0], right=test.right - left[1])
    return replace(test, left=test.left - right[1], right=right[0]) if isinstance(test.left, int) else test


class _Knowledge:
    def __init__(self, kernel: Function) -> None:
        self._kernel = kernel
        self._ranges: dict[plan.Term, Interval] = {}

    def learn(self, test: plan.Apply) -> None:
        left, right = self.range_of(test.left), self.range_of(test.right)
        self._bound(test.left, Interval(right.low if test.op is plan.TermOp.EQUAL else left.low, right.high))
        self._bound(test.right, Interval(left.low, left.high if test.op is plan.TermOp.EQUAL else right.high))

    def _bound(self, term: plan.Term, limits: Interval) -> None:
        old = self.range_of(term)
        self._ranges[term] = Interval(max(old.low, limits.low), min(old.high, limits.high))

    def simplified(self, test: plan.Apply) -> plan.Term:
        """1 or 0 if the test's result is already known."""
        left, right = self.range_of(test.left), self.range_of(test.right)
        if left.low > right.high or (test.op is plan.TermOp.EQUAL and left.high < right.low):
            return 0
        if test.op is plan.TermOp.EQUAL:
            return 1 if left.low == left.high == right.low == right.high else test
        return 1 if left.high <= right.low or _is_at_most(test.left, test.right) else test

    def range_of(self, term: plan.Term) -> Interval:
        if isinstance(term, int):
            return Interval(term, term)
        own, learnt = self._own_range(term), self._ranges.get(term, _ANY)
        return Interval(max(own.low, learnt.low), min(own.high, learnt.high))

    def _own_range(self, term: plan.Term) -> Interval:
        match term:
            case plan.Argument(number):
                return Interval.of_type(cast(Scalar, self._kernel.parameters[number].type))
            case plan.ArrayExtent():
                return Interval(0, INT32.maximum)
            case plan.GridSize(axis):
                return Interval(1, MAX_GRID[axis])
            case plan.BlockSize(axis):
                return Interval(1, MAX_BLOCK[axis])
            case plan.Multiprocessors():
                return Interval(1, 1 << 16)
        assert isinstance(term, plan.Apply)
        left, right = self.range_of(term.left), self.range_of(term.right)
        if term.op in (plan.TermOp.DIVIDE, plan.TermOp.DIVIDE_UP, plan.TermOp.REMAINDER):
            if left.low < 0 or right.low < 1:
                return _ANY
            if term.op is plan.TermOp.REMAINDER:
                return (
                    Interval(left.low % right.low, left.low % right.low)
                    if left.low == left.high and right.low == right.high
                    else Interval(0, right.high - 1)
                )
        corners = [OPERATIONS[term.op](first, second) for first in left for second in right]
        return Interval(min(corners), max(corners))


def _is_at_most(left: plan.Term, right: plan.Term) -> bool:
    """Whether the form of the terms shows it, as that of `min(a, b)` and `a` does."""
    if isinstance(right, plan.Apply) and right.op is plan.TermOp.MINIMUM and left != right:
        return _is_at_most(left, right.left) and _is_at_most(left, right.right)
    if isinstance(left, plan.Apply) and left.op is plan.TermOp.MINIMUM and left != right:
        return _is_at_most(left.left, right) or _is_at_most(left.right, right)
    return left == right
