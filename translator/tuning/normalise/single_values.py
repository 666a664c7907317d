"""Gives each value of an index a variable of its own, and writes named conditions out, so that both can be analysed.

int left = x - 1;                     int left = x - 1;
if (left < 0) left = 0;               int left2 = left < 0 ? 0 : left;
bool inside = x < n;           ->     if (x < n) b[x] = a[left2];
if (inside) b[x] = a[left];
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from translator.analysis.operands import aliased_variables, changing_variables, is_plain_arithmetic
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_integer, is_remark, last_real
from translator.ir.symbols import Variable
from translator.ir.types import BOOL, INT32, INT64, Scalar
from translator.ir.walk import N, map_children, walk
from translator.passes.copying import copy_of
from translator.tuning import builders


def with_single_values(body: ir.Block) -> ir.Block:
    """`body` has no labels."""
    aliased = aliased_variables(list(walk(body)))
    return _with_conditions(_Splitter(aliased).block(body, {}, set()))


class _Splitter:
    def __init__(self, aliased: set[Variable]) -> None:
        self._aliased = aliased

    def block(self, block: ir.Block, newest: dict[Variable, Variable], ending: set[Variable]) -> ir.Block:
        """`ending` are the variables whose scope ends with the block, so that a new one can stand in from any point."""
        newest, ending = dict(newest), set(ending)
        statements: list[ir.Stmt] = []
        last = last_real(block.statements)
        for at, statement in enumerate(block.statements):
            if isinstance(statement, ir.Declare) and statement.variable.type in (INT32, INT64):
                ending |= {statement.variable} - self._aliased
            if (change := _change(statement)) and change[0] in ending:
                variable, value = change
                statements.append(
                    ir.Declare(new := replace(variable), self._renamed(value, newest), span=statement.span)
                )
                newest[variable] = new
            elif at == last and isinstance(statement, ir.If):
                condition, otherwise = self._renamed(statement.condition, newest), statement.otherwise
                arms = self.block(statement.then, newest, ending), otherwise and self.block(otherwise, newest, ending)
                statements.append(ir.If(condition, *arms, span=statement.span))
            else:
                statements.append(self._renamed(statement, newest))
        return builders.block(statements)

    def _renamed(self, root: N, newest: dict[Variable, Variable]) -> N:
        def visit(node: ir.Node) -> ir.Node:
            if isinstance(node, ir.Name) and node.variable in newest:
                return replace(node, variable=newest[node.variable])
            return self.block(node, newest, set()) if isinstance(node, ir.Block) else map_children(node, visit)

        return cast(N, visit(root))


def _change(statement: ir.Stmt) -> tuple[Variable, ir.Expr] | None:
    """The one variable that a statement sets and its new value, if that is arithmetic alone."""
    match statement:
        case ir.Evaluate(ir.Assign(_, ir.Name(_, variable), value)) if _is_arithmetic(value):
            return variable, value
        case ir.Evaluate(ir.Update(type, ir.Name(_, variable) as old, op, value, operation_type, _, wraps)):
            if type is operation_type and _is_arithmetic(value):
                return variable, build.binary(op, old, value, wraps=wraps, span=statement.span)
        case ir.If(condition, then, otherwise) if _is_arithmetic(condition) and (first := _only_change(then)):
            variable = first[0]
            second = _only_change(otherwise) if otherwise else (variable, builders.value(variable))
            if second and second[0] is variable:
                return variable, ir.Select(variable.type, condition, first[1], second[1], span=statement.span)
    return None


def _only_change(block: ir.Block) -> tuple[Variable, ir.Expr] | None:
    real = [statement for statement in block.statements if not is_remark(statement)]
    return _change(real[0]) if len(real) == 1 else None


def _is_arithmetic(expression: ir.Expr) -> bool:
    return builders.is_small(expression) and is_plain_arithmetic(expression, set())


def _with_conditions(body: ir.Block) -> ir.Block:
    changing = changing_variables(body)
    conditions: dict[Variable, ir.Expr] = {}

    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable in conditions:
            return copy_of(conditions[node.variable], {})
        node = map_children(node, visit)
        match node:
            case ir.Unary(_, ir.UnaryOp.NOT, operand):
                return builders.opposite(operand)
            case ir.Select():
                return _as_extremum(node)
            case ir.Declare(variable, ir.Expr() as value) if variable.type is BOOL and variable not in changing:
                is_of_integers = all(is_integer(part.type) or part.type is BOOL for part in _numbers(value))
                if builders.is_small(value) and is_plain_arithmetic(value, changing) and is_of_integers:
                    conditions[variable] = value
        return node

    return map_children(body, visit)


def _numbers(expression: ir.Expr) -> list[ir.Expr]:
    return [node for node in walk(expression) if isinstance(node, ir.Expr) and isinstance(node.type, Scalar)]


def _as_extremum(choice: ir.Select) -> ir.Expr:
    """`a < b ? a : b` becomes `min(a, b)`."""
    match choice.condition:
        case ir.Binary(_, Op.LESS | Op.LESS_EQUAL | Op.GREATER | Op.GREATER_EQUAL as op, left, right):
            if choice.type not in (INT32, INT64) or not _is_arithmetic(choice):
                return choice
            arms = choice.if_true, choice.if_false
            if arms in ((left, right), (right, left)):
                takes_smaller = (op in (Op.LESS, Op.LESS_EQUAL)) == (choice.if_true == left)
                return build.intrinsic("min" if takes_smaller else "max", left, right, span=choice.span)
    return choice
