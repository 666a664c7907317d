"""Takes a kernel's arithmetic apart into whole formulas, and sums into their terms."""

from collections.abc import Iterator

from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.query import without_conversions
from translator.ir.walk import children
from translator.tools.verify.infer.hints import Hints

_SIGNS = {ir.Op.ADD: 1, ir.Op.SUBTRACT: -1}


def formulas(hints: Hints) -> list[ir.Binary]:
    """The operations that are no operand of another."""
    operations = [node for node in hints.dependence.nodes if isinstance(node, ir.Binary)]
    operands = {id(without_conversions(each)) for node in operations for each in (node.left, node.right)}
    return [node for node in operations if id(node) not in operands]


def always_read(node: ir.Node) -> Iterator[ir.Node]:
    """The operands of a formula that no condition within it can skip."""
    if isinstance(node, ir.Convert | ir.Unary) or (isinstance(node, ir.Binary) and node.op not in ir.SHORT_CIRCUITS):
        for child in children(node):
            yield from always_read(child)
    else:
        yield node


def sums(hints: Hints) -> list[list[tuple[float, ir.Expr]]]:
    """The terms of each sum such as `a - 2 * b + c`, with their weights. A sum in brackets is a sum of its own."""
    additions = [node for node in hints.dependence.nodes if isinstance(node, ir.Binary) and node.op in _SIGNS]
    beginnings = {id(without_conversions(node.left)) for node in additions}
    return [list(_terms(node)) for node in additions if id(node) not in beginnings]


def _terms(node: ir.Expr) -> Iterator[tuple[float, ir.Expr]]:
    bare = without_conversions(node)
    if isinstance(bare, ir.Binary) and bare.op in _SIGNS:
        yield from _terms(bare.left)
        yield _weighted(_SIGNS[bare.op], bare.right)
    else:
        yield _weighted(1, node)


def _weighted(weight: float, term: ir.Expr) -> tuple[float, ir.Expr]:
    # A value that is converted there and back, as in `x - (int)x`, is another value.
    term = term.operand if isinstance(term, ir.Convert) and not isinstance(term.operand, ir.Convert) else term
    if isinstance(term, ir.Unary) and term.op is ir.UnaryOp.NEGATE:
        return _weighted(-weight, term.operand)
    if isinstance(term, ir.Binary) and term.op is ir.Op.MULTIPLY:
        for factor, rest in ((term.left, term.right), (term.right, term.left)):
            if (constant := constant_value(factor)) is not None:
                return _weighted(weight * constant, rest)
    return weight, term
