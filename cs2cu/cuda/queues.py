"""Streams and events. Without a GPU, all work is done at once, so there is nothing to order."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Self

from cs2cu.cuda.devices import cupy
from translator.run.backends.gpu.streams import DEFAULT_STREAM, PER_THREAD_STREAM, GivenStream, given_stream, working_on


class Stream(GivenStream):
    def __int__(self) -> int:
        return self.handle

    def synchronize(self) -> None:
        if cupy():
            self.in_cupy.synchronize()

    def add_callback(self, callback: Callable[[Self, int, Any], object], arg: Any = None) -> None:
        """Calls `callback(stream, status, arg)` when the work queued so far is done. It must not call CUDA."""

        def call(_: object, status: int, arg: Any) -> None:
            try:
                callback(self, status, arg)
            except Exception as error:  # On the driver's thread, nothing could catch it.
                warnings.warn(f"a stream's callback raised {error!r}", RuntimeWarning, stacklevel=1)

        if cupy():
            self.in_cupy.add_callback(call, arg)
        else:
            call(None, 0, arg)

    @contextmanager
    def auto_synchronize(self) -> Iterator[Self]:
        yield self
        self.synchronize()


class Event:
    def __init__(self, timing: bool = True) -> None:
        self._in_cupy = cupy().cuda.Event(disable_timing=not timing) if cupy() else None
        self._seconds = 0.0

    def record(self, stream: object = 0) -> None:
        self._seconds = time.perf_counter()
        with on_stream(stream):
            if self._in_cupy:
                self._in_cupy.record()

    def wait(self, stream: object = 0) -> None:
        """Makes the stream's later work wait for this event."""
        with on_stream(stream):
            if self._in_cupy:
                cupy().cuda.get_current_stream().wait_event(self._in_cupy)

    def query(self) -> bool:
        return bool(self._in_cupy.done) if self._in_cupy else True

    def synchronize(self) -> None:
        if self._in_cupy:
            self._in_cupy.synchronize()

    def elapsed_time(self, evtend: "Event") -> float:
        """In milliseconds."""
        if self._in_cupy:
            return float(cupy().cuda.get_elapsed_time(self._in_cupy, evtend._in_cupy))
        return 1000 * (evtend._seconds - self._seconds)


_has_streams = threading.Event()
"""Set once `stream` has been called. A stream's work may outlast the stream."""


def stream() -> Stream:
    if not cupy():
        return Stream(0)
    owner = cupy().cuda.Stream()
    _has_streams.set()
    return Stream(owner.ptr, owner, is_blocking=True)


def default_stream() -> Stream:
    return Stream(0)


def legacy_default_stream() -> Stream:
    return Stream(DEFAULT_STREAM)


def per_thread_default_stream() -> Stream:
    return Stream(PER_THREAD_STREAM)


def external_stream(ptr: int) -> Stream:
    return Stream(ptr)


def event(timing: bool = True) -> Event:
    return Event(timing)


def event_elapsed_time(evtstart: Event, evtend: Event) -> float:
    return evtstart.elapsed_time(evtend)


def on_stream(stream: object, *arrays: object) -> AbstractContextManager[Any]:
    """Makes a stream of any library CuPy's current one, for work that is ordered as a launch on these arrays is."""
    given = given_stream(stream)
    return working_on(given, arrays) if given and cupy() else nullcontext()


def order_streams() -> None:
    """Makes the later work of our streams wait for their earlier work, as anything on the default stream does."""
    if _has_streams.is_set():
        cupy().cuda.Event(disable_timing=True).record(cupy().cuda.Stream.null)
