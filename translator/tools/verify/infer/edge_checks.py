"""Runs the inputs of `edges.py`, and decides which of their faults count.

Such inputs may break a rule that real ones always keep, so no fault here is taken for certain.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from translator.run.arguments.dtypes import dtype_of
from translator.support.codes.faults import FaultCode
from translator.tools.verify.infer import constant, edges, lengths_by_count
from translator.tools.verify.infer.guess import element_type
from translator.tools.verify.infer.off_by_one import needed_length
from translator.tools.verify.infer.rounds import with_input

if TYPE_CHECKING:
    from translator.tools.verify.infer.search import Search

_WIDE = 1e6


def _small_sizes(search: Search) -> None:
    """With less than one tile, no earlier round has filled the shared memory."""
    first = search.safe[0].guess
    found = None if search.given.grid else search.try_edge(edges.smallest(search.hints, first, search.layout(first)))
    if not found or found.diagnosis.has_free_inputs:
        return
    if found.fault.code in (FaultCode.UNWRITTEN, FaultCode.RACE, FaultCode.BARRIER):
        search.doubt(found.case, found.fault, "it faults on sizes that are smaller than a tile")
    elif found.fault.code != FaultCode.STEP_LIMIT:
        search.assume(found.fault, "verified only with larger sizes")


def _other_proportions(search: Search) -> None:
    """A test against the wrong axis does no harm until that axis is the longer one."""
    hints, first = search.hints, search.safe[0].guess
    layout = search.layout(first)
    for counter, extent in hints.crossings:
        limit, own = hints.size(counter), hints.sizes.get(extent)
        if own and own.positions and hints.position(counter) and not search.given.holds(extent.path):
            guess = with_input(hints, first, extent, max(2, layout.size(limit) - 2))
            if (found := search.try_edge(guess)) and found.diagnosis.extent == extent:
                search.doubt(found.case, found.fault, f"this index is tested against another axis of {extent.path}")
                return


def _tops_of_tables(search: Search) -> None:
    """Ends a table just where the data reaches, if a test such as `bin <= counts.Length` lets its length through."""
    hints = search.hints
    for lookup in hints.lookups:
        extent, guards = lookup.extent, hints.guards.over([lookup.value])
        if search.given.holds(extent.path) or not any(
            guard.limit == extent and guard.is_inclusive and guard.is_exact for guard in guards
        ):
            continue
        for guess, outcome in search.safe:
            length = needed_length(outcome.trace, extent) - 1
            found = search.overrun_of(guess, extent, length) if length > 0 else None
            overrun = found and found.fault.diagnostics[0].span == lookup.span and found.fault.overrun
            if found and overrun and overrun.furthest == length:
                search.doubt(found.case, found.fault, f"the guard on this index does not keep it within {extent.path}")
                return


def _extreme_data(search: Search) -> None:
    for guess in edges.extremes(search.hints, search.given, search.safe[0].guess):
        if (found := search.try_edge(guess)) and found.diagnosis.escapes_its_test:
            search.doubt(found.case, found.fault, "some data leads this index past the length that is tested")
            return


def _lengths_by_count(search: Search) -> None:
    """Cuts an array to the length that a parameter seems to give. It follows the checks whose runs it looks at."""
    hints, given, guess = search.hints, search.given, search.safe[0].guess
    counts = lengths_by_count.array_counts(hints)
    if bounds := [
        each.path for own in counts.values() for each in own if hints.is_free(each) and not given.holds(each.path)
    ]:
        guess = replace(guess, scalars={**guess.scalars, **dict.fromkeys(bounds, lengths_by_count.LEAST_COUNT)})
        for extreme in edges.extremes(hints, given, guess):
            search.try_edge(extreme)
    for run, extent, length, reason in lengths_by_count.excesses(hints, counts, search.runs):
        if not given.holds(extent.path) and (found := search.overrun_of(run.layout.guess, extent, length)):
            search.doubt(found.case, found.fault, reason)
            return


def _windows(search: Search) -> None:
    """Cuts an array to the length that its guard gives, if a window has gone further."""
    scans_first = sorted(lengths_by_count.windows(search.hints), key=lambda window: not window.is_scan)
    for (extent, size, is_scan), (layout, trace) in product(scans_first, search.runs):
        length = layout.size(size)
        if search.given.holds(extent.path) or needed_length(trace, extent) <= length:
            continue
        if not (found := search.overrun_of(layout.guess, extent, length)):
            continue
        if is_scan:
            search.doubt(found.case, found.fault, f"no guard keeps this scan within {extent.path}")
        else:  # The guard may well count the windows.
            search.assume(found.fault, f"verified with more elements in {extent.path} than the guards suggest")
        return


def _fresh_counters(search: Search) -> None:
    guess = edges.fresh_counters(search.hints, search.given, search.safe[0].guess)
    found = search.try_edge(guess) if guess else None
    if found and found.fault.overrun and found.fault.overrun.furthest < 0:
        search.doubt(found.case, found.fault, "this index is negative if the atomic counter starts at 0")


def _one_branch(search: Search) -> None:
    """Makes all tested data 0, and then negative. Only an index that owes nothing to those values counts."""
    for value in (0, -100):
        guess = edges.unanimous(search.hints, search.given, search.safe[0].guess, value)
        found = search.lasting_fault(guess) if guess else None
        if not found or not found.fault.overrun or found.diagnosis.has_free_inputs:
            continue
        if value:
            search.doubt(found.case, found.fault, "it overruns when the first or the last thread takes this branch")
        else:  # The data may well be flags that mark the boundary.
            search.assume(found.fault, "verified only with data that keeps the threads at the edge from this branch")
        return


def _constant_results(search: Search) -> None:
    """Widens the data if every result is the same, since a threshold may lie beyond it."""

    def only_result() -> float | None:
        return constant.only_result(search.hints, [safe.outcome for safe in search.safe])

    data = [each for each in constant.float_sources(search.hints) if not search.given.holds(each.path)]
    if not data or only_result() is None:
        return
    guess, outcome = search.safe[0]
    for each in data:
        largest = min(_WIDE, float(np.finfo(dtype_of(element_type(search.hints, each))).max))
        guess = guess.with_data({"low": -largest, "high": largest}, [each])
    search.keep(search.attempt(guess, search.edge_limit, runs_corners_only=False))
    if (value := only_result()) is not None and search.reaches_every_line:
        search.distrust(outcome.case, f"every result was {value}, whatever was in {data[0]}")


CHECKS = (
    _other_proportions,
    _small_sizes,
    _tops_of_tables,
    _extreme_data,
    _lengths_by_count,
    _windows,
    _fresh_counters,
    _one_branch,
    _constant_results,
)
