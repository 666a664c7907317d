"""Refuses code that needs a heap. On a GPU, each `new` in the source has one piece of storage, local to its call.

for (...) rows[k] = new float[3];                        Every row would be the same array.
for (...) { old = now; now = new int[9]; Use(old); }     `old` and `now` would be the same array.
"""

from collections.abc import Iterator

from translator.analysis.flow import Flow, Step, reaches
from translator.analysis.points_to import NONE, Allocation, PointsTo, Region, Regions, is_private
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable
from translator.ir.types import ArrayType, PointerType, StructType, holds_references, stored_type
from translator.ir.walk import walk
from translator.support.codes.passes import PassCode
from translator.support.diagnostics import Diagnostic


def check_lifetimes(function: Function, nodes: list[ir.Node], points_to: PointsTo) -> list[Diagnostic]:
    found = list(_escapes(function, nodes, points_to))
    allocates = any(isinstance(node, ir.Allocate) and node.space is ir.Space.LOCAL for node in nodes)
    if function.body and allocates:
        found += _reuses(Flow(function.body), nodes, points_to)
    return found


def escaping_allocations(nodes: list[ir.Node], points_to: PointsTo) -> list[ir.Allocate]:
    return [
        region.node for _, lost, _ in _escaping(nodes, points_to) for region in lost if isinstance(region, Allocation)
    ]


def _escaping(nodes: list[ir.Node], points_to: PointsTo) -> Iterator[tuple[ir.Node, list[Region], str]]:
    """Each node that lets a reference to local storage escape, with that storage and a phrase that says how."""
    for node in nodes:
        if isinstance(node, ir.Return) and node.value:
            escaping, how = points_to.targets(node.value), "returned"
        elif isinstance(node, ir.Assign | ir.Call):
            stored = [targets for holder, targets in points_to.stores(node) if not is_private(holder)]
            escaping, how = NONE.union(*stored), "stored where it outlives the call"
        elif isinstance(node, ir.ChildLaunch):
            escaping, how = NONE.union(*[points_to.targets(given) for given in node.arguments]), "passed to a launch"
        else:
            continue
        if lost := [region for region in points_to.closure(escaping) if is_private(region)]:
            yield node, lost, how


def _escapes(function: Function, nodes: list[ir.Node], points_to: PointsTo) -> Iterator[Diagnostic]:
    for node, lost, how in _escaping(nodes, points_to):
        message = f"{min(map(_describe, lost))} lasts only while '{function.name}' runs, so it cannot be {how}"
        help = "device code has no heap: let the caller make it and pass it in, or use a struct"
        yield PassCode.OUTLIVES_CALL.at(node.span, message, help)


def _describe(region: Region) -> str:
    if isinstance(region, Variable):
        return f"the variable '{region.name}'"
    assert isinstance(region, Allocation)
    kind = "array" if isinstance(region.node.type, ArrayType) else "object"
    return f"the {kind} made on line {region.node.span.line}"


def _reuses(flow: Flow, nodes: list[ir.Node], points_to: PointsTo) -> Iterator[Diagnostic]:
    held: dict[Variable, Regions] = {}
    for node in nodes:
        if isinstance(node, ir.Name) and node.variable not in held and _can_hold(node.variable):
            held[node.variable] = points_to.closure(points_to.place(node))
    for step in flow.steps:
        heads = [*step.heads, *flow.labels.values()]
        for node in walk(step.node) if step.node and heads else ():
            if not isinstance(node, ir.Allocate) or node.space is not ir.Space.LOCAL:
                continue
            holders = [variable for variable, regions in held.items() if points_to.allocation(node) in regions]
            survivor = next((holder for holder in holders if _is_live(holder, step)), None)
            # The earlier object survives only if some variable also carries it round the loop.
            if survivor and any(_is_live(holder, head) for head in heads for holder in holders) and _repeats(step):
                yield PassCode.REUSED_IN_LOOP.at(
                    node.span,
                    f"'{survivor.name}' may still refer to what this made in an earlier round of the loop",
                    f"device code has no heap, so each 'new' has one piece of storage: {_remedy(node, holders)}",
                )


def _remedy(made: ir.Allocate, holders: list[Variable]) -> str:
    is_collected = any(
        isinstance(holder.type, ArrayType) and holder.type != made.type and holds_references(holder.type.element)
        for holder in holders
    )
    if is_collected and isinstance(made.type, ArrayType):
        return "use one rectangular array, such as 'new int[3, 4]', or list the rows, each with a 'new' of its own"
    is_linked = isinstance(made.type, PointerType) and any(
        field.type == made.type for field in getattr(made.type.target, "fields", ())
    )
    if is_collected or is_linked:
        return "use an array of structs, and refer to them by index"
    return "make two before the loop, and swap or copy them"


def _can_hold(variable: Variable) -> bool:
    return variable.by_reference or holds_references(variable.type)


def _repeats(step: Step) -> bool:
    return any(reaches(after, lambda other: other is step, lambda _: False) for after in step.following)


def _is_live(variable: Variable, start: Step) -> bool:
    def uses(step: Step) -> bool:
        root = _replacement(variable, step) or step.node
        return root is not None and any(isinstance(node, ir.Name) and node.variable is variable for node in walk(root))

    return reaches(start, uses, lambda step: _replacement(variable, step) is not None)


def _replacement(variable: Variable, step: Step) -> ir.Node | None:
    """What the step evaluates, if it then replaces every reference that the variable holds."""
    node = step.node.expression if isinstance(step.node, ir.Evaluate) else step.node
    if isinstance(node, ir.Declare) and node.variable is variable:
        return node
    if not isinstance(node, ir.Assign) or variable.by_reference:
        return None
    target = node.target
    while isinstance(target, ir.Member) and _is_only_reference(target):
        target = target.struct
    return node.value if isinstance(target, ir.Name) and target.variable is variable else None


def _is_only_reference(member: ir.Member) -> bool:
    assert isinstance(member.struct.type, StructType)
    return [field for field in member.struct.type.fields if holds_references(stored_type(field))] == [member.field]
