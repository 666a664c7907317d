"""Recognises counted loops, however they are spelt.

int i = start;                               for (int i = start; i < n; i += step)
while (i < n) { body; i += step; }    ->         body;
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.ir.walk import children, map_children, walk
from translator.passes.copying import copy_of
from translator.passes.intervals import MIRRORED
from translator.passes.operands import aliased_variables, assigned_variables, is_plain_arithmetic, uses_in
from translator.passes.tuning import code


class CountedLoop(NamedTuple):
    """`for (counter = start; counter < bound; counter += step)`, whose body neither leaves it nor sets the counter."""

    loop: ir.For
    counter: Variable
    start: ir.Expr
    bound: ir.Expr
    is_inclusive: bool
    step: ir.Expr


def counted_loop(loop: ir.Node) -> CountedLoop | None:
    match loop:
        case ir.For((ir.Declare(counter, ir.Expr() as start),), ir.Binary(_, op, left, right), (update,), body):
            stepped = stepped_counter(update)
            if _unwidened(right) == code.value(counter) and op in MIRRORED:
                op, left, right = MIRRORED[op], right, left
            is_counted = op in (Op.LESS, Op.LESS_EQUAL) and _unwidened(left) == code.value(counter)
            if not stepped or stepped[0] is not counter or not is_counted or jumps_out(body):
                return None
            nodes = [*walk(body), *walk(right), *walk(stepped[1])]
            if counter not in assigned_variables(nodes) | aliased_variables(nodes):
                return CountedLoop(loop, counter, start, right, op is Op.LESS_EQUAL, stepped[1])
    return None


def _unwidened(expression: ir.Expr) -> ir.Expr:
    match expression:
        case ir.Convert(Scalar(is_signed=True, bits=64), ir.Expr(Scalar(is_integer=True, bits=32)) as operand):
            return operand
    return expression


def stepped_counter(update: ir.Expr) -> tuple[Variable, ir.Expr] | None:
    """The signed counter that an expression advances without wrapping, and by how much."""
    match update:
        case ir.Update(type, ir.Name(_, counter), Op.ADD, step, operation_type, _, False) if type is operation_type:
            return (counter, step) if operation_type.is_signed else None
        case ir.Assign(_, ir.Name(_, counter) as name, ir.Binary(Scalar(is_signed=True), Op.ADD, a, b, False)):
            return (counter, b) if a == name else (counter, a) if b == name else None
    return None


def jumps_out(node: ir.Node, may_break: bool = False, may_continue: bool = False) -> bool:
    match node:
        case ir.Return() | ir.Goto():
            return True
        case ir.Break():
            return not may_break
        case ir.Continue():
            return not may_continue
        case ir.Expr():
            return False
    is_loop = isinstance(node, ir.While | ir.DoWhile | ir.For)
    may_break |= is_loop or isinstance(node, ir.Switch)
    return True in [jumps_out(child, may_break, may_continue or is_loop) for child in children(node)]


def with_for_loops(body: ir.Block) -> ir.Block:
    """Gives each loop that steps a counter the shape of a `for` that declares it. `body` has no labels."""
    shaped = _Shaper(body).visit(body)
    assert isinstance(shaped, ir.Block)
    return shaped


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
        shaped = _as_for(new) if isinstance(new, ir.While) else new
        return self._owning_counter(shaped) if isinstance(shaped, ir.For) else shaped

    def _owning_counter(self, loop: ir.For) -> ir.For:
        stepped = stepped_counter(loop.steps[0]) if len(loop.steps) == 1 else None
        if not stepped or (counter := stepped[0]) in self._aliased or self._uses_left[counter]:
            return loop
        # A counter from outside the enclosing loop keeps its last value for that loop's next round.
        is_fresh = self._loop_of.get(counter, loop) is self._loop
        is_only_user = uses_in(loop)[counter] == self._uses[counter]
        match loop.setup:
            case () if is_fresh:
                first = self._first_values[counter]
                is_movable = is_only_user and first and is_plain_arithmetic(first, self._changing)
                start = first if first and is_movable else code.value(counter)
            case (ir.Evaluate(ir.Assign(_, ir.Name(_, target), start)),) if target is counter:
                if not is_fresh and not (is_only_user and not uses_in(start)[counter]):
                    return loop
            case _:
                return loop
        own = replace(counter)
        return replace(copy_of(replace(loop, setup=()), {counter: code.value(own)}), setup=(ir.Declare(own, start),))


def _as_for(loop: ir.While) -> ir.While | ir.For:
    statements = loop.body.statements
    at = code.last_real(statements)
    last = statements[at] if at >= 0 else None
    if not isinstance(last, ir.Evaluate) or not stepped_counter(last.expression) or jumps_out(loop.body):
        return loop
    inner = {statement.variable for statement in statements if isinstance(statement, ir.Declare)}
    if any(isinstance(node, ir.Name) and node.variable in inner for node in walk(last)):
        return loop
    return ir.For((), loop.condition, (last.expression,), code.block(statements[:at]), span=loop.span)
