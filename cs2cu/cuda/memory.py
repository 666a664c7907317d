"""Allocates and copies the storage of device arrays, which is CuPy's on a GPU and otherwise NumPy's."""

from math import gcd
from typing import Any

import numpy as np

from cs2cu.cuda.devices import cupy
from cs2cu.cuda.queues import on_stream, order_streams
from translator.run.arguments.device_arrays import as_device_array
from translator.run.arguments.resident import Resident
from translator.run.arguments.strided import words_of
from translator.support.errors import ArgumentError
from translator.support.memory import address_of


def allocate(shape: Any, dtype: Any, order: Any = "C") -> Any:
    dtype = np.dtype(dtype)
    if dtype.hasobject or not dtype.isnative:
        raise ArgumentError(f"a device array holds plain data in the machine's byte order, not {dtype}")
    if not cupy():
        return np.zeros(shape, dtype, order)
    order_streams()  # The pool may hand out memory on which one of them is still at work.
    if dtype.kind in "mM":  # CuPy has dates and durations only as views.
        return cupy().ndarray(shape, np.int64, order=order).view(dtype)
    return cupy().ndarray(shape, dtype, order=order)


def order_of(array: Any) -> str:
    return "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"


def copy(target: Any, source: Any, stream: object, *, waits: bool) -> None:
    """Copies between arrays of one shape and dtype. `waits` is whether a copy to or from the host is waited for."""
    is_to_host, is_from_host = isinstance(target, np.ndarray), isinstance(source, np.ndarray)
    with on_stream(stream, Resident(target), Resident(source)):
        if is_to_host and is_from_host:
            target[...] = source
        elif not target.size:
            return
        elif is_to_host:
            _download(target, source)
        elif is_from_host:
            _upload(target, source)
        else:
            _copy_on_device(target, source)
        if is_to_host != is_from_host and waits:
            cupy().cuda.get_current_stream().synchronize()


def _upload(target: Any, source: Any) -> None:
    is_dense = target.flags.c_contiguous or target.flags.f_contiguous
    dense = target if is_dense else allocate(target.shape, target.dtype)
    staged = np.asarray(source, order=order_of(dense))  # type: ignore[call-overload]
    _copy_bytes(dense.data.ptr, address_of(staged), staged.nbytes)
    if staged is not source:
        cupy().cuda.get_current_stream().synchronize()
    if not is_dense:
        _copy_on_device(target, dense)


def _download(target: Any, source: Any) -> None:
    if not (source.flags.c_contiguous or source.flags.f_contiguous):
        strided, source = source, allocate(source.shape, source.dtype)
        _copy_on_device(source, strided)
    order = order_of(source)
    dense = target if target.flags[order] else np.empty(target.shape, target.dtype, order)  # type: ignore[call-overload]
    _copy_bytes(address_of(dense), source.data.ptr, dense.nbytes)
    if dense is not target:
        cupy().cuda.get_current_stream().synchronize()
        target[...] = dense


def _copy_on_device(target: Any, source: Any) -> None:
    if target.dtype.kind not in "VmM":
        target[...] = source
        return
    arrays = as_device_array(target, "the target"), as_device_array(source, "the source")
    word = gcd(8, target.dtype.itemsize, *[number for each in arrays for number in (each.address, *each.strides)])
    words_of(arrays[0], word)[...] = words_of(arrays[1], word)


def _copy_bytes(target: int, source: int, size: int) -> None:
    cuda = cupy().cuda
    cuda.runtime.memcpyAsync(target, source, size, cuda.runtime.memcpyDefault, cuda.get_current_stream().ptr)
