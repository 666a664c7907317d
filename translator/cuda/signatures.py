"""The signatures of the functions in a .cu as records, from which definitions and declarations are printed."""

from collections.abc import Iterable
from typing import NamedTuple

from translator.cuda.lines import BEFORE_LIST, listed, space

_BEFORE_LENGTH = 2
"""The precedence of the break before a length. It binds more tightly than a list's own commas."""


class Parameter(NamedTuple):
    type: str
    """As C++ spells it, with any `const` or `__restrict__`."""
    name: str
    is_length: bool = False
    """Whether it is a length of the array that comes before it."""

    @property
    def text(self) -> str:
        return f"{self.type} {self.name}"


class Signature(NamedTuple):
    specifiers: str
    """What stands before the result type, such as `extern "C" __global__`."""
    result: str
    name: str
    parameters: tuple[Parameter, ...]
    max_block_threads: int | None = None
    is_const_method: bool = False

    @property
    def text(self) -> str:
        """The signature with its possible line breaks marked, for `lines.wrapped` or `lines.on_one_line`."""
        bounds = f"__launch_bounds__({self.max_block_threads}) " if self.max_block_threads else ""
        parameters = listed(join_lengths((parameter.text, parameter.is_length) for parameter in self.parameters))
        parameters = parameters and BEFORE_LIST + parameters
        const = " const" if self.is_const_method else ""
        return f"{self.specifiers} {self.result} {bounds}{self.name}({parameters}){const}"


def join_lengths(items: Iterable[tuple[str, bool]]) -> list[str]:
    """Joins each array to its lengths. An item is (text, is a length)."""
    texts: list[str] = []
    for text, is_length in items:
        if is_length:
            texts[-1] = with_lengths(texts[-1], text)
        else:
            texts.append(text)
    return texts


def with_lengths(pointer: str, *lengths: str) -> str:
    """One item of a list. It breaks only if it is too long for a line of its own."""
    return f",{space(_BEFORE_LENGTH)}".join([pointer, *lengths])
