"""Times work on the current GPU."""

import statistics
from collections.abc import Callable
from functools import cache
from typing import Any

import cupy

_SAMPLES = 7
_SAMPLE_SECONDS = 0.003
_MOST_CALLS = 200
_CYCLES_TO_QUEUE_A_CALL = 100_000
_SPIN = """
extern "C" __global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {}
}
"""


def seconds_per_call(action: Callable[[], object]) -> float:
    """Returns the median time of an action that queues GPU work, measured with CUDA events after a warm-up."""
    action()
    calls = 1 + min(int(_SAMPLE_SECONDS / _seconds(action, 1)), _MOST_CALLS)
    return statistics.median(_seconds(action, calls) for _ in range(_SAMPLES)) / calls


@cache
def _spinner() -> Any:
    """Keeps the GPU busy while the host queues the calls, so that the cost of queueing is not timed."""
    return cupy.RawKernel(_SPIN, "spin")


def _seconds(action: Callable[[], object], calls: int) -> float:
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    _spinner()((1,), (1,), (cupy.int64(_CYCLES_TO_QUEUE_A_CALL * calls),))
    start.record()
    for _ in range(calls):
        action()
    end.record()
    end.synchronize()
    return max(float(cupy.cuda.get_elapsed_time(start, end)) / 1000, 1e-7)
