"""The C# declarations of NVIDIA's libraries, checked against their headers by the C++ compiler."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from translator.run.backends.dotnet.support import support_sources

SOURCES = support_sources("host")
DRIVER = SOURCES["host/engine/Driver.cs"]
CALLS = re.findall(r"extern CUresult (\w+)\(([^)]*)\)", DRIVER)

# What each C# type may stand for. A handle is an opaque pointer.
TRAITS = {
    "int": "is_same_v<{}, int>",
    "uint": "is_same_v<{}, unsigned>",
    "byte": "is_same_v<{}, unsigned char>",
    "sbyte": "is_same_v<{}, char>",
    "float": "is_same_v<{}, float>",
    "double": "is_same_v<{}, double>",
    "ComplexF": "is_same_v<{}, float2>",
    "ComplexD": "is_same_v<{}, double2>",
    "cublasOperation": "is_same_v<{}, cublasOperation_t>",
    "cublasFillMode": "is_same_v<{}, cublasFillMode_t>",
    "cublasDiagType": "is_same_v<{}, cublasDiagType_t>",
    "cublasSideMode": "is_same_v<{}, cublasSideMode_t>",
    "void": "is_void_v<{}>",
    "nuint": "is_same_v<{}, size_t>",
    "ulong": "is_same_v<{}, CUdeviceptr>",
    "nint": "is_pointer_v<{}>",
}
PRELUDE = """
#include <cuda.h>
#include <tuple>
#include <type_traits>
using namespace std;
template <class R, class... A> tuple<A...> parameters(R (*)(A...));
template <class T> using Target = enable_if_t<is_pointer_v<T>, remove_cv_t<remove_pointer_t<T>>>;
"""


def header_folder():
    from cuda.pathfinder import find_nvidia_header_directory

    nvcc = shutil.which("nvcc")
    folders = [find_nvidia_header_directory("cudart"), nvcc and Path(nvcc).resolve().parents[1] / "include"]
    return next((Path(folder) for folder in folders if folder and Path(folder, "cuda.h").exists()), None)


def assertions(driver, prefix):
    # An import that is declared under another name is checked under that of its entry point.
    driver = re.sub(r'EntryPoint = "(\w+)"\)\]\s*static extern (\w+) \w+', r"extern \2 \1", driver)
    for name, parameters in re.findall(r"extern \w+ (\w+)\(([^)]*)\)", driver):
        words = [parameter.split()[:-1] for parameter in parameters.split(",") if parameter.strip()]
        yield f"tuple_size_v<decltype(parameters({name}))> == {len(words)}"
        for number, (*modifiers, type) in enumerate(words):
            actual = f"tuple_element_t<{number}, decltype(parameters({name}))>"
            for _ in range(len(modifiers) + type.count("*")):
                actual = f"Target<{actual}>"
            type = type.rstrip("*")
            yield TRAITS.get(type, f"is_same_v<{{}}, {type}>").format(actual)
    for enum, body in re.findall(r"enum (\w+)\s*\{([^}]*)\}", driver):
        yield f"sizeof({enum}) == 4"
        yield from (f"{enum}::{name} == {value}" for name, value in re.findall(r"(\w+) = (\d+)", body))
    for value, name in re.findall(rf"= (-?\d+)[;,] // ({prefix}_\w+)", "".join(SOURCES.values())):
        yield f"{name} == {value}"


@pytest.fixture(scope="module")
def compile_against_header():
    pytest.importorskip("cuda.pathfinder")
    folder, compiler = header_folder(), shutil.which("g++") or shutil.which("clang++")
    if not folder or not compiler:
        pytest.skip("cuda.h or a C++ compiler is missing")

    def run(text, *options):
        command = [compiler, "-std=c++17", f"-I{folder}", "-xc++", *options, "-"]
        return subprocess.run(command, input=PRELUDE + text, capture_output=True, encoding="utf-8")

    return run


def failures(compile_against_header, driver, prefix="CU", includes=""):
    text = includes + "".join(f"static_assert({claim});\n" for claim in assertions(driver, prefix))
    return re.findall(r"error.*", compile_against_header(text, "-fsyntax-only").stderr)


def test_signatures_enums_and_error_codes_match(compile_against_header):
    assert len(CALLS) == DRIVER.count("[DllImport(")
    assert failures(compile_against_header, DRIVER) == []


@pytest.mark.parametrize("library, header", [("Cublas", "cublas_v2.h"), ("Cufft", "cufft.h"), ("Curand", "curand.h")])
def test_the_maths_libraries_match(compile_against_header, library, header):
    include = f"#include <{header}>\n"
    if compile_against_header(include, "-M").returncode:
        pytest.skip(f"{header} is missing")
    text = SOURCES[f"host/maths/{library}.cs"]
    if library == "Curand":
        text += SOURCES["host/maths/GPGPURAND.cs"]
    assert failures(compile_against_header, text, library.upper(), include) == []


def test_the_check_notices_mistakes(compile_against_header):
    wrong = DRIVER.replace("out ulong address, nuint bytes", "out ulong address, uint bytes").replace("= 222", "= 221")
    assert len(failures(compile_against_header, wrong)) == 2


def test_each_call_is_the_version_that_the_header_means(compile_against_header):
    """cuMemAlloc, for one, is a macro for cuMemAlloc_v2; the export with the bare name takes 32-bit sizes."""
    names = [name for name, _ in CALLS]
    meant = compile_against_header("NAMES " + " ".join(name.removesuffix("_v2") for name in names), "-E", "-P").stdout
    newer = {
        name: latest for name, latest in zip(names, meant.rpartition("NAMES")[2].split(), strict=True) if name != latest
    }
    # This one came with CUDA 12.8. It has the same parameters, and older drivers lack it.
    assert newer in ({}, {"cuEventElapsedTime": "cuEventElapsedTime_v2"})


def test_no_struct_crosses_the_boundary_unchecked():
    importers = {Path(name).stem: text for name, text in SOURCES.items() if "DllImport(" in text}
    assert list(importers) == ["Driver", "Cublas", "Cufft", "Curand"]
    assert not re.search(r"\bstruct \w+\s*[{(]", "".join(importers.values()))
