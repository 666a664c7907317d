"""Orders a launch, which is queued on CuPy's current stream, against other libraries' work on the same arrays.

A stream is a number, as in DLPack and the CUDA array interface.
"""

from collections.abc import Collection

from translator.run.backends.gpu.device import import_cupy

DEFAULT_STREAM = 1
"""CUDA's legacy default stream. The libraries also call it 0, which both protocols forbid."""

HIDDEN_STREAM = -1
"""The stream of a library that has made ours wait through DLPack, which does not tell us its own."""


def current_stream() -> int:
    return int(import_cupy().cuda.get_current_stream().ptr) or DEFAULT_STREAM


def is_capturing() -> bool:
    """Whether launches are being recorded into a graph. Nothing runs then, and CUDA forbids waiting."""
    return bool(import_cupy().cuda.get_current_stream().is_capturing())


def wait_for(streams: Collection[int]) -> None:
    """Makes what we queue next wait for all that is queued on these streams."""
    for stream in _others(streams) - {HIDDEN_STREAM}:
        _order(stream, current_stream())


def hand_back(streams: Collection[int]) -> None:
    """Keeps the streams' owners from reading, changing or reusing the arrays before our queued work is done."""
    for stream in _others(streams):
        if stream == HIDDEN_STREAM:
            import_cupy().cuda.get_current_stream().synchronize()
        else:
            _order(current_stream(), stream)


def _others(streams: Collection[int]) -> set[int]:
    others = set(streams) - {current_stream()}
    return set() if others and is_capturing() else others


def _order(first: int, second: int) -> None:
    cuda = import_cupy().cuda
    event = cuda.Event(disable_timing=True)
    cuda.runtime.eventRecord(event.ptr, first)
    cuda.runtime.streamWaitEvent(second, event.ptr)
