"""Proves that no logical thread touches an element that another one writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import plan, terms
from translator.ir.fold import constant_value
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import UINT32
from translator.tuning.model.positions import Axis
from translator.tuning.model.references import Reference, References
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic

_COMMUTING = ("add", "sub", "min", "max", "and", "or", "xor")


def proved_independent(space: Space) -> Space:
    """The space with its owned arrays, and the conditions that the proof needs. Raises Inapplicable."""
    needed = list(space.conditions)
    symbolic = space.symbolic()
    references = References(symbolic, space.body)
    # Separate threads with no barrier between them have no order to lose.
    had_order = space.had_barriers or any(axis.was_loop for axis in space.axes)
    owned = set()
    for array in space.subject.kernel.parameters:
        uses = references.to(array)
        if array not in space.subject.written:
            continue
        if array in references.escaping:
            raise Inapplicable(f"'{array.name}' is written and is reached through a helper or another variable")
        if any(use.atomic for use in uses):
            _check_atomics(array, uses, had_order)
        elif (conditions := _ownership(symbolic, space.axes, uses)) is not None:
            needed += conditions
            owned.add(array)
        elif had_order or any(use.reads for use in uses):
            raise Inapplicable(f"one thread may touch an element of '{array.name}' that another writes")
    return replace(space, conditions=needed + symbolic.conditions, owned=frozenset(owned))


def operation_of(use: Reference) -> str | None:
    """Atomics of one operation give the same result in any order. Subtracting counts as adding."""
    if not use.atomic:
        return None
    name = use.atomic.builtin.name.removeprefix("atomic_")
    if name == "inc" and use.atomic.type is UINT32 and constant_value(use.atomic.arguments[1]) == UINT32.maximum:
        return "add"
    return name.replace("sub", "add") if name in _COMMUTING else None


def are_distinct(first: Reference, second: Reference) -> bool:
    """Whether they name different elements, whichever threads they are in."""
    pairs = zip(first.indices or (), second.indices or (), strict=False)
    return any(not left.unknowns and (left - right).constant for left, right in pairs)


def _check_atomics(array: Variable, uses: list[Reference], had_order: bool) -> None:
    for first in uses:
        operation = operation_of(first)
        if not operation or any(operation_of(other) != operation and not are_distinct(first, other) for other in uses):
            raise Inapplicable(f"the result in '{array.name}' depends on the order of its atomics")
        if had_order and operation == "add" and first.atomic and not is_integer(first.atomic.type):
            raise Inapplicable(f"a thread's floating-point additions to '{array.name}' must keep their order")


def _ownership(symbolic: Symbolic, axes: list[Axis], uses: list[Reference]) -> list[plan.Condition] | None:
    """The conditions under which an element's indices tell which logical thread touches it."""
    known = [use.indices for use in uses if use.indices]
    if len(known) < len(uses):
        return None
    conditions: list[plan.Condition] = []
    unknown = list(axes)
    for indices in zip(*known, strict=True):
        inside = [axis for axis in axes if axis.variable in indices[0].atoms]
        if inside and (found := _unique(symbolic, inside, indices)) is not None:
            conditions += found
            unknown = [axis for axis in unknown if axis not in inside]
    return None if unknown and uses else conditions


def _unique(symbolic: Symbolic, axes: list[Axis], indices: Sequence[Polynomial]) -> list[plan.Condition] | None:
    """For `y * width + x * 3 + channel`: each step must be longer than all that the smaller ones span."""
    variables = [axis.variable for axis in axes]
    offsets: list[int] = []
    bases = set()
    for index in indices:
        base, own_offsets = symbolic.split_offsets(index)
        bases.add(base)
        offsets += own_offsets
    base = bases.pop()
    if bases or not base.is_linear or base.without(variables).unknowns:
        return None
    steps = {axis: base.coefficient(axis.variable) for axis in axes}
    for order in permutations(axes):
        sizes = [steps[axis] * steps[axis].sign for axis in order]
        if not all(sizes) or sizes != sorted(sizes, key=_magnitude):
            continue
        conditions: list[plan.Condition] = []
        span: plan.Term = max(offsets) - min(offsets) + 1
        for axis, size in zip(order, sizes, strict=True):
            if isinstance(span, int) and size.constant is not None and span > size.constant:
                return None
            conditions += terms.at_most(span, size.as_term())
            span = terms.multiply(size.as_term(), axis.count)
        return conditions
    return None


def _magnitude(step: Polynomial) -> tuple[int, int]:
    return max((len(monomial), factor) for monomial, factor in step.parts.items())
