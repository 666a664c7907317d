"""Sizes, launches and ceilings for the kernels of industry.cs. A model that had not seen the optimiser wrote them."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import KEPT, REORDERED, by_hand, library
from inputs import Data

hand = partial(by_hand, "industry_ceilings.cu")


def model_ratio(d: Data) -> Case:
    samples, channels = d.extents(5000, 3000)
    rank = d.pick(160, tiny=12, small=24, medium=64, odd=163)

    def cublas(torch: Any, *arguments: Any) -> None:
        measured, w, h, ratio = arguments[3:]
        model = torch.mm(w.view(samples, rank), h.view(rank, channels))
        torch.div(measured, model.view(-1).add_(1e-6), out=ratio)

    inputs = [d.uniform(n, low=0.1) for n in (samples * channels, samples * rank, rank * channels)]
    arguments = [samples, channels, rank, *inputs, d.blank(samples * channels)]
    tiles = cover((channels, samples), (128, 128))
    ceilings = [
        library("cuBLAS, then the ratio", cublas),
        hand("shared tiles 8 deep, 8 x 8 sums a thread", KEPT, ("model_ratio", tiles, 256)),
        hand("shared tiles 16 deep, 8 x 8 sums a thread", KEPT, ("model_ratio_deep", tiles, 256)),
    ]
    return Case("matrix product", cover((channels, samples), (32, 16)), (32, 16), arguments, at(6), ceilings)


def tail_losses(d: Data) -> Case:
    accounts, scenarios = shape = d.extents(24000, 2500)
    arguments = [d.normal(*shape), d.uniform(scenarios, low=0.5, high=1.5) / np.float32(scenarios)]
    arguments += [d.uniform(accounts, low=1, high=2.5), d.blank(accounts), d.blank(accounts)]
    ceilings = [
        hand("a warp to a row", REORDERED, ("tail_warps", cover([accounts], [8]), 256), extra=shape),
        hand("rows staged in shared memory", KEPT, ("tail_staged", cover([accounts], [32]), 256), extra=shape),
    ]
    return Case("row reduction", cover([accounts], [128]), (128,), arguments, at(3, 4), ceilings, streams=True)


def stack_gathers(d: Data) -> Case:
    count, fold, samples = d.extents(60, 480, 2000)
    gathers = d.normal(count, fold, samples) + d.normal(count, 1, samples)
    # The far traces are muted for longer.
    gathers[:, np.arange(samples) < np.linspace(1, samples / 4, fold)[:, None]] = 0
    arguments = [gathers, fold, samples, d.blank(count, samples), d.blank(count, samples)]
    launch = ("stack_gathers", cover([count * samples], [128]), 128)
    ceilings = [hand("32 loads in flight, fixed sizes", KEPT, launch, extra=[count])]
    grid = (*cover([samples], LINE), count)
    return Case("column reduction", grid, LINE, arguments, at(3, 4), ceilings, streams=True)


def load_populations(d: Data) -> Case:
    (cells,) = d.extents(2_000_000, each=19)

    def transpose(torch: Any, checkpoint: Any, f: Any, _: Any) -> None:
        f.view(19, cells).copy_(checkpoint.view(cells, 19).T)

    arguments = [d.uniform(cells * 19, low=0, dtype="f8"), d.blank(cells * 19, dtype="f8"), cells]
    grid = cover([cells], LINE)
    ceilings = [
        library("torch.transpose", transpose, KEPT),
        hand("cells turned in shared memory", KEPT, ("load_populations", grid, 256)),
    ]
    return Case("permutation", grid, LINE, arguments, at(1), ceilings, streams=True)


def update_magnetic_field(d: Data) -> Case:
    nz, ny, nx = d.extents(200, 240, 280)
    n, block = nx * ny * nz, (8, 8, 8)
    arguments = [*(d.uniform(n) for _ in range(6)), nx, ny, nz, 0.5]
    ceilings = [hand("four cells a thread", KEPT, ("update_magnetic_field", cover([n // 4], LINE), 256))]
    grid = cover((nx, ny, nz), block)
    return Case("stencil", grid, block, arguments, at(3, 4, 5), ceilings, streams=True, updated=[3, 4, 5])


def ecg_layer(d: Data) -> Case:
    batch, inputs, outputs, length = d.pick(
        (128, 32, 64, 4096),
        tiny=(2, 4, 8, 256),
        small=(4, 12, 16, 1024),
        medium=(32, 16, 32, 2048),
        tall=(2, 2, 8, 200_000),
        wide=(64, 256, 256, 32),
        odd=(131, 35, 67, 4099),
    )
    taps, out_length = 9, (length + 1) // 2

    def cudnn(torch: Any, x: Any, kernel: Any, bias: Any, *_: Any) -> list[Any]:
        functional = torch.nn.functional
        operands = x.view(batch, inputs, length), kernel.view(outputs, inputs, taps)
        return [functional.elu_(functional.conv1d(*operands, bias, stride=2, padding=taps // 2))]

    arguments = [d.normal(batch * inputs * length), d.uniform(outputs * inputs * taps, low=-0.1, high=0.1)]
    arguments += [d.uniform(outputs), d.blank(batch * outputs * out_length), inputs, outputs, length, taps]
    ceilings = [
        library("cuDNN, then ELU", cudnn),
        hand("8 filters x 8 times a thread, fixed sizes", KEPT, ("ecg_layer", (out_length // 256, batch), 256)),
    ]
    return Case("CNN layer", (*cover([out_length], [128]), outputs, batch), (128,), arguments, at(3), ceilings)


def count_dominating(d: Data) -> Case:
    designs = d.pick(24000, tiny=300, small=1200, medium=6000, tall=12000, wide=1000, odd=24003)
    goals = d.pick(4, tall=2, wide=12, odd=5)
    arguments = [d.uniform(designs, goals, low=1, high=10), d.blank(designs, dtype="i4")]
    launch = ("count_dominating", cover([designs], [32]), 128)
    ceilings = [hand("a warp to 8 designs, fixed sizes", KEPT, launch, extra=[designs])]
    return Case("all pairs", cover([designs], [128]), (128,), arguments, at(1), ceilings)


def detrend(d: Data) -> Case:
    voxels, scans = d.extents(64000, 600)
    series = d.normal(voxels, scans) + d.uniform(voxels, 1) * np.linspace(2, 5, scans, dtype="f4")
    arguments = [series.ravel(), d.blank(voxels * scans), voxels, scans]
    ceilings = [
        hand("a warp to a row", REORDERED, ("detrend_warps", cover([voxels], [8]), 256)),
        hand("rows held in shared memory", KEPT, ("detrend_staged", cover([voxels], [16]), 256)),
    ]
    return Case("normalising rows", cover([voxels], LINE), LINE, arguments, at(1), ceilings, streams=True)


def wind_rose(d: Data) -> Case:
    (n,) = d.extents(40_000_000)
    sectors, classes = d.pick((16, 25), tall=(4, 3), wide=(360, 100), odd=(17, 27))
    # Speeds follow Rayleigh's law, and the wind is mostly from the south-west.
    speed = 6 * np.hypot(d.normal(n), d.normal(n))
    degrees = (225 + 70 * d.normal(n)).astype("i2") % 360
    arguments = [speed, degrees, n, 25 / classes, np.zeros((sectors, classes), "i4"), np.zeros(1, "i4")]
    ceilings = [hand("a table for each block, fixed sizes", KEPT, ("wind_rose", [132 * 2], 1024))]
    return Case("scattered atomics", cover([n], [512]), (512,), arguments, at(4, 5), ceilings, streams=True)


def stable_time_step(d: Data) -> Case:
    (cells,) = d.extents(12_000_000)
    grid = cover([cells], [512])
    depth = np.maximum(d.uniform(cells, low=-0.3, high=5, dtype="f8"), 0)
    qx, qy = (depth * d.normal(cells, dtype="f8") for _ in range(2))
    arguments = [depth, qx, qy, cells, np.float64(10), d.blank(*grid, dtype="f8")]
    ceilings = [hand("four cells a thread, then shuffles", KEPT, ("stable_time_step", grid, 128))]
    return Case("shared: reduction", grid, (512,), arguments, at(5), ceilings, streams=True)


def vegetation_map(d: Data) -> Case:
    lines, columns = d.extents(7200, 7600)
    n, block = lines * columns, (32, 8)
    arguments = [d.integers(count, high=256, dtype="u1") for count in (n, n, 768)]
    arguments += [d.blank(3 * n, dtype="u1"), columns, lines]
    ceilings = [hand("16 pixels a thread", KEPT, ("vegetation_map", cover([n // 16], LINE), 256))]
    return Case("byte image", cover((columns, lines), block), block, arguments, at(3), ceilings, streams=True)


def refract_rays(d: Data) -> Case:
    (n,) = d.extents(3_000_000, each=7)
    rays = d.uniform(n, 7, dtype="f8") * [12, 12, 1, 0.1, 0.1, 0, 0.5] + [0, 0, -10, 0, 0, 0, 1]
    rays[:, 5] = np.sqrt(1 - rays[:, 3] ** 2 - rays[:, 4] ** 2)
    arguments = [rays, n, np.float64(1 / 50), np.float64(14), np.float64(1 / 1.5168)]
    grid = cover([n], [128])
    ceilings = [hand("structs staged in shared memory", KEPT, ("refract_rays", grid, 128))]
    return Case("structs", grid, (128,), arguments, at(0), ceilings, streams=True, updated=[0], structs={0: "LightRay"})


def thermal_network(d: Data) -> Case:
    (nodes,) = d.extents(2_500_000, each=13, tall=(1_000_000,), wide=(4000,))
    fewest, most = d.pick((6, 20), tall=(1, 3), wide=(200, 600))
    lengths = d.integers(nodes, low=fewest, high=most + 1)
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("i4")
    entries = int(starts[-1])
    # As in a renumbered mesh, a node's neighbours have rising numbers near its own.
    node = np.repeat(np.arange(nodes, dtype="i4"), lengths)
    place = np.arange(entries, dtype="i4") - starts[node]
    others = (node + 24 * (place - lengths[node] // 2) + d.integers(entries, high=24)) % nodes
    arguments = [starts, others.astype("i4"), d.uniform(entries, low=0.1), d.uniform(nodes, low=20, high=50)]
    arguments += [d.uniform(nodes, low=250, high=350, dtype="f8"), d.blank(nodes, dtype="f8"), np.float64(0.5)]
    ceilings = [
        hand("4 lanes to a row", REORDERED, ("thermal_lanes", cover([nodes], [64]), 256), extra=[nodes]),
        hand("entries staged in shared memory", KEPT, ("thermal_staged", cover([nodes], [128]), 256), extra=[nodes]),
    ]
    return Case("sparse product", cover([nodes], LINE), LINE, arguments, at(5), ceilings, streams=True)


def run_fermenters(d: Data) -> Case:
    (runs,) = d.extents(250_000, tall=(1_000_000,), wide=(1000,))
    steps = d.pick(240, tiny=40, small=40, tall=4, wide=5000, odd=243)
    arguments = [d.uniform(runs, low=0.3, high=0.6, dtype="f8"), d.uniform(runs, low=0.05, high=0.25, dtype="f8")]
    arguments += [np.float64(steps / 10), steps, d.blank(runs, dtype="f8"), d.blank(runs, dtype="f8")]
    grid = cover([runs], [128])
    ceilings = [
        hand("the same arithmetic", KEPT, ("run_fermenters", grid, 128), extra=[runs]),
        hand("two runs a thread", KEPT, ("run_fermenter_pairs", grid, 64), extra=[runs]),
    ]
    return Case("iteration", grid, (128,), arguments, at(4, 5), ceilings)


def discount_flows(d: Data) -> Case:
    currencies = d.pick(24, tiny=4, tall=2000, wide=3, odd=27)
    (flows,) = d.extents(600_000, each=currencies, tall=(500,))
    shape = currencies, flows
    arguments = [d.uniform(*shape, low=-1e6, high=1e6, dtype="f8"), d.integers(*shape, low=1, high=10958)]
    arguments += [d.uniform(currencies, low=0.005, high=0.08, dtype="f8")]
    arguments += [d.uniform(currencies, low=0.1, high=1.5, dtype="f8"), d.blank(*shape, dtype="f8")]
    launch = ("discount_flows", (*cover([flows], [1024]), currencies), 256)
    ceilings = [hand("the loop's rounds become threads", KEPT, launch, extra=[flows])]
    return Case("few threads", (currencies,), LINE, arguments, at(4), ceilings, streams=True)


def pressure_sweep(d: Data) -> Case:
    ny, nx = d.extents(3000, 5000)
    n = nx * ny
    arguments = [d.uniform(n, dtype="f8"), d.uniform(n, dtype="f8"), d.blank(n, dtype="f8"), nx, ny, np.float64(0.01)]
    ceilings = [hand("2 x 4 cells a thread", KEPT, ("pressure_sweep", cover([n // 8], LINE), 256))]
    return Case("shared: tiles", cover((nx, ny), TILE), TILE, arguments, at(2), ceilings, streams=True)


CASES = {
    "ModelRatio": model_ratio,
    "TailLosses": tail_losses,
    "StackGathers": stack_gathers,
    "LoadPopulations": load_populations,
    "UpdateMagneticField": update_magnetic_field,
    "EcgLayer": ecg_layer,
    "CountDominating": count_dominating,
    "Detrend": detrend,
    "WindRose": wind_rose,
    "StableTimeStep": stable_time_step,
    "VegetationMap": vegetation_map,
    "RefractRays": refract_rays,
    "ThermalNetwork": thermal_network,
    "RunFermenters": run_fermenters,
    "DiscountFlows": discount_flows,
    "PressureSweep": pressure_sweep,
}
