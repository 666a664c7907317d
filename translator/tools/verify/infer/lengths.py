"""Reads an index as a polynomial, to find the length that its guards imply and the strides of its layout.

if (row < m && start + tx < k) ... a[row * k + start + tx]      The length is m * k, and the strides are k and 1.
"""

from collections.abc import Callable
from math import prod

from translator.analysis.dependence import Via
from translator.analysis.polynomial import Atom, Polynomial
from translator.ir import fold, plan, query
from translator.ir import nodes as ir
from translator.ir.nodes import Op, Register
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.tools.verify.infer.dependence import Dependence, Origin
from translator.tools.verify.infer.guards import ORDERINGS, Counter, Guards

_ANY_THREAD = ir.Position(INT32, Register.THREAD_INDEX, 0)
_ARITHMETIC = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY)
_HALVINGS = ((Op.DIVIDE, 2), (Op.SHIFT_RIGHT, 1))
_MOST_PARTS = 32


class Lengths:
    """In its polynomials, `Argument(n)` stands for the nth of the inputs met so far."""

    def __init__(self, dependence: Dependence, guards: Guards) -> None:
        self._dependence, self._guards = dependence, guards
        self._inputs: list[Origin] = []
        self._opaque: dict[ir.Expr, Variable] = {}
        self.fixed: set[Atom] = set()
        """The unknowns that are the same for every thread and in every round, such as one that stands for `n / 2`."""
        self._written_out: dict[Variable, Polynomial] = {}
        self._limits: dict[Polynomial, set[Polynomial]] = {}
        for value, limit in guards.tests:
            self._note_limit(value, limit)
        self._sizes = dependence.origins(limit for _, limit in guards.tests)
        """What the guards test against. Any other input may be a last index, and not a length."""
        self._note_clamps()
        self._note_triangles()

    def _note_limit(self, value: ir.Expr, limit: ir.Expr) -> None:
        bound = self.polynomial(limit)
        # A test against n - 1 still speaks of an array of n elements.
        self._limits.setdefault(_key(self.polynomial(value)), set()).add(bound - min(bound.offset, 0))

    def _note_clamps(self) -> None:
        """`Math.Min(2 * y + 1, height - 1)` is limited as if by a guard."""
        for node in self._dependence.nodes:
            if isinstance(node, ir.Call | ir.Intrinsic) and query.is_integer(node.type) and self._guards.varies(node):
                for limit in self._guards.least_of(node):
                    if self._is_a_size(self.polynomial(limit)):
                        self._note_limit(node, limit)

    def _note_triangles(self) -> None:
        """A loop from 0 up to a counter, as in a triangular matrix, has the limit of that counter."""
        for counter, limits in self._guards.moving_limits.items():
            firsts = self._dependence.definitions.of(counter, Via.COPY) if isinstance(counter, Variable) else []
            if isinstance(counter, Variable) and list(map(fold.constant_value, firsts)) == [0] and len(limits) == 1:
                limit = self.polynomial(limits[0])
                if limit.offset <= 1 and _key(limit) in self._limits:
                    self._limits.setdefault(Polynomial.of(counter), self._limits[_key(limit)])

    def _is_a_size(self, value: Polynomial) -> bool:
        """Whether it is one input that guards test against, or a little less."""
        is_input = list((value - value.offset).parts.values()) == [1] and len(self.inputs(value)) == len(value.atoms)
        return is_input and value.offset <= 0 and self._sizes.issuperset(self.inputs(value))

    def _is_a_place(self, atom: Atom) -> bool:
        """Whether it is a thread's position, which counts from 0."""
        if isinstance(atom, Variable) and (definition := self._dependence.sole_definition(ir.Name(atom.type, atom))):
            place = self.polynomial(definition)
            return place.sign > 0 and all(isinstance(each, ir.Position) for each in place.atoms)
        return isinstance(atom, ir.Position)

    def polynomial(self, node: ir.Expr) -> Polynomial:
        """Writes out every variable that has one definition and no guard of its own."""
        node = self._guards.plain(node)
        if query.is_integer(node.type) and (constant := fold.constant_value(node)) is not None:
            return Polynomial.of(int(constant))
        if origin := self._guards.origin(node):
            self._inputs += [] if origin in self._inputs else [origin]
            return Polynomial.of(plan.Argument(self._inputs.index(origin)))
        match node:
            case ir.Position():
                return Polynomial.of(node)
            case ir.Name():
                return self._variable(node)
            case ir.Binary() if node.op in _ARITHMETIC:
                if (result := _combined(self.polynomial(node.left), node.op, self.polynomial(node.right))) is not None:
                    return result
            case ir.Unary(op=ir.UnaryOp.NEGATE):
                return self.polynomial(node.operand) * -1
            case ir.Call() if (result := self._result(node)) is not None:
                return result
        atom = self._opaque.setdefault(node, Variable("opaque", node.type))
        if not self._guards.varies(node):
            self.fixed.add(atom)
        return Polynomial.of(atom)

    def is_formula(self, call: ir.Call) -> bool:
        """Whether a helper only adds and multiplies, as one that flattens coordinates does."""
        return self._result(call) is not None

    def _result(self, call: ir.Call) -> Polynomial | None:
        if not call.function.body or call.function.span.source.is_library or not query.is_integer(call.type):
            return None
        known = dict(zip(call.function.parameters, map(self.polynomial, call.arguments), strict=True))
        for statement in call.function.body.statements:
            match statement:
                case ir.Return(ir.Expr() as value):
                    return self._in_terms_of(known, value)
                case ir.Declare(variable, ir.Expr() as value) if (found := self._in_terms_of(known, value)) is not None:
                    known[variable] = found
                case _ if not query.is_remark(statement):
                    break
        return None

    def _in_terms_of(self, known: dict[Variable, Polynomial], node: ir.Expr) -> Polynomial | None:
        node = query.without_conversions(node)
        if not query.is_integer(node.type):
            return None
        if fold.constant_value(node) is not None or isinstance(node, ir.Position):
            return self.polynomial(node)
        if isinstance(node, ir.Name):
            return known.get(node.variable)
        if isinstance(node, ir.Binary) and node.op in _ARITHMETIC:
            left, right = self._in_terms_of(known, node.left), self._in_terms_of(known, node.right)
            return None if left is None or right is None else _combined(left, node.op, right)
        return None

    def room(self, test: ir.Binary) -> Polynomial | None:
        """What is at least 0 where an ordering of integers holds: `n - i - 1` for `i < n`."""
        if test.op not in ORDERINGS or not query.is_integer(test.left.type):
            return None
        low, high = (test.left, test.right) if test.op in (Op.LESS, Op.LESS_EQUAL) else (test.right, test.left)
        return self.polynomial(high) - self.polynomial(low) - int(test.op in (Op.LESS, Op.GREATER))

    def _variable(self, name: ir.Name) -> Polynomial:
        variable = name.variable
        if variable not in self._written_out:
            self._written_out[variable] = Polynomial.of(variable)
            definition = self._dependence.sole_definition(name)
            if definition and not any(guard.is_direct for guard in self._guards.of.get(variable, ())):
                self._written_out[variable] = self.polynomial(definition)
        return self._written_out[variable]

    def doubled(self, value: Polynomial) -> Polynomial:
        """Twice a value. Twice `size / 2` is taken for `size`."""
        result = value * 2
        for node, atom in list(self._opaque.items()):
            if isinstance(node, ir.Binary) and (node.op, self.polynomial(node.right).constant) in _HALVINGS:
                result += value.coefficient(atom) * (self.polynomial(node.left) - Polynomial.of(atom) * 2)
        return result

    def adds_one(self, index: ir.Expr) -> bool:
        """Whether an index is some one value plus 1."""
        polynomial = self.polynomial(index)
        return polynomial.offset == 1 and list(polynomial.parts.values()) == [1, 1]

    def has_longer_rows(self, size: Origin) -> bool:
        """Whether an index steps by a multiple of `size + 1`, as in a table whose rows count from 0 to `size`."""
        indices = [index for node in self._dependence.nodes if isinstance(node, ir.Element) for index in node.indices]
        for counter in self._guards.counters(indices, until_guarded=True):
            indices += self._dependence.definitions.of(counter) if isinstance(counter, Variable) else []
        strides = [stride for index in indices for stride in self.strides(self.polynomial(index))]
        if size not in self._inputs:
            return False
        atom = plan.Argument(self._inputs.index(size))
        return any(stride and not stride.substitute(atom, Polynomial.of(-1)) for stride in strides)

    def inputs(self, polynomial: Polynomial) -> list[Origin]:
        return [self._inputs[atom.parameter] for atom in polynomial.atoms if isinstance(atom, plan.Argument)]

    def value(self, polynomial: Polynomial, value_of: Callable[[Origin], int]) -> int:
        """Evaluates a polynomial that is made of inputs alone."""
        return sum(
            factor * prod(value_of(self.inputs(Polynomial.of(atom))[0]) for atom in monomial)
            for monomial, factor in polynomial.parts.items()
        )

    def implied(self, index: Polynomial) -> Polynomial | None:
        """The length, if guards limit the whole index, or else its row and its column. Any offset is ignored."""
        limits = self._limits.get(_key(index), ())
        if len(limits) == 1:
            (limit,) = limits
            return limit if limit.atoms and not limit.unknowns else None
        start = index.without(index.unknowns)
        if (start - index).sign > 0 and self._is_a_size(start) and all(map(self._is_a_place, index.unknowns)):
            return start - start.offset  # The threads count back from the end, as in `a[n - 1 - i]`.
        for pitch in index.atoms:
            if isinstance(pitch, plan.Argument) and (rows := index.coefficient(pitch)).unknowns:
                is_whole_row = self.implied(index.without([pitch])) == Polynomial.of(pitch)
                if is_whole_row and not rows.offset and (count := self.implied(rows)):
                    return count * Polynomial.of(pitch)
        return None

    def strides(self, index: Polynomial) -> list[Polynomial]:
        """What the changing parts of an index are multiplied by, where the inputs alone decide that."""
        found = [index.coefficient(atom) for atom in index.unknowns if _changes(atom)]
        return list(dict.fromkeys(stride for stride in found if not stride.unknowns))

    def is_tested_in_a_sum(self, counter: Counter) -> bool:
        """Whether there is a guard such as `start + threadIdx.x < n`, which allows for a ragged last tile."""
        return any(counter in key.atoms and _ANY_THREAD in key.atoms for key in self._limits)


def _combined(left: Polynomial, op: Op, right: Polynomial) -> Polynomial | None:
    if len(left.parts) * len(right.parts) > _MOST_PARTS:
        return None
    return left * right if op is Op.MULTIPLY else left + right * (1 if op is Op.ADD else -1)


def _changes(atom: Atom) -> bool:
    return not isinstance(atom, ir.Position) or atom.register in (Register.THREAD_INDEX, Register.BLOCK_INDEX)


def _key(value: Polynomial) -> Polynomial:
    """Drops the offset. A tile is loaded along either axis of the block, so a sum does not tell the axes apart."""
    value -= value.offset
    for axis in (1, 2) if len(value.parts) > 1 else ():
        value = value.substitute(ir.Position(INT32, Register.THREAD_INDEX, axis), Polynomial.of(_ANY_THREAD))
    return value
