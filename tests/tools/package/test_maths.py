"""The FFT, BLAS and RAND wrappers, checked by the program in `maths/` against values that it computes itself."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from translator.run.backends.dotnet.sdk import find_sdk
from translator.run.backends.dotnet.support import support_sources
from translator.tools.package.nupkg import ID, host_library, run_compiler

pytestmark = pytest.mark.dotnet

HERE = Path(__file__).parent
TARGETS = ["emulator", pytest.param("cuda", marks=pytest.mark.gpu)]
SOURCES = support_sources("host")
ROUTINES = set(
    re.findall(r"public \w+ ([A-Z\d]+)\(", "".join(text for name, text in SOURCES.items() if "BLAS" in name))
)


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    sdk, folder = find_sdk(), tmp_path_factory.mktemp("maths")
    shutil.copy(host_library(sdk), folder / f"{ID}.dll")
    sources = {path.name: path.read_text(encoding="utf-8") for path in (HERE / "maths").glob("*.cs")}
    built = run_compiler(sdk, folder, sources, [f"-reference:{ID}.dll", "-out:maths.dll"])
    assert built.returncode == 0, built.stdout
    framework = {"name": "Microsoft.NETCore.App", "version": f"{sdk.major}.0.0"}
    (folder / "maths.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))

    def run(part, target, **variables):
        environment = {**os.environ, "CS2CU_TARGET": target, **variables}
        command = [sdk.command, folder / "maths.dll", part]
        result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        return dict(line.split(": ", 1) for line in result.stdout.splitlines())

    return run


def toolkit_with(library):
    """The setting that leads our C# library to NVIDIA's."""
    pathfinder = pytest.importorskip("cuda.pathfinder")
    try:
        return {"CUDA_PATH": str(Path(pathfinder.load_nvidia_dynamic_lib(library).abs_path).parents[1])}
    except pathfinder.DynamicLibNotFoundError:
        pytest.skip(f"the library {library} is not installed")


def faults(results):
    assert results
    return {name: result for name, result in results.items() if result != "ok"}


@pytest.mark.parametrize("target", TARGETS)
def test_fourier_transforms(checks, target):
    assert faults(checks("fft", target, **(toolkit_with("cufft") if target == "cuda" else {}))) == {}


@pytest.mark.parametrize("target", TARGETS)
def test_random_numbers(checks, target):
    assert faults(checks("rand", target, **toolkit_with("curand"))) == {}


@pytest.mark.gpu
def test_every_blas_routine(checks):
    results = checks("blas", "cuda", **toolkit_with("cublas"))
    assert faults(results) == {}
    assert {name.removesuffix(" values") for name in results} >= ROUTINES


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("g++"), reason="the stand-ins need Linux and g++")
def test_blas_refuses_short_arrays_and_a_missing_library_is_named(checks, tmp_path):
    """This cuBLAS does nothing. Its version is the one that suits the stand-in driver."""
    names = set(re.findall(r"cublas\w+_v2", SOURCES["host/maths/Cublas.cs"])) - {"cublasZaxpy_v2"}
    idle = "".join(f'extern "C" int {name}() {{ return 0; }}\n' for name in names)
    aligned = 'extern "C" int cublasZaxpy_v2(void*, int, long alpha) { if (alpha % 16) __builtin_trap(); return 0; }'
    (tmp_path / "idle.cpp").write_text(idle + aligned)
    driver = HERE.parent / "migrate" / "recording_driver.cpp"
    for library, source in (("libcublas.so.11", "idle.cpp"), ("libcuda.so.1", driver)):
        subprocess.run(["g++", "-shared", "-fPIC", "-o", library, source], cwd=tmp_path, check=True)
    results = checks("blas", "cuda", LD_LIBRARY_PATH=str(tmp_path))
    assert faults({name: result for name, result in results.items() if name.endswith("bounds")}) == {}
    assert {name.removesuffix(" values") for name in results} >= ROUTINES
    (tmp_path / "libcufft.so.11").symlink_to("libcublas.so.11")  # Too new for that driver.
    missing = checks("fft", "cuda", LD_LIBRARY_PATH=str(tmp_path))
    assert "library libcufft.so.10 cannot be loaded. Install the CUDA toolkit" in missing["strides"]
