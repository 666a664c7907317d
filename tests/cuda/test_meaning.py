"""The compiled .cu agrees with the interpreter, and no compiler has anything to say about it."""

import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

import translator
from translator.ir.builtins import BUILTINS
from translator.ir.builtins.row import Effect
from translator.ir.scalars import scalar_name
from translator.ir.types import BOOL, VOID
from translator.run.backends import nvrtc
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

SOURCE = Path(__file__).with_name("hazards.cs")
CPU_HEADER = Path(__file__).parents[2] / "translator" / "hosts" / "cpu" / "cuda.h"
KERNELS = re.findall(r"\[Cudafy\]\s+static (?:unsafe )?void (\w+)", SOURCE.read_text(encoding="utf-8"))


@cache
def translation():
    return translator.translate(SOURCE)


@cache
def module_on(backend):
    factory = partial(CpuBackend, sanitize=True) if backend == "cpu" else backend_factory(backend)
    return LoadedModule(translation(), factory)


def results(backend, kernel):
    arguments = np.int32([3, 10, 20, 30, 40]), np.int32([1, 2, -9, 2**31 - 1]), np.zeros(16, np.int64)
    module_on(backend)[kernel][1, 1](*arguments)
    return [argument.tolist() for argument in arguments]


@pytest.mark.parametrize("kernel", KERNELS)
def test_agrees_with_the_interpreter(kernel, compiled_backend):
    expected = results("reference", kernel)
    assert any(expected[-1])
    assert results(compiled_backend, kernel) == expected


@pytest.mark.nvrtc
def test_nvrtc_is_silent():
    assert nvrtc.compile_translation(translation(), "PTX").log == ""


@pytest.mark.nvrtc
def test_builtins_give_the_types_that_their_rows_say():
    """Casts are left out on the strength of these. A bool may come back as an int."""
    lines = [
        "template <class A, class B> constexpr bool same = false;",
        "template <class A> constexpr bool same<A, A> = true;",
    ]
    for row in BUILTINS.values():
        if not row.helper and row.result not in (VOID, BOOL):
            arguments = [f"({scalar_name(type)})0" for type in row.parameters]
            if row.effect is Effect.ATOMIC:
                arguments[0] = arguments[0].replace(")", "*)")
            call = f"{row.cuda}({', '.join(arguments)})"
            lines.append(f"static_assert(same<decltype({call}), {scalar_name(row.result)}>);")
    checks = replace(translation(), emitted=replace(translation().emitted, text="\n".join(lines)))
    assert nvrtc.compile_translation(checks, "PTX").log == ""


def compiler_output(folder, *command):
    (folder / "kernels.cu").write_text(translation().cuda, encoding="utf-8")
    result = subprocess.run([*command, "kernels.cu"], cwd=folder, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.nvcc
def test_nvcc_is_silent(tmp_path):
    assert compiler_output(tmp_path, "nvcc", "-std=c++17", "-arch=compute_75", "-code=compute_75", "-c") == (0, "")


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not on PATH")
def test_the_host_compiler_is_silent(tmp_path):
    flags = "-std=c++17", "-Wall", "-Wno-unknown-pragmas", "-fno-strict-aliasing", "-O1", "-S", "-include", CPU_HEADER
    assert compiler_output(tmp_path, "g++", *flags, "-x", "c++") == (0, "")
