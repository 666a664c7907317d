"""What one launch from Python costs on device arrays: cs2cu, Numba and a bare cupy.RawKernel, in one run.

Needs a GPU, CuPy and numba-cuda. The arrays are tiny, so the GPU keeps up and the host's time is what is measured.
"""

import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import cupy
import numpy as np

import cs2cu
import cs2cu.cuda

SAMPLE = Path(__file__).parents[1] / "samples" / "vector_add.cs"
BLOCKS, THREADS = 4, 256
LAUNCHES, ROUNDS = 2000, 9


def microseconds(launch: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        launch()
    cupy.cuda.Device().synchronize()
    return (time.perf_counter() - start) / LAUNCHES * 1e6


def main() -> None:
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 needs this name, which NumPy 2.5 dropped.
    from launch_cost_kernel import numba_add
    from numba import cuda

    warnings.filterwarnings("ignore", ".*Grid size")
    module = cs2cu.load(SAMPLE, backend="gpu")
    untyped = cs2cu.load(Path(__file__).with_name("launch_cost_kernel.py"), backend="gpu")
    raw = cupy.RawKernel(cs2cu.translate(SAMPLE).cuda, "Add")
    size = np.int32(BLOCKS * THREADS)
    a, b, c = (cupy.ones(size, np.float32) for _ in range(3))
    x, y, z = (cuda.to_device(array.get()) for array in (a, b, c))
    live = cs2cu.kernel(numba_add, backend="gpu")
    p, q, r = (cs2cu.cuda.to_device(array.get()) for array in (a, b, c))
    launches: dict[str, Callable[[], object]] = {
        "Numba, its own arrays": lambda: numba_add[BLOCKS, THREADS](x, y, z),
        "Numba, CuPy arrays": lambda: numba_add[BLOCKS, THREADS](a, b, c),
        "cs2cu, CuPy arrays": lambda: module["Add"][BLOCKS, THREADS](a, b, c),
        "cs2cu, Numba's arrays": lambda: module["Add"][BLOCKS, THREADS](x, y, z),
        "cs2cu, untyped Python": lambda: untyped["numba_add"][BLOCKS, THREADS](a, b, c),
        "cs2cu, live function": lambda: live[BLOCKS, THREADS](a, b, c),
        "cs2cu, its own arrays": lambda: live[BLOCKS, THREADS](p, q, r),
        "cupy.RawKernel": lambda: raw((BLOCKS,), (THREADS,), (a, size, b, size, c, size)),
    }
    for launch in launches.values():
        launch()
    rounds = [[microseconds(launch) for launch in launches.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    for name, median in zip(launches, medians, strict=True):
        print(f"{name:<24}{median:7.1f} us {median / medians[0]:6.2f}x Numba {median / medians[-1]:6.2f}x RawKernel")


if __name__ == "__main__":
    main()
