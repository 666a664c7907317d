"""Speeds up the fold of a running minimum or maximum of floats, whose compare and select would wait for each other.

    for each step:                        best = -infinity; for each step: best = fmaxf(best, term);
        if (term > top) top = term;  ->   if (best > top) top = best;

Both pass over NaNs. They could differ only in which of 0 and -0 they keep, so a best of 0 is sought the old way.
"""

from __future__ import annotations

import math
from dataclasses import replace

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import is_remark
from translator.ir.types import Scalar
from translator.tuning import builders
from translator.tuning.model.folds import Fold


def with_quick_extremum(loop: ir.For, fold: Fold) -> list[ir.Stmt]:
    """`loop` runs the serial part for each step of a strip. Any other fold stays as it is."""
    match [statement for statement in fold.serial if not is_remark(statement) and statement not in fold.indices]:
        case [ir.If(ir.Binary(_, Op.LESS | Op.GREATER as op, left, right), then, None)]:
            stores = [statement for statement in then.statements if not is_remark(statement)]
        case _:
            return [loop]
    match stores:
        case [ir.Evaluate(ir.Assign(Scalar(is_float=True) as type, ir.Name() as kept, ir.Name() as term))]:
            if {left, right} != {kept, term} or term.variable not in fold.terms:
                return [loop]
        case _:
            return [loop]
    takes_larger = (op is Op.GREATER) == (left == term)
    best = builders.temporary("best", type)
    value = builders.value(best)
    search = build.assign(value, build.intrinsic("fmax" if takes_larger else "fmin", value, term))
    is_better = build.binary(Op.GREATER if takes_larger else Op.LESS, value, kept)
    taking = builders.choice(
        build.binary(Op.NOT_EQUAL, value, build.zero(type)), [build.assign(kept, value)], [replace(loop, unroll=1)]
    )
    return [
        ir.Declare(best, build.literal(-math.inf if takes_larger else math.inf, type)),
        replace(loop, body=builders.block([search])),
        *builders.guarded([is_better], [taking]),
    ]
