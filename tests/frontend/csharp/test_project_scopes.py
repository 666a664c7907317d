"""Projects that are translated together stay apart, as they do when each is compiled by itself."""

from pathlib import Path

import numpy as np
import pytest

import translator
from translator.run.backends.dotnet.backend import DotnetBackend
from translator.run.module import LoadedModule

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
            "assembly=App\nproject=Lib|Lib.csproj|\nproject=Other|Other.csproj|",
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


@every_input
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


@every_input
def test_internal_types_are_only_for_the_friend_that_is_named(results):
    opening = 'using System; [assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Tests")]'
    assert results(INTERNAL.replace("using System;", opening), "using System;", "Math.Abs(-3)") == [100, 3]


def old_project(files, *items, symbols=""):
    settings = f"<PropertyGroup><DefineConstants>{symbols}</DefineConstants></PropertyGroup>"
    return f'<Project>{settings}<ItemGroup><Compile Include="{files}" />{"".join(items)}</ItemGroup></Project>'


@pytest.fixture(params=["reference", pytest.param("dotnet", marks=pytest.mark.dotnet)])
def value(request, tmp_path, monkeypatch):
    """Returns what an expression gives in a kernel of App, one of a solution's old-style projects."""
    monkeypatch.chdir(tmp_path)

    def value(expression, files, *, path="All.slnx", **constants):
        kernel = f"using System; class K {{ [Cudafy.Cudafy] static void F(int[] o) {{ o[0] = {expression}; }} }}"
        listed = "".join(f'<Project Path="{name}" />' for name in files if name.endswith(".csproj"))
        for name, text in {"App/K.cs": kernel, "All.slnx": f"<Solution>{listed}</Solution>", **files}.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        module, out = translator.load(path, backend="reference"), np.zeros(1, np.int32)
        if request.param == "dotnet":
            module = LoadedModule(translator.translate(path), lambda translation: DotnetBackend(translation, [path]))
        for name, table in constants.items():
            module.set_constant(name, np.array(table, np.int32))
        module.F[1, 1](out)
        return out[0]

    return value


OWN_MATH = "public static class Math { public static int Abs(int x) => 100; }"
TO_LIBRARY = '<ProjectReference Include="../Lib/Lib.csproj" />'


def test_unrelated_projects_of_a_solution_do_not_see_each_other(value):
    files = {"App/App.csproj": old_project("K.cs"), "Lib/Lib.csproj": old_project("M.cs"), "Lib/M.cs": OWN_MATH}
    assert value("Math.Abs(-3)", files) == 3


def test_an_old_project_names_only_the_types_of_its_direct_references(value):
    files = {
        "App/App.csproj": old_project("K.cs", TO_LIBRARY),
        "Lib/Lib.csproj": old_project("Api.cs", '<ProjectReference Include="../Core/Core.csproj" />'),
        "Lib/Api.cs": api("Math.Abs(-3)"),
        "Core/Core.csproj": old_project("M.cs"),
        "Core/M.cs": OWN_MATH,
    }
    assert value("Api.Get() + Math.Abs(-3)", files) == 103


@pytest.mark.parametrize("value", ["reference"], indirect=True)
@pytest.mark.parametrize(("assets", "result"), [("all", 103), ("build;Compile", 103), ("analyzers", 200)])
def test_a_private_reference_is_not_passed_on(value, assets, result):
    to_core = f'<ProjectReference Include="../Core/Core.csproj" PrivateAssets="{assets}" />'
    files = {
        "App/App.csproj": f'<Project Sdk="S"><ItemGroup>{TO_LIBRARY}</ItemGroup></Project>',
        "Lib/Lib.csproj": old_project("Api.cs", to_core),
        "Lib/Api.cs": api("Math.Abs(-3)"),
        "Core/Core.csproj": old_project("M.cs"),
        "Core/M.cs": OWN_MATH,
    }
    assert value("Api.Get() + Math.Abs(-3)", files) == result


@pytest.mark.parametrize("results", PROJECTS, indirect=True)
@pytest.mark.parametrize(("aliases", "result"), [("old", 3), ("old, global", 100)])
def test_an_alias_keeps_a_projects_types_from_plain_names(results, aliases, result):
    items = "", f'<ProjectReference Update="../Other/*.csproj" Aliases="{aliases}" />'
    assert results(api(1), "using System;", "Math.Abs(-3)", items, OWN_MATH) == [1, result]


@pytest.mark.parametrize("value", ["reference"], indirect=True)
def test_a_build_shows_a_private_reference_only_to_the_library_that_has_it(value):
    listed = """source=||App/K.cs
        source=Top||Top/Top.cs
        source=Lib||Lib/Api.cs
        source=Core||Core/M.cs
        project=Top|Top.csproj|Lib.csproj
        project=Lib|Lib.csproj|Core.csproj
        project=Core|Core.csproj|
        private=Lib|Core.csproj
        indirect=Core"""
    files = {
        "inputs.cs2cu": listed.replace(" ", ""),
        "Top/Top.cs": "using System; public class Top { public static int Get() => Api.Get() + Math.Abs(-20); }",
        "Lib/Api.cs": "using System; " + api("Math.Abs(-3)"),
        "Core/M.cs": OWN_MATH,
    }
    assert value("Top.Get() + Math.Abs(-3)", files, path="inputs.cs2cu") == 123


@pytest.mark.parametrize("results", PROJECTS[:1], indirect=True)
@pytest.mark.parametrize("use", ["old::Math.Abs(-3)", "default(old::Cell).X", "Named.Abs(-3)"])
def test_an_extern_alias_is_refused_by_name(results, use):
    with pytest.raises(translator.TranslationError, match="cannot use `extern alias`"):
        results(api(1), "extern alias old; using Named = old::Math;", use)


@pytest.mark.parametrize("results", PROJECTS[:1], indirect=True)
def test_a_file_that_two_references_link_is_not_told_to_be_partial(results):
    items = '<Compile Include="../Other/Types.cs" />', ""
    with pytest.raises(translator.TranslationError, match=r"(?s)by several projects.*only one of them `public`"):
        results(api(1), "", "Tune.K", items, "public class Tune { public const int K = 1; }")


def test_the_nearer_folder_does_not_decide_between_the_types_of_two_references(tmp_path):
    to_both = '<ProjectReference Include="Lib/Lib.csproj;../Far/Far.csproj" />'
    files = {
        "App/App.csproj": old_project("K.cs", to_both),
        "App/K.cs": "class K { [Cudafy.Cudafy] static void F(int[] o) { o[0] = Api.Get(); } }",
        "App/Lib/Lib.csproj": old_project("A.cs"),
        "App/Lib/A.cs": api(1),
        "Far/Far.csproj": old_project("A.cs"),
        "Far/A.cs": api(2),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(translator.TranslationError, match="E0202"):
        translator.translate(tmp_path / "App" / "App.csproj")


def test_internal_types_stay_with_their_project_and_its_friends(value):
    opening = '[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("App, PublicKey=0024")]'
    files = {
        "App/App.csproj": old_project("K.cs", TO_LIBRARY, '<ProjectReference Include="../Pal/Pal.csproj" />'),
        "Lib/Lib.csproj": old_project("Api.cs"),
        "Lib/Api.cs": INTERNAL,
        "Pal/Pal.csproj": old_project("P.cs"),
        "Pal/P.cs": opening + "class Secret { public static int Get() => 20; }",
    }
    assert value("Api.Get() + Math.Abs(-3) + Secret.Get()", files) == 123


def test_a_kernel_reads_the_constant_memory_of_a_library(value):
    table = "public class Tables { [Cudafy.Cudafy] public static int[] Steps = new int[2]; }"
    files = {
        "App/App.csproj": old_project("K.cs", TO_LIBRARY),
        "Lib/Lib.csproj": old_project("T.cs"),
        "Lib/T.cs": table,
    }
    assert value("Tables.Steps[1]", files, Steps=[5, 6]) == 6


def test_a_file_that_two_projects_link_means_its_own_in_each(value):
    files = {
        "App/App.csproj": old_project("K.cs;../Shared.cs", TO_LIBRARY, symbols="WIDE"),
        "Lib/Lib.csproj": old_project("Api.cs;../Shared.cs"),
        "Lib/Api.cs": api("Size.Get()"),
        "Shared.cs": "public class Size { public static int Get() =>\n#if WIDE\n8\n#else\n4\n#endif\n; }",
    }
    assert value("Api.Get() * 10 + Size.Get()", files) == 48


@pytest.mark.parametrize(
    ("reference", "path"),
    [
        ('<Reference Include="Lib, Version=1.0" />', "All.slnx"),
        ('<ProjectReference Include="../Moved/Lib.csproj" />', "All.slnx"),
        (r'<Reference Include="Lib"><HintPath>..\Lib\bin\Debug\Lib.dll</HintPath></Reference>', "App/App.csproj"),
    ],
)
def test_a_project_is_found_by_what_it_builds_or_by_its_name(value, reference, path):
    files = {
        "App/App.csproj": old_project("K.cs", reference),
        "Lib/Lib.csproj": old_project("A.cs"),
        "Lib/A.cs": api(7),
    }
    assert value("Api.Get()", files, path=path) == 7
