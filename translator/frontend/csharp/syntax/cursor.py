"""The position from which the outline reads the tokens of a file, a namespace or a type. Each `{...}` is one token."""

from __future__ import annotations

from translator.frontend.csharp.syntax import nodes, type_reader
from translator.frontend.csharp.syntax.lexer import BRACES, END, NAME, Token, pair_brackets, tokenize, words
from translator.frontend.csharp.syntax.preprocessor import Code
from translator.ir.source import Span
from translator.support.codes.csharp_syntax import SyntaxCode
from translator.support.diagnostics import TranslationError

# These keywords never occur in an expression, so they mark the next member even when a `;` is missing.
_MEMBER_STARTS = words("public private protected internal namespace const enum interface")
_DESCRIPTIONS = {NAME: "a name", BRACES: "`{`"}


class Cursor:
    def __init__(self, code: Code, marks: frozenset[int], start: int, end: int) -> None:
        self.code = code
        self.tokens = tokenize(code, start, end, skip_braces=True)
        pair_brackets(self.tokens)
        self.index = 0
        self._marks = marks
        self._start = start

    def inside(self, braces: Token) -> Cursor:
        return Cursor(self.code, self._marks, braces.span.start + 1, max(braces.span.start + 1, braces.span.end - 1))

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    @property
    def passed(self) -> int:
        """The offset at which the last token taken ends."""
        return self.tokens[self.index - 1].span.end if self.index else self._start

    def peek(self, distance: int = 1) -> Token:
        return self.tokens[self.index + distance]

    def take(self) -> Token:
        token = self.token
        if token.kind != END:
            self.index += 1
        return token

    def accept(self, text: str) -> bool:
        """Takes the token if it is this operator, keyword or contextual keyword."""
        is_next = self.token.text == text
        if is_next:
            self.index += 1
        return is_next

    def expect(self, kind: str) -> Token:
        if self.token.kind != kind:
            raise self.expected(_DESCRIPTIONS.get(kind, f"`{kind}`"))
        return self.take()

    def expected(self, what: str) -> TranslationError:
        found = f", found `{self.token.text}`" if self.token.kind != END else ""
        if not self.index:
            return SyntaxCode.EXPECTED.refusal(self.token.span, f"expected {what}{found}")
        last = self.peek(-1)
        span = self.token.span if found and what != "`;`" else last.span._replace(start=last.span.end - 1)
        return SyntaxCode.EXPECTED.refusal(span, f"expected {what} after `{last.text.replace('{', '}')}`{found}")

    def type(self) -> nodes.TypeSyntax:
        read = type_reader.read_type(self.tokens, self.index)
        if read is None:
            raise self.expected("a type")
        self.index = read.end
        return read.type

    def deferred(self, span: Span) -> nodes.Deferred:
        return nodes.Deferred(span, self.code)

    def brackets(self, opener: str) -> nodes.Deferred:
        """Skips from an opening bracket to its partner."""
        first = self.expect(opener)
        if self.tokens[first.partner].kind == END:
            raise SyntaxCode.UNCLOSED.refusal(first.span, f"this `{opener}` is not closed")
        self.index = first.partner + 1
        return self.deferred(first.span.to(self.peek(-1).span))

    def expression(self, *, in_list: bool = False) -> nodes.Deferred:
        """Skips an expression, up to a `;`, or in a list up to a `,`."""
        first = self.index
        while (kind := self.token.kind) not in (";", END) and not (in_list and kind == ",") and not self._at_member():
            if kind in ("(", "["):
                self.brackets(kind)
            elif kind == "<" and (arguments := type_reader.read_arguments_in_expression(self.tokens, self.index)):
                self.index = arguments.end
            else:
                self.index += 1
        if self.index == first:
            raise self.expected("an expression")
        return self.deferred(self.tokens[first].span.to(self.peek(-1).span))

    def recover(self, first: int) -> None:
        """Moves past a declaration that began at the token `first` and could not be read."""
        while self.token.kind != END and not (self.index > first and self._at_member()):
            if self.take().kind in (";", BRACES):
                return

    def _at_member(self) -> bool:
        return self.token.kind in _MEMBER_STARTS or self.token.span.start in self._marks
