"""The figures of a GPU that schedules are chosen for."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """The defaults are the best of those tried on Hopper."""

    resident_threads: int = 2048
    """How many threads a multiprocessor holds at once."""
    widest_access: int = 16
    """In bytes."""
    table_bytes: int = 32 << 10
    """The shared memory for a block's tables of atomics. It leaves room for several blocks on a multiprocessor."""
    most_nodes: int = 8000
    """The size of a thread's code, once its tile and short loops are unrolled."""
    most_row_bytes: int = 64
    """How much of one array's row a thread may hold in registers."""
    warps_for_an_edge: int = 24
    """At most one warp in this many may meet an edge, where it runs slowly."""
