"""Launch plans: plain data that the C++ launcher, the Python runtime and the C# host all follow.

A term is a signed 64-bit integer worked out on the host before a launch. Parameters are numbered as in
the plain kernel's IR, where an array is one parameter. The numbers after those stand for a variant's `fields`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from translator.ir.layout import layout_of
from translator.ir.symbols import Function
from translator.ir.types import Field, StructType, Type


@dataclass(frozen=True, slots=True)
class GridSize:
    """The caller's grid, along one axis."""

    axis: int


@dataclass(frozen=True, slots=True)
class BlockSize:
    axis: int


@dataclass(frozen=True, slots=True)
class Argument:
    """The value of an integer parameter."""

    parameter: int


@dataclass(frozen=True, slots=True)
class ArrayExtent:
    parameter: int
    axis: int


@dataclass(frozen=True, slots=True)
class Multiprocessors:
    """How many the device has."""


class TermOp(StrEnum):
    """Divisors are positive and dividends are not negative. Comparisons give 0 or 1."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    REMAINDER = "%"
    DIVIDE_UP = "divide_up"
    MINIMUM = "min"
    MAXIMUM = "max"
    EQUAL = "=="
    LESS_EQUAL = "<="


@dataclass(frozen=True, slots=True)
class Apply:
    op: TermOp
    left: Term
    right: Term


Term: TypeAlias = int | GridSize | BlockSize | Argument | ArrayExtent | Multiprocessors | Apply


@dataclass(frozen=True, slots=True)
class Disjoint:
    """Two array parameters share no byte."""

    first: int
    second: int


@dataclass(frozen=True, slots=True)
class Aligned:
    """An array parameter's address is a multiple of `size` bytes."""

    parameter: int
    size: int


@dataclass(frozen=True, slots=True)
class Holds:
    """The term is not 0."""

    term: Term
    is_threshold: bool = field(default=False, repr=False)
    """The variant is right even where this fails: the condition only says whether it is worth running.

    No other kind of condition may rely on a threshold to rule out a division by zero or an overflow.
    """


Condition: TypeAlias = Disjoint | Aligned | Holds

CALLERS_GRID: tuple[Term, Term, Term] = (GridSize(0), GridSize(1), GridSize(2))
CALLERS_BLOCK: tuple[Term, Term, Term] = (BlockSize(0), BlockSize(1), BlockSize(2))


@dataclass(frozen=True, slots=True)
class FieldOf:
    """A number or an array inside a struct parameter. `path` leads to it through any nested structs."""

    parameter: int
    path: tuple[Field, ...]

    @property
    def type(self) -> Type:
        return self.path[-1].type

    def offset(self, kernel: Function) -> int:
        """Where it starts among the parameter's bytes."""
        struct, offset = kernel.parameters[self.parameter].type, 0
        for member in self.path:
            assert isinstance(struct, StructType)
            offset += layout_of(struct).offsets[struct.fields.index(member)]
            struct = member.type
        return offset


@dataclass(frozen=True, slots=True)
class Variant:
    """A tuned kernel that may run in place of a plain one when all its conditions hold, tested in order.

    It takes the plain kernel's parameters, then one for each of `fields`, and then one int32 for each of
    `extra_arguments`. Where its conditions hold, its grid and block are a valid launch.
    """

    function: Function
    conditions: tuple[Condition, ...]
    grid: tuple[Term, Term, Term] = CALLERS_GRID
    block: tuple[Term, Term, Term] = CALLERS_BLOCK
    extra_arguments: tuple[Term, ...] = ()
    restricted: tuple[int, ...] = ()
    """The array parameters that are `__restrict__`."""
    fields: tuple[FieldOf, ...] = ()
    """The parts of struct parameters that it takes on their own. All the variants of a kernel take the same ones."""


def fields_of(variants: Sequence[Variant]) -> tuple[FieldOf, ...]:
    return variants[0].fields if variants else ()


def parameter_types(kernel: Function, variants: Sequence[Variant]) -> list[Type]:
    """The type of each parameter that the plan can refer to by number."""
    return [each.type for each in kernel.parameters] + [each.type for each in fields_of(variants)]
