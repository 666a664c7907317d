"""Writes a team's loop that only gathers, with several points in each worker. They share a round's loads and addresses.

    for (k = 0; k < n; k++)             for this worker's share of the rounds:
        sum += a[k, x];           ->        load a[k, x0] to a[k, x0 + 3], in one access if they are packed
                                            for each slot: sumPart[slot] += aTile[slot];

The loop writes no array, so a slot beyond the last point may as well repeat a real one. Nobody reads its part.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import build, plan
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import holds_references
from translator.ir.walk import map_children
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.code import changed_by, used_names
from translator.tuning.model.folds import Fold
from translator.tuning.model.speculation import speculated
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.writing import code_of
from translator.tuning.rewrite.crew import Crew
from translator.tuning.rewrite.fetching import Passes
from translator.tuning.rewrite.packing import Packing
from translator.tuning.rewrite.parts import Parts
from translator.tuning.rewrite.slots import Registers, Slots, for_each


class TiledLoop:
    """All points run the same rounds. `inputs` are the owners' variables, each with the array that passes it on."""

    def __init__(self, crew: Crew, fold: Fold, inputs: Mapping[Variable, ir.Declare]) -> None:
        assert fold.gathering
        self._crew, self._fold, self._inputs = crew, fold, inputs
        self._round = builders.temporary("round")
        self._rounds = cast(Polynomial, crew.symbolic.common_rounds(fold.loop))
        self._parts = Parts(crew.symbolic, fold.gathering, self._round)
        run = crew.schedule.run
        across = crew.points // run
        column, self._lane = builders.remainder(builders.THREAD, across), builders.quotient(builders.THREAD, across)
        if crew.schedule.is_packed:
            self._slots = Slots(crew.axis, run, run)
            self._place = builders.plus(builders.times(column, run), self._slots.slot)
            own = builders.plus(crew.first, builders.times(column, run))
            self._slots.first.name = f"{crew.axis.name}First"
            self._first = builders.smaller(own, builders.plus(crew.count, -run))
        else:
            self._slots = Slots(builders.temporary("point"), run, spacing=across)
            self._place, self._first = builders.value(self._slots.variable), column

    def statements(self, is_active: Variable) -> list[ir.Stmt]:
        crew, slots = self._crew, self._slots
        starts = {part.variable: part.value for part in self._parts.declarations() if part.value}
        place = builders.arithmetic(Op.SUBTRACT, crew.axis, crew.first)
        starts |= {name: builders.element(array, place) for name, array in self._inputs.items()}
        names = {name: f"{name.name}Tile" if name in self._inputs else name.name for name in starts}
        registers = {name: Registers(names[name], name.type, [slots]) for name in starts}
        values = {name: each.at() for name, each in registers.items()}
        setting = [
            build.assign(values[name], start) for name, start in starts.items() if start != build.zero(name.type)
        ]

        def for_slots(statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
            return self._for_each(builders.substituted(builders.block(statements), values).statements)

        return [
            ir.Declare(slots.first, self._first),
            *(each.declaration for each in registers.values()),
            *self._for_each(setting),
            *self._loops(values),
            *self._parts.joined(crew, self._place, self._lane, is_active, for_slots),
        ]

    def _for_each(self, statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        crew, body = self._crew, list(statements)
        if not crew.schedule.is_packed:
            point = builders.smaller(builders.plus(crew.first, self._place), builders.plus(crew.count, -1))
            body.insert(0, ir.Declare(crew.axis, point))
        return list(copy_of(builders.block(for_each([self._slots], body)), {}).statements)

    def _loops(self, values: Mapping[Variable, ir.Expr]) -> list[ir.Stmt]:
        """Over whole strips, whose loads are issued together, and then over the rounds that are left."""
        crew, symbolic = self._crew, self._crew.symbolic
        end, cells = code_of(self._rounds, symbolic.subject.kernel), crew.schedule.strip // crew.lanes
        own = self._parts.gathered(self._fold.parallel)
        if cells == 1:
            common, rest = self._with_common_loads(own)
            each_round = [self._counter(), *common, *self._for_each(self._code(rest, values))]
            return [builders.loop(self._round, self._lane, end, crew.lanes, each_round)]
        body = [self._counter(), *self._code(own, values)]
        strip = Slots(self._round, cells, spacing=crew.lanes)
        whole = self._packed(body, strip) if crew.schedule.is_packed else self._fetched(body, strip)
        advance = ir.Evaluate(builders.advance(strip.first, crew.schedule.strip))
        left_over = builders.loop(self._round, strip.first, end, crew.lanes, self._for_each(body), unroll=2)
        return [
            ir.Declare(strip.first, self._lane),
            ir.While(builders.less(strip.at(cells - 1), end), copy_of(builders.block([*whole, advance]), {})),
            left_over,
        ]

    def _counter(self) -> ir.Stmt:
        loop = self._fold.loop
        start = self._crew.symbolic.closed(loop.start, {})
        return ir.Declare(loop.counter, builders.plus(start, build.convert(builders.value(self._round), start.type)))

    def _code(self, statements: Sequence[ir.Stmt], values: Mapping[Variable, ir.Expr]) -> Sequence[ir.Stmt]:
        """For one point, with the indices that it needs."""
        indices = self._crew.symbolic.declarations_for(statements, self._crew.repeatable)
        return builders.substituted(builders.block([*indices, *statements]), values).statements

    def _with_common_loads(self, statements: Sequence[ir.Stmt]) -> tuple[list[ir.Stmt], Sequence[ir.Stmt]]:
        """The loads that all points have in common, done once and whatever their guards say, and the rest."""
        symbolic, loads = self._crew.symbolic, dict[ir.Expr, Variable]()
        known = {self._fold.loop.counter, *symbolic.parameters}

        def visit(node: ir.Node) -> ir.Node:
            needs: list[plan.Condition] = []
            is_load = isinstance(node, ir.Element) and not holds_references(node.type)
            load = speculated(symbolic, cast(ir.Expr, node), {}, needs) if is_load else None
            if load is None or not known.issuperset(names := used_names(load)) or not names:
                return map_children(node, visit)
            symbolic.conditions += needs
            return builders.value(loads.setdefault(load, builders.temporary(f"{names[0].name}Value", load.type)))

        rest = map_children(builders.block(statements), visit).statements
        return [ir.Declare(variable, load) for load, variable in loads.items()], rest

    def _packed(self, body: Sequence[ir.Stmt], strip: Slots) -> list[ir.Stmt]:
        """Here the round counts as one more axis."""
        outer = self._crew.symbolic
        symbolic = Symbolic(outer.subject, body, {**outer.limits, self._round: [self._rounds]})
        packing = Packing(symbolic, body, [self._slots, strip], frozenset(), self._slots.size)
        if not any(window.along for window in packing.windows):
            raise Inapplicable("its loop is not certain to load neighbours")
        statements = packing.statements()
        outer.conditions += [each for window in packing.windows for each in window.conditions] + symbolic.conditions
        return statements

    def _fetched(self, body: Sequence[ir.Stmt], strip: Slots) -> list[ir.Stmt]:
        symbolic = Symbolic(self._crew.symbolic.subject, body, self._crew.symbolic.limits)
        passes = Passes(symbolic, body, strip.size * self._slots.size, carried=changed_by(builders.block(body)))
        cell = ir.Declare(passes.cell, builders.plus(builders.times(strip.slot, self._slots.size), self._slots.slot))
        both = [for_each([strip], self._for_each([cell, *part])) for part in (passes.fetch, passes.work)]
        return [*passes.registers, *(copy_of(loop, {}) for part in both for loop in part)]
