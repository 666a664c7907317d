"""Finds how generic code spells the type of an expression: as a type parameter, or as the type that one stands for."""

from __future__ import annotations

import re

from translator.frontend.csharp import constraints
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.resolver import Member
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span

ARITHMETIC = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>")
_NOT_OF_ITS_TYPE = re.compile(r"(Is|Try)[A-Z]\w*|Radix|Sign|ILogB|DivRem|SinCos\w*|ConvertTo\w+|\w*Equals")


def written_type(context: Context, node: syntax.Expression) -> syntax.TypeSyntax | None:
    """How the generic code at hand would spell an expression's type, or None if that is not plain to see."""
    if context.site.source.is_library or not context.site.variable_types():
        return None
    match node:
        case syntax.Cast(_, type) | syntax.TypeOperator(_, "default", type):
            return type
        case syntax.ObjectCreation():
            return node.type
        case syntax.StringLiteral():
            return syntax.KeywordType(node.span, "string")
        case syntax.KeywordExpression(_, "this") if context.site.owner:
            own = context.site.owner.definition.declaration
            arguments: list[syntax.TypeSyntax] = [_named(name, node.span) for name in own.type_parameters]
            return syntax.NamedType(node.span, None, own.name, arguments)
        case syntax.Parenthesized(_, inner) | syntax.Assignment(_, _, inner) | syntax.Binary(_, "??", inner):
            return written_type(context, inner)
        case syntax.Binary(_, op, left, right) if op in ARITHMETIC:
            sides = [left] if "<" in op or ">" in op else [left, right]
            return next(
                filter(None, (_if_generic_number(context, written_type(context, side)) for side in sides)), None
            )
        case syntax.Unary(_, "+" | "-" | "~" | "++" | "--", operand) | syntax.Postfix(operand=operand):
            return _if_generic_number(context, written_type(context, operand))
        case syntax.MemberAccess(_, syntax.Identifier(_, name)) if _if_generic_number(context, _named(name, node.span)):
            return None if _NOT_OF_ITS_TYPE.fullmatch(node.name) else _named(name, node.span)
        case syntax.Conditional():
            return written_type(context, node.if_true) or written_type(context, node.if_false)
        case syntax.ElementAccess():
            return written_element(context, node.target)
        case syntax.Invocation():
            written = written_type(context, node.target)
            called = written and constraints.declared_type(context.compilation.resolver, written, context.site)
            return None if called and cs.is_delegate(called) else written
        case syntax.Identifier():
            return _type_of_name(context, node.name)
        case syntax.MemberAccess():
            return _type_of_member(context, written_type(context, node.target), node.name)
    return None


def written_element(context: Context, array: syntax.Expression) -> syntax.TypeSyntax | None:
    match written := written_type(context, array):
        case syntax.ArrayType(_, element) | syntax.NamedType(_, _, "Span" | "ReadOnlySpan", [element]):
            return element
    return _type_of_member(context, written, "this[]")


def _if_generic_number(context: Context, written: syntax.TypeSyntax | None) -> syntax.TypeSyntax | None:
    """The operators and static members of a type parameter that stands for a built-in number give that parameter."""
    is_number = written and context.site.parameter_named(written) and cs.is_numeric(context.resolve(written))
    return written if is_number else None


def _named(name: str, span: Span) -> syntax.TypeSyntax:
    return syntax.NamedType(span, None, name, [])


def _type_of_name(context: Context, name: str) -> syntax.TypeSyntax | None:
    for scope in context.scope.outward():
        if local := scope.names.get(name):
            if isinstance(local, Method):
                return None if local.type_parameters else local.written_result
            return scope.written_types.get(name)
    for owner in context.site.owners():
        if members := context.compilation.resolver.members(owner, name, context.site):
            is_inherited = members[0].owner != owner
            return None if is_inherited and members[0].owner.arguments else _declared_type(members)
    return None


def _type_of_member(context: Context, holder: syntax.TypeSyntax | None, name: str) -> syntax.TypeSyntax | None:
    if not isinstance(holder, syntax.NamedType):
        return None
    type = constraints.declared_type(context.compilation.resolver, holder, context.site)
    members = context.compilation.resolver.members(type, name, context.site) if type else []
    if not members or (members[0].owner != type and members[0].owner.arguments):
        return None
    parameters = members[0].owner.definition.declaration.type_parameters
    outer = members[0].owner.outer
    if len(parameters) > len(holder.arguments) or (holder.qualifier and outer and outer.arguments):
        return None
    return _substituted(_declared_type(members), dict(zip(parameters, holder.arguments, strict=False)))


def _declared_type(members: list[Member]) -> syntax.TypeSyntax | None:
    match [member.declaration for member in members]:
        case [syntax.FieldDeclaration(type=type) | syntax.PropertyDeclaration(type=type)]:
            return type
        case [syntax.MethodDeclaration(result=result, type_parameters=[])]:
            return result
    return None


def _substituted(type: syntax.TypeSyntax | None, arguments: dict[str, syntax.TypeSyntax]) -> syntax.TypeSyntax | None:
    match type:
        case syntax.NamedType(_, None, name, []):
            return arguments.get(name, type)
        case syntax.NamedType():
            inner = [_substituted(argument, arguments) or argument for argument in type.arguments]
            return syntax.NamedType(type.span, type.qualifier, type.name, inner)
        case syntax.ArrayType():
            return syntax.ArrayType(type.span, _substituted(type.element, arguments) or type.element, type.rank)
        case syntax.NullableType():
            return _substituted(type.inner, arguments)
    return type
