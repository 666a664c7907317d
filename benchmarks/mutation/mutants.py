"""Makes the mutants of a kernel: copies of its source, each with one small mistake."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from translator.analysis.dependence import Definitions, nodes_of
from translator.ir import nodes as ir
from translator.ir.query import is_integer
from translator.ir.reach import Reach
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.walk import children, walk

BARRIER, ATOMIC = "Drop a barrier", "Make an atomic plain"
LOOSER, UNGUARDED = "Weaken a guard by one", "Remove a guard"
INDEX, CONSTANT_INDEX = "Shift a computed index", "Shift a constant index"
KINDS = (BARRIER, ATOMIC, LOOSER, UNGUARDED, INDEX, CONSTANT_INDEX)

_TRUE_MORE_OFTEN = {"<": "<=", "<=": "<= 1 +", ">": ">=", ">=": ">= -1 +"}
_TRUE_LESS_OFTEN = {"<": "< -1 +", "<=": "<", ">": "> 1 +", ">=": ">"}
_LEAVING = (ir.Return, ir.Break, ir.Continue)
_BARRIER = re.compile(r"\w+\.(SyncThreads|syncthreads)\(\)")
_ATOMICS = {
    re.compile(r"\w+\.atomicAdd\(ref (.*?\]), (.*)\)"): r"\1 += \2",
    re.compile(r"cuda\.atomic\.add\((\w+), (.*?), (.*)\)"): r"\1[\2] += \3",
}


class Mutant(NamedTuple):
    kind: str
    span: Span
    replacement: str

    @property
    def text(self) -> str:
        source = self.span.source.text
        return source[: self.span.start] + self.replacement + source[self.span.end :]

    def __str__(self) -> str:
        return f"line {self.span.line}: {self.span.text} -> {self.replacement}"


def mutants_of(kernel: Function, shift: int = 1) -> list[Mutant]:
    """Covers the kernel and the functions of its own file that it calls."""
    bodies = {each: nodes_of(each) for each in Reach([kernel]).functions if each.span.source is kernel.span.source}
    nodes = [node for body in bodies.values() for node in body if node.span.source is kernel.span.source]
    is_python = kernel.span.source.path.endswith(".py")
    indexing = _indexing_variables(nodes, Definitions(bodies))
    found: list[Mutant] = []
    for node in nodes:
        if isinstance(node, ir.Evaluate):
            found += _of_call(node.span, is_python)
        elif isinstance(node, ir.Element):
            found += _of_indices(node.span, shift)
        elif isinstance(node, ir.If | ir.Select | ir.While | ir.For) and node.condition:
            found += _of_guards(node, node.condition, indexing, is_python)
    return sorted(set(found), key=lambda mutant: (mutant.span.start, mutant.span.end, mutant.replacement))


def _part(span: Span, start: int, end: int) -> Span:
    return Span(span.source, span.start + start, span.start + end)


def _of_call(span: Span, is_python: bool) -> Iterator[Mutant]:
    if match := _BARRIER.match(span.text):
        yield Mutant(BARRIER, _part(span, *match.span()), "pass" if is_python else "")
    for pattern, plain in _ATOMICS.items():
        if match := pattern.match(span.text):
            yield Mutant(ATOMIC, _part(span, *match.span()), match.expand(plain))


def _of_indices(element: Span, shift: int) -> Iterator[Mutant]:
    """Reads the last pair of brackets backwards, and shifts each index in it."""
    text, depth = element.text, 0
    end = len(text) - 1
    for at in range(end, 0, -1) if text.endswith("]") else ():
        depth += (text[at] in ")]") - (text[at] in "([")
        if depth == 0 or (depth == 1 and text[at] == ","):
            index = text[at + 1 : end].strip()
            shifted = f"({index}) {'-' if shift < 0 else '+'} {abs(shift)}"
            yield Mutant(CONSTANT_INDEX if index.isdigit() else INDEX, _part(element, at + 1, end), shifted)
            end = at
        if depth == 0:
            return


def _of_guards(node: ir.Node, condition: ir.Expr, indexing: set[Variable], is_python: bool) -> Iterator[Mutant]:
    """A guard is a comparison of integers that limits a variable from which some index is computed."""
    leaves = isinstance(node, ir.If) and any(isinstance(each, _LEAVING) for each in node.then.statements)
    for test in walk(condition):
        if not isinstance(test, ir.Binary) or test.op not in _TRUE_MORE_OFTEN or not is_integer(test.left.type):
            continue
        signs = list(re.finditer(r" [<>]=? ", test.span.text))
        if not signs or not indexing & set(_variables(test)):
            continue
        for sign in signs:
            weaker = (_TRUE_LESS_OFTEN if leaves else _TRUE_MORE_OFTEN)[sign[0].strip()]
            yield Mutant(LOOSER, _part(test.span, *sign.span()), f" {weaker} ")
        if isinstance(node, ir.If | ir.Select):
            yield Mutant(UNGUARDED, test.span, str(not leaves) if is_python else str(not leaves).lower())


def _variables(node: ir.Node) -> Iterator[Variable]:
    """The variables in an expression, apart from those that only choose an element or an array."""
    if isinstance(node, ir.Name):
        yield node.variable
    for child in () if isinstance(node, ir.Element | ir.Extent) else children(node):
        yield from _variables(child)


def _indexing_variables(nodes: list[ir.Node], definitions: Definitions) -> set[Variable]:
    found: set[Variable] = set()
    pending = [index for node in nodes if isinstance(node, ir.Element) for index in node.indices]
    while pending:
        for variable in set(_variables(pending.pop())) - found:
            found.add(variable)
            pending += definitions.of(variable)
    return found
