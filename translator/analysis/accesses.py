"""Works out which memory a piece of code may read and write, through aliases and calls.

    float[] row = a;
    row[i] = b[i];          reads the memory behind b, and writes the memory behind a

Memory is divided into the regions of `points_to.py`. When in doubt, every answer says that an access may happen.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from translator.analysis.dependence import nodes_of
from translator.analysis.operands import has_effect, outermost, referenced_places, written_place
from translator.analysis.points_to import NONE, UNKNOWN, Behind, PointsTo, Region, Regions, Summary, is_private
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import VOID, PointerType, Scalar, holds_references
from translator.ir.walk import children, walk

_ANYTHING: Regions = frozenset({UNKNOWN})
_PLACES = (ir.Name, ir.GlobalName, ir.Element, ir.Deref)


class Effects(NamedTuple):
    reads: Regions = NONE
    writes: Regions = NONE
    is_ordered: bool = False
    """Other threads or the user can tell when the code runs, as with a barrier, an atomic, a print or a trap."""

    def __or__(self, other: Effects) -> Effects:
        if other is NO_EFFECTS or self is NO_EFFECTS:
            return self if other is NO_EFFECTS else other
        is_ordered = self.is_ordered or other.is_ordered
        return Effects(_merge(self.reads, other.reads), _merge(self.writes, other.writes), is_ordered)

    @property
    def is_pure(self) -> bool:
        return not self.writes and not self.is_ordered

    def conflicts(self, other: Effects) -> bool:
        """Whether the order of the two pieces of code may matter. Any two parameters are assumed to overlap."""
        return self._disturbs(other) or other._disturbs(self)

    def _disturbs(self, other: Effects) -> bool:
        if self.is_pure:
            return False
        touched = other.reads | other.writes
        if self.is_ordered and (other.is_ordered or _is_public(touched)):
            return True
        if not self.writes or not touched:
            return False
        if UNKNOWN in self.writes or UNKNOWN in touched or not self.writes.isdisjoint(touched):
            return True
        return _may_overlap(self.writes, touched) or _may_overlap(touched, self.writes)


NO_EFFECTS = Effects()


def _merge(first: Regions, second: Regions) -> Regions:
    return first if second <= first else first | second


def _is_public(regions: Regions) -> bool:
    return any(not is_private(region) and not isinstance(region, Global) for region in regions)


def _may_overlap(first: Regions, second: Regions) -> bool:
    return any(isinstance(region, Behind) for region in first) and _is_public(second)


class Accesses:
    """The accesses of some functions and of all that they call. A later rewrite of a body needs a new analysis."""

    def __init__(self, roots: Iterable[Function]) -> None:
        self.nodes: dict[Function, list[ir.Node]] = {}
        """The nodes of each function, in the order of `walk`. Callees come before their callers."""
        self.points_to: dict[Function, PointsTo] = {}
        self._summaries: dict[Function, Summary] = {}
        self._owners: dict[int, PointsTo] = {}
        self._parameters: dict[Variable, Function] = {}
        self._effects: dict[int, tuple[ir.Node, Effects]] = {}
        self._recursive: set[Function] = set()
        for root in roots:
            self._add(root)
        # A recursive function was summarised from incomplete summaries, so repeat until they settle.
        while self._recursive and True in [self._summarise(function) for function in self.nodes]:
            pass

    def summary(self, function: Function) -> Summary:
        return self._summaries[function]

    def writes_through(self, parameter: Variable) -> bool:
        """Whether a call may change any memory that can be reached from this parameter."""
        summary = self._summaries[self._parameters[parameter]]
        stored = NONE.union(*summary.stores.values())
        return _is_behind(parameter, summary.writes | summary.exposed | stored)

    def reads_through(self, parameter: Variable) -> bool:
        summary = self._summaries[self._parameters[parameter]]
        return _is_behind(parameter, summary.reads | summary.exposed)

    def effects(self, node: ir.Node) -> Effects:
        """The effects of evaluating a tree. The tree may be new, if it uses only variables that were analysed."""
        if known := self._effects.get(id(node)):
            return known[1]
        found = self.own_effects(node)
        if isinstance(node, _PLACES):
            found |= Effects(reads=self._regions(node))
        located = _located(node)
        for child in children(node):
            is_located = isinstance(child, ir.Expr) and any(child is place for place in located)
            found |= self.locating(child) if is_located and isinstance(child, ir.Expr) else self.effects(child)
        self._effects[id(node)] = node, found
        return found

    def locating(self, place: ir.Expr) -> Effects:
        """The effects of finding a place without reading it, such as those of `i++` in `a[i++]`."""
        whole = outermost(place)
        if not isinstance(whole, _PLACES):
            return self.effects(whole)
        found = NO_EFFECTS
        for operand in children(whole):
            found |= self.effects(operand)
        return found

    def own_effects(self, node: ir.Node) -> Effects:
        """The effects of the node itself, without those of its operands and without the read of a place."""
        if place := written_place(node):
            regions = self._regions(place)
            return Effects(NONE if isinstance(node, ir.Assign) else regions, regions, isinstance(node, ir.Intrinsic))
        match node:
            case ir.Call():
                summary, owner = self._summaries[node.function], self._owner(node)
                reads, writes = owner.at_call(node, summary.reads), owner.at_call(node, summary.writes)
                return Effects(reads, writes, summary.is_ordered)
            case ir.InlineCode() | ir.ChildLaunch():
                return Effects(_ANYTHING, _ANYTHING, is_ordered=True)
            case ir.Print() | ir.Assert(is_fault=False) | ir.Trap():
                return Effects(is_ordered=True)
            case ir.Intrinsic() if node.builtin.effect is not Effect.PURE:
                return Effects(is_ordered=True)
        return NO_EFFECTS

    def _regions(self, place: ir.Expr) -> Regions:
        whole = outermost(place)
        if isinstance(whole, ir.Name) and not whole.variable.by_reference:
            return frozenset({whole.variable})
        return self._owner(whole).place(whole)

    def _owner(self, root: ir.Node) -> PointsTo:
        for node in walk(root):
            if owner := self._owners.get(id(node.variable if isinstance(node, ir.Name) else node)):
                return owner
        return PointsTo(Function("", []), [], self.summary)

    def _add(self, function: Function) -> None:
        if function in self._summaries:
            if function not in self.nodes:
                self._recursive.add(function)
            return
        self._summaries[function] = Summary() if function.body else _external_summary(function)
        nodes = nodes_of(function)
        self.points_to[function] = points_to = PointsTo(function, nodes, self.summary)
        self._parameters.update(dict.fromkeys(function.parameters, function))
        self._owners.update(dict.fromkeys(map(id, function.parameters), points_to))
        for node in nodes:
            if isinstance(node, ir.Declare):
                self._owners[id(node.variable)] = points_to
            elif isinstance(node, ir.Allocate):
                self._owners[id(node)] = points_to
            elif isinstance(node, ir.Call):
                self._add(node.function)
            elif isinstance(node, ir.ChildLaunch):
                self._add(node.kernel)
        self.nodes[function] = nodes
        self._summarise(function)

    def _summarise(self, function: Function) -> bool:
        """Recomputes the summary of a function, and returns whether it changed."""
        if not function.body:
            return False
        points_to = self.points_to[function]
        points_to.solve()
        summary = Summary()
        reads: set[Region] = set()
        writes: set[Region] = set()
        exposed: set[Region] = set()
        only_located: list[ir.Node] = []
        for node in self.nodes[function]:
            if isinstance(node, ir.Literal | ir.Binary):
                continue
            if isinstance(node, _PLACES):
                if only_located and only_located[-1] is node:
                    only_located.pop()
                else:
                    reads |= points_to.place(node)
                continue
            if isinstance(node, ir.Assign) and isinstance(whole := outermost(node.target), _PLACES):
                only_located.append(whole)
            own = self.own_effects(node)
            reads |= own.reads
            writes |= own.writes
            exposed |= self._exposed(function, node)
            summary.is_ordered |= own.is_ordered
            summary.is_opaque |= isinstance(node, ir.InlineCode | ir.ChildLaunch)
            summary.synchronizes |= isinstance(node, ir.InlineCode) or has_effect(node, Effect.BARRIER, Effect.WARP)
            if isinstance(node, ir.Call):
                summary.is_opaque |= self._summaries[node.function].is_opaque
                summary.synchronizes |= self._summaries[node.function].synchronizes
            elif isinstance(node, ir.Return) and node.value:
                summary.returns |= points_to.targets(node.value)
        for holder, targets in points_to.contents.items():
            if isinstance(holder, Behind):
                summary.stores[holder] = _public(targets)
            elif not is_private(holder):
                exposed |= targets
        summary.reads, summary.writes, summary.returns = _public(reads), _public(writes), _public(summary.returns)
        summary.exposed = _public(points_to.closure(frozenset(exposed)))
        changed = summary != self._summaries[function]
        self._summaries[function] = summary
        return changed

    def _exposed(self, function: Function, node: ir.Node) -> Regions:
        points_to = self.points_to[function]
        match node:
            case ir.Call():
                return points_to.at_call(node, self._summaries[node.function].exposed)
            case ir.Convert(Scalar(), ir.Expr(PointerType()) as pointer):
                return points_to.targets(pointer)
            case ir.ChildLaunch():
                return NONE.union(*[points_to.targets(argument) for argument in node.arguments])
            case ir.InlineCode():
                return _all_behind(function)
        return NONE


def _located(node: ir.Node) -> list[ir.Expr]:
    place = written_place(node)
    return [place] if place else referenced_places(node)


def _public(regions: Iterable[Region]) -> Regions:
    return frozenset([region for region in regions if not is_private(region)])


def _is_behind(parameter: Variable, regions: Regions) -> bool:
    return Behind(parameter) in regions or Behind(parameter, is_deep=True) in regions


def _all_behind(function: Function) -> Regions:
    referring = [
        parameter for parameter in function.parameters if parameter.by_reference or holds_references(parameter.type)
    ]
    return frozenset(Behind(parameter, is_deep) for parameter in referring for is_deep in (False, True))


def _external_summary(function: Function) -> Summary:
    behind = _all_behind(function)
    returns = NONE if function.result is VOID else behind | _ANYTHING
    return Summary(_ANYTHING, _ANYTHING, behind, returns, synchronizes=True, is_ordered=True, is_opaque=True)
