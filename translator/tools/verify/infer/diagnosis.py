"""Decides whether a fault comes from the guessed inputs or from the kernel.

table[codes[i]] overruns `table`      ->    it depends on the guessed data in `codes`
a[i] overruns under i <= a.Length     ->    the kernel is wrong
"""

import re
from collections.abc import Hashable, Iterator

from translator.interpreter.faults import KernelFault
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType, Type
from translator.support.codes.faults import FaultCode
from translator.tools.verify.data import Entry
from translator.tools.verify.infer.control import deciding_conditions
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.guards import ORDERINGS, Guard
from translator.tools.verify.infer.hints import Hints, Size

from .guess import (
    Data,
    Given,
    Guess,
    Layout,
    data_in,
)

_PLACES = {Kind.THREAD, Kind.BLOCK}
TAME = 255
"""Data from 0 to this value is small enough to serve as an index, so an array may grow to suit it."""


def input_path(array: str) -> str:
    return re.sub(r"\[[\d, ]+\]", "[]", array)


def identity(fault: KernelFault) -> Hashable:
    return fault.code, fault.diagnostics[0].span, fault.overrun and fault.overrun.axis


class Diagnosis:
    """What one fault depends on."""

    def __init__(self, hints: Hints, given: Given, guess: Guess, layout: Layout, fault: KernelFault) -> None:
        self.hints, self.given, self.guess, self.layout, self.fault = hints, given, guess, layout, fault
        dependence, spans = hints.dependence, [diagnostic.span for diagnostic in fault.diagnostics]
        self._operands = [operand for span in spans for operand in dependence.operands_at(span)]
        if fault.code in (FaultCode.THROWS, FaultCode.POINTER, FaultCode.STEP_LIMIT):
            self._operands += dependence.enclosing_conditions(spans[0])
        if fault.overrun and len(self._operands) > fault.overrun.axis and fault.code == FaultCode.INDEX:
            type = dependence.inputs.get(input_path(fault.overrun.array))
            if isinstance(type, ArrayType) and type.rank == len(self._operands):
                self._operands = [self._operands[fault.overrun.axis]]
        self._guards = hints.guards.over(self._operands)
        self._counters = hints.guards.counters(self._operands, until_guarded=True)
        limits = [limit for counter in self._counters for limit in hints.guards.moving_limits[counter]]
        self._values = values = [*self._operands, *limits, *(guard.bound for guard in self._guards)]
        self.origins = dependence.origins(values)
        if fault.code == FaultCode.BARRIER:
            self.origins = set()
        if fault.code == FaultCode.RACE:
            # Fewer rounds would only hide that a barrier is missing between one round and the next.
            self.origins -= hints.round_counts(spans[0])
        free = [origin for origin in self.origins if hints.is_free(origin) and not given.holds(origin.path)]
        self.free = sorted(free, key=lambda origin: (origin.kind is not Kind.DATA, origin.path))
        self.data = [data for data in data_in(hints, values) if Origin(Kind.DATA, data.path) in self.free]
        self.tables = [data for data in data_in(hints, self._operands) if data in self.data]
        """The guessed data from which the index itself is computed."""
        self.offsets = [data for data in data_in(hints, limits) if data in self.data]
        """The tables that say where the piece ends that a loop walks through."""
        self.extent = self._argument_extent()
        self.after_repairs: list[KernelFault | None] = []
        """The fault, if any, that each repair tried so far has left."""

    def bounds(self, data: Data) -> Entry:
        whole = self.layout.range(data.path, self._element(Origin(Kind.DATA, data.path)))
        return self.guess.ranges.get(data, whole)

    def with_data(self, bounds: Entry, chosen: list[Data] | None = None) -> Guess:
        """Gives other values to some of the data that goes into the fault, or to all of it."""
        return self.guess.with_data(bounds, chosen or self.data)

    @property
    def state(self) -> Hashable:
        """The fault and its data. A fault that comes back on narrower data is one that another had masked."""
        return identity(self.fault), str([self.guess.ranges.get(data) for data in self.data])

    def _argument_extent(self) -> Origin | None:
        """The extent that is overrun, if the guess chose it."""
        if not (overrun := self.fault.overrun):
            return None
        path, dependence = input_path(overrun.array), self.hints.dependence
        is_fixed = any(symbol.name == path and symbol.shape for symbol in dependence.constants)
        is_chosen = isinstance(dependence.inputs.get(path), ArrayType) and not self.given.holds(path)
        return Origin(Kind.EXTENT, path, overrun.axis) if is_chosen and not is_fixed else None

    @property
    def is_certain(self) -> bool:
        """Whether the fault is the kernel's own, if no repair helps: no guessed value or length goes into it."""
        code, overrun = self.fault.code, self.fault.overrun
        if code == FaultCode.BARRIER or self._is_lost_update or self._includes_a_length or self._ignores_its_inputs:
            return True
        origins = self.hints.dependence.origins(self._operands)
        if self.free or code == FaultCode.UNSUPPORTED or self._may_be_masked:
            return False
        if self.guess.block and code in (FaultCode.INDEX, FaultCode.UNWRITTEN, FaultCode.RACE):
            return False  # The block that the code suggests did not work, so this one is a mere guess.
        if code == FaultCode.STEP_LIMIT:
            # If data decides how the counters move, the real data may always let the loop end.
            is_long = any(isinstance(guard.limit, int) and guard.limit > TAME for guard in self._guards)
            return not is_long and not self._follows_a_test_of_data(self.fault.diagnostics[0].span)
        if any(origin.kind is Kind.SCALAR and not self.given.holds(origin.path) for origin in origins):
            return False
        if overrun and overrun.furthest >= 0 and self.given.holds(overrun.array):
            # A guessed limit is made as large as the user's array, which may be meant to be longer.
            return all(self.given.holds(each.path) for each in self.origins if each.kind not in _PLACES)
        return not (self.extent and overrun and overrun.furthest >= 0) or self.is_own_length

    @property
    def _ignores_its_inputs(self) -> bool:
        """Whether the values that go into the fault have all been tried at several settings, to no effect at all."""
        fault, others = self.fault, self.after_repairs
        if fault.is_never_written:
            return all(other and other.is_never_written for other in others)
        is_negative = bool(fault.overrun and fault.overrun.furthest < 0)
        return (
            is_negative
            and len(others) > 2
            and all(other and other.diagnostics == fault.diagnostics for other in others)
        )

    @property
    def _may_be_masked(self) -> bool:
        """Whether a test of data decides if a neighbour is taken, as flags do that mark a boundary."""
        indices = map(self.hints.lengths.polynomial, self._operands)
        is_neighbour = self.extent and any(index.without(index.unknowns) for index in indices)
        return bool(is_neighbour) and self._follows_a_test_of_data(self.fault.diagnostics[0].span)

    def _follows_a_test_of_data(self, access: Span) -> bool:
        conditions = deciding_conditions(self.hints.dependence, access)
        return any(not self.given.holds(data.path) for data in data_in(self.hints, conditions))

    @property
    def may_lack_a_barrier(self) -> bool:
        """Whether two accesses race in shared memory, and all that data decides is the cell of one of them."""
        hints, fault, is_all_data = self.hints, self.fault, {origin.kind for origin in self.free} == {Kind.DATA}
        spans = {diagnostic.span for diagnostic in fault.diagnostics}
        if not fault.is_shared_race or fault.is_overwrite or len(spans) < 2 or not is_all_data:
            return False
        picked = [span for span in spans if data_in(hints, hints.dependence.operands_at(span))]
        return len(picked) == 1 and not any(map(self._follows_a_test_of_data, spans))

    @property
    def has_free_inputs(self) -> bool:
        """Whether a value that was picked at will, such as an offset, goes into the fault."""
        return bool(self.free)

    @property
    def only_size(self) -> Size | None:
        """The size, if one size that the user did not give is the only input that goes into the fault."""
        sizes = {self.hints.sizes.get(origin) for origin in self.origins if origin.kind not in _PLACES}
        size = sizes.pop() if len(sizes) == 1 else None
        return size if size and not self.layout.is_given(size) else None

    @property
    def is_past_a_guarded_index(self) -> bool:
        """Whether the index is a guarded one plus a constant, however the guarded one comes about."""
        lengths = self.hints.lengths
        return any(index.offset > 0 and lengths.implied(index) for index in map(lengths.polynomial, self._operands))

    @property
    def _is_lost_update(self) -> bool:
        """Whether threads race to update one element, and no table of offsets or guessed scalar is to blame."""
        has_free_scalar = any(origin.kind is Kind.SCALAR for origin in self.free)
        return self.updates_one_element and not self.walks_a_piece and not has_free_scalar

    @property
    def updates_one_element(self) -> bool:
        """Whether the fault is a race between threads that read and then write the same element."""
        fault, spans = self.fault, [diagnostic.span for diagnostic in self.fault.diagnostics]
        targets = [node.target.span for node in self.hints.dependence.nodes if isinstance(node, ir.Update)]
        is_update = not fault.is_overwrite or spans[0] in targets
        return fault.code == FaultCode.RACE and spans[0].text == spans[-1].text and is_update

    @property
    def walks_a_piece(self) -> bool:
        """Whether a loop counts on from an entry of a table, so that random entries make the pieces overlap."""
        definitions = self.hints.dependence.definitions
        values = [value for each in self._counters if isinstance(each, Variable) for value in definitions.of(each)]
        is_counted = self.offsets or any(isinstance(value, ir.Update) for value in values)
        return bool(is_counted and self.tables)

    @property
    def is_own_length(self) -> bool:
        if not (extent := self.extent):
            return False
        limits = [o for guard in self._guards for o in guard.origins if o.kind is Kind.EXTENT and o.path == extent.path]
        return extent in limits or (bool(limits) and extent in self.hints.read_extents)

    @property
    def _includes_a_length(self) -> bool:
        """Whether a guard lets the index be an array's length, as `i <= a.Length` does."""
        exact = [guard.limit for guard in self._guards if guard.is_exact and guard.is_inclusive]
        return self.passes_guard and any(isinstance(limit, Origin) and limit.kind is Kind.EXTENT for limit in exact)

    @property
    def passes_guard(self) -> bool:
        """Whether the index is the very counter that a guard limits to the array's length, and yet goes beyond it."""
        guards, overrun = self.hints.guards, self.fault.overrun
        if not self.extent or not overrun or len(self._operands) != 1:
            return False
        if self.extent in self.guess.extents:
            return self.extent in self.hints.read_extents and self._is_clamped_one_too_high
        if (self._is_guarded_in_parts or self._is_clamped_one_too_high) and overrun.furthest >= 0:
            return True
        counter = guards.counter(guards.plain(self._operands[0]))
        size = self.hints.sizes.get(self.extent)
        if not counter or not size or self.hints.sizes.get(counter) is not size or overrun.furthest < 0:
            return False
        if guards.moving_limits[counter] or any(guard.limit is None for guard in guards.of[counter]):
            return False
        return any(
            guard.is_inclusive and guard.limit == overrun.furthest if isinstance(guard.limit, int) else guard.is_exact
            for guard in guards.of[counter]
            if guard.limit and not self._follows_its_loop(guard)
        )

    @property
    def _is_guarded_in_parts(self) -> bool:
        """Whether guards limit each part of an index such as `y * width + x` or `start + threadIdx.x`."""
        hints, index = self.hints, self.hints.lengths.polynomial(self._operands[0])
        is_computed = len(index.parts) > 1 and not index.offset
        return is_computed and self.extent not in hints.read_extents and hints.lengths.implied(index) is not None

    @property
    def _is_clamped_one_too_high(self) -> bool:
        """Whether data is wrapped or clamped by a length, and yet the index reaches that length, and no further."""
        overrun, origins = self.fault.overrun, self.hints.dependence.origins(self._operands)
        lengths = {self.layout.input(origin) for origin in origins if origin.kind is Kind.EXTENT}
        is_data = any(origin.kind is Kind.DATA for origin in self.free)
        return bool(is_data and overrun and overrun.furthest == overrun.extent and overrun.extent in lengths)

    @property
    def misses_the_last_value(self) -> bool:
        """Whether a table has an entry for each value of a type, such as `byte`, and the index goes one further."""
        overrun = self.fault.overrun
        if not overrun or self.extent or overrun.furthest != overrun.extent or len(self._operands) != 1:
            return False
        counts = [getattr(self._element(each), "maximum", 0) + 1 for each in self.free if each.kind is Kind.DATA]
        return counts == [overrun.extent] and self.hints.lengths.adds_one(self._operands[0])

    def _follows_its_loop(self, guard: Guard) -> bool:
        """Whether the access comes after the guard's loop, where the counter is meant to be at its limit."""
        access = self.fault.diagnostics[0].span
        return any(
            node.condition.span.start <= guard.span.start < node.condition.span.end
            and self.hints.dependence.end_of(node) <= access.start
            for node in self.hints.dependence.nodes
            if isinstance(node, ir.While | ir.DoWhile | ir.For) and node.condition and node.span.source is access.source
        )

    @property
    def counts_to_its_limit(self) -> bool:
        """Whether a counter in the index runs from 0 up to and including a size, which is one round too many."""
        limits = self.hints.included_limits(self._counters)
        # `k <= 2` and `k <= 255` are usual ways to count to 3 and to 256.
        return any(isinstance(limit, Origin) or (limit > 2 and limit % 2 == 0) for limit in limits)

    @property
    def passes_a_tested_length(self) -> bool:
        """Whether threads overrun an array whose own length stops spare threads elsewhere, so that more is no cure."""
        size = self.hints.sizes.get(self.extent) if self.extent in self.hints.read_extents else None
        is_placed = {origin.kind for origin in self.hints.dependence.origins(self._operands)} >= _PLACES
        return bool(size and size.is_limit and size.positions) and is_placed and not self.free

    @property
    def should_end_on_any_data(self) -> bool:
        """Whether the fault is in a loop that compares counters alone, as `while (lo <= hi)` does."""
        if self.fault.code != FaultCode.STEP_LIMIT:
            return False
        test = self.hints.dependence.operands_at(self.fault.diagnostics[0].span)[:1]
        counters = self.hints.guards.counters([part for each in test for part in self.hints.guards.integer_tests(each)])
        return bool(counters) and not data_in(self.hints, test)

    def fills_a_last_tile(self, needed: int, natural: int) -> bool:
        """Whether whole tiles, or their halos, overrun an array whose other guards allow for a ragged length."""
        # An array that is padded for `a[i + 128]` would have all of those 128 elements in use.
        if self.is_past_a_guarded_index and needed - natural < self.hints.lengths.polynomial(self._operands[0]).offset:
            return True
        size = self.hints.sizes.get(self.extent) if self.extent else None
        is_guarded = size and size.is_limit and any({each.kind for each in at} == _PLACES for at in size.positions)
        is_ragged = is_guarded or any(not guard.is_direct for guard in self._guards)
        return is_ragged and self._loads_a_tile and needed % self.layout.block[0] == 0

    @property
    def guards_only_other_axes(self) -> bool:
        """Whether a tile overruns an array along one axis, though spare threads are kept from it along another."""
        if not self.extent or not self.is_own_length or not self._loads_a_tile or self.free:
            return False
        extents = [Origin(Kind.EXTENT, self.extent.path, axis) for axis in range(3) if axis != self.extent.axis]
        return any(size.is_limit and size.positions for size in filter(None, map(self.hints.sizes.get, extents)))

    @property
    def _loads_a_tile(self) -> bool:
        return {origin.kind for origin in self.hints.dependence.origins(self._operands)} & _PLACES == {Kind.THREAD}

    @property
    def escapes_its_test(self) -> bool:
        """Whether the kernel steers an index by data and by the array's own length, and the index still passes it."""
        extent, overrun, dependence = self.extent, self.fault.overrun, self.hints.dependence
        if not extent or not overrun or overrun.furthest < 0 or any(self.groups()):
            return False
        data = {origin for origin in dependence.origins(self._operands) if origin.kind is Kind.DATA}
        if not data:
            # Python's wrapping of a negative index reads the length too, but does not test it.
            is_tested = extent in dependence.origins(map(self.hints.guards.plain, self._values))
            return is_tested and overrun.furthest == overrun.extent
        lengths = {Origin(Kind.EXTENT, extent.path, axis) for axis in range(3)}
        tests = [node for node in dependence.nodes if isinstance(node, ir.Binary) and node.op in ORDERINGS]
        compared = [dependence.origins([test]) for test in tests]
        return all(any(each in origins and lengths & origins for origins in compared) for each in data)

    def follows_the_grid(self, axis: int) -> bool:
        """Whether the index comes from the thread's place in the whole grid along an axis."""
        return {Origin(kind, axis=axis) for kind in _PLACES} <= self.hints.dependence.origins(self._operands)

    def needs_an_idle_block(self, axis: int) -> bool:
        """Whether a ragged last block got through, so that only a block with no data at all overruns, with its halo."""
        extent, hints = self.extent, self.hints
        if not extent or extent in self.guess.extents or not hints.uses_barriers or len(self._operands) != 1:
            return False
        size, is_behind = hints.sizes.get(extent), hints.lengths.polynomial(self._operands[0]).offset < 0
        return bool(is_behind and size and size.is_limit and self.layout.extent(extent) % self.layout.block[axis])

    def _element(self, origin: Origin) -> Type:
        type = self.hints.dependence.inputs[origin.path]
        return type.element if isinstance(type, ArrayType) else type

    def groups(self) -> Iterator[tuple[Size, int]]:
        """The overrun size, with each step of a loop that takes several elements at a time and needs whole groups."""
        hints = self.hints
        if not self.extent or not self.is_own_length or not (size := hints.sizes.get(self.extent)):
            return
        for counter in self._counters:
            if hints.lengths.is_tested_in_a_sum(counter):
                return
            for value in hints.dependence.definitions.of(counter) if isinstance(counter, Variable) else ():
                if isinstance(value, ir.Update) and (step := int(constant_value(value.value) or 0)) > 1:
                    yield size, step
