"""Scans a file once to apply its directives, pair its braces, and find its comments and `[Cudafy]` attributes.

With the resulting Code, any part of the file can be tokenized by itself, and a body can be skipped with one look-up.
"""

import re
from dataclasses import dataclass

from translator.frontend.csharp.syntax.directives import Directives
from translator.frontend.csharp.syntax.strings import CHARACTER, COMMENT, STRING_START, scan_string
from translator.ir.source import Source, Span
from translator.support.codes.csharp_syntax import SyntaxCode
from translator.support.diagnostics import Diagnostic, TranslationError

MARK = r"\[(?=(?:[^\[\];{}]{0,400}?,)?\s*(?:\w+\s*[.:]+\s*)*Cudafy(?:Attribute)?\s*[\](,])"
"""Matches the opening bracket of an attribute list that holds `Cudafy`."""

_LANDMARK = re.compile(rf"""(?=[{{}}/'"@$#\[])(?:[{{}}#]|{COMMENT}|{CHARACTER}|{STRING_START}|{MARK})""")
_DIRECTIVE_START = re.compile(r"\n[^\S\n]*#")
_INDENTATION = re.compile(r"[ \t]*")


@dataclass(eq=False, slots=True)
class Code:
    """A preprocessed file. In `text`, spaces replace directives and inactive branches, so offsets stay the same."""

    source: Source
    text: str
    closers: dict[int, int]
    """Maps the offset of each `{` to the offset of its `}`."""
    comments: list[Span]
    marks: list[int]
    """The offsets of the `[Cudafy]` attributes."""
    symbols: frozenset[str]
    errors: list[Diagnostic]


def preprocess(source: Source, symbols: frozenset[str]) -> Code:
    text = source.text
    directives = Directives(symbols)
    code = Code(source, text, {}, [], [], symbols, directives.errors)
    kept: list[str] = []
    open_braces: list[int] = []
    position = copied = 0
    while landmark := _LANDMARK.search(text, position):
        start, position = landmark.span()
        first = text[start]
        if first == "{":
            open_braces.append(start)
        elif first == "}":
            if not open_braces:
                raise _unbalanced(code, start)
            code.closers[open_braces.pop()] = start
        elif first == "/":
            code.comments.append(_closed_comment(Span(source, start, position)))
        elif first == "[":
            code.marks.append(start)
        elif first == "#":
            if _starts_line(text, start):
                position = _skip_directives(source, start, directives)
                kept += [text[copied:start], " " * (position - start)]
                copied = position
        elif first != "'":
            position = _string_end(source, start)
    directives.finish()
    if open_braces:
        raise _unbalanced(code, open_braces[-1])
    code.text = "".join([*kept, text[copied:]])
    code.symbols = frozenset(directives.symbols)
    return code


def _starts_line(text: str, offset: int) -> bool:
    while offset and text[offset - 1] != "\n" and (text[offset - 1].isspace() or text[offset - 1] == "\ufeff"):
        offset -= 1
    return not offset or text[offset - 1] == "\n"


def _skip_directives(source: Source, start: int, directives: Directives) -> int:
    """Follows the directive at `start`, and gives the offset where active code resumes."""
    text = source.text
    while True:
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        directives.follow(Span(source, start, end))
        if directives.is_active or not (following := _DIRECTIVE_START.search(text, end)):
            return end if directives.is_active else len(text)
        start = following.end() - 1


def _closed_comment(span: Span) -> Span:
    if span.end == len(span.source.text) and span.text.startswith("/*") and not span.text[2:].endswith("*/"):
        raise SyntaxCode.UNCLOSED.refusal(span, "this comment is not closed", "end it with `*/`")
    return span


def _string_end(source: Source, start: int) -> int:
    string = scan_string(source, start)
    if not string.is_closed and string.span.end == len(source.text):
        raise SyntaxCode.UNCLOSED.refusal(string.span, "this string is not closed", 'end it with `"`')
    return string.span.end


def _unbalanced(code: Code, offset: int) -> TranslationError:
    """Reports a brace that has no partner.

    Counting finds only the outermost such brace. The first pair whose indentation differs is more often the mistake.
    """
    source = code.source

    def indentation(at: int) -> int:
        margin = _INDENTATION.match(source.text, at - source.position(at)[1] + 1)
        return len(margin[0].expandtabs(4)) if margin else 0

    is_unclosed = source.text[offset] == "{"
    for opener, closer in code.closers.items():
        shift = indentation(closer) - indentation(opener) if _starts_line(source.text, closer) else 0
        if shift < 0 if is_unclosed else shift > 0:
            offset = opener if is_unclosed else closer
            break
    span = Span(source, offset, offset + 1)
    if is_unclosed:
        return SyntaxCode.UNCLOSED.refusal(span, "this `{` is not closed", "add the missing `}`")
    return SyntaxCode.UNCLOSED.refusal(span, "this `}` closes nothing", "remove it, or add the missing `{`")
