"""Draws the speed-ups that run.py saved.

python benchmarks/speed/chart.py RESULTS.json docs/images/speed.png
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

BARS = (("numba", "Numba", "#b0b0b0"), ("hand", "tuned by hand", "#e0a030"), ("tuned", "cs2cu", "#2070b0"))
HEIGHT = 0.27


def main(results_file: str, image: str) -> None:
    results = json.loads(Path(results_file).read_text(encoding="utf-8"))
    rows = sorted(results["standard"], key=lambda row: row["literal"] / row["tuned"])
    figure = Figure(figsize=(7.5, 5), layout="constrained")
    axes = figure.subplots()
    for number, (version, label, colour) in enumerate(BARS):
        speeds = {place: row["literal"] / row[version] for place, row in enumerate(rows) if version in row}
        places, widths = [place + (number - 1) * HEIGHT for place in speeds], [speed - 1 for speed in speeds.values()]
        bars = axes.barh(places, widths, HEIGHT, left=1, label=label, color=colour)
        if version == "tuned":
            axes.bar_label(bars, [f"{speed:.3g}x" for speed in speeds.values()], padding=3)
    axes.set(xscale="log", xlim=(0.7, 500), xlabel="Speed, with line-for-line CUDA as 1", title=results["device"])
    axes.set_yticks(range(len(rows)), [row["kernel"] for row in rows])
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right", reverse=True)
    figure.savefig(image, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
