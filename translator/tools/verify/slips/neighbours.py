"""Finds a stencil that treats one side unlike the other.

u[y - 1, x] + u[y + 1, x + 1] + u[y, x - 1] + u[y, x + 1]      One term is a step away from its mirror image.
v[y, x + 1] = u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + ...    The result is a step away from the centre.
u[2 * y, 2 * x] + ... + u[2 * y + 1, 2 * x + 2]                One corner of a square is a step away.
"""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple, TypeAlias

from translator.analysis.operands import written_place
from translator.analysis.polynomial import Monomial
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Move, Place, Slip, places_among, values_taken
from translator.tools.verify.slips.formulas import always_read, formulas, sums

_Stencil: TypeAlias = list[tuple[ir.Element, Move]]
"""Elements of one array about one centre."""

_FEWEST_NEIGHBOURS = 4


class _Mend(NamedTuple):
    """A single step of one element that would make a stencil symmetric."""

    element: ir.Element
    start: Move
    end: Move
    slip: Slip


def neighbour_slips(hints: Hints, traces: list[Trace]) -> Iterator[Slip]:
    whole = _stencils(hints, hints.dependence.nodes)
    for formula in formulas(hints):
        for centre, stencil in _stencils(hints, always_read(formula)).items():
            yield from _lopsided(stencil)
            yield from _broken_box(centre, stencil)
    for terms in sums(hints):
        for weight in dict.fromkeys(weight for weight, _ in terms):
            for centre, stencil in _stencils(hints, (term for each, term in terms if each == weight)).items():
                yield from _centre_for_a_neighbour(stencil, whole[centre], traces)
    for centre, stencil in whole.items():
        yield from _lopsided(stencil)
        if sum(not any(move) for _, move in stencil) == 1:
            # A one-sided difference along one axis may well stand beside a central one along another.
            slips = _centre_for_a_neighbour(stencil, stencil, traces)
            yield from (slip._replace(is_often_meant=True) for slip in slips)
        yield from _stored_off_centre(hints, centre, stencil)


def _stencils(hints: Hints, nodes: Iterable[ir.Node]) -> dict[Place, _Stencil]:
    found: defaultdict[Place, _Stencil] = defaultdict(list)
    for element, place in places_among(hints, nodes):
        found[place.centre].append((element, place.move))
    return found


def _mirror(move: Move) -> Move:
    return tuple(part * -1 for part in move)


def _is_symmetric(moves: set[Move]) -> bool:
    return sum(map(any, moves)) >= _FEWEST_NEIGHBOURS and all(_mirror(move) in moves for move in moves)


def _step_between(start: Move, end: Move) -> tuple[int, int] | None:
    """The axis and the direction, if the two are one element or one row apart."""
    gaps = [(b - a).parts.values() for a, b in zip(start, end, strict=True)]
    steps = [(axis, factor) for axis, gap in enumerate(gaps) for factor in gap]
    return steps[0] if len(steps) == 1 and abs(steps[0][1]) == 1 else None


def _mends(stencil: _Stencil) -> Iterator[_Mend]:
    uses = Counter(move for _, move in stencil)
    gaps = [_mirror(move) for move in uses if _mirror(move) not in uses]
    for gap in gaps if len(gaps) <= 2 and not _has_a_middle(stencil) else ():
        opposite = next(element for element, move in stencil if move == _mirror(gap))
        for element, move in stencil:
            kept = uses.keys() - {move} if uses[move] == 1 else uses.keys()
            is_spare = not any(move) or uses[move] > uses[_mirror(move)]
            if is_spare and _step_between(move, gap) and _is_symmetric({*kept, gap}):
                text = f"these neighbours are symmetric, but for {element.span.text} and {opposite.span.text}"
                yield _Mend(element, move, gap, Slip(element.span, text))


def _lopsided(stencil: _Stencil) -> list[Slip]:
    return [mend.slip for mend in _mends(stencil) if any(mend.start)][:1]


def _centre_for_a_neighbour(terms: _Stencil, whole: _Stencil, traces: list[Trace]) -> Iterator[Slip]:
    """The terms have equal roles. At an edge, the centre rightly stands in for the neighbour that does not exist."""
    for mend in _mends(terms):
        step = _step_between(mend.start, mend.end)
        if any(mend.start) or not step or any(move == mend.end for _, move in whole):
            continue
        taken = [used for trace in traces if (used := values_taken(trace, mend.element, step[0]))]
        if taken and all(used.start > 0 and len(used) > 1 for used in taken):
            yield mend.slip


def _broken_box(centre: Place, stencil: _Stencil) -> Iterator[Slip]:
    """Finds elements that would be a block of 2 by 2, or 2 by 2 by 2, if one of them moved by a step."""
    directions = _directions(stencil)
    if len(directions) < 2 or len(stencil) != 2 ** len(directions):
        return
    if not all(centre.indices[axis] for axis, _ in directions):
        return  # The entries of a small matrix are combined in all sorts of ways.
    points, corners = _points(stencil), Counter(product((0, 1), repeat=len(directions)))
    match list((Counter(points) - corners).elements()), list(corners - Counter(points)):
        case [stray], [missing] if math.dist(stray, missing) == 1:
            yield Slip(stencil[points.index(stray)][0].span, "these elements form a square, but for this one")


def _directions(stencil: _Stencil) -> list[tuple[int, Monomial]]:
    """The axes along which the elements lie apart. In a flat array, a row's length is a direction of its own."""
    found = [(axis, term) for _, move in stencil for axis, part in enumerate(move) for term in part.parts]
    return list(dict.fromkeys(found))


def _points(stencil: _Stencil) -> list[tuple[int, ...]]:
    directions = _directions(stencil)
    return [tuple(move[axis].parts.get(term, 0) for axis, term in directions) for _, move in stencil]


def _has_a_middle(stencil: _Stencil) -> bool:
    """Whether it is symmetric about any point, as a stencil from -1 to 2 is about the face between two cells."""
    points = sorted(set(_points(stencil)))
    return len({tuple(map(operator.add, low, high)) for low, high in zip(points, reversed(points), strict=True)}) == 1


def _stored_off_centre(hints: Hints, centre: Place, stencil: _Stencil) -> Iterator[Slip]:
    """A border shifts a result along every axis, and a flux between cells comes from a stencil along one."""
    if len(_directions(stencil)) < 2 or not _is_symmetric({move for _, move in stencil}):
        return
    targets = places_among(hints, filter(None, map(written_place, hints.dependence.nodes)))
    targets = [(element, place) for element, place in targets if place.centre.indices == centre.indices]
    if len({place.move for _, place in targets}) == 1:
        element, place = targets[0]
        if _step_between(centre.move, place.move):
            yield Slip(element.span, "this is a step away from the centre of the neighbours that the kernel reads")
