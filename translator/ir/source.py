"""Source text, and places in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from os import PathLike
from typing import NamedTuple


class Source:
    """One input file. Every line of `text` ends in a bare line feed."""

    def __init__(self, path: str, text: str, *, is_library: bool = False) -> None:
        self.path = path
        self.text = text
        self.is_library = is_library

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_text(self, line: int) -> str:
        start = self._line_starts[line - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]


class Span(NamedTuple):
    """The characters `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)


def whole_file(path: str | PathLike[str]) -> Span:
    """The place of a diagnostic that is about a file, and no line of it."""
    return Span(Source(str(path), ""), 0, 0)


NOWHERE = Span(Source("", ""), 0, 0)
"""The span of a node that no source text stands for."""
