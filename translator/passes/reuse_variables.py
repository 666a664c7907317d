"""Merges variables that stand for one name of the source.

float x = a[i];            float x = a[i];
float x_2 = x * 2.0f;  ->  x = x * 2.0f;
"""

from __future__ import annotations

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.query import is_self_assignment
from translator.ir.symbols import Function, Variable
from translator.ir.walk import map_children


def reuse_variables(function: Function) -> None:
    """Assigns to a variable of the same name and type that is in scope, rather than declaring another.

    Both stand for one Python name, which holds one value at a time, so the older is no longer needed.
    """
    same: dict[Variable, Variable] = {}
    in_scope = {(parameter.name, parameter.type): parameter for parameter in function.parameters}

    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable in same:
            return build.name(same[node.variable], node.span)
        if not isinstance(node, ir.Block):
            return map_children(node, visit)
        result, own = [], []
        for statement in node.statements:
            new = map_children(statement, visit)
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
            if not is_self_assignment(new):
                result.append(new)
        for key in own:
            del in_scope[key]
        return ir.Block(tuple(result))

    body = visit(function.body or ir.Block(()))
    assert isinstance(body, ir.Block)
    function.body = body
