"""The fast path for launches whose arguments are all numbers, NumPy records or arrays on the current stream.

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
from translator.run.arguments import tensors
from translator.run.arguments.arrays import MAX_ELEMENTS, accepted_dtypes, alignment_of
from translator.run.arguments.device_arrays import other_device, stream_of
from translator.run.arguments.dtypes import dtype_of
from translator.run.backends.base import Shortcut
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import bind_context, import_cupy

_Flattener = Callable[[Any], tuple[Any, ...] | None]
"""Gives an argument's flat values, or None if it is not of the commonest kind."""

_INTEGERS = frozenset({int, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64})
_REALS = _INTEGERS | {float, np.float32, np.float64}


def make_shortcut(
    kernel: Function, is_written: list[bool], start: Callable[[Dim3, Dim3, list[Any]], None]
) -> Shortcut | None:
    passed = passed_types(kernel)
    if any(holds_references(each.element if isinstance(each, ArrayType) else each) for each in passed):
        return None
    flatteners = [_flattener(each) for each in passed]
    written = [index for index, may_change in enumerate(is_written) if may_change]
    ndarray = import_cupy().ndarray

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
        for index in written:
            if type(arguments[index]) is not ndarray:
                tensors.note_write(arguments[index])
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
    cupy, rank = import_cupy(), parameter.rank
    ndarray, has_one_gpu = cupy.ndarray, cupy.cuda.runtime.getDeviceCount() == 1
    dtypes, alignment = accepted_dtypes(parameter.element), alignment_of(parameter.element)
    by_typestr = {dtype.str: dtype for dtype in dtypes if dtype.names is None}

    def flatten(array: Any) -> tuple[Any, ...] | None:
        if type(array) is ndarray:
            # `flags` builds an object on each call, which `_c_contiguous` does not.
            address, shape, dtype, is_usable = array.data.ptr, array.shape, array.dtype, array._c_contiguous
            is_usable = is_usable and (has_one_gpu or array.data.device_id == cupy.cuda.runtime.getDevice())
        elif interface := _plain_interface(array):
            address, shape, dtype = interface["data"][0], interface["shape"], by_typestr.get(interface["typestr"])
            is_usable = dtype is not None and (has_one_gpu or _is_on_current_device(address))
        else:
            return None
        fits = is_usable and dtype in dtypes and len(shape) == rank and 0 < prod(shape) <= MAX_ELEMENTS
        return (address, *shape) if fits and not address % alignment else None

    return flatten


def _plain_interface(array: Any) -> dict[str, Any] | None:
    """The interface of another library's array, if it is writable, contiguous and needs no wait."""
    if tensors.is_tensor(array) and tensors.why_unusable(array):
        return None
    try:
        interface: dict[str, Any] = array.__cuda_array_interface__
    except Exception:  # The general path reports it.
        return None
    if interface["data"][1] or interface.get("strides") or interface.get("mask") is not None:
        return None
    return interface if stream_of(array, interface) == streams.current_stream() else None


def _is_on_current_device(address: int) -> bool:
    bind_context()
    return bool(address) and other_device(address) is None
