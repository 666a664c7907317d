"""Finds data races, and reads of shared memory that nothing has written.

Beside each segment of memory, a *shadow* records which threads last read, wrote or atomically updated each cell. A
new access races with a recorded one if it is by another thread and `ordering.py` finds no order between them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translator.interpreter.faults import KernelFault
from translator.interpreter.ordering import Ordering, Site
from translator.interpreter.state import Frame, first, thread_text
from translator.interpreter.values import Indices, Lanes, any_of
from translator.ir.launch_needs import launch_needs
from translator.support.codes.faults import FaultCode


class _Accesses:
    """For each cell, the keys of two accesses of one kind: those by the highest and the lowest thread.

    Within a block, later accesses replace earlier ones. Two are enough: if any recent access was made by a thread
    other than the current one, then so was one of these.
    """

    def __init__(self, size: int) -> None:
        self.highest = np.zeros(size, np.int64)
        self.lowest = np.zeros(size, np.int64)
        """Stored with the block and thread bits flipped, so that `np.maximum` finds the lowest."""
        self.clock = 0

    def record(self, cells: Indices, keys: Indices, ordering: Ordering) -> None:
        np.maximum.at(self.highest, cells, keys)
        np.maximum.at(self.lowest, cells, keys ^ ordering.identity_bits)
        self.clock = ordering.clock


def _changes(old: NDArray[Any], new: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((old != new) & ((old == old) | (new == new)))


class Shadow:
    """Watches one segment of memory, cell by cell. `name_cell` spells a cell as the source would."""

    def __init__(self, size: int, name_cell: Any, *, is_shared: bool) -> None:
        self._size = size
        self._name_cell = name_cell
        self._is_shared = is_shared
        self._reads, self._writes, self._atomics = _Accesses(size), _Accesses(size), _Accesses(size)
        self._last_writer = np.zeros(size, np.int32)
        self._last_site = np.zeros(size if is_shared else 0, np.int64)
        """By cell, the number of the site that last stored to it, for `Trace.shared_stores`."""

    def split_cells(self, parts: int) -> None:
        self._size *= parts
        self._last_writer, self._last_site = np.zeros(self._size, np.int32), self._last_site.repeat(parts)
        for accesses in (self._reads, self._writes, self._atomics):
            accesses.highest, accesses.lowest = accesses.highest.repeat(parts), accesses.lowest.repeat(parts)

    def read(self, frame: Frame, lanes: Lanes, site: Site, cells: Indices) -> None:
        ordering = frame.batch.ordering
        keys = ordering.keys(lanes, site)
        self._check_written(frame, lanes, site, cells)
        for at, earlier in self._unordered(self._writes, cells, keys, ordering):
            # Threads that all stored one value, which is a warning already, may each read it back.
            bits = ordering.identity_bits
            low, high = (self._writes.lowest[cells[at]] ^ bits) & bits, self._writes.highest[cells[at]] & bits
            outside = (keys[at] & bits < low) | (keys[at] & bits > high)
            if any_of(outside):
                raise self._race(frame, cells[at][outside][0], keys[at][outside][0], earlier[outside][0])
        for at, earlier in self._unordered(self._atomics, cells, keys, ordering):
            self._check_looks(frame, cells[at], keys[at], earlier, is_reading=True)
        self._reads.record(cells, keys, ordering)

    def write(
        self, frame: Frame, lanes: Lanes, site: Site, cells: Indices, old: NDArray[Any], new: NDArray[Any]
    ) -> None:
        ordering = frame.batch.ordering
        keys = ordering.keys(lanes, site)
        for accesses in (self._writes, self._reads, self._atomics):
            for at, earlier in self._unordered(accesses, cells, keys, ordering):
                self._clash(frame, cells[at], keys[at], earlier, new[at], old[at])
        if any_of(cells[1:] <= cells[:-1]):
            positions = np.arange(lanes.size, dtype=np.int32)
            self._last_writer[cells] = positions
            rivals = self._last_writer[cells]
            if (at := np.flatnonzero(rivals != positions)).size:
                self._clash(frame, cells[at], keys[at], keys[rivals[at]], new[at], new[rivals[at]])
        self._writes.record(cells, keys, ordering)
        if self._is_shared and frame.batch.settings.measures:
            self._last_site[cells] = ordering.site_numbers(keys[:1])
            frame.batch.trace.shared_stores.setdefault(site.span, False)

    def update(self, frame: Frame, lanes: Lanes, site: Site, cells: Indices, *, needs_old: bool) -> None:
        """Checks and records an atomic operation."""
        ordering = frame.batch.ordering
        keys = ordering.keys(lanes, site)
        if needs_old:
            self._check_written(frame, lanes, site, cells)
        for at, earlier in self._unordered(self._writes, cells, keys, ordering):
            raise self._race(frame, cells[at][0], keys[at][0], earlier[0])
        for at, earlier in self._unordered(self._reads, cells, keys, ordering):
            self._check_looks(frame, cells[at], keys[at], earlier, is_reading=False)
        self._atomics.record(cells, keys, ordering)

    def _unordered(
        self, accesses: _Accesses, cells: Indices, keys: Indices, ordering: Ordering
    ) -> Iterator[tuple[Indices, Indices]]:
        """Yields the lanes that conflict with another thread's unordered access, and the keys of those accesses."""
        if not accesses.clock or (self._is_shared and accesses.clock < ordering.settled):
            return
        highest = accesses.highest[cells]
        if not any_of(highest):
            return
        bits, is_used = ordering.identity_bits, highest != 0
        for earlier in (highest, accesses.lowest[cells] ^ bits):
            at = (is_used & ((earlier ^ keys) & bits != 0)).nonzero()[0]
            if at.size and (at := at[~ordering.is_ordered(earlier[at], keys[at])]).size:
                yield at, earlier[at]

    def _check_written(self, frame: Frame, lanes: Lanes, site: Site, cells: Indices) -> None:
        if not self._is_shared:
            return
        stores = frame.batch.trace.shared_stores
        if not all(stores.values()):
            for number in np.bincount(self._last_site[cells]).nonzero()[0]:
                stores[frame.batch.ordering.site(number).span] = True
        unwritten = self._writes.highest[cells] == 0
        if any_of(unwritten) and any_of(unwritten := unwritten & (self._atomics.highest[cells] == 0)):
            at = first(unwritten)
            message = f"{self._name_cell(cells[at])} is read, but no thread of the block has written it"
            help = "shared memory starts with arbitrary contents: write it, and pass a barrier, before reading it"
            fault = frame.fault(FaultCode.UNWRITTEN, site.span, lanes.index[at], message, help)
            fault.is_never_written = not self._writes.clock
            raise fault

    def _check_looks(self, frame: Frame, cells: Indices, keys: Indices, earlier: Indices, *, is_reading: bool) -> None:
        """Reports a plain read that races with an atomic, unless it comes before a tentative one (see Site)."""
        ordering = frame.batch.ordering
        for at in np.unique(ordering.site_numbers(earlier), return_index=True)[1]:
            read, atomic = ordering.site(keys[at]), ordering.site(earlier[at])
            if not is_reading:
                read, atomic = atomic, read
            is_read_first = read.span.source is not atomic.span.source or read.span.start < atomic.span.end
            if read.is_stored or not (atomic.is_tentative and is_read_first):
                raise self._race(frame, cells[at], keys[at], earlier[at])

    def _clash(
        self, frame: Frame, cells: Indices, keys: Indices, others: Indices, new: NDArray[Any], held: NDArray[Any]
    ) -> None:
        """Reports a store of `new` to cells where other threads use `held`. If they are equal, it is only a warning."""
        differs = _changes(held, new)
        at = first(differs)
        if differs[at]:
            raise self._race(frame, cells[at], keys[at], others[at], new[at], held[at])
        ordering, batch = frame.batch.ordering, frame.batch
        lane = (ordering.block(keys[at]) - batch.blocks.start) * batch.block_size + ordering.thread(keys[at])
        other = f"{self._who(frame, others[at])} {ordering.site(others[at]).verb} the same value there"
        message = f"{new[at]!s} is stored in {self._name_cell(cells[at])} while {other}"
        help = "this is harmless for as long as the values are equal"
        frame.warn(FaultCode.SAME_VALUE, ordering.site(keys[at]).span, lane, message, help)

    def _who(self, frame: Frame, key: Any) -> str:
        ordering = frame.batch.ordering
        return thread_text(frame.batch.launch, int(ordering.block(key)), int(ordering.thread(key)))

    def _race(self, frame: Frame, cell: Any, key: Any, other_key: Any, *values: Any) -> KernelFault:
        ordering = frame.batch.ordering
        site, other_site = ordering.site(key), ordering.site(other_key)

        def describe(access: Any, verb: str, value: str) -> str:
            return f"{self._who(frame, access)} {verb} {'it atomically' if verb == 'updates' else value}"

        own_value, other_value = [str(value) for value in values] or ["it", "it"]
        own, other = describe(key, site.verb, own_value), describe(other_key, other_site.verb, other_value)
        message = f"data race on {self._name_cell(cell)}: {own}, and {other} at line {other_site.span.line}"
        help = "put a barrier between the two accesses, use atomics for both, or give each thread its own cell"
        if ordering.block(key) != ordering.block(other_key):
            help = "no barrier orders different blocks: use atomics, a separate output array, or a second launch"
            if launch_needs(frame.batch.launch.kernel).is_cooperative:
                help = "only the grid's barrier orders different blocks: put one between the two accesses"
        note = FaultCode.OTHER_ACCESS.at(other_site.span, f"the other access: {other}")
        is_overwrite = site.verb == other_site.verb == "writes"
        fault = KernelFault(FaultCode.RACE.at(site.span, message, help), note, is_overwrite=is_overwrite)
        fault.is_shared_race = self._is_shared
        return fault
