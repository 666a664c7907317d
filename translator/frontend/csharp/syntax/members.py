"""Reads fields, methods, properties and operators for the outline.

Only names, types and modifiers are read. Parameters, bodies and initialisers are kept as Deferred text.
"""

from typing import NamedTuple

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.cursor import Cursor
from translator.frontend.csharp.syntax.lexer import BRACES, END, NAME, TYPE_KEYWORDS, words
from translator.frontend.csharp.syntax.type_reader import ANGLE_DEPTHS, read_constraints, read_name, read_type
from translator.ir.source import Span

_MODIFIERS = words(
    """public private protected internal static readonly const volatile unsafe extern new virtual override abstract
    sealed fixed ref"""
)
_CONTEXTUAL_MODIFIERS = words("partial async required file record scoped")
_TYPE_KINDS = ("class", "struct", "interface", "enum", "delegate")
_LONGEST_OPERATOR = 5  # `checked`, and the four tokens of `>>>=`.


class Prefix(NamedTuple):
    """The attributes and modifiers that a declaration begins with."""

    modifiers: frozenset[str]
    attributes: list[nodes.Attribute]

    def named(self, span: Span, name: str) -> tuple[Span, str, frozenset[str], list[nodes.Attribute], str]:
        """The fields that all declarations share. The comment is filled in once the declaration's end is known."""
        return span, name, self.modifiers, self.attributes, ""


def read_prefix(cursor: Cursor) -> Prefix:
    attributes = []
    while cursor.accept("["):
        attributes += _read_attribute_list(cursor)
    modifiers = set()
    while cursor.token.kind in _MODIFIERS or _at_contextual_modifier(cursor):
        modifiers.add(cursor.take().text)
    return Prefix(frozenset(modifiers), attributes)


def _at_contextual_modifier(cursor: Cursor) -> bool:
    if cursor.token.text not in _CONTEXTUAL_MODIFIERS:
        return False
    following = cursor.peek()
    if following.kind in _MODIFIERS or following.kind in (*_TYPE_KINDS, *TYPE_KEYWORDS, "event"):
        return True
    if cursor.token.text == "record":
        return following.kind == NAME and cursor.peek(2).kind != "="
    if cursor.token.text == "partial":
        return following.kind in (NAME, "(")
    read = read_type(cursor.tokens, cursor.index + 1)
    return read is not None and cursor.tokens[read.end].kind in (NAME, "this")


def _read_attribute_list(cursor: Cursor) -> list[nodes.Attribute]:
    target = ""
    if cursor.peek().kind == ":":
        target = cursor.take().text
        cursor.take()
    attributes = []
    while cursor.token.kind == NAME:
        name, cursor.index = read_name(cursor.tokens, cursor.index)
        arguments = cursor.brackets("(") if cursor.token.kind == "(" else None
        attributes.append(nodes.Attribute(name.span, name.name, arguments))
        if not cursor.accept(","):
            break
    cursor.expect("]")
    return [] if target in ("assembly", "module", "return") else attributes


def read_type_parameters(cursor: Cursor) -> list[str]:
    names: list[str] = []
    while cursor.accept("," if names else "<"):
        read_prefix(cursor)
        if cursor.token.kind in ("in", "out"):
            cursor.take()
        names.append(cursor.expect(NAME).value)
    if names:
        cursor.expect(">")
    return names


def take_constraints(cursor: Cursor) -> list[nodes.Constraint]:
    constraints, cursor.index = read_constraints(cursor.tokens, cursor.index)
    return constraints


def at_extension_block(cursor: Cursor, owner: str) -> bool:
    return cursor.token.text == "extension" != owner and cursor.peek().kind in ("(", "<")


def read_member(cursor: Cursor, prefix: Prefix, owner: str) -> list[nodes.Declaration]:
    """Reads one member of the type named `owner`, other than a nested type. `int a, b;` gives two declarations."""
    token = cursor.token
    if token.kind in ("event", "~"):
        cursor.recover(cursor.index)
        return []
    if token.kind in ("implicit", "explicit"):
        cursor.take()
        while cursor.token.kind not in ("operator", BRACES, ";", END):
            cursor.take()
        cursor.expect("operator")
        name = f"operator checked {token.kind}" if cursor.accept("checked") else f"operator {token.kind}"
        return [_read_method(cursor, prefix, token.span, name, cursor.type())]
    if token.value == owner and cursor.peek().kind == "(":
        return [_read_method(cursor, prefix, cursor.take().span, ".ctor", None)]
    type = cursor.type()
    span, name = _read_member_name(cursor)
    if name.endswith("this[]") or cursor.token.kind in (BRACES, "=>"):
        return [_read_property(cursor, prefix, span, name, type)]
    if cursor.token.kind in ("(", "<"):
        return [_read_method(cursor, prefix, span, name, type)]
    fields: list[nodes.Declaration] = [_read_field(cursor, prefix, span, name, type)]
    while cursor.accept(","):
        token = cursor.expect(NAME)
        fields.append(_read_field(cursor, prefix, token.span, token.value, type))
    cursor.expect(";")
    return fields


def _read_member_name(cursor: Cursor) -> tuple[Span, str]:
    """Reads a member's name. An explicit interface implementation keeps its qualifier, as in `IShape.Area`."""
    first, qualifier = cursor.token.span, ""
    while cursor.token.kind == NAME and (dot := _dot_after_name(cursor)):
        qualifier += f"{cursor.token.value}."
        cursor.index = dot + 1
    if cursor.accept("this"):
        name = "this[]"
    elif cursor.accept("operator"):
        name = "operator checked " if cursor.accept("checked") else "operator "
        for _ in range(_LONGEST_OPERATOR):
            name += cursor.take().text if cursor.token.kind != "(" else ""
    else:
        name = cursor.expect(NAME).value
    return first.to(cursor.peek(-1).span), qualifier + name


def _dot_after_name(cursor: Cursor) -> int | None:
    index, depth = cursor.index + 1, 0
    while (kind := cursor.tokens[index].kind) == "<" or (depth and kind not in (BRACES, ";", END)):
        depth += ANGLE_DEPTHS.get(kind, 0)
        index += 1
    return index if kind == "." else None


def _read_field(cursor: Cursor, prefix: Prefix, span: Span, name: str, type: nodes.TypeSyntax) -> nodes.Declaration:
    size = None
    if cursor.token.kind == "[" and "fixed" in prefix.modifiers:
        brackets = cursor.brackets("[").span
        size = cursor.deferred(Span(span.source, brackets.start + 1, brackets.end - 1))
    value = cursor.expression(in_list=True) if cursor.accept("=") else None
    return nodes.FieldDeclaration(*prefix.named(span, name), type, value, size)


def _read_method(
    cursor: Cursor, prefix: Prefix, span: Span, name: str, result: nodes.TypeSyntax | None
) -> nodes.Declaration:
    type_parameters = read_type_parameters(cursor)
    parameters = cursor.brackets("(")
    chained = None
    if result is None and cursor.accept(":"):
        keyword = cursor.expect("base" if cursor.token.kind == "base" else "this")
        chained = cursor.deferred(keyword.span.to(cursor.brackets("(").span))
    constraints = take_constraints(cursor)
    parts = (result, type_parameters, parameters, chained, _read_body(cursor))
    return nodes.MethodDeclaration(*prefix.named(span, name), *parts, constraints=constraints)


def _read_body(cursor: Cursor) -> nodes.Deferred | None:
    if cursor.accept(";"):
        return None
    if not cursor.accept("=>"):
        return cursor.deferred(cursor.expect(BRACES).span)
    body = cursor.expression()
    cursor.expect(";")
    return body


def _read_property(cursor: Cursor, prefix: Prefix, span: Span, name: str, type: nodes.TypeSyntax) -> nodes.Declaration:
    parameters = cursor.brackets("[") if name.endswith("this[]") else None
    accessors, value = [], None
    if cursor.token.kind == "=>":
        accessors.append(nodes.Accessor(span, "get", frozenset(), _read_body(cursor)))
    else:
        inner = cursor.inside(cursor.expect(BRACES))
        while inner.token.kind != END:
            modifiers = read_prefix(inner).modifiers
            if inner.token.text not in ("get", "set", "init"):
                raise inner.expected("`get` or `set`")
            keyword = inner.take()
            accessors.append(nodes.Accessor(keyword.span, keyword.text, modifiers, _read_body(inner)))
        if cursor.accept("="):
            value = cursor.expression()
            cursor.expect(";")
    return nodes.PropertyDeclaration(*prefix.named(span, name), type, parameters, accessors, value)


def read_enum_member(cursor: Cursor, prefix: Prefix) -> list[nodes.Declaration]:
    name = cursor.expect(NAME)
    value = cursor.expression(in_list=True) if cursor.accept("=") else None
    if cursor.token.kind != END:
        cursor.expect(",")
    return [nodes.EnumMemberDeclaration(*prefix.named(name.span, name.value), value)]


def type_kind(cursor: Cursor, prefix: Prefix) -> str | None:
    """Takes the keyword of a type declaration, if one comes next."""
    if cursor.token.kind in _TYPE_KINDS and cursor.peek().kind != "*":
        return cursor.take().kind
    return "class" if "record" in prefix.modifiers else None
