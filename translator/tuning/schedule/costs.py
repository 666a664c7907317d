"""Estimates what one block of a staged schedule costs, so that schedules can be compared with each other and with none.

A multiprocessor is limited by the instructions that it issues, by its passes through shared memory and the L1 cache, or
by the bytes that it gets from the L2 cache. What it waits for is hidden by the other blocks that fit beside this one.
Where only the launch knows a loop's length, a typical length is assumed.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from translator.ir.device import WARP_SIZE
from translator.ir.symbols import Variable
from translator.tuning.model.nests import Load, Nest, Rounds
from translator.tuning.schedule.target import Target
from translator.tuning.schedule.tiles import Tile, Tiling, is_window, schedule_table_bytes

_TYPICAL_ROUNDS = 512
_TYPICAL_OUTER_ROUNDS = 64
_TYPICAL_WINDOW = 7
_TYPICAL_ROW = 24
_TYPICAL_INNER_ROUNDS = 96
_TYPICAL_REPEATS = 5
"""Of a loop that stands around a nest."""
_BASE_REGISTERS = 22
_MOST_REGISTERS = 240
_PLAIN_REGISTERS = 128
"""The compiler stops loading ahead for a plain kernel before it runs out of registers."""
_MOST_FETCHED = 32
"""The elements that a thread holds for the next strip."""
_MOST_FILLED = 48
"""Those on their way into tiles that are filled once, if the cells are counted off and so each needs an address."""
_LINE = 128
_SECTOR = 32
"""The bytes that one memory access fetches at least."""
_GATHERS_MISSED = 0.125
"""Elements that a table picks mostly lie near one another, as in a banded matrix, and are found in the L1 cache."""
_COALESCED_PASSES = 1.3
"""A warp's neighbouring elements now and then straddle two lines."""
_CYCLES_IN_A_CHAIN = 5.3
"""For each instruction that waits for the one before it."""
_INSTRUCTIONS_FOR_AN_ACCESS = 6
_STREAMED_LOAD_CYCLES = 600
_CACHED_LOAD_CYCLES = 100
"""A plain kernel cannot load ahead across a branch, and so waits this long in each round."""


@dataclass
class Cost:
    instructions: float = 0
    passes: float = 0
    traffic: float = 0
    """In bytes."""
    waits: float = 0
    """The cycles for which the block would stand still if it were alone."""
    chain: float = 0
    """The cycles that one warp takes where it cannot overlap its instructions."""
    strips: float = 0
    registers: float = _BASE_REGISTERS
    resident: int = 1
    """How many such blocks fit on a multiprocessor."""
    warps: int = 1
    slots: int = 1

    def add(self, work: Cost, times: int) -> None:
        self.instructions += work.instructions * times
        self.passes += work.passes * times
        self.traffic += work.traffic * times
        self.waits += work.waits * times
        self.chain += work.chain * times
        self.strips += work.strips * times

    def cycles(self, target: Target, blocks: float) -> float:
        """For each block, when a multiprocessor has this many to run."""
        together = min(self.resident, max(blocks, 1))
        limits = [
            self.instructions / target.instructions_per_cycle,
            self.passes,
            self.traffic / target.cache_bytes_per_cycle,
        ]
        busy = (0.75 * max(limits) + 0.25 * sum(limits)) * (1 + 1.5 / (together * self.warps * max(self.slots / 64, 1)))
        # The next strip is fetched while this one is worked on.
        unhidden = max(self.strips * target.memory_latency - busy * together, 0)
        busy = math.hypot(busy, self.chain / together)
        return busy + (self.waits + unhidden) / together


def typical_rounds(nest: Nest, rounds: Rounds) -> int:
    if rounds.count.constant is not None:
        return rounds.count.offset
    if is_window(nest, rounds):
        return _TYPICAL_WINDOW if len(nest.loops) > 1 else _TYPICAL_OUTER_ROUNDS
    if rounds.outer:
        return _TYPICAL_ROW
    if len(nest.loops) > 1:
        return _TYPICAL_OUTER_ROUNDS
    return _TYPICAL_INNER_ROUNDS if nest.outside else _TYPICAL_ROUNDS


def has_unknown_length(nest: Nest) -> bool:
    """Whether its outermost loop may be much shorter or longer than the typical one."""
    outer = nest.loops[:1]
    return any(rounds.count.atoms and typical_rounds(nest, rounds) > _TYPICAL_WINDOW for rounds in outer)


def _repeats(outside: Rounds | None) -> int:
    return math.prod(rounds.count.constant or _TYPICAL_REPEATS for rounds in outside.path) if outside else 1


def estimate(tiling: Tiling, target: Target, is_staged: bool = True, shortening: int = 1) -> Cost:
    """With `is_staged` false, the threads do all their loads themselves, as the plain kernel's do.

    The loops of unknown length are taken to be `shortening` times shorter than typical ones.
    """
    cost = Cost(slots=tiling.slots, warps=max(tiling.threads // WARP_SIZE, 1), waits=1.5 * target.memory_latency)
    cost.instructions = cost.warps * (30 + 6 * tiling.slots)
    for nest in tiling.nests:
        own = Cost(warps=cost.warps)
        registers = _NestCost(tiling, nest, own, is_staged, shortening).add()
        cost.registers = max(cost.registers, _BASE_REGISTERS + registers)
        if nest.outside and is_staged:
            own.waits += target.memory_latency  # Nothing hides the fetch of each first strip.
        cost.add(own, _repeats(nest.outside))
    if not is_staged:
        cost.registers = min(cost.registers, _PLAIN_REGISTERS)
    shared = tiling.shared_bytes + schedule_table_bytes(tiling.schedule, target) if is_staged else 0
    limits = [target.resident_threads // tiling.threads, target.shared_bytes // (shared + 2048), 32]
    cost.resident = min(*limits, int(target.registers / (cost.registers * tiling.threads)))
    fetched = sum(tiling.cells_of(tile).count for tile in tiling.tiles.values() if tile.is_streamed and is_staged)
    coverings = [tiling.cells_of(tile) for tile in tiling.tiles.values() if not tile.is_streamed and is_staged]
    filled = sum(cells.count for cells in coverings if cells.is_flat)
    holds_too_many = (fetched > _MOST_FETCHED and tiling.schedule.strip > 1) or filled > _MOST_FILLED
    if cost.registers > _MOST_REGISTERS or holds_too_many:
        cost.resident = 0
    return cost


def _piece_of(footprint: Tile) -> int:
    """How many bytes of it lie together in memory."""
    load, piece = footprint.load, footprint.load.size
    for number, coordinate in enumerate(load.coordinates):
        step = load.strides.get(coordinate, math.inf) * load.size
        if step > max(piece, _SECTOR) and (number or step == math.inf):
            break
        piece = max(piece, load.size * footprint.extents.get(coordinate, 1) * (int(step) // load.size if number else 1))
    return piece


class _NestCost:
    def __init__(self, tiling: Tiling, nest: Nest, cost: Cost, is_staged: bool, shortening: int) -> None:
        self._tiling, self._nest, self._cost, self._is_staged = tiling, nest, cost, is_staged
        self._rounds = {rounds: typical_rounds(nest, rounds) for rounds in nest.loops}
        if has_unknown_length(nest):
            self._rounds[nest.loops[0]] //= shortening
        self._strips = math.ceil(self._rounds[nest.loops[0]] / tiling.held[nest.loops[0]]) if nest.loops else 1
        self._registers = tiling.slots * nest.carried_bytes / 4

    def add(self) -> float:
        """Adds the nest's work to the cost, and returns the registers that it needs."""
        tiling, cost = self._tiling, self._cost
        for rounds in self._nest.loops:
            per_round = rounds.operations * tiling.slots + (
                0 if tiling.is_flat(rounds) else 4 / tiling.unrolled[rounds]
            )
            cost.instructions += cost.warps * self._executions(rounds) * per_round
            if rounds.branches:
                latency = 0 if self._is_staged else _CACHED_LOAD_CYCLES
                cost.chain += self._executions(rounds) * (
                    _CYCLES_IN_A_CHAIN * rounds.operations * tiling.slots + latency
                )
        if not self._nest.loops and len(tiling.nests) > 1 and self._is_staged:
            self._add_epilogue()
        for within in self._nest.other_accesses:
            # Mostly stores, which are whole sectors only if neighbouring lanes make them.
            count, run = tiling.slots * self._executions(within), tiling.schedule.run
            cost.instructions += cost.warps * count * 4
            cost.passes += cost.warps * count * run
            cost.traffic += (
                tiling.threads * count * 4 * run * (1 + 2 * _SECTOR / (4 * run * tiling.schedule.threads[0]))
            )
        for load in self._nest.loads:
            self._add_load(load)
        if self._is_staged and any(tile.is_streamed for load, tile in tiling.tiles.items() if load in self._nest.loads):
            cost.strips += self._strips - 1
            cost.waits += 250 * self._strips
            cost.instructions += cost.warps * 12 * self._strips
        return self._registers

    def _add_epilogue(self) -> None:
        """The code outside the loops, which a thread runs for one row of its points after another."""
        tiling, nest, cost = self._tiling, self._nest, self._cost
        cost.instructions += cost.warps * tiling.slots * nest.operations
        # Each point's code is guarded, so little of it overlaps. With a branch in it, none does.
        steps = _INSTRUCTIONS_FOR_AN_ACCESS * len(nest.other_accesses) + nest.operations * (1 if nest.branches else 0.3)
        cost.waits += _CYCLES_IN_A_CHAIN * steps * tiling.slots
        if any(len(load.coordinates) == len(tiling.numbers) and load not in tiling.tiles for load in nest.loads):
            cost.waits += _STREAMED_LOAD_CYCLES * tiling.slots / tiling.schedule.tile[0]

    def _executions(self, within: Rounds | None) -> int:
        if within and within in self._rounds:
            return math.prod(self._rounds[rounds] for rounds in within.path)
        return _repeats(within)

    def _add_load(self, load: Load) -> None:
        tiling, cost = self._tiling, self._cost
        tile = tiling.tiles.get(load) if self._is_staged else None
        footprint = tile or tiling.footprint(load)
        cells = footprint.cells * (self._strips if footprint.is_streamed else 1)
        piece = _piece_of(footprint)
        share = 1 if load.strides else _GATHERS_MISSED
        cost.traffic += share * cells * load.size * (1 + _SECTOR / piece)
        reads = cost.warps * self._reads(load)
        if tile is None:
            cost.instructions += reads * (8 if self._is_staged else 2)
            cost.passes += reads * self._lines(load)
            cost.waits += 12 * self._executions(load.within)
            self._registers += (
                16 if self._is_staged and load.within and any(each.rounds for each in load.coordinates) else 0
            )
            return
        covering, fills = tiling.cells_of(tile), self._strips if tile.is_streamed else 1
        each_cell = 4 + (4 * len(tile.extents) if covering.is_flat else len(tile.extents) - 1)
        cost.instructions += cost.warps * fills * covering.count * each_cell
        cost.passes += cells / WARP_SIZE * (2 + max(128 / piece, 1))
        if tile.is_streamed:
            # The compiler keeps the parts of the addresses that stay the same, too.
            self._registers += covering.count * (max(load.size / 4, 1) + (1.5 if covering.is_flat else 0.6))
        width = self._read_width(tile)
        lanes = math.prod(self._lanes_along(each.axis) for each in tile.extents if each.axis)
        innermost = tiling.innermost(tile)
        if innermost.axis and tiling.numbers[innermost.axis] == 0:
            lanes *= math.gcd(tiling.schedule.run * innermost.step, WARP_SIZE) / width  # They meet in the banks.
        cost.instructions += reads / width
        cost.passes += reads / width * max(1, width * load.size / 4, lanes * width * load.size / 128)

    def _lines(self, load: Load) -> float:
        """How many cache lines a warp touches when it does the load itself."""
        lanes = self._tiling.schedule.threads[0]
        along = [each for each in load.coordinates if each.axis and self._tiling.numbers[each.axis] == 0]
        if not along:
            return _COALESCED_PASSES
        apart = load.strides.get(along[0], _LINE) * along[0].step * load.size
        return min(max(min(lanes, WARP_SIZE) * apart / _LINE, _COALESCED_PASSES), lanes, 24)

    def _reads(self, load: Load) -> float:
        """How often one thread reads it, given that the compiler keeps what unrolled code has already read."""
        tiling, total, at_once = self._tiling, 1.0, 1.0
        for each in load.coordinates:
            points = tiling.schedule.tile_along(tiling.numbers[each.axis]) if each.axis else 1
            rounds = self._rounds[each.rounds] if each.rounds else 1
            at_once *= points
            if each.axis and each.rounds:
                run, window = tiling.run_along(each.axis), min(tiling.unrolled[each.rounds], rounds)
                total *= points / run * min((run - 1) * each.step + window, run * window) * rounds / window
            else:
                total *= points * rounds
        path = load.within.path if load.within else []
        moving = [rounds for rounds in path if any(each.rounds is rounds for each in load.coordinates)]
        repeating = [rounds for rounds in path[: path.index(moving[-1])] if rounds not in moving] if moving else []
        if repeating and all(tiling.is_flat(rounds) for rounds in moving):
            at_once = total  # The compiler moves all of these reads out of the outer loop.
            total *= self._strips if self._is_staged else 1
        else:
            total *= math.prod(self._rounds[rounds] for rounds in repeating)
            if path and load not in tiling.tiles and self._is_staged and all(map(tiling.is_flat, path)):
                at_once = 2 * total  # It issues all of these loads first, and each needs an address.
            elif len(path) > 2 and all(tiling.is_flat(rounds) for rounds in path[1:]):
                at_once = total / self._rounds[path[0]]  # It loads a whole window ahead.
        self._registers += at_once * max(load.size / 4, 1) if load.within else 0
        return total

    def _read_width(self, tile: Tile) -> int:
        """How many neighbouring elements the compiler can read from shared memory at once."""
        tiling, innermost = self._tiling, self._tiling.innermost(tile)
        if innermost.axis:
            run = tiling.run_along(innermost.axis)
            # It cannot tell where a window is aligned unless the window's loop is unrolled completely.
            neighbours = 1 if innermost.rounds and not tiling.is_flat(innermost.rounds) else run & -run
        else:
            neighbours = tiling.unrolled[innermost.rounds] if innermost.rounds else 1
        return max(min(neighbours, 16 // tile.load.size), 1)

    def _lanes_along(self, axis: Variable) -> float:
        schedule, number = self._tiling.schedule, self._tiling.numbers[axis]
        faster = math.prod(schedule.threads[:number])
        return max(min(schedule.threads_along(number), WARP_SIZE / faster), 1)
