"""Decides which sums of int64s wrap round.

Numba takes none to overflow, yet hashes rely on it, and get away with it. So a sum wraps if both its terms may be
huge, as products and 64-bit data may, and is plain if one is a count, a position or a narrower number.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.symbols import Function, Variable
from translator.ir.types import INT32, INT64, UINT64
from translator.ir.walk import children, map_children, walk

_HUGE = 1 << 48
_NO_LARGER_THAN_ARGUMENTS = ("wrap_index", "floor_div", "floor_mod", "min", "max", "wrapping_abs", "shift_right")


def mark_plain_sums(function: Function) -> None:
    huge = _huge_variables(function)

    def visit(node: ir.Node) -> tuple[ir.Node, bool]:
        operands: list[bool] = []

        def visit_child(child: ir.Node) -> ir.Node:
            new, is_huge = visit(child)
            operands.append(is_huge)
            return new

        new = map_children(node, visit_child)
        is_sum = isinstance(new, ir.Unary) or (isinstance(new, ir.Binary) and new.op in (Op.ADD, Op.SUBTRACT))
        if is_sum and isinstance(new, ir.Unary | ir.Binary) and new.type is INT64 and not all(operands):
            new = replace(new, wraps=False)
        is_named_huge = isinstance(node, ir.Name) and node.variable in huge
        return new, _is_wide(node) and (is_named_huge or _is_source(node) or any(operands))

    if function.body:
        function.body = map_children(function.body, lambda statement: visit(statement)[0])


def _is_wide(node: ir.Node) -> bool:
    return isinstance(node, ir.Expr) and node.type in (INT64, UINT64)


def _is_source(node: ir.Node) -> bool:
    """Whether a 64-bit value may be huge even if its operands are not."""
    match node:
        case ir.Literal() | ir.ConstantName():
            return abs(constant_value(node) or 0) > _HUGE
        case ir.Binary():
            return node.wraps and (node.op is Op.MULTIPLY or (node.op is Op.SUBTRACT and node.type is UINT64))
        case ir.Intrinsic():
            return node.builtin.name not in _NO_LARGER_THAN_ARGUMENTS
        case ir.Convert():
            return node.type is UINT64 and node.operand.type is INT32
    return isinstance(node, ir.Element | ir.Member | ir.Deref | ir.Call)


def _huge_variables(function: Function) -> set[Variable]:
    pending = [] if function.is_kernel else list(function.parameters)
    takers: dict[Variable, list[Variable]] = defaultdict(list)
    for node in walk(function.body) if function.body else ():
        match node:
            case ir.Declare(variable, ir.Expr() as value) | ir.Assign(_, ir.Name(_, variable), value):
                parts: list[ir.Node] = [value]
                for part in parts:
                    if _is_wide(part) and _is_source(part):
                        pending.append(variable)
                    elif _is_wide(part) and isinstance(part, ir.Name):
                        takers[part.variable].append(variable)
                    elif _is_wide(part):
                        parts += children(part)
    huge: set[Variable] = set()
    while pending:
        if (variable := pending.pop()) not in huge:
            huge.add(variable)
            pending += takers[variable]
    return huge
