"""Lowers assignments to names, elements, fields, slices and tuples of these.

a, b = b, a + b   ->   next_b = a + b; a = b; b = next_b;
"""

from translator.frontend.python.lowering import arithmetic, arrays, closures, conversions
from translator.frontend.python.lowering.builder import Purity
from translator.frontend.python.lowering.builtins.standard import fill
from translator.frontend.python.lowering.expressions import lower, lower_all, settled
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Array, Plain, Record, Static, Strided, Tuple, Value
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.types import type_name
from translator.ir import build, walk
from translator.ir import nodes as ir
from translator.ir.types import Scalar, StructType
from translator.support.codes.python import PythonCode


def assign(frame: Frame, targets: list[py.Expression], value: Value) -> None:
    """Assigns to each target, first saving any part of the value that an earlier target would change."""
    closures.check_not_kept(frame, value)
    if len(targets) > 1:
        value = frame.reusable(value)
    pairs = [pair for target in targets for pair in _unpacked(frame, target, value)]
    changed: set[str] = set()
    has_stored = False

    def is_at_risk(part: ir.Expr) -> bool:
        return frame.reads_any(part, changed) or (has_stored and frame.purities.of(part) > Purity.STABLE)

    for index, (target, item) in enumerate(pairs):
        name = f"next_{target.name}" if isinstance(target, py.Name) else "value"
        pairs[index] = target, frame.saved(item, is_at_risk, name)
        changed.update(py.names_in(target))
        has_stored |= not isinstance(target, py.Name)
    for target, item in pairs:
        frame.span = target.span
        if isinstance(target, py.Name):
            frame.bind(target.name, item)
        else:
            _assign_place(frame, target, item)


def _unpacked(frame: Frame, target: py.Expression, value: Value) -> list[tuple[py.Expression, Value]]:
    if not isinstance(target, py.Tuple):
        return [(target, value)]
    if isinstance(value, Array | Strided):
        row = frame.reusable(value, "row")
        indices = [Plain(build.literal(at)) for at in range(len(target.items))]
        value = Tuple(tuple([arrays.subscript(frame, row, index) for index in indices]))
    if not isinstance(value, Tuple) or len(value.items) != len(target.items):
        message = f"cannot unpack {type_name(value.type)} into {len(target.items)} targets"
        raise PythonCode.WRONG_TYPE.refusal(target.span, message)
    return [pair for parts in zip(target.items, value.items, strict=True) for pair in _unpacked(frame, *parts)]


def _assign_place(frame: Frame, target: py.Expression, value: Value) -> None:
    """Stores to memory. Python evaluates the value before the target and the IR does not, so it may be saved first."""
    with frame.apart() as steps:
        place = _locate(frame, target)
    located = walk.children(place.expr) if isinstance(place, Plain) else place.leaves()
    locating = max([frame.purities.of(node) for node in (*steps, *located)], default=Purity.STABLE)
    value = frame.saved(value, lambda part: frame.purities.of(part) + locating > Purity.ACTS)
    frame.statements += steps
    if isinstance(place, Array) and isinstance(value, Array) and _is_whole_field(target):
        if place.type != value.type:
            raise frame.wrong_type(f"cannot assign {type_name(value.type)} to a field of {type_name(place.type)}")
        frame.compiler.call_library(frame, "arrays", "copy", [place, value])
    else:
        _store(frame, place, value)


def _is_whole_field(target: py.Expression) -> bool:
    index = target.index if isinstance(target, py.Subscript) else None
    return isinstance(target, py.Attribute) or (isinstance(index, py.Literal) and isinstance(index.value, str))


def _locate(frame: Frame, target: py.Expression) -> Value:
    """The place, the record or the view that a target stands for."""
    if isinstance(target, py.Subscript):
        owner, index = lower_all(frame, [target.owner, target.index], target)
        if not isinstance(owner, Tuple):
            return arrays.subscript(frame, owner, index)
    else:
        assert isinstance(target, py.Attribute)
        (owner,) = lower_all(frame, [target.owner], target)
        if isinstance(owner, Record):
            return arrays.record_field(frame, owner, target.name)
    raise frame.wrong_type(f"{type_name(owner.type)} cannot be changed in place", "make a new one")


def _store(frame: Frame, place: Value, value: Value) -> None:
    if isinstance(place, Array | Strided):
        _fill(frame, place, value)
        return
    assert isinstance(place, Plain | Record)
    if isinstance(place, Record) and isinstance(value, Static) and isinstance(value.value, str | bytes):
        _store_text(frame, place, value.value)
        return
    stored = conversions.convert(frame, value, place.type)
    assert isinstance(stored, Plain | Record)
    target, source = [side.expr if isinstance(side, Plain) else side.place for side in (place, stored)]
    frame.statements.append(build.assign(target, source, frame.span))


def _store_text(frame: Frame, place: Record, text: str | bytes) -> None:
    """As in NumPy, a string that is too long is cut."""
    type = place.type
    assert isinstance(type, StructType)
    if not type.text_dtype.startswith("|S" if isinstance(text, bytes) else "<U"):
        raise frame.wrong_type(f"cannot convert {text!r} to {type_name(type)}")
    [member] = type.fields
    codes = list(text if isinstance(text, bytes) else map(ord, text))[: member.inline_length]
    cells = arrays.record_field(frame, frame.reusable(place, "text"), member.name)
    _store(frame, cells, Plain(build.literal(0)))
    _store(frame, cells, Tuple(tuple([Plain(build.literal(code)) for code in codes])))


def _fill(frame: Frame, view: Array | Strided, value: Value) -> None:
    if isinstance(value, Tuple) and view.type.rank == 1:
        view = frame.reusable(view, "row")
        value = frame.saved(value, lambda part: frame.purities.of(part) > Purity.STABLE)
        for at, item in enumerate(value.items):
            _store(frame, arrays.subscript(frame, view, Plain(build.literal(at))), item)
    elif isinstance(value, Plain):
        fill(frame, view, value)
    else:
        message = f"cannot assign {type_name(value.type)} to a part of an array"
        raise frame.unsupported(message, "copy the elements in a loop")


def update(frame: Frame, node: py.Update) -> None:
    """`target += value` reads the target before it evaluates the value."""
    if isinstance(node.target, py.Name):
        old, operand = lower_all(frame, [node.target, node.value], node)
        frame.bind(node.target.name, settled(frame, node, arithmetic.binary(frame, node.operator, old, operand)))
        return
    located = _locate(frame, node.target)
    place = Plain(_fixed(frame, located.expr)) if isinstance(located, Plain) else located
    old, operand = frame.in_order([lambda: place, lambda: lower(frame, node.value)])
    frame.span = node.span
    _store(frame, place, settled(frame, node, arithmetic.binary(frame, node.operator, old, operand)))


def _fixed(frame: Frame, place: ir.Expr) -> ir.Expr:
    """Saves a place's indices in temporaries where needed, so that reading and writing it reach the same element."""

    def fix(part: ir.Expr) -> ir.Expr:
        if ir.is_place(part) and not isinstance(part.type, Scalar):
            return _fixed(frame, part)
        return frame.temporary(part, "index") if frame.purities.of(part) > Purity.STABLE else part

    return walk.map_children(place, fix)
