"""Does the look-ahead that C# needs and an LALR(1) parser lacks, by merging ("folding") several tokens into one.

    List<int> a = (int) b;    becomes    LOCAL = CAST NAME ;

With each request for a token, the parser says which terminals it can take. The post-lexer therefore need not track
where statements or patterns begin. grammar/csharp.lark lists the merged tokens.
"""

import re
from collections.abc import Callable, Container
from itertools import pairwise
from typing import NamedTuple

from translator.frontend.csharp.syntax import nodes, unsupported
from translator.frontend.csharp.syntax.cursor import Cursor
from translator.frontend.csharp.syntax.lambda_reader import read_head
from translator.frontend.csharp.syntax.limits import MAX_NUMBER_LENGTH
from translator.frontend.csharp.syntax.members import read_prefix
from translator.frontend.csharp.syntax.preprocessor import Code
from translator.frontend.csharp.syntax.strings import Hole, character_value, string_pieces
from translator.frontend.csharp.syntax.type_reader import (
    read_arguments_in_expression,
    read_constraints,
    read_ranks,
    read_type,
)
from translator.ir.source import Span
from translator.support.codes.csharp_syntax import SyntaxCode

from .lexer import CHAR, KEYWORDS, NAME, NUMBER, STRING, TYPE_KEYWORDS, Token, words

_DIGITS = "[0-9](?:[0-9_]*[0-9])?"
_VALID_NUMBER = re.compile(
    rf"(?:{_DIGITS}|0x[0-9a-f_]*[0-9a-f]|0b[01_]*[01])(?:ul?|lu?)?"
    rf"|(?:{_DIGITS}|(?:{_DIGITS})?\.{_DIGITS})(?:e[+-]?{_DIGITS})?[fdm]?",
    re.IGNORECASE,
)
_CONTEXTUAL_OPERATORS = frozenset(["when", "and", "or", "with"])
_LOCAL_MODIFIERS = words("const ref readonly static unsafe extern")
_PARAMETER_MODIFIERS = words("this ref out in readonly params")
_OPERAND_STARTS = frozenset([NAME, NUMBER, CHAR, STRING, "(", "~", "!"]) | (KEYWORDS - {"as", "is", "switch", "in"})
_PATTERN_STARTS = _OPERAND_STARTS | {"<", ">", "<=", "-", "+", "{", "["}
_AFTER_LOCAL_NAME = frozenset(["=", ";", ",", "in", "(", "<"])
_JOINED = frozenset([">>", ">=", ">>=", ">>>", ">>>="])


class Declared(NamedTuple):
    modifiers: frozenset[str]
    type: nodes.TypeSyntax
    name: str
    name_span: Span
    attributes: tuple[nodes.Attribute, ...] = ()


class PostLexer:
    def __init__(self, code: Code, tokens: list[Token], parse_hole: Callable[[Hole], nodes.Interpolation]) -> None:
        self._code = code
        self.tokens = tokens
        self.index = 0
        self._parse_hole = parse_hole
        self._deconstruction_end = 0

    def next(self, accepted: Container[str]) -> Token:
        """Returns the next token. `accepted` holds Lark's names for the terminals that may come here."""
        token = self.tokens[self.index]
        if special := self._declaration(token, accepted):
            return special
        kind = token.kind
        if kind == NAME:
            special = self._name(token, accepted)
        elif kind == NUMBER:
            _check_number(token)
            if "TABLE_NUMBER" in accepted and self.tokens[self.index + 1].kind == ",":
                special = self._fold("TABLE_NUMBER", self.index + 1)
        elif kind in _SPECIAL_CASES:
            special = _SPECIAL_CASES[kind](self, token, accepted)
        if special:
            return special
        self.index += 1
        return token

    def _fold(self, kind: str, end: int, value: object = None) -> Token:
        """Merges the tokens from the current one up to the index `end` into one token of this kind."""
        first, last = self.tokens[self.index], self.tokens[end - 1]
        self.index = end
        return Token(kind, first.text, first.span.to(last.span), value)

    def _fold_unsupported(self, found: unsupported.Found | None) -> Token | None:
        return self._fold(*found) if found else None

    def _declaration(self, token: Token, accepted: Container[str]) -> Token | None:
        """Folds a type or a declaration, if the parser can take one here."""
        if "UNSUPPORTED_STATEMENT" in accepted:
            # A local is folded even where none may stand, as the body of an `if`, so that the error can say so.
            return self._fold_unsupported(unsupported.statement(self.tokens, self.index)) or self._local()
        if "FUNCTION" in accepted:
            may_start = token.kind in unsupported.FUNCTION_STARTS or token.kind in TYPE_KEYWORDS
            if may_start and (function := self._function()):
                return function
            if "VARIABLE" in accepted and self._may_declare():
                return self._declared("VARIABLE", self.index, frozenset(), (",", ")"))
        if "LOCAL" in accepted:
            return self._local()
        if "TYPE" in accepted:
            return self._type()
        if "PARAMETER" in accepted:
            return self._parameter()
        return self._pattern(token) if "TYPE_PATTERN" in accepted else None

    def _function(self) -> Token | None:
        if head := read_head(self.tokens, self.index):
            return self._fold("LAMBDA", head.end, head)
        return self._fold_unsupported(unsupported.function(self.tokens, self.index))

    def _may_declare(self) -> bool:
        """Whether a variable may be declared here: after `out`, or in the target of a deconstruction.

        A tuple cannot hold a pointer, so `a * b` in one is a product.
        """
        if self.index < self._deconstruction_end and (read := read_type(self.tokens, self.index)):
            return not isinstance(read.type, nodes.PointerType) or self.tokens[self.index - 1].kind == "out"
        return self.tokens[self.index - 1].kind == "out"

    def _modifiers(self, index: int, keywords: frozenset[str]) -> tuple[frozenset[str], int]:
        tokens, first = self.tokens, index
        while tokens[index].kind in keywords or (
            tokens[index].text in ("scoped", "async")
            and tokens[index + 2].kind not in ("=", ";", ",", ")")
            and (tokens[index + 1].kind == NAME or tokens[index + 1].kind in KEYWORDS)
        ):
            index += 1
        return frozenset([token.text for token in tokens[first:index]]), index

    def _declared(self, kind: str, index: int, modifiers: frozenset[str], followers: Container[str]) -> Token | None:
        """Folds a type and a name. If they could be an expression, like `a * b`, one of `followers` must come next."""
        tokens = self.tokens
        read = read_type(tokens, index)
        if read is None or (name := tokens[read.end]).kind != NAME:
            return None
        if tokens[read.end + 1].kind not in followers and (
            tokens[read.end - 1].kind in ("*", "?", ">") or name.text in _CONTEXTUAL_OPERATORS
        ):
            return None
        return self._fold(kind, read.end + 1, Declared(modifiers, read.type, name.value, name.span, self._attributes()))

    def _attributes(self) -> tuple[nodes.Attribute, ...]:
        end = self._after_attributes()
        if end == self.index:
            return ()
        cursor = Cursor(self._code, frozenset(), self.tokens[self.index].span.start, self.tokens[end - 1].span.end)
        return tuple(read_prefix(cursor).attributes)

    def _local(self) -> Token | None:
        if self.tokens[self.index].text == "await":
            return None
        modifiers, index = self._modifiers(self._after_attributes(), _LOCAL_MODIFIERS)
        return self._declared("LOCAL", index, modifiers, _AFTER_LOCAL_NAME)

    def _parameter(self) -> Token | None:
        modifiers, index = self._modifiers(self._after_attributes(), _PARAMETER_MODIFIERS)
        return self._declared("PARAMETER", index, modifiers, (",", ")", "]", "="))

    def _after_attributes(self) -> int:
        index = self.index
        while self.tokens[index].kind == "[":
            index = self.tokens[index].partner + 1
        return index

    def _type(self) -> Token | None:
        tokens, previous = self.tokens, self.tokens[self.index - 1]
        read = read_type(tokens, self.index)
        if read is None:
            return None
        if previous.kind == "(" and tokens[read.end].kind == "<" and read.end < previous.partner:  # `typeof(List<>)`
            return self._fold("TYPE", previous.partner, read.type)
        if previous.kind == "new" and tokens[self.index].kind == "(":
            is_array = isinstance(read.type, nodes.ArrayType) or tokens[read.end].kind == "["
            if not is_array:  # `new(a, b)` has arguments, not a tuple type.
                return None
        if previous.kind == "as" and tokens[read.end].kind in _PATTERN_STARTS:
            read = read_type(tokens, self.index, suffixes="[") or read  # The `?` of `x as T ? a : b` is no suffix.
        return self._fold("TYPE", read.end, read.type)

    def _pattern(self, token: Token) -> Token | None:
        tokens = self.tokens
        if token.text == "not" and tokens[self.index + 1].kind in _PATTERN_STARTS:
            return self._fold("not", self.index + 1)
        if token.kind == "[":
            list_pattern = nodes.UnsupportedExpression(token.span, "a list pattern")
            return self._fold("UNSUPPORTED_PATTERN", token.partner + 1, list_pattern)
        read = read_type(tokens, self.index, suffixes="[") if token.kind != "(" else None
        if read is None:
            return None
        following = tokens[read.end]
        if following.kind == NAME and following.text not in _CONTEXTUAL_OPERATORS:
            declared = Declared(frozenset(), read.type, following.value, following.span)
            return self._fold("TYPE_PATTERN", read.end + 1, declared)
        if following.kind == "{" or (following.kind == "(" and token.text not in ("nameof", "var")):
            return self._fold("PATTERN_TYPE", read.end, read.type)
        if following.kind != "." and (token.kind != NAME or tokens[read.end - 1].kind != NAME):
            return self._fold("TYPE_PATTERN", read.end, Declared(frozenset(), read.type, "_", token.span))
        return None

    def _name(self, token: Token, accepted: Container[str]) -> Token | None:
        tokens, text = self.tokens, token.text
        if text in _CONTEXTUAL_OPERATORS and text.upper() in accepted:
            return self._fold(text, self.index + 1)
        if text == "await" and "AWAIT" in accepted and tokens[self.index + 1].kind in _OPERAND_STARTS - {"(", "!"}:
            return self._fold(text, self.index + 1)
        if text == "where" and "CONSTRAINTS" in accepted and tokens[self.index + 2].kind == ":":
            constraints, end = read_constraints(tokens, self.index)
            return self._fold("CONSTRAINTS", end, constraints)
        return None

    def _open_parenthesis(self, token: Token, accepted: Container[str]) -> Token | None:
        tokens = self.tokens
        if "CAST" in accepted:
            read = read_type(tokens, self.index + 1)
            if read and read.end == token.partner and tokens[read.end].kind == ")" and self._is_cast(*read):
                return self._fold("CAST", read.end + 1, read.type)
        if "PATTERN_OPEN" in accepted and (NAME not in accepted or _holds_patterns(tokens[self.index : token.partner])):
            return self._fold("PATTERN_OPEN", self.index + 1)
        if tokens[token.partner + 1].kind in ("=", "in"):
            self._deconstruction_end = max(self._deconstruction_end, token.partner)
        return None

    def _is_cast(self, type: nodes.TypeSyntax, closer: int) -> bool:
        """Whether `(type)` is a cast, by the rule under "Cast expressions" in the C# specification."""
        following = self.tokens[closer + 1]
        if not isinstance(type, nodes.NamedType | nodes.TupleType):
            return following.kind in _PATTERN_STARTS or following.kind in ("*", "&", "^", "++", "--")
        if following.text in _CONTEXTUAL_OPERATORS:
            after = self.tokens[closer + 2].kind
            return after != "{" and (following.text == "with" or after not in _PATTERN_STARTS)
        if following.kind == "!":
            return self.tokens[closer + 2].kind in _OPERAND_STARTS
        cannot_be_value = self.tokens[closer - 1].kind == ">" or self.tokens[self.index + 1].value == "global::"
        return following.kind in (_PATTERN_STARTS if cannot_be_value and following.kind != "<" else _OPERAND_STARTS)

    def _open_bracket(self, token: Token, accepted: Container[str]) -> Token | None:
        ranks, end = read_ranks(self.tokens, self.index) if "RANKS" in accepted else ([], 0)
        return self._fold("RANKS", end, ranks) if ranks else None

    def _less(self, token: Token, accepted: Container[str]) -> Token | None:
        read = read_arguments_in_expression(self.tokens, self.index) if "TYPE_ARGUMENTS" in accepted else None
        return self._fold("TYPE_ARGUMENTS", read.end, read.types) if read else None

    def _greater(self, token: Token, accepted: Container[str]) -> Token | None:
        text, end = ">", self.index + 1
        while (following := self.tokens[end]).span.start == token.span.start + len(text):
            if text + following.kind not in _JOINED:
                break
            text, end = text + following.kind, end + 1
        joined = self._fold(text, end)
        joined.text = text
        return joined

    def _question(self, token: Token, accepted: Container[str]) -> Token | None:
        following = self.tokens[self.index + 1]
        is_attached = self.tokens[self.index - 1].span.end + 1 == following.span.start
        is_index = following.kind == "[" and (is_attached or self.tokens[following.partner + 1].kind != ":")
        if following.kind == "." or is_index:
            return self._fold("NULL_CONDITIONAL", self.index + 1)
        return None

    def _dots(self, token: Token, accepted: Container[str]) -> Token | None:
        return self._fold("SPREAD", self.index + 1) if "SPREAD" in accepted else None

    def _bang(self, token: Token, accepted: Container[str]) -> Token | None:
        if self.tokens[self.index + 1].kind == "=":
            raise SyntaxCode.EXPECTED.refusal(token.span, "`=` cannot follow `!`", "write `!=` with no space in it")
        return None

    def _keyword_type(self, token: Token, accepted: Container[str]) -> Token | None:
        return self._fold("KEYWORD_TYPE", self.index + 1, nodes.KeywordType(token.span, token.kind))

    def _character(self, token: Token, accepted: Container[str]) -> Token | None:
        return self._fold("LITERAL", self.index + 1, nodes.CharLiteral(token.span, character_value(token.span)))

    def _string(self, token: Token, accepted: Container[str]) -> Token | None:
        first, *pieces = string_pieces(token.value)
        literal: nodes.Expression = nodes.StringLiteral(token.span, first)
        if "$" in token.text:
            parts: list[str | nodes.Interpolation] = [first]
            for hole, piece in zip(token.value.holes, pieces, strict=True):
                parts += [self._parse_hole(hole), piece]
            literal = nodes.InterpolatedString(token.span, [part for part in parts if part != ""])
        suffix = self.tokens[self.index + 1]
        if suffix.text in ("u8", "U8") and suffix.span.start == token.span.end:
            return self._fold("LITERAL", self.index + 2, nodes.UnsupportedExpression(token.span, "a `u8` string"))
        return self._fold("LITERAL", self.index + 1, literal)


_SPECIAL_CASES: dict[str, Callable[[PostLexer, Token, Container[str]], Token | None]] = {
    "(": PostLexer._open_parenthesis,
    "[": PostLexer._open_bracket,
    "<": PostLexer._less,
    ">": PostLexer._greater,
    "?": PostLexer._question,
    "..": PostLexer._dots,
    "!": PostLexer._bang,
    CHAR: PostLexer._character,
    STRING: PostLexer._string,
    **dict.fromkeys(TYPE_KEYWORDS, PostLexer._keyword_type),
}


def _holds_patterns(tokens: list[Token]) -> bool:
    """Whether the text in parentheses has something that a constant expression cannot have."""
    for before, token in pairwise(tokens):
        if token.kind in (",", "{", "[") or token.text in ("not", "and", "or", "_"):
            return True
        starts_comparison = before.kind == "(" and token.kind in ("<", "<=", ">")
        if starts_comparison or (token.kind == NAME and before.text.isidentifier()):
            return True
    return False


def _check_number(token: Token) -> None:
    if len(token.text) > MAX_NUMBER_LENGTH:
        raise SyntaxCode.LIMIT.refusal(token.span, f"this number is over the limit of {MAX_NUMBER_LENGTH:,} characters")
    if not token.text.isdigit() and not _VALID_NUMBER.fullmatch(token.text):
        help = "the suffixes are `u`, `l` and `ul` for integers, and `f` and `d` for reals"
        raise SyntaxCode.BAD_LITERAL.refusal(token.span, f"`{token.text}` is not a number", help)
