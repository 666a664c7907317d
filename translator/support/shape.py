"""Checks the grid and the block that a user gives for a launch."""

import math
import operator
from typing import Any

from translator.ir.device import MAX_BLOCK, MAX_BLOCK_THREADS, MAX_GRID, Dim3
from translator.support.errors import ArgumentError


def launch_shape(
    grid: object, block: object, max_threads: int | None = None, *, may_be_empty: bool = False
) -> tuple[Dim3, Dim3]:
    """Pads a grid and a block to three axes, and refuses what no GPU can launch."""
    sizes = _dim3("grid", grid, 0 if may_be_empty else 1, MAX_GRID), _dim3("block", block, 1, MAX_BLOCK)
    threads, limit = math.prod(sizes[1]), max_threads or MAX_BLOCK_THREADS
    if threads > limit:
        raise ArgumentError(f"block {block} has {threads} threads, but at most {limit} fit in a block")
    return sizes


def _dim3(name: str, given: Any, least: int, limits: Dim3) -> Dim3:
    try:
        sizes = [operator.index(size) for size in (given if isinstance(given, tuple | list) else (given,))]
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3:
        raise ArgumentError(f"{name} must be an int or a tuple of one to three ints, not {given!r}")
    x, y, z = [*sizes, 1, 1][:3]
    for axis, size, limit in zip("xyz", (x, y, z), limits, strict=True):
        if not least <= size <= limit:
            raise ArgumentError(f"{name}.{axis} is {size}, but must be from {least} to {limit}")
    return x, y, z
