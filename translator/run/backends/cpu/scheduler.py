"""The ctypes binding of `hosts/cpu/scheduler.cpp`, which runs a launch's threads on the CPU."""

import ctypes
import sys
import threading
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from translator.run.backends.cpu.compiler import build_library, header_text

GUARD_BYTES = 16 << 20
PAGE_BYTES = 64 << 10


class Outcome(IntEnum):
    FINISHED = 0
    STOPPED = 1
    BAD_ADDRESS = 2
    BAD_DIVISION = 3
    BAD_OPERATION = 4
    STACK_OVERFLOW = 5
    INTERRUPTED = 6


class Code(ctypes.Structure):
    """One core's copy of a kernel."""

    _fields_ = (("library", c_void_p), ("entry", c_void_p))


class Request(ctypes.Structure):
    _fields_ = (
        ("copies", POINTER(Code)),
        ("core_count", c_uint),
        ("arguments", c_void_p),
        ("grid", c_uint * 3),
        ("block", c_uint * 3),
        ("first_block", c_uint64),
        ("shared_bytes", c_uint),
        ("is_trial", c_bool),
        ("is_loop", c_bool),
        ("lanes_in_step", c_bool),
        ("is_interruptible", c_bool),
    )


class _Report(ctypes.Structure):
    _fields_ = (
        ("message", c_char_p),
        ("output", c_void_p),
        ("output_size", c_size_t),
        ("address", c_size_t),
        ("thread", c_uint * 3),
        ("block", c_uint * 3),
        ("next_block", c_uint64),
    )


class Result(NamedTuple):
    outcome: Outcome
    message: str
    output: str
    address: int
    """The address that faulted."""
    thread: tuple[int, ...]
    block: tuple[int, ...]
    next_block: int
    """The first block that has not run, if a trial stopped early, and otherwise 0."""
    is_parallel: bool


@cache
def scheduler() -> ctypes.CDLL:
    flags = ["-O2", "-D_XOPEN_SOURCE=700", "-D_DARWIN_C_SOURCE"] if sys.platform == "darwin" else ["-O2"]
    library = ctypes.CDLL(str(build_library(header_text("scheduler.cpp"), [*flags, "-pthread"])))
    library.cs2cu_launch.argtypes = [POINTER(Request), POINTER(_Report)]
    library.cs2cu_has_avx2.restype = c_bool
    library.cs2cu_allocate.argtypes = [c_size_t]
    library.cs2cu_allocate.restype = c_void_p
    library.cs2cu_free.argtypes = [c_void_p, c_size_t]
    library.cs2cu_free.restype = None
    return library


def run(request: Request, copies: list[Code]) -> Result:
    """Runs a launch on one core for each copy. The caller must make sure that only one thread calls this at a time."""
    request.copies, request.core_count, report = (Code * len(copies))(*copies), len(copies), _Report()
    request.is_interruptible = threading.current_thread() is threading.main_thread()
    outcome = Outcome(scheduler().cs2cu_launch(request, report))
    output = ctypes.string_at(report.output, report.output_size) if report.output_size else b""
    message, printed = (text.decode(errors="replace") for text in (report.message, output))
    where = tuple(report.thread), tuple(report.block)
    return Result(outcome, message, printed, report.address, *where, report.next_block, len(copies) > 1)
