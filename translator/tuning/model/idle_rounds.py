"""Makes all points run a loop equally long, idling where they have nothing to do, so that a block can share tiles.

for (k = 0; k <= y; k++) work;       ->    for (k = 0; k < yCount; k++) if (k <= y) work;

for (k = 0; k < n; k++)                    bool goesOn = true;
{ if (a[y, k] < 0) break; work; }    ->    for (k = 0; k < n; k++)
                                               if (goesOn) { if (a[y, k] < 0) goesOn = false; else work; }
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.loops import CountedLoop, Loop, counted_loop
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.types import BOOL
from translator.ir.walk import rewrite, walk
from translator.tuning import builders
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.model.writing import code_of
from translator.tuning.normalise.exits import without_exits

_LONGEST_WITH_BREAK = 64
"""Nothing tells how early the points stop, so only a short loop may be run to its end."""


def with_idle_rounds(original: Space) -> Space:
    space = original.copy()
    space.rewrite(_without_breaks)
    space.rewrite(_without_triangles)
    space.useful_share = 0.5 if len(space.axes) > 1 else 0.75
    space.changes = [*space.changes, "all points run equally many rounds, and skip those that are not theirs"]
    return space


def _without_breaks(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """Only for the loops that are in no other."""
    result: list[ir.Stmt] = []
    for statement in body:
        result += (isinstance(statement, ir.For) and _with_flag(symbolic, statement)) or [statement]
    return result


def _with_flag(symbolic: Symbolic, loop: ir.For) -> list[ir.Stmt] | None:
    nodes = list(walk(loop.body))
    is_simple = not any(isinstance(node, Loop | ir.Switch | ir.Continue) for node in nodes)
    # A search does its work as it stops, and may stop at once. A padded row stops at a marker, with nothing to do.
    stops = [node for node in nodes if isinstance(node, ir.Block) and ir.Break() in node.statements]
    if not is_simple or not stops or any(len(stop.statements) > 1 for stop in stops):
        return None
    flag = builders.temporary("goesOn", BOOL)
    stop = build.assign(builders.value(flag), build.literal(False, BOOL))
    rounds = without_exits(loop.body.statements, ir.Break, lambda _: [stop])
    new = replace(loop, body=builders.block(builders.guarded([builders.value(flag)], rounds)))
    counted = counted_loop(new)
    if not counted or (count := symbolic.common_rounds(counted)) is None:
        return None
    symbolic.conditions += terms.at_most(count.as_term(), _LONGEST_WITH_BREAK)
    return [ir.Declare(flag, build.literal(True, BOOL)), new]


def _without_triangles(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    def change(node: ir.Node) -> ir.Node:
        loop = counted_loop(node)
        return (loop and constant_value(loop.step) == 1 and _squared(symbolic, loop)) or node

    return list(rewrite(builders.block(body), change).statements)


def _squared(symbolic: Symbolic, loop: CountedLoop) -> ir.For | None:
    """None unless the loop starts or ends at the point's own place."""
    start, bound = symbolic.peek(loop.start), symbolic.peek(loop.bound)
    if start is None or bound is None or not (start.unknowns or bound.unknowns):
        return None
    for end in (start, bound):
        if any(atom not in symbolic.axes or end.coefficient(atom).constant not in (1, -1) for atom in end.unknowns):
            return None
    needs: list[plan.Condition] = []
    first, last = symbolic.extreme(start, False, needs), symbolic.extreme(bound, True, needs)
    if first is None or last is None:
        return None
    last += int(loop.is_inclusive)
    symbolic.span(loop)  # From here on, the variant relies on the readings of both ends.
    symbolic.conditions += needs + terms.at_most(0, first.as_term()) + terms.at_most(last.as_term(), MOST_POINTS)
    assert loop.loop.condition
    has_begun = build.binary(Op.GREATER_EQUAL, builders.value(loop.counter), loop.start)
    tests = [test for test, end in ((has_begun, start), (loop.loop.condition, bound)) if end.unknowns]
    low, high = (code_of(end, symbolic.subject.kernel, loop.counter.type) for end in (first, last))
    return builders.loop(loop.counter, low, high, 1, builders.guarded(tests, loop.loop.body.statements))
