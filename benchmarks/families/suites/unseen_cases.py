"""Sizes, launches and ceilings for the kernels of unseen.cs. A model that had not seen the optimiser wrote them."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import APPROXIMATE, KEPT, REORDERED, by_hand, library
from inputs import Data

hand = partial(by_hand, "unseen_ceilings.cu")

NO_FLIGHT = 1_000_000


def dense_weight_gradient(d: Data) -> Case:
    outputs, inputs = d.extents(2000, 2048)
    batch = d.pick(768, tiny=32, small=128, medium=256, tall=64, wide=64, odd=771)
    decay = 0.01

    def cublas(torch: Any, activations: Any, deltas: Any, weights: Any, *_: Any) -> list[Any]:
        left, right = deltas.view(batch, outputs).T, activations.view(batch, inputs)
        return [torch.addmm(weights.view(outputs, inputs), left, right, beta=decay, alpha=1 / batch)]

    arrays = [d.uniform(batch * inputs, low=0), d.uniform(batch * outputs), d.uniform(outputs * inputs)]
    arguments = [*arrays, d.blank(outputs * inputs), batch, inputs, outputs, decay]
    tiles = ("weight_gradient", cover((inputs, outputs), (128, 128)), 256)
    ceilings = [library("cuBLAS", cublas), hand("shared tiles, 8 x 8 sums a thread", KEPT, tiles)]
    return Case("matrix product", cover((inputs, outputs), TILE), TILE, arguments, at(3), ceilings)


def voice_frame_features(d: Data) -> Case:
    frames, length = d.extents(60_000, 1920, tiny=(48, 80))
    pcm = d.integers(frames * length, low=-20_000, high=20_000, dtype="i2")
    arguments = [pcm, length, d.blank(frames), d.blank(frames, dtype="i4")]
    warps = ("voice_frames", cover([frames], [8]), 256)
    ceilings = [hand("a warp to a row, in integers", KEPT, warps, extra=(frames,))]
    return Case("row reduction", cover([frames], [128]), (128,), arguments, at(2, 3), ceilings, streams=True)


def survey_question_means(d: Data) -> Case:
    people, questions = d.extents(5000, 8000)
    answers = d.uniform(people, questions, low=0, high=10, dtype="f8")
    answers[answers < 1] = np.nan
    arguments = [answers, d.uniform(people, low=0.3, high=3, dtype="f8"), d.blank(questions, dtype="f8")]
    grid, extra = cover([questions], [16]), (people, questions)
    ceilings = [
        hand("32 threads to a column", REORDERED, ("survey_split", grid, 256), extra=extra),
        hand("rows staged in shared memory", KEPT, ("survey_staged", grid, 256), extra=extra),
    ]
    return Case("column reduction", cover([questions], [128]), (128,), arguments, at(2), ceilings, streams=True)


def pivot_sales_by_product(d: Data) -> Case:
    weeks, stores, products = d.extents(156, 200, 1600, tiny=(12, 8, 40))
    count = weeks * stores * products

    def permute(torch: Any, by_week: Any, *_: Any) -> list[Any]:
        return [by_week.view(weeks, stores, products).permute(2, 1, 0).contiguous()]

    arguments = [d.uniform(count, low=0, high=500), d.blank(count), weeks, stores, products]
    tiles = ("pivot_sales", cover((products, stores * weeks), (64, 64)), 256)
    ceilings = [library("permute", permute), hand("64 x 64 tiles in shared memory", KEPT, tiles)]
    return Case("permutation", cover([count], LINE), LINE, arguments, at(1), ceilings, streams=True)


def drift_plume(d: Data) -> Case:
    ny, nx = d.extents(5000, 6000)
    winds = [d.uniform(ny * nx, low=-8, high=12) for _ in range(2)]
    arguments = [d.uniform(ny * nx, low=0, high=50), *winds, d.blank(ny * nx), nx, ny, 0.02, 0.05]
    ceilings = [hand("4 x 2 cells a thread", KEPT, ("drift_plume", cover((nx, ny), (128, 16)), 256))]
    return Case("stencil", cover((nx, ny), (32, 8)), (32, 8), arguments, at(3), ceilings, streams=True)


def causal_residual_block(d: Data) -> Case:
    channels = d.pick(64, tiny=8, small=16, odd=67)
    items, steps = d.extents(16, 8000, each=channels, tiny=(2, 248), tall=(800, 12))
    taps, dilation = 3, 4

    def cudnn(torch: Any, signal: Any, filters: Any, bias: Any, *_: Any) -> list[Any]:
        sums = torch.nn.functional.conv1d(signal, filters, bias, padding=(taps - 1) * dilation, dilation=dilation)
        return [signal + sums.relu_()[:, :, :steps]]

    filters = d.uniform(channels, channels, taps, low=-0.15, high=0.15)
    signal, result = d.uniform(items, channels, steps), d.blank(items, channels, steps)
    arguments = [signal, filters, d.uniform(channels), dilation, result]
    tiles = ("causal_block", (*cover([steps], [256]), items), 256)
    ceilings = [
        library("cuDNN, then ReLU and the input", cudnn),
        hand("an implicit product, 8 x 8 sums a thread", KEPT, tiles, extra=(steps,)),
    ]
    return Case("CNN layer", (*cover([steps], LINE), channels, items), LINE, arguments, at(4), ceilings)


def interpolate_soundings(d: Data) -> Case:
    (points,) = d.extents(100_000, tiny=(2000,), tall=(100_000,), wide=(12,))
    soundings = d.pick(12_000, tiny=200, small=1000, medium=4000, tall=12, wide=40_000, odd=12_003)
    places = [d.uniform(count, low=0, high=5000) for count in (points, points, soundings, soundings)]
    arguments = [*places, d.uniform(soundings, low=5, high=80), 4.0, d.blank(points)]
    grid, extra = cover([points], [256]), (points, soundings)
    ceilings = [
        hand("shared tiles, two points a thread", KEPT, ("soundings", grid, 128), extra=extra),
        hand("the same with a rough reciprocal", APPROXIMATE, ("soundings_rough", grid, 128), extra=extra),
    ]
    return Case("all pairs", (min(grid[0], 1024),), LINE, arguments, at(6), ceilings)


def correct_scatter(d: Data) -> Case:
    samples, bands = d.extents(40_000, 1200, tiny=(100, 40))

    def layer_norm(torch: Any, spectra: Any, *_: Any) -> list[Any]:
        return [torch.nn.functional.layer_norm(spectra, (bands,), eps=0.0)]

    arguments = [d.uniform(samples, bands, low=0.1, high=1.8), samples, bands]
    ceilings = [
        library("layer_norm", layer_norm),
        hand("a warp holds a row in registers", REORDERED, ("scatter_warps", cover([samples], [8]), 256)),
        hand("rows held in shared memory", KEPT, ("scatter_staged", cover([samples], [8]), 256)),
    ]
    grid = cover([samples], LINE)
    return Case("normalising rows", grid, LINE, arguments, at(0), ceilings, streams=True, updated=[0])


def tally_rides_by_zone(d: Data) -> Case:
    (count,) = d.extents(24_000_000)
    zones = d.pick(260, tiny=20, small=60, odd=263)
    # A few central zones have many of the rides.
    pickup, dropoff = ((d.uniform(count, low=0, high=0.999) ** 2 * zones).astype("i4") for _ in range(2))
    records = [pickup, dropoff, d.integers(count, high=24, dtype="u1"), d.integers(count, low=300, high=7000)]
    arguments = [*records, 15, 20, np.zeros((zones, zones), "i4"), np.zeros((zones, zones), "i4")]
    grid, extra = cover([count], [1024]), (count, zones)
    packed = [("rides_packed", grid, 256), ("rides_unpack", cover([zones * zones], LINE), 256)]
    ceilings = [
        hand("four rides a thread", KEPT, ("rides_direct", grid, 256), extra=extra),
        hand("one 64-bit atomic a ride, on eight copies", KEPT, *packed, extra=extra),
    ]
    grid = cover([count], [512])
    return Case("scattered atomics", grid, (512,), arguments, at(6, 7), ceilings, streams=True, updated=[6, 7])


def score_forecast(d: Data) -> Case:
    (count,) = d.extents(40_000_000)
    grid = cover([count], LINE)
    fields = [d.uniform(count, low=270, high=300) for _ in range(2)]
    arguments = [*fields, count, d.blank(*grid), d.blank(*grid)]
    ceilings = [hand("a warp does a block's tree", KEPT, ("score_forecast", cover(grid, [8]), 256))]
    return Case("shared: reduction", grid, LINE, arguments, at(3, 4), ceilings, streams=True)


def nv12_frame_to_bitmap(d: Data) -> Case:
    height, width = d.extents(4320, 7680, each=3)
    stride = width + width % 2
    luma = d.integers(height * width, low=16, high=236, dtype="u1")
    chroma = d.integers((height + 1) // 2 * stride, low=64, high=192, dtype="u1")
    arguments = [luma, chroma, d.blank(height * width * 3, dtype="u1"), width, height, stride]
    wide = ("nv12_to_bitmap", cover([height * width], [4096]), 256)
    ceilings = [hand("sixteen pixels a thread, stored through shared memory", KEPT, wide)]
    return Case("byte image", cover((width, height), TILE), TILE, arguments, at(2), ceilings, streams=True)


def discharge_cells(d: Data) -> Case:
    (count,) = d.extents(10_000_000, each=6)
    cells = d.uniform(count, 6, low=0, high=1)
    cells *= np.array([2.5, 0.5, 0.03, 20, 0, 0], "f4")
    cells += np.array([0.3, 3, 0.02, 15, 3.7, 0], "f4")

    def fields(cells: Any, *_: Any) -> list[Any]:
        return [*(cells[:, field].copy() for field in range(5)), cells.view("i4")[:, 5].copy()]

    arguments = [cells, d.uniform(count, low=-3, high=9), 10.0, 21.0, 8.0]
    staged = ("discharge_cells", cover([count], [512]), 256)
    ceilings = [hand("wide accesses through shared memory", KEPT, staged, extra=(count,))]
    grid = cover([count], LINE)
    return Case(
        "structs", grid, LINE, arguments, fields, ceilings, streams=True, updated=[0], structs={0: "BatteryCell"}
    )


def embed_tf_idf_documents(d: Data) -> Case:
    documents, dims = d.extents(100_000, 100, tiny=(100, 20), small=(1200, 48), medium=(10_000, 72))
    words = d.pick(50_000, tiny=200, small=1200, medium=10_000, wide=200, odd=50_003)
    starts = np.zeros(documents + 1, "i4")
    starts[1:] = (8 + 100 * d.uniform(documents, low=0) ** 2).astype("i4").cumsum()
    entries = int(starts[-1])
    # Common words come first, and are used far more often than the rest.
    terms = (d.uniform(entries, low=0, high=0.9999) ** 3 * words).astype("i4")

    def embedding_bag(torch: Any, starts: Any, terms: Any, weights: Any, vectors: Any, _: Any) -> list[Any]:
        bag = torch.nn.functional.embedding_bag
        return [bag(terms, vectors, starts, mode="sum", per_sample_weights=weights, include_last_offset=True)]

    arguments = [starts, terms, d.uniform(entries, low=0), d.uniform(words, dims), d.blank(documents, dims)]
    warps = ("embed_documents", cover([documents], [4]), 128)
    ceilings = [
        library("embedding_bag", embedding_bag),
        hand("a warp to a row, four columns a lane", KEPT, warps, extra=(documents,)),
    ]
    return Case("sparse product", cover((dims, documents), (32, 8)), (32, 8), arguments, at(4), ceilings)


def solve_bond_yields(d: Data) -> Case:
    (bonds,) = d.extents(4_000_000)
    rates, periods = d.uniform(bonds, low=0.005, high=0.09, dtype="f8"), d.integers(bonds, low=1, high=61)
    per_period = d.uniform(bonds, low=0.005, high=0.04, dtype="f8")
    discount = (1 + per_period) ** -periods
    prices = 50 * rates * (1 - discount) / per_period + 100 * discount
    arguments = [prices, rates, periods, d.blank(bonds, dtype="f8")]
    by_term = ("bond_yields", cover([bonds], [1024]), 256)
    ceilings = [hand("a block sorts its bonds by their term", KEPT, by_term, extra=(bonds,))]
    return Case("iteration", cover([bonds], LINE), LINE, arguments, at(3), ceilings)


def route_reservoirs(d: Data) -> Case:
    reservoirs, hours = d.extents(120, 26_280, tiny=(8, 500))
    inflow = d.uniform(reservoirs, hours, low=0) ** 6 * 40
    limits = [d.uniform(reservoirs, low=80, high=300), d.uniform(reservoirs, low=0.02, high=0.06)]
    arguments = [inflow, *limits, d.blank(reservoirs, hours)]
    ceilings = [
        hand("one thread steps while the rest move data", KEPT, ("route_staged", [reservoirs], 256), extra=(hours,)),
        hand("a scan of clamped linear maps", REORDERED, ("route_scan", [reservoirs], 1024), extra=(hours,)),
    ]
    return Case("few threads", cover([reservoirs], [32]), (32,), arguments, at(3), ceilings, streams=True)


def cheapest_one_stop_fares(d: Data) -> Case:
    origins, destinations = d.extents(2000, 2000)
    hubs = d.pick(600, tiny=40, small=100, medium=240, tall=60, wide=60, odd=603)
    legs = [d.integers(count * hubs, low=40, high=3000) for count in (origins, destinations)]
    for fares in legs:
        fares[fares > 1200] = NO_FLIGHT
    arguments = [*legs, d.blank(origins * destinations, dtype="i4"), origins, hubs, destinations]
    tiles = ("one_stop_fares", cover((destinations, origins), (128, 128)), 256)
    ceilings = [hand("shared tiles, 8 x 8 minima a thread", KEPT, tiles)]
    return Case("shared: tiles", cover((destinations, origins), TILE), TILE, arguments, at(2), ceilings)


CASES = {
    "DenseWeightGradient": dense_weight_gradient,
    "VoiceFrameFeatures": voice_frame_features,
    "SurveyQuestionMeans": survey_question_means,
    "PivotSalesByProduct": pivot_sales_by_product,
    "DriftPlume": drift_plume,
    "CausalResidualBlock": causal_residual_block,
    "InterpolateSoundings": interpolate_soundings,
    "CorrectScatter": correct_scatter,
    "TallyRidesByZone": tally_rides_by_zone,
    "ScoreForecast": score_forecast,
    "Nv12FrameToBitmap": nv12_frame_to_bitmap,
    "DischargeCells": discharge_cells,
    "EmbedTfIdfDocuments": embed_tf_idf_documents,
    "SolveBondYields": solve_bond_yields,
    "RouteReservoirs": route_reservoirs,
    "CheapestOneStopFares": cheapest_one_stop_fares,
}
