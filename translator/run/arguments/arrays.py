"""Finds the memory behind an array argument, on the host or a device, and checks it against its type."""

import array
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from translator.ir.layout import layout_of
from translator.ir.types import UINT16, VOID, ArrayType, PointerType, Type
from translator.run.arguments.dtypes import complex_dtype, dtype_of
from translator.support.errors import ArgumentError

MAX_ELEMENTS = 2**31 - 1
_DLPACK_HOST_DEVICES = (1, 3)  # Ordinary and pinned memory.


class DeviceArray(NamedTuple):
    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_contiguous: bool
    is_writable: bool
    stream: int | None
    """Work queued on this stream may still be using it."""
    owner: object


def element_of(type: ArrayType | PointerType) -> Type:
    return type.element if isinstance(type, ArrayType) else type.target


def as_host_array(value: Any, element: Type) -> NDArray[Any] | None:
    """A view of the value's own memory, if it is an array on the host. A str is its UTF-16 code units."""
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if isinstance(value, str) and element is UINT16:
        return np.frombuffer(value.encode("utf-16-le", "surrogatepass"), np.uint16)
    if isinstance(value, bytes | bytearray | memoryview | array.array):
        return np.asarray(memoryview(value))
    if hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _DLPACK_HOST_DEVICES:
        return np.from_dlpack(value)
    return None


def is_device_array(value: object) -> bool:
    return hasattr(value, "__cuda_array_interface__") or hasattr(value, "__dlpack__")


def as_device_array(value: Any) -> DeviceArray:
    if not hasattr(value, "__cuda_array_interface__"):
        from translator.run.backends.gpu.device import import_cupy

        value = import_cupy().from_dlpack(value)
    interface = value.__cuda_array_interface__
    # The interface cannot describe a struct's padding as well as the array's own dtype does.
    dtype = getattr(value, "dtype", None)
    if not isinstance(dtype, np.dtype):
        dtype = np.dtype(interface["typestr"])
    shape, (address, is_read_only) = tuple(interface["shape"]), interface["data"]
    is_contiguous = _is_row_major(shape, interface.get("strides"), dtype.itemsize)
    return DeviceArray(address, shape, dtype, is_contiguous, not is_read_only, interface.get("stream"), value)


def _is_row_major(shape: tuple[int, ...], strides: tuple[int, ...] | None, step: int) -> bool:
    if strides is None or 0 in shape:
        return True
    for extent, stride in zip(reversed(shape), reversed(strides), strict=True):
        if extent > 1 and stride != step:
            return False
        step *= extent
    return True


def check_array(type: ArrayType | PointerType, dtype: np.dtype[Any], shape: tuple[int, ...], name: str) -> None:
    element = element_of(type)
    if element is VOID:
        if dtype.hasobject:
            raise ArgumentError(f"'{name}' must be an array of plain data, not of Python objects")
    elif dtype not in accepted_dtypes(element):
        raise ArgumentError(f"'{name}' must be an array of {describe_element(element)}, not of {dtype}")
    if isinstance(type, ArrayType):
        if len(shape) != type.rank:
            raise ArgumentError(f"'{name}' must be a {type.rank}-D array, not {len(shape)}-D with shape {shape}")
        if max(math.prod(shape), *shape) > MAX_ELEMENTS:
            raise ArgumentError(f"'{name}' has shape {shape}, but an array holds at most {MAX_ELEMENTS} elements")


def accepted_dtypes(element: Type) -> list[np.dtype[Any]]:
    return [dtype for dtype in (dtype_of(element), complex_dtype(element)) if dtype is not None]


def alignment_of(element: Type) -> int:
    return 1 if element is VOID else layout_of(element).alignment


def describe_element(element: Type) -> str:
    if element is VOID:
        return "any dtype"
    dtype = dtype_of(element)
    return f"module.dtype('{element!r}')" if dtype.names is not None else str(dtype)
