"""Finds the patterns that can never match, which C# refuses.

    x is > 5 and < 2                     matches nothing
    x switch { > 0 => a, 5 => b }        never reaches `5`

A set of values is a sorted list of ranges of integers. A float is numbered by its bits, a string by its text.
"""

import math
import struct
from typing import NamedTuple, TypeAlias

from translator.ir.symbols import Number
from translator.ir.types import BOOL, Scalar, Type

Ranges: TypeAlias = list[tuple[int, int]]
"""Each range includes both its ends."""

_INFINITY = 0x7FF0_0000_0000_0000
_NAN = _INFINITY + 1
_NULL = -1


class Matched(NamedTuple):
    """The values that a pattern may match, and those that it certainly does. They differ where it tests members."""

    possibly: Ranges
    certainly: Ranges


class Domain:
    """The values of one type."""

    def __init__(self, type: Type) -> None:
        self._texts: dict[str, int] = {}
        self.whole: Ranges = [(_NULL, _INFINITY)]
        if isinstance(type, Scalar):
            ends = (-_INFINITY, _NAN) if type.is_float else (0, 1) if type is BOOL else (type.minimum, type.maximum)
            self.whole = [(int(ends[0]), int(ends[1]))]

    @property
    def everything(self) -> Matched:
        return Matched(self.whole, self.whole)

    def compared(self, op: str, constant: Number | str | None) -> Matched:
        number = self._number(constant)
        ranges = {
            "==": (number, number),
            "<": (-(1 << 64), number - 1),
            "<=": (-(1 << 64), number),
            ">": (number + 1, 1 << 64),
            ">=": (number, 1 << 64),
        }
        values = intersection(self.whole, [ranges[op]])
        if op != "==" and isinstance(constant, float):
            values = intersection(values, [(-_INFINITY, _INFINITY)])
        return Matched(values, values)

    def _number(self, constant: Number | str | None) -> int:
        if isinstance(constant, str):
            return self._texts.setdefault(constant, len(self._texts))
        if isinstance(constant, float):
            bits = int(struct.unpack("<q", struct.pack("<d", abs(constant)))[0])
            return _NAN if math.isnan(constant) else -bits if constant < 0 else bits
        return _NULL if constant is None else int(constant)

    def without(self, excluded: Ranges) -> Ranges:
        (start, end), rest = self.whole[0], []
        for low, high in excluded:
            rest.append((start, low - 1))
            start = high + 1
        return [(low, high) for low, high in [*rest, (start, end)] if low <= high]

    def negated(self, matched: Matched) -> Matched:
        return Matched(self.without(matched.certainly), self.without(matched.possibly))

    def either(self, first: Matched, second: Matched) -> Matched:
        return self.negated(both(self.negated(first), self.negated(second)))


def intersection(first: Ranges, second: Ranges) -> Ranges:
    overlaps = [(max(a, c), min(b, d)) for a, b in first for c, d in second]
    return [(low, high) for low, high in overlaps if low <= high]


def both(first: Matched, second: Matched) -> Matched:
    return Matched(intersection(first.possibly, second.possibly), intersection(first.certainly, second.certainly))
