"""Finds the shared arrays that a warp can keep in registers while it works through a block's tree.

    for (half = 128; half > 0; half /= 2)
    {
        if (t < half) cache[t] += cache[t + half];    ->    each thread stores only its own element, and reads one
        __syncthreads();                                    partner's, which a shuffle can fetch
    }

A block has a known number of threads and a tree has few levels, so every thread is simply tried at every level.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, cast

from translator.analysis.loops import Loop, jumps_out
from translator.analysis.operands import changing_variables, has_effect, referenced_places, uses_in, written_place
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.device import WARP_SIZE
from translator.ir.query import conjuncts
from translator.ir.symbols import Variable
from translator.ir.types import FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, ArrayType, Scalar
from translator.ir.walk import map_children, walk
from translator.tuning import builders
from translator.tuning.model.code import has_barrier
from translator.tuning.model.symbolic import Symbolic

_SHUFFLED_TYPES = (INT32, UINT32, INT64, UINT64, FLOAT32, FLOAT64)
_MOST_LEVELS = 12
_DEEPEST_INDEX = 4
"""In variables that are defined by one another. Written out, a hash would double in size with each."""

_Level: TypeAlias = Mapping[Variable, ir.Expr]
"""The value of the tree's counter. It is empty outside the tree."""


class Layout(NamedTuple):
    """How a warp holds a block's threads: each lane has runs of `run` neighbours, one to a slot."""

    run: int

    def slot_of(self, thread: int) -> int:
        return thread // (self.run * WARP_SIZE) * self.run + thread % self.run

    def lane_of(self, thread: int) -> int:
        return thread // self.run % WARP_SIZE

    def in_first_lane(self, thread: int) -> int:
        return thread - self.lane_of(thread) * self.run


@dataclass
class Exchange:
    """A statement in which the threads that pass the `tests` read other threads' elements."""

    statement: ir.Stmt
    tests: list[ir.Expr]
    """In terms of the thread and the tree's counter. If a slot's first lane fails them, all its lanes do."""
    partners: list[ir.Element]


@dataclass
class Trees:
    layout: Layout
    arrays: list[Variable]
    exchanges: list[Exchange] = field(default_factory=list)
    shuffles: int = 0
    """How many a warp does in all."""


def find_trees(
    symbolic: Symbolic, body: Sequence[ir.Stmt], shared: Sequence[Variable], thread: Variable, threads: int
) -> Trees:
    """Of the `shared` arrays, those that need no shared memory. `thread` runs over the block's `threads`."""
    spread = _Finder(symbolic, thread, threads, Layout(1)).trees(body, shared)
    # Warp operations, and arrays that stay in shared memory, need neighbouring threads in neighbouring lanes.
    if len(spread.arrays) < len(shared) or threads < 4 * WARP_SIZE:
        return spread
    called = symbolic.subject.called_by(symbolic.nodes)
    if any(has_effect(node, Effect.WARP) for node in symbolic.nodes + called):
        return spread
    # A tree that starts with neighbours has its first levels within a lane this way.
    together = _Finder(symbolic, thread, threads, Layout(4)).trees(body, shared)
    return together if together.arrays == spread.arrays and together.shuffles < spread.shuffles else spread


def written_out(symbolic: Symbolic, expression: ir.Node, depth: int = _DEEPEST_INDEX) -> ir.Expr:
    """The expression with the definitions of its variables in their places, as far as those cannot have changed."""
    if isinstance(expression, ir.Name) and expression.variable in symbolic.definitions and depth:
        return written_out(symbolic, symbolic.definitions[expression.variable], depth - 1)
    return cast(ir.Expr, map_children(expression, lambda part: written_out(symbolic, part, depth)))


class _Finder:
    def __init__(self, symbolic: Symbolic, thread: Variable, threads: int, layout: Layout) -> None:
        self._symbolic, self._thread, self._threads, self._layout = symbolic, thread, threads, layout

    def trees(self, body: Sequence[ir.Stmt], shared: Sequence[Variable]) -> Trees:
        found = Trees(self._layout, [array for array in shared if _is_plain(self._symbolic, array)])
        for statement, levels in _parts(body):
            tests = self._tests_of(statement, levels[0])
            exchange = Exchange(statement, tests, [])
            for element in _elements(statement, found.arrays):
                shuffles = self._shuffles_for(element, exchange, levels)
                if shuffles is None:
                    return self.trees(body, [each for each in found.arrays if builders.value(each) != element.array])
                found.shuffles += shuffles
            found.exchanges += [exchange] if exchange.partners else []
        return found

    def _tests_of(self, statement: ir.Stmt, level: _Level) -> list[ir.Expr]:
        """Those of an `if` that depend on nothing but the thread and the level."""
        if not isinstance(statement, ir.If) or statement.otherwise or has_barrier(statement):
            return []
        tests = [written_out(self._symbolic, test) for test in conjuncts(statement.condition)]
        is_pure = self._symbolic.subject.is_pure(statement.condition)
        return [test for test in tests if is_pure and self._values(test, level) is not None]

    def _shuffles_for(self, element: ir.Element, exchange: Exchange, levels: Sequence[_Level]) -> int | None:
        """Notes it in the exchange if it is a partner's. None if it is neither that nor always the thread's own."""
        index, layout = written_out(self._symbolic, element.indices[0]), self._layout
        if index == builders.value(self._thread):
            return 0
        pairs = [self._pairs(index, exchange.tests, level) for level in levels]
        known = [each for each in pairs if each is not None]
        if len(known) < len(pairs):
            return None
        if all(thread == other for each in known for thread, other in each.items()):
            return 0
        is_read = not any(written_place(node) is element for node in walk(exchange.statement))
        # A loop would be run for all slots in step, apart from the shuffles of each.
        has_loop = any(isinstance(node, Loop) for node in walk(exchange.statement))
        if not is_read or has_loop or not exchange.tests or not all(map(self._can_shuffle, known)):
            return None
        exchange.partners.append(element)
        firsts = [other for each in known for thread, other in each.items() if layout.lane_of(thread) == 0]
        return sum(layout.lane_of(other) > 0 for other in firsts)

    def _pairs(self, index: ir.Expr, tests: Sequence[ir.Expr], level: _Level) -> dict[int, int] | None:
        """For each thread that passes the tests, the element that it names."""
        columns = [self._values(each, level) for each in (index, *tests)]
        known = [column for column in columns if column is not None]
        if len(known) < len(columns):
            return None
        return {thread: other for thread, (other, *passes) in enumerate(zip(*known, strict=True)) if all(passes)}

    def _can_shuffle(self, pairs: Mapping[int, int]) -> bool:
        """Whether each slot's lanes all look equally far down the warp, into one slot, at threads that stand idle."""
        layout = self._layout
        for thread, other in pairs.items():
            first = pairs.get(layout.in_first_lane(thread))
            if first is None or not 0 <= other < self._threads or other in pairs:
                return False
            is_as_far = layout.lane_of(other) - layout.lane_of(thread) == layout.lane_of(first)
            if layout.slot_of(other) != layout.slot_of(first) or not is_as_far:
                return False
        return True

    def _values(self, expression: ir.Expr, level: _Level) -> list[int] | None:
        """For each thread, if it is made of integers that are known."""
        match expression:
            case ir.Name(_, variable) if variable is self._thread:
                return list(range(self._threads))
            case _ if not uses_in(expression)[self._thread]:
                value = fold.constant_value(builders.substituted(expression, level))
                return None if value is None or isinstance(value, float) else [value] * self._threads
            case ir.Convert(Scalar(is_integer=True) as type, operand):
                values = self._values(operand, level)
                return values and [int(fold.convert(value, type)) for value in values]
            case ir.Binary(Scalar(is_float=False) as type, op, ir.Expr(Scalar() as source) as first, second):
                left, right = self._values(first, level), self._values(second, level)
                if left and right and (op not in (ir.Op.DIVIDE, ir.Op.REMAINDER) or all(right)):
                    pairs = zip(left, right, strict=True)
                    return [int(fold.convert(fold.exact_binary(op, a, b, source), type)) for a, b in pairs]
        return None


def _is_plain(symbolic: Symbolic, array: Variable) -> bool:
    """Whether it is a row of numbers whose elements are only ever read and assigned."""
    type, name = cast(ArrayType, array.type), builders.value(array)
    elements = [node for node in symbolic.nodes if isinstance(node, ir.Element) and node.array == name]
    places = [place for node in symbolic.nodes for place in referenced_places(node)]
    places += [node.arguments[0] for node in symbolic.nodes if isinstance(node, ir.Intrinsic) and written_place(node)]
    is_direct = len(elements) == symbolic.nodes.count(name) and not any(place in elements for place in places)
    return type.rank == 1 and type.element in _SHUFFLED_TYPES and is_direct


def _elements(statement: ir.Stmt, arrays: Sequence[Variable]) -> list[ir.Element]:
    names = [builders.value(array) for array in arrays]
    return [node for node in walk(statement) if isinstance(node, ir.Element) and node.array in names]


def _parts(body: Sequence[ir.Stmt]) -> Iterator[tuple[ir.Stmt, list[_Level]]]:
    """The statements that all threads reach together, each with the levels at which it runs."""
    for statement in body:
        if isinstance(statement, ir.For) and (levels := _levels(statement)):
            yield from ((part, levels) for part in statement.body.statements)
        else:
            yield statement, [{}]


def _levels(loop: ir.For) -> list[_Level] | None:
    """None unless the loop is unrolled and its counter is a constant in each of a few rounds."""
    match loop:
        case ir.For((ir.Declare(counter, ir.Expr() as value),), ir.Expr() as condition, (step,), body, 0):
            following = _next_value(step, counter)
        case _:
            return None
    if following is None or counter in changing_variables(body) or jumps_out(body):
        return None
    levels: list[_Level] = []
    while len(levels) <= _MOST_LEVELS and (known := fold.constant_value(value)) is not None:
        level = {counter: build.literal(known, cast(Scalar, counter.type))}
        goes_on = fold.constant_value(builders.substituted(condition, level))
        if not goes_on:
            return None if goes_on is None else levels
        levels.append(level)
        value = builders.substituted(following, level)
    return None


def _next_value(step: ir.Expr, counter: Variable) -> ir.Expr | None:
    match step:
        case ir.Update(type, ir.Name(_, name) as old, op, amount, operation_type) if name is counter:
            return build.binary(op, old, amount) if type is operation_type else None
        case ir.Assign(_, ir.Name(_, name), value) if name is counter:
            return value
    return None
