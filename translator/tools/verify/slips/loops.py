"""Finds a loop whose work is lost.

for (...) if (t < half) s[t] += s[t + half];   total = s[1];      The sum is in s[0].
for (; k > 0; k--) a[k] = a[k];                                   Nothing moves.
"""

from collections.abc import Iterator

from translator.analysis.indices import is_shared_array
from translator.analysis.operands import uses_in, written_place
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.query import is_remark
from translator.ir.walk import walk
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Slip, place_of, values_taken


def loop_slips(hints: Hints, traces: list[Trace]) -> Iterator[Slip]:
    for loop in hints.dependence.nodes:
        if isinstance(loop, ir.While | ir.DoWhile | ir.For):
            yield from _idle_copy(hints, loop.body)
            for step in walk(loop.body):
                yield from _unread_result(hints, loop, step, traces)


def _idle_copy(hints: Hints, body: ir.Block) -> Iterator[Slip]:
    match [each for each in body.statements if not is_remark(each)]:
        case [ir.Evaluate(ir.Assign(_, target, value))] if place := place_of(hints, target):
            # An index that was copied from the counter before the loop reads as the same polynomial.
            if place == place_of(hints, value) and uses_in(target).keys() == uses_in(value).keys():
                yield Slip(value.span, "this loop only copies each element onto itself")


def _unread_result(hints: Hints, loop: ir.Stmt, step: ir.Node, traces: list[Trace]) -> Iterator[Slip]:
    """A tree of steps that each combine an element with a later one gathers its result in the first."""
    target = written_place(step)
    if not isinstance(target, ir.Element) or len(target.indices) != 1 or not (own := place_of(hints, target)):
        return
    if not is_shared_array(hints.guards.plain(target.array)):
        return
    read = [each for each in walk(step) if isinstance(each, ir.Element) and each.array == own.array]
    partners = [each for each in read if place_of(hints, each) != own]
    if len(partners) != 1 or not (isinstance(step, ir.Update) or len(read) > 2):
        return
    last = max(node.span.end for node in walk(loop) if node.span.source is target.span.source)
    later = [each for each in hints.dependence.nodes if each.span.source is target.span.source]
    later = [each for each in later if each.span.start >= last]
    results = [each for each in later if isinstance(each, ir.Element) and each.array == own.array]
    # Any other use of the array, as in a call, may read the result.
    if not results or len(results) != later.count(own.array):
        return
    for trace in traces:
        gathered, given = values_taken(trace, target), values_taken(trace, partners[0])
        taken = {values_taken(trace, each) for each in results}
        if not gathered or not given or (gathered.start, given.start) != (0, 1) or taken != {range(1, 2)}:
            return
    yield Slip(results[0].span, "the loop above gathers its result in element 0, which is never read")
