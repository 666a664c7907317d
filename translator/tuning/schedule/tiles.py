"""Works out what a staged schedule holds in shared memory, and how far it unrolls.

sum += a[y, k] * b[k, x], in blocks of 128 x 128 points    ->    aTile[16][128] and bTile[16][128], for strips of 16
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from translator.ir import nodes as ir
from translator.ir.device import MAX_SHARED_BYTES
from translator.ir.symbols import Variable
from translator.tuning.model.nests import Coordinate, Load, Nest, Rounds
from translator.tuning.model.space import Space
from translator.tuning.schedule.cells import Cells
from translator.tuning.schedule.schedule import Kind, Schedule
from translator.tuning.schedule.target import Target

_SHARED_BYTES = MAX_SHARED_BYTES - (1 << 10)
"""It leaves room for alignment, and for the parts of totals."""
_HALO_CAPACITY = 15
_ROW_CAPACITY = 32
"""The most rounds that an inner loop may have, if only the launch knows how many."""


@dataclass(eq=False)
class Tile:
    load: Load
    extents: dict[Coordinate, int]
    """Of the coordinates that take more than one value in a block, in the order of the load's."""
    is_streamed: bool
    """It is filled again for each strip."""

    @property
    def cells(self) -> int:
        return math.prod(self.extents.values())


class Tiling:
    def __init__(self, space: Space, nests: Sequence[Nest], schedule: Schedule, target: Target) -> None:
        self.nests, self.schedule, self._target = nests, schedule, target
        self.numbers = {space.axes[at].variable: number for number, at in enumerate(schedule.order)}
        self.threads, self.slots = math.prod(schedule.threads), math.prod(schedule.tile)
        self._extents = schedule.extents
        self.held = {rounds: self._held(nest, rounds) for nest in nests for rounds in nest.loops}
        """How many rounds of each loop a tile covers."""
        self.tiles: dict[Load, Tile] = {}
        self.shared_bytes = 0
        wanted = [tile for nest in nests for load in nest.loads if self._pays(tile := self.footprint(load))]
        for tile in sorted(wanted, key=lambda tile: tile.cells * tile.load.size):
            size = math.prod(self.shape_of(tile).values()) * tile.load.size
            if self.shared_bytes + size <= _SHARED_BYTES - schedule_table_bytes(schedule, target):
                self.tiles[tile.load] = tile
                self.shared_bytes += size
        self.lacks_room = any(tile.is_streamed and tile.load not in self.tiles for tile in wanted)
        self.unrolled: dict[Rounds, int] = {}
        """How many rounds of each loop stand in one copy of its body."""
        for nest in nests[1:]:
            self._unroll(nest, nest.loops[0])

    def _held(self, nest: Nest, rounds: Rounds) -> int:
        if rounds.outer is None:
            return min(self.schedule.strip, rounds.count.constant or self.schedule.strip)
        return rounds.count.constant or (_HALO_CAPACITY if is_window(nest, rounds) else _ROW_CAPACITY)

    def cells_of(self, tile: Tile) -> Cells:
        return Cells(list(tile.extents.values()), self.threads, tile.load.size)

    def extent_along(self, axis: Variable) -> int:
        return self._extents[self.numbers[axis]]

    def is_whole(self, rounds: Rounds) -> bool:
        """Whether the loop needs no strips."""
        return rounds.outer is not None or self.held[rounds] == rounds.count.constant

    def footprint(self, load: Load) -> Tile:
        """What a block touches of the array during one strip, whether or not that is staged."""
        extents = {}
        for coordinate in load.coordinates:
            points = self.extent_along(coordinate.axis) if coordinate.axis else 1
            extent = (points - 1) * coordinate.step + (self.held[coordinate.rounds] if coordinate.rounds else 1)
            if extent > 1:
                extents[coordinate] = extent
        is_streamed = any(each.rounds and not self.is_whole(each.rounds) for each in load.coordinates)
        return Tile(load, extents, is_streamed)

    def is_coalesced(self, load: Load) -> bool:
        """Whether a warp that did the load itself would touch neighbours, or just one element."""
        moving = [each for each in load.coordinates if each.axis and self.numbers[each.axis] == 0]
        return not moving or (
            moving[0] is load.coordinates[0] and (load.stride or 9) * moving[0].step * load.size <= 16
        )

    def _pays(self, tile: Tile) -> bool:
        load = tile.load
        if not tile.extents or (
            isinstance(load.nodes[0].array, ir.GlobalName) and not any(each.axis for each in tile.extents)
        ):
            return False
        if not self.is_coalesced(load) and load.stride and tile.extents.get(load.coordinates[0], 1) > 1:
            return (
                not load.coordinates[0].axis
                or self.numbers[load.coordinates[0].axis] > 0
                or bool(load.coordinates[0].rounds)
            )
        moves_with_loop = any(each.rounds for each in load.coordinates)
        uses = (
            self.threads * self.slots * math.prod(self.held[rounds] for rounds in load.within.path)
            if load.within
            else 0
        )
        return moves_with_loop and uses >= 2 * tile.cells

    def run_along(self, axis: Variable) -> int:
        """How many of a thread's points are neighbours."""
        number = self.numbers[axis]
        return self.schedule.tile_along(number) if number else self.schedule.run

    def innermost(self, tile: Tile) -> Coordinate:
        """The coordinate whose neighbours are neighbours in shared memory: the lanes', or else one for wide reads."""

        def merit(coordinate: Coordinate) -> int:
            if coordinate.axis is None:
                return 0
            return 1000 if self.numbers[coordinate.axis] == 0 else self.run_along(coordinate.axis) - 1

        return max(tile.extents, key=merit)

    def shape_of(self, tile: Tile) -> dict[Coordinate, int]:
        """The extents of the tile's array in shared memory, in the order of its indices."""
        innermost = self.innermost(tile)
        rows = {each: tile.extents[each] for each in reversed(tile.extents) if each is not innermost}
        return {**rows, innermost: tile.extents[innermost] + (self._padding(tile, innermost) if rows else 0)}

    def _padding(self, tile: Tile, innermost: Coordinate) -> int:
        """Keeps rows aligned for wide reads, and the lanes that fill a column out of each other's banks."""
        unit = max(4 // tile.load.size, 1)
        if not innermost.axis or self.run_along(innermost.axis) > 1:
            unit = max(16 // tile.load.size, 1)
        padding = -tile.extents[innermost] % unit
        is_turned = innermost is not next(iter(tile.extents))
        is_even = (tile.extents[innermost] + padding) // unit % 2 == 0
        return padding + unit if is_turned and is_even else padding

    def _unroll(self, nest: Nest, rounds: Rounds) -> tuple[float, bool]:
        """Returns the size of the loop's code, and whether no loop is left in it."""
        inner = [self._unroll(nest, each) for each in nest.loops if each.outer is rounds]
        loads = sum(load.within is rounds for load in nest.loads)
        size = (rounds.operations + loads / 8) * self.slots + loads + 1 + sum(size for size, _ in inner)
        affordable = int(self._target.most_unrolled / size) if all(is_flat for _, is_flat in inner) else 1
        is_flat = self.held[rounds] == rounds.count.constant and self.held[rounds] <= min(
            affordable, 8 if inner else 64
        )
        # Unrolling around inner loops tempts the compiler to load far ahead, until it runs out of registers.
        most = 1 if inner else 4 if rounds.outer and not rounds.count.constant else 16
        self.unrolled[rounds] = (
            self.held[rounds] if is_flat else 1 << max(min(affordable, most, self.held[rounds]), 1).bit_length() - 1
        )
        return size * self.unrolled[rounds], is_flat

    def is_flat(self, rounds: Rounds) -> bool:
        """Whether the loop is unrolled completely."""
        return self.unrolled[rounds] == rounds.count.constant


def schedule_table_bytes(schedule: Schedule, target: Target) -> int:
    if not schedule.atomics.in_tables:
        return 0
    # A pointwise schedule has no other use for shared memory.
    return _SHARED_BYTES if schedule.kind is Kind.POINTWISE else target.table_bytes


def long_inner_loops(nests: Sequence[Nest]) -> list[Rounds]:
    """Those that may be too long for a tile to hold whole, or to do so well."""
    long = [
        rounds
        for nest in nests
        for rounds in nest.loops
        if rounds.outer and not is_window(nest, rounds) and (rounds.count.constant or math.inf) >= _ROW_CAPACITY
    ]
    # Two loops of one length are a square window, even if only the launch knows the step between windows.
    return [rounds for rounds in long if rounds.count != rounds.path[-2].count]


def is_window(nest: Nest, rounds: Rounds) -> bool:
    """Whether the loop walks over a neighbourhood of the point, as a stencil's loops do."""
    return any(each.rounds is rounds and each.axis for load in nest.loads for each in load.coordinates)
