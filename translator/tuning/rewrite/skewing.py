"""Starts each row's tiles a little early, so that their packs are aligned even where the rows are not.

    out[y * width + x] = ...;    ->    int x0 = (blockIdx.x * 64 + threadIdx.x) * 4 - threadIdx.y * rowSkew % 4;

The launch passes `width % 4` as `rowSkew`. A thread takes one row, and a block's height is a multiple of four. If the
first row starts at an offset, as in a part of an image, that adds a `firstSkew`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.nodes import Op, Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.tuning import builders
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.grid import Grid
from translator.tuning.rewrite.packs import start_of_row
from translator.tuning.rewrite.slots import Slots

_RUN = 4


def skewed(start: ir.Declare, slots: Slots, symbolic: Symbolic, body: Sequence[ir.Stmt], grid: Grid) -> ir.Declare:
    """`start` declares the first of the `slots`. Their skew is set here, and the grid gets the parameters for it."""
    assert slots.size == _RUN and grid.extents[1] % _RUN == 0 and start.value
    row = grid.axes[1].variable
    slots.skew = skew = _skew_for(symbolic, body, slots.variable, row)
    if not skew:
        return start

    def passed(name: str, amount: Polynomial) -> Variable:
        parameter = builders.temporary(name)
        grid.conditions += terms.at_most(0, amount.as_term())
        grid.extras[parameter] = plan.Apply(plan.TermOp.REMAINDER, amount.as_term(), _RUN)
        return parameter

    shift = builders.times(ir.Position(INT32, Register.THREAD_INDEX, 1), passed("rowSkew", skew.coefficient(row)))
    if first := skew.without([row]):
        shift = builders.plus(shift, passed("firstSkew", first))
    return replace(start, value=builders.arithmetic(Op.SUBTRACT, start.value, builders.remainder(shift, _RUN)))


def _skew_for(symbolic: Symbolic, body: Sequence[ir.Stmt], column: Variable, row: Variable) -> Polynomial:
    """What aligns the first array that it can, where stores come first. The others must happen to agree with it."""
    for use in sorted(References(symbolic, body).all, key=lambda use: not use.writes):
        stride = use.stride(column)
        if use.indices and stride and stride % 2 and not use.atomic:
            place = start_of_row(use, symbolic.parameters[use.array]) + use.indices[-1]
            place = place.without([atom for atom in place.unknowns if atom is not row]) - place.offset
            # An odd number times itself leaves 1 when divided by four, so this undoes the stride.
            skew = Polynomial({monomial: factor * stride % _RUN for monomial, factor in place.parts.items()})
            if skew.is_linear and skew.coefficient(row):
                return skew
    return Polynomial({})
