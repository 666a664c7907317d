"""Reads a body's integers as polynomials in axes, loop counters and terms, which are the values that a launch knows.

    int row = y + 1;
    a[row * width + x]    ->    the index is y * width + width + x

Arithmetic that may wrap is a polynomial only while it does not. The launch can test that, since it knows how far each
axis and loop runs, so such a reading adds to `conditions`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

from translator.analysis.intervals import Interval
from translator.analysis.loops import CountedLoop
from translator.analysis.operands import uses_in
from translator.analysis.polynomial import Atom, Polynomial
from translator.analysis.ranges import Ranges
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.builtins.row import Builtin
from translator.ir.nodes import Op, Register
from translator.ir.query import is_integer
from translator.ir.symbols import Constant, Global, Variable
from translator.ir.types import INT32, UINT32, UINT64, Scalar
from translator.ir.walk import map_children, walk
from translator.tuning import builders
from translator.tuning.model.variables import Variables
from translator.tuning.subject import Subject

MOST_POINTS = 2_000_000_000
"""Along one axis. It leaves room below the largest int for a tile or a stride."""

_MOST_MONOMIALS = 24
_MOST_SHORT_ROUNDS = 16
_MOST_NODES = 200
"""In an index with its variables written out, which can double with each of them."""
_LARGEST_STRIDE = 1 << 20
"""Arithmetic that may wrap and has a larger factor is taken for a hash, which is meant to."""

_SIZES: dict[Register, Callable[[int], plan.Term]] = {
    Register.BLOCK_SIZE: plan.BlockSize,
    Register.GRID_SIZE: plan.GridSize,
}
_COUNTS: dict[Register, Callable[[int], plan.Term]] = {
    Register.THREAD_INDEX: plan.BlockSize,
    Register.BLOCK_INDEX: plan.GridSize,
}


class _Reading(NamedTuple):
    value: Polynomial
    needs: tuple[plan.Condition, ...] = ()
    size: int = 1


class Symbolic(Variables):
    """`limits` gives, for each axis, a list whose last polynomial its values lie below. The lists may grow."""

    def __init__(
        self, subject: Subject, body: Sequence[ir.Stmt], limits: Mapping[Variable, Sequence[Polynomial]] | None = None
    ) -> None:
        self.limits = dict(limits or {})
        super().__init__(subject, body, self.limits)
        self.conditions: list[plan.Condition] = []
        """What must hold for the polynomials that have been handed out to equal the kernel's values."""
        self._body = builders.block(body)
        self._readings: dict[tuple[int, bool], tuple[ir.Expr, _Reading | None]] = {}
        self._assumed: dict[Variable, Polynomial] = {}

    @cached_property
    def ranges(self) -> Ranges:
        def axis_range(node: ir.Expr, _: object) -> Interval | None:
            return Interval(0, MOST_POINTS) if isinstance(node, ir.Name) and node.variable in self.axes else None

        return Ranges(replace(self.subject.kernel, body=self._body), axis_range)

    def assume(self, counter: Variable, value: Polynomial) -> None:
        """Reads a loop's counter as this value from now on."""
        self._assumed[counter] = value
        self._readings.clear()

    def of(self, expression: ir.Expr) -> Polynomial | None:
        """The exact value, if it is a polynomial. A stable variable that is none is an unknown of its own."""
        reading = self._read(expression, is_exact=True)
        self.conditions += reading.needs if reading else ()
        return reading.value if reading else None

    def peek(self, expression: ir.Expr) -> Polynomial | None:
        """What `of` would give, for a caller that does not yet rely on it."""
        reading = self._read(expression, is_exact=True)
        return reading.value if reading else None

    def modulo(self, expression: ir.Expr) -> Polynomial | None:
        """A polynomial that has the same low bits as the value, whether or not its arithmetic wraps."""
        reading = self._read(expression, is_exact=False)
        self.conditions += reading.needs if reading else ()
        return reading.value if reading else None

    def term(self, expression: ir.Expr) -> Polynomial | None:
        """The exact value, if the launch knows it."""
        value = self.peek(expression)
        return self.of(expression) if value is not None and not value.unknowns else None

    def _read(self, node: ir.Expr, is_exact: bool) -> _Reading | None:
        if (id(node), is_exact) not in self._readings:
            found = self._compute(node, is_exact) if is_integer(node.type) else None
            is_small = found and len(found.value.parts) <= _MOST_MONOMIALS and found.size <= _MOST_NODES
            # The node is kept so that its identity is not used again.
            self._readings[id(node), is_exact] = node, found if is_small else None
        return self._readings[id(node), is_exact][1]

    def _compute(self, node: ir.Expr, is_exact: bool) -> _Reading | None:
        match node:
            case ir.Literal(_, known) | ir.ConstantName(_, Constant(value=known)):
                return _Reading(Polynomial.of(int(known))) if abs(known) < 1 << 32 else None
            case ir.Position(_, register, axis):
                return _Reading(Polynomial.of(_SIZES[register](axis) if register in _SIZES else node))
            case ir.Name(_, variable) if variable not in self.unstable:
                if variable in self.parameters:
                    argument = Polynomial.of(plan.Argument(self.parameters[variable]))
                    return None if node.type is UINT64 else _Reading(argument)
                defined = self._read(self.definitions[variable], is_exact) if variable in self.definitions else None
                return defined or _Reading(self._assumed.get(variable, Polynomial.of(variable)))
            case ir.Extent(_, ir.Name(_, array), axis) if array in self.parameters and array not in self.unstable:
                return _Reading(Polynomial.of(plan.ArrayExtent(self.parameters[array], axis)))
            case ir.Extent(_, ir.GlobalName(_, Global(shape=tuple() as shape)), axis):
                return _Reading(Polynomial.of(shape[axis]))
            # A short that holds a thread's place in its block would not hold its place in the grid.
            case ir.Convert(Scalar(bits=32 | 64) as type, ir.Expr(Scalar() as source) as operand):
                inner = self._read(operand, is_exact or type.bits > source.bits)
                return inner and self._unwrapped(node, inner.value, [inner], is_exact)
            case ir.Unary(_, ir.UnaryOp.NEGATE, operand):
                inner = self._read(operand, is_exact)
                return inner and self._unwrapped(node, inner.value * -1, [inner], is_exact)
            case ir.Binary(_, Op.ADD | Op.SUBTRACT | Op.MULTIPLY | Op.SHIFT_LEFT as op, first, second):
                left, right = self._read(first, is_exact), self._read(second, is_exact)
                value = _combined(op, left.value, right.value) if left and right else None
                return (
                    self._unwrapped(node, value, [left, right], is_exact)
                    if left and right and value is not None
                    else None
                )
            case ir.Binary(_, kind, first, second) | ir.Intrinsic(_, Builtin(name=kind), (first, second)):
                left, right = self._read(first, is_exact=True), self._read(second, is_exact=True)
                if left and right and not left.value.unknowns and not right.value.unknowns:
                    return _of_terms(kind, left, right)
            case ir.Select(_, ir.Binary(_, Op.EQUAL | Op.NOT_EQUAL as op, first, second), if_true, if_false):
                arms = (if_true, if_false) if op is Op.EQUAL else (if_false, if_true)
                parts = [self._read(part, is_exact=True) for part in (first, second, *arms)]
                if len(fixed := [part for part in parts if part and not part.value.unknowns]) == len(parts):
                    return _chosen(*fixed)
        return None

    def _unwrapped(
        self, node: ir.Binary | ir.Unary | ir.Convert, value: Polynomial, operands: list[_Reading], is_exact: bool
    ) -> _Reading | None:
        """The reading of an operation whose result is `value` unless it wraps."""
        assert isinstance(node.type, Scalar)
        is_shift = isinstance(node, ir.Binary) and node.op is Op.SHIFT_LEFT
        is_safe = not is_exact or (not is_shift and (not node.wraps or self.ranges.exact(node).fits(node.type)))
        own = [] if is_safe else self.fitting(value, node.type)
        if own is None:
            return None
        needs = dict.fromkeys([*(need for operand in operands for need in operand.needs), *own])
        return _Reading(value, tuple(needs), 1 + sum(operand.size for operand in operands))

    def fitting(self, value: Polynomial, type: Scalar) -> list[plan.Condition] | None:
        """The conditions under which a value fits a type at every point of the space. None if it cannot be known."""
        needs: list[plan.Condition] = []
        low, high = self.extreme(value, False, needs), self.extreme(value, True, needs)
        if low is None or high is None:
            return None
        if value.constant is not None:
            return [] if type.minimum <= value.offset <= type.maximum else None
        if max(map(abs, value.parts.values())) > _LARGEST_STRIDE or (low.constant or 0) < type.minimum:
            return None
        # A launch works in 64 bits itself, so it keeps wider values to 32 as well.
        lowest, highest = max(type.minimum, -INT32.maximum), min(type.maximum, UINT32.maximum)
        return needs + terms.at_most(lowest, low.as_term()) + terms.at_most(high.as_term(), highest)

    def without_overflow(self, expression: ir.Expr) -> list[plan.Condition] | None:
        """The conditions under which each integer in it fits its type at every point, whatever guards it."""
        needs: list[plan.Condition] = []
        for node in walk(self.closed(expression, {})):
            if isinstance(node, ir.Binary | ir.Unary | ir.Convert) and is_integer(node.type):
                value = self.modulo(node)
                if value is None or (own := self.fitting(value, cast(Scalar, node.type))) is None:
                    return None
                needs += own
        return needs

    def extreme(
        self, value: Polynomial, is_highest: bool, needs: list[plan.Condition], keep: Collection[Atom] = ()
    ) -> Polynomial | None:
        """A bound on a value in which the only unknowns are those kept. It holds under what is added to `needs`."""
        while unknowns := [atom for atom in value.unknowns if atom not in keep]:
            # A loop's ends may mention outer counters, so the innermost goes first.
            atom = next((counter for counter in reversed(self.loops) if counter in unknowns), unknowns[0])
            step = value.coefficient(atom)
            sign = step.sign or 1
            end = None if step.unknowns else self._end(atom, is_highest == (sign > 0), needs)
            if end is None or atom in end.atoms:
                return None
            needs += terms.at_most(0, (step * sign).as_term())
            value = value.substitute(atom, end)
        return value

    def _end(self, atom: Atom, is_last: bool, needs: list[plan.Condition]) -> Polynomial | None:
        if isinstance(atom, ir.Position):
            return Polynomial.of(_COUNTS[atom.register](atom.axis)) - 1 if is_last else Polynomial.of(0)
        assert isinstance(atom, Variable)
        if atom in self.limits:
            return self.limits[atom][-1] - 1 if is_last else Polynomial.of(0)
        if loop := self.loops.get(atom):
            if atom in uses_in(loop.bound) or atom in uses_in(loop.step):
                return None
            step, end = self._read(loop.step, True), self._read(loop.bound if is_last else loop.start, True)
            if not step or step.value.unknowns or not end:
                return None
            needs += [*step.needs, *end.needs, *terms.at_most(0, step.value.as_term())]
            return end.value - 1 if is_last and not loop.is_inclusive else end.value
        return self._clamped_end(self.definitions[atom], is_last, needs) if atom in self.definitions else None

    def _clamped_end(self, node: ir.Expr, is_last: bool, needs: list[plan.Condition]) -> Polynomial | None:
        """For `min(max(i, 0), n - 1)` and its kin."""
        if reading := self._read(node, True):
            needs += reading.needs
            return self.extreme(reading.value, is_last, needs)
        if not isinstance(node, ir.Intrinsic) or node.builtin.name not in ("min", "max"):
            return None
        ends = [self._clamped_end(part, is_last, needs) for part in node.arguments]
        first, second = ends
        if is_last == (node.builtin.name == "min"):
            fixed = [end for end, part in zip(ends, node.arguments, strict=True) if self.term(part) is not None]
            return next((end for end in [*fixed, *ends] if end is not None), None)
        if first is None or second is None:
            return None
        return Polynomial.of((terms.maximum if is_last else terms.minimum)(first.as_term(), second.as_term()))

    def margin(
        self, condition: ir.Expr, read: Callable[[ir.Expr], Polynomial | None] | None = None
    ) -> Polynomial | None:
        """For an ordering of integers, a value that is not negative exactly when it holds. `read` defaults to `of`."""
        if not isinstance(condition, ir.Binary) or condition.op not in ir.COMPARISONS - {Op.EQUAL, Op.NOT_EQUAL}:
            return None
        left, right = map(read or self.of, (condition.left, condition.right))
        if left is None or right is None:
            return None
        smaller, larger = (left, right) if condition.op in (Op.LESS, Op.LESS_EQUAL) else (right, left)
        return _combined(Op.SUBTRACT, larger - 1 if condition.op in (Op.LESS, Op.GREATER) else larger, smaller)

    def span(self, loop: CountedLoop) -> Polynomial | None:
        """How far the counter is from its end as the loop starts."""
        start, bound = self.of(loop.start), self.of(loop.bound)
        return None if start is None or bound is None else bound - start + int(loop.is_inclusive)

    def common_rounds(self, loop: CountedLoop) -> Polynomial | None:
        """The number of rounds of a loop that counts by one between ends that the launch knows."""
        start, bound, step = map(self.peek, (loop.start, loop.bound, loop.step))
        is_common = start is not None and bound is not None and not start.unknowns and not bound.unknowns
        return self.span(loop) if is_common and step == Polynomial.of(1) else None

    def values_of(self, counter: object) -> range | None:
        """The values of a counter whose loop is short: it runs a few times, the same for all points."""
        if not isinstance(counter, Variable) or not (loop := self.loops.get(counter)):
            return None
        parts = map(self.peek, (loop.start, loop.bound, loop.step))
        start, bound, step = [None if part is None else part.constant for part in parts]
        if start is None or bound is None or not step or step < 0:
            return None
        values = range(start, bound + 1 if loop.is_inclusive else bound, step)
        return values if 0 < len(values) <= _MOST_SHORT_ROUNDS else None

    def split_offsets(self, index: Polynomial) -> tuple[Polynomial, list[int]]:
        """An index as a base, and each of the constants that it adds as its short loops run."""
        base, offsets = index - index.offset, [index.offset]
        for atom in index.unknowns:
            values, step = self.values_of(atom), index.coefficient(atom).constant
            if values and step and abs(step) <= _MOST_SHORT_ROUNDS:
                base = base.without([atom])
                offsets = sorted({offset + step * value for offset in offsets for value in values})
        return base, offsets

    def closed(
        self, expression: ir.Expr, values: Mapping[Variable, ir.Expr], keep: Callable[[Variable], bool] | None = None
    ) -> ir.Expr:
        """A polynomial expression with its local variables written out, but for those in `values` or kept."""

        def visit(node: ir.Node) -> ir.Node:
            if not isinstance(node, ir.Name):
                return map_children(node, visit)
            if node.variable in values:
                return values[node.variable]
            definition = self.definitions.get(node.variable)
            if definition is None or (keep and keep(node.variable)):
                return node
            return visit(definition) if self._read(definition, True) or self._read(definition, False) else node

        return builders.simplified(cast(ir.Expr, visit(expression)))


def _combined(op: Op, left: Polynomial, right: Polynomial) -> Polynomial | None:
    """None if a variable cancels out, since the expression would still need that variable in scope."""
    if op is Op.SHIFT_LEFT:
        return left * (1 << right.offset) if right.constant in range(31) else None
    result = left + right if op is Op.ADD else left - right if op is Op.SUBTRACT else left * right
    variables = [atom for atom in left.unknowns + right.unknowns if isinstance(atom, Variable)]
    return result if set(variables) <= set(result.unknowns) else None


def _chosen(left: _Reading, right: _Reading, if_equal: _Reading, otherwise: _Reading) -> _Reading:
    """Reads `n == 0 ? length : n`, by which a size takes a default. Terms have no choice, so this one is arithmetic."""
    gap = terms.maximum((left.value - right.value).as_term(), (right.value - left.value).as_term())
    value = if_equal.value + (otherwise.value - if_equal.value) * Polynomial.of(terms.minimum(gap, 1))
    parts = (left, right, if_equal, otherwise)
    needs = (*(need for part in parts for need in part.needs), *terms.at_most(gap, INT32.maximum))
    return _Reading(Polynomial.of(value.as_term()), needs, 1 + sum(part.size for part in parts))


def _of_terms(kind: str, left: _Reading, right: _Reading) -> _Reading | None:
    """Reads an operation that is no polynomial, on two values that the launch knows, as a term of its own."""
    first, second = left.value.as_term(), right.value.as_term()
    needs = [*left.needs, *right.needs]
    if kind in (Op.SHIFT_RIGHT, "shift_right") and right.value.constant in range(31):
        kind, second = Op.DIVIDE, 1 << right.value.offset
    if kind in ("min", "max"):
        value = Polynomial.of((terms.minimum if kind == "min" else terms.maximum)(first, second))
    elif kind == "floor_div" and left.value.sign < 0 and not isinstance(first, int):
        # `-(-n // size)` is how Python divides and rounds up.
        needs += terms.at_most(first, 0) + terms.at_most(1, second)
        value = Polynomial.of(terms.quotient((right.value - left.value - 1).as_term(), second)) * -1
    elif kind in (Op.DIVIDE, "floor_div", Op.REMAINDER, "floor_mod"):
        if (isinstance(first, int) and first < 0) or (isinstance(second, int) and second < 1):
            return None
        needs += terms.at_most(0, first) + terms.at_most(1, second)
        value = Polynomial.of(terms.quotient(first, second))
        if kind in (Op.REMAINDER, "floor_mod"):
            value = left.value - value * right.value
    else:
        return None
    return _Reading(value, tuple(needs), 1 + left.size + right.size)
