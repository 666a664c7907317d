"""Projects that are translated together stay apart, as they do when each is compiled by itself."""

from pathlib import Path

import numpy as np
import pytest

import translator

REFERENCE = '<ProjectReference Include="../Lib/Lib.csproj;../Other/Other.csproj" />'
PROJECTS = ["App/App.csproj", "All.slnx"]
every_input = pytest.mark.parametrize("results", [*PROJECTS, "inputs.cs2cu"], indirect=True)


@pytest.fixture
def results(request, tmp_path, monkeypatch):
    """Returns what `Api.Get()` of the library and `own` give in a kernel of the program."""
    monkeypatch.chdir(tmp_path)

    def results(library, program, own, items=("", ""), other=""):
        kernel = f"[Cudafy.Cudafy] static void F(int[] o) {{ o[0] = Api.Get(); o[1] = {own}; }}"
        files = {
            "Lib/Lib.csproj": f'<Project Sdk="S"><ItemGroup>{items[0]}</ItemGroup></Project>',
            "Lib/Api.cs": library,
            "App/App.csproj": f'<Project Sdk="S"><ItemGroup>{REFERENCE}{items[1]}</ItemGroup></Project>',
            "App/K.cs": f"{program} class K {{ {kernel} }}",
            "All.slnx": '<Solution><Project Path="Lib/Lib.csproj" /><Project Path="App/App.csproj" /></Solution>',
            "inputs.cs2cu": "source=||App/K.cs\nsource=Lib||Lib/Api.cs\nsource=Other||Other/Types.cs\n"
            "project=Lib|Lib.csproj|\nproject=Other|Other.csproj|",
            "Other/Other.csproj": '<Project Sdk="S" />',
            "Other/Types.cs": other,
        }
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        out = np.zeros(2, np.int32)
        translator.load(request.param, backend="reference").F[1, 1](out)
        return out.tolist()

    return results


def api(value):
    return f"public static class Api {{ public static int Get() => {value}; }}"


@every_input
def test_a_global_using_belongs_to_its_project(results):
    library = "global using Real = System.Single; " + api("sizeof(Real)")
    assert results(library, "global using Real = System.Double;", "sizeof(Real)") == [4, 8]


@pytest.mark.parametrize("results", PROJECTS, indirect=True)
def test_a_using_item_belongs_to_its_project(results):
    items = [f'<Using Include="System.{type}" Alias="Real" />' for type in ("Single", "Double")]
    assert results(api("sizeof(Real)"), "", "sizeof(Real)", items) == [4, 8]


@every_input
def test_a_library_does_not_see_the_types_of_the_program(results):
    program = "static class Math { public static int Abs(int x) => 100; }"
    assert results("using System; " + api("Math.Abs(-3)"), program, "Math.Abs(-3)") == [3, 100]


@every_input
def test_partial_classes_of_two_projects_are_two_classes(results):
    library = "static partial class Util { public static int Size(long x) => 8; } " + api("Util.Size(1)")
    program = "static partial class Util { public static int Size(int x) => 4; }"
    assert results(library, program, "Util.Size(1)") == [8, 4]


@pytest.mark.parametrize("results", ["App/App.csproj", "inputs.cs2cu"], indirect=True)
def test_a_library_does_not_see_the_types_of_one_that_it_does_not_refer_to(results):
    other = "public static class Math { public static int Abs(int x) => 100; }"
    assert results("using System; " + api("Math.Abs(-3)"), "", "Math.Abs(-3)", other=other) == [3, 100]


INTERNAL = "using System; static class Math { public static int Abs(int x) => 100; } " + api("Math.Abs(-3)")


@every_input
def test_an_internal_type_is_for_its_project_and_its_friends(results):
    assert results(INTERNAL, "using System;", "Math.Abs(-3)") == [100, 3]
    friend = 'using System; [assembly: System.Runtime.CompilerServices.InternalsVisibleTo("App")]'
    assert results(INTERNAL.replace("using System;", friend), "using System;", "Math.Abs(-3)") == [100, 100]


@pytest.mark.parametrize("results", PROJECTS, indirect=True)
def test_the_project_file_may_name_a_friend(results):
    items = '<InternalsVisibleTo Include="App" />', ""
    assert results(INTERNAL, "using System;", "Math.Abs(-3)", items) == [100, 100]


@every_input
def test_an_internal_extension_method_is_not_chosen_from_outside(results):
    library = "static class Narrow { public static int Size(this int x) => 4; } " + api("1.Size()")
    program = "static class Wide { public static int Size<T>(this T x) => 8; }"
    assert results(library, program, "1.Size()") == [4, 8]


@every_input
def test_a_public_member_may_rest_on_internal_types(results):
    library = """enum Sizes { Big = 7 } struct Cell { public int V; }
        public struct Box(int v) { Cell cell = new Cell { V = v };
            public int Get<T>(System.Func<int, int> f, int more = (int)Sizes.Big)
                => f(new Cell { V = cell.V }.V) + more; }"""
    assert results(library + api("1"), "", "new Box(2).Get<int>(x => x * 10)") == [1, 27]
