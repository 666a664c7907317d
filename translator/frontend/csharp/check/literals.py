"""Gives a number literal its C# type and value: `3000000000` is a uint, and `0.1f` is the float nearest to 0.1."""

import math
from fractions import Fraction

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import fold
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Number
from translator.support.codes.csharp import CSharpCode

_RADIXES = {"0x": (16, ir.Notation.HEX), "0b": (2, ir.Notation.BINARY)}
_INTEGER_TYPES = {
    "": (cs.INT, cs.UINT, cs.LONG, cs.ULONG),
    "u": (cs.UINT, cs.ULONG),
    "l": (cs.LONG, cs.ULONG),
    "ul": (cs.ULONG,),
    "lu": (cs.ULONG,),
}
_MAX_DIGITS = 2000
_FLOAT_OVERFLOW = 2.0**128


def constant(number: Number, type: cs.Primitive, span: Span, notation: ir.Notation = ir.Notation.DECIMAL) -> Value:
    number = fold.convert(number, type.scalar)
    return Value(type, ir.Literal(type.scalar, number, notation, span=span), span, number)


def number(literal: syntax.NumberLiteral) -> Value:
    text, span = literal.text.lower().replace("_", ""), literal.span
    radix, notation = _RADIXES.get(text[:2], (10, ir.Notation.DECIMAL))
    if radix == 10 and text.endswith("m"):
        raise CSharpCode.UNSUPPORTED_TYPE.refusal(span, f"{quoted(span)} is a `decimal`", cs.DECIMAL.help)
    try:
        if len(text) > _MAX_DIGITS:
            raise OverflowError
        if radix == 10 and any(mark in text for mark in ".efd"):
            return _real(text, span)
        digits = text.rstrip("ul")
        magnitude = int(digits if radix == 10 else digits[2:], radix)
        for type in _INTEGER_TYPES[text[len(digits) :]]:
            if magnitude <= type.scalar.maximum:
                return constant(magnitude, type, span, notation)
        raise OverflowError
    except OverflowError:
        message = f"{quoted(span)} is too large for its type"
        raise CSharpCode.BAD_CONSTANT.refusal(span, message, "use a `double`") from None
    except (ValueError, KeyError):
        raise CSharpCode.BAD_CONSTANT.refusal(span, f"{quoted(span)} is not a number", "check its digits") from None


def _real(text: str, span: Span) -> Value:
    digits = text.rstrip("fd")
    type = cs.FLOAT if text.endswith("f") else cs.DOUBLE
    value = float(digits)
    if type is cs.FLOAT and 0 < value < _FLOAT_OVERFLOW:
        value = _nearest_float32(digits, value)
    if math.isinf(fold.convert(value, type.scalar)):
        raise OverflowError
    return constant(value, type, span)


def _nearest_float32(digits: str, nearest_double: float) -> float:
    """Avoids double rounding: the nearest double may lie exactly between two floats when the decimal does not."""
    below, above = (fold.convert(math.nextafter(nearest_double, end), cs.FLOAT.scalar) for end in (0, math.inf))
    if below == above or nearest_double - below != above - nearest_double:
        return nearest_double
    exact = Fraction(digits)
    return below if exact < nearest_double else above if exact > nearest_double else nearest_double


def negated_minimum(operand: syntax.Expression, span: Span) -> Value | None:
    """`-2147483648` is an int, although `2147483648` is not."""
    if isinstance(operand, syntax.NumberLiteral) and "u" not in operand.text.lower():
        magnitude = number(operand)
        for unsigned, signed in ((cs.UINT, cs.INT), (cs.ULONG, cs.LONG)):
            if magnitude.type is unsigned and magnitude.constant == -signed.scalar.minimum:
                return constant(signed.scalar.minimum, signed, span)
    return None
