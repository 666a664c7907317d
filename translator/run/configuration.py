"""Checks what stands in a launch's brackets: `kernel[grid, block, stream, shared_bytes]`."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from translator.ir.device import Dim3
from translator.run.backends.gpu.streams import GivenStream, given_stream
from translator.support.errors import ArgumentError
from translator.support.shape import launch_shape

_FORALL_THREADS = 256
_MAX_SHARED_BYTES = 1 << 20
"""More than any GPU has. The driver knows the real limit."""


@dataclass(frozen=True, slots=True, eq=False)
class Configuration:
    """It is compared by identity, which makes it a quick key."""

    grid: Dim3
    """It may be empty."""
    block: Dim3
    stream: GivenStream | None
    shared_bytes: int


def configuration_of(given: tuple[Any, ...], max_block_threads: int | None) -> Configuration:
    grid, block, stream, shared = (*given, 0, 0)[:4]
    shared_bytes = _count("the shared memory's size in bytes", shared)
    if shared_bytes > _MAX_SHARED_BYTES:
        raise ArgumentError(f"no GPU has {shared_bytes} bytes of shared memory for a block")
    sizes = launch_shape(grid, block, max_block_threads, may_be_empty=True)
    return Configuration(*sizes, given_stream(stream), shared_bytes)


def is_constant(given: tuple[Any, ...]) -> bool:
    """Whether a configuration can be remembered. A list, or an array or a tensor with no axes, could change."""
    return _is_integers((*given[:2], *given[3:])) and all(stream.__hash__ for stream in given[2:3])


def _is_integers(size: object) -> bool:
    return all(map(_is_integers, size)) if isinstance(size, tuple) else isinstance(size, int | np.integer)


def one_thread_each(tasks: object, threads: object, max_block_threads: int | None) -> tuple[int, int]:
    """The grid and the block for `forall`. With `threads` 0, the block is our choice."""
    block = _count("the block's size", threads) or min(_FORALL_THREADS, max_block_threads or _FORALL_THREADS)
    return -(-_count("the number of tasks", tasks) // block), block


def _count(what: str, given: Any) -> int:
    if not hasattr(given, "__index__") or operator.index(given) < 0:
        raise ArgumentError(f"{what} must be an int, 0 or more, not {given!r}")
    return operator.index(given)
