"""Keeps in a variable the element that each round of a loop leaves for the next.

    for (k = 1; k < n; k++)                  float aBefore = 1 < n ? a[i, 0] : 0;
        a[i, k] += a[i, k - 1];      ->      for (k = 1; k < n; k++) { aBefore = a[i, k] + aBefore; a[i, k] = aBefore; }

Each round then touches only its own element, so a team can load and store for many rounds at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.loops import CountedLoop
from translator.analysis.polynomial import Polynomial
from translator.ir import build, terms
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.ir.walk import walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic


def with_carried_elements(symbolic: Symbolic, array: Variable, body: Sequence[ir.Stmt]) -> list[ir.Stmt] | None:
    """The array must be owned, so that no other point writes these elements. None if no loop has this form."""
    for loop in symbolic.loops.values():
        is_simple = constant_value(loop.step) == 1 and symbolic.is_fixed(loop.start) and symbolic.is_fixed(loop.bound)
        if is_simple and (new := _carrying(symbolic, array, loop)):
            return builders.flattened(builders.replaced(builders.block(body), {id(loop.loop): new}).statements)
    return None


def _carrying(symbolic: Symbolic, array: Variable, loop: CountedLoop) -> ir.Block | None:
    statements = list(loop.loop.body.statements)
    uses = References(symbolic, statements, [array]).all
    writes = [use for use in uses if use.writes]
    if len(writes) != 1 or not (current := writes[0].indices) or not isinstance(writes[0].node.type, Scalar):
        return None
    inner = {node.variable for node in walk(loop.loop.body) if isinstance(node, ir.Declare)}
    if not all(inner.isdisjoint(index.atoms) and index.is_linear for index in current):
        return None
    previous = tuple(index.substitute(loop.counter, Polynomial.of(loop.counter) - 1) for index in current)
    reads = [use for use in uses[: uses.index(writes[0])] if use.indices == previous]
    certain = [use for use in reads if not use.path]
    if not certain or any(use.indices != current for use in uses if use not in reads):
        return None
    steps = [step for index in current if (step := index.coefficient(loop.counter))]
    if not steps:
        return None
    variable = builders.temporary(f"{array.name}Before", writes[0].node.type)
    carried = builders.value(variable)
    names = {id(use.node): carried for use in reads}
    for at, statement in enumerate(statements):
        match builders.spelt_out(statement):
            case ir.Evaluate(ir.Assign(_, target, value)) if target is writes[0].node:
                statements[at : at + 1] = [build.assign(carried, value), build.assign(target, carried)]
                break
    else:
        return None
    # With a step of 0 at run time, the two elements would be one.
    symbolic.conditions += terms.at_most(1, (steps[0] * (steps[0].sign or 1)).as_term())
    assert loop.loop.condition
    first = {loop.counter: loop.start}
    element = replace(certain[0].node, indices=tuple(symbolic.closed(each, first) for each in certain[0].node.indices))
    start = ir.Select(variable.type, copy_of(loop.loop.condition, first), element, build.zero(variable.type))
    new = replace(loop.loop, body=builders.replaced(builders.block(statements), names))
    return builders.block([ir.Declare(variable, start), new])
