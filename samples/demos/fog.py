"""Points uniform in a ball, from pseudo-random numbers and from Sobol's sequence."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np
from common import Array, array_library, blocks, demo_options, is_animated, load, on_host, present

from translator.run.module import LoadedModule

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLOCK = 256
AXIS_COLOURS = {"x": "#ff5d5d", "y": "#5de08a", "z": "#5da9ff"}
ELEVATION = 0.4


def clouds(kernels: LoadedModule, count: int, seed: int = 1) -> dict[str, Array]:
    """The points from each generator, by its name."""
    xp, launch = array_library(kernels), (blocks(count, BLOCK), BLOCK)
    name, bits = ("NumPy's PCG64", np.random.PCG64(seed)) if xp is np else ("cuRAND's XORWOW", xp.random.XORWOW(seed))
    sobol = xp.empty((count, 3), np.float32)
    kernels.Sobol[launch](sobol)
    balls = {}
    for title, cube in ((name, xp.random.Generator(bits).random((count, 3), dtype=np.float32)), ("Sobol", sobol)):
        ball = xp.empty_like(cube)
        kernels.ToBall[launch](cube, ball)
        balls[title] = on_host(ball)
    return balls


def unevenness(points: Array, cuts: int = 8) -> float:
    """The relative spread of the counts in a cubic grid's cells, over those that lie wholly in the ball."""
    counts, edges = np.histogramdd(points, cuts, [(-1, 1)] * 3)
    far = np.maximum(edges[0][:-1] ** 2, edges[0][1:] ** 2)
    inside = counts[far[:, None, None] + far[:, None] + far <= 1]
    return float(inside.std() / max(inside.mean(), 1e-9))


def draw(balls: dict[str, Array], figure: Figure, turn: float) -> None:
    right = np.array([-np.sin(turn), np.cos(turn), 0])
    up = np.array([-np.cos(turn) * np.sin(ELEVATION), -np.sin(turn) * np.sin(ELEVATION), np.cos(ELEVATION)])
    figure.subplots_adjust(0, 0.06, 1, 0.92, wspace=0)
    for axes, (title, points) in zip(figure.subplots(1, 2), balls.items(), strict=True):
        colours = np.clip(0.62 + 0.5 * points, 0, 1)
        axes.scatter(points @ right, points @ up, 0.5, colours, alpha=0.45, linewidths=0)
        for tip, (name, colour) in zip(1.3 * np.eye(3), AXIS_COLOURS.items(), strict=True):
            arrow = {"arrowstyle": "<|-", "color": colour, "linewidth": 2, "shrinkB": 0}
            axes.annotate(name, (0, 0), (tip @ right, tip @ up), color=colour, size=14, ha="center", arrowprops=arrow)
        axes.set_title(title, color="white", size=15)
        axes.text(0, -1.28, f"counts in equal cells vary by {unevenness(points):.1%}", color="#aab", ha="center")
        axes.set(xlim=(-1.35, 1.35), ylim=(-1.25, 1.4), aspect="equal")
        axes.set_axis_off()


@click.command(help=__doc__)
@click.option("--points", "count", type=click.IntRange(1, 1 << 24), default=200_000)
@click.option("--frames", "frame_count", type=click.IntRange(1), default=36, help="Frames of an animation's one turn.")
@demo_options("fog.png")
def main(count: int, frame_count: int, backend: str, output: Path, show: bool) -> None:
    kernels = load("ball.cs", backend)
    click.echo(f"{count:,} points on {kernels.backend}")
    turns = 0.6 + np.linspace(0, 2 * np.pi, frame_count if is_animated(output, show) else 1, endpoint=False)
    present(turns, len(turns), partial(draw, clouds(kernels, count)), output, show)


if __name__ == "__main__":
    main()
