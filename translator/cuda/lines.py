"""Breaks long lines of C++ at the operators that bind most loosely.

The printers write a control character (see `space`) in place of each space where a line may break. The character's
code gives the precedence of the operator there. `wrapped` and `on_one_line` turn them into breaks or spaces.
"""

import re
from collections.abc import Iterable

WIDTH = 120
INDENT = "    "

_FIRST_BREAK = 0x0E
_LEVELS = 16
_BREAK = re.compile("[\x0e-\x1d]")
_BRACKET_OR_BREAK = re.compile(r"[(\[{]|[)\]}]|" + _BREAK.pattern)
_AS_SPACES = dict.fromkeys(range(_FIRST_BREAK, _FIRST_BREAK + _LEVELS), " ")
_MOST_INDENTS = 4

AFTER_EQUALS = chr(_FIRST_BREAK + 1)
"""The space after `=`. The line breaks there only if the whole value then fits on the next line."""


def space(precedence: int) -> str:
    return chr(_FIRST_BREAK + precedence)


def listed(items: Iterable[str]) -> str:
    return f",{space(0)}".join(items)


def on_one_line(text: str) -> str:
    return text.translate(_AS_SPACES)


def wrapped(text: str, indent: str = "") -> list[str]:
    if len(indent) + len(text) <= WIDTH:
        return [indent + on_one_line(text)]
    target, _, value = text.partition(AFTER_EQUALS)
    if value and len(indent + target) <= WIDTH and target.count("(") == target.count(")"):
        if len(indent + INDENT + value) <= WIDTH:
            return [indent + on_one_line(target), indent + INDENT + on_one_line(value)]
        text = f"{on_one_line(target)} {value}"
    return _broken(text.replace(AFTER_EQUALS, " "), indent, indent + INDENT, _MOST_INDENTS)


def _broken(text: str, first_indent: str, indent: str, indents_left: int) -> list[str]:
    pieces = _at_loosest(text) if indents_left else _BREAK.split(text)
    lines: list[str] = []
    is_open = False
    for piece in pieces:
        start = indent if lines else first_indent
        is_arm = piece.startswith(("? ", ": "))
        if is_open and not is_arm and len(lines[-1]) + 1 + len(piece) <= WIDTH:
            lines[-1] += " " + on_one_line(piece)
        elif len(start) + len(piece) <= WIDTH or not _BREAK.search(piece):
            lines.append(start + on_one_line(piece))
            is_open = True
        else:
            lines += _broken(piece, start, indent + INDENT, indents_left - 1)
            is_open = False
    return lines


def _at_loosest(text: str) -> list[str]:
    breaks: list[tuple[int, int]] = []
    depth = 0
    for match in _BRACKET_OR_BREAK.finditer(text):
        if match[0] < " ":
            breaks.append((depth * _LEVELS + ord(match[0]), match.start()))
        else:
            depth += 1 if match[0] in "([{" else -1
    loosest = min(breaks, default=(0, 0))[0]
    cuts = [offset for tightness, offset in breaks if tightness == loosest]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]
