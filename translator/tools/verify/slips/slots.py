"""Finds a numbered slot of an argument that nothing uses, though the kernel uses the next one.

rgba[4 * i + c], with c < 3;  rgba[4 * i + 4]     The last belongs to the next record.
total[1] += x;                                    `total` needs an element 0 only so that it can have an element 1.
r = p[i, 1];  c = p[i, 1];  a = p[i, 2];          Column 1 twice, and 0 not at all.

Many kernels use only some columns, parameters or counters, so the last two earn only a warning.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from translator.analysis.operands import written_place
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.query import is_integer, without_conversions
from translator.ir.symbols import Variable
from translator.ir.walk import children, walk
from translator.tools.verify.infer.diagnosis import input_path
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Slip

_MOST_SLOTS = 32


class _Use(NamedTuple):
    element: ir.Element
    record_length: int
    """0 where the whole axis is one record."""
    slots: frozenset[int]


def slot_slips(hints: Hints, traces: list[Trace]) -> Iterator[Slip]:
    written = {place.span for node in hints.dependence.nodes if (place := written_place(node))}
    for path, elements in _elements_of_arguments(hints, traces).items():
        is_written = any(each.span in written for each in elements)
        for axis in range(len(elements[0].indices)):
            uses = [_use(hints, each, axis) for each in elements]
            shifted = _shifted_use(uses)
            # A slot with a name of its own is no accident.
            if not shifted or isinstance(shifted.element.indices[axis], ir.ConstantName):
                continue
            is_in_next_record = max(shifted.slots) == shifted.record_length > 2
            is_odd = _is_lone_second(uses) if is_written else _repeats_a_slot(hints, uses, shifted)
            if is_odd or (is_in_next_record and sum(use.slots >= shifted.slots for use in uses) == 1):
                what = "component" if shifted.record_length or len(shifted.element.indices) > 1 else "element"
                slot = min(shifted.slots)
                reason = f"the kernel uses {what} {slot} of {path}, but never {what} {slot - 1}"
                yield Slip(shifted.element.span, reason, is_often_meant=not is_in_next_record)


def _elements_of_arguments(hints: Hints, traces: list[Trace]) -> dict[str, list[ir.Element]]:
    """Leaves out constant memory, which several kernels share, and arrays that are also reached in other ways."""
    dependence = hints.dependence
    found: defaultdict[str, list[ir.Element]] = defaultdict(list)
    hidden: set[str | None] = {symbol.name for symbol in dependence.constants}
    for node in dependence.nodes:
        if isinstance(node, ir.Element) and not node.span.source.is_library and (path := dependence.path(node.array)):
            found[path].append(node)
        elif isinstance(node, ir.View | ir.AddressOf | ir.PointerOffset):
            hidden |= {dependence.path(part) for part in walk(node) if isinstance(part, ir.Expr)}
    known = {(path, each.span) for path, elements in found.items() for each in elements}
    seen = {(input_path(access.array), access.span) for trace in traces for access in trace.indices}
    hidden |= {path for path, _ in seen - known}
    return {path: elements for path, elements in found.items() if path not in hidden}


def _use(hints: Hints, element: ir.Element, axis: int) -> _Use:
    index = hints.lengths.polynomial(element.indices[axis])
    slots = {index.offset}
    index -= index.offset
    for atom in index.unknowns:
        if isinstance(atom, Variable) and index.coefficient(atom).constant == 1 and (taken := _values(hints, atom)):
            slots = {slot + value for slot in slots for value in taken}
            index = index.without([atom])
    return _Use(element, math.gcd(*index.parts.values()), frozenset(slots))


def _values(hints: Hints, variable: Variable) -> list[int]:
    """The few constants that a loop's counter or a helper's parameter takes, or else none."""
    if not is_integer(variable.type):
        return []
    if count := hints.counts.get(variable):
        return list(count.values) if count.values and count.values.stop - count.values.start <= _MOST_SLOTS else []
    constants = [constant_value(value) for value in hints.dependence.definitions.of(variable)]
    return [] if None in constants else [int(each or 0) for each in constants]


def _shifted_use(uses: list[_Use]) -> _Use | None:
    """The use that leaves the only gap, and would close it if it were one lower."""
    lengths, slots = {use.record_length for use in uses}, {slot for use in uses for slot in use.slots}
    if len(lengths) > 1 or lengths == {1} or min(slots) < 0 or max(slots) > (max(lengths) or _MOST_SLOTS):
        return None
    gaps = set(range(min(max(slots), _MOST_SLOTS))) - slots
    return next((use for use in uses if gaps == {min(use.slots) - 1}), None)


def _is_lone_second(uses: list[_Use]) -> bool:
    """Whether element 1 of a flat array is all that the kernel uses of it."""
    return all(use.slots == {1} and len(use.element.indices) == 1 and not use.record_length for use in uses)


def _repeats_a_slot(hints: Hints, uses: list[_Use], shifted: _Use) -> bool:
    """Whether a whole record would otherwise be read, and each of its slots once."""
    others = [slot for use in uses if use is not shifted for slot in use.slots]
    mended = sorted([*others, *(slot - 1 for slot in shifted.slots)])
    if len(mended) < 3 or mended != list(range(shifted.record_length or len(mended))):
        return False
    twins = {id(use.element) for use in uses if use.slots & shifted.slots}
    return len(twins) == 2 and not _reads_twice_on_purpose(hints, twins)


def _reads_twice_on_purpose(hints: Hints, elements: set[int]) -> bool:
    """A square reads one slot twice, and so do the sine and the cosine of an angle."""
    match [node for node in hints.dependence.nodes if elements & set(map(id, _operands(node)))]:
        case [ir.Binary(op=ir.Op.MULTIPLY)] | [ir.Call() | ir.Intrinsic(), ir.Call() | ir.Intrinsic()]:
            return True
    return False


def _operands(node: ir.Node) -> list[ir.Expr]:
    parts = () if isinstance(node, ir.Convert) else children(node)
    return [without_conversions(each) for each in parts if isinstance(each, ir.Expr)]
