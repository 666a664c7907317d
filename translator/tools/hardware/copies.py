"""Measures copies to, from and within the current GPU."""

import cupy
import cupyx
import numpy as np
from cupy.cuda import runtime

from translator.tools.hardware.rates import CopyRate, Direction
from translator.tools.hardware.timing import seconds_per_call


def device_copy_rate(size: int = 256 << 20) -> float:
    """Bytes read and written in a second by a copy within the GPU: the ceiling for a memory-bound kernel."""
    return measure_copy(Direction.DTOD, size).bytes_per_second


def measure_copy(direction: Direction, size: int, *, pinned: bool = True) -> CopyRate:
    device = cupy.ones(size, np.uint8)
    if direction is Direction.DTOD:
        other = cupy.empty_like(device)
        ends, kind, moved = (other.data.ptr, device.data.ptr), runtime.memcpyDeviceToDevice, 2 * size
    else:
        host = (cupyx.empty_pinned if pinned else np.empty)(size, np.uint8)
        host.fill(1)
        ends, kind, moved = (device.data.ptr, host.ctypes.data), runtime.memcpyHostToDevice, size
        if direction is Direction.DTOH:
            ends, kind = ends[::-1], runtime.memcpyDeviceToHost
    stream = cupy.cuda.get_current_stream().ptr
    return CopyRate(direction, size, moved / seconds_per_call(lambda: runtime.memcpyAsync(*ends, size, kind, stream)))
