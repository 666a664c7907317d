"""Sizes, launches and ceilings for the kernels of variations.cs. The ceilings are libraries and the copy rate."""

from __future__ import annotations

from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import library
from inputs import Data


def batched_product(d: Data) -> Case:
    batch, m, n = d.extents(24, 400, 300)
    depth = d.pick(500, tiny=20, small=60, odd=503)

    def cublas(torch: Any, a: Any, b: Any, c: Any, *_: Any) -> None:
        torch.bmm(a.view(batch, depth, m).mT, b.view(batch, depth, n), out=c.view(batch, m, n))

    inputs = [d.uniform(batch * depth * side, dtype="f8") for side in (m, n)]
    arguments = [*inputs, d.blank(batch * m * n, dtype="f8"), batch, m, n, depth]
    return Case("matrix product", cover([batch * m * n], LINE), LINE, arguments, at(2), [library("cuBLAS", cublas)])


def row_product(d: Data) -> Case:
    rows, cols = d.extents(3000, 600)
    depth = d.pick(256, tiny=20, small=60, odd=259)

    def cublas(torch: Any, a: Any, b: Any, c: Any) -> None:
        torch.mm(a, b, out=c)

    arguments = [d.uniform(rows, depth), d.uniform(depth, cols), d.blank(rows, cols)]
    return Case("matrix product", cover([rows], [64]), (64,), arguments, at(2), [library("cuBLAS", cublas)])


def distances(d: Data) -> Case:
    first, second = d.extents(4000, 3000)
    arguments = [d.uniform(first, 48), d.uniform(second, 48), d.blank(first, second)]
    return Case("all pairs", cover((first, second), TILE), TILE, arguments, at(2))


def row_arg_max(d: Data) -> Case:
    rows, cols = d.extents(50000, 500)
    arguments = [d.uniform(rows, cols, dtype="f8"), d.blank(rows, dtype="i4")]
    return Case("row reduction", (128,), LINE, arguments, at(1), streams=True)


def column_ranges(d: Data) -> Case:
    rows, cols = d.extents(5000, 12000)
    arguments = [d.integers(rows * cols, high=1 << 30), d.blank(cols, dtype="i4"), rows, cols]
    return Case("column reduction", cover([cols], LINE), LINE, arguments, at(1), streams=True)


def layer_norm(d: Data) -> Case:
    rows, cols = d.extents(40000, 768)
    arguments = [d.uniform(rows, cols), d.uniform(cols), d.uniform(cols), d.blank(rows, cols)]
    return Case("normalising rows", cover([rows], LINE), LINE, arguments, at(3), streams=True)


def running_sums(d: Data) -> Case:
    rows, cols = d.extents(8000, 4000)
    arguments = [d.uniform(rows * cols), d.blank(rows * cols), rows, cols]
    return Case("row scan", cover([rows], LINE), LINE, arguments, at(1), streams=True)


def swap_outer_axes(d: Data) -> Case:
    depth, height, width = d.extents(250, 200, 300)
    arguments = [d.uniform(depth, height, width, dtype="f8"), d.blank(width, height, depth, dtype="f8")]
    return Case("permutation", (*cover((width, height), TILE), depth), TILE, arguments, at(1), streams=True)


def box_mean(d: Data) -> Case:
    height, width = d.extents(6000, 8000)
    arguments = [d.integers(width * height, high=256, dtype="u1"), d.blank(width * height, dtype="u1"), width, height]
    return Case("stencil", cover((width, height), TILE), TILE, arguments, at(1))


def strided_layer(d: Data) -> Case:
    batch, channels, filters, side = d.pick(
        (32, 32, 64, 61), tiny=(1, 3, 8, 21), small=(4, 8, 32, 33), odd=(33, 31, 65, 63)
    )
    size, stride = 5, 2
    out = (side - size) // stride + 1
    total = batch * filters * out * out

    def cudnn(torch: Any, x: Any, w: Any, *_: Any) -> list[Any]:
        operands = x.view(batch, channels, side, side), w.view(filters, channels, size, size)
        return [torch.nn.functional.conv2d(*operands, stride=stride)]

    arguments = [d.uniform(batch * channels * side * side), d.uniform(filters * channels * size * size), d.blank(total)]
    sizes = [total, channels, filters, side, out, size, stride]
    return Case("CNN layer", cover([total], LINE), LINE, [*arguments, *sizes], at(2), [library("cuDNN", cudnn)])


def potential(d: Data) -> Case:
    n = d.pick(20000, tiny=300, small=1000, medium=5000, odd=20003, full=20000)
    arguments = [d.uniform(n, 3), d.uniform(n), d.blank(n)]
    return Case("all pairs", cover([n], LINE), LINE, arguments, at(2), structs={0: "Point3"})


def cluster_sums(d: Data) -> Case:
    (count,) = d.extents(2_000_000, each=20)
    arguments = [d.uniform(count * 20, low=0), d.integers(count, high=50), np.zeros(50 * 20, "f4"), 20]
    return Case("scattered atomics", cover([count], LINE), LINE, arguments, at(2), streams=True, tolerance=1e-4)


def block_maxima(d: Data) -> Case:
    (n,) = d.extents(60_000_000)
    grid = cover([n], [512])
    arguments = [d.integers(n, high=1 << 30), d.blank(grid[0], dtype="i4"), n]
    return Case("shared: reduction", grid, (512,), arguments, at(1), streams=True)


def shared_smooth(d: Data) -> Case:
    (n,) = d.extents(30_000_000)
    return Case("shared: stencil", cover([n], LINE), LINE, [d.uniform(n), d.blank(n), n], at(1), streams=True)


def normalise(d: Data) -> Case:
    (n,) = d.extents(10_000_000, each=3)
    return Case(
        "structs", cover([n], LINE), LINE, [d.uniform(n, 3)], at(0), streams=True, updated=[0], structs={0: "Point3"}
    )


def pull_ranks(d: Data) -> Case:
    (nodes,) = d.extents(2_000_000, each=16)
    starts = np.concatenate([[0], np.cumsum(d.integers(nodes, low=2, high=31))]).astype("i4")
    edges = int(starts[-1])
    near = np.repeat(np.arange(nodes, dtype="i4"), np.diff(starts)) + d.integers(edges, high=200)
    arguments = [starts, np.minimum(near, nodes - 1), d.uniform(nodes, dtype="f8"), d.blank(nodes, dtype="f8")]
    return Case("sparse product", cover([nodes], LINE), LINE, arguments, at(3), streams=True)


def scale_pieces(d: Data) -> Case:
    (n,) = d.extents(15_000_000)
    return Case(
        "few threads", (4,), (64,), [d.uniform(n, dtype="f8"), np.float64(0.5)], at(0), streams=True, updated=[0]
    )


def invert_rows(d: Data) -> Case:
    rows, cols = d.extents(10000, 12000)
    arguments = [d.integers(rows, cols, high=256, dtype="u1"), d.blank(rows, cols, dtype="u1")]
    return Case("few threads", cover([rows], LINE), LINE, arguments, at(1), streams=True)


def wide_tiles(d: Data) -> Case:
    rows, cols = d.extents(1500, 1800)
    depth = d.pick(1000, tiny=40, small=100, odd=1003)

    def cublas(torch: Any, a: Any, b: Any, c: Any) -> None:
        torch.mm(a, b, out=c)

    arguments = [
        d.uniform(rows, depth, dtype="f8"),
        d.uniform(depth, cols, dtype="f8"),
        d.blank(rows, cols, dtype="f8"),
    ]
    return Case("shared: tiles", cover((cols, rows), (32, 32)), (32, 32), arguments, at(2), [library("cuBLAS", cublas)])


def filter_signal(d: Data) -> Case:
    (n,) = d.extents(16_000_000)
    return Case("stencil", cover([n], LINE), LINE, [d.uniform(n), d.uniform(100), d.blank(n)], at(2))


def channels_last_layer(d: Data) -> Case:
    channels, filters = d.pick((64, 96), tiny=(12, 8), small=(40, 32), odd=(67, 99))
    height, width = d.extents(200, 300, each=filters)
    arguments = [d.uniform(height * width * channels), d.uniform(9 * channels * filters)]
    arguments += [d.blank(height * width * filters), height, width, channels, filters, 3]
    return Case("CNN layer", cover((filters, width, height), (32, 4, 2)), (32, 4, 2), arguments, at(2))


def nearest_code(d: Data) -> Case:
    count, length = d.extents(200_000, 96)
    arguments = [d.uniform(count, length), d.uniform(32, length), d.blank(count, dtype="i4")]
    return Case("all pairs", cover([count], LINE), LINE, arguments, at(2))


def add_row_products(d: Data) -> Case:
    rows, cols = d.extents(2000, 600)
    depth = d.pick(128, tiny=20, small=60, odd=131)

    def cublas(torch: Any, a: Any, b: Any, c: Any) -> None:
        c.addmm_(a, b)

    arguments = [d.uniform(rows, depth), d.uniform(depth, cols), d.uniform(rows, cols)]
    return Case("matrix product", cover([rows], [64]), (64,), arguments, at(2), [library("cuBLAS", cublas)])


def lower_product(d: Data) -> Case:
    rows, cols = d.extents(2000, 3000, tall=(2000, 12))
    arguments = [d.uniform(rows, rows), d.uniform(rows, cols), d.blank(rows, cols)]
    return Case("matrix product", cover((cols, rows), TILE), TILE, arguments, at(2))


def integrate_rows(d: Data) -> Case:
    rows, cols = d.extents(8000, 4000)
    return Case("row reduction", cover([rows], LINE), LINE, [d.integers(rows, cols, high=256)], at(0), streams=True)


def count_bright(d: Data) -> Case:
    (n,) = d.extents(200_000_000)
    return Case("histogram", (64,), LINE, [d.integers(n, high=256, dtype="u1"), np.zeros(1, "i4")], at(1), streams=True)


CASES = {
    "BatchedProduct": batched_product,
    "RowProduct": row_product,
    "Distances": distances,
    "RowArgMax": row_arg_max,
    "ColumnRanges": column_ranges,
    "LayerNorm": layer_norm,
    "RunningSums": running_sums,
    "SwapOuterAxes": swap_outer_axes,
    "BoxMean": box_mean,
    "StridedLayer": strided_layer,
    "Potential": potential,
    "ClusterSums": cluster_sums,
    "BlockMaxima": block_maxima,
    "SharedSmooth": shared_smooth,
    "Normalise": normalise,
    "PullRanks": pull_ranks,
    "ScalePieces": scale_pieces,
    "InvertRows": invert_rows,
    "WideTiles": wide_tiles,
    "Filter": filter_signal,
    "ChannelsLastLayer": channels_last_layer,
    "NearestCode": nearest_code,
    "AddRowProducts": add_row_products,
    "LowerProduct": lower_product,
    "IntegrateRows": integrate_rows,
    "CountBright": count_bright,
}
