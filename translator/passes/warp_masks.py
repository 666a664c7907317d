"""Gives a vote or a shuffle the full mask if all the lanes of a warp that are still running reach it together.

    __shfl_down_sync(__activemask(), x, 1)    ->    __shfl_down_sync(0xFFFFFFFF, x, 1)

The active mask holds only the lanes that happen to run together, which after a branch need not be all of them.
"""

from collections.abc import Iterable
from dataclasses import replace

from translator.analysis.dependence import nodes_of
from translator.analysis.divergence import find_divergence, has_active_mask
from translator.ir import nodes as ir
from translator.ir.symbols import Function
from translator.ir.types import UINT32
from translator.ir.walk import map_children

FULL_MASK = ir.Literal(UINT32, 0xFFFFFFFF, ir.Notation.HEX)


def fill_warp_masks(functions: Iterable[Function]) -> None:
    nodes = {function: nodes_of(function) for function in functions}
    if not any(has_active_mask(node) for body in nodes.values() for node in body):
        return
    divergent = find_divergence(nodes)

    def visit(node: ir.Node) -> ir.Node:
        new = map_children(node, visit)
        if isinstance(new, ir.Intrinsic) and has_active_mask(node) and not divergent[id(node)]:
            return replace(new, arguments=(FULL_MASK, *new.arguments[1:]))
        return new

    for function in nodes:
        if function.body:
            function.body = map_children(function.body, visit)
