"""Merges the variables that stand for one Python name and have the same type.

    float x = a[i];                  float x = a[i];
    float x_2 = x * 2.0f;      ->    x = x * 2.0f;

A Python name holds one value at a time, so the older variable is no longer needed once the newer is declared.
"""

from collections.abc import Sequence

from translator.ir import build, query, walk
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable


def reuse_variables(functions: Sequence[Function]) -> None:
    for function in functions:
        function.body = function.body and _reusing(function.parameters, function.body)


def _reusing(parameters: Sequence[Variable], body: ir.Block) -> ir.Block:
    same: dict[Variable, Variable] = {}
    in_scope = {(parameter.name, parameter.type): parameter for parameter in parameters}

    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable in same:
            return build.name(same[node.variable], node.span)
        if not isinstance(node, ir.Block):
            return walk.map_children(node, visit)
        result, own = [], []
        for statement in node.statements:
            new = walk.map_children(statement, visit)
            if isinstance(new, ir.Declare) and not new.variable.is_temporary:
                key = new.variable.name, new.variable.type
                is_storage = isinstance(new.value, ir.Allocate)
                if key in in_scope and not is_storage:
                    same[new.variable] = in_scope[key]
                    if new.value is None:
                        continue
                    new = build.assign(build.name(in_scope[key], new.variable.span), new.value, new.span)
                elif not is_storage:
                    in_scope[key] = new.variable
                    own.append(key)
            if not query.is_self_assignment(new):
                result.append(new)
        for key in own:
            del in_scope[key]
        return ir.Block(tuple(result))

    merged = visit(body)
    assert isinstance(merged, ir.Block)
    return merged
