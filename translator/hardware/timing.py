"""Times work on the current GPU."""

from __future__ import annotations

import statistics
from collections.abc import Callable

import cupy

_SAMPLES = 7
_SAMPLE_SECONDS = 0.003
_MOST_CALLS = 200


def seconds_per_call(action: Callable[[], object]) -> float:
    """The median, by CUDA events and after a warm-up, for an action that queues work on the current stream."""
    action()
    calls = 1 + min(int(_SAMPLE_SECONDS / _seconds(action, 1)), _MOST_CALLS)
    return statistics.median(_seconds(action, calls) for _ in range(_SAMPLES)) / calls


def _seconds(action: Callable[[], object], calls: int) -> float:
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    for _ in range(calls):
        action()
    end.record()
    end.synchronize()
    return max(float(cupy.cuda.get_elapsed_time(start, end)) / 1000, 1e-7)
