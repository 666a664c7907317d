"""Finds a stencil that treats one side unlike the other.

u[y - 1, x] + u[y + 1, x + 1] + u[y, x - 1] + u[y, x + 1]      One term is a step away from its mirror image.
if i < n - 1: b[i] = a[i + 1] - a[i - 1]                       Python wraps round at the start, but not at the end.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from translator.analysis.polynomial import Polynomial
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.query import without_conversions
from translator.ir.walk import children
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Place, Slip, place_of, values_taken

_Move: TypeAlias = tuple[Polynomial, ...]
"""How far an element lies from the centre of its stencil, along each axis."""

_FEWEST_NEIGHBOURS = 4


def neighbour_slips(hints: Hints, traces: list[Trace]) -> Iterator[Slip]:
    arithmetic = [node for node in hints.dependence.nodes if isinstance(node, ir.Binary)]
    operands = {id(without_conversions(each)) for node in arithmetic for each in (node.left, node.right)}
    addends = {
        id(without_conversions(each)) for node in arithmetic if _is_sum(node) for each in (node.left, node.right)
    }
    for node in arithmetic:
        if _is_sum(node) and id(node) not in addends:
            yield from filter(None, map(_lopsided, _stencils(hints, _terms(node))))
        if id(node) not in operands:
            for stencil in _stencils(hints, _always_read(node)):
                yield from _wrapped_on_one_side(stencil, traces)


def _is_sum(node: ir.Expr) -> bool:
    return isinstance(node, ir.Binary) and node.op is ir.Op.ADD


def _terms(node: ir.Expr) -> Iterator[ir.Node]:
    node = without_conversions(node)
    if isinstance(node, ir.Binary) and _is_sum(node):
        yield from _terms(node.left)
        yield from _terms(node.right)
    else:
        yield node


def _always_read(node: ir.Node) -> Iterator[ir.Node]:
    """The operands of a formula that no condition within it can skip."""
    if isinstance(node, ir.Convert | ir.Unary) or (isinstance(node, ir.Binary) and node.op not in ir.SHORT_CIRCUITS):
        for child in children(node):
            yield from _always_read(child)
    else:
        yield node


def _stencils(hints: Hints, nodes: Iterator[ir.Node]) -> list[list[tuple[ir.Element, _Move]]]:
    """Groups the elements by their array and their centre, which is the part of the indices that varies."""
    found: defaultdict[Place, list[tuple[ir.Element, _Move]]] = defaultdict(list)
    for node in nodes:
        if isinstance(node, ir.Element) and (place := place_of(hints, node)):
            move = tuple(index.without(index.unknowns) for index in place.indices)
            centre = tuple(index - part for index, part in zip(place.indices, move, strict=True))
            found[Place(place.array, centre)].append((node, move))
    return list(found.values())


def _lopsided(stencil: list[tuple[ir.Element, _Move]]) -> Slip | None:
    moves = Counter(move for _, move in stencil if any(move))
    mirrored = Counter(tuple(part * -1 for part in move) for move in moves.elements())
    unmatched = list((moves - mirrored).elements())
    if moves.total() < _FEWEST_NEIGHBOURS or len(unmatched) != 2:
        return None
    gap = [factor for one, other in zip(*unmatched, strict=True) for factor in (one + other).parts.values()]
    if gap not in ([1], [-1]):
        return None
    first, second = (next(element for element, move in stencil if move == each) for each in unmatched)
    return Slip(first.span, f"this sum is symmetric, but for {first.span.text} and {second.span.text}")


def _wrapped_on_one_side(stencil: list[tuple[ir.Element, _Move]], traces: list[Trace]) -> Iterator[Slip]:
    """An index behind the centre reaches further than one ahead of it only if it was negative, and so wrapped round."""
    for axis in range(len(stencil[0][1])):
        behind = [element for element, move in stencil if (move[axis].constant or 0) < 0]
        behind = [element for element in behind if _may_wrap(element.indices[axis])]
        ahead = [element for element, move in stencil if (move[axis].constant or 0) > 0]
        for trace in traces if behind and ahead else ():
            low, high = values_taken(trace, behind[0], axis), values_taken(trace, ahead[0], axis)
            if low and high and low.stop >= high.stop:
                text = f"{behind[0].span.text} wraps round to the far end, though {ahead[0].span.text} never wraps"
                yield Slip(behind[0].span, text)
                return


def _may_wrap(index: ir.Expr) -> bool:
    index = without_conversions(index)
    return isinstance(index, ir.Intrinsic) and index.builtin.name == "wrap_index"
