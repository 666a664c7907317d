"""Parses what the outline deferred. Each function raises TranslationError at the first syntax error."""

from __future__ import annotations

from typing import Any, cast

from translator.frontend.csharp.syntax import limits, nodes
from translator.frontend.csharp.syntax.driver import driver
from translator.frontend.csharp.syntax.lexer import pair_brackets, tokenize
from translator.frontend.csharp.syntax.postlexer import PostLexer
from translator.frontend.csharp.syntax.preprocessor import Code
from translator.frontend.csharp.syntax.strings import Hole
from translator.frontend.csharp.syntax.weaving import weave_comments
from translator.ir.depth import MAX_TREE_DEPTH, with_deep_stack

_LEVELS_PER_TOKEN = 3


@with_deep_stack
def parse_body(deferred: nodes.Deferred) -> nodes.Block | nodes.Expression:
    if deferred.span.source.text[deferred.span.start] != "{":
        return parse_expression(deferred)
    body: nodes.Block = _parse(deferred, "block")
    weave_comments(body, cast(Code, deferred.state))
    return body


def parse_expression(deferred: nodes.Deferred) -> nodes.Expression:
    """The result may be an Initializer."""
    return cast(nodes.Expression, _parse(deferred, "value"))


def parse_parameters(deferred: nodes.Deferred) -> list[nodes.Parameter]:
    return cast(list[nodes.Parameter], _parse(deferred, "parameters").items)


def parse_arguments(deferred: nodes.Deferred) -> list[nodes.Argument]:
    """Of an attribute, where `Name = 1` is an Assignment, or of `this(...)` or `base(...)`."""
    span = deferred.span
    start = span.start if span.text.startswith("(") else span.start + len("this")
    return cast(
        list[nodes.Argument], _parse(nodes.Deferred(span._replace(start=start), deferred.state), "arguments").items
    )


def _parse(deferred: nodes.Deferred, rule: str) -> Any:
    def parse_hole(hole: Hole) -> nodes.Interpolation:
        interpolation: nodes.Interpolation = _parse(nodes.Deferred(hole.code, deferred.state), "interpolation")
        interpolation.format = hole.format
        return interpolation

    tokens = tokenize(cast(Code, deferred.state), deferred.span.start, deferred.span.end)
    if bracket := pair_brackets(tokens):
        raise limits.too_nested("brackets", limits.MAX_NESTING, bracket.span)
    tree = driver().parse(PostLexer(tokens, parse_hole), rule)
    if len(tokens) * _LEVELS_PER_TOKEN > MAX_TREE_DEPTH:
        limits.check_depth(tree)
    return tree
