"""Formats text as C's printf does."""

import math
import re
from collections.abc import Sequence
from typing import Any

_CONVERSION = re.compile(r"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t|L)?([a-zA-Z%])")
_NARROW_BITS = {"h": 16, "hh": 8}


def format_text(template: str, arguments: Sequence[Any]) -> str:
    """`arguments` are NumPy scalars."""
    pending = iter(arguments)

    def convert(match: re.Match[str]) -> str:
        flags, width, precision, size, letter = match.groups()
        if letter == "%":
            return "%"
        width, precision = (str(next(pending)) if part == "*" else part for part in (width, precision))
        value = next(pending)
        padding = f"%-{width}" if "-" in flags else f"%{width}"
        digits = "" if precision is None else f".{precision or 0}"
        if letter == "s":
            return f"{padding}{digits}s" % bool(value)
        if letter == "c":
            return f"{padding}s" % chr(int(value) & 0xFF)
        if letter in "aA":
            text = re.sub(r"\.?0*p", "p", float(value).hex())
            return f"{padding}s" % (text.upper() if letter == "A" else text)
        if letter in "eEfFgG":
            flags = flags if math.isfinite(value) else flags.replace("0", "")
            return f"%{flags}{width}{digits}{letter}" % float(value)
        bits = _NARROW_BITS.get(size, value.itemsize * 8)
        number = int(value) % (1 << bits)
        if letter in "di" and number >> bits - 1:
            number -= 1 << bits
        if letter == "p":
            return f"{padding}s" % hex(number)
        if not number:
            flags = flags.replace("#", "")
        return (f"%{flags}{width}{digits}{letter}" % number).replace("0o", "0")

    return _CONVERSION.sub(convert, template)
