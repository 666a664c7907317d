"""Launches kernels on the current GPU and stream. A launch with only device arrays does not wait for the kernel."""

import sys
import threading
from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple, TypeAlias

from translator.ir import abi, depth
from translator.ir import nodes as ir
from translator.ir.device import Dim3
from translator.ir.launch_needs import launch_needs
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global
from translator.ir.walk import walk
from translator.pipeline import Translation
from translator.run.backends.base import Backend, Resources, Shortcut
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import DeviceMemory, bind_context, import_cupy
from translator.run.backends.gpu.image import Image
from translator.run.backends.gpu.shortcut import make_shortcut
from translator.run.backends.mirror import Mirror
from translator.run.backends.parameters import ParameterBuffer
from translator.run.backends.plans import planner
from translator.support.errors import LaunchError
from translator.support.memory import Arguments

Starter: TypeAlias = Callable[[Dim3, Dim3, Sequence[Any], int], None]
"""Follows a kernel's plan and queues the launch, given the flat arguments of `ir/abi.py` and the shared bytes."""

_HINTS = {
    "IllegalAddress": "an index is out of range, a reference is null, or the recursion is too deep",
    "Assert": "an assertion failed; its message is on standard error",
    "INVALID_VALUE": "its block, or its shared memory, is too large for this GPU",
    "COOPERATIVE_LAUNCH_TOO_LARGE": "this GPU cannot run so many blocks at once, as a barrier for the grid needs",
    "OUT_OF_RESOURCES": "it needs too many registers for a block this large",
}


class _Traits(NamedTuple):
    prints: bool
    recurses: bool


class GpuBackend(Backend):
    name = "gpu"
    takes_device_arrays = True

    def __init__(self, translation: Translation) -> None:
        self._cuda = import_cupy().cuda
        self._errors = self._cuda.driver.CUDADriverError, self._cuda.runtime.CUDARuntimeError
        self._translation = translation
        self._images: dict[int, Image] = {}
        self._constants: dict[Global, Arguments] = {}
        self._starters: dict[Function, Starter] = {}
        self._traits = {kernel: _traits_of(kernel) for kernel in translation.module.kernels}
        self._image()

    def launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        prints = self._traits[kernel].prints
        if prints:
            sys.stdout.flush()
        try:
            bind_context()
            streams.wait_for(arguments.streams)
            mirror = Mirror(arguments, DeviceMemory())
            self._starter(kernel)(grid, block, mirror.flat_values(abi.passed_types(kernel)), arguments.shared_bytes)
            if arguments.regions or prints:
                self._cuda.get_current_stream().synchronize()
                mirror.download()
            else:
                streams.hand_back(arguments.streams)
        except self._errors as error:
            raise _failure(kernel, error) from None

    def shortcut(self, kernel: Function, is_written: list[bool]) -> Shortcut | None:
        return None if self._traits[kernel].prints else make_shortcut(kernel, is_written, self._starter(kernel))

    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        if arguments.streams:
            streams.wait_for(arguments.streams)
            self._cuda.get_current_stream().synchronize()  # Other devices' streams will read the array too.
        self._constants[symbol] = arguments
        for device, image in self._images.items():
            with self._cuda.Device(device):
                bind_context()
                image.set_constant(symbol, arguments)

    def local_bytes(self, function: Function) -> int:
        return self._image().local_bytes(function)

    def resources(self, kernel: Function) -> Resources:
        bind_context()
        return self._image().resources(kernel)

    def resident_blocks(self, kernel: Function, threads: int, shared_bytes: int) -> int:
        try:
            bind_context()
            return self._image().resident_blocks(kernel, threads, shared_bytes)
        except self._errors as error:
            raise _failure(kernel, error) from None

    def is_capturing(self) -> bool:
        return streams.is_capturing()

    def _image(self) -> Image:
        device = self._cuda.runtime.getDevice()
        if device not in self._images:
            image = Image(self._translation)
            for symbol, arguments in self._constants.items():
                image.set_constant(symbol, arguments)
            self._images[device] = image
        return self._images[device]

    def _starter(self, kernel: Function) -> Starter:
        if kernel in self._starters:
            return self._starters[kernel]
        current_device, current_stream = self._cuda.runtime.getDevice, self._cuda.get_current_stream
        launch_kernel, errors = self._cuda.driver.launchKernel, self._errors
        if launch_needs(kernel).is_cooperative:
            launch_kernel = self._launch_cooperatively
        current_context = self._cuda.driver.ctxGetCurrent
        functions = self._translation.module.candidates(kernel)
        buffers = [ParameterBuffer(function) for function in functions]
        filling = threading.Lock()
        on_device: dict[int, Any] = {}
        has_one_gpu = self._cuda.runtime.getDeviceCount() == 1

        def prepare() -> Any:
            image = self._image()
            if self._traits[kernel].recurses:
                image.make_room_for_recursion()
            variants = self._translation.module.variants.get(kernel, ())
            return planner(kernel, variants, image.multiprocessors), [image.handle(each) for each in functions]

        def start(grid: Dim3, block: Dim3, values: Sequence[Any], shared_bytes: int) -> None:
            if not current_context():
                bind_context()
            device = 0 if has_one_gpu else current_device()
            choose, handles = on_device.get(device) or on_device.setdefault(device, prepare())
            # The variants were planned without dynamic shared memory.
            choice, (x, y, z), (u, v, w), extras = (0, grid, block, ()) if shared_bytes else choose(grid, block, values)
            self.last_run, buffer = functions[choice], buffers[choice]
            with filling:
                buffer.fill(*values, *extras)
                try:
                    if shared_bytes:
                        self._image().make_room_for_shared_bytes(kernel, shared_bytes)
                    stream = current_stream(device).ptr
                    launch_kernel(handles[choice], x, y, z, u, v, w, shared_bytes, stream, buffer.address, 0)
                except errors as error:
                    raise _failure(kernel, error) from None

        self._starters[kernel] = start
        return start

    def _launch_cooperatively(self, *operands: int) -> None:
        """Takes what `launchKernel` takes. The last operand, for extra options, has no counterpart here."""
        self._cuda.driver.launchCooperativeKernel(*operands[:-1])


@depth.with_deep_stack
def _traits_of(kernel: Function) -> _Traits:
    prints, calls = False, {}
    for function in Reach([kernel]).functions:
        nodes = list(walk(function.body)) if function.body else []
        prints = prints or any(isinstance(node, ir.Print) for node in nodes)
        calls[function] = {node.function for node in nodes if isinstance(node, ir.Call)}
    try:
        TopologicalSorter(calls).prepare()
    except CycleError:
        return _Traits(prints, recurses=True)
    return _Traits(prints, recurses=False)


def _failure(kernel: Function, error: Exception) -> LaunchError:
    hint = next((f": {text}" for key, text in _HINTS.items() if key in str(error)), "")
    return LaunchError(f"{kernel.name}{hint} ({error}); the reference back end can tell more")
