"""Sorts a body's atomics by how their updates can be combined before they reach global memory.

    atomicAdd(&total[0], x);       one element for all threads: combine in registers
    atomicAdd(&bins[key], 1);      an element that threads may share: combine in a table of the block's own
    atomicAdd(&out[i], x);         an element for each thread: nothing to combine

Sums of floats are combined too, since a sum to which several threads add has no fixed order anyway.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.builtins.row import Builtin
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.tuning.model.independence import commute, may_collide, operation_of, repeats_float_sums
from translator.tuning.model.references import Reference, References
from translator.tuning.model.shared_sums import sharing_axes
from translator.tuning.model.speculation import trend
from translator.tuning.model.symbolic import Symbolic


class Atomics(NamedTuple):
    """The arrays whose atomics can be combined."""

    in_registers: tuple[Variable, ...] = ()
    in_tables: tuple[Variable, ...] = ()
    may_be_longer: bool = False
    """A table may hold just the start of its array. That costs a branch for each update."""
    row_lengths: tuple[plan.Term, ...] = ()
    """If any, each table holds just one row of its array, which the block's place along the last axis picks."""

    @property
    def arrays(self) -> tuple[Variable, ...]:
        return self.in_registers + self.in_tables


def cells_needed(symbolic: Symbolic, uses: Sequence[Reference]) -> float:
    """For a table that holds every element that the updates can reach, whatever the array's length."""
    if len(uses[0].node.indices) > 1:
        return math.inf
    return max(max(symbolic.ranges.of(use.node.indices[0]).high for use in uses) + 1, 1)


def row_length(symbolic: Symbolic, uses: Sequence[Reference], axis: Variable) -> Polynomial | None:
    """Of the rows of a table, if the axis seems to pick the row. Only speed depends on the guess."""
    lengths = set()
    for use in uses:
        first = _without_data(symbolic, use.node.indices[0])
        if first is None or symbolic.axes.intersection(first.atoms) != {axis}:
            return None
        length, rest = first.coefficient(axis), first.without(first.unknowns)
        # The first row must be that of the axis' first value.
        if length.unknowns or length.sign <= 0 or (rest - length).sign > 0 or rest == length:
            return None
        for number in range(1, len(use.node.indices)):
            length *= Polynomial.of(plan.ArrayExtent(symbolic.parameters[use.array], number))
        lengths.add(length)
    return lengths.pop() if len(lengths) == 1 and Polynomial.of(1) not in lengths else None


def _without_data(symbolic: Symbolic, index: ir.Expr) -> Polynomial | None:
    """The index without those of its addends that are worked out from an array's contents."""
    if not symbolic.is_loaded(index):
        return trend(symbolic, index)
    match index:
        case ir.Name(_, name) if name in symbolic.definitions:
            return _without_data(symbolic, symbolic.definitions[name])
        case ir.Convert(_, inner) | ir.Intrinsic(_, Builtin(name="wrap_index"), (inner, _)):
            return _without_data(symbolic, inner)
        case ir.Binary(_, Op.ADD | Op.SUBTRACT as op, first, second):
            left, right = _without_data(symbolic, first), _without_data(symbolic, second)
            return None if left is None or right is None else left + right if op is Op.ADD else left - right
    return Polynomial.of(0)


def sort_atomics(symbolic: Symbolic, body: Sequence[ir.Stmt], threads: Collection[Variable]) -> Atomics:
    """`threads` are the axes along which the source's threads differ."""
    references = References(symbolic, body, symbolic.subject.written)
    in_registers, in_tables = [], []
    for array in symbolic.subject.kernel.parameters:
        uses = references.to(array)
        is_scalar = all(isinstance(use.node.type, Scalar) for use in uses)
        if not uses or not is_scalar or array in references.escaping or not commute(uses):
            continue
        if repeats_float_sums(uses) and not sharing_axes(symbolic, uses, threads):
            continue
        if all(use.indices and not any(index.unknowns for index in use.indices) for use in uses):
            in_registers.append(array)
        elif len({operation_of(use) for use in uses}) == 1 and may_collide(uses, threads):
            in_tables.append(array)
    return Atomics(tuple(in_registers), tuple(in_tables))
