"""Shared fixtures, markers that skip what this machine cannot run, and validation of the IR after each pass."""

import itertools
import os
import shutil
import subprocess
from functools import cache, partial
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

import translator
from translator.ir.validate import InvalidIR, validate
from translator.passes.observer import observers
from translator.support.cache import CACHE_VARIABLE
from translator.tools.golden import compare_text


def _why_no_gpu():
    from translator.run.backends.gpu.device import why_no_gpu

    return why_no_gpu()


def _why_no_nvrtc():
    from translator.run.backends.nvrtc import why_no_nvrtc

    return why_no_nvrtc()


def _why_no_dotnet():
    has_sdk = shutil.which("dotnet") and subprocess.run(["dotnet", "--list-sdks"], capture_output=True).stdout.strip()
    return None if has_sdk else "no .NET SDK is on PATH"


NEEDS = {
    "gpu": cache(_why_no_gpu),
    "nvrtc": cache(_why_no_nvrtc),
    "nvcc": lambda: None if shutil.which("nvcc") else "nvcc is not on PATH",
    "cmake": lambda: None if shutil.which("cmake") else "CMake is not on PATH",
    "dotnet": cache(_why_no_dotnet),
    "ipython": lambda: None if find_spec("IPython") else "IPython is not installed",
    "torch": lambda: None if find_spec("torch") else "PyTorch is not installed",
}


def pytest_addoption(parser):
    parser.addoption("--update-goldens", action="store_true", help="rewrite golden files from today's output")


def pytest_configure(config):
    for marker in NEEDS:
        config.addinivalue_line("markers", f"{marker}: skipped where there is no {marker}")
    config.addinivalue_line("markers", "golden: compares with a golden file")
    os.environ.setdefault(CACHE_VARIABLE, str(config.rootpath / ".pytest_cache" / "cs2cu"))
    observers.append(_validate_after)


def _validate_after(name, module):
    try:
        validate(module)
    except InvalidIR as problem:
        raise InvalidIR(f"after {name}: {problem}") from problem


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "golden" in item.fixturenames:
            item.add_marker("golden")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker, why_not in NEEDS.items():
        if item.get_closest_marker(marker) and (reason := why_not()):
            pytest.skip(reason)


@pytest.fixture(scope="session", params=["reference", "cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def backend(request):
    return request.param


@pytest.fixture(scope="session", params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def compiled_backend(request):
    return request.param


@pytest.fixture(scope="session")
def source_file(tmp_path_factory):
    """Writes text to a file called `name`, in a folder of its own."""
    root, numbers = tmp_path_factory.mktemp("sources"), itertools.count()

    def write(text, name="kernels.cs"):
        path = root / str(next(numbers)) / name
        path.parent.mkdir()
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def translate_source(source_file):
    """`translator.translate` on a string."""
    return lambda text, name="kernels.cs", **options: translator.translate(source_file(text, name), **options)


@pytest.fixture(scope="session")
def load_source(source_file, translate_source):
    """`translator.load` on a string. With `sanitize`, on cpu, undefined behaviour in the .cu is a LaunchError."""

    def load(text, backend="cpu", name="kernels.cs", *, sanitize=False, optimize=True, **options):
        if not (sanitize and backend == "cpu"):
            return translator.load(source_file(text, name), backend=backend, optimize=optimize, **options)
        from translator.run.backends.cpu.backend import CpuBackend
        from translator.run.module import LoadedModule

        translation = translate_source(text, name, optimize=optimize, **options)
        return LoadedModule(translation, partial(CpuBackend, sanitize=True))

    return load


@pytest.fixture
def golden(request):
    """Asserts that text equals a golden file. `--update-goldens` rewrites the file instead."""

    def check(text, path):
        result = compare_text(text, path, update=request.config.getoption("--update-goldens"))
        assert result.passed, f"{path} is {result.status}; `make goldens` rewrites it\n{result.diff}"

    return check


@pytest.fixture
def cs2cu(monkeypatch):
    """Runs the command in this process, and gives its `exit_code`, `stdout` and `stderr`."""
    from translator.cli import DEBUG_VARIABLE, main

    monkeypatch.delenv(DEBUG_VARIABLE, raising=False)
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def without_sdk(monkeypatch):
    """`migrate` does not ask the C# compiler, so it is quick, and the same on every machine."""
    from translator.support.errors import BackendError

    def find_sdk():
        raise BackendError("no SDK")

    monkeypatch.setattr("translator.tools.migrate.compiler.find_sdk", find_sdk)
