"""What a case is made of. The cases themselves are in suites/."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from ceilings import Ceiling

LINE, TILE = (256,), (16, 16)


@dataclass
class Case:
    family: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: list[Any]
    outputs: Callable[..., Sequence[Any]]
    """Picks the results from the arguments."""
    ceilings: Sequence[Ceiling] = ()
    """They are run at the full size only."""
    streams: bool = False
    """Whether the arithmetic is so light that moving the bytes at the copy rate counts as a ceiling."""
    updated: Sequence[int] = ()
    """The positions of arrays that are both read and written, whose bytes count twice."""
    structs: dict[int, str] = field(default_factory=dict)
    """The positions of arrays that hold a struct in each row, with the struct's name."""
    tolerance: float = 0.0
    """How far tuned may lie from plain, as a share of the largest result, if more than rounding."""
    ceiling_tolerance: float = 1e-4
    kernel: str | None = None
    """The kernel's name, if it is not the case's."""
    defines: tuple[str, ...] = ()
    """C# preprocessor symbols."""
    twin_of: str | None = None
    """The suite whose case of the same name does the same work in C#."""

    @property
    def traffic(self) -> int:
        """The fewest bytes that the kernel must read and write."""
        sizes = [argument.nbytes if isinstance(argument, np.ndarray) else 0 for argument in self.arguments]
        return sum(sizes) + sum(sizes[position] for position in self.updated)


def cover(counts: Sequence[int], block: Sequence[int]) -> tuple[int, ...]:
    """The grid with a thread for each element."""
    return tuple(-(-count // size) for count, size in zip(counts, block, strict=True))


def at(*positions: int) -> Callable[..., list[Any]]:
    return lambda *arguments: [arguments[position] for position in positions]
