"""Sizes, launches and ceilings for the kernels of everyday.cs."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import APPROXIMATE, KEPT, REORDERED, by_hand, library
from inputs import Data

hand = partial(by_hand, "everyday_ceilings.cu")


def cross_products(d: Data) -> Case:
    rows, cols = d.extents(1500, 1400)
    depth = d.pick(3000, tiny=40, small=150, medium=700, odd=3003)

    def cublas(torch: Any, x: Any, y: Any, xty: Any) -> None:
        torch.mm(x.T, y, out=xty)

    arguments = [
        d.uniform(depth, rows, dtype="f8"),
        d.uniform(depth, cols, dtype="f8"),
        d.blank(rows, cols, dtype="f8"),
    ]
    launch = ("cross_products", cover((cols, rows), (128, 128)), 256)
    ceilings = [
        library("cuBLAS", cublas),
        hand("shared tiles, 8 x 8 sums a thread", KEPT, launch, extra=(depth, rows, cols)),
    ]
    return Case("matrix product", cover((cols, rows), TILE), TILE, arguments, at(2), ceilings)


def cosine_scores(d: Data) -> Case:
    docs, dim = d.extents(200_000, 384, tiny=(140, 28), small=(1700, 64))

    def similarity(torch: Any, embeddings: Any, query: Any, *_: Any) -> list[Any]:
        return [torch.nn.functional.cosine_similarity(embeddings.view(docs, dim), query.view(1, dim))]

    arguments = [d.normal(docs * dim), d.normal(dim), d.blank(docs), dim]
    ceilings = [
        library("torch.cosine_similarity", similarity),
        hand("a warp to a row, fixed length", REORDERED, ("cosine_warps", cover([docs], [8]), 256), extra=[docs]),
        hand("rows staged in shared memory", KEPT, ("cosine_staged", cover([docs], [32]), 256), extra=[docs]),
    ]
    return Case("row reduction", cover([docs], [128]), (128,), arguments, at(2), ceilings, streams=True)


def channel_peaks(d: Data) -> Case:
    frames, channels = d.extents(4000, 40_000)

    def maximum(torch: Any, samples: Any, *_: Any) -> list[Any]:
        peak, frame = torch.max(samples.view(frames, channels), 0)
        return [peak, frame.int()]

    samples = (d.normal(frames * channels) * 3000).astype("i2")
    arguments = [samples, frames, channels, d.blank(channels, dtype="i2"), d.blank(channels, dtype="i4")]
    ceilings = [
        library("torch.max", maximum),
        hand("8 channels a thread, 32 threads a channel", KEPT, ("channel_peaks", cover([channels], [64]), 256)),
    ]
    return Case("column reduction", cover([channels], LINE), LINE, arguments, at(3, 4), ceilings, streams=True)


def rotate_clockwise(d: Data) -> Case:
    height, width = d.extents(5600, 8400)

    def rot90(torch: Any, source: Any, _: Any) -> list[Any]:
        return [torch.rot90(source, -1).contiguous()]

    arguments = [d.integers(height, width, high=1 << 24), d.blank(width, height, dtype="i4")]
    launch = ("rotate_clockwise", cover((width, height), (64, 64)), 256)
    ceilings = [
        library("torch.rot90", rot90, KEPT),
        hand("tiles turned in shared memory", KEPT, launch, extra=(height, width)),
    ]
    block = (32, 8)
    return Case("permutation", cover((width, height), block), block, arguments, at(1), ceilings, streams=True)


def heat_step(d: Data) -> Case:
    nz, ny, nx = d.extents(256, 320, 384)
    cells = nx * ny * nz
    arguments = [d.uniform(cells, low=0, high=100, dtype="f8"), d.blank(cells, dtype="f8"), nx, ny, nz, 0.15]
    ceilings = [hand("2 x 8 cells a thread", KEPT, ("heat_step", cover((nx, ny, nz), (64, 8, 8)), 256))]
    block = (16, 4, 4)
    return Case("stencil", cover((nx, ny, nz), block), block, arguments, at(1), ceilings, streams=True)


def down_conv(d: Data) -> Case:
    batch, size, channels, filters = d.pick(
        (48, 64, 32, 64),
        tiny=(2, 16, 4, 8),
        small=(4, 32, 8, 16),
        medium=(16, 48, 16, 32),
        tall=(2, 448, 3, 12),
        wide=(8, 12, 256, 256),
        odd=(51, 67, 35, 67),
    )
    taps, stride = 5, 2
    out_size = (size - 1) // stride + 1
    pixels = batch * out_size * out_size

    def cudnn(torch: Any, x: Any, w: Any, b: Any, *_: Any) -> list[Any]:
        images = x.view(batch, size, size, channels).permute(0, 3, 1, 2)
        weights = w.view(taps, taps, channels, filters).permute(3, 2, 0, 1)
        sums = torch.nn.functional.conv2d(images, weights, b, stride=stride, padding=taps // 2)
        return [torch.nn.functional.leaky_relu_(sums, 0.1).permute(0, 2, 3, 1).contiguous()]

    arguments: list[Any] = [
        d.uniform(batch * size * size * channels),
        d.uniform(taps * taps * channels * filters),
        d.uniform(filters),
        d.blank(pixels * filters),
    ]
    arguments += [size, out_size, channels, filters, taps, stride]
    ceilings = [
        library("cuDNN, then leaky ReLU", cudnn),
        hand("a tiled matrix product, fixed sizes", KEPT, ("down_conv", cover([pixels], [128]), 256)),
    ]
    return Case("CNN layer", cover([pixels * filters], LINE), LINE, arguments, at(3), ceilings)


def gravity(d: Data) -> Case:
    n = d.pick(8192, tiny=300, small=1500, odd=65_539, full=65_536)
    stars = d.normal(n, 4)
    stars[:, 3] = d.uniform(n, low=0.5, high=2)
    arguments = [stars, d.blank(n), d.blank(n), d.blank(n), n]
    grid = cover([n], [128])
    ceilings = [
        hand("stars staged in shared memory", KEPT, ("gravity", grid, 128)),
        hand("the same with rsqrtf", APPROXIMATE, ("gravity_fast", grid, 128)),
    ]
    return Case("all pairs", cover([n], LINE), LINE, arguments, at(1, 2, 3), ceilings, structs={0: "Star"})


def layer_norm(d: Data) -> Case:
    tokens, features = d.extents(50_000, 768)

    def fused(torch: Any, hidden: Any, gamma: Any, beta: Any, _: Any, epsilon: Any) -> list[Any]:
        return [torch.nn.functional.layer_norm(hidden, (features,), gamma, beta, float(epsilon))]

    arguments = [
        d.uniform(tokens, features, low=-2, high=3),
        d.uniform(features, low=0.5, high=1.5),
        d.uniform(features),
        d.blank(tokens, features),
        1e-5,
    ]
    ceilings = [
        library("torch.layer_norm", fused),
        hand("rows held in shared memory", KEPT, ("layer_norm", cover([tokens], [8]), 256)),
    ]
    return Case("normalising rows", cover([tokens], [128]), (128,), arguments, at(3), ceilings, streams=True)


def tally_sales(d: Data) -> Case:
    (lines,) = d.extents(40_000_000)
    products = d.pick(2500, tiny=100, tall=12, wide=200_000, odd=2503)
    # A few products sell far more than the rest.
    popularity = d.uniform(lines, low=0) ** 2
    ids = np.minimum((popularity * products).astype("i4"), products - 1)

    def index_add(torch: Any, ids: Any, quantities: Any, _: Any, orders: Any, units: Any) -> None:
        orders.index_add_(0, ids, quantities.clamp(0, 1))
        units.index_add_(0, ids, quantities.clamp(min=0))

    arguments = [ids, d.integers(lines, low=-1, high=20), lines, np.zeros(products, "i4"), np.zeros(products, "i4")]
    ceilings = [
        library("torch.index_add_", index_add),
        hand("tables for each block", KEPT, ("tally_sales", [132 * 2], 1024)),
    ]
    grid = (min(*cover([lines], LINE), 2048),)
    return Case("scattered atomics", grid, LINE, arguments, at(3, 4), ceilings, streams=True)


def squared_error(d: Data) -> Case:
    (n,) = d.extents(60_000_000)
    blocks = min(*cover([n], [512]), 1024)
    arguments = [d.normal(n), d.normal(n), d.blank(blocks)]
    ceilings = [hand("a thread does the work of four", KEPT, ("squared_error", [blocks], 128), extra=[n])]
    return Case("shared: reduction", (blocks,), (512,), arguments, at(2), ceilings, streams=True)


def blend_overlay(d: Data) -> Case:
    (pixels,) = d.extents(7680 * 4320, each=4)
    frame, overlay = (d.integers(4 * pixels, high=256, dtype="u1") for _ in range(2))
    ceilings = [hand("4 pixels a thread", KEPT, ("blend_overlay", cover([pixels // 4], LINE), 256))]
    arguments = [frame, overlay, pixels]
    return Case("byte image", cover([pixels], LINE), LINE, arguments, at(0), ceilings, streams=True, updated=[0])


def facet_normals(d: Data) -> Case:
    (count,) = d.extents(8_000_000, each=9)
    # Well-shaped triangles, since the normal of a sliver would magnify rounding.
    corners = np.array([0, 0, 0, 4, 0, 0, 0, 4, 0], "f4")
    arguments = [d.uniform(count, 9, low=-0.8, high=0.8) + corners, d.blank(count, 4), count]
    grid = cover([count], LINE)
    ceilings = [hand("structs moved 16 bytes at a time", KEPT, ("facet_normals", grid, 256))]
    return Case("structs", grid, LINE, arguments, at(1), ceilings, streams=True, structs={0: "Triangle", 1: "Facet"})


def page_rank_step(d: Data) -> Case:
    (pages,) = d.extents(1_500_000, each=16)
    # Most pages have few links and some have hundreds. The links come from anywhere, so the gathers set the pace
    # and the copy rate is no fair ceiling.
    lengths = np.minimum(np.exp(2.2 + d.normal(pages)).astype("i4"), min(pages, 500))
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("i4")
    links = int(starts[-1])
    page = np.repeat(np.arange(pages, dtype="i4"), lengths)
    span = pages // lengths[page]
    sources = ((np.arange(links, dtype="i4") - starts[page]) * span + d.integers(links, high=1 << 30) % span).astype(
        "i4"
    )
    out_degree = np.maximum(np.bincount(sources, minlength=pages), 1).astype("i4")

    @cache
    def ones(torch: Any, device: Any) -> Any:
        return torch.ones(links, dtype=torch.float64, device=device)

    def cusparse(torch: Any, starts: Any, sources: Any, out_degree: Any, rank: Any, next_rank: Any) -> None:
        values = ones(torch, rank.device)
        graph = torch.sparse_csr_tensor(starts, sources, values, (pages, pages), check_invariants=False)
        torch.mv(graph, rank / out_degree, out=next_rank)
        next_rank.mul_(0.85).add_((1 - 0.85) / pages)

    rank = d.uniform(pages, low=0, high=2 / pages, dtype="f8")
    arguments = [starts, sources, out_degree, rank, d.blank(pages, dtype="f8")]
    ceilings = [
        library("a division for each page, then cuSPARSE", cusparse),
        hand("8 lanes to a page", REORDERED, ("page_rank_lanes", cover([pages], [32]), 256), extra=[pages]),
        hand("links staged in shared memory", KEPT, ("page_rank_staged", cover([pages], [128]), 256), extra=[pages]),
    ]
    return Case("sparse product", cover([pages], LINE), LINE, arguments, at(4), ceilings)


def solve_kepler(d: Data) -> Case:
    (orbits,) = d.extents(16_000_000)
    arguments = [
        d.uniform(orbits, low=0, high=2 * np.pi, dtype="f8"),
        d.uniform(orbits, low=0, high=0.95, dtype="f8"),
        d.blank(orbits, dtype="f8"),
        50,
    ]
    grid = cover([orbits], LINE)
    ceilings = [hand("the same arithmetic, with sincos", KEPT, ("solve_kepler", grid, 256), extra=[orbits])]
    return Case("iteration", grid, LINE, arguments, at(2), ceilings)


def momentum_update(d: Data) -> Case:
    (n,) = d.extents(25_000_000)

    def sgd(torch: Any, weights: Any, velocity: Any, gradient: Any, rate: Any, momentum: Any, decay: Any) -> None:
        torch.add(gradient.add(weights, alpha=float(decay)), velocity, alpha=float(momentum), out=velocity)
        weights.sub_(velocity, alpha=float(rate))

    arguments = [d.normal(n), d.normal(n), d.normal(n), 0.01, 0.9, 5e-4]
    ceilings = [
        library("torch.add, three times", sgd),
        hand("the loop's rounds become threads", KEPT, ("momentum_update", cover([n // 4], LINE), 256), extra=[n]),
    ]
    return Case("few threads", (64,), (128,), arguments, at(0, 1), ceilings, streams=True, updated=[0, 1])


def distance_table(d: Data) -> Case:
    rows, cols = d.extents(6000, 5000)
    dims = d.pick(128, tiny=24, small=40, odd=131)

    def cdist(torch: Any, p: Any, q: Any, _: Any) -> list[Any]:
        return [torch.cdist(p, q)]

    arguments = [d.uniform(rows, dims), d.uniform(cols, dims), d.blank(rows, cols)]
    launch = ("distance_table", cover((cols, rows), (128, 128)), 256)
    ceilings = [
        library("torch.cdist", cdist),
        hand("shared tiles, 8 x 8 sums a thread", KEPT, launch, extra=(rows, cols, dims)),
    ]
    return Case("shared: tiles", cover((cols, rows), TILE), TILE, arguments, at(2), ceilings)


CASES = {
    "CrossProducts": cross_products,
    "CosineScores": cosine_scores,
    "ChannelPeaks": channel_peaks,
    "RotateClockwise": rotate_clockwise,
    "HeatStep": heat_step,
    "DownConv": down_conv,
    "Gravity": gravity,
    "LayerNorm": layer_norm,
    "TallySales": tally_sales,
    "SquaredError": squared_error,
    "BlendOverlay": blend_overlay,
    "FacetNormals": facet_normals,
    "PageRankStep": page_rank_step,
    "SolveKepler": solve_kepler,
    "MomentumUpdate": momentum_update,
    "DistanceTable": distance_table,
}
