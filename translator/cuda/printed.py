"""A printed expression with its precedence and its C++ type, which decide the parentheses and casts around it."""

from dataclasses import dataclass
from enum import IntEnum, auto

from translator.cuda.lines import space
from translator.ir import nodes as ir
from translator.ir.scalars import float_format
from translator.ir.types import INT32, EnumType, Kind, Scalar, Type

CHAR = Scalar("char", Kind.SIGNED, 8)
CHAR16 = Scalar("char16_t", Kind.UNSIGNED, 16)
"""CHAR and CHAR16 are the types of C++'s character literals. The IR has neither."""


class Level(IntEnum):
    ASSIGNMENT = auto()
    CONDITIONAL = auto()
    OR_ELSE = auto()
    AND_THEN = auto()
    OR = auto()
    XOR = auto()
    AND = auto()
    EQUALITY = auto()
    RELATION = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    PREFIX = auto()
    POSTFIX = auto()


LEVELS = {
    "||": Level.OR_ELSE,
    "&&": Level.AND_THEN,
    "|": Level.OR,
    "^": Level.XOR,
    "&": Level.AND,
    **dict.fromkeys(("==", "!="), Level.EQUALITY),
    **dict.fromkeys(("<", "<=", ">", ">="), Level.RELATION),
    **dict.fromkeys(("<<", ">>"), Level.SHIFT),
    **dict.fromkeys("+-", Level.SUM),
    **dict.fromkeys("*/%", Level.PRODUCT),
}

# Readers misjudge these operators' precedence and compilers warn, so operands below the given level get parentheses.
_CLEAR_FROM = {
    Level.OR_ELSE: Level.OR,
    Level.OR: Level.PREFIX,
    Level.XOR: Level.PREFIX,
    Level.AND: Level.PREFIX,
    Level.EQUALITY: Level.SUM,
    Level.RELATION: Level.SUM,
    Level.SHIFT: Level.PREFIX,
}
_ASSOCIATIVE = (Level.OR_ELSE, Level.AND_THEN)
_NEVER_CHAINED = (Level.EQUALITY, Level.RELATION, Level.SHIFT)


@dataclass(eq=False, slots=True)
class Printed:
    """The C++ text of one IR node.

    `type` is the text's C++ type. It may differ from the node's type if C++'s implicit conversion gives the right
    value. For example, the unsigned `threadIdx.x` can stand for an int32 until something depends on the sign.
    """

    text: str
    level: Level
    type: Type
    is_faithful: bool = True
    """The text has the node's value as it stands, without that implicit conversion."""
    is_natural: bool = False
    """The node's value is known not to be negative."""
    literal: ir.Literal | None = None
    """The node, if it is an integer literal, whose type a suffix can change in place of a cast."""

    def at(self, level: int) -> str:
        """The text, in parentheses if it binds more loosely than `level`."""
        return self.text if self.level >= level else f"({self.text})"


def infix(left: Printed, op: str, right: Printed, type: Type) -> Printed:
    level = LEVELS[op]
    needed = _CLEAR_FROM.get(level, level + 1)
    first = left.text if left.level is level and level not in _NEVER_CHAINED else left.at(needed)
    if first[0] == "!" and Level.OR <= level <= Level.RELATION and left.level is Level.PREFIX:
        first = f"({first})"
    second = right.text if right.level is level and level in _ASSOCIATIVE else right.at(needed)
    return Printed(f"{first}{space(level)}{op} {second}", level, type)


def prefix(op: str, operand: Printed, type: Type) -> Printed:
    text = operand.at(Level.PREFIX)
    if op[-1] in "+-&" and text[0] == op[-1]:
        text = f"({text})"
    return Printed(op + text, Level.PREFIX, type)


def promoted(type: Type) -> Scalar:
    assert isinstance(type, Scalar)
    if type.bits < 32 and not type.is_float:
        return INT32
    return type.underlying if isinstance(type, EnumType) else type


def common_type(left: Type, right: Type) -> Scalar:
    """The type in which C++ does arithmetic on these two, by its usual arithmetic conversions."""
    first, second = promoted(left), promoted(right)
    if first is second:
        return first
    return max(first, second, key=lambda type: (type.is_float, type.bits, not type.is_signed))


def holds_all(target: Scalar, source: Scalar) -> bool:
    """Whether `target` can represent every value of `source`."""
    if target.is_float:
        digits = float_format(source).significand_bits if source.is_float else source.bits
        return digits <= float_format(target).significand_bits
    return not source.is_float and target.minimum <= source.minimum and source.maximum <= target.maximum
