"""The points that one thread takes along an axis, each in a *slot*, and registers that hold a value for each.

#pragma unroll
for (int xSlot = 0; xSlot < 4; xSlot++)
{ int x = x0 + xSlot; sum[xSlot] = ...; }
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from translator.analysis.polynomial import Polynomial
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.query import last_real
from translator.ir.symbols import Variable
from translator.ir.types import Type
from translator.tuning import builders


@dataclass(eq=False)
class Slots:
    """`variable` takes `size` values from `first`: runs of `run` neighbours, whose starts lie `spacing` apart."""

    variable: Variable
    size: int
    run: int = 1
    spacing: int = 1
    offset: ir.Expr | None = None
    """Where the thread's points begin, if `first` is the block's first point and not the thread's."""
    start: int | None = None
    """The first value, if it is a constant."""
    skew: Polynomial = field(default_factory=lambda: Polynomial({}))
    """For neighbours, what must be added to `first` to give a multiple of `size`."""

    def __post_init__(self) -> None:
        self.first = builders.temporary(f"{self.variable.name}0", self.variable.type)
        self.slot = builders.temporary(f"{self.variable.name}Slot")

    def at(self, slot: Variable | int) -> ir.Expr:
        distance = self.distance(slot)
        if self.start is not None:
            return build.convert(builders.plus(distance, self.start), self.variable.type)
        return builders.plus(self.first, builders.plus(self.offset, distance) if self.offset else distance)

    def distance(self, slot: Variable | int) -> ir.Expr:
        """How far the slot's point lies from the thread's first."""
        if isinstance(slot, int):
            return builders.value(slot // self.run * self.spacing + slot % self.run)
        if self.run >= self.size:
            return builders.value(slot)
        runs = builders.times(builders.quotient(slot, self.run), self.spacing)
        return builders.plus(runs, builders.remainder(slot, self.run))


def for_each(dimensions: Sequence[Slots], statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """Unrolled loops, with the first dimension innermost."""
    if not dimensions or last_real(statements) < 0:
        return list(statements)
    body = [*(ir.Declare(slots.variable, slots.at(slots.slot)) for slots in dimensions), *statements]
    for slots in dimensions:
        body = [builders.loop(slots.slot, 0, slots.size, 1, body, unroll=0)]
    return body


class Registers:
    """`length` values for each slot of some dimensions. Every index is a constant once the loops are unrolled."""

    def __init__(
        self, name: str, type: Type, dimensions: Sequence[Slots], length: int = 1, alignment: int | None = None
    ) -> None:
        self._dimensions = list(reversed(dimensions))
        self._has_positions = length > 1 or alignment is not None
        extents = [slots.size for slots in self._dimensions] + ([length] if self._has_positions else [])
        single = ir.Declare(builders.temporary(name, type), build.zero(type))
        self.declaration = builders.array(name, type, ir.Space.LOCAL, extents, alignment) if extents else single

    def at(self, position: builders.Operand = 0) -> ir.Expr:
        """Of the current slots."""
        indices: list[builders.Operand] = [slots.slot for slots in self._dimensions]
        if self._has_positions:
            indices.append(position)
        return builders.element(self.declaration, *indices) if indices else builders.value(self.declaration.variable)
