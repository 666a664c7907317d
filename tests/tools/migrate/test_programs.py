"""Migrated programs, built by the .NET SDK and run."""

import os
import shutil
import struct
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from translator.run.backends.plans import planner
from translator.support.options import Options
from translator.tools.migrate.migration import Migration

pytestmark = [pytest.mark.dotnet, pytest.mark.nvrtc]

HERE = Path(__file__).parent
SAMPLE = HERE.parents[2] / "samples" / "console"
TARGETS = ["emulator", pytest.param("cuda", marks=pytest.mark.gpu)]

RESULTS = {
    "open": "32",
    "dynamic": "11 22 33",
    "in place": "21 42 63",
    "typed": "2 4 63",
    "large": str(100003 * 100002),
    "three axes": "123",
    "overloads": "7 -2",
    "intrinsic on the host": str(0x0201),
    "threads": "0 2 4 6",
    "scalars": "200 1065 103 3121 / -1 1065 97 2098",
    "structs": "True A 2000 True False 70003 (1, 3) (3, 7)",
    "arrays in structs": "6 4 2 15 15",
    "jagged": "43",
    "fields": "1500006 10",
    "objects": "11 12",
    "copies": "8 9 3 0 8 9",
    "count of 0": "0 0 0 / 1 0 0",
    "constant count of 0": "365",
    "pinned survives": "True False",
    "locked": "True False",
    "views": "1 2 3 2 4 6 / 4 2 0",
    "streams": "2 4 6 8 True",
    "constants": "325 345 0",
    "edited": "42",
    "spans": "2 4 6",
    "checked": "21 42 63 / 21 42 63",
    "device pointers": "1 2 1 2 True True",
    "thread made by hand": "0 0 0 0 0 10 0 0",
    "module in a stream": "Name",
    "assembly": "5 True False",
    "members": "Global Device Table Late Offset Tour.Row",
    "peer": "False",
    "formats": "Cuda exception a b.",
    "own name": "1",
    "calling class": "1002",
    "qualified": "1",
    "cache": "1002 False",
}
EXCEPTIONS = {
    "not loaded": "No loaded module holds Add",
    "shared name": "Name is a kernel of both Tour.Kernels and Tour.Others",
    "host array": "'b' is a host array",
    "host array in struct": "'row' is a host array",
    "freed": "'c' is not on this device: it was freed",
    "element type": "'b' has the type Int32[], but was given a Single[]",
    "scalar type": "'value' has the type Int32, but was given the Double 1",
    "count": "it takes 3 arguments (a, b, c), not 2",
    "unknown": "no kernel named Subtract",
    "block": "more than 1024 threads",
    "short host array": "3 elements from index 0 do not lie within a host array of 2",
    "short pinned source": "3 elements from index 0 do not lie within a pinned array of 2",
    "short pinned target": "3 elements from index 2 do not lie within a pinned array of 4",
    "short device pointer": "1 elements from index 0 do not lie within a device array of 0",
    "own peer": "Device 0 cannot have device 0 as a peer",
    "replaced source": "SourceCode was replaced",
    "swapped copy": "'devArray' is a host array",
    "not constant": "a static field marked [Cudafy]",
}


def dotnet(*words, **variables):
    """With no build server, which would outlive the tests."""
    quiet = {"DOTNET_NOLOGO": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "MSBUILDDISABLENODEREUSE": "1"}
    # The compiler ends too soon to gain from being recompiled in the background.
    brief = {"DOTNET_TieredCompilation": "0", "DOTNET_gcServer": "0"}
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = {**os.environ, "PATH": path, **quiet, **brief, "UseSharedCompilation": "false", **variables}
    result = subprocess.run(["dotnet", *words], env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def steps(result):
    return dict(line.split(": ", 1) for line in result.stdout.splitlines())


@pytest.mark.parametrize("target", TARGETS)
def test_the_sample_runs_with_one_command(target, tmp_path, golden):
    Migration(SAMPLE, tmp_path, Options()).write()
    golden(dotnet("run", "--project", tmp_path, CS2CU_TARGET=target).stdout, SAMPLE / "output.txt")


def test_an_edit_to_host_code_needs_a_translation_only_if_it_could_change_a_kernel(folder):
    kernel = "using System; class K { [Cudafy.Cudafy] static void F(int[] o) { o[0] = Math.Abs(o[1]); } }"
    folder({"it's (a)/K.cs": kernel, "it's (a)/Main.cs": "class Program { static void Main() { } }"})
    Migration(Path("it's (a)"), Path("new"), Options()).write()
    for text, is_stored in (("class Other { }", "true"), ("class Math { }", "false")):
        folder({"it's (a)/Main.cs": text})
        answer = dotnet("msbuild", "new", "-t:UseStoredKernels", "-getProperty:UsesStoredKernels")
        assert answer.stdout.strip() == is_stored


@pytest.fixture(scope="module")
def migration(tmp_path_factory):
    """Inside the program's own folder, whose name MSBuild would misread, and edited after its translation."""
    source = shutil.copytree(HERE / "tour", tmp_path_factory.mktemp("tour") / "Größe & $(more)" / "Tour")
    migration = Migration(source, source.parent / "Tour" / "new", Options())
    migration.write()
    for name, old, new in (
        ("Numbers.cs", b"41", b"42"),
        ("Program.cs", b"Prints", b"Shows"),
        ("Kernels.cs", b"\n", b"\r\n"),
    ):
        (source / name).write_bytes((source / name).read_bytes().replace(b"\r", b"").replace(old, new))
    return migration


@pytest.fixture(scope="module")
def tour(migration):
    dotnet("build", migration.folder, "--output", migration.folder / "bin" / "out")
    return migration.folder / "bin" / "out" / "Tour.dll"


@pytest.mark.parametrize("target", TARGETS)
def test_the_host_api(tour, target):
    printed = steps(dotnet(tour, CS2CU_TARGET=target))
    assert {name: printed[name] for name in RESULTS} == RESULTS
    assert {name: printed[name] for name, words in EXCEPTIONS.items() if words not in printed[name]} == {}
    if target == "emulator":
        assert printed["refused"] == "9"
        assert "cannot pass arguments to Tour.Kernels.AddByHand" in printed["by hand"]
        assert "Tour.Kernels.Crash stopped in the emulator. IndexOutOfRangeException" in printed["crash"]
    else:
        assert "was not translated" in printed["refused"]
        assert printed["by hand"] == "11 12 3"
        assert "CUDA_ERROR_" in printed["crash"] and "Tour.Kernels.Crash" in printed["crash"]


def test_a_misspelt_target_is_refused(tour):
    assert "must be 'emulator' or 'cuda'" in steps(dotnet(tour, CS2CU_TARGET="emulater"))["open"]


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("g++"), reason="the stand-in driver needs Linux and g++"
)
def test_what_reaches_the_driver(migration, tour, tmp_path):
    subprocess.run(
        ["g++", "-shared", "-fPIC", "-o", tmp_path / "libcuda.so.1", HERE / "recording_driver.cpp"], check=True
    )
    result = dotnet(tour, CS2CU_TARGET="cuda", LD_LIBRARY_PATH=str(tmp_path))
    printed, launches = steps(result), result.stderr.splitlines()
    assert "Tour.Kernels.Refused was not translated" in printed["refused"]
    assert "CUDA_ERROR_ILLEGAL_ADDRESS (700)" in printed["crash"] and "Tour.Kernels.Crash" in printed["crash"]
    assert "AddByHand 1 4 2" in launches
    assert "takes arguments of [8, 2, 8, 3, 4, 4] bytes, but was given [8, 4]" in printed["too few by hand"]

    translation = next(unit.translation for unit in migration.projects[0].translation.units if unit.stem == "Kernels")
    add = next(kernel for kernel in translation.module.kernels if kernel.name == "Add")
    variants = translation.module.variants[add]
    symbols = [translation.emitted.symbols[function] for function in (add, *(variant.function for variant in variants))]

    def planned(grid, block, length, *addresses):
        """What the Python runtime would launch."""
        values = [value for address in addresses for value in (address << 24, length)]
        number, grid, block, _ = planner(add, variants, 8)((grid, 1, 1), (block, 1, 1), values)
        return f"{symbols[number]} {grid[0]} {block[0]} {length}"

    expected = [
        planned(2, 2, 3, 1, 2, 3),
        planned(2, 2, 3, 3, 2, 3),
        planned(1, 2, 3, 1, 1, 3),
        planned(391, 256, 100003, 1, 1, 2),
    ]
    assert launches[:4] == expected
    assert not launches[3].startswith("Add ")

    spread = next(kernel for kernel in translation.module.kernels if kernel.name == "Spread")
    row = struct.pack("<B7xQii", 3, 1 << 24, 1 << 20, 250001)
    number, grid, block, _ = planner(spread, translation.module.variants[spread], 8)(
        (1000, 1, 1), (256, 1, 1), [row, 2 << 24, 1 << 20]
    )
    tuned = translation.emitted.symbols[translation.module.candidates(spread)[number]]
    assert [line for line in launches if line.startswith("Spread")] == [
        f"{tuned} {grid[0]} {block[0]} {1 << 20}",
        "Spread 1 1 0",
    ]


def test_the_report_has_the_compilers_word(migration, cs2cu, tmp_path):
    assert "The C# compiler accepts" in (migration.folder / "report.md").read_text(encoding="utf-8")
    source = tmp_path / "K.cs"
    source.write_text(
        "class K { [Cudafy.Cudafy] static void F(int[] o) { }\n static void Main() { typeof(K).Assembly.Nothing(); } }"
    )
    assert "K does not compile" in cs2cu("migrate", source, "-o", tmp_path / "new").stdout
    report = (tmp_path / "new" / "report.md").read_text(encoding="utf-8")
    assert "| K.cs:2 | W0818 | CS1061" in report and "covered" not in report


def test_a_solution_of_one_project_does_without_packages_that_it_never_uses(cs2cu, tmp_path):
    (tmp_path / "One.slnx").write_text('<Solution><Project Path="App.csproj" /></Solution>')
    items = '<Compile Include="K.cs" /><PackageReference Include="Idle" Version="1.0" />'
    (tmp_path / "App.csproj").write_text(f"<Project><ItemGroup>{items}</ItemGroup></Project>")
    (tmp_path / "K.cs").write_text("class K { [Cudafy.Cudafy] static void F(int[] o) { } }")
    assert cs2cu("migrate", tmp_path / "One.slnx", "-o", tmp_path / "new").exit_code == 0
    assert "the reference to Idle is not carried over" in (tmp_path / "new/report.md").read_text(encoding="utf-8")
    assert "PackageReference" not in (tmp_path / "new/App/App.csproj").read_text(encoding="utf-8")
