"""How a block covers a box together: each thread takes a few *cells*, and neighbouring threads take neighbours.

    a box of 68 x 36, and 128 threads    ->    a sheet of 16 x 8 threads, laid down 5 times across and 5 times down

A thread keeps its column within the sheet, so the compiler works out each column and each row only once.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

_NARROWEST_SHEET = 8


class Cells:
    """`extents` has the fastest first. All but the first count together as the rows."""

    def __init__(self, extents: Sequence[int], threads: int, element_bytes: int = 4, width: int = 0) -> None:
        """With a `width`, the sheet has that many columns."""
        self.extents, self.threads = list(extents), threads
        self.columns, self.rows = extents[0], math.prod(extents[1:])
        widths = [1 << shift for shift in reversed(range(threads.bit_length()))]
        widths = [width for width in widths if width * element_bytes >= 4 * _NARROWEST_SHEET or width == self.columns]
        # A narrow sheet wastes fewer threads, but fetches its rows in short pieces.
        self.width = width or min(
            widths, key=lambda width: self._count_for(width) * (1 + 24 / min(width * element_bytes, 128))
        )
        fewest = -(-self.columns * self.rows // threads)
        self.is_flat = not width and 3 * self._count_for(self.width) > 4 * fewest + 3
        """The box is too narrow for a sheet, so its cells are simply counted off."""
        self.count = fewest if self.is_flat else self._count_for(self.width)
        self.across = -(-self.columns // self.width)

    def _count_for(self, width: int) -> int:
        return -(-self.columns // width) * -(-self.rows // (self.threads // width))
