"""Finds the *form* of each argument: what a shortcut must know of it beforehand, such as its class and its dtype.

Arguments of one form have one type in Numba and pass the same checks of type, so they can go to the same kernel.
"""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from enum import Enum, auto
from inspect import getattr_static
from types import NoneType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from translator.ir.types import BOOL, INT64, ArrayType, Scalar, StructType, Type, holds_references
from translator.run.arguments import tensors
from translator.run.arguments.arrays import accepted_dtypes
from translator.run.arguments.device_arrays import is_device_array, numba_array_class
from translator.run.arguments.dtypes import complex_dtype
from translator.run.arguments.records import field_values, is_positional
from translator.run.arguments.resident import Resident
from translator.run.backends.gpu.device import import_cupy

_BOOLS = frozenset({bool, np.bool_})
_INTEGERS = frozenset({int, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64})
_REALS = _INTEGERS | {float, np.float16, np.float32, np.float64}


class Way(Enum):
    """How a value is read."""

    NUMBER = auto()
    HUGE_INTEGER = auto()
    """A Python int that only a uint64 holds."""
    ENUM = auto()
    NULL = auto()
    RECORD = auto()
    BY_POSITION = auto()
    BY_KEY = auto()
    BY_ATTRIBUTE = auto()
    COMPLEX = auto()
    CUPY = auto()
    RESIDENT = auto()
    NUMBA = auto()
    TENSOR = auto()
    INTERFACE = auto()


class Form(NamedTuple):
    way: Way
    kind: type
    """The value's exact class."""
    dtype: Any = None
    parts: tuple["Form", ...] = ()
    """Those of a struct's fields, of an enum's value, or of a `Resident`'s storage."""


class _UnusualError(Exception):
    """No shortcut reads such a value."""


def forms_of(types: Sequence[Type], arguments: Sequence[object]) -> tuple[Form, ...] | None:
    """The arguments must have passed a full launch. Gives None if one of them always needs that."""
    try:
        return tuple(map(_form_of, types, arguments))
    except _UnusualError:
        return None


def _form_of(parameter: Type, value: Any) -> Form:
    if value is None:
        return Form(Way.NULL, NoneType)
    if isinstance(parameter, Scalar):
        return _number_form(parameter, value)
    if isinstance(parameter, StructType) and not parameter.encodes:
        return _struct_form(parameter, value)
    if isinstance(parameter, ArrayType) and not holds_references(parameter.element):
        return _array_form(value)
    raise _UnusualError


def _number_form(parameter: Scalar, value: Any) -> Form:
    kind = type(value)
    if isinstance(value, Enum) and type(value.value) is int:
        if getattr_static(kind, "value") is not getattr_static(Enum, "value"):
            raise _UnusualError  # A shortcut reads `_value_`, which is much quicker.
        return Form(Way.ENUM, kind, parts=(_number_form(parameter, value.value),))
    if kind not in (_BOOLS if parameter is BOOL else _REALS if parameter.is_float else _INTEGERS):
        raise _UnusualError
    return Form(Way.HUGE_INTEGER if kind is int and value > INT64.maximum else Way.NUMBER, kind)


def _struct_form(struct: StructType, value: Any) -> Form:
    kind = type(value)
    if kind is np.void and not holds_references(struct) and value.dtype in accepted_dtypes(struct):
        return Form(Way.RECORD, kind, value.dtype)
    if any(member.inline_length is not None for member in struct.fields):
        raise _UnusualError
    if isinstance(value, complex | np.complexfloating) and complex_dtype(struct) is not None:
        way = Way.COMPLEX
    elif is_positional(struct, value):
        way = Way.BY_POSITION
    elif kind is dict:
        way = Way.BY_KEY
    elif not isinstance(value, Mapping) and (
        isinstance(value, tuple | SimpleNamespace) or dataclasses.is_dataclass(kind)
    ):
        way = Way.BY_ATTRIBUTE
    else:
        raise _UnusualError
    types = [member.type for member in struct.fields]
    return Form(way, kind, parts=tuple(map(_form_of, types, field_values(struct, value, ""))))


def _array_form(array: Any) -> Form:
    cupy, kind = import_cupy(), type(array)
    if kind is cupy.ndarray:
        return Form(Way.CUPY, kind, array.dtype)
    if isinstance(array, Resident) and type(array.storage) is cupy.ndarray:
        return Form(Way.RESIDENT, kind, parts=(_array_form(array.storage),))
    # Numba's mapped and managed arrays are NumPy's too, so a launch must wait for what it writes to them.
    if isinstance(array, Resident | np.ndarray) or not is_device_array(array):
        raise _UnusualError
    if kind is numba_array_class() and cupy.cuda.runtime.getDeviceCount() == 1:
        return Form(Way.NUMBA, kind, array.dtype)
    if tensors.is_plain_tensor(array) and array.is_cuda:
        return Form(Way.TENSOR, kind, array.dtype)
    if not isinstance(dtype := getattr(array, "dtype", None), Hashable):
        raise _UnusualError
    return Form(Way.INTERFACE, kind, dtype)
