"""Stages host arrays: gives each one contiguous, aligned memory for a launch, copying it only if necessary."""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from translator.support.errors import ArgumentError, LaunchError
from translator.support.memory import Region, address_of, bytes_at, merge_overlapping, overlaps_itself

_EMPTY_ARRAY_BYTES = 16


class Use(IntEnum):
    """What a kernel does with an array."""

    READS = auto()
    MAY_WRITE = auto()
    """It writes something that the argument refers to, but perhaps not this."""
    WRITES = auto()


@dataclass(eq=False, slots=True)
class Staged:
    """`elements` is the array that the kernel sees. If that is a copy, `original` is the user's array."""

    elements: NDArray[Any]
    original: NDArray[Any] | None
    name: str
    use: Use
    pointer_offsets: list[int] = field(default_factory=list)

    @property
    def address(self) -> int:
        return address_of(self.elements)


class Staging:
    def __init__(self, *, copy_all: bool = False) -> None:
        self._copy_all = copy_all
        self._staged: list[Staged] = []
        self._copies: dict[object, Staged] = {}

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype[Any], name: str, use: Use) -> Staged:
        """Stages a new array of zeros."""
        self._staged.append(Staged(_zeros(shape, dtype), None, name, use))
        return self._staged[-1]

    def stage(self, array: NDArray[Any], alignment: int, name: str, use: Use) -> Staged:
        if not array.size:
            return self.allocate(array.shape, array.dtype, name, Use.READS)
        if use is Use.WRITES and not array.flags.writeable:
            raise ArgumentError(f"'{name}' is read-only, but the kernel writes to it")
        address = address_of(array)
        is_usable = array.flags.c_contiguous and address % alignment == 0
        if is_usable and (array.flags.writeable or use is Use.READS) and not self._copy_all:
            self._staged.append(Staged(array, None, name, use))
            return self._staged[-1]

        # One view that is passed twice gets one copy, so that the two still overlap.
        view = address, array.shape, array.strides, array.dtype
        if view not in self._copies:
            self._copies[view] = self.allocate(array.shape, array.dtype, name, use)
            self._copies[view].elements[...] = array
            self._copies[view].original = array
        staged = self._copies[view]
        if use > staged.use:
            staged.use, staged.original = use, array
        return staged

    def regions(self) -> list[Region]:
        self._refuse_lost_overlaps()
        pieces = []
        for staged in self._staged:
            size = staged.elements.nbytes or _EMPTY_ARRAY_BYTES
            pieces.append(Region(staged.address, size, staged.name, staged.use > Use.READS, staged.pointer_offsets))
        return merge_overlapping(pieces)

    def _refuse_lost_overlaps(self) -> None:
        """Refuses a copied array that overlapped itself or another argument, if the kernel writes to either."""
        if not self._copies or all(staged.use is Use.READS for staged in self._staged):
            return
        arrays = [(staged.elements if staged.original is None else staged.original, staged) for staged in self._staged]
        bounds = np.array([byte_bounds(array) for array, _ in arrays], np.uint64)
        for (array, copied), (start, end) in zip(arrays, bounds, strict=True):
            if copied.original is None:
                continue
            if copied.use > Use.READS and array.flags.writeable and overlaps_itself(array):
                raise ArgumentError(f"'{copied.name}' overlaps itself, but the kernel writes to it; pass a copy of it")
            for index in np.flatnonzero((bounds[:, 0] < end) & (start < bounds[:, 1])):
                other_array, other = arrays[index]
                is_written = max(copied.use, other.use) > Use.READS
                if other is not copied and is_written and np.shares_memory(array, other_array):
                    raise ArgumentError(
                        f"'{copied.name}' shares memory with '{other.name}' but is not a contiguous, writable view; "
                        "pass a copy of it"
                    )

    def copy_back(self) -> None:
        for staged in self._copies.values():
            if staged.original is None or staged.use is Use.READS:
                continue
            if staged.original.flags.writeable:
                staged.original[...] = staged.elements
                continue
            before = _zeros(staged.original.shape, staged.original.dtype)
            before[...] = staged.original
            if not np.array_equal(raw_bytes(before), raw_bytes(staged.elements)):
                raise LaunchError(f"'{staged.name}' is read-only, but the kernel wrote to it")


def raw_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return bytes_at(address_of(array), array.nbytes)


def _zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    size = max(int(np.prod(shape)) * dtype.itemsize, _EMPTY_ARRAY_BYTES)
    return np.ndarray(shape, dtype, np.zeros(size, np.uint8))
