"""C#'s types as the checker sees them, before lowering.py turns them into IR types. `str` gives the C# spelling."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, TypeGuard

from translator.ir import types as ir

if TYPE_CHECKING:
    from translator.frontend.csharp.catalog import Definition


class CsType:
    __slots__ = ()


class Primitive(CsType):
    def __init__(self, keyword: str, system_name: str, scalar: ir.Scalar) -> None:
        self.keyword = keyword
        self.system_name = system_name
        self.scalar = scalar

    def __str__(self) -> str:
        return self.keyword


class Placeholder(CsType):
    """A type that no value has: `void`, a type parameter being inferred, or one that no GPU can hold."""

    def __init__(self, name: str, help: str = "") -> None:
        self.name = name
        self.help = help

    def __str__(self) -> str:
        return self.name


class Flavour(Enum):
    ARRAY = auto()
    SPAN = auto()
    READ_ONLY_SPAN = auto()
    STRING = auto()


@dataclass(frozen=True, slots=True)
class ArrayOf(CsType):
    """An array, a span or a string. All three are elements with a length, and `flavour` tells them apart."""

    element: CsType
    rank: int = 1
    flavour: Flavour = Flavour.ARRAY

    @property
    def is_span(self) -> bool:
        return self.flavour in (Flavour.SPAN, Flavour.READ_ONLY_SPAN)

    def __str__(self) -> str:
        if self.is_span:
            return f"{'Span' if self.flavour is Flavour.SPAN else 'ReadOnlySpan'}<{self.element}>"
        return "string" if self.flavour is Flavour.STRING else f"{self.element}[{',' * (self.rank - 1)}]"


@dataclass(frozen=True, slots=True)
class PointerTo(CsType):
    target: CsType

    def __str__(self) -> str:
        return f"{self.target}*"


@dataclass(frozen=True, slots=True)
class TupleOf(CsType):
    elements: tuple[CsType, ...]
    names: tuple[str | None, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.elements))})"


@dataclass(frozen=True, slots=True)
class Named(CsType):
    """A declared type with its type arguments, inside `outer` if it is nested."""

    definition: Definition
    arguments: tuple[CsType, ...] = ()
    outer: Named | None = None

    def __str__(self) -> str:
        if inner := optional_of(self):
            return f"{inner}?"
        return self.definition.name + (f"<{', '.join(map(str, self.arguments))}>" if self.arguments else "")

    @property
    def qualified_name(self) -> str:
        container = self.outer.qualified_name if self.outer else self.definition.namespace
        return f"{container}.{self}" if container and not optional_of(self) else str(self)


BOOL = Primitive("bool", "Boolean", ir.BOOL)
SBYTE = Primitive("sbyte", "SByte", ir.INT8)
BYTE = Primitive("byte", "Byte", ir.UINT8)
CHAR = Primitive("char", "Char", ir.UINT16)
SHORT = Primitive("short", "Int16", ir.INT16)
USHORT = Primitive("ushort", "UInt16", ir.UINT16)
INT = Primitive("int", "Int32", ir.INT32)
UINT = Primitive("uint", "UInt32", ir.UINT32)
LONG = Primitive("long", "Int64", ir.INT64)
ULONG = Primitive("ulong", "UInt64", ir.UINT64)
FLOAT = Primitive("float", "Single", ir.FLOAT32)
DOUBLE = Primitive("double", "Double", ir.FLOAT64)
PRIMITIVES = (BOOL, SBYTE, BYTE, CHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE)

STRING = ArrayOf(CHAR, 1, Flavour.STRING)
VOID = Placeholder("void")
UNTYPED = Placeholder("no type")
"""The type of `null`, `default` and other expressions that take their type from where they are used."""
OBJECT = Placeholder("object", "give the value its own type, or make the method generic")
DECIMAL = Placeholder("decimal", "a GPU has no decimal arithmetic; use `double`, or a `long` of scaled units")
NINT = Placeholder("nint", "use `long`, or a pointer")
NUINT = Placeholder("nuint", "use `ulong`, or a pointer")
DYNAMIC = Placeholder("dynamic", "types must be known at translation time; use `var` or name the type")

KEYWORD_TYPES: dict[str, CsType] = {str(type): type for type in (*PRIMITIVES, STRING, VOID, OBJECT, DECIMAL)}


def is_numeric(type: CsType) -> TypeGuard[Primitive]:
    return isinstance(type, Primitive) and type is not BOOL


def is_integral(type: CsType) -> TypeGuard[Primitive]:
    return isinstance(type, Primitive) and type.scalar.is_integer


def is_enum(type: CsType) -> TypeGuard[Named]:
    return isinstance(type, Named) and type.definition.kind == "enum"


def is_delegate(type: CsType) -> TypeGuard[Named]:
    return isinstance(type, Named) and type.definition.kind == "delegate"


def is_thread(type: CsType) -> bool:
    """Whether the type is CUDAfy's GThread. It holds no data, so it gets no IR variable, field or parameter."""
    return isinstance(type, Named) and type.definition.full_name == "Cudafy.GThread"


LATE_ARRIVALS = frozenset(
    ["Half", "Quaternion", "Matrix4x4", "Unsafe", "MemoryMarshal", "Func", "Action", "Predicate", "Comparison"]
)
"""The library's types that some versions of .NET lack. A program's own type or member of that name takes priority."""


def is_late_arrival(type: object) -> bool:
    return isinstance(type, Named) and type.definition.is_library and type.definition.name in LATE_ARRIVALS


def is_half(type: object) -> bool:
    """Whether the type is .NET's Half. C# takes it for a struct with operators, and the IR for a scalar."""
    return isinstance(type, Named) and type.definition.is_library and type.definition.full_name == "System.Half"


def is_object(type: CsType) -> TypeGuard[Named]:
    """Whether values are references to an instance of a class."""
    return isinstance(type, Named) and type.definition.is_reference and not is_thread(type)


def is_nullable(type: CsType) -> bool:
    return isinstance(type, ArrayOf | PointerTo) or is_object(type)


def optional_of(type: CsType) -> CsType | None:
    """The `T` of a `T?` that is a value type, which the checker calls an optional. None for any other type."""
    is_optional = isinstance(type, Named) and type.definition.is_library and type.definition.name == "Nullable"
    return type.arguments[0] if isinstance(type, Named) and is_optional else None


def takes_null(type: CsType) -> bool:
    return is_nullable(type) or optional_of(type) is not None


def is_inline_array(type: CsType) -> TypeGuard[Named]:
    return isinstance(type, Named) and type.definition.attribute("InlineArray") is not None


def is_stack_only(type: CsType) -> bool:
    """Whether the type is a span or another `ref struct`."""
    return (
        type.is_span if isinstance(type, ArrayOf) else isinstance(type, Named) and type.definition.has_modifier("ref")
    )


def holds_pointer(type: CsType) -> bool:
    return holds_pointer(type.element) if isinstance(type, ArrayOf) else isinstance(type, PointerTo)


def identifier_for(type: CsType) -> str:
    """Spells a type as an identifier: `Pair<int, float[]>` becomes `Pair_int_floatArray`."""
    match type:
        case ArrayOf(element, rank, flavour) if flavour is not Flavour.STRING:
            return identifier_for(element) + ("Array" if rank == 1 else f"Array{rank}D")
        case PointerTo(target):
            return identifier_for(target) + "Pointer"
        case TupleOf(elements):
            return "_".join(["ValueTuple", *map(identifier_for, elements)])
        case Named(definition, arguments):
            return "_".join([definition.name, *map(identifier_for, arguments)])
    return str(type)
