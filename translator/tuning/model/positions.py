"""Replaces the hardware's thread positions with logical axes, which a launch plan may map as it likes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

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
    """Logical threads from 0 to below the least of `limits`."""

    variable: Variable
    launched: list[Polynomial]
    """How many the caller's launch has, in each way that the kernel may spell it."""
    limits: list[Polynomial] = field(default_factory=list)
    is_lanes: bool = False
    """A warp's lanes lie along it in the caller's launch."""
    was_loop: bool = False
    """It stands for the rounds of a grid-stride loop."""

    @property
    def count(self) -> plan.Term:
        least = self.limits[0].as_term()
        for limit in dict.fromkeys(self.limits[1:]):
            least = terms.minimum(least, limit.as_term())
        return least


@dataclass
class Positioned:
    body: list[ir.Stmt]
    axes: list[Axis] = field(default_factory=list)
    conditions: list[plan.Condition] = field(default_factory=list)


def with_axes(subject: Subject, body: list[ir.Stmt]) -> Positioned:
    result = Positioned(without_dead_code(subject, body))
    for number in range(3):
        thread, block = (ir.Position(INT32, kind, number) for kind in (Register.THREAD_INDEX, Register.BLOCK_INDEX))
        if not (_uses(result.body, thread) and _uses(result.body, block) and _join(subject, result, thread, block)):
            _separate(result, thread, plan.BlockSize(number))
            _separate(result, block, plan.GridSize(number))
    return result


def _uses(body: Sequence[ir.Stmt], position: ir.Position) -> bool:
    return any(isinstance(node, ir.Position) and node == position for node in walk(builders.block(body)))


def _separate(result: Positioned, position: ir.Position, size: plan.Term) -> None:
    """Makes an axis of one register. Threads that differ only in an unused one would repeat each other's work."""
    if not _uses(result.body, position):
        result.conditions += terms.equal(size, 1)
        return
    is_thread = position.register is Register.THREAD_INDEX
    variable = builders.temporary(("thread" if is_thread else "block") + "XYZ"[position.axis])
    result.body = list(_replaced(builders.block(result.body), {position: builders.value(variable)}).statements)
    total = Polynomial.of(size)
    result.axes.append(Axis(variable, [total], [total], is_lanes=is_thread and position.axis == 0))


def _replaced(root: N, values: dict[ir.Position, ir.Expr]) -> N:
    return rewrite(root, lambda node: values.get(node, node) if isinstance(node, ir.Position) else node)


def _widens_arithmetic_on(node: ir.Expr, thread: ir.Position) -> bool:
    """What fits 32 bits for a thread's place in its block may not for its place in the grid."""
    match node:
        case ir.Convert(Scalar(bits=64), ir.Binary(Scalar(bits=32)) | ir.Convert(Scalar(bits=32)) as operand):
            return any(isinstance(part, ir.Binary) for part in walk(operand)) and _uses([ir.Evaluate(operand)], thread)
    return False


def _join(subject: Subject, result: Positioned, thread: ir.Position, block: ir.Position) -> bool:
    """Makes one axis of both registers, if they only ever count as `block * width + thread`."""
    symbolic = Symbolic(subject, result.body, [axis.variable for axis in result.axes])
    block_size, grid_size = Polynomial.of(plan.BlockSize(thread.axis)), Polynomial.of(plan.GridSize(thread.axis))
    values = [symbolic.of(node) for node in symbolic.nodes if isinstance(node, ir.Binary)]
    widths = [value.coefficient(block) for value in values if value and value.coefficient(thread).constant == 1]
    width = next((width for width in widths if width == block_size or width.constant in range(2, 1025)), None)
    if width is None:
        return False
    variable = builders.temporary("xyz"[thread.axis])
    start = Polynomial.of(variable) - Polynomial.of(block) * width

    def is_global(expression: ir.Expr) -> bool:
        value = symbolic.of(expression)
        return value is not None and block not in value.substitute(thread, start).atoms

    def is_done(local: Variable) -> bool:
        return is_global(symbolic.definitions[local])

    def visit(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Binary) or not is_global(node):
            return map_children(node, visit)
        # The value is the same for every split of the global position, so take that with block 0.
        closed = symbolic.closed(node, {}, keep=is_done)
        if any(
            _widens_arithmetic_on(part, thread) and not is_global(part)
            for part in walk(closed)
            if isinstance(part, ir.Expr)
        ):
            return map_children(node, visit)
        return builders.simplified(_replaced(closed, {thread: builders.value(variable), block: build.literal(0)}))

    body = without_dead_code(subject, map_children(builders.block(result.body), visit).statements)
    if _uses(body, thread) or _uses(body, block):
        return False
    result.body = body
    result.conditions += terms.equal(block_size.as_term(), width.as_term())
    total = grid_size * block_size
    result.axes.append(Axis(variable, [total, grid_size * width], [total], is_lanes=thread.axis == 0))
    return True
