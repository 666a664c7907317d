"""Finds the tests that decide whether an access is made, or where.

if (wall[i]) return;  o[i] = a[i - 1];          `wall[i]` decides.
if (v < 0) v = 0;     o[i] = v - a[i - 1];      `v < 0` does not.
"""

from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.walk import walk
from translator.tools.verify.infer.dependence import Dependence
from translator.tools.verify.infer.hints import Hints


def steering_values(hints: Hints, index: ir.Expr) -> list[ir.Expr]:
    """The index, and the conditions under which its counters move, as those of a search do."""
    dependence = hints.dependence
    counters = [
        each for each in hints.guards.counters([index], until_guarded=True) if each in dependence.definitions.unstable
    ]
    steps = [value for each in counters if isinstance(each, Variable) for value in dependence.definitions.of(each)]
    return [index, *(condition for step in steps for condition in dependence.enclosing_conditions(step.span))]


def deciding_conditions(dependence: Dependence, access: Span) -> list[ir.Expr]:
    """Includes those that decide whether its function is called, and those that set a variable that is tested."""
    found: list[ir.Expr] = []
    places = [access]
    for place in places:
        conditions = _conditions_before(dependence, place)
        found += conditions
        tested = [node.variable for each in conditions for node in walk(each) if isinstance(node, ir.Name)]
        settings = [value.span for each in tested for value in dependence.definitions.of(each)]
        calls = [
            node.span for node in dependence.nodes if isinstance(node, ir.Call) and _leads_to(dependence, node, place)
        ]
        places += [span for span in dict.fromkeys([*settings, *calls]) if span not in places]
    return found


def _leads_to(dependence: Dependence, call: ir.Call, place: Span) -> bool:
    body = call.function.body
    return body is not None and any(dependence.encloses(each, place) for each in body.statements)


def _conditions_before(dependence: Dependence, place: Span) -> list[ir.Expr]:
    found = [each for each in dependence.enclosing_conditions(place) if not dependence.encloses(each, place)]
    for node in dependence.nodes:
        match node:
            case ir.Binary() if node.op in ir.SHORT_CIRCUITS and dependence.encloses(node.right, place):
                found.append(node.left)
            case ir.Switch() if dependence.encloses(node, place) and not dependence.encloses(node.value, place):
                found.append(node.value)
            case ir.If() | ir.Switch() if node.span.source is place.source and dependence.end_of(node) <= place.start:
                if any(isinstance(each, ir.Return | ir.Break | ir.Continue | ir.Goto) for each in walk(node)):
                    found.append(node.condition if isinstance(node, ir.If) else node.value)
    return found
