"""Lowers `Unsafe.BitCast` and `MemoryMarshal.Cast`, which take the bytes of one type for another's.

    Unsafe.BitCast<uint, Pair>(n)         becomes    {(ushort)n, (ushort)(n >> 16)}
    MemoryMarshal.Cast<float, int>(s)     becomes    a span over (int*)s

A value is taken apart with shifts, and not through a pointer, so that it can stay in registers.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import names
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, is_inert
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.methods import Method
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.source import Span
from translator.ir.types import (
    BOOL,
    INT32,
    INT64,
    SCALARS,
    UINT32,
    UINT64,
    VOID,
    PointerType,
    Scalar,
    StructType,
    Type,
    holds_references,
    stored_type,
)
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError


def _refused(span: Span, problem: str, help: str) -> TranslationError:
    return CSharpCode.UNSUPPORTED.refusal(span, problem, help)


def _plain_data(context: Context, type: cs.CsType, span: Span) -> Type:
    """Lowers a type whose bytes are the same on the device as on .NET, and all belong to a number."""
    lowered = context.compilation.lowering.stored(type, span)
    context.compilation.lowering.require_known_layout(type, span)
    if _holds_tuple(lowered):
        raise _refused(span, f"`{type}` is or holds a tuple, whose elements .NET may reorder", "use a struct")
    if holds_references(lowered) or _number_bytes(lowered) != layout_of(lowered).size:
        problem = f"the bytes of `{type}` cannot be reinterpreted, since not all of them belong to a number"
        raise _refused(span, problem, "use numbers, or structs of numbers with no padding and no `bool`")
    return lowered


def _holds_tuple(type: Type) -> bool:
    if not isinstance(type, StructType):
        return False
    return type.source_name.startswith(("(", "System.Tuple<")) or any(_holds_tuple(stored_type(f)) for f in type.fields)


def _number_bytes(type: Type) -> int:
    if isinstance(type, StructType):
        return sum(_number_bytes(stored_type(field)) * (field.inline_length or 1) for field in type.fields)
    return 0 if type is BOOL else layout_of(type).size


def bit_cast(context: Context, method: Method, values: list[Value], span: Span) -> Value:
    [source], steps = values, Steps()
    if source.type is cs.BOOL:
        source = Value(cs.BYTE, build.convert(source.expr, cs.BYTE.scalar), span)
    old, new = _plain_data(context, source.type, span), _plain_data(context, method.result, span)
    if layout_of(old).size != layout_of(new).size:
        problem = f"`{values[0].type}` and `{method.result}` differ in size, so `BitCast` would throw"
        raise _refused(span, problem, "cast to a type of the same size")
    if isinstance(old, StructType) or isinstance(new, StructType):
        source = steps.hold(source, "source", undisturbed=True)
    return steps.then(Value(method.result, _assembled(new, 0, list(_numbers(source.expr, 0, span)), span), span))


def _require_no_buffer(struct: StructType, span: Span) -> None:
    if any(field.inline_length for field in struct.fields):
        problem = f"`BitCast` of `{struct.source_name}`, which holds an array, is not supported in device code"
        raise _refused(span, problem, "use `MemoryMarshal.Cast` on a span of its elements")


def _numbers(value: ir.Expr, start: int, span: Span) -> Iterator[tuple[int, ir.Expr]]:
    """Each number in a value, with the position of its first bit."""
    if not isinstance(value.type, StructType):
        yield start, value
        return
    _require_no_buffer(value.type, span)
    for field, offset in zip(value.type.fields, layout_of(value.type).offsets, strict=True):
        yield from _numbers(names.select_field(value, field, span), start + 8 * offset, span)


def _assembled(type: Type, start: int, numbers: list[tuple[int, ir.Expr]], span: Span) -> ir.Expr:
    """The value of `type` that lies at the bit `start` of the numbers."""
    if isinstance(type, StructType):
        _require_no_buffer(type, span)
        places = zip(type.fields, layout_of(type).offsets, strict=True)
        fields = [_assembled(field.type, start + 8 * offset, numbers, span) for field, offset in places]
        return ir.MakeStruct(type, tuple(fields), span=span)
    assert isinstance(type, Scalar)
    pieces = []
    for first, number in numbers:
        assert isinstance(number.type, Scalar)
        if (first, number.type.bits) == (start, type.bits):
            return _same_bits(number, type, span)
        if start < first + number.type.bits and first < start + type.bits:
            piece = _shifted(ir.Op.SHIFT_RIGHT, _same_bits(number, _unsigned(number.type), span), start - first)
            pieces.append(_shifted(ir.Op.SHIFT_LEFT, build.convert(piece, _word(type)), first - start))
    bits = reduce(lambda low, high: build.binary(ir.Op.OR, low, high, span=span), pieces)
    return _same_bits(build.convert(bits, _unsigned(type)), type, span)


def _unsigned(type: Scalar) -> Scalar:
    return SCALARS[f"uint{type.bits}"]


def _word(type: Type) -> Scalar:
    return UINT64 if layout_of(type).size == 8 else UINT32


def _shifted(op: ir.Op, bits: ir.Expr, count: int) -> ir.Expr:
    if count <= 0:
        return bits
    return build.binary(op, build.convert(bits, _word(bits.type)), build.literal(count), span=bits.span)


def _same_bits(number: ir.Expr, type: Scalar, span: Span) -> ir.Expr:
    source = number.type
    assert isinstance(source, Scalar)
    if source.is_float == type.is_float:
        return build.convert(number, type)
    # CUDA reinterprets a float as either 32-bit integer, but a double only as a signed one.
    integer = type if source.is_float else source
    integer = INT64 if type.bits == 64 else INT32 if integer.dtype == "int32" else _unsigned(type)
    if source.is_float:
        return build.convert(build.intrinsic(f"bits_as_{integer.dtype}", number, span=span), type)
    return build.intrinsic(f"bits_as_{type.dtype}", build.convert(number, integer), span=span)


def span_cast(context: Context, method: Method, values: list[Value], span: Span) -> Value:
    [source], target, steps = values, method.result, Steps()
    assert isinstance(source.type, cs.ArrayOf) and isinstance(target, cs.ArrayOf)
    old, new = _plain_data(context, source.type.element, span), _plain_data(context, target.element, span)
    if old == new:
        return Value(target, source.expr, span)
    array = source.expr if is_inert(source.expr) else steps.hold(source, "source").expr
    start = build.convert(ir.DataPointer(PointerType(old), array, span=span), PointerType(new))
    if (alignment := layout_of(new).alignment) > layout_of(old).alignment:
        _require_aligned_storage(context, array, span)
        excess = build.binary(ir.Op.AND, build.convert(start, UINT64), build.literal(alignment - 1, UINT64))
        is_aligned = build.binary(ir.Op.EQUAL, excess, build.literal(0, UINT64))
        message = f"on a GPU, a span of `{target.element}` must start at a multiple of {alignment} bytes"
        steps.statements.append(ir.Evaluate(ir.Assert(VOID, is_aligned, message, span=span), span=span))
    length = _scaled(build.length(array, span), layout_of(old).size, layout_of(new).size)
    view = ir.View(context.lower(target, span), start, build.literal(0), (length,), span=span)
    return steps.then(Value(target, view, span))


def _require_aligned_storage(context: Context, array: ir.Expr, span: Span) -> None:
    """A local or a shared array is aligned only for its own elements, so the check at run time could fail by chance."""
    match array:
        case ir.Name(_, variable) if variable in context.compilation.initial_values:
            _require_aligned_storage(context, context.compilation.initial_values[variable], span)
        case ir.View(_, inner) | ir.Sequence(_, _, inner):
            _require_aligned_storage(context, inner, span)
        case ir.Allocate() | ir.GlobalName():
            problem = "this array is aligned only for its own elements, and a GPU cannot read a wider type from it"
            raise _refused(span, problem, "declare the array with the wider type, and cast that to the narrower")


def _scaled(length: ir.Expr, old_size: int, new_size: int) -> ir.Expr:
    """How many whole elements of the new size fit in `length` of the old."""
    if old_size == new_size:
        return length
    if old_size % new_size == 0:
        return build.binary(ir.Op.MULTIPLY, length, build.literal(old_size // new_size), wraps=False, span=length.span)
    if new_size % old_size == 0:
        return build.binary(ir.Op.DIVIDE, length, build.literal(new_size // old_size), span=length.span)
    size = build.binary(ir.Op.MULTIPLY, build.convert(length, INT64), build.literal(old_size, INT64), wraps=False)
    count = build.binary(ir.Op.DIVIDE, size, build.literal(new_size, INT64), span=length.span)
    return ir.Convert(INT32, count, wraps=False, span=length.span)


MEMBERS = {"BitCast": bit_cast, "Cast": span_cast}
