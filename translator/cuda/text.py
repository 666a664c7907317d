"""Escapes the author's comments and strings, so that C++ still reads them as comments and strings."""

import re
import unicodedata
from collections.abc import Iterable

_ESCAPES = {0x09: r"\t", 0x0A: r"\n", 0x0D: r"\r", 0x5C: "\\\\"}
_SURROGATES = range(0xD800, 0xE000)
_TRIGRAPH = re.compile(r"(?<=\?)\?(?=[=/'()!<>-])")
_JOINERS = "\u200c\u200d"
# Read in an East Asian code page, the last byte of a UTF-8 character can pair with the byte after it. In GB18030 that
# byte may be a digit, which takes two more.
_TAKES_NEXT_BYTE = re.compile(r"[^\x00-\x7f][0-9]?\Z")
_COMMENT_OR_LITERAL = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|R"(\w*)\((?s:.*?)\)\1"|(?:\b(?:u8|[uUL]))?"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
)


def comment_lines(text: str) -> list[str]:
    return [_comment_line(line) for line in text.splitlines()]


def _comment_line(line: str) -> str:
    if not line.isprintable():
        line = "".join(map(_harmless, line.expandtabs(4)))
    line = _TRIGRAPH.sub(" ?", line).rstrip()
    return _closed(f"// {line}".rstrip())


def _closed(comment: str) -> str:
    """Ends a line of a comment so that nothing in it can join the next line to it, as a final backslash would."""
    return f"{comment} //" if comment.endswith("\\") or _TAKES_NEXT_BYTE.search(comment) else comment


def pasted_code(code: str) -> str:
    """The author's own CUDA, with comments and strings that end where they should in any code page."""

    def protected(match: re.Match[str]) -> str:
        text = match[0]
        if text.startswith("//"):
            is_continued = text.endswith("\\") and match.end() < len(code)
            return text if is_continued else _closed(text)
        if text.startswith("/*"):
            return f"{text[:-2]}  */" if _TAKES_NEXT_BYTE.search(text[:-2]) else text
        if text.startswith("R"):
            return text
        spell = _as_bytes if text.startswith('"') else _as_universal_name
        return "".join([character if character < "\xa0" else spell(character) for character in text])

    return _COMMENT_OR_LITERAL.sub(protected, code)


def _as_bytes(character: str) -> str:
    return string_literal(character)[1:-1]


def _as_universal_name(character: str) -> str:
    return f"\\U{ord(character):08X}"


def _harmless(character: str) -> str:
    """Spells out a control character or a bidirectional mark, which could hide code or upset a compiler."""
    is_control = unicodedata.category(character) in ("Cc", "Cf", "Cs") and character not in _JOINERS
    return f"<U+{ord(character):04X}>" if is_control else character


def string_literal(text: str) -> str:
    """A literal of the text's UTF-8 bytes, escaped so that the file's own encoding does not matter."""
    return _quoted([_escaped(byte, '"') for byte in text.encode("utf-8", "replace")])


def utf16_literal(units: Iterable[int]) -> str:
    """A `\\x` escape has no fixed length, so the literal is closed and opened again after one."""
    parts = [_utf16_unit(unit, '"') + ('" u"' if unit in _SURROGATES else "") for unit in units]
    return "u" + _quoted(parts)


def character_literal(unit: int) -> str:
    text = r"\0" if unit == 0 else _utf16_unit(unit, "'")
    return f"'{text}'" if unit < 0x80 else f"u'{text}'"


def _utf16_unit(unit: int, quote: str) -> str:
    if unit in _SURROGATES:
        return f"\\x{unit:X}"
    return f"\\u{unit:04X}" if unit >= 0xA0 else _escaped(unit, quote)


def _escaped(code: int, quote: str) -> str:
    if code == ord(quote):
        return "\\" + quote
    return _ESCAPES.get(code) or (chr(code) if 0x20 <= code < 0x7F else f"\\{code:03o}")


def _quoted(parts: list[str]) -> str:
    text = _TRIGRAPH.sub(r"\\?", "".join(parts))
    return f'"{text}"'
