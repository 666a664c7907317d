"""Tells which places a node writes or refers to, and so which variables can change.

p.x = 1;                writes the place `p.x`, so p is *assigned*
Swap(ref a, ref b);     refers to a and b, so they are *aliased*
"""

from collections import Counter

from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Variable
from translator.ir.walk import walk

_PLAIN = (ir.Literal, ir.ConstantName, ir.Position, ir.Extent, ir.Unary, ir.Binary, ir.Convert, ir.Select)


def has_effect(node: ir.Node, *effects: Effect) -> bool:
    """Whether the node calls a built-in with one of these effects."""
    return isinstance(node, ir.Intrinsic) and node.builtin.effect in effects


def written_place(node: ir.Node) -> ir.Expr | None:
    """The place that the node itself stores to."""
    if isinstance(node, ir.Assign | ir.Update):
        return node.target
    if isinstance(node, ir.Intrinsic) and node.builtin.effect is Effect.ATOMIC:
        return node.arguments[0]
    return None


def referenced_places(node: ir.Node) -> list[ir.Expr]:
    """The places to which the node itself makes a reference, so that other code may reach them."""
    match node:
        case ir.AddressOf():
            return [node.place]
        case ir.Declare(Variable(by_reference=True), ir.Expr() as place):
            return [place]
        case ir.Member() if node.field.inline_length is not None:
            return [node.struct]
        case ir.Call():
            pairs = zip(node.function.parameters, node.arguments, strict=True)
            return [argument for parameter, argument in pairs if parameter.by_reference and ir.is_place(argument)]
    return []


def outermost(place: ir.Expr) -> ir.Expr:
    """The place itself, or the whole struct that it is a field of."""
    while isinstance(place, ir.Member) and place.field.inline_length is None:
        place = place.struct
    return place


def variable_of(place: ir.Expr | None) -> Variable | None:
    """The variable that a place is, or is a field of."""
    whole = place and outermost(place)
    return whole.variable if isinstance(whole, ir.Name) else None


def aliased_variables(nodes: list[ir.Node]) -> set[Variable]:
    """The variables of a function that may change other than by an Assign or Update that names them."""
    if any(isinstance(node, ir.InlineCode) for node in nodes):
        return {node.variable for node in nodes if isinstance(node, ir.Name | ir.Declare)}
    found: set[Variable | None] = set()
    for node in nodes:
        if isinstance(node, ir.Name):
            if node.variable.by_reference:
                found.add(node.variable)
        elif isinstance(node, ir.Intrinsic):
            found.add(variable_of(written_place(node)))
        else:
            found.update(variable_of(place) for place in referenced_places(node))
    return {variable for variable in found if variable}


def assigned_variables(nodes: list[ir.Node]) -> set[Variable]:
    """The variables that one of the nodes stores to by name, in whole or in part."""
    return {variable for node in nodes if (variable := variable_of(written_place(node)))}


def changing_variables(root: ir.Node) -> set[Variable]:
    nodes = list(walk(root))
    return assigned_variables(nodes) | aliased_variables(nodes)


def uses_in(root: ir.Node) -> Counter[Variable]:
    return Counter([node.variable for node in walk(root) if isinstance(node, ir.Name)])


def is_plain_arithmetic(expression: ir.Expr, unstable: set[Variable]) -> bool:
    """Whether it has the same value wherever it stands: it reads no memory and none of the `unstable` variables."""
    for node in walk(expression):
        if isinstance(node, ir.Name):
            if node.variable in unstable:
                return False
        elif not isinstance(node, _PLAIN):
            return False
    return True
