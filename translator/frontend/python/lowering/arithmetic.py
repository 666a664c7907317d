"""Lowers Python's operators, with the types and the results that compiled Numba gives them.

a + b      (int32, int32)     ->   (int64)a + (int64)b
a // b     (int64, int64)     ->   floor_div(a, b)
"""

from collections.abc import Sequence
from functools import cache, reduce
from itertools import product

from translator.frontend.python import types
from translator.frontend.python.host.symbols import as_type
from translator.frontend.python.lowering import failures, times
from translator.frontend.python.lowering.conversions import (
    adapt,
    convert,
    make_complex,
    mismatch,
    number_as,
    parts_of,
    truth,
    widened,
)
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Member, Plain, Static, Tuple, Value, cast, is_none, member_value
from translator.frontend.python.syntax.operators import COMPARISONS
from translator.frontend.python.types import (
    BFLOAT16,
    COMPLEXES,
    FLOATS,
    NUMBERS,
    PARTS,
    SIGNED,
    SMALL_FLOATS,
    TIMES,
    UNSIGNED,
    Overload,
    uniform,
)
from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.builtins import halves
from translator.ir.nodes import Op, UnaryOp
from translator.ir.types import (
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    INT32,
    INT64,
    UINT8,
    UINT32,
    UINT64,
    Scalar,
    Type,
    unsigned_of,
)

_WORDS = list(product((INT64, UINT64), repeat=2))
_INTEGRAL: list[Overload] = [(a, b, UINT64 if a is b is UINT64 else INT64) for a, b in _WORDS]
_REAL = uniform(FLOATS, 2)
_COMPLEX = uniform(COMPLEXES, 2)
_SHIFTS: list[Overload] = [
    (type, count, INT64 if type.is_signed else UINT64) for type in SIGNED + UNSIGNED for count in (UINT64, INT64)
]
_WHOLE_POWERS: list[Overload] = [(type, count, type) for type in FLOATS for count in (INT32, INT64, UINT64)]
_ORDERED = uniform((BOOL, *SIGNED, *UNSIGNED, *FLOATS), 2)
_OVERLOADS: dict[str, list[Overload]] = {
    **dict.fromkeys(("+", "-", "*"), _INTEGRAL + _REAL + _COMPLEX),
    **dict.fromkeys(("//", "%"), _INTEGRAL + _REAL),
    **dict.fromkeys(("&", "|", "^"), uniform([BOOL], 2) + _INTEGRAL),
    **dict.fromkeys(("<<", ">>"), _SHIFTS),
    **dict.fromkeys(("<", "<=", ">", ">="), _ORDERED),
    **dict.fromkeys(("==", "!="), _ORDERED + _COMPLEX),
    "/": [(a, b, FLOAT64) for a, b in _WORDS] + _REAL + _COMPLEX,
    "**": _INTEGRAL + _WHOLE_POWERS + _REAL + _COMPLEX,
}
_BITWISE = ("&", "|", "^", "<<", ">>")
_ROWS = {"//": "floor_div", "%": "floor_mod", "<<": "shift_left", ">>": "shift_right"}
_COMPLEX_FUNCTIONS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "**": "complex_power"}
_LARGEST_EXACT_DOUBLE = 1 << 53


@cache
def _overload(symbol: str, left: Type, right: Type) -> Overload | None:
    return types.choose(_OVERLOADS.get(symbol, ()), (left, right), unsafe=symbol not in _BITWISE)


def _resolve(frame: Frame, symbol: str, left: Value, right: Value) -> Overload:
    are_numbers = isinstance(left, Plain) and isinstance(right, Plain)
    if not are_numbers or (overload := _overload(symbol, left.type, right.type)) is None:
        raise mismatch(frame, f"`{symbol}`", (left, right))
    return overload


def at_precision(frame: Frame, result: Type, operands: Sequence[Value]) -> Type:
    """With `--precision 32`, returns the 32-bit form of `result` if every operand is an integer that fits it."""
    if frame.precision == 64 or not isinstance(result, Scalar):
        return result
    halved = {INT64: INT32, UINT64: UINT32, FLOAT64: FLOAT32}.get(result, result)
    holder = {INT64: (BOOL, *SIGNED[:3], *UNSIGNED[:2])}.get(result, (BOOL, *SIGNED[:3], *UNSIGNED[:3]))
    return halved if all(operand.type in holder for operand in operands) else result


def binary(frame: Frame, symbol: str, left: Value, right: Value) -> Value:
    if symbol == "+" and isinstance(left, Tuple) and isinstance(right, Tuple):
        return Tuple(left.items + right.items)
    left, right = member_value(left), member_value(right)
    if left.type in TIMES or right.type in TIMES:
        return times.binary(frame, symbol, left, right)
    if symbol in halves.OPERATIONS and _are_bfloats(left.type, right.type):
        # A float32 has so many more digits that rounding twice gives the nearest bfloat16.
        return convert(frame, binary(frame, symbol, *[convert(frame, x, FLOAT32) for x in (left, right)]), BFLOAT16)
    if symbol not in ("<<", ">>") and not (symbol == "**" and left.type in (FLOAT16, *FLOATS)):
        left, right = adapt(frame, (left, right))
    if symbol in halves.OPERATIONS and _are_halves(left.type, right.type):
        return Plain(frame.intrinsic(halves.OPERATIONS[symbol], *[number_as(frame, x, FLOAT16) for x in (left, right)]))
    _, second, result = _resolve(frame, symbol, left, right)
    result = at_precision(frame, result, (left,) if symbol in ("<<", ">>") else (left, right))
    if symbol in ("/", "//", "%") and failures.are_reported(frame):
        left, right = frame.reusable(left), frame.reusable(right)
        _check_divisor(frame, symbol, right, result)
    first = number_as(frame, left, result)
    if result in PARTS:
        operands = [Plain(first), Plain(number_as(frame, right, result))]
        operator = None if symbol == "**" else symbol
        return frame.compiler.call_library(frame, "complex", _COMPLEX_FUNCTIONS[symbol], operands, operator=operator)
    if symbol in ("<<", ">>"):
        return Plain(frame.intrinsic(_ROWS[symbol], first, number_as(frame, right, INT32)))
    if symbol == "**" and query.is_integer(second):
        return Plain(whole_power(frame, first, number_as(frame, right, INT64)))
    if symbol in _ROWS or symbol == "**":
        return Plain(frame.intrinsic(_ROWS.get(symbol, "pow"), first, number_as(frame, right, result)))
    return Plain(frame.binary(Op(symbol), first, number_as(frame, right, result)))


def _check_divisor(frame: Frame, symbol: str, divisor: Value, result: Type) -> None:
    """Numba's fast division of float32s makes no check."""
    is_fast = frame.inference.jit.is_fast_math and symbol == "/" and result is FLOAT32
    if not is_fast and not (isinstance(divisor, Plain) and divisor.literal):
        failures.fail_if(frame, negation(truth(frame, divisor)), ZeroDivisionError, "division by zero")


def _are_halves(left: Type, right: Type) -> bool:
    """Whether one is a float16, and the other converts to that safely."""
    return FLOAT16 in (left, right) and {left, right} <= {FLOAT16, INT8, BOOL}


def _are_bfloats(left: Type, right: Type) -> bool:
    return BFLOAT16 in (left, right) and {left, right} <= {BFLOAT16, INT8, UINT8}


def whole_power(frame: Frame, base: ir.Expr, exponent: ir.Expr) -> ir.Expr:
    if isinstance(exponent, ir.Literal) and exponent.value in (2, 3):
        base = frame.once(base, "base")
        return reduce(lambda result, _: frame.binary(Op.MULTIPLY, result, base), range(int(exponent.value) - 1), base)
    return frame.intrinsic("int_power", base, exponent)


def unary(frame: Frame, symbol: str, operand: Value) -> Value:
    operand = operand if symbol == "not" else member_value(operand)
    type = operand.type
    if symbol == "not" or (symbol == "~" and type is BOOL):
        holds = truth(frame, operand)
        if isinstance(holds, ir.Literal):
            return known_truth(not holds.value)
        is_known = isinstance(operand, Plain) and operand.literal is not None
        return Plain(negation(holds), not operand.literal if is_known and isinstance(operand, Plain) else None)
    if type in SMALL_FLOATS and symbol != "~":
        result32 = unary(frame, symbol, convert(frame, operand, FLOAT32))
        return convert(frame, result32, type) if type is BFLOAT16 else result32
    if not isinstance(operand, Plain) or type not in NUMBERS or (symbol == "~" and not query.is_integer(type)):
        raise mismatch(frame, f"`{symbol}`", (operand,))
    if not isinstance(type, Scalar):
        return Plain(make_complex(frame, type, *[unary(frame, symbol, part) for part in parts_of(frame, operand)]))
    if type is FLOAT16:
        return operand if symbol == "+" else convert(frame, unary(frame, symbol, widened(operand)), type)
    result = type if type.is_float else at_precision(frame, UINT64 if type in UNSIGNED else INT64, (operand,))
    assert isinstance(result, Scalar)
    if symbol == "+":
        return Plain(cast(operand.expr, result))
    # The operation is done in the operand's own width, and only then widened.
    own = result if type is BOOL else type
    word = own if own.bits >= 32 else INT32 if own.is_signed else unsigned_of(INT32)
    changed = ir.Unary(word, UnaryOp(symbol), cast(operand.expr, word), span=frame.span)
    return Plain(cast(cast(changed, own), result))


def negation(condition: ir.Expr) -> ir.Expr:
    if isinstance(condition, ir.Binary) and condition.op is Op.NOT_EQUAL:
        return build.binary(Op.EQUAL, condition.left, condition.right, span=condition.span)
    return build.negation(condition)


def known_truth(value: bool) -> Plain:
    return Plain(build.literal(value, BOOL), value)


def compare(frame: Frame, symbol: str, left: Value, right: Value) -> Plain:
    if symbol in ("is not", "not in"):
        denied = unary(frame, "not", compare(frame, "is" if symbol == "is not" else "in", left, right))
        assert isinstance(denied, Plain)
        return denied
    if symbol == "in":
        return _contains(frame, left, right)
    if symbol in ("is", "==", "!=") and isinstance(left, Member) and isinstance(right, Member):
        if (left.kind.name, left.kind.members) == (right.kind.name, right.kind.members):
            return compare(frame, "!=" if symbol == "!=" else "==", left.value, right.value)
        frame.discard(Tuple((left, right)))
        return known_truth(symbol == "!=")
    if symbol == "is" and left.type is right.type is BOOL:
        symbol = "=="
    if symbol in ("is", "==", "!=") and (isinstance(left, Static) or isinstance(right, Static)):
        if is_none(left) or is_none(right):
            _check_never_none(frame, right if is_none(left) else left)
        frame.discard(Tuple((left, right)))
        first_kind, second_kind = [
            as_type(side.value) or side.type if isinstance(side, Static) else None for side in (left, right)
        ]
        return known_truth((first_kind == second_kind) == (symbol != "!="))
    if symbol == "is" and (left.type is BOOL) != (right.type is BOOL):
        frame.discard(Tuple((left, right)))
        return known_truth(False)
    if symbol == "is":
        raise frame.unsupported(
            "`is` compares only with None, True, False or a member of an enum that is not a number", "use `==`"
        )
    if symbol in ("==", "!=") and isinstance(left, Tuple) and isinstance(right, Tuple):
        return _compare_items(frame, symbol, frame.reusable(left).items, frame.reusable(right).items)
    if symbol not in ("==", "!="):
        left, right = member_value(left), member_value(right)
    if left.type in TIMES or right.type in TIMES:
        return times.compare(frame, symbol, left, right)
    left, right = adapt(frame, (left, right))
    type = _resolve(frame, symbol, left, right)[0]
    assert isinstance(left, Plain) and isinstance(right, Plain)
    if type in PARTS:
        first, second = [parts_of(frame, Plain(number_as(frame, side, type))) for side in (left, right)]
        return _compare_items(frame, symbol, *[frame.reusable(Tuple(side)).items for side in (first, second)])
    for one, other in ((left, right), (right, left)):
        # Numba compares these as float64. For a constant this small, comparing as uint64 gives the same answer.
        is_exact = other.literal is not None and 0 <= other.literal < _LARGEST_EXACT_DOUBLE
        if one.type is UINT64 and query.is_integer(other.type) and is_exact:
            type = UINT64
    result = frame.binary(Op(symbol), number_as(frame, left, type), number_as(frame, right, type))
    known = None if None in (left.literal, right.literal) else COMPARISONS[symbol](left.literal, right.literal)
    return Plain(result, known)


def _check_never_none(frame: Frame, value: Value) -> None:
    """Refuses `x is None` where x may be a call's result, because the IR cannot represent an optional value."""
    parameters = frame.inference.function.parameters
    are_given = [isinstance(leaf, ir.Name) and leaf.variable in parameters for leaf in value.leaves()]
    if frame.inference.meets_none and not all(are_given):
        message = "a function's result cannot be a value on one path and None on another"
        raise frame.unsupported(message, "return a flag beside the value, or a value such as -1")


def _compare_items(frame: Frame, symbol: str, first: Sequence[Value], second: Sequence[Value]) -> Plain:
    if len(first) != len(second) or not first:
        return known_truth((len(first) == len(second)) == (symbol == "=="))
    tests = [compare(frame, symbol, *pair).expr for pair in zip(first, second, strict=True)]
    return Plain(reduce(lambda a, b: frame.binary(Op.AND_THEN if symbol == "==" else Op.OR_ELSE, a, b), tests))


def _contains(frame: Frame, item: Value, collection: Value) -> Plain:
    if not isinstance(collection, Tuple):
        raise frame.unsupported("`in` searches only a tuple", "compare with the bounds, or write a loop")
    item = frame.reusable(item)
    tests = [compare(frame, "==", item, member).expr for member in frame.reusable(collection).items]
    return Plain(reduce(lambda a, b: frame.binary(Op.OR_ELSE, a, b), tests)) if tests else known_truth(False)
