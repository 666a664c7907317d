"""What one launch from Python costs on device arrays, against a bare cupy.RawKernel with the same arguments.

Needs a GPU, CuPy, PyTorch and numba-cuda. The arrays are tiny, so the GPU keeps up and the host's time is measured.
The bare launch runs the plain kernel of the same translation, and is given lengths that were converted beforehand.
"""

import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import count, cycle
from pathlib import Path
from typing import Any, NamedTuple

import cupy
import numpy as np

import cs2cu
import cs2cu.cuda

SAMPLE = Path(__file__).parents[1] / "samples" / "vector_add.cs"
KERNELS = Path(__file__).with_name("launch_cost_kernel.py")
BLOCKS, THREADS = 4, 256
GRID, BLOCK = (BLOCKS,), (THREADS,)
LENGTH = np.int32(BLOCKS * THREADS)
LAUNCHES, ROUNDS = 1000, 15


class Case(NamedTuple):
    name: str
    launch: Callable[[], object]
    bare: Callable[[], object]


def bare_kernel(kernel: Any, *arguments: object) -> Any:
    typed = kernel.specialized(arguments)
    return cupy.RawKernel(typed.translation.cuda, typed.translation.emitted.symbols[typed.function])


def vector_adds(kernels: Any) -> Iterator[Case]:
    import torch
    from numba import cuda

    a, b, c = (cupy.ones(LENGTH, np.float32) for _ in range(3))
    x, y, z = (cuda.to_device(array.get()) for array in (a, b, c))
    p, q, r = (cs2cu.cuda.to_device(array.get()) for array in (a, b, c))
    t, u, v = (torch.ones(int(LENGTH), device="cuda") for _ in range(3))
    add, untyped = cs2cu.load(SAMPLE, backend="gpu")["Add"], cs2cu.load(KERNELS, backend="gpu")["numba_add"]
    numbas, live = kernels.numba_add, cs2cu.kernel(kernels.numba_add, backend="gpu")
    raw, n, threads = bare_kernel(add), LENGTH, int(LENGTH)
    own_stream, stream, current = cs2cu.cuda.stream(), cupy.cuda.Stream(), cupy.cuda.get_current_stream()

    def bare() -> None:
        raw(GRID, BLOCK, (a, n, b, n, c, n))

    def bare_on_stream() -> None:
        raw(GRID, BLOCK, (a, n, b, n, c, n), stream=stream)

    def bare_in_order() -> None:
        stream.wait_event(current.record())
        raw(GRID, BLOCK, (a, n, b, n, c, n), stream=stream)
        current.wait_event(stream.record())

    def apart() -> None:
        live[BLOCKS, THREADS, stream](a, b, c)

    yield Case("C#", lambda: add[BLOCKS, THREADS](a, b, c), bare)
    yield Case("Python with no signature", lambda: untyped[BLOCKS, THREADS](a, b, c), bare)
    yield Case("A live function", lambda: live[BLOCKS, THREADS](a, b, c), bare)
    yield Case("forall", lambda: live.forall(threads)(a, b, c), bare)
    yield Case("cs2cu's arrays", lambda: live[BLOCKS, THREADS](p, q, r), bare)
    yield Case("Numba's arrays", lambda: live[BLOCKS, THREADS](x, y, z), bare)
    yield Case("PyTorch's tensors", lambda: live[BLOCKS, THREADS](t, u, v), bare)
    yield Case("cs2cu's arrays and stream", lambda: live[BLOCKS, THREADS, own_stream](p, q, r), bare_on_stream)
    yield Case(
        "CuPy's current stream, named",
        lambda: live[BLOCKS, THREADS, current](a, b, c),
        lambda: raw(GRID, BLOCK, (a, n, b, n, c, n), stream=current),
    )
    yield Case("Another stream, bare unordered", apart, bare_on_stream)
    yield Case("Another stream, bare ordered", apart, bare_in_order)
    yield Case("Numba itself, its own arrays", lambda: numbas[BLOCKS, THREADS](x, y, z), bare)
    yield Case("Numba itself, CuPy's arrays", lambda: numbas[BLOCKS, THREADS](a, b, c), bare)


def other_arguments(kernels: Any) -> Iterator[Case]:
    mix, first, product = (cs2cu.kernel(each, backend="gpu") for each in (kernels.mix, kernels.first, kernels.product))
    a, b = (cupy.zeros(LENGTH, np.float32) for _ in range(2))
    x, y, z = (cupy.ones((4, 4), np.float32) for _ in range(3))
    n, side = LENGTH, np.int32(4)
    raw_mix, raw_first = bare_kernel(mix, a, b, 0.5, 1), bare_kernel(first, a, b, 1)
    raw_product = bare_kernel(product, x, y, z)
    steps, pairs, sizes = count(), cycle([(a, b), (b, a)]), cycle(range(1, int(n)))
    rows = cycle(list(cupy.zeros((4096, n), np.float32)))

    def swapped() -> None:
        source, target = next(pairs)
        mix[BLOCKS, THREADS](source, target, 0.5, next(steps))

    def bare_swapped() -> None:
        source, target = next(pairs)
        raw_mix(GRID, BLOCK, (source, n, target, n, 0.5, next(steps)))

    yield Case(
        "2-D arrays",
        lambda: product[(1, 1), (4, 4)](x, y, z),
        lambda: raw_product((1, 1), (4, 4), (x, side, side, y, side, side, z, side, side)),
    )
    yield Case(
        "A float and an int",
        lambda: mix[BLOCKS, THREADS](a, b, 0.5, 1),
        lambda: raw_mix(GRID, BLOCK, (a, n, b, n, 0.5, 1)),
    )
    yield Case("Swapped arrays, a changing int", swapped, bare_swapped)
    yield Case(
        "A bound with 1,023 values",
        lambda: first[BLOCKS, THREADS](a, b, next(sizes)),
        lambda: raw_first(GRID, BLOCK, (a, n, b, n, next(sizes))),
    )
    yield Case(
        "4,096 arrays in turn",
        lambda: mix[BLOCKS, THREADS](a, next(rows), 0.5, 1),
        lambda: raw_mix(GRID, BLOCK, (a, n, next(rows), n, 0.5, 1)),
    )


def microseconds(launch: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        launch()
    cupy.cuda.Device().synchronize()
    return (time.perf_counter() - start) / LAUNCHES * 1e6


def main() -> None:
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 needs this name, which NumPy 2.5 dropped.
    import launch_cost_kernel

    warnings.filterwarnings("ignore", ".*Grid size")
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), "with CuPy", cupy.__version__)
    print(f"{'':<32}{'us':>7}{'bare us':>9}{'ratio':>7}")
    for name, *launches in [*vector_adds(launch_cost_kernel), *other_arguments(launch_cost_kernel)]:
        warm_up_and_rounds = [[microseconds(launch) for launch in launches] for _ in range(1 + ROUNDS)]
        own, bare = map(statistics.median, zip(*warm_up_and_rounds[1:], strict=True))
        print(f"{name:<32}{own:7.2f}{bare:9.2f}{own / bare:7.2f}", flush=True)


if __name__ == "__main__":
    main()
