"""Finds the arrays in which each point keeps to a row of its own, where neighbouring points' rows follow one another.

    a[y, anything]                          the row starts at y * a.GetLength(1)
    b[y * width + x], with x below width    the row starts at y * width

A row that is written counts only if the source touches all of it, so that storing all of it adds no race.
"""

from __future__ import annotations

from dataclasses import dataclass

from translator.analysis.loops import CountedLoop
from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.ir.types import INT32, Scalar, holds_references
from translator.tuning.model.code import flat_index
from translator.tuning.model.nests import LARGEST_ELEMENT
from translator.tuning.model.references import Reference, References, Turn
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.writing import code_of


@dataclass
class OwnRow:
    array: Variable
    start: Polynomial
    """Of a point's row, in elements from the start of the array."""
    length: Polynomial
    places: dict[Reference, ir.Expr]
    """For each use, where in the row it is."""
    is_read: bool = True
    """Whether what it holds at first can matter."""
    is_written: bool = False

    @property
    def element_bytes(self) -> int:
        return layout_of(next(iter(self.places)).node.type).size


def find_own_rows(space: Space, symbolic: Symbolic, axis: Variable) -> list[OwnRow]:
    """Those that a loop walks along. What the launch must check is added to the conditions of `symbolic`."""
    references, found = References(symbolic, space.body), []
    for array in symbolic.parameters:
        uses = references.to(array)
        if not any(use.loops for use in uses) or array in references.escaping or not _suits(uses):
            continue
        needs: list[plan.Condition] = []
        row = (
            _in_flat_array(symbolic, uses, axis, needs)
            if len(uses[0].node.indices) == 1
            else _in_matrix(symbolic, uses, axis)
        )
        if not row or row.length.constant == 1 or (fits := symbolic.fitting(row.start + row.length, INT32)) is None:
            continue
        if any(use.writes for use in uses):
            if array not in space.owned or not (covering := _covering(symbolic, row, needs)):
                continue
            row.is_read, row.is_written = not _is_filled_first(row, covering), True
        lowest = symbolic.extreme(row.start, False, needs)
        assert lowest is not None
        symbolic.conditions += (
            needs + fits + terms.at_most(0, lowest.as_term()) + terms.at_most(1, row.length.as_term())
        )
        found.append(row)
    return found


def _suits(uses: list[Reference]) -> bool:
    element = uses[0].node.type
    size = layout_of(element).size
    is_movable = (
        size <= LARGEST_ELEMENT and not holds_references(element) and (size >= 4 or isinstance(element, Scalar))
    )
    return is_movable and not any(use.atomic or use.channels > 1 for use in uses)


def _in_matrix(symbolic: Symbolic, uses: list[Reference], axis: Variable) -> OwnRow | None:
    """The indices up to the one that is the axis pick the row. Any others stay within it, or the source would fault."""
    array, first = uses[0].array, [symbolic.peek(index) for index in uses[0].node.indices[:-1]]
    picking = next((at + 1 for at, index in enumerate(first) if index is not None and axis in index.atoms), 0)
    heads = {tuple(symbolic.of(index) for index in use.node.indices[:picking]) for use in uses}
    head = [index for index in heads.pop() if index is not None and _is_linear_in_axes(symbolic, index)]
    if heads or not picking or len(head) < picking or head[-1].coefficient(axis).constant != 1:
        return None
    start, length = Polynomial.of(0), Polynomial.of(1)
    for number in range(len(uses[0].node.indices)):
        extent = Polynomial.of(plan.ArrayExtent(symbolic.parameters[array], number))
        start = start * extent + (head[number] if number < picking else 0)
        length *= extent if number >= picking else 1
    return OwnRow(array, start, length, {use: flat_index(use.node, picking) for use in uses})


def _is_linear_in_axes(symbolic: Symbolic, index: Polynomial) -> bool:
    return index.is_linear and symbolic.axes.issuperset(index.unknowns)


def _in_flat_array(
    symbolic: Symbolic, uses: list[Reference], axis: Variable, needs: list[plan.Condition]
) -> OwnRow | None:
    indices = [use.indices[0] for use in uses if use.indices and use.indices[0].is_linear]
    starts = {index - index.without(symbolic.axes) for index in indices}
    if len(indices) < len(uses) or len(starts) > 1:
        return None
    row = OwnRow(uses[0].array, start := starts.pop(), start.coefficient(axis), {})
    if row.length.sign <= 0:
        return None
    for use, index in zip(uses, indices, strict=True):
        low, high = (symbolic.extreme(index - start, is_highest, needs) for is_highest in (False, True))
        if low is None or high is None:
            return None
        needs += terms.at_most(0, low.as_term()) + terms.at_most((high + 1).as_term(), row.length.as_term())
        row.places[use] = code_of(index - start, symbolic.subject.kernel)
    return row


def _covering(symbolic: Symbolic, row: OwnRow, needs: list[plan.Condition]) -> list[Reference]:
    """The uses in one loop that are certain to touch each element of the row between them. Empty if there are none."""
    for loop in symbolic.loops.values():
        shifts = {use: _shift_of(symbolic, row, use, loop) for use in row.places if use.path == (Turn(id(loop.loop)),)}
        known = {use: shift for use, shift in shifts.items() if shift is not None}
        steps = sorted(set(known.values()))
        if steps and steps == list(range(len(steps))) and (rounds := symbolic.common_rounds(loop)) is not None:
            needs += terms.at_most(1, rounds.as_term()) + terms.equal(
                (rounds + steps[-1]).as_term(), row.length.as_term()
            )
            return list(known)
    return []


def _shift_of(symbolic: Symbolic, row: OwnRow, use: Reference, loop: CountedLoop) -> int | None:
    """Its place in the row in the loop's first round, if it moves on by one in each round."""
    start, rank = symbolic.of(loop.start), len(use.node.indices)
    last_side = Polynomial.of(plan.ArrayExtent(symbolic.parameters[row.array], rank - 1))
    if start is None or not use.indices or (rank > 1 and row.length != last_side):
        return None
    place = use.indices[-1] if rank > 1 else use.indices[0] - row.start
    return (place - Polynomial.of(loop.counter) + start).constant


def _is_filled_first(row: OwnRow, covering: list[Reference]) -> bool:
    """Whether each element is stored before anything reads it."""
    first = next(iter(row.places))
    beside = [use for use in row.places if use.loops[:1] == first.loops]
    return first in covering and not first.reads and all(use.indices == first.indices for use in beside)
