"""Memory between guard pages, so that a kernel's bad index faults instead of corrupting Python's own data."""

import ctypes
import weakref
from collections import deque

from translator.run.backends.cpu.scheduler import PAGE_BYTES, scheduler
from translator.run.backends.mirror import ALIGNMENT, Memory
from translator.support.memory import Bytes, bytes_at

_SPARE_BYTES = 512 << 20
_SPARE_COUNT = 32

_spare: deque[tuple[int, int]] = deque()
"""The address and size of freed allocations, oldest first. Fresh pages cost several times as much as a copy."""


class GuardedMemory(Memory):
    def allocate(self, size: int) -> int:
        address = _reused(size) or scheduler().cs2cu_allocate(size)
        if not address:
            raise MemoryError(f"cannot allocate {size} bytes for a kernel's argument")
        weakref.finalize(self, _spare.append, (address, size))
        return address

    def write(self, address: int, source: Bytes) -> None:
        bytes_at(address, source.size)[:] = source

    def read(self, address: int, target: Bytes) -> None:
        target[:] = bytes_at(address, target.size)


def free_excess() -> None:
    """Like `allocate`, this is for one thread at a time."""
    while len(_spare) > _SPARE_COUNT or sum(size for _, size in _spare.copy()) > _SPARE_BYTES:
        scheduler().cs2cu_free(*_spare.popleft())


def _reused(size: int) -> int | None:
    for address, spare_size in _spare.copy():
        if spare_size == size:
            _spare.remove((address, size))
            # A bad index that misses the guards must read the same on every run.
            lead = -size % PAGE_BYTES
            ctypes.memset(address - lead, 0, lead + ALIGNMENT)
            ctypes.memset(address + size - ALIGNMENT, 0, ALIGNMENT)
            return address
    return None
