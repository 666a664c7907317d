"""Parses the parts of a file that a kernel reaches."""

from collections.abc import Iterable, Iterator
from functools import cache
from keyword import iskeyword
from typing import Any

from lark import Lark, UnexpectedToken

from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.builder import Lexeme, TreeBuilder
from translator.frontend.python.syntax.lexer import Line, Token
from translator.frontend.python.syntax.operators import BINARY
from translator.ir.source import Source, Span
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError
from translator.support.parsers import load_parser

_ERROR_FLAGS = "test the condition with `if`, and record a failure in an array"
_OUTSIDE_THE_DIALECT = {
    "try": ("`try`", _ERROR_FLAGS),
    "with": ("`with`", "keep it in the host code"),
    "@": ("a decorator inside device code", "remove it; an inner function needs none"),
    "class": ("a `class` inside device code", "use a tuple, or a NumPy record"),
    "yield": ("`yield`", "write the values into an array"),
    "await": ("`await`", "keep it in the host code"),
    "async": ("`async`", "keep it in the host code"),
    "import": ("`import` inside device code", "move it to the top of the file"),
    "from": ("`from` inside device code", "move imports to the top of the file"),
    "del": ("`del`", "remove it"),
    "for": ("a comprehension", "fill a cuda.local.array in a `for` loop"),
    ":=": ("`:=`", "assign in a statement of its own"),
    "*": ("`*` unpacking here", "name each item"),
    "**": ("`**` unpacking", "name each argument"),
}


@cache
def _parser() -> Lark:
    return load_parser("python", start=["function", "statement", "tests"], lexer="basic", transformer=TreeBuilder())


@cache
def _terminals() -> dict[str, str]:
    updates = {f"{symbol}=": "UPDATE" for symbol in BINARY}
    return updates | {terminal.pattern.value: terminal.name for terminal in _parser().terminals}


def parse_function(source: Source, header: Line) -> py.Function:
    function: py.Function = _parse("function", _compound(source, header), header.span(source))
    return function


def parse_statement(source: Source, line: Line) -> py.Statement:
    statement: py.Statement = _parse("statement", _lexemes(source, line.tokens), line.span(source))
    return statement


def parse_expression(source: Source, tokens: list[Token]) -> py.Expression:
    whole = Span(source, tokens[0].start, tokens[-1].end) if tokens else Span(source, 0, 0)
    expression: py.Expression = _parse("tests", _lexemes(source, tokens), whole)
    return expression


def _parse(start: str, lexemes: Iterable[Lexeme], whole: Span) -> Any:
    feed: Any = _parser().parse_interactive(start=start).feed_token
    lexeme = Lexeme("$END", "", whole._replace(start=whole.end))
    end = lexeme
    braces: list[Lexeme] = []
    try:
        for lexeme in lexemes:
            feed(lexeme)
            if lexeme.text in ("{", "}") and lexeme.type not in ("COMMENT", "TRAILING"):
                braces = [*braces, lexeme] if lexeme.text == "{" else braces[:-1]
        lexeme = end
        return feed(end)
    except UnexpectedToken:
        if braces:
            message = "a set is not supported, nor a dict with more than `key: value` pairs"
            raise PythonCode.UNSUPPORTED.refusal(braces[-1].span, message, "use a tuple, or an array") from None
        raise _unexpected(lexeme) from None


def _unexpected(lexeme: Lexeme) -> TranslationError:
    if lexeme.text in _OUTSIDE_THE_DIALECT:
        construct, help = _OUTSIDE_THE_DIALECT[lexeme.text]
        return PythonCode.UNSUPPORTED.refusal(lexeme.span, f"{construct} is not supported", help)
    layout = {"_NEWLINE": "end of line", "$END": "end of line", "_INDENT": "indent", "_DEDENT": "end of block"}
    return PythonCode.SYNTAX.refusal(lexeme.span, f"unexpected {layout.get(lexeme.type, repr(lexeme.text[:40]))}")


def _lexemes(source: Source, tokens: list[Token]) -> list[Lexeme]:
    terminals, lexemes = _terminals(), list[Lexeme]()
    for kind, text, start, end, _ in tokens:
        if kind in ("NAME", "OPERATOR"):
            kind = terminals.get(text, "RESERVED" if iskeyword(text) else kind)
        if text == "not" and lexemes and lexemes[-1].text == "is":
            kind, text, start = "IS_NOT", "is not", lexemes.pop().span.start
        lexemes.append(Lexeme(kind, text, Span(source, start, end)))
    return lexemes


def _compound(source: Source, header: Line) -> Iterator[Lexeme]:
    """A line and its block. Comments about the header of a block go to the top of that block."""
    whole = header.span(source)
    if header.tokens[0].text == "match" and header.block:
        raise PythonCode.UNSUPPORTED.refusal(whole, "`match` is not supported", "use `if` and `elif`")
    yield from _lexemes(source, header.tokens)
    yield Lexeme("_NEWLINE", "", whole._replace(start=whole.end))
    trailing = [token for token in header.after if token.kind == "TRAILING"]
    if header.block:
        yield Lexeme("_INDENT", "", header.block[0].span(source))
        above = header.before if _continues(header) else []
        yield from _lexemes(source, [token._replace(kind="COMMENT") for token in above + trailing if token.text])
        for line in header.block:
            if line.indent != header.block[0].indent:
                raise PythonCode.SYNTAX.refusal(line.span(source), "this line's indentation matches no open block")
            yield from _lexemes(source, [] if _continues(line) else line.before)
            yield from _compound(source, line)
        yield from _lexemes(source, header.after[len(trailing) :])
        yield Lexeme("_DEDENT", "", whole)
    elif header.tokens[-1].text == ":":
        raise PythonCode.SYNTAX.refusal(whole, "an indented block must follow this line")
    else:
        yield from _lexemes(source, header.after)


def _continues(line: Line) -> bool:
    return line.tokens[0].text in ("elif", "else")
