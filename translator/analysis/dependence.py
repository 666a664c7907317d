"""Finds what each value depends on, whatever the order of the statements.

    int i = threadIdx.x;        i is defined by `threadIdx.x`, so it differs between threads.
    int k = 0;                  k is defined by `0` and by `k += i`,
    while (...) k += i;         so it differs between threads too.

`Definitions` lists the expressions that flow into each variable. `Facts` is a worklist solver, which spreads a
property along those flows until nothing changes. Each client chooses the property and says how to compute it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Flag, auto
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, Self, TypeAlias, TypeVar

from translator.analysis.operands import aliased_variables, assigned_variables, variable_of
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable
from translator.ir.types import Scalar
from translator.ir.walk import walk

Holder: TypeAlias = Variable | Function
"""Something that holds a value. A function holds its result."""


class Via(Flag):
    """The ways in which a value can flow into a holder."""

    DECLARATION = auto()  # int x = value;
    ASSIGNMENT = auto()  # x = value;
    UPDATE = auto()  # x += y; where the value is the whole update.
    FIELD = auto()  # x.field = value;
    ELEMENT = auto()  # x[i] = value;
    RESULT = auto()  # return value;
    ARGUMENT = auto()  # F(value), which defines the parameter of F.
    LAUNCH = auto()  # The same for the launch of a child kernel.
    WRITE_BACK = auto()  # F(ref x), where the value is the parameter of F.

    COPY = DECLARATION | ASSIGNMENT | RESULT | ARGUMENT
    WHOLE = COPY | UPDATE | LAUNCH | WRITE_BACK
    ANY = WHOLE | FIELD | ELEMENT


class Definition(NamedTuple):
    holder: Holder
    value: ir.Expr
    via: Via


def nodes_of(function: Function) -> list[ir.Node]:
    return list(walk(function.body)) if function.body else []


class Definitions:
    """An index of the definitions among the nodes of some functions, in the order of those nodes."""

    def __init__(self, nodes: Mapping[Function, Sequence[ir.Node]]) -> None:
        self._nodes = nodes
        self._all = [each for function, body in nodes.items() for each in _definitions_in(function, body)]
        self._by_holder: dict[Holder, list[Definition]] = defaultdict(list)
        for definition in self._all:
            self._by_holder[definition.holder].append(definition)

    def made(self, via: Via) -> list[Definition]:
        """The definitions that are made in one of these ways."""
        return [definition for definition in self._all if definition.via in via]

    def of(self, holder: Holder, via: Via = Via.WHOLE) -> list[ir.Expr]:
        """The values that flow into a holder in one of these ways."""
        return [definition.value for definition in self._by_holder.get(holder, ()) if definition.via in via]

    @cached_property
    def initial_values(self) -> dict[Variable, ir.Expr]:
        return {holder: value for holder, value, _ in self.made(Via.DECLARATION) if isinstance(holder, Variable)}

    @cached_property
    def unstable(self) -> set[Variable]:
        """The variables that may change after they are declared, by name or through a reference."""
        bodies = [list(body) for body in self._nodes.values()]
        return {variable for body in bodies for variable in assigned_variables(body) | aliased_variables(body)}

    @cached_property
    def stable_values(self) -> dict[Variable, ir.Expr]:
        """The initial values of the variables that never change."""
        return {variable: value for variable, value in self.initial_values.items() if variable not in self.unstable}


def _definitions_in(function: Function, nodes: Iterable[ir.Node]) -> Iterator[Definition]:
    for node in nodes:
        match node:
            case ir.Declare(variable, ir.Expr() as value):
                yield Definition(variable, value, Via.DECLARATION)
            case ir.Assign():
                yield from _store(node.target, node.value, Via.ASSIGNMENT)
            case ir.Update():
                yield from _store(node.target, node, Via.UPDATE)
            case ir.Return(ir.Expr() as value):
                yield Definition(function, value, Via.RESULT)
            case ir.Call(_, callee, arguments) | ir.ChildLaunch(_, callee, _, _, arguments):
                for parameter, argument in zip(callee.parameters, arguments, strict=True):
                    yield Definition(parameter, argument, Via.ARGUMENT if isinstance(node, ir.Call) else Via.LAUNCH)
                    if parameter.by_reference and isinstance(parameter.type, Scalar):
                        yield from _store(argument, ir.Name(parameter.type, parameter), Via.WRITE_BACK)


def _store(target: ir.Expr, value: ir.Expr, via: Via) -> Iterator[Definition]:
    if not isinstance(target, ir.Name):
        via = Via.FIELD if variable_of(target) else Via.ELEMENT
    while isinstance(target, ir.Member | ir.Element):
        target = target.struct if isinstance(target, ir.Member) else target.array
    if isinstance(target, ir.Name):
        yield Definition(target.variable, value, via)


class Lattice(Protocol):
    """A kind of fact, such as a bool or a frozenset. `a | b` joins two facts, and can grow only finitely often."""

    def __or__(self, other: Self, /) -> Self: ...


F = TypeVar("F", bound=Lattice)
T = TypeVar("T")


class Facts(Generic[F]):
    """A fact for each key, which is usually a holder. Every fact starts as `least`, and only grows."""

    def __init__(self, least: F) -> None:
        self._least = least
        self._facts: dict[Hashable, F] = {}
        self._readers: dict[Hashable, set[int]] = defaultdict(set)
        self._pending: set[int] = set()
        self._running: int | None = None

    def __getitem__(self, key: Hashable) -> F:
        if self._running is not None:
            self._readers[key].add(self._running)
        return self._facts.get(key, self._least)

    def add(self, key: Hashable, fact: F) -> None:
        old = self._facts.get(key, self._least)
        if (new := old | fact) != old:
            self._facts[key] = new
            self._pending.update(self._readers.get(key, ()))

    def solve(self, tasks: Sequence[T], run: Callable[[T], object]) -> None:
        """Runs each task, and runs it again whenever a fact that it has read grows."""
        self._pending = set(range(len(tasks)))
        while self._pending:
            for number in sorted(self._pending):
                self._pending.remove(number)
                self._running = number
                run(tasks[number])
        self._running = None
        self._readers.clear()

    def propagate(self, definitions: Sequence[Definition], evaluate: Callable[[ir.Expr], F]) -> None:
        """Gives each holder the facts of all its values. `evaluate` looks up the holders that a value reads here."""
        self.solve(definitions, lambda definition: self.add(definition.holder, evaluate(definition.value)))
