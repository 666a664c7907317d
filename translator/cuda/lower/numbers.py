"""Rewrites arithmetic that C++ leaves undefined or warns about: wide shifts, and constants that overflow.

x >> n            ->      x >> (n & 31)       unless n is known to be in range
2147483647 + 1    ->      -2147483647 - 1
"""

import math
from dataclasses import replace

from translator.analysis.ranges import Ranges
from translator.ir import build, fold, scalars
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Constant, Function, Number
from translator.ir.types import Scalar, unsigned_of
from translator.ir.walk import rewrite, walk

_CONSTANT_NODES = (ir.Literal, ir.ConstantName, ir.Unary, ir.Binary, ir.Convert, ir.Select)


class Constants:
    """Keeps a constant expression as written if C++ gives it the same value with no warning, else folds it."""

    def __init__(self) -> None:
        self._values: dict[int, tuple[ir.Expr, Number]] = {}
        self._lowered: dict[Constant, Constant] = {}

    def value(self, node: ir.Expr) -> Number | None:
        """The value of a literal, a named constant or a constant expression that `settle` has returned."""
        if isinstance(node, ir.Literal):
            return node.value
        if isinstance(node, ir.ConstantName):
            return node.constant.value
        known = self._values.get(id(node))
        return known[1] if known else None

    def named(self, constant: Constant) -> Constant:
        """The constant, with a definition that a `constexpr` can have."""
        if constant not in self._lowered:
            definition = constant.definition
            if definition and all(isinstance(node, _CONSTANT_NODES) for node in walk(definition)):
                definition = rewrite(definition, self._settle_definition)
            if not definition or definition.type is not constant.type or self.value(definition) != constant.value:
                definition = ir.Literal(constant.type, constant.value)
            self._lowered[constant] = replace(constant, definition=definition)
        return self._lowered[constant]

    def _settle_definition(self, node: ir.Node) -> ir.Node:
        if isinstance(node, ir.ConstantName):
            return replace(node, constant=self.named(node.constant))
        assert isinstance(node, ir.Expr)
        return self.settle(node)

    def settle(self, node: ir.Expr) -> ir.Expr:
        """Keeps or folds one node, and records its value if it is constant. Its operands must be settled first."""
        type = node.type
        if not isinstance(type, Scalar):
            return node
        match node:
            case ir.Binary() if (right := self.value(node.right)) is not None:
                if (left := self.value(node.left)) is not None and (type.is_float or not _divides_by_zero(node, right)):
                    return self._binary(node, left, right, type)
                if type.is_float and node.op is Op.DIVIDE and right == 0:
                    return replace(node, op=Op.MULTIPLY, right=_reciprocal_of_zero(right, type))
            case ir.Update() if (right := self.value(node.value)) is not None:
                if node.operation_type.is_float and node.op is Op.DIVIDE and right == 0:
                    return replace(node, op=Op.MULTIPLY, value=_reciprocal_of_zero(right, node.operation_type))
            case ir.Convert() if (operand := self.value(node.operand)) is not None:
                if type.is_float:
                    return self._keep(node, operand, _is_ordinary(operand, type))
                return self._keep(node, operand, type.minimum <= operand <= type.maximum)
            case ir.Convert(_, ir.Expr(Scalar(is_float=True))):
                return node if node.wraps else replace(node, wraps=True)
            case ir.Unary() if (operand := self.value(node.operand)) is not None:
                exact = fold.exact_unary(node.op, operand, type)
                return self._keep(node, exact, not math.isnan(exact) and (not type.is_signed or exact <= type.maximum))
            case ir.Select():
                condition, first, second = [self.value(part) for part in (node.condition, node.if_true, node.if_false)]
                if condition is not None and first is not None and second is not None:
                    self._values[id(node)] = node, first if condition else second
        return node

    def _binary(self, node: ir.Binary, left: Number, right: Number, type: Scalar) -> ir.Expr:
        assert isinstance(node.left.type, Scalar)
        exact = fold.exact_binary(node.op, left, right, node.left.type)
        if type.is_float:
            vanishes = exact == 0 and left != 0 and right != 0 and node.op in (Op.MULTIPLY, Op.DIVIDE)
            is_plain = node.op is not Op.REMAINDER and not vanishes and math.isfinite(right) and math.isfinite(left)
            return self._keep(node, exact, is_plain and _is_ordinary(exact, type))
        if node.op in ir.SHIFTS:
            is_signed_left = node.op is Op.SHIFT_LEFT and type.is_signed
            loses_bits = is_signed_left and _is_undefined(int(left), int(left), int(right) % type.bits, type)
            return self._keep(node, exact, 0 <= right < type.bits and not loses_bits)
        overflows = node.op is Op.REMAINDER and left == type.minimum and right == -1
        is_ordered = not (math.isnan(left) or math.isnan(right))
        fits = not type.is_signed or type.minimum <= exact <= type.maximum
        return self._keep(node, exact, fits and is_ordered and not overflows)

    def _keep(self, node: ir.Unary | ir.Binary | ir.Convert, exact: Number, is_plain: bool) -> ir.Expr:
        assert isinstance(node.type, Scalar)
        value = fold.convert(exact, node.type)
        if not is_plain:
            is_bits = isinstance(node, ir.Binary) and node.op in ir.SHIFTS
            is_bits |= isinstance(node, ir.Convert) and getattr(node.operand, "notation", None) is ir.Notation.HEX
            notation = ir.Notation.HEX if is_bits and node.type.is_integer else ir.Notation.DECIMAL
            return ir.Literal(node.type, value, notation, span=node.span)
        node = replace(node, wraps=False)
        self._values[id(node)] = node, value
        return node


def _divides_by_zero(node: ir.Binary, right: Number) -> bool:
    return right == 0 and node.op in (Op.DIVIDE, Op.REMAINDER)


def _reciprocal_of_zero(zero: Number, type: Scalar) -> ir.Literal:
    """Multiplying by this gives what dividing by the zero does, with no warning."""
    return build.literal(math.copysign(math.inf, zero), type)


def _is_ordinary(value: Number, type: Scalar) -> bool:
    return value == 0 or scalars.float_format(type).smallest_normal <= abs(fold.convert(value, type)) < math.inf


def _is_undefined(low: int, high: int, count: int, type: Scalar) -> bool:
    """C++17 defines a shift into the sign bit, but not one beyond it, nor of a negative number."""
    return low < 0 or high << count > unsigned_of(type).maximum


class Shifts:
    """Masks the counts of one function's shifts, unless their ranges make that needless."""

    def __init__(self, function: Function, constants: Constants) -> None:
        self._function = function
        self._constants = constants
        self._ranges: Ranges | None = None

    def binary(self, original: ir.Binary, lowered: ir.Binary) -> ir.Binary:
        assert isinstance(original.type, Scalar)
        count, most = self._count(original.right, lowered.right, original.type)
        is_signed_left = original.op is Op.SHIFT_LEFT and original.type.is_signed
        wraps = is_signed_left and _is_undefined(*self._range(original.left), most, original.type)
        return replace(lowered, right=count, wraps=wraps)

    def update(self, original: ir.Update, lowered: ir.Update) -> ir.Update:
        target, type = original.type, original.operation_type
        assert isinstance(target, Scalar)
        count, most = self._count(original.value, lowered.value, type)
        is_signed_left = original.op is Op.SHIFT_LEFT and type.is_signed
        wraps = is_signed_left and _is_undefined(target.minimum, target.maximum, most, type)
        return replace(lowered, value=count, wraps=wraps)

    def _count(self, original: ir.Expr, lowered: ir.Expr, type: Scalar) -> tuple[ir.Expr, int]:
        """Returns a shift count that is in range, and an upper bound on it."""
        if (known := self._constants.value(lowered)) is not None:
            most = int(known) % type.bits
            return lowered if most == known else build.literal(most), most
        least, most = self._range(original)
        if least >= 0 and most < type.bits:
            return lowered, most
        return build.binary(Op.AND, lowered, build.literal(type.bits - 1)), type.bits - 1

    def _range(self, expression: ir.Expr) -> tuple[int, int]:
        if isinstance(expression, ir.Literal):
            return int(expression.value), int(expression.value)
        self._ranges = self._ranges or Ranges(self._function)
        interval = self._ranges.of(expression)
        return interval.low, interval.high
