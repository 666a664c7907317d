"""Works out what the references of one function may point to, whatever the order of its statements.

    float[] row = flag ? a : new float[4];      row points to the memory behind a, or to that allocation

Memory is divided into *regions*. All the fields of a struct share one region, as do all the elements of an array.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from translator.analysis.operands import outermost
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import ArrayType, PointerType, Scalar, Type, holds_references
from translator.ir.walk import children


class Behind(NamedTuple):
    """The caller's memory that a parameter refers to or, if `is_deep`, all that can be reached from there."""

    parameter: Variable
    is_deep: bool = False


@dataclass(eq=False, slots=True)
class Allocation:
    node: ir.Allocate

    @property
    def is_shared(self) -> bool:
        return self.node.space is ir.Space.SHARED


class Unknown:
    """Any memory whose address has escaped the analysis, for example by a cast to an integer."""


UNKNOWN = Unknown()

Region: TypeAlias = Variable | Global | Behind | Allocation | Unknown
"""A Variable stands for its own storage."""

Regions: TypeAlias = frozenset[Region]
NONE: Regions = frozenset()


def is_private(region: Region) -> bool:
    """Whether the region belongs to one call of one thread."""
    return isinstance(region, Variable) or (isinstance(region, Allocation) and not region.is_shared)


@dataclass(slots=True)
class Summary:
    """What a call of a function does to memory, in the function's own regions. Private regions are left out."""

    reads: Regions = NONE
    writes: Regions = NONE
    exposed: Regions = NONE
    """The regions whose address escapes, so that an access to UNKNOWN may reach them."""
    returns: Regions = NONE
    stores: dict[Region, Regions] = field(default_factory=dict)
    """For a region, what the references written to it point to."""
    synchronizes: bool = False
    """It may reach a barrier or a warp operation."""
    is_ordered: bool = False
    """It synchronizes, or may reach a fence, an atomic, a print, an assertion or a trap."""
    is_opaque: bool = False
    """It may reach hand-written CUDA or a child launch."""


class PointsTo:
    def __init__(self, function: Function, nodes: list[ir.Node], summary_of: Callable[[Function], Summary]) -> None:
        self.contents: dict[Region, Regions] = {}
        """For a region, what the references stored in it point to."""
        self._summary_of = summary_of
        self._allocations: dict[int, Allocation] = {}
        self._bindings: dict[Variable, Regions] = {
            parameter: frozenset({Behind(parameter)}) for parameter in function.parameters if parameter.by_reference
        }
        for parameter in function.parameters:
            if not parameter.by_reference and holds_references(parameter.type):
                self.contents[parameter] = frozenset({Behind(parameter)})
        self._flows = [node for node in nodes if _moves_references(node)]

    def solve(self) -> None:
        """Follows all assignments, with the callees' summaries as they now stand."""
        while True:
            before = dict(self.contents), dict(self._bindings)
            for node in self._flows:
                if isinstance(node, ir.Declare) and node.variable.by_reference and node.value:
                    self._bindings[node.variable] = self.place(node.value)
                for region, targets in self.stores(node):
                    self.contents[region] = self.contents.get(region, NONE) | targets
            if before == (self.contents, self._bindings):
                return

    def stores(self, node: ir.Node) -> list[tuple[Region, Regions]]:
        """The regions in which the node itself may store references, each with what those point to."""
        match node:
            case ir.Declare(Variable(by_reference=False), ir.Expr() as value):
                return [(node.variable, self.targets(value))]
            case ir.Assign() if holds_references(node.type):
                return [(region, self.targets(node.value)) for region in self.place(node.target)]
            case ir.Allocate() if _holds_deep_references(node.type):
                return [(self.allocation(node), self._union(node.values))]
            case ir.Call():
                return [
                    (region, self.at_call(node, targets))
                    for holder, targets in self._summary_of(node.function).stores.items()
                    for region in self.at_call(node, [holder])
                ]
        return []

    def allocation(self, node: ir.Allocate) -> Allocation:
        return self._allocations.setdefault(id(node), Allocation(node))

    def place(self, place: ir.Expr) -> Regions:
        """The regions in which a place may lie. There are none if the expression is not a place."""
        match whole := outermost(place):
            case ir.Name():
                is_bound = whole.variable.by_reference
                return self._bindings.get(whole.variable, NONE) if is_bound else frozenset({whole.variable})
            case ir.GlobalName():
                return frozenset({whole.symbol})
            case ir.Element(_, reference) | ir.Deref(_, reference):
                return self.targets(reference)
        return NONE

    def targets(self, value: ir.Expr) -> Regions:
        """What the references in a value may point to."""
        if isinstance(value.type, Scalar) or not holds_references(value.type):
            return NONE
        match value:
            case ir.Member():
                inside = NONE if value.field.inline_length is None else self.place(value.struct)
                return inside | self.targets(value.struct) if _may_share_targets(value) else inside
            case ir.Name() | ir.GlobalName() | ir.Element() | ir.Deref():
                return self.loaded(self.place(value))
            case ir.Allocate():
                return frozenset({self.allocation(value)})
            case ir.AddressOf():
                return self.place(value.place)
            case ir.Call():
                return self.at_call(value, self._summary_of(value.function).returns)
            case ir.DynamicShared() | ir.Convert(_, ir.Expr(Scalar())):
                return frozenset({UNKNOWN})
            case ir.Assign() | ir.Sequence():
                return self.targets(value.value)
        return self._union([child for child in children(value) if isinstance(child, ir.Expr)])

    def _union(self, values: Iterable[ir.Expr]) -> Regions:
        return NONE.union(*[self.targets(value) for value in values])

    def loaded(self, regions: Iterable[Region]) -> Regions:
        """What a reference read from one of the regions may point to."""
        found: set[Region] = set()
        for region in regions:
            found |= self.contents.get(region, NONE)
            if isinstance(region, Behind):
                if region.is_deep or has_deep_memory(region.parameter):
                    found.add(Behind(region.parameter, is_deep=True))
            elif isinstance(region, Global):
                found.add(region)
            elif region is UNKNOWN or (isinstance(region, Allocation) and _is_shared_table(region)):
                found.add(UNKNOWN)
        return frozenset(found)

    def closure(self, regions: Regions) -> Regions:
        """The regions and all that can be reached from them."""
        found = new = regions
        while new := self.loaded(new) - found:
            found |= new
        return found

    def given(self, parameter: Variable, argument: ir.Expr) -> tuple[Regions, Regions]:
        """The regions that stand for the shallow and for the deep memory behind a parameter."""
        if parameter.by_reference:
            return self.place(argument), self.closure(self.targets(argument))
        shallow = self.targets(argument)
        return shallow, self.closure(self.loaded(shallow))

    def at_call(self, call: ir.Call, regions: Iterable[Region]) -> Regions:
        """Translates regions of the callee into those of the caller."""
        found: set[Region] = set()
        for region in regions:
            if isinstance(region, Behind):
                argument = call.arguments[call.function.parameters.index(region.parameter)]
                shallow, deep = self.given(region.parameter, argument)
                found |= deep if region.is_deep else shallow
            else:
                found.add(region)
        return frozenset(found)


def has_deep_memory(parameter: Variable) -> bool:
    """Whether the memory that a parameter refers to may itself hold references."""
    if parameter.by_reference:
        return holds_references(parameter.type)
    return not isinstance(parameter.type, ArrayType) or holds_references(parameter.type.element)


def _holds_deep_references(type: Type) -> bool:
    match type:
        case ArrayType(inner) | PointerType(inner):
            return holds_references(inner)
    return False


def _is_shared_table(allocation: Allocation) -> bool:
    return allocation.is_shared and _holds_deep_references(allocation.node.type)


def _may_share_targets(member: ir.Member) -> bool:
    return member.field.inline_length is None or _holds_deep_references(member.type)


def _moves_references(node: ir.Node) -> bool:
    if isinstance(node, ir.Declare):
        return node.variable.by_reference or holds_references(node.variable.type)
    if isinstance(node, ir.Assign):
        return holds_references(node.type)
    return isinstance(node, ir.Call | ir.Allocate)
