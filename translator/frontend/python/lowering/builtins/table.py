"""Maps a built-in's name, such as `builtins.bool`, to the function that lowers its calls to IR.

A lowering takes the frame and the call's arguments, and returns the call's value. Its parameters have Numba's
names, so that keyword arguments bind as they do there.
"""

from collections.abc import Callable
from functools import cache, partial
from inspect import signature
from typing import TypeVar

from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Value, member_value
from translator.support.codes.python import PythonCode

Lowering = Callable[..., Value]
L = TypeVar("L", bound=Lowering)

_signature = cache(signature)
_TAKE_MEMBERS = ("builtins.isinstance", "builtins.bool", "operator.")
"""These can tell an enum's member from its value."""


class Table(dict[str, Lowering]):
    def define(self, *names: str) -> Callable[[L], L]:
        def add(lowering: L) -> L:
            self.update(dict.fromkeys(names, lowering))
            return lowering

        return add

    def add(self, name: str, lowering: Lowering, *settings: object) -> None:
        """For a family of functions, whose lowering takes `settings` before the frame."""
        self[name] = partial(lowering, *settings)

    def call(self, frame: Frame, name: str, positional: list[Value], keywords: dict[str, Value]) -> Value:
        shown = name.removeprefix("builtins.")
        if name not in self:
            raise frame.unsupported(f"'{shown}' cannot be called in device code")
        try:
            _signature(self[name]).bind(frame, *positional, **keywords)
        except TypeError as error:
            raise frame.refusal(PythonCode.WRONG_ARGUMENTS, f"{shown}(): {error}") from None
        if not name.startswith(_TAKE_MEMBERS):
            positional = [member_value(value) for value in positional]
        return self[name](frame, *positional, **keywords)
