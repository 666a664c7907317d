"""Tells the loops that end whatever their inputs are, and so may run where the source's guard would stop them.

for (k = 0; k < n; k += 4)                 ends
for (half = size; half > 0; half /= 2)     ends
for (k = 0; k < n; k += step)              does not, if the step is 0
"""

from __future__ import annotations

from typing import cast

from translator.analysis.loops import Loop, counted_loop
from translator.analysis.operands import changing_variables
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op, Register
from translator.ir.query import without_conversions
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.tuning.model.variables import Variables

_HALVING = ((Op.DIVIDE, 2), (Op.SHIFT_RIGHT, 1))
_DOUBLING = ((Op.MULTIPLY, 2), (Op.SHIFT_LEFT, 1))
_SMALL = 1 << 14
"""Twice as much still fits a short."""


def surely_ends(variables: Variables, loop: Loop) -> bool:
    if counted := counted_loop(loop):
        return _is_small_and_positive(variables, counted.step) and variables.is_fixed(counted.bound)
    match loop:
        case ir.For((ir.Declare(counter, ir.Expr() as start),), ir.Binary(_, test, left, end), (step,), body):
            if without_conversions(left) != ir.Name(counter.type, counter) or counter in changing_variables(body):
                return False
            if _change_of(counter, step) in _HALVING and (least := constant_value(end)) is not None:
                return (test is Op.GREATER and least >= 0) or (test is Op.GREATER_EQUAL and least >= 1)
            is_bounded = _is_small_and_positive(variables, start) and _is_small_and_positive(variables, end)
            return (
                _change_of(counter, step) in _DOUBLING
                and test is Op.LESS
                and is_bounded
                and cast(Scalar, counter.type).bits > 8
            )
    return False


def _change_of(counter: Variable, step: ir.Expr) -> tuple[Op, object] | None:
    match step:
        case ir.Update(_, ir.Name(_, target), op, amount) if target is counter:
            return op, constant_value(amount)
        case ir.Assign(_, ir.Name(_, target) as name, ir.Binary(_, op, left, amount)) if target is counter:
            return (op, constant_value(amount)) if left == name else None
    return None


def _is_small_and_positive(variables: Variables, value: ir.Expr) -> bool:
    match value:
        case ir.Name(_, name) if name in variables.definitions:
            return _is_small_and_positive(variables, variables.definitions[name])
        case ir.Convert(Scalar(bits=32 | 64), inner):
            return _is_small_and_positive(variables, inner)
        case ir.Position(_, Register.BLOCK_SIZE):
            return True
    return 1 <= (constant_value(value) or 0) <= _SMALL
