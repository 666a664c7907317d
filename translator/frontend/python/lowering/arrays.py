"""Lowers subscripts of arrays, tuples, records and pointers, and the attributes of arrays.

a[i]       ->   a[wrap_index(i, len(a))], since a negative index counts from the end
a[:, j]    ->   a Strided view of a, with no copy
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from translator.frontend.python.host.symbols import TYPES, as_type
from translator.frontend.python.lowering import failures
from translator.frontend.python.lowering.builder import Purity
from translator.frontend.python.lowering.conversions import convert, integer, unify
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import (
    NOTHING,
    Array,
    Fleeting,
    Plain,
    Record,
    Static,
    Strided,
    Tuple,
    Value,
    assemble,
    cast,
    counting,
    is_none,
    member_value,
    narrow,
    offset_of,
    product,
    value_at,
    wide,
)
from translator.frontend.python.types import type_name
from translator.ir import build, layout
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.types import (
    BOOL,
    INT32,
    INT64,
    UINT64,
    VOID,
    ArrayType,
    Field,
    PointerType,
    Scalar,
    StructType,
    Type,
)
from translator.support.codes.python import PythonCode

_WHOLE_AXIS = Fleeting("slice", (NOTHING,) * 3)
_ZERO, _ONE = build.literal(0, INT64), build.literal(1, INT64)


def subscript(frame: Frame, owner: Value, index: Value) -> Value:
    """Lowers `owner[index]`. The result can be assigned to, unless it is an item of a tuple."""
    match owner:
        case Array() | Strided() if isinstance(index, Static) and isinstance(index.value, str):
            return _column(frame, owner, index.value)
        case Array() | Strided():
            return _index_array(frame, owner, list(index.items) if isinstance(index, Tuple) else [index])
        case Tuple():
            return _index_tuple(frame, owner, index)
        case Record() if isinstance(index, Static) and isinstance(index.value, str):
            return record_field(frame, owner, index.value)
        case Record() if isinstance(index, Plain):
            return _field_at(frame, owner, known_integer(frame, index, "the position of a record's field"))
        case Plain(ir.Expr(PointerType() as type) as pointer):
            address = ir.PointerOffset(type, pointer, integer(frame, index, "an index"), span=frame.span)
            return value_at(ir.Deref(type.target, address, span=frame.span))
    raise frame.wrong_type(f"{type_name(owner.type)} cannot be indexed with {type_name(index.type)}")


def as_number(frame: Frame, value: Value) -> Value:
    """The element of an array with no axes. Any other value stays as it is."""
    return _index_array(frame, value, []) if isinstance(value, Strided) and not value.extents else value


def record_field(frame: Frame, record: Record, name: str) -> Value:
    member = _field_named(frame, record.type, name)
    whole = ir.Member(member.type, record.place, member, span=frame.span)
    if not member.inline_shape:
        return value_at(whole)
    assert isinstance(member.type, ArrayType)
    type, extents = ArrayType(member.type.element, len(member.inline_shape)), map(build.literal, member.inline_shape)
    return Array(ir.View(type, whole, build.literal(0), tuple(extents), span=frame.span))


def _field_at(frame: Frame, record: Record, position: int) -> Value:
    assert isinstance(record.type, StructType)
    fields = record.type.fields
    if not -len(fields) <= position < len(fields):
        raise frame.wrong_type(f"a record of {len(fields)} fields has no field {position}")
    return record_field(frame, record, fields[position].name)


def _column(frame: Frame, array: Array | Strided, name: str) -> Strided:
    """One field of each record, or one part of each complex number, as a view."""
    member = _field_named(frame, array.type.element, name)
    if member.inline_length is not None:
        raise frame.unsupported(f"the field '{name}' is an array", f"choose the record first, as in a[i].{name}")
    view = frame.reusable(array, "view").strided()
    return replace(view, path=(*view.path, member))


def _field_named(frame: Frame, record: Type, name: str) -> Field:
    if not isinstance(record, StructType):
        raise frame.wrong_type(f"{type_name(record)} has no fields")
    for member in record.fields:
        if member.name == name:
            return member
    fields = ", ".join(member.name for member in record.fields)
    raise frame.refusal(PythonCode.UNDEFINED_NAME, f"this record has no field '{name}'", f"its fields are {fields}")


def _position(frame: Frame, index: Value, extent: ir.Expr) -> ir.Expr:
    """Returns the index counted from the start, also where a negative one counts from the end."""
    index = member_value(index)
    position = integer(frame, index, "an index")
    assert isinstance(index.type, Scalar)
    return frame.intrinsic("wrap_index", position, wide(extent)) if index.type.is_signed else position


def _is_slice(index: Value) -> bool:
    return isinstance(index, Fleeting) and index.kind == "slice"


def _is_whole_axis(index: Value) -> bool:
    return isinstance(index, Fleeting) and _is_slice(index) and all(is_none(part) for part in index.parts)


def _index_array(frame: Frame, array: Array | Strided, indices: list[Value]) -> Value:
    rank = array.type.rank
    indices = [as_number(frame, index) for index in indices]
    for at, index in enumerate(indices):
        if isinstance(index, Static) and index.value is ...:
            indices[at : at + 1] = [_WHOLE_AXIS] * (rank - len(indices) + 1)
            break
    if len(indices) > rank:
        raise frame.wrong_type(f"{type_name(array.type)} cannot take {len(indices)} indices")
    while indices and _is_whole_axis(indices[-1]):
        indices.pop()
    if isinstance(array, Array):
        array = Array(frame.once(array.whole, "view"), array.row)
    else:
        array = frame.reusable(array, "view")
    fixed = next((at for at, index in enumerate(indices) if _is_slice(index)), len(indices))
    row = tuple([_position(frame, *pair) for pair in zip(indices[:fixed], array.extents, strict=False)])
    if isinstance(array, Array):
        array = Array(array.whole, array.row + row)
        if fixed == rank:
            return value_at(build.element(array.whole, *array.row, span=frame.span))
    else:
        offset = offset_of(array.offset, row, array.strides)
        array = replace(array, offset=offset, extents=array.extents[fixed:], strides=array.strides[fixed:])
        if fixed == rank:
            place: ir.Expr = build.element(array.base, array.offset, span=frame.span)
            for member in array.path:
                place = ir.Member(member.type, place, member, span=frame.span)
            return value_at(place)
    return _slice_array(frame, array, indices[fixed:]) if indices[fixed:] else array


def _slice_array(frame: Frame, array: Array | Strided, indices: list[Value]) -> Value:
    view = array.strided()
    offset, extents, strides = view.offset, [], []
    padded = indices + [_WHOLE_AXIS] * (len(view.extents) - len(indices))
    for index, extent, stride in zip(padded, view.extents, view.strides, strict=True):
        if isinstance(index, Fleeting) and _is_slice(index):
            start, count, step = _bounds(frame, index.parts, wide(extent))
            extents.append(frame.once(narrow(count), "length"))
            strides.append(counting(Op.MULTIPLY, stride, step))
        else:
            start = _position(frame, index, extent)
        offset = offset_of(offset, (start,), (stride,))
    if isinstance(array, Array) and len(indices) == 1 and strides[0] is view.strides[0]:
        return Array(ir.View(array.type, array.whole, offset, tuple(extents), span=frame.span))
    return Strided(view.base, offset, tuple(extents), tuple(strides), view.path)


def _bounds(frame: Frame, parts: Sequence[Value], length: ir.Expr) -> tuple[ir.Expr, ir.Expr, ir.Expr]:
    """The first position, the count and the step of a slice, whose bounds are cut to fit the axis."""
    step = _ONE if is_none(parts[2]) else frame.once(integer(frame, parts[2], "a slice's step"), "step")
    ascends = is_positive(frame, step)
    lowest = frame.select(ascends, _ZERO, build.literal(-1, INT64))
    highest = frame.select(ascends, length, counting(Op.SUBTRACT, length, _ONE))

    def bound(given: Value, default: ir.Expr) -> ir.Expr:
        if is_none(given):
            return default
        position = frame.intrinsic("wrap_index", integer(frame, given, "a slice's bound"), length)
        return frame.intrinsic("min", frame.intrinsic("max", position, lowest), highest)

    start = frame.once(bound(parts[0], frame.select(ascends, lowest, highest)), "start")
    stop = bound(parts[1], frame.select(ascends, highest, lowest))
    if step is _ONE and (is_none(parts[0]) or is_none(parts[1])):
        return start, counting(Op.SUBTRACT, stop, start), step
    return start, step_count(frame, start, stop, step), step


def is_positive(frame: Frame, step: ir.Expr) -> ir.Expr:
    if (known := constant_value(step)) == 0:
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, "a step cannot be zero")
    return frame.binary(Op.GREATER, step, build.zero(step.type)) if known is None else build.literal(known > 0, BOOL)


def step_count(frame: Frame, start: ir.Expr, stop: ir.Expr, step: ir.Expr) -> ir.Expr:
    """Returns the length of an int64 range. `step` must be safe to evaluate more than once."""
    distance = counting(Op.SUBTRACT, stop, start)
    if constant_value(step) != 1:
        direction = frame.select(is_positive(frame, step), _ONE, build.literal(-1, INT64))
        almost_a_step = counting(Op.SUBTRACT, step, direction)
        distance = frame.intrinsic("floor_div", counting(Op.ADD, distance, almost_a_step), step)
    return frame.intrinsic("max", distance, _ZERO)


def _index_tuple(frame: Frame, owner: Tuple, index: Value) -> Value:
    owner = frame.saved(owner, lambda part: frame.purities.of(part) is Purity.ACTS)
    if isinstance(index, Fleeting) and _is_slice(index):
        bounds = [None if is_none(part) else known_integer(frame, part, "a bound in a tuple") for part in index.parts]
        if bounds[2] == 0:
            raise frame.refusal(PythonCode.WRONG_ARGUMENTS, "a step cannot be zero")
        return Tuple(owner.items[slice(*bounds)])
    position = integer(frame, index, "an index")
    known = index.literal if isinstance(index, Plain) and index.literal is not None else constant_value(position)
    if known is None:
        position = _position(frame, index, build.literal(len(owner.items)))
        if failures.are_reported(frame):
            position, count = frame.once(position, "index"), build.literal(len(owner.items), UINT64)
            is_outside = frame.binary(Op.GREATER_EQUAL, cast(position, UINT64), count)
            failures.fail_if(frame, is_outside, IndexError, "tuple index out of range")
            position = frame.select(is_outside, _ZERO, position)  # The thread may run on.
        return item_at(frame, owner, position)
    if not -len(owner.items) <= known < len(owner.items):
        raise frame.wrong_type(f"a tuple of {len(owner.items)} has no item {known}")
    return owner.items[int(known)]


def item_at(frame: Frame, owner: Tuple, position: ir.Expr) -> Value:
    """An item chosen at run time. Each of its leaves comes from a table, or from a chain of comparisons."""
    if frame.precision == 32 and owner.items and all(isinstance(item.type, Scalar) for item in owner.items):
        # Items that have one type in Numba may have two here: `(n, 1)` with an int64 `n`.
        common = unify(frame, owner.items, "an item")
        owner = Tuple(tuple([convert(frame, item, common) for item in owner.items]), owner.name)
    if len({item.type for item in owner.items}) != 1:
        message = "only a tuple whose items have one type can be indexed by a variable, or looped over"
        raise frame.wrong_type(message, "write 1.0 rather than 1 among floats")
    columns = list(zip(*[item.leaves() for item in owner.items], strict=True))
    position = frame.once(position, "index") if len(columns) > 1 or not _are_known(columns) else position

    def pick(column: Sequence[ir.Expr]) -> ir.Expr:
        if _are_known([column]):
            type = column[0].type
            assert isinstance(type, Scalar)
            is_small = type is INT64 and all(abs(constant_value(leaf) or 0) <= INT32.maximum for leaf in column)
            items = [cast(leaf, INT32 if is_small else type) for leaf in column]
            table = frame.compiler.table(owner.name or "table", items)
            return cast(build.element(table, position, span=frame.span), type)

        def choose(rest: ir.Expr, at: int) -> ir.Expr:
            return frame.select(frame.binary(Op.EQUAL, position, build.literal(at, INT64)), column[at], rest)

        return reduce(choose, reversed(range(len(column) - 1)), column[-1])

    return assemble(owner.items[0].type, iter([pick(column) for column in columns]))


def _are_known(columns: Sequence[Sequence[ir.Expr]]) -> bool:
    return all(constant_value(leaf) is not None for column in columns for leaf in column)


def known_integer(frame: Frame, value: Value, role: str) -> int:
    known = constant_value(integer(frame, value, role))
    if known is None and isinstance(value, Plain):
        known = value.literal
    if known is None:
        help = "use a literal or a module's constant"
        raise frame.refusal(PythonCode.NOT_CONSTANT, f"{role} must be a constant", help)
    return int(known)


def array_attribute(frame: Frame, array: Array | Strided, name: str) -> Value | None:
    def number(value: ir.Expr) -> Plain:
        return Plain(narrow(value) if frame.index_type is INT32 else wide(value))

    array = frame.reusable(array, "view")
    view, rank = array.strided(), array.type.rank
    item_size = build.literal(layout.layout_of(array.type.element).size, INT64)
    match name:
        case "shape":
            return Tuple(tuple([number(extent) for extent in view.extents]))
        case "size" if not rank:
            return number(_ONE)
        case "size":
            return number(reduce(lambda a, b: frame.binary(Op.MULTIPLY, a, b, wraps=False), view.extents))
        case "ndim":
            return Plain(build.literal(rank, frame.index_type), rank)
        case "dtype":
            return Static(array.type.element)
        case "itemsize":
            return number(item_size)
        case "nbytes":
            return Plain(product([*map(wide, view.extents), item_size]))
        case "strides":
            frame.inference.function.reads_strides = True
            step = build.literal(layout.layout_of(view.stored).size, INT64)
            return Tuple(tuple([Plain(product([stride, step])) for stride in view.strides]))
        case "T":
            return array if rank == 1 else replace(view, extents=view.extents[::-1], strides=view.strides[::-1])
        case "ctypes" if isinstance(array, Array):
            frame.inference.function.reads_strides = True
            return Fleeting("ctypes", (array,))
        case "flat":
            return reshape(frame, array, [])
        case "real" if isinstance(array.type.element, Scalar):
            return array
    element = array.type.element
    has_field = isinstance(element, StructType) and any(member.name == name for member in element.fields)
    return _column(frame, array, name) if has_field else None


def address(frame: Frame, array: Array) -> Plain:
    [whole] = array.leaves()
    return Plain(build.convert(ir.DataPointer(PointerType(array.type.element), whole, span=frame.span), UINT64))


def element_type(frame: Frame, dtype: Value) -> Type:
    named = dtype.value if isinstance(dtype, Static) else None
    element = TYPES.get(f"numpy.{named}") if isinstance(named, str) else as_type(named)
    if not isinstance(element, Scalar | StructType):
        raise frame.wrong_type("the dtype must be a type of Numba or NumPy, such as float32")
    return element


def reinterpret(frame: Frame, array: Array | Strided, dtype: Value) -> Value:
    """Returns a view of the array's bytes as another type. The last axis changes its length to suit."""
    element = element_type(frame, dtype)
    if element == array.type.element:
        return array
    if not isinstance(array, Array):
        raise frame.unsupported("a view with gaps cannot change its type", "change the type first, and then slice it")
    [whole] = frame.reusable(array, "view").leaves()
    *outer, last = Array(whole := frame.once(whole, "view")).extents
    old_size, new_size = [layout.layout_of(type).size for type in (array.type.element, element)]
    common = math.gcd(old_size, new_size)
    length = counting(Op.MULTIPLY, wide(last), build.literal(old_size // common, INT64))
    if new_size != common:
        parts = build.literal(new_size // common, INT64)
        fits = frame.binary(Op.EQUAL, frame.binary(Op.REMAINDER, length, parts), _ZERO)
        message = f"the array's last axis must hold a whole number of {type_name(element)}"
        frame.evaluate(ir.Assert(VOID, fits, message, is_fault=True, span=frame.span))
        length = frame.binary(Op.DIVIDE, length, parts)
    address = build.convert(ir.DataPointer(PointerType(array.type.element), whole), PointerType(element))
    type = ArrayType(element, array.type.rank)
    return Array(ir.View(type, address, build.literal(0), (*outer, narrow(length)), span=frame.span))


def reshape(frame: Frame, array: Array | Strided, shape: Sequence[Value]) -> Array:
    """Returns a view of the array with another shape. An empty `shape` flattens it."""
    if not isinstance(array, Array):
        raise frame.unsupported("a view with gaps cannot be reshaped", "index the array that it came from")
    array = frame.reusable(array, "view")
    given = [frame.once(integer(frame, extent, "an extent"), "extent") for extent in shape]
    size = product([wide(extent) for extent in array.extents])
    if [constant_value(extent) for extent in given].count(-1) > 1:
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, "only one extent can be -1")
    is_settled = any(constant_value(extent) == -1 for extent in given)

    def length(axis: int, extent: ir.Expr) -> ir.Expr:
        """An extent of -1 takes what the others leave, even if only the launch shows that it is -1."""
        if (known := constant_value(extent)) != -1 and (known is not None or is_settled):
            return extent
        others = given[:axis] + given[axis + 1 :]
        rest = frame.intrinsic("floor_div", size, product(others)) if others else size
        return rest if known else frame.select(frame.binary(Op.LESS, extent, _ZERO), rest, extent)

    extents = tuple([narrow(length(*pair)) for pair in enumerate(given)] or [narrow(size)])
    type = ArrayType(array.type.element, len(extents))
    return Array(ir.View(type, array.whole, array.strided().offset, extents, span=frame.span))


def flattened(frame: Frame, array: Array | Strided) -> Array | Strided:
    """The same elements along one axis, unless there are gaps between them."""
    if isinstance(array, Array):
        return array if array.type.rank == 1 else reshape(frame, array, [])
    return array if array.extents else replace(array, extents=(build.literal(1),), strides=(_ONE,))
