"""Times launches on the current GPU by CUDA events, leaving out what the host spends on queueing them."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

Launch = Callable[[], Any]

SAMPLES = 9
SAMPLE_MILLISECONDS = 3
MOST_CALLS = 40
# The delay for each call of a sample, in the GPU's clock cycles.
SHORTEST_DELAY, LONGEST_DELAY = 62_500, 500_000
SPIN = """
extern "C" __global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {}
}
"""


class Timing(NamedTuple):
    ms: float
    """Milliseconds for one launch, in the median sample."""
    spread: float
    """The range of the samples, as a share of the median."""


def time_launches(launches: Sequence[Launch]) -> Timing:
    """Takes the launches in turn. They should do the same work, each on its own copy of the arguments."""
    turns, delay = cycle(launches), SHORTEST_DELAY

    def sample(calls: int) -> float:
        nonlocal delay
        while True:
            milliseconds, was_queued_in_time = _time_behind_delay(list(islice(turns, calls)), delay * calls)
            # No delay is long enough for a call that waits for the GPU.
            if was_queued_in_time or delay >= LONGEST_DELAY:
                return milliseconds / calls
            delay *= 2

    _time_behind_delay(list(islice(turns, len(launches))), 0)  # The warm-up.
    calls = min(math.ceil(SAMPLE_MILLISECONDS / sample(2)), MOST_CALLS)
    samples = [sample(calls) for _ in range(SAMPLES)]
    median = statistics.median(samples)
    return Timing(median, (max(samples) - min(samples)) / median)


@cache
def copy_rate() -> float:
    """Bytes read and written in a second by a copy of 512 MiB within the GPU."""
    import cupy
    from cupy.cuda import runtime

    source = cupy.asarray(np.tile(np.random.default_rng(1).random(1 << 20, dtype="f4"), 1 << 7))
    target = cupy.empty_like(source)
    ends, stream = (target.data.ptr, source.data.ptr), cupy.cuda.get_current_stream().ptr
    copy = partial(runtime.memcpyAsync, *ends, source.nbytes, runtime.memcpyDeviceToDevice, stream)
    return 2 * source.nbytes / time_launches([copy]).ms * 1000


def _time_behind_delay(launches: Sequence[Launch], cycles: int) -> tuple[float, bool]:
    """The milliseconds that the launches take together, and whether all were queued before the first could start."""
    import cupy

    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    _spin_kernel()((1,), (1,), (np.int64(cycles),))
    start.record()
    for launch in launches:
        launch()
    end.record()
    was_queued_in_time = not start.done
    end.synchronize()
    return cupy.cuda.get_elapsed_time(start, end), was_queued_in_time


@cache
def _spin_kernel() -> Any:
    import cupy

    return cupy.RawKernel(SPIN, "spin")
