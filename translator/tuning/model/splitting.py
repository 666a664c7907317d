"""Finds the axes that a kernel works out from one position by dividing it.

for each i below w * h:                      for each y below h, and x below w:
    b[i / w, i % w] = a[i];          ->          b[y, x] = a[y * w + x];
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from translator.analysis.polynomial import Atom, Polynomial, is_term
from translator.ir import build, terms
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin
from translator.ir.nodes import Op
from translator.ir.types import INT32, INT64
from translator.ir.walk import map_children
from translator.tuning import builders
from translator.tuning.model.positions import Axis
from translator.tuning.model.space import Space, peel
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.writing import code_of

_NARROWEST = 5
"""Division by a smaller constant picks channels, not rows."""
_MOST_STEPS = 24


class _Division(NamedTuple):
    """A node that divides `whole * divisor + axis`, or takes the remainder of that."""

    node: ir.Expr
    is_quotient: bool
    divisor: Polynomial
    whole: Polynomial
    axis: Axis


class _Split(NamedTuple):
    axis: Axis
    slow: Axis
    divisor: Polynomial


def with_split_axes(flat: Space) -> Space | None:
    """None unless the kernel divides a position."""
    space = flat.copy()
    splits: list[_Split] = []
    for _ in range(_MOST_STEPS):
        symbolic = space.symbolic()
        divisions = [found for node in symbolic.nodes if (found := _division(space, symbolic, node))]
        solved = [each for each in divisions if each.axis.limits == [each.divisor]]
        values = {
            id(each.node): each.whole if each.is_quotient else Polynomial.of(each.axis.variable) for each in solved
        }
        values |= _differences(symbolic) if splits else {}
        if values:
            space.body = _with_values(symbolic, space.body, values)
        elif divisions:
            # The largest first, so that `i % w` and `i / (w * h)` agree about what remains.
            splits.append(_split(space, max(divisions, key=lambda each: each.divisor.magnitude)))
        else:
            break
        space.conditions += symbolic.conditions
    if not splits:
        return None
    peel(space, may_carry=True)
    # Only whole rows may run. The guards that were just peeled usually see to that.
    extents = {axis: axis.count for axis in space.axes}
    for axis, slow, divisor in reversed(splits):
        extents[axis] = terms.multiply(extents[slow], divisor.as_term())
        if any(limit.exact_quotient(divisor) is None for limit in axis.limits):
            space.conditions += terms.at_most(extents[axis], axis.count)
    space.name, space.changes = "rows", [*space.changes, "positions are counted along each axis, without dividing"]
    return space


def _division(space: Space, symbolic: Symbolic, node: ir.Node) -> _Division | None:
    match node:
        case ir.Binary(_, kind, left, right) | ir.Intrinsic(_, Builtin(name=kind), (left, right)):
            dividend, divisor = symbolic.peek(left), symbolic.peek(right)
        case _:
            return None
    if dividend is None or divisor is None or divisor.unknowns or dividend.sign < 1:
        return None
    if kind in (Op.SHIFT_RIGHT, "shift_right") and divisor.constant in range(31):
        kind, divisor = Op.DIVIDE, Polynomial.of(1 << divisor.offset)
    elif kind == Op.AND and divisor.constant is not None and (divisor.offset + 1).bit_count() == 1:
        kind, divisor = Op.REMAINDER, divisor + 1
    if kind not in (Op.DIVIDE, "floor_div", Op.REMAINDER, "floor_mod"):
        return None
    axes = space.axes
    if divisor.constant is not None and divisor.offset < _NARROWEST:
        # Small groups along a slower axis are still worth finding if they share the loads of a nest.
        axes = [axis for axis in axes if not axis.is_lanes] if divisor.offset > 1 and len(symbolic.loops) > 2 else []
    for axis in axes:
        whole = (dividend - Polynomial.of(axis.variable)).exact_quotient(divisor)
        if whole is not None and axis.variable not in whole.atoms and set(whole.atoms) <= _positive_atoms(space):
            symbolic.of(left), symbolic.of(right)
            for atom in filter(is_term, whole.atoms):
                symbolic.conditions += terms.at_most(0, Polynomial.of(atom).as_term())
            return _Division(node, kind in (Op.DIVIDE, "floor_div"), divisor, whole, axis)
    return None


def _positive_atoms(space: Space) -> set[Atom]:
    """The axes, and the terms in their lengths. A launch must still check that those terms are not negative."""
    lengths = [axis.limits[0] for axis in space.axes if len(axis.limits) == 1]
    return {*space.variables, *(atom for length in lengths for atom in length.atoms)}


def _differences(symbolic: Symbolic) -> dict[int, Polynomial]:
    """Remainders that are spelt `i - row * width`."""
    found = {}
    for node in symbolic.nodes:
        if isinstance(node, ir.Binary) and node.op is Op.SUBTRACT and symbolic.peek(node) is None:
            left, right = symbolic.peek(node.left), symbolic.peek(node.right)
            if left is not None and right is not None and any(left - right == Polynomial.of(a) for a in symbolic.axes):
                symbolic.of(node.left), symbolic.of(node.right)
                found[id(node)] = left - right
    return found


def _with_values(symbolic: Symbolic, body: list[ir.Stmt], values: dict[int, Polynomial]) -> list[ir.Stmt]:
    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Expr) and id(node) in values:
            value = values[id(node)]
            # An axis fits an int, but a quotient of wider numbers need not.
            type = INT32 if node.type is INT32 or value in map(Polynomial.of, symbolic.axes) else INT64
            return build.convert(code_of(value, symbolic.subject.kernel, type), node.type)
        return map_children(node, visit)

    return list(map_children(builders.block(body), visit).statements)


def _split(space: Space, division: _Division) -> _Split:
    axis, divisor = division.axis, division.divisor
    width = divisor.as_term()
    rounded_up = [
        limit.exact_quotient(divisor) or Polynomial.of(terms.quotient((limit + divisor - 1).as_term(), width))
        for limit in axis.limits
    ]
    slow = replace(axis, variable=builders.temporary("row"), launched=[], limits=rounded_up, is_lanes=False)
    fast = replace(axis, variable=builders.temporary("column"), launched=[], limits=[divisor])
    at = space.axes.index(axis)
    space.axes[at : at + 1] = [fast, slow]
    position = code_of(Polynomial.of(slow.variable) * divisor + Polynomial.of(fast.variable), space.subject.kernel)
    space.body = [ir.Declare(axis.variable, position), *space.body]
    for atom in divisor.atoms if len(divisor.parts) == 1 else ():
        space.conditions += terms.at_most(1, Polynomial.of(atom).as_term())
    space.conditions += terms.at_most(1, width) + terms.at_most(width, axis.count)
    return _Split(axis, slow, divisor)
