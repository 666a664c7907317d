"""Launches kernels on the current GPU and stream. A launch with only device arrays does not wait for the kernel."""

import sys
from collections.abc import Sequence
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from translator.ir import abi, depth
from translator.ir import nodes as ir
from translator.ir.device import Dim3
from translator.ir.launch_needs import launch_needs
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global
from translator.ir.walk import walk
from translator.pipeline import Translation
from translator.run.backends.base import Backend, Chooser, Ready, Resources
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import DeviceMemory, bind_context, import_cupy
from translator.run.backends.gpu.image import Image
from translator.run.backends.mirror import Mirror
from translator.run.backends.parameters import ParameterBuffer
from translator.run.backends.plans import Planner, planner, positions_read
from translator.support.errors import LaunchError
from translator.support.memory import Arguments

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
        self._chooser = cache(self._make_chooser)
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
            self._queue(kernel, grid, block, arguments.shared_bytes, mirror.flat_values(abi.passed_types(kernel)))
            if arguments.regions or prints:
                self._cuda.get_current_stream().synchronize()
                mirror.download()
            else:
                streams.hand_back(arguments.streams)
        except self._errors as error:
            raise _failure(kernel, error) from None

    def chooser(self, kernel: Function) -> Chooser | None:
        return None if self._traits[kernel].prints else self._chooser(kernel)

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

    def _queue(self, kernel: Function, grid: Dim3, block: Dim3, shared_bytes: int, values: Sequence[Any]) -> None:
        device = self._cuda.runtime.getDevice()
        function, extras, spare, queue = self._chooser(kernel).choose(device, grid, block, shared_bytes, values)
        self.last_run = function
        try:
            buffer = spare.pop()
        except IndexError:
            buffer = ParameterBuffer(function)
        buffer.fill(*values, *extras)
        queue(self._cuda.get_current_stream().ptr, buffer.address, 0)
        spare.append(buffer)

    def _make_chooser(self, kernel: Function) -> Chooser:
        launch_kernel = self._cuda.driver.launchKernel
        if launch_needs(kernel).is_cooperative:
            launch_kernel = self._launch_cooperatively
        functions = self._translation.module.candidates(kernel)
        variants = self._translation.module.variants.get(kernel, ())
        spares: list[list[ParameterBuffer]] = [[] for _ in functions]

        @cache
        def prepared(device: int) -> tuple[Planner, list[int]]:
            bind_context()
            image = self._image()
            if self._traits[kernel].recurses:
                image.make_room_for_recursion()
            return planner(kernel, variants, image.multiprocessors), [image.handle(each) for each in functions]

        def choose(device: int, grid: Dim3, block: Dim3, shared_bytes: int, values: Sequence[Any]) -> Ready:
            follow_plan, handles = prepared(device)
            if shared_bytes:
                # The variants were planned without dynamic shared memory.
                choice, extras = 0, tuple[Any, ...]()
                self._image().make_room_for_shared_bytes(kernel, shared_bytes)
            else:
                choice, grid, block, extras = follow_plan(grid, block, values)
            queue = partial(launch_kernel, handles[choice], *grid, *block, shared_bytes)
            return functions[choice], extras, spares[choice], queue

        return Chooser(choose, positions_read(kernel, variants))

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
