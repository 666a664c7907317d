"""Compiles expressions, and statements that do not jump, into closures.

    a + 1   ->   lambda frame, lanes: add(frame, lanes, read_a(frame, lanes), one(frame, lanes))

Types and operators are looked at once, here, so that running a closure does little besides calling NumPy.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from translator.interpreter import effects
from translator.interpreter.arithmetic import conversion, operation
from translator.interpreter.memory import Location, shape_of
from translator.interpreter.places import MemoryPlace, check_alignment, check_view
from translator.interpreter.state import Closure, Frame
from translator.interpreter.storage import Storage
from translator.ir import fold, layout
from translator.ir import nodes as ir
from translator.ir.source import NOWHERE, Span
from translator.ir.symbols import Function, Global
from translator.ir.types import VOID, ArrayType, PointerType, Scalar, StructType, Type
from translator.ir.walk import walk

from .values import Lanes, Leaf, Value, field_offset, is_compound, leaf_range, leaves_of, slots_of, zero_of

if TYPE_CHECKING:
    from translator.interpreter.flow import Routine

_CALL_COST = 10
_WORKING = (ir.Element, ir.Deref, ir.Call, ir.Intrinsic, ir.Binary, ir.Assign, ir.Update)


def _constant(value: Value) -> Closure:
    return lambda frame, lanes: value


def _pointee(type: Type) -> Type:
    assert isinstance(type, ArrayType | PointerType)
    return type.element if isinstance(type, ArrayType) else type.target


def _item_size(type: Type) -> int:
    return 1 if _pointee(type) is VOID else layout.layout_of(_pointee(type)).size


class Compiler(Storage):
    """Compiles the expressions of one function. `routine` returns the compiled form of a function that it calls."""

    def __init__(
        self, function: Function, constants: dict[Global, Value], routine: Callable[[Function], Routine]
    ) -> None:
        super().__init__(function, constants)
        self._routine = routine
        self.possible_unlocks = 0
        """The number of atomics and calls compiled so far. Any of them may release a lock."""
        self.arms: list[Span] = []

    def simple_statement(self, node: ir.Stmt) -> Closure | None:
        if isinstance(node, ir.Evaluate):
            return self.effect(node.expression)
        if not isinstance(node, ir.Declare) or node.value is None:
            return None
        place = self.binding(node.variable)
        if isinstance(node.value, ir.Allocate):
            value = self._allocate(node.value, node.variable.name)
        else:
            value = self.address(node.value) if node.variable.by_reference else self.expression(node.value)
        return lambda frame, lanes: place.write(frame, lanes, place.locate(frame, lanes), value(frame, lanes))

    def effect(self, node: ir.Expr) -> Closure:
        """Compiles an expression whose value is not used."""
        return effects.intrinsic(self, node, is_used=False) if isinstance(node, ir.Intrinsic) else self.expression(node)

    def expressions(self, nodes: tuple[ir.Expr, ...]) -> list[Closure]:
        return [self.expression(node) for node in nodes]

    def expression(self, node: ir.Expr) -> Closure:
        self.cost += 1
        match node:
            case ir.Literal() | ir.ConstantName():
                return _constant(slots_of(node.type)[0].dtype.type(fold.constant_value(node)))
            case ir.Binary():
                return self._binary(node)
            case ir.GlobalName() if isinstance(node.type, ArrayType):
                return lambda frame, lanes: self._constants[node.symbol]
            case ir.Name() | ir.GlobalName() | ir.Element() | ir.Deref():
                return self.place(node).reader()
            case ir.Member():
                return self._member(node)
            case ir.Zero():
                return _constant(zero_of(node.type))
            case ir.Position():
                return lambda frame, lanes: lanes.of(frame.batch.position(node.register, node.axis))
            case ir.Unary():
                return self._unary(node)
            case ir.Convert():
                return self._convert(node)
            case ir.Select():
                arms = self._arm(node, node.if_true), self._arm(node, node.if_false)
                return _choice(self.expression(node.condition), *arms)
            case ir.Assign():
                return self._assign(node)
            case ir.Update():
                return self._update(node)
            case ir.Sequence():
                return self._sequence(node)
            case ir.Call():
                return self._call(node)
            case ir.MakeStruct():
                return self._make_struct(node)
            case ir.Allocate():
                return self._allocate(node, "the shared array" if node.space is ir.Space.SHARED else "the local array")
            case ir.DynamicShared():
                return _dynamic_shared(_item_size(node.type))
            case ir.Extent() | ir.DataPointer():
                array, leaf = self.expression(node.array), node.axis + 1 if isinstance(node, ir.Extent) else 0
                return lambda frame, lanes: array(frame, lanes)[leaf]
            case ir.View():
                return self._view(node)
            case ir.AddressOf():
                return self.address(node.place)
            case ir.PointerOffset():
                pointer, count, size = self.expression(node.pointer), self.expression(node.count), _item_size(node.type)
                return lambda frame, lanes: pointer(frame, lanes) + count(frame, lanes).astype(np.int64) * size
        return effects.compile_effect(self, node)

    def _arm(self, select: ir.Select, arm: ir.Expr) -> Closure:
        """An arm that the author wrote, and that does more than name a value, is noted when it is reached."""
        value, span = self.expression(arm), arm.span
        if span is NOWHERE or span == select.span or not any(isinstance(part, _WORKING) for part in walk(arm)):
            return value
        self.arms.append(span)

        def run(frame: Frame, lanes: Lanes) -> Value:
            frame.batch.trace.reached.add(span)
            return value(frame, lanes)

        return run

    def _member(self, node: ir.Member) -> Closure:
        if node.field.inline_length is not None:
            struct, length = self.address(node.struct), np.int32(node.field.inline_length)
            offset = field_offset(node.struct.type, node.field)
            return lambda frame, lanes: (struct(frame, lanes) + offset, length)
        if ir.is_place(node):
            return self.place(node).reader()
        whole, leaves = self.expression(node.struct), leaf_range(node.struct.type, node.field)
        part = leaves if is_compound(node.type) else leaves.start
        return lambda frame, lanes: whole(frame, lanes)[part]

    def _make_struct(self, node: ir.MakeStruct) -> Closure:
        assert isinstance(node.type, StructType)
        zeros = zero_of(node.type)
        parts = [
            self.expression(value) if member.inline_length is None else _constant(zeros[leaf_range(node.type, member)])
            for member, value in zip(node.type.fields, node.values, strict=True)
        ]
        return lambda frame, lanes: tuple([leaf for part in parts for leaf in leaves_of(part(frame, lanes))])

    def _unary(self, node: ir.Unary) -> Closure:
        operand, type = self.expression(node.operand), node.type
        if node.op is not ir.UnaryOp.NEGATE:
            return lambda frame, lanes: ~operand(frame, lanes)
        if isinstance(type, Scalar) and type.is_float:
            return lambda frame, lanes: operator.neg(operand(frame, lanes))
        subtract, zero = operation(ir.Op.SUBTRACT, type, node.wraps, self.span(node)), zero_of(type)
        return lambda frame, lanes: subtract(frame, lanes, zero, operand(frame, lanes))

    def _binary(self, node: ir.Binary) -> Closure:
        left, right = self.expression(node.left), self.expression(node.right)
        if node.op is ir.Op.AND_THEN:
            return _choice(left, right, _constant(np.False_))
        if node.op is ir.Op.OR_ELSE:
            return _choice(left, _constant(np.True_), right)
        apply = operation(node.op, node.left.type, node.wraps, self.span(node))
        return lambda frame, lanes: apply(frame, lanes, left(frame, lanes), right(frame, lanes))

    def _convert(self, node: ir.Convert) -> Closure:
        operand = self.expression(node.operand)
        if is_compound(node.type) or node.type is VOID:
            return operand
        convert = conversion(node.operand.type, node.type, node.wraps, self.span(node))
        return lambda frame, lanes: convert(frame, lanes, operand(frame, lanes))

    def _assign(self, node: ir.Assign) -> Closure:
        place = self.place(node.target)
        if isinstance(node.value, ir.Allocate) and isinstance(node.target, ir.Name):
            value = self._allocate(node.value, node.target.variable.name)
        else:
            value = self.expression(node.value)

        def assign(frame: Frame, lanes: Lanes) -> Value:
            where = place.locate(frame, lanes)
            result = value(frame, lanes)
            place.write(frame, lanes, where, result)
            return result

        return assign

    def _update(self, node: ir.Update) -> Closure:
        place, value, span = self.place(node.target), self.expression(node.value), self.span(node)
        widen = conversion(node.target.type, node.operation_type, True, span)
        apply = operation(node.op, node.operation_type, node.wraps, span)
        narrow = conversion(node.operation_type, node.target.type, True, span)
        yields_old = node.spelling is ir.Spelling.POSTFIX

        def update(frame: Frame, lanes: Lanes) -> Leaf:
            where = place.locate(frame, lanes)
            old = place.read(frame, lanes, where)
            new = narrow(frame, lanes, apply(frame, lanes, widen(frame, lanes, old), value(frame, lanes)))
            place.write(frame, lanes, where, new)
            return old if yields_old else new

        return update

    def _sequence(self, node: ir.Sequence) -> Closure:
        steps = [code for step in node.steps if (code := self.simple_statement(step))]
        value = self.expression(node.value)

        def run(frame: Frame, lanes: Lanes) -> Value:
            for step in steps:
                step(frame, lanes)
            return value(frame, lanes)

        return run

    def _call(self, node: ir.Call) -> Closure:
        span, function = self.span(node), node.function
        if function.body is None:
            return effects.refusal(f"{function.name} is hand-written CUDA", span)
        self.cost += _CALL_COST
        self.possible_unlocks += 1
        arguments = [
            self.address(argument) if parameter.by_reference else self.expression(argument)
            for parameter, argument in zip(function.parameters, node.arguments, strict=True)
        ]

        def call(frame: Frame, lanes: Lanes) -> Value:
            values = [argument(frame, lanes) for argument in arguments]
            return self._routine(function).run(frame.batch, lanes, values, frame, frame.own(span))

        return call

    def _allocate(self, node: ir.Allocate, name: str) -> Closure:
        element, extents = _pointee(node.type), [int(fold.constant_value(extent) or 0) for extent in node.extents]
        shape, owner = shape_of(name, element, extents), object()
        extent_leaves = [np.int32(extent) for extent in extents]
        values = self.expressions(node.values)
        item = MemoryPlace(element, _constant(None), self.span(node))
        is_local = node.space is ir.Space.LOCAL

        def allocate(frame: Frame, lanes: Lanes) -> Value:
            memory = frame.batch.memory
            items = [value(frame, lanes) for value in values]
            address = memory.allocate(frame.batch, (owner, is_local and frame.depth), node.space, shape)
            if is_local:
                memory.clear_local(address, lanes)
            for number, value in enumerate(items):
                item.write(frame, lanes, Location(address, np.int64(number * shape.item_size)), value)
            return (address, *extent_leaves) if extents else address

        return allocate

    def _view(self, node: ir.View) -> Closure:
        base, offset, extents = self.expression(node.base), self.expression(node.offset), self.expressions(node.extents)
        size, span, is_of_array = _item_size(node.type), self.span(node), isinstance(node.base.type, ArrayType)

        is_reinterpreted = isinstance(node.base, ir.Convert) and isinstance(node.base.operand, ir.DataPointer)

        def view(frame: Frame, lanes: Lanes) -> Value:
            whole, start = base(frame, lanes), offset(frame, lanes).astype(np.int64)
            lengths = [extent(frame, lanes) for extent in extents]
            if is_of_array:
                check_view(frame, lanes, span, whole, start, lengths)
            elif is_reinterpreted:
                check_alignment(frame, lanes, span, whole, _pointee(node.type))
            return (leaves_of(whole)[0] + start * size, *lengths)

        return view


def _dynamic_shared(item_size: int) -> Closure:
    def array(frame: Frame, lanes: Lanes) -> Value:
        batch = frame.batch
        return batch.memory.dynamic_shared(batch), np.int32(batch.launch.shared_bytes // item_size)

    return array


def _choice(condition: Closure, if_true: Closure, if_false: Closure) -> Closure:
    def choose(frame: Frame, lanes: Lanes) -> Value:
        flags = condition(frame, lanes)
        count = lanes.count(flags)
        if count in (0, lanes.size):
            return (if_true if count else if_false)(frame, lanes)
        yes, no = flags.nonzero()[0], (~flags).nonzero()[0]
        first, second = if_true(frame, lanes.subset(yes)), if_false(frame, lanes.subset(no))
        if first is None:
            return None
        merged = [_merge(lanes, yes, a, no, b) for a, b in zip(leaves_of(first), leaves_of(second), strict=True)]
        return tuple(merged) if type(first) is tuple else merged[0]

    return choose


def _merge(lanes: Lanes, yes: Any, first: Leaf, no: Any, second: Leaf) -> Leaf:
    leaf = np.empty(lanes.size, first.dtype)
    leaf[yes], leaf[no] = first, second
    return leaf
