"""Finds a test under which a whole block passes the guards that keep a loop's window inside the data.

if (x + i >= 0 && x + i < width) ...    ->    x0 >= 2 && x0 + 66 <= width,    for 64 points from x0, and i within 2
"""

from __future__ import annotations

from collections.abc import Mapping

from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import conjuncts
from translator.ir.symbols import Variable
from translator.ir.types import INT32, INT64
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.speculation import is_boundary_test
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.writing import code_of


def block_interior(
    symbolic: Symbolic, loop: ir.Stmt, corners: Mapping[Variable, tuple[Variable, int]]
) -> tuple[list[ir.Expr], dict[int, ir.Node]]:
    """`corners` has each axis's first point and extent. Returns the tests, and the arm that each guard then takes."""
    lowest: dict[Polynomial, int] = {}
    arms: dict[int, ir.Node] = {}
    for node in walk(loop):
        match node:
            case ir.If(condition, first, second) | ir.Select(_, condition, first, second):
                for test, arm in ((condition, first), (builders.opposite(condition), second)):
                    margins = [_least_margin(symbolic, part, corners) for part in conjuncts(test)] if arm else [None]
                    if arm and None not in margins and _is_usual(arm, second if arm is first else first):
                        arms[id(node)] = arm
                        for margin in filter(None, margins):
                            lowest[margin - margin.offset] = min(
                                margin.offset, lowest.get(margin - margin.offset, margin.offset)
                            )
                        break
    return [_is_not_negative(symbolic, moving + offset) for moving, offset in lowest.items()], arms


def _is_usual(arm: ir.Node, other: ir.Node | None) -> bool:
    """Away from the edges, more is read."""
    reads = [sum(isinstance(node, ir.Element) for node in walk(each)) if each else 0 for each in (arm, other)]
    return reads[0] > reads[1]


def _least_margin(
    symbolic: Symbolic, test: ir.Expr, corners: Mapping[Variable, tuple[Variable, int]]
) -> Polynomial | None:
    """A bound, in terms of the block's first points, on a value that is not negative exactly when the test holds."""
    margin, needs = symbolic.margin(test, symbolic.peek), list[plan.Condition]()
    least = None if margin is None else symbolic.extreme(margin, False, needs, keep=symbolic.axes)
    if least is None or not least.unknowns or not is_boundary_test(symbolic, test):
        return None
    for axis in least.unknowns:
        if not isinstance(axis, Variable) or not (step := least.coefficient(axis).constant):
            return None
        first, extent = corners[axis]
        least = least.substitute(axis, Polynomial.of(first) + (0 if step > 0 else extent - 1))
    symbolic.margin(test)
    symbolic.conditions += needs
    return least


def _is_not_negative(symbolic: Symbolic, value: Polynomial) -> ir.Expr:
    """Written with 32 bits only where each side is one value, and a small constant is added to a point."""
    larger = Polynomial({monomial: factor for monomial, factor in value.parts.items() if monomial and factor > 0})
    smaller = larger - (value - value.offset)
    if larger.unknowns and smaller:
        larger += value.offset
    else:
        smaller -= value.offset
    is_narrow = abs(value.offset) < 1 << 20 and all(
        len(side.atoms) <= 1 and (side - side.offset).magnitude <= (1, 1) for side in (larger, smaller)
    )
    is_narrow &= all(
        symbolic.subject.kernel.parameters[atom.parameter].type is INT32
        for atom in value.atoms
        if isinstance(atom, plan.Argument)
    )
    sides = [code_of(side, symbolic.subject.kernel, INT32 if is_narrow else INT64) for side in (smaller, larger)]
    return build.binary(Op.LESS_EQUAL, *sides)
