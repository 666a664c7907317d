"""Finds the definitions that can reach each read of a variable.

    int h = i * n;
    if (wide) h &= 255;
    a[h] = 0;                 Both `i * n` and `h &= 255` reach this read.

The tables are keyed by `id`, so no expression may stand in two places.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import TypeAlias

from translator.analysis.dependence import Definitions, Via
from translator.analysis.flow import Flow
from translator.analysis.loops import Loop
from translator.analysis.operands import assigned_variables, referenced_places, variable_of
from translator.ir import nodes as ir
from translator.ir.query import is_integer
from translator.ir.symbols import Function, Variable
from translator.ir.walk import children, walk

Source: TypeAlias = ir.Declare | ir.Assign | ir.Update | Variable
"""What gave a variable its value. A parameter stands for the arguments that it is given."""

_State: TypeAlias = dict[Variable, frozenset[int]]


class Reaching:
    def __init__(self, nodes: dict[Function, list[ir.Node]]) -> None:
        self.definitions = Definitions(nodes)
        self._hidden = _changed_unseen(nodes)
        self._sources: dict[int, Source] = {}
        self._only: dict[Variable, frozenset[int]] = {}
        self._reads: dict[int, frozenset[int]] = {}
        self._versions: dict[int, int] = {}
        for function, body in nodes.items():
            self._solve(function, body)

    def identity(self, read: ir.Name) -> frozenset[int]:
        """The same for two reads that the same definitions reach. It is empty if those are unknown."""
        if read.variable in self._hidden:
            return frozenset()
        return self._only.get(read.variable) or self._reads.get(id(read), frozenset())

    def value_key(self, read: ir.Name) -> Hashable:
        """The same for two reads of one value. It is None if the definitions are unknown.

        The same definitions reach the `h` inside `while (h > 9) h >>= 1;` and the `h` after it, yet the values differ.
        """
        identity = self.identity(read)
        return (identity, self._versions.get(id(read))) if len(identity) > 1 else identity or None

    def sources(self, read: ir.Name) -> list[Source]:
        return [self._sources[number] for number in self.identity(read)]

    def values(self, source: Source) -> list[ir.Expr]:
        """The expressions whose value a definition stores."""
        if isinstance(source, Variable):
            return self.definitions.of(source, Via.ARGUMENT)
        return [source] if isinstance(source, ir.Update) else [source.value] if source.value else []

    def _numbered(self, source: Source) -> frozenset[int]:
        self._sources[id(source)] = source
        return frozenset([id(source)])

    def _solve(self, function: Function, nodes: list[ir.Node]) -> None:
        assigned = assigned_variables(nodes)
        first: _State = {parameter: self._numbered(parameter) for parameter in function.parameters}
        first |= {node.variable: self._numbered(node) for node in nodes if isinstance(node, ir.Declare)}
        self._only |= {variable: source for variable, source in first.items() if variable not in assigned}
        self._tracked = {variable for variable in assigned - self._hidden if is_integer(variable.type)}
        if not function.body or not self._tracked:
            return
        self._count_versions(function.body, defaultdict(int))
        flow = Flow(function.body)
        before = {flow.first: {each: first[each] for each in function.parameters if each in self._tracked}}
        ranks, pending = {step: rank for rank, step in enumerate(flow.in_order())}, {flow.first}
        while pending:
            pending.remove(step := min(pending, key=ranks.__getitem__))
            after = self._run(step.node, before[step]) if step.node else before[step]
            for following in step.following:
                joined = _join(before[following], after) if following in before else after
                if joined != before.get(following):
                    before[following] = joined
                    pending.add(following)

    def _count_versions(self, node: ir.Node, versions: dict[Variable, int]) -> None:
        """A variable has a new version after each store, and at both ends of a loop that stores to it."""
        if isinstance(node, ir.Name):
            self._versions[id(node)] = versions[node.variable]
            return
        stored = assigned_variables(list(walk(node))) if isinstance(node, Loop) else set()
        for variable in stored:
            versions[variable] += 1
        for child in _in_running_order(node):
            self._count_versions(child, versions)
        for variable in stored or assigned_variables([node]):
            versions[variable] += 1

    def _run(self, node: ir.Node, state: _State) -> _State:
        match node:
            case ir.Name():
                if node.variable in state:
                    self._reads[id(node)] = state[node.variable]
                return state
            case ir.Binary() if node.op in ir.SHORT_CIRCUITS:
                state = self._run(node.left, state)
                return _join(state, self._run(node.right, state))
            case ir.Select():
                state = self._run(node.condition, state)
                return _join(self._run(node.if_true, state), self._run(node.if_false, state))
        for child in children(node):
            state = self._run(child, state)
        match node:
            case ir.Declare(variable) | ir.Assign(_, ir.Name(_, variable)) | ir.Update(_, ir.Name(_, variable)):
                if variable in self._tracked:
                    return state | {variable: self._numbered(node)}
        return state


def _in_running_order(node: ir.Node) -> list[ir.Node]:
    if isinstance(node, ir.For):
        return [*node.setup, *([node.condition] if node.condition else []), node.body, *node.steps]
    return children(node)


def _join(first: _State, second: _State) -> _State:
    if first is second:
        return first
    joined = first | second
    for variable, sources in first.items():
        if joined[variable] is not sources:
            joined[variable] |= sources
    return joined


def _changed_unseen(nodes: dict[Function, list[ir.Node]]) -> set[Variable]:
    """The variables that may change through a reference. A callee that only reads a reference does not count."""
    found: set[Variable | None] = set()
    lenders: dict[Variable | None, list[Variable | None]] = defaultdict(list)
    for function, body in nodes.items():
        written = assigned_variables(body) if function.body else function.parameters
        found.update(variable for variable in written if variable.by_reference)
        if any(isinstance(node, ir.InlineCode) for node in body):
            found.update(node.variable for node in body if isinstance(node, ir.Name))
            found.update(function.parameters)
        for node in body:
            if isinstance(node, ir.Call):
                for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
                    lenders[parameter] += [variable_of(argument)] if parameter.by_reference else []
            elif not isinstance(node, ir.Name):
                found.update(variable_of(place) for place in referenced_places(node))
                if isinstance(node, ir.Declare) and node.variable.by_reference:
                    found.add(node.variable)
    pending = list(found)
    while pending:
        lent = lenders.pop(pending.pop(), [])
        found.update(lent)
        pending += lent
    return {variable for variable in found if variable}
