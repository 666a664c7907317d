"""Decides whether one thread's access happens before another's, because of a barrier or a fence and atomics.

An access is recorded as one int64 *key*. From the top bits down, it holds the block, the clock, the thread and the
site, which is the access's place in the source. The clock ticks at each synchronisation.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from translator.interpreter.state import Batch, Launch
from translator.interpreter.values import Indices, Lanes
from translator.ir.device import WARP_SIZE
from translator.ir.source import Span

_SITE_BITS = 16
_LAST_SITE = (1 << _SITE_BITS) - 1


class Site(NamedTuple):
    span: Span
    verb: str
    is_tentative: bool = False
    """Whether this is an atomic compare-and-swap, minimum or maximum, which may safely follow a plain read."""
    is_stored: bool = False
    """Whether this is a read whose value becomes a result, so that no atomic may safely follow it (see `peeks.py`)."""


class Ordering:
    def __init__(self, launch: Launch) -> None:
        self._block_count = math.prod(launch.grid)
        thread_bits = (math.prod(launch.block) - 1).bit_length()
        self._clock_shift = _SITE_BITS + thread_bits
        self._block_shift = 63 - max(1, (self._block_count - 1).bit_length())
        self._thread_mask = (1 << thread_bits) - 1
        self._clock_mask = (1 << self._block_shift - self._clock_shift) - 1
        self.identity_bits = (1 << 63) - (1 << self._block_shift) | self._thread_mask << _SITE_BITS
        self.is_one_thread = self._block_count == 1 and not thread_bits
        self.clock = 1
        self.settled = 0
        """The clock after the last barrier that all the batch's blocks passed."""
        self._sites: list[Site] = []
        self._site_numbers: dict[Site, int] = {}
        self._fenced: Indices | None = None

    def begin(self, batch: Batch) -> None:
        self._batch = batch
        self._keys = (batch.block + batch.blocks.start) << self._block_shift | batch.thread << _SITE_BITS
        self._block_synced = np.zeros(len(batch.blocks), np.int64)
        self._lane_synced: Indices | None = None

    def keys(self, lanes: Lanes, site: Site) -> Indices:
        if site not in self._site_numbers:
            self._site_numbers[site] = min(len(self._sites), _LAST_SITE)
            self._sites.append(site)
        keys: Indices = lanes.of(self._keys) + (self.clock << self._clock_shift | self._site_numbers[site])
        return keys

    def site(self, key: Any) -> Site:
        return self._sites[int(key) & _LAST_SITE]

    def site_numbers(self, keys: Indices) -> Indices:
        return keys & _LAST_SITE

    def block(self, keys: Any) -> Any:
        return keys >> self._block_shift

    def thread(self, keys: Any) -> Any:
        return keys >> _SITE_BITS & self._thread_mask

    def pass_barrier(self, blocks: NDArray[np.bool_]) -> None:
        self.clock += 1
        self._block_synced[blocks] = self.clock
        if blocks.all():
            self.settled = self.clock

    def pass_warp_barrier(self, lanes: Lanes) -> None:
        self.clock += 1
        if self._lane_synced is None:
            self._lane_synced = np.zeros(self._batch.size, np.int64)
        self._lane_synced[lanes.index] = self.clock

    def pass_fence(self, lanes: Lanes) -> None:
        self.clock += 1
        if self._fenced is None:
            self._fenced, self._released, self._acquired = np.zeros((3, self._block_count), np.int64)
        self._fenced[self.block(lanes.of(self._keys))] = self.clock

    def pass_atomic(self, lanes: Lanes) -> None:
        """An atomic publishes what its block did before a fence, and sees what other blocks have published.

        This ignores which cell the atomic is on, so it can miss a race but invents none.
        """
        if self._fenced is not None:
            self.clock += 1
            blocks = self.block(lanes.of(self._keys))
            self._released[blocks] = self._fenced[blocks]
            self._acquired[blocks] = self.clock

    def is_ordered(self, earlier: Indices, now: Indices) -> NDArray[np.bool_]:
        clock = earlier >> self._clock_shift & self._clock_mask
        block, other_block = self.block(now), self.block(earlier)
        own = block - self._batch.blocks.start
        synced = self._block_synced[own] > clock
        if self._lane_synced is not None:
            thread, other = self.thread(now), self.thread(earlier)
            start = own * self._batch.block_size
            both = np.minimum(self._lane_synced[start + thread], self._lane_synced[start + other]) > clock
            synced |= both & (thread // WARP_SIZE == other // WARP_SIZE)
        ordered: NDArray[np.bool_] = synced & (block == other_block)
        if self._fenced is not None:
            ordered |= (self._released[other_block] > clock) & (self._acquired[block] > clock)
        return ordered
