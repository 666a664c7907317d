"""Finds an index into a flat array that some thread took out of its row, or that has the wrong length for a row.

if (x < w) ... u[y * w + x + 1]      The last column's neighbour is in the next row.
if (x < w) ... u[y * w + x - 1]      The first column's neighbour is in the row before.
u[y * w] ... u[y * h + x]            With y below h and x below w, the rows have two lengths.
"""

from collections.abc import Iterator

import numpy as np

from translator.analysis.dependence import Via
from translator.analysis.polynomial import Atom, Polynomial
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.infer.off_by_one import Run
from translator.tools.verify.slips.elements import Slip, places_among


def row_slips(hints: Hints, runs: list[Run]) -> Iterator[Slip]:
    for element, place in places_among(hints, hints.dependence.nodes):
        index, axis = place.indices[-1], len(place.indices) - 1
        if not index.offset or not (width := _width(hints, index, element.span)):
            continue
        for layout, trace in runs:
            length = layout.value(width)
            taken = [flags for at, flags in trace.touched.items() if (at.span, at.axis) == (element.span, axis)]
            if taken and length > 2 * abs(index.offset):
                columns = (np.flatnonzero(taken[0]) - index.offset) % length + index.offset
                if columns.min() < 0 or columns.max() >= length:
                    end, row = ("end", "next row") if index.offset > 0 else ("start", "row before")
                    yield Slip(element.span, f"at the {end} of a row, this is an element of the {row}")
                    break


def row_length_slips(hints: Hints) -> Iterator[Slip]:
    """Finds an array whose rows have the length of the column's limit in one index, and another length elsewhere."""
    places = [each for each in places_among(hints, hints.dependence.nodes) if len(each[1].indices) == 1]
    for element, (array, (index,)) in places:
        rows = _rows(index)
        columns = [each for each in index.unknowns if index.coefficient(each).constant == 1]
        if len(rows) != 1 or len(columns) != 1 or len(index.unknowns) != 2:
            continue
        ((row, length),) = rows.items()
        width = hints.lengths.implied(Polynomial.of(columns[0]))
        # Only the number of rows counts as a wrong length. Any other may be a pitch.
        if width and width != length == hints.lengths.implied(Polynomial.of(row)):
            others = [place.indices[0] for _, place in places if place.array == array]
            if any(_rows(other) == {row: width} for other in others):
                yield Slip(element.span, "this takes the number of rows for their length, unlike another index")


def _rows(index: Polynomial) -> dict[Atom, Polynomial]:
    """The changing parts of an index that inputs multiply, each with its factor."""
    factors = {each: index.coefficient(each) for each in index.unknowns}
    return {each: factor for each, factor in factors.items() if factor.atoms and not factor.unknowns}


def _width(hints: Hints, index: Polynomial, at: Span) -> Polynomial | None:
    """The width, if the index is `row * width + column` plus a constant, and a guard keeps the column below it."""
    for counter in index.unknowns:
        if not isinstance(counter, Variable) or not (width := hints.lengths.implied(Polynomial.of(counter))):
            continue
        row = (index - Polynomial.of(counter) - index.offset).exact_quotient(width)
        guards, firsts = hints.guards.of[counter], hints.dependence.definitions.of(counter, Via.COPY)
        # After its loop, a counter has passed its guard.
        loop = hints.counts[counter].loop if counter in hints.counts else None
        is_inside = (
            hints.dependence.encloses(loop, at) if loop else counter not in hints.dependence.definitions.unstable
        )
        may_reach_the_width = not is_inside or any(guard.is_inclusive and guard.is_exact for guard in guards)
        may_be_negative = any(first and first.sign <= 0 for first in map(hints.lengths.polynomial, firsts))
        if row and row.atoms and guards and not may_reach_the_width and not may_be_negative:
            return width
    return None
