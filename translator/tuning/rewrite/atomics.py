"""Combines atomics whose results are unused, so that few of them reach global memory.

    atomicAdd(&bins[key], 1);    ->    atomicAdd(&binsOfBlock[key], 1);    and at the end, add binsOfBlock to bins
    atomicAdd(&total[0], x);     ->    totalOfThread += x;                 and at the end, add up the warp and the block

Cells that nothing changed are never touched.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.device import WARP_SIZE
from translator.ir.layout import layout_of
from translator.ir.nodes import Op, Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType, Scalar
from translator.ir.walk import map_children
from translator.passes.warp_masks import FULL_MASK
from translator.tuning import builders
from translator.tuning.model.atomics import cells_needed
from translator.tuning.model.code import flat_index
from translator.tuning.model.independence import operation_of
from translator.tuning.model.references import Reference, References
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.rewrite.results import Rewritten, Stage
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.subject import Subject
from translator.tuning.wording import listed

_OPERATORS = {"add": Op.ADD, "and": Op.AND, "or": Op.OR, "xor": Op.XOR}
_MOST_TABLES = 2
"""An array may be this many times as long as its table, which then still takes half of the updates."""


class _Row(NamedTuple):
    """The part of an array that a table holds."""

    start: ir.Declare
    length: Variable


class _Table:
    """A block's own copy of an array, or of one element that each thread first gathers in `partial`."""

    def __init__(self, use: Reference, capacity: int, partial: Variable | None = None) -> None:
        self.use, self.capacity, self.partial = use, capacity, partial
        self.variable = builders.temporary(f"{use.array.name}OfBlock", ArrayType(use.node.type))
        self.cell = builders.temporary("cell")
        self.row: _Row | None = None
        self.own = build.element(builders.value(self.variable), builders.value(0 if partial else self.cell))

    def for_cells(self, block: _Block, statement: ir.Stmt) -> ir.Stmt:
        if self.partial:
            return builders.guarded([build.binary(Op.EQUAL, block.rank, build.literal(0))], [statement])[0]
        whole = build.intrinsic("min", build.length(builders.value(self.use.array)), build.literal(self.capacity))
        count = builders.value(self.row.length) if self.row else whole
        return builders.loop(self.cell, block.rank, count, block.threads, [statement])


def combine_atomics(subject: Subject, result: Rewritten, schedule: Schedule, table_bytes: int) -> Stage:
    """Redirects the atomics in a rewritten body. The stage sets their new targets up, and publishes them at the end."""
    symbolic, atomics = Symbolic(subject, result.body), schedule.atomics
    references, tables = References(symbolic, result.body, atomics.arrays), _Tables(symbolic, _Block.of(result))
    changes = []
    for array in atomics.in_registers:
        tables.use_registers(references.to(array))
    for number, array in enumerate(atomics.in_tables):
        uses, room = references.to(array), table_bytes // len(atomics.in_tables)
        if atomics.row_lengths:
            last, length = len(schedule.order) - 1, builders.temporary(f"{array.name}Row")
            result.extras[length] = atomics.row_lengths[number]
            start = builders.times(ir.Position(INT32, Register.BLOCK_INDEX, last), length)
            tables.conditions += terms.at_most(1, atomics.row_lengths[number])
            tables.conditions += terms.at_most(terms.multiply(result.grid[last], result.extras[length]), MOST_POINTS)
            tables.conditions += terms.at_most(atomics.row_lengths[number], room // layout_of(uses[0].node.type).size)
            tables.use_row(uses, room, _Row(ir.Declare(builders.temporary(f"{array.name}First"), start), length))
        else:
            tables.use_shared_memory(uses, room, atomics.may_be_longer)
    if atomics.in_registers:
        changes.append(f"atomics on {listed([array.name for array in atomics.in_registers])} are combined in registers")
        tables.conditions += terms.multiple_of(reduce(terms.multiply, result.block), WARP_SIZE)
    if atomics.in_tables:
        part = "copy of one row" if atomics.row_lengths else "table"
        changes.append(
            f"atomics on {listed([array.name for array in atomics.in_tables])} go to a block's own {part} first"
        )
    result.body = map_children(builders.block(result.body), tables.redirect).statements
    return Stage(tables.before(), tables.after(), tables.conditions, changes)


class _Block(NamedTuple):
    rank: ir.Expr
    """The thread's number in its block."""
    threads: ir.Expr

    @classmethod
    def of(cls, result: Rewritten) -> _Block:
        rank, threads = builders.value(0), builders.value(1)
        for axis in reversed(range(3)):
            size = result.block[axis]
            if size != 1:
                length = (
                    builders.value(size) if isinstance(size, int) else ir.Position(INT32, Register.BLOCK_SIZE, axis)
                )
                rank = builders.plus(builders.times(rank, length), ir.Position(INT32, Register.THREAD_INDEX, axis))
                threads = builders.times(threads, length)
        return cls(rank, threads)


class _Tables:
    def __init__(self, symbolic: Symbolic, block: _Block) -> None:
        self.conditions: list[plan.Condition] = []
        self._symbolic, self._block = symbolic, block
        self._replacements: dict[int, ir.Expr] = {}
        self._choices: dict[int, ir.Stmt] = {}
        """For the atomics whose element may lie beyond the table."""
        self._tables: list[_Table] = []

    def redirect(self, node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Evaluate) and id(node.expression) in self._choices:
            return self._choices[id(node.expression)]
        return self._replacements.get(id(node)) or map_children(node, self.redirect)

    def use_registers(self, uses: list[Reference]) -> None:
        partials: dict[object, Variable] = {}
        for use in uses:
            if use.indices not in partials:
                partials[use.indices] = builders.temporary(f"{use.array.name}OfThread", use.node.type)
                self._tables.append(_Table(use, 1, partials[use.indices]))
            self._replacements[id(use.atomic)] = _gather(use, partials[use.indices], _operand(use))

    def use_shared_memory(self, uses: list[Reference], room: int, may_be_longer: bool) -> None:
        array, element = uses[0].array, uses[0].node.type
        capacity = room // layout_of(element).size
        needed, length = cells_needed(self._symbolic, uses), self._symbolic.of(build.length(builders.value(array)))
        assert length
        is_whole = needed <= capacity or not may_be_longer
        if needed > capacity and may_be_longer:
            self.conditions += terms.threshold(length.as_term(), _MOST_TABLES * capacity)
        elif needed > capacity:
            self.conditions += terms.at_most(length.as_term(), capacity)
        self._tables.append(table := _Table(uses[0], int(min(needed, capacity))))
        for use in uses:
            flat = flat_index(use.node)
            if is_whole:
                own = build.element(builders.value(table.variable), flat)
                self._replacements[id(use.atomic)] = _atomic(use, own, _operand(use))
            else:
                self._choices[id(use.atomic)] = self._in_table_if_it_fits(table, use, flat)

    def use_row(self, uses: list[Reference], room: int, row: _Row) -> None:
        self._tables.append(table := _Table(uses[0], room // layout_of(uses[0].node.type).size))
        table.row = row
        for use in uses:
            place = builders.arithmetic(Op.SUBTRACT, flat_index(use.node), row.start.variable)
            self._choices[id(use.atomic)] = self._in_table_if_it_fits(table, use, place)

    def _in_table_if_it_fits(self, table: _Table, use: Reference, flat: ir.Expr) -> ir.Stmt:
        """The table holds the start of the array, or one row, and the rest is updated where it is."""
        cell = builders.temporary("cell")
        fits = [builders.less(cell, table.row.length if table.row else table.capacity)]
        fits[:0] = [builders.opposite(builders.less(cell, 0))] if table.row else []
        near, far = (
            ir.Evaluate(_atomic(use, builders.substituted(place, {table.cell: builders.value(cell)}), _operand(use)))
            for place in (table.own, self._common(table))
        )
        return builders.block([ir.Declare(cell, flat), builders.choice(builders.all_of(fits), [near], [far])])

    def before(self) -> list[ir.Stmt]:
        statements: list[ir.Stmt] = [
            ir.Declare(table.partial, _neutral(table.use)) for table in self._tables if table.partial
        ]
        statements += [table.row.start for table in self._tables if table.row]
        for table in self._tables:
            storage = ir.Allocate(table.variable.type, ir.Space.SHARED, (build.literal(table.capacity),))
            clear = build.assign(table.own, _neutral(table.use))
            statements += [ir.Declare(table.variable, storage), table.for_cells(self._block, clear)]
        return [*statements, builders.barrier()]

    def after(self) -> list[ir.Stmt]:
        statements: list[ir.Stmt] = []
        is_first = build.binary(
            Op.EQUAL, builders.arithmetic(Op.REMAINDER, self._block.rank, WARP_SIZE), build.literal(0)
        )
        for table in self._tables:
            if table.partial:
                gathered = _publish(table.use, table.own, builders.value(table.partial), [is_first])
                statements += [_across_warp(table.use, table.partial), gathered]
        statements.append(builders.barrier())
        for table in self._tables:
            statements.append(table.for_cells(self._block, _publish(table.use, self._common(table), table.own, [])))
        return statements

    def _common(self, table: _Table) -> ir.Expr:
        """The element in global memory for which the table's cell stands."""
        node, whole = table.use.node, builders.value(table.use.array)
        if table.partial:
            return replace(node, indices=tuple(self._symbolic.closed(index, {}) for index in node.indices))
        if whole.type != table.variable.type:
            whole = ir.View(table.variable.type, whole, build.literal(0), (build.length(whole),))
        return build.element(whole, builders.plus(table.row.start.variable if table.row else 0, table.cell))


def _operand(use: Reference) -> ir.Expr:
    assert use.atomic
    operand = use.atomic.arguments[1]
    if use.atomic.builtin.name == "atomic_inc":
        return builders.value(1, operand.type)
    if use.atomic.builtin.name == "atomic_sub":
        return build.binary(Op.SUBTRACT, build.zero(operand.type), operand)
    return operand


def _neutral(use: Reference) -> ir.Expr:
    type = use.node.type
    assert isinstance(type, Scalar)
    lowest, highest = (-math.inf, math.inf) if type.is_float else (type.minimum, type.maximum)
    return build.literal({"min": highest, "max": lowest, "and": -1}.get(operation_of(use) or "", 0), type)


def _gather(use: Reference, partial: Variable, operand: ir.Expr) -> ir.Expr:
    operation, target, type = operation_of(use), builders.value(partial), partial.type
    assert operation and isinstance(type, Scalar)
    if type.is_float:
        # An atomic's addition never fuses with a multiplication, so this one must not.
        operation = "add_unfused" if operation == "add" else f"f{operation}"
    if operation in _OPERATORS:
        return ir.Update(type, target, _OPERATORS[operation], operand, type)
    return ir.Assign(type, target, build.intrinsic(operation, target, operand))


def _atomic(use: Reference, place: ir.Expr, operand: ir.Expr) -> ir.Expr:
    return build.intrinsic(f"atomic_{operation_of(use)}", place, operand)


def _publish(use: Reference, place: ir.Expr, part: ir.Expr, conditions: list[ir.Expr]) -> ir.Stmt:
    is_changed = build.binary(Op.NOT_EQUAL, part, _neutral(use))
    return builders.guarded([*conditions, is_changed], [ir.Evaluate(_atomic(use, place, part))])[0]


def _across_warp(use: Reference, partial: Variable) -> ir.Stmt:
    distance = builders.temporary("distance")
    arguments = (FULL_MASK, builders.value(partial), builders.value(distance), build.literal(WARP_SIZE))
    body = builders.block([ir.Evaluate(_gather(use, partial, build.intrinsic("shuffle_xor", *arguments)))])
    halve = ir.Update(INT32, builders.value(distance), Op.DIVIDE, build.literal(2), INT32)
    return ir.For((ir.Declare(distance, build.literal(WARP_SIZE // 2)),), builders.less(0, distance), (halve,), body)
