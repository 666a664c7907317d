"""Decides which sums of int64s in a Python kernel must wrap, and clears `wraps` on the others.

    h * 31 + data[i]       wraps, since both terms may be huge
    total + i              is printed as a plain sum, since `i` is small

Numba assumes that no sum overflows, yet hashes rely on wrapping and work in practice. So a sum wraps if both its terms
may be huge, as 64-bit data and unbounded products may. It is plain if one is a count, a position or a narrower number.
"""

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.dependence import Definitions, Facts, Holder, Via, nodes_of
from translator.ir import fold, walk
from translator.ir import nodes as ir
from translator.ir.symbols import Function
from translator.ir.types import INT32, INT64, UINT64
from translator.passes.narrow_function import is_wide

_HUGE = 1 << 48
_NO_LARGER_THAN_ARGUMENTS = ("wrap_index", "floor_div", "floor_mod", "min", "max", "wrapping_abs", "shift_right")


def mark_plain_sums(functions: Sequence[Function]) -> None:
    huge = Facts(False)
    definitions = Definitions({function: nodes_of(function) for function in functions})
    huge.propagate(definitions.made(Via.COPY), lambda value: _may_be_huge(value, huge))

    def visit(node: ir.Node, siblings: list[bool]) -> ir.Node:
        """Adds to `siblings` whether the node may be huge."""
        operands: list[bool] = []
        new = walk.map_children(node, lambda child: visit(child, operands))
        is_own = _is_source(node) or huge[_holder(node)]
        siblings.append(_is_wide(node) and (is_own or (any(operands) and not isinstance(node, ir.Call))))
        match new:
            case ir.Unary() | ir.Binary(_, ir.Op.ADD | ir.Op.SUBTRACT) if new.type is INT64 and not all(operands):
                return replace(new, wraps=False)
        return new

    for function in functions:
        function.body = function.body and walk.map_children(function.body, lambda statement: visit(statement, []))


def _is_wide(node: ir.Node) -> bool:
    return isinstance(node, ir.Expr) and is_wide(node.type)


def _holder(node: ir.Node) -> Holder | None:
    return node.variable if isinstance(node, ir.Name) else node.function if isinstance(node, ir.Call) else None


def _is_source(node: ir.Node) -> bool:
    """Whether a 64-bit value may be huge even if its operands are not."""
    match node:
        case ir.Literal() | ir.ConstantName():
            return abs(fold.constant_value(node) or 0) > _HUGE
        case ir.Binary():
            return node.wraps and (node.op is ir.Op.MULTIPLY or (node.op is ir.Op.SUBTRACT and node.type is UINT64))
        case ir.Intrinsic():
            return node.builtin.name not in _NO_LARGER_THAN_ARGUMENTS
        case ir.Convert():
            return node.type is UINT64 and node.operand.type is INT32
    return isinstance(node, ir.Element | ir.Member | ir.Deref)


def _may_be_huge(node: ir.Node, huge: Facts[bool]) -> bool:
    if not _is_wide(node):
        return False
    if holder := _holder(node):
        return huge[holder]
    return _is_source(node) or True in [_may_be_huge(child, huge) for child in walk.children(node)]
