"""Decides where one function's variables live, and compiles expressions that name a place into Place objects."""

from abc import ABC, abstractmethod

import numpy as np

from translator.interpreter.memory import Location, shape_of
from translator.interpreter.peeks import stored_reads
from translator.interpreter.places import (
    CellPlace,
    Locator,
    MemoryPlace,
    Place,
    addressed_variables,
    check_alignment,
    element_locator,
)
from translator.interpreter.state import Closure, Frame
from translator.interpreter.values import Lanes, Leaf, Value, field_offset, leaf_range, slots_of
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.source import NOWHERE, Span
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import VOID, ArrayType, PointerType, Type

_ACCESS_COST = 15
_NO_OFFSET = np.int64(0)


class Storage(ABC):
    def __init__(self, function: Function, constants: dict[Global, Value]) -> None:
        self.zeros: list[Leaf] = []
        """The initial value of each cell of a frame."""
        self.cost = 0
        """The cost in steps of everything compiled so far."""
        self.around = function.span
        """The statement being compiled, which stands for nodes that have no span."""
        self._constants = constants
        self.addressed = addressed_variables(function)
        self._stored_reads = stored_reads(function)
        self._variables: dict[Variable, CellPlace] = {}

    @abstractmethod
    def expression(self, node: ir.Expr) -> Closure: ...

    def span(self, node: ir.Node) -> Span:
        return self.around if node.span is NOWHERE else node.span

    def new_cells(self, type: Type) -> CellPlace:
        start = len(self.zeros)
        self.zeros += [slot.dtype.type(0) for slot in slots_of(type)]
        return CellPlace(type, range(start, len(self.zeros)))

    def binding(self, variable: Variable) -> Place:
        """Returns the place that a declaration initialises. A by-reference variable's place holds an address."""
        if variable in self.addressed and not variable.by_reference:
            return MemoryPlace(variable.type, self._local(variable, variable.name, variable.type), self.around)
        if variable not in self._variables:
            self._variables[variable] = self.new_cells(PointerType(VOID) if variable.by_reference else variable.type)
        return self._variables[variable]

    def place(self, node: ir.Expr) -> Place:
        if isinstance(node, ir.Name) and not node.variable.by_reference:
            return self.binding(node.variable)
        if isinstance(node, ir.Member):
            whole = self.place(node.struct)
            if isinstance(whole, CellPlace):
                return CellPlace(node.type, whole.numbers[leaf_range(node.struct.type, node.field)])
            offset = field_offset(node.struct.type, node.field)
            return self._in_memory(node, _shifted(whole.locate, offset))
        self.cost += _ACCESS_COST
        return self._in_memory(node, self._locator(node))

    def _in_memory(self, node: ir.Expr, locate: Locator) -> Place:
        is_stored = node.span is not NOWHERE and node.span in self._stored_reads
        return MemoryPlace(node.type, locate, self.span(node), is_stored=is_stored)

    def address(self, node: ir.Expr) -> Closure:
        """The address of a place, or of a copy of any other value."""
        if ir.is_place(node):
            locate = self.place(node).locate

            def address(frame: Frame, lanes: Lanes) -> Leaf:
                location = locate(frame, lanes)
                return location.base + location.offset

            return address
        value = self.expression(node)
        copy = MemoryPlace(node.type, self._local(object(), "a copy", node.type), self.span(node))

        def address_of_copy(frame: Frame, lanes: Lanes) -> Leaf:
            location = copy.locate(frame, lanes)
            copy.write(frame, lanes, location, value(frame, lanes))
            return location.base

        return address_of_copy

    def _local(self, owner: object, name: str, type: Type) -> Locator:
        shape = shape_of(name, type, ())
        self.cost += _ACCESS_COST

        def locate(frame: Frame, lanes: Lanes) -> Location:
            address = frame.batch.memory.allocate(frame.batch, (owner, frame.depth), ir.Space.LOCAL, shape)
            return Location(address, _NO_OFFSET)

        return locate

    def _locator(self, node: ir.Expr) -> Locator:
        size, span = layout_of(node.type).size, self.span(node)
        match node:
            case ir.Element():
                indices = [self.expression(index) for index in node.indices]
                return element_locator(self.expression(node.array), indices, size, span)
            case ir.GlobalName() if not isinstance(node.type, ArrayType):
                return lambda frame, lanes: Location(self._constants[node.symbol], _NO_OFFSET)
            case ir.Name():
                address = self.binding(node.variable).reader()
                return lambda frame, lanes: Location(address(frame, lanes), _NO_OFFSET, 1)
        assert isinstance(node, ir.Deref)
        pointer = self.expression(node.pointer)

        def follow(frame: Frame, lanes: Lanes) -> Location:
            address = pointer(frame, lanes)
            check_alignment(frame, lanes, span, address, node.type)
            return Location(address, _NO_OFFSET, size)

        return follow


def _shifted(locate: Locator, offset: int) -> Locator:
    def locate_member(frame: Frame, lanes: Lanes) -> Location:
        base, start, reach = locate(frame, lanes)
        return Location(base, start + offset, reach)

    return locate_member if offset else locate
