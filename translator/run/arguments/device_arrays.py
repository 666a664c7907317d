"""Reads an array on a GPU through the CUDA array interface or DLPack, and finds the stream that works on it."""

import ctypes
import math
import sys
from typing import Any, NamedTuple

import numpy as np

from translator.run.arguments import tensors
from translator.run.arguments.arrays import MASKED, check_usable, naming_export_failures
from translator.run.arguments.resident import storage_of
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import bind_context, import_cupy
from translator.support.errors import ArgumentError

_DEVICE_MEMORY = 2  # A cudaMemoryType. Every GPU can reach the other types, which are pinned and managed memory.
_DLPACK_CUDA_DEVICES = (2, 13)  # Device and managed memory.
_VERSIONED_CAPSULE = b"dltensor_versioned"
_FLAGS_OFFSET = 24  # In a DLManagedTensorVersioned.
_READ_ONLY_OR_COPIED = 0b11

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class DeviceArray(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In bytes."""
    dtype: np.dtype[Any]
    is_contiguous: bool
    is_writable: bool
    stream: int
    """Where the array's library queues its work."""
    owner: object


def is_device_array(value: object) -> bool:
    return isinstance(value, DeviceArray) or hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")


def as_device_array(value: Any, name: str) -> DeviceArray:
    if isinstance(value, DeviceArray):
        return value
    value = storage_of(value)
    check_usable(value, name)
    bind_context()
    with naming_export_failures(name):
        interface = interface_of(value)
        stream = streams.HIDDEN_STREAM if interface is None else stream_of(value, interface)
        is_writable = True
        if interface is None or (stream == streams.HIDDEN_STREAM and not streams.is_capturing()):
            capsule = _dlpack_capsule(value, name)
            is_writable = not _is_read_only(capsule)
        if interface is None:
            value = import_cupy().from_dlpack(capsule)
            interface = value.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise ArgumentError(f"'{name}' {MASKED}")
    shape, (address, is_read_only) = tuple(interface["shape"]), interface["data"]
    if address and (device := other_device(address)) is not None:
        raise _on_other_device(name, device)
    # The interface cannot describe a struct's padding as well as the array's own dtype does.
    dtype = getattr(value, "dtype", None)
    if not isinstance(dtype, np.dtype):
        dtype = np.dtype(interface["typestr"])
    is_contiguous = is_row_major(shape, interface.get("strides"), dtype.itemsize)
    row_major = tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    strides = row_major if is_contiguous else tuple(interface["strides"])
    return DeviceArray(address, shape, strides, dtype, is_contiguous, is_writable and not is_read_only, stream, value)


def interface_of(value: Any) -> dict[str, Any] | None:
    interface: dict[str, Any] | None = getattr(value, "__cuda_array_interface__", None)
    if interface and type(value) is numba_array_class() and 0 in value.strides:
        # Numba describes a broadcast array as a contiguous one.
        return {**interface, "strides": value.strides}
    if interface and interface["typestr"] == "<f2" and str(getattr(value, "dtype", "")) == "torch.bfloat16":
        # Some versions of PyTorch describe a bfloat16 as a float16.
        return {**interface, "typestr": "<V2"}
    return interface


def numba_array_class() -> Any:
    """None until Numba has been imported."""
    return getattr(sys.modules.get("numba.cuda.cudadrv.devicearray"), "DeviceNDArray", None)


def stream_of(value: Any, interface: dict[str, Any]) -> int:
    """PyTorch and JAX export version 2 of the interface, which names no stream."""
    if tensors.is_tensor(value):
        return tensors.stream_finder()(value.get_device()) or streams.DEFAULT_STREAM
    if stream := interface.get("stream"):
        return int(stream)
    if isinstance(value, import_cupy().ndarray):
        return streams.current_stream()
    return streams.HIDDEN_STREAM if hasattr(value, "__dlpack__") else streams.DEFAULT_STREAM


def other_device(address: int) -> int | None:
    """The GPU that owns this memory, unless the current one can use it."""
    runtime = import_cupy().cuda.runtime
    memory = runtime.pointerGetAttributes(address)
    return memory.device if memory.type == _DEVICE_MEMORY and memory.device != runtime.getDevice() else None


def _on_other_device(name: str, device: int) -> ArgumentError:
    current = import_cupy().cuda.runtime.getDevice()
    return ArgumentError(
        f"'{name}' is on device {device}, but the current device is {current}; "
        f"copy it there, or launch inside `with cupy.cuda.Device({device})`"
    )


def _dlpack_capsule(value: Any, name: str) -> object:
    """Exports the array, which also makes the current stream wait until the array is ready."""
    kind, device = value.__dlpack_device__()
    if kind not in _DLPACK_CUDA_DEVICES:
        raise ArgumentError(f"'{name}' is not in an NVIDIA GPU's memory (its DLPack device type is {int(kind)})")
    if kind == _DLPACK_CUDA_DEVICES[0] and device != import_cupy().cuda.runtime.getDevice():
        raise _on_other_device(name, device)
    stream = streams.current_stream()
    try:
        return value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # DLPack prescribes this second try, for libraries from before its version 1.
        return value.__dlpack__(stream=stream)


def _is_read_only(capsule: object) -> bool:
    """CuPy drops these flags when it imports a capsule."""
    if _capsule_name(capsule) != _VERSIONED_CAPSULE:
        return False
    flags = ctypes.c_uint64.from_address(_capsule_address(capsule, _VERSIONED_CAPSULE) + _FLAGS_OFFSET)
    return bool(flags.value & _READ_ONLY_OR_COPIED)


def is_row_major(shape: tuple[int, ...], strides: tuple[int, ...] | None, step: int) -> bool:
    if strides is None or 0 in shape:
        return True
    for extent, stride in zip(reversed(shape), reversed(strides), strict=True):
        if extent > 1 and stride != step:
            return False
        step *= extent
    return True
