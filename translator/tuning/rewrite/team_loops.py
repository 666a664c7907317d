"""Writes one loop of a team: the workers cover a strip of rounds for all the block's points, a few *cells* to each.

    fetch the first strip's elements into registers
    for each strip:
        workers: work out the terms from the registers, put them in shared memory, and fetch the next strip's elements
        wait for the block
        owners: fold the terms, while the workers go on to fill the other half of shared memory

A cell does only what the source does for some point and round, so nothing here is speculated.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.operands import uses_in
from translator.ir import build, terms
from translator.ir import nodes as ir
from translator.ir.device import WARP_SIZE
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.nodes import Op, Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.code import changed_by, instructions, used_names
from translator.tuning.model.fold_shapes import common_terms, walks_rows
from translator.tuning.model.folds import Fold
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import MOST_POINTS
from translator.tuning.model.writing import code_of
from translator.tuning.rewrite.crew import Crew, SharedLoop
from translator.tuning.rewrite.fetching import Passes
from translator.tuning.rewrite.grid import for_cells, place_of_cell, unflattened
from translator.tuning.rewrite.parts import Parts
from translator.tuning.rewrite.tiled_loops import TiledLoop
from translator.tuning.schedule.cells import Cells

_FOLD_UNROLL = 16
_LONG_STRIP = 64
_LIGHT_FOLD = 8
"""In instructions."""


def team_loop(crew: Crew, fold: Fold, is_active: Variable, is_whole: bool) -> SharedLoop:
    """`is_active` is true in the owners of the points that reach the loop. They all do if it `is_whole`."""
    writer = _Writer(crew, fold, is_active, is_whole)
    writer.pass_inputs_on()
    is_tiled = crew.schedule.run > 1
    writer.result.loop = TiledLoop(crew, fold, writer.inputs).statements(is_active) if is_tiled else writer.statements()
    return writer.result


class _Writer:
    def __init__(self, crew: Crew, fold: Fold, is_active: Variable, is_whole: bool) -> None:
        self.result = SharedLoop()
        self._crew, self._fold, self._is_active = crew, fold, is_active
        self._symbolic, self._strip = crew.symbolic, crew.schedule.strip
        self._round = builders.temporary("round")
        self._parts = Parts(crew.symbolic, fold.gathering, self._round) if fold.gathering else None
        self._is_along_rounds = crew.points == 1 or walks_rows(crew.symbolic, fold, crew.axis)
        self._done = builders.temporary(f"{fold.loop.counter.name}Done")
        self.inputs: dict[Variable, ir.Declare] = {}
        """The owners' variables that the cells need, each with the shared array that passes it on."""

        common = crew.symbolic.common_rounds(fold.loop) if is_whole else None
        self._is_common = common is not None
        if common is not None:
            crew.symbolic.conditions += terms.at_most(1, common.as_term()) + terms.at_most(
                common.as_term(), MOST_POINTS
            )
            self._start = crew.symbolic.closed(fold.loop.start, {})
            self._rounds = code_of(common, crew.symbolic.subject.kernel)
        else:
            self._start, self._rounds = self._own_ends()
        written = References(crew.symbolic, fold.loop.loop.body.statements, crew.symbolic.subject.written)
        self._reads_written = any(use.reads for use in written.all)
        self._common_terms = common_terms(crew.symbolic, fold) if self._is_common else []
        self._half = builders.temporary("half") if self._is_common and not fold.results else None
        """Which half of the tiles holds this strip, if they have two."""
        self._shared_by_all = changed_by(builders.block(self._common_terms))
        choices = changed_by(builders.block([part for part in fold.parallel if isinstance(part, ir.If)]))
        self._guarded_terms = [term for term in fold.terms if term in choices]
        self._tiles = {name: self._tile(name) for name in (*fold.terms, *(name for name, _ in fold.results))}

    def _own_ends(self) -> tuple[ir.Expr, ir.Expr]:
        """Each owner counts its point's rounds. Other threads have none."""
        loop = self._fold.loop
        start = builders.temporary(f"{loop.counter.name}Start", loop.counter.type)
        rounds = builders.temporary(f"{loop.counter.name}Rounds")
        assert loop.loop.condition
        distance = build.binary(Op.SUBTRACT, loop.bound, build.convert(builders.value(start), loop.bound.type))
        step = build.convert(loop.step, distance.type)
        count = builders.plus(distance, int(loop.is_inclusive))
        if constant_value(step) != 1:
            count = builders.plus(builders.quotient(builders.plus(distance, 0 if loop.is_inclusive else -1), step), 1)
        runs = copy_of(loop.loop.condition, {loop.counter: builders.value(start)})
        counting = builders.guarded([runs], [build.assign(builders.value(rounds), build.convert(count, INT32))])
        self.result.declarations += [ir.Declare(start, build.zero(start.type)), ir.Declare(rounds, build.zero(INT32))]
        self.result.by_owners += [build.assign(builders.value(start), loop.start), *counting]
        return builders.value(start), builders.value(rounds)

    def pass_inputs_on(self) -> None:
        crew, fold = self._crew, self._fold
        declared = {node.variable for node in walk(fold.loop.loop) if isinstance(node, ir.Declare)}
        known = {*declared, *fold.terms, *crew.repeatable, *self._symbolic.axes, *self._symbolic.parameters}
        known.update(fold.gathering.variables if fold.gathering else ())
        values = [*(place for _, place in fold.results), *([] if self._is_common else [self._start, self._rounds])]
        stores: list[ir.Stmt] = []
        for name in uses_in(builders.block([*fold.parallel, *map(ir.Evaluate, values)])):
            if name not in known:
                self.inputs[name] = builders.array(f"{name.name}Of", name.type, ir.Space.SHARED, [crew.points])
                stores.append(build.assign(builders.element(self.inputs[name], crew.own_point), builders.value(name)))
        if stores:
            self.result.handover = [*self.inputs.values(), *builders.guarded(crew.has_place, stores)]

    def statements(self) -> list[ir.Stmt]:
        crew, fold, done = self._crew, self._fold, builders.value(self._done)
        own = [part for part in fold.parallel if not any(part is each for each in self._common_terms)]
        own = self._parts.gathered(own) if self._parts else self._with_all_terms(own)
        passes = {crew.points: Passes(self._symbolic, own, self._cells(crew.points).count)}
        if self._common_terms:
            passes[0] = Passes(self._symbolic, [*fold.indices, *self._common_terms], self._cells(0).count)

        def fetches(at: ir.Expr) -> list[ir.Stmt]:
            return [
                self._for_cells(points, each.cell, at, each.fetch) for points, each in passes.items() if each.registers
            ]

        registers = [declaration for each in passes.values() for declaration in each.registers]
        work = [self._for_cells(points, each.cell, done, each.work) for points, each in passes.items()]
        if not fold.serial:
            loop = self._over_strips(crew.by_workers([*registers, *fetches(done), *work]))
            if not self._parts:
                return [loop]
            along, across = unflattened(builders.THREAD, [self._cells(crew.points).width, crew.workers])
            point, lane = (across, along) if self._is_along_rounds else (along, across)
            return [*self._parts.declarations(), loop, *self._parts.joined(crew, point, lane, self._is_active)]
        body = [
            *crew.by_workers([*work, *fetches(builders.plus(done, self._strip))]),
            builders.barrier(),
            self._folding(),
        ]
        if self._half:
            body.insert(0, ir.Declare(self._half, builders.remainder(builders.quotient(done, self._strip), 2)))
        if fold.results:
            stores = [*fold.indices, *(build.assign(place, builders.value(name)) for name, place in fold.results)]
            body += [
                builders.barrier(),
                *crew.by_workers([self._for_cells(crew.points, builders.temporary("cell"), done, stores)]),
            ]
        return [
            *self._tiles.values(),
            *registers,
            *crew.by_workers(fetches(builders.value(0))),
            self._over_strips(body),
        ]

    def _with_all_terms(self, statements: list[ir.Stmt]) -> list[ir.Stmt]:
        """Stores the terms that only some rounds have in every round, so that the owner can read them all ahead."""
        own = {term: replace(term, name=f"{term.name}Value") for term in self._guarded_terms}
        values: dict[Variable, ir.Expr] = {term: builders.value(local) for term, local in own.items()}
        return [
            *(ir.Declare(local, build.zero(local.type)) for local in own.values()),
            *(builders.substituted(statement, values) for statement in statements),
            *(build.assign(builders.value(term), value) for term, value in values.items()),
        ]

    def _cells(self, points: int) -> Cells:
        crew = self._crew
        if not points:
            return Cells([self._strip], crew.workers)
        if not self._is_along_rounds:
            return Cells([points, self._strip], crew.workers, width=points)
        # A worker that gathers must stay with one point. Any other has as few as it can, and so as few addresses.
        width = crew.lanes if self._parts else max(crew.lanes, min(WARP_SIZE, self._strip))
        return Cells([self._strip, points], crew.workers, width=width)

    def _tile(self, variable: Variable) -> ir.Declare:
        # The padding keeps the owners, who each read along a row, out of each other's banks.
        padded = self._strip + max(16 // layout_of(variable.type).size, 1)
        extents = [self._strip] if variable in self._shared_by_all else [self._crew.points, padded]
        return builders.array(
            f"{variable.name}s", variable.type, ir.Space.SHARED, [2, *extents] if self._half else extents, 16
        )

    def _in_tiles(self, point: ir.Expr, step: ir.Expr) -> dict[Variable, ir.Expr]:
        half = [self._half] if self._half else []
        return {
            name: builders.element(tile, *half, *([step] if name in self._shared_by_all else [point, step]))
            for name, tile in self._tiles.items()
        }

    def _counter(self, round: ir.Expr) -> ir.Stmt:
        loop = self._fold.loop
        distance = builders.times(build.convert(round, loop.counter.type), self._symbolic.closed(loop.step, {}))
        return ir.Declare(loop.counter, builders.plus(self._start, distance))

    def _over_strips(self, body: Sequence[ir.Stmt]) -> ir.Stmt:
        first, step = builders.value(0), builders.value(self._strip)
        if self._crew.grid_height:
            first = builders.times(ir.Position(INT32, Register.BLOCK_INDEX, 1), self._strip)
            step = builders.times(self._crew.grid_height, self._strip)
        loop = builders.loop(self._done, first, self._rounds, step, body)
        assert loop.condition
        # Points differ in their rounds, so the block votes on going on. That is a barrier too.
        return loop if self._is_common else replace(loop, condition=build.intrinsic("barrier_or", loop.condition))

    def _for_cells(self, points: int, cell: Variable, done: ir.Expr, statements: Sequence[ir.Stmt]) -> ir.Stmt:
        """With 0 `points`, there is one cell for each round, which all points share."""
        crew, point, step = self._crew, builders.temporary("point"), builders.temporary("step")
        places, tests = place_of_cell(self._cells(points), cell)
        places = [builders.value(0), *places] if not points else places[::-1] if self._is_along_rounds else places
        round, source = builders.plus(done, step), builders.value(point)
        is_real = [builders.less(round, self._rounds)]
        is_real += (
            [builders.less(builders.plus(crew.first, point), crew.count)] if points > 1 and self._is_common else []
        )
        if (once := self._unrepeatable(statements)) is not None:
            # A cell beyond an end may as well repeat the last one. Then only these statements need a test.
            round = builders.smaller(round, builders.plus(self._rounds, -1))
            last = builders.plus(builders.arithmetic(Op.SUBTRACT, crew.count, crew.first), -1)
            source = builders.smaller(point, last) if points > 1 else source
            statements = [
                ir.If(builders.all_of(is_real), builders.block([part])) if part in once else part for part in statements
            ]
        else:
            tests += is_real
        values = {name: builders.element(array, source) for name, array in self.inputs.items()}
        values |= self._in_tiles(builders.value(point), builders.value(step)) | {self._round: round}
        code = crew.for_point(source, [self._counter(round), *statements], values)
        guarded = builders.guarded([builders.substituted(test, values) for test in tests], code.statements)
        return for_cells(
            cell, self._cells(points).count, [ir.Declare(point, places[0]), ir.Declare(step, places[1]), *guarded]
        )

    def _unrepeatable(self, statements: Sequence[ir.Stmt]) -> list[ir.Stmt] | None:
        """The stores and sums, if the rest of a cell may run again for the same round."""
        written = self._symbolic.subject.written
        stores = [statement for statement in statements if written.intersection(used_names(statement))]
        if not self._is_common or self._reads_written or not all(map(self._only_stores, stores)):
            return None
        if not self._parts:
            return stores
        # Along a row, a test costs less than the address of a repeated cell.
        sums = None if self._is_along_rounds else self._parts.sums_among(statements)
        return None if sums is None else stores + sums

    def _only_stores(self, statement: ir.Stmt) -> bool:
        """Whether it stores a value that it works out from the arrays that nothing writes."""
        match statement:
            case ir.Evaluate(ir.Assign(_, ir.Element(_, _, indices), value)):
                parts, subject = (
                    builders.block([ir.Evaluate(part) for part in (*indices, value)]),
                    self._symbolic.subject,
                )
                return subject.is_pure(parts) and subject.written.isdisjoint(used_names(parts))
        return False

    def _folding(self) -> ir.Stmt:
        crew, strip = self._crew, self._strip
        left = builders.smaller(strip, builders.arithmetic(Op.SUBTRACT, self._rounds, self._done))
        size = sum(instructions(node, self._symbolic.subject) for node in walk(builders.block(self._fold.serial)))
        code = self._fold_loop(left, min(_FOLD_UNROLL if size < _LIGHT_FOLD else 8, max(strip // 4, 1)))
        if size < _LIGHT_FOLD and strip >= _LONG_STRIP:
            # With no branch in its way, the compiler reads the terms far enough ahead to hide the wait for them.
            is_whole = build.binary(Op.LESS_EQUAL, builders.plus(self._done, strip), self._rounds)
            code = builders.choice(is_whole, [self._fold_loop(builders.value(strip), 0)], [code])
        return ir.If(builders.value(self._is_active), crew.for_point(crew.own_point, [code]))

    def _fold_loop(self, steps: ir.Expr, unroll: int) -> ir.Stmt:
        step = builders.temporary("step")
        ahead = {term: replace(term) for term in self._guarded_terms}
        reads = [ir.Declare(local, builders.value(term)) for term, local in ahead.items()]
        serial = builders.block(self._fold.serial)
        work = builders.substituted(serial, {term: builders.value(ahead[term]) for term in ahead})
        body = [self._counter(builders.plus(self._done, step)), *reads, *work.statements]
        loop = builders.loop(step, 0, steps, 1, body, unroll)
        return copy_of(builders.substituted(loop, self._in_tiles(self._crew.own_point, builders.value(step))), {})
