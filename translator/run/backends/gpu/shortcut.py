"""The fast path for launches whose arguments are all device arrays, numbers or NumPy records.

It skips the marshaller. Any other argument, valid or not, makes it decline, and the general path takes over.
"""

import struct
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from translator.ir.abi import passed_types
from translator.ir.device import Dim3
from translator.ir.symbols import Function
from translator.ir.types import BOOL, ArrayType, Scalar, Type, holds_references
from translator.run.arguments.arrays import MAX_ELEMENTS, accepted_dtypes, alignment_of
from translator.run.arguments.dtypes import dtype_of
from translator.run.backends.base import Shortcut
from translator.run.backends.gpu.device import import_cupy

_Flattener = Callable[[Any], tuple[Any, ...] | None]
"""Gives an argument's flat values, or None if it is not of the commonest kind."""

_INTEGERS = frozenset({int, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64})
_REALS = _INTEGERS | {float, np.float32, np.float64}


def make_shortcut(kernel: Function, start: Callable[[Dim3, Dim3, list[Any]], None]) -> Shortcut | None:
    types = passed_types(kernel)
    if any(holds_references(type.element if isinstance(type, ArrayType) else type) for type in types):
        return None
    flatteners = [_flattener(type) for type in types]

    def shortcut(grid: Dim3, block: Dim3, arguments: tuple[Any, ...]) -> bool:
        values: list[Any] = []
        if len(arguments) != len(flatteners):
            return False
        try:
            for flatten, argument in zip(flatteners, arguments):  # noqa: B905 - a keyword costs time here.
                flat = flatten(argument)
                if flat is None:
                    return False
                values += flat
            start(grid, block, values)
        except (struct.error, OverflowError):
            return False  # A number is out of range; the general path says which.
        return True

    return shortcut


def _flattener(parameter: Type) -> _Flattener:
    if isinstance(parameter, ArrayType):
        return _array_flattener(parameter)
    if parameter is BOOL:
        return lambda value: (value,) if type(value) is bool else None
    if isinstance(parameter, Scalar):
        accepted, convert = (_REALS, float) if parameter.is_float else (_INTEGERS, int)
        return lambda value: (convert(value),) if type(value) in accepted else None
    dtype = dtype_of(parameter)
    return lambda value: (value.tobytes(),) if type(value) is np.void and value.dtype == dtype else None


def _array_flattener(parameter: ArrayType) -> _Flattener:
    ndarray, rank = import_cupy().ndarray, parameter.rank
    dtypes, alignment = accepted_dtypes(parameter.element), alignment_of(parameter.element)
    by_typestr = {dtype.str: dtype for dtype in dtypes if dtype.names is None}

    def flatten(array: Any) -> tuple[Any, ...] | None:
        if type(array) is ndarray:
            # `flags` builds an object on each call, which `_c_contiguous` does not.
            address, shape, dtype, is_usable = array.data.ptr, array.shape, array.dtype, array._c_contiguous
        elif interface := getattr(array, "__cuda_array_interface__", None):
            (address, is_read_only), shape = interface["data"], interface["shape"]
            dtype = by_typestr.get(interface["typestr"])
            is_usable = dtype is not None and not (is_read_only or interface.get("strides") or interface.get("stream"))
        else:
            return None
        fits = is_usable and dtype in dtypes and len(shape) == rank and 0 < prod(shape) <= MAX_ELEMENTS
        return (address, *shape) if fits and not address % alignment else None

    return flatten
