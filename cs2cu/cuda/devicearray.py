"""Device arrays with Numba's methods."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from cs2cu.cuda import memory
from cs2cu.cuda.devices import cupy
from translator.run.arguments.device_arrays import as_device_array
from translator.run.arguments.resident import Resident, storage_of
from translator.run.arguments.strided import words_of
from translator.run.backends.gpu import streams
from translator.support.errors import ArgumentError
from translator.support.memory import address_of

_FROM_STORAGE = frozenset({"strides", "size", "nbytes", "itemsize"})


@dataclass(frozen=True)
class DevicePointer:
    """An array's memory, for libraries that take an address. It keeps that memory alive."""

    device_pointer: int
    size: int
    owner: object = field(compare=False, repr=False)

    @property
    def device_ctypes_pointer(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.device_pointer)


class DeviceNDArray(Resident):
    """Slices, and the results of `reshape`, `ravel`, `squeeze` and `view`, share the array's memory."""

    def __init__(self, storage: Any, stream: object = 0) -> None:
        super().__init__(storage)
        self.stream = stream
        """Its copies go on this stream, unless they are given another."""

    # These cannot be assigned, since a launch reads the storage's own.
    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.storage.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self.storage.dtype
        return dtype

    @property
    def ndim(self) -> int:
        return int(self.storage.ndim)

    def __getattr__(self, name: str) -> Any:
        if name not in _FROM_STORAGE:
            raise AttributeError(f"a device array has no attribute '{name}'")
        return getattr(self.storage, name)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """It names the array's own stream, for which other libraries then wait."""
        interface: dict[str, Any] = self.storage.__cuda_array_interface__
        own = streams.given_stream(self.stream)
        return {**interface, "stream": own.__cuda_stream__()[1] or streams.DEFAULT_STREAM} if own else interface

    def copy_to_host(self, ary: Any = None, stream: object = 0) -> Any:
        waits = ary is None or not streams.given_stream(stream)
        if ary is None:
            ary = np.empty(self.shape, self.dtype, memory.order_of(self.storage))  # type: ignore[call-overload]
        elif not isinstance(ary, np.ndarray) or not ary.flags.writeable:
            raise ArgumentError("copy_to_host fills a writable NumPy array")
        memory.copy(self._shaped_alike(ary), self.storage, stream or self.stream, waits=waits)
        return ary

    def copy_to_device(self, ary: Any, stream: object = 0) -> None:
        # What is not an array yet is converted into a temporary, which must outlast the copy.
        waits = not (isinstance(ary, np.ndarray) and streams.given_stream(stream))
        memory.copy(self.storage, self._shaped_alike(_storage(ary)), stream or self.stream, waits=waits)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a device array has to be copied to the host")
        return np.asarray(self.copy_to_host(), dtype)

    def __len__(self) -> int:
        return len(self.storage)

    def __getitem__(self, index: Any) -> Any:
        view = self._indexed(index)
        if view.ndim:
            return view
        element = view.copy_to_host()
        element.flags.writeable = False  # A store into a field of this copy would be lost.
        return element[()]

    def __setitem__(self, index: Any, value: Any) -> None:
        view, source = self._indexed(index), _storage(value, self.dtype)
        if isinstance(source, np.ndarray):
            source = np.broadcast_to(source.astype(self.dtype, copy=False), view.shape)
        view.copy_to_device(source)

    @property
    def device_ctypes_pointer(self) -> ctypes.c_void_p:
        """The first element's address, for other libraries."""
        is_on_host = isinstance(self.storage, np.ndarray)
        return ctypes.c_void_p(address_of(self.storage) if is_on_host else self.storage.data.ptr)

    @property
    def gpu_data(self) -> DevicePointer:
        return DevicePointer(self.device_ctypes_pointer.value or 0, self.alloc_size, self.storage)

    @property
    def alloc_size(self) -> int:
        """The bytes from its lowest element to the end of its highest, with any gaps."""
        reach = sum((length - 1) * abs(step) for length, step in zip(self.shape, self.storage.strides, strict=True))
        return 0 if 0 in self.shape else int(reach + self.dtype.itemsize)

    def is_c_contiguous(self) -> bool:
        return bool(self.storage.flags.c_contiguous)

    def is_f_contiguous(self) -> bool:
        return bool(self.storage.flags.f_contiguous)

    @property
    def flags(self) -> dict[str, bool]:
        return {"C_CONTIGUOUS": self.is_c_contiguous(), "F_CONTIGUOUS": self.is_f_contiguous()}

    def reshape(self, *newshape: Any, order: str = "C") -> DeviceNDArray:
        if order not in ("C", "F") or not self.flags[f"{order}_CONTIGUOUS"]:
            raise ArgumentError(f"only an array that is contiguous in {order} order can be reshaped in that order")
        return self._view(self.storage.reshape(*newshape, order=order))

    def ravel(self, order: str = "C", stream: object = 0) -> DeviceNDArray:
        return (
            self if self.ndim == 1 else self.reshape(-1, order=memory.order_of(self.storage) if order == "A" else order)
        )

    def transpose(self, axes: Any = None) -> DeviceNDArray:
        """A copy, as in Numba."""
        flipped = self.storage.transpose(*([] if axes is None else [axes]))
        result = device_array(flipped.shape, self.dtype, stream=self.stream)
        result.copy_to_device(self._view(flipped))
        return result

    T = property(transpose)

    def squeeze(self, axis: Any = None, stream: object = 0) -> DeviceNDArray:
        return self._view(self.storage.squeeze(axis))

    def view(self, dtype: Any) -> DeviceNDArray:
        return self._view(self.storage.view(np.dtype(dtype)))

    def split(self, section: int, stream: object = 0) -> Iterator[DeviceNDArray]:
        for start in range(0, len(self), section):
            yield DeviceNDArray(self.storage[start : start + section], stream)

    def __repr__(self) -> str:
        return f"<device array of {self.dtype}, shape {self.shape}>"

    def _view(self, storage: Any) -> DeviceNDArray:
        return DeviceNDArray(storage, self.stream)

    def _indexed(self, index: Any) -> DeviceNDArray:
        parts = index if isinstance(index, tuple) else (index,)
        for part in parts:
            # A list or a mask would pick a copy, and stores into it would be lost.
            if isinstance(part, bool) or not (
                isinstance(part, int | np.integer | slice) or part is ... or part is None
            ):
                raise ArgumentError(f"a device array is indexed by integers and slices, not by {type(part).__name__}")
        return self._view(self.storage[parts if ... in parts else (*parts, ...)])

    def _shaped_alike(self, other: Any) -> Any:
        """Axes of length 1 may differ."""
        lengths = [[length for length in each.shape if length != 1] for each in (self, other)]
        if other.dtype != self.dtype or lengths[0] != lengths[1]:
            raise ArgumentError(f"cannot copy between {self.dtype}{self.shape} and {other.dtype}{other.shape}")
        return other.reshape(self.shape)


def to_device(obj: Any, stream: object = 0, copy: bool = True, to: DeviceNDArray | None = None) -> DeviceNDArray:
    """An array that is already on the device is not copied, unless `to` is given."""
    if to is None and is_cuda_array(obj):
        return as_cuda_array(obj)
    source = _storage(obj)
    target = device_array_like(source, stream) if to is None else to
    if copy:
        target.copy_to_device(obj, stream)
    return target


def device_array(
    shape: Any, dtype: Any = np.float64, strides: Any = None, order: str = "C", stream: object = 0
) -> DeviceNDArray:
    array = DeviceNDArray(memory.allocate(shape, numpy_dtype(dtype), order), stream)
    check_strides(array, strides)
    return array


def device_array_like(ary: Any, stream: object = 0) -> DeviceNDArray:
    return device_array(ary.shape, ary.dtype, order=memory.order_of(storage_of(ary)), stream=stream)


def is_cuda_array(obj: object) -> bool:
    return isinstance(obj, Resident) or hasattr(obj, "__cuda_array_interface__")


def is_cuda_ndarray(obj: object) -> bool:
    return isinstance(obj, DeviceNDArray)


def as_cuda_array(obj: Any, sync: bool = True) -> DeviceNDArray:
    """A view of another library's device array. With `sync`, later work waits for what that library has queued."""
    if isinstance(obj, DeviceNDArray):
        return obj
    if not is_cuda_array(obj) or not cupy():
        raise ArgumentError(f"a {type(obj).__name__} is not an array on the device that kernels run on")
    if isinstance(obj, cupy().ndarray):
        return DeviceNDArray(obj)
    array = as_device_array(obj, "the array")
    if 0 in array.shape:
        return device_array(array.shape, array.dtype)
    if sync:
        streams.wait_for([array.stream])
    return DeviceNDArray(cupy().ndarray(array.shape, array.dtype, words_of(array).data, array.strides))


def from_cuda_array_interface(desc: dict[str, Any], owner: object = None, sync: bool = True) -> DeviceNDArray:
    return as_cuda_array(SimpleNamespace(__cuda_array_interface__=desc, owner=owner), sync)


def numpy_dtype(dtype: Any) -> np.dtype[Any]:
    """Also takes one of Numba's number types, which prints as NumPy's name for it."""
    is_numba_number = type(dtype).__module__.startswith("numba") and not hasattr(dtype, "dtype")
    return np.dtype(str(dtype) if is_numba_number else dtype)


def check_strides(array: Any, strides: Any) -> None:
    if strides is not None and tuple(np.atleast_1d(strides)) != array.strides:
        raise ArgumentError(f"a new array is contiguous, with strides {array.strides}; use `order`, or slice it")


def _storage(value: Any, dtype: Any = None) -> Any:
    """`dtype` is for a value that is not yet an array."""
    if is_cuda_array(value):
        return as_cuda_array(value).storage
    if np.ma.is_masked(value):
        raise ArgumentError("a device array has no mask; fill the gaps, or copy the data and the mask apart")
    return np.asarray(value, None if isinstance(value, np.ndarray) else dtype)
