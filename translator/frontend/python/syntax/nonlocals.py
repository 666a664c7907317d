"""Rewrites an inner function that uses `nonlocal`, so that it takes those variables and returns their new values.

def add(v):                   def add(v, total):
    nonlocal total                total += v
    total += v          ->        return (total,)
add(3)                        (total,) = add(3, total=total)

This needs each call to be a statement of the outer function, or all the value of an assignment there. Any other inner
function is left as it is, and the lowering refuses its `nonlocal`.
"""

from collections.abc import Callable
from dataclasses import fields, replace

from translator.frontend.python.syntax import nodes as py


def without_nonlocals(outer: py.Function) -> py.Function:
    for name in [each.function.name for each in py.statements_in(outer.body) if isinstance(each, py.Define)]:
        outer = _rewritten(outer, name) or outer
    return outer


def _rewritten(outer: py.Function, name: str) -> py.Function | None:
    binders = [each for each in _simple_statements(outer.body) if name in py.assigned_names([each])]
    if len(binders) != 1 or not isinstance(definition := binders[0], py.Define):
        return None
    inner = definition.function
    shared = list(dict.fromkeys(name for each in py.statements_in(inner.body) for name in _nonlocal_names(each)))
    own = {*py.assigned_names(outer.body), *[each.name for each in outer.parameters]}
    if not shared or not own.issuperset(shared) or any(each.is_variadic for each in inner.parameters):
        return None
    # Another inner function that it called would still see the old values.
    others = {each.function.name for each in py.statements_in(outer.body) if isinstance(each, py.Define)}
    arguments = [
        each.value for at in py.statements_in(outer.body) if (call := _call_of(at, name)) for each in call.arguments
    ]
    if others.intersection(py.free_names(inner)) or any(_holds_function(each, others) for each in arguments):
        return None
    gives_value = py.returns_value(inner)

    def in_outer(statement: py.Statement) -> py.Statement:
        if statement is definition:
            return replace(definition, function=_returning(inner, shared, gives_value))
        if not (call := _call_of(statement, name)):
            return statement
        span = call.span
        given = [py.Argument(span, py.Name(span, each), each) for each in shared]
        targets: list[py.Expression] = [py.Name(span, each) for each in shared]
        if gives_value:
            targets += statement.targets if isinstance(statement, py.Assign) else [py.Name(span, f"{name}_result")]
        return py.Assign(statement.span, [py.Tuple(span, targets)], replace(call, arguments=call.arguments + given))

    def without_callee(statement: py.Statement) -> py.Statement:
        call = _call_of(statement, name)
        if statement is definition:
            return py.Evaluate(statement.span, py.Lambda(statement.span, inner))
        if not call or (isinstance(statement, py.Assign) and not gives_value):
            return statement
        return py.Evaluate(call.span, py.Tuple(call.span, [each.value for each in call.arguments]))

    # With its definition and the calls that we can rewrite taken out, nothing may still bind or read the name.
    rest = replace(outer, body=_mapped(outer.body, without_callee))
    if name in (*py.free_names(rest), *py.assigned_names(rest.body), *[each.name for each in rest.parameters]):
        return None
    return replace(outer, body=_mapped(outer.body, in_outer))


def _returning(inner: py.Function, shared: list[str], gives_value: bool) -> py.Function:
    def in_inner(statement: py.Statement) -> py.Statement:
        span = statement.span
        if not isinstance(statement, py.Return):
            return py.Pass(span) if _nonlocal_names(statement) else statement
        items: list[py.Expression] = [py.Name(span, each) for each in shared]
        return py.Return(span, py.Tuple(span, items + [statement.value or py.Literal(span, None)] * gives_value))

    parameters = inner.parameters + [py.Parameter(inner.span, each, None, None) for each in shared]
    return replace(inner, parameters=parameters, body=_mapped([*inner.body, py.Return(inner.span, None)], in_inner))


def _holds_function(part: object, names: set[str]) -> bool:
    if isinstance(part, py.Name):
        return part.name in names
    if isinstance(part, py.Node):
        return isinstance(part, py.Lambda) or _holds_function(
            [getattr(part, each.name) for each in fields(part)], names
        )
    return isinstance(part, list) and any(_holds_function(each, names) for each in part)


def _nonlocal_names(statement: py.Statement) -> list[str]:
    return statement.names if isinstance(statement, py.Global) and statement.span.text.startswith("nonlocal") else []


def _call_of(statement: py.Statement, name: str) -> py.Call | None:
    match statement:
        case py.Evaluate(_, py.Call() as call) | py.Assign(_, [py.Name()], py.Call() as call):
            return call if isinstance(call.function, py.Name) and call.function.name == name else None
    return None


def _simple_statements(block: py.Block) -> list[py.Statement]:
    return [each for each in py.statements_in(block) if not isinstance(each, py.If | py.While | py.For)]


def _mapped(block: py.Block, change: Callable[[py.Statement], py.Statement]) -> py.Block:
    """Changes each simple statement. It does not enter inner functions."""

    def visit(statement: py.Statement) -> py.Statement:
        if isinstance(statement, py.If):
            return replace(
                statement, then=_mapped(statement.then, change), otherwise=_mapped(statement.otherwise, change)
            )
        if isinstance(statement, py.While | py.For):
            return replace(
                statement, body=_mapped(statement.body, change), otherwise=_mapped(statement.otherwise, change)
            )
        return change(statement)

    return [visit(statement) for statement in block]
