"""Compiles the .cu into a library for this machine's processor, and opens it."""

import ctypes
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from translator.cuda.pieces import needed
from translator.ir.abi import bound_length_names
from translator.ir.builtins import rounding, special
from translator.ir.builtins.threads import GRID_BARRIER
from translator.ir.symbols import Function, Global
from translator.pipeline import Translation
from translator.run.backends.compiled import cached_build
from translator.run.backends.cpu.compiler import build_library, stepping_flags
from translator.run.backends.cpu.loops import Loop, with_marked_guards
from translator.run.backends.cpu.scheduler import Code, scheduler
from translator.run.backends.includes import included_files
from translator.support.errors import BackendError
from translator.support.reading import read_bytes
from translator.support.templating import render

_SANITIZER_FLAGS = ("-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error")
_WRAPPING_FLAG = "-fwrapv"
"""Without this, g++ 12 narrows unsigned arithmetic to signed, and then takes that not to overflow."""
_ACTIVE_MASK = "__activemask"
_TEXT = r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_TEXT_OR_CHILD_LAUNCH = re.compile(_TEXT + r"|(\w+)\s*<<<(.*?)>>>(?=\s*\()")
_TEXT_OR_LOOP = re.compile(_TEXT + r"|(?m:^( +)while \((?!.*;$))|(;)\)")
"""The start of a `while` loop, or the end of the header of a `for` loop that has no step."""
_TEXT_OR_SHARED_ARRAY = re.compile(_TEXT + r"|(?<!extern )\b__shared__ [^;\[]*?(\w+)\[[^;]*;")
_RARE_MATHS = frozenset(row.cuda for row in (*rounding.ROWS, *special.ROWS))


class _Copy(NamedTuple):
    codes: list[Code]
    constants: list[tuple[int, bytes]]
    """The address and the first contents of each piece of constant memory."""


class Library(NamedTuple):
    path: Path
    functions: list[Function]
    constant_names: list[str]
    is_loop: bool
    lanes_in_step: bool

    def copies(self, function: Function, count: int, constants: dict[str, bytes]) -> list[Code]:
        """A kernel's code for each of `count` cores, with constant memory set."""
        opened = [_open(self.path, core, len(self.functions), len(self.constant_names)) for core in range(count)]
        # All constants are set, because modules with the same text share a library, but not its constants.
        for copy in opened:
            for name, (address, first) in zip(self.constant_names, copy.constants, strict=True):
                contents = constants.get(name, first)
                ctypes.memmove(address, contents, len(contents))
        position = self.functions.index(function)
        return [copy.codes[position] for copy in opened]


def thread_libraries(translation: Translation, sanitize: bool) -> dict[Function, Library]:
    """For every kernel and variant, a library that runs it one thread at a time.

    Running lanes in step is far slower, so those that need it have a library of their own.
    """
    for header in translation.emitted.includes:
        if header.startswith("<") and header != GRID_BARRIER.header:
            raise BackendError(f"these kernels use CUDA's {header}, which only the gpu back end has")
    cuda = translation.cuda
    if translation.emitted.needs_relocatable_code:
        cuda = _TEXT_OR_CHILD_LAUNCH.sub(lambda m: f"cs2cu::child({m[1]}, {m[2]})" if m[1] else m[0], cuda)
    stepped = _asking_for_active_lanes(translation)
    libraries: dict[Function, Library] = {}
    for in_step in (False, True):
        if functions := [each for each in translation.module.entry_points if (each in stepped) == in_step]:
            flags = stepping_flags() if in_step else ["-O0" if sanitize else "-O2"]
            flags += _SANITIZER_FLAGS if sanitize else [_WRAPPING_FLAG]
            text = _with_loop_steps(cuda) if in_step else cuda
            libraries |= dict.fromkeys(functions, _library(translation, text, functions, flags, in_step=in_step))
    return libraries


def loop_library(translation: Translation, kernel: Function, loop: Loop) -> Library:
    """One kernel, as loops. Vectorising takes the compiler longer, so this is built only for a large launch."""
    cuda = with_marked_guards(translation.cuda, translation.emitted.symbols[kernel], loop.guards)
    flags = ["-O3", "-fno-trapping-math", "-DCS2CU_LOOPS"]
    flags += ["-mavx2"] if scheduler().cs2cu_has_avx2() else []
    # An index that may wrap is not known to move in even steps, so the flag costs most vector code.
    flags += [_WRAPPING_FLAG] if loop.narrows_integers else []
    return _library(translation, cuda, [kernel], flags, loop=loop)


def _asking_for_active_lanes(translation: Translation) -> list[Function]:
    """The kernels and variants that may call `__activemask`, in hand-written CUDA and in child launches too."""
    is_in_included = any(_ACTIVE_MASK.encode() in read_bytes(path) for path in included_files(translation))
    if not is_in_included and _ACTIVE_MASK not in translation.cuda:
        return []
    pieces = translation.emitted.pieces

    def asks(function: Function) -> bool:
        sections = needed(pieces.sections, [pieces.context.module.symbols.function(function)])
        if is_in_included and (sections["includes"] or sections["late_includes"]):
            return True
        return any(_ACTIVE_MASK in piece.text for each in sections.values() for piece in each)

    return list(filter(asks, translation.module.entry_points))


def _with_loop_steps(cuda: str) -> str:
    """Gives every loop a step. Without one, a lane that meets `continue` would start its next round before the rest."""

    def replacement(found: re.Match[str]) -> str:
        if found[1]:
            return f"{found[1]}CS2CU_WHILE("
        return "; ::cs2cu::end_round())" if found[2] else found[0]

    return _TEXT_OR_LOOP.sub(replacement, cuda)


def _library(
    translation: Translation,
    cuda: str,
    functions: list[Function],
    flags: list[str],
    *,
    loop: Loop | None = None,
    in_step: bool = False,
) -> Library:
    symbols = translation.emitted.symbols
    settable = {symbol: name for symbol, name in symbols.items() if isinstance(symbol, Global)}
    constants = [each for symbol, name in settable.items() for each in (name, *bound_length_names(symbol, name))]
    kernels = [symbols[function] for function in functions]
    if GRID_BARRIER.header in translation.emitted.includes:
        cuda = cuda.replace(f"#include {GRID_BARRIER.header}", '#include "cooperative_groups.h"')
        cuda = _TEXT_OR_SHARED_ARRAY.sub(lambda m: f"{m[0]} ::cs2cu::note_shared({m[1]});" if m[1] else m[0], cuda)
    is_rare = not _RARE_MATHS.isdisjoint(re.findall(r"(\w+)\(", cuda))
    source = render(
        "cpu/kernels.cpp.j2", cuda=cuda, kernels=kernels, constants=constants, as_loop=loop, has_rare_maths=is_rare
    )
    flags = [*flags, *(f"-iquote{folder}" for folder in translation.include_folders)]
    path = build_library(source, flags, has_user_includes=bool(translation.include_folders))
    _open(path, 0, len(functions), len(constants))  # So that the cache may now be cleared.
    return Library(path, functions, constants, loop is not None, in_step)


@cache
def _open(path: Path, core: int, entry_count: int, constant_count: int) -> _Copy:
    """Loads one core's copy, and reads the table that ends `templates/cpu/kernels.cpp.j2`.

    A copy of the file gives the core its own static variables. Thread-local ones are slower, and g++ 12 cannot link
    some uses of thread-local arrays.
    """
    scheduler()
    contents = _contents(path)
    if core:
        path = cached_build("cpu", path.suffix, (path.name, core), lambda copy: copy.write_bytes(contents))
    table = ctypes.c_size_t * (1 + entry_count + 2 * constant_count)
    library, *rest = table.in_dll(ctypes.CDLL(str(path)), "cs2cu_exports")
    places = zip(rest[entry_count::2], rest[entry_count + 1 :: 2], strict=True)
    codes = [Code(library, entry) for entry in rest[:entry_count]]
    return _Copy(codes, [(at, ctypes.string_at(at, size)) for at, size in places])


_contents = cache(Path.read_bytes)
