"""Does arithmetic on intervals of integers.

(0 to 255) * (3 to 3)      ->      0 to 765
"""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.nodes import Op
from translator.ir.types import INT32, Scalar


class Interval(NamedTuple):
    """The integers from `low` to `high`, both included."""

    low: int
    high: int

    @classmethod
    def of_type(cls, type: Scalar) -> Interval:
        return cls(type.minimum, type.maximum)

    def fits(self, type: Scalar) -> bool:
        return type.minimum <= self.low and self.high <= type.maximum

    def union(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def intersection(self, other: Interval) -> Interval | None:
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Interval(low, high) if low <= high else None

    def as_type(self, type: Scalar, wraps: bool) -> Interval:
        """The values after a conversion to a type. Unless the conversion wraps, they are assumed to fit."""
        if self.fits(type):
            return self
        whole = Interval.of_type(type)
        return whole if wraps else self.intersection(whole) or whole

    def widened(self, grown: Interval, type: Scalar) -> Interval:
        """An interval that holds both. A bound that has moved jumps ahead, so that loops settle quickly.

        It first stops one short of the end of int32, where a counter that is tested after its step comes to rest.
        """
        low, high = self
        if grown.low < low:
            stops = 0, INT32.minimum + 1, INT32.minimum, type.minimum
            low = max(stop for stop in stops if type.minimum <= stop <= grown.low)
        if grown.high > high:
            high = min(
                stop for stop in (INT32.maximum - 1, INT32.maximum, type.maximum) if grown.high <= stop <= type.maximum
            )
        return Interval(low, high)


def exact_result(op: Op, left: Interval, right: Interval, type: Scalar) -> Interval:
    """The results of an operation on operands of `type`, before they wrap."""
    match op:
        case Op.ADD:
            return Interval(left.low + right.low, left.high + right.high)
        case Op.SUBTRACT:
            return Interval(left.low - right.high, left.high - right.low)
        case Op.MULTIPLY:
            return _hull([a * b for a in left for b in right])
        case Op.DIVIDE if right.low >= 0 and right.high > 0:
            return _hull([abs(a) // max(b, 1) * (-1 if a < 0 else 1) for a in left for b in right])
        case Op.DIVIDE:
            return Interval(-_magnitude(left), _magnitude(left))
        case Op.REMAINDER:
            limit = max(_magnitude(right) - 1, 0)
            return Interval(max(min(left.low, 0), -limit), min(max(left.high, 0), limit))
        case Op.SHIFT_LEFT | Op.SHIFT_RIGHT:
            counts = right if right.low >= 0 and right.high < type.bits else Interval(0, type.bits - 1)
            shifted = _hull([a << b if op is Op.SHIFT_LEFT else a >> b for a in left for b in counts])
            return shifted.as_type(type, wraps=True)
        case Op.AND if left.low >= 0 or right.low >= 0:
            return Interval(0, min(side.high for side in (left, right) if side.low >= 0))
        case Op.OR | Op.XOR if left.low >= 0 and right.low >= 0:
            return Interval(0, (1 << max(left.high, right.high).bit_length()) - 1)
    return Interval.of_type(type)


def satisfying(op: Op, left: Interval, right: Interval) -> Interval | None:
    """The values of `left` for which the comparison can hold."""
    match op:
        case Op.EQUAL:
            return left.intersection(right)
        case Op.LESS | Op.LESS_EQUAL:
            return left.intersection(Interval(left.low, right.high - 1 if op is Op.LESS else right.high))
        case Op.GREATER | Op.GREATER_EQUAL:
            return left.intersection(Interval(right.low + 1 if op is Op.GREATER else right.low, left.high))
    if right.low != right.high:
        return left
    low = left.low + 1 if left.low == right.low else left.low
    return left.intersection(Interval(low, left.high - 1 if left.high == right.low else left.high))


NEGATED = {
    Op.EQUAL: Op.NOT_EQUAL,
    Op.NOT_EQUAL: Op.EQUAL,
    Op.LESS: Op.GREATER_EQUAL,
    Op.LESS_EQUAL: Op.GREATER,
    Op.GREATER: Op.LESS_EQUAL,
    Op.GREATER_EQUAL: Op.LESS,
}
"""The opposite of each comparison. It holds only for integers: with a NaN, both may be false."""

MIRRORED = {
    Op.EQUAL: Op.EQUAL,
    Op.NOT_EQUAL: Op.NOT_EQUAL,
    Op.LESS: Op.GREATER,
    Op.LESS_EQUAL: Op.GREATER_EQUAL,
    Op.GREATER: Op.LESS,
    Op.GREATER_EQUAL: Op.LESS_EQUAL,
}
"""The comparison that gives the same answer with its operands swapped."""


def _hull(values: list[int]) -> Interval:
    return Interval(min(values), max(values))


def _magnitude(interval: Interval) -> int:
    return max(-interval.low, interval.high)
