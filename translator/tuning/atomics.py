"""Combines atomics whose results are unused, so that few of them reach global memory.

Those on a small table go to the block's own copy in shared memory. Those on one element are first
gathered in a register and across the warp. Cells that nothing changed are never touched.
"""

from __future__ import annotations

import math
from dataclasses import replace

from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.nodes import Op, Register
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType, Scalar
from translator.ir.walk import map_children
from translator.passes.copying import copy_of
from translator.passes.warp_masks import FULL_MASK
from translator.tuning import builders
from translator.tuning.independence import are_distinct, operation_of
from translator.tuning.references import Reference, References
from translator.tuning.space import Space

SHARED_BYTES = 32 << 10
"""For all of a block's tables. It leaves room for several blocks on a multiprocessor."""

_WARP = 32
_OPERATORS = {"add": Op.ADD, "and": Op.AND, "or": Op.OR, "xor": Op.XOR}


class _Table:
    """A block's own copy of an array, or of one element that each thread first gathers in `partial`."""

    def __init__(self, use: Reference, capacity: int, partial: Variable | None = None) -> None:
        self.use, self.capacity, self.partial = use, capacity, partial
        self.variable = builders.temporary(f"{use.array.name}OfBlock", ArrayType(use.node.type))
        self.cell = builders.temporary("cell")
        self.own = build.element(builders.value(self.variable), builders.value(0 if partial else self.cell))

    def for_cells(self, block: tuple[int, ...], statement: ir.Stmt) -> ir.Stmt:
        if self.partial:
            return builders.guarded([build.binary(Op.EQUAL, _rank(block), build.literal(0))], [statement])[0]
        count = build.intrinsic("min", build.length(builders.value(self.use.array)), build.literal(self.capacity))
        return builders.loop(self.cell, _rank(block), count, math.prod(block), [statement])


class Combining:
    """The new `space` runs between `before` and `after`, in whole warps that all reach both."""

    def __init__(self, space: Space) -> None:
        self.in_registers: list[str] = []
        self.in_shared_memory: list[str] = []
        self.left_alone: list[str] = []
        self._symbolic = space.symbolic()
        self._conditions: list[plan.Condition] = []
        self._replacements: dict[int, ir.Expr] = {}
        self._tables: list[_Table] = []
        references = References(self._symbolic, space.body)
        tables = []
        for array in space.subject.kernel.parameters:
            uses = [use for use in references.to(array) if use.atomic and isinstance(use.node.type, Scalar)]
            if uses and _would_reorder_floats(uses):
                self.left_alone.append(array.name)
            elif uses and all(self._is_one_element(use, uses) for use in uses):
                self._use_registers(uses)
            elif len({operation_of(use) for use in uses}) == 1 and self._may_collide(uses):
                tables.append(uses)
        for uses in tables:
            self._use_shared_memory(uses, SHARED_BYTES // len(tables))
        body = copy_of(map_children(builders.block(space.body), self._visit), {})
        conditions = space.conditions + self._symbolic.conditions + self._conditions
        self.space = replace(space, body=list(body.statements), conditions=conditions)

    def __bool__(self) -> bool:
        return bool(self._replacements)

    def _visit(self, node: ir.Node) -> ir.Node:
        return self._replacements.get(id(node)) or map_children(node, self._visit)

    def _is_one_element(self, use: Reference, uses: list[Reference]) -> bool:
        if not use.indices or any(index.unknowns for index in use.indices):
            return False
        return all(other.indices == use.indices or are_distinct(use, other) for other in uses) or _is_integer(use)

    def _may_collide(self, uses: list[Reference]) -> bool:
        return not all(use.mentions(axis) for use in uses for axis in self._symbolic.axes)

    def _use_registers(self, uses: list[Reference]) -> None:
        self.in_registers.append(uses[0].array.name)
        partials: dict[object, Variable] = {}
        for use in uses:
            if use.indices not in partials:
                partials[use.indices] = builders.temporary(f"{use.array.name}OfThread", use.node.type)
                self._tables.append(_Table(use, 1, partials[use.indices]))
            self._replacements[id(use.atomic)] = _gather(use, partials[use.indices], _operand(use))

    def _use_shared_memory(self, uses: list[Reference], room: int) -> None:
        array, element = uses[0].array, uses[0].node.type
        self.in_shared_memory.append(array.name)
        capacity = room // layout_of(element).size
        needed = max(self._symbolic.ranges.of(use.node.indices[0]).high for use in uses) + 1
        if len(uses[0].node.indices) == 1 and 0 < needed <= capacity:
            capacity = needed
        else:
            length = self._symbolic.of(build.length(builders.value(array)))
            assert length
            self._conditions += terms.at_most(length.as_term(), capacity)
        self._tables.append(table := _Table(uses[0], capacity))
        for use in uses:
            flat = build.convert(use.node.indices[0], INT32)
            for axis, index in enumerate(use.node.indices[1:], 1):
                flat = builders.plus(
                    builders.times(flat, ir.Extent(INT32, use.node.array, axis)), build.convert(index, INT32)
                )
            self._replacements[id(use.atomic)] = _atomic(
                use, build.element(builders.value(table.variable), flat), _operand(use)
            )

    def before(self, block: tuple[int, ...]) -> list[ir.Stmt]:
        statements: list[ir.Stmt] = [
            ir.Declare(table.partial, _neutral(table.use)) for table in self._tables if table.partial
        ]
        for table in self._tables:
            storage = ir.Allocate(table.variable.type, ir.Space.SHARED, (build.literal(table.capacity),))
            clear = build.assign(table.own, _neutral(table.use))
            statements += [ir.Declare(table.variable, storage), table.for_cells(block, clear)]
        return [*statements, ir.Evaluate(build.intrinsic("barrier"))]

    def after(self, block: tuple[int, ...]) -> list[ir.Stmt]:
        statements: list[ir.Stmt] = []
        is_first = build.binary(Op.EQUAL, builders.arithmetic(Op.REMAINDER, _rank(block), _WARP), build.literal(0))
        for table in self._tables:
            if table.partial:
                gathered = _publish(table.use, table.own, builders.value(table.partial), [is_first])
                statements += [_across_warp(table.use, table.partial), gathered]
        statements.append(ir.Evaluate(build.intrinsic("barrier")))
        for table in self._tables:
            statements.append(table.for_cells(block, _publish(table.use, self._common(table), table.own, [])))
        return statements

    def _common(self, table: _Table) -> ir.Expr:
        """The element in global memory for which the table's cell stands."""
        node, whole = table.use.node, builders.value(table.use.array)
        if table.partial:
            return replace(node, indices=tuple(self._symbolic.closed(index, {}) for index in node.indices))
        if whole.type != table.variable.type:
            whole = ir.View(table.variable.type, whole, build.literal(0), (build.length(whole),))
        return build.element(whole, builders.value(table.cell))


def _is_integer(use: Reference) -> bool:
    return is_integer(use.node.type)


def _would_reorder_floats(uses: list[Reference]) -> bool:
    sums = [use for use in uses if operation_of(use) == "add" and not _is_integer(use)]
    return any(use.loops or any(other is not use and not are_distinct(use, other) for other in sums) for use in sums)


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
    arguments = (FULL_MASK, builders.value(partial), builders.value(distance), build.literal(_WARP))
    body = builders.block([ir.Evaluate(_gather(use, partial, build.intrinsic("shuffle_xor", *arguments)))])
    halve = ir.Update(INT32, builders.value(distance), Op.DIVIDE, build.literal(2), INT32)
    return ir.For((ir.Declare(distance, build.literal(_WARP // 2)),), builders.less(0, distance), (halve,), body)


def _rank(block: tuple[int, ...]) -> ir.Expr:
    x, y = (ir.Position(INT32, Register.THREAD_INDEX, axis) for axis in (0, 1))
    return builders.plus(builders.times(y, block[0]), x) if math.prod(block) > block[0] else x
