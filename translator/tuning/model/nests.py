"""Describes the loop nests that all points run alike, and the coordinates by which each load in them moves.

    for (j = 0; j < 7; j++)                       image has the coordinates x + i and y + j,
        for (i = 0; i < 7; i++)                   and mask has i and j
            sum += image[clamp(y + j), clamp(x + i)] * mask[j * 7 + i];

A load has one value for each value of its coordinates. Points and rounds that agree in them can share it.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import cast

from translator.analysis.loops import CountedLoop, Loop, counted_loop
from translator.analysis.operands import changing_variables, uses_in
from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import holds_references
from translator.ir.walk import children, walk
from translator.tuning import builders
from translator.tuning.model.code import (
    allocated_bytes,
    forks,
    instructions,
    is_index_declaration,
    is_local_array,
    is_slow,
)
from translator.tuning.model.speculation import is_boundary_test, speculated, trend
from translator.tuning.model.symbolic import Symbolic

_LONGEST_STEP = 4
"""Between the windows of neighbouring points, as in a strided convolution."""
LARGEST_ELEMENT = 32
"""In bytes, of those that are moved through shared memory."""
_FORK = 4
"""The instructions with which a warp parts and comes together again."""


@dataclass(eq=False)
class Rounds:
    """A loop that counts by one between ends that the launch knows."""

    loop: CountedLoop
    count: Polynomial
    outer: Rounds | None
    operations: float = 0
    """About how many instructions one round takes, apart from its loads and its inner loops."""
    branches: bool = False
    """A round forks, or has a division or the like with a rare slow path, so the compiler cannot overlap work."""

    @property
    def path(self) -> list[Rounds]:
        """The loops from the outermost down to this one."""
        return [*self.outer.path, self] if self.outer else [self]


@dataclass(frozen=True)
class Coordinate:
    """`axis * step + counter * direction`, in which either may be absent."""

    axis: Variable | None
    rounds: Rounds | None
    step: int = 1
    direction: int = 1


@dataclass(eq=False)
class Load:
    """Equal reads of an array that nothing writes, which can safely be done early."""

    nodes: list[ir.Element]
    within: Rounds | None
    """The innermost common loop around it."""
    coordinates: list[Coordinate]
    """Those with the shortest stride in memory first."""
    strides: dict[Coordinate, int]
    """In elements, for the coordinates whose strides are constants."""

    @property
    def stride(self) -> int | None:
        """Of the first coordinate."""
        return self.strides.get(self.coordinates[0]) if self.coordinates else None

    @property
    def size(self) -> int:
        return layout_of(self.nodes[0].type).size

    @property
    def name(self) -> str:
        array = self.nodes[0].array
        return array.variable.name if isinstance(array, ir.Name) else cast(ir.GlobalName, array).symbol.name


@dataclass(eq=False)
class Nest:
    """`loops` has the outermost first. It is empty for the code that lies outside all common loops."""

    loops: list[Rounds] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)
    other_accesses: list[Rounds | None] = field(default_factory=list)
    """For each access to memory that is no Load, the loop that it is in."""
    operations: float = 0
    """About how many instructions a point takes outside the loops, apart from its loads."""
    branches: bool = False
    """As for a round, of the code outside the loops."""
    carried_bytes: int = 0
    """The size of the variables that its loops update."""
    is_regular: bool = True
    """It has no loop that some points run for longer than others."""
    outside: Rounds | None = None
    """The innermost of the loops that stand around it as they are. Each of their rounds runs the nest afresh."""


def find_nests(symbolic: Symbolic, body: Sequence[ir.Stmt], around: Collection[Variable] = ()) -> list[Nest]:
    """The first is the code outside the loops. A loop whose counter is `around` holds nests, and is part of none."""
    finder = _Finder(symbolic, around)
    finder.visit_top(body, None)
    return finder.nests


class _Finder:
    def __init__(self, symbolic: Symbolic, around: Collection[Variable]) -> None:
        self.nests = [Nest()]
        self._symbolic, self._around = symbolic, around

    def visit_top(self, statements: Sequence[ir.Stmt], outside: Rounds | None) -> None:
        """A whole block will run a nest together, so only a guard that nearly all points pass may stand around one."""
        for statement in statements:
            if isinstance(statement, ir.If) and (arm := self._usual_arm(statement)):
                self.visit_top(arm.statements, outside)
                self._visit_between(statement.then if arm is statement.otherwise else statement.otherwise, outside)
            elif (rounds := self._rounds_of(statement, outside)) and rounds.loop.counter in self._around:
                self.visit_top(rounds.loop.loop.body.statements, rounds)
            elif rounds := self._rounds_of(statement, None):
                self.nests.append(nest := Nest(outside=outside))
                self._visit_loop(rounds, nest)
                updated = changing_variables(rounds.loop.loop.body) - set(self._symbolic.loops)
                nest.carried_bytes = sum(layout_of(variable.type).size for variable in updated)
                nest.carried_bytes += _local_array_bytes(self._symbolic, statement)
            else:
                self._visit_between(statement, outside)

    def _visit_between(self, node: ir.Node | None, outside: Rounds | None) -> None:
        """For code that is in no nest. If a loop stands around it, its loads cannot be done once at the start."""
        if not outside:
            self._visit(node, self.nests[0], None)
            return
        self._visit(node, own := Nest(), None)
        self.nests[0].is_regular &= own.is_regular
        self.nests[0].other_accesses += [outside] * (len(own.loads) + len(own.other_accesses))

    def _usual_arm(self, choice: ir.If) -> ir.Block | None:
        """If the test and its opposite could both be for a boundary, as along a diagonal, it is the longer arm."""
        tests = ((choice.condition, choice.then), (builders.opposite(choice.condition), choice.otherwise))
        arms = [arm for test, arm in tests if arm and is_boundary_test(self._symbolic, test)]
        return max(arms, key=lambda arm: sum(1 for _ in walk(arm)), default=None)

    def _rounds_of(self, node: ir.Node, outer: Rounds | None) -> Rounds | None:
        loop = counted_loop(node)
        count = self._symbolic.common_rounds(loop) if loop else None
        is_run = count is not None and (count.constant is None or count.offset > 0)
        return Rounds(loop, count, outer) if loop and count is not None and is_run else None

    def _visit_loop(self, rounds: Rounds, nest: Nest) -> None:
        nest.loops.append(rounds)
        self._visit(rounds.loop.loop.body, nest, rounds)

    def _visit(self, node: ir.Node | None, nest: Nest, within: Rounds | None) -> None:
        if node is None:
            return
        if within and (inner := self._rounds_of(node, within)):
            self._visit_loop(inner, nest)
        elif isinstance(node, Loop):
            nest.is_regular = False
        elif isinstance(node, ir.Element) and not is_local_array(self._symbolic, node.array):
            if not self._add_load(node, nest, within):
                nest.other_accesses.append(within)
                for index in node.indices:
                    self._visit(index, nest, within)
        elif not (isinstance(node, ir.Declare) and is_index_declaration(self._symbolic, node)):
            code = within or nest
            code.operations += instructions(node, self._symbolic.subject)
            code.branches |= is_slow(node, self._symbolic.subject)
            if within and forks(self._symbolic, node):
                within.operations, within.branches = within.operations + _FORK, True
            elif isinstance(node, ir.Binary) and node.op in ir.COMPARISONS and is_integer(node.left.type):
                code.operations += self._symbolic.is_loaded(node)  # Unlike a guard, it stays in the loop.
            for child in children(node):
                self._visit(child, nest, within)

    def _add_load(self, node: ir.Element, nest: Nest, within: Rounds | None) -> bool:
        for load in nest.loads:
            if load.within is within and load.nodes[0] == node:
                load.nodes.append(node)
                return True
        is_plain = layout_of(node.type).size <= LARGEST_ELEMENT and not holds_references(node.type)
        if not is_plain or speculated(self._symbolic, node, {}, []) is None:
            return False
        forms = [form for index in node.indices for form in _forms(self._symbolic, index)]
        coordinates = _coordinates(self._symbolic, forms, within.path if within else [])
        trends = [trend(self._symbolic, index) for index in node.indices]
        strides = {coordinate: _stride(trends, coordinate) for coordinate in coordinates}
        coordinates.sort(key=strides.__getitem__)
        known = {each: factor for each, (rank, degree, factor) in strides.items() if rank == degree == 0}
        nest.loads.append(Load([node], within, coordinates, known))
        return True


def _forms(symbolic: Symbolic, expression: ir.Node) -> list[Polynomial]:
    """The polynomials through which alone an expression depends on axes and counters."""
    value = symbolic.modulo(expression) if isinstance(expression, ir.Expr) else None
    if value is not None:
        parts = [
            symbolic.definitions[atom]
            for atom in value.unknowns
            if isinstance(atom, Variable) and atom in symbolic.definitions
        ]
        return [value, *(form for part in parts for form in _forms(symbolic, part))]
    if isinstance(expression, ir.Name) and expression.variable in symbolic.definitions:
        return _forms(symbolic, symbolic.definitions[expression.variable])
    return [form for child in children(expression) for form in _forms(symbolic, child)]


def _coordinates(symbolic: Symbolic, forms: list[Polynomial], loops: list[Rounds]) -> list[Coordinate]:
    atoms = {atom for form in forms for atom in form.unknowns}
    lone = [rounds for rounds in loops if rounds.loop.counter in atoms]
    coordinates = []
    for axis in [axis for axis in symbolic.limits if axis in atoms]:
        pairs = [
            Coordinate(axis, rounds, step, sign)
            for step in range(1, _LONGEST_STEP + 1)
            for rounds in lone
            for sign in (1, -1)
        ]
        coordinates.append(next((pair for pair in pairs if _move_together(pair, forms)), Coordinate(axis, None)))
        lone = [rounds for rounds in lone if rounds is not coordinates[-1].rounds]
    return coordinates + [Coordinate(None, rounds) for rounds in lone]


def _move_together(pair: Coordinate, forms: list[Polynomial]) -> bool:
    """Whether the forms know the axis and the counter only as this sum, and the windows of neighbours overlap."""
    assert pair.axis and pair.rounds
    counter, count = pair.rounds.loop.counter, pair.rounds.count.constant
    overlaps = count is None or pair.step < count
    for form in forms:
        along = form.coefficient(counter)
        if form.coefficient(pair.axis) != along * (pair.step * pair.direction) or {pair.axis, counter} & set(
            along.atoms
        ):
            return False
    return overlaps


def _stride(trends: list[Polynomial | None], coordinate: Coordinate) -> tuple[int, int, int]:
    """A key for how far apart neighbours lie: the index that moves, counted from the last, and its step's magnitude."""
    atom = coordinate.rounds.loop.counter if coordinate.rounds else coordinate.axis
    for number, index in enumerate(trends):
        if index is not None and atom is not None and (step := index.coefficient(atom)):
            return len(trends) - 1 - number, *step.magnitude
    return len(trends), 0, 0


def _local_array_bytes(symbolic: Symbolic, loop: ir.Stmt) -> int:
    stores = [symbolic.definitions.get(variable) for variable in uses_in(loop)]
    return sum(allocated_bytes(store) for store in stores if isinstance(store, ir.Allocate))
