"""Decides which sums of int64s wrap round.

Numba takes none to overflow, yet hashes rely on it, and get away with it. So a sum wraps if both its terms may be
huge, as 64-bit data and unbounded products may, and is plain if one is a count, a position or a narrower number.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.symbols import Function, Variable
from translator.ir.types import INT32, INT64, UINT64
from translator.ir.walk import children, map_children, walk
from translator.passes.narrow_function import is_wide

_HUGE = 1 << 48
_NO_LARGER_THAN_ARGUMENTS = ("wrap_index", "floor_div", "floor_mod", "min", "max", "wrapping_abs", "shift_right")

_Holder = Variable | Function
"""A function holds its result."""


def mark_plain_sums(functions: Sequence[Function]) -> None:
    huge = _huge_holders(functions)

    def visit(node: ir.Node, siblings: list[bool]) -> ir.Node:
        """Adds to `siblings` whether the node may be huge."""
        operands: list[bool] = []
        new = map_children(node, lambda child: visit(child, operands))
        is_own = _is_source(node) or _holder(node) in huge
        siblings.append(_is_wide(node) and (is_own or (any(operands) and not isinstance(node, ir.Call))))
        match new:
            case ir.Unary() | ir.Binary(_, Op.ADD | Op.SUBTRACT) if new.type is INT64 and not all(operands):
                return replace(new, wraps=False)
        return new

    for function in functions:
        function.body = function.body and map_children(function.body, lambda statement: visit(statement, []))


def _is_wide(node: ir.Node) -> bool:
    return isinstance(node, ir.Expr) and is_wide(node.type)


def _holder(node: ir.Node) -> _Holder | None:
    return node.variable if isinstance(node, ir.Name) else node.function if isinstance(node, ir.Call) else None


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
    return isinstance(node, ir.Element | ir.Member | ir.Deref)


def _flows(function: Function) -> Iterator[tuple[_Holder, ir.Expr]]:
    for node in walk(function.body) if function.body else ():
        match node:
            case ir.Declare(variable, ir.Expr() as value) | ir.Assign(_, ir.Name(_, variable), value):
                yield variable, value
            case ir.Return(ir.Expr() as value):
                yield function, value
            case ir.Call():
                yield from zip(node.function.parameters, node.arguments, strict=True)


def _huge_holders(functions: Sequence[Function]) -> set[_Holder]:
    pending: list[_Holder] = []
    takers: dict[_Holder, list[_Holder]] = defaultdict(list)
    for taker, value in [flow for function in functions for flow in _flows(function)]:
        parts: list[ir.Node] = [value]
        for part in filter(_is_wide, parts):
            if _is_source(part):
                pending.append(taker)
            elif holder := _holder(part):
                takers[holder].append(taker)
            else:
                parts += children(part)
    huge: set[_Holder] = set()
    while pending:
        if (holder := pending.pop()) not in huge:
            huge.add(holder)
            pending += takers[holder]
    return huge
