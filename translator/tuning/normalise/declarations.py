"""Moves a declaration down to the variable's first assignment, where no other code names the variable.

int i;                           if (ready)
if (ready)                 ->    { int i = f(); use(i); }
{ i = f(); use(i); }
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from translator.analysis.operands import referenced_places, uses_in, variable_of
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.walk import map_children, rewrite, walk


def with_late_declarations(body: ir.Block) -> ir.Block:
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
