"""Inlines the library members marked [Inline], so that they leave no function in the output.

    Square(x)    becomes    x * x, given `[Inline] static int Square(int a) => a * a;`

An argument goes into a temporary first if substituting it would repeat work or reorder side effects.
"""

from dataclasses import replace

from translator.frontend.csharp import attributes, refusals
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import expressions
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, is_cheap, is_inert
from translator.frontend.csharp.check.values import NOTHING, Access, Value
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.types import StructType, holds_references
from translator.ir.walk import children, rewrite, walk
from translator.support.diagnostics import TranslationError


def inline(context: Context, method: Method, receiver: Value | None, values: list[Value], span: Span) -> Value | None:
    if method.is_library and method.is_constructor:
        return _plain_construction(context, method, values, span)
    if attributes.library_mark(method.declaration, "Inline") is None or not isinstance(method.body, syntax.Expression):
        return None
    inner = Context(context.compilation, method.site)
    arguments: dict[Variable, Value] = {}

    def stand_in(value: Value, name: str, by_reference: bool) -> Value:
        if value.constant is not None or value.expr is NOTHING:
            return value
        variable = Variable(name, value.expr.type, by_reference and ir.is_place(value.expr), is_temporary=True)
        arguments[variable] = value
        access = value.access if variable.by_reference else Access.READ_ONLY
        return Value(value.type, build.name(variable), value.span, access=access)

    if receiver:
        inner.this = stand_in(receiver, "self", isinstance(receiver.expr.type, StructType))
    for parameter, value in zip(method.parameters, values, strict=True):
        inner.scope.names[parameter.name] = stand_in(value, parameter.name, bool(parameter.passing))
    try:
        if method.result is cs.VOID:
            body = expressions.bind_effect(inner, method.body)
        else:
            body = expressions.typed(inner, method.body, method.result).expr
    except TranslationError as error:
        raise TranslationError(*[refusals.at_call(found, span) for found in error.diagnostics]) from None
    if context.instance:
        callees = context.instance.callees
        for node in walk(body):
            if isinstance(node, ir.Call):
                callees[context.compilation.instances[node.function]] = span
    steps = Steps()
    if not _can_substitute(body, arguments):
        for variable, value in arguments.items():
            arguments[variable] = (steps.locate if variable.by_reference else steps.hold)(value, variable.name)
    steps.statements += inner.declared

    def substitute(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable in arguments:
            return arguments[node.variable].expr
        return node if node is NOTHING else replace(node, span=span)

    return steps.then(Value(method.result, rewrite(body, substitute), span))


def _can_substitute(body: ir.Expr, arguments: dict[Variable, Value]) -> bool:
    """Whether putting each argument in its parameter's place acts the same as evaluating them all before the body."""
    uses: list[Variable] = []
    has_written = is_late = False

    def visit(node: ir.Node) -> None:
        nonlocal has_written, is_late
        for child in children(node):
            visit(child)
        if isinstance(node, ir.Name) and node.variable in arguments:
            uses.append(node.variable)
            is_late |= has_written
        has_written |= _may_write(node)

    visit(body)
    if is_late:
        return False
    if all(is_inert(value.expr) for value in arguments.values()):
        return all(uses.count(variable) <= 1 or is_cheap(value.expr) for variable, value in arguments.items())
    is_conditional = any(
        isinstance(node, ir.Select) or getattr(node, "op", None) in ir.SHORT_CIRCUITS for node in walk(body)
    )
    return uses == list(arguments) and not is_conditional


def _may_write(node: ir.Node) -> bool:
    if isinstance(node, ir.Call):
        return any(item.by_reference or holds_references(item.type) for item in node.function.parameters)
    if isinstance(node, ir.Intrinsic):
        return node.builtin.effect is not Effect.PURE and node.builtin.name != "active_mask"
    return isinstance(node, ir.Assign | ir.Update)


def _plain_construction(context: Context, method: Method, values: list[Value], span: Span) -> Value | None:
    """A constructor that only stores its parameters, one in each field, is a MakeStruct."""
    struct = context.lower(method.result, span)
    if not isinstance(struct, StructType) or not isinstance(method.body, syntax.Block):
        return None
    stores = []
    for statement in method.body.statements:
        match statement:
            case syntax.ExpressionStatement(_, syntax.Assignment(_, "", target, syntax.Identifier(_, source))):
                stores.append((target.span.text.removeprefix("this."), source))
            case _:
                return None
    expected = [(field.name, item.name) for field, item in zip(struct.fields, method.parameters, strict=False)]
    if stores != expected or [field.type for field in struct.fields] != [value.expr.type for value in values]:
        return None
    return Value(method.result, ir.MakeStruct(struct, tuple(value.expr for value in values), span=span), span)
