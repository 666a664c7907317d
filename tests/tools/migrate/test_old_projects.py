"""What `cs2cu migrate` makes of the things that real project files hold. None of this needs .NET."""

from pathlib import Path
from xml.etree.ElementTree import parse

import pytest

pytestmark = [pytest.mark.nvrtc, pytest.mark.usefixtures("without_sdk")]

KERNEL = "using Cudafy;\npublic class K { [Cudafy] public static void One(int[] o) { o[0] = 1; } }\n"
MAIN = "class Program { static void Main() { new K(); } }"
TO_LIBRARY = '<ProjectReference Include="../lib/Lib.csproj" />'


def project(files, items="", *, kind="Exe", rest=""):
    settings = f"<PropertyGroup><OutputType>{kind}</OutputType></PropertyGroup>"
    return f'<Project>{settings}{rest}<ItemGroup><Compile Include="{files}" />{items}</ItemGroup></Project>'


def configuration(name, symbols):
    condition = f"'$(Configuration)|$(Platform)' == '{name}'"
    return f'<PropertyGroup Condition="{condition}"><DefineConstants>{symbols}</DefineConstants></PropertyGroup>'


def values(path, kind, name="Include"):
    return [item.get(name) for item in parse(path).iter(kind)]


@pytest.fixture
def migrate(cs2cu, folder):
    def migrate(files, source="app/App.csproj"):
        folder({"app/K.cs": KERNEL, **files})
        result = cs2cu("migrate", source, "-o", "new", "--force")
        assert result.exit_code == 0, result.stderr
        return Path("new/report.md").read_text(encoding="utf-8")

    return migrate


def test_items_follow_their_conditions_and_come_from_imports(migrate):
    items = """<PackageReference Include="Never" Version="1" Condition="'$(Flavour)' == 'other'" />
        <PackageReference Include="Unsure" Version="2" Condition="$([MSBuild]::IsOSPlatform('Linux'))" />
        <PackageReference Include="Dropped" Version="1" /><PackageReference Remove="Dropped" />
        <PackageReference Update="Shared" Version="$(Flavour)" />
        <Reference Include="Fast"><HintPath Condition="true">$(Libraries)a.dll</HintPath>
            <HintPath Condition="false">b.dll</HintPath></Reference>"""
    imported = """<Project>
        <PropertyGroup><Flavour>3.1</Flavour><Libraries>$(MSBuildThisFileDirectory)</Libraries></PropertyGroup>
        <ItemGroup><PackageReference Include="Shared" Version="1" />
            <EmbeddedResource Include="$(MSBuildThisFileDirectory)data/in.txt" /></ItemGroup></Project>"""
    files = dict.fromkeys(["common/a.dll", "app/b.dll", "common/data/in.txt"], "")
    files["app/App.csproj"] = project("K.cs", items, rest='<Import Project="../common/All.props" />')
    report = migrate({**files, "common/All.props": imported})
    packages = zip(
        *(values("new/App.csproj", "PackageReference", name) for name in ("Include", "Version")), strict=True
    )
    assert dict(packages) == {"Shared": "3.1", "Unsure": "2"}
    assert "App.csproj:2 | W0007 | Unsure is carried over" in report
    assert values("new/App.csproj", "Reference") == ["../common/a.dll"]
    assert values("new/App.csproj", "EmbeddedResource", "Link") == ["data/in.txt"]


def test_each_configuration_has_its_own_symbols_and_kernels(migrate):
    default = (
        "<PropertyGroup><Configuration Condition=\"'$(Configuration)' == ''\">Debug</Configuration></PropertyGroup>"
    )
    symbols = {"Debug|x64": "DEBUG", "Release|x64": "FAST", "Idle|x64": "UNUSED"}
    rest = default + "".join(configuration(*each) for each in symbols.items())
    kernel = KERNEL.replace("= 1;", "=\n#if FAST\n7002\n#else\n7001\n#endif\n;")
    migrate({"app/App.csproj": project("K.cs", rest=rest), "app/K.cs": kernel})
    assert [each.text for each in parse("new/App.csproj").iter("DefineConstants")] == ["DEBUG;", "FAST;", "UNUSED;"]
    stored = {each.get("Condition"): each.text for each in parse("new/Cudafy/Kernels.targets").iter("StoredKernels")}
    assert list(stored) == [None, "'$(Configuration)' == 'Release'"]
    default, release = (Path("new/Cudafy", name).read_text(encoding="utf-8") for name in stored.values())
    assert ("7001" in default, "7002" in default, "7002" in release) == (True, False, True)


def test_each_configuration_has_its_own_using_items(migrate):
    using = """<Using Include="System.{}" Alias="Real" Condition="'$(Configuration)' {} 'Release'" />"""
    items = using.format("Single", "!=") + using.format("Double", "==")
    kernel = KERNEL.replace("int[]", "Real[]")
    migrate({"app/App.csproj": f'<Project Sdk="S"><ItemGroup>{items}</ItemGroup></Project>', "app/K.cs": kernel})
    added = [
        (each.get("Include"), each.get("Remove")) for each in parse("new/App.csproj").iterfind(".//Compile[@Condition]")
    ]
    assert added == [(None, "Cudafy/Imports.cs"), ("Cudafy/Imports-2.cs", None)]
    assert "Real = System.Double" in Path("new/Cudafy/Imports-2.cs").read_text(encoding="utf-8")
    stored = [Path("new/Cudafy", name).read_text(encoding="utf-8") for name in ("Kernels.cs", "Kernels-2.cs")]
    assert ["double" in text.lower() for text in stored] == [False, True]


def test_each_configuration_has_its_own_projects(migrate):
    def reference(name, test):
        return (
            f"""<ProjectReference Include="../lib/{name}.csproj" Condition="'$(Configuration)' {test} 'Release'" />"""
        )

    files = {"app/App.csproj": project("K.cs", reference("Slow", "!=") + reference("Fast", "==")), "lib/L.cs": ""}
    for name, items in (("Slow", reference("Deep", "==")), ("Fast", ""), ("Deep", "")):
        files[f"lib/{name}.csproj"] = project("L.cs", items, kind="Library")
    assert "W0813" not in migrate(files)
    release = "'$(Configuration)' == 'Release'"
    assert [each.attrib for each in parse("new/App.csproj").iter("ProjectReference")][1:] == [
        {"Include": "Slow/Slow.csproj"},
        {"Remove": "Slow/Slow.csproj", "Condition": release},
        {"Include": "Fast/Fast.csproj", "Condition": release},
    ]
    assert values("new/Slow/Slow.csproj", "ProjectReference")[1:] == ["../Deep/Deep.csproj"]


def test_the_icon_is_kept_and_build_steps_are_reported(migrate):
    rest = """<PropertyGroup><ApplicationIcon>art\\App.ico</ApplicationIcon><ApplicationManifest />
        <PreBuildEvent>cudaycl.exe $(TargetPath)</PreBuildEvent><PostBuildEvent>copy</PostBuildEvent></PropertyGroup>
        <Target Name="Data"><Copy /></Target><Target Name="Check"><Error /></Target>"""
    report = migrate({"app/App.csproj": project("K.cs", rest=rest), "app/art/App.ico": ""})
    steps = [line.split(" | ")[2].partition(" is ")[0] for line in report.splitlines() if "W0819" in line]
    assert steps == ["the PostBuildEvent", "the target Data"]
    new = parse("new/App.csproj")
    assert (new.findtext(".//ApplicationIcon"), new.find(".//ApplicationManifest")) == ("../app/art/App.ico", None)


def test_calls_that_now_throw_are_reported(migrate):
    host = "class H { Thread worker; void Stop() { worker.Abort(); request.Abort(); AppDomain.CreateDomain(name); } }"
    report = migrate({"app/App.csproj": project("K.cs;H.cs"), "app/H.cs": host})
    assert [line.split()[5] for line in report.splitlines() if "W0817" in line] == ["worker.Abort", "CreateDomain"]


def test_a_reference_keeps_its_aliases(migrate):
    files = {"lib/Lib.csproj": project("L.cs", kind="Library"), "lib/L.cs": "class L { }"}
    migrate({**files, "app/App.csproj": project("K.cs", TO_LIBRARY.replace("/>", 'Aliases="old, global" />'))})
    assert values("new/App.csproj", "ProjectReference", "Aliases") == [None, "old,global"]


@pytest.mark.parametrize(("name", "kept"), [("My App", "My App"), ("My/App", "My_App")])
def test_an_assembly_keeps_its_name_if_a_file_may_have_it(migrate, name, kept):
    migrate(
        {"app/App.csproj": project("K.cs", rest=f"<PropertyGroup><AssemblyName>{name}</AssemblyName></PropertyGroup>")}
    )
    assert parse("new/My_App.csproj").findtext(".//AssemblyName") == kept


@pytest.mark.parametrize(("framework", "version"), [("net8.0", "13"), ("net10.0", None)])
def test_only_an_older_project_keeps_an_older_language(migrate, framework, version):
    settings = f"<PropertyGroup><TargetFramework>{framework}</TargetFramework></PropertyGroup>"
    migrate({"app/App.csproj": f'<Project Sdk="Microsoft.NET.Sdk">{settings}</Project>'})
    assert parse("new/App.csproj").findtext(".//LangVersion") == version


def test_a_program_starts_beside_the_data_of_a_library_that_is_named_after_cudafy(migrate):
    items = '<Reference Include="Cudafy.NET" /><None Include="in.txt" CopyToOutputDirectory="Always" />'
    files = {"app/App.csproj": project("K.cs", '<ProjectReference Include="../lib/Cudafy.csproj" />'), "lib/in.txt": ""}
    migrate({**files, "lib/Cudafy.csproj": project("L.cs", items, kind="Library"), "lib/L.cs": "class L { }"})
    assert parse("new/App.csproj").findtext(".//RunWorkingDirectory") == "$(OutDir)"


def test_an_old_test_project_gets_its_packages_and_settings(migrate):
    items = r"""<Reference Include="Microsoft.VisualStudio.QualityTools.UnitTestFramework, Version=10.1.0.0" />
        <Reference Include="Moq"><HintPath>..\packages\Moq.4.2.1\lib\Moq.dll</HintPath></Reference>"""
    listed = '<packages><package id="Microsoft.Net.Compilers" version="1.0.0" /></packages>'
    files = {"app/packages.config": listed, "app/App.config": "<configuration />"}
    migrate({"app/App.csproj": project("K.cs", items, kind="Library"), **files})
    expected = ["MSTest.TestFramework", "MSTest.TestAdapter", "Microsoft.NET.Test.Sdk", "Moq"]
    assert values("new/App.csproj", "PackageReference") == expected
    assert values("new/App.csproj", "Copy", "DestinationFiles") == ["$(OutDir)testhost.dll.config"]


def test_a_librarys_file_for_windows_is_left_out_unless_the_program_needs_it(migrate):
    files = {f"lib/{name}.cs": f"using System.Windows.Forms; public class {name} : Form {{ }}" for name in "AB"}
    files["lib/Lib.csproj"] = project("A.cs;B.cs", kind="Library")
    files["app/Main.cs"] = MAIN.replace("new K", "new A")
    migrate({**files, "app/App.csproj": project("K.cs;Main.cs", TO_LIBRARY)})
    assert [each is None for each in values("new/Lib/Lib.csproj", "Compile", "Condition")] == [True, True, False]


def test_a_library_that_is_split_off_inherits_the_programs_extra_settings(migrate):
    extra = """<Project><PropertyGroup><NoWarn>1</NoWarn><OutputType>WinExe</OutputType></PropertyGroup><ItemGroup>
        <Reference Include="A"><HintPath>dlls/A.dll</HintPath></Reference>
        <Reference Include="$(MSBuildThisFileDirectory)B.dll" /><PackageReference Include="C.dll" Version="1" />
        <Compile Include="Own.cs" /><Compile Remove="../lib/Bad.cs" /></ItemGroup></Project>"""
    files = {"app/App.csproj": project("K.cs", TO_LIBRARY), "lib/Lib.csproj": project("L.cs", kind="Library")}
    migrate({**files, "lib/L.cs": "class L { }", "new/Extra.props": extra})
    assert Path("new/Extra.props").read_text(encoding="utf-8") == extra
    copy = Path("new/Lib/Extra.props")
    assert [each.tag for each in parse(copy).find("PropertyGroup")] == ["NoWarn"]
    assert values(copy, "Reference") == ["A", "$(MSBuildThisFileDirectory)/../B.dll"]
    assert (parse(copy).findtext(".//HintPath"), values(copy, "PackageReference")) == ("../dlls/A.dll", ["C.dll"])
    assert values(copy, "Compile", "Remove") == ["../../lib/Bad.cs"]
    copy.write_text("mine", encoding="utf-8")
    migrate({})
    assert copy.read_text(encoding="utf-8") == "mine"


def test_a_library_may_be_named_like_our_folders_and_share_a_class_name(migrate):
    files = {"app/App.csproj": project("K.cs", '<ProjectReference Include="../lib/Kernels.csproj" />')}
    files |= {"lib/Kernels.csproj": project("K.cs", kind="Library"), "lib/K.cs": KERNEL.replace("One", "Two")}
    migrate(files)
    assert values("new/App.csproj", "ProjectReference")[1:] == ["Kernels-2/Kernels-2.csproj"]
    assert "Two" in Path("new/kernels/K-2.cu").read_text(encoding="utf-8")
    assert "One" in Path("new/kernels/K.cu").read_text(encoding="utf-8")


def conditions(kind):
    """Each item of the new project, with its own condition or its group's."""
    groups = parse("new/App.csproj").getroot()
    found = [(item, item.get("Condition") or group.get("Condition")) for group in groups for item in group.iter(kind)]
    return [(item.get("Version") or item.get("Include") or item.text, condition) for item, condition in found]


BY_CONFIGURATION = r"""<Reference Include="Fast"><HintPath>$(Configuration)\Fast.dll</HintPath></Reference>
    <None Include="$(Configuration)\in.txt" Link="in.txt" CopyToOutputDirectory="Always" />"""
IN_RELEASE, NOT_IN_RELEASE = "'$(Configuration)' == 'Release'", "'$(Configuration)' != 'Release'"
DEBUG_BY_DEFAULT = """<PropertyGroup><Configuration Condition="'$(Configuration)' == ''">Debug</Configuration>
    </PropertyGroup>"""


def test_each_configuration_has_its_own_libraries_packages_and_files(migrate):
    items = f"""{BY_CONFIGURATION}<EmbeddedResource Include="key.txt" Condition="{IN_RELEASE}" />
        <PackageReference Include="Log" Version="1" />
        <PackageReference Update="Log" Version="2" Condition="{IN_RELEASE}" />"""
    rest = f"""{DEBUG_BY_DEFAULT}<PropertyGroup><AppConfig>$(Configuration)/a.config</AppConfig>
        <StartupObject Condition="{IN_RELEASE}">Shipped</StartupObject></PropertyGroup>"""
    files = {f"app/{name}/{file}": "" for name in ("Debug", "Release") for file in ("Fast.dll", "in.txt", "a.config")}
    assert "W08" not in migrate({"app/App.csproj": project("K.cs", items, rest=rest), "app/key.txt": "", **files})
    for kind, file in (("Reference", "Fast.dll"), ("None", "in.txt"), ("AppConfig", "a.config")):
        assert conditions(kind) == [(f"../app/Debug/{file}", NOT_IN_RELEASE), (f"../app/Release/{file}", IN_RELEASE)]
    assert conditions("PackageReference") == [("1", NOT_IN_RELEASE), ("2", IN_RELEASE)]
    assert conditions("EmbeddedResource") == [("../app/key.txt", IN_RELEASE)]
    assert conditions("StartupObject") == [("Shipped", IN_RELEASE)]


def test_a_missing_file_is_reported_and_the_default_configurations_stands_in(migrate):
    items = BY_CONFIGURATION + '<EmbeddedResource Include="lost.txt;licenses.licx" />'
    csproj = project("K.cs", items, rest=DEBUG_BY_DEFAULT + configuration("Release|", "FAST"))
    report = migrate({"app/App.csproj": csproj, "app/Debug/Fast.dll": "", "app/Debug/in.txt": ""})
    assert [line.split(" | ")[2].partition(";")[0] for line in report.splitlines() if "W0821" in line] == [
        "in Release, Fast.dll is missing, so the default configuration's is used",
        "in Release, in.txt is missing, so the default configuration's is used",
        "lost.txt is missing, so it is not carried over",
    ]
    assert conditions("Reference") + conditions("None") == [
        ("../app/Debug/Fast.dll", None),
        ("../app/Debug/in.txt", None),
    ]


def test_only_the_settings_that_dotnet_does_not_know_are_dropped(migrate):
    config = """<configuration><configSections><section name="mine" /></configSections><mine /><startup />
        <system.serviceModel /></configuration>"""
    report = migrate({"app/App.csproj": project("K.cs"), "app/App.config": config})
    assert report.count("W0820") == 1 and "App.config:2 | W0820" in report
    stylesheet = parse("new/App.csproj").findtext(".//WithoutUnknownSettings")
    assert stylesheet.count("local-name()") == 1 and "'system.serviceModel'" in stylesheet


def test_a_resource_keeps_what_decides_its_name(migrate):
    items = """<EmbeddedResource Include="View.resx" DependentUpon="viewcode.cs" />
        <EmbeddedResource Include="K.resx" DependentUpon="Gone.cs" />
        <EmbeddedResource Include="a.de.txt" WithCulture="false" ManifestResourceName="%(Filename).table" />"""
    files = dict.fromkeys(["app/View.resx", "app/ViewCode.cs", "app/K.resx", "app/a.de.txt"], "")
    migrate({"app/App.csproj": project("K.cs", items), **files})
    new = parse("new/App.csproj")
    assert [list(each.attrib.items())[2:] for each in new.iter("EmbeddedResource")] == [
        [("DependentUpon", "ViewCode.cs")],
        [],
        [("ManifestResourceName", "a.de.table"), ("WithCulture", "false")],
    ]
    assert new.findtext(".//EmbeddedResourceUseDependentUponConvention") == "false"
