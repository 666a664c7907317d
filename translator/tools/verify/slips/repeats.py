"""Finds an element that is read twice, where two different ones would make sense.

a[i + 1] - a[i + 1]        0.3 * rgb[3 * i + 1] + 0.6 * rgb[3 * i + 1]      Like terms that nobody would leave apart.
re = z[2 * i + 1];  im = z[2 * i + 1];                                      Two names for one value.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from translator.ir import nodes as ir
from translator.ir.query import is_remark, without_conversions
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Place, Slip, place_of
from translator.tools.verify.slips.formulas import sums


def repeat_slips(hints: Hints) -> Iterator[Slip]:
    for terms in sums(hints):
        yield from _like_terms(hints, terms)
    for node in hints.dependence.nodes:
        if isinstance(node, ir.Block):
            yield from _named_twice(hints, node)


def _like_terms(hints: Hints, terms: list[tuple[float, ir.Expr]]) -> Iterator[Slip]:
    """A centre often comes twice, once for itself and once in a difference, and `a + a` is a way to double."""
    weights: defaultdict[Place, list[tuple[float, ir.Expr]]] = defaultdict(list)
    for weight, term in terms:
        if place := place_of(hints, term):
            weights[place].append((weight, term))
    # Where several elements come twice, the author has left like terms apart on purpose.
    match [(place, like) for place, like in weights.items() if len(like) > 1]:
        case [(place, [(first, term), (second, _)])] if first != second:
            neighbours = [each for each in weights if each.centre == place.centre and any(each.move)]
            if any(place.move) or (len(neighbours) == 1 and abs(first) != abs(second)):
                yield Slip(term.span, "this element is a term of the same sum twice")


def _named_twice(hints: Hints, block: ir.Block) -> Iterator[Slip]:
    """Looks at each run of declarations that only read an element, since nothing can change it in between."""
    runs: list[list[tuple[ir.Declare, ir.Expr, Place]]] = [[]]
    for statement in block.statements:
        if isinstance(statement, ir.Declare) and statement.value and _is_named_value(hints, statement):
            value = without_conversions(statement.value)
            if place := place_of(hints, value):
                runs[-1].append((statement, value, place))
                continue
        if not is_remark(statement):
            runs.append([])
    for run in runs:
        for (first, value, place), (second, _, other) in combinations(run, 2):
            if place == other and any(place.move) and first.variable.type == second.variable.type:
                yield Slip(value.span, f"{first.variable.name} and {second.variable.name} are the same element")


def _is_named_value(hints: Hints, declaration: ir.Declare) -> bool:
    """A variable that changes later, such as a running minimum, may well start where another does."""
    return declaration.variable not in hints.dependence.definitions.unstable
