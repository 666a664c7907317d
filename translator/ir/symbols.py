"""The named things of a program. Each compares by identity, so names may repeat until the printer renames them."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, TypeAlias

from translator.ir.source import NOWHERE, Span
from translator.ir.types import VOID, External, Scalar, Type

if TYPE_CHECKING:
    from translator.ir.nodes import Block, Expr
    from translator.ir.plan import Variant

Number: TypeAlias = bool | int | float
"""A scalar's value: an integer within its type's range, a float32 already rounded."""

Data: TypeAlias = "Number | tuple[Data, ...]"
"""A value known at translation time. A struct, or an inline array, is a tuple of its parts."""


@dataclass(eq=False, slots=True)
class Variable:
    """A parameter or a local. One that is `by_reference` is another name for the place it was given."""

    name: str
    type: Type
    by_reference: bool = False
    is_temporary: bool = False
    """The translator made it, so it is the one renamed if it clashes with a variable of the author's."""
    span: Span = NOWHERE


@dataclass(eq=False, slots=True)
class Constant:
    """A named scalar. `definition` is how the author wrote `value`, where that is worth showing."""

    name: str
    type: Scalar
    value: Number
    definition: Expr | None = None
    scope: str = ""
    is_local: bool = False
    comment: str = ""
    span: Span = NOWHERE


@dataclass(eq=False, slots=True)
class Global:
    """Data that kernels read and never write: constant memory, a table or a string.

    `shape` is () unless `type` is an array. It is None for an array that the host binds at run time,
    which is null until then. `values` are the flat initial elements; None means zeros.
    """

    name: str
    type: Type
    shape: tuple[int, ...] | None
    values: tuple[Data, ...] | None = None
    host_writable: bool = False
    is_text: bool = False
    """The values are the UTF-16 code units of a string."""
    scope: str = ""
    comment: str = ""
    span: Span = NOWHERE


class Inlining(Enum):
    AUTO = auto()
    ALWAYS = auto()
    NEVER = auto()


@dataclass(eq=False, slots=True)
class Function:
    """A kernel or a device function. Only an `external` one has no body.

    Nothing calls a kernel but a ChildLaunch. An external function takes a by-reference parameter as a
    pointer, and an array as a bare pointer. A pass replaces `body` with a rewritten one.
    """

    name: str
    parameters: list[Variable]
    result: Type = VOID
    body: Block | None = None
    is_kernel: bool = False
    scope: str = ""
    """The author's qualified name for the class that declares it, or ''."""
    is_method: bool = False
    """The first parameter is the struct that it belongs to, by reference."""
    operator: str | None = None
    """The author defined it as this operator (`+`, `==`), of one or two parameters."""
    inlining: Inlining = Inlining.AUTO
    external: External | None = None
    max_block_threads: int | None = None
    """A kernel that is never launched with larger blocks."""
    reads_strides: bool = False
    """It asks how an array is laid out, so a copy in another order cannot stand in for an argument."""
    comment: str = ""
    span: Span = NOWHERE

    def __repr__(self) -> str:
        return f"<function {self.name}>"


@dataclass(eq=False, slots=True)
class Module:
    """What becomes one .cu file: kernels, and all that they reach (`reach.py`).

    Kernel names are unique. A kernel's launch plan is its `variants`: the first whose conditions hold
    runs, or else the kernel itself.
    """

    kernels: list[Function]
    globals: list[Global] = field(default_factory=list)
    """Constant memory that the host may set, whether or not a kernel reads it."""
    variants: dict[Function, list[Variant]] = field(default_factory=dict)
    comment: str = ""
    """The comment at the head of the source, such as a licence."""

    def candidates(self, kernel: Function) -> list[Function]:
        """The kernel and then its variants: everything that a launch of it may run."""
        return [kernel, *(variant.function for variant in self.variants.get(kernel, ()))]

    @property
    def entry_points(self) -> list[Function]:
        return [function for kernel in self.kernels for function in self.candidates(kernel)]
