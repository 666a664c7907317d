"""Turns a loop's early end at the edge of the data into a guard, so that all points run the same rounds.

    for (k = 0; k < chunk; k++)                      for (k = 0; k < chunk; k++)
    {                                                {
        int i = id * chunk + k;              ->          int i = id * chunk + k;
        if (i >= n) break;                               if (i < n) work;
        work;                                        }
    }

A test that has failed must keep failing as the counter rises. One half of `i < end && i < n` is such a test too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from translator.analysis.loops import CountedLoop, counted_loop
from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import is_remark
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.code import is_index_arithmetic
from translator.tuning.model.loop_forms import FEW_IDLE_ROUNDS
from translator.tuning.model.symbolic import Symbolic


class _Guarded(NamedTuple):
    loop: ir.For
    test: ir.Expr
    ahead: list[ir.Expr]
    """What the loop now evaluates in rounds in which the source may not."""


def without_edge_breaks(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    block = builders.block(body)
    for loop in [node for node in symbolic.nodes if isinstance(node, ir.For)]:
        for guarded in _guarded_forms(loop):
            new = builders.replaced(block, {id(loop): guarded.loop})
            trial = Symbolic(symbolic.subject, new.statements, symbolic.limits)
            if new is not block and (needs := _needs_of(trial, guarded)) is not None:
                block = new
                symbolic.conditions += needs
                break
    return list(block.statements)


def _guarded_forms(loop: ir.For) -> Iterator[_Guarded]:
    statements = [statement for statement in loop.body.statements if not is_remark(statement)]
    if isinstance(both := loop.condition, ir.Binary) and both.op is Op.AND_THEN:
        for kept, test in ((both.left, both.right), (both.right, both.left)):
            body = builders.block(builders.guarded([test], loop.body.statements))
            yield _Guarded(replace(loop, condition=kept, body=body), test, [kept, test])
    ahead = []
    for at, statement in enumerate(statements):
        match statement:
            case ir.Declare(_, ir.Expr() as value):
                ahead.append(value)
                continue
            case ir.If(condition, ir.Block((ir.Break(),)), None):
                test = builders.opposite(condition)
                body = builders.block([*statements[:at], *builders.guarded([test], statements[at + 1 :])])
                yield _Guarded(replace(loop, body=body), test, [*ahead, test])
        return


def _needs_of(symbolic: Symbolic, guarded: _Guarded) -> list[plan.Condition] | None:
    """The conditions under which the guarded loop does just what the source's does, in not many more rounds."""
    loop, margin = counted_loop(guarded.loop), symbolic.margin(guarded.test)
    if not loop or margin is None or not _keeps_failing(loop, margin):
        return None
    harmless = [symbolic.without_overflow(each) for each in guarded.ahead if is_index_arithmetic(symbolic, each)]
    parts = [*harmless, _with_few_idle_rounds(symbolic, loop, margin)]
    if len(harmless) < len(guarded.ahead) or None in parts:
        return None
    return symbolic.conditions + [need for part in parts for need in part or ()]


def _keeps_failing(loop: CountedLoop, margin: Polynomial) -> bool:
    inner = {node.variable for node in walk(loop.loop.body) if isinstance(node, ir.Declare)}
    is_falling = margin.is_linear and margin.coefficient(loop.counter).sign < 0
    return is_falling and constant_value(loop.step) == 1 and not loop.is_inclusive and inner.isdisjoint(margin.atoms)


def _with_few_idle_rounds(symbolic: Symbolic, loop: CountedLoop, margin: Polynomial) -> list[plan.Condition] | None:
    """The point that goes on longest must run nearly all rounds. A limit far beyond the data stands for "no limit"."""
    span, start = symbolic.span(loop), symbolic.of(loop.start)
    if span is None or span.unknowns or start is None:
        return None
    first = margin.substitute(loop.counter, start)
    needs: list[plan.Condition] = []
    most = symbolic.extreme(first, True, needs)
    signs = {first.coefficient(axis).sign for axis in symbolic.axes if axis in first.atoms}
    if most is None or signs not in ({-1}, {1}):
        return None
    fall = margin.coefficient(loop.counter) * -1
    needs += terms.at_most(1, fall.as_term())
    return needs + terms.at_most(((span - FEW_IDLE_ROUNDS) * fall).as_term(), most.as_term())
