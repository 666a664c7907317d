"""The sizes that a size class stands for, and seeded arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

SIZE_CLASSES = ("tiny", "small", "medium", "tall", "wide", "odd", "full")
TINY_ELEMENTS = 4000
THIN_EXTENT = 12
# How far a class lies from tiny towards full, on a logarithmic scale of the number of elements.
WAY_TO_FULL = {"tiny": 0, "small": 1 / 3, "medium": 2 / 3, "tall": 2 / 3, "wide": 2 / 3}
PIECE_ELEMENTS = 1 << 20


class Data:
    """What a case makes its arguments from."""

    def __init__(self, size_class: str) -> None:
        self.size_class = size_class
        self.sizes: list[Any] = []
        """All that `extents` and `pick` have given."""
        self._seeds = np.random.SeedSequence(1)

    def extents(self, *full: int, each: int = 1, **exceptions: tuple[int, ...]) -> tuple[int, ...]:
        """The extents, rows first, of an array that has `full` at the full size, with `each` elements at every place.

        A keyword that names a size class gives its extents outright.
        """
        return self.pick(_scaled(full, each, self.size_class), **exceptions)

    def pick(self, usual: T, **exceptions: T) -> T:
        """The value of the keyword that names this size class, or else the usual one."""
        if unknown := exceptions.keys() - SIZE_CLASSES:
            raise TypeError(f"there is no size class {', '.join(sorted(unknown))}")
        chosen = exceptions.get(self.size_class, usual)
        self.sizes += chosen if isinstance(chosen, tuple) else [chosen]
        return chosen

    def uniform(self, *shape: int, low: float = -1, high: float = 1, dtype: str = "f4") -> np.ndarray:
        return self._drawn(shape, dtype, lambda random, count: random.random(count, dtype=dtype) * (high - low) + low)

    def normal(self, *shape: int, dtype: str = "f4") -> np.ndarray:
        return self._drawn(shape, dtype, lambda random, count: random.standard_normal(count, dtype=dtype))

    def integers(self, *shape: int, low: int = 0, high: int, dtype: str = "i4") -> np.ndarray:
        return self._drawn(shape, dtype, lambda random, count: random.integers(low, high, count, dtype=dtype))

    @staticmethod
    def blank(*shape: int, dtype: str = "f4") -> np.ndarray:
        """An output, filled so that an element left unwritten shows."""
        return np.full(shape, 77, dtype)

    def _drawn(
        self, shape: tuple[int, ...], dtype: str, draw: Callable[[np.random.Generator, int], np.ndarray]
    ) -> np.ndarray:
        """Threads fill the pieces. Each piece has its own seed, so the values do not depend on the machine."""
        values = np.empty(math.prod(shape), dtype)
        pieces = [values[start : start + PIECE_ELEMENTS] for start in range(0, values.size, PIECE_ELEMENTS)]

        def fill(piece: np.ndarray, seed: np.random.SeedSequence) -> None:
            piece[:] = draw(np.random.default_rng(seed), piece.size)

        with ThreadPoolExecutor() as threads:
            list(threads.map(fill, pieces, self._seeds.spawn(len(pieces))))
        return values.reshape(shape)


def _scaled(full: tuple[int, ...], each: int, size_class: str) -> tuple[int, ...]:
    if size_class == "full":
        return full
    if size_class == "odd":
        return tuple((extent + 2) | 1 for extent in full)
    share = (TINY_ELEMENTS / (each * math.prod(full))) ** (1 - WAY_TO_FULL[size_class])
    extents = [extent * share ** (1 / len(full)) for extent in full]
    if size_class in ("tall", "wide") and len(full) > 1:
        long, thin = (0, -1) if size_class == "tall" else (-1, 0)
        extents[long] *= extents[thin] / THIN_EXTENT
        extents[thin] = THIN_EXTENT
    # Multiples of four, so that only the odd class stands in the way of wide accesses.
    return tuple(4 * max(round(extent / 4), 1) for extent in extents)
