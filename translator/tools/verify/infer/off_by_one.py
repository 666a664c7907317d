"""Finds arrays that a kernel gets through only because inference made them one element, or one row, too long.

b[i] = a[i + k + 1];                 No thread ever uses a[0].
a[y * width + x], with x <= width    The last row ends one element into the next.
"""

from collections.abc import Iterator
from typing import NamedTuple

from translator.analysis.dependence import Via
from translator.analysis.polynomial import Polynomial
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.query import is_integer
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType
from translator.ir.walk import walk
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.diagnosis import input_path
from translator.tools.verify.infer.guess import Layout
from translator.tools.verify.infer.hints import Hints, Indexing

_MEASURING = (ir.Op.SUBTRACT, ir.Op.LESS, ir.Op.LESS_EQUAL, ir.Op.GREATER, ir.Op.GREATER_EQUAL)


class Run(NamedTuple):
    layout: Layout
    trace: Trace


class Suspect(NamedTuple):
    extent: Origin
    sign: str
    is_often_meant: bool = False


def used_indices(trace: Trace, extent: Origin) -> list[tuple[Span, range]]:
    """The values that each index into an array took along one axis."""
    return [(at.span, used) for at, used in trace.indices.items() if (input_path(at.array), at.axis) == extent[1:]]


def needed_length(trace: Trace, extent: Origin) -> int:
    return max((used.stop for _, used in used_indices(trace, extent)), default=0)


def has_extra_element(trace: Trace, extent: Origin) -> bool:
    """Whether the first or last element has an access of its own, as a bias does that is stored with the weights."""
    ranges = [used for _, used in used_indices(trace, extent)]
    length, walks = needed_length(trace, extent), [used for used in ranges if len(used) > 1]
    is_first = range(1) in ranges and min((used.start for used in walks), default=0) == 1
    is_last = range(length - 1, length) in ranges and max((used.stop for used in walks), default=0) == length - 1
    return is_first or is_last


def has_a_border(hints: Hints, extent: Origin) -> bool:
    """Whether the array has ghost cells, as rows of `width + 2` show, or a stencil about `a[y + 1, x + 1]`."""
    own = [each for each in hints.indexings if each.extent.path == extent.path]
    indices = [hints.lengths.polynomial(each.value) for each in own]
    if len({each.extent for each in own}) > 1:
        is_shifted = all(index.unknowns and index.offset > 0 for index in indices)
        return is_shifted and any(_is_between_neighbours(hints, index, Polynomial.of(1)) for index in indices)
    return any(stride.atoms and stride.offset > 1 for index in indices for stride in hints.lengths.strides(index))


def has_a_stencil(hints: Hints, extent: Origin) -> bool:
    """Whether the array is read a step to each side of some index, so that it may have ghost cells."""
    indices = [hints.lengths.polynomial(each.value) for each in hints.indexings]
    own = {index for each, index in zip(hints.indexings, indices, strict=True) if each.extent == extent}
    return any({index - step, index + step} <= own for index in indices for step in hints.lengths.strides(index))


def _is_between_neighbours(hints: Hints, index: Polynomial, step: Polynomial) -> bool:
    """Whether the kernel also goes a step to each side of this index, in any array."""
    indices = {hints.lengths.polynomial(each.value) for each in hints.indexings}
    return {index - step, index + step} <= indices or any(
        index + step == other.substitute(counter, count.last) and index - step == other.substitute(counter, count.first)
        for other in indices
        for counter, count in hints.counts.items()
    )


def holds_offsets(hints: Hints, trace: Trace, extent: Origin) -> bool:
    """Whether it is a table of where each piece starts, which has one more entry for where the last one ends."""
    starts = {used.start for _, used in used_indices(trace, extent)}
    data, type = Origin(Kind.DATA, extent.path), hints.dependence.inputs[extent.path]
    if data not in hints.steering or 0 not in starts:
        return False
    # The end of a piece is a limit, or gives its length. Values that only pick from a table are no offsets.
    nodes = hints.dependence.nodes
    if not isinstance(type, ArrayType) or not is_integer(type.element):  # Origins do not tell a struct's fields apart.
        tests = [
            node.condition for node in nodes if isinstance(node, ir.While | ir.DoWhile | ir.For) and node.condition
        ]
        nodes = [part for test in tests for part in walk(test)]
    uses = [node for node in nodes if isinstance(node, ir.Binary) and node.op in _MEASURING]
    return data in hints.dependence.origins(uses)


def is_one_row_over(hints: Hints, run: Run, extent: Origin) -> bool:
    """Whether the guards imply whole rows of some width, and the kernel reaches well into the row after the last."""
    indices = [hints.lengths.polynomial(each.value) for each in hints.indexings if each.extent == extent]
    rows = [(index, stride) for index in indices for stride in hints.lengths.strides(index) if stride.atoms]
    plain = [_from_row_zero(index) for index, row in rows if not _is_between_neighbours(hints, index, row)]
    implied = run.layout.natural_extent(extent, is_strict=True)
    implied = implied or max(
        (run.layout.value(length) for length in map(hints.lengths.implied, plain) if length), default=0
    )
    excess, widths = needed_length(run.trace, extent) - implied, [abs(run.layout.value(row)) for _, row in rows]
    return bool(implied) and any(max(width // 2, 2) < excess <= width for width in widths)


def _from_row_zero(index: Polynomial) -> Polynomial:
    """`y * width + x`, for `(y + 1) * width + x` and for `(height - y) * width + x`."""
    steps = [index.coefficient(atom) * Polynomial.of(atom) for atom in index.unknowns]
    return sum((step * -1 if step.sign < 0 else step for step in steps), Polynomial.of(0))


def suspects(hints: Hints, runs: list[Run]) -> Iterator[Suspect]:
    """Each such array. The sign must show in every run, so that it is no accident of one size."""
    for extent in _shifted_lookups(hints):
        yield Suspect(extent, f"it adds one to every index into {extent.path}")
    for extent in _walked_to_the_next_piece(hints):
        yield Suspect(extent, f"it includes the start of the next piece of {extent.path}")
    for extent in _walked_to_the_next_chunk(hints):
        yield Suspect(extent, f"it includes the start of the next chunk of {extent.path}", is_often_meant=True)
    yield from _counted_up_to_a_size(hints)
    for indexing in hints.indexings if len(runs) > 1 else ():
        extent = indexing.extent
        implied = [run.layout.natural_extent(extent, is_strict=True) or 0 for run in runs]
        if any(needed_length(run.trace, extent) <= length for run, length in zip(runs, implied, strict=True)):
            continue
        # A kernel may well leave out the first column of whole rows.
        has_whole_rows = all(_has_whole_rows(hints, indexing, run) for run in runs)
        is_meant = has_whole_rows or has_a_border(hints, extent)
        wide = [run for run in runs if _has_wide_rows(hints, indexing, run)]
        if not is_meant and all(_skips_the_first(hints, indexing, run) for run in runs):
            yield Suspect(extent, f"it skips the first element of {extent.path}")
        elif len(wide) > 1 and all(_runs_over_a_row(hints, indexing, run) for run in wide):
            yield Suspect(extent, f"it runs past the end of a row of {extent.path}")


def _shifted_lookups(hints: Hints) -> Iterator[Origin]:
    """The tables that are only ever indexed by values from arrays, and by counters along a whole row, plus one."""
    shifts: dict[Origin, set[bool]] = {}
    for each in hints.lookups:
        shifts.setdefault(each.extent, set()).add(_starts_at_one(hints, each.value))
    others = {each.extent for each in hints.indexings}
    yield from (extent for extent, found in shifts.items() if found == {True} and extent not in others)


def _starts_at_one(hints: Hints, value: ir.Expr) -> bool:
    index = hints.lengths.polynomial(value)
    if hints.lengths.adds_one(value):
        return True
    strides = hints.lengths.strides(index)
    counts = [count for counter, count in hints.counts.items() if index.coefficient(counter).constant == 1]
    fills_a_row = any(not count.first and count.last + 1 in strides for count in counts)
    return index.offset == 1 and index.sign > 0 and fills_a_row


def _walked_to_the_next_chunk(hints: Hints) -> Iterator[Origin]:
    """The arrays that are indexed by a counter that runs from `i * length` up to and including `(i + 1) * length`."""
    for counter, count in hints.counts.items():
        length = count.last - count.first
        if count.is_inclusive and length.atoms and length in hints.lengths.strides(count.first):
            uses = [each for each in hints.indexings if hints.lengths.polynomial(each.value) == Polynomial.of(counter)]
            yield from (each.extent for each in uses if each.extent not in hints.read_extents)


def _counted_up_to_a_size(hints: Hints) -> Iterator[Suspect]:
    """Finds an index such as `2 * i` or `i * m + k` under `i <= n`. In a loop, `n` is often a degree or a last step."""
    for indexing in hints.indexings:
        extent, index = indexing.extent, hints.lengths.polynomial(indexing.value)
        if extent in hints.read_extents or index.sign <= 0 or list(index.parts.values()) == [1]:
            continue
        counters = [each for each in index.unknowns if isinstance(each, Variable) and len(hints.guards.of[each]) == 1]
        for size in hints.included_limits([*counters]):
            if isinstance(size, Origin):
                sign = f"an index into {extent.path} counts from 0 to {size.path} inclusive"
                tested = [guard.value for each in counters for guard in hints.guards.of[each] if guard.limit == size]
                is_placed = any(each.kind is Kind.THREAD for each in hints.dependence.origins(tested))
                yield Suspect(extent, sign, is_often_meant=not is_placed and not hints.size(size).positions)


def _walked_to_the_next_piece(hints: Hints) -> Iterator[Origin]:
    """The arrays that are indexed by a counter that runs from `starts[i]` up to and including `starts[i + 1]`."""
    guards = hints.guards
    for node in hints.dependence.nodes:
        if not isinstance(node, ir.Binary) or node.op not in (ir.Op.LESS_EQUAL, ir.Op.GREATER_EQUAL):
            continue
        low, high = (node.left, node.right) if node.op is ir.Op.LESS_EQUAL else (node.right, node.left)
        counter = guards.counter(guards.plain(low))
        firsts = hints.dependence.definitions.of(counter, Via.COPY) if isinstance(counter, Variable) else []
        if len(firsts) == 1 and _is_next_entry(hints, firsts[0], high):
            yield from (each.extent for each in hints.lookups if guards.counter(guards.plain(each.value)) is counter)


def _is_next_entry(hints: Hints, *values: ir.Expr) -> bool:
    plain = [hints.guards.plain(value) for value in values]
    first, second = (hints.guards.plain(hints.dependence.sole_definition(value) or value) for value in plain)
    if not isinstance(first, ir.Element) or not isinstance(second, ir.Element) or first.array != second.array:
        return False
    step = hints.lengths.polynomial(second.indices[0]) - hints.lengths.polynomial(first.indices[0])
    return len(first.indices) == 1 and step.constant == 1


def _skips_the_first(hints: Hints, indexing: Indexing, run: Run) -> bool:
    index, used = hints.lengths.polynomial(indexing.value), used_indices(run.trace, indexing.extent)
    strides = [run.layout.value(stride) for stride in hints.lengths.strides(index)]
    # An input may say where the kernel's part of the array begins.
    first = run.layout.value(index.without(index.unknowns) - 1) if strides == [1] and index.offset == 1 else 0
    is_lowest = any(span == indexing.span and values.start == first + 1 for span, values in used)
    return 1 in strides and index.offset > 0 and is_lowest and all(values.start > first for _, values in used)


def _has_whole_rows(hints: Hints, indexing: Indexing, run: Run) -> bool:
    strides = hints.lengths.strides(hints.lengths.polynomial(indexing.value))
    row = max(map(run.layout.value, strides), default=0)
    return row > 1 and needed_length(run.trace, indexing.extent) % row == 0


def _has_wide_rows(hints: Hints, indexing: Indexing, run: Run) -> bool:
    """Rows of one element do not show where a row ends."""
    strides = hints.lengths.strides(hints.lengths.polynomial(indexing.value))
    return max(map(run.layout.value, strides), default=0) > 1


def _runs_over_a_row(hints: Hints, indexing: Indexing, run: Run) -> bool:
    """A dense layout ends on a multiple of each stride. This one ends just one smaller stride further on."""
    strides = hints.lengths.strides(hints.lengths.polynomial(indexing.value))
    values = [run.layout.value(stride) for stride in strides]
    # A constant stride may be that of windows that overlap, unless a guard lets its counter reach that very constant.
    inclusive = {guard.limit for guard in hints.guards.over([indexing.value]) if guard.is_inclusive}
    inclusive |= _centred_reaches(hints, indexing) | _countdown_starts(hints, indexing)
    end = needed_length(run.trace, indexing.extent)
    return any(
        0 < smaller < value and end % value == smaller and (stride.atoms or value // smaller in inclusive)
        for stride, value in zip(strides, values, strict=True)
        for smaller in values
    )


def _countdown_starts(hints: Hints, indexing: Indexing) -> set[int]:
    """The constants from which the counters in an index count down, as in `for (k = 16; k >= 0; k--)`."""
    starts = set()
    for counter in hints.guards.counters([indexing.value], until_guarded=True):
        match hints.dependence.definitions.of(counter) if isinstance(counter, Variable) else []:
            case [first, ir.Update() as step] | [ir.Update() as step, first]:
                is_down = (step.op, constant_value(step.value)) in ((ir.Op.SUBTRACT, 1), (ir.Op.ADD, -1))
                if is_down and (start := hints.lengths.polynomial(first).constant):
                    starts.add(start)
    return starts


def _centred_reaches(hints: Hints, indexing: Indexing) -> set[int]:
    """Where loops from below 0 alone make up an index, as in a filter's mask, how far each goes beyond its start."""
    reaches = set()
    for counter in hints.guards.counters([indexing.value], until_guarded=True):
        firsts = hints.dependence.definitions.of(counter, Via.COPY) if isinstance(counter, Variable) else []
        if len(firsts) != 1 or (first := hints.lengths.polynomial(firsts[0]).constant) is None or first >= 0:
            return set()
        limits = [guard.limit for guard in hints.guards.of[counter] if guard.is_inclusive]
        reaches |= {limit - first for limit in limits if isinstance(limit, int)}
    return reaches
