"""Tells a sum of floats to which several threads add, and which so has no fixed order, from one thread's own.

    atomicAdd(&bins[keys[y, x]], w);            shared along y
    atomicAdd(&sums[y, keys[y, x]], w);         each y has its own elements
    if (y == 0) atomicAdd(&total[0], w);        one y adds everything

A doubt counts against sharing, which costs only speed.
"""

from __future__ import annotations

from collections.abc import Collection

from translator.analysis.loops import CountedLoop
from translator.analysis.operands import uses_in
from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.query import conjuncts
from translator.ir.symbols import Variable
from translator.tuning.model.references import Reference
from translator.tuning.model.symbolic import Symbolic


def sharing_axes(symbolic: Symbolic, uses: list[Reference], threads: Collection[Variable]) -> list[Variable]:
    """Those of the axes that neither an index nor a test tells apart. It adds to the conditions of `symbolic`."""
    tests = [node for node in symbolic.nodes if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS]
    choices = [*tests, *(node.value for node in symbolic.nodes if isinstance(node, ir.Switch))]
    # Any test may steer an index that is counted up, as in `for (k = 0; k < y; k++) at += lengths[k]`.
    if not any(_is_counted_up(symbolic, use) for use in uses):
        harmless = _harmless_tests(symbolic) if any(use.path for use in uses) else set(map(id, choices))
        choices = [choice for choice in choices if id(choice) not in harmless]
    telling = [*(use.follows for use in uses), *map(symbolic.follows, choices)]
    return [axis for axis in threads if not any(axis in axes for axes in telling)]


def _is_counted_up(symbolic: Symbolic, use: Reference) -> bool:
    code = [*use.node.indices, *symbolic.declarations_for(use.node.indices, symbolic.definitions)]
    return any(name in symbolic.unstable for part in code for name in uses_in(part))


def _harmless_tests(symbolic: Symbolic) -> set[int]:
    """The identities of the tests that let several threads through."""
    found = {id(loop.loop.condition) for loop in symbolic.loops.values() if _runs_in_several(symbolic, loop)}
    for node in symbolic.nodes:
        if isinstance(node, ir.If) and not node.otherwise:
            for test in conjuncts(node.condition):
                if _holds_in_first_two(symbolic, symbolic.margin(test, symbolic.peek)):
                    symbolic.margin(test)
                    found.add(id(test))
    return found


def _runs_in_several(symbolic: Symbolic, loop: CountedLoop) -> bool:
    span = symbolic.span(loop)
    if span is None:
        return False
    grows = all(span.coefficient(axis).constant == 1 for axis in symbolic.axes.intersection(span.atoms))
    return grows or _holds_in_first_two(symbolic, span - 1)


def _holds_in_first_two(symbolic: Symbolic, margin: Polynomial | None) -> bool:
    """Whether a margin shrinks along one axis, and the launch can see that it is not negative at 0 and 1."""
    axes = list(symbolic.axes.intersection(margin.atoms)) if margin else []
    if not margin or len(axes) != 1 or margin.coefficient(axes[0]).sign >= 0:
        return False
    needs: list[plan.Condition] = []
    least = [symbolic.extreme(margin.substitute(axes[0], Polynomial.of(value)), False, needs) for value in (0, 1)]
    if not all(each is not None and each.atoms for each in least):
        return False
    symbolic.conditions += needs + [need for each in least if each for need in terms.at_most(0, each.as_term())]
    return True
