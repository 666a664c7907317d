"""The reference interpreter, with all its checks, against Numba's CUDA simulator; and its memory on a million threads.

Needs Numba, and no GPU:  python benchmarks/interpreter.py
"""

from __future__ import annotations

import os
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import translator

cuda: Any = None
"""A global, since the simulator swaps it for its own while a kernel runs."""

BLOCK = 256
COMPARED_THREADS = 4096
MANY_THREADS = 1 << 20

CSHARP = """
using Cudafy;
static class Kernels
{
    [Cudafy]
    static void Add(GThread t, int[] a, int[] b, int[] c)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < c.Length) c[i] = a[i] + b[i];
    }

    [Cudafy]
    static void Reduce(GThread t, int[] a, int[] sums)
    {
        int[] cache = t.AllocateShared<int>("cache", 256);
        int x = t.threadIdx.x;
        cache[x] = a[t.blockIdx.x * t.blockDim.x + x];
        t.SyncThreads();
        for (int half = 128; half > 0; half /= 2)
        {
            if (x < half) cache[x] += cache[x + half];
            t.SyncThreads();
        }
        if (x == 0) sums[t.blockIdx.x] = cache[0];
    }
}
"""


def simulated_kernels() -> dict[str, Any]:
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    global cuda
    cuda = import_module("numba.cuda")

    def add(a: Any, b: Any, c: Any) -> None:
        i = cuda.grid(1)
        if i < c.size:
            c[i] = a[i] + b[i]

    def reduce(a: Any, sums: Any) -> None:
        cache = cuda.shared.array(BLOCK, np.int32)
        x = cuda.threadIdx.x
        cache[x] = a[cuda.grid(1)]
        cuda.syncthreads()
        half = BLOCK // 2
        while half > 0:
            if x < half:
                cache[x] += cache[x + half]
            cuda.syncthreads()
            half //= 2
        if x == 0:
            sums[cuda.blockIdx.x] = cache[0]

    return {"Add": cuda.jit(add), "Reduce": cuda.jit(reduce)}


def checked_launch(kernel: Any, name: str, threads: int) -> float:
    """The seconds that one launch takes."""
    a, b = np.random.default_rng(0).integers(-1000, 1000, (2, threads), np.int32)
    expected = a + b if name == "Add" else a.reshape(-1, BLOCK).sum(axis=1, dtype=np.int32)
    result = np.zeros_like(expected)
    start = time.perf_counter()
    kernel[threads // BLOCK, BLOCK](*((a, b) if name == "Add" else (a,)), result)
    seconds = time.perf_counter() - start
    np.testing.assert_array_equal(result, expected)
    return seconds


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.cs")
        path.write_text(CSHARP, encoding="utf-8")
        module = translator.load(path, backend="reference")
    print(
        f"| Kernel | Simulator, {COMPARED_THREADS:,} threads | Interpreter | Ratio | {MANY_THREADS:,} threads | Peak |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, simulated in simulated_kernels().items():
        theirs, ours = (checked_launch(kernel, name, COMPARED_THREADS) for kernel in (simulated, module[name]))
        large = checked_launch(module[name], name, MANY_THREADS)
        peak = peak_megabytes(partial(checked_launch, module[name], name, MANY_THREADS))
        print(
            f"| {name} | {theirs:.2f} s | {ours * 1e3:.1f} ms | {theirs / ours:,.0f}x | {large:.2f} s | {peak:.0f} MB |"
        )


if __name__ == "__main__":
    main()
