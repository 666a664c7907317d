"""Reads an element as its array and a polynomial for each index, so that two spellings of it compare equal."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from translator.analysis.operands import uses_in
from translator.analysis.polynomial import Polynomial
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.walk import walk
from translator.tools.verify.infer.hints import Hints

Move: TypeAlias = tuple[Polynomial, ...]
"""How far an element lies from its centre, along each axis."""


class Slip(NamedTuple):
    span: Span
    reason: str
    is_often_meant: bool = False
    """Correct kernels have this pattern too, so it earns only a warning."""


class Place(NamedTuple):
    array: ir.Expr
    indices: tuple[Polynomial, ...]

    @property
    def move(self) -> Move:
        return tuple(index.without(index.unknowns) for index in self.indices)

    @property
    def centre(self) -> "Place":
        """The part of the indices that varies, as `u[y * w + x]` is of `u[(y - 1) * w + x + 1]`."""
        return Place(self.array, tuple(index - part for index, part in zip(self.indices, self.move, strict=True)))


def place_of(hints: Hints, node: ir.Node) -> Place | None:
    """None unless the node is an element in the user's own code, whose indices are the same each time they are read."""
    if not isinstance(node, ir.Element) or node.span.source.is_library:
        return None
    for part in walk(node):
        if isinstance(part, ir.Assign | ir.Update) or (
            isinstance(part, ir.Call) and not hints.lengths.is_formula(part)
        ):
            return None
    return Place(node.array, tuple(map(hints.lengths.polynomial, node.indices)))


def is_same_element(hints: Hints, first: ir.Expr, second: ir.Expr) -> bool:
    """They must name the same variables, since an earlier copy of a counter reads as the same polynomial."""
    place = place_of(hints, first)
    return bool(place) and place == place_of(hints, second) and uses_in(first).keys() == uses_in(second).keys()


def places_among(hints: Hints, nodes: Iterable[ir.Node]) -> list[tuple[ir.Element, Place]]:
    return [(node, place) for node in nodes if isinstance(node, ir.Element) and (place := place_of(hints, node))]


def values_taken(trace: Trace, element: ir.Element, axis: int = 0) -> range | None:
    """From the lowest to the highest value of one index. None if no thread came to it."""
    return next((used for at, used in trace.indices.items() if (at.span, at.axis) == (element.span, axis)), None)
