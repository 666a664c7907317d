"""Draws copy rates against size."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from translator.support.authorship import PNG_SOFTWARE
from translator.support.writing import write_files
from translator.tools.hardware.rates import CopyRate, format_bytes


def save_chart(rates: Sequence[CopyRate], title: str, path: Path) -> None:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for direction in dict.fromkeys(rate.direction for rate in rates):
        own = [rate for rate in rates if rate.direction is direction]
        speeds = [rate.bytes_per_second / 1e9 for rate in own]
        label = f"{direction}, up to {max(speeds):,.1f} GB/s"
        axes.plot([rate.size for rate in own], speeds, marker="o", markersize=4, label=label)
    axes.set_xscale("log", base=2)
    axes.set(yscale="log", xlabel="Size of one copy", ylabel="GB/s", title=title)
    axes.xaxis.set_major_formatter(lambda size, _: format_bytes(int(size)))
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    image, format = io.BytesIO(), path.suffix.lower().removeprefix(".")
    figure.savefig(image, format=format, dpi=110, metadata={"Software": PNG_SOFTWARE} if format == "png" else None)
    write_files({path: image.getvalue()})
