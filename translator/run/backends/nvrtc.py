"""Compiles a translation to PTX or to machine code with NVRTC, which needs no GPU."""

import ctypes
import os
import re
from collections.abc import Callable
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from translator.ir.symbols import Function
from translator.pipeline import Translation
from translator.run.backends import assembler_bugs, compiled, includes
from translator.support.errors import BackendError

INSTALL_HINT = 'in the cs2cu folder, run pip install ".[cuda13]" (or ".[cuda12]" for a driver older than 580)'
OLDEST_ARCHITECTURE = 60  # The first with atomics on doubles.
_OLDEST_VERSION = 12, 3
_FIRST_WITH_CACHE = 12, 9
_VOLTA, _NEEDS_VOLTA = 70, re.compile(r"\b(__match_(any|all)_sync|__nanosleep)\(")


class Compiled(NamedTuple):
    code: bytes
    log: str
    """The compiler's warnings."""
    faster_ptx: bytes | None = None
    """If `code` had to be left unoptimised: PTX from which a driver can do better."""


@cache
def _library() -> ctypes.CDLL:
    try:
        from cuda.pathfinder import load_nvidia_dynamic_lib

        library = ctypes.CDLL(load_nvidia_dynamic_lib("nvrtc").abs_path)
    except (ImportError, RuntimeError, OSError) as error:
        raise BackendError(f"NVRTC, CUDA's run-time compiler, is not installed: {INSTALL_HINT}") from error
    if (found := _version_of(library)) < _OLDEST_VERSION:
        raise BackendError("NVRTC {}.{} is older than {}.{}: {}".format(*found, *_OLDEST_VERSION, INSTALL_HINT))
    return library


def why_no_nvrtc() -> str | None:
    try:
        _library()
    except BackendError as error:
        return str(error)
    return None


def version() -> tuple[int, int]:
    return _version_of(_library())


def _version_of(library: ctypes.CDLL) -> tuple[int, int]:
    major, minor = c_int(), c_int()
    library.nvrtcVersion(byref(major), byref(minor))
    return major.value, minor.value


def architectures() -> list[int]:
    """The compute capabilities that it can target, oldest first: 75 stands for 7.5."""
    count = c_int()
    _library().nvrtcGetNumSupportedArchs(byref(count))
    found = (c_int * count.value)()
    _library().nvrtcGetSupportedArchs(found)
    return sorted(number for number in found if number >= OLDEST_ARCHITECTURE)


def compile_ptx(translation: Translation, architecture: int | str | None = None) -> str:
    """`architecture` is like 75 or "sm_75". By default it is the oldest that will do, whose PTX later GPUs load."""
    return compile_translation(translation, "PTX", architecture).code.decode()


def compile_cubin(translation: Translation, architecture: int | str | None = None) -> bytes:
    return compile_translation(translation, "CUBIN", architecture).code


def local_bytes(translation: Translation, architecture: int | str | None = None) -> Callable[[Function], int]:
    """Asks the assembler how much local memory each thread of a kernel or variant takes."""
    number = _architecture_number(architecture or _oldest_for(translation))
    options = [f"--gpu-architecture=sm_{number}", "--ptxas-options=-v"]
    if version() >= _FIRST_WITH_CACHE:
        options.append("--no-cache")  # A result from the cache comes without the assembler's report.
    _, _, log = _compile(translation, [*options, *compiler_options(translation)])
    frames = dict(re.findall(r"Function properties for (\w+)\D*(\d+) bytes stack frame", log))
    return lambda function: int(frames.get(translation.emitted.symbols[function], 0))


def compile_translation(
    translation: Translation, product: Literal["PTX", "CUBIN"], architecture: int | str | None = None
) -> Compiled:
    number = _architecture_number(architecture or _oldest_for(translation))
    options = [f"--gpu-architecture={'compute' if product == 'PTX' else 'sm'}_{number}", *compiler_options(translation)]
    ptx, cubin, log = _compile(translation, options)
    mended = assembler_bugs.mend(ptx)
    if product == "PTX":
        return Compiled(mended.encode(), log)
    if version() >= assembler_bugs.FIXED_IN or not assembler_bugs.is_at_risk(ptx, number):
        return Compiled(cubin, log)
    # NVRTC cannot assemble the mended text, but it can leave out the optimisation that goes wrong.
    _, cubin, _ = _compile(translation, [*options, "--ptxas-options=-O0"])
    return Compiled(cubin, log, mended.encode())


def _compile(translation: Translation, options: list[str]) -> tuple[str, bytes, str]:
    """The PTX, the machine code if the target is a real GPU, and the log."""
    with TemporaryDirectory(prefix="cs2cu-") as scratch:
        # Unlike nvcc, NVRTC cannot read a byte-order mark.
        first = [f"--include-path={folder}" for folder in includes.unmarked_copies(translation, Path(scratch))]
        return _compile_text(translation.cuda, [*first, *options], scratch)


def _compile_text(source: str, options: list[str], scratch: str) -> tuple[str, bytes, str]:
    library, program = _library(), c_void_p()

    def fetch(what: str) -> bytes:
        size = c_size_t()
        getattr(library, f"nvrtcGet{what}Size")(program, byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(library, f"nvrtcGet{what}")(program, buffer)
        return buffer.raw

    if library.nvrtcCreateProgram(byref(program), source.encode(), b"kernels.cu", 0, None, None):
        raise BackendError("NVRTC cannot start a compilation")
    try:
        encoded = (c_char_p * len(options))(*map(os.fsencode, options))
        failed = library.nvrtcCompileProgram(program, len(options), encoded)
        log = fetch("ProgramLog").rstrip(b"\0").decode(errors="replace").replace(scratch, "")
        if failed:
            error = BackendError(f"NVRTC cannot compile these kernels: {compiled.first_error(log)}")
            error.add_note(log)
            raise error
        return fetch("PTX").rstrip(b"\0").decode(), fetch("CUBIN"), log
    finally:
        library.nvrtcDestroyProgram(byref(program))


def _oldest_for(translation: Translation) -> int:
    least = _VOLTA if _NEEDS_VOLTA.search(translation.cuda) else 0
    return next(number for number in architectures() if number >= least)


def _architecture_number(architecture: int | str) -> int:
    known = architectures()
    number = re.sub(r"^(sm|compute)_|\.", "", str(architecture))
    if number not in map(str, known):
        choices = ", ".join(f"sm_{each}" for each in known)
        raise BackendError(f"this NVRTC cannot compile for {architecture}; it knows {choices}")
    return int(number)


def compiler_options(translation: Translation) -> list[str]:
    options = ["--std=c++17"]
    if translation.options.strict_float:
        options.append("--fmad=false")
    if translation.emitted.needs_relocatable_code:
        options.append("--relocatable-device-code=true")
    if translation.options.line_directives:
        options.append("--generate-line-info")
    folders = [*translation.include_folders, *_toolkit_folders(translation.emitted.includes)]
    return options + [f"--include-path={folder}" for folder in folders]


def _toolkit_folders(headers: tuple[str, ...]) -> list[Path]:
    if not headers:
        return []
    from cuda.pathfinder import find_nvidia_header_directory

    found = {package: find_nvidia_header_directory(package) for package in ("cudart", "curand", "cccl")}
    if "<curand_kernel.h>" in headers and not all(found.values()):
        raise BackendError(f"these kernels use cuRAND, whose headers are not installed: {INSTALL_HINT}")
    if "<cooperative_groups.h>" in headers and not (found["cudart"] and found["cccl"]):
        raise BackendError(f"these kernels use cooperative groups, whose headers are not installed: {INSTALL_HINT}")
    return [Path(folder) for folder in dict.fromkeys(found.values()) if folder]
