"""Finds a series of like statements that goes through the components of a record, but gets one of them wrong.

p[i, 0] = x;  p[i, 2] = y;  p[i, 2] = z;                     Component 2 twice, and 1 not at all.
r = rgb[3 * i];  g = rgb[3 * i + 1];  b = rgb[3 * i + 3];    The last belongs to the next record.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from translator.analysis.operands import written_place
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.query import is_remark
from translator.ir.walk import children, walk
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Place, Slip, place_of


class _Series(NamedTuple):
    """The elements that stand at the same spot in each of several like statements or values."""

    record: Place
    """Their indices, without the constants that are added."""
    axis: int
    numbers: list[int]
    """The constant that each adds along that axis."""
    elements: list[ir.Element]
    siblings: list[ir.Node]

    @property
    def is_in_order(self) -> bool:
        return self.numbers == list(range(len(self.numbers)))

    @property
    def is_written(self) -> bool:
        return written_place(self.siblings[0]) is self.elements[0]


def component_slips(hints: Hints) -> Iterator[Slip]:
    groups = [_series_in(hints, like) for node in hints.dependence.nodes for like in _like_siblings(hints, node)]
    written = [each for group in groups for each in group if each.is_written]
    for group in groups:
        odd = [each for each in group if not each.is_in_order]
        # Where several series are out of order, as in a cross product, the order is the author's own.
        if len(odd) != 1:
            continue
        (series,) = odd
        wrong = [at for at, number in enumerate(series.numbers) if number != at]
        if len(wrong) == 1 and _is_slip(hints, series, at := wrong[0], group, written):
            listed = ", ".join(map(str, series.numbers))
            yield Slip(series.elements[at].span, f"these components are numbered {listed}, which leaves out {at}")


def _is_slip(hints: Hints, series: _Series, at: int, group: list[_Series], written: list[_Series]) -> bool:
    """Only the component at this position is out of order."""
    number = series.numbers[at]
    if number == at + 1:
        is_last = number == len(series.numbers)
        return _is_contradicted(series, group, written) if is_last else _is_needless(hints, series, at)
    if number not in range(len(series.numbers)) or not series.is_written:
        return False
    # Two stores to one component lose the first, whichever way the slip goes.
    first, second = (series.siblings[each] for each in sorted((at, number)))
    is_overwritten = isinstance(first, ir.Assign) and isinstance(second, ir.Assign)
    return is_overwritten and _compared_part(second) is not second and not _is_constant_store(first)


def _is_needless(hints: Hints, series: _Series, at: int) -> bool:
    """Whether to use a component twice running has no likely purpose."""
    first, second = series.siblings[at : at + 2]
    is_overwritten = series.is_written and isinstance(first, ir.Assign) and isinstance(second, ir.Assign)
    if is_overwritten and _is_constant_store(first) and not _is_constant_store(second):
        return False  # Authors often clear an element before they set it.
    if len(series.numbers) > 2:
        return True
    places = [place for node in hints.dependence.nodes if (place := place_of(hints, node))]
    is_first_used = any(_record(each) == series.record and not each.indices[series.axis].offset for each in places)
    is_repeated = isinstance(first, ir.Update) and isinstance(second, ir.Update) and first.value == second.value
    return series.is_written and (is_overwritten or is_repeated) and not is_first_used


def _is_constant_store(store: ir.Node) -> bool:
    return isinstance(store, ir.Assign) and constant_value(_stored_value(store)) is not None


def _is_contradicted(series: _Series, group: list[_Series], written: list[_Series]) -> bool:
    """To take components 0, 1 and 3 may well be meant, unless the kernel itself says that they are 0, 1 and 2."""
    count = len(series.numbers)
    if count < 3:
        return False
    others = [each for each in group if each.record.array == series.record.array]
    others += [each for each in written if series.is_written and each.record == series.record]
    record_size = math.gcd(*series.record.indices[series.axis].parts.values())
    return record_size == count or any(each.is_in_order and len(each.numbers) == count for each in others)


def _like_siblings(hints: Hints, node: ir.Node) -> Iterator[list[ir.Node]]:
    """The runs of statements in a block, or of values in a struct or array, that have one form."""
    siblings: list[ir.Node] = []
    if isinstance(node, ir.Block):
        siblings = [part for each in node.statements if not is_remark(each) for part in _steps(each)]
    elif isinstance(node, ir.MakeStruct | ir.Allocate):
        siblings = list(node.values)
    for _, run in groupby(siblings, lambda each: _form(hints, each)):
        if len(like := list(run)) > 1:
            yield like


def _steps(statement: ir.Stmt) -> Iterator[ir.Node]:
    """Takes `a = b = 0` apart."""
    if not isinstance(statement, ir.Evaluate):
        yield statement
        return
    step = statement.expression
    yield step
    while isinstance(step, ir.Assign) and isinstance(step := step.value, ir.Assign):
        yield step


def _stored_value(store: ir.Assign) -> ir.Expr:
    value = store.value
    while isinstance(value, ir.Assign):
        value = value.value
    return value


def _compared_part(node: ir.Node) -> ir.Node:
    """Stores to an element are alike whatever they store, unless they read that array too."""
    if isinstance(node, ir.Assign) and isinstance(node.target, ir.Element):
        return node if node.target.array in walk(_stored_value(node)) else node.target
    return node


def _form(hints: Hints, sibling: ir.Node) -> object:
    """What a statement or a value is, apart from its variables, its literals and the components that it takes."""
    if isinstance(sibling, ir.Stmt) and not isinstance(sibling, ir.Declare):
        return object()
    form: list[object] = [type(sibling)]
    pending = [_compared_part(sibling)]
    while pending:
        node = pending.pop()
        if place := place_of(hints, node):
            form.append(_record(place))
        else:
            form.append((type(node), *(getattr(node, name, None) for name in ("op", "function", "builtin"))))
            pending += children(node)
    return tuple(form)


def _record(place: Place) -> Place:
    return Place(place.array, tuple(index - index.offset for index in place.indices))


def _series_in(hints: Hints, siblings: list[ir.Node]) -> list[_Series]:
    """Leaves out the indices that are the same in every sibling."""
    found = []
    for spot in zip(*(_elements(hints, _compared_part(each)) for each in siblings), strict=True):
        elements, places = [element for element, _ in spot], [place for _, place in spot]
        by_axis = [[place.indices[axis].offset for place in places] for axis in range(len(places[0].indices))]
        varying = [axis for axis, numbers in enumerate(by_axis) if len(set(numbers)) > 1]
        # A pair that takes component 1 twice varies along no axis.
        for axis in varying or ([len(by_axis) - 1] if by_axis[-1] == [1, 1] else []):
            found.append(_Series(_record(places[0]), axis, by_axis[axis], elements, siblings))
    return found


def _elements(hints: Hints, node: ir.Node) -> Iterator[tuple[ir.Element, Place]]:
    if isinstance(node, ir.Element) and (place := place_of(hints, node)):
        yield node, place
    else:
        for child in children(node):
            yield from _elements(hints, child)
