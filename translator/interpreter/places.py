"""Reads and writes *places*, the things that can be assigned to: variables, array elements, fields and `*p`.

A variable whose address is never taken lives in the cells of a call frame. Every other place lives in memory.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from translator.interpreter.faults import KernelFault, Overrun
from translator.interpreter.memory import DYNAMIC_SHARED, Location
from translator.interpreter.ordering import Site
from translator.interpreter.state import Access, Closure, Frame, first
from translator.interpreter.values import Lanes, Leaf, Value, any_of, is_compound, leaves_of, pick, slots_of
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.layout import layout_of
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.types import Type
from translator.ir.walk import walk
from translator.support.codes.faults import FaultCode

Locator: TypeAlias = Callable[[Frame, Lanes], Location]

_NO_FLAGS = np.zeros(0, bool)


class Place(ABC):
    """`locate` evaluates the address once, and its result is passed to `read` and `write` as `where`."""

    locate: Callable[[Frame, Lanes], Any]

    @abstractmethod
    def read(self, frame: Frame, lanes: Lanes, where: Any) -> Value: ...

    @abstractmethod
    def write(self, frame: Frame, lanes: Lanes, where: Any, value: Value) -> None: ...

    def reader(self) -> Closure:
        locate, read = self.locate, self.read
        return lambda frame, lanes: read(frame, lanes, locate(frame, lanes))


class CellPlace(Place):
    def __init__(self, type: Type, numbers: range) -> None:
        self.numbers = numbers
        self._is_compound = is_compound(type)
        self.locate = lambda frame, lanes: None

    def read(self, frame: Frame, lanes: Lanes, where: Any = None) -> Value:
        if self._is_compound:
            return tuple([frame.cells[number].read(lanes, frame.size) for number in self.numbers])
        return frame.cells[self.numbers.start].read(lanes, frame.size)

    def write(self, frame: Frame, lanes: Lanes, where: Any, value: Value) -> None:
        for number, leaf in zip(self.numbers, leaves_of(value), strict=True):
            frame.cells[number].write(lanes, leaf, frame.size)

    def reader(self) -> Closure:
        return self.read


class MemoryPlace(Place):
    def __init__(self, type: Type, locate: Locator, span: Span, *, is_stored: bool = False) -> None:
        self._is_stored = is_stored
        self.locate = locate
        self._slots = slots_of(type)
        self._is_compound = is_compound(type)
        self._span = span

    def read(self, frame: Frame, lanes: Lanes, where: Location) -> Value:
        site = Site(frame.own(self._span), "reads", is_stored=self._is_stored)
        leaves = frame.batch.memory.load(frame, lanes, site, where, self._slots)
        return tuple(leaves) if self._is_compound else leaves[0]

    def write(self, frame: Frame, lanes: Lanes, where: Location, value: Value) -> None:
        site = Site(frame.own(self._span), "writes")
        frame.batch.memory.store(frame, lanes, site, where, self._slots, leaves_of(value))


def addressed_variables(function: Function) -> set[Variable]:
    """Returns the variables whose address is taken, which must therefore live in memory."""
    referred: list[ir.Expr] = []
    for node in walk(function.body) if function.body else ():
        match node:
            case ir.AddressOf():
                referred.append(node.place)
            case ir.Member() if node.field.inline_length is not None:
                referred.append(node.struct)
            case ir.Declare() if node.variable.by_reference and node.value:
                referred.append(node.value)
            case ir.Intrinsic() if node.builtin.effect is Effect.ATOMIC:
                referred.append(node.arguments[0])
            case ir.Call():
                pairs = zip(node.function.parameters, node.arguments, strict=True)
                referred += [argument for parameter, argument in pairs if parameter.by_reference]
    variables = set()
    for place in referred:
        while isinstance(place, ir.Member):
            place = place.struct
        if isinstance(place, ir.Name):
            variables.add(place.variable)
    return variables


def element_locator(array: Closure, indices: list[Closure], item_size: int, span: Span) -> Locator:
    def locate(frame: Frame, lanes: Lanes) -> Location:
        base, *extents = array(frame, lanes)
        flat = None
        for axis, index in enumerate([code(frame, lanes) for code in indices]):
            extent = extents[axis]
            if index.ndim:
                wide = index.astype(np.int64, copy=False)
                is_outside = any_of(wide.view(np.uint64) >= extent.astype(np.uint64))
            else:
                wide = index.astype(np.int64)
                is_outside = wide < 0 or any_of(extent <= wide)
            if is_outside:
                raise _index_fault(frame, lanes, span, base, index, extents, axis)
            if frame.batch.settings.measures:
                _measure(frame, Access(frame.batch.memory.owner(pick(base, 0)), axis, frame.own(span)), wide)
            flat = wide if flat is None else flat * extent + wide
        assert flat is not None
        return Location(base, flat * item_size)

    return locate


def _measure(frame: Frame, access: Access, index: Leaf) -> None:
    low, high = (int(index.min()), int(index.max())) if index.ndim else (int(index), int(index))
    trace = frame.batch.trace
    used = trace.indices.get(access, range(low, high + 1))
    trace.indices[access] = range(min(low, used.start), max(high + 1, used.stop))
    flags = trace.touched.get(access, _NO_FLAGS)
    if len(flags) <= high:
        flags = trace.touched[access] = np.concatenate([flags, np.zeros(high + 1, bool)])
    flags[index] = True


def _index_fault(
    frame: Frame, lanes: Lanes, span: Span, base: Leaf, index: Leaf, extents: list[Leaf], axis: int
) -> KernelFault:
    index = lanes.spread(index)
    at = first((index < 0) | (index >= extents[axis]))
    if not pick(base, at):
        return frame.fault(FaultCode.POINTER, span, lanes.index[at], "a null array is indexed")
    name, extent = frame.batch.memory.owner(pick(base, at)), int(pick(extents[axis], at))
    bounds = f"whose length is {extent}" if len(extents) == 1 else f"whose axis {axis} has the length {extent}"
    message = f"index {index[at]} is out of range for {name}, {bounds}"
    worst = int(index.min() if index.min() < 0 else index.max())
    is_shared = frame.batch.memory.is_shared(pick(base, at))
    overrun = Overrun(name, axis, worst, extent, is_shared, frame.batch.blocks[frame.batch.block[lanes.index[at]]])
    is_missing = name == DYNAMIC_SHARED and not frame.batch.launch.shared_bytes
    help = "give its size in the launch: kernel[grid, block, stream, shared_bytes]" if is_missing else ""
    return frame.fault(FaultCode.INDEX, span, lanes.index[at], message, help, overrun=overrun)


def check_alignment(frame: Frame, lanes: Lanes, span: Span, address: Leaf, target: Type) -> None:
    alignment = layout_of(target).alignment
    if any_of(excess := address & alignment - 1):
        message = f"a pointer to {target!r} is not aligned to {alignment} bytes"
        raise frame.fault(FaultCode.POINTER, span, lanes.index[first(excess != 0)], message)


def check_view(frame: Frame, lanes: Lanes, span: Span, base: Value, offset: Leaf, extents: list[Leaf]) -> None:
    """Raises a fault unless the view lies within the array `base`."""
    count, length = _product(extents), _product(base[1:])
    is_bad = (count != 0) & ((offset < 0) | (offset + count > length))
    for extent in extents:
        is_bad = is_bad | (extent < 0)
    if any_of(is_bad):
        at = first(is_bad)
        name, start, size = frame.batch.memory.owner(pick(base[0], at)), pick(offset, at), pick(length, at)
        message = f"{pick(count, at)} elements from {start} on are out of range for {name}, which has {size}"
        row = int(pick(_product(base[2:]), at)) or 1
        furthest = int(np.min(offset)) if start < 0 else int(np.max(offset + count)) - 1
        overrun = Overrun(name, 0, furthest // row, int(size) // row)
        raise frame.fault(FaultCode.INDEX, span, lanes.index[at], message, overrun=overrun)


def _product(extents: Any) -> Leaf:
    product = np.int64(1)
    for extent in extents:
        product = product * extent
    return product
