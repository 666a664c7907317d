"""The ctypes binding of `hosts/cpu/scheduler.cpp`, which runs a launch's threads on the CPU."""

import ctypes
import sys
import threading
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint, c_void_p
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from translator.ir.device import Dim3
from translator.run.backends.cpu.compiler import build_library, header_text
from translator.run.backends.mirror import Memory
from translator.support.memory import Bytes, bytes_at

GUARD_BYTES = 16 << 20


class Outcome(IntEnum):
    FINISHED = 0
    STOPPED = 1
    BAD_ADDRESS = 2
    BAD_DIVISION = 3
    BAD_OPERATION = 4
    STACK_OVERFLOW = 5
    INTERRUPTED = 6


class _Report(ctypes.Structure):
    _fields_ = (
        ("message", c_char_p),
        ("output", c_void_p),
        ("output_size", c_size_t),
        ("address", c_size_t),
        ("thread", c_uint * 3),
        ("block", c_uint * 3),
    )


class Result(NamedTuple):
    outcome: Outcome
    message: str
    output: str
    address: int
    """The address that faulted."""
    thread: tuple[int, ...]
    block: tuple[int, ...]


@cache
def scheduler() -> ctypes.CDLL:
    flags = ["-O2", "-D_XOPEN_SOURCE=700", "-D_DARWIN_C_SOURCE"] if sys.platform == "darwin" else ["-O2"]
    library = ctypes.CDLL(str(build_library(header_text("scheduler.cpp"), [*flags, "-pthread"])))
    library.cs2cu_launch.argtypes = [c_void_p, c_void_p, POINTER(c_uint), c_void_p, c_bool, c_bool, POINTER(_Report)]
    library.cs2cu_allocate.argtypes = [c_size_t]
    library.cs2cu_allocate.restype = c_void_p
    library.cs2cu_free.argtypes = [c_void_p, c_size_t]
    library.cs2cu_free.restype = None
    return library


def run(library: int, entry: int, grid: Dim3, block: Dim3, parameters: int, *, lanes_in_step: bool) -> Result:
    """Runs one launch. The caller must make sure that only one thread calls this at a time."""
    report, sizes = _Report(), (c_uint * 6)(*grid, *block)
    is_interruptible = threading.current_thread() is threading.main_thread()
    outcome = scheduler().cs2cu_launch(library, entry, sizes, parameters, lanes_in_step, is_interruptible, report)
    output = ctypes.string_at(report.output, report.output_size) if report.output_size else b""
    message, printed = (text.decode(errors="replace") for text in (report.message, output))
    return Result(Outcome(outcome), message, printed, report.address, tuple(report.thread), tuple(report.block))


class GuardedMemory(Memory):
    """Memory between guard pages, so that a kernel's bad index faults instead of corrupting Python's own data."""

    def allocate(self, size: int) -> int:
        address: int | None = scheduler().cs2cu_allocate(size)
        if not address:
            raise MemoryError(f"cannot allocate {size} bytes for a kernel's argument")
        weakref.finalize(self, scheduler().cs2cu_free, address, size)
        return address

    def write(self, address: int, source: Bytes) -> None:
        bytes_at(address, source.size)[:] = source

    def read(self, address: int, target: Bytes) -> None:
        target[:] = bytes_at(address, target.size)
