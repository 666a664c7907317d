"""Sizes, launches and ceilings for the kernels of services.cs. A model that had not seen the optimiser wrote them."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from cases import LINE, TILE, Case, at, cover
from ceilings import KEPT, REORDERED, by_hand, library
from inputs import Data

hand = partial(by_hand, "services_ceilings.cu")


def blend_shapes(d: Data) -> Case:
    frames, coords = d.extents(1200, 15000)
    shapes = d.pick(120, tiny=12, small=28, medium=52, odd=123)

    def cublas(torch: Any, weights: Any, deltas: Any, neutral: Any, _: Any) -> list[Any]:
        return [torch.addmm(neutral, weights, deltas)]

    arguments = [d.uniform(frames, shapes, low=0), d.normal(shapes, coords), d.uniform(coords), d.blank(frames, coords)]
    ceilings = [
        library("cuBLAS", cublas),
        hand("shared tiles, 8 x 8 sums a thread", KEPT, ("blend_shapes", cover((coords, frames), (128, 128)), 256)),
    ]
    return Case("matrix product", cover((coords, frames), TILE), TILE, arguments, at(3), ceilings)


def bill_meters(d: Data) -> Case:
    meters, slots = d.extents(48000, 31 * 48)
    readings, tariff = d.uniform(meters * slots, low=0, high=2), d.uniform(slots, low=0.1, high=0.4)
    ceilings = [
        hand("a warp to a row", REORDERED, ("bill_warps", cover([meters], [8]), 256)),
        hand("rows staged in shared memory", KEPT, ("bill_staged", cover([meters], [32]), 256)),
    ]
    arguments = [readings, tariff, d.blank(meters), meters, 8.5]
    return Case("row reduction", cover([meters], [128]), (128,), arguments, at(2), ceilings, streams=True)


def allele_frequencies(d: Data) -> Case:
    samples, variants = d.extents(2504, 100_000)
    genotype_by_percentile = np.repeat(np.array([0, 1, 2, 9], "u1"), [62, 29, 6, 3])
    genotypes = genotype_by_percentile[d.integers(samples * variants, high=100, dtype="u1")]
    ceilings = [hand("sums packed in bytes", KEPT, ("allele_frequencies", cover([variants], [128]), 256))]
    arguments = [genotypes, samples, variants, d.blank(variants)]
    return Case("column reduction", cover([variants], LINE), LINE, arguments, at(3), ceilings, streams=True)


def reslice_sagittal(d: Data) -> Case:
    slices, height, width = d.extents(320, 512, 512)

    def permute(torch: Any, axial: Any, sagittal: Any) -> None:
        sagittal.copy_(axial.flip(0).permute(2, 0, 1))

    axial = d.integers(slices, height, width, low=-1024, high=3072, dtype="i2")
    ceilings = [
        library("torch.flip and permute", permute, KEPT),
        hand("tiles turned in shared memory", KEPT, ("reslice_sagittal", (8, 8, slices), 256)),
    ]
    arguments = [axial, d.blank(width, slices, height, dtype="i2")]
    return Case("permutation", (*cover((width, height), TILE), slices), TILE, arguments, at(1), ceilings, streams=True)


def hillshade(d: Data) -> Case:
    rows, cols = d.extents(6000, 7200)
    elevation = d.uniform(rows * cols, low=200, high=260)
    arguments = [elevation, d.blank(rows * cols), cols, rows, 30.0, -0.5, -0.5, 0.7071]
    ceilings = [hand("4 x 4 cells a thread", KEPT, ("hillshade", cover((cols, rows), (128, 32)), 256))]
    return Case("stencil", cover((cols, rows), (32, 8)), (32, 8), arguments, at(1), ceilings, streams=True)


def grouped_conv(d: Data) -> Case:
    batch, groups, per_group, height, width = d.pick(
        (64, 32, 8, 28, 28),
        tiny=(1, 4, 4, 16, 16),
        small=(2, 8, 8, 16, 16),
        medium=(8, 16, 8, 28, 28),
        tall=(2, 3, 4, 136, 136),
        wide=(16, 32, 32, 7, 7),
        odd=(65, 33, 9, 31, 31),
    )
    channels = groups * per_group
    n = batch * channels * height * width

    def cudnn(torch: Any, x: Any, w: Any, scale: Any, shift: Any, *_: Any) -> list[Any]:
        folded = w.view(channels, per_group, 3, 3) * scale.view(channels, 1, 1, 1)
        images = x.view(batch, channels, height, width)
        return [torch.nn.functional.conv2d(images, folded, shift, padding=1, groups=groups).relu_()]

    arguments = [d.uniform(n, low=0), d.uniform(channels * per_group * 9)]
    arguments += [d.uniform(channels, low=0.5, high=1.5), d.uniform(channels), d.blank(n)]
    arguments += [channels, groups, height, width]
    ceilings = [
        library("cuDNN, then ReLU", cudnn),
        hand("a group in shared memory, 4 x 8 sums a thread", KEPT, ("grouped_conv", [batch * groups], 224)),
    ]
    return Case("CNN layer", cover([n], LINE), LINE, arguments, at(4), ceilings)


def detection_overlaps(d: Data) -> Case:
    (count,) = d.extents(20_000, each=4)
    corners, sides = d.uniform(count, 2, low=0, high=30 * count**0.5), d.uniform(count, 2, low=20, high=80)
    arguments = [np.hstack([corners, corners + sides]), d.uniform(count, low=0.05), d.blank(count), count]
    ceilings = [hand("a warp to 4 boxes", KEPT, ("detection_overlaps", cover([count], [16]), 128))]
    return Case("all pairs", cover([count], [128]), (128,), arguments, at(2), ceilings, structs={0: "Box"})


def tf_idf(d: Data) -> Case:
    docs, terms = d.extents(18000, 2000)
    counts = np.maximum(d.integers(docs, terms, low=-40, high=6), 0)
    arguments = [counts, d.uniform(terms, low=1, high=8), d.blank(docs, terms)]
    ceilings = [hand("rows held in shared memory", KEPT, ("tf_idf", cover([docs], [4]), 256))]
    return Case("normalising rows", cover([docs], [128]), (128,), arguments, at(2), ceilings, streams=True)


def count_journeys(d: Data) -> Case:
    (trips,) = d.extents(40_000_000)
    stations = d.pick(98, tall=4, wide=472, odd=101)

    def busy_stations() -> np.ndarray:
        """The lower a station's number, the more it is used."""
        return (d.uniform(trips, low=0, high=0.9999) ** 1.5 * stations).astype("i2")

    origin, destination = busy_stations(), busy_stations()
    destination[d.integers(trips, high=50, dtype="u1") == 0] = -1
    minutes = d.integers(trips, low=5 * 60, high=24 * 60, dtype="i2")
    arguments = [origin, destination, minutes, np.zeros(stations * stations, "i4"), stations, 7 * 60, 19 * 60]
    ceilings = [hand("a table for each block", KEPT, ("count_journeys", [132 * 2], 1024), extra=[trips])]
    return Case("scattered atomics", cover([trips], LINE), LINE, arguments, at(3), ceilings, streams=True)


def log_loss(d: Data) -> Case:
    (count,) = d.extents(45_000_000)
    predicted = d.uniform(count, low=0, high=0.5)
    clicked = (d.uniform(count, low=0) < predicted).astype("u1")
    grid = cover([count], [512])
    ceilings = [hand("a warp does a block's tree", KEPT, ("log_loss", cover(grid, [8]), 256))]
    arguments = [predicted, clicked, count, d.blank(*grid)]
    return Case("shared: reduction", grid, (512,), arguments, at(3), ceilings, streams=True)


def dither_to_565(d: Data) -> Case:
    height, width = d.extents(5504, 8256)
    stride = (3 * width + 3) // 4 * 4
    bgr = d.integers(height * stride, high=256, dtype="u1")
    arguments = [bgr, stride, d.blank(height * width, dtype="u2"), width, height]
    ceilings = [hand("8 pixels a thread", KEPT, ("dither_to_565", cover([height * width // 8], LINE), 256))]
    grid = cover((width, height), TILE)
    return Case("byte image", grid, TILE, arguments, at(2), ceilings, streams=True, ceiling_tolerance=0)


def place_mesh(d: Data) -> Case:
    (n,) = d.extents(4_000_000, each=11)
    matrix = np.array([0.54, 0.72, -1.2, 3, -1.2, 0.9, 0, -1, 0.72, 0.96, 0.9, 2], "f4")
    arguments = [d.uniform(n, 11), matrix, d.blank(n, 11)]
    grid, structs = cover([n], LINE), {0: "Vertex", 2: "Vertex"}
    ceilings = [hand("structs staged in shared memory", KEPT, ("place_mesh", grid, 256))]
    return Case("structs", grid, LINE, arguments, at(2), ceilings, streams=True, structs=structs)


def plan_dose(d: Data) -> Case:
    (voxels,) = d.extents(600_000, each=60, tall=(600_000,), wide=(2000,))
    longest = d.pick(200, tall=6, wide=3000)
    # Along each line of 100 voxels, the rows are empty at the ends and longest in the middle.
    depth = np.clip(1.4 * np.sin(np.pi * (np.arange(voxels) % 100) / 100) - 0.4, 0, 1)
    lengths = (longest * depth * d.uniform(voxels, low=0.5)).astype("i4")
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("i4")
    entries = int(starts[-1])
    # A voxel is reached by runs of 5 neighbouring beamlets, and nearby voxels by nearly the same ones.
    voxel = np.repeat(np.arange(voxels, dtype="i4"), lengths)
    place = np.arange(entries, dtype="i4") - starts[voxel]
    beamlet = place // 5 * 250 + place % 5 + voxel // 3 % 245
    beamlets = (longest // 5 + 1) * 250

    def cusparse(torch: Any, starts: Any, beamlet: Any, influence: Any, fluence: Any, dose: Any) -> None:
        matrix = torch.sparse_csr_tensor(starts, beamlet, influence, (voxels, beamlets), check_invariants=False)
        torch.mv(matrix, fluence, out=dose)

    arguments = [starts, beamlet, d.uniform(entries, low=0), d.uniform(beamlets, low=0), d.blank(voxels)]
    ceilings = [
        library("cuSPARSE", cusparse),
        hand("16 lanes to a row", REORDERED, ("dose_lanes", cover([voxels], [16]), 256), extra=[voxels]),
        hand("entries staged in shared memory", KEPT, ("dose_staged", cover([voxels], [128]), 256), extra=[voxels]),
    ]
    return Case("sparse product", cover([voxels], LINE), LINE, arguments, at(4), ceilings, streams=True)


def lines_needed(d: Data) -> Case:
    (routes,) = d.extents(2_000_000, tall=(2_000_000,), wide=(2000,))
    busiest = d.pick(300, tall=3, wide=4000)
    erlangs = busiest * d.uniform(routes, low=0.05, dtype="f8") ** 2
    arguments = [erlangs, np.float64(0.01), 5000, d.blank(routes, dtype="i4")]
    grid = cover([routes], [1024])
    ceilings = [
        hand("routes sorted in each block", KEPT, ("lines_needed", grid, 256), extra=[routes]),
        hand("sorted, and with no division", REORDERED, ("lines_needed_reciprocal", grid, 256), extra=[routes]),
    ]
    return Case("iteration", cover([routes], LINE), LINE, arguments, at(3), ceilings)


def cross_fade(d: Data) -> Case:
    (frames,) = d.extents(4 * 60 * 48000, each=2)
    arguments = [d.uniform(2 * frames), d.uniform(2 * frames), d.blank(2 * frames), frames]
    ceilings = [hand("two frames a thread", KEPT, ("cross_fade", cover([frames // 2], LINE), 256))]
    return Case("few threads", (64,), (128,), arguments, at(2), ceilings, streams=True)


def profile_distances(d: Data) -> Case:
    samples, references = d.extents(1000, 4000)
    species = d.pick(600, tiny=28, small=72, medium=200, tall=40, wide=40, odd=603)

    def cdist(torch: Any, a: Any, b: Any, *_: Any) -> list[Any]:
        return [torch.cdist(a.view(samples, species), b.view(references, species), p=1)]

    arguments = [d.uniform(samples * species, low=0), d.uniform(references * species, low=0)]
    arguments += [d.blank(samples * references), samples, references, species]
    grid = cover((references, samples), (128, 128))
    ceilings = [
        library("torch.cdist", cdist),
        hand("shared tiles, 8 x 8 sums a thread", KEPT, ("profile_distances", grid, 256)),
    ]
    return Case("shared: tiles", cover((references, samples), TILE), TILE, arguments, at(2), ceilings)


CASES = {
    "BlendShapes": blend_shapes,
    "BillMeters": bill_meters,
    "AlleleFrequencies": allele_frequencies,
    "ResliceSagittal": reslice_sagittal,
    "Hillshade": hillshade,
    "GroupedConv": grouped_conv,
    "DetectionOverlaps": detection_overlaps,
    "TfIdf": tf_idf,
    "CountJourneys": count_journeys,
    "LogLoss": log_loss,
    "DitherTo565": dither_to_565,
    "PlaceMesh": place_mesh,
    "PlanDose": plan_dose,
    "LinesNeeded": lines_needed,
    "CrossFade": cross_fade,
    "ProfileDistances": profile_distances,
}
