"""Sizes and launches for the kernels of practice.cs."""

from __future__ import annotations

import numpy as np
from cases import LINE, TILE, Case, at, cover
from inputs import Data

SHORT_LINE, FLAT_TILE = (128,), (32, 8)


def square_side(d: Data, full: int) -> int:
    return d.extents(full, full, tall=(full // 4,) * 2, wide=(full // 2,) * 2)[0]


def random_bytes(d: Data, *shape: int) -> np.ndarray:
    return d.integers(*shape, high=256, dtype="u1")


def schur_update(d: Data) -> Case:
    rows, cols = d.extents(3000, 3000)
    panel = d.pick(64, tiny=16, small=32, odd=67)
    arguments = [d.uniform(*shape, dtype="f8") for shape in ((rows, panel), (panel, cols), (rows, cols))]
    return Case("matrix product", cover((rows, cols), TILE), TILE, arguments, at(2), updated=[2])


def form_beams(d: Data) -> Case:
    beams, length = d.extents(96, 100_000, each=2, tall=(4000, 12))
    antennas = d.pick(48, tiny=8, odd=51)
    arguments = [d.uniform(beams * antennas, 2), d.uniform(antennas * length, 2), d.blank(beams * length, 2)]
    arguments += [beams, antennas, length]
    structs = dict.fromkeys(range(3), "ComplexF")
    return Case("matrix product", (*cover([length], LINE), beams), LINE, arguments, at(2), structs=structs)


def scenario_returns(d: Data) -> Case:
    scenarios, assets = d.extents(10000, 2500)
    factors = d.pick(40, tiny=10, odd=43)
    arguments = [d.uniform(assets * factors), d.uniform(factors * scenarios), d.blank(assets * scenarios)]
    return Case("matrix product", (1024,), LINE, [*arguments, (assets, scenarios, factors)], at(2))


def max_drawdown(d: Data) -> Case:
    funds, days = d.extents(20000, 1260)
    prices = 100 * np.exp(np.cumsum(d.normal(funds, days, dtype="f8") * 0.01, axis=1))
    arguments = [prices, d.blank(funds, dtype="f8")]
    return Case("row reduction", cover([funds], SHORT_LINE), SHORT_LINE, arguments, at(1), streams=True)


def zero_crossings(d: Data) -> Case:
    frames, hop = d.extents(400_000, 160)
    length = hop * 5 // 2
    audio = d.integers((frames - 1) * hop + length, low=-20000, high=20000, dtype="i2")
    return Case("row reduction", (512,), LINE, [audio, d.blank(frames, dtype="i4"), length, hop], at(1), streams=True)


def jacobi_sweep(d: Data) -> Case:
    n = square_side(d, 7000)
    a = d.uniform(n * n)
    a[:: n + 1] = n
    arguments = [a, d.uniform(n), d.uniform(n), d.blank(n)]
    return Case("row reduction", cover([n], [64]), (64,), arguments, at(3), streams=True)


def brightest_slice(d: Data) -> Case:
    slices, height, width = d.extents(360, 512, 512)
    volume = d.integers(slices, height, width, low=-1000, high=3000, dtype="i2")
    arguments = [volume, d.blank(height, width, dtype="i2"), d.blank(height, width, dtype="i4")]
    return Case("column reduction", cover((width, height), TILE), TILE, arguments, at(1, 2), streams=True)


def station_variance(d: Data) -> Case:
    days, stations = d.extents(3652, 6000)
    readings = d.uniform(days * stations, low=-20, high=35, dtype="f8")
    readings[readings < -18] = -999
    arguments = [readings, d.blank(stations, dtype="f8"), days, stations]
    return Case("column reduction", cover([stations], SHORT_LINE), SHORT_LINE, arguments, at(1), streams=True)


def feature_gradient(d: Data) -> Case:
    samples, features = d.extents(18000, 784)
    arguments = [d.uniform(samples * features), d.uniform(samples), d.blank(features)]
    return Case("column reduction", cover([features], LINE), LINE, arguments, at(2), streams=True)


def corner_turn(d: Data) -> Case:
    channels, pulses, gates = d.extents(16, 256, 4000, each=2, tall=(2, 20000, 12), wide=(2, 12, 20000))
    source = d.uniform(channels, pulses, gates, 2).view("c8")[..., 0]
    arguments = [source, d.blank(channels, gates, pulses, dtype="c8"), pulses, gates]
    grid = (*cover((gates, pulses), TILE), channels)
    return Case("permutation", grid, TILE, arguments, lambda _, turned, *__: [turned.view("f4")], streams=True)


def split_tracks(d: Data) -> Case:
    channels = d.pick(6, tall=2, wide=64, odd=7)
    (frames,) = d.extents(10_000_000, each=channels)
    n = frames * channels
    arguments = [d.integers(n, low=-30000, high=30000, dtype="i2"), d.blank(n, dtype="i2"), frames, channels]
    return Case("permutation", cover([frames], LINE), LINE, arguments, at(1), streams=True)


def transpose_in_place(d: Data) -> Case:
    n = square_side(d, 5000)
    arguments = [d.uniform(n * n, dtype="f8"), n]
    return Case("permutation", cover((n, n), TILE), TILE, arguments, at(0), streams=True, updated=[0])


def wave_step(d: Data) -> Case:
    nz, ny, nx = shape = d.extents(200, 360, 400)
    arguments = [d.uniform(*shape), d.uniform(*shape), d.uniform(*shape, low=0.1, high=0.4), nx, ny, nz]
    return Case("stencil", cover((nx, ny), FLAT_TILE), FLAT_TILE, arguments, at(1), streams=True, updated=[1])


def life_step(d: Data) -> Case:
    rows, cols = d.extents(8000, 8000)
    arguments = [d.integers(rows, cols, high=2, dtype="u1"), d.blank(rows, cols, dtype="u1")]
    return Case("stencil", cover((rows, cols), TILE), TILE, arguments, at(1), streams=True)


def decimate(d: Data) -> Case:
    (n,) = d.extents(6_000_000, each=4)
    taps = d.pick(48, tall=8, wide=512, odd=51)
    arguments = [d.uniform(4 * n, dtype="f8"), d.uniform(taps, dtype="f8"), d.blank(n, dtype="f8"), 4]
    return Case("stencil", cover([n], LINE), LINE, arguments, at(2), streams=True)


def depthwise(d: Data) -> Case:
    batch, height, width, channels = d.extents(48, 56, 56, 144, tall=(2, 200, 200, 8), wide=(16, 7, 7, 960))
    n = batch * height * width * channels
    arguments = [d.uniform(n), d.uniform(5, 5, channels), d.blank(n), height, width, channels]
    return Case("CNN layer", cover([n], LINE), LINE, arguments, at(2), streams=True)


def volume_layer(d: Data) -> Case:
    depth, height, width = d.extents(64, 96, 96, each=16)
    channels, filters = d.pick((8, 16), tiny=(2, 4), small=(3, 8), odd=(9, 17))
    source, target = (channels, depth + 2, height + 2, width + 2), (filters, depth, height, width)
    arguments = [d.uniform(*source).ravel(), source, d.uniform(filters * channels * 27)]
    arguments += [d.blank(*target).ravel(), target]
    return Case("CNN layer", (*cover((width, height), TILE), depth), TILE, arguments, at(3))


def dilated_layer(d: Data) -> Case:
    channels = d.pick(48, tiny=4, small=12, odd=51)
    batch, length = d.extents(16, 8000, each=channels)
    arguments = [d.uniform(batch, channels, length), d.uniform(channels, channels, 3)]
    arguments += [d.uniform(batch, channels, length), 4]
    return Case("CNN layer", (*cover([length], SHORT_LINE), channels, batch), SHORT_LINE, arguments, at(2), updated=[2])


def kilometres_to_depot(d: Data) -> Case:
    customers, depots = d.extents(400_000, 800)
    places = [d.uniform(count, 2, low=0.6, high=1) for count in (customers, depots)]
    structs = {0: "Place", 1: "Place"}
    return Case("all pairs", cover([customers], LINE), LINE, [*places, d.blank(customers)], at(2), structs=structs)


def lennard_jones(d: Data) -> Case:
    atoms = square_side(d, 8000)
    side = int(np.ceil(atoms ** (1 / 3)))
    lattice = np.stack(np.unravel_index(np.arange(atoms), (side,) * 3), axis=1)
    position = 1.1 * lattice + d.uniform(atoms, 3, low=-0.1, high=0.1, dtype="f8")
    arguments = [position, d.blank(atoms, 3, dtype="f8"), atoms, 1.1 * side, 2.5]
    return Case("all pairs", cover([atoms], SHORT_LINE), SHORT_LINE, arguments, at(1))


def match_descriptors(d: Data) -> Case:
    queries, known = d.extents(50000, 2000)
    arguments = [random_bytes(d, queries * 32), random_bytes(d, known * 32), d.blank(queries, dtype="i4"), known]
    return Case("all pairs", cover([queries], SHORT_LINE), SHORT_LINE, arguments, at(2))


def to_probabilities(d: Data) -> Case:
    states = d.pick(20, tall=4, wide=1000, odd=23)
    (rows,) = d.extents(1_000_000, each=states)
    arguments = [d.uniform(rows, states, low=0, high=50, dtype="f8")]
    return Case("normalising rows", (1024,), LINE, arguments, at(0), streams=True, updated=[0])


def stretch_lines(d: Data) -> Case:
    lines, width = d.extents(24000, 2500)
    pitch = -(-width // 16) * 16
    raw = d.integers(lines * pitch, low=200, high=4096, dtype="u2")
    arguments = [raw, d.blank(lines * width, dtype="u1"), lines, width, pitch]
    return Case("normalising rows", cover([lines], SHORT_LINE), SHORT_LINE, arguments, at(1), streams=True)


def level_bursts(d: Data) -> Case:
    bursts, length = d.extents(120_000, 148, each=2)
    arguments = [d.normal(bursts * length, 2), d.blank(bursts), length]
    grid = cover([bursts], LINE)
    return Case("normalising rows", grid, LINE, arguments, at(0, 1), streams=True, updated=[0], structs={0: "ComplexF"})


def co_occurrence(d: Data) -> Case:
    height, width = d.extents(6400, 8000)
    arguments = [random_bytes(d, height, width), np.zeros((16, 16), "u4"), 1, 1]
    return Case("scattered atomics", cover((width, height), TILE), TILE, arguments, at(1), streams=True)


def deposit_charge(d: Data) -> Case:
    (n,) = d.extents(16_000_000)
    nodes = d.pick(4096, tiny=64, tall=256, wide=200_000, odd=4099)
    arguments = [d.uniform(n, low=0, high=nodes / 2), d.uniform(n, low=0.5), np.zeros(nodes, "f4"), 0.5]
    return Case("scattered atomics", (1024,), LINE, arguments, at(2), streams=True, tolerance=1e-4)


def region_boxes(d: Data) -> Case:
    height, width = d.extents(3600, 4800)
    down, across = cover((height, width), (24, 24))
    regions = down * across + 1
    patches = np.arange(1, regions, dtype="i4").reshape(down, across) * (d.integers(down, across, high=3) == 0)
    labels = patches.repeat(24, 0).repeat(24, 1)[:height, :width].ravel()
    boxes = np.tile(np.array([width, height, -1, -1], "i4"), regions)
    arguments = [labels, np.zeros(regions, "i4"), boxes, width]
    return Case("scattered atomics", cover([labels.size], LINE), LINE, arguments, at(1, 2), streams=True)


def kinetic_energy(d: Data) -> Case:
    (n,) = d.extents(16_000_000)
    blocks = min(256, *cover([n], SHORT_LINE))
    arguments = [d.uniform(n, low=1, high=2, dtype="f8"), d.normal(n, dtype="f8"), d.blank(blocks, dtype="f8"), n]
    return Case("shared: reduction", (blocks,), SHORT_LINE, arguments, at(2), streams=True)


def cheapest_offers(d: Data) -> Case:
    (n,) = d.extents(40_000_000)
    grid = cover([n], [512])
    arguments = [d.integers(n, low=100, high=100_000), d.blank(*grid, dtype="i4"), d.blank(*grid, dtype="i4")]
    return Case("shared: reduction", grid, (512,), arguments, at(1, 2), streams=True)


def macroblock_change(d: Data) -> Case:
    height, width = d.extents(6480, 11520)
    grid = cover((width, height), TILE)
    frames = [random_bytes(d, width * height) for _ in range(2)]
    arguments = [*frames, d.blank(*grid[::-1], dtype="i4"), width, height]
    return Case("shared: reduction", grid, TILE, arguments, at(2), streams=True)


def nv12_to_bgr(d: Data) -> Case:
    height, width = d.extents(4320, 7680)
    chroma = random_bytes(d, (height + 1) // 2 * width + width % 2)
    arguments = [random_bytes(d, width * height), chroma, d.blank(height, width, 3, dtype="u1"), width, height]
    return Case("byte image", cover((width, height), FLAT_TILE), FLAT_TILE, arguments, at(2), streams=True)


def apply_curve(d: Data) -> Case:
    (n,) = d.extents(150_000_000)
    curve = (255 * np.linspace(0, 1, 256) ** (1 / 2.2)).astype("u1")
    return Case("byte image", (2048,), LINE, [random_bytes(d, n), curve], at(0), streams=True, updated=[0])


def halve_image(d: Data) -> Case:
    height, width = d.extents(3000, 4000, each=16)
    source, target = random_bytes(d, 16 * width * height), d.blank(4 * width * height, dtype="u1")
    arguments = [source, 8 * width, target, width, height]
    return Case("byte image", cover((width, height), TILE), TILE, arguments, at(2), streams=True)


def merge_bars(d: Data) -> Case:
    period = d.pick(15, tall=2, wide=390, odd=17)
    (n,) = d.extents(600_000, each=5 * period)
    arguments = [d.uniform(n * period, 5, low=90, high=110), d.blank(n, 5), period]
    structs = {0: "PriceBar", 1: "PriceBar"}
    return Case("structs", cover([n], LINE), LINE, arguments, at(1), streams=True, structs=structs)


def von_mises(d: Data) -> Case:
    (n,) = d.extents(4_000_000, each=6)
    arguments = [d.uniform(n, 6, low=-200, high=200, dtype="f8"), d.blank(n, dtype="f8"), d.blank(n, dtype="u1"), 355.0]
    return Case("structs", (512,), LINE, arguments, at(1, 2), streams=True, structs={0: "Stress"})


def chroma_key(d: Data) -> Case:
    height, width = d.extents(4320, 7680, each=4)
    arguments = [random_bytes(d, width * height, 4), width, height, 40]
    grid = cover((width, height), TILE)
    return Case("structs", grid, TILE, arguments, at(0), streams=True, updated=[0], structs={0: "Colour"})


def ell_residual(d: Data) -> Case:
    slots = d.pick(27, tall=5, wide=200, odd=29)
    (rows,) = d.extents(800_000, each=slots)
    place = np.arange(slots)
    columns = ((np.arange(rows)[:, None] + 90 * (place // 3 - slots // 6) + place % 3) % rows).astype("i4")
    columns[place >= d.integers(rows, 1, low=2 * slots // 3, high=slots + 1)] = -1
    arguments = [d.uniform(rows, slots, dtype="f8"), columns, d.uniform(rows, dtype="f8"), d.uniform(rows, dtype="f8")]
    arguments.append(d.blank(rows, dtype="f8"))
    return Case("sparse product", cover([rows], LINE), LINE, arguments, at(4), streams=True)


def relax_roads(d: Data) -> Case:
    most = d.pick(7, tall=2, wide=300)
    (n,) = d.extents(4_000_000, each=most + 1)
    degree = d.integers(n, low=1, high=most + 1)
    first, count = (np.cumsum(degree) - degree).astype("i4"), int(degree.sum())
    origins = (np.repeat(np.arange(n, dtype="i4"), degree) + d.integers(count, low=-500, high=500)) % n
    roads = np.stack([origins, d.uniform(count, low=1, high=20).view("i4")], axis=1)
    arguments = [first, degree, roads, d.uniform(n, low=0, high=300), d.blank(n)]
    return Case("sparse product", cover([n], LINE), LINE, arguments, at(4), streams=True, structs={2: "Link"})


def embed_documents(d: Data) -> Case:
    documents, dims = d.extents(200_000, 64)
    vocabulary = d.pick(30000, tiny=200, small=2000, wide=200)
    offsets = np.concatenate([[0], np.cumsum(d.integers(documents, low=5, high=60))]).astype("i4")
    count = int(offsets[-1])
    arguments = [offsets, d.integers(count, high=vocabulary), d.uniform(count, low=0), d.uniform(vocabulary, dims)]
    arguments.append(d.blank(documents, dims))
    return Case("sparse product", cover((documents, dims), TILE), TILE, arguments, at(4))


def julia_set(d: Data) -> Case:
    height, width = d.extents(4000, 6000)
    arguments = [d.blank(height, width, dtype="i4"), complex(-0.8, 0.156), 300]
    return Case("iteration", cover((width, height), TILE), TILE, arguments, at(0))


def bond_yields(d: Data) -> Case:
    (n,) = d.extents(1_000_000, each=4)
    arguments = [d.uniform(n, low=85, high=115, dtype="f8"), d.uniform(n, low=1, high=8, dtype="f8")]
    arguments += [d.integers(n, low=1, high=31), d.blank(n, dtype="f8")]
    return Case("iteration", cover([n], LINE), LINE, arguments, at(3))


def swing_pendulums(d: Data) -> Case:
    (n,) = d.extents(500_000, tall=(1_000_000,), wide=(1000,))
    steps = d.pick(500, tiny=20, small=50, tall=4, wide=5000, odd=503)
    arguments = [d.uniform(n), d.uniform(n), d.uniform(n, low=0.5, high=2), 0.8, 0.01, steps]
    return Case("iteration", cover([n], LINE), LINE, arguments, at(0, 1), updated=[0, 1])


def add_interest(d: Data) -> Case:
    (n,) = d.extents(8_000_000)
    arguments = [d.uniform(n, low=0, high=1e5, dtype="f8"), d.uniform(n, low=0, high=0.08), n]
    return Case("few threads", (min(n, 4096),), (1,), arguments, at(0), streams=True, updated=[0])


def flat_field(d: Data) -> Case:
    rows, cols = d.extents(10000, 4096)
    raw = d.integers(rows, cols, high=4096, dtype="i2")
    arguments = [raw, d.uniform(cols, low=50, high=90), d.uniform(cols, low=0.9, high=1.1), d.blank(rows, cols)]
    return Case("few threads", cover([cols], LINE), LINE, arguments, at(3), streams=True)


def count_deltas(d: Data) -> Case:
    (n,) = d.extents(24_000_000)
    workers = min(n, 5000)
    arguments = [np.cumsum(d.integers(n, high=50), dtype="i4"), d.blank(n, dtype="i4"), n // workers, workers]
    return Case("few threads", cover([workers], [64]), (64,), arguments, at(1), streams=True)


def tiled_covariance(d: Data) -> Case:
    samples, assets = d.extents(2500, 1500, wide=(12, 1500))
    arguments = [d.normal(samples, assets, dtype="f8"), d.blank(assets, assets, dtype="f8"), samples, assets]
    return Case("shared: tiles", cover((assets, assets), (32, 32)), (32, 32), arguments, at(1))


def tiled_sobel(d: Data) -> Case:
    height, width = d.extents(6000, 9000)
    arguments = [random_bytes(d, width * height), d.blank(width * height, dtype="i2"), width, height]
    return Case("shared: tiles", cover((width, height), TILE), TILE, arguments, at(1), streams=True)


def tiled_density(d: Data) -> Case:
    points, samples = d.extents(100_000, 20000)
    arguments = [d.normal(samples), d.uniform(points, low=-4, high=4), d.blank(points), 0.3]
    return Case("shared: tiles", cover([points], SHORT_LINE), SHORT_LINE, arguments, at(2))


def split_planes(d: Data) -> Case:
    height, width = d.extents(4320, 5760, each=3)
    n = width * height * 3
    arguments = [random_bytes(d, n), d.blank(n), width, height]
    return Case("permutation", cover((width, height), TILE), TILE, arguments, at(1), streams=True)


def average_channels(d: Data) -> Case:
    height, width = d.extents(6000, 8000, each=3)
    arguments = [random_bytes(d, height, width, 3), d.blank(height, width, dtype="u1")]
    return Case("byte image", cover((width, height), TILE), TILE, arguments, at(1), streams=True)


def negative(d: Data) -> Case:
    (n,) = d.extents(40_000_000, each=3)
    arguments = [random_bytes(d, n, 3), d.blank(n, 3, dtype="u1")]
    return Case("structs", cover([n], LINE), LINE, arguments, at(1), streams=True, structs={0: "Rgb", 1: "Rgb"})


def advect(d: Data) -> Case:
    (n,) = d.extents(8_000_000, each=3)
    arguments, structs = [d.uniform(n, 3), d.uniform(n, 3), 0.01], {0: "Triple", 1: "Triple"}
    return Case("structs", cover([n], LINE), LINE, arguments, at(0), streams=True, updated=[0], structs=structs)


CASES = {
    "SchurUpdate": schur_update,
    "FormBeams": form_beams,
    "ScenarioReturns": scenario_returns,
    "MaxDrawdown": max_drawdown,
    "ZeroCrossings": zero_crossings,
    "JacobiSweep": jacobi_sweep,
    "BrightestSlice": brightest_slice,
    "StationVariance": station_variance,
    "FeatureGradient": feature_gradient,
    "CornerTurn": corner_turn,
    "SplitTracks": split_tracks,
    "TransposeInPlace": transpose_in_place,
    "WaveStep": wave_step,
    "LifeStep": life_step,
    "Decimate": decimate,
    "Depthwise": depthwise,
    "VolumeLayer": volume_layer,
    "DilatedLayer": dilated_layer,
    "KilometresToDepot": kilometres_to_depot,
    "LennardJones": lennard_jones,
    "MatchDescriptors": match_descriptors,
    "ToProbabilities": to_probabilities,
    "StretchLines": stretch_lines,
    "LevelBursts": level_bursts,
    "CoOccurrence": co_occurrence,
    "DepositCharge": deposit_charge,
    "RegionBoxes": region_boxes,
    "KineticEnergy": kinetic_energy,
    "CheapestOffers": cheapest_offers,
    "MacroblockChange": macroblock_change,
    "Nv12ToBgr": nv12_to_bgr,
    "ApplyCurve": apply_curve,
    "HalveImage": halve_image,
    "MergeBars": merge_bars,
    "VonMises": von_mises,
    "ChromaKey": chroma_key,
    "EllResidual": ell_residual,
    "RelaxRoads": relax_roads,
    "EmbedDocuments": embed_documents,
    "JuliaSet": julia_set,
    "BondYields": bond_yields,
    "SwingPendulums": swing_pendulums,
    "AddInterest": add_interest,
    "FlatField": flat_field,
    "CountDeltas": count_deltas,
    "TiledCovariance": tiled_covariance,
    "TiledSobel": tiled_sobel,
    "TiledDensity": tiled_density,
    "SplitPlanes": split_planes,
    "AverageChannels": average_channels,
    "Negative": negative,
    "Advect": advect,
}
