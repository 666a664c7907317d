"""Builds the closures for operators and conversions, which report division by zero and index overflow."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from translator.interpreter.state import Frame, first
from translator.interpreter.values import Lanes, Leaf, any_of, pick, slots_of
from translator.ir.nodes import OVERFLOWING, SHIFTS, Op
from translator.ir.source import Span
from translator.ir.types import Scalar, Type
from translator.support.codes.faults import FaultCode

Operation: TypeAlias = Callable[[Frame, Lanes, Leaf, Leaf], Leaf]
Conversion: TypeAlias = Callable[[Frame, Lanes, Leaf], Leaf]

_PLAIN: dict[Op, Callable[[Any, Any], Any]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.truediv,
    Op.REMAINDER: np.fmod,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.SHIFT_LEFT: operator.lshift,
    Op.SHIFT_RIGHT: operator.rshift,
    Op.EQUAL: operator.eq,
    Op.NOT_EQUAL: operator.ne,
    Op.LESS: operator.lt,
    Op.LESS_EQUAL: operator.le,
    Op.GREATER: operator.gt,
    Op.GREATER_EQUAL: operator.ge,
}
_OVERFLOW_HELP = (
    "compiled code takes index arithmetic not to overflow; compute it in a wider type, or keep sizes smaller"
)


def operation(op: Op, type: Type, wraps: bool, span: Span) -> Operation:
    """Returns the function for a binary operator on operands of `type`. `&&` and `||` are handled elsewhere."""
    plain = _PLAIN[op]
    if isinstance(type, Scalar) and type.is_integer:
        if op in SHIFTS:
            dtype, mask = np.dtype(type.dtype), np.int32(type.bits - 1)
            return lambda frame, lanes, left, right: plain(left, (right & mask).astype(dtype))
        if op in (Op.DIVIDE, Op.REMAINDER):
            return _division(op, type, span)
        if op in OVERFLOWING and not wraps:
            return _checked(op, type, span)
    return lambda frame, lanes, left, right: plain(left, right)


def _division(op: Op, type: Scalar, span: Span) -> Operation:
    def divide(frame: Frame, lanes: Lanes, left: Leaf, right: Leaf) -> Leaf:
        if any_of(right <= 0):
            bad = right == 0
            if type.is_signed:
                bad = bad | (right == -1) & (left == type.minimum)
            if any_of(bad):
                at = first(bad)
                problem = "division overflows" if pick(right, at) else "division by zero"
                message = f"{problem}: {pick(left, at)} {op} {pick(right, at)}"
                raise frame.fault(FaultCode.DIVISION, span, lanes.index[at], message)
        remainder = np.fmod(left, right)
        return remainder if op is Op.REMAINDER else (left - remainder) // right

    return divide


def _checked(op: Op, type: Scalar, span: Span) -> Operation:
    plain, minimum, maximum = _PLAIN[op], type.minimum, type.maximum
    # Exact arithmetic is slow, so it is used only if an estimate in doubles comes near the ends of the range.
    low, high = minimum * 0.999, maximum * 0.999

    def calculate(frame: Frame, lanes: Lanes, left: Leaf, right: Leaf) -> Leaf:
        if left.ndim or right.ndim:
            rough = plain(left.astype(np.float64), right.astype(np.float64))
            is_near = rough.min() < low or rough.max() > high or (type.bits == 64 and not type.is_signed)
            doubtful = range(lanes.size) if is_near else ()
        else:
            doubtful = range(1)
        for at in doubtful:
            operands = int(pick(left, at)), int(pick(right, at))
            if not minimum <= plain(*operands) <= maximum:
                message = f"index arithmetic overflows {type.dtype}: {operands[0]} {op} {operands[1]}"
                raise frame.fault(FaultCode.OVERFLOW, span, lanes.index[at], message, _OVERFLOW_HELP)
        return plain(left, right)

    return calculate


def conversion(source: Type, target: Type, wraps: bool, span: Span) -> Conversion:
    """Returns the function that converts one scalar or pointer type to another."""
    dtype = slots_of(target)[0].dtype
    if slots_of(source)[0].dtype == dtype:
        return lambda frame, lanes, value: value
    if isinstance(source, Scalar) and isinstance(target, Scalar) and target.is_integer:
        if source.is_float:
            return lambda frame, lanes, value: _saturate(value, target)
        if not wraps and (source.minimum < target.minimum or source.maximum > target.maximum):
            return _fitting(target, span)
    return lambda frame, lanes, value: value.astype(dtype)


def _saturate(value: Leaf, target: Scalar) -> Leaf:
    wide, make = value.astype(np.float64), np.dtype(target.dtype).type
    is_high, is_low = wide >= float(target.maximum + 1), wide <= float(target.minimum)
    result = np.where(is_high | is_low | np.isnan(wide), 0, wide).astype(target.dtype)
    return np.where(is_high, make(target.maximum), np.where(is_low, make(target.minimum), result))[()]


def _fitting(target: Scalar, span: Span) -> Conversion:
    def convert(frame: Frame, lanes: Lanes, value: Leaf) -> Leaf:
        result = value.astype(target.dtype)
        if any_of(lost := result != value):
            message = f"index arithmetic overflows: {pick(value, first(lost))} does not fit {target.dtype}"
            raise frame.fault(FaultCode.OVERFLOW, span, lanes.index[first(lost)], message, _OVERFLOW_HELP)
        return result

    return convert


def nudged(value: Leaf, ulps: int, noise: int, further: Any = 0) -> Leaf:
    """Moves a float by `ulps` units in the last place, and `further`, to imitate another maths library's rounding.

    `noise` 1 moves it up and 2 moves it down. A higher number picks the direction from a hash of the value, so that
    equal values stay equal. It also takes up to half off the distance, so that later steps round in many ways.
    """
    direction: Any = 1 if noise == 1 else -1
    distance: Any = ulps
    if noise > 2:
        bits = value.view(f"u{value.itemsize}").astype(np.uint64)
        mixed = (bits ^ bits >> np.uint64(29) ^ np.uint64(noise * 0x9E3779B1)) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x94D049BB133111EB)
        direction = (mixed >> np.uint64(63)).astype(np.int8) * 2 - 1
        distance = ulps - ((mixed >> np.uint64(32)) % np.uint64((ulps + 1) // 2)).astype(np.int8)
    moved = value + (np.abs(np.spacing(value)) * distance + further) * direction
    return np.where(np.isfinite(moved) & (value != 0), moved, value).astype(value.dtype)[()]
