"""Makes the terms and conditions of launch plans, leaving out what is plain at once."""

import operator
from collections.abc import Callable

from translator.ir.plan import Apply, ArrayExtent, BlockSize, Condition, GridSize, Holds, Multiprocessors, Term, TermOp

OPERATIONS: dict[TermOp, Callable[[int, int], int]] = {
    TermOp.ADD: operator.add,
    TermOp.SUBTRACT: operator.sub,
    TermOp.MULTIPLY: operator.mul,
    TermOp.DIVIDE: lambda left, right: left // max(1, right),
    TermOp.REMAINDER: lambda left, right: left % max(1, right),
    TermOp.DIVIDE_UP: lambda left, right: -(-left // max(1, right)),
    TermOp.MINIMUM: min,
    TermOp.MAXIMUM: max,
    TermOp.EQUAL: operator.eq,
    TermOp.LESS_EQUAL: operator.le,
}
"""What each operation gives for two numbers. A divisor below 1 counts as 1."""


def add(left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    return right if left == 0 else left if right == 0 else Apply(TermOp.ADD, left, right)


def subtract(left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int):
        return left - right
    return left if right == 0 else Apply(TermOp.SUBTRACT, left, right)


def multiply(left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int):
        return left * right
    return right if left == 1 else left if right == 1 else Apply(TermOp.MULTIPLY, left, right)


def divide_up(left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int):
        return -(-left // right)
    return left if right == 1 else Apply(TermOp.DIVIDE_UP, left, right)


def quotient(left: Term, right: Term) -> Term:
    """Safe to work out for any operands, and right where `left` is not negative and `right` is positive."""
    if isinstance(left, int) and isinstance(right, int):
        return max(left, 0) // max(right, 1)
    return Apply(TermOp.DIVIDE, _at_least(0, left), _at_least(1, right))


def _at_least(low: int, term: Term) -> Term:
    if isinstance(term, int):
        return max(low, term)
    is_clamped = isinstance(term, Apply) and term.op is TermOp.MAXIMUM and term.right == low
    is_positive = isinstance(term, Multiprocessors | GridSize | BlockSize)
    return (
        term
        if is_clamped or is_positive or (low == 0 and isinstance(term, ArrayExtent))
        else Apply(TermOp.MAXIMUM, term, low)
    )


def minimum(left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int):
        return min(left, right)
    return left if left == right else Apply(TermOp.MINIMUM, left, right)


def maximum(left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int):
        return max(left, right)
    (first, above_first), (second, above_second) = split_constant(left), split_constant(right)
    if first == second:
        return left if above_first >= above_second else right
    return Apply(TermOp.MAXIMUM, left, right)


def split_constant(term: Term) -> tuple[Term, int]:
    """The term without a constant that it adds last, and that constant."""
    match term:
        case Apply(TermOp.ADD | TermOp.SUBTRACT as op, rest, int() as constant):
            base, inner = split_constant(rest)
            return base, inner + constant if op is TermOp.ADD else inner - constant
    return term, 0


def threshold(left: Term, right: Term) -> list[Condition]:
    """Like `at_most`, for a condition that only says whether a variant is worth running."""
    return [] if not at_most(left, right) else [Holds(Apply(TermOp.LESS_EQUAL, left, right), is_threshold=True)]


def at_most(left: Term, right: Term) -> list[Condition]:
    is_plain = left == right or (isinstance(left, int) and isinstance(right, int) and left <= right)
    is_plain |= left == 0 and isinstance(right, BlockSize | GridSize)  # nvcc warns of such a test.
    return [] if is_plain else [Holds(Apply(TermOp.LESS_EQUAL, left, right))]


def equal(left: Term, right: Term) -> list[Condition]:
    return [] if left == right else [Holds(Apply(TermOp.EQUAL, left, right))]


def multiple_of(value: Term, divisor: int) -> list[Condition]:
    """Whether a remainder is 0 does not depend on how a language rounds, so `value` may be negative."""
    if divisor == 1 or (isinstance(value, int) and value % divisor == 0):
        return []
    return equal(Apply(TermOp.REMAINDER, value, divisor), 0)
