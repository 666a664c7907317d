"""Arguments as a back end gets them: values, and the host memory that they refer to."""

from collections.abc import Collection
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]


class Reference(NamedTuple):
    """An array, or a pointer, which has no extents. The address is 0 only for null."""

    address: int
    extents: tuple[int, ...]
    host: NDArray[Any] | None = None
    """The elements at that address, contiguous and of `dtype_of` their type. None if null or on a device."""


Value: TypeAlias = Reference | np.generic
"""A scalar is a NumPy scalar of its own dtype, and a struct is an `np.void`."""


@dataclass(eq=False, slots=True)
class Region:
    """A run of host memory. Arrays that overlap lie in one region, and regions never overlap."""

    address: int
    size: int
    name: str
    """The argument that it belongs to, for messages."""
    is_written: bool
    """False only if the kernel cannot change it."""
    pointer_offsets: list[int] = field(default_factory=list)
    """Where it holds addresses."""

    @property
    def bytes(self) -> Bytes:
        return bytes_at(self.address, self.size)


@dataclass(eq=False, slots=True)
class Arguments:
    """One value for each parameter. Each host address in a value, or in a region, lies in one of `regions`."""

    values: list[Value]
    regions: list[Region]
    """In order of address. An empty array has a few bytes of its own, so that it is not null."""
    streams: Collection[int] = ()
    """The streams on which the device arrays' libraries queue their work."""
    owners: object = None
    """What keeps the memory alive."""
    shared_bytes: int = 0
    """The dynamic shared memory that the launch asks for, in each block."""


def bytes_at(address: int, size: int) -> Bytes:
    """A writable view of memory that something else keeps alive."""
    return array_at(address, (size,), None, "|u1")


def array_at(address: int, shape: tuple[int, ...], strides: tuple[int, ...] | None, typestr: str) -> NDArray[Any]:
    interface = {"data": (address, False), "shape": shape, "strides": strides, "typestr": typestr, "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def address_of(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


def merge_overlapping(pieces: list[Region]) -> list[Region]:
    regions: list[Region] = []
    for piece in sorted(pieces, key=lambda piece: piece.address):
        if not regions or piece.address >= regions[-1].address + regions[-1].size:
            regions.append(Region(piece.address, 0, piece.name, False))
        region = regions[-1]
        start = piece.address - region.address
        region.size = max(region.size, start + piece.size)
        region.is_written |= piece.is_written
        region.pointer_offsets += [start + offset for offset in piece.pointer_offsets]
    return regions


def overlaps_itself(array: NDArray[Any]) -> bool:
    """Whether two elements share a byte, as those of a sliding window or a broadcast view do. It reads none."""
    axes = sorted((abs(step), length) for step, length in zip(array.strides, array.shape, strict=True) if length > 1)
    reach = array.itemsize
    for step, length in axes:
        if step < reach:
            # The axes interleave, so only the addresses themselves can tell.
            offsets = np.sum(np.broadcast_arrays(*np.ix_(*[np.arange(count) * gap for gap, count in axes])), axis=0)
            return bool((np.diff(np.sort(offsets, axis=None)) < array.itemsize).any())
        reach += step * (length - 1)
    return False
