"""Sees a kernel whose threads work together as one body that runs for each of the caller's blocks.

    int i = blockIdx.x * 256 + threadIdx.x;          for each blockX below gridDim.x:
    cache[threadIdx.x] = a[i];               ->          int i = blockX * 256 + threadIdx.x;
    __syncthreads(); ...                                 cache[threadIdx.x] = a[i]; ...

Blocks never wait for each other, so they are independent unless the kernel uses fences or the results of atomics.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from translator.analysis.operands import has_effect
from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.builtins.row import Effect
from translator.ir.builtins.threads import BARRIER_ANYWHERE
from translator.ir.nodes import Register
from translator.ir.query import is_remark
from translator.ir.types import INT32
from translator.ir.walk import rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.code import has_barrier, is_index_arithmetic, used_names
from translator.tuning.model.independence import repeats_float_sums
from translator.tuning.model.loop_forms import with_checked_steps, with_common_rounds, without_wrapped_indices
from translator.tuning.model.positions import Axis
from translator.tuning.model.references import References
from translator.tuning.model.shared_sums import sharing_axes
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.normalise.steps import normalised
from translator.tuning.subject import Subject


def find_block_space(subject: Subject) -> Space:
    body = normalised(subject.kernel)
    nodes = list(walk(builders.block(body)))
    called = subject.called_by(nodes)
    if any(isinstance(node, ir.Return) for node in nodes):
        raise Inapplicable("it returns from inside a loop or a nested branch")
    if any(
        isinstance(node, ir.Position | ir.Allocate) or has_effect(node, Effect.BARRIER, Effect.ATOMIC)
        for node in called
    ):
        raise Inapplicable("a helper that cannot be written out uses barriers, atomics or the thread's position")
    # Merging runs the arms of a choice one after the other, and so would part barriers that count as one.
    if any(isinstance(node, ir.Intrinsic) and node.builtin is BARRIER_ANYWHERE for node in nodes):
        raise Inapplicable("its threads may wait at different barriers")
    for node in nodes + called:
        if isinstance(node, ir.Print | ir.Trap) or (isinstance(node, ir.Assert) and not node.is_fault):
            raise Inapplicable("it prints, asserts or throws")
        if has_effect(node, Effect.FENCE):
            raise Inapplicable("its blocks may talk to each other through fences")
    unused = {id(node.expression) for node in nodes if isinstance(node, ir.Evaluate)}
    for node in nodes:
        is_used_atomic = has_effect(node, Effect.ATOMIC) and id(node) not in unused
        if is_used_atomic and subject.written.intersection(used_names(cast(ir.Intrinsic, node).arguments[0])):
            raise Inapplicable("it uses the result of an atomic")
    space = Space(subject, [], body, [], had_barriers=True)
    values: dict[int, ir.Node] = {}
    for number, letter in enumerate("XYZ"):
        position, size = ir.Position(INT32, Register.BLOCK_INDEX, number), plan.GridSize(number)
        uses = [id(node) for node in nodes if isinstance(node, ir.Position) and node == position]
        if uses:
            space.axes.append(
                axis := Axis(builders.temporary(f"block{letter}"), [Polynomial.of(size)], [Polynomial.of(size)])
            )
            values |= dict.fromkeys(uses, builders.value(axis.variable))
        space.conditions += terms.at_most(size, MOST_POINTS) if uses else terms.equal(size, 1)
    if not space.axes:
        raise Inapplicable("it is written for a single block")
    space.body = list(builders.replaced(builders.block(body), values).statements)
    for step in (with_checked_steps, with_common_rounds, without_wrapped_indices, _with_separate_guards):
        space.rewrite(step)
    space.conditions += _needs_for_shared_sums(space)
    return space


def _with_separate_guards(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """`if (k < n) { left = ...; right = ...; }` becomes two tests, so that each value differs along its own axes."""

    def separated(statement: ir.Stmt) -> list[ir.Stmt]:
        if not isinstance(statement, ir.If) or not is_index_arithmetic(symbolic, statement.condition):
            return [statement]
        arms = [arm.statements if arm else () for arm in (statement.then, statement.otherwise)]
        then, otherwise = ([part for part in arm if not is_remark(part)] for arm in arms)
        are_plain = all(isinstance(part, ir.Evaluate | ir.If) for part in (*then, *otherwise))
        if not are_plain or max(len(then), len(otherwise)) < 2 or has_barrier(statement):
            return [statement]
        return [
            builders.choice(copy_of(statement.condition, {}), then[at : at + 1], otherwise[at : at + 1])
            for at in range(max(len(then), len(otherwise)))
        ]

    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Block):
            return builders.block([new for old in node.statements for new in separated(old)])
        return node

    return list(rewrite(builders.block(body), change).statements)


def _needs_for_shared_sums(space: Space) -> list[plan.Condition]:
    """A sum of floats may be grouped freely only if several blocks really add to it."""
    symbolic, needs = space.symbolic(), []
    references = References(symbolic, space.body, space.subject.written)
    for uses in map(references.to, space.subject.kernel.parameters):
        if repeats_float_sums(uses) and (sharing := sharing_axes(symbolic, uses, space.variables)):
            needs += space.needs_several_threads(sharing)
    return needs + symbolic.conditions
