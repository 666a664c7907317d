"""Operations that Numba's kernels need and C has not: floor division, unmasked shifts, more atomics."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from translator.ir.builtins import floats, threads
from translator.ir.builtins.row import Builtin, Effect, ufunc
from translator.ir.scalars import float_format
from translator.ir.types import FLOAT32, FLOAT64, INT16, INT32, INT64, UINT16, UINT32, UINT64, VOID, Scalar

_INTEGERS = (INT32, UINT32, INT64, UINT64)
_FLOATS = {type: float_format(type).maths_suffix for type in (FLOAT32, FLOAT64)}
_LARGEST_SQUARED_EXPONENT = 65536


def _helper(
    name: str, parameters: tuple[Scalar, ...], doc: str, evaluate: Callable[..., Any], result: Scalar | None = None
) -> Builtin:
    return Builtin(name, parameters, result or parameters[0], name, doc, evaluate, helper=name)


def _floor_divide_integers(np: Any, x: Any, y: Any) -> Any:
    overflows = (x == np.iinfo(x.dtype).min) & (y == -1)
    return np.where(overflows, 0, x // y)


def _truncated_remainder(np: Any, x: Any, y: Any) -> Any:
    size = floats.fused_multiply_add(np, -np.floor(abs(x) / abs(y)), abs(y), abs(x))
    return np.where(x < 0, -size, size)


def _floor_modulo_floats(np: Any, x: Any, y: Any) -> Any:
    rest = _truncated_remainder(np, x, y)
    return np.where(rest == 0, np.copysign(rest, y), np.where((rest < 0) != (y < 0), rest + y, rest))


def _floor_divide_floats(np: Any, x: Any, y: Any) -> Any:
    rest = _truncated_remainder(np, x, y)
    quotient = (x - rest) / y - ((rest != 0) & ((rest < 0) != (y < 0)))
    whole = np.floor(quotient)
    rounded = np.where(abs(quotient) > 0, whole + (quotient - whole > 0.5), quotient * quotient * x / y)
    return np.where(y == 0, x / y, rounded)


def _shift(operation: str, np: Any, x: Any, count: Any) -> Any:
    bits = x.itemsize * 8
    return getattr(np, operation)(x, np.where((count < 0) | (count > bits), bits, count).astype(x.dtype))


def _power(np: Any, base: Any, exponent: Any) -> Any:
    result, square, rest = np.ones_like(base), base, abs(exponent).astype("uint64")
    while rest.any():
        result, square, rest = np.where(rest & 1, result * square, result), square * square, rest >> 1
    if base.dtype.kind == "f":
        by_logarithms = np.power(base.astype("float64"), exponent).astype(base.dtype)
        by_squaring = np.where(exponent < 0, 1 / result, result)
        return np.where(abs(exponent) > _LARGEST_SQUARED_EXPONENT, by_logarithms, by_squaring)
    lowest = np.ones_like(base) << base.itemsize * 8 - 1
    return np.where((exponent >= 0) | (base == 1) | (base == -1), result, np.where(base == 0, lowest, 0))


def _find_first_set(np: Any, x: Any) -> Any:
    return np.where(x == 0, 0, np.bitwise_count((x ^ (x - 1)).astype(f"u{x.itemsize}")))


def _integer_operations() -> Iterator[Builtin]:
    for type in _INTEGERS:
        yield _helper("floor_div", (type, type), "Rounds down; 0 if there is no quotient.", _floor_divide_integers)
        yield _helper("floor_mod", (type, type), "Has the divisor's sign; 0 if that is 0.", ufunc("mod"))
        for name, operation in (("shift_left", "left_shift"), ("shift_right", "right_shift")):
            doc = "A count that is negative, or not below the width, shifts every bit out."
            yield _helper(name, (type, INT32), doc, partial(_shift, operation))
    for type in (*_INTEGERS, *_FLOATS):
        yield _helper("int_power", (type, INT64), "A whole power, by repeated squaring.", _power)
    for type, suffix in ((INT32, ""), (INT64, "ll")):
        doc = "Counts a negative index from the end."
        yield _helper(
            "wrap_index", (type, type), doc, lambda np, index, length: np.where(index < 0, index + length, index)
        )
        yield _helper("wrapping_abs", (type,), "The magnitude; the most negative integer stays.", ufunc("abs"))
        doc = "The position of the lowest one bit, from 1; 0 if there is none."
        yield Builtin("find_first_set", (type,), INT32, f"__ffs{suffix}", doc, _find_first_set)


def _skip_nan(choose: Callable[..., Any], np: Any, x: Any, y: Any) -> Any:
    return np.where(np.isnan(x), y, np.where(np.isnan(y), x, choose(np, x, y)))


def _saturate(type: Scalar, np: Any, x: Any) -> Any:
    return np.nan_to_num(np.trunc(x).clip(type.minimum, type.maximum))


def _special_function(name: str, np: Any, values: Any) -> Any:
    def at(x: float) -> float:
        try:
            return float(getattr(math, name)(x))
        except (ValueError, OverflowError):
            if name == "lgamma":
                return math.inf
            return math.copysign(math.inf, x) if x > -1 else math.nan

    return np.vectorize(at, otypes=["float64"])(values)


def _float_operations() -> Iterator[Builtin]:
    for type, suffix in _FLOATS.items():
        yield _helper("floor_div", (type, type), "The quotient, rounded down.", _floor_divide_floats)
        yield _helper("floor_mod", (type, type), "The remainder with the divisor's sign.", _floor_modulo_floats)
        for name, choose in (("fmin", floats.minimum), ("fmax", floats.maximum)):
            yield Builtin(name, (type, type), type, name + suffix, f"C's `{name}`.", partial(_skip_nan, choose))
        for name, source in (("erf", "erf"), ("erfc", "erfc"), ("tgamma", "gamma"), ("lgamma", "lgamma")):
            evaluate = partial(_special_function, source)
            yield Builtin(name, (type,), type, name + suffix, f"C's `{name}`.", evaluate, is_exact=False)
        for result, name in ((INT16, "to_short"), (UINT16, "to_ushort")):
            doc = "Toward zero, saturating, with NaN as 0."
            yield Builtin(name, (type,), result, name, doc, partial(_saturate, result), helper="to_16_bits")


def _atomics() -> Iterator[Builtin]:
    def row(name: str, type: Scalar, doc: str, evaluate: Callable[..., Any]) -> Builtin:
        return Builtin(name, (type, type), type, name, doc, evaluate, Effect.ATOMIC, "atomic_loop")

    for native in threads.ROWS:
        if native.name in ("atomic_inc", "atomic_dec") and native.evaluate:
            yield row(native.name, UINT64, native.doc, native.evaluate)
        elif native.effect is Effect.ATOMIC and native.result is UINT64 and native.name[-3:] not in ("min", "max"):
            parameters = (INT64,) * len(native.parameters)
            yield native._replace(parameters=parameters, result=INT64, cuda=native.name, helper="atomic_signed")
    for type in _FLOATS:
        for name, beats in (("min", "less"), ("max", "greater")):
            doc = f"Stores a value that is {beats} than the cell."
            yield row(f"atomic_{name}", type, doc, partial(_keep_extreme, beats, False))
            doc = f"Stores a number that is {beats} than the cell, or any number over a NaN."
            yield row(f"atomic_nan{name}", type, doc, partial(_keep_extreme, beats, True))


def _keep_extreme(beats: str, replaces_nan: bool, np: Any, old: Any, x: Any) -> Any:
    return np.where(getattr(np, beats)(x, old) | (replaces_nan & np.isnan(old) & ~np.isnan(x)), x, old)


def _thread_operations() -> Iterator[Builtin]:
    doc = "The thread's place in its warp."
    yield Builtin("lane_id", (), INT32, "lane_id", doc, effect=Effect.WARP, helper="lane_id")
    for type in (INT32, INT64):
        doc = "One bit for each lane that passed the same value."
        yield Builtin("match_any", (UINT32, type), UINT32, "__match_any_sync", doc, effect=Effect.WARP)
    yield Builtin("sleep", (UINT32,), VOID, "__nanosleep", "Pauses for some nanoseconds.", effect=Effect.FENCE)


ROWS = (*_integer_operations(), *_float_operations(), *_atomics(), *_thread_operations())
