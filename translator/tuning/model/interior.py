"""Specialises a body for tiles away from the edges, where its boundary tests all come out one way.

if (x > 0 && x < n - 1)                 if (x0 > 0 && x0 + 3 < n - 1), for x from x0 to x0 + 3:
    b[x] = a[x - 1] + a[x + 1];    ->       b[x] = a[x - 1] + a[x + 1];
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin
from translator.ir.nodes import Op
from translator.ir.query import conjuncts, is_integer
from translator.ir.symbols import Variable
from translator.ir.walk import map_children, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.positions import Axis
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.writing import code_of

_NEAR_EDGE = 64
"""A test against a constant is taken for a boundary if it passes from about here on, or up to beyond here."""

_MOST_CLAMPS = 3


class Interior:
    def __init__(self, space: Space) -> None:
        self.conditions: list[plan.Condition] = []
        self._assumed: list[tuple[Symbolic, ir.Expr]] = []
        body = builders.block(space.body)
        # A clamp of what is already clamped can only be read once that is gone.
        for _ in range(_MOST_CLAMPS):
            self._symbolic, before = space.symbolic(body.statements), len(self._assumed)
            body = self._visit_block(body)
            self.conditions += self._symbolic.conditions
            if len(self._assumed) == before:
                break
        self.body = without_dead_code(space.subject, copy_of(body, {}).statements)

    def tests(self, end_of: Callable[[Variable, bool], ir.Expr]) -> list[ir.Expr]:
        """What must hold of a tile, given its first or last place on each axis. Each is linear, so corners decide."""
        tightest: dict[Polynomial, tuple[int, ir.Expr]] = {}
        for symbolic, test in self._assumed:
            margin = symbolic.margin(test)
            assert margin is not None
            corner: dict[Variable, ir.Expr] = {}
            for variable in margin.unknowns:
                assert isinstance(variable, Variable)
                is_last = margin.coefficient(variable).sign < 0
                if values := symbolic.values_of(variable):
                    corner[variable] = builders.value((values[-1] if is_last else values[0]), variable.type)
                    margin = margin.substitute(variable, Polynomial.of(values[-1] if is_last else values[0]))
                else:
                    corner[variable] = end_of(variable, is_last)
            key = margin - margin.offset
            if key not in tightest or margin.offset < tightest[key][0]:
                tightest[key] = margin.offset, symbolic.closed(test, corner)
        return [test for _, test in tightest.values()]

    def misses(self, axis: Axis) -> list[plan.Term]:
        """For each test along just this axis, how many of its values fail it, not counting a short loop's reach."""
        found = []
        for symbolic, test in self._assumed:
            margin = symbolic.margin(test)
            if margin and [atom for atom in margin.unknowns if atom in self._symbolic.axes] == [axis.variable]:
                rest, step = margin.without(margin.unknowns), margin.coefficient(axis.variable).constant
                if step in (1, -1):
                    found.append((rest * -1).as_term() if step == 1 else terms.subtract(axis.count, rest.as_term()))
        return found

    def _visit_block(self, block: ir.Block) -> ir.Block:
        flat: list[ir.Stmt] = []
        for statement in map_children(block, self._visit).statements:
            flat += statement.statements if isinstance(statement, ir.Block) else [statement]
        return builders.block(flat)

    def _visit(self, node: ir.Node) -> ir.Node:
        match node:
            case ir.Block():
                return self._visit_block(node)
            case ir.If(condition, first, second) | ir.Select(_, condition, first, second):
                arms = [first, second or ir.Block(())]
                weights = [self._weight(arm) for arm in arms]
                if weights[0] != weights[1] and self._assume(condition, weights[0] > weights[1]):
                    return self._visit(arms[0] if weights[0] > weights[1] else arms[1])
                if self._are_neighbours(arms):
                    for holds in (True, False):
                        if self._assume(condition, holds):
                            return self._visit(arms[0] if holds else arms[1])
            case ir.Intrinsic(_, builtin, (first, second)) if builtin.name in ("min", "max"):
                for moving, fixed in ((first, second), (second, first)):
                    op = Op.LESS_EQUAL if builtin.name == "min" else Op.GREATER_EQUAL
                    if not self._weight(fixed)[1] and self._assume(build.binary(op, moving, fixed), holds=True):
                        return moving
                # A clamp on both sides: the inner one must go first.
                inner = map_children(node, self._visit)
                return self._visit(inner) if inner is not node else node
            case ir.Intrinsic(_, builtin, (index, _)) if builtin.name == "wrap_index":
                if self._assume(build.binary(Op.GREATER_EQUAL, index, builders.value(0, index.type)), holds=True):
                    return index
            case ir.Binary(_, Op.REMAINDER, place, length) | ir.Intrinsic(
                _, Builtin(name="floor_mod"), (place, length)
            ):
                if inside := self._without_period(place, length):
                    return inside
        return map_children(node, self._visit)

    def _without_period(self, place: ir.Expr, length: ir.Expr) -> ir.Expr | None:
        """`(x + dx + width) % width` is `x + dx`, if x runs to the width and is far enough from both ends."""
        symbolic = self._symbolic
        value, period = symbolic.peek(place), symbolic.peek(length)
        axes = [axis for axis in symbolic.limits if value and axis in value.atoms]
        if not value or not period or len(axes) != 1 or period not in symbolic.limits[axes[0]]:
            return None
        for plain in (value, value - period):
            shift = plain - Polynomial.of(axes[0])
            if all(map(symbolic.values_of, shift.atoms)) and abs(shift.offset) < _NEAR_EDGE:
                inside = code_of(plain, symbolic.subject.kernel, place.type)
                tests = [build.binary(Op.GREATER_EQUAL, inside, build.zero(place.type)), builders.less(inside, length)]
                if self._assume(builders.all_of(tests), holds=True):
                    symbolic.of(place)
                    return inside
        return None

    def _weight(self, arm: ir.Node) -> tuple[int, bool]:
        """The interior is where more is read and where indices move with the thread."""
        elements = sum(isinstance(node, ir.Element) for node in walk(arm))
        is_index = isinstance(arm, ir.Expr) and is_integer(arm.type)
        return elements, is_index and bool(self._symbolic.depends_on(arm))

    def _are_neighbours(self, arms: list[ir.Block | ir.Expr]) -> bool:
        """As in `x > 0 ? i - 1 : i`."""
        first, second = [self._symbolic.peek(arm) if isinstance(arm, ir.Expr) else None for arm in arms]
        return first is not None and second is not None and bool(first.unknowns) and not (first - second).unknowns

    def _assume(self, condition: ir.Expr, holds: bool) -> bool:
        tests = [self._boundary(part) for part in conjuncts(condition if holds else builders.opposite(condition))]
        known = [test for test in tests if test]
        if len(known) < len(tests):
            return False
        self._assumed += [(self._symbolic, test) for test in known]
        return True

    def _boundary(self, test: ir.Expr) -> ir.Expr | None:
        """A linear test that implies this one, if it fails only near an edge."""
        if isinstance(test, ir.Binary) and test.op is Op.NOT_EQUAL:
            sides = [self._symbolic.peek(side) for side in (test.left, test.right)]
            if sides[0] is None or sides[1] is None:
                return None
            # `x != 0` holds above its edge, `x != n - 1` below it.
            gap = sides[0] - sides[1]
            edge = gap.without(gap.unknowns).constant
            is_low_edge = edge is not None and abs(edge) < _NEAR_EDGE
            return self._boundary(replace(test, op=Op.GREATER if is_low_edge == bool(sides[0].unknowns) else Op.LESS))
        margin = self._symbolic.margin(test, self._symbolic.peek)
        if margin is None or not margin.is_linear:
            return None
        axes = [atom for atom in margin.unknowns if atom in self._symbolic.axes]
        if not all(atom in axes or self._symbolic.values_of(atom) for atom in margin.unknowns):
            return None
        steps = {atom: margin.coefficient(atom) for atom in margin.unknowns}
        signs = {steps[axis].sign for axis in axes}
        rest = margin.without(margin.unknowns)
        if signs == {1}:
            is_boundary = rest.offset >= -_NEAR_EDGE
        else:
            is_boundary = signs == {-1} and (rest.constant is None or rest.offset >= _NEAR_EDGE)
        # A tile is tested ahead of the guards that may be all that keeps the test's arithmetic from overflowing.
        if not is_boundary or not all(step.sign for step in steps.values()):
            return None
        if (needs := self._symbolic.without_overflow(test)) is None:
            return None
        self.conditions += needs
        for step in steps.values():
            self.conditions += terms.at_most(0, (step * step.sign).as_term())
        return test
