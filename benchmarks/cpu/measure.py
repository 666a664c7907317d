"""Times one contender on every case, checks its results, and prints the times as JSON. `run.py` starts this."""

import ctypes
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).parent
SECONDS_FOR_A_CASE, FEWEST_RUNS = 0.5, 3
CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


class Case(NamedTuple):
    kernel: str
    label: str
    grid: int | tuple[int, int]
    block: int | tuple[int, int]
    arrays: list[np.ndarray]
    """The last one is the output."""
    expected: np.ndarray


def cases() -> Iterator[Case]:
    def numbers(*shape: int) -> np.ndarray:
        """Small whole numbers, so that every order of addition gives the same sum."""
        return np.random.default_rng(shape).integers(0, 100, shape).astype(np.float32)

    for side in (1024, 4096):
        count = side * side
        a, b = numbers(count), numbers(count)[::-1].copy()
        yield Case("Add", f"Element-wise, {count >> 20}M", count // 256, 256, [a, b, np.zeros_like(a)], a + b)
    for side in (1024, 4096):
        u = numbers(side, side)
        means = np.pad((u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4, 1)
        yield Case("Stencil", f"Stencil, {side}²", (side // 16, side // 16), (16, 16), [u, np.zeros_like(u)], means)
    a = numbers(1 << 20)
    sums = a.reshape(-1, 256).sum(axis=1)
    yield Case("Reduce", "Block reduction, 1M", sums.size, 256, [a, np.zeros_like(sums)], sums)


def with_cs2cu() -> Callable[[Case], Callable[[], object]]:
    import translator

    # A checkout keeps its templates beside the package. A baseline would otherwise get those of the installed version.
    translator.__path__.append(str(Path(translator.__file__).parents[1]))
    module = translator.load(HERE / "kernels.cs", backend="cpu")
    return lambda case: partial(module[case.kernel][case.grid, case.block], *case.arrays)


def with_gcc() -> Callable[[Case], Callable[[], object]]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["gcc", "-O3", "-shared", "-fPIC", HERE / "plain.c", "-o", f"{folder}/plain.so"], check=True)
        library = ctypes.CDLL(f"{folder}/plain.so")
    return lambda case: partial(library[case.kernel], *[each.ctypes for each in case.arrays], len(case.arrays[0]))


def with_numba() -> Callable[[Case], Callable[[], object]]:
    import numba_kernels

    return lambda case: partial(getattr(numba_kernels, case.kernel), *case.arrays)


def median_seconds(run: Callable[[], object], clock: Callable[[], float]) -> float:
    times: list[float] = []
    while len(times) < FEWEST_RUNS or sum(times) < SECONDS_FOR_A_CASE:
        start = clock()
        run()
        times.append(clock() - start)
    return float(np.median(times))


def main(contender: str, clock: str) -> None:
    prepare = {"cs2cu": with_cs2cu, "gcc": with_gcc, "numba": with_numba}[contender]()
    seconds = {}
    for case in cases():
        run = prepare(case)
        run()
        np.testing.assert_array_equal(case.arrays[-1], case.expected, f"{contender}: {case.label}")
        seconds[case.label] = median_seconds(run, CLOCKS[clock])
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
