"""The project reader agrees with MSBuild on sources and symbols, or warns of what it could not evaluate.

MSBuild's answers are kept in a golden file, so only the test that checks that file needs .NET.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from translator.frontend.csharp.msbuild.evaluation import read_project
from translator.frontend.csharp.msbuild.globs import escaped

ANSWERS = Path(__file__).with_name("msbuild_answers.json")
PROPS, TARGETS, PROJECT = "Directory.Build.props", "Directory.Build.targets", "p/a.csproj"
CSHARP_TARGETS = r'<Import Project="$(MSBuildToolsPath)\Microsoft.CSharp.targets"/>'
COMMON_PROPS = r'<Import Project="$(MSBuildExtensionsPath)\$(MSBuildToolsVersion)\Microsoft.Common.props"/>'


def plain(*parts):
    return f"<Project>{''.join(parts)}</Project>"


def sdk(*parts, framework="net10.0"):
    return f'<Project Sdk="Microsoft.NET.Sdk">{settings(TargetFramework=framework)}{"".join(parts)}</Project>'


def settings(condition="", **values):
    inside = "".join(f"<{name}>{value}</{name}>" for name, value in values.items())
    return f'<PropertyGroup Condition="{condition}">{inside}</PropertyGroup>'


def define(symbol, condition=""):
    return settings(condition, DefineConstants=f"$(DefineConstants);{symbol}")


def items(inside, condition=""):
    return f'<ItemGroup Condition="{condition}">{inside}</ItemGroup>'


def include(pattern, condition=""):
    return items(f'<Compile Include="{pattern}"/>', condition)


def imports(name, condition=""):
    return f'<Import Project="{name}" Condition="{condition}"/>'


def case(project, *sources, warning=None, **files):
    return {PROJECT: project, "p/Main.cs": "", **dict.fromkeys(sources, ""), **files}, warning


ABOVE = "$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"
FOLDER_ABOVE = "$([MSBuild]::GetDirectoryNameOfFileAbove($(MSBuildProjectDirectory), c.props))"
FUNCTION = "$([System.IO.Path]::GetFullPath('$(MSBuildProjectDirectory)/../'))"
HAS_A = "$(MSBuildProjectName.Contains('a'))"
COMMON = {"c.props": plain(define("COMMON"))}
ARTIFACTS = settings(UseArtifactsOutput="true")
OUTPUTS = ("p/bin/X.cs", "p/obj/X.cs", "p/artifacts/X.cs", "p/out/X.cs", "p/Deep/artifacts/X.cs")
CASES = {
    "nested_bin": case(
        sdk(), "p/Formats/Obj/M.cs", "p/H/bin/K.cs", "p/bin/X.cs", "p/obj/X.cs", "p/.h.cs", "p/.vs/X.cs"
    ),
    "wildcard_takes_all": case(plain(include(r"**\*.cs")), "p/Loaders/Obj/M.cs", "p/obj/X.cs", "p/.vs/X.cs"),
    "other_output": case(sdk(settings(BaseOutputPath="out\\")), "p/out/Debug/Old.cs", "p/bin/K.cs"),
    "artifacts": case(sdk(), *OUTPUTS, **{PROPS: plain(ARTIFACTS)}),
    "artifacts_beside_project": case(sdk(settings(BaseOutputPath="b/")), *OUTPUTS, **{f"p/{PROPS}": plain(ARTIFACTS)}),
    "artifacts_in_project": case(sdk(ARTIFACTS), *OUTPUTS),
    "artifacts_too_late": case(sdk(), *OUTPUTS, **{f"p/{TARGETS}": plain(ARTIFACTS)}),
    "artifacts_chain": case(sdk(), *OUTPUTS, **{PROPS: plain(ARTIFACTS), f"p/{PROPS}": plain(imports(ABOVE))}),
    "artifacts_path": case(
        sdk(), *OUTPUTS, **{PROPS: plain(settings(ArtifactsPath="$(MSBuildThisFileDirectory)p/out/"))}
    ),
    "artifacts_off": case(sdk(settings(ArtifactsPath="out", UseArtifactsOutput="false")), *OUTPUTS),
    "artifacts_named": case(sdk(include("$(ArtifactsPath)/G.cs")), "artifacts/G.cs", **{PROPS: plain(ARTIFACTS)}),
    "artifacts_by_function": case(sdk(settings(ArtifactsPath=FUNCTION)), warning=FUNCTION),
    "artifacts_on_condition": case(sdk(settings(HAS_A, UseArtifactsOutput="true")), warning=HAS_A),
    "excludes": case(
        sdk(settings(DefaultItemExcludes="$(DefaultItemExcludes);A/*", DefaultItemExcludesInProjectFolder="B/**")),
        *("p/A/X.cs", "p/A/Deep/K.cs", "p/B/Deep/X.cs"),
    ),
    "no_defaults": case(sdk(settings(EnableDefaultCompileItems="false"), include("K.cs")), "p/K.cs"),
    "remove_too_early": case(sdk(), "p/Legacy/L.cs", **{PROPS: plain(items('<Compile Remove="Legacy/**"/>'))}),
    "star_dot_star": case(
        sdk(items(r'<Compile Remove="Old\*.*"/>'), include("../s/**/*.*")), "p/Old/O.cs", "s/d/S.cs", "s/bare"
    ),
    "other_suffixes": case(sdk(include("K.csx;G.inc")), "p/K.csx", "p/G.inc"),
    "escapes": case(sdk(include("../s/a%3Bb.cs;../s/50%25*.cs"), define("A%3BB")), "s/a;b.cs", "s/50% off.cs"),
    "chain": case(sdk(), **{PROPS: plain(define("OUTER")), f"p/{PROPS}": plain(imports(ABOVE))}),
    "folder_above": case(sdk(imports(rf"{FOLDER_ABOVE}\c.props")), **COMMON),
    "import_lists": case(
        sdk(imports(r"build\*.props;../c.props")), **COMMON, **{"p/build/x.props": plain(define("X"))}
    ),
    "exists_beside_import": case(
        sdk(imports("../b.props")), **COMMON, **{"b.props": plain(imports("c.props", "Exists('c.props')"))}
    ),
    "configuration_comes_late": case(
        sdk(),
        **{
            PROPS: plain(
                define("EARLY", "'$(Configuration)'=='Debug'"),
                settings("'$(Configuration)'==''", Configuration="Release"),
            )
        },
    ),
    "trace_comes_late": case(sdk(), **{PROPS: plain(settings(DefineConstants="FOO"))}),
    "no_trace": case(sdk(settings(DisableDiagnosticTracing="true", DisableImplicitConfigurationDefines="true"))),
    "opt_out": case(sdk(settings(ImportDirectoryBuildTargets="false")), **{TARGETS: plain(define("LATE"))}),
    "chosen_targets": case(sdk(settings(DirectoryBuildTargetsPath="$(MSBuildThisFileDirectory)../c.props")), **COMMON),
    "user_file": case(sdk(), **{f"{PROJECT}.user": plain(define("USER"))}),
    "sdk_by_import": case(
        plain(
            settings(DefineConstants="FIRST"),
            '<Import Project="Sdk.props" Sdk="Microsoft.NET.Sdk"/>',
            settings(TargetFramework="netstandard2.0"),
            '<Import Project="Sdk.targets" Sdk="Microsoft.NET.Sdk"/>',
            define("LAST", "'$(Late)'=='1'"),
        ),
        **{TARGETS: plain(settings(Late="1"))},
    ),
    "old_style": case(
        plain(COMMON_PROPS, settings(DefineConstants="OWN"), include("Main.cs"), CSHARP_TARGETS),
        **{PROPS: plain(define("EARLY")), TARGETS: plain(define("LATE"))},
    ),
    "old_style_without_props": case(
        plain(settings(DefineConstants="OWN"), include("Main.cs"), CSHARP_TARGETS), **{PROPS: plain(define("EARLY"))}
    ),
    "comparisons": case(
        sdk(
            settings(A="on", V="1.0", N="0x10"),
            *(define("ON", "'$(A)'=='true' and $(A)"), define("ONE", "'$(V)'=='1'"), define("HEX", "$(N)==16")),
        )
    ),
    "known_properties": case(
        sdk(
            define("FILE", "'$(MSBuildProjectFile)$(MSBuildProjectExtension)'=='a.csproj.csproj'"),
            define("NAME", "'$(MSBuildThisFileName)$(AssemblyName)$(OutputType)'=='aaLibrary'"),
            define("EARLY", "'$(TargetFramework)|$(Platform)'=='net472|AnyCPU'"),
            include("../C.cs", "'$(TargetFrameworkIdentifier)$(TargetFrameworkVersion)'=='.NETFrameworkv4.7.2'"),
            framework="net472",
        ),
        "C.cs",
    ),
    "windows": case(sdk(settings(EnableWindowsTargeting="true"), framework="net10.0-windows")),
    "windows_10": case(sdk(settings(EnableWindowsTargeting="true"), framework="net10.0-windows10.0.19041")),
    "harmless_function": case(sdk(settings(Title=FUNCTION), settings(HAS_A, Authors="$(Title)"))),
    "item_list": case(sdk(items('<S Include="../S.cs"/>'), include("@(S)")), "S.cs", warning="`@(S)`"),
    "function_in_import": case(sdk(settings(Root=FUNCTION), imports("$(Root)c.props")), warning=FUNCTION, **COMMON),
    "function_by_way_of_two": case(
        sdk(settings(HAS_A, A="1"), settings(B="$(A)"), define("B", "'$(B)'=='1'")), warning=HAS_A
    ),
    "function_in_when": case(
        sdk(f'<Choose><When Condition="{HAS_A}">{settings(A="1")}</When><Otherwise>{define("B")}</Otherwise></Choose>'),
        warning=HAS_A,
    ),
    "function_on_defaults": case(sdk(settings(HAS_A, EnableDefaultItems="false")), warning=HAS_A),
    "solution_folder": case(sdk(include("$(SolutionDir)S.cs")), warning="`$(SolutionDir)`"),
    "set_by_the_sdk": case(sdk(define("NEW", "'$(NETCoreSdkVersion)'!=''")), warning="`$(NETCoreSdkVersion)`"),
    "environment": case(sdk(define("$(KERNEL_FLAVOUR)")), warning="`$(KERNEL_FLAVOUR)` is an environment variable"),
}

# One run of MSBuild asks every project. `Report` gives what -getItem:Compile and -getProperty:DefineConstants would.
REPORTER = plain(
    '<Target Name="Report" DependsOnTargets="$(ReportAfter)">',
    '<WriteLinesToFile File="$(MSBuildProjectDirectory)/files.txt" Lines="@(Compile->\'%(FullPath)\')"/>',
    '<WriteLinesToFile File="$(MSBuildProjectDirectory)/symbols.txt" Lines="$(DefineConstants)"/></Target>',
    settings("'$(UsingMicrosoftNETSdk)'=='true'", ReportAfter="AddImplicitDefineConstants"),
)


@pytest.fixture
def lay_out(tmp_path, monkeypatch):
    monkeypatch.setenv("KERNEL_FLAVOUR", "SWEET")

    def write(name):
        for file, text in CASES[name][0].items():
            (tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / file).write_text(text, encoding="utf-8")
        return tmp_path / name / PROJECT

    return write


def answer(project, files, symbols):
    names = {Path(os.path.relpath(file, project.parents[1])).as_posix() for file in files}
    return {"files": " | ".join(sorted(names)), "symbols": " ".join(sorted(set(symbols) - {""}))}


@pytest.mark.parametrize("name", CASES)
def test_the_reader_agrees_or_warns(lay_out, name):
    project, warning = read_project(path := lay_out(name)), CASES[name][1]
    messages = [each.message for each in project.warnings]
    if warning:
        assert any(warning in message for message in messages)
    else:
        expected = json.loads(ANSWERS.read_text(encoding="utf-8"))[name]
        assert (answer(path, project.files, project.symbols), messages) == (expected, [])


@pytest.mark.dotnet
def test_the_kept_answers_are_msbuilds(lay_out, tmp_path, golden):
    projects = {name: lay_out(name) for name, (_, warning) in CASES.items() if not warning}
    (tmp_path / "reporter.targets").write_text(REPORTER, encoding="utf-8")
    for path in projects.values():
        text = path.read_text(encoding="utf-8")
        path.write_text(text.replace("</Project>", imports("../../reporter.targets") + "</Project>"), encoding="utf-8")
    names = ";".join(escaped(str(path)) for path in projects.values())
    (tmp_path / "all.proj").write_text(
        plain(f'<Target Name="All"><MSBuild Projects="{names}" Targets="Report"/></Target>')
    )
    result = subprocess.run(["dotnet", "msbuild", tmp_path / "all.proj", "-nodeReuse:false"], capture_output=True)
    assert result.returncode == 0, result.stdout.decode()
    answers = {}
    for name, path in projects.items():
        files, symbols = (path.with_name(f"{kind}.txt").read_text(encoding="utf-8") for kind in ("files", "symbols"))
        answers[name] = answer(path, files.splitlines(), symbols.replace(";", " ").split())
    golden(json.dumps(answers, indent=2) + "\n", ANSWERS)
