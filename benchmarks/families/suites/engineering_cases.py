"""Sizes, launches and ceilings for the kernels of engineering.cs."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import APPROXIMATE, KEPT, by_hand, library
from inputs import Data

hand = partial(by_hand, "engineering_ceilings.cu")


def rebuild_snapshots(d: Data) -> Case:
    times, cells = d.extents(1200, 20000)
    modes = d.pick(160, tiny=12, small=40, medium=80, odd=163)

    def cublas(torch: Any, u: Any, sigma: Any, vt: Any, mean: Any, _: Any) -> list[Any]:
        return [torch.addmm(mean, u * sigma, vt)]

    arguments = [
        d.uniform(times, modes),
        d.uniform(modes, low=0.1, high=2),
        d.uniform(modes, cells),
        d.uniform(cells),
        d.blank(times, cells),
    ]
    launch = ("rebuild_snapshots", cover((cells, times), (128, 128)), 256)
    ceilings = [library("cuBLAS", cublas), hand("shared tiles, 8 x 8 sums a thread, fixed sizes", KEPT, launch)]
    return Case("matrix product", cover((cells, times), TILE), TILE, arguments, at(4), ceilings)


def area_under_curve(d: Data) -> Case:
    patients, samples = d.extents(160_000, 240)

    def trapezoid(torch: Any, hours: Any, concentration: Any, *_: Any) -> list[Any]:
        return [torch.trapezoid(concentration.view(patients, samples), hours)]

    arguments = [
        np.cumsum(d.uniform(samples, low=0.1, high=0.5, dtype="f8")),
        d.uniform(patients * samples, low=0, high=40, dtype="f8"),
        d.blank(patients, dtype="f8"),
        patients,
    ]
    ceilings = [
        library("torch.trapezoid", trapezoid),
        hand("rows held in shared memory", KEPT, ("area_under_curve", cover([patients], [16]), 256)),
    ]
    return Case("row reduction", cover([patients], LINE), LINE, arguments, at(2), ceilings, streams=True)


def market_betas(d: Data) -> Case:
    days, stocks = d.extents(2520, 30000)
    market = d.normal(days) * np.float32(0.01)
    returns = d.normal(days, stocks) * np.float32(0.02) + market[:, None]
    arguments = [returns.ravel(), market, days, stocks, d.blank(stocks, dtype="f8"), d.blank(stocks, dtype="f8")]
    ceilings = [hand("many loads in flight, fixed sizes", KEPT, ("market_betas", cover([stocks], [64]), 64))]
    return Case("column reduction", cover([stocks], [128]), (128,), arguments, at(4, 5), ceilings, streams=True)


def sort_amplitudes(d: Data) -> Case:
    occupied, virtual = d.pick(
        (30, 160), tiny=(4, 16), small=(8, 32), medium=(16, 72), tall=(96, 12), wide=(4, 280), odd=(33, 163)
    )
    n = (occupied * virtual) ** 2

    def permute(torch: Any, t2: Any, result: Any, *_: Any) -> None:
        source = t2.view(occupied, occupied, virtual, virtual)
        result.view(virtual, occupied, virtual, occupied).copy_(source.permute(2, 0, 3, 1))

    arguments = [d.uniform(n, dtype="f8"), d.blank(n, dtype="f8"), occupied, virtual]
    ceilings = [
        library("torch.permute", permute, KEPT),
        hand("slabs turned in shared memory", KEPT, ("sort_amplitudes", (virtual, occupied), 256)),
    ]
    return Case("permutation", cover([n], LINE), LINE, arguments, at(1), ceilings, streams=True)


def gray_scott(d: Data) -> Case:
    rows, cols = d.extents(4096, 5120)
    a, b = d.uniform(rows, cols, low=0), d.uniform(rows, cols, low=0, high=0.5)
    # Both buffers start with the same values, as the border needs.
    arguments = [a, b, a.copy(), b.copy(), 1.0, 0.5, 0.055, 0.062]
    ceilings = [hand("4 x 4 a thread, fixed sizes", KEPT, ("gray_scott", cover((cols, rows), (128, 32)), 256))]
    return Case("stencil", cover((cols, rows), TILE), TILE, arguments, at(2, 3), ceilings, streams=True)


def globe_layer(d: Data) -> Case:
    fields, features, lats, lons = d.pick(
        (20, 32, 360, 720),
        tiny=(3, 4, 20, 40),
        small=(6, 8, 48, 96),
        medium=(12, 16, 144, 288),
        tall=(3, 4, 720, 1440),
        wide=(256, 256, 16, 32),
        odd=(23, 35, 363, 723),
    )

    def cudnn(torch: Any, x: Any, w: Any, bias: Any, _: Any) -> list[Any]:
        functional = torch.nn.functional
        wrapped = torch.cat([x[..., -2:], x, x[..., :2]], -1)[None]
        sums = functional.conv2d(wrapped, w.view(features, fields, 5, 5), bias, padding=(2, 0))
        return [functional.leaky_relu_(sums, 0.1)]

    arguments = [
        d.uniform(fields, lats, lons),
        d.uniform(features * fields * 25),
        d.uniform(features),
        d.blank(features, lats, lons),
    ]
    launch = ("globe_layer", cover((lats * lons // 8, features), (128, 16)), 256)
    ceilings = [library("cuDNN", cudnn), hand("8 points x 8 features a thread, fixed sizes", KEPT, launch)]
    return Case("CNN layer", (*cover((lons, lats), TILE), features), TILE, arguments, at(3), ceilings)


def coil_field(d: Data) -> Case:
    (probes,) = d.extents(200_000, each=3, tall=(1_000_000,), wide=(1000,))
    points = d.pick(2001, tiny=41, small=161, medium=601, tall=13, wide=20001, odd=2004)
    # A solenoid of radius 1, with the probes inside it.
    along = np.linspace(-1, 1, points)
    angle = along * math.pi * points / 50
    wire = np.stack([np.cos(angle), np.sin(angle), along], 1).astype("f4")
    arguments = [wire, d.uniform(probes, 3, low=-0.5, high=0.5), d.blank(probes, 3), 250.0]
    grid = cover([probes], [256])
    ceilings = [
        hand("segments worked out once, two probes a thread", KEPT, ("coil_field", grid, 128), extra=[probes]),
        hand("fast intrinsics", APPROXIMATE, ("coil_field_fast", grid, 128), extra=[probes]),
    ]
    structs = dict.fromkeys(range(3), "Vector3")
    return Case("all pairs", cover([probes], LINE), LINE, arguments, at(2), ceilings, structs=structs)


def posteriors(d: Data) -> Case:
    galaxies, redshifts = d.extents(120_000, 200)
    arguments = [
        d.uniform(galaxies, redshifts, low=0.001, dtype="f8"),
        d.uniform(redshifts, low=0.1, dtype="f8") / redshifts,
        d.blank(galaxies, redshifts, dtype="f8"),
        d.blank(galaxies, dtype="f8"),
    ]
    ceilings = [hand("rows held in shared memory", KEPT, ("posteriors", cover([galaxies], [16]), 256))]
    return Case("normalising rows", cover([galaxies], [128]), (128,), arguments, at(2, 3), ceilings, streams=True)


def radial_profile(d: Data) -> Case:
    height, width = d.extents(7168, 7680)
    beam_x, beam_y = width * 12 // 25, height * 13 // 25
    rings = int(math.hypot(width - beam_x, beam_y)) + 1
    image = d.integers(height, width, low=-2, high=1000)
    arguments = [image, beam_x, beam_y, np.zeros(rings, "i4"), np.zeros(rings, "i4")]
    launch = ("radial_profile", cover((width, height), (128, 128)), 256)
    ceilings = [hand("tables for each tile's rings", KEPT, launch, extra=(width, rings))]
    return Case("scattered atomics", cover((width, height), TILE), TILE, arguments, at(3, 4), ceilings, streams=True)


def credit_losses(d: Data) -> Case:
    scenarios, loans = d.extents(20000, 3000)
    arguments = [
        d.normal(scenarios * loans),
        d.uniform(loans, low=-2.5, high=-1),
        d.uniform(loans, low=1e4, high=1e6, dtype="f8"),
        loans,
        d.blank(scenarios, dtype="f8"),
    ]
    ceilings = [hand("a warp does a block's tree", KEPT, ("credit_losses", cover([scenarios], [4]), 128))]
    return Case("shared: reduction", (scenarios,), (128,), arguments, at(4), ceilings, streams=True)


def mark_changes(d: Data) -> Case:
    rows, cols = d.extents(7000, 9344)
    frame, background = (d.integers(rows, cols, high=256, dtype="u1") for _ in range(2))
    arguments = [frame, background, d.blank(rows, cols, dtype="u1"), 25]
    n, block = rows * cols, (32, 8)
    ceilings = [hand("16 pixels a thread", KEPT, ("mark_changes", cover([n // 16], LINE), 256), extra=[n])]
    return Case(
        "byte image", cover((cols, rows), block), block, arguments, at(1, 2), ceilings, streams=True, updated=[1]
    )


def kalman_step(d: Data) -> Case:
    (n,) = d.extents(4_000_000, each=5)
    lowest, highest = np.array([10, -3, 1, -0.5, 1]), np.array([100, 3, 4, 0.5, 2])
    tracks = lowest + d.uniform(n, 5, low=0, dtype="f8") * (highest - lowest)
    readings = tracks[:, 0].astype("f4") + d.normal(n)
    readings[d.integers(n, high=10) == 0] = -1
    arguments = [tracks, readings, n, np.float64(0.1), np.float64(0.5), np.float64(1.5)]
    ceilings = [hand("structs staged in shared memory", KEPT, ("kalman_step", cover([n], LINE), 256))]
    return Case(
        "structs", cover([n], LINE), LINE, arguments, at(0), ceilings, streams=True, updated=[0], structs={0: "Track"}
    )


def nodal_forces(d: Data) -> Case:
    (nodes,) = d.extents(400_000, each=160, tall=(400_000,), wide=(1000,))
    fewest, most = d.pick((9, 27), tall=(1, 3), wide=(100, 300))
    lengths = d.integers(nodes, low=fewest, high=most + 1)
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("i4")
    blocks = int(starts[-1])
    # As from a numbered mesh: the neighbours come in runs of three, in a band round the node.
    node = np.repeat(np.arange(nodes, dtype="i4"), lengths)
    place = np.arange(blocks, dtype="i4") - starts[node]
    neighbours = (node + (place // 3 - lengths[node] // 6) * 74 + place % 3 - 1) % nodes
    arguments = [
        nodes,
        starts,
        neighbours.astype("i4"),
        d.uniform(9 * blocks),
        d.uniform(3 * nodes),
        d.blank(3 * nodes),
    ]
    ceilings = [hand("terms staged in shared memory", KEPT, ("nodal_forces", cover([nodes], [64]), 256))]
    return Case("sparse product", cover([nodes], [128]), (128,), arguments, at(5), ceilings, streams=True)


def epidemics(d: Data) -> Case:
    (runs,) = d.extents(500_000, tall=(1_000_000,), wide=(1000,))
    days, steps = d.pick((365, 4), small=(60, 4), tall=(6, 2), wide=(730, 24), odd=(367, 5))
    arguments = [
        d.uniform(runs, low=0.2, high=0.9, dtype="f8"),
        d.uniform(runs, low=0.08, high=0.25, dtype="f8"),
        np.float64(0.2),
        days,
        steps,
        d.blank(runs, dtype="f8"),
        d.blank(runs, dtype="f8"),
    ]
    launch = ("epidemics", cover([runs], [128]), 128)
    ceilings = [hand("the same arithmetic, fixed steps a day", KEPT, launch, extra=[runs])]
    return Case("iteration", cover([runs], LINE), LINE, arguments, at(5, 6), ceilings)


def air_density(d: Data) -> Case:
    ny, nx = d.extents(3000, 6000)
    n = nx * ny
    arguments = [
        d.uniform(n, low=70_000, high=104_000),
        d.uniform(n, low=230, high=315),
        d.uniform(n, low=0, high=0.02),
        d.blank(n),
        nx,
        ny,
    ]
    ceilings = [hand("the loops' rounds become threads", KEPT, ("air_density", cover([n // 4], LINE), 256))]
    return Case("few threads", (4, 4), TILE, arguments, at(3), ceilings, streams=True)


def matched_filter(d: Data) -> Case:
    pings, samples = d.extents(200, 60000, tiny=(4, 1000), small=(8, 4000), tall=(4000, 200))
    taps = d.pick(480, tiny=48, small=200, tall=48, odd=483)

    def cufft(torch: Any, echoes: Any, pulse: Any, _: Any) -> list[Any]:
        size = 1 << (samples + taps).bit_length()
        spectra = torch.fft.rfft(echoes.float(), size) * torch.fft.rfft(pulse, size).conj()
        return [torch.fft.irfft(spectra, size)[:, :samples]]

    arguments = [d.integers(pings, samples, low=-2048, high=2048, dtype="i2"), d.uniform(taps), d.blank(pings, samples)]
    launch = ("matched_filter", (*cover([samples], [5120]), pings), 256)
    ceilings = [library("cuFFT", cufft), hand("a sliding window, 20 sums a thread, fixed sizes", KEPT, launch)]
    return Case("shared: tiles", (*cover([samples], [128]), pings), (128,), arguments, at(2), ceilings)


CASES = {
    "RebuildSnapshots": rebuild_snapshots,
    "AreaUnderCurve": area_under_curve,
    "MarketBetas": market_betas,
    "SortAmplitudes": sort_amplitudes,
    "GrayScott": gray_scott,
    "GlobeLayer": globe_layer,
    "CoilField": coil_field,
    "Posteriors": posteriors,
    "RadialProfile": radial_profile,
    "CreditLosses": credit_losses,
    "MarkChanges": mark_changes,
    "KalmanStep": kalman_step,
    "NodalForces": nodal_forces,
    "Epidemics": epidemics,
    "AirDensity": air_density,
    "MatchedFilter": matched_filter,
}
