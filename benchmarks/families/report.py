"""What the tables of run.py and sweep.py share."""

from __future__ import annotations

from collections.abc import Sequence

from measuring import Row


def grouped(rows: Sequence[Row], key: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def gain(row: Row) -> float | None:
    """How many times as fast as plain the tuned kernel is. A wrong result has no speed."""
    return row["plain"]["ms"] / row["tuned"]["ms"] if "plain" in row and row["tuned"]["right"] else None


def verdict(row: Row) -> str:
    """How the tuned kernel's result compares with the plain kernel's."""
    if "tuned" not in row:
        return "FAILED"
    if not row["tuned"]["right"]:
        return "WRONG"
    return "same" if row["tuned"]["same_bits"] else "close"


def print_failures(rows: Sequence[Row]) -> None:
    for row in rows:
        for failure in row["failures"]:
            print(f"FAILED {row['suite']} {row['kernel']}, {row['size_class']}: {failure}")


def print_title(suite: str, rows: Sequence[Row], legend: str) -> None:
    device = next((row["device"] for row in rows if "device" in row), None)
    print(f"\n{suite}, on {device}. {legend}\n" if device else f"\n{suite}. Nothing was timed.\n")


def print_table(lines: Sequence[dict[str, str]]) -> None:
    """Prints Markdown. Each line has its cells by column, and a column with nothing in it is left out."""
    names = dict.fromkeys(name for line in lines for name in line)
    columns = [name for name in names if any(line.get(name) for line in lines)]
    for cells in (columns, ["---"] * len(columns), *([line.get(name, "") for name in columns] for line in lines)):
        print(f"| {' | '.join(cells)} |")


def shown(number: float | None, style: str) -> str:
    return "" if number is None else format(number, style)


def exit_status(rows: Sequence[Row]) -> int:
    return 1 if any(row["failures"] for row in rows) else 0
