"""The interpreter's memory: turns addresses into NumPy loads and stores, and has each access checked for races.

Arguments keep their real host addresses. Shared and local memory get made-up ones, which as on a GPU are the same in
every block or thread that has a copy.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from translator.interpreter.faults import KernelFault, Overrun
from translator.interpreter.ordering import Site
from translator.interpreter.races import Shadow
from translator.interpreter.state import Batch, Frame, first
from translator.interpreter.values import Lanes, Leaf, Slots, any_of, pick
from translator.ir.layout import layout_of
from translator.ir.nodes import Space
from translator.ir.source import Span
from translator.ir.types import Type
from translator.support.codes.faults import FaultCode
from translator.support.memory import Bytes, Region

_OWN_ADDRESSES = 1 << 62
_OWN_SPACING = 1 << 40
_WIDEST_LEAF = 8
_WATCH_COST = 40
DYNAMIC_SHARED = "the dynamic shared memory"


class Location(NamedTuple):
    """The address `base + offset`. For a raw pointer, the `reach` bytes from `base` still need a bounds check."""

    base: Leaf
    offset: Leaf
    reach: int = 0


class Shape(NamedTuple):
    """An array's name and layout, with which a message can call an address `a[2, 3]`."""

    name: str
    item_size: int
    extents: tuple[int, ...]


class Segment:
    """One buffer, divided into *cells* whose size is that of the narrowest access so far. Races are found by cell."""

    def __init__(self, data: Bytes, space: Space | None, stride: int, name_byte: Callable[[int], str]) -> None:
        self.data = data
        self.space = space
        self.stride = stride
        """The bytes from one block's or thread's copy to the next."""
        self._name_byte = name_byte
        self._shift = (_WIDEST_LEAF - 1).bit_length()
        self._views: dict[np.dtype[Any], NDArray[Any]] = {}
        self.shadow: Shadow | None = None
        self.is_written = True

    def cells(self, frame: Frame, lanes: Lanes, offsets: Leaf, size: int) -> Leaf:
        """Returns the first cell that each lane accesses, after making the cells smaller if this access needs it."""
        bits = size | int(np.bitwise_or.reduce(offsets) if offsets.ndim else offsets)
        if (shift := (bits & -bits).bit_length() - 1) < self._shift:
            if self.shadow:
                self.shadow.split_cells(1 << self._shift - shift)
            self._shift, self._views = shift, {}
        if self.space is Space.LOCAL:
            offsets = offsets + lanes.index * self.stride
        elif self.space is Space.SHARED and len(frame.batch.blocks) > 1:
            offsets = offsets + lanes.of(frame.batch.block) * self.stride
        return offsets >> self._shift

    def view(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        """Returns the buffer as an array of `dtype` whose item `i` starts at cell `i`."""
        if dtype not in self._views:
            count = max(0, (len(self.data) - dtype.itemsize >> self._shift) + 1)
            self._views[dtype] = np.ndarray(count, dtype, self.data.data, strides=(1 << self._shift,))
        return self._views[dtype]

    def watched(self, frame: Frame, cells: Leaf, size: int) -> Iterator[tuple[Shadow, Leaf]]:
        """Yields the race detector with each cell that an access covers, or nothing if no race is possible here."""
        if self.space is Space.LOCAL or not self.is_written or (not self.space and frame.batch.ordering.is_one_thread):
            return
        frame.batch.charge(_WATCH_COST, cells.size)
        if self.shadow is None:
            count = (len(self.data) >> self._shift) + 1
            self.shadow = Shadow(count, self._name_cell, is_shared=self.space is Space.SHARED)
        yield self.shadow, cells
        for part in range(1, size >> self._shift):
            yield self.shadow, cells + part

    def _name_cell(self, cell: Any) -> str:
        offset = int(cell) << self._shift
        return self._name_byte(offset % self.stride if self.stride else offset)


class _Piece(NamedTuple):
    """The addresses `start` up to `end` lie in `segment`, at `address + delta`."""

    start: int
    end: int
    segment: Segment
    delta: int
    name: str


class Memory:
    def __init__(self, regions: Iterable[Region], shapes: dict[int, Shape]) -> None:
        self._shapes = shapes
        self._pieces: list[_Piece] = []
        self._copies: list[tuple[Region, Bytes]] = []
        self._own: dict[Hashable, np.int64] = {}
        groups: dict[str, list[Region]] = {}
        for region in regions:
            groups.setdefault(re.split(r"[.\[]", region.name)[0], []).append(region)
        for group in groups.values():
            self._add_regions(group)
        self._pieces.sort(key=lambda piece: piece.start)
        self._host_pieces = len(self._pieces)
        self._starts = [piece.start for piece in self._pieces]
        self._table: NDArray[np.int64] | None = None

    def _add_regions(self, regions: list[Region]) -> None:
        """The many rows of one argument are copied into one segment, so that lanes can read them together."""
        starts = [0]
        for region in regions:
            starts.append(starts[-1] + -(-region.size // _WIDEST_LEAF) * _WIDEST_LEAF)

        def name_byte(offset: int) -> str:
            number = bisect_right(starts, offset) - 1
            return self._name_address(regions[number].address + offset - starts[number], regions[number])

        data = regions[0].bytes if len(regions) == 1 else np.zeros(starts[-1], np.uint8)
        segment = Segment(data, None, 0, name_byte)
        segment.is_written = any(region.is_written for region in regions)
        for region, start in zip(regions, starts, strict=False):
            end = region.address + region.size
            self._pieces.append(_Piece(region.address, end, segment, start - region.address, region.name))
            if len(regions) > 1:
                data[start : start + region.size] = region.bytes
                self._copies.append((region, data[start : start + region.size]))

    def write_back(self) -> None:
        for region, copy in self._copies:
            if region.is_written:
                region.bytes[:] = copy

    def _name_address(self, address: int, region: Region) -> str:
        for start, shape in self._shapes.items():
            if 0 <= address - start < shape.item_size * math.prod(shape.extents):
                return _element_text(shape, address - start)
        return f"byte {address - region.address} of {region.name}"

    def owner(self, address: Any) -> str:
        """The name of the array that starts at an address, or else of the memory round it."""
        if int(address) in self._shapes:
            return self._shapes[int(address)].name
        return self._piece(int(address)).name if self._starts else ""

    def is_shared(self, address: Any) -> bool:
        return self._piece(int(address)).segment.space is Space.SHARED

    def forget_accesses(self) -> None:
        """All accesses to global memory so far come before all later ones, as at a new launch or a grid's barrier."""
        for piece in self._pieces[: self._host_pieces]:
            piece.segment.shadow = None

    def begin_batch(self) -> None:
        del self._pieces[self._host_pieces :], self._starts[self._host_pieces :]
        self._own, self._table = {}, None

    def allocate(self, batch: Batch, key: Hashable, space: Space, shape: Shape) -> np.int64:
        """The address of the shared or local storage that `key` owns."""
        if key not in self._own:
            size = shape.item_size * math.prod(shape.extents)
            stride = (size // _WIDEST_LEAF + 1) * _WIDEST_LEAF
            data = np.zeros(stride * (batch.size if space is Space.LOCAL else len(batch.blocks)), np.uint8)
            segment = Segment(data, space, stride, lambda offset: _element_text(shape, offset))
            start = _OWN_ADDRESSES + (len(self._own) + 1) * _OWN_SPACING
            self._pieces.append(_Piece(start, start + size, segment, -start, shape.name))
            self._starts.append(start)
            self._own[key], self._table = np.int64(start), None
        return self._own[key]

    def dynamic_shared(self, batch: Batch) -> np.int64:
        """Arrays of several types may share it, so messages count it in bytes."""
        return self.allocate(
            batch, DYNAMIC_SHARED, Space.SHARED, Shape(DYNAMIC_SHARED, 1, (batch.launch.shared_bytes,))
        )

    def clear_local(self, address: np.int64, lanes: Lanes) -> None:
        segment = self._piece(int(address)).segment
        segment.data.reshape(-1, segment.stride)[slice(None) if lanes.is_all else lanes.index] = 0

    def _piece(self, address: int) -> _Piece:
        return self._pieces[max(0, bisect_right(self._starts, address) - 1)]

    def resolve(self, frame: Frame, lanes: Lanes, span: Span, location: Location) -> list[tuple[Segment, Any, Leaf]]:
        """Groups the lanes by the segment that they access.

        Each group is the segment, the positions of its lanes (None for all lanes), and their byte offsets in it.
        """
        base, offset, reach = location
        low, high = (int(base.min()), int(base.max())) if base.ndim else (int(base),) * 2
        if self._pieces:
            start, end, segment, delta, _ = self._piece(low)
            if start <= low and high + max(reach, 1) <= end:
                return [(segment, None, offset + (base + delta))]
        if self._table is None:
            numbers: dict[Segment, int] = {}
            rows = [(p.start, p.end, p.delta, numbers.setdefault(p.segment, len(numbers))) for p in self._pieces]
            self._table, self._segments = np.array([(-1, -1, 0, 0), *rows], np.int64).T.copy(), list(numbers)
        base = lanes.spread(base)
        starts, ends, deltas, owners = self._table[:, np.maximum(self._table[0].searchsorted(base, "right") - 1, 0)]
        if any_of(outside := (base < starts) | (base > ends - reach)):
            raise self._stray(frame, span, lanes.index[first(outside)], int(base[first(outside)]), reach)
        offsets = offset + base + deltas
        groups = [(self._segments[owner], np.flatnonzero(owners == owner)) for owner in np.unique(owners)]
        return [(segment, positions, offsets[positions]) for segment, positions in groups]

    def _stray(self, frame: Frame, span: Span, lane: int, address: int, reach: int) -> KernelFault:
        nearest = min(self._pieces, key=lambda piece: max(piece.start - address, address - piece.end), default=None)
        if nearest is None or abs(address) < abs(address - nearest.start):
            return frame.fault(FaultCode.POINTER, span, lane, "a null reference is followed")
        offset, size = address - nearest.start, nearest.end - nearest.start
        message = f"a pointer reaches byte {offset} of {nearest.name}, which has {size} bytes"
        shape = self._shapes.get(nearest.start, Shape(nearest.name, 1, (size,)))
        row = shape.item_size * math.prod(shape.extents[1:]) or 1
        overrun = Overrun(nearest.name, 0, (offset + max(reach, 1) - 1) // row, size // row)
        return frame.fault(FaultCode.POINTER, span, lane, message, overrun=overrun)

    def load(self, frame: Frame, lanes: Lanes, site: Site, location: Location, slots: Slots) -> list[Leaf]:
        groups = self.resolve(frame, lanes, site.span, location)
        if groups[0][1] is None:
            return _load(frame, lanes, site, groups[0][0], groups[0][2], slots)
        leaves = [np.empty(lanes.size, dtype) for _, dtype in slots]
        for segment, positions, offsets in groups:
            parts = _load(frame, lanes.subset(positions), site, segment, offsets, slots)
            for leaf, part in zip(leaves, parts, strict=True):
                leaf[positions] = part
        return leaves

    def store(self, frame: Frame, lanes: Lanes, site: Site, location: Location, slots: Slots, leaves: Any) -> None:
        for segment, positions, offsets in self.resolve(frame, lanes, site.span, location):
            if positions is None:
                _store(frame, lanes, site, segment, offsets, slots, leaves)
            else:
                parts = [pick(leaf, positions) for leaf in leaves]
                _store(frame, lanes.subset(positions), site, segment, offsets, slots, parts)


def _load(frame: Frame, lanes: Lanes, site: Site, segment: Segment, offsets: Leaf, slots: Slots) -> list[Leaf]:
    leaves = []
    for start, dtype in slots:
        cells = segment.cells(frame, lanes, offsets + start if start else offsets, dtype.itemsize)
        for shadow, part in segment.watched(frame, cells, dtype.itemsize):
            if part.ndim:
                shadow.read(frame, lanes, site, part)
            else:
                # All lanes read one cell, and the two that lie furthest apart stand for the rest.
                shadow.read(frame, lanes.subset([0, -1]), site, np.array([part, part]))
        leaves.append(segment.view(dtype)[cells])
    return leaves


def _store(frame: Frame, lanes: Lanes, site: Site, segment: Segment, offsets: Leaf, slots: Slots, leaves: Any) -> None:
    for (start, dtype), leaf in zip(slots, leaves, strict=True):
        cells = lanes.spread(segment.cells(frame, lanes, offsets + start if start else offsets, dtype.itemsize))
        view = segment.view(dtype)
        for shadow, part in segment.watched(frame, cells, dtype.itemsize):
            shadow.write(frame, lanes, site, part, view[cells], lanes.spread(leaf))
        view[cells] = leaf


def _element_text(shape: Shape, offset: int) -> str:
    if not shape.extents:
        return shape.name
    if shape.name == DYNAMIC_SHARED:
        return f"byte {offset} of {DYNAMIC_SHARED}"
    index = np.unravel_index(offset // shape.item_size, shape.extents)
    return f"{shape.name}[{', '.join(str(position) for position in index)}]"


def shape_of(name: str, element: Type, extents: Iterable[int]) -> Shape:
    return Shape(name, layout_of(element).size, tuple(extents))
