"""Makes a rising loop of one that only counts down how many rounds are left.

while (left-- > 0) work;                       ->    for (int round = 0; round < left; round++) work;
for (int k = counts[i]; k > 0; k--) work;      ->    int k = counts[i]; for (int round = 0; round < k; round++) work;
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from translator.analysis.loops import Loop, stepping
from translator.analysis.operands import changing_variables, uses_in
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import map_children
from translator.tuning import builders


def without_countdowns(body: ir.Block) -> ir.Block:
    uses = uses_in(body)

    def visit(node: ir.Node, fresh: set[Variable]) -> ir.Node:
        """The `fresh` variables are declared inside the innermost loop, so each round sets them anew."""
        if isinstance(node, ir.Block):
            fresh = fresh | {part.variable for part in node.statements if isinstance(part, ir.Declare)}
        if not isinstance(node, Loop):
            return map_children(node, lambda child: visit(child, fresh))
        loop = map_children(node, lambda child: visit(child, set()))
        setup = loop.setup if isinstance(loop, ir.For) else ()
        fresh = fresh | {part.variable for part in setup if isinstance(part, ir.Declare)}
        left = _counted_down(loop)
        if not left or left not in fresh or left.type is not INT32 or left.by_reference:
            return loop
        # A counter that the body reads is known here only where the test itself lowers it.
        is_read = uses_in(loop.body)[left] > 0 and isinstance(loop, ir.For)
        if uses[left] > uses_in(node)[left] or is_read or left in changing_variables(loop.body):
            return loop
        round, own = builders.temporary(f"{left.name}Round"), replace(left)
        now = ir.Declare(own, builders.arithmetic(Op.SUBTRACT, builders.plus(left, -1), round))
        work = builders.substituted(loop.body, {left: builders.value(own)}).statements
        return builders.block([*setup, replace(builders.loop(round, 0, left, 1, [now, *work]), span=loop.span)])

    return builders.block(builders.flattened([cast(ir.Block, visit(body, set()))]))


def _counted_down(loop: Loop) -> Variable | None:
    """The variable that the loop lowers once in each round until it is 0."""
    match loop:
        case ir.While(ir.Binary(_, Op.GREATER, ir.Update(spelling=ir.Spelling.POSTFIX) as step, ir.Literal(_, 0))):
            return _lowered(step)
        case ir.For(_, ir.Binary(_, Op.GREATER, ir.Name(_, left), ir.Literal(_, 0)), (step,)):
            return left if _lowered(step) is left else None
    return None


def _lowered(update: ir.Expr) -> Variable | None:
    stepped = stepping(update)
    return stepped.old.variable if stepped and stepped.sign < 0 and constant_value(stepped.amount) == 1 else None
