"""Reads a kernel's integers as polynomials in thread positions, loop counters and what the launch knows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from translator.analysis.dependence import Definitions, Facts, Via
from translator.analysis.loops import CountedLoop, counted_loop
from translator.analysis.polynomial import Polynomial
from translator.analysis.ranges import Interval, Ranges
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.nodes import Op, Register
from translator.ir.query import is_integer
from translator.ir.symbols import Constant, Variable
from translator.ir.types import INT32, UINT64, Scalar, holds_references
from translator.ir.walk import children, map_children, walk
from translator.tuning import builders
from translator.tuning.subject import Subject

MOST_THREADS = 2_000_000_000
"""Along one axis. It leaves room below the largest int for a tile or a stride."""

_MOST_MONOMIALS = 24
_MOST_ROUNDS = 16
_MOST_NODES = 200
"""In an index with its variables written out, which can double with each of them."""


class Symbolic:
    """`axes` are free variables of `body`. A variable is stable if it keeps its first value all through its scope."""

    def __init__(self, subject: Subject, body: Sequence[ir.Stmt], axes: Sequence[Variable] = ()) -> None:
        self.subject = subject
        self.axes = frozenset(axes)
        self.conditions: list[plan.Condition] = []
        """What must hold for the terms that have been made to equal the kernel's values."""
        root = builders.block(body)
        self.nodes = list(walk(root))
        self.loops = {loop.counter: loop for node in self.nodes if (loop := counted_loop(node))}
        self._index = Definitions({subject.kernel: self.nodes})
        self.unstable = self._index.unstable - set(self.loops)
        self.definitions = self._index.stable_values
        self._parameters = {parameter: number for number, parameter in enumerate(subject.kernel.parameters)}
        self.ranges = Ranges(replace(subject.kernel, body=root), self._axis_range)
        self._polynomials: dict[int, tuple[ir.Expr, Polynomial | None]] = {}
        self._sizes: dict[int, int] = {}
        self._assumed: dict[Variable, Polynomial] = {}

    def _axis_range(self, node: ir.Expr, _: object) -> Interval | None:
        return Interval(0, MOST_THREADS) if isinstance(node, ir.Name) and node.variable in self.axes else None

    def assume(self, counter: Variable, value: Polynomial) -> None:
        """Reads a loop's counter as this value from now on."""
        self._assumed[counter] = value
        self._polynomials.clear()

    def of(self, expression: ir.Expr) -> Polynomial | None:
        """The exact value, if it is a polynomial. A stable variable that is none is an atom itself."""
        if id(expression) not in self._polynomials:
            found = self._compute(expression) if is_integer(expression.type) else None
            self._sizes[id(expression)] = size = self._written_size(expression) if found is not None else 1
            is_small = found is not None and len(found.parts) <= _MOST_MONOMIALS and size <= _MOST_NODES
            self._polynomials[id(expression)] = expression, found if is_small else None
        return self._polynomials[id(expression)][1]

    def _written_size(self, node: ir.Expr) -> int:
        definition = self.definitions.get(node.variable) if isinstance(node, ir.Name) else None
        parts = [definition] if definition and self.of(definition) is not None else children(node)
        return 1 + sum(self._sizes.get(id(part), 1) for part in parts)

    def _compute(self, node: ir.Expr) -> Polynomial | None:
        match node:
            case ir.Literal(_, value) | ir.ConstantName(_, Constant(value=value)):
                return Polynomial.of(int(value)) if abs(value) < 1 << 32 else None
            case ir.Position(_, Register.BLOCK_SIZE, axis):
                return Polynomial.of(plan.BlockSize(axis))
            case ir.Position(_, Register.GRID_SIZE, axis):
                return Polynomial.of(plan.GridSize(axis))
            case ir.Position():
                return Polynomial.of(node)
            case ir.Name(_, variable) if variable not in self.unstable:
                if variable in self._parameters:
                    return None if node.type is UINT64 else Polynomial.of(plan.Argument(self._parameters[variable]))
                defined = (
                    self.of(self.definitions[variable]) if variable in self.definitions else self._assumed.get(variable)
                )
                return Polynomial.of(variable) if defined is None else defined
            case ir.Extent(_, ir.Name(_, array), axis) if array in self._parameters and array not in self.unstable:
                return Polynomial.of(plan.ArrayExtent(self._parameters[array], axis))
            # A short that holds a thread's place in its block would not hold its place in the grid.
            case ir.Convert(Scalar(bits=32 | 64)) if self._is_exact(node):
                return self.of(node.operand)
            case ir.Unary(_, ir.UnaryOp.NEGATE, operand) if self._is_exact(node):
                return None if (inner := self.of(operand)) is None else inner * -1
            case ir.Intrinsic(_, builtin, (first, second)) if builtin.name == "min":
                left, right = self.of(first), self.of(second)
                if left is not None and right is not None and not left.unknowns and not right.unknowns:
                    return Polynomial.of(terms.minimum(left.as_term(), right.as_term()))
            case ir.Binary():
                left, right = self.of(node.left), self.of(node.right)
                return None if left is None or right is None else _whole(self._operate(node, left, right), left, right)
        return None

    def _operate(self, node: ir.Binary, left: Polynomial, right: Polynomial) -> Polynomial | None:
        if node.op in ir.OVERFLOWING and self._is_exact(node):
            return left + right if node.op is Op.ADD else left - right if node.op is Op.SUBTRACT else left * right
        is_size = bool(left.atoms) and not left.unknowns
        if node.op in (Op.ADD, Op.SUBTRACT) and node.type is INT32 and is_size and right.constant:
            # The launch can see to it that `width - 1` does not wrap.
            change, size = right.offset if node.op is Op.ADD else -right.offset, left.as_term()
            ends = (size, INT32.maximum - change) if change > 0 else (-INT32.maximum - change, size)
            self.conditions += terms.at_most(*ends)
            return left + change
        if node.op is Op.SHIFT_LEFT and right.constant in range(31):
            return self._shift(node, left, 1 << right.offset)
        if node.op is not Op.DIVIDE or left.unknowns or right.unknowns:
            return None
        if left.constant is not None and right.constant and left.offset >= 0 and right.offset > 0:
            return Polynomial.of(left.offset // right.offset)
        self.conditions += terms.at_most(0, left.as_term()) + terms.at_most(1, right.as_term())
        return Polynomial.of(terms.quotient(left.as_term(), right.as_term()))

    def _shift(self, node: ir.Binary, left: Polynomial, factor: int) -> Polynomial | None:
        low, high = self.ranges.of(node.left)
        assert isinstance(node.type, Scalar)
        return left * factor if Interval(low * factor, high * factor).fits(node.type) else None

    def _is_exact(self, node: ir.Binary | ir.Unary | ir.Convert) -> bool:
        assert isinstance(node.type, Scalar)
        return not node.wraps or self.ranges.exact(node).fits(node.type)

    def margin(self, condition: ir.Expr) -> Polynomial | None:
        """For an ordering of integers, what is not negative just when it holds."""
        if not isinstance(condition, ir.Binary) or condition.op not in ir.COMPARISONS - {Op.EQUAL, Op.NOT_EQUAL}:
            return None
        left, right = self.of(condition.left), self.of(condition.right)
        if left is None or right is None:
            return None
        difference = right - left if condition.op in (Op.LESS, Op.LESS_EQUAL) else left - right
        return _whole(difference - (condition.op in (Op.LESS, Op.GREATER)), left, right)

    def span(self, loop: CountedLoop) -> Polynomial | None:
        """How far the counter is from its end as the loop starts."""
        start, bound = self.of(loop.start), self.of(loop.bound)
        return None if start is None or bound is None else bound - start + loop.is_inclusive

    def values_of(self, counter: object) -> range | None:
        """Of a counter whose loop runs a few times, the same for all threads."""
        if not isinstance(counter, Variable) or not (loop := self.loops.get(counter)):
            return None
        parts = [self.of(loop.start), self.span(loop), self.of(loop.step)]
        start, span, step = [None if part is None else part.constant for part in parts]
        if start is None or not span or not step or step < 0 or not 0 < span <= _MOST_ROUNDS * step:
            return None
        return range(start, start + span, step)

    def split_offsets(self, index: Polynomial) -> tuple[Polynomial, list[int]]:
        """An index as a base, and each of the constants that it adds as its short loops run."""
        base, offsets = index - index.offset, [index.offset]
        for atom in index.unknowns:
            values, step = self.values_of(atom), index.coefficient(atom).constant
            if values and step and abs(step) <= _MOST_ROUNDS:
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
            is_kept = definition is None or self.of(definition) is None or (keep and keep(node.variable))
            return node if is_kept or definition is None else visit(definition)

        result = visit(expression)
        assert isinstance(result, ir.Expr)
        return builders.simplified(result)

    def depends_on(self, expression: ir.Node) -> frozenset[Variable]:
        """The axes along which a pure expression may differ. What can change is taken to differ along all."""
        return self._axes_of(expression, self._dependences)

    def _axes_of(self, expression: ir.Node, facts: Facts[frozenset[Variable]]) -> frozenset[Variable]:
        match expression:
            case ir.Name(_, variable):
                if variable in self.axes:
                    return frozenset({variable})
                if variable in self.unstable or variable in self.subject.written:
                    return self.axes
                is_followed = variable in self.definitions and not holds_references(variable.type)
                return facts[variable] if is_followed or variable in (*self.loops, *self._parameters) else self.axes
            case ir.Extent(_, ir.Name(_, array)) if array in self.subject.written:
                return frozenset()
            case ir.Allocate():
                return self.axes
        return frozenset().union(*[self._axes_of(child, facts) for child in children(expression)])

    @cached_property
    def _dependences(self) -> Facts[frozenset[Variable]]:
        facts = Facts(frozenset[Variable]())
        for variable, value in self.definitions.items():
            if not self.subject.is_pure(value):
                facts.add(variable, self.axes)
        facts.propagate(self._index.made(Via.WHOLE), lambda value: self._axes_of(value, facts))
        return facts

    def is_loaded(self, expression: ir.Expr) -> bool:
        """Whether it is worked out from an array's contents."""
        return _reads_array(expression, self._loaded)

    @cached_property
    def _loaded(self) -> Facts[bool]:
        facts = Facts(False)
        stable = [each for each in self._index.made(Via.DECLARATION) if each.holder in self.definitions]
        facts.propagate(stable, lambda value: _reads_array(value, facts))
        return facts

    def is_fixed(self, expression: ir.Expr) -> bool:
        """Whether evaluating it earlier, later or again makes no difference."""
        pending: list[ir.Node] = [expression]
        while pending:
            match node := pending.pop():
                case ir.Extent(_, ir.Name(_, array)) if array not in self.unstable:
                    continue
                case ir.Name(_, variable):
                    is_local_reference = holds_references(variable.type) and variable not in self._parameters
                    if variable in self.unstable or variable in self.subject.written or is_local_reference:
                        return False
                case ir.Allocate():
                    return False
            pending += children(node)
        return self.subject.is_pure(expression)


def common_loops(symbolic: Symbolic, statements: Sequence[ir.Stmt]) -> list[CountedLoop]:
    """The loops that every logical thread reaches and runs for the same rounds, outermost first."""
    found = []
    for loop in symbolic.loops.values():
        if any(loop.loop is statement for statement in statements):
            parts = (loop.start, loop.bound, loop.step)
            if all(symbolic.is_fixed(part) and not symbolic.depends_on(part) for part in parts):
                found += [loop, *common_loops(symbolic, loop.loop.body.statements)]
    return found


def _whole(result: Polynomial | None, left: Polynomial, right: Polynomial) -> Polynomial | None:
    """The result, unless a variable has cancelled out: the expression would still need that in scope."""
    variables = [atom for atom in left.unknowns + right.unknowns if isinstance(atom, Variable)]
    return result if result is not None and set(variables) <= set(result.unknowns) else None


def _reads_array(expression: ir.Expr, loaded: Facts[bool]) -> bool:
    nodes = walk(expression)
    return any(isinstance(node, ir.Element) or (isinstance(node, ir.Name) and loaded[node.variable]) for node in nodes)
