"""A schedule: every choice that goes into one tuned variant, as a value that can be compared and stored."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    name: str
    """The suffix of the variant's name."""
    tile: tuple[int, int]
    """How many points a thread takes along the hardware's x and y."""
    block: tuple[int, int]
    least_threads: int
    """For each multiprocessor. With fewer the device would idle, and a finer variant does better."""
    is_packed: bool = False
    """A thread's points are neighbours along x, and share wide accesses. Otherwise they lie a block's width apart."""
    order: tuple[int, ...] = ()
    """The numbers of the space's axes, in the order of the hardware's x, y and z."""
    combines_atomics: bool = False
    unrolls_strides: bool = False
