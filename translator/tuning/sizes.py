"""Finds a kernel's small run-time sizes, such as a radius, and makes a copy of the kernel in which they are constants.

    for (int i = -radius; i <= radius; i++)    ->    for (int i = -3; i <= 3; i++),    used where radius == 3

With constant lengths, inner loops can be unrolled, and tiles have no more room than they need.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from translator.analysis.operands import changing_variables
from translator.analysis.polynomial import Atom, Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable
from translator.ir.types import Scalar
from translator.ir.walk import rewrite
from translator.tuning.model.nests import Nest, find_nests
from translator.tuning.model.references import References
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import trend
from translator.tuning.model.views import Views
from translator.tuning.schedule.tiles import is_window
from translator.tuning.subject import Subject

Size: TypeAlias = plan.Argument | plan.ArrayExtent

_MOST_SIZES = 8


def small_sizes(views: Views) -> list[Size]:
    """Those that set the lengths of inner loops, of a stencil's windows, the steps between windows, and the channels.

    In a box of three axes or more, some axes are short too, and the best tiles depend on which.
    """
    found: list[Atom] = []
    space = views.finest
    symbolic = space.symbolic()
    nests = find_nests(symbolic, space.body)[1:]
    for nest in nests:
        for rounds in nest.loops:
            if rounds.outer or is_window(nest, rounds):
                found += [atom for each in rounds.count.atoms for atom in _leaves(each)]
        for load in nest.loads:
            for index in filter(None, (trend(symbolic, index) for index in load.nodes[0].indices)):
                found += _window_steps(index, space.variables, nest)
    lengths = [atom for axis in space.axes for atom in _leaves(axis.limits[-1].as_term())]
    found = [atom for atom in found if atom not in lengths]
    if len(space.axes) > 2 and any(len(nest.loops) > 1 for nest in nests):
        found += [atom for nest in nests for atom in _leaves(nest.loops[0].count.as_term())] + lengths
    found += _channel_counts(views.split or views.plain)
    kernel = space.subject.kernel
    changing = changing_variables(kernel.body) if kernel.body else set()
    sizes = [atom for atom in dict.fromkeys(found) if isinstance(atom, Size)]
    return [size for size in sizes if kernel.parameters[size.parameter] not in changing][:_MOST_SIZES]


def _channel_counts(space: Space) -> list[Atom]:
    """In a picture, the lengths of the loops that go along each point's own elements."""
    if len(space.axes) < 2:
        return []
    symbolic = space.symbolic()
    own = [use for use in References(symbolic, space.body).all if all(map(use.mentions, space.variables))]
    counts = [
        symbolic.common_rounds(loop)
        for counter, loop in symbolic.loops.items()
        if any(use.stride(counter) in (1, -1) and not any(map(use.stride, space.variables)) for use in own)
    ]
    return [leaf for count in counts if count for atom in count.atoms for leaf in _leaves(atom)]


def _window_steps(index: Polynomial, axes: Sequence[Variable], nest: Nest) -> list[Atom]:
    """The `stride` of `x * stride + k`. In a nest, two axes must share it, or it is more likely a row's length."""
    loops = nest.loops[1:] or nest.loops
    ratios = [
        index.coefficient(axis).exact_quotient(step)
        for axis in axes
        for rounds in loops
        if (step := index.coefficient(rounds.loop.counter))
    ]
    atoms = Counter(ratio.atoms[0] for ratio in ratios if ratio and ratio.magnitude == (1, 1) and len(ratio.parts) == 1)
    if len(axes) == len(nest.loops) == 1:
        return [atom for atom in atoms if atom not in loops[0].count.atoms]
    return [atom for atom, count in atoms.items() if count > 1 and len(loops) > 1]


def _leaves(term: Atom) -> list[Atom]:
    return _leaves(term.left) + _leaves(term.right) if isinstance(term, plan.Apply) else [term]


def with_sizes(subject: Subject, sizes: Mapping[Size, int]) -> tuple[Subject, list[plan.Condition]]:
    """The kernel for these values, and the conditions under which it is the same kernel."""
    kernel = subject.kernel
    assert kernel.body
    changing = changing_variables(kernel.body)
    usable = {size: value for size, value in sizes.items() if kernel.parameters[size.parameter] not in changing}

    def change(node: ir.Node) -> ir.Node:
        match node:
            case ir.Name(Scalar() as type, variable) if variable in kernel.parameters:
                value = usable.get(plan.Argument(kernel.parameters.index(variable)))
            case ir.Extent(Scalar() as type, ir.Name(_, variable), axis) if variable in kernel.parameters:
                value = usable.get(plan.ArrayExtent(kernel.parameters.index(variable), axis))
            case _:
                return node
        return node if value is None else build.literal(value, type, node.span)

    body = rewrite(kernel.body, change)
    conditions = [condition for size, value in usable.items() for condition in terms.equal(size, value)]
    return replace(subject, kernel=replace(kernel, body=body)), conditions


def described(kernel: Function, sizes: Mapping[Size, int]) -> list[str]:
    """As clauses for the comment above a variant."""
    clauses = []
    for size, value in sizes.items():
        name = kernel.parameters[size.parameter].name
        clauses.append(
            f"{name} is {value}"
            if isinstance(size, plan.Argument)
            else f"axis {size.axis} of {name} has length {value}"
        )
    return clauses
