"""Orders a launch, which is queued on CuPy's current stream, against other libraries' work on the same arrays.

A stream is a number, as in DLPack and the CUDA array interface.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np

from translator.run.arguments import tensors
from translator.run.arguments.resident import Resident
from translator.run.backends.gpu.device import import_cupy
from translator.support.errors import ArgumentError

DEFAULT_STREAM = 1
"""CUDA's legacy default stream. The libraries also call it 0, which both protocols forbid."""

PER_THREAD_STREAM = 2

HIDDEN_STREAM = -1
"""The stream of a library that has made ours wait through DLPack, which does not tell us its own."""


class GivenStream:
    """A stream that the user named, of any library. `owner` keeps it alive."""

    def __init__(self, handle: int, owner: object = None, *, is_blocking: bool = False) -> None:
        self.handle, self._owner = handle, owner
        self.is_blocking = is_blocking or handle <= PER_THREAD_STREAM
        """Whether CUDA is known to order it with the default stream. It does not order those of PyTorch."""

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle

    @cached_property
    def in_cupy(self) -> Any:
        return import_cupy().cuda.Stream.from_external(self)


def given_stream(stream: Any) -> GivenStream | None:
    """None and 0 stand for the current stream. Older versions of PyTorch lack the stream protocol."""
    if stream is None or (isinstance(stream, int) and stream == 0):
        return None
    if isinstance(stream, GivenStream):
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return GivenStream(int(stream.__cuda_stream__()[1]), stream)
    if hasattr(stream, "cuda_stream"):
        return GivenStream(int(stream.cuda_stream), stream)
    raise ArgumentError(f"a stream is 0, or one of cs2cu.cuda, CuPy, PyTorch or Numba, not {stream!r}")


@contextmanager
def working_on(stream: GivenStream, arguments: Collection[object]) -> Iterator[None]:
    """Makes the stream current. A CuPy array belongs to the stream that was current, so the two are then ordered.

    So does the memory of a `Resident`, which CuPy's pool hands out again as soon as the array is dropped.
    """
    plain = Number, np.generic, np.ndarray, *([Resident] if stream.is_blocking else [])
    may_be_cupys = not all(isinstance(each, plain) or tensors.is_tensor(each) for each in arguments)
    before = [current_stream()] if may_be_cupys else []
    with stream.in_cupy:
        wait_for(before)
        yield
        hand_back(before)


def current_stream() -> int:
    return int(import_cupy().cuda.get_current_stream().ptr) or DEFAULT_STREAM


def is_capturing() -> bool:
    """Whether launches are being recorded into a graph. Nothing runs then, and CUDA forbids waiting."""
    return bool(import_cupy().cuda.get_current_stream().is_capturing())


def wait_for(streams: Collection[int]) -> None:
    """Makes what we queue next wait for all that is queued on these streams."""
    for stream in _others(streams) - {HIDDEN_STREAM}:
        order(stream, current_stream())


def hand_back(streams: Collection[int]) -> None:
    """Keeps the streams' owners from reading, changing or reusing the arrays before our queued work is done."""
    for stream in _others(streams):
        if stream == HIDDEN_STREAM:
            import_cupy().cuda.get_current_stream().synchronize()
        else:
            order(current_stream(), stream)


def _others(streams: Collection[int]) -> set[int]:
    others = set(streams) - {current_stream()} if streams else set()
    return set() if others and is_capturing() else others


def order(first: int, second: int) -> None:
    """Makes the second stream's later work wait for what is queued on the first."""
    cuda = import_cupy().cuda
    event = cuda.Event(disable_timing=True)
    cuda.runtime.eventRecord(event.ptr, first)
    cuda.runtime.streamWaitEvent(second, event.ptr)
