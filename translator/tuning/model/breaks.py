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

from translator.analysis.loops import counted_loop
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_remark
from translator.ir.symbols import Variable
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.code import is_index_arithmetic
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
            if new is not block and _is_the_same(trial, guarded):
                block = new
                symbolic.conditions += trial.conditions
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


def _is_the_same(symbolic: Symbolic, guarded: _Guarded) -> bool:
    """It must also add few rounds: the loop has one length for all points, and the test fails only for the last."""
    loop, margin = counted_loop(guarded.loop), symbolic.margin(guarded.test)
    span = symbolic.span(loop) if loop else None
    if not loop or margin is None or span is None or span.unknowns or not margin.is_linear:
        return False
    step, start = symbolic.of(loop.step), symbolic.of(loop.start)
    if step is None or step.constant != 1 or start is None or loop.is_inclusive:
        return False
    inner = {node.variable for node in walk(loop.loop.body) if isinstance(node, ir.Declare)}
    is_falling = (margin.coefficient(loop.counter).constant or 0) < 0 and not any(
        isinstance(atom, Variable) and atom in inner for atom in margin.unknowns
    )
    first = margin.substitute(loop.counter, start)
    is_far_edge = {first.coefficient(axis).sign for axis in symbolic.axes if axis in first.atoms} == {-1}
    needs = [symbolic.without_overflow(each) for each in guarded.ahead]
    symbolic.conditions += [need for part in needs for need in part or ()]
    is_harmless = None not in needs and all(is_index_arithmetic(symbolic, each) for each in guarded.ahead)
    return is_falling and is_far_edge and is_harmless
