"""Recognises loops and their counters.

    for (int k = 2; k <= n; k += 4) ...    ->    counter k, start 2, bound n, inclusive, step 4

`counted_loop` is exact, so a rewrite may rely on it. `compared_counters` accepts any loop, and is only a heuristic.
"""

from typing import NamedTuple, TypeAlias

from translator.analysis.intervals import MIRRORED
from translator.analysis.operands import aliased_variables, assigned_variables
from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.ir.walk import children, walk

Loop: TypeAlias = ir.While | ir.DoWhile | ir.For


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
            if query.without_widening(right) == build.name(counter) and op in MIRRORED:
                op, left, right = MIRRORED[op], right, left
            is_counted = op in (Op.LESS, Op.LESS_EQUAL) and query.without_widening(left) == build.name(counter)
            if not stepped or stepped[0] is not counter or not is_counted or jumps_out(body):
                return None
            nodes = [*walk(body), *walk(right), *walk(stepped[1])]
            if counter not in assigned_variables(nodes) | aliased_variables(nodes):
                return CountedLoop(loop, counter, start, right, op is Op.LESS_EQUAL, stepped[1])
    return None


def stepped_counter(update: ir.Expr) -> tuple[Variable, ir.Expr] | None:
    """The signed counter that an expression advances without wrapping, and by how much."""
    match update:
        case ir.Update(type, ir.Name(_, counter), Op.ADD, step, operation_type, _, False) if type is operation_type:
            return (counter, step) if operation_type.is_signed else None
        case ir.Assign(_, ir.Name(_, counter) as name, ir.Binary(Scalar(is_signed=True), Op.ADD, a, b, False)):
            return (counter, b) if a == name else (counter, a) if b == name else None
    return None


class Stepping(NamedTuple):
    """`x += amount`, `x++` or `x = x + amount`, or the same with a minus. `old` is the read of x."""

    old: ir.Name
    amount: ir.Expr
    sign: int
    operation: ir.Update | ir.Binary


def stepping(node: ir.Node) -> Stepping | None:
    """How a node adds to an integer variable in that variable's own type, whether or not the sum wraps."""
    match node:
        case ir.Update(type, ir.Name() as old, Op.ADD | Op.SUBTRACT as op, amount, operation_type):
            if type is operation_type and operation_type.is_integer:
                return Stepping(old, amount, 1 if op is Op.ADD else -1, node)
        case ir.Assign(Scalar(is_integer=True), ir.Name() as target, ir.Binary(_, op, left, right) as operation):
            if op in (Op.ADD, Op.SUBTRACT) and isinstance(left, ir.Name) and left == target:
                return Stepping(left, right, 1 if op is Op.ADD else -1, operation)
            if op is Op.ADD and isinstance(right, ir.Name) and right == target:
                return Stepping(right, left, 1, operation)
    return None


def jumps_out(node: ir.Node, may_break: bool = False, may_continue: bool = False) -> bool:
    """Whether control may leave the node by a jump, other than a break or a continue that the caller allows."""
    allowed = {kind for kind, may in ((ir.Break, may_break), (ir.Continue, may_continue)) if may}
    return bool(leaving_jumps(node, {}) - allowed)


def leaving_jumps(node: ir.Node, known: dict[int, frozenset[type]]) -> frozenset[type]:
    """The kinds of jump that may leave the node. `known` keeps them, for a caller that asks at every depth."""
    if isinstance(node, ir.Return | ir.Goto | ir.Break | ir.Continue):
        return frozenset({type(node)})
    if isinstance(node, ir.Expr):
        return frozenset()
    if id(node) not in known:
        caught = (
            {ir.Break, ir.Continue} if isinstance(node, Loop) else {ir.Break} if isinstance(node, ir.Switch) else ()
        )
        known[id(node)] = (
            frozenset[type]().union(*[leaving_jumps(child, known) for child in children(node)]).difference(caught)
        )
    return known[id(node)]


def compared_counters(loop: Loop) -> list[tuple[ir.Name, ir.Expr]]:
    """The variables that the loop both changes and compares in its condition, each with its bound."""
    compared: list[tuple[ir.Name, ir.Expr]] = []
    for node in walk(loop.condition) if loop.condition else ():
        if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS:
            for side, bound in ((node.left, node.right), (node.right, node.left)):
                side = query.without_conversions(side.target if isinstance(side, ir.Update) else side)
                if isinstance(side, ir.Binary) and side.op in (Op.ADD, Op.SUBTRACT):
                    side = query.without_conversions(side.left)
                if isinstance(side, ir.Name):
                    compared.append((side, bound))
    if not compared:
        return []
    changing = [loop.condition, *loop.steps] if isinstance(loop, ir.For) and loop.steps else [loop]
    changed = assigned_variables([node for part in changing if part for node in walk(part)])
    return [(name, bound) for name, bound in compared if name.variable in changed]
