"""Rewrites the expressions of one function, once `narrowing.py` has chosen which variables become 32-bit.

(long long)i + 1LL < (long long)n      ->      i + 1 < n, if the range of i leaves room for the sum
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from translator.analysis.intervals import NEGATED, Interval, satisfying
from translator.analysis.ranges import Ranges
from translator.analysis.row_ranges import SHIFT_ROWS
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.nodes import Op, UnaryOp
from translator.ir.symbols import Function, Variable
from translator.ir.types import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, EnumType, Scalar, Type
from translator.ir.walk import map_children, walk

N = TypeVar("N", bound=ir.Node)

_KEEP_LOW_BITS = ir.OVERFLOWING | {Op.AND, Op.OR, Op.XOR}
_DIVISIONS = {"floor_div": Op.DIVIDE, "floor_mod": Op.REMAINDER}
_EXACT_IN_A_DOUBLE = Interval(-(1 << 53), 1 << 53)


def is_plain_integer(type: Type) -> bool:
    """Whether the type is an integer that may be narrowed, which an enum may not."""
    return isinstance(type, Scalar) and type.is_integer and not isinstance(type, EnumType)


def is_wide(type: Type) -> bool:
    return type is INT64 or type is UINT64


def decided(condition: ir.Expr, ranges: Ranges) -> bool | None:
    """The value of a comparison of integers, if their ranges leave only one."""
    if not isinstance(condition, ir.Binary) or condition.op not in NEGATED or not is_plain_integer(condition.left.type):
        return None
    left, right = ranges.of(condition.left), ranges.of(condition.right)
    may_hold, may_fail = [satisfying(op, left, right) is not None for op in (condition.op, NEGATED[condition.op])]
    return may_hold if may_hold != may_fail and _can_be_dropped(condition) else None


def _can_be_dropped(expression: ir.Expr) -> bool:
    return not any(
        isinstance(node, ir.Call | ir.Sequence | ir.Assign | ir.Update)
        or (isinstance(node, ir.Intrinsic) and node.builtin.effect is not Effect.PURE)
        for node in walk(expression)
    )


def _as(value: ir.Expr, type: Type) -> ir.Expr:
    """Converts a value to a type that it is known to fit."""
    converted = build.convert(value, type)
    is_new = converted is not value
    return replace(converted, wraps=False) if is_new and isinstance(converted, ir.Convert) else converted


class Narrower:
    """Rewrites a function whose parameters and result, like those of its callees, already have their new types.

    `variables` maps each variable that becomes int32 to its replacement. Those in `small` fit, but keep their type.
    """

    def __init__(
        self,
        function: Function,
        ranges: Ranges,
        variables: Mapping[Variable, Variable],
        small: Collection[Variable] = (),
    ) -> None:
        self._function, self._ranges, self._variables, self._small = function, ranges, variables, small

    def rewrite(self, node: N) -> N:
        """Narrows the inside of a node. An expression keeps its own type."""
        match node:
            case ir.Expr() if is_plain_integer(node.type):
                new: ir.Node = _as(self._narrow(node), node.type)
            case ir.Evaluate(expression) if is_plain_integer(expression.type):
                new = replace(node, expression=self._narrow(expression))
            case ir.Declare(variable, value):
                variable = self._variables.get(variable, variable)
                new = replace(node, variable=variable, value=value and self._given(value, variable.type))
            case ir.Return(ir.Expr() as value):
                new = replace(node, value=self._given(value, self._function.result))
            case ir.For():
                steps = tuple(
                    [self._narrow(step) if is_plain_integer(step.type) else self.rewrite(step) for step in node.steps]
                )
                new = replace(map_children(replace(node, steps=()), self.rewrite), steps=steps)
            case ir.Binary() if node.op in ir.COMPARISONS:
                new = self._compare(node)
            case _:
                new = self._rebuild(node)
        return cast(N, new)

    def _given(self, value: ir.Expr, type: Type) -> ir.Expr:
        return _as(self._narrow(value), type) if is_plain_integer(value.type) else self.rewrite(value)

    def _rebuild(self, node: N) -> ir.Node:
        match node:
            case ir.Element():
                indices = tuple([self._narrow(index, fits=True) for index in node.indices])
                return replace(node, array=self.rewrite(node.array), indices=indices)
            case ir.View():
                extents = tuple([self.rewrite(extent) for extent in node.extents])
                return replace(
                    node, base=self.rewrite(node.base), offset=self._narrow(node.offset, fits=True), extents=extents
                )
            case ir.Call(_, callee, arguments):
                given = [
                    self._given(argument, taker.type)
                    for argument, taker in zip(arguments, callee.parameters, strict=True)
                ]
                return ir.Call(callee.result, callee, tuple(given), span=node.span)
            case ir.Convert(Scalar() as type, operand) if is_plain_integer(operand.type):
                return _converted(self._narrow(operand), type)
            case ir.Convert(Scalar() as type, ir.Select() as operand):
                return _converted(self.rewrite(operand), type)
        return map_children(node, self.rewrite)

    def _narrow(self, node: ir.Expr, *, fits: bool = False) -> ir.Expr:
        """The same integer, in 32 bits if possible. `fits` says that a value beyond int32 would be a fault anyway."""
        match node:
            case ir.Literal(type, value) if is_wide(type) and Interval(int(value), int(value)).fits(INT32):
                return build.convert(node, INT32)
            case ir.Name(_, variable) if variable in self._variables:
                return build.name(self._variables[variable], node.span)
            case ir.Name(_, variable) if variable in self._small:
                return _as(node, INT32)
            case ir.Convert(Scalar() as type, operand) if is_plain_integer(operand.type) or operand.type is BOOL:
                return self._convert(node, type, fits)
            case ir.Binary() | ir.Unary():
                return self._arithmetic(node, fits)
            case ir.Intrinsic() if node.builtin.effect is Effect.PURE and is_plain_integer(node.arguments[0].type):
                return self._builtin(node, fits)
            case ir.Select() if (holds := decided(node.condition, self._ranges)) is not None:
                return self._narrow(node.if_true if holds else node.if_false, fits=fits)
            case ir.Select():
                arms = self._operands([node.if_true, node.if_false], fits=fits)
                return ir.Select(arms[0].type, self.rewrite(node.condition), *arms, span=node.span)
            case ir.Assign():
                target = self._narrow(node.target)
                return ir.Assign(target.type, target, self._given(node.value, target.type), span=node.span)
            case ir.Update():
                return self._update(node)
            case ir.Sequence():
                steps, last = tuple([self.rewrite(step) for step in node.steps]), self._narrow(node.value, fits=fits)
                return ir.Sequence(last.type, steps, last, span=node.span)
        return cast(ir.Expr, self._rebuild(node))

    def _convert(self, node: ir.Convert, type: Scalar, fits: bool) -> ir.Expr:
        if node.operand.type is BOOL:
            return _as(self.rewrite(node.operand), INT32 if is_wide(type) else type)
        keeps_value = not node.wraps or self._ranges.of(node.operand).fits(type)
        operand = self._narrow(node.operand, fits=(fits and keeps_value) or (not node.wraps and type is INT32))
        assert isinstance(operand.type, Scalar)
        if not keeps_value:
            return _converted(operand, type)
        if is_wide(type) and not is_wide(operand.type):
            return operand if operand.type.bits == 32 else _as(operand, INT32)
        return _as(operand, type)

    def _common_type(self, old: Sequence[ir.Expr], new: Sequence[ir.Expr], result: Interval | None) -> Type:
        """The 32-bit type that holds the operands and the result, or else the type that they had."""
        if is_wide(old[0].type) and not any(is_wide(item.type) and not isinstance(item, ir.Literal) for item in new):
            ranges = [self._ranges.of(item) for item in old] + ([result] if result else [])
            has_unsigned = any(item.type is UINT32 for item in new)
            for type in (UINT32, INT32) if has_unsigned else (INT32,):
                if all(item.type is type or values.fits(type) for item, values in zip(new, ranges, strict=False)) and (
                    not result or result.fits(type)
                ):
                    return type
        return old[0].type

    def _operands(self, old: Sequence[ir.Expr], result: Interval | None = None, *, fits: bool = False) -> list[ir.Expr]:
        new = [self._narrow(item, fits=fits) for item in old]
        type = self._common_type(old, new, result)
        return [_as(item, type) for item in new]

    def _result(self, node: ir.Expr, fits: bool) -> Interval:
        result = self._ranges.exact(node).union(self._ranges.of(node))
        # Where a value beyond int32 would be a fault, as in an index, only the part within int32 matters.
        # That covers an unsigned difference that wraps, which is huge and so is no valid index.
        return (fits and result.intersection(Interval.of_type(INT32))) or result

    def _arithmetic(self, node: ir.Binary | ir.Unary, fits: bool) -> ir.Expr:
        fits &= node.type is INT64
        if isinstance(node, ir.Unary):
            (operand,) = self._operands([node.operand], self._result(node, fits))
            return replace(node, type=operand.type, operand=operand, wraps=node.wraps and operand.type is node.type)
        if node.op in ir.SHIFTS:
            return self._shift(node, node.op, node.left, node.right) or map_children(node, self.rewrite)
        if node.op is Op.REMAINDER and self._ranges.of(node.right).low < 0:
            return map_children(node, self.rewrite)  # The lowest int32 has no remainder by -1.
        lowest = min(self._ranges.of(node.left).low, self._ranges.of(node.right).low)
        parts_fit = (
            fits and lowest >= {Op.ADD: 0, Op.MULTIPLY: 1}.get(node.op, INT64.maximum) and not self._may_wrap(node)
        )
        is_bitwise = node.op in (Op.AND, Op.OR, Op.XOR)
        result_type = None if is_bitwise else self._result(node, fits)
        left, right = self._operands([node.left, node.right], result_type, fits=parts_fit)
        return replace(node, type=left.type, left=left, right=right, wraps=node.wraps and left.type is node.type)

    def _may_wrap(self, node: ir.Binary) -> bool:
        return node.wraps and not self._ranges.exact(node).fits(INT64)

    def _shift(self, node: ir.Expr, op: Op, value: ir.Expr, count: ir.Expr) -> ir.Expr | None:
        """A plain shift, if the count is known to be within the width."""
        counts = self._ranges.of(count)
        assert isinstance(node.type, Scalar)
        if counts.low < 0 or counts.high >= node.type.bits:
            return None
        (shifted,) = self._operands([value], self._ranges.of(node)) if counts.high < 32 else [self.rewrite(value)]
        return build.binary(op, shifted, self.rewrite(count), wraps=False, span=node.span)

    def _builtin(self, node: ir.Intrinsic, fits: bool) -> ir.Expr:
        name, arguments = node.builtin.name, node.arguments
        first, last = self._ranges.of(arguments[0]), self._ranges.of(arguments[-1])
        assert isinstance(node.type, Scalar)
        if name in SHIFT_ROWS and (shift := self._shift(node, SHIFT_ROWS[name], *arguments)):
            return shift
        if name in ("min", "max") and (first.high <= last.low or last.high <= first.low):
            kept, dropped = arguments if (first.high <= last.low) == (name == "min") else arguments[::-1]
            if _can_be_dropped(dropped):
                return self._narrow(kept, fits=fits)
        if name in ("wrap_index", "wrapping_abs") and first.low >= 0:
            return self._narrow(arguments[0], fits=fits)
        if name not in ("wrap_index", "wrapping_abs", "min", "max", *_DIVISIONS):
            return map_children(node, self.rewrite)
        result = None if name == "wrap_index" else self._ranges.of(node)
        operands = self._operands(arguments, result, fits=fits and name == "wrap_index")
        if name == "wrap_index" and first.high < 0:
            index, length = operands
            if isinstance(index, ir.Literal) and first.low > INT32.minimum:
                distance = replace(index, value=-index.value)
                return build.binary(Op.SUBTRACT, length, distance, wraps=False, span=node.span)
            return build.binary(Op.ADD, length, index, wraps=False, span=node.span)
        if name in _DIVISIONS and first.low >= 0 and last.low > 0:
            return build.binary(_DIVISIONS[name], *operands, span=node.span)
        if name in ("wrap_index", "wrapping_abs") and operands[0].type is UINT32:
            return operands[0]
        if name == "wrapping_abs" and first.low > node.type.minimum:
            name = "abs"
        return build.intrinsic(name, *operands, span=node.span)

    def _update(self, node: ir.Update) -> ir.Expr:
        target = self._narrow(node.target)
        update = replace(node, type=target.type, target=target)
        if not is_wide(node.operation_type) or node.op in ir.SHIFTS:
            return replace(update, value=self.rewrite(node.value))
        value = self._narrow(node.value)
        if target.type is value.type is INT32 and self._ranges.exact(node).fits(INT32):
            return replace(update, value=value, operation_type=INT32, wraps=False)
        return replace(update, value=_as(value, node.operation_type))

    def _compare(self, node: ir.Binary) -> ir.Expr:
        sides = [node.left, node.right]
        if is_plain_integer(node.left.type):
            left, right = self._operands(sides)
            is_against_zero = node.op in (Op.EQUAL, Op.NOT_EQUAL) and isinstance(right, ir.Literal) and right.value == 0
            if is_against_zero and isinstance(left, ir.Intrinsic) and left.builtin.name == "floor_mod":
                divisor = fold.constant_value(left.arguments[1])
                left = build.binary(Op.REMAINDER, *left.arguments, span=left.span) if (divisor or 0) > 0 else left
        elif all(
            isinstance(side, ir.Convert) and is_plain_integer(side.operand.type) and self._is_exact(side)
            for side in sides
        ):
            left, right = [self._narrow(side.operand) for side in sides if isinstance(side, ir.Convert)]
            left, right = [_as(side, INT32 if left.type is right.type is INT32 else INT64) for side in (left, right)]
        else:
            left, right = [self.rewrite(side) for side in sides]
            if left.type is FLOAT64 and (first := _as_single(left)) and (second := _as_single(right)):
                left, right = first, second
        return replace(node, left=left, right=right)

    def _is_exact(self, conversion: ir.Convert) -> bool:
        values = self._ranges.of(conversion.operand)
        return conversion.type is FLOAT64 and values.union(_EXACT_IN_A_DOUBLE) == _EXACT_IN_A_DOUBLE


def _as_single(value: ir.Expr) -> ir.Expr | None:
    """A float64 as the float32 that is exactly equal to it."""
    if isinstance(value, ir.Convert) and value.operand.type is FLOAT32:
        return value.operand
    is_exact = isinstance(value, ir.Literal) and fold.convert(value.value, FLOAT32) == value.value
    return build.convert(value, FLOAT32) if is_exact else None


def _converted(value: ir.Expr, type: Scalar) -> ir.Expr:
    """Converts a value. The conversion moves into the arms of a conditional, or into 64-bit arithmetic, if it can."""
    if isinstance(value, ir.Select) and type.is_float == cast(Scalar, value.type).is_float:
        arms = value.if_true, value.if_false
        if all(isinstance(arm, ir.Literal) or _is_widening(arm) for arm in arms):
            new = [_converted(arm, type) for arm in arms]
            return ir.Select(type, value.condition, *new, span=value.span)
    if _is_widening(value) and isinstance(value, ir.Convert):
        return _converted(value.operand, type)
    if type.is_integer and type.bits <= 32 and is_wide(value.type):
        value = _low_bits(value, UINT32 if type is UINT32 else INT32) or value
    return build.convert(value, type)


def _is_widening(value: ir.Expr) -> bool:
    """Whether it is a conversion that keeps the value, and the kind of number."""
    if not isinstance(value, ir.Convert) or not isinstance(source := value.operand.type, Scalar):
        return False
    if source.is_float:
        return source is FLOAT32 and value.type is FLOAT64
    return (
        isinstance(value.type, Scalar)
        and is_plain_integer(value.type)
        and is_plain_integer(source)
        and (not value.wraps or Interval.of_type(source).fits(value.type))
    )


def _low_bits(value: ir.Expr, type: Scalar) -> ir.Expr | None:
    """The low half of 64-bit arithmetic whose operands all have 32 bits."""
    match value:
        case ir.Literal():
            return build.convert(value, type)
        case ir.Convert(_, operand) if is_plain_integer(operand.type) and not is_wide(operand.type):
            return _converted(operand, type)
        case ir.Unary(_, UnaryOp.NEGATE | UnaryOp.COMPLEMENT as op, operand) if inner := _low_bits(operand, type):
            return ir.Unary(type, op, inner, span=value.span)
        case ir.Binary(_, Op.SHIFT_LEFT, operand, ir.Literal(_, count) as places) if 0 <= count < 32:
            return (inner := _low_bits(operand, type)) and replace(value, type=type, left=inner, right=places)
        case ir.Binary(_, op, left, right) if op in _KEEP_LOW_BITS:
            if (second := _low_bits(right, type)) and (first := _low_bits(left, type)):
                return build.binary(op, first, second, span=value.span)
    return None
