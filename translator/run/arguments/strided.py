"""Gives a kernel a contiguous copy of a strided device array, made on the device, and copies the results back."""

from dataclasses import dataclass
from math import gcd
from typing import Any

import numpy as np

from translator.run.arguments.device_arrays import DeviceArray
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import import_cupy
from translator.support.errors import ArgumentError
from translator.support.memory import array_at, overlaps_itself

_WIDEST_WORD = 8


@dataclass(eq=False, slots=True)
class _Use:
    array: DeviceArray
    name: str
    is_written: bool
    copy: Any = None
    """Set if the kernel works on a copy."""


class DeviceCopies:
    """Sees every device array of one launch."""

    def __init__(self) -> None:
        self._uses: dict[object, _Use] = {}

    def address_for(self, array: DeviceArray, alignment: int, name: str, *, is_written: bool) -> int:
        """The address of contiguous, aligned elements. One view that is passed twice gets one copy."""
        view = array.address, array.shape, array.strides, array.dtype
        use = self._uses.setdefault(view, _Use(array, name, is_written))
        use.is_written |= is_written
        if array.is_contiguous and array.address % alignment == 0:
            return array.address
        if use.copy is None:
            refuse_during_capture(name, "a contiguous array")
            streams.wait_for([array.stream])
            use.copy = words_of(array).copy(order="C")
        return int(use.copy.data.ptr)

    def refuse_lost_overlaps(self) -> None:
        """Refuses a copied array that overlaps itself or another argument, if the kernel writes to either."""
        for use in [use for use in self._uses.values() if use.copy is not None]:
            if use.is_written and overlaps_itself(_stand_in(use.array)):
                raise ArgumentError(f"'{use.name}' overlaps itself, but the kernel writes to it; pass a copy of it")
            for other in self._uses.values():
                if other is not use and (use.is_written or other.is_written) and _overlap(use.array, other.array):
                    raise ArgumentError(
                        f"'{use.name}' shares memory with '{other.name}' but is not contiguous; pass a copy of it"
                    )

    def copy_back(self) -> None:
        for use in self._uses.values():
            if use.copy is not None and use.is_written and use.array.is_writable:
                words_of(use.array)[...] = use.copy
                streams.hand_back([use.array.stream])


def refuse_during_capture(name: str, wanted: str) -> None:
    """A graph would go on using a temporary copy's memory after other arrays have been given it."""
    if streams.is_capturing():
        raise ArgumentError(f"'{name}' would have to be copied, which a graph cannot hold; pass {wanted}")


def words_of(array: DeviceArray, word: int = 0) -> Any:
    """A CuPy view with one more axis, of each element's `word`-byte integers. CuPy cannot copy records as they are."""
    cupy, size = import_cupy(), array.dtype.itemsize
    word = word or gcd(_WIDEST_WORD, size, array.address, *array.strides)
    first, end = np.lib.array_utils.byte_bounds(_stand_in(array))
    memory = cupy.cuda.UnownedMemory(first, end - first, array.owner, cupy.cuda.runtime.getDevice())
    start = cupy.cuda.MemoryPointer(memory, array.address - first)
    return cupy.ndarray((*array.shape, size // word), f"u{word}", start, (*array.strides, word))


def _overlap(first: DeviceArray, second: DeviceArray) -> bool:
    return bool(np.shares_memory(_stand_in(first), _stand_in(second)))


def _stand_in(array: DeviceArray) -> Any:
    """A NumPy array at the device's addresses, for NumPy's reckoning of bounds and overlaps. It is never read."""
    return array_at(array.address, array.shape, array.strides, f"|V{array.dtype.itemsize}")
