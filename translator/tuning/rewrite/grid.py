"""Covers a space with blocks. The first two axes lie along the grid's x and y, and all the others share its z.

axes x, y, filter, image    ->    filter's block is blockIdx.z % filterBlocks, and image's is blockIdx.z / filterBlocks
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from translator.ir import build, terms
from translator.ir import nodes as ir
from translator.ir.device import MAX_GRID
from translator.ir.nodes import Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import rewrite
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.space import Space
from translator.tuning.schedule.cells import Cells
from translator.tuning.schedule.schedule import Schedule, capped_product


class Grid:
    def __init__(self, space: Space, schedule: Schedule) -> None:
        self.axes = [space.axes[at] for at in schedule.order]
        self.extents = schedule.extents
        self.counts = [builders.temporary(f"{axis.variable.name}Count") for axis in self.axes]
        """The parameters that hold the length of each axis."""
        self._blocks = [builders.temporary(f"{axis.variable.name}Blocks") for axis in self.axes]
        covered = [axis.count for axis in self.axes]
        covered[0] = terms.add(covered[0], schedule.run - 1 if schedule.is_skewed else 0)
        blocks = [terms.divide_up(count, extent) for count, extent in zip(covered, self.extents, strict=True)]
        self.extras = {name: axis.count for name, axis in zip(self.counts, self.axes, strict=True)}
        self.extras |= dict(zip(self._blocks, blocks, strict=True))
        x, y, *others = [*blocks, 1]
        self.sizes = (x, y, capped_product(others))
        self.conditions = [
            condition for axis in self.axes for limit in axis.limits for condition in terms.at_most(1, limit.as_term())
        ]
        self.conditions += terms.at_most(y, MAX_GRID[1]) + terms.at_most(self.sizes[2], MAX_GRID[2])

    def block_along(self, number: int) -> ir.Expr:
        index: ir.Expr = ir.Position(INT32, Register.BLOCK_INDEX, min(number, 2))
        for faster in self._blocks[2:number]:
            index = builders.quotient(index, faster)
        return builders.remainder(index, self._blocks[number]) if 2 <= number < len(self.axes) - 1 else index

    def first_point(self, number: int) -> ir.Expr:
        return builders.times(self.block_along(number), self.extents[number])


def unflattened(index: ir.Expr, extents: Sequence[int]) -> list[ir.Expr]:
    """The coordinates of a flat index in a box, fastest first. The last is not reduced."""
    places, stride = [], 1
    last = max((number for number, extent in enumerate(extents) if extent > 1), default=0)
    for number, extent in enumerate(extents):
        place = builders.quotient(index, stride)
        places.append(place if number == last else builders.remainder(place, extent))
        stride *= extent
    return places


def place_of_cell(cells: Cells, cell: Variable) -> tuple[list[ir.Expr], list[ir.Expr]]:
    """The coordinates of one of this thread's cells, and the tests that it lies inside the box."""
    if cells.is_flat:
        index, total = builders.plus(builders.THREAD, builders.times(cell, cells.threads)), math.prod(cells.extents)
        return unflattened(index, cells.extents), [builders.less(index, total)] if total % cells.threads else []
    height = cells.threads // cells.width
    across, down = (builders.remainder(cell, cells.across), builders.quotient(cell, cells.across))
    if cells.count == cells.across:
        across, down = builders.value(cell), builders.value(0)
    column = builders.remainder(builders.THREAD, cells.width) if height > 1 else builders.THREAD
    row = builders.quotient(builders.THREAD, cells.width) if height > 1 else builders.value(0)
    column, row = (
        builders.plus(column, builders.times(across, cells.width)),
        builders.plus(row, builders.times(down, height)),
    )
    tests = [builders.less(column, cells.columns)] if cells.columns % cells.width else []
    tests += [builders.less(row, cells.rows)] if cells.rows % height else []
    return [column, *unflattened(row, cells.extents[1:])], tests


def for_cells(cell: Variable, count: int, body: Sequence[ir.Stmt]) -> ir.Stmt:
    """An unrolled loop over a thread's cells, or just the body for a single cell."""
    if count > 1:
        return builders.loop(cell, 0, count, 1, body, unroll=0)
    block = copy_of(builders.block(body), {cell: build.literal(0)})
    return rewrite(block, lambda node: builders.folded(node) if isinstance(node, ir.Expr) else node)
