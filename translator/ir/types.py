"""The IR's types. Scalars and structs compare by identity, arrays and pointers by structure."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from translator.ir.source import NOWHERE, Span


class Type:
    __slots__ = ()


class VoidType(Type):
    def __repr__(self) -> str:
        return "void"


class Kind(Enum):
    BOOL = auto()
    SIGNED = auto()
    UNSIGNED = auto()
    FLOAT = auto()


class Scalar(Type):
    """A bool, a two's-complement integer or an IEEE float. `dtype` is NumPy's name for it."""

    def __init__(self, dtype: str, kind: Kind, bits: int) -> None:
        self.dtype = dtype
        self.kind = kind
        self.bits = bits
        self.is_float = kind is Kind.FLOAT
        self.is_signed = kind is Kind.SIGNED
        self.is_integer = kind in (Kind.SIGNED, Kind.UNSIGNED)
        # The range of an integer or a bool.
        self.minimum = -(1 << bits - 1) if self.is_signed else 0
        self.maximum = 1 if kind is Kind.BOOL else self.minimum + (1 << bits) - 1

    def __repr__(self) -> str:
        return self.dtype


class EnumMember(NamedTuple):
    name: str
    value: int
    comment: str = ""


class EnumType(Scalar):
    """An integer with named values. It may hold any value, and is converted before arithmetic."""

    def __init__(self, name: str, underlying: Scalar, comment: str = "", span: Span = NOWHERE) -> None:
        super().__init__(underlying.dtype, underlying.kind, underlying.bits)
        self.name = name
        self.underlying = underlying
        self.members: list[EnumMember] = []
        self.comment = comment
        self.span = span

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class ArrayType(Type):
    """A reference to contiguous row-major elements, with an int32 extent for each axis.

    Copying the value copies the reference and the extents, never the elements. An array holds fewer
    than 2**31 elements. The elements of a jagged array are arrays.
    """

    element: Type
    rank: int = 1

    def __repr__(self) -> str:
        return f"{self.element!r}[{',' * (self.rank - 1)}]"


@dataclass(frozen=True, slots=True)
class PointerType(Type):
    """An address: an unsafe pointer, or a reference to an object. `target` may be VOID."""

    target: Type

    def __repr__(self) -> str:
        return f"{self.target!r}*"


class External(NamedTuple):
    """Hand-written CUDA: its exact name, and what to include for it (`<x.h>` or `"x.cu"`), if anything."""

    name: str
    include: str | None = None


@dataclass(eq=False, slots=True)
class Field:
    """A struct's field.

    With `inline_length`, `type` is a 1-D array whose elements lie inside the struct and are copied with
    it. Reading such a field of a place yields an array that refers to them; it cannot be assigned.
    """

    name: str
    type: Type
    inline_length: int | None = None
    comment: str = ""
    inline_shape: tuple[int, ...] = ()
    """The axes into which the source and the host divide an inline array, if there are several."""


@dataclass(eq=False, slots=True)
class StructType(Type):
    """A value type, copied whole. `layout.py` says where its fields lie.

    `name` is an identifier (`Polynomial_float`), not always unique; `source_name` is the author's
    qualified spelling (`Demo.Polynomial<float>`).
    """

    name: str
    source_name: str
    fields: list[Field] = field(default_factory=list)
    pack: int | None = None
    minimum_size: int = 0
    external: External | None = None
    comment: str = ""
    span: Span = NOWHERE
    encodes: str = ""
    """The host's dtype, such as `bfloat16`, if the struct's one field is an integer that encodes such a value."""
    text_dtype: str = ""
    """The host's dtype, such as `<U12`, if the struct's one field holds the characters of such a string."""

    def __repr__(self) -> str:
        return self.name


VOID = VoidType()
BOOL = Scalar("bool", Kind.BOOL, 8)
INT8 = Scalar("int8", Kind.SIGNED, 8)
INT16 = Scalar("int16", Kind.SIGNED, 16)
INT32 = Scalar("int32", Kind.SIGNED, 32)
INT64 = Scalar("int64", Kind.SIGNED, 64)
UINT8 = Scalar("uint8", Kind.UNSIGNED, 8)
UINT16 = Scalar("uint16", Kind.UNSIGNED, 16)
UINT32 = Scalar("uint32", Kind.UNSIGNED, 32)
UINT64 = Scalar("uint64", Kind.UNSIGNED, 64)
FLOAT16 = Scalar("float16", Kind.FLOAT, 16)
"""It is only stored and passed: no operator or Convert takes it. The rows of `builtins/halves.py` do its arithmetic."""
FLOAT32 = Scalar("float32", Kind.FLOAT, 32)
FLOAT64 = Scalar("float64", Kind.FLOAT, 64)

SCALARS = {
    scalar.dtype: scalar
    for scalar in (BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, FLOAT16, FLOAT32, FLOAT64)
}


def unsigned_of(integer: Scalar) -> Scalar:
    return SCALARS[f"uint{integer.bits}"]


def holds_references(type: Type) -> bool:
    """Whether a value of this type can refer to memory outside itself."""
    if isinstance(type, StructType):
        return any(holds_references(stored_type(member)) for member in type.fields)
    return isinstance(type, ArrayType | PointerType)


def stored_type(member: Field) -> Type:
    """What a field stores: its own type, or an inline array's element."""
    if member.inline_length is not None and isinstance(member.type, ArrayType):
        return member.type.element
    return member.type
