from pathlib import Path

import pytest

from translator.frontend.csharp.msbuild.sdk import framework_symbols
from translator.frontend.csharp.project import find_inputs, units_of

KERNEL = "class K { [Cudafy] static void F() { } }"

OLD_PROJECT = r"""<?xml version="1.0" encoding="utf-8"?>
<Project ToolsVersion="4.0" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <PropertyGroup>
    <Configuration Condition=" '$(Configuration)' == '' ">Debug</Configuration>
    <Platform Condition=" '$(Platform)' == '' ">x86</Platform>
  </PropertyGroup>
  <PropertyGroup Condition=" '$(Configuration)|$(Platform)' == 'debug|x86' ">
    <DefineConstants>DEBUG;TRACE, WIDE</DefineConstants>
  </PropertyGroup>
  <PropertyGroup Condition=" '$(Configuration)|$(Platform)' == 'Release|x86' ">
    <DefineConstants>FAST</DefineConstants>
  </PropertyGroup>
  <ItemGroup>
    <Compile Include="KERNELS\add.cs;A%20b.cs" />
    <Compile Include="..\Shared\*.cs" Exclude="..\shared\old*.cs"><Link>Shared</Link></Compile>
    <Compile Include="Unlisted.cs" Condition="Exists('nowhere') or !('$(Platform)' != 'x64' and true)" />
  </ItemGroup>
  <Import Project="$(MSBuildToolsPath)\Microsoft.CSharp.targets" />
  <Import Project="..\Parts\Parts.projitems" />
</Project>"""

SDK_PROJECT = r"""<Project Sdk="Microsoft.NET.Sdk">
  <ItemGroup Condition="'$(TargetFramework)' == 'net6.0'">
    <Compile Remove="Old\**" />
    <Using Include="System.Math" Static="true" />
    <Using Include="System.Single" Alias="Real" />
    <Using Remove="System.IO;System.Net.Http" />
  </ItemGroup>
  <PropertyGroup>
    <TargetFrameworks>net6.0;net48</TargetFrameworks>
    <ImplicitUsings>enable</ImplicitUsings>
  </PropertyGroup>
  <Choose>
    <When Condition="'$(Configuration)' == 'Release'"><PropertyGroup><Mode>FAST</Mode></PropertyGroup></When>
    <Otherwise><PropertyGroup><Mode>SLOW</Mode></PropertyGroup></Otherwise>
  </Choose>
  <PropertyGroup><DefineConstants>$(DefineConstants);$(Mode);$(Common)</DefineConstants></PropertyGroup>
</Project>"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë [1]"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write_files(*entries):
        for entry in entries:
            name, text = (entry, "class K { }") if isinstance(entry, str) else entry
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode("utf-8-sig"))

    return write_files


def names(*paths):
    return [file.path.as_posix() for file in find_inputs([Path(path) for path in paths]).files]


def sdk_project(inside):
    return f'<Project Sdk="Microsoft.NET.Sdk">{inside}</Project>'


def read_units(paths, defines=()):
    return units_of(find_inputs(paths), defines)


def codes(*paths):
    return [diagnostic.code for diagnostic in read_units([Path(path) for path in paths])[1]]


def test_a_folder_is_read_in_order_without_build_output(write):
    write("p/b.cs", "p/C.CS", "p/A/z.cs", "p/bin/x.cs", "p/A/Obj/x.cs", "p/.vs/x.cs", "p/._b.cs", "p/notes.txt")
    assert names("p") == ["p/A/z.cs", "p/b.cs", "p/C.CS"]


def test_a_file_named_twice_is_read_once(write):
    write("p/a.cs", "p/b.cs")
    assert names("p/b.cs", "p", "p/../p/a.cs") == ["p/b.cs", "p/a.cs"]


def test_an_old_project(write):
    parts = '<Project><ItemGroup><Compile Include="$(MSBuildThisFileDirectory)Part.cs" /></ItemGroup></Project>'
    write(("App/App.csproj", OLD_PROJECT), ("Parts/Parts.projitems", parts), "Parts/Part.cs", "App/Unlisted.cs")
    write("App/Kernels/Add.cs", "App/A b.cs", "Shared/New.cs", "Shared/Older.cs", "Shared/Deep/No.cs")
    found = [name.lower() for name in names("App/App.csproj")]
    assert found == ["app/kernels/add.cs", "app/a b.cs", "shared/new.cs", "parts/part.cs"]
    units, diagnostics = read_units([Path("App/App.csproj")], ["X;Y"])
    assert (units[0].symbols, diagnostics) == ({"DEBUG", "TRACE", "WIDE", "X", "Y"}, [])


def test_an_sdk_project(write):
    write(("App/App.csproj", SDK_PROJECT), "App/A.cs", "App/Old/Deep/B.cs", "App/obj/C.cs", "App/New/D.cs")
    write(("Directory.Build.props", "<Project><PropertyGroup><Common>ALL</Common></PropertyGroup></Project>"))
    assert names("App/App.csproj") == ["App/A.cs", "App/New/D.cs"]
    units, diagnostics = read_units([Path("App/App.csproj")])
    assert (units[0].symbols, diagnostics) == ({"DEBUG", "TRACE", "SLOW", "ALL"} | framework_symbols("net6.0"), [])
    usings = {
        (using.target.span.text, using.alias, using.is_static) for using in units[-1].root.usings if using.is_global
    }
    assert {("System.Linq", None, False), ("System.Math", None, True), ("System.Single", "Real", False)} <= usings
    assert ("System.IO", None, False) not in usings


@pytest.mark.parametrize(
    ("framework", "defined", "undefined"),
    [
        (
            "net10.0-windows7.0",
            "NET NET10_0 NET9_0_OR_GREATER NETCOREAPP NETCOREAPP3_1_OR_GREATER WINDOWS",
            "NETCOREAPP3_1",
        ),
        ("net472", "NETFRAMEWORK NET472 NET472_OR_GREATER NET20_OR_GREATER", "NET48_OR_GREATER"),
        ("netstandard2.0", "NETSTANDARD NETSTANDARD2_0 NETSTANDARD1_6_OR_GREATER", "NETSTANDARD2_1_OR_GREATER"),
    ],
)
def test_framework_symbols(framework, defined, undefined):
    assert set(defined.split()) <= framework_symbols(framework)
    assert undefined not in framework_symbols(framework)


def test_referenced_projects_are_read_once_and_cudafy_itself_is_not(write):
    def refers(*names):
        items = "".join(rf'<ProjectReference Include="..\{name}\{name}.csproj" />' for name in names)
        return sdk_project(f"<ItemGroup>{items}</ItemGroup>")

    write(
        ("A/A.csproj", refers("B", "Cudafy", "Gone")), ("B/B.csproj", refers("A")), ("Cudafy/Cudafy.csproj", refers())
    )
    write("A/A.cs", "B/B.cs", "Cudafy/GThread.cs")
    units, diagnostics = read_units([Path("A/A.csproj")])
    assert [(Path(unit.source.path).name, unit.is_reference) for unit in units] == [("A.cs", False), ("B.cs", True)]
    assert [diagnostic.code for diagnostic in diagnostics] == ["W0006"]


def test_what_needs_msbuild_is_reported_if_it_matters(write):
    condition = "$([MSBuild]::IsOSPlatform('Linux'))"
    group = f'<PropertyGroup Condition="{condition}"><{{0}}>X</{{0}}></PropertyGroup>'
    write("a.cs", ("a.csproj", sdk_project(group.format("DefineConstants") + group.format("Title"))))
    assert codes("a.csproj") == ["W0007"]


def test_a_bad_file_hides_no_other(write):
    write(("p/a.cs", "class Host {"), ("p/b.cs", KERNEL[:-1].encode("utf-16")), ("p/c.cs", KERNEL))
    units, diagnostics = read_units([Path("p"), Path("missing.cs")])
    assert [Path(unit.source.path).name for unit in units] == ["c.cs"]
    assert [diagnostic.code for diagnostic in diagnostics] == ["W0006", "E0104", "E0001"]


def test_paths_that_give_no_sources(write):
    write(
        "empty/a.txt",
        ("bad.csproj", "<Project>\n<A></Project>"),
        ("other.csproj", "<A/>"),
        ("none.csproj", "<Project/>"),
        ("a.sln", "Microsoft Visual Studio Solution File"),
    )
    assert codes("empty", "bad.csproj", "other.csproj", "none.csproj", "a.sln") == [
        "E0005",
        "E0004",
        "E0004",
        "E0005",
        "E0005",
    ]
    assert read_units([Path("bad.csproj")])[1][0].line == 2


def test_a_character_that_rests_on_a_guessed_code_page_is_reported(write):
    text = "class K { const char Degree = '°'; }"
    write(("guessed.cs", text.encode("cp1252")), ("unicode.cs", text))
    assert (codes("guessed.cs"), codes("unicode.cs")) == (["W0008"], [])


def test_a_folder_keeps_kernels_in_a_bin_that_is_no_build_output(write):
    write(
        *[(f"p/{folder}/K.cs", KERNEL) for folder in ("Histogram/Bin", "bin", "App/obj")], "p/Histogram/Bin/Helper.cs"
    )
    write(("p/App/App.csproj", sdk_project("")))
    assert names("p") == ["p/Histogram/Bin/Helper.cs", "p/Histogram/Bin/K.cs"]


def test_a_wildcard_follows_links_but_not_in_circles(write):
    write(("p/a.csproj", sdk_project("")), "shared/K.cs")
    Path("p/linked").symlink_to("../shared")
    Path("p/round").symlink_to(".")
    assert names("p/a.csproj") == ["p/linked/K.cs"]


def test_a_missing_import_and_a_target_that_sets_symbols_are_reported(write):
    target = '<Target Name="T"><PropertyGroup><DefineConstants>X</DefineConstants></PropertyGroup></Target>'
    write("a.cs", ("a.csproj", sdk_project(f'<Import Project="gone.props" />{target}')))
    assert codes("a.csproj") == ["W0007", "W0007"]
