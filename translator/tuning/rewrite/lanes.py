"""The logical threads that one hardware thread runs, and registers that hold a value for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.query import last_real
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType, Type
from translator.tuning import builders


@dataclass(eq=False)
class Lanes:
    """`variable` takes `size` values, `spacing` apart, from `first`."""

    variable: Variable
    size: int
    spacing: int = 1
    limit: Variable | None = None
    """Lanes that would not lie below this repeat the first. No other thread's will do: it may have finished."""

    def __post_init__(self) -> None:
        self.first = builders.temporary(f"{self.variable.name}0", self.variable.type)
        self.lane = builders.temporary(f"{self.variable.name}Lane")

    def at(self, lane: Variable | int) -> ir.Expr:
        place = builders.plus(self.first, build.convert(builders.times(lane, self.spacing), self.variable.type))
        return (
            ir.Select(place.type, builders.less(place, self.limit), place, builders.value(self.first))
            if self.limit
            else place
        )


def for_each(dimensions: Sequence[Lanes], statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """Unrolled loops, with the first dimension innermost."""
    if not dimensions or last_real(statements) < 0:
        return list(statements)
    body = [*(ir.Declare(lanes.variable, lanes.at(lanes.lane)) for lanes in dimensions), *statements]
    for lanes in dimensions:
        body = [builders.loop(lanes.lane, 0, lanes.size, 1, body, unroll=0)]
    return body


class Registers:
    """`length` values for each lane of some dimensions. Every index is a constant once the loops are unrolled."""

    def __init__(
        self, name: str, type: Type, dimensions: Sequence[Lanes], length: int = 1, alignment: int | None = None
    ) -> None:
        self._dimensions = list(reversed(dimensions))
        self._has_positions = length > 1 or alignment is not None
        self._extents = [lanes.size for lanes in self._dimensions] + ([length] if self._has_positions else [])
        self._alignment = alignment
        self._variable = builders.temporary(name, ArrayType(type, len(self._extents)) if self._extents else type)

    def declare(self) -> ir.Declare:
        type = self._variable.type
        if not self._extents:
            return ir.Declare(self._variable, build.zero(type))
        extents = tuple(build.literal(extent) for extent in self._extents)
        return ir.Declare(self._variable, ir.Allocate(type, ir.Space.LOCAL, extents, alignment=self._alignment))

    def at(self, position: builders.Operand = 0) -> ir.Expr:
        """Of the current lane."""
        indices = [builders.value(lanes.lane) for lanes in self._dimensions]
        if self._has_positions:
            indices.append(builders.value(position))
        return build.element(builders.value(self._variable), *indices) if indices else builders.value(self._variable)
