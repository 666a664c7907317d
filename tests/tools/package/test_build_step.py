"""Solutions, errors for IDEs, and the step that a build runs. None of this needs .NET."""

import re
from pathlib import Path

import pytest

GOOD = "using Cudafy;\npublic class Good { [Cudafy] public static void One(int[] o) { o[0] = 1; } }"
BAD = "using Cudafy;\npublic class Bad { [Cudafy] public static void Two(int[] o) { lock (o) { } } }"
SOLUTIONS = {
    "All.sln": '\ufeff\r\nProject("{F}") = "A", "A\\A.csproj", "{1}"\r\nProject("{2}") = "Docs", "Docs", "{3}"\r\n'
    'Project("{F}") = "B", "b\\B.csproj", "{4}"\r\nProject("{F}") = "Gone", "Gone.csproj", "{5}"\r\n',
    "All.slnx": '<Solution><Folder Name="/x/"><Project Path="a/A.csproj" /></Folder><Project Path="b/B.csproj" />'
    '<Project Path="Gone.csproj" /></Solution>',
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")

    write(
        "a/A.csproj", '<Project Sdk="S"><ItemGroup><ProjectReference Include="../b/B.csproj" /></ItemGroup></Project>'
    )
    write("a/Good.cs", GOOD)
    write("b/B.csproj", '<Project Sdk="S" />')
    write("b/Bad.cs", BAD)
    return write


def build(cs2cu, write, *lines):
    write("obj/inputs.cs2cu", "\n".join(["format=1", "optimize=false", *lines]))
    return cs2cu("msbuild", "obj/inputs.cs2cu")


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_solution_is_all_its_projects(cs2cu, write, name):
    write(name, SOLUTIONS[name])
    write("b/Bad.cs", BAD.replace("lock (o) { }", ""))
    result = cs2cu("translate", name)
    assert re.findall(r"__global__ void (\w+)", result.stdout) == ["One", "Two"]
    assert result.stderr.count("Gone.csproj:1:1: warning[W0006]") == 1


def test_check_follows_references_and_speaks_to_msbuild(cs2cu, write):
    result = cs2cu("check", "a/A.csproj", "--error-format", "msbuild")
    assert result.exit_code == 1 and "1 of 2 kernels" in result.stdout
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"{Path('b/Bad.cs').absolute()}(2,63): error E0301: `lock`")
    assert cs2cu("translate", "b", "--error-format", "msbuild").stderr == result.stderr


def test_a_refusal_fails_the_step_unless_it_is_allowed(cs2cu, write):
    result = build(cs2cu, write, "source=||b/Bad.cs")
    assert (result.exit_code, Path("obj/Kernels.g.cs").exists()) == (1, False) and "): error E0301" in result.stderr
    result = build(cs2cu, write, "source=||b/Bad.cs", "allow-refusals=True")
    assert result.exit_code == 0 and "): warning E0301" in result.stderr
    assert 'refusal: "`lock`' in Path("obj/Kernels.g.cs").read_text(encoding="utf-8")


def test_a_project_may_have_no_kernels_of_its_own(cs2cu, write):
    result = build(cs2cu, write, "source=B||b/Bad.cs")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "new Kernel(" not in Path("obj/Kernels.g.cs").read_text(encoding="utf-8")


def test_a_package_of_another_format_is_refused(cs2cu, write):
    write("inputs.cs2cu", "format=0")
    assert "run `cs2cu init`" in cs2cu("msbuild", "inputs.cs2cu").stderr


@pytest.mark.nvrtc
def test_launch_methods_spell_out_their_types(cs2cu, write):
    write(
        "k.cs",
        """using System; using Cudafy; using Z = System.Numerics.Vector2;
        namespace A.B { public class K {
            public struct Pair<T> { public T X; }
            struct Hidden { public int X; }
            [Cudafy] public static void Wide(GThread t, Pair<int>[][,] a, Span<Z> @in, (int, bool) c) { }
            [Cudafy] static void Own(string s) { }
            [Cudafy] static void Secret(Hidden[] a) { }
            [Cudafy] static void Same(int[] a) { }
            [Cudafy] static void Same(Span<int> a) { }
            [Cudafy, CudafyFor(typeof(int))] static void Fill<T>(T[] a) { }
        } }""",
    )
    assert build(cs2cu, write, "source=||k.cs").exit_code == 0
    code = Path("obj/Kernels.g.cs").read_text(encoding="utf-8").replace("@", "").replace("global::", "")
    assert re.findall(r"(\w+) static void (\w+)\(this [^,]+, (.*)\) =>", code) == [
        ("public", "Wide", "A.B.K.Pair<int>[][,] a, System.Numerics.Vector2[] in, (int, bool) c"),
        ("internal", "Own", "string s"),
        ("internal", "Fill", "int[] a"),
        ("internal", "Fill_int", "int[] a"),
    ]


@pytest.mark.nvrtc
def test_a_launch_that_a_method_of_object_hides_gets_a_warning(cs2cu, write):
    hidden = ["Equals(GThread t, int[] a)", "GetType(GThread t)", "GetHashCode()", "@ToString()"]
    reached = ["Equals(int[] a, int[] b)", "Equals()", "ToString(int[] a)", "ReferenceEquals(int[] a, int[] b)"]
    kernels = [f"[Cudafy] static void {each} {{ }}" for each in hidden + reached]
    write("k.cs", "\n".join(["using Cudafy; class K {", *kernels, "}"]))
    result = build(cs2cu, write, "source=||k.cs")
    assert result.exit_code == 0
    assert re.findall(r"k\.cs\((\d+),\d+\): warning W0053", result.stderr) == ["2", "3", "4", "5"]
