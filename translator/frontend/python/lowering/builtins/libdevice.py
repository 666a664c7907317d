"""Lowers the functions of `numba.cuda.libdevice`. Numba gives all their integers signed types.

libdevice.umulhi(a, b)    ->    (int)__umulhi((unsigned)a, (unsigned)b)

Those that are neither a built-in of the IR nor a conversion are written out in library/libdevice.py.
"""

from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.conversions import arguments_for, resolve
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Plain, Value, cast
from translator.ir.builtins import BUILTINS, rounding, special
from translator.ir.builtins.row import Builtin, Effect
from translator.ir.scalars import float_format
from translator.ir.types import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, Scalar, Type

FUNCTIONS = Table()

_SIGNED: dict[Type, Scalar] = {BOOL: INT32, UINT32: INT32, UINT64: INT64}
_C_TYPES = {"int": INT32, "uint": UINT32, "ll": INT64, "ull": UINT64, "float": FLOAT32, "double": FLOAT64}
_ROUNDINGS = {"rn": "rint", "rz": "trunc", "rd": "floor", "ru": "ceil"}
# For each built-in, libdevice's name for it at each type of its first parameter.
_RENAMED: dict[str, dict[str, Scalar]] = {
    "wrapping_abs": {"abs": INT32, "llabs": INT64},
    "min": {"min": INT32, "umin": UINT32, "llmin": INT64, "ullmin": UINT64},
    "max": {"max": INT32, "umax": UINT32, "llmax": INT64, "ullmax": UINT64},
    "reverse_bits": {"brev": UINT32, "brevll": UINT64},
    "leading_zeros": {"clz": INT32, "clzll": INT64},
    "count_ones": {"popc": UINT32, "popcll": UINT64},
    "find_first_set": {"ffs": INT32, "ffsll": INT64},
    "multiply_24": {"mul24": INT32, "umul24": UINT32},
    "multiply_high": {"mulhi": INT32, "umulhi": UINT32, "mul64hi": INT64, "umul64hi": UINT64},
    "bits_as_int32": {"float_as_int": FLOAT32},
    "bits_as_int64": {"double_as_longlong": FLOAT64},
    "bits_as_float32": {"int_as_float": INT32},
    "bits_as_float64": {"longlong_as_double": INT64},
    "isnan": {"isnanf": FLOAT32, "isnand": FLOAT64},
    "isinf": {"isinff": FLOAT32, "isinfd": FLOAT64},
    "isfinite": {"finitef": FLOAT32, "isfinited": FLOAT64},
    "signbit": {"signbitf": FLOAT32, "signbitd": FLOAT64},
    "rint": {"nearbyintf": FLOAT32, "nearbyint": FLOAT64},
    "ldexp": {"scalbnf": FLOAT32, "scalbn": FLOAT64},
    "add_unfused": {"fadd_rn": FLOAT32, "dadd_rn": FLOAT64},
    "fma": {"fmaf_rn": FLOAT32, "fma_rn": FLOAT64},
    "sqrt": {"dsqrt_rn": FLOAT64},
    "fast_divide": {"fast_fdividef": FLOAT32},
    **{f"fast_{name}": {f"fast_{name}f": FLOAT32} for name in ("sin", "cos", "tan", "exp", "log", "log2", "log10")},
}
_IN_BOTH_PRECISIONS = {"exp10", "fdim", "fmod", "frexp", "llrint", "llround", "logb", "modf", "powi", "rcbrt"}
_IN_BOTH_PRECISIONS |= {"sincos", "sinpi", "cospi", "sincospi", "normcdf", "remquo"}
_WRITTEN_OUT = (
    *[name + suffix for name in sorted(_IN_BOTH_PRECISIONS) for suffix in ("", "f")],
    *("dmul_rn", "fmul_rn", "fsub_rn", "ddiv_rn", "fdiv_rn", "drcp_rn", "frcp_rn", "fsqrt_rn", "saturatef"),
    *("fast_exp10f", "fast_powf", "fast_sincosf", "double2hiint", "double2loint", "hiloint2double"),
    *("hadd", "rhadd", "uhadd", "urhadd", "sad", "usad", "byte_perm", "frsqrt_rn", "float2half_rn", "half2float"),
)


def _as_signed(type: Type) -> Scalar:
    assert isinstance(type, Scalar)
    return _SIGNED.get(type, type)


def _built_in(name: str, row: Builtin, frame: Frame, *values: Value) -> Value:
    overload = resolve(frame, f"{name}()", [tuple(map(_as_signed, (*row.parameters, row.result)))], values)
    given = zip(arguments_for(frame, overload, values), row.parameters, strict=True)
    result = frame.intrinsic(row.name, *[cast(value, type) for value, type in given if isinstance(type, Scalar)])
    return Plain(cast(result, _as_signed(row.result)))


def _converted(name: str, source: Scalar, target: Scalar, whole: str, frame: Frame, x: Value) -> Value:
    [given] = arguments_for(frame, resolve(frame, f"{name}()", [(_as_signed(source), target)], [x]), [x])
    exact = frame.intrinsic(whole, given) if target.is_integer else cast(given, source)
    return Plain(cast(cast(exact, target), _as_signed(target)))


def _written_out(name: str, frame: Frame, *values: Value) -> Value:
    return frame.compiler.call_library(frame, "libdevice", name, values)


def _define_families() -> None:
    for row in BUILTINS.values():
        first = row.parameters[0] if row.effect is Effect.PURE and row.parameters else None
        names = [name for name, type in _RENAMED.get(row.name, {}).items() if type is first]
        is_float = isinstance(first, Scalar) and first.is_float and not row.helper
        if isinstance(first, Scalar) and is_float and row.cuda == row.name + float_format(first).maths_suffix:
            names.append(row.cuda)
        for name in names:
            FUNCTIONS.add(f"cuda.libdevice.{name}", _built_in, name, row)
    for row in (*rounding.ROWS, *special.ROWS):
        name = row.cuda.removeprefix("__")
        FUNCTIONS.add(f"cuda.libdevice.{name}", _built_in, name, row)
    for source_name, source in _C_TYPES.items():
        for target_name, target in _C_TYPES.items():
            # The other roundings to a float are built-ins.
            modes = _ROUNDINGS if target.is_integer else {"rn": ""}
            exists = source.is_float != target.is_float or (source, target) == (FLOAT64, FLOAT32)
            for mode, whole in modes.items() if exists else ():
                name = f"{source_name}2{target_name}_{mode}"
                FUNCTIONS.add(f"cuda.libdevice.{name}", _converted, name, source, target, whole)
    for name in _WRITTEN_OUT:
        FUNCTIONS.add(f"cuda.libdevice.{name}", _written_out, name)


_define_families()
