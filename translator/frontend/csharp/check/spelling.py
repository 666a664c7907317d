"""Finds how generic code spells the type of an expression: as a type parameter, or as the type that one stands for."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from translator.frontend.csharp import constraints
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import written_types
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.written_types import Signature, Written
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.resolver import Member, Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span
from translator.support.diagnostics import TranslationError

ARITHMETIC = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>")
_SPANS = ("Span", "ReadOnlySpan")
_NOT_OF_ITS_TYPE = re.compile(r"(Is|Try)[A-Z]\w*|Radix|Sign|ILogB|DivRem|SinCos\w*|ConvertTo\w+|\w*Equals")

_Arguments: TypeAlias = dict[str, syntax.TypeSyntax]
"""How the code at hand spells each type parameter of a declaration."""


def written_type(context: Context, node: syntax.Expression) -> Written:
    """How the generic code at hand would spell an expression's type, or None if that is not plain to see."""
    if not _is_generic(context):
        return None
    match node:
        case syntax.Cast(_, type) | syntax.TypeOperator(_, "default", type):
            return type
        case syntax.ObjectCreation():
            return node.type
        case syntax.ArrayCreation(_, element, rank) if element:
            return syntax.ArrayType(node.span, element, rank)
        case syntax.CheckedExpression():
            return written_type(context, node.inner)
        case syntax.StringLiteral():
            return syntax.KeywordType(node.span, "string")
        case syntax.KeywordExpression(_, "this") if context.site.owner:
            own = context.site.owner.definition.declaration
            arguments: list[syntax.TypeSyntax] = [_named(name, node.span) for name in own.type_parameters]
            return syntax.NamedType(node.span, None, own.name, arguments)
        case syntax.Parenthesized(_, inner) | syntax.Assignment(_, _, inner) | syntax.Binary(_, "??", inner):
            return written_type(context, inner)
        case syntax.Binary(_, op, left, right) if op in ARITHMETIC:
            return _type_of_arithmetic(context, [left] if "<" in op or ">" in op else [left, right])
        case syntax.Unary(_, "+" | "-" | "~" | "++" | "--", operand) | syntax.Postfix(operand=operand):
            return _if_generic_number(context, written_type(context, operand))
        case syntax.MemberAccess(_, syntax.Identifier(_, name)) if _if_generic_number(context, _named(name, node.span)):
            return None if _NOT_OF_ITS_TYPE.fullmatch(node.name) else _named(name, node.span)
        case syntax.Conditional():
            return written_type(context, node.if_true) or written_type(context, node.if_false)
        case syntax.ElementAccess(_, target, [argument]) if isinstance(argument.value, syntax.Range):
            whole = written_type(context, target)
            return whole if getattr(whole, "name", "") in _SPANS else None
        case syntax.ElementAccess():
            return written_element(context, node.target)
        case syntax.Invocation(_, syntax.MemberAccess(_, syntax.Identifier(_, name)) as target) if _if_generic_number(
            context, _named(name, node.span)
        ):
            return written_type(context, target)
        case syntax.Invocation():
            signature = _call_signature(context, node)
            return signature.result if signature else None
        case syntax.TupleExpression(_, items):
            elements = [written_type(context, item.value) or written_types.UNKNOWN for item in items]
            return syntax.TupleType(
                node.span, elements, [item.name or getattr(item.value, "name", None) for item in items]
            )
        case syntax.Identifier():
            return _type_of_name(context, node.name)
        case syntax.MemberAccess():
            return _type_of_member(context, written_type(context, node.target), node.name)
    return None


def written_element(context: Context, array: syntax.Expression) -> Written:
    match written := written_type(context, array):
        case syntax.ArrayType(_, element) | syntax.NamedType(_, _, "Span" | "ReadOnlySpan", [element]):
            return written_types.known(element)
    return _type_of_member(context, written, "this[]")


def note_arguments(context: Context, call: syntax.Invocation) -> None:
    """Records the types that a call gives to its `out var` variables and to its lambdas' parameters."""
    if not _is_generic(context):
        return
    signature = None if any(argument.name for argument in call.arguments) else _call_signature(context, call)
    for index, argument in enumerate(call.arguments):
        note(
            context, argument.value, signature.parameters[index] if signature and signature.parameters[index:] else None
        )


def note(context: Context, node: syntax.Expression, given: Written) -> None:
    """Records the types of the variables that `node` declares, where it meets something of the type `given`."""
    if not _is_generic(context):
        return
    match node:
        case syntax.DeclarationExpression(_, type, name):
            context.scope.written_types[name] = type if context.resolve_unless_var(type) else written_types.known(given)
        case syntax.TupleExpression(_, items):
            elements = given.elements if isinstance(given, syntax.TupleType) else []
            for index, item in enumerate(items):
                note(context, item.value, elements[index] if len(elements) == len(items) else None)
        case syntax.Lambda() if signature := _delegate_signature(context, given):
            context.lambda_parameters[node] = signature.parameters


def _is_generic(context: Context) -> bool:
    return not context.site.source.is_library and bool(context.site.variable_types())


def _if_generic_number(context: Context, written: Written) -> Written:
    """The operators and static members of a type parameter that stands for a built-in number give that parameter."""
    is_number = written and context.site.parameter_named(written) and cs.is_numeric(context.resolve(written))
    return written if is_number else None


def _type_of_arithmetic(context: Context, sides: list[syntax.Expression]) -> Written:
    """One operand tells only if the other is a number too. A struct's own operator may give any type."""
    spelt = [_if_generic_number(context, written_type(context, side)) for side in sides]
    return next(filter(None, spelt), None) if all(spelt) or sides[0] in context.number_operands else None


def _named(name: str, span: Span) -> syntax.TypeSyntax:
    return syntax.NamedType(span, None, name, [])


def _type_of_name(context: Context, name: str) -> Written:
    if context.scope.find(name):
        return next(scope for scope in context.scope.outward() if name in scope.names).written_types.get(name)
    return _declared_type(context, *_own_members(context, name))


def _type_of_member(context: Context, holder: Written, name: str) -> Written:
    if isinstance(holder, syntax.TupleType):
        return written_types.tuple_element(holder, name)
    return _declared_type(context, *_members(context, holder, name))


def _declared_type(context: Context, members: list[Member], arguments: _Arguments) -> Written:
    match [member.declaration for member in members]:
        case [syntax.FieldDeclaration(type=type) | syntax.PropertyDeclaration(type=type)]:
            return _respelt(context, type, members[0].site, arguments)
    return None


def _respelt(context: Context, type: Written, home: Site, arguments: _Arguments) -> Written:
    """How the code at hand spells a type that a declaration at `home` names."""
    if type is None:
        return None
    names = [each for each in written_types.unqualified_names(type) if each.name not in arguments]
    if any(_is_misread(context, name, home, arguments) for name in names):
        return None
    return written_types.substituted(type, arguments) if arguments else type


def _is_misread(context: Context, name: syntax.NamedType, home: Site, arguments: _Arguments) -> bool:
    """Whether a name that was written at `home` stands for something else in the code at hand."""
    if context.site.parameter_named(name) or home.parameter_named(name):
        return not (context.site.parameter_named(name) and home.parameter_named(name))
    bare = replace(name, arguments=[written_types.UNKNOWN for _ in name.arguments])
    here, there = (constraints.declared_type(context.compilation.resolver, bare, site) for site in (context.site, home))
    # The name of a nested type does not show its outer type's arguments.
    return here is not None and (here != there or not _hidden_parameters(here).isdisjoint(arguments))


def _generic_outers(type: cs.Named) -> list[cs.Named]:
    outers = [type.outer, *_generic_outers(type.outer)] if type.outer else []
    return [outer for outer in outers if outer.arguments]


def _hidden_parameters(type: cs.Named) -> set[str]:
    return {name for outer in _generic_outers(type) for name in outer.definition.declaration.type_parameters}


def _own_members(context: Context, name: str) -> tuple[list[Member], _Arguments]:
    """The members that a plain name finds, unless they spell their types with a base class's type parameters."""
    for owner in context.site.owners():
        if members := context.compilation.resolver.members(owner, name, context.site):
            return [] if members[0].owner != owner and members[0].owner.arguments else members, {}
    return [], {}


def _members(context: Context, holder: Written, name: str) -> tuple[list[Member], _Arguments]:
    if not isinstance(holder, syntax.NamedType):
        return [], {}
    type = constraints.declared_type(context.compilation.resolver, holder, context.site)
    members = context.compilation.resolver.members(type, name, context.site) if type else []
    if not members or (members[0].owner != type and members[0].owner.arguments):
        return [], {}
    parameters = members[0].owner.definition.declaration.type_parameters
    # An outer type's parameters keep their names only for the code inside it.
    outers, own = _generic_outers(members[0].owner), list(context.site.owners())
    is_inside = not holder.qualifier and members[0].owner == type and all(outer in own for outer in outers)
    if len(parameters) > len(holder.arguments) or (outers and not is_inside):
        return [], {}
    return members, dict(zip(parameters, holder.arguments, strict=False))


def _holder(context: Context, node: syntax.Expression) -> Written:
    """The type in which a member is sought after `node` and a dot."""
    if isinstance(node, syntax.Identifier) and not context.scope.find(node.name):
        resolver, site = context.compilation.resolver, context.site
        if not any(resolver.members(owner, node.name, site) for owner in site.owners()):
            return syntax.NamedType(node.span, None, node.name, node.type_arguments)
    return written_type(context, node)


def _only_method(context: Context, members: list[Member]) -> Method | None:
    if len(members) == 1 and isinstance(members[0].declaration, syntax.MethodDeclaration):
        with suppress(TranslationError):
            return context.compilation.method(members[0])
    return None


def _may_be_extended(context: Context, name: str, method: Method) -> bool:
    """Whether a call of this name could reach an extension method in place of `method`."""
    groups = context.compilation.resolver.extension_candidates(name, context.site)
    others = (_only_method(context, [member]) for group in groups for member in group if member.owner != method.owner)
    return any(other and (other.is_extension or getattr(other.declaration, "extension", None)) for other in others)


def _delegate_signature(context: Context, written: Written) -> Signature | None:
    members, arguments = _members(context, written, "Invoke")
    method = _only_method(context, members)
    return _signature(context, method, arguments) if method and cs.is_delegate(method.owner) else None


def _signature(context: Context, method: Method, arguments: _Arguments) -> Signature:
    def spelt(type: Written) -> Written:
        return _respelt(context, type, method.site, arguments)

    return Signature([spelt(each.type) for each in method.written_parameters], spelt(method.written_result))


def _call_signature(context: Context, call: syntax.Invocation) -> Signature | None:
    """That of the delegate or the method that is called, if it has no overloads."""
    match target := call.target:
        case syntax.Identifier() if local := context.scope.find(target.name):
            method, arguments = local if isinstance(local, Method) else None, dict[str, syntax.TypeSyntax]()
        case syntax.Identifier():
            members, arguments = _own_members(context, target.name)
            method = _only_method(context, members)
        case syntax.MemberAccess():
            members, arguments = _members(context, _holder(context, target.target), target.name)
            method = _only_method(context, members)
            if method and _may_be_extended(context, target.name, method):
                return None
        case _:
            return None
    if method is None:
        return _delegate_signature(context, written_type(context, target))
    if len(target.type_arguments) == len(method.type_parameters):
        own = dict(zip(method.type_parameters, target.type_arguments, strict=True))
    else:
        own = {name: _inferred(context, name, method, call) for name in method.type_parameters}
    return _signature(context, method, arguments | own)


def _inferred(context: Context, name: str, method: Method, call: syntax.Invocation) -> syntax.TypeSyntax:
    if len(call.arguments) > len(method.written_parameters) or any(argument.name for argument in call.arguments):
        return written_types.UNKNOWN
    pairs = [
        (parameter.type, written_type(context, argument.value))
        for parameter, argument in zip(method.written_parameters, call.arguments, strict=False)
        if not _takes_its_type(argument.value, parameter.type, name)
    ]
    return written_types.inferred(name, pairs)


def _takes_its_type(argument: syntax.Expression, parameter: syntax.TypeSyntax, name: str) -> bool:
    """Whether the argument plays no part in inferring a type parameter, since C# must know that first."""
    match argument, parameter:
        case syntax.DeclarationExpression(_, syntax.NamedType(_, None, "var")), _:
            return True
        case syntax.Lambda(parameters=taken), syntax.NamedType(_, _, "Func" | "Action", types):
            is_untyped = not any(written_types.known(each.type) for each in taken)
            return is_untyped and any(written_types.mentions(type, name) for type in types[: len(taken)])
    return False
