"""The figures of a GPU that schedules are chosen for."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """The defaults describe Hopper. Amounts are for one multiprocessor, and times are in its cycles."""

    multiprocessors: int = 132
    resident_threads: int = 2048
    registers: int = 65536
    shared_bytes: int = 227 << 10
    instructions_per_cycle: int = 4
    """Each is a whole warp's."""
    cache_bytes_per_cycle: int = 28
    """From the L2 cache."""
    memory_latency: int = 800

    spilling: frozenset[str] = frozenset()
    """The labels of candidates that a compiler has found to need too many registers."""

    widest_access: int = 16
    """In bytes."""
    table_bytes: int = 32 << 10
    """The shared memory for a block's tables of atomics, where it needs some for other things too."""
    most_nodes: int = 8000
    """The size of a thread's code in IR nodes, once its tile and short loops are unrolled."""
    most_unrolled: int = 1700
    """The instructions in the body of an unrolled loop, which should stay in the instruction cache."""
    most_row_bytes: int = 64
    """How much of one array's row a thread may hold in registers."""
    warps_for_an_edge: int = 24
    """At most one warp in this many may meet an edge, where wide accesses give way to slow single ones."""
