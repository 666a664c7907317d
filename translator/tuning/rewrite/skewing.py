"""Starts each row's tiles a little early, so that their packs are aligned even where the rows are not.

    out[y * width + x] = ...;    ->    int x0 = (blockIdx.x * 64 + threadIdx.x) * 4 - threadIdx.y * rowSkew % 4;

The launch passes `width % 4` as `rowSkew`. A thread takes one row, and a block's height is a multiple of four. If the
first row starts at an offset, as in a part of an image, that adds a `firstSkew`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.nodes import Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.tuning import builders
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.grid import Grid
from translator.tuning.rewrite.packs import start_of_row
from translator.tuning.schedule.schedule import SKEWED_RUN


class Shift(NamedTuple):
    """How far a thread's points start early, with what the launch must pass and check for that."""

    value: ir.Expr
    extras: dict[Variable, plan.Term]
    conditions: list[plan.Condition]


def shift_of(skew: Polynomial, grid: Grid) -> Shift:
    assert grid.extents[1] % SKEWED_RUN == 0
    if not skew:
        return Shift(builders.value(0), {}, [])
    row, for_each_row, for_all = grid.axes[1].variable, builders.temporary("rowSkew"), builders.temporary("firstSkew")
    amounts = {for_each_row: skew.coefficient(row).as_term()}
    total = builders.times(ir.Position(INT32, Register.THREAD_INDEX, 1), for_each_row)
    if first := skew.without([row]):
        amounts[for_all], total = first.as_term(), builders.plus(total, for_all)
    return Shift(
        builders.remainder(total, SKEWED_RUN),
        {name: plan.Apply(plan.TermOp.REMAINDER, amount, SKEWED_RUN) for name, amount in amounts.items()},
        [condition for amount in amounts.values() for condition in terms.at_most(0, amount)],
    )


def find_skew(symbolic: Symbolic, body: Sequence[ir.Stmt], grid: Grid) -> Polynomial:
    """What aligns the first array that it can, where stores come first. The others must happen to agree with it."""
    column, row = (axis.variable for axis in grid.axes[:2])
    for use in sorted(References(symbolic, body).all, key=lambda use: not use.writes):
        stride = use.stride(column)
        if use.indices and stride and stride % 2 and not use.atomic:
            place = start_of_row(use, symbolic.parameters[use.array]) + use.indices[-1]
            place = place.without([atom for atom in place.unknowns if atom is not row]) - place.offset
            # An odd number times itself leaves 1 when divided by four, so this undoes the stride.
            skew = Polynomial({monomial: factor * stride % SKEWED_RUN for monomial, factor in place.parts.items()})
            if skew.is_linear and skew.coefficient(row):
                return skew
    return Polynomial({})
