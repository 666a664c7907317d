"""Gives an index's `++` a statement of its own, so that the index can be followed.

sum += a[at++];    ->    sum += a[at]; at++;
"""

from __future__ import annotations

from translator.analysis.operands import aliased_variables, uses_in
from translator.ir import nodes as ir
from translator.ir.query import is_integer
from translator.ir.walk import children, rewrite, walk
from translator.tuning import builders


def with_separate_increments(body: ir.Block) -> ir.Block:
    aliased = aliased_variables(list(walk(body)))

    def separated(statement: ir.Stmt) -> list[ir.Stmt]:
        if not isinstance(statement, ir.Evaluate | ir.Declare):
            return [statement]
        uses = uses_in(statement)
        steps = [
            step
            for step in _certain_increments(statement, is_in_index=False)
            if isinstance(step.target, ir.Name) and uses[step.target.variable] == 1
            if step.target.variable not in aliased
        ]
        return [builders.replaced(statement, {id(step): step.target for step in steps}), *map(ir.Evaluate, steps)]

    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Block):
            return builders.block([new for old in node.statements for new in separated(old)])
        return node

    return rewrite(body, change)


def _certain_increments(node: ir.Node, is_in_index: bool) -> list[ir.Update]:
    if is_in_index and isinstance(node, ir.Update) and node.spelling is ir.Spelling.POSTFIX and is_integer(node.type):
        return [node]
    is_choice = isinstance(node, ir.Select) or (isinstance(node, ir.Binary) and node.op in ir.SHORT_CIRCUITS)
    parts = children(node)[:1] if is_choice else children(node)
    return [step for part in parts for step in _certain_increments(part, is_in_index or isinstance(node, ir.Element))]
