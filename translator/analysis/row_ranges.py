"""Gives the range of an integer built-in from the ranges of its arguments. `Ranges` takes this as its `known`.

floor_mod(x, 8)      ->      0 to 7
"""

from collections.abc import Callable

from translator.analysis.intervals import Interval, exact_result
from translator.ir import nodes as ir
from translator.ir.device import MAX_BLOCK_THREADS, WARP_SIZE
from translator.ir.types import Scalar

SHIFT_ROWS = {"shift_left": ir.Op.SHIFT_LEFT, "shift_right": ir.Op.SHIFT_RIGHT}
_FIXED = {"lane_id": Interval(0, WARP_SIZE - 1), "barrier_count": Interval(0, MAX_BLOCK_THREADS)}
_FIXED |= dict.fromkeys(("count_ones", "leading_zeros", "find_first_set"), Interval(0, 64))


def row_range(node: ir.Expr, of: Callable[[ir.Expr], Interval]) -> Interval | None:
    if not isinstance(node, ir.Intrinsic) or not isinstance(type := node.type, Scalar):
        return None
    match node.builtin.name, [of(argument) for argument in node.arguments]:
        case "wrap_index", [index, length] if index.low < 0:
            return Interval(min(0, index.low + length.low), max(index.high, length.high - 1))
        case "wrap_index", [index, _]:
            return index
        case "floor_div", [dividend, divisor] if divisor.low >= 0:
            quotients = [a // max(b, 1) for a in dividend for b in divisor] + ([0] if divisor.low == 0 else [])
            return Interval(min(quotients), max(quotients))
        case "floor_div", [dividend, _]:
            return Interval(-max(-dividend.low, dividend.high), max(-dividend.low, dividend.high))
        case "floor_mod", [dividend, divisor]:
            highest = max(divisor.high - 1, 0)
            return Interval(min(divisor.low + 1, 0), min(highest, dividend.high) if dividend.low >= 0 else highest)
        case name, [value, count] if name in SHIFT_ROWS and count.low >= 0 and count.high < type.bits:
            return exact_result(SHIFT_ROWS[name], value, count, type)
        case "shift_right", [value, _]:
            return value.union(Interval(0, 0))
        case "wrapping_abs" | "abs", [value] if value.low > type.minimum:
            return Interval(0, max(-value.low, value.high))
    return _FIXED.get(node.builtin.name)
