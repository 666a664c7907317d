"""Compiles a translation for one GPU and loads it there. The loaded code is called an *image*."""

import ctypes
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from translator.ir.symbols import Function, Global
from translator.pipeline import Translation
from translator.run.backends import nvrtc
from translator.run.backends.base import Resources
from translator.run.backends.compiled import cached_build
from translator.run.backends.gpu.device import DeviceMemory, import_cupy, why_no_gpu_backend
from translator.run.backends.mirror import Mirror
from translator.support.errors import BackendError
from translator.support.memory import Arguments

_RECURSION_STACK_BYTES = 16 << 10
_STACK_SHARE = 8
"""The driver reserves a stack for every thread that could be resident. They may take 1/8 of the free memory."""

_LINK_CUBIN, _LINK_PTX, _LINK_LIBRARY = 0, 1, 4  # CUjitInputType


class Image:
    """A translation loaded on the device that is current when this is made."""

    def __init__(self, translation: Translation) -> None:
        self._cupy = cupy = import_cupy()
        self._symbols = translation.emitted.symbols
        self._bound: dict[Global, tuple[Mirror, Arguments]] = {}
        self._shared_limits: dict[Function, int] = {}
        device = cupy.cuda.Device()
        self.multiprocessors: int = device.attributes["MultiProcessorCount"]
        self._resident_threads: int = self.multiprocessors * device.attributes["MaxThreadsPerMultiProcessor"]
        code, is_ptx = _compiled(translation, int(device.compute_capability))
        functions = translation.module.entry_points
        try:
            if translation.emitted.needs_relocatable_code:
                code, is_ptx = _link_device_runtime(cupy, code, is_ptx), False
            # CuPy shares modules by path, and with them their constant memory; so each gets a path of its own.
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "kernels.ptx" if is_ptx else "kernels.cubin")
                path.write_bytes(code)
                self._module = cupy.RawModule(path=str(path))
                self._module.compile()
            self._kernels = {each: self._module.get_function(self._symbols[each]).kernel for each in functions}
        except cupy.cuda.driver.CUDADriverError as error:
            raise BackendError(f"the driver cannot load these kernels: {error}") from None
        # CuPy keeps a module until exit anyway. Unloading it then, after a kernel's fault, prints a traceback.
        for kernel in list(self._kernels.values())[:1]:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(kernel.module))

    def handle(self, function: Function) -> int:
        return int(self._kernels[function].ptr)

    def local_bytes(self, function: Function) -> int:
        return int(self._module.get_function(self._symbols[function]).local_size_bytes)

    def resources(self, function: Function) -> Resources:
        own = self._module.get_function(self._symbols[function])
        return Resources(
            own.num_regs, own.local_size_bytes, own.shared_size_bytes, own.const_size_bytes, own.max_threads_per_block
        )

    def resident_blocks(self, function: Function, threads: int, shared_bytes: int) -> int:
        self.make_room_for_shared_bytes(function, shared_bytes)
        occupancy = self._cupy.cuda.driver.occupancyMaxActiveBlocksPerMultiprocessor
        return int(occupancy(self.handle(function), threads, shared_bytes)) * self.multiprocessors

    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        memory = DeviceMemory()
        mirror = Mirror(arguments, memory)
        for name, contents in mirror.constant_bytes(symbol, self._symbols[symbol]).items():
            memory.write(self._module.get_global(name).ptr, np.frombuffer(contents, np.uint8))
        self._bound[symbol] = mirror, arguments

    def make_room_for_shared_bytes(self, function: Function, size: int) -> None:
        """A block may have more than 48 KB of shared memory in all only if its kernel has asked for that."""
        if size > self._shared_limits.get(function, 0):
            driver = self._cupy.cuda.driver
            driver.funcSetAttribute(self.handle(function), driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, size)
            self._shared_limits[function] = size

    def make_room_for_recursion(self) -> None:
        """The compiler cannot bound a recursive kernel's stack, and CUDA's default is a single kilobyte."""
        runtime = self._cupy.cuda.runtime
        free, _ = runtime.memGetInfo()
        size = min(_RECURSION_STACK_BYTES, free // _STACK_SHARE // self._resident_threads)
        if runtime.deviceGetLimit(runtime.cudaLimitStackSize) < size:
            runtime.deviceSetLimit(runtime.cudaLimitStackSize, size)


def _compiled(translation: Translation, capability: int) -> tuple[bytes, bool]:
    """The compiled code, and whether it is PTX. CuPy's own compiler is avoided, as it flushes subnormals to zero."""
    if reason := why_no_gpu_backend():
        raise BackendError(reason)
    architecture = max(number for number in nvrtc.architectures() if number <= capability)
    major, minor = nvrtc.version()
    driver_reads_ptx = import_cupy().cuda.runtime.driverGetVersion() >= 1000 * major + 10 * minor

    def build() -> bytes:
        is_native = architecture == capability
        compiled = nvrtc.compile_translation(translation, "CUBIN" if is_native else "PTX", architecture)
        return compiled.faster_ptx if compiled.faster_ptx and driver_reads_ptx else compiled.code

    if translation.include_folders:
        code = build()  # NVRTC does not tell which of the user's files it read, so a cached build could be stale.
    else:
        inputs = translation.cuda, major, minor, capability, driver_reads_ptx, nvrtc.compiler_options(translation)
        code = cached_build("gpu", ".bin", inputs, lambda path: path.write_bytes(build())).read_bytes()
    return code, not code.startswith(b"\x7fELF")


def _link_device_runtime(cupy: Any, code: bytes, is_ptx: bool) -> bytes:
    from cuda.pathfinder import find_static_lib

    try:
        library = find_static_lib("cudadevrt")
    except RuntimeError:
        raise BackendError(
            f"child launches need CUDA's cudadevrt library, which pip has from CUDA 12.9 on: {nvrtc.INSTALL_HINT}"
        ) from None
    driver = cupy.cuda.driver
    cupy.cuda.runtime.free(0)  # Linking needs a context.
    state = driver.linkCreate()
    try:
        driver.linkAddData(state, _LINK_PTX if is_ptx else _LINK_CUBIN, code, "kernels")
        driver.linkAddFile(state, _LINK_LIBRARY, library)
        return bytes(driver.linkComplete(state))
    finally:
        driver.linkDestroy(state)
