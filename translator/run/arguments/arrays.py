"""Finds the memory behind an array on the host, and checks any array argument against its type."""

import array
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translator.ir.layout import layout_of
from translator.ir.types import UINT16, VOID, ArrayType, PointerType, Type
from translator.run.arguments import tensors
from translator.run.arguments.dtypes import dtype_of, with_complex_numbers
from translator.run.arguments.resident import storage_of
from translator.support.errors import ArgumentError, RunError

MAX_ELEMENTS = 2**31 - 1
MASKED = "is a masked array, but a kernel would ignore the mask; fill the gaps, or pass the data and the mask apart"
_DLPACK_HOST_DEVICES = (1, 3)  # Ordinary and pinned memory.


def element_of(type: ArrayType | PointerType) -> Type:
    return type.element if isinstance(type, ArrayType) else type.target


def as_host_array(value: Any, element: Type, name: str) -> NDArray[Any] | None:
    """A view of the value's own memory, if it is an array on the host. A str is its UTF-16 code units."""
    value = storage_of(value)
    check_usable(value, name)
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if isinstance(value, str) and element is UINT16:
        return np.frombuffer(value.encode("utf-16-le", "surrogatepass"), np.uint16)
    if isinstance(value, bytes | bytearray | memoryview | array.array):
        return np.asarray(memoryview(value))
    with naming_export_failures(name):
        return np.from_dlpack(value) if exports_host_memory(value) else None


def exports_host_memory(value: Any) -> bool:
    """Pinned memory may have the CUDA array interface as well."""
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _DLPACK_HOST_DEVICES


def check_usable(value: Any, name: str) -> None:
    """Refuses an array whose memory alone does not say what it holds."""
    if type(value) is np.ndarray:
        return
    # Readers of files give masked arrays even where nothing is missing. The bytes also cover a record's mask.
    if isinstance(value, np.ndarray) and b"\1" in np.ma.getmask(value).tobytes():
        raise ArgumentError(f"'{name}' {MASKED}")
    if tensors.is_tensor(value) and (reason := tensors.why_unusable(value)):
        raise ArgumentError(f"'{name}' {reason}")


@contextmanager
def naming_export_failures(name: str) -> Iterator[None]:
    """Other libraries refuse to export arrays that are sparse, sharded or deleted, each with its own exception."""
    try:
        yield
    except RunError:
        raise
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"'{name}' cannot be passed to a kernel: {error}") from None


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
    return list(dict.fromkeys([dtype_of(element), with_complex_numbers(element)]))


def alignment_of(element: Type) -> int:
    return 1 if element is VOID else layout_of(element).alignment


def describe_element(element: Type) -> str:
    if element is VOID:
        return "any dtype"
    dtype = dtype_of(element)
    return f"module.dtype('{element!r}')" if dtype.names is not None else str(dtype)
