"""Lays out the diagram of a launch. `templates/explain/launch.svg.j2` draws it."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from translator.ir.device import WARP_SIZE
from translator.support.templating import render
from translator.tools.explain.launch import Launch, arranged, counted
from translator.tools.explain.words import MEMORIES

# The room for cells in each of the two upper panels.
_ROOM = (384, 288)
_LARGEST_BLOCK_CELL = 80
_LARGEST_THREAD_CELL = 36
_MOST_SHOWN = 5
_WARNING_COLUMNS = 135


class Cell(NamedTuple):
    column: int
    row: int
    group: int | None
    """The warp of a thread, or 0 for a block. None for an idle lane, or for blocks that are left out."""
    is_example: bool = False
    label: str = ""


class Table(NamedTuple):
    """Square cells of `size` pixels, with headings above them and to their left."""

    size: int
    columns: Sequence[str]
    rows: Sequence[str]
    cells: Sequence[Cell]
    caption: str


def draw(launch: Launch, warnings: Sequence[str]) -> str:
    return render(
        "explain/launch.svg.j2",
        launch=launch,
        grid=_grid(launch),
        block=_block(launch),
        room=_ROOM,
        warp_size=WARP_SIZE,
        memories=MEMORIES,
        warnings=[line for warning in warnings for line in textwrap.wrap(f"Warning: {warning}.", _WARNING_COLUMNS)],
        arranged=arranged,
        counted=counted,
    )


def _shown(count: int) -> list[int | None]:
    """The indices to draw along one axis, with None for a stretch that is left out."""
    return [*range(count)] if count <= _MOST_SHOWN else [*range(_MOST_SHOWN - 2), None, count - 1]


def _cell_size(columns: int, rows: int, largest: int) -> int:
    return min(_ROOM[0] // columns, _ROOM[1] // rows, largest)


def _grid(launch: Launch) -> Table:
    columns, rows = _shown(launch.grid[0]), _shown(launch.grid[1])
    cells = [
        Cell(column, row, None if x is None or y is None else 0, (x, y) == launch.example_block[:2])
        for row, y in enumerate(rows)
        for column, x in enumerate(columns)
    ]
    caption = "blockIdx.x runs across" + (", blockIdx.y down" if len(rows) > 1 else "")
    if launch.grid[2] > 1:
        caption += f"; layer z = {launch.example_block[2]} of {launch.grid[2]:,} is shown"
    headings = [["" if index is None else f"{index:,}" for index in axis] for axis in (columns, rows)]
    size = _cell_size(len(columns), len(rows), _LARGEST_BLOCK_CELL)
    return Table(size, headings[0], headings[1] if len(rows) > 1 else [""], cells, caption)


def _block(launch: Launch) -> Table:
    width, height, depth = launch.block
    is_true_shape = width <= WARP_SIZE and 1 < height <= WARP_SIZE and depth == 1
    if not is_true_shape:
        width, height = WARP_SIZE, launch.warps
    size = _cell_size(width, height, _LARGEST_THREAD_CELL)
    cells = [
        Cell(
            number % width,
            number // width,
            number // WARP_SIZE if number < launch.block_threads else None,
            number == launch.example_number,
            str(number) if size >= 26 else "",
        )
        for number in range(width * height)
    ]
    every = 1 if size >= 16 else 4
    columns = ["" if x % every else str(x) for x in range(width)]
    if is_true_shape:
        rows = ["" if y % every else str(y) for y in range(height)]
        return Table(size, columns, rows, cells, "threadIdx.x runs across, threadIdx.y down; each colour is a warp")
    rows = ["" if warp % (1 if size >= 12 else 2) else f"warp {warp}" for warp in range(height)]
    caption = "Each row is a warp, filled along x first" + ("; hollow lanes are idle" if launch.idle_lanes else "")
    return Table(size, columns, rows, cells, caption)
