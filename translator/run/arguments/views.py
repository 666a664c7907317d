"""Passes an array that is not in C order as it lies, for a Python kernel that reads its strides."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from translator.ir.types import StructType
from translator.run.arguments.arrays import check_usable, naming_export_failures
from translator.run.arguments.device_arrays import as_device_array, interface_of, is_device_array, is_row_major
from translator.run.arguments.resident import storage_of


def needs_view(name: str, array: Any) -> bool:
    """Whether the array is not in C order, and a view can describe it."""
    array = storage_of(array)
    if isinstance(array, np.ndarray):
        return not array.flags.c_contiguous and _are_whole(array.strides, array.itemsize)
    check_usable(array, name)
    with naming_export_failures(name):
        interface = interface_of(array)
    if not interface or interface["data"][1]:  # Nothing would stop a write through a view of a read-only array.
        return False
    strides, size = interface.get("strides") or (), np.dtype(interface["typestr"]).itemsize
    return bool(strides) and not is_row_major(interface["shape"], strides, size) and _are_whole(strides, size)


def is_view(struct: StructType, value: Any) -> bool:
    """Whether the struct is a view's, and the value an array."""
    if [member.name for member in struct.fields[:2]] != ["base", "offset"]:
        return False
    return bool(value.ndim) if isinstance(value, np.ndarray) else is_device_array(storage_of(value))


def view_fields(array: Any, name: str) -> list[Any]:
    """All the memory that the array spans, the first element's offset in that, its shape and its steps."""
    array = storage_of(array)
    if not isinstance(array, np.ndarray):
        array = as_device_array(array, name)
    size = array.dtype.itemsize
    steps = [stride // size for stride in array.strides]
    reaches = [(length - 1) * step for length, step in zip(array.shape, steps, strict=True)]
    offset, span = -sum(reach for reach in reaches if reach < 0), (sum(map(abs, reaches)) + 1,)
    if isinstance(array, np.ndarray):
        lowest_first = array[tuple(slice(None, None, -1 if step < 0 else 1) for step in steps)]
        base = np.lib.stride_tricks.as_strided(lowest_first, span, (size,))
    else:
        base = array._replace(address=array.address - offset * size, shape=span, strides=(size,), is_contiguous=True)
    return [base, offset, *array.shape, *steps]


def _are_whole(strides: Sequence[int], itemsize: int) -> bool:
    return not any(stride % itemsize for stride in strides)
