"""Syntax trees as short text, for tests to compare."""

from dataclasses import fields

import pytest

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.bodies import parse_body
from translator.frontend.csharp.syntax.outline import parse_outline
from translator.ir.source import Source
from translator.support.diagnostics import TranslationError


def shape(tree):
    match tree:
        case nodes.Identifier(name=text, type_arguments=[]) | nodes.NumberLiteral(text=text):
            return text
        case nodes.KeywordType(keyword=text) | nodes.NamedType(qualifier=None, name=text, arguments=[]):
            return text
        case nodes.Binary():
            return f"({shape(tree.left)} {tree.op} {shape(tree.right)})"
        case nodes.ExpressionStatement():
            return shape(tree.expression)
        case nodes.Block():
            return "{" + "; ".join(shape(statement) for statement in tree.statements) + "}"
        case nodes.Comment():
            return f"{'<' * tree.trailing}#{tree.text}"
        case nodes.Argument(name=None, modifier=""):
            return shape(tree.value)
        case nodes.Deferred():
            return f"`{tree.span.text}`"
        case nodes.Node():
            values = [getattr(tree, field.name) for field in fields(tree) if "span" not in field.name]
            name = type(tree).__name__.removesuffix("Expression")
            return f"{name}({' '.join(shape(value) for value in values if value)})"
        case list() | tuple():
            return f"[{' '.join(shape(item) for item in tree)}]"
        case frozenset():
            return "+".join(sorted(tree))
    return str(tree)


def outline(text, *symbols):
    return parse_outline(Source("k.cs", text), frozenset(symbols))


def members(text, *symbols):
    return outline(f"class K {{ {text} }}", *symbols).root.members[0].members


def body(text, *symbols):
    return parse_body(members(f"void M() {{ {text} }}", *symbols)[0].body)


def expression(text):
    return body(f"return {text};").statements[0].value


def refusal(parse, text):
    with pytest.raises(TranslationError) as raised:
        parse(text)
    (diagnostic,) = raised.value.diagnostics
    return diagnostic
