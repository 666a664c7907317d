"""Evaluates the calls that may appear in a host constant, such as `math.sqrt(2)` or `np.arange(8)`.

Only the listed functions are called. Each depends on nothing but its arguments, and has no side effect.
"""

import builtins
import cmath
import enum
import math
import sys
import warnings
from collections import namedtuple
from collections.abc import Sequence
from typing import Any

from translator.frontend.python.arguments import type_of_dtype
from translator.frontend.python.host.symbols import DeviceArray, Jit, Signature, Symbol, as_type
from translator.frontend.python.types import NUMBERS, TupleType, type_name
from translator.ir.types import INT64, ArrayType, PointerType, Type

MAX_ELEMENTS = 1 << 20

DECORATORS = {
    **dict.fromkeys(("cuda.jit", "cs2cu.kernel"), Jit()),
    **dict.fromkeys(("numba.jit", "numba.njit", "numba.register_jitable"), Jit(is_device=True)),
}

_BUILTINS = frozenset({"abs", "bool", "complex", "divmod", "float", "int", "len", "max", "min", "ord", "round", "sum"})
_BUILTINS |= {"dict", "list", "range", "tuple"}
_SLOW_FOR_LARGE_ARGUMENTS = frozenset({"factorial", "comb", "perm"})
_LARGEST_SLOW_ARGUMENT = 1000
_FROM_A_SHAPE = frozenset({"zeros", "ones", "full"})
_NUMPY_FUNCTIONS = _FROM_A_SHAPE | {"array", "asarray", "ascontiguousarray", "arange", "linspace", "finfo", "iinfo"}
_NUMPY_FUNCTIONS |= {"sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "abs", "floor", "ceil", "sum", "prod"}
_NUMPY_FUNCTIONS |= {"radians", "degrees", "deg2rad", "rad2deg", "dtype", "asfortranarray"}
_NUMPY_FUNCTIONS |= {"eye", "identity", "outer", "cumsum", "square", "round", "flip"}
METHODS = frozenset({"astype", "reshape", "ravel", "flatten", "copy", "transpose", "sum", "min", "max", "bit_length"})
METHODS |= {"get"}
ATTRIBUTES = frozenset({"shape", "size", "ndim", "T", "dtype", "real", "imag", "eps", "tiny"})

MATH_CONSTANTS: dict[str, float] = {
    f"{module}.{name}": getattr(math, name)
    for module in ("math", "cmath", "numpy")
    for name in ("pi", "e", "tau", "inf", "nan")
}
MATH_CONSTANTS |= {f"sys.float_info.{name}": getattr(sys.float_info, name) for name in ("min", "max", "epsilon")}
MATH_CONSTANTS["sys.maxsize"] = INT64.maximum


class NotConstantError(Exception):
    """Raised when a value could be known only by running the file."""


def is_numpy(value: object) -> bool:
    return type(value).__module__.startswith("numpy")


def is_table(value: Any) -> bool:
    """Whether the value is a NumPy array with at least one axis, which becomes a table in constant memory."""
    return is_numpy(value) and getattr(value, "ndim", 0) > 0


def is_named_tuple_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields")


def check_size(count: float) -> None:
    if count > MAX_ELEMENTS:
        raise NotConstantError(f"it has more than {MAX_ELEMENTS} elements")


def call(function: object, arguments: list[Any], keywords: dict[str, Any]) -> object:
    """May raise whatever the function itself raises."""
    name = function.name if isinstance(function, Symbol) else ""
    module, _, member = name.rpartition(".")
    result = as_type(function)
    parameters = types_in(arguments)
    if result and parameters is not None and module not in ("builtins", "numpy"):
        return Signature(parameters, result)
    if module == "builtins" and member in _BUILTINS:
        value = getattr(builtins, member)(*arguments, **keywords)
        check_size(len(value) if isinstance(value, range) else 0)
        return value
    if module == "numpy.*":
        return _starred_extreme(member, arguments)
    if name == "enum.auto":
        return enum.auto()
    if name == "collections.namedtuple":
        return namedtuple(*arguments, **keywords)
    if is_named_tuple_class(function) and callable(function):
        return function(*arguments, **keywords)
    if result in NUMBERS:
        return _numpy(type_name(result), arguments, keywords)
    if module in ("math", "cmath") and not member.startswith("_"):
        if member in _SLOW_FOR_LARGE_ARGUMENTS and max(arguments) > _LARGEST_SLOW_ARGUMENT:
            raise NotConstantError("it is too large")
        return getattr(math if module == "math" else cmath, member)(*arguments, **keywords)
    if module == "numpy" and member in _NUMPY_FUNCTIONS:
        return _numpy(member, arguments, keywords)
    if name in ("cuda.to_device", "cuda.device_array"):
        shape = _numpy("shape", arguments[:1], {}) if name == "cuda.to_device" else arguments[0]
        return DeviceArray(tuple(shape) if isinstance(shape, Sequence) else (shape,))
    if module in ("numba", "cuda") and (made := _make_type(member, arguments)):
        return made
    if isinstance(getattr(function, "__self__", None), dict) and callable(function):
        return function(*arguments, **keywords)
    if getattr(function, "__name__", None) in METHODS and callable(function):
        return function(*_with_dtypes(arguments), **dict(zip(keywords, _with_dtypes(keywords.values()), strict=True)))
    raise NotConstantError(f"we would have to run {function!r}")


def _starred_extreme(name: str, arguments: list[Any]) -> object:
    """`min` or `max` after `from numpy import *`, which brings in NumPy's own only since NumPy 2."""
    if len(arguments) == 1:
        return _numpy(name, arguments, {})
    if len(arguments) == 2 and isinstance(arguments[1], int) and arguments[1] in (0, -1):
        raise NotConstantError(f"NumPy's {name}(), which `*` imports, would take {arguments[1]} for an axis")
    return getattr(builtins, name)(*arguments)


def types_in(values: Sequence[object]) -> tuple[Type, ...] | None:
    types = [as_type(value) for value in values]
    return None if None in types else tuple(type for type in types if type)


def array_of(element: Type, index: object) -> Type:
    """Returns the array type that a subscript such as `float32[:, :]` names."""
    axes = index if isinstance(index, tuple) else (index,)
    if not axes or not all(isinstance(axis, slice) for axis in axes) or isinstance(element, ArrayType):
        raise NotConstantError("an array type has a `:` for each axis, as in float32[:, :]")
    if len(axes) > 1 and axes[0].step == 1:
        raise NotConstantError("arrays in Fortran order are not supported")
    return ArrayType(element, len(axes))


def _make_type(name: str, arguments: list[Any]) -> Type | None:
    if name == "from_dtype":
        return as_type(arguments[0]) or type_of_dtype(arguments[0])
    if name == "Tuple":
        items = types_in(arguments[0])
        return None if items is None else TupleType(items)
    if not arguments or not (element := as_type(arguments[0])):
        return None
    if name == "Array" and arguments[2] != "F" and 0 < arguments[1] <= 32:
        return ArrayType(element, arguments[1])
    if name == "UniTuple":
        check_size(arguments[1])
        return TupleType((element,) * arguments[1])
    return PointerType(element) if name == "CPointer" else None


def _with_dtypes(values: Any) -> list[Any]:
    """Replaces each type with NumPy's name for it, also inside tuples and lists."""
    changed: list[Any] = []
    for value in values:
        if isinstance(value, tuple | list):
            changed.append(type(value)(_with_dtypes(value)))
        else:
            changed.append(type_name(named) if (named := as_type(value)) else value)
    return changed


def _numpy(name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    # NumPy's own functions give a table NumPy's own rounding and promotion. Most files never get here.
    import numpy

    arguments, keywords = _with_dtypes(arguments), dict(zip(keywords, _with_dtypes(keywords.values()), strict=True))
    if name in _FROM_A_SHAPE:
        check_size(numpy.prod(arguments[0] if arguments else keywords["shape"], dtype=float))
    elif name in ("eye", "identity"):
        check_size(max(side for side in (*arguments, *keywords.values()) if isinstance(side, int | numpy.integer)) ** 2)
    elif name == "outer":
        check_size(numpy.size(arguments[0]) * numpy.size(arguments[1]))
    elif name == "linspace":
        check_size(arguments[2] if len(arguments) > 2 else keywords.get("num", 0))
    elif name == "arange":
        start, stop, step = [*([0] if len(arguments) == 1 else []), *arguments, keywords.get("step", 1)][:3]
        check_size((keywords.get("stop", stop) - start) / step)
    with warnings.catch_warnings(action="ignore"):
        return getattr(numpy, name)(*arguments, **keywords)
