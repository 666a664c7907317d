"""Turns one variable for each assignment into as few as the types allow, declared as late as scope allows.

    total = 0                   double total = 0.0;
    for x in row:               for (...)
        total += x                  total += x;

Lowering gives every assignment and every join variables of its own, with copies on the edges between them.
Variables that a needed copy connects become one, unless the copy converts.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from translator.frontend.python.lowering.builder import Purity
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import cast
from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.ir.walk import children, map_children, walk


def settle_variables(frame: Frame, parameters: list[Variable]) -> ir.Block:
    body = ir.Block(tuple(frame.statements))
    body = _Coalescer(frame, parameters, body).rewrite(body)
    return _Declarer({*parameters, *frame.counters}, body).rewrite(body)


def _definition(node: ir.Node) -> tuple[Variable, ir.Expr] | None:
    match node:
        case ir.Evaluate(ir.Assign(_, ir.Name(_, variable), value)) | ir.Declare(variable, ir.Expr() as value):
            return variable, value
    return None


class _Coalescer:
    def __init__(self, frame: Frame, parameters: list[Variable], body: ir.Block) -> None:
        self._frame, self._parameters = frame, set(parameters)
        self._assigned: dict[Variable, ir.Expr] = {}
        self._copied: dict[Variable, list[ir.Expr]] = defaultdict(list)
        self._live: set[Variable] = set()
        self._read_directly: set[Variable] = set()
        self._parents: dict[Variable, Variable] = {}
        self._plain_breaks: set[ir.Target] = set()
        self._find_live(body)
        self._coalesce()

    def _find_live(self, body: ir.Block) -> None:
        sources: dict[Variable, list[Variable]] = defaultdict(list)
        needed: list[Variable] = []

        def scan(node: ir.Node, reads: list[Variable]) -> None:
            if isinstance(node, ir.Label):
                for variable, value in self._frame.edges.get(node.target, ()):
                    self._copied[variable].append(value)
            elif isinstance(node, ir.Name):
                reads.append(node.variable)
            elif (definition := _definition(node)) and definition[0] not in self._frame.counters:
                variable, value = definition
                self._assigned[variable] = value
                scan(value, needed if self._frame.purities.of(value) is Purity.ACTS else sources[variable])
            else:
                for child in children(node):
                    scan(child, reads)

        scan(body, needed)
        self._read_directly.update(needed)
        while needed:
            if (variable := needed.pop()) not in self._live:
                self._live.add(variable)
                needed += sources[variable]
                self._read_directly.update(sources[variable])
                for value in self._copied.get(variable, ()):
                    needed += [node.variable for node in walk(value) if isinstance(node, ir.Name)]

    def _coalesce(self) -> None:
        takers: dict[Variable, list[tuple[Variable, ir.Expr]]] = defaultdict(list)
        for variable, values in self._copied.items():
            for value in values if variable in self._live else ():
                for node in walk(value):
                    if isinstance(node, ir.Name) and node.variable not in self._frame.counters:
                        takers[node.variable].append((variable, value))
        for source, copies in takers.items():
            # A value that is only ever wanted as another type is stored as that type from the start.
            is_retyped = source in self._assigned and source not in self._read_directly
            is_retyped &= len({variable.type for variable, _ in copies}) == 1
            is_retyped &= all(isinstance(v, ir.Convert) and isinstance(v.operand, ir.Name) for _, v in copies)
            for variable, value in copies:
                if source.name == variable.name and (is_retyped or isinstance(value, ir.Name)):
                    self._unite(variable, source)

    def _root(self, variable: Variable) -> Variable:
        root = variable
        while root in self._parents:
            root = self._parents[root]
        while variable is not root:
            self._parents[variable], variable = root, self._parents[variable]
        return root

    def _unite(self, first: Variable, second: Variable) -> None:
        kept, merged = self._root(first), self._root(second)
        if merged in self._parameters:
            kept, merged = merged, kept
        if kept is not merged:
            self._parents[merged] = kept

    def rewrite(self, body: ir.Block) -> ir.Block:
        return map_children(ir.Block(self._statements(body.statements)), self._restore_breaks)

    def _visit(self, node: ir.Node) -> ir.Node:
        match node:
            case ir.Name() if node.variable in self._parents:
                return build.name(self._root(node.variable), node.span)
            case ir.Block():
                return ir.Block(self._statements(node.statements))
            case ir.Sequence():
                steps, value = self._statements(node.steps), self._expression(node.value)
                return replace(node, steps=steps, value=value) if steps else value
            case ir.If():
                new = map_children(node, self._visit)
                return new if new.otherwise and new.otherwise.statements else replace(new, otherwise=None)
        return map_children(node, self._visit)

    def _expression(self, node: ir.Expr) -> ir.Expr:
        new = self._visit(node)
        assert isinstance(new, ir.Expr)
        return new

    def _statements(self, statements: tuple[ir.Stmt, ...]) -> tuple[ir.Stmt, ...]:
        result: list[ir.Stmt] = []
        was_dropped = False
        for statement in statements:
            if isinstance(statement, ir.Comment) and was_dropped:
                statement = replace(statement, trailing=False)
            elif isinstance(statement, ir.Label) and result and _ends(result[-1], statement):
                self._plain_breaks.add(statement.target)
                continue
            replacements = self._statement(statement)
            was_dropped = not replacements
            result += replacements
        return tuple(result)

    def _statement(self, statement: ir.Stmt) -> list[ir.Stmt]:
        if isinstance(statement, ir.Label) and statement.target in self._frame.edges:
            edge = self._frame.edges[statement.target]
            copies = [self._store(variable, value) for variable, value in edge if variable in self._live]
            return [copy for copy in copies if not query.is_self_assignment(copy)]
        if definition := _definition(statement):
            variable, value = definition
            if variable not in self._live:
                acts = self._frame.purities.of(value) is Purity.ACTS
                return [ir.Evaluate(self._expression(value), span=statement.span)] if acts else []
            if isinstance(statement, ir.Evaluate):
                return [replace(self._store(variable, value), span=statement.span)]
        new = self._visit(statement)
        assert isinstance(new, ir.Stmt)
        return [new]

    def _store(self, variable: Variable, value: ir.Expr) -> ir.Evaluate:
        root, new = self._root(variable), self._expression(value)
        stored = cast(new, root.type) if isinstance(root.type, Scalar) else new
        return build.assign(build.name(root, variable.span), stored, variable.span)

    def _restore_breaks(self, node: ir.Node) -> ir.Node:
        """Turns `goto after_loop` back into `break` where the label directly follows the loop."""
        if isinstance(node, ir.Goto) and node.target in self._plain_breaks:
            return ir.Break(span=node.span)
        return node if isinstance(node, ir.Expr) else map_children(node, self._restore_breaks)


def _ends(loop: ir.Stmt, label: ir.Label) -> bool:
    """Whether the label ends this very loop, and not an outer one whose `else` it closes. Their spans tell."""
    return isinstance(loop, ir.While | ir.For) and loop.span == label.span


class _Position(NamedTuple):
    """A statement of a block, inside the statement `outer`."""

    block: int
    statement: int
    depth: int
    outer: _Position | None


class _Declarer:
    """Declares each variable in the innermost block that holds its first and last use, and so all its uses."""

    def __init__(self, declared: set[Variable], body: ir.Block) -> None:
        self._declared = declared
        self._first: dict[Variable, _Position] = {}
        self._last: dict[Variable, _Position] = {}
        self._scan(body, None)
        self._declarations: dict[tuple[int, int], list[Variable]] = defaultdict(list)
        for variable, first in self._first.items():
            last = self._last[variable]
            while first.block != last.block:
                first, last = _outward(first, last), _outward(last, first)
            self._declarations[first.block, first.statement].append(variable)

    def _scan(self, node: ir.Node, position: _Position | None) -> None:
        if isinstance(node, ir.Block):
            for index, statement in enumerate(node.statements):
                self._scan(statement, _Position(id(node), index, position.depth + 1 if position else 0, position))
        elif isinstance(node, ir.Name):
            if position and not node.variable.is_temporary and node.variable not in self._declared:
                self._first.setdefault(node.variable, position)
                self._last[node.variable] = position
        else:
            for child in children(node):
                self._scan(child, position)

    def rewrite(self, block: ir.Block) -> ir.Block:
        result: list[ir.Stmt] = []
        for index, statement in enumerate(block.statements):
            new = map_children(statement, lambda child: self.rewrite(child) if isinstance(child, ir.Block) else child)
            for variable in self._declarations.get((id(block), index), ()):
                if (definition := _definition(statement)) and definition[0] is variable:
                    new = ir.Declare(variable, definition[1], span=statement.span)
                else:
                    result.insert(_above_comments(result), ir.Declare(variable, span=variable.span))
            result.append(new)
        return ir.Block(tuple(result))


def _outward(position: _Position, other: _Position) -> _Position:
    return position.outer if position.outer and position.depth >= other.depth else position


def _above_comments(statements: list[ir.Stmt]) -> int:
    end = len(statements)
    while end and isinstance(last := statements[end - 1], ir.Comment) and not last.trailing:
        end -= 1
    return end
