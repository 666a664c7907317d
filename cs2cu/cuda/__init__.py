"""Stands in for `numba.cuda`: write `from cs2cu import cuda`. It needs no Numba, and runs on the CPU without a GPU."""

from types import SimpleNamespace

from cs2cu.cuda import args, bf16, cg, cudadrv, devicearray, dispatcher, fp8, fp16, libdevice, random
from cs2cu.cuda.args import In, InOut, Out
from cs2cu.cuda.cudadrv import runtime
from cs2cu.cuda.cudadrv.driver import CudaSupportError
from cs2cu.cuda.decorator import jit
from cs2cu.cuda.devicearray import (
    DeviceNDArray,
    as_cuda_array,
    device_array,
    device_array_like,
    from_cuda_array_interface,
    is_cuda_array,
    to_device,
)
from cs2cu.cuda.devices import (
    close,
    current_context,
    defer_cleanup,
    detect,
    get_current_device,
    gpus,
    is_available,
    is_bfloat16_supported,
    is_float16_supported,
    is_fp8_supported,
    list_devices,
    profile_start,
    profile_stop,
    profiling,
    require_context,
    select_device,
    synchronize,
)
from cs2cu.cuda.pinning import (
    managed_array,
    mapped,
    mapped_array,
    mapped_array_like,
    pinned,
    pinned_array,
    pinned_array_like,
)
from cs2cu.cuda.queues import (
    default_stream,
    event,
    event_elapsed_time,
    external_stream,
    legacy_default_stream,
    per_thread_default_stream,
    stream,
)
from cs2cu.cuda.reduction import Reduce
from translator.frontend.python.live.libraries import device_name

__all__ = [
    "CudaSupportError",
    "DeviceNDArray",
    "In",
    "InOut",
    "Out",
    "Reduce",
    "args",
    "as_cuda_array",
    "bf16",
    "cg",
    "close",
    "config",
    "cudadrv",
    "current_context",
    "default_stream",
    "defer_cleanup",
    "detect",
    "device_array",
    "device_array_like",
    "devicearray",
    "dispatcher",
    "event",
    "event_elapsed_time",
    "external_stream",
    "fp8",
    "fp16",
    "from_cuda_array_interface",
    "get_current_device",
    "gpus",
    "is_available",
    "is_bfloat16_supported",
    "is_cuda_array",
    "is_float16_supported",
    "is_fp8_supported",
    "jit",
    "legacy_default_stream",
    "libdevice",
    "list_devices",
    "managed_array",
    "mapped",
    "mapped_array",
    "mapped_array_like",
    "per_thread_default_stream",
    "pinned",
    "pinned_array",
    "pinned_array_like",
    "profile_start",
    "profile_stop",
    "profiling",
    "random",
    "reduce",
    "require_context",
    "runtime",
    "select_device",
    "stream",
    "synchronize",
    "to_device",
]

reduce = Reduce

config = SimpleNamespace(ENABLE_CUDASIM=False, CUDA_LOW_OCCUPANCY_WARNINGS=False, CUDA_WARN_ON_IMPLICIT_COPY=False)
"""Programs set these to silence Numba's warnings. Nothing here reads them."""


def __getattr__(name: str) -> object:
    """The types, and the names that only device code uses, such as `grid`. The lowering has the list."""
    if (found := device_name(f"cuda.{name}")) is None:
        raise AttributeError(f"cs2cu.cuda has no '{name}'; docs/reference/numba-api.md lists what it has")
    return found
