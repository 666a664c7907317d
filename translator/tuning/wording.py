"""Helps to word the comments above variants."""

from __future__ import annotations

from collections.abc import Sequence


def listed(words: Sequence[str]) -> str:
    *rest, last = dict.fromkeys(words)
    return f"{', '.join(rest)} and {last}" if rest else last
