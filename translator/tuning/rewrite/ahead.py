"""Makes each thread load a strip of rounds ahead, for loops down columns that too few threads would wait for.

    for (j = 0; j < n; j++)             fetch the first strip of a into registers
        sum += a[j, x];           ->    for each strip:
                                            for each round of it: sum += aNext[cell];
                                            fetch the next strip

The compiler unrolls such a loop too, but then loads only a few rounds ahead, to save registers.
"""

from __future__ import annotations

from collections.abc import Sequence

from translator.analysis.loops import CountedLoop, counted_loop
from translator.ir import build, terms
from translator.ir import nodes as ir
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.code import changed_by
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.model.writing import code_of
from translator.tuning.rewrite.fetching import Passes
from translator.tuning.rewrite.grid import for_cells


def with_loads_ahead(symbolic: Symbolic, body: Sequence[ir.Stmt], strip: int) -> list[ir.Stmt]:
    """For the loops that are in no other, and that all points run alike."""
    result: list[ir.Stmt] = []
    for statement in body:
        if isinstance(statement, ir.If):
            arms = [arm.statements if arm else () for arm in (statement.then, statement.otherwise)]
            then, otherwise = (with_loads_ahead(symbolic, arm, strip) for arm in arms)
            result.append(builders.choice(statement.condition, then, otherwise))
        else:
            loop = counted_loop(statement)
            result += (loop and _in_strips(symbolic, loop, strip)) or [statement]
    return result


def _in_strips(symbolic: Symbolic, loop: CountedLoop, strip: int) -> list[ir.Stmt] | None:
    count = symbolic.common_rounds(loop)
    if count is None or symbolic.values_of(loop.counter):
        return None
    passes = Passes(symbolic, loop.loop.body.statements, strip, carried=changed_by(loop.loop.body))
    if not passes.registers:
        return None
    symbolic.conditions += terms.at_most(1, count.as_term()) + terms.at_most(count.as_term(), MOST_POINTS)
    rounds, start = code_of(count, symbolic.subject.kernel), symbolic.closed(loop.start, {})
    done = builders.temporary(f"{loop.counter.name}Done")

    def for_round(round: ir.Expr, statements: Sequence[ir.Stmt]) -> Sequence[ir.Stmt]:
        counter = ir.Declare(loop.counter, builders.plus(start, build.convert(round, start.type)))
        return copy_of(builders.block([counter, *statements]), {}).statements

    def fetch(first: ir.Expr) -> ir.Stmt:
        # A cell beyond the end repeats the last round's loads.
        round = builders.smaller(builders.plus(first, passes.cell), builders.plus(rounds, -1))
        return for_cells(passes.cell, strip, for_round(round, passes.fetch))

    round = builders.plus(done, passes.cell)
    work = for_cells(
        passes.cell, strip, builders.guarded([builders.less(round, rounds)], for_round(round, passes.work))
    )
    strips = builders.loop(done, 0, rounds, strip, [work, fetch(builders.plus(done, strip))])
    return [*passes.registers, fetch(builders.value(0)), strips]
