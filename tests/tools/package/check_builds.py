"""Real builds of a solution that uses the package. They are slow, so `.ci/run` names this file by itself.

The tests that share a solution run in order.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from translator.cli import main
from translator.frontend.csharp.msbuild.listing import Listing
from translator.run.backends.dotnet.sdk import find_sdk

pytestmark = [pytest.mark.dotnet, pytest.mark.nvrtc]

HERE = Path(__file__).parent
NO_CS2CU = "-p:Cs2cuCommand=no-such-command"


def dotnet(folder, *words, **variables):
    """With no build server, and no packages unpacked outside the test's own folder."""
    environment = os.environ | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "NUGET_PACKAGES": str(folder.parent / "packages"),
        "DOTNET_NOLOGO": "1",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        "DOTNET_TieredCompilation": "0",
        "MSBUILDDISABLENODEREUSE": "1",
        "UseSharedCompilation": "false",
        "CS2CU_TARGET": "emulator",
    }
    command = ["dotnet", *words]
    return subprocess.run(command, cwd=folder, env=environment | variables, capture_output=True, encoding="utf-8")


def succeeds(folder, *words, **variables):
    result = dotnet(folder, *words, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def translated(folder, project, configuration="Debug"):
    (path,) = (folder / project / "obj" / configuration).glob("*/cs2cu/Kernels.g.cs")
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def solution(tmp_path_factory):
    """App refers to Library, which alone is given the package, and through it to Maths, which never has it."""
    folder = shutil.copytree(HERE / "solution", tmp_path_factory.mktemp("builds") / "Größe & more")
    edit(folder / "Directory.Build.props", "net10.0", f"net{find_sdk().major}.0")
    assert CliRunner().invoke(main, ["init", str(folder / "Library" / "Library.csproj")]).exit_code == 0
    return folder


def test_kernels_in_a_program_and_its_library_stay_apart(solution):
    assert succeeds(solution, "run", "--project", "App").stdout.split() == ["7001", "2", "50", "1", "2"]
    assert "7001" in translated(solution, "App")


def test_an_unchanged_build_does_not_start_cs2cu(solution):
    succeeds(solution, "build", "App", "--no-restore", NO_CS2CU)


def test_the_packages_version_is_among_the_inputs(solution):
    (package,) = solution.glob("cs2cu-feed/*.nupkg")
    (listing,) = solution.glob("App/obj/Debug/*/cs2cu/inputs.cs2cu")
    assert package.stem.removeprefix("Cs2cu.Cudafy.") in listing.read_text(encoding="utf-8")


def test_an_edit_to_included_cuda_needs_cs2cu_and_the_error_says_how_to_get_it(solution):
    edit(solution / "Library" / "native" / "step.h", "1111", "2222")
    result = dotnet(solution, "build", "Library", "--no-restore", NO_CS2CU)
    assert result.returncode == 1 and "error CS2CU2" in result.stdout and "pip install" in result.stdout


def test_an_edit_to_a_referenced_project_is_translated(solution):
    edit(solution / "Maths" / "Numbers.cs", "7001", "7003")
    succeeds(solution, "build", "App", "--no-restore")
    assert "7003" in translated(solution, "App") and "2222" in translated(solution, "Library")


def test_a_published_release_has_its_own_symbols_and_needs_only_the_driver(solution, tmp_path):
    succeeds(solution, "publish", "App", "--no-restore", "--output", tmp_path)
    assert "7002" in translated(solution, "App", "Release") and "7003" not in translated(solution, "App", "Release")
    assert succeeds(solution, tmp_path / "App.dll").stdout.split()[0] == "7002"
    if sys.platform != "linux" or not shutil.which("g++"):
        pytest.skip("the stand-in driver needs Linux and g++")
    driver = HERE.parent / "migrate" / "recording_driver.cpp"
    subprocess.run(["g++", "-shared", "-fPIC", "-o", tmp_path / "libcuda.so.1", driver], check=True)
    launches = succeeds(solution, tmp_path / "App.dll", CS2CU_TARGET="cuda", LD_LIBRARY_PATH=str(tmp_path)).stderr
    assert [line.split()[0] for line in launches.splitlines()] == ["Answer", "Which", "Weigh", "Which", "Which"]


def test_a_refusal_fails_the_build_at_its_line(solution):
    edit(solution / "App" / "Kernels.cs", "o[0] = 1;", "lock (o) { }")
    result = dotnet(solution, "build", "App", "--no-restore", "-clp:ErrorsOnly")
    assert result.returncode == 1 and f"{solution / 'App' / 'Kernels.cs'}(5,50): error E0301" in result.stdout
    edit(solution / "App" / "Kernels.cs", "lock (o) { }", "o[0] = 1;")


def test_a_wrong_argument_is_a_compile_error(solution):
    edit(solution / "App" / "Program.cs", "Answer(o)", "Answer(1.5)")
    result = dotnet(solution, "build", "App", "--no-restore")
    assert result.returncode == 1 and "error CS1503" in result.stdout


def test_a_librarys_private_reference_is_listed_for_it_alone(solution):
    edit(solution / "Library" / "Library.csproj", 'Maths.csproj"', 'Maths.csproj" PrivateAssets="all"')
    succeeds(solution, "msbuild", "App", "-restore", "-target:Cs2cuListInputs")
    (listing,) = solution.glob("App/obj/Debug/*/cs2cu/inputs.cs2cu")
    assemblies = Listing(listing).assemblies
    assert (assemblies[""].hidden, assemblies["Library"].reached) == ({"Maths"}, ["Maths"])


def test_a_migrated_solution_restores_its_package_and_needs_cs2cu_only_after_an_edit(tmp_path):
    old, new = shutil.copytree(HERE / "solution", tmp_path / "old"), tmp_path / "new"
    # Any package will do, so this one holds no code.
    (tmp_path / "feed").mkdir()
    with zipfile.ZipFile(tmp_path / "feed" / "Empty.1.0.0.nupkg", "w") as package:
        details = "<id>Empty</id><version>1.0.0</version><authors>a</authors><description>d</description>"
        package.writestr("Empty.nuspec", f"<package><metadata>{details}</metadata></package>")
    edit(
        shutil.copy(old / "nuget.config", tmp_path / "nuget.config"),
        "<clear />",
        '<clear /><add key="a" value="feed" />',
    )
    edit(
        old / "Maths" / "Maths.csproj",
        "</Project>",
        '<ItemGroup><PackageReference Include="Empty" Version="1.0.0" /></ItemGroup></Project>',
    )
    (old / "App" / "App.config").write_text(
        '<configuration><system.net /><appSettings><add key="a" value="b" /></appSettings></configuration>'
    )
    edit(
        old / "App" / "Program.cs",
        "void Show()",
        'Console.WriteLine(System.Configuration.ConfigurationManager.AppSettings["a"]);\n'
        'Console.WriteLine(System.Text.Encoding.GetEncoding(1252).GetBytes("\\u20ac")[0]);\nvoid Show()',
    )
    assert CliRunner().invoke(main, ["migrate", str(old / "All.slnx"), "-o", str(new)]).exit_code == 0
    assert re.findall(r"[EW]\d{4}", (new / "report.md").read_text(encoding="utf-8")) == ["W0820"]

    succeeds(new, "build", NO_CS2CU)
    assert (tmp_path / "packages" / "empty" / "1.0.0").is_dir()
    (program,) = new.glob("App/bin/Debug/*/App.dll")
    assert succeeds(new, program).stdout.split() == ["7001", "2", "50", "1", "2", "b", "128"]
    edit(old / "Maths" / "Numbers.cs", "7001", "7003")
    succeeds(new, "build", "--no-restore")
    assert "7003" in translated(new, "App") and not list(new.glob("Library/obj/**/Kernels.g.cs"))


def test_an_old_project_and_its_references_stay_apart_in_each_configuration(tmp_path):
    old, new = shutil.copytree(HERE.parent / "migrate" / "old", tmp_path / "old"), tmp_path / "new"
    assert CliRunner().invoke(main, ["migrate", str(old / "App"), "-o", str(new), "--strict"]).exit_code == 0
    assert succeeds(new, "run", NO_CS2CU).stdout.split() == ["7103"]
    assert succeeds(new, "run", "--no-restore", "-c", "Release", NO_CS2CU).stdout.split() == ["8103"]
    assert (new / "bin" / "Release" / "Old App.dll").is_file()
    # WPF compiles in this way, to find the types that XAML names.
    succeeds(new, "msbuild", "-t:ResolveReferences;CoreCompile", NO_CS2CU)

    # The build's own listing must give the very translation that was stored.
    edit(old / "App" / "Program.cs", "using Lib;", "using Lib; ")
    succeeds(new, "build", "--no-restore", "--output", tmp_path / "built")
    assert (tmp_path / "built" / "Old App.dll").is_file() and (tmp_path / "built" / "Math.cs").is_file()
    assert translated(new, ".") == (new / "Cudafy" / "Kernels.cs").read_text(encoding="utf-8")
