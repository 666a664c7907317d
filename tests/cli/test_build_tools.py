"""What build tools use: `--depfile` and the CMake package. `.ci/check-cmake` builds with the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNEL = "class K { [Cudafy.Cudafy] static void F(int[] o) { o[0] = Sizes.Width; } }"


def listed(depfile):
    rule = depfile.read_text("utf-8").partition("\n\n")[0]
    return [line.strip().removesuffix(" \\") for line in rule.splitlines()]


def test_a_project_depends_on_all_that_was_read(cs2cu, tmp_path):
    project = tmp_path.resolve() / "my app"
    (project / "more").mkdir(parents=True)
    (project / "App.csproj").write_text('<Project Sdk="Microsoft.NET.Sdk"></Project>')
    (project / "K.cs").write_text(KERNEL)
    (project / "more" / "#$.cs").write_text("class Sizes { public const int Width = 3; }")
    output, depfile = tmp_path / "out" / "k.cu", tmp_path / "out" / "k.d"
    assert cs2cu("translate", project / "App.csproj", "-o", output, "--depfile", depfile).exit_code == 0
    target, *inputs = listed(depfile)
    assert target == f"{output.as_posix()}:"
    top = project.as_posix().replace(" ", "\\ ")
    assert set(inputs) == {top + end for end in ("", "/App.csproj", "/K.cs", "/more", "/more/\\#$$.cs")}


@pytest.mark.parametrize("given", ["app", "app/App.csproj", "All.slnx"])
def test_every_folder_that_was_searched_counts_but_not_those_of_a_build(cs2cu, tmp_path, given):
    app = tmp_path / "app"
    for folder in ("new/empty", "build/cuda", "build/objects", "other build/objects", "obj", "__pycache__"):
        (app / folder).mkdir(parents=True)
    (app / "other build" / "CMakeCache.txt").touch()
    (app / "App.csproj").write_text('<Project Sdk="Microsoft.NET.Sdk"></Project>')
    (app / "K.cs").write_text(KERNEL.replace("Sizes.Width", "1"))
    (tmp_path / "All.slnx").write_text('<Solution><Project Path="app/App.csproj" /></Solution>')
    output, depfile = app / "build" / "cuda" / "k.cu", tmp_path / "k.d"
    assert cs2cu("translate", tmp_path / given, "-o", output, "--depfile", depfile).exit_code == 0
    assert [Path(path).name for path in listed(depfile)[1:] if "." not in Path(path).name] == ["app", "new", "empty"]


def test_a_python_file_depends_on_what_it_imports(cs2cu, tmp_path):
    (tmp_path / "sizes.py").write_text("WIDTH = 3\n")
    kernel = (
        'from numba import cuda\nfrom sizes import WIDTH\n@cuda.jit("void(int32[::1])")\ndef f(o):\n    o[0] = WIDTH\n'
    )
    (tmp_path / "k.py").write_text(kernel)
    assert cs2cu("translate", tmp_path / "k.py", "-o", tmp_path / "k.cu", "--depfile", tmp_path / "k.d").exit_code == 0
    assert sorted(Path(path).name for path in listed(tmp_path / "k.d")[1:]) == ["k.py", "sizes.py"]


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_notices_a_changed_or_deleted_source(cs2cu, tmp_path, monkeypatch):
    def question():
        """0 if the output is up to date, 1 if it is not, and 2 for an error."""
        return subprocess.run(["make", "--question", "k.cu"], capture_output=True).returncode

    monkeypatch.chdir(tmp_path)
    Path("Makefile").write_text("k.cu:\n\techo translating\ninclude k.d\n")
    Path("K.cs").write_text(KERNEL)
    Path("Sizes.cs").write_text("class Sizes { public const int Width = 3; }")
    assert cs2cu("translate", ".", "-o", "k.cu", "--depfile", "k.d").exit_code == question() == 0
    later = Path("k.cu").stat().st_mtime + 5
    os.utime("Sizes.cs", (later, later))
    assert question() == 1
    Path("Sizes.cs").unlink()
    assert question() == 1


def test_a_depfile_needs_an_output_and_spares_sources(cs2cu, source_file):
    source = source_file(KERNEL.replace("Sizes.Width", "1"))
    assert cs2cu("translate", source, "--depfile", source.with_suffix(".d")).exit_code == 2
    assert cs2cu("translate", source, "-o", source.with_suffix(".cu"), "--depfile", source).exit_code == 1
    output = source.with_suffix(".cu")
    assert cs2cu("translate", source, "-o", output, "--depfile", output).exit_code == 2
    assert (
        cs2cu("translate", source, "-o", source.with_name("k.cu"), "--depfile", source.with_name("k.cu")).exit_code == 2
    )
    assert list(source.parent.iterdir()) == [source]


def test_cmake_dir_holds_the_package(cs2cu):
    assert (Path(cs2cu("cmake-dir").stdout.strip()) / "cs2cuConfig.cmake").is_file()


@pytest.mark.gpu
@pytest.mark.nvcc
@pytest.mark.cmake
@pytest.mark.parametrize("is_shared", ["OFF", "ON"])
def test_the_cpp_sample_runs(cs2cu, tmp_path, is_shared):
    settings = {
        "cs2cu_DIR": cs2cu("cmake-dir").stdout.strip(),
        "CS2CU_COMMAND": f"{sys.executable};-m;translator",
        "CMAKE_CUDA_ARCHITECTURES": "native",
        "BUILD_SHARED_LIBS": is_shared,
    }
    # CMake runs cs2cu in another folder.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, [ROOT, *sys.path]))}
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-S", ROOT / "samples" / "cpp", "-B", tmp_path, *definitions], env=environment, check=True)
    subprocess.run(["cmake", "--build", tmp_path], env=environment, check=True)
    printed = subprocess.run([tmp_path / "particles"], capture_output=True, text=True, check=True).stdout
    assert printed == "height 95, speed -8\nheight 13, speed 0\nheight 0, speed 0\n"
