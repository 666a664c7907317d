"""Writes a polynomial or a term back as code.

y * Argument(2) + 1    ->    y * width + 1
"""

from __future__ import annotations

from functools import reduce

from translator.analysis.polynomial import Atom, Polynomial
from translator.ir import build, plan
from translator.ir import nodes as ir
from translator.ir.nodes import Op, Register
from translator.ir.symbols import Function, Variable
from translator.ir.types import INT32, INT64, Type
from translator.tuning import builders

_OPERATORS = {
    plan.TermOp.ADD: Op.ADD,
    plan.TermOp.SUBTRACT: Op.SUBTRACT,
    plan.TermOp.MULTIPLY: Op.MULTIPLY,
    plan.TermOp.DIVIDE: Op.DIVIDE,
    plan.TermOp.REMAINDER: Op.REMAINDER,
}


def code_of(value: Polynomial, kernel: Function, type: Type = INT32) -> ir.Expr:
    """The caller must know that the value fits the type."""
    total = builders.value(0, type)
    for monomial, factor in sorted(value.parts.items(), key=lambda part: (part[1] < 0, -len(part[0]))):
        factors = [build.convert(_atom(atom, kernel), type) for atom in reversed(monomial)]
        product = reduce(builders.times, [*factors, builders.value(abs(factor), type)])
        total = builders.arithmetic(Op.ADD if factor > 0 else Op.SUBTRACT, total, product)
    return total


def _atom(atom: Atom, kernel: Function) -> ir.Expr:
    match atom:
        case int() | Variable() | ir.Position():
            return builders.value(atom)
        case plan.Argument(number):
            return builders.value(kernel.parameters[number])
        case plan.ArrayExtent(number, axis):
            return ir.Extent(INT32, builders.value(kernel.parameters[number]), axis)
        case plan.BlockSize(axis):
            return ir.Position(INT32, Register.BLOCK_SIZE, axis)
        case plan.GridSize(axis):
            return ir.Position(INT32, Register.GRID_SIZE, axis)
    assert isinstance(atom, plan.Apply)
    left, right = _atom(atom.left, kernel), _atom(atom.right, kernel)
    type = INT32 if left.type is INT32 and right.type is INT32 else INT64
    left, right = build.convert(left, type), build.convert(right, type)
    if atom.op in _OPERATORS:
        # The term may be one that the source works out with wrapping, or only under a guard.
        return build.binary(_OPERATORS[atom.op], left, right)
    return build.intrinsic(atom.op, left, right)
