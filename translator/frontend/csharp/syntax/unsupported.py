"""Recognises valid C# that cannot run on a GPU, such as `try` and queries.

Each construct becomes one token, so the grammar need not describe it and the checker can refuse it by name.
"""

from collections.abc import Container
from typing import NamedTuple

from translator.frontend.csharp.syntax import nodes, type_reader
from translator.frontend.csharp.syntax.lexer import CLOSERS, END, NAME, OPENERS, Token

FUNCTION_STARTS = frozenset([NAME, "(", "static", "delegate"])

_STATEMENT_ENDS = CLOSERS | {";", END}
_EXPRESSION_ENDS = _STATEMENT_ENDS | {","}


class Found(NamedTuple):
    terminal: str
    end: int
    """The index of the next token."""
    node: nodes.Node


def statement(tokens: list[Token], index: int) -> Found | None:
    """`try`, `lock`, `using`, `yield`, `await using` or `await foreach`."""
    keyword, following = tokens[index], tokens[index + 1]
    if keyword.text not in ("try", "lock", "using", "yield", "await"):
        return None
    node = nodes.UnsupportedStatement(keyword.span, keyword.text)
    if keyword.kind == "try":
        end = _after_block(tokens, index)
        while tokens[end].kind in ("catch", "finally"):
            end = _after_block(tokens, end)
        return Found("UNSUPPORTED_STATEMENT", end, node)
    if keyword.kind == NAME:
        if following.kind not in ("return", "break", "using", "foreach"):
            return None
        index += 1
    if keyword.text != "yield" and tokens[index + 1].kind == "(":
        return Found("UNSUPPORTED_HEAD", _after(tokens, index + 1), node)
    return Found("UNSUPPORTED_HEAD", _skip_to(tokens, index + 1, _STATEMENT_ENDS), node)  # Its `;` is then its body.


def function(tokens: list[Token], index: int) -> Found | None:
    """A query, or a lambda or an anonymous method whose head lambda_reader.py does not take."""
    first = tokens[index]
    if first.text == "from" and _starts_query(tokens, index + 1):
        what, end = "a query", _skip_to(tokens, index, _STATEMENT_ENDS)
    else:
        while tokens[index].text in ("static", "async") and tokens[index + 1].kind in FUNCTION_STARTS:
            index += 1
        if tokens[index].kind == "delegate" and tokens[index + 1].kind != "*":
            what, end = "this form of anonymous `delegate`", _after_block(tokens, index)
        elif tokens[arrow := _after(tokens, index)].kind == "=>":
            what, end = "this form of lambda", _skip_to(tokens, arrow, _EXPRESSION_ENDS)
        else:
            return None
    return Found("FUNCTION", end, nodes.UnsupportedExpression(first.span.to(tokens[end - 1].span), what))


def _starts_query(tokens: list[Token], index: int) -> bool:
    read = type_reader.read_type(tokens, index)
    return read is not None and tokens[read.end + 1 if tokens[read.end].kind == NAME else read.end].kind == "in"


def _after(tokens: list[Token], index: int) -> int:
    """The index after a token, or after the whole of the brackets that it opens."""
    last = tokens[index].partner if tokens[index].kind in OPENERS else index
    return last if tokens[last].kind == END else last + 1


def _after_block(tokens: list[Token], index: int) -> int:
    end = _skip_to(tokens, index, _STATEMENT_ENDS | {"{"})
    return _after(tokens, end) if tokens[end].kind == "{" else end


def _skip_to(tokens: list[Token], index: int, ends: Container[str]) -> int:
    while tokens[index].kind not in ends:
        arguments = type_reader.read_arguments_in_expression(tokens, index)
        index = arguments.end if arguments else _after(tokens, index)
    return index
