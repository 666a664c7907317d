"""Reads an element as its array and a polynomial for each index, so that two spellings of it compare equal."""

from typing import NamedTuple

from translator.analysis.polynomial import Polynomial
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.walk import walk
from translator.tools.verify.infer.hints import Hints


class Slip(NamedTuple):
    span: Span
    reason: str


class Place(NamedTuple):
    array: ir.Expr
    indices: tuple[Polynomial, ...]


def place_of(hints: Hints, node: ir.Node) -> Place | None:
    """None unless the node is an element in the user's own code, whose indices are the same each time they are read."""
    if not isinstance(node, ir.Element) or node.span.source.is_library:
        return None
    if any(isinstance(part, ir.Assign | ir.Update | ir.Call) for part in walk(node)):
        return None
    return Place(node.array, tuple(map(hints.lengths.polynomial, node.indices)))


def values_taken(trace: Trace, element: ir.Element, axis: int = 0) -> range | None:
    """From the lowest to the highest value of one index. None if no thread came to it."""
    return next((used for at, used in trace.indices.items() if (at.span, at.axis) == (element.span, axis)), None)
