"""Removes the declarations that a rewrite has left unused."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.operands import uses_in
from translator.ir import nodes as ir
from translator.ir.query import last_real
from translator.ir.walk import map_children
from translator.tuning import builders
from translator.tuning.subject import Subject


def without_dead_code(subject: Subject, statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """Drops unused pure declarations, and the branches and unrolled loops that this leaves empty."""
    uses = uses_in(builders.block(statements))

    def is_dead(statement: ir.Stmt) -> bool:
        match statement:
            case ir.Declare(variable):
                return not uses[variable] and subject.is_pure(statement)
            case ir.If(condition, then, None):
                return last_real(then.statements) < 0 and subject.is_pure(condition)
            case ir.For(body=body, unroll=0):
                return last_real(body.statements) < 0
        return False

    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.If) and node.otherwise:
            return replace(node, otherwise=sweep(node.otherwise), then=sweep(node.then))
        if isinstance(node, ir.Block):
            return sweep(node)
        return node if isinstance(node, ir.Expr) else map_children(node, visit)

    def sweep(block: ir.Block) -> ir.Block:
        kept: list[ir.Stmt] = []
        for old in reversed(block.statements):
            statement = visit(old)
            assert isinstance(statement, ir.Stmt)
            if not is_dead(statement):
                kept.append(statement)
                continue
            uses.subtract(uses_in(statement))
            if kept and isinstance(kept[-1], ir.Comment) and kept[-1].trailing:
                kept.pop()
        while kept and isinstance(kept[-1], ir.BlankLine):
            kept.pop()
        return builders.block(kept[::-1])

    return list(sweep(builders.block(statements)).statements)
