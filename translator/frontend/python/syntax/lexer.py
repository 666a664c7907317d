"""Splits a file of any Python version into statements, nested by their indentation.

Only strings, comments and brackets have to make sense here, so host code needs no grammar.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from translator.ir.source import Source, Span
from translator.support.codes.python import PythonCode

OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(OPENERS.values())

# CPython's own limits.
_MAX_BRACKETS = 200
_MAX_INDENTS = 100

_HEADERS = frozenset(
    {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async"}
)
_TOKEN = re.compile(
    r"""(?:[ \t\f]|\\\n)*(?:
      (?P<STRING>(?i:[rbuft]{0,2})(?:\"\"\"|'''|"|'))
    | (?P<NAME>(?:[A-Za-z_]|[^\x00-\x7f])(?:\w|[^\x00-\x7f])*)
    | (?P<NUMBER>0[xXoObB]\w*|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d[\d_]*)?[jJ]?)
    | (?P<NEWLINE>\n|\Z)
    | (?P<COMMENT>\#[^\n]*)
    | (?P<OPERATOR>\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=?|.)
    )""",
    re.VERBOSE,
)
_FOR_TOOLS = re.compile(r"#(!/|\s*((-\*- *)?(en)?coding[:=]|noqa\b|(vim?|ruff|fmt|pylint|pyright):|type: ignore|%%$))")
_IN_STRING = re.compile(r"""\\N\{[^}'"\n]*\}|\\[^{}]|\{\{|["'{\n]""")
_IN_FIELD = re.compile(r"""(?i:\b[rbuft]{1,2})?(?:\"\"\"|'''|"|')|\#[^\n]*|[][(){}:]""")
_IN_FORMAT = re.compile("[{}]")


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int
    depth: int = 0
    """How many brackets are open around the token. A bracket does not count itself."""


@dataclass(eq=False, slots=True)
class Line:
    """A simple statement, or the header of a compound one with the lines of its `block`."""

    tokens: list[Token]
    indent: int
    before: list[Token] = field(default_factory=list)
    """COMMENT and BLANK tokens above it."""
    after: list[Token] = field(default_factory=list)
    """A TRAILING comment, then the comments that end its block."""
    block: list[Line] = field(default_factory=list)

    def span(self, source: Source) -> Span:
        return Span(source, self.tokens[0].start, self.tokens[-1].end)


def read_lines(source: Source) -> list[Line]:
    module = Line([], -1)
    open_lines = [module]
    for line in _logical_lines(source):
        while open_lines[-1].indent >= line.indent:
            closed = open_lines.pop()
            if closed.indent > line.indent:
                closed.after += _take_comments(source, line.before, closed.indent)
        if not line.tokens:
            break
        if len(open_lines) > _MAX_INDENTS:
            raise PythonCode.TOO_DEEP.refusal(line.span(source), f"more than {_MAX_INDENTS} levels of indentation")
        parent = open_lines[-1]
        parent.block += _split(line, is_case=bool(parent.tokens) and parent.tokens[0].text == "match")
        open_lines.append(parent.block[-1])
    return module.block


def _take_comments(source: Source, comments: list[Token], indent: int) -> list[Token]:
    count = 0
    while count < len(comments) and source.position(comments[count].start)[1] > indent:
        count += 1
    taken, comments[:] = comments[:count], comments[count:]
    return taken


def _split(line: Line, *, is_case: bool) -> list[Line]:
    """Splits `if a: b; c` into the Lines that it would have if written on three lines."""
    tokens = line.tokens
    if (is_case or tokens[0].text in _HEADERS) and (colon := _header_colon(tokens)) < len(tokens) - 1:
        line.tokens = tokens[: colon + 1]
        line.block = _split(Line(tokens[colon + 1 :], line.indent + 1, after=line.after), is_case=False)
        line.after = []
        return [line]
    ends = [index for index, token in enumerate(tokens) if token.text == ";" and not token.depth]
    parts = [tokens[start + 1 : end] for start, end in zip([-1, *ends], [*ends, len(tokens)], strict=True)]
    lines = [Line(part, line.indent) for part in parts if part] or [line]
    lines[0].before, lines[-1].after = line.before, line.after
    return lines


def _header_colon(tokens: list[Token]) -> int:
    lambdas = 0
    for index, token in enumerate(tokens):
        if not token.depth and token.text in ("lambda", ":"):
            lambdas += 1 if token.text == "lambda" else -1
            if lambdas < 0:
                return index
    return len(tokens)


def _logical_lines(source: Source) -> Iterator[Line]:
    """Yields each logical line, and then one with no tokens that holds the comments at the end of the file."""
    text = source.text
    line = Line([], 0)
    brackets: list[Token] = []
    position = line_start = 0
    while match := _TOKEN.match(text, position):
        kind = match.lastgroup or ""
        start, position = match.span(kind)
        word = match[kind]
        if kind == "NEWLINE":
            if line.tokens and not brackets:
                line.indent = len(text[line_start : line.tokens[0].start].rpartition("\f")[2].expandtabs())
                yield line
                line = Line([], 0)
            elif not line.tokens and not text[line_start:start].strip():
                line.before.append(Token("BLANK", "", line_start, line_start))
            if not word:
                break
            line_start = line_start if brackets else position
        elif kind == "COMMENT":
            if _FOR_TOOLS.match(word):
                continue
            is_trailing = bool(line.tokens) and not brackets
            comment = Token("TRAILING" if is_trailing else kind, word[1:].removeprefix(" ").rstrip(), start, position)
            (line.after if is_trailing else line.before).append(comment)
        else:
            if kind == "STRING":
                position = _string_end(source, start, word)
                word = text[start:position]
            elif word in CLOSERS and (not brackets or OPENERS[brackets.pop().text] != word):
                raise PythonCode.SYNTAX.refusal(Span(source, start, position), f"'{word}' matches no open bracket")
            elif kind == "NAME" and not word.isascii():
                word = normalize("NFKC", word)
            line.tokens.append(Token(kind, word, start, position, len(brackets)))
            if word in OPENERS:
                brackets.append(line.tokens[-1])
                if len(brackets) > _MAX_BRACKETS:
                    message = f"more than {_MAX_BRACKETS} nested brackets"
                    raise PythonCode.TOO_DEEP.refusal(Span(source, start, position), message)
    if brackets:
        unclosed = Span(source, brackets[-1].start, brackets[-1].end)
        raise PythonCode.SYNTAX.refusal(unclosed, "this bracket is never closed")
    yield line


def _string_end(source: Source, start: int, opening: str) -> int:
    quote = opening.lstrip("rbuftRBUFT")
    has_fields = not {"f", "t"}.isdisjoint(opening.lower())
    position = start + len(opening)
    while match := _IN_STRING.search(source.text, position):
        position = match.end()
        if source.text.startswith(quote, match.start()):
            return match.start() + len(quote)
        if match[0] == "{" and has_fields:
            position = _field_end(source, position)
        elif match[0] == "\n" and len(quote) == 1:
            break
    raise PythonCode.SYNTAX.refusal(Span(source, start, start + len(opening)), "this string is never closed")


def _field_end(source: Source, position: int) -> int:
    """Passes a replacement field of an f-string, which may hold strings in the same quotes."""
    depth, pattern = 0, _IN_FIELD
    while match := pattern.search(source.text, position):
        word, position = match[0], match.end()
        if word[-1] in "'\"" and word[0] != "#":
            position = _string_end(source, match.start(), word)
        elif word == "{" and pattern is _IN_FORMAT:
            position = _field_end(source, position)
        elif word == "}" and not depth:
            return position
        elif word == ":" and not depth:
            pattern = _IN_FORMAT
        elif word in OPENERS:
            depth += 1
        elif word in CLOSERS:
            depth -= 1
    return len(source.text)
