"""Finds an element that is read twice, where two different ones would make sense.

a[i + 1] - a[i + 1]        0.3 * rgb[3 * i + 1] + 0.6 * rgb[3 * i + 1]      Like terms that nobody would leave apart.
re = z[2 * i + 1];  im = z[2 * i + 1];                                      Two names for one value.
keys[i] != keys[i]                                                          The answer is always the same.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from translator.ir import nodes as ir
from translator.ir.query import is_integer, is_remark
from translator.tools.verify.infer.guards import ORDERINGS
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Place, Slip, is_same_element, place_of
from translator.tools.verify.slips.formulas import sums


def repeat_slips(hints: Hints) -> Iterator[Slip]:
    for terms in sums(hints):
        yield from _like_terms(hints, terms)
    for node in hints.dependence.nodes:
        if isinstance(node, ir.Block):
            yield from _named_twice(hints, node)
        elif isinstance(node, ir.Binary) and _has_a_foregone_result(hints, node):
            yield Slip(node.span, "both sides are the same element")


def _has_a_foregone_result(hints: Hints, node: ir.Binary) -> bool:
    """A float that differs from itself is a NaN, and a value may differ from itself after a conversion."""
    is_equality = node.op in (ir.Op.EQUAL, ir.Op.NOT_EQUAL) and is_integer(node.left.type)
    if not is_equality and node.op not in (ir.Op.DIVIDE, *ORDERINGS):
        return False
    return is_same_element(hints, _promoted(node.left), _promoted(node.right))


def _promoted(operand: ir.Expr) -> ir.Expr:
    """The value beneath the one conversion that an operation makes."""
    return operand.operand if isinstance(operand, ir.Convert) else operand


def _like_terms(hints: Hints, terms: list[tuple[float, ir.Expr]]) -> Iterator[Slip]:
    """`a + a` is a way to double, and where several elements come twice, like terms are left apart on purpose."""
    found: defaultdict[Place, list[tuple[float, ir.Expr]]] = defaultdict(list)
    for weight, term in terms:
        if place := place_of(hints, term):
            found[place].append((weight, term))
    match [(place, like) for place, like in found.items() if len(like) > 1]:
        case [(place, [(first, term), (second, twin)])] if first != second and is_same_element(hints, term, twin):
            others = [like[0][0] for each, like in found.items() if each != place and each.centre == place.centre]
            if not any(place.move):
                is_slip = others in ([first], [second]) and first != -second  # One should mirror the neighbour.
            elif first == 1 and term is terms[0][1]:
                is_slip = second == -1 and len(terms) == 2  # An old value and its change may both hold the element.
            else:
                is_slip = bool(others)
            if is_slip:
                yield Slip(term.span, "this element is a term of the same sum twice")


def _named_twice(hints: Hints, block: ir.Block) -> Iterator[Slip]:
    """Looks at each run of declarations that only read an element, since nothing can change it in between."""
    runs: list[list[tuple[ir.Declare, ir.Expr, Place]]] = [[]]
    for statement in block.statements:
        if isinstance(statement, ir.Declare) and statement.value and _is_named_value(hints, statement):
            value = _promoted(statement.value)
            if place := place_of(hints, value):
                runs[-1].append((statement, value, place))
                continue
        if not is_remark(statement):
            runs.append([])
    for run in runs:
        for (first, value, place), (second, twin, _) in combinations(run, 2):
            if any(place.move) and first.variable.type == second.variable.type and is_same_element(hints, value, twin):
                reason = f"{first.variable.name} and {second.variable.name} are the same element"
                yield Slip(value.span, reason, is_often_meant=True)


def _is_named_value(hints: Hints, declaration: ir.Declare) -> bool:
    """A variable that changes later, such as a running minimum, may well start where another does."""
    return declaration.variable not in hints.dependence.definitions.unstable
