"""Moves a loop's test into its head, and makes it an ordering.

while (true) { if (i >= n) break; work; }      ->    while (i < n) work;
if (i < n) do work; while (i < n);             ->    while (i < n) work;
for (int k = 0; k != n; k++)                   ->    for (int k = 0; k < n; k++)
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from translator.analysis.loops import jumps_out, stepped_counter
from translator.analysis.operands import changing_variables, is_plain_arithmetic
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import is_remark, last_real
from translator.ir.symbols import Variable
from translator.ir.walk import children, map_children, rewrite
from translator.tuning import builders
from translator.tuning.model.code import changed_by


def with_tests_first(body: ir.Block) -> ir.Block:
    """For a kernel's body, where a return from the last loop is as good as a break."""
    return rewrite(_with_last_loop_breaking(body), _change)


def _with_last_loop_breaking(block: ir.Block) -> ir.Block:
    statements = list(block.statements)
    match statements[at] if (at := last_real(statements)) >= 0 else None:
        case ir.While() | ir.For() as loop:
            statements[at] = replace(loop, body=map_children(loop.body, _breaking))
        case ir.If(_, then, otherwise) as guard:
            arms = _with_last_loop_breaking(then), otherwise and _with_last_loop_breaking(otherwise)
            statements[at] = replace(guard, then=arms[0], otherwise=arms[1])
    return builders.block(statements)


def _breaking(node: ir.Node) -> ir.Node:
    if isinstance(node, ir.Return):
        return ir.Break()
    return map_children(node, _breaking) if isinstance(node, ir.If | ir.Block) else node


def _change(node: ir.Node) -> ir.Node:
    match node:
        case ir.For():
            return _ordered(_with_test(node))
        case ir.While():
            return _with_test(node)
        case ir.If(condition, then, None) if builders.is_small(condition) and is_plain_arithmetic(condition, set()):
            match _real(then):
                case [ir.DoWhile(body, again) as loop] if builders.is_small(again) and again == condition:
                    return ir.While(condition, body, span=loop.span)
    return node


def _real(block: ir.Block) -> list[ir.Stmt]:
    return [statement for statement in block.statements if not is_remark(statement)]


def _with_test(loop: ir.While | ir.For) -> ir.While | ir.For:
    if loop.condition is None or constant_value(loop.condition):
        match _real(loop.body):
            case [ir.If(condition, then, None) as test, *_] if [type(part) for part in _real(then)] == [ir.Break]:
                rest = builders.block([statement for statement in loop.body.statements if statement is not test])
                return replace(loop, condition=builders.opposite(condition), body=rest)
    return loop


def _ordered(loop: ir.While | ir.For) -> ir.Stmt:
    """A counter that steps by one, never wraps and cannot leave early starts at or below its end."""
    match loop:
        case ir.For(_, ir.Binary(_, Op.NOT_EQUAL, ir.Name(_, counter), end) as test, (update,), body):
            stepped, changing = stepped_counter(update), changing_variables(body)
            is_counted = stepped and stepped[0] is counter and constant_value(stepped[1]) == 1
            is_steady = counter not in changing and _is_steady(end, changed_by(body) | {counter})
            if is_counted and is_steady and not jumps_out(body, may_continue=True):
                return replace(loop, condition=replace(test, op=Op.LESS))
    return loop


def _is_steady(end: ir.Expr, changed: set[Variable]) -> bool:
    """It may be an element, such as the start of the next row of a sparse matrix."""
    if isinstance(end, ir.Element | ir.Convert):
        return all(_is_steady(cast(ir.Expr, part), changed) for part in children(end))
    return is_plain_arithmetic(end, changed)
