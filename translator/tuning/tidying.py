"""Moves declarations to their first assignment, and removes those that nothing uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.operands import referenced_places, uses_in, variable_of
from translator.ir import nodes as ir
from translator.ir.query import last_real
from translator.ir.symbols import Variable
from translator.ir.walk import map_children, rewrite, walk
from translator.tuning import builders
from translator.tuning.symbolic import Subject


def with_late_declarations(body: ir.Block) -> ir.Block:
    """`int i; ... { i = f(); use(i); }` becomes `{ int i = f(); use(i); }` where no other code names `i`."""
    totals = uses_in(body)
    movable = {
        node.variable
        for block in walk(body)
        if isinstance(block, ir.Block)
        for node in block.statements
        if isinstance(node, ir.Declare) and (node.value is None or isinstance(node.value, ir.Literal))
    }
    # A pointer may outlive the narrower scope.
    movable -= {
        variable_of(place) for node in walk(body) if not isinstance(node, ir.Call) for place in referenced_places(node)
    }
    moved: dict[Variable, ir.Declare] = {}

    def move(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Block):
            return node
        statements = list(node.statements)
        later: Counter[Variable] = Counter()
        for at in reversed(range(len(statements))):
            match statement := statements[at]:
                case ir.Evaluate(ir.Assign(_, ir.Name(_, variable), value)) if variable in movable:
                    if later[variable] + 1 == totals[variable]:
                        moved[variable] = statements[at] = ir.Declare(variable, value, span=statement.span)
            later.update(uses_in(statement))
        return replace(node, statements=tuple(statements))

    def drop(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Block):
            kept = [part for part in node.statements if not is_superseded(part)]
            node = replace(node, statements=tuple(kept))
        return map_children(node, drop)

    def is_superseded(statement: ir.Stmt) -> bool:
        return isinstance(statement, ir.Declare) and moved.get(statement.variable, statement) is not statement

    if not movable:
        return body
    result = drop(rewrite(body, move))
    assert isinstance(result, ir.Block)
    return result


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
        return (
            sweep(node)
            if isinstance(node, ir.Block)
            else node
            if isinstance(node, ir.Expr)
            else map_children(node, visit)
        )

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
