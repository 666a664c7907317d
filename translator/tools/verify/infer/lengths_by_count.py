"""Finds an array that an integer parameter seems to count, but that needs a few elements more.

if (i < n) a[i] += a[i + step];                 If `a` does not have n elements, nothing has.
lo = 0; hi = n; while (lo <= hi) ... keys[mid]  The search takes in keys[n].
if (a[j] <= a[i]) rank++;  ...  o[rank] = a[i]  The ranks run from 1 to n.
while (k < m && a[i + k] == a[i]) k++;          The last thread scans beyond a[n - 1].
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, TypeAlias

from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.tools.verify.infer import off_by_one
from translator.tools.verify.infer.control import steering_values
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.hints import Hints, Size
from translator.tools.verify.infer.off_by_one import Run, needed_length, used_indices

Counts: TypeAlias = dict[Origin, list[Origin]]
"""For each extent, the integers that limit its indices."""

LEAST_COUNT = 5
"""A smaller count may equal a length by chance."""


class Excess(NamedTuple):
    run: Run
    extent: Origin
    length: int
    """The length that the counts give."""
    reason: str


class Window(NamedTuple):
    extent: Origin
    size: Size
    is_scan: bool
    """The array's own contents, and no other data, decide how far the window reaches."""


def array_counts(hints: Hints) -> Counts:
    extents = dict.fromkeys(each.extent for each in hints.indexings)
    return {extent: _counts_of(hints, extent) for extent in extents}


def excesses(hints: Hints, counts: Counts, runs: list[Run]) -> Iterator[Excess]:
    # With more data than threads, what is used says nothing of the length that is meant.
    runs = [run for run in runs if run.layout.guess.trial.fill <= 1]
    for extent, own in counts.items():
        if extent in hints.read_extents or getattr(hints.dependence.inputs[extent.path], "rank", 1) > 1:
            continue
        starts = _lowest_indices(runs, extent)
        lowest = min(starts, default=None)
        offsets = [index.without(index.unknowns) for index in map(hints.lengths.polynomial, _indices(hints, extent))]
        for factors, run in product(_products(hints, extent, own), runs):
            name, length = " * ".join(each.path for each in factors), math.prod(map(run.layout.input, factors))
            needed = needed_length(run.trace, extent)
            if length < LEAST_COUNT or not length < needed <= length * 3 // 2:
                continue
            if any(run.layout.value(each) >= length for each in offsets):
                continue  # A second part of the array begins there.
            is_taken = all(_counts_an_array(run, counts, each) for each in factors)
            if lowest == 1 and needed == length + 1 and _is_steered_by_others(hints, extent):
                yield Excess(run, extent, length, f"the indices into {extent.path} run from 1 to {name}")
            elif lowest == 0 and not is_taken and not _has_spare_entry(hints, run, extent, starts):
                reason = f"{extent.path} needs {needed} elements where {name} is {length}"
                yield Excess(run, extent, length, f"{reason}, and no other array has that many")


def windows(hints: Hints) -> Iterator[Window]:
    """Each unguarded `a[i + k]` that slides along an array which the kernel also takes as `a[i]`, under `i < n`."""
    for indexing in hints.indexings:
        extent, index = indexing.extent, hints.lengths.polynomial(indexing.value)
        size = hints.sizes.get(extent)
        if extent in hints.read_extents or not size or not size.is_limit or not size.positions:
            continue
        is_sum = len(index.unknowns) == 2 and all(index.coefficient(each).constant == 1 for each in index.unknowns)
        if is_sum and sum(each in size.members for each in index.unknowns) == 1 and not hints.lengths.implied(index):
            data = {each.path for each in _steering_of(hints, [indexing.value]) if each.kind is Kind.DATA}
            yield Window(extent, size, is_scan=data == {extent.path})


def _lowest_indices(runs: list[Run], extent: Origin) -> list[int]:
    """For each access to the array, its lowest index in the first trial and its edges, where no offset is 0."""
    lowest: dict[Span, int] = {}
    for run in runs:
        for span, used in () if run.layout.guess.number else used_indices(run.trace, extent):
            lowest[span] = min(used.start, lowest.get(span, used.start))
    return list(lowest.values())


def _indices(hints: Hints, extent: Origin) -> list[ir.Expr]:
    return [each.value for each in hints.indexings if each.extent == extent]


def _steering(hints: Hints, extent: Origin) -> set[Origin]:
    return _steering_of(hints, _indices(hints, extent))


def _steering_of(hints: Hints, indices: list[ir.Expr]) -> set[Origin]:
    values = [value for index in indices for value in steering_values(hints, index)]
    return hints.dependence.origins({id(value): value for value in values}.values())


def _is_searched(hints: Hints, extent: Origin) -> bool:
    return Origin(Kind.DATA, extent.path) in _steering(hints, extent)


def _is_steered_by_others(hints: Hints, extent: Origin) -> bool:
    return any(origin.kind is Kind.DATA for origin in _steering(hints, extent)) and not _is_searched(hints, extent)


def _counts_of(hints: Hints, extent: Origin) -> list[Origin]:
    """A count stops spare threads, or bounds a search. The limit of any other loop may be a degree or a last step."""
    steering = _steering(hints, extent)
    guards = hints.guards.over(_indices(hints, extent))
    if any(bound.atoms and bound.offset > 0 for bound in (hints.lengths.polynomial(guard.bound) for guard in guards)):
        return []  # `i < n + 2` says that there are more than n.
    guarded = {origin for guard in guards for origin in guard.origins}
    scalars = [each for each in steering | guarded if each.kind is Kind.SCALAR and hints.is_integer(each)]
    is_searched = _is_searched(hints, extent)
    limits = [each for each in scalars if (size := hints.sizes.get(each)) and (size.positions or is_searched)]
    starts = hints.dependence.origins(_indices(hints, extent)).intersection(scalars)
    return sorted({*limits, *(starts if is_searched and len(starts) == 1 else ())}, key=str)


def _products(hints: Hints, extent: Origin, counts: list[Origin]) -> list[list[Origin]]:
    """Each count alone, or else all together if the array has rows whose length is one of them."""
    indices = [hints.lengths.polynomial(index) for index in _indices(hints, extent)]
    if not all(index.is_linear for index in indices):
        return []
    strides = [stride for index in indices for stride in hints.lengths.strides(index) if stride.atoms]
    if not strides:
        return [[each] for each in counts]
    is_dense = all(stride.offset == 0 and set(hints.lengths.inputs(stride)) <= set(counts) for stride in strides)
    return [counts] if is_dense and len(counts) > 1 else []


def _has_spare_entry(hints: Hints, run: Run, extent: Origin, starts: list[int]) -> bool:
    """Whether the last entry ends a table of offsets, has an access of its own, or is a ghost cell."""
    if _is_searched(hints, extent) and max(starts) == 1:
        return True  # A search among intervals has an access for their upper ends.
    takes_the_next = any(map(hints.lengths.adds_one, _indices(hints, extent)))
    is_table = takes_the_next and off_by_one.holds_offsets(hints, run.trace, extent)
    return is_table or off_by_one.has_extra_element(run.trace, extent) or off_by_one.has_a_stencil(hints, extent)


def _counts_an_array(run: Run, counts: Counts, count: Origin) -> bool:
    """Whether some array that the count limits has that many elements, or rows."""
    for extent in (each for each, own in counts.items() if count in own):
        length = max(needed_length(run.trace, extent), run.layout.natural_extent(extent, is_strict=True) or 0)
        if length and length % max(1, run.layout.input(count)) == 0:
            return True
    return False
