"""Reads the head of a lambda, such as `static long (ref int a, b) =>`. Until its `=>`, it could be a tuple."""

from typing import NamedTuple

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.lexer import NAME, Token
from translator.frontend.csharp.syntax.type_reader import read_type


class Head(NamedTuple):
    is_static: bool
    parameters: list[nodes.Parameter]
    end: int
    """The index of the body's first token."""
    result: nodes.TypeSyntax | None = None


def read_head(tokens: list[Token], index: int) -> Head | None:
    """Also reads `delegate (int a)`. Returns None if there is no lambda here, or none that device code supports."""
    is_static = tokens[index].kind == "static"
    index += is_static
    first = tokens[index]
    if first.kind == NAME and tokens[index + 1].kind == "=>":
        return Head(is_static, [_parameter(frozenset(), None, first)], index + 2)
    if first.text != "async" and (read := read_type(tokens, index)) and _is_at_parameters(tokens, read.end):
        parameters = _read_parameters(tokens, read.end)
        return None if parameters is None else Head(is_static, parameters, tokens[read.end].partner + 2, read.type)
    is_method = first.kind == "delegate"
    index += is_method
    if tokens[index].kind != "(" or tokens[after := tokens[index].partner + 1].kind != ("{" if is_method else "=>"):
        return None
    parameters = _read_parameters(tokens, index)
    return None if parameters is None else Head(is_static, parameters, after if is_method else after + 1)


def _is_at_parameters(tokens: list[Token], index: int) -> bool:
    return tokens[index].kind == "(" and tokens[tokens[index].partner + 1].kind == "=>"


def _read_parameters(tokens: list[Token], index: int) -> list[nodes.Parameter] | None:
    parameters, closer = [], tokens[index].partner
    while index + 1 < closer:
        first = index = index + 1
        while tokens[index].kind in ("ref", "out", "in", "readonly"):
            index += 1
        modifiers, type = frozenset(token.text for token in tokens[first:index]), None
        if tokens[index + 1].kind not in (",", ")") and (read := read_type(tokens, index)):
            type, index = read
        if tokens[index].kind != NAME or tokens[index + 1].kind not in (",", ")"):
            return None
        parameters.append(_parameter(modifiers, type, tokens[index]))
        index += 1
    return parameters


def _parameter(modifiers: frozenset[str], type: nodes.TypeSyntax | None, name: Token) -> nodes.Parameter:
    return nodes.Parameter(name.span, modifiers, type or nodes.InferredType(name.span), name.value, None)
