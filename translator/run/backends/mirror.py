"""Copies arguments into a back end's own memory and back, keeping their overlaps, alignment and references.

The copy is called a *mirror*. Addresses stored in the arguments are relocated to point into it, and back again.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from translator.ir.abi import length_name
from translator.ir.layout import ADDRESS_SIZE, layout_of
from translator.ir.symbols import Global
from translator.ir.types import ArrayType, PointerType, StructType, Type, holds_references, stored_type
from translator.support.memory import Arguments, Bytes, Reference, Region

ALIGNMENT = 16
"""A copy's address equals its original's, modulo this."""

_MANY_REGIONS = 64
_SMALL_REGION = 1 << 20


class Memory(ABC):
    """Memory that a back end's kernels can reach. Its allocations are freed when this object is."""

    @abstractmethod
    def allocate(self, size: int) -> int:
        """The size and the address are multiples of ALIGNMENT."""

    @abstractmethod
    def write(self, address: int, source: Bytes) -> None: ...

    @abstractmethod
    def read(self, address: int, target: Bytes) -> None: ...


class _Relocation:
    """Maps addresses from old ranges to new ones. Each move is (start, size, new start).

    An address just past a range's end moves with the range. An address outside all ranges is unchanged.
    """

    def __init__(self, moves: list[tuple[int, int, int]]) -> None:
        self._moves = sorted(moves)
        self._starts = [start for start, _, _ in self._moves]

    def __call__(self, address: int) -> int:
        index = bisect_right(self._starts, address) - 1
        if index < 0:
            return address
        start, size, target = self._moves[index]
        return address - start + target if address <= start + size else address

    def apply(self, data: Bytes, offsets: Sequence[int]) -> None:
        if offsets:
            cells = np.add.outer(offsets, np.arange(ADDRESS_SIZE))
            addresses = data[cells].view(np.uint64).ravel().tolist()
            data[cells] = np.array([self(address) for address in addresses], np.uint64)[:, None].view(np.uint8)


class Mirror:
    """With no `memory` nothing is copied, and the kernel gets the arguments' own addresses."""

    def __init__(self, arguments: Arguments, memory: Memory | None) -> None:
        self._arguments = arguments
        self._memory = memory
        self._batches = [_Batch(regions, memory) for regions in _batched(arguments.regions)] if memory else []
        self.copies = [(region, batch.address + at) for batch in self._batches for region, at in batch.places]
        """Each region with the address of its copy."""
        self._outward = _Relocation([(region.address, region.size, copy) for region, copy in self.copies])
        for batch in self._batches:
            batch.upload(self._outward)

    def download(self) -> None:
        homeward = _Relocation([(copy, region.size, region.address) for region, copy in self.copies])
        for batch in self._batches:
            batch.download(homeward)

    def flat_values(self, types: Sequence[Type]) -> list[Any]:
        """The flat arguments that `ir/abi.py` describes, with the addresses of the copies."""
        flat: list[Any] = []
        for type, value in zip(types, self._arguments.values, strict=True):
            if isinstance(value, Reference):
                flat += [self._outward(value.address), *(value.extents if isinstance(type, ArrayType) else ())]
            else:
                flat.append(self._bytes_of(type, value) if isinstance(type, StructType) else value.item())
        return flat

    def constant_bytes(self, symbol: Global, name: str) -> dict[str, bytes]:
        """The bytes to store in each of the .cu's symbols, to set the constant called `name` to the one argument."""
        [value] = self._arguments.values
        if not isinstance(value, Reference):
            return {name: self._bytes_of(symbol.type, value)}
        address = self._outward(value.address)
        if symbol.shape and isinstance(symbol.type, ArrayType):
            elements = np.empty(int(np.prod(symbol.shape)) * layout_of(symbol.type.element).size, np.uint8)
            assert self._memory
            self._memory.read(address, elements)
            return {name: elements.tobytes()}
        extents = {length_name(name, axis): np.int32(extent).tobytes() for axis, extent in enumerate(value.extents)}
        return {name: np.uint64(address).tobytes(), **extents}

    def _bytes_of(self, type: Type, value: np.generic) -> bytes:
        data = np.frombuffer(value.tobytes(), np.uint8).copy()
        self._outward.apply(data, list(_pointer_offsets(type, 0)))
        return data.tobytes()


def _pointer_offsets(type: Type, start: int) -> Iterator[int]:
    if isinstance(type, ArrayType | PointerType):
        yield start
    elif isinstance(type, StructType) and holds_references(type):
        for member, offset in zip(type.fields, layout_of(type).offsets, strict=True):
            stored = stored_type(member)
            for index in range(member.inline_length or 1):
                yield from _pointer_offsets(stored, start + offset + index * layout_of(stored).size)


def _batched(regions: list[Region]) -> list[list[Region]]:
    """Groups the regions into transfers. Many small ones, such as a jagged array's rows, share a transfer."""
    small = [region for region in regions if region.size < _SMALL_REGION]
    if len(small) <= _MANY_REGIONS:
        return [[region] for region in regions]
    return [small, *([region] for region in regions if region.size >= _SMALL_REGION)]


class _Batch:
    """Regions that share one allocation and one transfer."""

    def __init__(self, regions: list[Region], memory: Memory) -> None:
        self._memory = memory
        self.places: list[tuple[Region, int]] = []
        self._size = 0
        for region in regions:
            start = self._size + region.address % ALIGNMENT
            self.places.append((region, start))
            self._size = -(-(start + region.size) // ALIGNMENT) * ALIGNMENT
        self._is_direct = len(regions) == 1 and not regions[0].pointer_offsets
        self.address = memory.allocate(self._size)

    def upload(self, relocation: _Relocation) -> None:
        if self._is_direct:
            region, start = self.places[0]
            self._memory.write(self.address + start, region.bytes)
            return
        data = np.zeros(self._size, np.uint8)
        for region, start in self.places:
            data[start : start + region.size] = region.bytes
            relocation.apply(data[start:], region.pointer_offsets)
        self._memory.write(self.address, data)

    def download(self, relocation: _Relocation) -> None:
        written = [(region, start) for region, start in self.places if region.is_written]
        if written and self._is_direct:
            region, start = written[0]
            self._memory.read(self.address + start, region.bytes)
        elif written:
            data = np.empty(self._size, np.uint8)
            self._memory.read(self.address, data)
            for region, start in written:
                relocation.apply(data[start:], region.pointer_offsets)
                region.bytes[:] = data[start : start + region.size]
