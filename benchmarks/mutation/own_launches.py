"""Launches, as in `launches.py`, for the kernels in this folder, which were written only to be mutated."""

from __future__ import annotations

from collections.abc import Iterator

from launches import FEW, LINE, PLANE, H, K, Launch, N, W, doubles, floats, integers, octets


def own_launches() -> list[Launch]:
    return [*_csharp(), *_python()]


def _csharp() -> Iterator[Launch]:
    f, i, blocks = floats, integers, ((18,), (64,))
    for kernel, shape, arguments in (
        ("FlipRows", PLANE, (i(W * H), i(W * H) // 2, W, H)),
        ("Crop", PLANE, (f(H + 3, W + 5), f(H, W), 3, 5)),
        ("WaveStep", PLANE, (f(W * W) / 2, f(W * W), f(W * W), W, 0.2)),
        ("EllMultiply", FEW, (f(5 * W), i(5 * W, high=K), f(K), f(W), W, 5)),
        ("MarkRuns", LINE, (i(N, high=3), i(N), i(1))),
        ("ArgMin", blocks, (f(N), i(18), N)),
        ("Springs", LINE, (f(3 * K), i(2 * N, high=K), f(N), N)),
        ("Thomas", FEW, (f(W, K), f(W, K) + 3, f(W, K) / 2, W, K)),
        ("ShortestVia", PLANE, (i(W * W), i(W * W), W, 7)),
        ("Interleave", FEW, (i(N, dtype="i2"), i(N, high=99, dtype="i2"), i(2 * N, dtype="i2"), N)),
        ("TiledMatVec", FEW, (f(W * 150), f(150), f(W), W, 150)),
        ("Remap", LINE, (octets(N), octets(256), N)),
        ("Downsample", PLANE, (f(2 * H, 2 * W), f(H, W))),
        ("CountNeighbours", FEW, (f(W), f(W) ** 2, i(W), W, 0.3)),
        ("BlurColumns", PLANE, (f(W * H), f(5), f(W * H), W, H)),
        ("Returns", LINE, (doubles(N), doubles(N - 1), N)),
    ):
        yield Launch("benchmarks/mutation/own_kernels.cs", kernel, shape, arguments)


def _python() -> Iterator[Launch]:
    f, i = floats, integers
    for kernel, shape, arguments in (
        ("gradient", PLANE, (f(H, W), f(H, W, 2))),
        ("haversine", LINE, (f(N, 2), f(N, 2) ** 2, f(N))),
        ("group_sums", FEW, (i(N, high=K), i(N), i(K), i(K))),
        ("rolling_max", LINE, (f(N), f(N), i(1, high=6)[0])),
        ("row_norms", ((5,), (64,)), (f(5, 150), f(5))),
        ("outer", PLANE, (f(H), f(W), f(H, W))),
        ("luminance", PLANE, (f(H, W, 3), f(H, W))),
        ("smooth_series", FEW, (f(W, K), f(W, K) / 2, f(1)[0])),
    ):
        yield Launch("benchmarks/mutation/own_kernels.py", kernel, shape, arguments)
