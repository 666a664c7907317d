"""Times each kernel, plain against tuned, at sizes from tiny to full, to show where tuning loses.

    python benchmarks/families/sweep.py SUITE... [NAME...] [--json FILE]    # on a GPU; needs CuPy
    python benchmarks/families/sweep.py SUITE... [NAME...] --cpu            # only compares results

The exit status is 1 if a result differs or something could not be run. README.md explains the table.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence

from catalog import Entry, argument_parser, chosen_entries
from inputs import SIZE_CLASSES, Data
from measuring import Job, Row
from report import exit_status, gain, grouped, print_failures, print_table, print_title, shown, verdict
from workers import collect, measured

CPU_SIZE_CLASSES = ("tiny", "small")
LEGEND = "Each figure is the plain time over the tuned time."
MARKS = "* The launch plan chose the plain kernel. ~ The result is close to the plain kernel's, but not its very bits."


def has_size_class(entry: Entry, size_class: str) -> bool:
    """A case with a single extent has no lopsided shapes: they would repeat its medium size."""
    if size_class not in ("tall", "wide"):
        return True
    lopsided, medium = Data(size_class), Data("medium")
    entry.case(lopsided)
    entry.case(medium)
    return lopsided.sizes != medium.sizes


def cell_of(row: Row) -> str:
    outcome = verdict(row)
    if outcome not in ("same", "close"):
        return outcome
    marks = "*" * (row["variant"] == "plain") + "~" * (outcome == "close")
    return (shown(gain(row), ".2f") or "right") + marks


def gains_of(rows: Sequence[Row]) -> dict[str, float]:
    """One kernel's, by size class."""
    return {row["size_class"]: times_as_fast for row in rows if (times_as_fast := gain(row))}


def kept_at_odd_size(gains: dict[str, float]) -> float | None:
    return gains["odd"] / gains["full"] if "odd" in gains and "full" in gains else None


def print_suite(suite: str, rows: Sequence[Row]) -> None:
    print_title(suite, rows, LEGEND)
    lines, all_gains, all_kept = [], [], []
    for kernel, own_rows in grouped(rows, "kernel").items():
        gains = gains_of(own_rows)
        kept = kept_at_odd_size(gains)
        line = {"Kernel": kernel} | {size_class.title(): "" for size_class in SIZE_CLASSES}
        line |= {row["size_class"].title(): cell_of(row) for row in own_rows}
        line |= {"Lowest": shown(min(gains.values(), default=None), ".2f"), "Odd keeps": shown(kept, ".0%")}
        lines.append(line)
        all_gains += [(value, f"{kernel}, {size_class}") for size_class, value in gains.items()]
        all_kept += [(kept, kernel)] if kept else []
    print_table(lines)
    print(f"\n{MARKS}")
    if all_gains:
        print("The lowest gain is {:.2f} ({}).".format(*min(all_gains)))
    if all_kept:
        print("The least that an odd size keeps of the full size's gain is {:.0%} ({}).".format(*min(all_kept)))


def main() -> int:
    parser = argument_parser(__doc__)
    sizes = f"only these size classes, with commas between them: {','.join(SIZE_CLASSES)}"
    parser.add_argument("--sizes", type=lambda text: text.split(","), metavar="LIST", help=sizes)
    options = parser.parse_intermixed_args()
    entries = chosen_entries(parser, options.words)
    wanted = options.sizes or (SIZE_CLASSES if options.backend == "gpu" else CPU_SIZE_CLASSES)
    if unknown := [size_class for size_class in wanted if size_class not in SIZE_CLASSES]:
        parser.error(f"there is no size class {', '.join(unknown)}; choose from {', '.join(SIZE_CLASSES)}")
    jobs = [Job(entry, size, options.backend) for entry in entries for size in wanted if has_size_class(entry, size)]
    if not jobs:
        parser.error("these cases have no lopsided shapes")

    rows = collect(measured(jobs), options.json)
    print_failures(rows)
    for suite, own_rows in grouped(rows, "suite").items():
        print_suite(suite, own_rows)
    return exit_status(rows)


if __name__ == "__main__":
    sys.exit(main())
