"""Wind waves, from their spectrum through an inverse FFT to a lit surface."""

from __future__ import annotations

from pathlib import Path

import click
import numpy as np
from common import Array, array_library, blocks, demo_options, fill_with_image, is_animated, load, on_host, present

from translator.run.module import LoadedModule

BLOCK = (32, 8)
PATCH_METRES = 120.0
WIND = (4.0, -7.0)
SECONDS_PER_FRAME = 0.08


def over(width: int, height: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The grid and block with a thread for each cell."""
    return (blocks(width, BLOCK[0]), blocks(height, BLOCK[1])), BLOCK


class Sea:
    def __init__(self, kernels: LoadedModule, size: int, seed: int = 1) -> None:
        self.kernels, self.xp, self.launch = kernels, array_library(kernels), over(size, size)
        self.waves = self.xp.random.default_rng(seed).standard_normal((size, size, 2), dtype=np.float32)
        kernels.Excite[self.launch](self.waves, PATCH_METRES, *WIND)

    def surface(self, time: float) -> tuple[Array, Array]:
        """The heights and the slopes."""
        spectrum, slopes = self.xp.empty_like(self.waves), self.xp.empty_like(self.waves)
        self.kernels.Evolve[self.launch](self.waves, spectrum, PATCH_METRES, time)
        field = self.xp.fft.ifft2(spectrum.view(np.complex64)[..., 0], norm="forward")
        field = self.xp.ascontiguousarray(field).view(np.float32).reshape(spectrum.shape)
        heights = self.xp.empty(spectrum.shape[:2], np.float32)
        self.kernels.Shape[self.launch](field, heights, slopes, PATCH_METRES)
        return heights, slopes


def render(painter: LoadedModule, surface: tuple[Array, Array], width: int) -> Array:
    height = width * 9 // 16
    image = array_library(painter).empty((height, width, 3), np.float32)
    painter.Render[over(width, height)](*surface, PATCH_METRES, image)
    return on_host((image * 255).astype(np.uint8))


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(4, 4096), help="Waves along a side: 1,024 on a GPU and 256 on cpu.")
@click.option("--frames", "frame_count", type=click.IntRange(1), default=40, help="Frames of an animation.")
@demo_options("ocean.png")
def main(size: int | None, frame_count: int, backend: str, output: Path, show: bool) -> None:
    kernels, painter = load("waves.cs", backend), load("seascape.cs", backend)
    on_gpu = kernels.backend == "gpu"
    size = size or (1024 if on_gpu else 256)
    click.echo(f"{size:,} x {size:,} waves on {kernels.backend}")
    sea = Sea(kernels, size)
    count, width = (frame_count, 640) if is_animated(output, show) else (1, 2880 if on_gpu else 960)
    images = (render(painter, sea.surface(frame * SECONDS_PER_FRAME), width) for frame in range(count))
    present(images, count, fill_with_image, output, show)


if __name__ == "__main__":
    main()
