"""Gives each use of a reused variable a name of its own, so that the guards on one say nothing of the other.

int x = blockIdx.x * 16 + tx;  ...  x = blockIdx.y * 16 + tx;      ->      ...  int x2 = blockIdx.y * 16 + tx;
"""

from dataclasses import replace

from translator.analysis.dependence import nodes_of
from translator.analysis.operands import aliased_variables, uses_in
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable
from translator.ir.walk import rewrite


def with_fresh_variables(kernel: Function) -> Function:
    """A copy with the same spans. Only assignments outside all branches and loops are sure to start a new use."""
    nodes = nodes_of(kernel)
    if not kernel.body or any(isinstance(node, ir.Goto) for node in nodes):
        return kernel
    kept = {*aliased_variables(nodes), *kernel.parameters}
    current: dict[Variable, Variable] = {}

    def renamed(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable in current:
            return replace(node, variable=current[node.variable])
        return node

    statements: list[ir.Stmt] = []
    for statement in kernel.body.statements:
        match statement:
            case ir.Evaluate(ir.Assign(_, ir.Name(_, old), value)) if old not in kept and old not in uses_in(value):
                value, current[old] = rewrite(value, renamed), replace(old)
                statements.append(ir.Declare(current[old], value, span=statement.span))
            case _:
                statements.append(rewrite(statement, renamed))
    return replace(kernel, body=replace(kernel.body, statements=tuple(statements))) if current else kernel
