"""Finds CuPy and a GPU, or says what is missing."""

import ctypes
import sys
from functools import cache
from importlib import import_module
from typing import Any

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
    """One line that says what to install, or None if the `gpu` back end works here."""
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
