"""Lets a function return, or hand out, an array or an object that it makes: its caller supplies the storage.

    float[] Pair(float x) { return new[] { x, -x }; }    ->    float[] Pair(float x, float[] storage) { ... }
    var pair = Pair(1);                                        var pair = Pair(1, new float[2]);

This is right only if each call allocates once. An allocation in a loop or in a recursive function is left alone, and
`lifetimes.py` then refuses it.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from translator.analysis.accesses import Accesses
from translator.analysis.loops import Loop
from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Variable
from translator.ir.types import PointerType
from translator.ir.walk import map_children, rewrite, walk
from translator.passes.lifetimes import escaping_allocations


def supply_storage(kernels: Sequence[Function]) -> Accesses:
    """Rewrites in place, one level of calls at a time. Returns the analysis of the result."""
    while True:
        accesses = Accesses(kernels)
        moves = {
            function: movable
            for function, nodes in accesses.nodes.items()
            if (movable := _movable(function, nodes, accesses))
        }
        if not moves:
            return accesses
        for function, allocations in moves.items():
            _take_storage(function, allocations)
        for function in accesses.nodes:
            _give_storage(function, moves)


def _movable(function: Function, nodes: list[ir.Node], accesses: Accesses) -> list[ir.Allocate]:
    allocations = [node for node in nodes if isinstance(node, ir.Allocate) and node.space is ir.Space.LOCAL]
    if function.is_kernel or not allocations or any(isinstance(node, ir.Label) for node in nodes):
        return []
    if function in Reach(node.function for node in nodes if isinstance(node, ir.Call)).functions:
        return []
    repeated = {id(part) for node in nodes if isinstance(node, Loop) for part in walk(node)}
    escaping = {id(node) for node in escaping_allocations(nodes, accesses.points_to[function])}
    return [node for node in allocations if id(node) in escaping - repeated]


def _take_storage(function: Function, allocations: list[ir.Allocate]) -> None:
    parameters = {id(node): Variable("storage", node.type, is_temporary=True) for node in allocations}

    def visit(node: ir.Node) -> ir.Node:
        changed = map_children(node, visit)
        if id(node) not in parameters:
            return changed
        assert isinstance(changed, ir.Allocate)
        storage, span = build.name(parameters[id(node)], node.span), node.span
        if not changed.values:
            return storage
        places: list[ir.Expr]
        if isinstance(storage.type, PointerType):
            places = [ir.Deref(storage.type.target, storage, span=span)]
        else:
            positions = product(*map(range, query.allocated_shape(changed)))
            places = [build.element(storage, *map(build.literal, position), span=span) for position in positions]
        stores = [build.assign(place, value, span) for place, value in zip(places, changed.values, strict=True)]
        return ir.Sequence(storage.type, tuple(stores), storage, span=span)

    assert function.body
    function.body = map_children(function.body, visit)
    function.parameters += parameters.values()
    function.operator = None


def _give_storage(function: Function, moves: dict[Function, list[ir.Allocate]]) -> None:
    def with_storage(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Call) or node.function not in moves:
            return node
        storage = [
            ir.Allocate(
                made.type, ir.Space.LOCAL, tuple(map(build.literal, query.allocated_shape(made))), span=node.span
            )
            for made in moves[node.function]
        ]
        return replace(node, arguments=(*node.arguments, *storage))

    if function.body:
        function.body = rewrite(function.body, with_storage)
