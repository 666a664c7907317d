"""Chooses the back end, and answers questions about devices. Without a GPU, the processor is the one device."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any, NamedTuple, ParamSpec, Self, TypeVar

from translator.ir import device as limits
from translator.run.backends.gpu.device import bind_context, import_cupy
from translator.run.loading import BACKEND_VARIABLE, runnable_backend
from translator.support.errors import ArgumentError, BackendError

P = ParamSpec("P")
T = TypeVar("T")

_CPU_CAPABILITY = 7, 0
"""The oldest that has all the operations which the cpu back end emulates."""
_CPU_ATTRIBUTES = {
    "WarpSize": limits.WARP_SIZE,
    "MaxThreadsPerBlock": limits.MAX_BLOCK_THREADS,
    "MaxThreadsPerMultiProcessor": limits.MAX_BLOCK_THREADS,
    "MaxSharedMemoryPerBlock": limits.MAX_SHARED_BYTES,
    "MultiProcessorCount": os.cpu_count() or 1,
    **{f"MaxBlockDim{axis}": size for axis, size in zip("XYZ", limits.MAX_BLOCK, strict=True)},
    **{f"MaxGridDim{axis}": size for axis, size in zip("XYZ", limits.MAX_GRID, strict=True)},
}


def backend() -> str:
    return _chosen(os.environ.get(BACKEND_VARIABLE) or "auto")


@cache
def _chosen(name: str) -> str:
    if name not in ("auto", "gpu", "cpu", "reference"):
        raise ArgumentError(f"{BACKEND_VARIABLE} is {name!r}; choose auto, gpu, cpu or reference")
    return runnable_backend(name)


def cupy() -> Any:
    """CuPy if kernels run on a GPU, and otherwise None."""
    return import_cupy() if backend() == "gpu" else None


class MemoryInfo(NamedTuple):
    free: int
    total: int


class Device:
    """It has CUDA's attributes under Numba's names, such as `MULTIPROCESSOR_COUNT`. `with device:` selects it."""

    def __init__(self, id: int) -> None:
        self.id = id
        self._in_cupy = cupy().cuda.Device(id) if cupy() else None

    @property
    def name(self) -> str:
        return str(cupy().cuda.runtime.getDeviceProperties(self.id)["name"].decode()) if self._in_cupy else "CPU"

    @property
    def compute_capability(self) -> tuple[int, int]:
        return divmod(int(self._in_cupy.compute_capability), 10) if self._in_cupy else _CPU_CAPABILITY

    def reset(self) -> None:
        """The same as `close`, for this device."""
        with self:
            close()

    def __getattr__(self, name: str) -> int:
        if name.isupper():
            for key, value in (self._in_cupy.attributes if self._in_cupy else _CPU_ATTRIBUTES).items():
                if key.upper() == name.replace("_", ""):
                    return int(value)
        raise AttributeError(f"a device has no attribute '{name}' here")

    def __enter__(self) -> Self:
        if self._in_cupy:
            self._in_cupy.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._in_cupy:
            self._in_cupy.__exit__(*exception)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<device {self.id} '{self.name}'>"


class Context:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.deallocations = SimpleNamespace(clear=_release_memory)

    def get_memory_info(self) -> MemoryInfo:
        if not cupy():
            raise BackendError("there is no GPU whose memory could be measured")
        with self.device:
            return MemoryInfo(*cupy().cuda.runtime.memGetInfo())

    def synchronize(self) -> None:
        with self.device:
            synchronize()

    def reset(self) -> None:
        self.device.reset()


class _Devices(Sequence[Device]):
    def __len__(self) -> int:
        return int(cupy().cuda.runtime.getDeviceCount()) if cupy() else 1

    def __getitem__(self, id: Any) -> Any:
        return [Device(number) for number in range(len(self))][id]

    @property
    def lst(self) -> list[Device]:
        return list(self)

    @property
    def current(self) -> Device:
        return get_current_device()


gpus = _Devices()


def is_available() -> bool:
    """Always True, since kernels run on the processor where there is no GPU."""
    return True


def is_float16_supported() -> bool:
    return True


def is_bfloat16_supported() -> bool:
    return True


def is_fp8_supported() -> bool:
    return True


def list_devices() -> Sequence[Device]:
    return gpus


def get_current_device() -> Device:
    return Device(cupy().cuda.runtime.getDevice() if cupy() else 0)


def select_device(device_id: int) -> Device:
    if not 0 <= device_id < len(gpus):
        raise ArgumentError(f"there is no device {device_id}; the last is {len(gpus) - 1}")
    if cupy():
        cupy().cuda.Device(device_id).use()
    return Device(device_id)


def current_context() -> Context:
    return Context(get_current_device())


def require_context(fn: Callable[P, T]) -> Callable[P, T]:
    """Gives the calling thread a context first, which the driver's own functions need."""

    @wraps(fn)
    def with_context(*arguments: P.args, **keywords: P.kwargs) -> T:
        if cupy():
            bind_context()
        return fn(*arguments, **keywords)

    return with_context


def synchronize() -> None:
    if cupy():
        cupy().cuda.runtime.deviceSynchronize()


def close() -> None:
    """Waits for the device, and gives back the memory that no array uses. Arrays and kernels stay valid."""
    synchronize()
    _release_memory()


def _release_memory() -> None:
    if cupy():
        cupy().get_default_memory_pool().free_all_blocks()


def defer_cleanup() -> AbstractContextManager[None]:
    """There is nothing to defer, since freed memory goes to CuPy's pool without a wait."""
    return nullcontext()


def profile_start() -> None:
    if cupy():
        cupy().cuda.runtime.profilerStart()


def profile_stop() -> None:
    if cupy():
        cupy().cuda.runtime.profilerStop()


@contextmanager
def profiling() -> Iterator[None]:
    profile_start()
    try:
        yield
    finally:
        profile_stop()


def detect() -> bool:
    for device in gpus:
        print(f"{device.id}: {device.name}, compute capability {'.'.join(map(str, device.compute_capability))}")
    return True
