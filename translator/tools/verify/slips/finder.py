"""Runs every check for slips."""

from translator.ir.depth import with_deep_stack
from translator.tools.verify.infer.off_by_one import Run
from translator.tools.verify.infer.search import Search
from translator.tools.verify.slips.components import component_slips
from translator.tools.verify.slips.elements import Slip
from translator.tools.verify.slips.loops import loop_slips, unread_steps
from translator.tools.verify.slips.neighbours import neighbour_slips
from translator.tools.verify.slips.repeats import repeat_slips
from translator.tools.verify.slips.rows import row_length_slips, row_slips
from translator.tools.verify.slips.slots import slot_slips
from translator.tools.verify.slips.windows import window_slips
from translator.tools.verify.slips.wraps import wrap_slips


@with_deep_stack
def find_slips(search: Search) -> list[Slip]:
    """The search must have found a safe input. The slips come in the order of the source."""
    hints, traces = search.hints, [safe.outcome.trace for safe in search.safe]
    runs = [Run(search.layout(guess), outcome.trace) for guess, outcome in search.safe]
    found = [
        *wrap_slips(hints, runs),
        *component_slips(hints),
        *neighbour_slips(hints, traces),
        *loop_slips(hints, traces),
    ]
    found += [*repeat_slips(hints), *window_slips(hints), *slot_slips(hints, traces), *row_length_slips(hints)]
    found += [*row_slips(hints, runs), *(unread_steps(hints, traces) if search.reaches_every_line else ())]
    # One mistake often fits several patterns, so each line gets only the first, and an error before a warning.
    found.sort(key=lambda slip: slip.is_often_meant)
    by_line = {(slip.span.source.path, slip.span.line): slip for slip in reversed(found)}
    return [by_line[line] for line in sorted(by_line)]
