"""Turns what a `for` iterates over into the header of a C loop.

for i in range(a, b)   ->   for (i = a; i < b; i++)
for x in row           ->   for (index = 0; index < len(row); index++), with x = row[index]
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from translator.frontend.python.lowering import arrays
from translator.frontend.python.lowering.builder import Purity
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.types import type_name
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import BOOL, INT32, INT64, UINT64, Scalar

from .values import Array, Fleeting, Plain, Strided, Tuple, Value, cast, counting, narrow, wide

Items = Callable[[ir.Expr], Value]


@dataclass(frozen=True, slots=True)
class Iteration:
    """`item` makes an iteration's value from the counter. `counted` is the user's name for the counter, if any."""

    counter: Variable
    start: ir.Expr
    condition: ir.Expr
    step: ir.Expr
    item: Items
    counted: str | None


def iterate(frame: Frame, target: py.Expression, iterable: Value, assigned: set[str]) -> Iteration:
    """Builds the loop's header. Python evaluates the iterable once, so parts that the body may change are saved."""

    def may_change(part: ir.Expr) -> bool:
        return frame.purities.of(part) > Purity.STABLE or frame.reads_any(part, assigned) or isinstance(part, ir.Call)

    if isinstance(iterable, Fleeting) and iterable.kind == "range":
        start, stop, step = iterable.parts
        stop, step = frame.saved(stop, may_change, "stop"), frame.saved(step, may_change, "step")
        return _over_range(frame, target, *Tuple((start, stop, step)).leaves())
    count, item = _indexed(frame, frame.saved(iterable, may_change, "items"))
    counted = None
    if isinstance(iterable, Fleeting) and iterable.kind == "enumerate" and isinstance(target, py.Tuple):
        first = target.items[0] if target.items else None
        is_from_zero = fold.constant_value(iterable.parts[1].leaves()[0]) == 0
        counted = first.name if isinstance(first, py.Name) and is_from_zero else None
    counter = _counter(frame, counted, INT64)
    condition = frame.binary(Op.LESS, build.name(counter), count)
    return Iteration(counter, build.literal(0, INT64), condition, build.increment(build.name(counter)), item, counted)


def _counter(frame: Frame, name: str | None, type: Scalar) -> Variable:
    counter = frame.variables_for(name, type)[0] if name else Variable("index", type, is_temporary=True)
    frame.counters.add(counter)
    return counter


def _over_range(frame: Frame, target: py.Expression, start: ir.Expr, stop: ir.Expr, step: ir.Expr) -> Iteration:
    type, known = start.type, fold.constant_value(step)
    assert isinstance(type, Scalar)
    # Numba counts iterations, so its last step may harmlessly pass the end of int32. An int64 counter does the same.
    held = INT64 if type is INT32 and known not in (1, -1) and frame.precision == 64 else type
    start, stop, step = [cast(part, held) for part in (start, stop, step)]
    counted = target.name if isinstance(target, py.Name) else None
    counter = _counter(frame, counted, held)
    position = build.name(counter, frame.span)
    below, above = frame.binary(Op.LESS, position, stop), frame.binary(Op.GREATER, position, stop)
    if known is None:
        descends = frame.binary(Op.LESS, step, build.zero(held))
        above = build.literal(False, BOOL) if held is UINT64 else frame.binary(Op.AND_THEN, descends, above)
    condition = frame.select(arrays.is_positive(frame, step), below, above)
    op, spelling = Op.ADD, ir.Spelling.COMPOUND
    if isinstance(step, ir.Literal):
        op, spelling = Op.ADD if step.value > 0 else Op.SUBTRACT, ir.Spelling.POSTFIX if known in (1, -1) else spelling
        step = build.literal(abs(step.value), held)
    advance = ir.Update(held, position, op, step, held, spelling, wraps=False, span=frame.span)
    return Iteration(counter, start, condition, advance, lambda at: Plain(at if held is type else narrow(at)), counted)


def _indexed(frame: Frame, iterable: Value) -> tuple[ir.Expr, Items]:
    """How many items there are, and how to get one from its int64 position."""
    match iterable:
        case Array() | Strided() if iterable.extents:
            array = frame.reusable(iterable, "items")
            return wide(array.extents[0]), lambda at: arrays.subscript(frame, array, Plain(at))
        case Tuple():
            is_constant = all(fold.constant_value(leaf) is not None for leaf in iterable.leaves())
            items = iterable if is_constant else frame.reusable(iterable)
            return build.literal(len(items.items), INT64), lambda at: arrays.item_at(frame, items, at)
        case Fleeting("range", parts):
            start, stop, step = [wide(leaf) for leaf in frame.reusable(iterable).leaves()]
            type = parts[0].type
            assert isinstance(type, Scalar)
            count = frame.once(arrays.step_count(frame, start, stop, step), "count")
            return count, lambda at: Plain(cast(counting(Op.ADD, start, counting(Op.MULTIPLY, at, step)), type))
        case Fleeting("enumerate", (inner, Plain(first))):
            count, item = _indexed(frame, inner)

            def numbered(at: ir.Expr) -> Value:
                number = counting(Op.ADD, at, first)
                return Tuple((Plain(narrow(number) if frame.index_type is INT32 else number), item(at)))

            return count, numbered
        case Fleeting("zip", parts) if parts:
            counts, getters = zip(*[_indexed(frame, part) for part in parts], strict=True)
            shortest = reduce(lambda a, b: frame.intrinsic("min", a, b), counts)
            return shortest, lambda at: Tuple(tuple([getter(at) for getter in getters]))
    help = "loop over a range, an array, a tuple, or `enumerate` or `zip` of these"
    raise frame.wrong_type(f"cannot loop over {type_name(iterable.type)}", help)
