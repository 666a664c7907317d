"""Cuts preprocessed text into tokens.

A character with no meaning becomes a BAD token and not an error, because it may be in host code that is never parsed.
"""

import re
from typing import Any
from unicodedata import category

from translator.frontend.csharp.syntax.limits import MAX_NESTING, MAX_TOKENS
from translator.frontend.csharp.syntax.preprocessor import Code
from translator.frontend.csharp.syntax.strings import CHARACTER, COMMENT, STRING_START, scan_string
from translator.ir.source import Span
from translator.support.codes.csharp_syntax import SyntaxCode

NAME = "NAME"
NUMBER = "NUMBER"
CHAR = "CHAR"
STRING = "STRING"
BRACES = "BRACES"
BAD = "BAD"
END = "$END"


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TYPE_KEYWORDS = words("bool byte char decimal double float int long object sbyte short string uint ulong ushort void")
KEYWORDS = TYPE_KEYWORDS | words(
    """abstract as base break case catch checked class const continue default delegate do else enum event explicit
    extern false finally fixed for foreach goto if implicit in interface internal is lock namespace new null operator
    out override params private protected public readonly ref return sealed sizeof stackalloc static struct switch this
    throw true try typeof unchecked unsafe using virtual volatile while"""
)
OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(OPENERS.values())

_LOOKAHEAD = 4
_UNICODE_ESCAPE = r"\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}"
_LETTER = rf"[^\x00-\x7f\s\ufeff]|{_UNICODE_ESCAPE}"
# `>` is always a token of its own, since it may close type arguments. The post-lexer joins `>>` and `>=`.
_TOKEN = re.compile(
    rf"""(?:[\s\ufeff\x1a]+|{COMMENT})*+(?:
      (?P<word>[A-Za-z_][A-Za-z0-9_]*+(?!{_LETTER}))
    | (?P<NUMBER>0[xX][0-9A-Za-z_]*|\.?[0-9][0-9_]*(?:\.[0-9][0-9_]*)?(?:[eE][+-][0-9])?[0-9A-Za-z_]*)
    | (?P<operator>[(),;\[\]{{}}>~]|<<=?|\?\?=?|\+\+|--|&&|\|\||->|=>|\.\.|::|[-+*/%&|^!=<]=?|[.?:])
    | (?P<STRING>{STRING_START})
    | (?P<CHAR>{CHARACTER})
    | (?P<NAME>@?(?:[A-Za-z0-9_]|{_LETTER})+)
    | (?P<BAD>.)
    )""",
    re.VERBOSE,
)


class Token:
    """The `kind` of a keyword or operator is its text. A name's `text` is as written, and its `value` is decoded."""

    __slots__ = ("kind", "partner", "span", "text", "type", "value")
    partner: int
    """For an opening bracket, the index of its closing bracket, or of the first END token if it is not closed."""
    type: str
    """Lark's name for `kind`. It is set when the token is fed to the parser."""

    def __init__(self, kind: str, text: str, span: Span, value: Any = None) -> None:
        self.kind = kind
        self.text = text
        self.span = span
        self.value = value


def tokenize(code: Code, start: int, end: int, *, skip_braces: bool = False) -> list[Token]:
    """Returns the tokens, padded with END tokens for look-ahead. With `skip_braces`, a whole `{...}` is one token."""
    source, match_token = code.source, _TOKEN.match
    tokens: list[Token] = []
    position = start
    while match := match_token(code.text, position, end):
        kind = match.lastgroup or BAD
        first, position = match.span(kind)
        text = match[kind]
        value: object = text
        if kind == "word":
            kind = text if text in KEYWORDS else NAME
        elif kind == "operator":
            kind = text
            if text == "{" and skip_braces:
                kind, position = BRACES, code.closers.get(first, first) + 1
            elif text == "::":
                kind = "."
                if tokens and tokens[-1].text == "global":
                    tokens[-1].value = "global::"
        elif kind == STRING:
            value = string = scan_string(source, first)
            position = string.span.end
        elif kind == NAME:
            value = name = _decoded_name(text)
            kind = NAME if name.isidentifier() else BAD
        tokens.append(Token(kind, text, Span(source, first, position), value))
        if len(tokens) > MAX_TOKENS:
            message = f"this code is over the limit of {MAX_TOKENS:,} tokens"
            raise SyntaxCode.LIMIT.refusal(tokens[0].span, message, "split it, or pass its data as an argument")
    return tokens + [Token(END, "", Span(source, end, end))] * _LOOKAHEAD


def _decoded_name(text: str) -> str:
    name = re.sub(_UNICODE_ESCAPE, lambda escape: chr(int(escape[0][2:], 16)), text.removeprefix("@"))
    return "".join([character for character in name if category(character) != "Cf"])


def pair_brackets(tokens: list[Token]) -> Token | None:
    """Sets each opening bracket's `partner`. Returns the first bracket that is nested past the limit, if any."""
    end = len(tokens) - _LOOKAHEAD
    unclosed: list[Token] = []
    too_deep = None
    for index, token in enumerate(tokens):
        if token.kind in OPENERS:
            token.partner = end
            unclosed.append(token)
            if len(unclosed) > MAX_NESTING and too_deep is None:
                too_deep = token
        elif token.kind in CLOSERS and unclosed and OPENERS[unclosed[-1].kind] == token.kind:
            unclosed.pop().partner = index
    return too_deep
