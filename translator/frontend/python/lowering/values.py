"""The values that Python expressions lower to. Each is made of IR expressions, which are called its *leaves*.

A number has one leaf, a tuple has those of its items, and a strided view has a base, an offset, extents and strides.
None, a string, a type or a function is Static: it is known at translation time, and has no leaves.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

from translator.frontend.python.types import MemberType, StaticType, StridedType, TupleType, is_record
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Number
from translator.ir.types import INT32, INT64, ArrayType, Field, PointerType, Scalar, StructType, Type

Change = Callable[[ir.Expr], ir.Expr]


class Value:
    __slots__ = ()

    @property
    def type(self) -> Type:
        raise NotImplementedError

    def map(self, change: Change) -> Value:
        """The same value, made of changed expressions."""
        return self

    def leaves(self) -> list[ir.Expr]:
        found: list[ir.Expr] = []

        def collect(part: ir.Expr) -> ir.Expr:
            found.append(part)
            return part

        self.map(collect)
        return found


@dataclass(frozen=True, slots=True, eq=False)
class Plain(Value):
    """A number or a pointer. `literal` is its value where Numba knows that while it infers types."""

    expr: ir.Expr
    literal: Number | None = None

    @property
    def type(self) -> Type:
        return self.expr.type

    def map(self, change: Change) -> Plain:
        return Plain(change(self.expr), self.literal)


@dataclass(frozen=True, slots=True, eq=False)
class Static(Value):
    value: object

    @property
    def type(self) -> Type:
        return StaticType(self.value)


@dataclass(frozen=True, slots=True, eq=False)
class Tuple(Value):
    """`name` is the author's name for the tuple, which is used if it becomes a table in constant memory."""

    items: tuple[Value, ...]
    name: str = ""
    fields: tuple[str, ...] = ()

    @property
    def type(self) -> Type:
        return TupleType(tuple([item.type for item in self.items]), self.fields)

    def map(self, change: Change) -> Tuple:
        return Tuple(tuple([item.map(change) for item in self.items]), self.name, self.fields)

    def leaves(self) -> list[ir.Expr]:
        return [leaf for item in self.items for leaf in item.leaves()]


@dataclass(frozen=True, slots=True, eq=False)
class Member(Value):
    """A member of an enum."""

    kind: MemberType
    value: Value

    @property
    def type(self) -> MemberType:
        return self.kind

    def map(self, change: Change) -> Member:
        return Member(self.kind, self.value.map(change))


@dataclass(frozen=True, slots=True, eq=False)
class Fleeting(Value):
    """A slice, an iterator or a bound method, which is used where it is made and never stored."""

    kind: str
    parts: tuple[Value, ...]

    @property
    def type(self) -> Type:
        return StaticType(self)

    def map(self, change: Change) -> Fleeting:
        return Fleeting(self.kind, tuple([part.map(change) for part in self.parts]))

    def __repr__(self) -> str:
        return self.kind


@dataclass(frozen=True, slots=True, eq=False)
class Record(Value):
    """A reference to an element of a structured array."""

    place: ir.Expr

    @property
    def type(self) -> Type:
        return self.place.type

    def map(self, change: Change) -> Record:
        if isinstance(self.place, ir.Deref):
            return _record_at(change(self.place.pointer))
        return _record_at(change(ir.AddressOf(PointerType(self.type), self.place, span=self.place.span)))


def _record_at(pointer: ir.Expr) -> Record:
    assert isinstance(pointer.type, PointerType)
    if isinstance(pointer, ir.AddressOf):
        return Record(pointer.place)
    return Record(ir.Deref(pointer.type.target, pointer, span=pointer.span))


@dataclass(frozen=True, slots=True, eq=False)
class Array(Value):
    """A contiguous array, or the part of one that `row` picks, so that `a[y][x]` stays one Element."""

    whole: ir.Expr
    row: tuple[ir.Expr, ...] = ()

    @property
    def type(self) -> ArrayType:
        assert isinstance(self.whole.type, ArrayType)
        return ArrayType(self.whole.type.element, self.whole.type.rank - len(self.row))

    @property
    def extents(self) -> tuple[ir.Expr, ...]:
        return self._all_extents()[len(self.row) :]

    def _all_extents(self) -> tuple[ir.Expr, ...]:
        axes = range(len(self.row) + self.type.rank)
        return tuple(ir.Extent(INT32, self.whole, axis, span=self.whole.span) for axis in axes)

    def strided(self) -> Strided:
        extents = self._all_extents()
        strides = [product([wide(extent) for extent in extents[axis + 1 :]]) for axis in range(len(extents))]
        base = self.whole
        if len(extents) > 1:
            base = ir.View(ArrayType(self.type.element), base, build.literal(0), (build.length(base),), span=base.span)
        start = offset_of(build.literal(0, INT64), self.row, strides)
        return Strided(base, start, self.extents, tuple(strides[len(self.row) :]))

    def map(self, change: Change) -> Array:
        return Array(change(self.whole), tuple([change(index) for index in self.row]))

    def leaves(self) -> list[ir.Expr]:
        if not self.row:
            return [self.whole]
        return [ir.View(self.type, self.whole, self.strided().offset, self.extents, span=self.whole.span)]


@dataclass(frozen=True, slots=True, eq=False)
class Strided(Value):
    """Elements of the flat array `base`. The offset and the strides are int64, and count elements.

    With a `path`, it is that field of each element, as `bodies["mass"]` and `z.real` are.
    """

    base: ir.Expr
    offset: ir.Expr
    extents: tuple[ir.Expr, ...]
    strides: tuple[ir.Expr, ...]
    path: tuple[Field, ...] = ()

    @property
    def stored(self) -> Type:
        assert isinstance(self.base.type, ArrayType)
        return self.base.type.element

    @property
    def type(self) -> StridedType:
        if self.path:
            return StridedType(self.path[-1].type, len(self.extents), self.stored, self.path)
        return StridedType(self.stored, len(self.extents))

    def strided(self) -> Strided:
        return self

    def map(self, change: Change) -> Strided:
        base, offset = change(self.base), change(self.offset)
        extents = tuple([change(extent) for extent in self.extents])
        return Strided(base, offset, extents, tuple([change(stride) for stride in self.strides]), self.path)


NOTHING = Static(None)


def member_value(value: Value) -> Value:
    """Where only a number makes sense, an enum's member stands for its value."""
    return value.value if isinstance(value, Member) else value


def is_none(value: Value) -> bool:
    return isinstance(value, Static) and value.value is None


def leaf_types(type: Type) -> list[tuple[str, Type]]:
    """Returns each leaf's type, with the suffix for the name of the variable that stores it."""
    match type:
        case StaticType():
            return []
        case MemberType():
            return leaf_types(type.value)
        case TupleType():
            items = enumerate(type.items)
            return [(f"_{index}{suffix}", leaf) for index, item in items for suffix, leaf in leaf_types(item)]
        case StridedType():
            axes = [str(axis) for axis in range(type.rank)] if type.rank != 1 else [""]
            extents: list[tuple[str, Type]] = [(f"_length{axis}", INT32) for axis in axes]
            strides: list[tuple[str, Type]] = [(f"_stride{axis}", INT64) for axis in axes]
            return [("_base", ArrayType(type.stored or type.element)), ("_offset", INT64), *extents, *strides]
        case StructType() if is_record(type):
            return [("", PointerType(type))]
    return [("", type)]


def assemble(type: Type, leaves: Iterator[ir.Expr]) -> Value:
    match type:
        case StaticType():
            return Static(type.value)
        case MemberType():
            return Member(type, assemble(type.value, leaves))
        case TupleType():
            return Tuple(tuple([assemble(item, leaves) for item in type.items]), fields=type.fields)
        case StridedType():
            base, offset, *axes = [next(leaves) for _ in range(2 + 2 * type.rank)]
            return Strided(base, offset, tuple(axes[: type.rank]), tuple(axes[type.rank :]), type.path)
        case StructType() if is_record(type):
            return _record_at(next(leaves))
    return value_at(next(leaves))


def value_at(place: ir.Expr) -> Value:
    if isinstance(place.type, ArrayType):
        return Array(place)
    return Record(place) if is_record(place.type) else Plain(place)


def cast(value: ir.Expr, type: Scalar) -> ir.Expr:
    """Converts to `type`, dropping a conversion around `value` if that one loses nothing."""
    if isinstance(value, ir.Convert) and isinstance(source := value.operand.type, Scalar):
        assert isinstance(value.type, Scalar)
        if source.is_float:
            is_lossless = value.type.is_float and source.bits <= value.type.bits
        else:
            holds_all = value.type.minimum <= source.minimum and source.maximum <= value.type.maximum
            is_lossless = value.type.is_integer and (holds_all or not value.wraps)
        if is_lossless:
            value = value.operand
    return build.convert(value, type)


def wide(integer: ir.Expr) -> ir.Expr:
    return cast(integer, INT64)


def narrow(integer: ir.Expr) -> ir.Expr:
    """Converts to int32 an integer that is known to fit."""
    narrowed = cast(integer, INT32)
    return replace(narrowed, wraps=False) if isinstance(narrowed, ir.Convert) else narrowed


def counting(op: Op, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    """Builds int64 arithmetic on positions, which cannot overflow, and simplifies `x + 0`, `x * 1` and constants."""
    neutral = 1 if op is Op.MULTIPLY else 0
    if isinstance(right, ir.Literal) and right.value == neutral:
        return left
    if isinstance(left, ir.Literal) and left.value == neutral and op is not Op.SUBTRACT:
        return right
    if isinstance(left, ir.Literal) and left.value == 0 and op is Op.MULTIPLY:
        return left
    result = build.binary(op, left, right, wraps=False, span=left.span)
    if isinstance(left, ir.Literal) and isinstance(right, ir.Literal):
        return build.literal(fold.constant_value(result) or 0, INT64)
    return result


def product(factors: list[ir.Expr]) -> ir.Expr:
    one: ir.Expr = build.literal(1, INT64)
    return reduce(lambda left, right: counting(Op.MULTIPLY, left, right), factors, one)


def offset_of(start: ir.Expr, indices: tuple[ir.Expr, ...], strides: list[ir.Expr] | tuple[ir.Expr, ...]) -> ir.Expr:
    for index, stride in zip(indices, strides, strict=False):
        start = counting(Op.ADD, start, counting(Op.MULTIPLY, wide(index), stride))
    return start
