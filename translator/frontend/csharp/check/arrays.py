"""Lowers the indexing, built-in members and creation of arrays, spans and strings.

a[^1]    becomes    a[a.Length - 1]
"""

import math
from dataclasses import replace

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import (
    calls,
    conversions,
    expressions,
    inline_arrays,
    literals,
    names,
    operators,
    sizes,
)
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import Access, Property, Retyping, Value, untyped
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.types import ArrayOf, CsType, Flavour, PointerTo
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import INT32, INT64, ArrayType, PointerType
from translator.support.codes.csharp import CSharpCode

_FLAGS = {"IsFixedSize": True, "IsReadOnly": False, "IsSynchronized": False}
_AXIS_METHODS = ("GetLength", "GetLongLength", "GetLowerBound", "GetUpperBound")
MEMBERS = ("Length", "LongLength", "Rank", *_FLAGS, *_AXIS_METHODS)


def member(value: Value, name: str, span: Span) -> Value | None:
    type, steps = value.type, Steps()
    if not isinstance(type, ArrayOf) or (name != "Length" and type.flavour is not Flavour.ARRAY):
        return None
    if name in ("Length", "LongLength"):
        length = build.length((value if type.rank == 1 else steps.hold(value, "array", undisturbed=True)).expr, span)
        if name == "LongLength":
            return steps.then(Value(cs.LONG, build.convert(length, INT64), span))
        return steps.then(Value(cs.INT, length, span))
    if name != "Rank" and name not in _FLAGS:
        return None
    steps.run(value.expr)
    known, known_type = (type.rank, cs.INT) if name == "Rank" else (_FLAGS[name], cs.BOOL)
    return steps.then(replace(literals.constant(known, known_type, span), constant=None))


def method(context: Context, array: Value, name: str, node: syntax.Invocation) -> Value | None:
    type, count = array.type, len(node.arguments)
    assert isinstance(type, ArrayOf)
    is_axis = name in _AXIS_METHODS and type.flavour is Flavour.ARRAY and count == 1
    is_slice = (name == "Slice" and count > 0) if type.is_span else (name == "AsSpan" and type.rank == 1)
    if not is_axis and not (is_slice and count <= 2):
        return None
    if name == "AsSpan" and count == 1 and _is_range_or_from_end(first := node.arguments[0].value):
        whole = first if isinstance(first, syntax.Range) else syntax.Range(first.span, first, None)
        return _counted_from_end(context, array, whole, node.span)
    numbers, steps = [expressions.typed(context, item.value, cs.INT) for item in node.arguments], Steps()
    undisturbed = all_inert(numbers)
    array = steps.hold(array, "array", undisturbed=undisturbed)
    if is_axis:
        return steps.then(_along_axis(name, array, steps.hold(numbers[0], "axis", undisturbed=True), node.span))
    start = steps.hold(numbers[0], "start", undisturbed=undisturbed).expr if numbers else None
    return steps.then(_slice(array, start, numbers[1].expr if count == 2 else None, node.span))


def new_span(context: Context, type: ArrayOf, arguments: list[Value], span: Span) -> Value:
    """Lowers `new Span<T>(...)` over an array, a part of an array, or a pointer and a length."""
    source, *others = arguments
    numbers = [conversions.implicit(context, other, cs.INT).expr for other in others]
    lowered = context.lower(type, span)
    if isinstance(source.type, PointerTo) and len(numbers) == 1:
        start = conversions.explicit(context, source, PointerTo(type.element)).expr
        return Value(type, ir.View(lowered, start, build.literal(0), (numbers[0],), span=span), span)
    if len(numbers) not in (0, 2):
        message = f"`{type}` has no such constructor"
        raise CSharpCode.BAD_ARGUMENTS.refusal(span, message, "give an array, a start and a length")
    array = conversions.implicit(context, source, ArrayOf(type.element)).expr
    return Value(type, ir.View(lowered, array, numbers[0], (numbers[1],), span=span) if numbers else array, span)


def _minus(left: ir.Expr, right: ir.Expr) -> ir.Expr:
    return build.binary(ir.Op.SUBTRACT, left, right, wraps=False, span=right.span)


def _slice(array: Value, start: ir.Expr | None, length: ir.Expr | None, span: Span) -> Value:
    assert isinstance(array.type, ArrayOf)
    is_writable = array.type.flavour in (Flavour.ARRAY, Flavour.SPAN)
    type = ArrayOf(array.type.element, 1, Flavour.SPAN if is_writable else Flavour.READ_ONLY_SPAN)
    if start is None:
        return Value(type, array.expr, span)
    length = length or _minus(build.length(array.expr, span), start)
    return Value(type, ir.View(array.expr.type, array.expr, start, (length,), span=span), span)


def _along_axis(name: str, array: Value, axis: Value, span: Span) -> Value:
    assert isinstance(array.type, ArrayOf)
    rank = array.type.rank
    if isinstance(axis.constant, int) and not 0 <= axis.constant < rank:
        message = f"{quoted(array.span)} has no dimension {axis.constant}"
        raise CSharpCode.BAD_INDEX.refusal(axis.span, message, f"its dimensions are numbered 0 to {rank - 1}")
    last_axis = axis.constant if isinstance(axis.constant, int) else rank - 1
    extent: ir.Expr = ir.Extent(INT32, array.expr, last_axis, span=span)
    for number in reversed(range(rank - 1 if axis.constant is None else 0)):
        is_this_axis = build.binary(ir.Op.EQUAL, axis.expr, build.literal(number), span=span)
        extent = ir.Select(INT32, is_this_axis, ir.Extent(INT32, array.expr, number, span=span), extent, span=span)
    if name == "GetLongLength":
        return Value(cs.LONG, build.convert(extent, INT64), span)
    if name == "GetUpperBound":
        extent = _minus(extent, build.literal(1, INT32, span))
    return Value(cs.INT, build.literal(0, INT32, span) if name == "GetLowerBound" else extent, span)


def element_access(context: Context, node: syntax.ElementAccess) -> Value | Property:
    target = expressions.value(context, node.target)
    if not cs.is_inline_array(target.type) or len(node.arguments) != 1:
        return _indexed(context, target, node)
    steps = Steps()
    if isinstance(node.arguments[0].value, syntax.Range):
        inline_arrays.require_variable(target)
    element = _indexed(context, inline_arrays.as_span(context, steps, target), node)
    assert isinstance(element, Value)
    return steps.then(element)


def _indexed(context: Context, target: Value, node: syntax.ElementAccess) -> Value | Property:
    type, span = target.type, node.span
    if not isinstance(type, ArrayOf | PointerTo) or type == PointerTo(cs.VOID):
        if found := names.indexer(context, target, calls.arguments_of(context, node.arguments), span):
            return found
        message = f"{quoted(target.span)} is `{type}`, which cannot be indexed"
        raise CSharpCode.BAD_INDEX.refusal(span, message, "index an array")
    rank = type.rank if isinstance(type, ArrayOf) else 1
    if len(node.arguments) != rank:
        message = f"{quoted(target.span)} is `{type}`, which takes {rank} {'index' if rank == 1 else 'indices'}"
        help = "give one index for each dimension"
        raise CSharpCode.BAD_INDEX.refusal(span, f"{message}, not {len(node.arguments)}", help)
    if odd := next((item for item in node.arguments if item.modifier or item.name), None):
        message = "an index takes no name and no `ref` or `out`"
        raise CSharpCode.BAD_INDEX.refusal(odd.span, message, "write just the value")
    first = node.arguments[0].value
    is_span_range = isinstance(first, syntax.Range) and isinstance(type, ArrayOf) and type.is_span
    if isinstance(type, ArrayOf) and rank == 1 and (_is_from_end(first) or is_span_range):
        return _counted_from_end(context, target, first, span)
    indices = [_index(context, argument.value) for argument in node.arguments]
    if isinstance(type, ArrayOf):
        return _element(target, indices, span)
    if isinstance(target.expr, ir.DataPointer):
        return Value(type.target, build.element(target.expr.array, *indices, span=span), span, access=Access.WRITABLE)
    address = ir.PointerOffset(target.expr.type, target.expr, indices[0], span=span)
    return Value(type.target, names.dereference(address), span, access=Access.WRITABLE)


def _element(array: Value, indices: list[ir.Expr], span: Span) -> Value:
    assert isinstance(array.type, ArrayOf)
    is_writable = array.type.flavour in (Flavour.ARRAY, Flavour.SPAN)
    element = build.element(array.expr, *indices, span=span)
    return Value(array.type.element, element, span, access=Access.WRITABLE if is_writable else Access.READ_ONLY)


def _index(context: Context, node: syntax.Expression) -> ir.Expr:
    index = expressions.loose(context, node)
    type = operators.promoted(context, operators.INTEGERS, index)
    if type is None:
        message = f"an index must be an integer, not {conversions.describe(index)}"
        raise CSharpCode.BAD_INDEX.refusal(node.span, message, "cast it with `(int)`")
    return conversions.implicit(context, index, type).expr


def _is_from_end(node: syntax.Expression) -> bool:
    return isinstance(node, syntax.Unary) and node.op == "^"


def _is_range_or_from_end(node: syntax.Expression) -> bool:
    return isinstance(node, syntax.Range) or _is_from_end(node)


def _counted_from_end(context: Context, array: Value, node: syntax.Expression, span: Span) -> Value:
    """Lowers `a[^1]` and `span[1..^1]`. The result names the array twice, so side effects are refused."""

    def position(written: syntax.Expression) -> Value:
        if not (isinstance(written, syntax.Unary) and _is_from_end(written)):
            return expressions.typed(context, written, cs.INT)
        distance = expressions.typed(context, written.operand, cs.INT).expr
        return Value(cs.INT, _minus(build.length(array.expr, span), distance), written.span)

    written_ends = (node.start, node.end) if isinstance(node, syntax.Range) else (node,)
    ends = [position(end) if end else None for end in written_ends]
    if not all_inert([array, *filter(None, ends)]):
        message = "`^` and `..` are supported only where neither the array nor the index has side effects"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, "store them in locals first")
    start = ends[0].expr if ends[0] else build.literal(0)
    if not isinstance(node, syntax.Range):
        return _element(array, [start], span)
    return _slice(array, start, _minus(ends[1].expr, start) if ends[1] else None, span)


def allocation(
    context: Context, type: ArrayOf, lengths: list[Value], values: list[Value], space: ir.Space, span: Span
) -> Value:
    extents = tuple(sizes.extent(context, length, space) for length in lengths)
    elements = tuple(value.expr for value in values)
    return Value(type, ir.Allocate(context.lower(type, span), space, extents, elements, span=span), span)


def from_values(context: Context, type: CsType, values: list[Value], span: Span) -> Value:
    assert isinstance(type, ArrayOf)
    return allocation(context, type, [literals.constant(len(values), cs.INT, span)], values, ir.Space.LOCAL, span)


def bare_initializer(context: Context, node: syntax.Initializer) -> Value:
    def convert(type: CsType) -> Value:
        assert isinstance(type, ArrayOf)
        shape, items = _flattened(context, node, type.rank)
        return _filled(context, type, [], shape, items, node.span)

    return untyped(node.span, lambda type: isinstance(type, ArrayOf) and type != cs.STRING, convert)


def array_creation(context: Context, node: syntax.ArrayCreation) -> Value:
    lengths = [Value(cs.INT, _index(context, size), size.span) for size in node.sizes]
    shape, items = _flattened(context, node.initializer, node.rank) if node.initializer else (None, [])
    element = context.resolve(node.element) if node.element else conversions.best_common_type(context, items)
    if element is None or (shape is None and not lengths):
        raise CSharpCode.NO_TYPE.refusal(node.span, "the new array's type or size is missing", "write `new T[size]`")
    if cs.is_stack_only(element):
        message = f"an array cannot hold a `{element}`"
        raise CSharpCode.UNSUPPORTED_TYPE.refusal(node.span, message, "use an array of arrays")
    type = ArrayOf(element, node.rank, Flavour.SPAN if node.is_stackalloc else Flavour.ARRAY)
    array = _filled(context, type, lengths, shape, items, node.span)
    if node.is_stackalloc:
        assert isinstance(array.expr.type, ArrayType)
        address = ir.DataPointer(PointerType(array.expr.type.element), array.expr, span=node.span)
        array.retyping = Retyping(lambda to: to == PointerTo(element), lambda to: Value(to, address, node.span))
    return array


def _filled(
    context: Context, type: ArrayOf, lengths: list[Value], shape: list[int] | None, items: list[Value], span: Span
) -> Value:
    if shape is not None:
        if lengths and [fold.constant_value(size.expr) for size in lengths] != shape:
            message = f"the initialiser has the size {' by '.join(map(str, shape))}"
            raise CSharpCode.BAD_INITIALIZER.refusal(span, message, "give that size, or leave it out")
        lengths = lengths or [literals.constant(extent, cs.INT, span) for extent in shape]
    values = [conversions.implicit(context, item, type.element) for item in items]
    return allocation(context, type, lengths, values, ir.Space.LOCAL, span)


def _flattened(context: Context, initializer: syntax.Initializer, rank: int) -> tuple[list[int], list[Value]]:
    shape: list[int] = []
    level: list[syntax.Expression] = [initializer]
    for _ in range(rank):
        rows = [row.items for row in level if isinstance(row, syntax.Initializer)]
        shape.append(len(rows[0]) if rows else 0)
        if len(rows) != math.prod(shape[:-1]) or any(len(row) != shape[-1] for row in rows):
            message = f"the initialiser is not a rectangle of {rank} dimensions"
            help = "give every row the same number of values"
            raise CSharpCode.BAD_INITIALIZER.refusal(initializer.span, message, help)
        level = [item for row in rows for item in row]
    return shape, [expressions.loose(context, item) for item in level]
