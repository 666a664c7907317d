"""Mathematical built-ins."""

from collections.abc import Callable, Iterator
from typing import Any

from translator.ir.builtins import floats
from translator.ir.builtins.row import Builtin, Fault, ufunc
from translator.ir.scalars import float_format
from translator.ir.types import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64

_SUFFIXES = {type: float_format(type).maths_suffix for type in (FLOAT32, FLOAT64)}


def _c_function(name: str, arity: int, evaluate: Callable[..., Any], *, is_exact: bool) -> Iterator[Builtin]:
    for type, suffix in _SUFFIXES.items():
        yield Builtin(name, (type,) * arity, type, name + suffix, f"C's `{name}`.", evaluate, is_exact=is_exact)


def _exact_functions() -> Iterator[Builtin]:
    for name in ("sqrt", "fabs", "floor", "ceil", "trunc", "rint"):
        yield from _c_function(name, 1, ufunc(name), is_exact=True)
    for name in ("copysign", "nextafter"):
        yield from _c_function(name, 2, ufunc(name), is_exact=True)
    yield from _c_function("round", 1, floats.round_half_away, is_exact=True)
    yield from _c_function("remainder", 2, floats.nearest_remainder, is_exact=True)
    yield from _c_function("fma", 3, floats.fused_multiply_add, is_exact=True)
    for type, suffix in _SUFFIXES.items():
        for name in ("isnan", "isinf", "isfinite", "signbit"):
            yield Builtin(name, (type,), BOOL, name, f"C's `{name}`.", ufunc(name))
        yield Builtin("ldexp", (type, INT32), type, f"ldexp{suffix}", "C's `ldexp`.", ufunc("ldexp"))
        doc = "The binary exponent of a finite number other than zero."
        yield Builtin("ilogb", (type,), INT32, f"ilogb{suffix}", doc, lambda np, x: np.frexp(x)[1] - 1)


def _approximate_functions() -> Iterator[Builtin]:
    for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
        yield from _c_function(name, 1, ufunc(name), is_exact=False)
        yield from _c_function(f"a{name}", 1, ufunc(f"arc{name}"), is_exact=False)
    for name in ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt"):
        yield from _c_function(name, 1, ufunc(name), is_exact=False)
    for name, numpy_name in (("atan2", "arctan2"), ("pow", "power"), ("hypot", "hypot")):
        yield from _c_function(name, 2, ufunc(numpy_name), is_exact=False)
    yield from _c_function("rsqrt", 1, lambda np, x: 1 / np.sqrt(x), is_exact=False)
    name, doc = "rsqrt_estimate", "1 / sqrt(x) in one instruction. Like x86's estimate, it takes a subnormal as zero."
    yield Builtin(name, (FLOAT32,), FLOAT32, name, doc, floats.flushed_reciprocal_root, helper=name, is_exact=False)


def _orderings() -> Iterator[Builtin]:
    for type in (INT32, UINT32, INT64, UINT64):
        yield Builtin("min", (type, type), type, "min", "The smaller integer.", ufunc("minimum"))
        yield Builtin("max", (type, type), type, "max", "The larger integer.", ufunc("maximum"))
    for type in _SUFFIXES:
        for name, which, evaluate in (("minimum", "smaller", floats.minimum), ("maximum", "larger", floats.maximum)):
            doc = f"The {which} number, or NaN if either is NaN. -0 is below +0."
            yield Builtin(name, (type, type), type, name, doc, evaluate, helper="extremum")
    overflow = Fault(lambda np, x: x == np.iinfo(x.dtype).min, "the most negative integer has no absolute value")
    for type, cuda in ((INT32, "abs"), (INT64, "llabs")):
        yield Builtin("abs", (type,), type, cuda, "An integer's magnitude.", ufunc("abs"), fault=overflow)


ROWS = (*_exact_functions(), *_approximate_functions(), *_orderings())
