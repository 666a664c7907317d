"""Builds a translation for this machine's processor, and launches its kernels."""

import ctypes
import re
import signal
import sys
import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

from translator.ir.abi import bound_length_names, passed_types
from translator.ir.device import Dim3
from translator.ir.symbols import Function, Global
from translator.pipeline import Translation
from translator.run.backends.base import Backend
from translator.run.backends.cpu import compiler, scheduler
from translator.run.backends.cpu.scheduler import GUARD_BYTES, GuardedMemory, Outcome, Result
from translator.run.backends.mirror import Mirror
from translator.run.backends.parameters import ParameterBuffer
from translator.run.backends.plans import Planner, planner
from translator.support.errors import BackendError, LaunchError
from translator.support.memory import Arguments
from translator.support.templating import render

_MULTIPROCESSORS = 4
"""The count that launch plans see. It is small, so that grid-stride loops repeat even on small inputs."""

_SANITIZER_FLAGS = ("-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error")
_TEXT_OR_CHILD_LAUNCH = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(\w+)\s*<<<(.*?)>>>(?=\s*\()"""
)
_FAULTS = {
    Outcome.BAD_DIVISION: "integer division by zero, or of the smallest integer by -1",
    Outcome.BAD_OPERATION: "an operation with no defined result, such as a division by zero",
    Outcome.STACK_OVERFLOW: "stack overflow: the recursion is too deep",
}

_launching = threading.Lock()
"""The scheduler, and each library's shared and constant memory, exist once in the process."""


class _Library(NamedTuple):
    address: int
    entries: list[int]
    constants: list[tuple[int, bytes]]
    """Each one's address and first contents."""


class CpuBackend(Backend):
    """With `sanitize`, undefined behaviour in the .cu stops the launch."""

    name = "cpu"

    def __init__(self, translation: Translation, *, sanitize: bool = False) -> None:
        self._translation = translation
        symbols = translation.emitted.symbols
        functions = translation.module.entry_points
        constants = [name for symbol in symbols if isinstance(symbol, Global) for name in self._names_of(symbol)]
        self._lanes_in_step = "__activemask" in translation.cuda
        path = self._build([symbols[function] for function in functions], constants, sanitize)
        library = _open_library(path, len(functions), len(constants))
        self._library = library.address
        self._entries = dict(zip(functions, library.entries, strict=True))
        self._constants = dict(zip(constants, library.constants, strict=True))
        self._bound: dict[Global, Mirror] = {}
        self._planners: dict[Function, Planner] = {}

    def _names_of(self, symbol: Global) -> list[str]:
        name = self._translation.emitted.symbols[symbol]
        return [name, *bound_length_names(symbol, name)] if symbol.host_writable else []

    def _build(self, kernels: list[str], constants: list[str], sanitize: bool) -> Path:
        translation = self._translation
        for header in translation.emitted.includes:
            if header.startswith("<"):
                raise BackendError(f"these kernels use CUDA's {header}, which only the gpu back end has")
        cuda = translation.cuda
        if translation.emitted.needs_relocatable_code:
            cuda = _TEXT_OR_CHILD_LAUNCH.sub(lambda m: f"cs2cu::child({m[1]}, {m[2]})" if m[1] else m[0], cuda)
        flags = compiler.stepping_flags() if self._lanes_in_step else ["-O0" if sanitize else "-O2"]
        # g++ 12 narrows unsigned arithmetic to signed, and then takes that not to overflow.
        flags += _SANITIZER_FLAGS if sanitize else ["-fwrapv"]
        flags += [f"-iquote{folder}" for folder in translation.include_folders]
        source = render("cpu/kernels.cpp.j2", cuda=cuda, kernels=kernels, constants=constants)
        return compiler.build_library(source, flags, has_user_includes=bool(translation.include_folders))

    def launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        if kernel not in self._planners:
            variants = self._translation.module.variants.get(kernel, ())
            self._planners[kernel] = planner(kernel, variants, _MULTIPROCESSORS)
        mirror = Mirror(arguments, GuardedMemory())
        values = mirror.flat_values(passed_types(kernel))
        choice, grid, block, extras = self._planners[kernel](grid, block, values)
        self.last_run = function = self._translation.module.candidates(kernel)[choice]
        parameters = ParameterBuffer(function)
        parameters.fill(*values, *extras)
        with _launching:
            # Modules with the same text share a library, but not its constants.
            for address, contents in self._constants.values():
                ctypes.memmove(address, contents, len(contents))
            entry = self._entries[function]
            result = scheduler.run(
                self._library, entry, grid, block, parameters.address, lanes_in_step=self._lanes_in_step
            )
        sys.stdout.write(result.output)
        if result.outcome is Outcome.INTERRUPTED:
            signal.raise_signal(signal.SIGINT)
        if result.outcome is not Outcome.FINISHED:
            where = f"in thread {result.thread} of block {result.block}"
            raise LaunchError(f"{function.name}: {_explain(result, mirror)}, {where}")
        mirror.download()

    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        mirror = Mirror(arguments, GuardedMemory())
        with _launching:
            self._bound[symbol] = mirror
            for name, contents in mirror.constant_bytes(symbol, self._translation.emitted.symbols[symbol]).items():
                self._constants[name] = self._constants[name][0], contents


@cache
def _open_library(path: Path, entry_count: int, constant_count: int) -> _Library:
    scheduler.scheduler()
    table = ctypes.c_size_t * (1 + entry_count + 2 * constant_count)
    address, *rest = table.in_dll(ctypes.CDLL(str(path)), "cs2cu_exports")
    places = zip(rest[entry_count::2], rest[entry_count + 1 :: 2], strict=True)
    return _Library(address, rest[:entry_count], [(at, ctypes.string_at(at, size)) for at, size in places])


def _explain(result: Result, mirror: Mirror) -> str:
    if result.outcome is Outcome.INTERRUPTED:
        return "interrupted"
    if result.outcome is not Outcome.BAD_ADDRESS:
        return _FAULTS.get(result.outcome, result.message)
    distances = [(max(copy - result.address, result.address - copy - r.size), r.name) for r, copy in mirror.copies]
    distance, name = min(distances, default=(GUARD_BYTES, ""))
    return f"an index out of range for '{name}'" if distance < GUARD_BYTES else "a null reference or a bad index"
