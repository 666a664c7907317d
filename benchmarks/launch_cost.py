"""What one launch from Python costs on device arrays, against a bare cupy.RawKernel with the same arguments.

Needs a GPU, CuPy, PyTorch and numba-cuda. The arrays are tiny, so the GPU keeps up and the host's time is measured.
The bare launch runs the plain kernel of the same translation, and is given lengths that were converted beforehand.
"""

import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import chain, count, cycle
from pathlib import Path
from typing import Any, NamedTuple

import cupy
import numpy as np

import cs2cu
import cs2cu.cuda

SAMPLE = Path(__file__).parents[1] / "samples" / "vector_add.cs"
KERNELS = Path(__file__).with_name("launch_cost_kernel.py")
STRUCT = Path(__file__).with_name("launch_cost_struct.cs")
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
    torchs = cupy.cuda.Stream.from_external(cs2cu.cuda.external_stream(torch.cuda.current_stream().cuda_stream))

    def bare() -> None:
        raw(GRID, BLOCK, (a, n, b, n, c, n))

    def bare_on_stream() -> None:
        raw(GRID, BLOCK, (a, n, b, n, c, n), stream=stream)

    def bare_in_order() -> None:
        stream.wait_event(current.record())
        raw(GRID, BLOCK, (a, n, b, n, c, n), stream=stream)
        current.wait_event(stream.record())

    def bare_on_tensors() -> None:
        raw(GRID, BLOCK, (t.data_ptr(), n, u.data_ptr(), n, v.data_ptr(), n), stream=torchs)

    def bare_finding_stream() -> None:
        found = cupy.cuda.Stream.from_external(cs2cu.cuda.external_stream(torch.cuda.current_stream().cuda_stream))
        raw(GRID, BLOCK, (t.data_ptr(), n, u.data_ptr(), n, v.data_ptr(), n), stream=found)

    def on_tensors() -> None:
        live[BLOCKS, THREADS](t, u, v)

    def apart() -> None:
        live[BLOCKS, THREADS, stream](a, b, c)

    yield Case("C#", lambda: add[BLOCKS, THREADS](a, b, c), bare)
    yield Case("Python with no signature", lambda: untyped[BLOCKS, THREADS](a, b, c), bare)
    yield Case("A live function", lambda: live[BLOCKS, THREADS](a, b, c), bare)
    yield Case("forall", lambda: live.forall(threads)(a, b, c), bare)
    yield Case("cs2cu's arrays", lambda: live[BLOCKS, THREADS](p, q, r), bare)
    yield Case("Numba's arrays", lambda: live[BLOCKS, THREADS](x, y, z), bare)
    yield Case("Tensors, bare on CuPy's arrays", on_tensors, bare)
    yield Case("Tensors, bare on a known stream", on_tensors, bare_on_tensors)
    yield Case("Tensors, bare finds the stream", on_tensors, bare_finding_stream)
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


def structs() -> Iterator[Case]:
    """The launch is large enough to get the variant for its radius. The bare one's struct is packed beforehand."""
    module, length, gains = cs2cu.load(STRUCT, backend="gpu"), 1 << 17, count(0.5)
    kernel, raw, blocks = module["WindowSum"], bare_kernel(module["WindowSum"]), length // THREADS
    a, b = (cupy.zeros(length, np.float32) for _ in range(2))
    packed = np.array([(length, 2, 0.5)], module.dtype("Window"))
    n, grid, record, fields = np.int32(length), (blocks,), packed[0], {"Length": length, "Radius": 2, "Gain": 0.5}

    def bare() -> None:
        raw(grid, BLOCK, (a, n, b, n, packed))

    yield Case("A struct as a tuple", lambda: kernel[blocks, THREADS](a, b, (length, 2, 0.5)), bare)
    yield Case("A struct as a dict", lambda: kernel[blocks, THREADS](a, b, fields), bare)
    yield Case("A struct as a NumPy record", lambda: kernel[blocks, THREADS](a, b, record), bare)
    yield Case("A struct that keeps changing", lambda: kernel[blocks, THREADS](a, b, (length, 2, next(gains))), bare)


def tuples_and_none(kernels: Any) -> Iterator[Case]:
    """The bare launch is given a tuple's items one by one."""
    mix, tuples, turn = (cs2cu.kernel(each, backend="gpu") for each in (kernels.mix, kernels.mix_tuples, kernels.turn))
    a, b = (cupy.zeros(LENGTH, np.float32) for _ in range(2))
    x, y = (cupy.zeros(LENGTH, np.complex128) for _ in range(2))
    n, raw_mix, raw_turn = LENGTH, bare_kernel(mix, a, b, 0.5, 1), bare_kernel(turn, x, y, 1j, None)
    yield Case(
        "Tuples of arrays and numbers",
        lambda: tuples[BLOCKS, THREADS]((a, b), (0.5, 1)),
        lambda: raw_mix(GRID, BLOCK, (a, n, b, n, 0.5, 1)),
    )
    yield Case(
        "A complex number and None",
        lambda: turn[BLOCKS, THREADS](x, y, 1j, None),
        lambda: raw_turn(GRID, BLOCK, (x, n, y, n, 1j, 0)),
    )


def microseconds(launch: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        launch()
    cupy.cuda.Device().synchronize()
    return (time.perf_counter() - start) / LAUNCHES * 1e6


def main() -> None:
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 needs this name, which NumPy 2.5 dropped.
    import launch_cost_kernel as kernels

    warnings.filterwarnings("ignore", ".*Grid size")
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), "with CuPy", cupy.__version__)
    print(f"{'':<32}{'us':>7}{'bare us':>9}{'ratio':>7}")
    for name, *launches in chain(vector_adds(kernels), other_arguments(kernels), structs(), tuples_and_none(kernels)):
        warm_up_and_rounds = [[microseconds(launch) for launch in launches] for _ in range(1 + ROUNDS)]
        own, bare = map(statistics.median, zip(*warm_up_and_rounds[1:], strict=True))
        print(f"{name:<32}{own:7.2f}{bare:9.2f}{own / bare:7.2f}", flush=True)


if __name__ == "__main__":
    main()
