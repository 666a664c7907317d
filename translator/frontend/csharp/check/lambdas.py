"""Resolves lambdas and other delegates at translation time, so that no delegate is left in the IR.

    Apply(a, x => x * k);    becomes    Apply_f(a, k), a copy of `Apply` that calls `float f(float x, float k)`

A lambda becomes a local function. A delegate is only a name for the method that it calls, its "target", so it can be
called and passed on, but not changed, chosen at run time or stored.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from translator.frontend.csharp import attributes
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import library_definitions
from translator.frontend.csharp.check import calls, conversions, expressions, functions, names, overloads, statements
from translator.frontend.csharp.check.context import Context, Scope
from translator.frontend.csharp.check.values import NOTHING, Anonymous, Argument, MethodGroup, Value, untyped
from translator.frontend.csharp.lowering import DELEGATE_HELP
from translator.frontend.csharp.methods import Method, Parameter
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.resolver import own_members
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

_UNNAMED = "lambda"


def signature_of(context: Context, delegate: cs.Named) -> Method:
    return context.compilation.method(own_members(delegate, "Invoke")[0])


def shape_of(method: Method) -> list[tuple[cs.CsType, str]]:
    return [(parameter.type, parameter.passing) for parameter in method.parameters]


def not_fixed(span: Span) -> TranslationError:
    message = f"what the delegate {quoted(span)} calls would be known only at run time"
    return CSharpCode.UNSUPPORTED.refusal(span, message, DELEGATE_HELP)


def target_of(delegate: Value) -> Method:
    if delegate.target is None:
        raise not_fixed(delegate.span)
    return delegate.target


def christen(delegate: Value, name: str) -> Value:
    """Names a lambda after the first variable or parameter that holds it."""
    if delegate.target and delegate.target.lambda_in and delegate.target.shown_name == _UNNAMED:
        delegate.target.declaration.name = name
    return delegate


def specialised(method: Method, values: list[Value]) -> Method:
    """The method that a call with these arguments runs: itself, or its copy for the delegates among them."""
    pairs = zip(method.parameters, values, strict=True)
    given = {parameter.name: value for parameter, value in pairs if cs.is_delegate(parameter.type)}
    if given and attributes.external_of(method.declaration):
        message = f"`{method.shown_name}` is hand-written CUDA, which cannot be given a delegate"
        raise CSharpCode.UNSUPPORTED.refusal(next(iter(given.values())).span, message, "pass the values that it needs")
    return method.specialise({name: target_of(value) for name, value in given.items()}) if given else method


def declare(context: Context, node: syntax.Declarator, type: cs.CsType | None) -> None:
    """Declares a local that holds a delegate. With no `type`, it is a `var` whose value is a lambda."""
    if node.value is None:
        raise not_fixed(node.span)
    value = expressions.loose(context, node.value, takes_methods=True)
    delegate = conversions.implicit(context, value, type or _natural_type(value))
    context.add_local(node.name, replace(christen(delegate, node.name), span=node.span), node.span)


def _natural_type(value: Value) -> cs.CsType:
    assert value.function
    types, result = value.function.written_types, None
    if types is not None:
        result = value.function.result_for([Parameter("", type, "", value.span) for type in types])
    if types is not None and result is not None:
        name, arguments = ("Action", (*types,)) if result is cs.VOID else ("Func", (*types, result))
        for definition in library_definitions("System", name):
            if len(definition.declaration.type_parameters) == len(arguments):
                return cs.Named(definition, arguments)
    message = "`var` needs a lambda that is plainly a `Func` or an `Action`"
    raise CSharpCode.NO_TYPE.refusal(value.span, message, "write the parameters' types, or the delegate's")


def of_lambda(context: Context, node: syntax.Lambda) -> Value:
    lambda_ = _Lambda(context, node)
    value = untyped(node.span, lambda_.converts_to, lambda_.converted, "this lambda")
    value.function = Anonymous(lambda_.written_types, lambda_.result_for, states_result=node.result is not None)
    return value


class _Lambda:
    """A lambda, with the place where it is written, before it is known which delegate type it gets."""

    def __init__(self, context: Context, node: syntax.Lambda) -> None:
        self._context, self._node = context, node
        # A static field's initialiser has no variables to capture, so its lambda is a static method.
        self._scope = Scope(context.scope, is_checked=context.is_checked) if context.instance else None
        self._modifiers = frozenset(
            ["static"] * (node.is_static or not self._scope) + ["unsafe"] * context.allows_pointers
        )
        self._lambda_in = (node.span, *self._given_lambdas())
        if node.span in self._lambda_in[1:]:
            message = "each level of this recursion would need a new lambda, and a new copy of the method"
            raise CSharpCode.CIRCULAR.refusal(node.span, message, "pass the same delegate down, or use a loop")
        is_typed = not any(isinstance(parameter.type, syntax.InferredType) for parameter in node.parameters)
        self.written_types = [context.resolve(parameter.type) for parameter in node.parameters] if is_typed else None
        self._written_result = context.resolve(node.result) if node.result else None
        self._returned = cache(self._try_out)

    def _given_lambdas(self) -> list[Span]:
        around = [scope.owner.instance for scope in self._context.scope.outward() if scope.owner]
        given = [method for instance in filter(None, around) for method in instance.method.given.values()]
        return list(dict.fromkeys(span for method in given for span in method.lambda_in))

    def _method(self, types: tuple[cs.CsType, ...], result: cs.CsType) -> Method:
        node, context = self._node, self._context
        spellings = dict(enumerate(context.lambda_parameters.get(node, [])))
        parameters = [
            written
            if self.written_types is not None
            else replace(written, type=syntax.InferredType(written.span, type, spellings.get(index)))
            for index, (written, type) in enumerate(zip(node.parameters, types, strict=True))
        ]
        declaration = syntax.Declaration(node.span, _UNNAMED, self._modifiers, [], "")
        parts = (declaration, parameters, syntax.InferredType(node.span, result), node.body)
        resolver = context.compilation.resolver
        return Method(resolver, _UNNAMED, context.site, *parts, enclosing=self._scope, lambda_in=self._lambda_in)

    def _try_out(self, types: tuple[cs.CsType, ...]) -> list[Value | None]:
        """Checks the body for parameters of these types, and returns what each `return` gives. The IR is not kept."""
        compilation, body = self._context.compilation, self._node.body
        trial = functions.context_for(compilation, compilation.instance(self._method(types, cs.VOID), None, body.span))
        trial.allows_pointers, trial.returned = "unsafe" in self._modifiers, []
        functions.declare_parameters(trial)
        if isinstance(body, syntax.Expression):
            return [expressions.loose(trial, body)]
        statements.block(trial, body)
        if trial.refused:
            raise TranslationError(*trial.diagnostics)
        return trial.returned

    def result_for(self, parameters: list[Parameter]) -> cs.CsType | None:
        if len(parameters) != len(self._node.parameters):
            return None
        if self._written_result:
            return self._written_result
        values = [value for value in self._returned(tuple(item.type for item in parameters)) if value]
        return conversions.best_common_type(self._context, values) if values else cs.VOID

    def converts_to(self, type: cs.CsType) -> bool:
        if not cs.is_delegate(type):
            return False
        signature, body = signature_of(self._context, type), self._node.body
        types = tuple(parameter.type for parameter in signature.parameters)
        if len(types) != len(self._node.parameters) or shape_of(self._method(types, cs.VOID)) != shape_of(signature):
            return False
        if self._written_result:
            return self._written_result == signature.result
        if signature.result is cs.VOID:
            if isinstance(body, syntax.Expression):
                return expressions.may_stand_alone(body)
            return not any(self._returned(types))
        returned = self._returned(types)
        return (bool(returned) or "throw" in body.span.text) and all(
            value and conversions.converts(self._context, value, signature.result) for value in returned
        )

    def converted(self, type: cs.CsType) -> Value:
        assert isinstance(type, cs.Named)
        signature = signature_of(self._context, type)
        target = self._method(tuple(parameter.type for parameter in signature.parameters), signature.result)
        return Value(type, NOTHING, self._node.span, target=target)


def of_group(context: Context, group: MethodGroup, node: syntax.Expression) -> Value:
    is_static = [member.is_static for member in group.members]
    if not all(is_static) and group.receiver:
        message = f"`{group.name}` belongs to an instance, and a delegate would have to keep that instance"
        raise CSharpCode.UNSUPPORTED.refusal(node.span, message, f"write a lambda that calls {quoted(node.span)}")
    if not any(is_static):
        raise names.wrong_receiver(group.members[0], node.span)
    members = [member for member in group.members if member.is_static]
    return of_methods(context, calls.usable_methods(context, members), node)


def of_methods(context: Context, methods: list[Method], node: syntax.Expression) -> Value:
    """The name of a static method or a local function, as an expression that converts to a delegate."""
    types = context.compilation.resolver.types(getattr(node, "type_arguments", []), context.site)

    def chosen(parameters: list[Parameter]) -> Method | None:
        arguments = [Argument(conversions.of_type(item.type), None, item.passing) for item in parameters]
        whole = [method for method in methods if len(method.written_parameters) == len(parameters)]
        match = overloads.choose(context, whole, arguments, node.span, types)
        return match.method if match else None

    def result_for(parameters: list[Parameter]) -> cs.CsType | None:
        method = chosen(parameters)
        return method.result if method else None

    def target_for(type: cs.CsType) -> Method | None:
        if not cs.is_delegate(type):
            return None
        signature = signature_of(context, type)
        method = chosen(signature.parameters)
        if method is None or method.returns_reference != signature.returns_reference:
            return None
        return method if (shape_of(method), method.result) == (shape_of(signature), signature.result) else None

    def convert(type: cs.CsType) -> Value:
        target = target_for(type)
        assert target
        attributes.require_available(target.declaration, node.span)
        if calls.is_compiled_away(context, target) or attributes.library_mark(target.declaration, "Variadic") == []:
            message = f"{quoted(node.span)} cannot be made a delegate in device code"
            raise CSharpCode.UNSUPPORTED.refusal(node.span, message, "write a lambda that calls it")
        return Value(type, NOTHING, node.span, target=target)

    value = untyped(node.span, lambda type: target_for(type) is not None, convert, f"the method {quoted(node.span)}")
    value.function = Anonymous(None, result_for)
    return value
