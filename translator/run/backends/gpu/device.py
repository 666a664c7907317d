"""Finds CuPy and a GPU, or says what is missing."""

import ctypes
import sys
from functools import cache
from importlib import import_module
from typing import Any

from translator.run.backends import nvrtc
from translator.run.backends.mirror import Memory
from translator.run.backends.nvrtc import INSTALL_HINT, why_no_nvrtc
from translator.support.errors import BackendError
from translator.support.memory import Bytes, address_of

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def has_driver() -> bool:
    try:
        ctypes.CDLL(_DRIVER)
    except OSError:
        return False
    return True


@cache
def why_no_gpu() -> str | None:
    """One line that says what to install, or None if CuPy, a GPU and NVRTC are all here."""
    try:
        cupy = import_module("cupy")
    except ImportError:
        if not has_driver():
            return f"the gpu back end needs an NVIDIA GPU with its driver, and CuPy: install the driver; {INSTALL_HINT}"
        return f"the gpu back end needs CuPy: {INSTALL_HINT}"
    if not has_driver():
        return "the gpu back end needs an NVIDIA GPU, but no NVIDIA driver is installed: install it, or use cpu"
    try:
        cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        return f"the gpu back end cannot reach a GPU ({error}): check the card, or update the NVIDIA driver"
    return why_no_nvrtc()


def import_cupy() -> Any:
    """CuPy, once it is known that there is a GPU."""
    if reason := why_no_gpu():
        raise BackendError(reason)
    return import_module("cupy")


def why_no_gpu_backend() -> str | None:
    """As `why_no_gpu`, but the installed NVRTC must also be able to build code that the current GPU runs."""
    if reason := why_no_gpu():
        return reason
    cuda, (major, minor) = import_cupy().cuda, nvrtc.version()
    capability, oldest = int(cuda.Device().compute_capability), nvrtc.architectures()[0]
    if capability < oldest:
        advice = "use cpu" if capability < nvrtc.OLDEST_ARCHITECTURE else "install the cuda12 extra in place of cuda13"
        return f"this GPU (sm_{capability}) is too old for NVRTC {major}.{minor}, which starts at sm_{oldest}: {advice}"
    if major > (driver := cuda.runtime.driverGetVersion() // 1000):
        return (
            f"this driver is for CUDA {driver}, and cannot load what NVRTC {major}.{minor} builds: "
            f"update it, or install the cuda{driver} extra in place of cuda{major}"
        )
    return None


def bind_context() -> None:
    """Gives a new thread the current device's context. CUDA's runtime does so by itself, but its driver does not."""
    cuda = import_cupy().cuda
    if not cuda.driver.ctxGetCurrent():
        cuda.runtime.setDevice(cuda.runtime.getDevice())


class DeviceMemory(Memory):
    """Memory on the current device. Copies are queued on the current stream."""

    def __init__(self) -> None:
        self._cuda = import_cupy().cuda
        self._allocations: list[object] = []

    def allocate(self, size: int) -> int:
        allocation = self._cuda.alloc(size)
        self._allocations.append(allocation)
        return int(allocation.ptr)

    def write(self, address: int, source: Bytes) -> None:
        self._copy(address, address_of(source), source.size)

    def read(self, address: int, target: Bytes) -> None:
        self._copy(address_of(target), address, target.size)

    def _copy(self, target: int, source: int, size: int) -> None:
        stream, runtime = self._cuda.get_current_stream(), self._cuda.runtime
        runtime.memcpyAsync(target, source, size, runtime.memcpyDefault, stream.ptr)
        stream.synchronize()
