"""Makes an axis of a loop whose rounds are independent, and one axis of two that only ever count together.

for each id below threads:                       for each id, and each j below chunk:       for each i below n:
    for (j = 0; j < chunk; j++)            ->        if (id * chunk + j < n)          ->        work(i);
        if (id * chunk + j < n) work(...);               work(id * chunk + j);
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import permutations

from translator.analysis.loops import CountedLoop, counted_loop
from translator.analysis.operands import uses_in
from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.query import is_remark
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType
from translator.ir.walk import walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.independence import proved_independent
from translator.tuning.model.positions import Axis, joined
from translator.tuning.model.references import References
from translator.tuning.model.space import Space, peel
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.model.writing import code_of

_MOST_UNROLLED_ROUNDS = 256


def with_loops_as_axes(outer: Space) -> Space | None:
    """None unless all of the body's work is in loops of one length, whose rounds could run in any order."""
    symbolic = outer.symbolic()
    loops = list(symbolic.loops.values())
    long = [loop for loop in loops if _unrolled_rounds(symbolic, loop) > _MOST_UNROLLED_ROUNDS]
    if not long:
        # A short loop is better unrolled, unless it only counts through the thread's chunk.
        space = _with_new_axis(outer, loops) if len(loops) == 1 else None
        return space if space and _fuses_last_axis(space) else None
    outermost = [loop for loop in long if not any(_holds(other, loop) for other in long)]
    innermost = [loop for loop in long if not any(_holds(loop, other) for other in long)]
    # If the outer loops carry something from round to round, the inner ones may not.
    space = _with_new_axis(outer, outermost) or _with_new_axis(outer, innermost)
    return space and (with_loops_as_axes(space) or space)


def _unrolled_rounds(symbolic: Symbolic, loop: CountedLoop) -> float:
    """Those of its innermost loops, in all. They are infinite if it is not a short loop itself."""
    inner = [_unrolled_rounds(symbolic, other) for other in symbolic.loops.values() if _holds(loop, other)]
    values = symbolic.values_of(loop.counter)
    return len(values) * max((rounds for rounds in inner if rounds < math.inf), default=1) if values else math.inf


def _fuses_last_axis(space: Space) -> bool:
    fused = with_fused_axes(space)
    return fused is not None and space.axes[-1].variable not in fused.variables


def _with_new_axis(outer: Space, chosen: Sequence[CountedLoop]) -> Space | None:
    space = outer.copy()
    symbolic = space.symbolic()
    lengths = {symbolic.common_rounds(loop) for loop in chosen}
    if len(lengths) != 1 or (rounds := lengths.pop()) is None:
        return None
    axis = Axis(builders.temporary(f"{chosen[0].counter.name}Round"), [], [rounds], was_loop=True)
    bodies: dict[int, ir.Node] = {}
    for loop in chosen:
        start = symbolic.closed(loop.start, {})
        counter = builders.plus(start, build.convert(builders.value(axis.variable), start.type))
        bodies[id(loop.loop)] = builders.block([ir.Declare(loop.counter, counter), *loop.loop.body.statements])
    if not _only_leads_to(symbolic, space.body, bodies):
        return None
    space.axes.append(axis)
    space.body = builders.flattened(builders.replaced(builders.block(space.body), bodies).statements)
    space.conditions += symbolic.conditions + terms.at_most(axis.count, MOST_POINTS)
    peel(space, may_carry=True)
    space.name, space.changes = "rounds", [*space.changes, f"the rounds over {axis.variable.name} run side by side"]
    try:
        return proved_independent(space)
    except Inapplicable:
        return None


def _holds(outer: CountedLoop, inner: CountedLoop) -> bool:
    return any(node is inner.loop for node in walk(outer.loop.body))


def _only_leads_to(symbolic: Symbolic, statements: Sequence[ir.Stmt], loops: Collection[int]) -> bool:
    """Whether the code outside these loops, which are known by identity, can be run afresh for each round."""

    def leads(statement: ir.Stmt) -> bool:
        if id(statement) in loops or is_remark(statement) or _is_fixed_declaration(symbolic, statement):
            return True
        if loop := counted_loop(statement):
            tests, arms = [loop.start, loop.bound, loop.step], [loop.loop.body]
        elif isinstance(statement, ir.If):
            tests, arms = [statement.condition], [statement.then, *filter(None, [statement.otherwise])]
        else:
            return False
        return all(map(symbolic.is_fixed, tests)) and all(leads(part) for arm in arms for part in arm.statements)

    return all(map(leads, statements))


def _is_fixed_declaration(symbolic: Symbolic, statement: ir.Stmt) -> bool:
    value = symbolic.definitions.get(statement.variable) if isinstance(statement, ir.Declare) else None
    return isinstance(statement, ir.DeclareConstant) or (value is not None and symbolic.is_fixed(value))


def with_fused_axes(apart: Space) -> Space | None:
    """None unless some two axes appear only as `slow * width + fast`, where the fast one runs to the width."""
    for fast, slow in permutations(apart.axes, 2):
        space, width = apart.copy(), fast.limits[-1]
        _in_first_rows(space, fast.variable, slow.variable, width)
        symbolic, variable = space.symbolic(), builders.temporary("place")
        body = joined(symbolic, space.body, fast.variable, slow.variable, width, variable)
        if body is None or not uses_in(builders.block(body))[variable]:
            continue
        limits = [limit * width for limit in slow.limits]
        fused = Axis(variable, [], limits, fast.is_lanes or slow.is_lanes, fast.was_loop or slow.was_loop)
        space.axes = [fused, *(axis for axis in space.axes if axis.variable not in (fast.variable, slow.variable))]
        space.body = body
        space.conditions += symbolic.conditions + terms.at_most(1, width.as_term())
        space.conditions += terms.at_most(width.as_term(), fast.count) + terms.at_most(fused.count, MOST_POINTS)
        peel(space, may_carry=True)
        if not fast.was_loop and not fast.is_lanes:
            space.changes = [*space.changes, f"neighbouring lanes take neighbouring values of {fast.variable.name}"]
        return with_fused_axes(space) or space
    return None


def _in_first_rows(space: Space, fast: Variable, slow: Variable, width: Polynomial) -> None:
    """Writes `a[slow, fast]` as `a[0, slow * width + fast]`, for the arrays that are used in no other way."""
    symbolic = space.symbolic()
    references, flat = References(symbolic, space.body), dict[int, ir.Node]()
    place = code_of(Polynomial.of(slow) * width + Polynomial.of(fast), space.subject.kernel)
    for array, number in symbolic.parameters.items():
        uses = references.to(array)
        is_matrix = isinstance(array.type, ArrayType) and array.type.rank == 2 and array not in references.escaping
        if (
            is_matrix
            and uses
            and all(use.indices == (Polynomial.of(slow), Polynomial.of(fast)) and not use.atomic for use in uses)
        ):
            flat |= {id(use.node): replace(use.node, indices=(build.literal(0), copy_of(place, {}))) for use in uses}
            space.conditions += terms.equal(plan.ArrayExtent(number, 1), width.as_term())
            space.long_rows |= {array}
    space.body = list(builders.replaced(builders.block(space.body), flat).statements)
    space.conditions += symbolic.conditions
