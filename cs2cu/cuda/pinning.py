"""Page-locked host memory, which a GPU copies fastest. Without a GPU, these are ordinary arrays."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from cs2cu.cuda.devicearray import DeviceNDArray, check_strides, numpy_dtype
from cs2cu.cuda.devices import cupy
from cs2cu.cuda.memory import order_of
from translator.run.arguments.resident import storage_of
from translator.support.errors import ArgumentError


def pinned_array(shape: Any, dtype: Any = np.float64, strides: Any = None, order: Any = "C") -> Any:
    dtype = numpy_dtype(dtype)
    size = prod(np.atleast_1d(shape).tolist()) * dtype.itemsize
    if cupy() and size > 0 and not dtype.hasobject:
        # Not from CuPy's pool, which could hand the memory out again while a copy is still queued.
        buffer = cupy().cuda.PinnedMemoryPointer(cupy().cuda.PinnedMemory(size), 0)
        array = np.ndarray(shape, dtype, buffer, order=order)
    else:
        array = np.zeros(shape, dtype, order)
    check_strides(array, strides)
    return array


def pinned_array_like(ary: Any) -> Any:
    return pinned_array(ary.shape, ary.dtype, order=order_of(storage_of(ary)))


def mapped_array(
    shape: Any,
    dtype: Any = np.float64,
    strides: Any = None,
    order: str = "C",
    stream: object = 0,
    portable: bool = False,
    wc: bool = False,
) -> Any:
    """A pinned array. A launch copies it both ways, so the host and kernels see each other's writes."""
    return pinned_array(shape, dtype, strides, order)


def mapped_array_like(ary: Any, stream: object = 0, portable: bool = False, wc: bool = False) -> Any:
    return pinned_array_like(ary)


def managed_array(
    shape: Any,
    dtype: Any = np.float64,
    strides: Any = None,
    order: str = "C",
    stream: object = 0,
    attach_global: bool = True,
) -> Any:
    """The same as `mapped_array`."""
    return pinned_array(shape, dtype, strides, order)


@contextmanager
def pinned(*arylist: Any) -> Iterator[None]:
    with ExitStack() as stack:
        for array in [array for array in arylist if cupy() and array.size]:
            runtime, (first, end) = cupy().cuda.runtime, byte_bounds(array)
            runtime.hostRegister(first, end - first, 0)
            stack.callback(runtime.hostUnregister, first)
            stack.callback(runtime.deviceSynchronize)
        yield


@contextmanager
def mapped(*arylist: Any, stream: object = 0) -> Iterator[DeviceNDArray | list[DeviceNDArray]]:
    """Gives device arrays that are these very NumPy arrays. A launch copies them both ways, as for `mapped_array`."""
    for array in [array for array in arylist if not isinstance(array, np.ndarray)]:
        raise ArgumentError(f"only a NumPy array can be mapped, not a {type(array).__name__}")
    with pinned(*arylist):
        arrays = [DeviceNDArray(array, stream) for array in arylist]
        yield arrays[0] if len(arrays) == 1 else arrays
