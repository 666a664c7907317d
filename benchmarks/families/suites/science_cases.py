"""Sizes, launches and ceilings for the kernels of science.cs."""

from __future__ import annotations

import itertools
import math
from functools import partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import KEPT, REORDERED, by_hand, library
from inputs import Data

hand = partial(by_hand, "science_ceilings.cu")
SHORT_LINE, FLAT_TILE = (128,), (32, 8)


def form_beams(d: Data) -> Case:
    beams, snapshots = d.extents(256, 32000)
    sensors = d.pick(192, tiny=16, small=48, medium=96, odd=195)

    def cublas(torch: Any, steering: Any, signals: Any, out: Any, *_: Any) -> None:
        left, right, product = (torch.view_as_complex(each) for each in (steering, signals, out))
        torch.mm(left.view(sensors, beams).mH, right.view(sensors, snapshots), out=product.view(beams, snapshots))

    arguments: list[Any] = [d.uniform(sensors * beams, 2), d.uniform(sensors * snapshots, 2)]
    arguments += [d.blank(beams * snapshots, 2), sensors, beams, snapshots]
    ceilings = [
        library("cuBLAS", cublas),
        hand("shared tiles, 4 x 8 sums a thread", KEPT, ("form_beams_wide", cover((beams, snapshots), (64, 128)), 256)),
        hand("shared tiles, 4 x 4 sums a thread", KEPT, ("form_beams", cover((beams, snapshots), (64, 64)), 256)),
    ]
    structs = dict.fromkeys(range(3), "Phasor")
    return Case("matrix product", cover((snapshots, beams), TILE), TILE, arguments, at(2), ceilings, structs=structs)


def present_values(d: Data) -> Case:
    policies, months = d.extents(100_000, 360, tiny=(168, 24), small=(1400, 60))
    arguments = [
        d.uniform(policies, months, low=-200, high=1000, dtype="f8"),
        0.998 ** np.arange(1.0, months + 1),
        d.uniform(policies, low=0.01, high=0.08, dtype="f8"),
        d.blank(policies, dtype="f8"),
    ]
    launch = ("present_values", cover([policies], [32]), 256)
    ceilings = [hand("rows staged in shared memory", KEPT, launch, extra=(policies, months))]
    return Case("row reduction", cover([policies], LINE), LINE, arguments, at(3), ceilings, streams=True)


def climatology(d: Data) -> Case:
    days, cells = d.extents(1096, 360 * 180)
    daily = d.uniform(days * cells, low=-10, high=35)
    daily[d.integers(days * cells, high=20, dtype="u1") == 0] = -999
    arguments = [daily, days, cells, d.blank(cells), d.blank(cells)]
    ceilings = [hand("loads far ahead of the sums", KEPT, ("climatology", cover([cells], [128]), 128))]
    return Case("column reduction", cover([cells], LINE), LINE, arguments, at(3, 4), ceilings, streams=True)


def demultiplex(d: Data) -> Case:
    shots, samples, geophones = shape = d.extents(48, 4000, 480)
    n = math.prod(shape)

    def transpose(torch: Any, records: Any, traces: Any, *_: Any) -> None:
        traces.view(shots, geophones, samples).copy_(records.view(shape).transpose(1, 2))

    arguments = [d.integers(n, low=-32768, high=32768, dtype="i2"), d.blank(n, dtype="i2"), samples, geophones]
    launch = ("demultiplex", (*cover((geophones, samples), (32, 512)), shots), 256)
    ceilings = [library("torch.transpose", transpose, KEPT), hand("8 x 8 turned in registers", KEPT, launch)]
    grid = (*cover([samples * geophones], LINE), shots)
    return Case("permutation", grid, LINE, arguments, at(1), ceilings, streams=True)


def wave_step(d: Data) -> Case:
    nz, nx = d.extents(3000, 8000)
    coefficients = np.array([-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560], "f4")
    velocity = d.uniform(nz, nx, low=1500, high=4500)
    arguments = [d.uniform(nz, nx), d.uniform(nz, nx), np.zeros((nz, nx), "f4"), velocity, coefficients, 1e-4]
    ceilings = [hand("4 x 4 a thread", KEPT, ("wave_step", cover((nx, nz), (128, 32)), 256), extra=(nz, nx))]
    return Case("stencil", cover((nx, nz), FLAT_TILE), FLAT_TILE, arguments, at(2), ceilings, streams=True)


def volume_layer(d: Data) -> Case:
    in_maps, out_maps, size = d.pick(
        (16, 32, 66),
        tiny=(2, 4, 12),
        small=(4, 8, 22),
        medium=(8, 16, 38),
        tall=(1, 4, 98),
        wide=(128, 256, 8),
        odd=(19, 35, 69),
    )
    voxels = (size - 2) ** 3

    def cudnn(torch: Any, volume: Any, kernels: Any, biases: Any, slopes: Any, *_: Any) -> list[Any]:
        operands = volume.view(1, in_maps, size, size, size), kernels.view(out_maps, in_maps, 3, 3, 3)
        return [torch.nn.functional.prelu(torch.nn.functional.conv3d(*operands, biases), slopes)]

    arguments = [
        d.uniform(in_maps * size**3),
        d.uniform(out_maps * in_maps * 27),
        d.uniform(out_maps),
        d.uniform(out_maps, low=0.05, high=0.3),
        d.blank(out_maps * voxels),
        in_maps,
        size,
    ]
    launch = ("volume_layer", cover((voxels, out_maps), (1024, 16)), 256)
    ceilings = [library("cuDNN, then PReLU", cudnn), hand("4 voxels of 16 maps a thread, fixed sizes", KEPT, launch)]
    return Case("CNN layer", (*cover([voxels], LINE), out_maps), LINE, arguments, at(4), ceilings)


def lennard_jones(d: Data) -> Case:
    atoms = d.pick(10_976, tiny=500, small=2048, odd=32_003, full=32_000)
    # A shaken cubic lattice, at about the density of a liquid.
    side, spacing = math.ceil(atoms ** (1 / 3)), 1.1
    sites = np.indices((side,) * 3).reshape(3, -1).T[:atoms].ravel()
    positions = ((sites + 0.5) * spacing + d.uniform(3 * atoms, low=-0.1, high=0.1)).astype("f4")
    arguments = [positions, d.blank(3 * atoms), atoms, side * spacing, 2.5]
    grid = cover([atoms], SHORT_LINE)
    ceilings = [hand("shared tiles, one test for 8 pairs", KEPT, ("lennard_jones", grid, 128))]
    # Rounding can move a pair across the cutoff.
    return Case("all pairs", grid, SHORT_LINE, arguments, at(1), ceilings, ceiling_tolerance=1e-3)


def log_normalize(d: Data) -> Case:
    cells, genes = d.extents(20_000, 2000)
    counts = np.maximum(d.integers(cells, genes, low=-60, high=30), 0)
    arguments = [counts, d.blank(cells, genes), 10_000.0]
    ceilings = [hand("a block holds a row in registers", KEPT, ("log_normalize", [cells], 128), extra=[genes])]
    return Case("normalising rows", cover([cells], SHORT_LINE), SHORT_LINE, arguments, at(1), ceilings, streams=True)


def deposit_charge(d: Data) -> Case:
    (n,) = d.extents(20_000_000, small=(150_000,))
    ny, nx = d.pick((64, 128), tall=(8, 8), wide=(1024, 1024), odd=(67, 131))
    px, py = (d.uniform(n, low=0, high=extent - 0.001) for extent in (nx, ny))
    arguments = [px, py, np.zeros((ny, nx), "f4"), 0.01]
    ceilings = [hand("a grid for each block, fixed sizes", KEPT, ("deposit_charge", [132 * 2], 1024), extra=[n])]
    return Case("scattered atomics", cover([n], LINE), LINE, arguments, at(2), ceilings, tolerance=1e-4)


def line_fit_sums(d: Data) -> Case:
    (n,) = d.extents(32_000_000)
    grid = cover([n], LINE)
    xs = d.uniform(n, low=0, high=10)
    arguments = [xs, 2 * xs + d.normal(n), d.blank(*grid, 4, dtype="f8")]
    ceilings = [hand("a warp does a block's trees", KEPT, ("line_fit_sums", cover(grid, [8]), 256), extra=grid)]
    return Case("shared: reduction", grid, LINE, arguments, at(2), ceilings, streams=True)


def yuv_to_rgb(d: Data) -> Case:
    height, width = d.extents(7200, 9600)
    n, chroma = width * height, math.prod(cover((width, height), (2, 2)))
    planes = [d.integers(count, low=16, high=236, dtype="u1") for count in (n, chroma, chroma)]
    arguments = [*planes, d.blank(3 * n, dtype="u1"), width, height]
    ceilings = [hand("16 x 2 pixels a thread", KEPT, ("yuv_to_rgb", cover([n // 32], LINE), 256))]
    return Case("byte image", cover((width, height), FLAT_TILE), FLAT_TILE, arguments, at(3), ceilings, streams=True)


def update_stress(d: Data) -> Case:
    (n,) = d.extents(4_096_000, each=7)
    points = d.uniform(n, 7, low=-120, high=120)
    points[:, 6] = d.uniform(n, low=0, high=0.002)
    # Steel, in megapascals.
    arguments = [points, d.uniform(n, 6, low=-3e-4, high=3e-4), n, 115_000.0, 77_000.0, 300.0]

    def stresses_and_strains(updated: Any, *_: Any) -> list[Any]:
        """Apart, since the strains are too small to show beside the stresses."""
        return [updated[:, :6].copy(), updated[:, 6].copy()]

    grid = cover([n], LINE)
    ceilings = [hand("structs staged in shared memory", KEPT, ("update_stress", grid, 256))]
    structs = {0: "GaussPoint", 1: "StrainStep"}
    return Case(
        "structs", grid, LINE, arguments, stresses_and_strains, ceilings, streams=True, updated=[0], structs=structs
    )


def jacobi_sweep(d: Data) -> Case:
    shape = d.extents(100, 100, 100, each=27)
    n = math.prod(shape)
    # A mesh of bricks: each node is coupled to those of the 27 around it that exist.
    nodes = np.pad(np.arange(n, dtype="i4").reshape(shape), 1, constant_values=-1)
    nz, ny, nx = shape
    shifted = [nodes[z : z + nz, y : y + ny, x : x + nx].ravel() for z, y, x in itertools.product(range(3), repeat=3)]
    neighbours = np.stack(shifted, axis=1)
    exists = neighbours >= 0
    entries = d.uniform(n, 27, high=0, dtype="f8")
    entries[:, 13] += 28
    starts = np.concatenate([[0], np.cumsum(exists.sum(axis=1))]).astype("i4")
    arguments = [n, starts, neighbours[exists], entries[exists]]
    arguments += [d.uniform(n, dtype="f8"), d.uniform(n, dtype="f8"), d.blank(n, dtype="f8")]
    ceilings = [
        hand("8 lanes to a row", REORDERED, ("jacobi_lanes", cover([n], [32]), 256)),
        hand("entries staged in shared memory", KEPT, ("jacobi_staged", cover([n], [64]), 64)),
    ]
    return Case("sparse product", cover([n], LINE), LINE, arguments, at(6), ceilings, streams=True)


def range_table(d: Data) -> Case:
    speeds, angles = d.extents(1000, 1000)
    arguments = [np.linspace(20, 90, speeds, dtype="f4"), np.linspace(0.1, 1.4, angles, dtype="f4")]
    launch = ("range_table", cover((angles, speeds), TILE), 256)
    ceilings = [hand("the same arithmetic, longest flights first", KEPT, launch, extra=(speeds, angles))]
    grid = cover((angles, speeds), TILE)
    return Case("iteration", grid, TILE, [*arguments, d.blank(speeds, angles), 0.005, 0.01], at(2), ceilings)


def calibrate(d: Data) -> Case:
    ticks, channels = d.extents(10_000, 4096)
    arguments = [
        d.integers(ticks, channels, high=16384, dtype="u2"),
        d.uniform(channels, low=400, high=600),
        d.uniform(channels, low=1e-4, high=2e-4),
        d.blank(ticks, channels),
    ]
    launch = ("calibrate", cover((channels, ticks), (1024, 4)), 256)
    ceilings = [hand("the loop's rounds become threads", KEPT, launch, extra=[channels])]
    return Case("few threads", cover([channels], SHORT_LINE), SHORT_LINE, arguments, at(3), ceilings, streams=True)


def kernel_regression(d: Data) -> Case:
    queries, observations = d.pick(
        (100_000, 10_000),
        tiny=(1000, 200),
        small=(4000, 700),
        medium=(20_000, 2800),
        tall=(1_000_000, 48),
        wide=(240, 200_000),
        odd=(100_003, 10_003),
    )
    xs = d.uniform(observations, low=0, high=10)
    ys = np.sin(xs) + 0.3 * d.normal(observations)
    arguments = [xs, ys, np.linspace(0, 10, queries, dtype="f4"), d.blank(queries), 0.5]
    grid = cover([queries], SHORT_LINE)
    launch = ("kernel_regression", grid, 128)
    ceilings = [hand("long tiles, read 16 bytes at a time", KEPT, launch, extra=(observations, queries))]
    return Case("shared: tiles", grid, SHORT_LINE, arguments, at(3), ceilings)


CASES = {
    "FormBeams": form_beams,
    "PresentValues": present_values,
    "Climatology": climatology,
    "Demultiplex": demultiplex,
    "WaveStep": wave_step,
    "VolumeLayer": volume_layer,
    "LennardJones": lennard_jones,
    "LogNormalize": log_normalize,
    "DepositCharge": deposit_charge,
    "LineFitSums": line_fit_sums,
    "YuvToRgb": yuv_to_rgb,
    "UpdateStress": update_stress,
    "JacobiSweep": jacobi_sweep,
    "RangeTable": range_table,
    "Calibrate": calibrate,
    "KernelRegression": kernel_regression,
}
