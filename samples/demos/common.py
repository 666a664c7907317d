"""What the demos share: their options, where their arrays live, and how their frames are shown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import click
import numpy as np
from rich.progress import track

import translator
from translator.run.module import LoadedModule

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Array: TypeAlias = Any
"""A CuPy array on the gpu back end, and else a NumPy array."""
Frame = TypeVar("Frame")

_FRAMES_PER_SECOND = 20
_FIGURE = {"figsize": (9.6, 5.4), "dpi": 100, "facecolor": "black"}


def demo_options(picture: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def add(command: Callable[..., None]) -> Callable[..., None]:
        for option in (
            click.option("--show", is_flag=True, help="Open a window, and save nothing."),
            click.option("-o", "--output", type=Path, default=picture, help="A .png or .jpg, or a .gif to animate."),
            click.option("--backend", type=click.Choice(["auto", "gpu", "cpu"]), default="auto"),
        ):
            command = option(command)
        return command

    return add


def load(source: str, backend: str, defines: Iterable[str] = ()) -> LoadedModule:
    try:
        return translator.load(Path(__file__).with_name(source), backend=backend, defines=list(defines))
    except translator.RunError as error:
        raise click.ClickException(str(error)) from None


def array_library(kernels: LoadedModule) -> Any:
    return import_module("cupy") if kernels.backend == "gpu" else np


def on_host(array: Array) -> Array:
    return array if isinstance(array, np.ndarray) else array.get()


def blocks(count: int, block: int) -> int:
    return -(-count // block)


def is_animated(output: Path, show: bool) -> bool:
    return show or output.suffix.lower() == ".gif"


def present(
    frames: Iterable[Frame], count: int, draw: Callable[[Figure, Frame], None], output: Path, show: bool
) -> None:
    """Plays the frames in a window, or saves them all as a .gif, or saves the last as a picture."""
    if not find_spec("matplotlib"):
        raise click.ClickException("the demos draw with matplotlib: pip install matplotlib")
    if output.suffix.lower() not in (".png", ".jpg", ".gif") or not output.parent.is_dir():
        raise click.BadParameter("name a .png, .jpg or .gif in a folder that exists", param_hint="-o")
    from matplotlib.animation import PillowWriter
    from matplotlib.figure import Figure

    frames = track(frames, "Computing", count)
    if show:
        _play(frames, draw)
        return
    figure = Figure(**_FIGURE)  # type: ignore[arg-type]
    if is_animated(output, show):
        with PillowWriter(_FRAMES_PER_SECOND).saving(figure, output, figure.dpi * 2 / 3) as writer:
            for frame in frames:
                figure.clear()
                draw(figure, frame)
                writer.grab_frame()
    else:
        *_, last = frames
        draw(figure, last)
        figure.savefig(output)
    click.echo(f"Saved {output}")


def _play(frames: Iterable[Frame], draw: Callable[[Figure, Frame], None]) -> None:
    from matplotlib import pyplot

    figure = pyplot.figure(**_FIGURE)  # type: ignore[arg-type]
    if not figure.canvas.required_interactive_framework:
        raise click.ClickException("matplotlib cannot open a window here; leave out --show to save a picture")
    for frame in frames:
        if not pyplot.fignum_exists(figure.number):
            return
        figure.clear()
        draw(figure, frame)
        pyplot.pause(1 / _FRAMES_PER_SECOND)
    pyplot.show()


def fill_with_image(figure: Figure, image: Array) -> None:
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(image, aspect="auto")
    axes.set_axis_off()
