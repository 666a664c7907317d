"""Launches, as in `launches.py`, for the optimiser's suites in `benchmarks/families/`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from launches import FEW, LINE, PLANE, H, K, Launch, N, W, doubles, floats, integers, octets, offsets, records
from numpy import float32


def suite_launches() -> list[Launch]:
    return [*_families(), *_everyday(), *_variations()]


def _variations() -> Iterator[Launch]:
    f, d, path = floats, doubles, "benchmarks/families/suites/variations.cs"
    points, starts = records(W, [("X", "f4"), ("Y", "f4"), ("Z", "f4")]), offsets(W)
    strided = f(2 * 3 * 11 * 11), f(2 * 3 * 9), f(100), 100, 3, 2, 11, 5, 3, 2
    channels_last = f(7 * 9 * 3), f(9 * 3 * 5), f(7 * 9 * 5), 7, 9, 3, 5, 3
    for kernel, shape, arguments in (
        ("BatchedProduct", LINE, (d(2 * 7 * 22), d(2 * 7 * 25), d(N), 2, 22, 25, 7)),
        ("RowProduct", FEW, (f(W, 7), f(7, 9), f(W, 9))),
        ("Distances", PLANE, (f(W, 5), f(H, 5), f(W, H))),
        ("RowArgMax", FEW, (d(300, 7), integers(300))),
        ("ColumnRanges", FEW, (integers(K * W), integers(W), K, W)),
        ("LayerNorm", FEW, (f(W, K), f(K), f(K), f(W, K))),
        ("RunningSums", FEW, (f(W * K), f(W * K), W, K)),
        ("SwapOuterAxes", ((3, 3, 5), (16, 16)), (d(5, H, W), d(W, H, 5))),
        ("BoxMean", PLANE, (octets(W * H), octets(W * H), W, H)),
        ("StridedLayer", FEW, strided),
        ("Potential", FEW, (points, f(W), f(W))),
        ("ClusterSums", FEW, (f(W * 5), integers(W, high=7), f(7 * 5), 5)),
        ("BlockMaxima", ((3,), (512,)), (integers(N, high=10**6), integers(3), N)),
        ("SharedSmooth", LINE, (f(N), f(N), N)),
        ("Normalise", FEW, (points,)),
        ("PullRanks", FEW, (starts, integers(starts[-1], high=W), d(W), d(W))),
        ("ScalePieces", FEW, (d(N), 1.5)),
        ("InvertRows", FEW, (octets(W, K), octets(W, K))),
        ("WideTiles", ((2, 2), (32, 32)), (d(H, 75), d(75, W), d(H, W))),
        ("Filter", LINE, (f(N), f(K), f(N))),
        ("ChannelsLastLayer", ((2, 3, 2), (4, 4, 4)), channels_last),
        ("NearestCode", FEW, (f(W, 5), f(7, 5), integers(W))),
        ("AddRowProducts", FEW, (f(W, 7), f(7, 9), f(W, 9))),
        ("LowerProduct", PLANE, (f(H, H), f(H, W), f(H, W))),
        ("IntegrateRows", FEW, (integers(W, K),)),
        ("CountBright", FEW, (octets(N), integers(1))),
    ):
        yield Launch(path, kernel, shape, arguments)


def _everyday() -> Iterator[Launch]:
    f, d, i, box, starts = floats, doubles, integers, ((3, 2, 2), (4, 4, 4)), offsets(W)
    point, links = [("X", "f4"), ("Y", "f4"), ("Z", "f4")], i(starts[-1], high=W)
    triangles = records(N, [("A", point), ("B", point), ("C", point)])
    down = f(2 * 9 * 9 * 3), f(9 * 3 * 2), f(2), f(100), 9, 5, 3, 2, 3, 2
    for kernel, shape, arguments in (
        ("CrossProducts", PLANE, (d(K, H), d(K, W), d(H, W))),
        ("CosineScores", FEW, (f(W * K), f(K), f(W), K)),
        ("ChannelPeaks", FEW, (i(K * W, dtype="i2"), K, W, i(W, dtype="i2"), i(W))),
        ("RotateClockwise", PLANE, (i(H, W), i(W, H))),
        ("HeatStep", box, (d(9 * 7 * 5), d(9 * 7 * 5), 9, 7, 5, 0.1)),
        ("DownConv", FEW, down),
        ("Gravity", FEW, (records(W, [*point, ("Mass", "f4")]), f(W), f(W), f(W), W)),
        ("LayerNorm", FEW, (f(W, K), f(K), f(K), f(W, K), 0.001)),
        ("TallySales", FEW, (i(N, high=K), i(N, high=9) - 2, N, i(K), i(K))),
        ("SquaredError", ((2,), (512,)), (f(3 * N), f(3 * N) / 2, f(2))),
        ("BlendOverlay", LINE, (octets(4 * N) // 2, octets(4 * N), N)),
        ("FacetNormals", LINE, (triangles, records(N, [("Normal", point), ("Area", "f4")]), N)),
        ("PageRankStep", FEW, (starts, links, i(W, high=5) + 1, d(W), d(W))),
        ("SolveKepler", FEW, (d(W), d(W) * 0.9, d(W), 9)),
        ("MomentumUpdate", FEW, (f(N), f(N), f(N), 0.1, 0.9, 0.01)),
        ("DistanceTable", PLANE, (f(H, K), f(W, K), f(H, W))),
    ):
        yield Launch("benchmarks/families/suites/everyday.cs", kernel, shape, arguments)

    holdings = np.zeros(N, [("Account", "i8"), ("Instrument", "i4"), ("Quantity", "i4"), ("PricePaid", "f8")])
    holdings["Instrument"], holdings["Quantity"], holdings["PricePaid"] = i(N, high=K), i(N) - 128, d(N)
    signal, taps, features = (i(count, high=9, dtype="i1") for count in (2 * 11 * 3, 7 * 3 * 3, 2 * 5 * 7))
    stack = i(5 * W * H, dtype="u2"), i(W * H, dtype="u2"), i(W * H, dtype="i2"), W, H, 5
    classes = i(N, high=7, dtype="u1")
    for kernel, shape, arguments in (
        ("CrossCovariance", PLANE, (d(K, W), d(K, H), d(W), d(H), d(W, H))),
        ("FrameLevels", FEW, (i(W * K, dtype="i2"), K, f(W), i(W))),
        ("ProjectStack", PLANE, stack),
        ("RotateClockwise", PLANE, (i(H, W, dtype="u4"), i(W, H, dtype="u4"))),
        ("HeatStep", box, (9, 7, 5, 0.1, d(9 * 7 * 5), d(9 * 7 * 5))),
        ("QuantizedConv1D", FEW, (signal, taps, i(7), features, 11, 5, 3, 7, 3, 2, 3)),
        ("InterpolateRain", FEW, (d(W), d(W), d(K), d(K), d(K), d(W))),
        ("StandardizeSpectra", FEW, (d(W, K),)),
        ("ConfusionMatrix", FEW, (classes, np.roll(classes, 1), N, 7, i(49, dtype="u4"))),
        ("LargestChange", ((9,), (128,)), (d(N), d(N) / 2, d(9))),
        ("BlendOverlay", PLANE, (octets(H * 136), 136, octets(4 * W * H), W, H)),
        ("MarkToMarket", LINE, (holdings, d(K), d(K) * 2, np.zeros(N, [("MarketValue", "f8"), ("Profit", "f8")]), N)),
        ("PageRankStep", FEW, (starts, links, d(W), d(W), 0.85)),
        ("SolveKepler", FEW, (d(W), d(W) * 0.9, d(W), 1e-12, 9)),
        ("TicksToUnixTime", FEW, (i(N, high=2**62, dtype="i8"), i(N, dtype="u4"))),
        ("CheapestViaHub", ((2, 2), (32, 32)), (i(H * 75), i(75 * W), i(H * W), H, 75, W)),
    ):
        yield Launch("benchmarks/families/suites/other_types.cs", kernel, shape, arguments)


def _families() -> Iterator[Launch]:
    f, path = floats, "benchmarks/families/suites/tuned_to.cs"
    vector = [("X", "f4"), ("Y", "f4"), ("Z", "f4")]
    sparks = records(N, [("Position", vector), ("Velocity", vector), ("Mass", "f4"), ("Age", "f4")])
    starts = offsets(W)
    layer = f(2 * 3 * H * W), f(2 * 3 * 9), f(2), f(2 * 2 * H * W), 3, 2, H, W
    yield Launch(path, "DenseRelu", PLANE, (f(H * K), f(W * K), f(W), f(H * W), H, K, W))
    yield Launch(path, "Gemv", FEW, (f(W * K), f(K), f(W), 1.5, 0.5, W, K))
    yield Launch(path, "ColumnMeans", FEW, (f(K, W), f(W)))
    yield Launch(path, "ToChannelsLast", LINE, (f(N), f(N), 2, 5, 10, 11))
    yield Launch(path, "Convolve", PLANE, (f(W * H), f(25), f(W * H), W, H, 2))
    yield Launch(path, "ConvLayer", ((3, 3, 4), (16, 16)), layer)
    yield Launch(path, "NearestCentroid", FEW, (f(W * 5), f(7 * 5), integers(W), W, 7, 5))
    yield Launch(path, "Softmax", FEW, (f(W * K), f(W * K), W, K))
    yield Launch(path, "BinValues", LINE, (f(N), integers(10), 0.2, 0.9))
    yield Launch(path, "TreeDot", LINE, (f(N), f(N), f(1), N))
    yield Launch(path, "ToGrey", PLANE, (octets(3 * W * H), octets(W * H), W, H))
    yield Launch(path, "MoveSparks", LINE, (sparks, 0.1, 0.01))
    yield Launch(path, "CsrMultiply", FEW, (starts, integers(starts[-1], high=K), f(starts[-1]), f(K), f(W), W))
    yield Launch(path, "AsianOption", FEW, (f(W), 100.0, 90.0, 0.05, 0.2, 5))
    yield Launch(path, "MagnitudeChunks", FEW, (f(N), f(N), f(N), N))
    yield Launch(path, "TiledMatMul", PLANE, (f(W * W), f(W * W), f(W * W), W))

    path = "benchmarks/families/suites/constants.cs"
    yield Launch(path, "NearestCentroid", FEW, (f(W * 32), f(64 * 32), integers(W), W))
    yield Launch(path, "Convolve", PLANE, (f(W * H), f(49), f(W * H), W, H))

    path = "benchmarks/families/suites/python_twins.py"
    yield Launch(path, "dense_relu", PLANE, (f(H, K), f(W, K), f(W), f(H, W)))
    yield Launch(path, "gemv", FEW, (f(W, K), f(K), f(W), float32(1.5), float32(0.5)))
    yield Launch(path, "convolve", PLANE, (f(H, W), f(5, 5), f(H, W)))
    yield Launch(path, "nearest_centroid", FEW, (f(W, 5), f(7, 5), integers(W)))
    yield Launch(path, "softmax", FEW, (f(W, K), f(W, K)))
    yield Launch(path, "tree_dot", LINE, (f(N), f(N), f(1)))
