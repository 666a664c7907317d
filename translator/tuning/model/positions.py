"""Replaces the hardware's thread positions with axes, which a schedule may lay on the hardware as it likes.

int i = blockIdx.x * blockDim.x + threadIdx.x;    ->    int i = x;    for each x below gridDim.x * blockDim.x
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce

from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.nodes import Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32, Scalar
from translator.ir.walk import N, map_children, rewrite, walk
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.subject import Subject


@dataclass(eq=False)
class Axis:
    """The points from 0 to below the least of `limits`."""

    variable: Variable
    launched: list[Polynomial]
    """How many threads the caller's launch has along it, in each way that the kernel may spell that."""
    limits: list[Polynomial] = field(default_factory=list)
    is_lanes: bool = False
    """A warp's lanes lie along it in the caller's launch."""
    was_loop: bool = False
    """It stands for the rounds of a loop."""

    @property
    def count(self) -> plan.Term:
        return reduce(terms.minimum, [limit.as_term() for limit in dict.fromkeys(self.limits)])


@dataclass
class Positioned:
    body: list[ir.Stmt]
    axes: list[Axis] = field(default_factory=list)
    conditions: list[plan.Condition] = field(default_factory=list)


def with_axes(subject: Subject, body: list[ir.Stmt]) -> Positioned:
    result = Positioned(without_dead_code(subject, body))
    for number in range(3):
        thread, block = (ir.Position(INT32, kind, number) for kind in (Register.THREAD_INDEX, Register.BLOCK_INDEX))
        if not (
            _mentions(builders.block(result.body), thread)
            and _mentions(builders.block(result.body), block)
            and _join(subject, result, thread, block)
        ):
            _separate(result, thread, plan.BlockSize(number))
            _separate(result, block, plan.GridSize(number))
    return result


def _separate(result: Positioned, position: ir.Position, size: plan.Term) -> None:
    """Makes an axis of one register. Threads that differ only in an unused one would repeat each other's work."""
    if not _mentions(builders.block(result.body), position):
        result.conditions += terms.equal(size, 1)
        return
    is_thread = position.register is Register.THREAD_INDEX
    variable = builders.temporary(("thread" if is_thread else "block") + "XYZ"[position.axis])
    result.body = list(_replaced(builders.block(result.body), {position: builders.value(variable)}).statements)
    total = Polynomial.of(size)
    result.axes.append(Axis(variable, [total], [total], is_lanes=is_thread and position.axis == 0))


def _replaced(root: N, values: dict[ir.Position, ir.Expr]) -> N:
    return rewrite(root, lambda node: values.get(node, node) if isinstance(node, ir.Position) else node)


def _join(subject: Subject, result: Positioned, thread: ir.Position, block: ir.Position) -> bool:
    """Makes one axis of both registers, if they only ever count as `block * width + thread`."""
    symbolic = Symbolic(subject, result.body, {axis.variable: axis.limits for axis in result.axes})
    block_size, grid_size = Polynomial.of(plan.BlockSize(thread.axis)), Polynomial.of(plan.GridSize(thread.axis))
    sums = [(node, symbolic.modulo(node)) for node in symbolic.nodes if isinstance(node, ir.Binary)]
    found = [
        (node, value.coefficient(block)) for node, value in sums if value and value.coefficient(thread).constant == 1
    ]
    found = [(node, width) for node, width in found if width == block_size or width.constant in range(2, 1025)]
    if not found:
        return False
    (position, width), variable = found[0], builders.temporary("xyz"[thread.axis])
    symbolic.conditions.clear()
    if (body := joined(symbolic, result.body, thread, block, width, variable)) is None:
        return False
    total = grid_size * block_size
    result.body = body
    result.conditions += terms.equal(block_size.as_term(), width.as_term()) + symbolic.conditions
    if position.wraps:
        result.conditions += terms.at_most(total.as_term(), INT32.maximum)
    result.axes.append(Axis(variable, [total, grid_size * width], [total], is_lanes=thread.axis == 0))
    return True


def joined(
    symbolic: Symbolic,
    body: Sequence[ir.Stmt],
    fast: Variable | ir.Position,
    slow: Variable | ir.Position,
    width: Polynomial,
    variable: Variable,
) -> list[ir.Stmt] | None:
    """The body with `variable` in place of `slow * width + fast`. None if it uses the two in any other way."""
    start = Polynomial.of(variable) - Polynomial.of(slow) * width
    values: dict[ir.Node, ir.Expr] = {
        builders.value(fast): builders.value(variable),
        builders.value(slow): build.literal(0),
    }

    def mentions_either(root: ir.Node) -> bool:
        return any(isinstance(node, ir.Name | ir.Position) and node in values for node in walk(root))

    def is_whole(expression: ir.Expr) -> bool:
        known = len(symbolic.conditions)
        value = symbolic.modulo(expression)
        if value is not None and fast in value.atoms and slow not in value.substitute(fast, start).atoms:
            return True
        del symbolic.conditions[known:]
        return value is not None and fast not in value.atoms and slow not in value.atoms

    def visit(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Binary) or not is_whole(node):
            return map_children(node, visit)
        closed = symbolic.closed(node, {}, keep=lambda local: is_whole(symbolic.definitions[local]))
        # What fits 32 bits for the fast part alone may not for the whole.
        widened = [part for part in walk(closed) if _widens_arithmetic(part) and _mentions(part, fast)]
        if any(isinstance(part, ir.Expr) and not is_whole(part) for part in widened):
            return map_children(node, visit)
        # The value is the same for every way of splitting the whole, so take the one whose slow part is 0.
        return builders.simplified(
            rewrite(closed, lambda part: values.get(part, part) if isinstance(part, ir.Name | ir.Position) else part)
        )

    result = without_dead_code(symbolic.subject, map_children(builders.block(body), visit).statements)
    return None if mentions_either(builders.block(result)) else result


def _mentions(root: ir.Node, atom: Variable | ir.Position) -> bool:
    return any(isinstance(node, ir.Name | ir.Position) and node == builders.value(atom) for node in walk(root))


def _widens_arithmetic(node: ir.Node) -> bool:
    match node:
        case ir.Convert(Scalar(bits=64), ir.Expr(Scalar(bits=32)) as operand):
            return any(isinstance(part, ir.Binary) for part in walk(operand))
    return False
