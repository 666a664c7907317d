"""A launch in words, and what is wasteful about it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from translator.ir.device import WARP_SIZE
from translator.ir.types import INT32
from translator.tools.explain.launch import AXES, Launch, arranged, counted

# A multiprocessor holds 16 to 32 blocks at once, so smaller blocks than this cannot fill it.
_SMALLEST_FULL_BLOCK = 64
_MANY_THREADS = 4096
_MANY_BLOCKS = 32
# Memory is read in sectors of 32 bytes, which is this many floats.
_SECTOR_FLOATS = 8


class Memory(NamedTuple):
    owner: str
    kind: str
    source: str
    sharing: str


MEMORIES = (
    Memory("thread", "registers and local memory", "local variables and arrays", "Private to the thread."),
    Memory("block", "shared memory", "thread.AllocateShared", "Seen by the block after SyncThreads()."),
    Memory(
        "grid", "global and constant memory", "array parameters, static fields", "Seen by all; outlives the launch."
    ),
)


def describe(launch: Launch) -> str:
    warp, lane = divmod(launch.example_number, WARP_SIZE)
    thread, block = launch.position(launch.example_thread), launch.position(launch.example_block)
    lines = [
        f"kernel{launch} runs the kernel once in each of {counted(launch.threads, 'thread')}.",
        "",
        f"Grid    {arranged(launch.grid, 'block')}. Blocks run in any order, and cannot wait for each other.",
        f"Block   {arranged(launch.block, 'thread')}, on one multiprocessor. They can share memory, and wait for",
        "        each other at SyncThreads().",
        f"Warps   {counted(launch.warps, 'warp')} in each block. A warp is {WARP_SIZE} threads, counted along x first, "
        "that execute together.",
        "",
        f"Thread {thread} of block {block} is lane {lane} of warp {warp}. Its global index is",
        *(f"  {formula} = {value}" for formula, value in launch.worked_index()),
        f"One thread for each element covers {arranged(launch.extent, 'element')}.",
        "",
        "Memory belongs to",
        *(f"  the {memory.owner:<8}{memory.kind} ({memory.source}). {memory.sharing}" for memory in MEMORIES),
    ]
    return "\n".join(lines)


def warnings(launch: Launch, size: tuple[int, ...] | None = None) -> list[str]:
    return [*_shape_warnings(launch), *(_coverage_warnings(launch, size) if size else ())]


def _shape_warnings(launch: Launch) -> Iterator[str]:
    if launch.idle_lanes:
        share = launch.idle_lanes / (launch.warps * WARP_SIZE)
        yield (
            f"a block of {counted(launch.block_threads, 'thread')} leaves {counted(launch.idle_lanes, 'lane')} of its "
            f"last warp idle, which wastes {share:.0%} of the lanes; use a multiple of {WARP_SIZE}"
        )
    if launch.threads >= _MANY_THREADS:
        if launch.block_threads < _SMALLEST_FULL_BLOCK:
            yield "blocks this small cannot fill a multiprocessor, which holds 32 at most; try 128 or 256 threads"
        elif launch.blocks < _MANY_BLOCKS:
            yield f"{counted(launch.blocks, 'block')} can keep only that many multiprocessors busy; use smaller blocks"
    if launch.block[0] < _SECTOR_FLOATS and launch.block[0] < max(launch.block):
        yield f"a block is only {launch.block[0]} wide in x, which scatters a warp's accesses; make x its longest side"
    for axis, extent in zip(AXES, launch.extent, strict=True):
        if extent - 1 > INT32.maximum:
            yield f"the global index in {axis} reaches {extent - 1:,}, which overflows an int"


def _coverage_warnings(launch: Launch, size: tuple[int, ...]) -> Iterator[str]:
    elements = math.prod(size)
    is_short = any(wanted > extent for wanted, extent in zip(size, launch.extent, strict=False))
    if launch.threads < elements or (is_short and len(size) == launch.rank):
        yield f"the launch does not cover {arranged(size, 'element')}, unless each thread loops over several"
    elif launch.threads >= 2 * elements and launch.blocks > 1:
        yield f"{1 - elements / launch.threads:.0%} of the threads have no element to work on"
