"""Variants that keep the caller's grid and block, and so suit any kernel and any size.

void Add(const float* a, float* b)    ->    void Add_restrict(const float* __restrict__ a, float* __restrict__ b)
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from translator.analysis.restrict import Separation, may_restrict_written
from translator.ir import plan
from translator.passes.narrowing import assume_small
from translator.tuning.model.code import has_barrier
from translator.tuning.model.references import Reference, References
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.rewrite.stride_loops import UNROLLED, with_unrolled_strides
from translator.tuning.subject import Subject


def restricted(subject: Subject, arrays: Separation) -> Rewritten:
    """The kernel with `__restrict__` arrays and 32-bit indices. It has no `changes` if neither applies."""
    kernel, conditions = assume_small(subject.kernel)
    assert kernel.body
    result = Rewritten(kernel.body.statements, list(conditions), [])
    if not may_restrict_written(subject.kernel, subject.accesses):
        result.shared_arrays = set(subject.written)
    if arrays.conditions:
        result.occasions.append("the arrays do not overlap")
    if arrays.conditions and (arrays.read_only or not result.shared_arrays):
        result.changes.append("its arrays are __restrict__")
    if conditions:
        result.occasions.append("the sizes fit 32 bits")
        result.changes.append("its indices have 32 bits")
    return result


def may_gain_by_restrict(subject: Subject) -> bool:
    """The keyword only lets loads pass stores and barriers, so a kernel that loads first gains nothing."""
    assert subject.kernel.body
    body = subject.kernel.body
    references = References(Symbolic(subject, body.statements, {}), body.statements)
    if references.escaping or has_barrier(body):
        return True
    # The time goes to the innermost loops, so a store in a loop around them is in nobody's way.
    outer = {id(loop) for use in references.all for loop in use.loops[:-1]}
    by_loop: dict[int | None, list[Reference]] = {}
    for use in references.all:
        by_loop.setdefault(id(use.loops[-1]) if use.loops else None, []).append(use)
    # In a loop, the next round's loads follow this round's stores.
    orders = [uses if loop is None else uses * 2 for loop, uses in by_loop.items() if loop not in outer]
    # An atomic takes far longer than the loads that it holds up.
    pairs = [pair for uses in orders for pair in combinations(uses, 2)]
    return any(first.writes and not first.atomic and later.reads for first, later in pairs)


def unrolled(base: Rewritten, subject: Subject, assumed: Sequence[plan.Condition]) -> Rewritten | None:
    """`base` with the subject's body, its strided loops unrolled. That body is right under the `assumed` conditions."""
    if not subject.kernel.body or not (found := with_unrolled_strides(subject, subject.kernel.body)):
        return None
    body, conditions = found
    return replace(
        base,
        body=body.statements,
        conditions=[*base.conditions, *assumed, *conditions],
        changes=[*base.changes, UNROLLED],
        occasions=[*base.occasions, "the loops are long"],
    )
