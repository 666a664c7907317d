"""Declares what the primary constructor of a class or a struct stands for: a constructor, and some fields.

    struct Ray(float a, float b) { float c = a; float At(float t) => b * t; }    has the fields `b` and `c`

A parameter is kept in a field only if an instance member uses it. That decides the struct's layout, so members that no
kernel reaches count too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_body, parse_parameters
from translator.support.diagnostics import TranslationError

if TYPE_CHECKING:
    from translator.frontend.csharp.catalog import Definition

_SCOPES = (syntax.Block, syntax.For, syntax.ForEach, syntax.While, syntax.DoWhile, syntax.Fixed, syntax.SwitchSection)
_FUNCTIONS = (syntax.Lambda, syntax.LocalFunction, syntax.SwitchArm)
_VARIABLES = (syntax.Declarator, syntax.DeclarationExpression, syntax.VariablePattern, syntax.Parameter)
_UNREAD = (syntax.UnsupportedExpression, syntax.UnsupportedStatement)


def implied_members(definition: Definition, part: syntax.TypeDeclaration) -> list[syntax.Declaration]:
    assert part.parameters
    kept = kept_parameters(definition)
    modifiers = frozenset({"private"} | (part.modifiers & {"readonly"}))
    fields = [
        syntax.FieldDeclaration(parameter.span, parameter.name, modifiers, [], "", parameter.type, None, None)
        for parameter in _parameters(definition)
        if parameter.name in kept
    ]
    common = (part.span, ".ctor", frozenset({"public", "primary"}), list[syntax.Attribute](), "")
    return [*fields, syntax.MethodDeclaration(*common, None, [], part.parameters, part.base_arguments, None)]


def kept_parameters(definition: Definition) -> list[str]:
    return [item.name for item in _parameters(definition) if True in _uses_by_members(definition, item.name)]


def unclear_parameters(definition: Definition) -> list[syntax.Parameter]:
    """The parameters that are mentioned only by members that are not fully parsed, such as one with a `try`."""
    return [item for item in _parameters(definition) if _uses_by_members(definition, item.name) - {False} == {None}]


def _parameters(definition: Definition) -> list[syntax.Parameter]:
    written = next((part.parameters for part, _ in definition.parts if part.parameters), None)
    try:
        return parse_parameters(written) if written and not definition.has_modifier("record") else []
    except TranslationError:
        return []  # The constructor reports this, if a kernel calls it.


def _uses_by_members(definition: Definition, name: str) -> set[bool | None]:
    """For each body that mentions the name: whether it means the parameter, or None if that is not known."""
    members = [member for member, _ in definition.declarations]
    if any(member.name == name for member in members):
        return set()
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return {
        _uses_in_body(body, parameters, name)
        for member in members
        for body, parameters in _instance_bodies(member, name)
        if word.search(body.span.text)
    }


def _instance_bodies(member: syntax.Declaration, name: str) -> Iterator[tuple[syntax.Deferred, syntax.Deferred | None]]:
    if "static" in member.modifiers:
        return
    if isinstance(member, syntax.MethodDeclaration) and member.body:
        yield member.body, member.parameters
    elif isinstance(member, syntax.PropertyDeclaration):
        for accessor in member.accessors:
            if accessor.body and (accessor.keyword == "get" or name != "value"):
                yield accessor.body, member.parameters


def _uses_in_body(written: syntax.Deferred, parameters: syntax.Deferred | None, name: str) -> bool | None:
    try:
        if parameters and any(parameter.name == name for parameter in parse_parameters(parameters)):
            return False
        body = parse_body(written)
    except TranslationError:
        return None
    if not _declares(body, name) and _uses(body, name):
        return True
    return None if any(isinstance(node, _UNREAD) for node in syntax.walk(body)) else False


def _uses(node: syntax.Node, name: str) -> bool:
    """Whether the name stands alone somewhere in the node, outside the scope of any local of that name."""
    parts = syntax.children(node)
    match node:
        case syntax.Identifier():
            return node.name == name
        case syntax.Invocation(_, syntax.Identifier(_, "nameof")):
            return False
        case syntax.Initializer() if node.span.text.startswith("{"):
            parts = [item.value if isinstance(item, syntax.Assignment) else item for item in node.items]
        case syntax.ForEach() if _uses(node.collection, name):
            return True
        case syntax.ArrayCreation() if node.initializer:
            parts = [*node.sizes, *node.initializer.items]
    if isinstance(node, _SCOPES + _FUNCTIONS) and _declares(node, name):
        return False
    return any(_uses(part, name) for part in parts)


def _declares(scope: syntax.Node, name: str) -> bool:
    """Whether the node declares the name, other than inside a scope that is nested in it."""
    for node in syntax.children(scope):
        if isinstance(node, (*_VARIABLES, syntax.LocalFunction)) and node.name == name:
            return True
        if not isinstance(node, _SCOPES + _FUNCTIONS) and _declares(node, name):
            return True
    return False
