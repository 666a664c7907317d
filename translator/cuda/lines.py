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
_LITERAL = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+')"""
_MARK = re.compile(rf"{_LITERAL}|[()\[\]{{}}]|{_BREAK.pattern}")
"""A bracket or a break. A literal is matched as well, so that the brackets in it are passed over."""
_UNBROKEN = dict.fromkeys(range(_FIRST_BREAK, _FIRST_BREAK + _LEVELS), " ") | {_FIRST_BREAK + _LEVELS: ""}
_MOST_INDENTS = 4
_LONGEST_WHOLE_INDEX = 100

AFTER_EQUALS = chr(_FIRST_BREAK + 1)
"""The space after `=`. The line breaks there if that keeps the value, or its first operand, in one piece."""
BEFORE_LIST = chr(_FIRST_BREAK + _LEVELS)
"""Follows the `(` of a signature or a launch. The line breaks there if the first item would not fit."""


def space(precedence: int) -> str:
    return chr(_FIRST_BREAK + precedence)


def listed(items: Iterable[str]) -> str:
    return f",{space(0)}".join(items)


def on_one_line(text: str) -> str:
    return text.translate(_UNBROKEN)


def wrapped(text: str, indent: str = "") -> list[str]:
    head, _, items = text.partition(BEFORE_LIST)
    if items and len(indent + head + _at_loosest(items)[0]) > WIDTH:
        return [indent + on_one_line(head), *_broken(items, indent + INDENT, indent + INDENT, _MOST_INDENTS)]
    text = head + items
    if len(indent) + len(text) <= WIDTH:
        return [indent + on_one_line(text)]
    text = _with_whole_indices(text)
    target, _, value = text.partition(AFTER_EQUALS)
    text, value = text.replace(AFTER_EQUALS, " "), value.replace(AFTER_EQUALS, " ")
    if value and target.count("(") == target.count(")"):
        deeper, first = indent + INDENT, _at_loosest(value)[0]
        is_crowded = len(f"{indent}{target} {first}") > WIDTH and len(target) > 4 * len(INDENT)
        if len(deeper + value) <= WIDTH or is_crowded:
            return [*wrapped(target, indent), *_broken(value, deeper, deeper, _MOST_INDENTS)]
        text = f"{on_one_line(target)} {value}"
    return _broken(text, indent, indent + INDENT, _MOST_INDENTS)


def _with_whole_indices(text: str) -> str:
    """Removes the breaks from each index that is short enough for a line of its own."""
    starts: list[int] = []
    characters = list(text)
    for match in _MARK.finditer(text):
        if match[0] == "[":
            starts.append(match.start())
        elif match[0] == "]" and starts and match.start() - (start := starts.pop()) <= _LONGEST_WHOLE_INDEX:
            characters[start : match.start()] = on_one_line(text[start : match.start()])
    return "".join(characters)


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
    for match in _MARK.finditer(text):
        if match[0] < " ":
            breaks.append((depth * _LEVELS + ord(match[0]), match.start()))
        elif len(match[0]) == 1:
            depth += 1 if match[0] in "([{" else -1
    loosest = min(breaks, default=(0, 0))[0]
    cuts = [offset for tightness, offset in breaks if tightness == loosest]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]
