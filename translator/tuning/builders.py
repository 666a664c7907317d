"""Short ways to write index arithmetic, guards and loops, with constants folded so that they read well."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice
from typing import cast

from translator.analysis.intervals import NEGATED
from translator.analysis.operands import written_place
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_integer, last_real
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType, Scalar, Type
from translator.ir.walk import N, map_children, rewrite, walk
from translator.passes.copying import copy_of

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
    return folded(build.binary(op, first, value(right, first.type), wraps=False))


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
    return rewrite(expression, lambda node: folded(node) if isinstance(node, ir.Expr) else node)


def folded(node: ir.Expr) -> ir.Expr:
    """The node without additions of 0 and multiplications by 1, and with literals combined."""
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


def replaced(root: N, replacements: Mapping[int, ir.Node]) -> N:
    """The tree with some nodes, known by their identities, replaced."""

    def visit(node: ir.Node) -> ir.Node:
        return replacements.get(id(node)) or map_children(node, visit)

    return cast(N, visit(root))


def quotient(left: Operand, right: Operand) -> ir.Expr:
    return value(left) if right == 1 else arithmetic(Op.DIVIDE, left, right)


def remainder(left: Operand, right: Operand) -> ir.Expr:
    return value(0) if right == 1 else arithmetic(Op.REMAINDER, left, right)


def smaller(left: Operand, right: Operand) -> ir.Expr:
    return build.intrinsic("min", value(left), value(right))


def barrier() -> ir.Stmt:
    return ir.Evaluate(build.intrinsic("barrier"))


def array(
    name: str, element: Type, space: ir.Space, extents: Sequence[int], alignment: int | None = None
) -> ir.Declare:
    """Declares an array of constant extents."""
    type = ArrayType(element, len(extents))
    storage = ir.Allocate(type, space, tuple(build.literal(extent) for extent in extents), alignment=alignment)
    return ir.Declare(temporary(name, type), storage)


def element(declared: ir.Declare, *indices: Operand) -> ir.Expr:
    return build.element(value(declared.variable), *map(value, indices))


THREAD = ir.Position(INT32, ir.Register.THREAD_INDEX, 0)


def choice(condition: ir.Expr, then: Sequence[ir.Stmt], otherwise: Sequence[ir.Stmt]) -> ir.If:
    if last_real(then) < 0 <= last_real(otherwise):
        return ir.If(opposite(condition), block(otherwise))
    return ir.If(condition, block(then), block(otherwise) if last_real(otherwise) >= 0 else None)


def flattened(statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """The same statements with no block directly inside another, at any depth. Variables keep apart by identity."""

    def change(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Block) or not any(isinstance(part, ir.Block) for part in node.statements):
            return node
        return block(
            [inner for part in node.statements for inner in (part.statements if isinstance(part, ir.Block) else [part])]
        )

    return list(rewrite(block(statements), change).statements)


def substituted(root: N, values: Mapping[Variable, ir.Expr]) -> N:
    """The tree with other expressions in place of some variables. Its declarations stay as they are."""
    return rewrite(root, lambda node: values.get(node.variable, node) if isinstance(node, ir.Name) else node)


def spelt_out(statement: ir.Stmt) -> ir.Stmt:
    """`a[i] /= x` becomes `a[i] = a[i] / x`, so that its load can be done apart from its store."""
    match statement:
        case ir.Evaluate(ir.Update(type, ir.Element() as target, op, value, operation_type, _, wraps)) if (
            type is operation_type
        ):
            if not any(written_place(node) or isinstance(node, ir.Call) for node in walk(target)):
                return build.assign(target, build.binary(op, copy_of(target, {}), value, wraps=wraps), statement.span)
    return statement
