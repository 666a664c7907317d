"""Sizes and launches for the kernels of constants.cs."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from cases import LINE, TILE, Case, at, cover
from ceilings import KEPT, by_hand
from inputs import Data

# As in constants.cs.
K, RADIUS = 64, 3

hand = partial(by_hand, "tuned_to_ceilings.cu")


def nearest_centroid(dims: int, d: Data) -> Case:
    (count,) = d.extents(1_000_000, each=dims)
    arguments = [d.uniform(count * dims), d.uniform(K * dims), d.blank(count, dtype="i4"), count]
    case = Case(
        "all pairs", cover([count], LINE), LINE, arguments, at(2), kernel="NearestCentroid", defines=(f"DIMS_{dims}",)
    )
    if dims != 32:  # The hand-written kernel is for that size alone.
        return case
    launch = ("nearest_centroid", cover([count], [256]), 128)
    return replace(case, ceilings=[hand("points in registers", KEPT, launch, extra=(K, dims))])


def convolve(d: Data) -> Case:
    height, width = d.extents(4000, 6000)
    arguments = [d.uniform(width * height), d.uniform((2 * RADIUS + 1) ** 2), d.blank(width * height), width, height]
    launch = ("convolve", cover((width, height), (128, 32)), 256)
    ceilings = [hand("shared tile, 4 x 4 a thread", KEPT, launch, extra=[RADIUS])]
    return Case("stencil", cover((width, height), TILE), TILE, arguments, at(2), ceilings)


CASES = {
    **{f"NearestCentroid{dims}": partial(nearest_centroid, dims) for dims in (3, 8, 16, 30, 32)},
    "Convolve": convolve,
}
