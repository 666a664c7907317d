"""Turns local functions into ordinary ones: each outer variable that one uses ("captures") becomes a parameter.

int Twice() => 2 * n;  Twice();    becomes    int Twice(int n) => 2 * n;  Twice(n);

A lambda is a local function too. A method that is given one calls it, and so captures what the lambda does.
"""

from dataclasses import replace

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Function, Variable
from translator.ir.types import StructType
from translator.ir.walk import rewrite, walk


def captured_variables(local_functions: list[Function]) -> dict[Function, list[Variable]]:
    """Returns the variables that each function captures, directly or through its calls, in the order of first use."""
    nodes = {function: list(walk(function.body)) for function in local_functions if function.body}
    own = {
        function: {*function.parameters, *(node.variable for node in found if isinstance(node, ir.Declare))}
        for function, found in nodes.items()
    }
    captured: dict[Function, list[Variable]] = {function: [] for function in nodes}
    is_growing = True
    while is_growing:
        is_growing = False
        for function, found in nodes.items():
            used = [node.variable for node in found if isinstance(node, ir.Name)]
            used += [item for node in found if isinstance(node, ir.Call) for item in captured.get(node.function, ())]
            outside = [variable for variable in dict.fromkeys(used) if variable not in own[function]]
            is_growing |= len(outside) > len(captured[function])
            captured[function] = outside
    return captured


def changed_captures(function: Function, captured: dict[Function, list[Variable]]) -> set[Variable]:
    return changed_variables(function).intersection(captured[function])


def pass_captured_variables(
    outermost: Function, captured: dict[Function, list[Variable]], local_functions: list[Function]
) -> None:
    # A variable is passed by reference if it has no value yet or may change while a local function runs.
    shared = set[Variable]().union(*map(changed_variables, local_functions))
    for method in {outermost, *captured}.difference(local_functions):
        assert method.body
        shared |= {node.variable for node in walk(method.body) if isinstance(node, ir.Declare) and node.value is None}
        shared |= changed_variables(method, by_assignment=False)
    inner: dict[Function, dict[Variable, Variable]] = {
        function: {
            item: replace(item, by_reference=item in shared or item.by_reference or isinstance(item.type, StructType))
            for item in variables
        }
        for function, variables in captured.items()
    }
    for function in (outermost, *captured):
        _rewrite_body(function, inner.get(function, {}), captured)
    for function, parameters in inner.items():
        function.parameters += parameters.values()


def _rewrite_body(function: Function, own: dict[Variable, Variable], captured: dict[Function, list[Variable]]) -> None:
    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable in own:
            return replace(node, variable=own[node.variable])
        if isinstance(node, ir.Call) and node.function in captured:
            extra = [build.name(own.get(item, item), node.span) for item in captured[node.function]]
            return replace(node, arguments=(*node.arguments, *extra))
        return node

    assert function.body
    function.body = rewrite(function.body, change)


def changed_variables(function: Function, *, by_assignment: bool = True) -> set[Variable]:
    """Returns the variables that a function takes a reference to and, with `by_assignment`, those that it assigns."""
    assert function.body
    places: list[ir.Expr] = []
    for node in walk(function.body):
        match node:
            case ir.Assign(_, place) | ir.Update(_, place) if by_assignment:
                places.append(place)
            case ir.AddressOf(_, place) | ir.Declare(Variable(by_reference=True), ir.Expr() as place):
                places.append(place)
            case ir.Call():
                pairs = zip(node.function.parameters, node.arguments, strict=True)
                places += [argument for parameter, argument in pairs if parameter.by_reference]
            case ir.Intrinsic(_, builtin, arguments) if builtin.effect is Effect.ATOMIC:
                places.append(arguments[0])
    return {place.variable for place in places if isinstance(place, ir.Name)}
