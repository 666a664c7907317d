"""Facts about the variables of one body: which never change, and along which axes of the space they differ.

int row = y * width;        stable, and differs along y
float scale = table[0];     stable, loaded, and the same for all points
float sum = 0; sum += v;    unstable, so it is taken to differ along every axis
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

from translator.analysis.dependence import Definitions, Facts, Via
from translator.analysis.loops import counted_loop
from translator.analysis.operands import uses_in
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import holds_references
from translator.ir.walk import children, walk
from translator.tuning import builders
from translator.tuning.subject import Subject


class Variables:
    """`axes` are free variables of `body`. A variable is stable if it keeps its first value all through its scope."""

    def __init__(self, subject: Subject, body: Sequence[ir.Stmt], axes: Collection[Variable] = ()) -> None:
        self.subject = subject
        self.axes = frozenset(axes)
        self.nodes = list(walk(builders.block(body)))
        self.loops = {loop.counter: loop for node in self.nodes if (loop := counted_loop(node))}
        """The counted loops by their counters, outer ones first. A counter counts as stable, as it is for one round."""
        self._index = Definitions({subject.kernel: self.nodes})
        self.unstable = self._index.unstable - set(self.loops)
        self.definitions = self._index.stable_values
        self.parameters = {parameter: number for number, parameter in enumerate(subject.kernel.parameters)}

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
                return facts[variable] if is_followed or variable in (*self.loops, *self.parameters) else self.axes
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

    def follows(self, expression: ir.Node) -> frozenset[Variable]:
        """The axes along which it moves by arithmetic. An array's element follows none, wherever that lies."""
        return self._followed_by(expression, self._followed)

    def _followed_by(self, expression: ir.Node, facts: Facts[frozenset[Variable]]) -> frozenset[Variable]:
        if isinstance(expression, ir.Name):
            return frozenset({expression.variable}) if expression.variable in self.axes else facts[expression.variable]
        parts = () if isinstance(expression, ir.Element) else children(expression)
        return frozenset().union(*[self._followed_by(part, facts) for part in parts])

    @cached_property
    def _followed(self) -> Facts[frozenset[Variable]]:
        facts = Facts(frozenset[Variable]())
        facts.propagate(self._index.made(Via.ANY), lambda value: self._followed_by(value, facts))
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
                    is_local_reference = holds_references(variable.type) and variable not in self.parameters
                    if variable in self.unstable or variable in self.subject.written or is_local_reference:
                        return False
                case ir.Allocate():
                    return False
            pending += children(node)
        return self.subject.is_pure(expression)

    def declarations_for(self, roots: Sequence[ir.Node], among: Collection[Variable]) -> list[ir.Stmt]:
        """The declarations of those stable variables `among` that the code needs, directly or through each other."""
        found: dict[Variable, ir.Stmt] = {}

        def visit(root: ir.Node) -> None:
            for variable in uses_in(root):
                if variable in among and variable not in found:
                    visit(self.definitions[variable])
                    found[variable] = ir.Declare(variable, self.definitions[variable])

        for root in roots:
            visit(root)
        return list(found.values())


def _reads_array(expression: ir.Expr, loaded: Facts[bool]) -> bool:
    nodes = walk(expression)
    return any(isinstance(node, ir.Element) or (isinstance(node, ir.Name) and loaded[node.variable]) for node in nodes)
