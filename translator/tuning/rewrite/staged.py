"""Carries out a staged schedule: a block loads what its points share into shared memory, a strip of rounds at a time.

    for (k = 0; k < n; k++)                 fetch the first strip of a and b into registers
        sum += a[y, k] * b[k, x];           for each strip:
                                      ->        store the registers in aTile and bTile; wait for the block
                                                fetch the next strip, which arrives during the arithmetic
                                                for each k of the strip: sum += aTile[k][y] * bTile[k][x];
                                                wait for the block

Tiles are filled by speculated loads, so edges need no special code. `widening.py` then gives each thread its points.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from translator.analysis.loops import counted_loop
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.walk import map_children, rewrite
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.block_interior import block_interior
from translator.tuning.model.nests import Coordinate, Load, Nest, Rounds, find_nests
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import speculated
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.model.writing import code_of
from translator.tuning.rewrite.grid import Grid, for_cells, place_of_cell, unflattened
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.rewrite.slots import Slots
from translator.tuning.rewrite.widening import Edge, widened
from translator.tuning.schedule.costs import estimate
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target
from translator.tuning.schedule.tiles import Tile, Tiling
from translator.tuning.wording import listed


def staged(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    symbolic = space.symbolic()
    nests = find_nests(symbolic, space.body, schedule.around)
    tiling, grid = Tiling(space, nests, schedule, target), Grid(space, schedule)
    places = unflattened(builders.THREAD, [schedule.threads_along(number) for number in range(len(grid.axes))])
    edges = []
    for number, axis in enumerate(grid.axes):
        run, threads = tiling.run_along(axis.variable), schedule.threads_along(number)
        slots = Slots(
            axis.variable, schedule.tile_along(number), run, run * threads, builders.times(places[number], run)
        )
        is_ragged = grid.extents[number] > 1 and not (
            isinstance(axis.count, int) and axis.count % grid.extents[number] == 0
        )
        edges.append(Edge(slots, builders.less(axis.variable, grid.counts[number]) if is_ragged else None))
    firsts = {edge.slots.variable: edge.slots.first for edge in edges}

    stager = _Stager(symbolic, tiling, firsts)
    body = stager.rewritten(space.body)
    overhanging = {
        axis.variable: [axis.limits[-1] + extent] for axis, extent in zip(grid.axes, grid.extents, strict=True)
    }
    wide = Symbolic(space.subject, body, overhanging)
    code = widened(wide, body, edges, stager.verbatim, stager.arrays)
    starts = [ir.Declare(edge.slots.first, grid.first_point(number)) for number, edge in enumerate(edges)]

    changes = [f"a block shares tiles of {listed([load.name for load in tiling.tiles])}"]
    if taken := [f"{edge.slots.size} values of {edge.slots.variable.name}" for edge in edges if edge.slots.size > 1]:
        changes.append(f"each thread takes {listed(taken)}")
    conditions = [*symbolic.conditions, *grid.conditions, *stager.needs, *wide.conditions]
    result = Rewritten(
        [*starts, *code], conditions, changes, grid=grid.sizes, block=(tiling.threads, 1, 1), extras=grid.extras
    )
    result.resident_blocks = max(estimate(tiling, target).resident, 1)
    return result


class _Stager:
    def __init__(self, symbolic: Symbolic, tiling: Tiling, firsts: Mapping[Variable, Variable]) -> None:
        self.verbatim: set[int] = set()
        self.needs: list[plan.Condition] = []
        self._symbolic, self._tiling, self._firsts = symbolic, tiling, firsts
        self._stores = {tile: self._storage(tile) for tile in tiling.tiles.values()}
        self.arrays = {declaration.variable for declaration, _ in self._stores.values()}
        self._reads: dict[int, ir.Node] = {}
        self._settled: dict[int, ir.Node] = {}
        """While the copy for blocks away from the edges is written, the arm that each test for an edge takes."""
        self._steps = {rounds: builders.temporary(f"{rounds.loop.counter.name}Step") for rounds in tiling.held}
        """Each loop's round, counted from the start of what the tiles hold."""

    def rewritten(self, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        top, *nests = self._tiling.nests
        tiles = [self._tiling.tiles[load] for load in top.loads if load in self._tiling.tiles]
        for tile in tiles:
            read = self._tile_read(tile)
            self._reads |= {id(node): read for node in tile.load.nodes}
        for nest in nests:
            self._reads[id(nest.loops[0].loop.loop)] = builders.block(self._nest(nest))
        start = [declaration for declaration, _ in self._stores.values()] + self._filled(tiles)
        self.verbatim.update(map(id, start))
        code = rewrite(builders.replaced(builders.block(body), self._reads), self._rolled_if_around)
        return [*start, *code.statements]

    def _rolled_if_around(self, node: ir.Node) -> ir.Node:
        """A nest's code is long already, and copies of it would not fit in the instruction cache."""
        loop = counted_loop(node)
        return replace(loop.loop, unroll=1) if loop and loop.counter in self._tiling.schedule.around else node

    def _storage(self, tile: Tile) -> tuple[ir.Declare, list[Coordinate]]:
        """The tile's array, and its coordinates in the order of that array's indices."""
        shape = self._tiling.shape_of(tile)
        name, element = f"{tile.load.name}Tile", tile.load.nodes[0].type
        return builders.array(name, element, ir.Space.SHARED, list(shape.values()), 16), list(shape)

    def _nest(self, nest: Nest) -> list[ir.Stmt]:
        tiling, outer = self._tiling, nest.loops[0]
        tiles = [tiling.tiles[load] for load in nest.loads if load in tiling.tiles]
        streamed = [tile for tile in tiles if tile.is_streamed]
        for tile in tiles:
            for rounds in [each.rounds for each in tile.extents if each.rounds and each.rounds.outer]:
                self.needs += terms.at_most(rounds.count.as_term(), tiling.held[rounds])
        for rounds in nest.loops:
            self.needs += terms.at_most(0, rounds.count.as_term()) + terms.at_most(rounds.count.as_term(), MOST_POINTS)
        count = code_of(outer.count, self._symbolic.subject.kernel)
        fixed = [load for load in nest.loads if not any(each.rounds for each in load.coordinates)]
        before = [*self._filled([tile for tile in tiles if not tile.is_streamed]), *map(self._value, fixed)]
        if not streamed:
            # The next round of a loop around the nest fills the same tiles, which all must have finished reading.
            wait = [builders.barrier()] if tiles and nest.outside else []
            return [*before, self._arithmetic(nest, builders.value(0), count), *wait]

        strip, done = tiling.held[outer], builders.temporary(f"{outer.loop.counter.name}Done")
        nexts = {tile: self._registers(tile) for tile in streamed}
        first = [self._fetch(tile, nexts[tile], builders.value(0)) for tile in streamed]
        later = [self._fetch(tile, nexts[tile], builders.plus(done, strip)) for tile in streamed]
        stores = [self._store(tile, nexts[tile]) for tile in streamed]
        fetch = ir.If(builders.less(builders.plus(done, strip), count), builders.block(later))
        self.verbatim.update(map(id, [*nexts.values(), *first, *stores, fetch]))
        is_even = (outer.count.constant or 1) % strip == 0
        left = (
            builders.value(strip) if is_even else builders.smaller(strip, builders.arithmetic(Op.SUBTRACT, count, done))
        )
        body = [
            *stores,
            builders.barrier(),
            fetch,
            self._arithmetic(nest, builders.value(done), left),
            builders.barrier(),
        ]
        return [*nexts.values(), *first, *before, builders.loop(done, 0, count, strip, body)]

    def _arithmetic(self, nest: Nest, done: ir.Expr, count: ir.Expr) -> ir.Stmt:
        """The nest's own code for one strip. Blocks away from the edges get a copy without its tests for them."""
        anywhere = self._loop(nest, nest.loops[0], done, count)
        corners = {axis: (first, self._tiling.extent_along(axis)) for axis, first in self._firsts.items()}
        tests, guards = block_interior(self._symbolic, nest.loops[0].loop.loop, corners)
        if not guards:
            return anywhere
        self._settled = guards
        inside = copy_of(self._loop(nest, nest.loops[0], done, count), {})
        self._settled = {}
        note = ir.Comment("Away from the edges.")
        return builders.choice(builders.all_of(tests), [note, inside], [anywhere]) if tests else inside

    def _with_reads(self, node: ir.Node) -> ir.Node:
        if id(node) in self._settled:
            return self._with_reads(self._settled[id(node)])
        return self._reads.get(id(node)) or map_children(node, self._with_reads)

    def _loop(self, nest: Nest, rounds: Rounds, done: ir.Expr, count: ir.Expr) -> ir.Stmt:
        """`count` rounds of a loop, after the first `done`. Its loads come first, ahead of any guards."""
        kernel, step = self._symbolic.subject.kernel, self._steps[rounds]
        counter = ir.Declare(rounds.loop.counter, self._counter(rounds, builders.plus(done, step)))
        loads = [load for load in nest.loads if load.within is rounds and any(each.rounds for each in load.coordinates)]
        values = [self._value(load) for load in loads]
        for inner in [each for each in nest.loops if each.outer is rounds]:
            self._reads[id(inner.loop.loop)] = self._loop(nest, inner, builders.value(0), code_of(inner.count, kernel))
        body = builders.flattened(map_children(rounds.loop.loop.body, self._with_reads).statements)
        copies = self._tiling.unrolled[rounds]
        return builders.loop(
            step, 0, count, 1, [counter, *values, *body], unroll=0 if copies == constant_value(count) else copies
        )

    def _counter(self, rounds: Rounds, done: ir.Expr) -> ir.Expr:
        start = self._symbolic.closed(rounds.loop.start, {})
        return builders.plus(start, build.convert(done, start.type))

    def _value(self, load: Load) -> ir.Stmt:
        """Declares a variable that takes the load's place."""
        tile = self._tiling.tiles.get(load)
        value = self._tile_read(tile) if tile else self._speculated(load, {})
        variable = builders.temporary(f"{load.name}Value", value.type)
        self._reads |= {id(node): builders.value(variable) for node in load.nodes}
        return ir.Declare(variable, value)

    def _speculated(self, load: Load, values: Mapping[Variable, ir.Expr]) -> ir.Expr:
        value = speculated(self._symbolic, load.nodes[0], values, self.needs)
        assert value
        return value

    def _tile_read(self, tile: Tile) -> ir.Expr:
        declaration, order = self._stores[tile]
        indices = []
        for each in order:
            place = builders.value(0)
            if each.axis:
                place = builders.times(builders.arithmetic(Op.SUBTRACT, each.axis, self._firsts[each.axis]), each.step)
            if each.rounds and each.direction > 0:
                place = builders.plus(place, self._steps[each.rounds])
            elif each.rounds:
                place = builders.plus(
                    place,
                    builders.arithmetic(Op.SUBTRACT, self._tiling.held[each.rounds] - 1, self._steps[each.rounds]),
                )
            indices.append(place)
        return builders.element(declaration, *indices)

    def _filled(self, tiles: Sequence[Tile]) -> list[ir.Stmt]:
        """Fills tiles at once. All loads come before the first store, so that they wait for memory together."""
        nexts = {tile: self._registers(tile) for tile in tiles}
        code = [*nexts.values(), *(self._fetch(tile, nexts[tile], builders.value(0)) for tile in tiles)]
        code += [self._store(tile, nexts[tile]) for tile in tiles]
        self.verbatim.update(map(id, code))
        return [*code, builders.barrier()] if tiles else []

    def _registers(self, tile: Tile) -> ir.Declare:
        return builders.array(
            f"{tile.load.name}Next", tile.load.nodes[0].type, ir.Space.LOCAL, [self._tiling.cells_of(tile).count]
        )

    def _places(self, tile: Tile, cell: Variable) -> tuple[dict[Coordinate, ir.Expr], list[ir.Expr]]:
        places, tests = place_of_cell(self._tiling.cells_of(tile), cell)
        return dict(zip(tile.extents, places, strict=True)), tests

    def _fetch(self, tile: Tile, registers: ir.Declare, done: ir.Expr) -> ir.Stmt:
        cell = builders.temporary("cell")
        (places, tests), values, named = self._places(tile, cell), {}, []
        for each in tile.load.coordinates:
            place = places.get(each, builders.value(0))
            if each.axis:
                values[each.axis] = builders.plus(self._firsts[each.axis], 0 if each.rounds else place)
            if each.rounds:
                # The point stays the block's first, and the counter covers the whole window.
                if each.direction < 0:
                    place = builders.arithmetic(Op.SUBTRACT, self._tiling.held[each.rounds] - 1, place)
                offset = builders.plus(done, place) if each.rounds.outer is None else place
                start = self._symbolic.closed(each.rounds.loop.start, {})
                values[each.rounds.loop.counter] = builders.folded(
                    build.binary(Op.ADD, start, build.convert(offset, start.type))
                )
        for variable, value in values.items():
            if not isinstance(value, ir.Name | ir.Literal):
                named.append(ir.Declare(replace(variable, is_temporary=True), value))
                values[variable] = builders.value(named[-1].variable)
        load = build.assign(builders.element(registers, cell), self._speculated(tile.load, values))
        return for_cells(cell, self._tiling.cells_of(tile).count, builders.guarded(tests, [*named, load]))

    def _store(self, tile: Tile, registers: ir.Declare) -> ir.Stmt:
        cell = builders.temporary("cell")
        (declaration, order), (places, tests) = self._stores[tile], self._places(tile, cell)
        store = build.assign(
            builders.element(declaration, *(places[each] for each in order)), builders.element(registers, cell)
        )
        return for_cells(cell, self._tiling.cells_of(tile).count, builders.guarded(tests, [store]))
