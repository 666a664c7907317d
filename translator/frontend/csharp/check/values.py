"""The results of checking an expression. Most are a Value, which pairs a C# type with IR. `Bound` lists them all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.methods import Method, Parameter
from translator.frontend.csharp.resolver import Member, Namespace
from translator.frontend.csharp.types import CsType
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Number
from translator.ir.types import VOID

NOTHING = ir.Zero(VOID)
"""The IR of a GThread or a delegate, of a call that was compiled away, and of an expression that has no type yet."""


class Access(Enum):
    """Whether an expression is storage that can be written. A plain VALUE, such as `a + b`, is not storage at all."""

    VALUE = auto()
    READ_ONLY = auto()
    ITERATED = auto()
    """A `foreach` variable: it cannot be assigned, yet its methods work on it and not on a copy."""
    WRITABLE = auto()


class Retyping(NamedTuple):
    """How an expression such as `default` or `c ? 1 : 0` takes its type from where it is used ("target typing")."""

    accepts: Callable[[CsType], bool]
    convert: Callable[[CsType], Value]
    description: str = ""
    """Describes the expression in messages, where its text alone would not show why it has no type."""


class Anonymous(NamedTuple):
    """What type inference and overload resolution ask of a lambda or a method group."""

    written_types: list[CsType] | None
    """The types of its parameters, if it states them."""
    result_for: Callable[[list[Parameter]], CsType | None]
    """The type that it would return, given those parameters."""
    states_result: bool = False


@dataclass(eq=False, slots=True)
class Value:
    """A checked expression. If it is a C# constant, `constant` is its value and `expr` is still the unfolded IR."""

    type: CsType
    expr: ir.Expr
    span: Span
    constant: Number | str | None = None
    access: Access = Access.VALUE
    retyping: Retyping | None = None
    parts: list[Value] | None = None
    """The elements of a tuple literal."""
    target: Method | None = None
    """What a delegate calls. The delegate itself has no IR."""
    function: Anonymous | None = None
    """The lambda or the methods that an expression is, before it is converted to a delegate."""

    def read(self) -> Value:
        return self if self.access is Access.VALUE else replace(self, access=Access.VALUE)


def untyped(
    span: Span, accepts: Callable[[CsType], bool], convert: Callable[[CsType], Value], description: str = ""
) -> Value:
    return Value(cs.UNTYPED, NOTHING, span, retyping=Retyping(accepts, convert, description))


@dataclass(eq=False, slots=True)
class Argument:
    """`passing` is '', `ref`, `out` or `in`."""

    value: Value
    name: str | None = None
    passing: str = ""


@dataclass(eq=False, slots=True)
class MethodGroup:
    """The methods that a name could call. With a `receiver`, extension methods are tried after them."""

    name: str
    members: list[Member]
    receiver: Value | None
    type_arguments: tuple[CsType, ...]
    span: Span
    is_simple_name: bool = False


@dataclass(eq=False, slots=True)
class Property:
    """A property or an indexer that is not yet known to be read or written."""

    member: Member
    receiver: Value | None
    indices: list[Argument]
    span: Span
    accessors: dict[str, Method] | None = None
    """The static methods of an extension property, by keyword. They take its receiver as the one index."""


Bound: TypeAlias = Value | MethodGroup | Property | CsType | Namespace
