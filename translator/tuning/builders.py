"""Short ways to write index arithmetic, guards and loops, with constants folded so that they read well."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice

from translator.analysis.intervals import NEGATED
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import INT32, Scalar, Type
from translator.ir.walk import rewrite, walk

Operand = ir.Expr | Variable | int

_LARGEST_EXPRESSION = 120


def temporary(name: str, type: Type = INT32) -> Variable:
    return Variable(name, type, is_temporary=True)


def value(operand: Operand, type: Type = INT32) -> ir.Expr:
    if isinstance(operand, Variable):
        return build.name(operand)
    return build.convert(build.literal(operand), type) if isinstance(operand, int) else operand


def arithmetic(op: Op, left: Operand, right: Operand) -> ir.Expr:
    first = value(left)
    return _simplify_node(build.binary(op, first, value(right, first.type), wraps=False))


def plus(left: Operand, right: Operand) -> ir.Expr:
    if isinstance(right, int) and right < 0:
        return arithmetic(Op.SUBTRACT, left, -right)
    return arithmetic(Op.ADD, left, right)


def times(left: Operand, right: Operand) -> ir.Expr:
    return arithmetic(Op.MULTIPLY, left, right)


def less(left: Operand, right: Operand) -> ir.Expr:
    return build.binary(Op.LESS, value(left), value(right))


def all_of(conditions: Sequence[ir.Expr]) -> ir.Expr:
    return reduce(lambda left, right: build.binary(Op.AND_THEN, left, right), conditions)


def opposite(condition: ir.Expr) -> ir.Expr:
    match condition:
        case ir.Unary(_, ir.UnaryOp.NOT, operand):
            return operand
        case ir.Binary(_, Op.AND_THEN | Op.OR_ELSE as op, left, right):
            dual = Op.OR_ELSE if op is Op.AND_THEN else Op.AND_THEN
            return replace(condition, op=dual, left=opposite(left), right=opposite(right))
        case ir.Binary(_, op, left) if op in NEGATED and is_integer(left.type):
            return replace(condition, op=NEGATED[op])
    return build.negation(condition)


def block(statements: Sequence[ir.Stmt]) -> ir.Block:
    return ir.Block(tuple(statements))


def guarded(conditions: Sequence[ir.Expr], statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    return [ir.If(all_of(conditions), block(statements))] if conditions else list(statements)


def advance(counter: Variable, step: Operand) -> ir.Expr:
    assert isinstance(counter.type, Scalar)
    if step == 1:
        return build.increment(value(counter))
    return ir.Update(counter.type, value(counter), Op.ADD, value(step, counter.type), counter.type, wraps=False)


def loop(
    counter: Variable, start: Operand, end: Operand, step: Operand, body: Sequence[ir.Stmt], unroll: int | None = None
) -> ir.For:
    setup = ir.Declare(counter, value(start))
    return ir.For((setup,), less(counter, end), (advance(counter, step),), block(body), unroll)


def is_small(expression: ir.Expr) -> bool:
    """Whether it may be copied to each place where its value is wanted."""
    return next(islice(walk(expression), _LARGEST_EXPRESSION, None), None) is None


def simplified(expression: ir.Expr) -> ir.Expr:
    """For integer arithmetic with no effects."""
    return rewrite(expression, lambda node: _simplify_node(node) if isinstance(node, ir.Expr) else node)


def _simplify_node(node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Convert(type, ir.Literal() as operand):
            return build.convert(operand, type)
        case ir.Binary(Scalar(is_integer=True) as type, op, left, right) if op in ir.OVERFLOWING:
            first, second = _literal(left), _literal(right)
            if first is not None and second is not None:
                return build.literal(fold.exact_binary(op, first, second, type), type)
            if op is Op.MULTIPLY:
                return right if first == 1 or second == 0 else left if second == 1 or first == 0 else node
            if first == 0 and op is Op.ADD:
                return right
            if second is not None and not node.wraps:
                return _shifted(left, second if op is Op.ADD else -second)
            return left if second == 0 else node
    return node


def _shifted(base: ir.Expr, amount: int) -> ir.Expr:
    match base:
        case ir.Binary(_, Op.ADD | Op.SUBTRACT as op, inner, ir.Literal(_, int() as known), False):
            base, amount = inner, amount + (known if op is Op.ADD else -known)
    op = Op.ADD if amount > 0 else Op.SUBTRACT
    return build.binary(op, base, value(abs(amount), base.type), wraps=False) if amount else base


def _literal(node: ir.Expr) -> int | None:
    return int(node.value) if isinstance(node, ir.Literal) else None
