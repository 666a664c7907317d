"""Builds shared libraries with g++, clang++ or the clang in Zig, and keeps them in the user's cache."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from translator.run.backends.compiled import cached_build, first_error
from translator.support.errors import BackendError, NoCompilerError

_HEADERS = Path(str(files("translator.hosts") / "cpu"))
_FLAGS = (
    "-std=c++17",
    "-w",
    "-fPIC",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-ffp-contract=off",
    "-fsigned-char",
    "-U_FORTIFY_SOURCE",  # Its checks reject the scheduler's jumps between stacks.
)
# `cc`, as `c++` would spend minutes building a C++ library that we do not use. The rest undo Zig's own defaults.
# Without the last, `stepping_flags` would ask on Windows for a library that Zig does not have.
_ZIG_FLAGS = ("cc", "-mcpu=baseline", "-fno-sanitize=undefined", "-g0", "-fno-rtlib-defaultlib")
# A large frame then touches each of its pages, so it cannot step over a stack's guard. Windows' frames always do.
_STACK_FLAGS = () if sys.platform == "win32" else ("-fstack-clash-protection",)
_LINK_FLAGS = {"linux": ("-Wl,--no-undefined",), "win32": ("-static",)}.get(sys.platform, ())
_LIBRARY_SUFFIX = ".dll" if sys.platform == "win32" else ".so"


def find_compiler() -> list[str]:
    """The command that CXX names, or else g++, clang++ or the compiler of the `cpu` extra."""
    chosen = os.environ.get("CXX", "")
    if words := [chosen] if shutil.which(chosen) else shlex.split(chosen):
        if path := shutil.which(words[0]):
            return [path, *words[1:]]
        raise BackendError(f"the cpu back end cannot find {chosen}, which CXX names: install it, or unset CXX")
    if path := shutil.which("g++") or shutil.which("clang++"):
        return [path]
    if (package := find_spec("ziglang")) and package.origin:
        zig = Path(package.origin).with_name("zig.exe" if sys.platform == "win32" else "zig")
        return [str(zig), *_ZIG_FLAGS]
    advice = 'install g++ or clang++, or in the cs2cu folder run pip install ".[cpu]"'
    raise NoCompilerError(f"the cpu back end needs a C++ compiler: {advice}")


def why_no_compiler() -> str | None:
    try:
        find_compiler()
    except BackendError as error:
        return str(error)
    return None


def header_text(name: str) -> str:
    return (_HEADERS / name).read_text(encoding="utf-8")


def build_library(source: str, flags: Sequence[str], *, has_user_includes: bool = False) -> Path:
    included = _preprocessed(source, flags) if has_user_includes else None
    # Zig links its own libraries statically anyway, and takes `-static` to ask for an archive.
    link_flags = [flag for flag in _LINK_FLAGS if flag != "-static" or "cc" not in find_compiler()]
    return _build(source, [*flags, *_STACK_FLAGS, "-shared", *link_flags], _LIBRARY_SUFFIX, included)


def stepping_flags() -> list[str]:
    """The flags that keep a warp's lanes in step, by calling the scheduler in every basic block.

    Without optimisation the blocks stay in source order, so the scheduler can tell which lanes are behind.
    """
    hook = _build(header_text("step.cpp"), ["-O2", "-c"], ".o", None)
    version = subprocess.run([*find_compiler(), "--version"], capture_output=True, check=False).stdout
    points = "bb,no-prune,trace-pc" if b"clang" in version else "trace-pc"
    return ["-O0", "-DCS2CU_IN_STEP", f"-fsanitize-coverage={points}", str(hook)]


def _build(source: str, flags: list[str], suffix: str, also_depends_on: object) -> Path:
    compiler = find_compiler()
    toolchain = compiler, os.stat(compiler[0]).st_mtime_ns, platform.machine(), _FLAGS, _all_headers()
    inputs = source, flags, toolchain, also_depends_on
    return cached_build("cpu", suffix, inputs, lambda output: _compile(source, flags, output))


def _preprocessed(source: str, flags: Sequence[str]) -> bytes:
    """The source with all that it includes. Only the compiler knows which files those are today."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "unit.ii")
        own_flags = [flag for flag in flags if not flag.endswith(".o")]  # Zig would try to link an object file.
        _compile(source, [*own_flags, "-E", "-P"], output)
        return output.read_bytes().replace(os.fsencode(output.parent.name), b"")  # `__FILE__` has the folder's name.


def _compile(source: str, flags: list[str], output: Path) -> None:
    compiler, unit = find_compiler(), output.with_name("unit.cpp")
    unit.write_text(source, encoding="utf-8")
    command = [*compiler, *_FLAGS, "-iquote", str(_HEADERS), str(unit), *flags, "-o", str(output)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if result.returncode:
        error = BackendError(f"{Path(compiler[0]).name} cannot build these kernels: {first_error(result.stderr)}")
        error.add_note(result.stderr)
        raise error


@cache
def _all_headers() -> list[bytes]:
    return [path.read_bytes() for path in sorted(_HEADERS.glob("*.h"))]
