"""Finds an index into a flat array that some thread took out of its row.

if (x < w) ... u[y * w + x + 1]      The last column's neighbour is in the next row.
if (x < w) ... u[y * w + x - 1]      The first column's neighbour is in the row before.
"""

from collections.abc import Iterator

import numpy as np

from translator.analysis.dependence import Via
from translator.analysis.polynomial import Polynomial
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
