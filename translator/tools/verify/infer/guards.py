"""Finds the guards of a kernel: the upper bounds that it tests its indices against.

if (i >= n) return;                      The counter i is kept below the input n.
for (int k = 0; k <= 8; k++) ...         The counter k is kept at or below 8.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from translator.analysis import indices
from translator.analysis.dependence import Facts, Via
from translator.ir import fold, query
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.walk import children, walk
from translator.tools.verify.infer.dependence import Dependence, Kind, Origin, leaves

Counter: TypeAlias = Variable | tuple[ir.Register, int]
"""Something that an index is made of, and that changes from one thread or iteration to the next."""

ORDERINGS = (Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL)
_CHANGING = (Kind.THREAD, Kind.BLOCK, Kind.DATA)


class Guard(NamedTuple):
    """A counter is kept below a limit, or, if `is_inclusive`, at most at it."""

    origins: frozenset[Origin]
    """The origins of the limit."""
    limit: Origin | int | None
    """The one input, extent or constant that the limit is, give or take a constant."""
    is_exact: bool
    """Any constants that are added to the two sides cancel."""
    is_inclusive: bool
    span: Span
    value: ir.Expr
    bound: ir.Expr
    """The two sides of the test."""
    is_direct: bool = True
    """The counter is tested by itself, and not as part of a sum or a product."""


class Guards:
    def __init__(self, dependence: Dependence) -> None:
        self._dependence = dependence
        self.of: defaultdict[Counter, list[Guard]] = defaultdict(list)
        self.moving_limits: defaultdict[Counter, list[ir.Expr]] = defaultdict(list)
        """The limits that themselves vary, as in `k < counts[i]`."""
        self.tests: list[tuple[ir.Expr, ir.Expr]] = []
        """The value and the limit of every guard."""
        self._varying = Facts(False)
        self._varying.propagate(dependence.definitions.made(Via.WHOLE), self.varies)
        negated = {id(part) for node in dependence.nodes for part in _negated_comparisons(node)}
        for node in dependence.nodes:
            match node:
                case ir.Binary(_, op, left) if op in ORDERINGS and query.is_integer(left.type):
                    if not node.span.source.is_library:
                        self._note(node, is_negated=id(node) in negated)

    def _note(self, test: ir.Binary, *, is_negated: bool) -> None:
        is_left = self.varies(test.left)
        if is_left == self.varies(test.right):
            is_rising = (test.op in (Op.LESS, Op.LESS_EQUAL)) != is_negated
            low, high = (test.left, test.right) if is_rising else (test.right, test.left)
            if moving := self.counter(self.without_offset(low)):
                self.moving_limits[moving].append(high)
                for limit in () if is_negated else self.least_of(self.without_offset(high)):
                    if self.varies(low) and not self.varies(limit):
                        self._note_limit(test, low, limit, is_below=True, is_negated=False)
            return
        value, limit = (test.left, test.right) if is_left else (test.right, test.left)
        self._note_limit(
            test, value, limit, is_below=(test.op in (Op.LESS, Op.LESS_EQUAL)) == is_left, is_negated=is_negated
        )

    def least_of(self, node: ir.Expr) -> tuple[ir.Expr, ...]:
        """The operands of a limit such as `Math.Min(n, start + chunk)`."""
        node = self.plain(self._dependence.sole_definition(self.plain(node)) or node)
        if not isinstance(node, ir.Call | ir.Intrinsic):
            return ()
        name = node.function.name if isinstance(node, ir.Call) else node.builtin.name
        return node.arguments if name.lower() == "min" else ()

    def _note_limit(self, test: ir.Binary, value: ir.Expr, limit: ir.Expr, *, is_below: bool, is_negated: bool) -> None:
        origins = frozenset(self._dependence.origins([limit]))
        if is_below == is_negated and not any(origin.kind is Kind.EXTENT for origin in origins):
            return
        is_inclusive = (test.op in (Op.LESS_EQUAL, Op.GREATER_EQUAL)) == is_below
        bare_value, bare_limit = self.without_offset(value), self.without_offset(limit)
        slack = self._split_offset(limit)[1] - self._split_offset(value)[1]
        if slack + is_inclusive == 1 and self.origin(bare_limit) and self._is_only_test_of_a_place(bare_value):
            value, limit, slack, is_inclusive = bare_value, bare_limit, 0, True  # `i < n + 1` is `i <= n`.
        is_exact = slack == 0
        constant = fold.constant_value(self.plain(limit))
        known = int(constant) if constant is not None else self.origin(bare_limit)
        self.tests.append((value, limit))
        if counter := self.counter(bare_value):
            is_exact |= constant is not None and bare_value is self.plain(value)
            self.of[counter].append(Guard(origins, known, is_exact, is_inclusive, test.span, value, limit))
        else:
            for counter in self.counters([value]):
                guard = Guard(origins, None, False, is_inclusive, test.span, value, limit, is_direct=False)
                self.of[counter].append(guard)

    def _is_only_test_of_a_place(self, value: ir.Expr) -> bool:
        """False for a loop over `range(n + 1)`, and for a thread that starts at 1 or treats an end apart."""
        definition = self._dependence.sole_definition(value)
        if not definition or self._split_offset(definition)[1] or not (counter := self.counter(value)):
            return False
        tests = [node for node in self._dependence.nodes if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS]
        sides = [side for test in tests if not test.span.source.is_library for side in (test.left, test.right)]
        return sum(self.counter(self.without_offset(side)) is counter for side in sides) == 1

    def integer_tests(self, condition: ir.Expr) -> list[ir.Expr]:
        """The comparisons of integers in a condition."""
        tests = [node for node in walk(condition) if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS]
        return [test for test in tests if query.is_integer(test.left.type)]

    def varies(self, expression: ir.Expr) -> bool:
        """Whether the value may change from one thread or iteration to the next."""
        for node in walk(expression):
            if isinstance(node, ir.Position) and node.register in indices.INDEX_REGISTERS:
                return True
            if isinstance(node, ir.Element | ir.Deref) and not self._dependence.path(node):
                return True
            if isinstance(node, ir.Call):
                results = self._dependence.origins(self._dependence.definitions.of(node.function))
                if any(origin.kind in _CHANGING for origin in results):
                    return True
            if isinstance(node, ir.Name) and not self._dependence.path(node) and self._name_varies(node):
                return True
        return False

    def _name_varies(self, name: ir.Name) -> bool:
        return self._dependence.sole_definition(name) is None or self._varying[name.variable]

    def plain(self, node: ir.Expr) -> ir.Expr:
        """The expression beneath any conversions, copies and wrapping of a negative index."""
        seen: set[int] = set()
        while id(node) not in seen:
            seen.add(id(node))
            definition = self._dependence.sole_definition(node)
            if isinstance(node, ir.Convert):
                node = node.operand
            elif isinstance(node, ir.Sequence):
                node = node.value
            elif isinstance(node, ir.Intrinsic) and "index" in node.builtin.name:
                node = node.arguments[0]
            elif definition and (not self.varies(definition) or _is_copy(definition)):
                node = definition
        return node

    def without_offset(self, node: ir.Expr) -> ir.Expr:
        return self._split_offset(node)[0]

    def _split_offset(self, node: ir.Expr) -> tuple[ir.Expr, float]:
        node = self.plain(node)
        if not isinstance(node, ir.Binary) or node.op not in (Op.ADD, Op.SUBTRACT):
            return node, 0
        if (constant := fold.constant_value(self.plain(node.right))) is not None:
            rest, offset = self._split_offset(node.left)
            return rest, offset + constant if node.op is Op.ADD else offset - constant
        if node.op is Op.ADD and (constant := fold.constant_value(self.plain(node.left))) is not None:
            rest, offset = self._split_offset(node.right)
            return rest, offset + constant
        return node, 0

    def origin(self, node: ir.Expr) -> Origin | None:
        if isinstance(node, ir.Extent):
            path = self._dependence.path(node.array)
            return Origin(Kind.EXTENT, path, node.axis) if path else None
        path = self._dependence.path(node)
        return Origin(Kind.SCALAR, path) if path and path in self._dependence.inputs else None

    def counter(self, node: ir.Expr) -> Counter | None:
        if isinstance(node, ir.Position):
            return (node.register, node.axis) if node.register in indices.INDEX_REGISTERS else None
        return node.variable if isinstance(node, ir.Name) and self.varies(node) else None

    def counters(self, expressions: list[ir.Expr], *, until_guarded: bool = False) -> list[Counter]:
        """The counters in some expressions. `until_guarded` adds those that an unguarded counter is computed from."""
        found: dict[Counter, None] = {}
        pending: list[ir.Node] = list(expressions)
        while pending:
            node = pending.pop()
            node = self.plain(node) if isinstance(node, ir.Expr) else node
            counter = self.counter(node) if isinstance(node, ir.Expr) else None
            if counter is None:
                pending += [] if isinstance(node, ir.Element | ir.Extent) else children(node)
            elif counter not in found:
                found[counter] = None
                if until_guarded and isinstance(counter, Variable) and not self.of[counter]:
                    pending += self._dependence.definitions.of(counter)
        return list(found)

    def over(self, expressions: list[ir.Expr]) -> list[Guard]:
        """The guards on all the counters that some indices are computed from."""
        return [guard for counter in self.counters(expressions, until_guarded=True) for guard in self.of[counter]]


def _is_copy(node: ir.Expr) -> bool:
    return isinstance(query.without_conversions(node), ir.Name | ir.Position)


def _negated_comparisons(node: ir.Node) -> Iterator[ir.Expr]:
    """The comparisons in a condition that are false where the work is done, as in `if (i >= n) return;`."""
    if not isinstance(node, ir.If | ir.While | ir.For) or node.condition is None:
        return
    pending = [(node.condition, isinstance(node, ir.If) and leaves(node) and len(node.then.statements) <= 2)]
    while pending:
        part, is_negated = pending.pop()
        if isinstance(part, ir.Unary):
            pending.append((part.operand, not is_negated))
        elif isinstance(part, ir.Binary) and part.op not in ir.COMPARISONS:
            pending += [(part.left, is_negated), (part.right, is_negated)]
        elif is_negated:
            yield part
