"""Prints literals as C++, with the fewest digits and suffixes that keep their value."""

import math
import struct
from collections.abc import Callable

from translator.cuda.helpers import Helpers
from translator.cuda.namer import Names
from translator.cuda.printed import CHAR, CHAR16, Level, Printed
from translator.cuda.text import character_literal
from translator.ir import fold
from translator.ir import nodes as ir
from translator.ir.scalars import float_format, scalar_row
from translator.ir.types import BOOL, FLOAT16, FLOAT32, FLOAT64, INT32, SCALARS, EnumType, Scalar

SUFFIXES = {type: suffix for type in SCALARS.values() if (suffix := scalar_row(type).literal_suffix) is not None}

_HALFWAY_MASK = (1 << 29) - 1


class Literals:
    def __init__(self, names: Names, helpers: Helpers) -> None:
        self._names = names
        self._helpers = helpers

    def print(self, literal: ir.Literal) -> Printed:
        """An integer has no suffix unless its value needs one."""
        type, value = literal.type, literal.value
        assert isinstance(type, Scalar)
        if type is BOOL:
            return Printed("true" if value else "false", Level.POSTFIX, BOOL, is_natural=True)
        if type is FLOAT16:
            [bits] = struct.unpack("<H", struct.pack("<e", value))
            return Printed(f"{self._names.type(type)}{{{f'0x{bits:04X}' if bits else ''}}}", Level.POSTFIX, type)
        if type.is_float:
            return self._float(value, type)
        if isinstance(type, EnumType):
            return self._enum(literal, type)
        if literal.notation is ir.Notation.CHARACTER and 0 <= value <= CHAR16.maximum:
            character_type = CHAR if value <= CHAR.maximum else CHAR16
            return Printed(character_literal(int(value)), Level.POSTFIX, character_type, is_natural=True)
        return integer(literal, INT32 if INT32.minimum <= value <= INT32.maximum else type)

    def _enum(self, literal: ir.Literal, type: EnumType) -> Printed:
        if name := self._names.enumerator(type, int(literal.value)):
            return Printed(name, Level.POSTFIX, type, is_natural=literal.value >= 0)
        number = self.print(ir.Literal(type.underlying, literal.value, literal.notation))
        return Printed(f"({self._names.type(type)}){number.at(Level.PREFIX)}", Level.PREFIX, type)

    def _float(self, value: float, type: Scalar) -> Printed:
        is_negative = math.copysign(1, value) < 0
        if math.isnan(value):
            return Printed(self._helpers.special("nan" if is_negative else "positive_nan", type), Level.POSTFIX, type)
        if math.isinf(value):
            text = self._helpers.special("infinity", type)
        else:
            text = _SHORTEST_DIGITS[type](abs(float(value))) + SUFFIXES[type]
            text = text.replace("e+", "e").replace("e-0", "e-")
        return Printed(f"-{text}", Level.PREFIX, type) if is_negative else Printed(text, Level.POSTFIX, type)


def integer(literal: ir.Literal, type: Scalar) -> Printed:
    """Prints the literal as `type`, a 32- or 64-bit integer type that must hold its value."""
    value, suffix = int(literal.value), SUFFIXES[type]
    if value >= 0:
        return Printed(_digits(value, literal.notation) + suffix, Level.POSTFIX, type, True, True, literal)
    if literal.notation is not ir.Notation.DECIMAL and value < -0xFFFF:
        bits = _digits(value % (1 << type.bits), literal.notation)
        return Printed(f"({'int' if type is INT32 else 'long long'}){bits}", Level.PREFIX, type, literal=literal)
    if value == type.minimum:
        return Printed(f"-{type.maximum}{suffix} - 1", Level.SUM, type, literal=literal)
    return Printed(f"-{_digits(-value, literal.notation)}{suffix}", Level.PREFIX, type, literal=literal)


def _digits(value: int, notation: ir.Notation) -> str:
    if notation is ir.Notation.HEX:
        return f"0x{value:X}"
    return f"0b{value:b}" if notation is ir.Notation.BINARY else str(value)


def _shortest_float32(value: float) -> str:
    for digits in range(6 if value >= float_format(FLOAT32).smallest_normal else 1, 9):
        nearest = float(f"{value:.{digits}g}")
        # A compiler rounds the digits once, and we would twice; that can differ only halfway between floats.
        is_halfway = struct.unpack("<Q", struct.pack("<d", nearest))[0] & _HALFWAY_MASK == _HALFWAY_MASK // 2 + 1
        if fold.convert(nearest, FLOAT32) == value and not is_halfway:
            return repr(nearest)
    return repr(float(f"{value:.9g}"))


_SHORTEST_DIGITS: dict[Scalar, Callable[[float], str]] = {FLOAT32: _shortest_float32, FLOAT64: repr}
