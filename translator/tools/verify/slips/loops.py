"""Finds a loop whose work is lost, or that misses its first element.

for (...) if (t < half) s[t] += s[t + half];   total = s[1];      The sum is in s[0].
for (...) if (t % (2 * d) == 0) s[t + 1] = s[t + d];              No thread reads what this stores.
for (; k > 0; k--) a[k] = a[k];                                   Nothing moves.
best = a[1];  for (k = 1; k < n; k++) best = Max(best, a[k]);     Element 1 is taken twice, and 0 never.
"""

from collections.abc import Iterator

from translator.analysis.indices import is_shared_array
from translator.analysis.operands import written_place
from translator.analysis.polynomial import Polynomial
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.query import is_remark
from translator.ir.symbols import Variable
from translator.ir.walk import walk
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Place, Slip, is_same_element, place_of, places_among, values_taken


def loop_slips(hints: Hints, traces: list[Trace]) -> Iterator[Slip]:
    for loop in hints.dependence.nodes:
        if isinstance(loop, ir.While | ir.DoWhile | ir.For):
            yield from _idle_copy(hints, loop.body)
            for step in walk(loop.body):
                yield from _unread_result(hints, loop, step, traces)
    yield from _seeds_taken_twice(hints)


def unread_steps(hints: Hints, traces: list[Trace]) -> Iterator[Slip]:
    """Finds a step within shared memory that is in vain in every round. Every line must have run.

    Loading a tile does not count, nor does the last step of an unrolled tree: both often store more than is needed.
    """
    loops = [node for node in hints.dependence.nodes if isinstance(node, ir.While | ir.DoWhile | ir.For)]
    for step in (node for loop in loops for node in walk(loop.body) if isinstance(node, ir.Assign | ir.Update)):
        span = step.target.span
        sources = [hints.guards.plain(each.array) for each in walk(step.value) if isinstance(each, ir.Element)]
        was_read = {trace.shared_stores[span] for trace in traces if span in trace.shared_stores}
        if was_read == {False} and any(map(is_shared_array, sources)):
            yield Slip(span, "no thread ever read what this stores")


def _seeds_taken_twice(hints: Hints) -> Iterator[Slip]:
    """A loop starts at 1 because element 0 gave the first value."""
    places = places_among(hints, hints.dependence.nodes)
    for counter, count in hints.counts.items():
        if count.first.constant != 1:
            continue
        inside = places_among(hints, walk(count.loop))
        walked = [place for _, place in inside if any(counter in index.atoms for index in place.indices)]
        taken = {_at(place, counter, 1) for place in walked} | {place for _, place in places}
        for place in walked:
            if any(place.move) or _at(place, counter, 0) in taken:
                continue
            for element, other in places:
                if other == _at(place, counter, 1) and element.span.end <= count.loop.span.start:
                    reason = "the loop below starts with this same element, and leaves out element 0"
                    yield Slip(element.span, reason, is_often_meant=True)


def _at(place: Place, counter: Variable, value: int) -> Place:
    return Place(place.array, tuple(index.substitute(counter, Polynomial.of(value)) for index in place.indices))


def _idle_copy(hints: Hints, body: ir.Block) -> Iterator[Slip]:
    match [each for each in body.statements if not is_remark(each)]:
        case [ir.Evaluate(ir.Assign(_, target, value))] if is_same_element(hints, target, value):
            yield Slip(value.span, "this loop only copies each element onto itself")


def _lowest(traces: list[Trace], element: ir.Element) -> int | None:
    return min((used.start for trace in traces if (used := values_taken(trace, element))), default=None)


def _unread_result(hints: Hints, loop: ir.Stmt, step: ir.Node, traces: list[Trace]) -> Iterator[Slip]:
    """A tree of steps that each combine an element with a later one gathers its result in the first."""
    target = written_place(step)
    if not isinstance(target, ir.Element) or len(target.indices) != 1 or not (own := place_of(hints, target)):
        return
    if not is_shared_array(hints.guards.plain(target.array)):
        return
    read = [each for each in walk(step) if isinstance(each, ir.Element) and each.array == own.array]
    partners = [each for each in read if place_of(hints, each) != own]
    if len(partners) != 1:
        return
    last = hints.dependence.end_of(loop)
    later = [each for each in hints.dependence.nodes if each.span.source is target.span.source]
    later = [each for each in later if each.span.start >= last]
    results = [each for each in later if isinstance(each, ir.Element) and each.array == own.array]
    # Any other use of the array, as in a call, may read the result.
    if not results or len(results) != later.count(own.array):
        return
    taken = {values_taken(trace, each) for each in results for trace in traces}
    misses_the_first = len(taken) == 1 and all(used and len(used) == 1 and used.start > 0 for used in taken)
    if (_lowest(traces, target), _lowest(traces, partners[0])) == (0, 1) and misses_the_first:
        yield Slip(results[0].span, "the loop above gathers its result in element 0, which is never read")
