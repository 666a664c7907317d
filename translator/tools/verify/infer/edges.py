"""Proposes inputs at the edges, which random data on several blocks seldom reaches.

if (j < n) s[lane] = p[j]; ... s[63]      Only an n under one tile leaves a cell unwritten.
keys[lo], after a binary search           Only a query above every key takes lo to the length.
"""

from collections.abc import Iterator
from dataclasses import replace

from translator.ir import nodes as ir
from translator.ir.types import BOOL, Scalar
from translator.tools.verify.data import Entry, innermost
from translator.tools.verify.infer.control import steering_values
from translator.tools.verify.infer.dependence import Kind
from translator.tools.verify.infer.guess import Data, Given, Guess, Layout, data_in
from translator.tools.verify.infer.hints import Hints, Size
from translator.tools.verify.infer.rounds import with_input

_SHORT_SIDES = (5, 7, 6)
"""By axis. They differ, since a square hides a test against the wrong axis."""
_MOST_ARRAYS = 3


def smallest(hints: Hints, guess: Guess, layout: Layout) -> Guess:
    """One block with a few elements, and loops as short as the constants in the kernel's indices allow."""
    offsets = [abs(hints.lengths.polynomial(each.value).offset) + 1 for each in hints.indexings]
    counts = [size.constant for size in hints.sizes.values() if size.constant <= 16]
    least = max([2, *offsets, *counts])
    sizes = {
        size: min(layout.size(size), least - 2 + _SHORT_SIDES[_axis(size)] if size.positions else least)
        for size in dict.fromkeys(hints.sizes.values())
        if size.is_limit and not size.constant and not layout.is_given(size)
    }
    return replace(guess, grid=(1, 1, 1), sizes={**sizes, **guess.sizes}, extents={})


def _axis(size: Size) -> int:
    return min((each.axis for position in size.positions for each in position if each.kind is Kind.THREAD), default=0)


def extremes(hints: Hints, given: Given, guess: Guess) -> Iterator[Guess]:
    """The data that steers an index is made all equal, then each array the highest, and then as wide as the table."""
    own = [*hints.indexings, *(each for each in hints.lookups if each.extent in hints.read_extents)]
    steered = [(each.extent, _free_data(hints, given, steering_values(hints, each.value))) for each in own]
    if not (data := sorted({each for _, found in steered for each in found})):
        return
    yield guess.with_data(_between(1, 1), data)
    for highest in data[:_MOST_ARRAYS] if len(data) > 1 else ():
        yield guess.with_data(_between(1, 2), data).with_data(_between(3, 4), [highest])
    for extent in dict.fromkeys(extent for extent, found in steered if found and extent in hints.read_extents):
        size = hints.sizes.get(extent)
        if not given.holds(extent.path) and not (size and size.positions):
            guess = with_input(hints, guess, extent, _SHORT_SIDES[extent.axis % len(_SHORT_SIDES)])
    yield guess.with_data(_between(0, max(_SHORT_SIDES) + 1), data)


def unanimous(hints: Hints, given: Given, guess: Guess, value: int) -> Guess | None:
    """Sends every thread down one branch, since only the first or the last takes a shifted index out of range."""
    if not any(hints.lengths.polynomial(each.value).offset for each in hints.indexings):
        return None
    tests = [node.condition for node in hints.dependence.nodes if isinstance(node, ir.If | ir.Select)]
    indices = data_in(hints, [each.value for each in hints.lookups])
    types = {each: innermost(hints.dependence.inputs[each.path]) for each in _free_data(hints, given, tests)}
    unsigned = [each for each, type in types.items() if isinstance(type, Scalar) and type.dtype.startswith("u")]
    data = [each for each in types if each not in indices and (value >= 0 or each not in unsigned)]
    return guess.with_data(_between(value, value), data) if data else None


def fresh_counters(hints: Hints, given: Given, guess: Guess) -> Guess | None:
    """Starts from 0 each counter that hands out places in an array, as `atomicAdd(ref count[0], 1)` does."""
    adds = [
        node for node in hints.dependence.nodes if isinstance(node, ir.Intrinsic) and node.builtin.name == "atomic_add"
    ]
    rising = [add.arguments[0] for add in adds if hints.lengths.polynomial(add.arguments[1]).sign > 0]
    indices = data_in(hints, [each.value for each in hints.lookups])
    data = [each for each in _free_data(hints, given, rising) if each in indices]
    return guess.with_data(_between(0, 0), data) if data else None


def _between(low: int, high: int) -> Entry:
    return {"low": low, "high": high}


def _free_data(hints: Hints, given: Given, values: list[ir.Expr]) -> list[Data]:
    found = [each for each in data_in(hints, values) if not given.holds(each.path)]
    return [each for each in found if innermost(hints.dependence.inputs[each.path]) is not BOOL]
