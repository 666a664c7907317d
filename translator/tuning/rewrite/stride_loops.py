"""Counts the rounds of a grid-stride loop ahead, so that the compiler can unroll it and issue its loads first.

for (i = start; i < n; i += stride)    ->    rounds = start < n ? (n - start - 1) / stride + 1 : 0;
    sum += data[i];                          for (round = 0; round < rounds; round++, i += stride) ...

Each thread keeps its own rounds in their order, so this suits loops that carry a sum, and kernels with barriers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.loops import CountedLoop
from translator.analysis.operands import has_effect
from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.walk import map_children, walk
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.normalise.for_loops import with_for_loops
from translator.tuning.normalise.running_indices import with_single_steps
from translator.tuning.subject import Subject

UNROLL = 8
UNROLLED = f"its strided loops are counted ahead and unrolled {UNROLL} times"
_FEWEST_ROUNDS = 4
"""With fewer, counting them costs more than it saves."""
_LARGEST_BODY = 80


def with_unrolled_strides(
    subject: Subject, body: ir.Block, axes: Sequence[Variable] = ()
) -> tuple[ir.Block, list[plan.Condition]] | None:
    """With the conditions under which that pays. None if no loop gains by it."""
    body = with_for_loops(with_single_steps(body))
    symbolic = Symbolic(subject, body.statements, {axis: [Polynomial.of(MOST_POINTS)] for axis in axes})
    chosen = {id(loop.loop): loop for loop in symbolic.loops.values() if _gains(symbolic, loop)}

    def visit(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Block):
            return map_children(node, visit)
        parts = [_counted(chosen[id(old)]) if id(old) in chosen else [visit(old)] for old in node.statements]
        return replace(node, statements=tuple(new for part in parts for new in part if isinstance(new, ir.Stmt)))

    result = visit(body)
    assert isinstance(result, ir.Block)
    if not chosen:
        return None
    conditions: list[plan.Condition] = []
    for loop in chosen.values():
        bound, step = symbolic.peek(loop.bound), symbolic.peek(loop.step)
        if bound and step and not bound.unknowns:
            conditions += terms.threshold((step * _FEWEST_ROUNDS).as_term(), bound.as_term())
    return builders.block(without_dead_code(subject, result.statements)), conditions


def _gains(symbolic: Symbolic, loop: CountedLoop) -> bool:
    step = symbolic.peek(loop.step)
    if not step or step.unknowns or not any(isinstance(atom, plan.BlockSize | plan.GridSize) for atom in step.atoms):
        return False
    is_countable = symbolic.ranges.of(loop.start).low >= 0 and symbolic.ranges.of(loop.step).low > 0
    is_fixed = symbolic.is_fixed(loop.bound) and symbolic.subject.is_pure(loop.start)
    if not is_countable or not is_fixed or loop.bound.type is not loop.counter.type or loop.loop.unroll is not None:
        return False
    if any(isinstance(node, ir.Name) and node.variable is loop.counter for node in walk(loop.bound)):
        return False
    nodes = list(walk(loop.loop.body))
    is_straight = not any(
        isinstance(node, ir.For | ir.While | ir.DoWhile) or has_effect(node, Effect.BARRIER, Effect.WARP)
        for node in nodes
    )
    references = References(symbolic, loop.loop.body.statements).all
    loads = any(use.array not in symbolic.subject.written for use in references)
    return is_straight and loads and len(nodes) <= _LARGEST_BODY


def _counted(loop: CountedLoop) -> list[ir.Stmt]:
    counter = loop.counter
    rounds, round = builders.temporary("rounds", counter.type), builders.temporary("round", counter.type)
    assert loop.loop.condition
    distance = builders.plus(builders.arithmetic(Op.SUBTRACT, loop.bound, counter), loop.is_inclusive - 1)
    count = builders.plus(builders.arithmetic(Op.DIVIDE, distance, loop.step), 1)
    unrolled = builders.loop(round, build.zero(counter.type), rounds, 1, loop.loop.body.statements, UNROLL)
    return [
        *loop.loop.setup,
        ir.Declare(rounds, ir.Select(counter.type, loop.loop.condition, count, build.zero(counter.type))),
        replace(unrolled, steps=(*unrolled.steps, *loop.loop.steps), span=loop.loop.span),
    ]
