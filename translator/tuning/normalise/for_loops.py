"""Gives each loop that steps a counter the shape of a `for` that declares it.

int i = start;                               for (int i = start; i < n; i += step)
while (i < n) { body; i += step; }    ->         body;

int k; for (k = 0; k < n; k++) a; for (k = 1; k < m; k++) b;    ->    each loop declares a k of its own
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import cast

from translator.analysis.loops import counted_loop, jumps_out, stepping
from translator.analysis.operands import (
    aliased_variables,
    assigned_variables,
    changing_variables,
    is_plain_arithmetic,
    uses_in,
)
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import is_integer, last_real
from translator.ir.symbols import Variable
from translator.ir.walk import map_children, walk
from translator.passes.copying import copy_of
from translator.tuning import builders


def with_for_loops(body: ir.Block) -> ir.Block:
    """Gives each loop that steps a counter the shape of a `for` that declares it. `body` has no labels."""
    shaped = _Shaper(body).visit(body)
    assert isinstance(shaped, ir.Block)
    return builders.block(builders.flattened(shaped.statements))


class _Shaper:
    def __init__(self, body: ir.Block) -> None:
        nodes = list(walk(body))
        self._aliased = aliased_variables(nodes)
        self._changing = self._aliased | assigned_variables(nodes)
        self._uses = uses_in(body)
        self._uses_left = self._uses.copy()
        self._first_values = {node.variable: node.value for node in nodes if isinstance(node, ir.Declare)}
        self._loop_of: dict[Variable, ir.Node | None] = {}
        self._loop: ir.Node | None = None
        self._uses_in_own_loops = Counter[Variable]()
        """For each counter, its uses inside the loops that set it first."""
        for node in nodes:
            if counter := _restarted_counter(node):
                self._uses_in_own_loops[counter] += uses_in(node)[counter]

    def visit(self, node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name):
            self._uses_left[node.variable] -= 1
        elif isinstance(node, ir.Block | ir.Case):
            # Not those of a `for`'s own head, which keep their values from round to round.
            declared = [part.variable for part in node.statements if isinstance(part, ir.Declare)]
            self._loop_of.update(dict.fromkeys(declared, self._loop))
        if not isinstance(node, ir.While | ir.DoWhile | ir.For):
            return map_children(node, self.visit)
        outer, self._loop = self._loop, node
        new = map_children(node, self.visit)
        self._loop = outer
        shaped = _as_for(new, self._aliased) if isinstance(new, ir.While) else new
        return self._owning_counter(shaped) if isinstance(shaped, ir.For) else shaped

    def _owning_counter(self, loop: ir.For) -> ir.Stmt:
        counter = _counter_of(loop.steps[0]) if len(loop.steps) == 1 else None
        if not counter or counter in self._aliased:
            return loop
        is_always_restarted = self._uses_in_own_loops[counter] == self._uses[counter]
        if self._uses_left[counter] and not is_always_restarted:
            return self._leaving_counter(loop, counter)
        # A counter from outside the enclosing loop keeps its last value for that loop's next round.
        is_fresh = self._loop_of.get(counter, loop) is self._loop
        is_only_user = uses_in(loop)[counter] == self._uses[counter]
        match loop.setup:
            case () if is_fresh:
                first = self._first_values[counter]
                is_movable = is_only_user and first and is_plain_arithmetic(first, self._changing)
                start = first if first and is_movable else builders.value(counter)
            case (ir.Evaluate(ir.Assign(_, ir.Name(_, target), start)),) if target is counter:
                if not is_fresh and not is_always_restarted:
                    return loop
            case _:
                return loop
        own = replace(counter)
        return replace(
            copy_of(replace(loop, setup=()), {counter: builders.value(own)}), setup=(ir.Declare(own, start),)
        )

    def _leaving_counter(self, loop: ir.For, counter: Variable) -> ir.Stmt:
        """For a counter that later code reads: the loop counts with one of its own, and then sets this one."""
        match loop.setup:
            case (ir.Evaluate(ir.Assign(_, ir.Name(_, target), start)),) if target is counter:
                pass
            case ():
                start = builders.value(counter)
            case _:
                return loop
        own = replace(counter)
        new = replace(copy_of(replace(loop, setup=()), {counter: builders.value(own)}), setup=(ir.Declare(own, start),))
        counted, changing = counted_loop(new), self._aliased | changing_variables(new)
        if not counted or counted.is_inclusive or constant_value(counted.step) != 1:
            return loop
        if counted.bound.type is not counter.type or not all(
            is_plain_arithmetic(end, changing) for end in (start, counted.bound)
        ):
            return loop
        last = build.intrinsic("max", copy_of(start, {}), copy_of(counted.bound, {}))
        return builders.block([new, build.assign(builders.value(counter), last)])


def _restarted_counter(node: ir.Node) -> Variable | None:
    """The variable that a loop begins by setting afresh, unless a loop inside it does so too."""
    match node:
        case ir.For((ir.Evaluate(ir.Assign(_, ir.Name(_, counter), start)),), _, _, body):
            if not uses_in(start)[counter] and counter not in changing_variables(body):
                return counter
    return None


def _as_for(loop: ir.While, aliased: set[Variable]) -> ir.While | ir.For:
    # After a break, it would show whether the step has been made.
    statements = list(loop.body.statements) if jumps_out(loop.body) else _with_step_last(loop, aliased)
    at = last_real(statements)
    last = statements[at] if at >= 0 else None
    if not isinstance(last, ir.Evaluate) or not _counter_of(last.expression) or jumps_out(loop.body, may_break=True):
        return loop
    inner = {statement.variable for statement in statements if isinstance(statement, ir.Declare)}
    if any(isinstance(node, ir.Name) and node.variable in inner for node in walk(last)):
        return loop
    return ir.For((), loop.condition, (last.expression,), builders.block(statements[:at]), span=loop.span)


def _with_step_last(loop: ir.While, aliased: set[Variable]) -> list[ir.Stmt]:
    """`x = a[k]; k++; mean += x / k;` steps early, so what follows the step reads `k + 1` once that comes last."""
    statements = list(loop.body.statements)
    for at, statement in enumerate(statements):
        stepped = any_step(statement.expression) if isinstance(statement, ir.Evaluate) else None
        if stepped and uses_in(loop.condition)[stepped[0]] and constant_value(stepped[1]) is not None:
            rest, counter = builders.block(statements[at + 1 :]), stepped[0]
            if counter in aliased | changing_variables(rest):
                continue
            if not uses_in(rest)[counter]:
                return [*statements[:at], *rest.statements, statement]
            if step := stepping(cast(ir.Evaluate, statement).expression):
                op, later = Op.ADD if step.sign > 0 else Op.SUBTRACT, replace(counter, name=f"{counter.name}Next")
                value = ir.Declare(
                    later, build.binary(op, builders.value(counter), step.amount, wraps=step.operation.wraps)
                )
                rest = builders.substituted(rest, {counter: builders.value(later)})
                return [*statements[:at], value, *rest.statements, statement]
    return statements


def _counter_of(update: ir.Expr) -> Variable | None:
    """The integer that an expression steps, doubles or halves."""
    match update:
        case ir.Update(type, ir.Name(_, counter), _, step) | ir.Assign(
            type, ir.Name(_, counter), ir.Binary(_, _, ir.Name(), step)
        ):
            if is_integer(type) and constant_value(step) is not None:
                return counter
    stepped = any_step(update)
    return stepped[0] if stepped else None


def any_step(update: ir.Expr) -> tuple[Variable, ir.Expr, int] | None:
    """The counter that an expression moves, by how much, and 1 or -1 for up or down. The step may wrap."""
    match update:
        case ir.Update(type, ir.Name(_, counter), Op.ADD | Op.SUBTRACT as op, step, operation_type) if (
            type is operation_type
        ):
            pass
        case ir.Assign(_, ir.Name(_, counter) as name, ir.Binary(_, Op.ADD | Op.SUBTRACT as op, left, right)):
            if left != name and (right != name or op is Op.SUBTRACT):
                return None
            step = right if left == name else left
        case _:
            return None
    if not is_integer(counter.type):
        return None
    direction, known = 1 if op is Op.ADD else -1, constant_value(step)
    if known is not None and known < 0:
        return counter, builders.value(-int(known), step.type), -direction
    return counter, step, direction
