"""Finds a Python index that went below 0, and so counted from the end, though the source does not spell it so.

if t >= d - 1: v = s[t - d]                  A slip.
if i < n: b[i] = a[i] - a[i - 1]             Perhaps a ring, so only a warning.
a[-k], or a[i - 1] + a[(i + 1) % n]          Meant.
"""

from collections.abc import Iterator
from itertools import chain

from translator.analysis.dependence import Via
from translator.analysis.operands import written_place
from translator.analysis.polynomial import Polynomial
from translator.interpreter.state import Trace, Wrap
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin
from translator.ir.symbols import Variable
from translator.ir.walk import walk
from translator.tools.verify.data import innermost
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.guess import Layout, data_in
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.infer.off_by_one import Run
from translator.tools.verify.slips.elements import Slip, values_taken


def wrap_slips(hints: Hints, runs: list[Run]) -> Iterator[Slip]:
    for node in hints.dependence.nodes:
        if not isinstance(node, ir.Intrinsic) or node.builtin.name != "wrap_index" or node.span.source.is_library:
            continue
        index, length = node.arguments
        for layout, trace in runs:
            if not (wrap := trace.wraps.get(index.span)) or _is_given_negative(hints, layout, index):
                continue
            if not _counts_from_the_end(hints, index, length) and not _has_a_periodic_twin(hints, trace, node, wrap):
                reason = f"this one is {wrap.value} in {wrap.thread}, and so wraps round to the far end"
                is_guessed = any(map(hints.is_free, hints.dependence.origins([index])))
                may_be_meant = is_guessed or _is_set_below_zero(hints, index) or _may_be_a_ring(hints, index, length)
                yield Slip(index.span, reason, is_often_meant=may_be_meant)
            break


def _is_given_negative(hints: Hints, layout: Layout, index: ir.Expr) -> bool:
    """Whether inference itself may have put a negative value into the index."""
    inputs = hints.dependence.inputs
    return any(
        layout.range(data.path, innermost(inputs[data.path])).get("low", -1) < 0 for data in data_in(hints, [index])
    )


def _counts_from_the_end(hints: Hints, index: ir.Expr, length: ir.Expr) -> bool:
    """Whether it only subtracts, as `-1 - k` does, or takes off the length, as `i + 1 - n` does."""
    value, whole = hints.lengths.polynomial(index), hints.lengths.polynomial(length)
    return value.sign < 0 or any(value.coefficient(atom).constant == -1 for atom in whole.atoms)


def _is_set_below_zero(hints: Hints, index: ir.Expr) -> bool:
    """Whether it is a variable that the source sets to a negative constant, as `for j in (0, -1)` does."""
    counter = hints.guards.counter(hints.guards.plain(index))
    settings = hints.dependence.definitions.of(counter, Via.COPY) if isinstance(counter, Variable) else []
    parts = [node for value in settings for node in walk(value)]
    values = [node.value for node in parts if isinstance(node, ir.Literal)]
    tables = [node.symbol.values or () for node in parts if isinstance(node, ir.GlobalName)]
    return any(not isinstance(each, tuple) and each < 0 for each in chain(values, *tables))


def _has_a_periodic_twin(hints: Hints, trace: Trace, wrapped: ir.Intrinsic, wrap: Wrap) -> bool:
    """Whether the same counter gives another index that goes round the array, as `(i + 1) % n` does."""
    index, length = wrapped.arguments
    extent = hints.guards.origin(hints.guards.plain(length))
    counters = hints.guards.counters([index])
    # An index that is a plain sum of those counters cannot go round.
    plain = {*counters, *hints.lengths.polynomial(index).unknowns}
    return any(
        (_is_modulo_a_size(hints, other) or values_taken(trace, node, axis) == range(wrap.length))
        and all(isinstance(each, Variable) and each not in plain for each in hints.lengths.polynomial(other).unknowns)
        and set(counters) & set(hints.guards.counters([other], until_guarded=True))
        for node in hints.dependence.nodes
        if isinstance(node, ir.Element) and hints.dependence.path(node.array) == (extent and extent.path)
        for axis, other in enumerate(node.indices)
    )


def _is_modulo_a_size(hints: Hints, index: ir.Expr) -> bool:
    index = hints.guards.plain(index)
    match hints.guards.plain(hints.dependence.sole_definition(index) or index):
        case ir.Binary(op=ir.Op.REMAINDER, right=size) | ir.Intrinsic(_, Builtin(name="floor_mod"), (_, size)):
            return bool(hints.dependence.origins([size]))
    return False


def _may_be_a_ring(hints: Hints, index: ir.Expr, length: ir.Expr) -> bool:
    """Whether it walks a whole array, a step behind, as an upwind scheme or the edges of a polygon do."""
    extent, value = hints.guards.origin(hints.guards.plain(length)), hints.lengths.polynomial(index)
    if not all(_takes_every_value(hints, value, atom) for atom in value.unknowns if isinstance(atom, Variable)):
        return False
    if not extent:  # A thread's own array, or else shared memory, which holds only a part of the data.
        return all(origin.kind is not Kind.THREAD for origin in hints.dependence.origins([index]))
    nodes = hints.dependence.nodes
    stores = [place.array for place in map(written_place, nodes) if isinstance(place, ir.Element)]
    tests = [node.condition for node in nodes if isinstance(node, ir.While | ir.For) and node.condition]
    ends_loops = Origin(Kind.DATA, extent.path) in hints.dependence.origins(tests)
    return not ends_loops and extent.path not in map(hints.dependence.path, stores)


def _takes_every_value(hints: Hints, index: Polynomial, counter: Variable) -> bool:
    is_whole = all(guard.is_exact for guard in hints.guards.of[counter])
    return counter in hints.lengths.fixed or (is_whole and index.coefficient(counter).constant in (-1, 1))
