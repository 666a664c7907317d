"""Sizes, launches and ceilings for the kernels of planning.cs. A model that had not seen the optimiser wrote them."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import KEPT, REORDERED, by_hand, library
from inputs import Data

hand = partial(by_hand, "planning_ceilings.cu")


def predict_ratings(d: Data) -> Case:
    users, films = d.extents(4000, 3000)
    factors = d.pick(64, tiny=16, small=32, odd=67)
    average = 3.5

    def cublas(torch: Any, of_users: Any, of_films: Any, user_bias: Any, film_bias: Any, *_: Any) -> list[Any]:
        ratings = torch.addmm(film_bias, of_users, of_films.T)
        return [ratings.add_((user_bias + average)[:, None]).clamp_(1, 5)]

    arguments = [
        d.uniform(users, factors, low=-0.5, high=0.5),
        d.uniform(films, factors, low=-0.5, high=0.5),
        d.uniform(users),
        d.uniform(films),
        average,
        d.blank(users, films),
    ]
    tiles = ("predict_ratings", cover((films, users), (128, 128)), 256)
    ceilings = [
        library("cuBLAS, then biases", cublas),
        hand("shared tiles, 8 x 8 sums a thread", KEPT, tiles, extra=(users, films)),
    ]
    return Case("matrix product", cover((films, users), TILE), TILE, arguments, at(5), ceilings)


def trip_lengths(d: Data) -> Case:
    trips, fixes = d.extents(50_000, 900, tiny=(100, 40))
    east, north = (d.uniform(trips, fixes, low=-20, high=25).cumsum(axis=1) for _ in range(2))
    ceilings = [
        hand("a warp to a row", REORDERED, ("trip_warps", cover([trips], [8]), 256), extra=(trips, fixes)),
        hand("steps staged in shared memory", KEPT, ("trip_staged", cover([trips], [16]), 256), extra=(trips, fixes)),
    ]
    arguments = [east, north, d.blank(trips)]
    return Case("row reduction", cover([trips], LINE), LINE, arguments, at(2), ceilings, streams=True)


def growing_season(d: Data) -> Case:
    days, fields = d.extents(214, 200_000, tiny=(20, 200), tall=(36_500, 12))
    lows = d.uniform(days * fields, low=-4, high=18)
    highs = lows + d.uniform(days * fields, low=3, high=14)
    arguments = [lows, highs, days, fields, 10.0, d.blank(fields), d.blank(fields, dtype="i4")]
    ceilings = [hand("two columns a thread, eight rows ahead", KEPT, ("growing_season", cover([fields], [256]), 128))]
    return Case("column reduction", cover([fields], LINE), LINE, arguments, at(5, 6), ceilings, streams=True)


def pixel_shuffle(d: Data) -> Case:
    colours, scale = 3, 3
    height, width = d.extents(900, 1600, each=colours * scale * scale)

    def shuffle(torch: Any, planes: Any, *_: Any) -> list[Any]:
        return [torch.nn.functional.pixel_shuffle(planes, scale)]

    picture = d.blank(colours, height * scale, width * scale)
    arguments = [d.uniform(colours * scale * scale, height, width), picture, scale]
    fours = ("pixel_shuffle", cover([picture.size // 4], LINE), 256)
    ceilings = [
        library("torch.pixel_shuffle", shuffle, KEPT),
        hand("four results a thread, fixed sizes", KEPT, fours, extra=[height]),
    ]
    grid = (*cover((width * scale, height * scale), (32, 8)), colours)
    return Case("permutation", grid, (32, 8), arguments, at(1), ceilings, streams=True)


def despeckle(d: Data) -> Case:
    height, width = d.extents(5000, 7000)
    arguments = [d.uniform(height * width, low=0), d.blank(height * width), width, height, 0.05]
    ceilings = [hand("shared tile, 4 x 4 a thread", KEPT, ("despeckle", cover((width, height), (128, 32)), 256))]
    return Case("stencil", cover((width, height), TILE), TILE, arguments, at(1), ceilings, streams=True)


def conv_and_pool(d: Data) -> Case:
    batch, channels, filters, size = d.pick(
        (768, 16, 32, 20),
        tiny=(4, 4, 8, 16),
        small=(24, 8, 16, 20),
        medium=(128, 16, 32, 20),
        tall=(4, 3, 8, 256),
        wide=(32, 128, 256, 8),
        odd=(771, 19, 35, 23),
    )
    results = batch * filters * ((size - 4) // 2) ** 2

    def cudnn(torch: Any, images: Any, weights: Any, bias: Any, *_: Any) -> list[Any]:
        layers = torch.nn.functional
        sums = layers.conv2d(images.view(batch, channels, size, size), weights.view(filters, channels, 5, 5))
        return [layers.max_pool2d(sums, 2).add_(bias[:, None, None]).relu_()]

    arguments = [
        d.uniform(batch * channels * size * size, low=0),
        d.uniform(filters * channels * 25, low=-0.1, high=0.1),
        d.uniform(filters),
        d.blank(results),
        channels,
        filters,
        size,
    ]
    ceilings = [
        library("cuDNN, then pooling", cudnn),
        hand("a block to an image, 32 sums a thread, fixed sizes", KEPT, ("conv_and_pool", [batch], 256)),
    ]
    return Case("CNN layer", cover([results], LINE), LINE, arguments, at(3), ceilings)


def distance_to_shore(d: Data) -> Case:
    (houses,) = d.extents(200_000, tall=(1_000_000,), wide=(1000,))
    points = d.pick(3000, tiny=40, small=200, medium=800, tall=12, wide=50_000, odd=3003)
    shore_x = np.linspace(0, 100, points, dtype="f4")
    shore_y = 5 * np.sin(shore_x / 7) + d.uniform(points, low=-0.1, high=0.1)
    arguments = [d.uniform(houses, low=0, high=100), d.uniform(houses, low=5, high=40), shore_x, shore_y]
    sizes = (houses, points)
    ceilings = [
        hand("segments in shared memory", KEPT, ("shore_dividing", cover([houses], [256]), 128), extra=sizes),
        hand("a reciprocal a segment", REORDERED, ("shore_multiplying", cover([houses], [512]), 128), extra=sizes),
    ]
    return Case("all pairs", cover([houses], LINE), LINE, [*arguments, d.blank(houses)], at(4), ceilings)


def portfolio_weights(d: Data) -> Case:
    accounts, securities = d.extents(60_000, 500, tiny=(100, 40))
    shares = d.integers(accounts, securities, high=2000)
    shares[5::50] = 0  # Closed accounts.
    prices = d.uniform(securities, low=2, high=400, dtype="f8")
    arguments = [shares, prices, d.blank(accounts, securities, dtype="f8")]
    ceilings = [
        hand("a warp to a row", REORDERED, ("portfolio_warps", cover([accounts], [8]), 256), extra=[accounts]),
        hand("rows held in shared memory", KEPT, ("portfolio_held", cover([accounts], [16]), 256), extra=[accounts]),
    ]
    grid = cover([accounts], [128])
    return Case("normalising rows", grid, (128,), arguments, at(2), ceilings, streams=True, ceiling_tolerance=1e-12)


def hough_votes(d: Data) -> Case:
    (edges,) = d.extents(300_000, tall=(1_000_000,), wide=(4000,))
    width, height, angles = d.pick(
        (1920, 1080, 180),
        tiny=(96, 64, 16),
        small=(320, 240, 60),
        medium=(800, 600, 120),
        tall=(1920, 1080, 4),
        wide=(1920, 1080, 720),
        odd=(1923, 1083, 183),
    )
    reach = math.ceil(math.hypot(width, height))
    # An edge detector lists its pixels line by line.
    y, x = np.divmod(np.sort(d.integers(edges, high=width * height)), width)
    turns = np.arange(angles) * math.pi / angles
    cosines, sines = (np.rint(4096 * wave(turns)).astype("i4") for wave in (np.cos, np.sin))
    arguments = [x.astype("i2"), y.astype("i2"), cosines, sines, np.zeros(angles * (2 * reach + 1), "i4"), reach]
    tables = ("hough_votes", (angles // 2, 4), 512)
    ceilings = [hand("two angles' tables for each block", KEPT, tables, extra=[edges])]
    return Case("scattered atomics", cover([edges], LINE), LINE, arguments, at(4), ceilings, ceiling_tolerance=0)


def meter_exposure(d: Data) -> Case:
    (pixels,) = d.extents(6000 * 5000, each=3)
    (blocks,) = grid = cover([pixels], LINE)
    arguments = [d.uniform(3 * pixels, low=0, high=8), pixels, d.blank(blocks)]
    ceilings = [hand("a warp does a block's tree", KEPT, ("meter_exposure", cover([blocks], [8]), 256))]
    return Case("shared: reduction", grid, LINE, arguments, at(2), ceilings, streams=True)


def saturate(d: Data) -> Case:
    height, width = d.extents(6336, 9504, each=3)
    stride = (3 * width + 3) // 4 * 4
    arguments = [d.integers(height * stride, high=256, dtype="u1"), width, height, stride, 330]
    ceilings = [hand("16 pixels a thread", KEPT, ("saturate_bitmap", cover([width * height // 16], LINE), 256))]
    grid = cover((width, height), TILE)
    return Case("byte image", grid, TILE, arguments, at(0), ceilings, streams=True, updated=[0], ceiling_tolerance=0)


def quote_shipping(d: Data) -> Case:
    (count,) = d.extents(12_000_000, each=5)
    zones = 9
    parcels = d.uniform(count, 5, low=5, high=80)
    parcels[:, 3] = d.uniform(count, low=0.1, high=30)
    parcels.view("i4")[:, 4] = d.integers(count, high=zones)
    arguments = [parcels, d.uniform(zones, 3, low=1, high=12), 0.14, d.blank(count, 2)]
    staged = ("quote_shipping", cover([count], [1024]), 256)
    ceilings = [hand("structs staged in shared memory", KEPT, staged, extra=[count])]
    structs = {0: "Parcel", 1: "Tariff", 3: "Quote"}
    return Case("structs", cover([count], LINE), LINE, arguments, at(3), ceilings, streams=True, structs=structs)


def spam_scores(d: Data) -> Case:
    (messages,) = d.extents(500_000, each=60, tall=(500_000,), wide=(1000,))
    typical = d.pick(50, tall=3, wide=1000)
    common = d.pick(100_000, tiny=2000, small=20_000)
    lengths = np.clip(typical * np.exp(0.6 * d.normal(messages)), 0, 10 * typical).astype("i4")
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("i4")
    entries = int(starts[-1])
    # Each message's words are distinct and in order, and the low numbers are the frequent words.
    place = np.arange(entries, dtype="i4") - np.repeat(starts[:-1], lengths)
    rarity = (place + d.uniform(entries, low=0)) / np.repeat(lengths, lengths)
    words = place + (common**rarity).astype("i4") - 1
    vocabulary, intercept = common + 10 * typical, -0.4

    def cusparse(torch: Any, starts: Any, words: Any, frequencies: Any, weights: Any, *_: Any) -> list[Any]:
        matrix = torch.sparse_csr_tensor(starts, words, frequencies, (messages, vocabulary), check_invariants=False)
        return [torch.mv(matrix, weights).add_(intercept).sigmoid_()]

    frequencies = d.uniform(entries, low=0, high=3 / math.sqrt(typical))
    arguments = [starts, words, frequencies, d.uniform(vocabulary), intercept, d.blank(messages)]
    ceilings = [
        library("cuSPARSE, then the sigmoid", cusparse),
        hand("16 lanes to a row", REORDERED, ("spam_lanes", cover([messages], [16]), 256), extra=[messages]),
        hand("entries staged in shared memory", KEPT, ("spam_staged", cover([messages], [128]), 256), extra=[messages]),
    ]
    return Case("sparse product", cover([messages], LINE), LINE, arguments, at(5), ceilings, streams=True)


def size_batteries(d: Data) -> Case:
    (designs,) = d.extents(200_000, tall=(1_000_000,), wide=(1000,))
    hours = d.pick(8760, tiny=48, small=168, medium=2160, tall=24, wide=43_800, odd=8763)
    daylight = np.maximum(-np.cos(np.arange(hours, dtype="f4") * (math.pi / 12)), 0)
    arguments = [
        d.uniform(designs, low=1, high=12),
        d.uniform(designs, low=0, high=20),
        daylight * d.uniform(hours, low=0.1, high=0.9),
        d.uniform(hours, low=0.2, high=1.5),
        d.blank(designs),
    ]
    grid, sizes = cover([designs], [256]), (designs, hours)
    ceilings = [
        hand("two designs a thread", KEPT, ("batteries_branching", grid, 128), extra=sizes),
        hand("two designs a thread, no branches", KEPT, ("batteries_branchless", grid, 128), extra=sizes),
    ]
    return Case("iteration", cover([designs], LINE), LINE, arguments, at(4), ceilings)


def convert_ledger(d: Data) -> Case:
    (count,) = d.extents(20_000_000)
    currencies = 40
    arguments = [
        d.integers(count, low=-5_000_000, high=5_000_000, dtype="i8"),
        d.integers(count, high=currencies, dtype="u1"),
        d.uniform(currencies, low=0.005, high=2, dtype="f8"),
        d.blank(count, dtype="i8"),
    ]
    pairs = ("convert_ledger", cover([count // 2], LINE), 256)
    ceilings = [hand("the loop's rounds become threads", KEPT, pairs, extra=[count])]
    return Case("few threads", (128,), (128,), arguments, at(3), ceilings, streams=True, ceiling_tolerance=0)


def match_fiducial(d: Data) -> Case:
    height, width = d.extents(3000, 4096, tall=(30_000, 28), wide=(28, 30_000))
    rows, cols = height - 15, width - 15
    arguments = [d.uniform(height, width, low=0), d.uniform(16, 16, low=0), d.blank(rows, cols)]
    tiles = ("match_fiducial", cover((cols, rows), (128, 32)), 256)
    ceilings = [hand("shared tile, 4 x 4 a thread", KEPT, tiles, extra=(height, width))]
    return Case("shared: tiles", cover((cols, rows), TILE), TILE, arguments, at(2), ceilings)


CASES = {
    "PredictRatings": predict_ratings,
    "TripLengths": trip_lengths,
    "GrowingSeason": growing_season,
    "PixelShuffle": pixel_shuffle,
    "Despeckle": despeckle,
    "ConvAndPool": conv_and_pool,
    "DistanceToShore": distance_to_shore,
    "PortfolioWeights": portfolio_weights,
    "HoughVotes": hough_votes,
    "MeterExposure": meter_exposure,
    "Saturate": saturate,
    "QuoteShipping": quote_shipping,
    "SpamScores": spam_scores,
    "SizeBatteries": size_batteries,
    "ConvertLedger": convert_ledger,
    "MatchFiducial": match_fiducial,
}
