"""Numba's types, and its rules for converting, unifying and choosing among them.

Numbers, records, pointers and contiguous arrays are the IR's own types. The others exist only here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum
from functools import cache
from itertools import pairwise, product, starmap
from math import prod
from typing import TypeGuard

from translator.ir.query import is_integer
from translator.ir.types import (
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    ArrayType,
    Field,
    Scalar,
    StructType,
    Type,
)


@dataclass(frozen=True, slots=True, repr=False)
class TupleType(Type):
    items: tuple[Type, ...]
    fields: tuple[str, ...] = ()
    """The names of a named tuple's items."""

    def __repr__(self) -> str:
        return type_name(self)


@dataclass(frozen=True, slots=True, repr=False)
class StridedType(Type):
    """A view whose elements need not be neighbours, such as a column. An array with no axes is also one."""

    element: Type
    rank: int
    stored: Type | None = None
    """What the array underneath holds, if the elements are parts of that: its field `path[0]`, and so on."""
    path: tuple[Field, ...] = ()

    def __repr__(self) -> str:
        return f"{ArrayType(self.element, self.rank)!r} view"


@dataclass(frozen=True, slots=True, repr=False)
class StaticType(Type):
    """The type of a value that is known at translation time: None, a string, a function, a module or a type."""

    value: object

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, slots=True, repr=False)
class MemberType(Type):
    """A member of an enum whose members are not numbers themselves. It is stored as its `value`.

    An enum is known by its names, since the class that a launch passes is not the one that we make of a file's text.
    """

    name: str
    members: tuple[str, ...]
    value: Type

    def __repr__(self) -> str:
        return self.name


def is_opaque_member(value: object) -> TypeGuard[Enum]:
    """A member of an IntEnum, by contrast, is a number."""
    return isinstance(value, Enum) and not isinstance(value, int | float)


def member_type(member: Enum, value: Type) -> MemberType:
    return MemberType(type(member).__name__, tuple(type(member).__members__), value)


def _complex_of(part: Scalar) -> StructType:
    name = f"complex{2 * part.bits}"
    return StructType(name.title(), name, [Field("real", part), Field("imag", part)])


NONE = StaticType(None)
COMPLEX64 = _complex_of(FLOAT32)
COMPLEX128 = _complex_of(FLOAT64)
PARTS: dict[Type, Scalar] = {COMPLEX64: FLOAT32, COMPLEX128: FLOAT64}
"""The complex types, each with the type of its real and imaginary parts."""

BFLOAT16 = StructType("BFloat16", "bfloat16", [Field("bits", UINT16)], encodes="bfloat16")
E4M3 = StructType("Fp8E4M3", "fp8_e4m3", [Field("bits", UINT8)], encodes="float8_e4m3fn")
E5M2 = StructType("Fp8E5M2", "fp8_e5m2", [Field("bits", UINT8)], encodes="float8_e5m2")
E8M0 = StructType("Fp8E8M0", "fp8_e8m0", [Field("bits", UINT8)], encodes="float8_e8m0fnu")
SMALL_FLOATS = (BFLOAT16, E4M3, E5M2, E8M0)
"""The IR has no such numbers, so each is a struct of its bits. A float32 holds all their values."""

SIGNED = (INT8, INT16, INT32, INT64)
UNSIGNED = (UINT8, UINT16, UINT32, UINT64)
FLOATS = (FLOAT32, FLOAT64)
"""The floats that overloads take. A float16 is promoted to one of them, unless a lowering handles it first."""
COMPLEXES = (COMPLEX64, COMPLEX128)
INEXACT = (FLOAT16, *FLOATS, *COMPLEXES)
_INTEGERS = (INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64)
NUMBERS: tuple[Type, ...] = (BOOL, *_INTEGERS, FLOAT16, *FLOATS, *COMPLEXES)
"""From the narrowest to the widest."""


def type_name(type: Type) -> str:
    """As a signature spells it."""
    if isinstance(type, StridedType) and type.stored:
        return ".".join([type_name(ArrayType(type.stored, type.rank)), *[member.name for member in type.path]])
    if isinstance(type, ArrayType | StridedType):
        return f"{type_name(type.element)}[{', '.join(':' * type.rank) or '()'}]"
    if type is RANDOM_STATE:
        return "xoroshiro128p_type"
    if isinstance(type, TupleType):
        items = [type_name(item) for item in type.items]
        items = [f"{field}={item}" for field, item in zip(type.fields, items, strict=False)] or items
        return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
    return type.source_name if isinstance(type, StructType) else repr(type)


def is_record(type: Type) -> bool:
    return isinstance(type, StructType) and type not in PARTS and not type.encodes


def is_encoded(type: Type) -> TypeGuard[StructType]:
    return isinstance(type, StructType) and bool(type.encodes)


@dataclass(frozen=True, slots=True)
class Time:
    """What a datetime64 or a timedelta64 counts. `unit` is NumPy's, such as `ms`."""

    is_date: bool
    unit: str


TIME_UNITS = ("Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as")


def _time_type(time: Time) -> StructType:
    kind = "datetime64" if time.is_date else "timedelta64"
    name = f"{kind}[{time.unit}]"
    return StructType(f"{kind.title()}_{time.unit}", name, [Field("ticks", INT64)], encodes=name)


TIME_TYPES = {time: _time_type(time) for time in starmap(Time, product((True, False), TIME_UNITS))}
TIMES: dict[Type, Time] = {type: time for time, type in TIME_TYPES.items()}
ENCODED = {type.encodes: type for type in (*SMALL_FLOATS, *TIME_TYPES.values())}


@cache
def record_type(fields: tuple[tuple[str, Type, tuple[int, ...]], ...], is_packed: bool) -> StructType:
    """Returns the struct for these fields. Each has a name, a type and, if it is an inline array, a shape."""
    members = [
        Field(name, ArrayType(type), prod(shape), inline_shape=shape if len(shape) > 1 else ())
        if shape
        else Field(name, type)
        for name, type, shape in fields
    ]
    name = "Xoroshiro128p" if fields == RANDOM_STATE_FIELDS else "Record"
    return StructType(name, name, members, pack=1 if is_packed else None)


@cache
def text_type(is_bytes: bool, length: int) -> StructType:
    """NumPy's string of a fixed length, which is padded with zeros. Like a record, it is used where it lies."""
    codes = Field("codes", ArrayType(UINT8 if is_bytes else UINT32), length)
    name, dtype = (f"Bytes{length}", f"|S{length}") if is_bytes else (f"Text{length}", f"<U{length}")
    return StructType(name, dtype, [codes], text_dtype=dtype)


RANDOM_STATE_FIELDS = (("s0", UINT64, ()), ("s1", UINT64, ()))
RANDOM_STATE = record_type(RANDOM_STATE_FIELDS, False)
BY_DTYPE = {type_name(type): type for type in NUMBERS}


class Conversion(IntEnum):
    EXACT = 0
    PROMOTION = 1
    SAFE = 2
    UNSAFE = 3


@cache
def _conversions() -> dict[tuple[Type, Type], Conversion]:
    """Rates the conversion between each pair of numbers. A chain of conversions is rated as its worst link."""
    families: tuple[Sequence[Type], ...] = (SIGNED, UNSIGNED, (FLOAT16, *FLOATS), COMPLEXES)
    safe: list[tuple[Type, Type]] = [(BOOL, INT8), (BOOL, UINT8), *zip(UNSIGNED, SIGNED[1:], strict=False)]
    safe += [(INT8, FLOAT16), (INT16, FLOAT32), (INT64, FLOAT64), (UINT64, FLOAT64)]
    safe += zip(FLOATS, COMPLEXES, strict=True)
    table = dict.fromkeys(product(NUMBERS, NUMBERS), Conversion.UNSAFE)
    table |= dict.fromkeys(safe, Conversion.SAFE)
    table |= {pair: Conversion.PROMOTION for family in families for pair in pairwise(family)}
    table |= {(type, type): Conversion.EXACT for type in NUMBERS}
    for middle, source, target in product(NUMBERS, repeat=3):
        table[source, target] = min(table[source, target], max(table[source, middle], table[middle, target]))
    reals = [type for type in (*NUMBERS, *SMALL_FLOATS) if type not in PARTS]
    for small, other in product(SMALL_FLOATS, reals):
        table[small, other] = table[other, small] = Conversion.UNSAFE
    for small in SMALL_FLOATS:
        table[small, FLOAT32], table[small, FLOAT64] = Conversion.PROMOTION, Conversion.SAFE
    table[INT8, BFLOAT16] = table[UINT8, BFLOAT16] = Conversion.SAFE
    return {pair: kind for pair, kind in table.items() if pair[0] not in PARTS or pair[1] in PARTS}


def conversion(source: Type, target: Type) -> Conversion | None:
    if source == target:
        return Conversion.EXACT
    if isinstance(source, TupleType) and isinstance(target, TupleType) and len(source.items) == len(target.items):
        if target.fields not in ((), source.fields):
            return None
        kinds = [conversion(*pair) for pair in zip(source.items, target.items, strict=True)]
        return None if None in kinds else max([kind for kind in kinds if kind is not None], default=Conversion.EXACT)
    if isinstance(source, ArrayType) and target == StridedType(source.element, source.rank):
        return Conversion.SAFE
    return _conversions().get((source, target))


def _is_safe(source: Type, target: Type) -> bool:
    return conversion(source, target) not in (None, Conversion.UNSAFE)


_UNIFIED_BY_NUMPY: dict[frozenset[Type], Type] = {
    frozenset({UINT8, FLOAT16}): FLOAT16,
    frozenset({UINT16, FLOAT16}): FLOAT32,
    frozenset({UINT16, FLOAT32}): FLOAT32,
    frozenset({UINT16, COMPLEX64}): COMPLEX64,
}
"""Unifying follows NumPy, to which these conversions are safe, though to an operator they are not."""


def unify(first: Type, second: Type, precision: int = 64) -> Type | None:
    """Returns the narrowest type that holds values of both types, or None if there is none."""
    if first == second:
        return first
    if isinstance(first, TupleType) and isinstance(second, TupleType) and len(first.items) == len(second.items):
        items = [unify(a, b, precision) for a, b in zip(first.items, second.items, strict=True)]
        fields = first.fields if first.fields == second.fields else ()
        return None if None in items else TupleType(tuple(item for item in items if item), fields)
    if isinstance(first, MemberType) != isinstance(second, MemberType):
        first, second = [type.value if isinstance(type, MemberType) else type for type in (first, second)]
    if first in SMALL_FLOATS or second in SMALL_FLOATS:
        first, second = [FLOAT32 if type in SMALL_FLOATS else type for type in (first, second)]
    if precision == 32 and is_integer(first) != is_integer(second) and BOOL not in (first, second):
        other = second if is_integer(first) else first
        return other if other in NUMBERS else None
    if held := _UNIFIED_BY_NUMPY.get(frozenset({first, second})):
        return held
    candidates = NUMBERS if first in NUMBERS else (first, second)
    return next((type for type in candidates if _is_safe(first, type) and _is_safe(second, type)), None)


Overload = tuple[Type, ...]
"""The types of the parameters, and then of the result."""


def choose(overloads: Sequence[Overload], arguments: Sequence[Type], *, unsafe: bool = True) -> Overload | None:
    """Picks the first overload that needs the fewest unsafe conversions, then safe ones, then promotions."""
    best, best_rating = None, None
    for overload in overloads:
        if len(overload) != len(arguments) + 1:
            continue
        kinds = [conversion(*pair) for pair in zip(arguments, overload, strict=False)]
        if None in kinds or (not unsafe and Conversion.UNSAFE in kinds):
            continue
        rating = [kinds.count(kind) for kind in (Conversion.UNSAFE, Conversion.SAFE, Conversion.PROMOTION)]
        if best_rating is None or rating < best_rating:
            best, best_rating = overload, rating
    return best


def uniform(types: Sequence[Type], arity: int, result: Type | None = None) -> list[Overload]:
    """Overloads whose parameters all have one of `types`, as does the result unless it is given."""
    return [(*(type,) * arity, result or type) for type in types]
