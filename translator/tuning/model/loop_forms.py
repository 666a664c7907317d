"""Rewrites loops so that as many as possible count by one between ends that are the same for all points.

for (k = n - 1; k >= 0; k--)                 ->    for (round = 0; round < n; round++) { k = n - 1 - round; ... }
for (j = max(x - r, 0); j <= x + r; j++)     ->    for (round = 0; round < 2 * r + 1; round++)
                                                   { j = x - r + round; if (j >= 0) ... }
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from translator.analysis.intervals import MIRRORED
from translator.analysis.loops import jumps_out, stepped_counter
from translator.analysis.operands import changing_variables, uses_in
from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import without_widening
from translator.ir.symbols import Variable
from translator.ir.types import INT32, INT64, Scalar
from translator.ir.walk import map_children, rewrite
from translator.tuning import builders
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.model.writing import code_of
from translator.tuning.normalise.for_loops import any_step
from translator.tuning.normalise.running_indices import without_running_indices

FEW_IDLE_ROUNDS = 64
"""How far a rewritten loop may run on beyond the data."""


class Head(NamedTuple):
    """`for (counter = start; counter op bound; counter += step * direction)`, where the step may wrap."""

    counter: Variable
    start: ir.Expr
    bound: ir.Expr
    is_inclusive: bool
    step: ir.Expr
    direction: int


def head_of(loop: ir.Node) -> Head | None:
    match loop:
        case ir.For((ir.Declare(counter, ir.Expr() as start),), ir.Binary(_, op, left, right), (update,), body):
            if op in MIRRORED and without_widening(right) == builders.value(counter):
                op, left, right = MIRRORED[op], right, left
            stepped = any_step(update)
            if not stepped or stepped[0] is not counter or without_widening(left) != builders.value(counter):
                return None
            _, step, direction = stepped
            endings = (Op.LESS, Op.LESS_EQUAL) if direction > 0 else (Op.GREATER, Op.GREATER_EQUAL)
            is_steady = counter not in changing_variables(body) and not (uses_in(right) + uses_in(step))[counter]
            if op in endings and is_steady:
                return Head(counter, start, right, op is endings[1], step, direction)
    return None


def with_checked_steps(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """Marks the steps of rising counters as not wrapping, where the launch can see to that."""

    def visit(node: ir.Node) -> ir.Node:
        new = map_children(node, visit)
        head = head_of(node)
        if not head or head.direction < 0 or head.counter.type not in (INT32, INT64) or not isinstance(new, ir.For):
            return new
        if stepped_counter(new.steps[0]) or symbolic.peek(head.bound) is None or symbolic.peek(head.step) is None:
            return new
        return replace(new, steps=(builders.advance(head.counter, head.step),)) if _cannot_wrap(symbolic, head) else new

    return list(map_children(builders.block(body), visit).statements)


def _cannot_wrap(symbolic: Symbolic, head: Head) -> bool:
    bound, step = symbolic.of(head.bound), symbolic.term(head.step)
    if bound is None or step is None or not isinstance(head.counter.type, Scalar):
        return False
    farthest = bound + (step if head.is_inclusive else step - 1) * head.direction
    needs = symbolic.fitting(farthest, head.counter.type)
    if needs is not None:
        symbolic.conditions += [*needs, *terms.at_most(1, step.as_term())]
    return needs is not None


def with_common_rounds(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    def visit(node: ir.Node) -> ir.Node:
        new = map_children(node, visit)
        head = head_of(node)
        if not head or not isinstance(new, ir.For) or jumps_out(new.body):
            return new
        return _counting_rounds(symbolic, head, new) or new

    # A loop that now counts by one may have indices that step along with it.
    return list(without_running_indices(map_children(builders.block(body), visit), through_nests=True).statements)


def _counting_rounds(symbolic: Symbolic, head: Head, loop: ir.For) -> ir.For | None:
    step = symbolic.peek(head.step)
    if step is None or (step.constant or 0) < 1:
        return None
    is_plain = step.offset == 1 and head.direction > 0
    starts = _operands(symbolic, head.start, "max" if is_plain else None)
    bounds = _operands(symbolic, head.bound, "min" if is_plain else None)
    pairs = [(start, bound) for start in starts for bound in bounds if _is_fixed_span(symbolic, start, bound)]
    moving = [pair for pair in pairs if symbolic.term(pair[0]) is None]
    if not moving and (not pairs or len(starts + bounds) > 2 or (is_plain and head.counter in symbolic.loops)):
        return None
    start, bound = (moving or pairs)[0]
    values = {id(part): symbolic.of(part) for part in starts + bounds}
    first, last = values[id(start)], values[id(bound)]
    if first is None or last is None or None in values.values():
        return None
    if head.counter not in symbolic.loops and not _cannot_wrap(symbolic, head):
        return None
    span = (last - first) * head.direction + int(head.is_inclusive)
    rounds = span if step.offset == 1 else Polynomial.of(terms.quotient((span + step - 1).as_term(), step.offset))
    counter, kernel = builders.value(head.counter), symbolic.subject.kernel
    guards = [(Op.GREATER_EQUAL, part) for part in starts if part is not start]
    guards += [(Op.LESS_EQUAL if head.is_inclusive else Op.LESS, part) for part in bounds if part is not bound]
    if guards and not _wastes_few_rounds(symbolic, span, bounds):
        return None
    symbolic.conditions += terms.at_most(0, span.as_term()) + terms.at_most(span.as_term(), MOST_POINTS)
    round = builders.temporary(f"{head.counter.name}Round")
    distance = build.convert(builders.times(round, step.offset), counter.type)
    place = builders.arithmetic(Op.ADD if head.direction > 0 else Op.SUBTRACT, symbolic.closed(start, {}), distance)
    tests = [build.binary(op, build.convert(counter, part.type), symbolic.closed(part, {})) for op, part in guards]
    # An index that steps along with the counter counts the rounds so far, which hides that all points agree in them.
    so_far = builders.arithmetic(Op.SUBTRACT, counter, start) if is_plain else None
    statements = rewrite(loop.body, lambda node: distance if node == so_far else node).statements
    body = [ir.Declare(head.counter, place), *builders.guarded(tests, statements)]
    return replace(builders.loop(round, 0, code_of(rounds, kernel), 1, body, loop.unroll), span=loop.span)


def _operands(symbolic: Symbolic, expression: ir.Expr, builtin: str | None) -> list[ir.Expr]:
    """The values of which the expression is the `builtin`, "min" or "max". If it is neither, it is the only one."""
    value = expression
    while isinstance(value, ir.Name) and value.variable in symbolic.definitions:
        value = symbolic.definitions[value.variable]
    if isinstance(value, ir.Intrinsic) and value.builtin.name == builtin and symbolic.peek(value) is None:
        return [operand for part in value.arguments for operand in _operands(symbolic, part, builtin)]
    return [expression]


def _is_fixed_span(symbolic: Symbolic, start: ir.Expr, bound: ir.Expr) -> bool:
    first, last = symbolic.peek(start), symbolic.peek(bound)
    return first is not None and last is not None and not (last - first).unknowns


def _wastes_few_rounds(symbolic: Symbolic, span: Polynomial, bounds: list[ir.Expr]) -> bool:
    """A radius far larger than the data stands for "all of it", and the rounds outside the data must not be run."""
    for bound in sorted(bounds, key=lambda part: symbolic.term(part) is None):
        value = symbolic.of(bound)
        if value is not None and (end := symbolic.extreme(value, True, symbolic.conditions)) is not None:
            symbolic.conditions += terms.at_most(span.as_term(), (end + FEW_IDLE_ROUNDS).as_term())
            return True
    return False


def without_wrapped_indices(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """Drops the test for a negative index, which counts from the end, where the launch can rule one out."""

    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Intrinsic) and node.builtin.name == "wrap_index":
            index, needs = symbolic.peek(node.arguments[0]), list[plan.Condition]()
            low = None if index is None else symbolic.extreme(index, False, needs)
            if low is not None and low.sign >= 0 and low.offset >= 0 and all(f > 0 for f in low.parts.values()):
                symbolic.of(node.arguments[0])
                symbolic.conditions += needs + terms.at_most(0, low.as_term())
                return node.arguments[0]
        return map_children(node, visit)

    return list(map_children(builders.block(body), visit).statements)
