"""Divides a function into regions. Whenever part of a region runs, all of it does, and so do the regions around it.

a[i] = 0;                  the function's own region
if (i >= n) return;        the `return` is in a region inside that one,
b[i] = 0;                  and so is all that follows. `i >= n` controls both.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from translator.analysis.loops import Loop, leaving_jumps
from translator.ir import nodes as ir
from translator.ir.symbols import Function
from translator.ir.types import BOOL
from translator.ir.walk import children


class Region:
    def __init__(self, parent: Region | None = None, repeats: bool = False) -> None:
        self.parent = parent
        self.root: Region = parent.root if parent else self
        self.repeats = repeats
        """It is the body of a loop."""

    @cached_property
    def part(self) -> Region:
        """A region that stands for some of the times when this one runs."""
        return Region(self)

    def outward(self) -> Iterator[Region]:
        """The region itself, and then those around it."""
        region: Region | None = self
        while region:
            yield region
            region = region.parent


class Regions:
    """The tables are keyed by `id`, so no expression may stand in two places."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self._regions: dict[int, Region] = {}
        self._controlled: dict[int, list[Region]] = defaultdict(list)
        self._jumps: dict[int, frozenset[type]] = {}
        for function in functions:
            if function.body:
                self._visit(function.body, Region())

    def of(self, node: ir.Node) -> Region:
        return self._regions[id(node)]

    def controlled_by(self, comparison: ir.Binary) -> list[Region]:
        return self._controlled.get(id(comparison), [])

    def _inside(self, region: Region, condition: ir.Expr | None, *, repeats: bool = False) -> Region:
        inner, pending = Region(region, repeats), [condition]
        while pending:
            match part := pending.pop():
                case ir.Binary() if part.op in ir.COMPARISONS:
                    self._controlled[id(part)].append(inner)
                case ir.Binary() | ir.Unary() | ir.Select() | ir.Sequence() if part.type is BOOL:
                    pending += [child for child in children(part) if isinstance(child, ir.Expr)]
        return inner

    def _visit(self, node: ir.Node, region: Region) -> None:
        self._regions[id(node)] = region
        match node:
            case ir.Block() | ir.Case():
                self._visit_in_order(children(node), region)
            case (
                ir.If(first)
                | ir.Select(_, first)
                | ir.Switch(first)
                | ir.Binary(_, ir.Op.AND_THEN | ir.Op.OR_ELSE, first)
            ):
                self._visit(first, region)
                for arm in children(node)[1:]:
                    self._visit(arm, self._inside(region, first))
            case _ if isinstance(node, Loop):
                body = self._inside(region, node.condition, repeats=True)
                for child in children(node):
                    is_repeated = child is node.body or (isinstance(child, ir.Expr) and child is not node.condition)
                    self._visit(child, body if is_repeated else region)
            case _:
                for child in children(node):
                    self._visit(child, region)

    def _visit_in_order(self, statements: list[ir.Node], region: Region) -> None:
        for statement in statements:
            if isinstance(statement, ir.Label):
                region = Region(region.root)
            self._visit(statement, region)
            if leaving_jumps(statement, self._jumps):
                region = self._inside(region, statement.condition if isinstance(statement, ir.If) else None)
