"""Finds the loops whose results can be gathered in parts, by several threads, and still come out exactly the same.

    energy += sample * sample;                        a total of integers
    if (a[j] > top) { top = a[j]; at = j; }           a contest, which the earliest of the best rounds wins

A sum of floats is neither, since its rounding depends on the order.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import cast

from translator.analysis.intervals import MIRRORED
from translator.analysis.operands import uses_in
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_remark
from translator.ir.symbols import Variable
from translator.ir.types import BOOL, FLOAT16, EnumType, Scalar
from translator.ir.walk import children, walk
from translator.tuning import builders
from translator.tuning.model.code import deciding_parts
from translator.tuning.model.speculation import speculated
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.variation import cannot_fault
from translator.tuning.normalise.updates import ORDERINGS, Update, exact_value, updates_of


@dataclass
class Contest:
    """`if (value op best) { best = value; ... }`, where the other assignments give the `prizes` their values."""

    statement: ir.If
    best: Variable
    op: Op
    prizes: list[Variable]


@dataclass
class Gathering:
    totals: dict[Variable, list[Update]] = field(default_factory=dict)
    """The updates of one total all have the same operation."""
    contests: list[Contest] = field(default_factory=list)

    @property
    def variables(self) -> list[Variable]:
        return [*self.totals, *(name for contest in self.contests for name in (contest.best, *contest.prizes))]


def gathering_of(symbolic: Symbolic, body: ir.Block, carried: set[Variable]) -> Gathering | None:
    """None unless each of the variables that pass from round to round is a total, or belongs to a contest."""
    if not all(isinstance(name.type, Scalar) for name in carried):
        return None
    found, uses = Gathering(), uses_in(body)
    for name in [name for name in uses if name in carried]:
        updates = updates_of(symbolic.subject, body, name)
        # Nothing may see a running value, so its own updates must be its only uses.
        own = sum((uses_in(update.statement) for update in updates), Counter[Variable]())
        if _is_number(name) and own[name] == uses[name] and len({update.operation for update in updates}) == 1:
            found.totals[name] = updates
    for node in walk(body):
        contest = _contest_in(symbolic, node, carried)
        is_unseen = contest and uses[contest.best] == 2 and all(uses[prize] == 1 for prize in contest.prizes)
        if contest and is_unseen and contest.best not in found.totals:
            found.contests.append(contest)
    return found if set(found.variables) == carried else None


def _contest_in(symbolic: Symbolic, node: ir.Node, carried: set[Variable]) -> Contest | None:
    match node:
        case ir.If(ir.Binary(_, op, left, right) as test, then, None) if op in ORDERINGS and symbolic.subject.is_pure(
            test
        ):
            values = _assigned(then, carried)
        case _:
            return None
    if not values or not all(_is_harmless(symbolic, value, test) for value in values.values()):
        return None
    sides = exact_value(left), exact_value(right)
    for best, value in values.items():
        pair = exact_value(value), builders.value(best)
        if sides in (pair, pair[::-1]) and _is_number(best):
            prizes = [name for name in values if name is not best]
            return Contest(node, best, op if sides == pair else MIRRORED[op], prizes)
    return None


def _is_harmless(symbolic: Symbolic, value: ir.Node, test: ir.Expr) -> bool:
    """A worker's best so far need not be the loop's, so it works out prizes where the source does not."""
    if is_tested(value, test):
        return True
    if isinstance(value, ir.Element):
        return speculated(symbolic, value, {}, []) is not None
    is_safe = cannot_fault(value, symbolic.subject) and symbolic.subject.is_pure(value)
    return is_safe and all(_is_harmless(symbolic, part, test) for part in children(value))


def is_tested(value: ir.Node, test: ir.Expr) -> bool:
    """Whether the contest's test is certain to have worked it out already."""
    return value == test or (
        not deciding_parts(test) and any(is_tested(value, cast(ir.Expr, part)) for part in children(test))
    )


def _is_number(variable: Variable) -> bool:
    type = variable.type
    return isinstance(type, Scalar) and not isinstance(type, EnumType) and type not in (BOOL, FLOAT16)


def _assigned(block: ir.Block, carried: set[Variable]) -> dict[Variable, ir.Expr] | None:
    """The new values, if the block only assigns to carried variables."""
    values = {}
    for statement in block.statements:
        match statement:
            case ir.Evaluate(ir.Assign(_, ir.Name(_, name), value)) if name in carried:
                values[name] = value
            case _ if not is_remark(statement):
                return None
    return values
