"""Copies code, and gives the copy its own variables and labels, so that it can stand beside the original.

{ int k = n; a[k] = 0; }, with n replaced by 4      ->      { int k = 4; a[k] = 0; }, with a new k
"""

from collections import Counter
from dataclasses import replace
from typing import TypeVar, cast

from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.walk import map_children, walk

N = TypeVar("N", bound=ir.Node)


def copy_of(root: N, replacements: dict[Variable, ir.Expr]) -> N:
    """A copy in which declared variables are new, and other variables are replaced as given."""
    replacements = dict(replacements)
    targets: dict[ir.Target, ir.Target] = {}

    def visit(node: ir.Node) -> ir.Node:
        match node:
            case ir.Name():
                new = replacements.get(node.variable, node)
                return replace(new, span=node.span)
            case ir.Declare():
                variable = replace(node.variable)
                replacements[node.variable] = ir.Name(variable.type, variable)
                return replace(map_children(node, visit), variable=variable)
            case ir.Label() | ir.Goto():
                return replace(node, target=targets.setdefault(node.target, replace(node.target)))
            case ir.Allocate():
                return replace(map_children(node, visit))
        return map_children(node, visit)

    return cast(N, visit(root))


def doubled_shared_arrays(kernel: Function, copy: Function) -> list[Span]:
    """All calls of a helper use one shared array. So a kernel's copy is wrong if it calls two forms of that helper."""
    return list(_shared_arrays(copy) - _shared_arrays(kernel))


def _shared_arrays(kernel: Function) -> Counter[Span]:
    nodes = [node for function in Reach([kernel]).functions if function.body for node in walk(function.body)]
    return Counter(node.span for node in nodes if isinstance(node, ir.Allocate) and node.space is ir.Space.SHARED)
