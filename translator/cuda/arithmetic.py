"""Prints operators and conversions, adding a cast only where C++'s own rules would give another value.

    int64(a) * int64(b)      ->    (long long)a * b
    a + b, which may wrap    ->    wrapping(a) + b
    a *= 2, which may wrap   ->    a = wrapping(a) * 2

`wrapping` is a helper that converts to the unsigned type of the same width, in which overflow is defined.
`printed.py` defines the words *faithful* and *natural*.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

from translator.cuda.context import Context
from translator.cuda.lines import AFTER_EQUALS, listed, space
from translator.cuda.literals import SUFFIXES, integer
from translator.cuda.lower.order import has_step_operator
from translator.cuda.printed import Level, Printed, common_type, holds_all, infix, prefix, promoted
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.scalars import float_format
from translator.ir.types import BOOL, FLOAT64, INT32, INT64, UINT32, UINT64, EnumType, Scalar, Type, unsigned_of

_SATURATING = {INT32: "to_int", UINT32: "to_uint", INT64: "to_long", UINT64: "to_ulong"}
_BITWISE = (Op.AND, Op.OR, Op.XOR)
_ORDERINGS = (Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL)


def call(name: str, arguments: list[str], type: Type) -> Printed:
    return Printed(f"{name}({listed(arguments)})", Level.POSTFIX, type)


def assignment(target: Printed, op: str, value: Printed, type: Type) -> Printed:
    return Printed(f"{target.text} {op}={AFTER_EQUALS}{value.text}", Level.ASSIGNMENT, type)


class ArithmeticPrinter(ABC):
    def __init__(self, context: Context) -> None:
        self.context = context
        self.names = context.names
        self.constant = context.module.constants.value

    @abstractmethod
    def print(self, node: ir.Expr) -> Printed: ...

    def exact(self, node: ir.Expr) -> Printed:
        """Prints a node so that its C++ type is exactly its IR type, as an overload or `printf` needs."""
        return self.cast(self.print(node), node.type)

    def faithful(self, node: ir.Expr) -> Printed:
        """Prints a node so that it has its IR value without any implicit conversion."""
        printed = self.print(node)
        return printed if printed.is_faithful else self.cast(printed, node.type)

    def cast(self, printed: Printed, type: Type) -> Printed:
        """Casts to `type`, which must be the printed node's IR type or hold all the values of that type."""
        if printed.type == type:
            return printed
        if printed.literal and isinstance(type, Scalar) and type.is_integer and type in SUFFIXES:
            return integer(printed.literal, type)
        result = prefix(f"({self.names.type(type)})", printed, type)
        result.is_natural = printed.is_natural
        return result

    def convert(self, node: ir.Convert) -> Printed:
        source, target = node.operand.type, node.type
        assert isinstance(source, Scalar) and isinstance(target, Scalar)
        if source.is_float and not target.is_float and node.wraps:
            name = _SATURATING[promoted(target)]
            self.context.helpers.add("saturate", function=name, source=source, target=promoted(target))
            return self.cast(call(name, [self.exact(node.operand).text], promoted(target)), target)
        operand = self._without_enum(node.operand)
        source = source.underlying if isinstance(source, EnumType) and operand.type is not source else source
        keeps_low_bits = source.is_integer and target.is_integer and target.bits <= source.bits
        if not operand.is_faithful and not keeps_low_bits:
            operand = self.cast(operand, source)
        assert isinstance(operand.type, Scalar)
        fits = holds_all(target, source) or (target.is_integer and source.is_integer and not node.wraps)
        is_natural = (fits and operand.is_natural) or (target.is_integer and not target.is_signed)
        is_implicit = source is not BOOL and not isinstance(target, EnumType)
        if target.is_float:
            is_implicit &= not isinstance(source, EnumType) and (fits or not source.is_float)
        else:
            is_implicit &= fits and target.bits >= source.bits and (operand.is_faithful or target.bits == source.bits)
        if operand.type is target:
            return Printed(operand.text, operand.level, target, True, is_natural)
        if is_implicit:
            is_faithful = operand.is_faithful and (fits or holds_all(target, operand.type))
            known = self.constant(node)
            is_faithful |= known is not None and known == self.constant(node.operand) and operand.is_faithful
            if is_faithful or known is None:
                return Printed(operand.text, operand.level, operand.type, is_faithful, is_natural)
        result = prefix(f"({self.names.type(target)})", operand, target)
        result.is_natural = is_natural
        return result

    def unary(self, node: ir.Unary) -> Printed:
        operand = self.print(node.operand)
        if node.op is ir.UnaryOp.NOT:
            return prefix("!", operand, BOOL)
        type = node.type
        assert isinstance(type, Scalar)
        wraps = node.op is ir.UnaryOp.NEGATE and node.wraps and type.is_signed
        keeps_bits = type.is_signed and (wraps or not operand.is_faithful) and operand.type is unsigned_of(type)
        if not keeps_bits and promoted(operand.type) is not type:
            operand = self.cast(operand, type)
        if wraps and not keeps_bits:
            operand = self._wrapping(operand, type)
        return _typed(prefix(node.op, operand, promoted(operand.type)), type, is_natural=False)

    def binary(self, node: ir.Binary) -> Printed:
        left, right, op, type = self._without_enum(node.left), self._without_enum(node.right), node.op, node.left.type
        if op in ir.SHORT_CIRCUITS or not isinstance(type, Scalar):
            return infix(left, op, right, BOOL)
        if type is BOOL:
            return infix(self._truth(left), op, self._truth(right), BOOL if op in ir.COMPARISONS else INT32)
        if op in ir.COMPARISONS:
            return self._comparison(node, left, right, type.underlying if isinstance(type, EnumType) else type)
        if op in ir.SHIFTS:
            return self._shift(node, left, right, type)
        if function := self._float_function(node, type):
            return call(function, [self.cast(left, type).text, self.cast(right, type).text], type)
        wraps = op in ir.OVERFLOWING and node.wraps and type.is_signed
        both_natural = left.is_natural and right.is_natural
        # Unsigned arithmetic gives the same bits, and for natural numbers the same quotient too.
        may_be_unsigned = type.is_signed and (op in ir.OVERFLOWING or op in _BITWISE or both_natural)
        if wraps:
            left, right = self._wrapping_pair(node.left, left, node.right, right, type)
        elif left.type is not type or right.type is not type:
            twin = unsigned_of(type) if may_be_unsigned and not self._has_negative_constant(node) else type
            left, right = self._balanced(left, right, type, lambda a, b: common_type(a.type, b.type) in (type, twin))
        if op is Op.AND:
            is_natural = left.is_natural or right.is_natural
        else:
            is_natural = left.is_natural if op is Op.REMAINDER else both_natural and not wraps and op is not Op.SUBTRACT
        return _typed(infix(left, op, right, common_type(left.type, right.type)), type, is_natural)

    def select(self, node: ir.Select) -> Printed:
        condition, first, second = self.print(node.condition), self.print(node.if_true), self.print(node.if_false)
        type = first.type
        if not isinstance(node.type, Scalar):
            type = node.type
        elif first.type is not second.type:
            small, other = (first, second) if _is_small_literal(first) else (second, first)
            if _is_small_literal(small) and not isinstance(other.type, EnumType) and other.type is not BOOL:
                type = promoted(other.type)
            else:
                first, second, type = self.cast(first, node.type), self.cast(second, node.type), node.type
        gap = space(Level.CONDITIONAL)
        test = condition.at(Level.OR_ELSE if condition.level < Level.OR else Level.EQUALITY)
        test += " " if second.level is Level.CONDITIONAL else gap
        rest = second.at(Level.CONDITIONAL)
        if second.level is Level.CONDITIONAL:  # Each test in a chain stays on the line of its result.
            rest = rest.replace(f"{gap}? ", " ? ")
        text = f"{test}? {first.at(Level.OR_ELSE)}{gap}: {rest}"
        is_faithful, is_natural = first.is_faithful and second.is_faithful, first.is_natural and second.is_natural
        return Printed(text, Level.CONDITIONAL, type, is_faithful, is_natural)

    def update(self, node: ir.Update) -> Printed:
        target, type = self.print(node.target), node.operation_type
        assert isinstance(node.type, Scalar)
        if node.spelling is not ir.Spelling.COMPOUND and has_step_operator(node):
            if node.spelling is ir.Spelling.PREFIX:
                return prefix(node.op * 2, target, node.type)
            return Printed(target.at(Level.POSTFIX) + node.op * 2, Level.POSTFIX, node.type)
        if node.spelling is ir.Spelling.POSTFIX:
            name = "wrapping_post_increment" if node.op is Op.ADD else "wrapping_post_decrement"
            self.context.helpers.add("wrapping_postfix", function=name, op=node.op)
            return call(name, [target.text], node.type)
        value, known = self.print(node.value), self.constant(node.value)
        if node.op in ir.SHIFTS:
            return assignment(target, node.op, value, node.type)
        if type is BOOL:
            value = self._truth(value)
        elif node.op in ir.OVERFLOWING and node.wraps and type.is_signed and not _stays_small(node, value, known):
            if value.type is not unsigned_of(type):
                return self._wrapping_update(node, target, value)
        else:
            keeps_bits = type.is_signed and (node.op in ir.OVERFLOWING or node.op in _BITWISE)
            common = common_type(node.type, value.type)
            if common is not type and not (keeps_bits and common is unsigned_of(type)):
                value = self.cast(value, type)
        return assignment(target, node.op, value, node.type)

    def _wrapping_update(self, node: ir.Update, target: Printed, value: Printed) -> Printed:
        """Names the target twice. `lower/order.py` has moved any work that locates it into temporaries."""
        type = node.operation_type
        left, right = self._wrapping_pair(node.target, target, node.value, value, type)
        result = infix(left, node.op, right, unsigned_of(type))
        return assignment(target, "", result if node.type is type else self.cast(result, node.type), node.type)

    def _float_function(self, node: ir.Binary, type: Scalar) -> str | None:
        if not type.is_float:
            return None
        if node.op is Op.REMAINDER:
            return "fmod" + float_format(type).maths_suffix
        if node.op is Op.MULTIPLY and self.context.strict_float and self.constant(node) is None:
            return float_format(type).unfused_multiply
        return None

    def _without_enum(self, node: ir.Expr) -> Printed:
        """Prints an operand that is about to be used as a number, skipping a conversion to an enum."""
        match node:
            case ir.Convert(EnumType() as enum, operand) if operand.type is enum.underlying:
                return self.print(operand)
        return self.print(node)

    def _truth(self, printed: Printed) -> Printed:
        """Makes a bool exactly 0 or 1."""
        return printed if printed.is_faithful else self.cast(printed, BOOL)

    def _balanced(
        self, left: Printed, right: Printed, type: Scalar, will_do: Callable[[Printed, Printed], bool]
    ) -> tuple[Printed, Printed]:
        """Adds the fewest casts to `type` that satisfy `will_do`, preferring a suffix on a literal to a cast."""
        if isinstance(left.type, EnumType) and not _mixes_with(left.type, right.type):
            left = self.cast(left, type)
        if isinstance(right.type, EnumType) and not _mixes_with(right.type, left.type):
            right = self.cast(right, type)
        if will_do(left, right):
            return left, right
        options = [(self.cast(left, type), right), (left, self.cast(right, type))]
        for pair in reversed(options) if right.literal else options:
            if will_do(*pair):
                return pair
        return options[0][0], options[1][1]

    def _has_negative_constant(self, node: ir.Binary) -> bool:
        return min(self.constant(node.left) or 0, self.constant(node.right) or 0) < 0

    def _wrapping(self, printed: Printed, type: Scalar) -> Printed:
        """Converts a signed operand to the unsigned type of the same width."""
        if printed.type is unsigned_of(type):
            return printed
        if promoted(printed.type) is not type:
            printed = self.cast(printed, type)
        self.context.helpers.add("wrapping", type=type, unsigned=unsigned_of(type))
        return replace(call("wrapping", [printed.text], unsigned_of(type)), is_faithful=False)

    def _wrapping_pair(
        self, first: ir.Expr, left: Printed, second: ir.Expr, right: Printed, type: Scalar
    ) -> tuple[Printed, Printed]:
        """Makes one operand unsigned. `wrapping` goes round a variable, since a constant is not what overflows."""
        unsigned, constants = unsigned_of(type), [self.constant(first), self.constant(second)]
        if unsigned not in (left.type, right.type):
            is_right_wider = promoted(left.type) is not type and promoted(right.type) is type
            if constants[0] is not None or (is_right_wider and constants[1] is None):
                right = self._wrapping(right, type)
            else:
                left = self._wrapping(left, type)
        # Compilers warn when a negative constant becomes unsigned with no cast.
        left, right = [
            prefix(f"({self.names.type(unsigned)})", side, unsigned) if (known or 0) < 0 else side
            for side, known in zip((left, right), constants, strict=True)
        ]
        return left, right

    def _shift(self, node: ir.Binary, left: Printed, right: Printed, type: Scalar) -> Printed:
        is_left = node.op is Op.SHIFT_LEFT
        if is_left and node.wraps and type.is_signed:
            is_plain_number = left.literal is not None and left.literal.value >= 0
            left = self.cast(left, unsigned_of(type)) if is_plain_number else self._wrapping(left, type)
        elif promoted(left.type) is not type and not (left.type is unsigned_of(type) and (is_left or left.is_natural)):
            left = self.cast(left, type)
        return _typed(infix(left, node.op, right, promoted(left.type)), type, left.is_natural and not is_left)

    def _comparison(self, node: ir.Binary, left: Printed, right: Printed, type: Scalar) -> Printed:
        first, second = self.constant(node.left), self.constant(node.right)

        def keeps_value(operand: Printed, known: float | None, common: Scalar) -> bool:
            assert isinstance(operand.type, Scalar)
            if type.is_float:
                return common is type
            return operand.is_faithful and (holds_all(common, operand.type) or (known is not None and known >= 0))

        def will_do(a: Printed, b: Printed) -> bool:
            common = common_type(a.type, b.type)
            is_pointless = _is_pointless(a, node.op, second, False) or _is_pointless(b, node.op, first, True)
            return keeps_value(a, first, common) and keeps_value(b, second, common) and not is_pointless

        if left.type is not INT32 or right.type is not INT32 or type is not INT32:
            left, right = self._balanced(left, right, type, will_do)
            # The author compared an unsigned number with 0, which compilers would warn about.
            wider = FLOAT64 if type.bits == 64 else INT64 if type.bits == 32 else INT32
            if _is_pointless(left, node.op, second, False):
                left = self.cast(left, wider)
            elif _is_pointless(right, node.op, first, True):
                right = self.cast(right, wider)
        return infix(left, node.op, right, BOOL)


def _typed(result: Printed, type: Scalar, is_natural: bool) -> Printed:
    result.is_natural = type.is_integer and (is_natural or not type.is_signed)
    result.is_faithful = result.type is type or result.is_natural
    return result


def _is_small_literal(printed: Printed) -> bool:
    return printed.literal is not None and printed.type is INT32 and printed.is_natural


def _mixes_with(enum: EnumType, other: Type) -> bool:
    return other is enum or (isinstance(other, Scalar) and other.is_integer and not isinstance(other, EnumType))


def _stays_small(node: ir.Update, value: Printed, known: float | None) -> bool:
    """Whether arithmetic on a byte or a short is far from overflowing the int that C++ does it in."""
    assert isinstance(node.type, Scalar) and isinstance(value.type, Scalar)
    is_byte = value.type.bits == 8 or (value.type.bits == 16 and node.op is not Op.MULTIPLY)
    return node.type.bits < 32 and (is_byte or (known is not None and abs(known) < 1 << 15))


def _is_pointless(operand: Printed, op: Op, other: float | None, is_on_right: bool) -> bool:
    """Whether comparing an unsigned operand with this constant has only one outcome."""
    type = operand.type
    if other is None or not isinstance(type, Scalar) or type.is_signed or type.is_float:
        return False
    if other != 0 or op not in _ORDERINGS:
        return other < 0
    return (op in (Op.LESS, Op.GREATER_EQUAL)) != is_on_right
