"""Lowers operators on datetime64 and timedelta64. Operands of two units are brought to the finer one.

end - start   ->   Timedelta64_D{subtract_times(end.ticks, start.ticks)}
"""

from math import prod

from translator.frontend.python.lowering.conversions import convert, mismatch
from translator.frontend.python.lowering.encoded import code_of, from_code
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Plain, Value
from translator.frontend.python.types import TIME_TYPES, TIME_UNITS, TIMES, Time
from translator.ir import build, query
from translator.ir.nodes import Op
from translator.ir.types import INT64

_STEPS = (12, 0, 7, 24, 60, 60, 1000, 1000, 1000, 1000, 1000, 1000)
"""How many of the next unit each has. A month has no fixed number of weeks."""
_GIVES_DATE = {
    ("+", False, False): False,
    ("+", True, False): True,
    ("+", False, True): True,
    ("-", False, False): False,
    ("-", True, False): True,
    ("-", True, True): False,
}
"""By the operator, and by whether each operand is a date."""


def binary(frame: Frame, symbol: str, left: Value, right: Value) -> Value:
    duration, factor = (left, right) if left.type in TIMES else (right, left)
    if symbol == "*" and query.is_integer(factor.type) and not TIMES[duration.type].is_date:
        left, right = frame.reusable(left), frame.reusable(right)
        duration, factor = (left, right) if left.type in TIMES else (right, left)
        assert isinstance(duration, Plain)
        ticks = _call(frame, "scale_time", code_of(frame, duration), convert(frame, factor, INT64))
        return from_code(frame, duration.type, ticks)
    unit, first, second = _in_one_unit(frame, symbol, left, right)
    key = symbol, TIMES[left.type].is_date, TIMES[right.type].is_date
    if key == ("/", False, False):
        return _call(frame, "divide_times", first, second)
    if key not in _GIVES_DATE:
        raise mismatch(frame, f"`{symbol}`", (left, right))
    ticks = _call(frame, "add_times" if symbol == "+" else "subtract_times", first, second)
    return from_code(frame, TIME_TYPES[Time(_GIVES_DATE[key], unit)], ticks)


def compare(frame: Frame, symbol: str, left: Value, right: Value) -> Plain:
    """NaT is unequal to everything, and neither before nor after it."""
    _, first, second = _in_one_unit(frame, symbol, left, right)
    if TIMES[left.type].is_date != TIMES[right.type].is_date:
        raise mismatch(frame, f"`{symbol}`", (left, right))
    first, second = frame.reusable(first), frame.reusable(second)
    holds = frame.binary(Op("==" if symbol == "!=" else symbol), first.expr, second.expr)
    holds = frame.binary(Op.AND_THEN, _call(frame, "are_times", first, second).expr, holds)
    return Plain(build.negation(holds) if symbol == "!=" else holds)


def _in_one_unit(frame: Frame, symbol: str, left: Value, right: Value) -> tuple[str, Plain, Plain]:
    if not (isinstance(left, Plain) and isinstance(right, Plain) and left.type in TIMES and right.type in TIMES):
        raise mismatch(frame, f"`{symbol}`", (left, right))
    finest = max(TIME_UNITS.index(TIMES[each.type].unit) for each in (left, right))

    def ticks(time: Plain) -> Plain:
        factor = prod(_STEPS[TIME_UNITS.index(TIMES[time.type].unit) : finest])
        if not 0 < factor <= INT64.maximum:
            raise mismatch(frame, f"`{symbol}`", (left, right))
        code = code_of(frame, time)
        return code if factor == 1 else _call(frame, "scale_time", code, Plain(build.literal(factor, INT64)))

    return TIME_UNITS[finest], ticks(left), ticks(right)


def _call(frame: Frame, name: str, *arguments: Value) -> Plain:
    result = frame.compiler.call_library(frame, "times", name, arguments)
    assert isinstance(result, Plain)
    return result
