"""Evaluates the `Condition` attribute of a project's elements, such as `'$(Configuration)' == 'Debug'`."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from translator.frontend.csharp.folders import locate

_TOKEN = re.compile(r"'[^']*'|\$\([^()]*\)|[=!]=|[\w.-]+|\S")
_MAX_TOKENS = 200
_TRUE, _FALSE = ("true", "on", "yes", "!false", "!off", "!no"), ("false", "off", "no", "!true", "!on", "!yes")


class UnevaluatedError(Exception):
    """The text uses a feature that only MSBuild itself can evaluate."""


class Condition:
    """Comparisons for equality, `Exists`, `!`, `and` and `or`. `expand` puts in the values of properties."""

    def __init__(self, text: str, expand: Callable[[str], str], folder: Path) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self._expand = expand
        self._folder = folder

    def holds(self) -> bool:
        if len(self._tokens) > _MAX_TOKENS:
            raise UnevaluatedError
        return len(self._tokens) == 1 or self._closed_by("")

    def _accept(self, word: str) -> bool:
        is_next = self._tokens[-1].lower() == word
        if is_next and word:
            self._tokens.pop()
        return is_next

    def _closed_by(self, closer: str) -> bool:
        alternatives = [self._operand()]
        while not self._accept(closer):
            if self._accept("and"):
                alternatives[-1] &= self._operand()
            elif self._accept("or"):
                alternatives.append(self._operand())
            else:
                raise UnevaluatedError
        return any(alternatives)

    def _operand(self) -> bool:
        if self._accept("!"):
            return not self._operand()
        if self._accept("("):
            return self._closed_by(")")
        if self._accept("exists") and self._accept("("):
            name = self._value().strip()
            if self._accept(")"):
                return bool(name) and os.path.exists(locate(self._folder, name))
        left = _meaning(self._value())
        if self._tokens[-1] in ("==", "!="):
            return (self._tokens.pop() == "==") == (left == _meaning(self._value()))
        if left not in ("true", "false"):
            raise UnevaluatedError
        return left == "true"

    def _value(self) -> str:
        if not self._tokens[-1]:
            raise UnevaluatedError
        return unquote(self._expand(self._tokens.pop().strip("'")))


def _meaning(text: str) -> str | float:
    """MSBuild compares numbers and truth values as such, so `1.0` equals `1`, and `on` equals `true`."""
    text = text.casefold()
    if re.fullmatch(r"0x[0-9a-f]{1,8}", text):
        return int(text, 16)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text):
        return float(text)
    return "true" if text in _TRUE else "false" if text in _FALSE else text
