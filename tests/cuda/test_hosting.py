"""What a C++ host uses: the header, the setters, and one file for each class."""

import re
import subprocess
from pathlib import Path

import pytest

import translator
from translator.support.seal import sealed, unsealed

ROOT = Path(__file__).parents[2]
HERE = Path(__file__).parent / "hosting"
SOURCE = HERE / "classes.cs"
SAMPLES = sorted((ROOT / "samples").glob("*.cs"))
RELOCATABLE = pytest.mark.parametrize("flags", [[], ["-rdc=true"]], ids=["whole", "rdc"])


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def nvcc(folder, *words):
    return run(folder, "nvcc", "-std=c++17", "-Wno-deprecated-gpu-targets", "-I.", *words)


@pytest.fixture
def folder(cs2cu, tmp_path):
    for format in ("cu", "header"):
        assert cs2cu("translate", SOURCE, "-O", "--emit", format, "-o", tmp_path).exit_code == 0
    return tmp_path


def test_the_header(cs2cu, golden):
    golden(cs2cu("translate", SOURCE, "--emit", "header").stdout, HERE / "classes.h")


def test_the_files_of_classes(cs2cu, golden, tmp_path):
    result = cs2cu("translate", SOURCE, "-o", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["A.cu", "B.cu"]
    golden(unsealed((tmp_path / "B.cu").read_bytes()).decode(), HERE / "B.cu")
    assert re.findall(r"warning\[W0605\].*A and B each have a copy of `(\w+)`", result.stderr) == [
        "Gain",
        "Shift",
        "Bound",
    ]


@pytest.mark.parametrize("sample", [*SAMPLES, ROOT / "samples" / "cpp" / "particles.cs"], ids=lambda path: path.stem)
def test_a_lone_class_is_the_same_in_a_folder(cs2cu, sample, tmp_path):
    cs2cu("translate", sample, "-O", "-o", tmp_path)
    [file] = tmp_path.iterdir()
    assert file.read_bytes() == sealed(translator.translate(sample, optimize=True).cuda.encode())


def test_a_folder_may_be_written_again(cs2cu, folder):
    for format in ("cu", "header"):
        assert cs2cu("translate", SOURCE, "--kernel", "Raise", "--emit", format, "-o", folder).exit_code == 0
    assert "launch_Fill" not in (folder / "B.cu").read_text("utf-8") + (folder / "B.h").read_text("utf-8")


@pytest.mark.nvrtc
def test_each_file_stands_alone(folder):
    from dataclasses import replace

    from translator.run.backends.nvrtc import compile_translation

    whole = translator.translate(SOURCE)
    for name in ("A.cu", "B.cu"):
        alone = replace(whole, emitted=replace(whole.emitted, text=(folder / name).read_text("utf-8")))
        assert compile_translation(alone, "PTX").log == ""


@pytest.mark.nvcc
def test_headers_are_plain_cpp(cs2cu, tmp_path):
    cs2cu("translate", *SAMPLES, SOURCE, "-O", "--emit", "header", "-o", tmp_path / "all.h")
    (tmp_path / "host.cpp").write_text('#include <vector>\n#include "all.h"\n#include "all.h"\n')
    nvcc(tmp_path, "-Xcompiler=-Wall,-Wextra,-Werror", "-c", "host.cpp")


@pytest.mark.nvcc
@pytest.mark.parametrize(("flags", "copies"), [([], 2), (["-rdc=true"], 1)], ids=["whole", "rdc"])
def test_files_link_and_a_setter_reaches_every_copy(folder, flags, copies):
    flags = [*flags, "-Xnvlink=--suppress-stack-size-warning", "-Xlinker=--wrap=cudaMemcpyToSymbol"]
    nvcc(folder, *flags, "A.cu", "B.cu", HERE / "copies.cpp", "-o", "copies")
    assert run(folder, "./copies") == f"1 {copies}\n"


@pytest.mark.nvcc
def test_files_may_be_included_together_and_exported(cs2cu, folder):
    cs2cu("translate", SOURCE, "--emit", "header", "-o", folder / "all.h")
    (folder / "all.cu").write_text('#include "A.cu"\n#include "B.cu"\n')
    flags = ["-shared", "-Xcompiler=-fPIC,-fvisibility=hidden", "-DCS2CU_EXPORT_LAUNCHERS", "-include", "all.h"]
    nvcc(folder, *flags, "all.cu", "-o", "all.so")
    declared = set(re.findall(r"cudaError_t (\w+)\(", (folder / "all.h").read_text("utf-8")))
    assert len(declared) == 12
    assert declared <= set(run(folder, "nm", "-D", "--defined-only", "all.so").split())


@pytest.mark.nvcc
def test_a_kernel_may_launch_one_of_another_file(cs2cu, source_file, tmp_path):
    source = """using Cudafy; using Cudafy.DynamicParallelism;
    class A {
        static int One() { return 1; }
        [Cudafy] public static void Child(int[] o) { o[0] = One(); }
        public static void Start(GThread t, int[] o) { t.Launch(1, 1, "Child", o); }
    }
    class B { [Cudafy] public static void Parent(GThread t, int[] o) { A.Start(t, o); } }"""
    assert cs2cu("translate", source_file(source), "-o", tmp_path).exit_code == 0
    nvcc(tmp_path, "-rdc=true", "-shared", "-Xcompiler=-fPIC", "A.cu", "B.cu", "-o", "both.so")


@pytest.mark.gpu
@pytest.mark.nvcc
@RELOCATABLE
def test_both_files_see_what_a_setter_set(folder, flags):
    flags = [*flags, "-arch=native", "-Xnvlink=--suppress-stack-size-warning"]
    nvcc(folder, *flags, "A.cu", "B.cu", HERE / "host.cpp", "-o", "host")
    assert run(folder, "./host") == f"1 {(5 * 3 + 100 + 2) + (3 + 200 + 50000 + 1000)}\n"
