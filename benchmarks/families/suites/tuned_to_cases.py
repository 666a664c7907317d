"""Sizes, launches and ceilings for the kernels of tuned_to.cs."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import APPROXIMATE, KEPT, REORDERED, by_hand, library
from inputs import Data

hand = partial(by_hand, "tuned_to_ceilings.cu")
RESIDENT = [132 * 8]


def dense_relu(d: Data) -> Case:
    rows, units = d.extents(2000, 1000)
    inputs = d.pick(1024, tiny=48, small=128, medium=360, odd=1027)

    def cublas(torch: Any, x: Any, w: Any, bias: Any, out: Any, *_: Any) -> list[Any]:
        return [torch._addmm_activation(bias, x.view(rows, inputs), w.view(units, inputs).T)]

    arguments = [
        d.uniform(rows * inputs),
        d.uniform(units * inputs),
        d.uniform(units),
        d.blank(rows * units),
        rows,
        inputs,
        units,
    ]
    ceilings = [
        library("cuBLAS", cublas),
        hand("shared tiles, 8 x 8 sums a thread", KEPT, ("dense_relu", cover((units, rows), (128, 128)), 256)),
    ]
    return Case("matrix product", cover((units, rows), TILE), TILE, arguments, at(3), ceilings)


def gemv(d: Data) -> Case:
    rows, cols = d.extents(10000, 6000, small=(2500, 40))

    def cublas(torch: Any, a: Any, x: Any, y: Any, alpha: Any, beta: Any, *_: Any) -> None:
        y.addmv_(a.view(rows, cols), x, alpha=float(alpha), beta=float(beta))

    arguments = [d.uniform(rows * cols), d.uniform(cols), d.uniform(rows), 1.5, 0.5, rows, cols]
    ceilings = [
        library("cuBLAS", cublas),
        hand("a warp to a row", REORDERED, ("gemv_warps", cover([rows], [8]), 256)),
        hand("rows staged in shared memory", KEPT, ("gemv_staged", cover([rows], [32]), 256)),
    ]
    return Case("row reduction", cover([rows], LINE), LINE, arguments, at(2), ceilings, streams=True, updated=[2])


def column_means(d: Data) -> Case:
    rows, cols = d.extents(15000, 4000)

    def mean(torch: Any, table: Any, means: Any) -> None:
        torch.mean(table, 0, out=means)

    ceilings = [
        library("torch.mean", mean),
        hand("columns staged in shared memory", KEPT, ("column_means", cover([cols], [32]), 256), extra=(rows, cols)),
    ]
    return Case(
        "column reduction",
        cover([cols], LINE),
        LINE,
        [d.uniform(rows, cols), d.blank(cols)],
        at(1),
        ceilings,
        streams=True,
    )


def to_channels_last(d: Data) -> Case:
    batch, channels, height, width = shape = d.extents(32, 96, 112, 112, tall=(4, 3, 480, 640), wide=(32, 2048, 7, 7))
    n = int(np.prod(shape))

    def permute(torch: Any, src: Any, dst: Any, *_: Any) -> None:
        dst.view(batch, height, width, channels).copy_(src.view(shape).permute(0, 2, 3, 1))

    grid = (*cover((height * width, channels), (64, 32)), batch)
    ceilings = [
        library("torch.permute", permute, KEPT),
        hand("tiles turned in shared memory", KEPT, ("to_channels_last", grid, 256)),
    ]
    return Case(
        "permutation", cover([n], LINE), LINE, [d.uniform(n), d.blank(n), *shape], at(1), ceilings, streams=True
    )


def convolve(d: Data) -> Case:
    height, width = d.extents(4000, 6000, small=(610, 900))
    arguments = [d.uniform(width * height), d.uniform(49), d.blank(width * height), width, height, 3]
    ceilings = [
        hand("shared tile, 4 x 4 a thread, fixed radius", KEPT, ("convolve", cover((width, height), (128, 32)), 256))
    ]
    return Case("stencil", cover((width, height), TILE), TILE, arguments, at(2), ceilings)


def conv_layer(d: Data) -> Case:
    batch, channels, filters, height, width = d.pick(
        (16, 64, 64, 56, 56),
        tiny=(1, 4, 8, 20, 20),
        small=(6, 2, 32, 56, 56),
        medium=(8, 32, 32, 40, 40),
        tall=(2, 3, 8, 448, 448),
        wide=(4, 512, 512, 7, 7),
        odd=(17, 67, 67, 59, 59),
    )

    def operands(x: Any, w: Any) -> tuple[Any, Any]:
        return x.view(batch, channels, height, width), w.view(filters, channels, 3, 3)

    def cudnn(torch: Any, x: Any, w: Any, bias: Any, *_: Any) -> list[Any]:
        return [torch.nn.functional.conv2d(*operands(x, w), bias, padding=1).relu_()]

    def cudnn_fused(torch: Any, x: Any, w: Any, bias: Any, *_: Any) -> list[Any]:
        return [torch.cudnn_convolution_relu(*operands(x, w), bias, (1, 1), (1, 1), (1, 1), 1)]

    pixels = batch * height * width
    arguments = [
        d.uniform(pixels * channels),
        d.uniform(filters * channels * 9),
        d.uniform(filters),
        d.blank(pixels * filters),
    ]
    arguments += [channels, filters, height, width]
    ceilings = [
        library("cuDNN, then ReLU", cudnn),
        library("cuDNN, fused", cudnn_fused),
        hand("a tiled matrix product, fixed sizes", KEPT, ("conv_layer", cover([pixels], [128]), 256)),
    ]
    return Case("CNN layer", (*cover((width, height), TILE), batch * filters), TILE, arguments, at(3), ceilings)


def nearest_centroid(d: Data) -> Case:
    (count,) = d.extents(1_000_000, each=32, tall=(1_000_000,), wide=(4000,))
    k, dims = d.pick((64, 32), small=(5, 8), tall=(4, 2), wide=(256, 256), odd=(67, 35))
    arguments = [d.uniform(count * dims), d.uniform(k * dims), d.blank(count, dtype="i4"), count, k, dims]
    ceilings = [hand("points in registers, fixed sizes", KEPT, ("nearest_centroid", cover([count], [256]), 128))]
    return Case("all pairs", cover([count], LINE), LINE, arguments, at(2), ceilings)


def softmax(d: Data) -> Case:
    rows, classes = d.extents(32768, 1000)

    def fused(torch: Any, logits: Any, *_: Any) -> list[Any]:
        return [torch.softmax(logits.view(rows, classes), 1)]

    arguments = [d.uniform(rows * classes, low=-5, high=5), d.blank(rows * classes), rows, classes]
    ceilings = [
        library("torch.softmax", fused),
        hand("rows held in shared memory", KEPT, ("softmax", cover([rows], [8]), 256)),
    ]
    return Case("normalising rows", cover([rows], LINE), LINE, arguments, at(1), ceilings, streams=True)


def bin_values(d: Data) -> Case:
    (n,) = d.extents(50_000_000, small=(150_000,))
    bins = d.pick(1000, tall=4, wide=100_000, odd=1003)
    arguments = [d.normal(n), np.zeros(bins, "i4"), -4.0, 4.0]
    ceilings = [hand("a table for each block", KEPT, ("bin_values", [132 * 2], 1024), extra=[n])]
    return Case("scattered atomics", cover([n], LINE), LINE, arguments, at(1), ceilings, streams=True)


def tree_dot(d: Data) -> Case:
    (n,) = d.extents(32_000_000)

    def cublas(torch: Any, a: Any, b: Any, *_: Any) -> list[Any]:
        return [torch.dot(a, b)]

    arguments = [d.uniform(n, low=0), d.uniform(n, low=0), np.zeros(1, "f4"), n]
    ceilings = [library("cuBLAS", cublas), hand("a warp does a block's tree", KEPT, ("tree_dot", RESIDENT, 256))]
    return Case("shared: reduction", cover([n], LINE), LINE, arguments, at(2), ceilings, streams=True, tolerance=1e-4)


def to_grey(d: Data) -> Case:
    height, width = d.extents(6000, 8000, small=(540, 1024))
    n = width * height
    arguments = [d.integers(3 * n, high=256, dtype="u1"), d.blank(n, dtype="u1"), width, height]
    ceilings = [hand("16 pixels a thread", KEPT, ("to_grey", cover([n // 16], LINE), 256))]
    return Case(
        "byte image",
        cover((width, height), TILE),
        TILE,
        arguments,
        at(1),
        ceilings,
        streams=True,
        ceiling_tolerance=0.004,
    )


def move_sparks(d: Data) -> Case:
    (n,) = d.extents(5_000_000, each=8)
    sparks = d.uniform(n, 8, low=-5, high=5)
    sparks[:, 1] = d.uniform(n, low=0, high=5)
    sparks[:, 6] = d.uniform(n, low=1, high=2)
    ceilings = [hand("structs moved 16 bytes at a time", KEPT, ("move_sparks", cover([n], LINE), 256), extra=[n])]
    return Case(
        "structs",
        cover([n], LINE),
        LINE,
        [sparks, 0.1, 0.01],
        at(0),
        ceilings,
        streams=True,
        updated=[0],
        structs={0: "Spark"},
    )


def csr_multiply(d: Data) -> Case:
    (rows,) = d.extents(1_000_000, each=32, tall=(1_000_000,), wide=(2000,))
    shortest, longest = d.pick((16, 48), tall=(1, 3), wide=(500, 1500))
    lengths = d.integers(rows, low=shortest, high=longest + 1)
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("i4")
    entries = int(starts[-1])
    # A band, as from a mesh: each row's columns rise from a little before the diagonal.
    row = np.repeat(np.arange(rows, dtype="i4"), lengths)
    place = np.arange(entries, dtype="i4") - starts[row]
    band = 8 * (longest + 1)
    cols = max(rows, band)
    columns = np.clip(row - 4 * longest, 0, cols - band) + 8 * place + d.integers(entries, high=8)

    def cusparse(torch: Any, starts: Any, columns: Any, values: Any, x: Any, y: Any, _: Any) -> None:
        torch.mv(torch.sparse_csr_tensor(starts, columns, values, (rows, cols), check_invariants=False), x, out=y)

    arguments = [starts, columns.astype("i4"), d.uniform(entries), d.uniform(cols), d.blank(rows), rows]
    ceilings = [
        library("cuSPARSE", cusparse),
        hand("8 lanes to a row", REORDERED, ("csr_lanes", cover([rows], [32]), 256)),
        hand("entries staged in shared memory", KEPT, ("csr_staged", cover([rows], [128]), 256)),
    ]
    return Case("sparse product", cover([rows], LINE), LINE, arguments, at(4), ceilings, streams=True)


def asian_option(d: Data) -> Case:
    (paths,) = d.extents(1_000_000, tall=(1_000_000,), wide=(1000,))
    steps = d.pick(252, small=20, tall=4, wide=5000, odd=255)
    grid = cover([paths], LINE)
    ceilings = [
        hand("the same arithmetic", KEPT, ("asian_option", grid, 256), extra=[paths]),
        hand("fast intrinsics", APPROXIMATE, ("asian_option_fast", grid, 256), extra=[paths]),
    ]
    return Case(
        "iteration",
        grid,
        LINE,
        [d.blank(paths), 100.0, 100.0, 0.05, 0.2, steps],
        at(0),
        ceilings,
        ceiling_tolerance=1e-3,
    )


def magnitude_chunks(d: Data) -> Case:
    (n,) = d.extents(20_000_000)
    ceilings = [hand("the loop's rounds become threads", KEPT, ("magnitudes", cover([n // 4], LINE), 256))]
    return Case("few threads", (16,), LINE, [d.uniform(n), d.uniform(n), d.blank(n), n], at(2), ceilings, streams=True)


def tiled_mat_mul(d: Data) -> Case:
    n = d.pick(632, tiny=64, small=200, odd=2003, full=2000)

    def cublas(torch: Any, a: Any, b: Any, c: Any, _: Any) -> None:
        torch.mm(a.view(n, n), b.view(n, n), out=c.view(n, n))

    ceilings = [
        library("cuBLAS", cublas),
        hand("shared tiles, 8 x 8 sums a thread", KEPT, ("mat_mul", cover((n, n), (128, 128)), 256)),
    ]
    return Case(
        "shared: tiles",
        cover((n, n), TILE),
        TILE,
        [d.uniform(n * n), d.uniform(n * n), d.blank(n * n), n],
        at(2),
        ceilings,
    )


CASES = {
    "DenseRelu": dense_relu,
    "Gemv": gemv,
    "ColumnMeans": column_means,
    "ToChannelsLast": to_channels_last,
    "Convolve": convolve,
    "ConvLayer": conv_layer,
    "NearestCentroid": nearest_centroid,
    "Softmax": softmax,
    "BinValues": bin_values,
    "TreeDot": tree_dot,
    "ToGrey": to_grey,
    "MoveSparks": move_sparks,
    "CsrMultiply": csr_multiply,
    "AsianOption": asian_option,
    "MagnitudeChunks": magnitude_chunks,
    "TiledMatMul": tiled_mat_mul,
}
