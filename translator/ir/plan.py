"""Launch plans: plain data that the C++ launcher, the Python runtime and the C# host all follow.

A term is a signed 64-bit integer worked out on the host before a launch. Parameters are numbered as in
the plain kernel's IR, where an array is one parameter.
"""

from __future__ import annotations

from enum import StrEnum
from typing import TypeAlias

from translator.ir.records import value_record
from translator.ir.symbols import Function


@value_record
class GridSize:
    """The caller's grid, along one axis."""

    axis: int


@value_record
class BlockSize:
    axis: int


@value_record
class Argument:
    """The value of an integer parameter."""

    parameter: int


@value_record
class ArrayExtent:
    parameter: int
    axis: int


@value_record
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


@value_record
class Apply:
    op: TermOp
    left: Term
    right: Term


Term: TypeAlias = int | GridSize | BlockSize | Argument | ArrayExtent | Multiprocessors | Apply


@value_record
class Disjoint:
    """Two array parameters share no byte."""

    first: int
    second: int


@value_record
class Aligned:
    """An array parameter's address is a multiple of `size` bytes."""

    parameter: int
    size: int


@value_record
class Holds:
    """The term is not 0."""

    term: Term


Condition: TypeAlias = Disjoint | Aligned | Holds

CALLERS_GRID: tuple[Term, Term, Term] = (GridSize(0), GridSize(1), GridSize(2))
CALLERS_BLOCK: tuple[Term, Term, Term] = (BlockSize(0), BlockSize(1), BlockSize(2))


@value_record
class Variant:
    """A tuned kernel that may run in place of a plain one when all its conditions hold, tested in order.

    It takes the plain kernel's parameters and then one int32 for each of `extra_arguments`. Where its
    conditions hold, its grid and block are a valid launch.
    """

    function: Function
    conditions: tuple[Condition, ...]
    grid: tuple[Term, Term, Term] = CALLERS_GRID
    block: tuple[Term, Term, Term] = CALLERS_BLOCK
    extra_arguments: tuple[Term, ...] = ()
    restricted: tuple[int, ...] = ()
    """The array parameters that are `__restrict__`."""
