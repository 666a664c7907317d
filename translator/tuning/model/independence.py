"""Proves that no point of a space, or no round of a loop, touches an element that another one writes.

    out[y * width + x * 3 + c], with c below 3    ->    independent, if the launch finds that 3 * xCount <= width

An index is read like a number in a mixed radix. Its digits are the axes, the loop counters and the offsets between
references. If each digit's step is longer than all that the smaller digits span, the index tells every digit.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from translator.analysis.polynomial import Atom, Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import plan, terms
from translator.ir.fold import constant_value
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import UINT32
from translator.tuning.model.references import Reference, References
from translator.tuning.model.shared_sums import sharing_axes
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic

_COMMUTING = ("add", "sub", "min", "max", "and", "or", "xor")


def proved_independent(space: Space) -> Space:
    """The space with its owned arrays, and the conditions that the proof needs. Raises Inapplicable."""
    symbolic = space.symbolic()
    references = References(symbolic, space.body, space.subject.written)
    # Separate threads with no barrier between them have no order to lose.
    had_order = space.had_barriers or any(axis.was_loop for axis in space.axes)
    counts = {axis.variable: Polynomial.of(axis.count) for axis in space.axes}
    owned = set()
    for array in space.subject.kernel.parameters:
        uses = references.to(array)
        if array in references.escaping:
            raise Inapplicable(
                f"'{array.name}' is written and is reached through a helper, another variable or a fixed buffer"
            )
        if any(use.atomic for use in uses):
            _check_atomics(space, symbolic, uses, had_order)
        elif uses and tells_apart(symbolic, uses, counts):
            owned.add(array)
        elif (
            uses and (had_order or any(use.reads for use in uses)) and (had_order or not _is_own_range(symbolic, uses))
        ):
            raise Inapplicable(f"it could not be proved that each element of '{array.name}' belongs to one thread")
    return replace(space, conditions=space.conditions + symbolic.conditions, owned=frozenset(owned))


def _is_own_range(symbolic: Symbolic, uses: list[Reference]) -> bool:
    """Whether each thread walks a range of its own. Ranges that overlapped would race in the source too."""
    for use in uses:
        loops = [loop for loop in symbolic.loops.values() if use.indices == (Polynomial.of(loop.counter),)]
        if not loops or not symbolic.depends_on(loops[0].start):
            return False
    return True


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


def commute(uses: list[Reference]) -> bool:
    """Whether these are all atomics whose order cannot change more than the rounding of a sum."""
    return all(
        operation_of(first) and (operation_of(other) == operation_of(first) or are_distinct(first, other))
        for first in uses
        for other in uses
    )


def sums_floats(uses: list[Reference]) -> bool:
    return any(operation_of(use) == "add" and not is_integer(use.node.type) for use in uses)


def may_collide(uses: list[Reference], threads: Collection[Variable]) -> bool:
    """Whether threads that differ along one of these axes can meet on an element."""
    return any(not use.mentions(axis) for use in uses for axis in threads)


def repeats_float_sums(uses: list[Reference]) -> bool:
    """Whether one point may add floats to the array more than once."""
    return sums_floats(uses) and (len(uses) > 1 or bool(uses[0].loops))


def _check_atomics(space: Space, symbolic: Symbolic, uses: list[Reference], had_order: bool) -> None:
    name = uses[0].array.name
    if not commute(uses):
        raise Inapplicable(f"the result in '{name}' may depend on the order of its atomics")
    if not repeats_float_sums(uses) and not (had_order and sums_floats(uses)):
        return
    # A sum to which several threads add has no fixed order, but a thread's own sum has.
    counts = {axis.variable: Polynomial.of(axis.count) for axis in space.axes}
    if sharing := sharing_axes(symbolic, uses, space.thread_axes):
        symbolic.conditions += space.needs_several_threads(sharing)
    elif had_order and not tells_apart(symbolic, uses, counts):
        raise Inapplicable(f"a thread's floating-point additions to '{name}' may have to keep their order")


def tells_apart(
    symbolic: Symbolic, uses: list[Reference], counts: Mapping[Variable, Polynomial], fixed: Collection[Atom] = ()
) -> bool:
    """Whether an element's indices tell the value of each variable in `counts`, while the `fixed` ones stay the same.

    If so, what the launch must check is added to the conditions of `symbolic`.
    """
    known = [use.indices for use in uses if use.indices]
    if len(known) < len(uses):
        return False
    needs: list[plan.Condition] = []
    untold = dict(counts)
    for indices in zip(*known, strict=True):
        inside = {variable: count for variable, count in untold.items() if variable in indices[0].atoms}
        told = [variable for variable in counts if variable not in untold]
        if inside and (found := _unique(symbolic, inside, indices, [*fixed, *told])) is not None:
            needs += found
            untold = {variable: count for variable, count in untold.items() if variable not in inside}
    if not untold:
        symbolic.conditions += needs
    return not untold


def _unique(
    symbolic: Symbolic, counts: Mapping[Variable, Polynomial], indices: Sequence[Polynomial], fixed: Collection[Atom]
) -> list[plan.Condition] | None:
    kept = [*counts, *fixed]
    heads = {index - index.without(kept) for index in indices}
    if len(heads) > 1 or not all(index.is_linear for index in indices):
        return None
    steps = {variable: indices[0].coefficient(variable) for variable in counts}
    own = [(step * (step.sign or 1), counts[variable]) for variable, step in steps.items()]
    rests = [index.without(kept) for index in indices]
    readings = [[_by_steps(rest) for rest in rests]]
    # The `w - 1` of `y * w + w - 1` would count as a digit with the step of y. Taken whole, it lies within one row.
    if any(((rest - step).constant or 0) < 0 for rest in rests for step, _ in own):
        readings.append([{Polynomial.of(1): rest} for rest in rests])
    for parts in readings:
        needs: list[plan.Condition] = []
        spans = _spans(symbolic, parts, needs)
        if spans is not None and (room := _fitting_digits([*spans.items(), *own])) is not None:
            return needs + room
    return None


def _fitting_digits(digits: list[tuple[Polynomial, Polynomial]]) -> list[plan.Condition] | None:
    """What makes each step longer than all that the smaller digits span. A digit is its step and its count."""
    if len({step for step, _ in digits}) < len(digits):
        return None
    needs: list[plan.Condition] = []
    reach = Polynomial.of(1)
    for step, count in sorted(digits, key=lambda digit: digit[0].magnitude):
        if (slack := (step - reach).constant) is None:
            needs += terms.at_most(reach.as_term(), step.as_term())
        elif slack < 0:
            return None
        reach = step * count
    return needs


def _by_steps(rest: Polynomial) -> dict[Polynomial, Polynomial]:
    """The part of an index that is no axis, as a value for each step that it is a multiple of."""
    parts = {
        Polynomial({monomial: 1}): Polynomial.of(factor)
        for monomial, factor in rest.without(rest.unknowns).parts.items()
    }
    for atom in rest.unknowns:
        step = rest.coefficient(atom)
        sign = step.sign or 1
        parts[step * sign] = parts.get(step * sign, Polynomial.of(0)) + Polynomial.of(atom) * sign
    return parts


def _spans(
    symbolic: Symbolic, indices: list[dict[Polynomial, Polynomial]], needs: list[plan.Condition]
) -> dict[Polynomial, Polynomial] | None:
    """For each step by which the indices differ among themselves or as their loops run, how many values it takes."""
    ranges: list[dict[Polynomial, tuple[Polynomial, Polynomial]]] = []
    zero = Polynomial.of(0)
    for parts in indices:
        ranges.append({})
        for step, part in parts.items():
            low, high = symbolic.extreme(part, False, needs), symbolic.extreme(part, True, needs)
            if low is None or high is None:
                return None
            ranges[-1][step] = low, high
    spans = {}
    for step in dict.fromkeys(step for each in ranges for step in each):
        lows, highs = zip(*[each.get(step, (zero, zero)) for each in ranges], strict=True)
        span = _outermost(highs, terms.maximum) - _outermost(lows, terms.minimum) + 1
        if span.constant != 1:
            spans[step] = span
    return spans


def _outermost(ends: Sequence[Polynomial], choose: Callable[[plan.Term, plan.Term], plan.Term]) -> Polynomial:
    distinct = list(dict.fromkeys(ends))
    return distinct[0] if len(distinct) == 1 else Polynomial.of(reduce(choose, [end.as_term() for end in distinct]))
