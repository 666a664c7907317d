"""Holds a tile's elements of an array in registers: loaded first, stored last, in packs where they are neighbours.

                                        *(float4*)&aTile[0] = *(const float4*)&a[i0];
    b[i] = a[i] + a[i + 1];    ->       aTile[4] = a[i0 + 4];
                                        for each slot: bTile[slot] = aTile[slot] + aTile[slot + 1];
                                        *(float4*)&b[i0] = *(float4*)&bTile[0];

A window lies between two elements that the plain kernel is certain to touch, so it is never out of bounds.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from translator.analysis.polynomial import Atom, Polynomial
from translator.ir import build, plan
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.tuning import builders
from translator.tuning.model.references import MOST_CHANNELS, Reference, is_certain
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.packs import alignment_conditions, copy_pack, pack_lengths, pack_width
from translator.tuning.rewrite.slots import Registers, Slots, for_each

_NEIGHBOURHOOD = 64


@dataclass(eq=False)
class Group:
    """References to one array whose indices differ only by small constants in the last."""

    array: Variable
    rows: tuple[Polynomial, ...]
    base: Polynomial
    offsets: dict[Reference, list[int]] = field(default_factory=dict)

    def mentions(self, variable: Atom) -> bool:
        return any(variable in index.atoms for index in (*self.rows, self.base))

    def stride(self, variable: Variable) -> int | None:
        stride = next(iter(self.offsets)).stride(variable)
        return stride if stride and abs(stride) <= MOST_CHANNELS else None

    def certain(self, taken: Collection[int], among: Sequence[Reference] | None = None) -> set[int]:
        """The offsets that are touched on every path."""
        found = set()
        references = list(self.offsets) if among is None else among
        for offset in {offset for reference in references for offset in self.offsets[reference]}:
            touching = [reference for reference in references if offset in self.offsets[reference]]
            # Both arms of a choice add up to certainty only if they mean the same element at the same time.
            single = [reference.path for reference in touching if len(self.offsets[reference]) == 1]
            if is_certain(single, taken) or any(is_certain([reference.path], taken) for reference in touching):
                found.add(offset)
        return found


def group_references(symbolic: Symbolic, references: Sequence[Reference]) -> list[Group]:
    """Leaves out references whose place is not known at the head of the body."""
    groups: dict[object, Group] = {}
    uses = Counter(reference.array for reference in references)
    for reference in references:
        if not reference.indices or reference.atomic:
            continue
        *rows, last = reference.indices
        base, offsets = symbolic.split_offsets(last)
        counters = {atom for index in (*rows, base) for atom in index.unknowns} - symbolic.axes
        # Rows may turn out to be the same memory. Loads do not mind, and one loop's stores still come in their order.
        is_alone = len(counters) == 1 and not reference.reads and uses[reference.array] == 1
        may_have_rows = reference.array not in symbolic.subject.written or is_alone
        may_have_rows &= counters.isdisjoint((last - base).unknowns)
        if not counters or (
            may_have_rows and all((values := symbolic.values_of(atom)) and values.step == 1 for atom in counters)
        ):
            key = (reference.array, *rows, base, (offsets[0] + _NEIGHBOURHOOD // 2) // _NEIGHBOURHOOD)
            group = groups.setdefault(key, Group(reference.array, tuple(rows), base))
            group.offsets[reference] = offsets
    return list(groups.values())


class Window:
    """Positions count elements from the group's base in the first slot of `along`."""

    def __init__(
        self, symbolic: Symbolic, group: Group, certain: set[int], dimensions: Sequence[Slots], longest_pack: int
    ) -> None:
        self.group = group
        self._symbolic = symbolic
        self._element = next(iter(group.offsets)).node.type
        low, high = min(certain), max(certain)
        self.references = [use for use, offsets in group.offsets.items() if low <= offsets[0] and offsets[-1] <= high]
        self.along: Slots | None = None
        self.pack = 0
        self.conditions: list[plan.Condition] = []
        self._stride, self._span = 0, range(low, high + 1)
        self._choose_pack(dimensions, longest_pack)
        self._rows = [slots for slots in dimensions if group.mentions(slots.variable) and slots is not self.along]
        self._rounds: dict[Variable, ir.Expr] = {}
        """A short loop that picks the row adds a dimension, whose slot is the loop's round."""
        for counter in symbolic.loops:
            if group.mentions(counter) and (values := symbolic.values_of(counter)):
                self._rows.append(slots := Slots(counter, len(values), len(values), start=values[0]))
                self._rounds[slots.slot] = builders.plus(build.convert(builders.value(counter), INT32), -values[0])
        unit = self.pack or 1
        self._origin = self._span.start // unit * unit
        length = -((self._origin - self._span.stop) // unit) * unit
        self.width = pack_width(self._element, self.pack)
        """The bytes that one access moves, or 0 if the elements are moved one by one."""
        self.registers = Registers(f"{group.array.name}Tile", self._element, self._rows, length, self.width or None)

    def _choose_pack(self, dimensions: Sequence[Slots], longest: int) -> None:
        group = self.group
        along = next((slots for slots in dimensions if slots.run == slots.size and group.stride(slots.variable)), None)
        stride = (along and group.stride(along.variable)) or 0
        size = along.size if along else 1
        reach = (size - 1) * stride
        span = range(self._span.start + min(reach, 0), self._span.stop + max(reach, 0))
        start = group.base.without([along.variable]) if along else group.base
        number = self._symbolic.subject.kernel.parameters.index(group.array)
        skew = along.skew * stride if along else Polynomial({})
        # What all rows share cannot be aligned for each of them.
        is_astray = not all(map(group.mentions, skew.unknowns))
        # A row of a few fields in one thread is worth a condition only if it fills the widest access.
        for length in pack_lengths(self._element)[: None if along else 1]:
            if length > longest or (is_astray and stride % length):
                continue
            conditions = alignment_conditions(next(iter(group.offsets)), number, start, length, skew)
            if conditions is not None and size * stride % length == 0 and _pack_starts(span, length):
                self.along, self.pack, self.conditions = along, length, conditions
                self._stride, self._span = stride, span
                return

    def replacement(self, reference: Reference) -> ir.Expr:
        assert reference.indices
        offset = reference.indices[-1] - self.group.base
        forward = builders.times(self.along.slot, abs(self._stride)) if self.along else builders.value(0)
        position = forward if self._stride >= 0 else builders.value(0)
        for counter in offset.unknowns:
            assert isinstance(counter, Variable)
            step = offset.coefficient(counter).offset
            position = builders.plus(position, builders.times(build.convert(builders.value(counter), INT32), step))
        position = builders.plus(position, offset.offset - self._origin)
        place = self.registers.at(
            position if self._stride >= 0 else builders.arithmetic(Op.SUBTRACT, position, forward)
        )
        return replace(builders.substituted(place, self._rounds), span=reference.node.span)

    def loads(self, taken: Collection[int]) -> list[ir.Stmt]:
        """What is read, and what is stored back without being certain to have been written."""
        offsets = self.group.offsets
        needed = {offset for reference in self.references for offset in offsets[reference]}
        is_in_order = all(len(offsets[use]) == 1 for use in self.references)
        if is_in_order or not any(use.reads for use in self.references):
            for offset in sorted(needed):
                touching = [use for use in self.references if offset in offsets[use]]
                if offset in self.group.certain(taken, list(takewhile(lambda use: not use.reads, touching))):
                    needed.remove(offset)
        return self._copies(needed, is_load=True)

    def stores(self) -> list[ir.Stmt]:
        return self._copies(self._written, is_load=False)

    @property
    def stores_singly(self) -> bool:
        """Whether much of it is stored one element at a time, as when one channel of each pixel is left alone."""
        lengths = self._lengths(self._written, is_load=False).values()
        return 4 * sum(not length for length in lengths) > sum(length or 1 for length in lengths)

    @property
    def _written(self) -> set[int]:
        return {offset for use in self.references if use.writes for offset in self.group.offsets[use]}

    def _lengths(self, offsets: set[int], is_load: bool) -> dict[int, int]:
        """The position of each access, with its pack's length, or 0 for a single element."""
        slots = range(self.along.size if self.along else 1)
        positions = {slot * self._stride + offset for slot in slots for offset in offsets}
        lengths = dict.fromkeys(positions, 0)
        for start in _pack_starts(self._span, self.pack) if self.pack else ():
            inside = positions.intersection(range(start, start + self.pack))
            if len(inside) == self.pack or (inside and is_load):
                lengths = {position: length for position, length in lengths.items() if position not in inside}
                lengths[start] = self.pack
        return lengths

    def _copies(self, offsets: set[int], is_load: bool) -> list[ir.Stmt]:
        copies: list[ir.Stmt] = []
        for position, length in sorted(self._lengths(offsets, is_load).items()):
            places = [self.registers.at(position - self._origin), self._in_memory(position)]
            target, source = places if is_load else reversed(places)
            copies.append(copy_pack(target, source, length) if length else build.assign(target, source))
        return for_each(self._rows, copies)

    def _in_memory(self, position: int) -> ir.Expr:
        sample = min(self.references, key=lambda use: abs(self.group.offsets[use][0] - position))
        assert sample.indices
        offset = sample.indices[-1] - self.group.base
        values = {self.along.variable: builders.value(self.along.first)} if self.along else {}
        for counter in offset.unknowns:
            rounds = self._symbolic.values_of(counter)
            assert isinstance(counter, Variable) and rounds
            first = 0 if 0 in rounds else rounds[0]
            values[counter] = builders.value(first, counter.type)
            offset = offset.substitute(counter, Polynomial.of(first))
        *rows, last = [self._symbolic.closed(index, values) for index in sample.node.indices]
        if (channels := sample.channels) > 1:
            rows[-1] = builders.plus(rows[-1], position // channels - offset.offset // channels)
            return replace(sample.node, indices=(*rows, builders.value(position % channels)))
        return replace(sample.node, indices=(*rows, builders.plus(last, position - offset.offset)))


def _pack_starts(span: range, length: int) -> range:
    return range(-(-span.start // length) * length, span.stop - length + 1, length)
