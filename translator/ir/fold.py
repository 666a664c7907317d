"""Constant folding: computes the scalar operations of `nodes.py` on Python numbers, as a kernel would."""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from translator.ir import nodes as ir
from translator.ir.nodes import Op, UnaryOp
from translator.ir.scalars import float_format, scalar_row
from translator.ir.symbols import Number
from translator.ir.types import BOOL, FLOAT64, Scalar

_PLAIN: dict[Op, Callable[[Any, Any], Any]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.AND_THEN: operator.and_,
    Op.OR_ELSE: operator.or_,
    Op.EQUAL: operator.eq,
    Op.NOT_EQUAL: operator.ne,
    Op.LESS: operator.lt,
    Op.LESS_EQUAL: operator.le,
    Op.GREATER: operator.gt,
    Op.GREATER_EQUAL: operator.ge,
}


def convert(value: Number, type: Scalar) -> Number:
    """The value as `type`. An integer wraps, a float saturates to an integer type, and a float type rounds."""
    if type is BOOL:
        return bool(value)
    if type.is_float:
        return float(value) if type is FLOAT64 else _round_to(type, value)
    if isinstance(value, float):
        return 0 if math.isnan(value) else int(max(type.minimum, min(type.maximum, value)))
    return (value - type.minimum) % (1 << type.bits) + type.minimum


def _round_to(type: Scalar, value: Number) -> float:
    digits, format = float_format(type).significand_bits, "<" + scalar_row(type).struct_format
    if isinstance(value, int) and (excess := value.bit_length() - digits - 2) > 0:
        # Going by way of a double would round twice; a sticky bit keeps what decides the rounding.
        magnitude = abs(value)
        sticky = bool(magnitude % (1 << excess))
        value = math.copysign((magnitude >> excess | sticky) << excess, value)
    try:
        return float(struct.unpack(format, struct.pack(format, value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def exact_unary(op: UnaryOp, value: Number, type: Scalar) -> Number:
    """The result before it is wrapped or rounded to its type."""
    if op is UnaryOp.COMPLEMENT:
        return convert(~int(value), type)
    return not value if op is UnaryOp.NOT else -value


def exact_binary(op: Op, left: Number, right: Number, type: Scalar) -> Number:
    """The result for operands of `type`, before it is wrapped or rounded. May raise ZeroDivisionError."""
    if op in _PLAIN:
        result: Number = _PLAIN[op](left, right)
        return result
    if type.is_float:
        return _divide_floats(left, right) if op is Op.DIVIDE else _remainder_of_floats(left, right)
    left, right = int(left), int(right)
    if op is Op.SHIFT_LEFT:
        return convert(left << right % type.bits, type)
    if op is Op.SHIFT_RIGHT:
        return left >> right % type.bits
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if op is Op.DIVIDE else left - quotient * right


def _divide_floats(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _remainder_of_floats(left: float, right: float) -> float:
    return math.nan if right == 0 or math.isinf(left) else math.fmod(left, right)


def constant_value(expression: ir.Expr) -> Number | None:
    """The value of an expression made of literals and constants alone, else None."""
    type = expression.type
    if not isinstance(type, Scalar):
        return None
    match expression:
        case ir.Literal():
            return expression.value
        case ir.ConstantName():
            return expression.constant.value
        case ir.Convert() if (operand := constant_value(expression.operand)) is not None:
            return convert(operand, type)
        case ir.Unary() if (operand := constant_value(expression.operand)) is not None:
            return convert(exact_unary(expression.op, operand, type), type)
        case ir.Select() if (condition := constant_value(expression.condition)) is not None:
            return constant_value(expression.if_true if condition else expression.if_false)
        case ir.Binary():
            return _binary_value(expression, type)
    return None


def _binary_value(binary: ir.Binary, type: Scalar) -> Number | None:
    # A long sum nests on the left, so testing the right operand first rejects a non-constant one at once.
    if (right := constant_value(binary.right)) is None or (left := constant_value(binary.left)) is None:
        return None
    assert isinstance(binary.left.type, Scalar)
    try:
        return convert(exact_binary(binary.op, left, right, binary.left.type), type)
    except ZeroDivisionError:
        return None
