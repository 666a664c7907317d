"""Finds the tests that decide whether an access is made, or where.

if (wall[i]) return;  o[i] = a[i - 1];          `wall[i]` decides.
if (v < 0) v = 0;     o[i] = v - a[i - 1];      `v < 0` does not.
"""

from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.walk import walk
from translator.tools.verify.infer.dependence import Dependence
from translator.tools.verify.infer.hints import Hints

_LOOPS = ir.While | ir.DoWhile | ir.For


def steering_values(hints: Hints, index: ir.Expr) -> list[ir.Expr]:
    """The index, and the conditions under which its counters move, as those of a search do."""
    dependence = hints.dependence
    counters = [
        each for each in hints.guards.counters([index], until_guarded=True) if each in dependence.definitions.unstable
    ]
    steps = [value for each in counters if isinstance(each, Variable) for value in dependence.definitions.of(each)]
    return [index, *(condition for step in steps for condition in dependence.enclosing_conditions(step.span))]


def deciding_conditions(dependence: Dependence, access: Span) -> list[ir.Expr]:
    """Includes those that decide whether its function is called, and those that decide a value that is tested."""
    found: list[ir.Expr] = []
    places = [access]
    calls = [node for node in dependence.nodes if isinstance(node, ir.Call)]
    functions = {dependence.kernel, *(call.function for call in calls)}
    for place in places:
        owners = [function for function in functions if _is_within(dependence, function, place)]
        conditions = _conditions_before(dependence, place, owners)
        found += conditions
        settings = [value.span for value in _values_behind(dependence, conditions)]
        callers = [call.span for call in calls if call.function in owners]
        more = [*settings, *_breaks_around(dependence, settings), *callers]
        places += [span for span in dict.fromkeys(more) if span not in places]
    return found


def _is_within(dependence: Dependence, function: Function, place: Span) -> bool:
    return function.body is not None and any(dependence.encloses(each, place) for each in function.body.statements)


def _values_behind(dependence: Dependence, conditions: list[ir.Expr]) -> list[ir.Expr]:
    """What the tested variables are set to and what the tested calls return, and so on for those values."""
    values = list(conditions)
    seen: set[Variable | Function] = set()
    for value in values:
        holders: list[Variable | Function] = [node.variable for node in walk(value) if isinstance(node, ir.Name)]
        holders += [node.function for node in walk(value) if isinstance(node, ir.Call)]
        for holder in holders:
            if holder not in seen:
                seen.add(holder)
                values += [each for each in dependence.definitions.of(holder) if not each.span.source.is_library]
    return values[len(conditions) :]


def _breaks_around(dependence: Dependence, settings: list[Span]) -> list[Span]:
    """A `break` decides the last value of whatever its loop sets."""
    loops = [node for node in dependence.nodes if isinstance(node, _LOOPS)]
    setting = [loop for loop in loops if any(dependence.encloses(loop, span) for span in settings)]
    return [node.span for loop in setting for node in walk(loop) if isinstance(node, ir.Break)]


def _conditions_before(dependence: Dependence, place: Span, owners: list[Function]) -> list[ir.Expr]:
    found = [each for each in dependence.enclosing_conditions(place) if not dependence.encloses(each, place)]
    for node in dependence.nodes:
        match node:
            case ir.Binary() if node.op in ir.SHORT_CIRCUITS and dependence.encloses(node.right, place):
                found.append(node.left)
            case ir.Switch() if dependence.encloses(node, place) and not dependence.encloses(node.value, place):
                found.append(node.value)
            case ir.If() | ir.Switch() if any(_is_within(dependence, owner, node.span) for owner in owners):
                if dependence.end_of(node) <= place.start and any(_skips(dependence, at, place) for at in walk(node)):
                    found.append(node.condition if isinstance(node, ir.If) else node.value)
    return found


def _skips(dependence: Dependence, node: ir.Node, place: Span) -> bool:
    """Whether a node may jump over a later place in its function."""
    if not isinstance(node, ir.Break | ir.Continue):
        return isinstance(node, ir.Return | ir.Goto)
    kinds = _LOOPS | ir.Switch if isinstance(node, ir.Break) else _LOOPS
    around = [each for each in dependence.nodes if isinstance(each, kinds) and dependence.encloses(each, node.span)]
    return all(dependence.encloses(each, place) for each in around)
