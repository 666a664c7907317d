"""Sizes, launches and ceilings for the kernels of other_types.cs. No ceiling uses tensor cores."""

from __future__ import annotations

from functools import partial

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import KEPT, REORDERED, by_hand
from inputs import Data

hand = partial(by_hand, "other_types_ceilings.cu")
HOLDING = np.dtype([("Account", "i8"), ("Instrument", "i4"), ("Quantity", "i4"), ("PricePaid", "f8")])
UNLABELLED = 255
NO_ROUTE = 1_000_000_000


def cross_covariance(d: Data) -> Case:
    rows, cols = d.extents(4200, 2400)
    days = d.pick(256, tiny=24, small=64, medium=128, odd=259)
    x, y = d.normal(days, rows, dtype="f8") + 2, d.normal(days, cols, dtype="f8") - 1
    arguments = [x, y, x.mean(0), y.mean(0), d.blank(rows, cols, dtype="f8")]
    tiled = partial(hand, extra=(days, rows, cols))
    ceilings = [
        tiled("shared tiles, 8 x 8 sums a thread", KEPT, ("covariance_8x8", cover((cols, rows), (128, 128)), 256)),
        tiled("shared tiles, 8 x 4 sums a thread", KEPT, ("covariance_8x4", cover((cols, rows), (64, 128)), 256)),
    ]
    return Case("matrix product", cover((rows, cols), TILE), TILE, arguments, at(4), ceilings)


def frame_levels(d: Data) -> Case:
    frames, length = d.extents(75_000, 1920)
    pcm = (d.normal(frames * length) * 6000).clip(-32768, 32767).astype("i2")
    arguments = [pcm, length, d.blank(frames), d.blank(frames, dtype="i4")]
    ceilings = [hand("a warp to a frame", KEPT, ("frame_levels", cover([frames], [8]), 256), extra=[frames])]
    return Case("row reduction", cover([frames], [128]), (128,), arguments, at(2, 3), ceilings, streams=True)


def project_stack(d: Data) -> Case:
    slices, height, width = d.extents(120, 1040, 1392)
    n = height * width
    stack = d.integers(slices * n, high=4096, dtype="u2")
    arguments = [stack, d.blank(n, dtype="u2"), d.blank(n, dtype="i2"), width, height, slices]
    ceilings = [hand("8 pixels a thread", KEPT, ("project_stack", cover([n // 8], [128]), 128))]
    return Case("column reduction", cover((width, height), TILE), TILE, arguments, at(1, 2), ceilings, streams=True)


def rotate_clockwise(d: Data) -> Case:
    height, width = d.extents(5504, 8256)
    arguments = [d.integers(height, width, high=1 << 32, dtype="u4"), d.blank(width, height, dtype="u4")]
    turned = ("rotate_clockwise", cover((width, height), (64, 64)), 256)
    ceilings = [hand("tiles turned in shared memory", KEPT, turned, extra=(height, width))]
    return Case("permutation", cover((width, height), (32, 8)), (32, 8), arguments, at(1), ceilings, streams=True)


def heat_step(d: Data) -> Case:
    nz, ny, nx = d.extents(200, 300, 400)
    n, block = nx * ny * nz, (8, 8, 8)
    arguments = [nx, ny, nz, np.float64(0.15), d.uniform(n, low=280, high=380, dtype="f8"), d.blank(n, dtype="f8")]
    ceilings = [hand("2 x 4 cells a thread", KEPT, ("heat_step", cover((nx * ny // 2, nz), (256, 4)), 256))]
    return Case("stencil", cover((nx, ny, nz), block), block, arguments, at(5), ceilings, streams=True)


def quantized_conv_1d(d: Data) -> Case:
    clips, length, channels, filters = d.pick(
        (400, 3000, 64, 64),
        tiny=(2, 100, 16, 12),
        small=(12, 300, 32, 32),
        medium=(64, 1000, 48, 48),
        tall=(16, 16000, 12, 12),
        wide=(512, 12, 512, 512),
        odd=(403, 3003, 67, 67),
    )
    taps, stride, shift = 5, 2, 11
    steps = (length - taps) // stride + 1
    n = clips * steps * filters
    arguments = [
        d.integers(clips * length * channels, low=-128, high=128, dtype="i1"),
        d.integers(filters * taps * channels, low=-127, high=128, dtype="i1"),
        d.integers(filters, low=-20_000, high=20_000),
        d.blank(n, dtype="i1"),
        *(length, steps, channels, filters, taps, stride, shift),
    ]
    product = ("quantized_conv", cover([clips * steps], [256]), 256)
    ceilings = [hand("a tiled product by dp4a, fixed sizes", KEPT, product, extra=[clips * steps])]
    return Case("CNN layer", cover([n], LINE), LINE, arguments, at(3), ceilings)


def interpolate_rain(d: Data) -> Case:
    (nodes,) = d.extents(4_000_000, tall=(1_000_000,), wide=(4000,))
    gauges = d.pick(80, tiny=20, tall=12, wide=4000, odd=83)
    arguments = [d.uniform(count, low=0, high=100, dtype="f8") for count in (nodes, nodes, gauges, gauges, gauges)]
    arguments.append(d.blank(nodes, dtype="f8"))
    ceilings = [hand("4 nodes a thread", KEPT, ("interpolate_rain", cover([nodes], [512]), 128), extra=(nodes, gauges))]
    return Case("all pairs", cover([nodes], [128]), (128,), arguments, at(5), ceilings)


def standardize_spectra(d: Data) -> Case:
    count, bands = d.extents(40_000, 700)
    grid = cover([count], [8])
    ceilings = [
        hand("a warp to a row", REORDERED, ("standardize_warps", grid, 256)),
        hand("rows held in shared memory", KEPT, ("standardize_held", grid, 256)),
    ]
    arguments = [d.uniform(count, bands, low=0, high=2, dtype="f8")]
    return Case("normalising rows", cover([count], [64]), (64,), arguments, at(0), ceilings, streams=True, updated=[0])


def confusion_matrix(d: Data) -> Case:
    (n,) = d.extents(64 * 1024 * 2048)
    classes = d.pick(19, tall=2, wide=250, odd=21)
    # Labels come in runs, a few classes cover most of a picture, and most predictions are right.
    run = 50
    runs = n // run + 2
    labels = (d.uniform(runs, low=0) ** 3 * classes).astype("u1").clip(0, classes - 1)
    guesses = np.where(d.uniform(runs, low=0) < 0.85, labels, d.integers(runs, high=classes, dtype="u1"))
    labels[d.uniform(runs, low=0) < 0.1] = UNLABELLED
    truth, predicted = labels.repeat(run)[:n], guesses.repeat(run)[3 : n + 3]
    arguments = [truth, predicted.copy(), n, classes, np.zeros(classes * classes, "u4")]
    ceilings = [hand("a table for each lane of a block", KEPT, ("confusion_matrix", [132 * 2], 1024))]
    grid = (min(*cover([n], [512]), 1024),)
    return Case("scattered atomics", grid, (512,), arguments, at(4), ceilings, streams=True)


def largest_change(d: Data) -> Case:
    (n,) = d.extents(4096 * 5120)
    grid = cover([n], [128])
    arguments = [d.uniform(n, dtype="f8"), d.uniform(n, dtype="f8"), d.blank(*grid, dtype="f8")]
    ceilings = [hand("a warp does a block's tree", KEPT, ("largest_change", cover(grid, [8]), 256))]
    return Case("shared: reduction", grid, (128,), arguments, at(2), ceilings, streams=True)


def blend_overlay(d: Data) -> Case:
    height, width = d.extents(4320, 7680, each=4)
    stride, n = (3 * width + 3) // 4 * 4, width * height
    bitmap, overlay = (d.integers(count, high=256, dtype="u1") for count in (stride * height, 4 * n))
    ceilings = [hand("4 pixels a thread", KEPT, ("blend_overlay", cover([n // 4], LINE), 256))]
    arguments, block = [bitmap, stride, overlay, width, height], (32, 16)
    return Case(
        "byte image", cover((width, height), block), block, arguments, at(0), ceilings, streams=True, updated=[0]
    )


def mark_to_market(d: Data) -> Case:
    (n,) = d.extents(10_000_000, each=3)
    instruments = d.pick(3000, tiny=100)
    holdings = np.empty(n, HOLDING)
    holdings["Account"] = np.arange(n) // 20
    holdings["Instrument"] = d.integers(n, high=instruments)
    holdings["Quantity"] = d.integers(n, low=-200, high=2000)
    holdings["PricePaid"] = d.uniform(n, low=5, high=500, dtype="f8")
    bids = d.uniform(instruments, low=5, high=500, dtype="f8")
    arguments = [holdings.view("i8").reshape(n, 3), bids, bids * 1.001, d.blank(n, 2, dtype="f8"), n]
    ceilings = [hand("results stored 16 bytes at a time", KEPT, ("mark_to_market", cover([n], [512]), 256))]
    structs = {0: "Holding", 3: "Valuation"}
    return Case("structs", cover([n], [512]), (512,), arguments, at(3), ceilings, streams=True, structs=structs)


def page_rank_step(d: Data) -> Case:
    (pages,) = d.extents(2_000_000, each=16, tall=(1_000_000,), wide=(2000,))
    median = d.pick(10, tall=2, wide=400)
    # Most pages have few links to them and some have very many. Four links in five come from a page nearby.
    lengths = (median * np.exp(d.normal(pages))).astype("i4").clip(0, pages)
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("i4")
    links = int(starts[-1])
    nearby = (np.repeat(np.arange(pages, dtype="i4"), lengths) + d.integers(links, low=-500, high=500)) % pages
    sources = np.where(d.uniform(links, low=0) < 0.8, nearby, d.integers(links, high=pages))
    shares = d.uniform(pages, low=0, high=2 / links, dtype="f8")
    arguments = [starts, sources, shares, d.blank(pages, dtype="f8"), np.float64(0.85)]
    ceilings = [
        hand("8 lanes to a page", REORDERED, ("page_rank_lanes", cover([pages], [32]), 256), extra=[pages]),
        hand("shares staged in shared memory", KEPT, ("page_rank_staged", cover([pages], [128]), 256), extra=[pages]),
    ]
    return Case("sparse product", cover([pages], LINE), LINE, arguments, at(3), ceilings, streams=True)


def solve_kepler(d: Data) -> Case:
    (n,) = d.extents(8_000_000)
    anomalies, eccentricities = d.uniform(n, low=0, high=2 * np.pi, dtype="f8"), d.uniform(n, low=0, dtype="f8")
    arguments = [anomalies, 0.95 * eccentricities**2, d.blank(n, dtype="f8"), np.float64(1e-12), 50]
    ceilings = [hand("sine and cosine together", KEPT, ("solve_kepler", cover([n], [128]), 128), extra=[n])]
    return Case("iteration", cover([n], [128]), (128,), arguments, at(2), ceilings)


def ticks_to_unix_time(d: Data) -> Case:
    (n,) = d.extents(25_000_000)
    ticks = d.integers(n, low=637_000_000_000_000_000, high=639_000_000_000_000_000, dtype="i8")
    ceilings = [hand("the loop's rounds become threads", KEPT, ("unix_time", cover([n // 4], LINE), 256), extra=[n])]
    return Case("few threads", (32,), (64,), [ticks, d.blank(n, dtype="u4")], at(1), ceilings, streams=True)


def cheapest_via_hub(d: Data) -> Case:
    origins, destinations = d.extents(4000, 6000)
    hubs = d.pick(160, tiny=40, small=64, odd=163)

    def legs(count: int) -> np.ndarray:
        fares = d.integers(count, low=3000, high=90_000)
        fares[d.uniform(count, low=0) < 0.3] = NO_ROUTE
        return fares

    fares = d.blank(origins * destinations, dtype="i4")
    arguments = [legs(origins * hubs), legs(hubs * destinations), fares, origins, hubs, destinations]
    product = ("cheapest_via_hub", cover((destinations, origins), (128, 128)), 256)
    ceilings = [hand("shared tiles, 8 x 8 fares a thread", KEPT, product)]
    block = (32, 32)
    return Case("shared: tiles", cover((destinations, origins), block), block, arguments, at(2), ceilings)


CASES = {
    "CrossCovariance": cross_covariance,
    "FrameLevels": frame_levels,
    "ProjectStack": project_stack,
    "RotateClockwise": rotate_clockwise,
    "HeatStep": heat_step,
    "QuantizedConv1D": quantized_conv_1d,
    "InterpolateRain": interpolate_rain,
    "StandardizeSpectra": standardize_spectra,
    "ConfusionMatrix": confusion_matrix,
    "LargestChange": largest_change,
    "BlendOverlay": blend_overlay,
    "MarkToMarket": mark_to_market,
    "PageRankStep": page_rank_step,
    "SolveKepler": solve_kepler,
    "TicksToUnixTime": ticks_to_unix_time,
    "CheapestViaHub": cheapest_via_hub,
}
