"""The n-body demo's force kernel against a hand-written tiled one, on the GPU: `python benchmarks/nbody_speed.py`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import translator
from translator.run.backends.gpu.device import import_cupy
from translator.tools.hardware.properties import query_device
from translator.tools.hardware.timing import seconds_per_call

HERE = Path(__file__).parent
BODIES = 65536
BLOCK = 256
UNROLLINGS = (8, 32, 256)
TIME, SOFTENING = np.float32(0.02), np.float32(0.1)


def main() -> None:
    cupy = import_cupy()
    bodies = cupy.asarray(np.random.default_rng(1).random((BODIES, 4), np.float32))
    grid = BODIES // BLOCK

    def hand_written(unrolling: int) -> Callable[[Any], None]:
        source = f"constexpr int UNROLL = {unrolling};\n" + (HERE / "nbody_tiled.cu").read_text(encoding="utf-8")
        kernel = cupy.RawKernel(source, "kick")
        return lambda velocities: kernel((grid,), (BLOCK,), (bodies, velocities, np.int32(BODIES), TIME, SOFTENING))

    def translated(optimize: bool) -> Callable[[Any], None]:
        module = translator.load(HERE.parent / "samples" / "demos" / "gravity.cs", backend="gpu", optimize=optimize)
        return lambda velocities: module["Kick"][grid, BLOCK](bodies, 0, velocities, TIME, SOFTENING)

    def measure(kick: Callable[[Any], None]) -> tuple[Any, float]:
        velocities = cupy.zeros((BODIES, 3), np.float32)
        kick(velocities)
        return velocities.get(), seconds_per_call(lambda: kick(velocities))

    results = {f"by hand, unrolled {count} times": measure(hand_written(count)) for count in UNROLLINGS}
    expected, best = min(results.values(), key=lambda result: result[1])
    results |= {"cs2cu, plain": measure(translated(False)), "cs2cu, tuned": measure(translated(True))}

    print(f"{query_device(0).name}, {BODIES:,} bodies\n")
    print("| Kernel | ms | Billion interactions a second | Against the best by hand |\n|---|---:|---:|---:|")
    for name, (velocities, seconds) in results.items():
        np.testing.assert_allclose(velocities, expected, atol=1e-5 * np.abs(expected).max())
        print(f"| {name} | {seconds * 1e3:.3f} | {BODIES**2 / seconds / 1e9:,.0f} | {best / seconds:.2f}x |")


if __name__ == "__main__":
    main()
