"""Runs IR at translation time, to work out the initial value of a static field.

static readonly int[] Squares = MakeSquares(4);      ->      0, 1, 4, 9
"""

import math
from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

from translator.ir import fold
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Data, Function, Variable
from translator.ir.types import ArrayType, Scalar, StructType, Type, stored_type

_MAX_STEPS = 2_000_000
_MAX_CALL_DEPTH = 200


class NotStatic(Exception):
    """The value depends on something that only a running program has, or takes too long."""


class Elements:
    """An array's storage, shared by all references to it."""

    def __init__(self, shape: tuple[int, ...], items: list[Any], *, is_table: bool = False) -> None:
        self.is_table = is_table
        """The array belongs to another field whose value is settled, so it cannot be written."""
        self.shape = shape
        self.items = items

    def __deepcopy__(self, memo: object) -> Self:
        return self


class _Jump(Exception):
    def __init__(self, statement: ir.Stmt, value: Any = None) -> None:
        self.statement = statement
        self.value = value


def frozen(value: Any) -> Data:
    if isinstance(value, Elements):
        raise NotStatic
    return tuple([frozen(part) for part in value]) if isinstance(value, list) else value


def _thawed(data: Data) -> Any:
    return [_thawed(part) for part in data] if isinstance(data, tuple) else data


def _zero(type: Type) -> Any:
    if isinstance(type, Scalar):
        return fold.convert(0, type)
    if not isinstance(type, StructType):
        raise NotStatic
    return [
        [_zero(stored_type(field)) for _ in range(field.inline_length)] if field.inline_length else _zero(field.type)
        for field in type.fields
    ]


class Evaluator:
    """An interpreter in which a number is a Python number, a struct is a list, and a place is a list and an index."""

    def __init__(self, body_of: Callable[[Function], ir.Block | None]) -> None:
        self._body_of = body_of
        self._frames: list[dict[Variable, tuple[list[Any], int]]] = [{}]
        self._steps = 0

    def value(self, node: ir.Expr) -> Any:
        self._spend(1)
        match node:
            case ir.Literal() | ir.ConstantName():
                return fold.constant_value(node)
            case ir.Zero():
                return _zero(node.type)
            case ir.MakeStruct(StructType() as struct, values):
                pairs = zip(struct.fields, values, _zero(struct), strict=True)
                return [zeros if field.inline_length else self.value(value) for field, value, zeros in pairs]
            case ir.GlobalName(_, symbol) if symbol.values and symbol.shape is not None and not symbol.host_writable:
                items = [_thawed(item) for item in symbol.values]
                return Elements(symbol.shape, items, is_table=True) if symbol.shape else items[0]
            case ir.Name() | ir.Element() | ir.Member():
                holder, index = self._place(node, is_read=True)
                return deepcopy(holder[index])
            case ir.Allocate(ArrayType(element), ir.Space.LOCAL, extents, values):
                shape = tuple([self.value(extent) for extent in extents])
                self._spend(0 if values else math.prod(shape))
                items = [self.value(value) for value in values] or [_zero(element) for _ in range(math.prod(shape))]
                return Elements(shape, items)
            case ir.Extent():
                return self._array(node.array).shape[node.axis]
            case ir.Convert(type, operand):
                return fold.convert(self.value(operand), type) if isinstance(type, Scalar) else self.value(operand)
            case ir.Unary(Scalar() as type, op, operand):
                return fold.convert(fold.exact_unary(op, self.value(operand), type), type)
            case ir.Binary(_, op, left, right) if op in ir.SHORT_CIRCUITS:
                return self.value(right) if self.value(left) == (op is ir.Op.AND_THEN) else op is ir.Op.OR_ELSE
            case ir.Binary(Scalar() as type, op, ir.Expr(Scalar() as operands) as left, right):
                return fold.convert(_operate(op, self.value(left), self.value(right), operands), type)
            case ir.Select():
                return self.value(node.if_true if self.value(node.condition) else node.if_false)
            case ir.Assign():
                holder, index = self._place(node.target)
                holder[index] = self.value(node.value)
                return deepcopy(holder[index])
            case ir.Update(Scalar() as type, target, op, value, operands):
                holder, index = self._place(target)
                old = holder[index]
                exact = _operate(op, fold.convert(old, operands), self.value(value), operands)
                holder[index] = fold.convert(fold.convert(exact, operands), type)
                return old if node.spelling is ir.Spelling.POSTFIX else holder[index]
            case ir.Sequence():
                self._run(node.steps)
                return self.value(node.value)
            case ir.Call():
                return self._call(node)
            case ir.Intrinsic() if node.builtin.effect is Effect.PURE:
                return self._intrinsic(node)
            case ir.Assert() if self.value(node.condition):
                return None
        raise NotStatic

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS or len(self._frames) > _MAX_CALL_DEPTH:
            raise NotStatic

    def _array(self, node: ir.Expr) -> Elements:
        array = self.value(node)
        if not isinstance(array, Elements):
            raise NotStatic
        return array

    def _place(self, node: ir.Expr, *, is_read: bool = False) -> tuple[list[Any], int]:
        match node:
            case ir.Name():
                return self._frames[-1][node.variable]
            case ir.Member(_, ir.Expr(StructType() as type) as struct, field):
                holder, index = self._place(struct, is_read=is_read)
                return holder[index], type.fields.index(field)
            case ir.Element():
                array, flat = self._array(node.array), 0
                if array.is_table and not is_read:
                    raise NotStatic
                for extent, position in zip(array.shape, [self.value(index) for index in node.indices], strict=True):
                    if not 0 <= position < extent:
                        raise NotStatic
                    flat = flat * extent + position
                return array.items, flat
        return [self.value(node)], 0

    def _bind(self, variable: Variable, value: ir.Expr | None) -> tuple[list[Any], int]:
        if value is None:
            return [_zero(variable.type) if isinstance(variable.type, StructType) else None], 0
        return self._place(value) if variable.by_reference else ([self.value(value)], 0)

    def _call(self, call: ir.Call) -> Any:
        body = self._body_of(call.function)
        if body is None:
            raise NotStatic
        pairs = zip(call.function.parameters, call.arguments, strict=True)
        self._frames.append({parameter: self._bind(parameter, argument) for parameter, argument in pairs})
        try:
            self._run(body.statements)
        except _Jump as jump:
            return jump.value
        finally:
            self._frames.pop()

    def _intrinsic(self, call: ir.Intrinsic) -> Any:
        import numpy  # Only the rare initialiser that calls a maths function pays for the import.

        assert call.builtin.evaluate and isinstance(call.type, Scalar)
        operands = [numpy.array([self.value(item)], getattr(item.type, "dtype", None)) for item in call.arguments]
        with numpy.errstate(all="ignore"):
            return numpy.asarray(call.builtin.evaluate(numpy, *operands)).astype(call.type.dtype).item()

    def _run(self, statements: tuple[ir.Stmt, ...]) -> None:
        for statement in statements:
            match statement:
                case ir.Block():
                    self._run(statement.statements)
                case ir.Declare():
                    self._frames[-1][statement.variable] = self._bind(statement.variable, statement.value)
                case ir.Evaluate():
                    self.value(statement.expression)
                case ir.If():
                    taken = statement.then if self.value(statement.condition) else statement.otherwise
                    self._run(taken.statements if taken else ())
                case ir.While():
                    self._loop(statement.condition, statement.body, ())
                case ir.For():
                    self._run(statement.setup)
                    self._loop(statement.condition, statement.body, statement.steps)
                case ir.Return():
                    raise _Jump(statement, self.value(statement.value) if statement.value else None)
                case ir.Break() | ir.Continue():
                    raise _Jump(statement)
                case ir.DoWhile() | ir.Switch() | ir.Goto() | ir.Trap():
                    raise NotStatic

    def _loop(self, condition: ir.Expr | None, body: ir.Block, steps: tuple[ir.Expr, ...]) -> None:
        while condition is None or self.value(condition):
            self._spend(1)
            try:
                self._run(body.statements)
            except _Jump as jump:
                if isinstance(jump.statement, ir.Return):
                    raise
                if isinstance(jump.statement, ir.Break):
                    return
            for step in steps:
                self.value(step)


def _operate(op: ir.Op, left: Any, right: Any, type: Scalar) -> Any:
    try:
        return fold.exact_binary(op, left, right, type)
    except ZeroDivisionError:
        raise NotStatic from None
