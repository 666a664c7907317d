"""The fast path for launches whose arguments are all numbers, NumPy records or arrays on the current stream.

It skips the marshaller. Any other argument, valid or not, makes it decline, and the general path takes over.
A call for each argument would cost too much, so the commonest checks are compiled into one function for the kernel.
"""

import struct
from collections.abc import Callable
from math import prod
from textwrap import indent
from typing import Any

import numpy as np

from translator.ir.abi import flat_positions, passed_types
from translator.ir.device import Dim3
from translator.ir.symbols import Function
from translator.ir.types import BOOL, ArrayType, Scalar, Type, holds_references
from translator.run.arguments import tensors
from translator.run.arguments.arrays import MAX_ELEMENTS, accepted_dtypes, alignment_of
from translator.run.arguments.device_arrays import interface_of, numba_array_class, other_device, stream_of
from translator.run.arguments.dtypes import dtype_of
from translator.run.arguments.resident import Resident
from translator.run.backends.base import Shortcut
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import bind_context, import_cupy

_Flattener = Callable[[Any], tuple[Any, ...] | None]
"""Gives an argument's flat values, or None if it is not of a common kind."""

_INTEGERS = frozenset({int, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64})
_REALS = _INTEGERS | {float, np.float16, np.float32, np.float64}

_SHORTCUT = """
def shortcut(grid, block, arguments, shared_bytes):
    if len(arguments) != {count}:
        return False
    [{arguments}] = arguments
    is_foreign = needs_default_stream = False
    try:
{checks}
        if needs_default_stream and current_stream().ptr:
            return False
        start(grid, block, ({values}), shared_bytes)
    except out_of_range:
        return False  # The general path says which number it is.
    if is_foreign:
        for index in written:
            note_write(arguments[index])
    return True
"""
# `flags` builds an object on each call, which `_c_contiguous` does not. Numba's array interface is slow to build,
# so its arrays are read through their attributes.
_ARRAY = """
if type(a{n}) is not ndarray and isinstance(a{n}, Resident):
    a{n} = a{n}.storage
if type(a{n}) is ndarray and a{n}.dtype is dtype{n} and a{n}._c_contiguous and len(shape := a{n}.shape) == {rank}:
    {address} = a{n}.data.ptr
    [{extents}] = shape
    if {address} % {alignment} or not 0 < {size} <= {most}{is_elsewhere}:
        return False
elif type(a{n}) is numba_array and a{n}.dtype is dtype{n} and len(shape := a{n}.shape) == {rank} and a{n}.stream == 0:
    {address} = a{n}.device_ctypes_pointer.value
    [{extents}] = shape
    if not 0 < {size} <= {most} or {address} % {alignment} or a{n}.strides != ({strides}):
        return False
    needs_default_stream = True
elif flat := flatten{n}(a{n}):
    [{values}] = flat
    is_foreign = True
else:
    return False
"""
_OTHER = """
if type(a{n}) is usual{n}:
    [{values}] = a{n},
elif flat := flatten{n}(a{n}):
    [{values}] = flat
else:
    return False
"""


def make_shortcut(
    kernel: Function, is_written: list[bool], start: Callable[[Dim3, Dim3, Any, int], None]
) -> Shortcut | None:
    passed = passed_types(kernel)
    if any(holds_references(each.element if isinstance(each, ArrayType) else each) for each in passed):
        return None
    cupy, positions, checks = import_cupy(), flat_positions(passed), ""
    has_one_gpu = cupy.cuda.runtime.getDeviceCount() == 1
    scope: dict[str, Any] = {
        "start": start,
        "ndarray": cupy.ndarray,
        "Resident": Resident,
        "numba_array": numba_array_class() if has_one_gpu else None,
        "current_stream": cupy.cuda.get_current_stream,
        "current_device": cupy.cuda.runtime.getDevice,
        "note_write": tensors.note_write,
        "written": [index for index, may_change in enumerate(is_written) if may_change],
        "out_of_range": (struct.error, OverflowError),
    }
    for n, type in enumerate(passed):
        values = [f"v{position}" for position in range(positions[n], positions[n + 1])]
        scope[f"flatten{n}"] = _flattener(type)
        if isinstance(type, ArrayType):
            scope[f"dtype{n}"] = accepted_dtypes(type.element)[-1]
            checks += _ARRAY.format(
                n=n,
                rank=type.rank,
                values=", ".join(values),
                address=values[0],
                extents=", ".join(values[1:]),
                strides=_row_major(values[1:], dtype_of(type.element).itemsize),
                size=" * ".join(values[1:]) or 1,
                alignment=alignment_of(type.element),
                most=MAX_ELEMENTS,
                is_elsewhere="" if has_one_gpu else f" or a{n}.data.device_id != current_device()",
            )
        else:
            scope[f"usual{n}"] = _usual_class(type)
            checks += _OTHER.format(n=n, values=", ".join(values))
    # The text holds only integers and the names in this file: nothing from the user's source.
    text = _SHORTCUT.format(
        count=len(passed),
        arguments=", ".join(f"a{n}" for n in range(len(passed))),
        checks=indent(checks, " " * 8),
        values="".join(f"v{position}, " for position in range(positions[-1])),
    )
    exec(text, scope)
    shortcut: Shortcut = scope["shortcut"]
    return shortcut


def _row_major(extents: list[str], itemsize: int) -> str:
    """The items of a tuple of strides, as text."""
    return "".join(" * ".join([str(itemsize), *extents[axis + 1 :]]) + ", " for axis in range(len(extents)))


def _usual_class(parameter: Type) -> type | None:
    """The class of the arguments that need no conversion."""
    if not isinstance(parameter, Scalar):
        return None
    return bool if parameter is BOOL else float if parameter.is_float else int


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
        interface = interface_of(array)
    except Exception:  # The general path reports it.
        return None
    if not interface or interface["data"][1] or interface.get("strides") or interface.get("mask") is not None:
        return None
    return interface if stream_of(array, interface) == streams.current_stream() else None


def _is_on_current_device(address: int) -> bool:
    bind_context()
    return bool(address) and other_device(address) is None
