"""Times plainly written kernels, plain and tuned, against their ceilings.

    python benchmarks/families/run.py SUITE... [NAME...] [--json FILE]    # on a GPU; needs CuPy and torch
    python benchmarks/families/run.py SUITE... [NAME...] --cpu            # only compares results, at small sizes

The exit status is 1 if a result differs or something could not be run. README.md explains the table.
"""

from __future__ import annotations

import json
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from catalog import argument_parser, chosen_entries
from ceilings import APPROXIMATE, KEPT
from measuring import Job, Row
from report import exit_status, gain, grouped, print_failures, print_table, print_title, shown, verdict
from workers import collect, measured

RATIO_STYLES = {"Gain": ".2f", "Of ceiling": ".1%", "Of in order": ".1%", "Time over C#": ".2f"}


def read_ceilings(path: Path) -> dict[tuple[str, str], Row]:
    """By suite and kernel, the part of an earlier run's row that tells of its ceilings."""
    return {
        (row["suite"], row["kernel"]): {
            "ceilings": row["ceilings"],
            "copy_gb_per_s": row["copy_gb_per_s"],
            "ceilings_from": row.get("ceilings_from", f"{path.name}, measured on {row['device']}"),
        }
        for row in json.loads(path.read_text(encoding="utf-8"))
        if "ceilings" in row
    }


def fastest(row: Row, counts: Callable[[str], bool]) -> Row:
    """The fastest ceiling with a right result and an order that counts; empty if there is none."""
    usable = [each for each in row.get("ceilings", []) if each["right"] and counts(each["order"])]
    return min(usable, key=lambda each: each["ms"], default={})


def ceiling_of(row: Row) -> Row:
    return fastest(row, lambda order: order != APPROXIMATE)


def ratios_of(row: Row, all_rows: Sequence[Row]) -> dict[str, float]:
    """By column."""
    if not (times_as_fast := gain(row)):
        return {}
    ratios, tuned = {"Gain": times_as_fast}, row["tuned"]["ms"]
    if ceiling := ceiling_of(row):
        ratios["Of ceiling"] = ceiling["ms"] / tuned
    if in_order := fastest(row, lambda order: order == KEPT):
        ratios["Of in order"] = in_order["ms"] / tuned
    for other in all_rows:
        if (other["suite"], other["kernel"]) == (row["twin_of"], row["kernel"]) and gain(other):
            ratios["Time over C#"] = tuned / other["tuned"]["ms"]
    return ratios


def line_of(row: Row, ratios: dict[str, float]) -> dict[str, str]:
    ceiling = ceiling_of(row)
    timings = {"Plain": row.get("plain", {}), "Tuned": row.get("tuned", {}), "Ceiling": ceiling}
    return {
        "Kernel": row["kernel"],
        **{column: shown(timing.get("ms"), ".3f") for column, timing in timings.items()},
        **{column: shown(ratios.get(column), style) for column, style in RATIO_STYLES.items()},
        "Bits": verdict(row),
        "Variant": row.get("variant", ""),
        "Ceiling is": f"{ceiling['label'].partition(':')[0]} ({ceiling['order']})" if ceiling else "",
    }


def print_suite(suite: str, rows: Sequence[Row], all_rows: Sequence[Row]) -> None:
    legend = ["Times are in milliseconds."]
    if rate := next((row["copy_gb_per_s"] for row in rows if "copy_gb_per_s" in row), None):
        legend.append(f"A copy moves {rate:,.0f} GB/s.")
    for origin in dict.fromkeys(row["ceilings_from"] for row in rows if "ceilings_from" in row):
        legend.append(f"The ceilings and the copy rate are not from this run, but from {origin}.")
    print_title(suite, rows, " ".join(legend))

    ratios = [ratios_of(row, all_rows) for row in rows]
    lines = [line_of(row, own) for row, own in zip(rows, ratios, strict=True)]
    if timed := [own for own in ratios if own]:
        columns = {column: [own[column] for own in timed if column in own] for column in RATIO_STYLES}
        for title, middle in (("Geometric mean", statistics.geometric_mean), ("Median", statistics.median)):
            line = {"Kernel": f"{title} of {len(timed)}"}
            for column, values in columns.items():
                line[column] = format(middle(values), RATIO_STYLES[column]) if values else ""
                if 0 < len(values) < len(timed):
                    line[column] += f" (of {len(values)})"
            lines.append(line)
    print_table(lines)


def main() -> int:
    parser = argument_parser(__doc__)
    choices = parser.add_mutually_exclusive_group()
    choices.add_argument("--no-ceilings", action="store_true", help="time only plain and tuned")
    choices.add_argument("--ceilings-from", type=Path, metavar="FILE", help="reuse the ceilings of an earlier --json")
    options = parser.parse_intermixed_args()
    entries = chosen_entries(parser, options.words)
    on_gpu = options.backend == "gpu"
    try:
        earlier = read_ceilings(options.ceilings_from) if options.ceilings_from else {}
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{options.ceilings_from} cannot be read as the --json of an earlier run: {error}")
    if options.ceilings_from and not any(entry in earlier for entry in entries):
        parser.error(f"{options.ceilings_from} has no ceilings for these kernels")

    with_ceilings = on_gpu and not (options.no_ceilings or options.ceilings_from)
    jobs = [Job(entry, "full" if on_gpu else "small", options.backend, with_ceilings) for entry in entries]
    reused = earlier if on_gpu else {}
    rows = collect((row | reused.get((row["suite"], row["kernel"]), {}) for row in measured(jobs)), options.json)
    print_failures(rows)
    for suite, own_rows in grouped(rows, "suite").items():
        print_suite(suite, own_rows, rows)
    return exit_status(rows)


if __name__ == "__main__":
    sys.exit(main())
