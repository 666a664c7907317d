"""Finds the arrays, pointers and references that can be `const` in C++.

    void F(float[] a, float[] b) { var c = b; c[0] = a[0]; }      a can be const; b and c cannot

It is not enough that a reference is never written through: it also must not flow into anything that is not `const`.
Fields, elements of jagged arrays and results are never `const`.
"""

from collections import defaultdict
from collections.abc import Iterable

from translator.analysis import dependence, operands
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import ArrayType, PointerType, Scalar

Holder = Variable | Global


def const_variables(functions: Iterable[Function]) -> set[Holder]:
    """`functions` must include all their callees. A by-reference variable is `const` if its place is."""
    flows = _Flows()
    for function in functions:
        flows.add(function)
    mutable: set[Holder] = set()
    pending = flows.needs.pop(None, [])
    while pending:
        mutable.add(variable := pending.pop())
        pending += flows.needs.pop(variable, [])
    return flows.candidates - mutable


class _Flows:
    def __init__(self) -> None:
        self.candidates: set[Holder] = set()
        self.needs: dict[Holder | None, list[Holder]] = defaultdict(list)
        """For each holder, those that must be mutable if it is. Those under None must always be mutable."""

    def add(self, function: Function) -> None:
        nodes = dependence.nodes_of(function)
        variables = function.parameters + [node.variable for node in nodes if isinstance(node, ir.Declare)]
        self.candidates.update(variable for variable in variables if variable.by_reference or _refers(variable))
        if not function.body or any(isinstance(node, ir.InlineCode) for node in nodes):
            self.needs[None].extend(variables)
        for node in nodes:
            self._add_node(node)

    def _add_node(self, node: ir.Node) -> None:
        if place := operands.written_place(node):
            self.needs[None] += _place_sources(place)
        match node:
            case ir.GlobalName():
                self.candidates.add(node.symbol)
            case ir.Declare(variable, ir.Expr() as value):
                self._bind(variable, value)
            case ir.Assign(_, ir.Name(_, Variable(by_reference=False) as variable), value):
                self._bind(variable, value)
            case ir.Call(_, function, arguments) | ir.ChildLaunch(_, function, _, _, arguments):
                for parameter, argument in zip(function.parameters, arguments, strict=True):
                    self._bind(parameter, argument)
            case ir.Assign(_, _, value) | ir.Return(ir.Expr() as value):
                self.needs[None] += sources(value)
            case ir.MakeStruct(_, values) | ir.Allocate(_, _, _, values):
                for value in values:
                    self.needs[None] += sources(value)
            case ir.AddressOf(_, place) | ir.Convert(Scalar(), place) if _refers(place):
                self.needs[None] += sources(place)

    def _bind(self, variable: Variable, value: ir.Expr) -> None:
        if variable.by_reference:
            self.needs[variable] += _place_sources(value)
            self.needs[None] += sources(value)
        elif _refers(variable):
            self.needs[variable] += sources(value)


def _refers(item: Variable | ir.Expr) -> bool:
    return isinstance(item.type, ArrayType | PointerType)


def sources(value: ir.Expr) -> list[Holder]:
    """The variables whose being `const` would make this array or pointer `const`."""
    if not _refers(value):
        return []
    match value:
        case ir.Name():
            return [] if value.variable.by_reference else [value.variable]
        case ir.GlobalName():
            return [value.symbol]
        case ir.Member() if value.field.inline_length is not None:
            return _place_sources(value.struct)
        case ir.AddressOf():
            return _place_sources(value.place)
        case ir.Select():
            return sources(value.if_true) + sources(value.if_false)
        case ir.View(_, inner) | ir.DataPointer(_, inner) | ir.PointerOffset(_, inner) | ir.Convert(_, inner):
            return sources(inner)
        case ir.Assign(_, inner) | ir.Sequence(_, _, inner):
            return sources(inner)
    return []


def _place_sources(place: ir.Expr) -> list[Holder]:
    match operands.outermost(place):
        case ir.Name(_, Variable(by_reference=True) as variable):
            return [variable]
        case ir.GlobalName(_, symbol):
            return [symbol]
        case ir.Element(_, reference) | ir.Deref(_, reference):
            return sources(reference)
    return []
