"""Copies a launch's arguments to the host, so that they can be saved or checked. Arrays that overlap still do."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from translator.ir.types import VOID
from translator.run.arguments.arrays import as_host_array
from translator.run.arguments.device_arrays import as_device_array, is_device_array
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import DeviceMemory
from translator.support.memory import Region, address_of, array_at, merge_overlapping


class _View(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    is_on_device: bool


def snapshot(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    views = {id(value): view for value in _leaves(arguments) if (view := _view_of(value))}
    copies = {key: np.zeros(view.shape, view.dtype) for key, view in views.items() if 0 in view.shape}
    for is_on_device in (False, True):
        group = {key: view for key, view in views.items() if view.is_on_device == is_on_device and key not in copies}
        for region in merge_overlapping([_region_of(view) for view in group.values()]):
            data = np.empty(region.size, np.uint8)
            if is_on_device:
                DeviceMemory().read(region.address, data)
            else:
                data[...] = region.bytes
            for key, view in group.items():
                if 0 <= (offset := view.address - region.address) < region.size:
                    copies[key] = np.ndarray(view.shape, view.dtype, data, offset, view.strides)

    def copied(value: Any) -> Any:
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(map(copied, value))
        return value.copy() if isinstance(value, np.void) else copies.get(id(value), value)

    return tuple(map(copied, arguments))


def _leaves(values: tuple[Any, ...]) -> Iterator[Any]:
    for value in values:
        yield from _leaves(value) if isinstance(value, tuple) else [value]


def _view_of(value: Any) -> _View | None:
    if (host := as_host_array(value, VOID, "an argument")) is not None:
        return _View(address_of(host), host.shape, host.strides, host.dtype, False)
    if not is_device_array(value):
        return None
    array = as_device_array(value, "an argument")
    streams.wait_for([array.stream])
    return _View(array.address, array.shape, array.strides, array.dtype, True)


def _region_of(view: _View) -> Region:
    first, end = byte_bounds(array_at(view.address, view.shape, view.strides, f"|V{view.dtype.itemsize}"))
    return Region(first, end - first, "", False)
