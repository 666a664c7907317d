"""Lets each worker gather its own part of a loop's results, and the owner put the parts together.

    for (j = 0; j < n; j++)          each worker:  sumPart = 0; for its own rounds: sumPart += a[row, j];
        sum += a[row, j];      ->                  sumParts[point][lane] = sumPart; wait for the block
                                     the owner:    for each lane: sum += sumParts[point][lane];

`model/gathering.py` says for which loops the result is the same.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import INT32, Scalar
from translator.ir.walk import map_children, walk
from translator.tuning import builders
from translator.tuning.model.code import changed_by
from translator.tuning.model.gathering import Contest, Gathering, is_tested
from translator.tuning.model.speculation import speculated, with_safe_abs
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.normalise.updates import ORDERINGS
from translator.tuning.rewrite.crew import Crew

_OPERATORS = {"add": Op.ADD, "or": Op.OR, "xor": Op.XOR}
_NO_ROUND = -1


class Parts:
    """`round` is the variable in which a cell has the number of its round."""

    def __init__(self, symbolic: Symbolic, gathering: Gathering, round: Variable) -> None:
        self._symbolic, self._gathering, self._round = symbolic, gathering, round
        self._winners = {each.best: builders.temporary(f"{each.best.name}Round") for each in gathering.contests}
        """For each contest, the round that leads it. Of equally good values, it decides which came first."""
        self._parts = {
            name: builders.temporary(f"{name.name}Part", name.type)
            for name in (*gathering.variables, *self._winners.values())
        }

    def sums_among(self, statements: Sequence[ir.Stmt]) -> list[ir.Stmt] | None:
        """The statements of the gathered code that must not run twice for one round.

        None if one of them cannot be skipped alone, because it also sets a variable for later statements.
        """
        totals = self._gathering.totals
        sums = {self._parts[name] for name in totals if totals[name][0].operation in ("add", "xor")}
        found = [statement for statement in statements if sums & changed_by(statement)]
        inner = {node.variable for node in walk(builders.block(found)) if isinstance(node, ir.Declare)}
        return found if changed_by(builders.block(found)) <= {*self._parts.values(), *inner} else None

    def declarations(self) -> list[ir.Declare]:
        starts = {name: _neutral(name, updates[0].operation) for name, updates in self._gathering.totals.items()}
        for contest in self._gathering.contests:
            starts[contest.best] = _neutral(contest.best, ORDERINGS[contest.op])
            starts[self._winners[contest.best]] = builders.value(_NO_ROUND)
        return [ir.Declare(part, starts.get(name) or build.zero(name.type)) for name, part in self._parts.items()]

    def gathered(self, statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        """A round's code, made to gather into the worker's parts."""
        changes: dict[int, ir.Node] = {
            id(update.statement): _wrapping(update.statement)
            for updates in self._gathering.totals.values()
            for update in updates
        }
        for contest in self._gathering.contests:
            note = build.assign(builders.value(self._winners[contest.best]), builders.value(self._round))
            prizes = self._early(contest.statement.then, contest.statement.condition)
            then = builders.block([*cast(ir.Block, prizes).statements, note])
            changes[id(contest.statement)] = replace(contest.statement, then=then)
        parts: dict[Variable, ir.Expr] = {name: builders.value(part) for name, part in self._parts.items()}
        return list(builders.substituted(builders.replaced(builders.block(statements), changes), parts).statements)

    def _early(self, code: ir.Node, test: ir.Expr) -> ir.Node:
        """Code that may run in a round in which the source's does not."""
        if is_tested(code, test):
            return code
        if isinstance(code, ir.Element):
            return cast(ir.Expr, speculated(self._symbolic, code, {}, self._symbolic.conditions))
        new = map_children(code, lambda part: self._early(part, test))
        return replace(new, wraps=True) if isinstance(new, ir.Binary | ir.Unary | ir.Convert) else with_safe_abs(new)

    def joined(
        self,
        crew: Crew,
        point: ir.Expr,
        lane: ir.Expr,
        is_active: Variable,
        for_slots: Callable[[Sequence[ir.Stmt]], list[ir.Stmt]] = list,
    ) -> list[ir.Stmt]:
        """The code after the loop. A worker has gathered for its `point`, as one `lane` of those that did.

        If it has several points, `for_slots` repeats code for each.
        """
        # The padding keeps the owners, who each read along a row, out of each other's banks.
        extents = [crew.points, crew.lanes + 1]
        shared = {
            name: builders.array(f"{name.name}Parts", name.type, ir.Space.SHARED, extents) for name in self._parts
        }
        stores = [
            build.assign(builders.element(shared[name], point, lane), builders.value(part))
            for name, part in self._parts.items()
        ]
        other = builders.temporary("lane")
        theirs = {name: builders.element(array, crew.own_point, other) for name, array in shared.items()}
        steps = [
            _combined(name, updates[0].operation, theirs[name]) for name, updates in self._gathering.totals.items()
        ]
        steps += [self._challenge(contest, theirs) for contest in self._gathering.contests]
        leaders = [ir.Declare(winner, builders.value(_NO_ROUND)) for winner in self._winners.values()]
        joining = builders.block([*leaders, builders.loop(other, 0, crew.lanes, 1, steps, unroll=8)])
        return [
            *shared.values(),
            *crew.by_workers(for_slots(stores)),
            builders.barrier(),
            ir.If(builders.value(is_active), joining),
        ]

    def _challenge(self, contest: Contest, theirs: dict[Variable, ir.Expr]) -> ir.Stmt:
        best, winner = contest.best, self._winners[contest.best]
        better = Op.GREATER if ORDERINGS[contest.op] == "max" else Op.LESS
        is_better = build.binary(better, _promoted(theirs[best]), _promoted(builders.value(best)))
        is_equal = build.binary(Op.EQUAL, _promoted(theirs[best]), _promoted(builders.value(best)))
        # With `>` the earliest of equal values stays, and with `>=` the latest.
        wins_tie = build.binary(Op.LESS if contest.op is better else Op.GREATER, theirs[winner], builders.value(winner))
        taking = [build.assign(builders.value(name), theirs[name]) for name in (best, *contest.prizes, winner)]
        return ir.If(build.binary(Op.OR_ELSE, is_better, builders.all_of([is_equal, wins_tie])), builders.block(taking))


def _promoted(value: ir.Expr) -> ir.Expr:
    return build.convert(value, INT32) if cast(Scalar, value.type).bits < INT32.bits else value


def _neutral(total: Variable, operation: str) -> ir.Expr:
    """The value that the operation passes over."""
    type = cast(Scalar, total.type)
    if operation in _OPERATORS:
        return build.zero(type)
    if operation in ("fmin", "fmax"):
        return build.literal(math.nan, type)
    lowest, highest = (-math.inf, math.inf) if type.is_float else (type.minimum, type.maximum)
    return build.literal(lowest if operation.startswith("max") else highest, type)


def _combined(total: Variable, operation: str, part: ir.Expr) -> ir.Stmt:
    type, own = cast(Scalar, total.type), builders.value(total)
    if operation in _OPERATORS:
        return ir.Evaluate(ir.Update(type, own, _OPERATORS[operation], part, type))
    return build.assign(own, build.intrinsic(operation, own, part))


def _wrapping(update: ir.Node) -> ir.Node:
    """A part of a sum may overflow where the whole does not, unless each step is a constant."""
    match update:
        case ir.Evaluate(ir.Update() as step) if constant_value(step.value) is None:
            return replace(update, expression=replace(step, wraps=True))
        case ir.Evaluate(ir.Assign(_, _, ir.Binary() as total) as store):
            return replace(update, expression=replace(store, value=replace(total, wraps=True)))
    return update
