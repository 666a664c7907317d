"""Finds where string literals end, and decodes string and character literals."""

import re
from typing import NamedTuple

from translator.frontend.csharp.syntax.limits import MAX_TYPE_NESTING, too_nested
from translator.ir.source import Source, Span
from translator.support.codes.csharp_syntax import SyntaxCode

COMMENT = r"//[^\n\x85\u2028\u2029]*|/\*(?s:.*?)(?:\*/|\Z)"
CHARACTER = r"'(?:[^'\\\n]|\\.){0,12}'"
STRING_START = r'(?:\$@|@\$|@|\${1,16})?"'

_QUOTES = re.compile('"+')
_REGULAR_STOP = re.compile(r'\\.|["\n]|\{+')
_VERBATIM_STOP = re.compile(r'""?|\{+')
_RAW_STOP = re.compile(r'"+|\{+')
_HOLE_STOP = re.compile(rf"{COMMENT}|{CHARACTER}|(?P<string>{STRING_START})|::|[(\[{{}}\]):]")
_FORMAT = re.compile(r'[^}"\n]*')
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|x[0-9a-fA-F]{1,4}|.?)")
_ESCAPED = dict(zip("'\"\\0abefnrtv", "'\"\\\0\a\b\x1b\f\n\r\t\v", strict=True))
_HOLE = "\ud800"  # No decoded file holds half a surrogate pair.


class Hole(NamedTuple):
    """`{code:format}` in an interpolated string. `span` includes the braces."""

    span: Span
    code: Span
    format: str


class ScannedString(NamedTuple):
    span: Span
    content: Span
    holes: list[Hole]
    is_closed: bool


def scan_string(source: Source, start: int, depth: int = 0) -> ScannedString:
    """Finds the end of the string literal at `start`. One that is not closed ends with its line, or with the file."""
    text = source.text
    quote = text.index('"', start)
    dollars, is_verbatim = text.count("$", start, quote), "@" in text[start:quote]
    quotes = _QUOTES.match(text, quote)
    is_raw = quotes is not None and len(quotes[0]) >= 3 and not is_verbatim
    delimiter = quotes[0] if quotes and is_raw else '"'
    stops = _RAW_STOP if is_raw else _VERBATIM_STOP if is_verbatim else _REGULAR_STOP
    first = position = quote + len(delimiter)
    holes: list[Hole] = []
    while (stop := stops.search(text, position)) and stop[0] != "\n":
        position = stop.end()
        if stop[0] == delimiter:
            return ScannedString(Span(source, start, position), Span(source, first, stop.start()), holes, True)
        if dollars and stop[0][0] == "{" and (len(stop[0]) >= dollars if is_raw else len(stop[0]) % 2):
            hole = _scan_hole(source, position, dollars, depth)
            if hole is None:
                stops = _REGULAR_STOP
                dollars = 0
                delimiter = ""
            else:
                holes.append(hole)
                position = hole.span.end
    end = stop.start() if stop else len(text)
    return ScannedString(Span(source, start, end), Span(source, first, end), holes, False)


def _scan_hole(source: Source, start: int, braces: int, depth: int) -> Hole | None:
    if depth > MAX_TYPE_NESTING:
        raise too_nested("interpolated strings", MAX_TYPE_NESTING, Span(source, start - 1, start))
    text, position, brackets = source.text, start, 0
    while stop := _HOLE_STOP.search(text, position):
        position = stop.end()
        if stop["string"]:
            inner = scan_string(source, stop.start(), depth + 1)
            if not inner.is_closed:
                return None
            position = inner.span.end
        elif stop[0] in ("}", ":") and not brackets:
            format = _FORMAT.match(text, stop.start())
            if format is None or not text.startswith("}" * braces, format.end()):
                return None
            span = Span(source, start - braces, format.end() + braces)
            return Hole(span, Span(source, start, stop.start()), format[0][1:])
        elif stop[0] in ("(", "[", "{"):
            brackets += 1
        elif stop[0] in (")", "]", "}"):
            brackets -= 1
            if brackets < 0:
                return None
    return None


def string_pieces(string: ScannedString) -> list[str]:
    """The decoded text before, between and after the holes."""
    span, content = string.span, string.content
    if not string.is_closed:
        raise SyntaxCode.UNCLOSED.refusal(span, "this string is not closed", 'end it with `"`')
    opening = span.source.text[span.start : content.start]
    starts = [content.start, *[hole.span.end for hole in string.holes]]
    ends = [*[hole.span.start for hole in string.holes], content.end]
    pieces = [Span(span.source, start, end) for start, end in zip(starts, ends, strict=True)]
    if opening.endswith('"""'):
        return _without_margin(_HOLE.join([piece.text for piece in pieces]), span).split(_HOLE)
    texts = [piece.text.replace('""', '"') if "@" in opening else _unescaped(piece) for piece in pieces]
    return [text.replace("{{", "{").replace("}}", "}") for text in texts] if "$" in opening else texts


def character_value(span: Span) -> int:
    text = _unescaped(Span(span.source, span.start + 1, span.end - 1))
    if len(text) != 1 or ord(text) > 0xFFFF:
        message = "a character literal holds exactly one UTF-16 character"
        raise SyntaxCode.BAD_LITERAL.refusal(span, message, "a string takes double quotes")
    return ord(text)


def _unescaped(span: Span) -> str:
    def meaning(escape: re.Match[str]) -> str:
        if len(escape[0]) > 2:
            return chr(int(escape[0][2:], 16))
        if escape[0][1:] not in _ESCAPED:
            where = Span(span.source, span.start + escape.start(), span.start + escape.end())
            message = f"`{escape[0]}` is not an escape"
            raise SyntaxCode.BAD_LITERAL.refusal(where, message, "write a backslash as `\\\\`")
        return _ESCAPED[escape[0][1]]

    # The round trip joins surrogate pairs that were written as two escapes.
    return _ESCAPE.sub(meaning, span.text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _without_margin(text: str, span: Span) -> str:
    """The lines of a raw string lose the indentation of its closing quotes."""
    if "\n" not in text:
        return text
    first, *lines, margin = text.split("\n")
    if first.strip() or margin.strip() or any(line.strip() and not line.startswith(margin) for line in lines):
        message = "a raw string of several lines needs its quotes on lines of their own, and no line left of the last"
        raise SyntaxCode.BAD_LITERAL.refusal(span, message)
    return "\n".join([line[len(margin) :] for line in lines])
