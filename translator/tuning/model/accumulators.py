"""Keeps an element in a variable while a loop updates it.

for (k = 0; k < n; k++)                  float cValue = c[i];
    c[i] += a[i, k];             ->      for (k = 0; k < n; k++) cValue += a[i, k];
                                         c[i] = cValue;
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

from translator.analysis.loops import counted_loop, jumps_out
from translator.analysis.operands import uses_in
from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.recurrences import with_carried_elements
from translator.tuning.model.references import Reference, References, is_certain
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import is_edge_test
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.normalise.declarations import with_late_declarations


def with_accumulators(original: Space) -> Space:
    """Only for owned arrays, so that no other point can see the difference."""
    space = original.copy()
    for array in space.subject.kernel.parameters:
        if array in space.owned:
            symbolic = space.symbolic()
            if (body := _promoted(symbolic, array, space.body, symbolic.axes)) is not None:
                space.body = list(with_late_declarations(builders.block(body)).statements)
                space.conditions += symbolic.conditions
            elif (body := with_carried_elements(symbolic, array, space.body)) is not None:
                space.body = body
                space.conditions += symbolic.conditions
    return space


def _promoted(
    symbolic: Symbolic, array: Variable, statements: Sequence[ir.Stmt], known: frozenset[Variable]
) -> list[ir.Stmt] | None:
    """Looks for the shortest run of statements that holds all uses of the array. `known` variables are fixed there."""
    using = [at for at, part in enumerate(statements) if References(symbolic, [part], [array]).all]
    if not using:
        return None
    before, run, after = statements[: using[0]], statements[using[0] : using[-1] + 1], statements[using[-1] + 1 :]
    uses = References(symbolic, run, [array]).all
    if not any(use.loops and use.writes for use in uses) or not all(use.indices for use in uses):
        return None
    is_fixed = all(set(index.unknowns) <= known for use in uses for index in use.indices or ())
    match run:
        case [ir.If(condition, then, None) as branch] if not uses_in(condition)[array]:
            inner = _promoted(symbolic, array, then.statements, known)
            new = inner and [replace(branch, then=builders.block(inner))]
        case [ir.For() as outer] if not is_fixed and (loop := counted_loop(outer)):
            inner = _promoted(symbolic, array, outer.body.statements, known | {loop.counter})
            is_in_body = len(References(symbolic, outer.body.statements, [array]).all) == len(uses)
            new = [replace(outer, body=builders.block(inner))] if inner and is_in_body else None
        case _:
            new = _in_variables(symbolic, run, uses) if is_fixed and not jumps_out(builders.block(run)) else None
    return new and [*before, *new, *after]


def _in_variables(symbolic: Symbolic, run: Sequence[ir.Stmt], uses: list[Reference]) -> list[ir.Stmt] | None:
    elements: dict[tuple[Polynomial, ...], list[Reference]] = {}
    for use in uses:
        elements.setdefault(use.indices or (), []).append(use)
    for first, second in combinations(elements, 2):
        if not any((left - right).constant for left, right in zip(first, second, strict=True)):
            return None
    loads: list[ir.Stmt] = []
    stores: list[ir.Stmt] = []
    names: dict[int, ir.Node] = {}
    for group in elements.values():
        if (guards := _when_touched(symbolic, run, group)) is None:
            return None
        head = group[0]
        element = replace(head.node, indices=tuple(symbolic.closed(index, {}) for index in head.node.indices))
        variable = builders.temporary(f"{head.array.name}Value", element.type)
        first_value = ir.Select(element.type, guards[0], element, build.zero(element.type)) if guards else element
        loads.append(ir.Declare(variable, first_value if head.reads or head.path else None))
        if any(use.writes for use in group):
            stores += builders.guarded(guards, [build.assign(element, builders.value(variable))])
        names |= {id(use.node): builders.value(variable) for use in group}
    return [*loads, *builders.replaced(builders.block(run), names).statements, *stores]


def _when_touched(symbolic: Symbolic, run: Sequence[ir.Stmt], uses: list[Reference]) -> list[ir.Expr] | None:
    """The test, if any, under which the source is certain to touch the element, which is then in bounds."""
    paths = [use.path for use in uses]
    if is_certain(paths, ()):
        return []
    loops = [loop for loop in symbolic.loops.values() if any(loop.loop is outer for outer in uses[0].loops)]
    common = {id(loop.loop): rounds for loop in loops if (rounds := symbolic.common_rounds(loop)) is not None}
    if is_certain(paths, common):
        symbolic.conditions += [need for rounds in common.values() for need in terms.at_most(1, rounds.as_term())]
        return []
    if _is_skipped_only_at_edges(symbolic, uses[0], common) and _lies_inside(symbolic, uses[0]):
        return []  # Where the source skips every round, the element gets its own value back.
    loop = counted_loop(run[0]) if len(run) == 1 else None
    if not loop or not symbolic.is_fixed(loop.start) or not symbolic.is_fixed(loop.bound):
        return None
    assert loop.loop.condition
    return [copy_of(loop.loop.condition, {loop.counter: loop.start})] if is_certain(paths, [id(loop.loop)]) else None


def _is_skipped_only_at_edges(symbolic: Symbolic, use: Reference, common_loops: Collection[int]) -> bool:
    """Whether all that stands around it is such loops, and tests for the edge of a window that they move."""
    edges = {
        id(node)
        for node in symbolic.nodes
        if isinstance(node, ir.If)
        and is_edge_test(symbolic, node.condition)
        and any(name in symbolic.loops for name in uses_in(symbolic.closed(node.condition, {})))
    }
    return all(turn.construct in edges or turn.construct in common_loops for turn in use.path)


def _lies_inside(symbolic: Symbolic, use: Reference) -> bool:
    """Whether the launch can check that the element exists for every point."""
    needs: list[plan.Condition] = []
    for axis, index in enumerate(use.indices or ()):
        low, high = symbolic.extreme(index, False, needs), symbolic.extreme(index, True, needs)
        if low is None or high is None or use.channels > 1 or low.offset < 0:
            return False
        length = plan.ArrayExtent(symbolic.parameters[use.array], axis)
        needs += terms.at_most(0, low.as_term()) + terms.at_most((high + 1).as_term(), length)
    symbolic.conditions += needs
    return True
