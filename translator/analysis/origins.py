"""Tells which integers are sums and products of thread positions, lengths, parameters, constants and counters.

    y * width + x           is one, if x and y are
    data[i] + 1             is not, and neither is anything computed from a quotient, a mask or a narrowing cast
    h = h * 31 + k          is not, in a loop: a counter is only ever added to

A helper's parameter is one only if every argument that it is given is.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from translator.analysis.dependence import Via
from translator.analysis.indices import INDEX_REGISTERS, is_grid_position
from translator.analysis.intervals import Interval
from translator.analysis.loops import stepping
from translator.analysis.reaching import Reaching, Source
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import is_integer, without_conversions
from translator.ir.symbols import Function, Variable
from translator.ir.types import Scalar, StructType

SMALL = 1 << 15
"""Constants below this are offsets and tile sizes."""

MOST_SOURCES = 32
"""A read that more definitions reach is not followed. The work would grow with the square of a function's length."""


class Origin(NamedTuple):
    varies: bool = False
    """It depends on the thread's position or on a counter."""
    has_product: bool = False
    """It holds a product, apart from those that give a thread's position."""
    may_be_negative: bool = False
    """It can be negative even if nothing overflows."""


def is_authors(function: Function) -> bool:
    """Whether it is the author's own helper. A function of the library, such as a clamp, ends index arithmetic."""
    return function.body is not None and not function.span.source.is_library


def keeps_value(conversion: ir.Convert) -> bool:
    """Whether it converts an integer to a signed type that holds it."""
    source, target = conversion.operand.type, conversion.type
    if not isinstance(source, Scalar) or not isinstance(target, Scalar) or not source.is_integer:
        return False
    return target.is_integer and target.is_signed and (not conversion.wraps or Interval.of_type(source).fits(target))


def is_signed_arithmetic(node: ir.Node) -> bool:
    """Whether it is a `+`, a `-` or a `*` of signed integers, which is neither cut down nor meant to wrap."""
    match node:
        case ir.Binary() | ir.Update() | ir.Unary() if node.is_meant_to_wrap:
            return False
        case ir.Binary(Scalar(is_integer=True, is_signed=True), op):
            return op in ir.OVERFLOWING
        case ir.Update(Scalar(is_integer=True, is_signed=True), _, op):
            return op in ir.OVERFLOWING and node.type is node.operation_type
        case ir.Unary(Scalar(is_integer=True, is_signed=True), ir.UnaryOp.NEGATE):
            return True
    return False


class Origins:
    def __init__(self, reaching: Reaching) -> None:
        self._reaching = reaching
        self._known: dict[Hashable, Origin | None] = {}

    def of(self, node: ir.Expr) -> Origin | None:
        """None for any other value."""
        key = self._reaching.identity(node) if isinstance(node, ir.Name) else id(node)
        if key not in self._known:
            self._known[key] = None  # This is the answer for a value that depends on itself.
            is_tracked = is_integer(node.type) or isinstance(node.type, StructType)
            self._known[key] = self._compute(node) if is_tracked else None
        return self._known[key]

    def _all(self, nodes: Iterable[ir.Expr], own: Origin | None = None) -> Origin | None:
        return _combined([own or Origin(), *[self.of(node) for node in nodes]])

    def _compute(self, node: ir.Expr) -> Origin | None:
        match node:
            case ir.Literal() | ir.ConstantName():
                return Origin(may_be_negative=_constant(node) < 0)
            case ir.Extent() | ir.Zero():
                return Origin()
            case ir.Position():
                return Origin(varies=node.register in INDEX_REGISTERS)
            case ir.GlobalName():
                return Origin(may_be_negative=True)
            case ir.Name():
                return self._of_variable(node)
            case ir.Call() if is_authors(node.function):
                return self._all(self._reaching.definitions.of(node.function, Via.RESULT))
            case ir.Binary(_, op, left, right) | ir.Update(_, left, op, right) if is_signed_arithmetic(node):
                if _is_hashing(op, left) or _is_hashing(op, right):
                    return None
                return self._all([left, right], Origin(False, _is_product(node, op, left, right), op is Op.SUBTRACT))
            case ir.Unary() if is_signed_arithmetic(node):
                return self._all([node.operand], Origin(may_be_negative=True))
            case ir.Convert() if keeps_value(node) or node.type is node.operand.type:
                return self.of(node.operand)
            case ir.Select():
                return self._all([node.if_true, node.if_false])
            case ir.Assign() | ir.Sequence():
                return self.of(node.value)
            case ir.Member():
                return self.of(node.struct)
            case ir.MakeStruct():
                return self._all(
                    each for each in node.values if is_integer(each.type) or isinstance(each.type, StructType)
                )
        if isinstance(node, ir.Binary | ir.Unary | ir.Convert) and (value := constant_value(node)) is not None:
            return Origin(may_be_negative=value < 0)
        return None

    def _of_variable(self, read: ir.Name) -> Origin | None:
        """Follows the steps of a counter back to its first values, and joins those with the amounts of the steps."""
        parts: list[Origin | None] = []
        seen: set[int] = set()
        pending = self._reaching.sources(read)
        if len(pending) > MOST_SOURCES:
            return None
        while pending:
            if id(source := pending.pop()) in seen:
                continue
            seen.add(id(source))
            step = None if isinstance(source, Variable) else stepping(source)
            if step and is_signed_arithmetic(step.operation) and not _is_hashing(Op.ADD, step.amount):
                parts.append(self._all([step.amount], Origin(varies=True, may_be_negative=step.sign < 0)))
                if earlier := self._known.get(self._reaching.identity(step.old)):
                    parts.append(earlier)
                else:
                    pending += self._reaching.sources(step.old)
            else:
                parts.append(self._of_source(source))
        return _combined(parts) if parts else None

    def _of_source(self, source: Source) -> Origin | None:
        values = self._reaching.values(source)
        return Origin(may_be_negative=True) if isinstance(source, Variable) and not values else self._all(values)


def _combined(parts: list[Origin | None]) -> Origin | None:
    known = [part for part in parts if part]
    return Origin(*map(any, zip(*known, strict=True))) if len(known) == len(parts) else None


def _constant(node: ir.Expr) -> int:
    """The value of a literal or a named constant, perhaps negated or converted. Anything else gives 0."""
    match without_conversions(node):
        case ir.Literal(_, int() as value):
            return value
        case ir.ConstantName(_, constant):
            return int(constant.value) if constant.type.is_integer else 0
        case ir.Unary(_, ir.UnaryOp.NEGATE, operand):
            return -_constant(operand)
    return 0


def _is_hashing(op: Op, operand: ir.Expr) -> bool:
    """Whether the operand is a constant that no array's layout would call for."""
    size = abs(_constant(operand))
    if op is Op.MULTIPLY:
        return size > 1 << 24 or (size > SMALL and size % 2 == 1)
    return size >= 1 << 30


def _is_product(node: ir.Expr, op: Op, left: ir.Expr, right: ir.Expr) -> bool:
    if op is not Op.MULTIPLY or is_grid_position(node):
        return False
    pairs = (left, right), (right, left)
    return not any(isinstance(without_conversions(a), ir.Position) and 0 < _constant(b) < SMALL for a, b in pairs)
