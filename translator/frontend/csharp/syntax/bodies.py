"""Parses the bodies, initialisers, parameters and arguments that the outline skipped.

The lexer cuts the text into tokens, the post-lexer merges those that need look-ahead, and Lark parses the result by
grammar/csharp.lark. The builders make a syntax node for each rule. The first syntax error raises TranslationError.
"""

from functools import cache
from typing import Any, cast

from lark import Lark, UnexpectedToken

from translator.frontend.csharp.syntax import errors, limits, nodes, weaving
from translator.frontend.csharp.syntax.lexer import END, pair_brackets, tokenize
from translator.frontend.csharp.syntax.postlexer import PostLexer
from translator.frontend.csharp.syntax.preprocessor import Code
from translator.frontend.csharp.syntax.statement_builder import StatementBuilder
from translator.frontend.csharp.syntax.strings import Hole
from translator.ir.depth import MAX_TREE_DEPTH, with_deep_stack
from translator.support.parsers import load_parser

START_RULES = ["block", "value", "parameters", "arguments", "interpolation"]
# No token deepens the tree by more than this, so short code needs no check of its depth.
_LEVELS_PER_TOKEN = 3


@with_deep_stack
def parse_body(deferred: nodes.Deferred) -> nodes.Block | nodes.Expression:
    if deferred.span.source.text[deferred.span.start] != "{":
        return parse_expression(deferred)
    body: nodes.Block = _parse(deferred, "block")
    weaving.weave_comments(body, cast(Code, deferred.state))
    return body


def parse_expression(deferred: nodes.Deferred) -> nodes.Expression:
    """Parses an expression, or an initialiser in braces such as `{ 1, 2 }`."""
    return cast(nodes.Expression, _parse(deferred, "value"))


def parse_parameters(deferred: nodes.Deferred) -> list[nodes.Parameter]:
    return cast(list[nodes.Parameter], _parse(deferred, "parameters").items)


def parse_arguments(deferred: nodes.Deferred) -> list[nodes.Argument]:
    """Parses the arguments of `this(...)`, `base(...)` or an attribute. An attribute's `Name = 1` is an Assignment."""
    span = deferred.span
    start = span.start if span.text.startswith("(") else span.start + len("this")
    inside = nodes.Deferred(span._replace(start=start), deferred.state)
    return cast(list[nodes.Argument], _parse(inside, "arguments").items)


def _parse(deferred: nodes.Deferred, rule: str) -> Any:
    def parse_hole(hole: Hole) -> nodes.Interpolation:
        interpolation: nodes.Interpolation = _parse(nodes.Deferred(hole.code, deferred.state), "interpolation")
        interpolation.format = hole.format
        return interpolation

    code = cast(Code, deferred.state)
    tokens = tokenize(code, deferred.span.start, deferred.span.end)
    if bracket := pair_brackets(tokens):
        raise limits.too_nested("brackets", limits.MAX_NESTING, bracket.span)
    tree = _run_parser(PostLexer(code, tokens, parse_hole), rule)
    if len(tokens) * _LEVELS_PER_TOKEN > MAX_TREE_DEPTH:
        limits.check_depth(tree)
    return tree


def _run_parser(lexer: PostLexer, rule: str) -> Any:
    """Feeds Lark one token at a time, because the post-lexer must know what the parser can take next."""
    parser, terminals = _parser().parse_interactive("", start=rule), _terminals()
    previous = None
    while True:
        token = lexer.next(parser.choices())  # type: ignore[no-untyped-call]
        token.type = terminals.get(token.kind, token.kind)
        try:
            tree = parser.feed_token(token)  # type: ignore[arg-type]  # Lark reads only the token's `type`.
        except UnexpectedToken:
            kinds = {name: kind for kind, name in terminals.items()}
            acceptable = {kinds.get(name, name) for name in parser.accepts()}  # type: ignore[no-untyped-call]
            raise errors.unexpected(token, previous, acceptable) from None
        if token.kind == END:
            return tree
        previous = token


@cache
def _parser() -> Lark:
    return load_parser("csharp", start=START_RULES, lexer="basic", keep_all_tokens=True, transformer=StatementBuilder())


@cache
def _terminals() -> dict[str, str]:
    """Lark's name for each keyword and operator in the grammar, such as `LPAR` for `(`."""
    return {terminal.pattern.value: terminal.name for terminal in _parser().terminals}
