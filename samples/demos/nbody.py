"""Two galaxies pass each other, under the gravity of every body on every other."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click
import numpy as np
from common import Array, array_library, blocks, demo_options, fill_with_image, load, on_host, present

from translator.run.module import LoadedModule

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLOCK = 256
SOFTENING = 0.1
TIME_STEP = 0.02
STEPS_PER_FRAME = 10
DISC_MASS = 0.16
COLOURS = (1.0, 0.55, 0.25), (0.3, 0.55, 1.0)


class Part(NamedTuple):
    """The bodies from `first` on that one GPU moves."""

    device: int
    first: int
    bodies: Array
    velocities: Array


class Simulation:
    def __init__(self, kernels: LoadedModule, bodies: Array, velocities: Array, parts: int = 1) -> None:
        self.kernels, self.xp = kernels, array_library(kernels)
        self.devices = 1 if self.xp is np else min(parts, self.xp.cuda.runtime.getDeviceCount())
        self.parts = []
        for index, rows in enumerate(np.array_split(np.arange(len(bodies)), parts)):
            device = index % self.devices
            with self._using(device):
                self.parts.append(Part(device, rows[0], self.xp.array(bodies[rows]), self.xp.array(velocities[rows])))

    def step(self, duration: float = TIME_STEP) -> None:
        """Leapfrog: half a drift, a kick, and half a drift."""
        self._drift(duration / 2)
        everyone = self._gather()
        for part in self.parts:
            with self._using(part.device):
                kick = self.kernels.Kick[blocks(len(part.bodies), BLOCK), BLOCK]
                kick(everyone[part.device], part.first, part.velocities, duration, SOFTENING)
        self._drift(duration / 2)

    def state(self) -> tuple[Array, Array]:
        """The bodies and their velocities, on the host."""
        bodies = np.concatenate([on_host(part.bodies) for part in self.parts])
        return bodies, np.concatenate([on_host(part.velocities) for part in self.parts])

    def _drift(self, duration: float) -> None:
        for part in self.parts:
            with self._using(part.device):
                self.kernels.Drift[blocks(len(part.bodies), BLOCK), BLOCK](part.bodies, part.velocities, duration)

    def _gather(self) -> list[Array]:
        """All the bodies, on each device."""
        if self.devices == 1:
            return [self.xp.concatenate([part.bodies for part in self.parts])]
        # By way of the host, which needs no peer access and waits for every GPU.
        bodies, copies = self.state()[0], []
        for device in range(self.devices):
            with self._using(device):
                copies.append(self.xp.array(bodies))
        return copies

    def _using(self, device: int) -> AbstractContextManager[object]:
        return nullcontext() if self.xp is np else self.xp.cuda.Device(device)


def galaxy(count: int, tilt: float, random: np.random.Generator) -> tuple[Array, Array]:
    """A mass of 1: a heavy core, and a disc of stars in circular orbits."""
    radii = np.sort(random.gamma(2, 0.36, count))
    radii[0] = 0
    masses = np.full(count, DISC_MASS / count)
    masses[0] += 1 - DISC_MASS
    speeds = radii * np.sqrt(np.cumsum(masses) / (radii**2 + SOFTENING**2) ** 1.5)
    angles = random.uniform(0, 2 * np.pi, count)
    plane = np.array([[1, 0, 0], [0, np.cos(tilt), np.sin(tilt)]])
    positions = np.c_[radii * np.cos(angles), radii * np.sin(angles)] @ plane
    velocities = np.c_[-speeds * np.sin(angles), speeds * np.cos(angles)] @ plane
    return np.c_[positions, masses], velocities + random.normal(0, 0.03, (count, 3)) * speeds[:, None]


def encounter(count: int, dtype: type) -> tuple[Array, Array]:
    random = np.random.default_rng(1)
    halves = galaxy(count // 2, 0.2, random), galaxy(count - count // 2, -0.7, random)
    for (bodies, velocities), side in zip(halves, (1, -1), strict=True):
        bodies[:, :2] += side * np.array([-2.6, 1.2])
        velocities[:, :2] += side * np.array([0.13, -0.34])
    bodies, velocities = (np.concatenate(arrays).astype(dtype) for arrays in zip(*halves, strict=True))
    return bodies, velocities


def draw(figure: Figure, bodies: Array, width: int = 960, height: int = 540) -> None:
    """A long exposure: each galaxy's light is gathered in pixels, and given a glow."""
    frequencies = np.fft.fftfreq(height)[:, None] ** 2 + np.fft.rfftfreq(width) ** 2
    glow = sum(share * np.exp(-20 * spread**2 * frequencies) for share, spread in ((0.4, 0.6), (0.3, 3), (0.3, 12)))
    light = np.zeros((height, width, 3))
    for stars, colour in zip(np.split(bodies, [len(bodies) // 2]), COLOURS, strict=True):
        counts = np.histogram2d(-stars[:, 1], stars[:, 0], (height, width), ((-3.6, 3.6), (-6.4, 6.4)))[0]
        light += np.fft.irfft2(np.fft.rfft2(counts) * glow)[..., None] * colour
    exposure = np.maximum(light, 0) * 3000 / len(bodies) ** 0.7
    exposure += 0.005 * exposure.sum(axis=2, keepdims=True) ** 2  # The brightest parts burn out to white.
    fill_with_image(figure, np.minimum(np.log1p(2 * exposure) / 3.2, 1) ** 0.7)


def frames(simulation: Simulation, count: int) -> Iterator[Array]:
    for _ in range(count):
        for _ in range(STEPS_PER_FRAME):
            simulation.step()
        yield simulation.state()[0]


def interactions_per_second(simulation: Simulation, steps: int = 20) -> float:
    simulation.step()
    count = len(simulation.state()[0])
    start = time.perf_counter()
    for _ in range(steps):
        simulation.step()
    simulation.state()
    return steps * count**2 / (time.perf_counter() - start)


@click.command(help=__doc__)
@click.option("--bodies", "count", type=click.IntRange(2), help="65,536 on a GPU and 1,024 on cpu, unless given.")
@click.option("--frames", "frame_count", type=click.IntRange(1), default=55, help=f"Of {STEPS_PER_FRAME} steps each.")
@click.option("--double", is_flag=True, help="Use double precision.")
@click.option("--devices", type=click.IntRange(1), default=1, help="Split the bodies into parts, one for each GPU.")
@click.option("--benchmark", is_flag=True, help="Print interactions a second, and draw nothing.")
@demo_options("nbody.png")
def main(
    count: int | None,
    frame_count: int,
    double: bool,
    devices: int,
    benchmark: bool,
    backend: str,
    output: Path,
    show: bool,
) -> None:
    kernels = load("gravity.cs", backend, ["DOUBLE"] if double else [])
    count = count or (65536 if kernels.backend == "gpu" else 1024)
    if devices > count:
        raise click.UsageError("there are more --devices than --bodies")
    simulation = Simulation(kernels, *encounter(count, np.float64 if double else np.float32), devices)
    split = f", in {devices} parts on {simulation.devices} of this machine's devices" if devices > 1 else ""
    click.echo(f"{count:,} bodies on {kernels.backend}{split}")
    if benchmark:
        click.echo(f"{interactions_per_second(simulation) / 1e9:,.2f} billion interactions a second")
    else:
        present(frames(simulation, frame_count), frame_count, draw, output, show)


if __name__ == "__main__":
    main()
