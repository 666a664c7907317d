"""Launches a translation's kernels on this machine's processor.

A small launch is most often a test, so it runs what a GPU would: the variant that the launch plan chooses. A *large*
launch is run for speed. It takes the plain kernel, as loops if it can (`loops.py`), and works on the arguments
themselves if it cannot fault (`faultless.py`).
"""

import signal
import sys
import threading
from functools import cache, lru_cache
from math import prod

from translator.ir.abi import passed_types
from translator.ir.device import Dim3
from translator.ir.symbols import Function, Global
from translator.ir.types import INT32
from translator.pipeline import Translation
from translator.run.backends.base import Backend
from translator.run.backends.cpu import scheduler
from translator.run.backends.cpu.cores import ONE_CORE, Sharing, block_order, sharing_for
from translator.run.backends.cpu.faultless import is_faultless, sizes_of
from translator.run.backends.cpu.library import Library, loop_library, thread_libraries
from translator.run.backends.cpu.loops import loop_for
from translator.run.backends.cpu.memory import GuardedMemory, free_excess
from translator.run.backends.cpu.scheduler import GUARD_BYTES, Outcome, Request, Result
from translator.run.backends.mirror import Mirror
from translator.run.backends.parameters import ParameterBuffer
from translator.run.backends.plans import Choice, Planner, planner
from translator.support.errors import LaunchError
from translator.support.memory import Arguments

LARGE_THREADS = 1 << 17
LARGE_BYTES = 4 << 20
"""A launch is large if it has that many threads, or its arguments this many bytes."""

_MULTIPROCESSORS = 4
"""The count that launch plans see. It is small, so that grid-stride loops repeat even on small inputs."""
_FAULTS = {
    Outcome.BAD_DIVISION: "integer division by zero, or of the smallest integer by -1",
    Outcome.BAD_OPERATION: "an operation with no defined result, such as a division by zero",
    Outcome.STACK_OVERFLOW: "stack overflow: the recursion is too deep, or a thread's own arrays take over 4 MB",
}

_launching = threading.Lock()
"""The scheduler, the spare memory and each library's constant memory exist once in the process."""


class CpuBackend(Backend):
    """Unless `for_speed`, every launch follows its plan, on one core and on guarded copies, so it is repeatable.

    With `sanitize`, undefined behaviour in the .cu stops the launch.
    """

    name = "cpu"

    def __init__(self, translation: Translation, *, for_speed: bool = False, sanitize: bool = False) -> None:
        self._translation = translation
        self._is_for_speed = for_speed and not sanitize
        self._libraries = thread_libraries(translation, sanitize)
        self._constants: dict[str, bytes] = {}
        self._bound: dict[Global, Mirror] = {}
        self._planner = cache(self._make_planner)
        self._loop_library = cache(self._make_loop_library)
        self._parameters = cache(ParameterBuffer)
        self._block_order = cache(block_order)
        self._is_faultless = lru_cache(is_faultless)

    def launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        with _launching:
            try:
                self._launch(kernel, grid, block, arguments)
            finally:
                free_excess()

    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        with _launching:
            self._bound[symbol] = mirror = Mirror(arguments, GuardedMemory())
            self._constants |= mirror.constant_bytes(symbol, self._translation.emitted.symbols[symbol])

    def _launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        has_many_threads = prod(grid) * prod(block) >= LARGE_THREADS
        has_much_data = sum(region.size for region in arguments.regions) >= LARGE_BYTES
        is_large = self._is_for_speed and (has_many_threads or has_much_data)
        is_in_place = is_large and self._is_faultless(kernel, grid, block, sizes_of(kernel, arguments))
        may_loop = is_large and has_many_threads and grid[0] * block[0] <= INT32.maximum
        loops = self._loop_library(kernel) if may_loop else None

        def attempt(library: Library | None, may_share: bool) -> tuple[Mirror, Result]:
            mirror = Mirror(arguments, None if is_in_place else GuardedMemory())
            values = mirror.flat_values(passed_types(kernel))
            plain: Choice = 0, grid, block, ()
            choice, blocks, threads, extras = plain if is_large else self._planner(kernel)(grid, block, values)
            self.last_run = function = self._translation.module.candidates(kernel)[choice]
            parameters = self._parameters(function)
            parameters.fill(*values, *extras)
            request = Request(arguments=parameters.address, grid=tuple(blocks), block=tuple(threads))
            request.shared_bytes = arguments.shared_bytes
            sharing = sharing_for(self._block_order(function), is_large) if may_share else ONE_CORE
            return mirror, self._run(library or self._libraries[function], function, request, sharing)

        mirror, result = attempt(loops, may_share=self._is_for_speed)
        is_fault = result.outcome not in (Outcome.FINISHED, Outcome.INTERRUPTED)
        if is_fault and not is_in_place and (result.is_parallel or loops):
            # A loop does not know which thread it is at, and cores race to the first fault. This run can tell.
            mirror, result = attempt(None, may_share=False)

        sys.stdout.write(result.output)
        if result.outcome is Outcome.INTERRUPTED:
            signal.raise_signal(signal.SIGINT)
        if result.outcome is not Outcome.FINISHED:
            where = f"in thread {result.thread} of block {result.block}"
            raise LaunchError(f"{(self.last_run or kernel).name}: {_explain(result, mirror)}, {where}")
        mirror.download()

    def _run(self, library: Library, function: Function, request: Request, sharing: Sharing) -> Result:
        request.is_loop, request.lanes_in_step = library.is_loop, library.lanes_in_step
        if not sharing.at_once and sharing.core_count > 1:
            request.is_trial = True
            result = scheduler.run(request, library.copies(function, 1, self._constants))
            if result.outcome is not Outcome.FINISHED or not result.next_block:
                return result
            request.is_trial, request.first_block = False, result.next_block
        return scheduler.run(request, library.copies(function, sharing.core_count, self._constants))

    def _make_planner(self, kernel: Function) -> Planner:
        return planner(kernel, self._translation.module.variants.get(kernel, ()), _MULTIPROCESSORS)

    def _make_loop_library(self, kernel: Function) -> Library | None:
        emitted = self._translation.emitted
        loop = None if emitted.needs_relocatable_code else loop_for(kernel, emitted)
        return loop and loop_library(self._translation, kernel, loop)


def _explain(result: Result, mirror: Mirror) -> str:
    if result.outcome is Outcome.INTERRUPTED:
        return "interrupted"
    if result.outcome is not Outcome.BAD_ADDRESS:
        return _FAULTS.get(result.outcome, result.message)
    distances = [(max(copy - result.address, result.address - copy - r.size), r.name) for r, copy in mirror.copies]
    distance, name = min(distances, default=(GUARD_BYTES, ""))
    return f"an index out of range for '{name}'" if distance < GUARD_BYTES else "a null reference or a bad index"
