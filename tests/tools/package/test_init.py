"""What `cs2cu init` writes and refuses. Nothing here runs MSBuild; `check_builds.py` does."""

import zipfile
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest

pytestmark = pytest.mark.dotnet


def project(framework, body=""):
    settings = f"<PropertyGroup><TargetFramework>{framework}</TargetFramework></PropertyGroup>"
    return f'<Project Sdk="Microsoft.NET.Sdk">\n  {settings}{body}\n</Project>\n'


MODERN = project("net99.0")


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def attributes(path, tag):
    return [element.attrib for element in parse(path).iter(tag)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_project_gains_only_its_reference(cs2cu, write, encoding):
    text = MODERN.replace("\n", "\r\n") + "<!-- Größe </Project> -->"
    write({"App.csproj": text.encode(encoding)})
    assert cs2cu("init", ".").exit_code == 0
    (package,) = Path("cs2cu-feed").glob("*.nupkg")
    version = package.stem.removeprefix("Cs2cu.Cudafy.")
    added = (
        f'  <ItemGroup>\r\n    <PackageReference Include="Cs2cu.Cudafy" Version="{version}" />\r\n  </ItemGroup>\r\n'
    )
    assert Path("App.csproj").read_bytes() == text.replace("</Project>", f"{added}</Project>", 1).encode(encoding)
    assert "buildTransitive/Cs2cu.Cudafy.targets" in zipfile.ZipFile(package).namelist()
    assert attributes("nuget.config", "clear") == []
    first = contents()
    again = cs2cu("init", "App.csproj")
    assert (again.exit_code, contents()) == (0, first)
    assert again.stdout == "App.csproj already has this version of Cs2cu.Cudafy.\n"


@pytest.mark.parametrize("old", ['Version="0.0.1"', 'Version="0.*"', 'Version="[0.0.1]"', "Version='$(Ours)'", ""])
def test_an_old_version_is_updated_in_place(cs2cu, write, old):
    reference = f'<ItemGroup><PackageReference Include="Cs2cu.Cudafy" {old} PrivateAssets="all" /></ItemGroup>'
    write({"App.csproj": project("net99.0", reference)})
    assert cs2cu("init", "App.csproj").stdout.startswith("Updated")
    (found,) = attributes("App.csproj", "PackageReference")
    assert found["PrivateAssets"] == "all" and Path(f"cs2cu-feed/Cs2cu.Cudafy.{found['Version']}.nupkg").is_file()


def test_a_project_that_joins_a_solution_takes_its_feed(cs2cu, write):
    write({"a/A.csproj": MODERN})
    cs2cu("init", "a")
    write({"All.slnx": '<Solution><Project Path="a/A.csproj" /></Solution>'})
    assert cs2cu("init", ".").exit_code == 0
    assert attributes("a/nuget.config", "add") == [{"key": "cs2cu-feed", "value": "../cs2cu-feed"}]


def test_a_solution_shares_one_feed_under_its_own_rules(cs2cu, write):
    mapping = (
        '<packageSourceMapping><packageSource key="a"><package pattern="*" /></packageSource></packageSourceMapping>'
    )
    central = "<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>"
    write(
        {
            "All.slnx": '<Solution><Project Path="a/A.csproj" /><Project Path="b/B.csproj" /></Solution>',
            "NuGet.Config": f"<configuration><packageSources />{mapping}</configuration>",
            "Directory.Packages.props": f"<Project><PropertyGroup>{central}</PropertyGroup></Project>",
            "a/A.csproj": MODERN,
            "b/B.csproj": project("net48"),
        }
    )
    assert cs2cu("init", "a/A.csproj").exit_code == 0
    assert attributes("NuGet.Config", "add") == [{"key": "cs2cu-feed", "value": "cs2cu-feed"}]
    assert attributes("NuGet.Config", "package") == [{"pattern": "*"}, {"pattern": "Cs2cu.Cudafy"}]
    assert "VersionOverride" in attributes("a/A.csproj", "PackageReference")[0]
    first = contents()
    result = cs2cu("init", ".")
    assert (result.exit_code, contents()) == (0, first) and "B.csproj targets net48" in result.stderr


@pytest.mark.parametrize(
    ("files", "path", "words"),
    [
        ({"A.csproj": "<Project />"}, ".", "not an SDK-style project"),
        ({"A.csproj": project("net8.0")}, ".", "targets net8.0"),
        ({"A.csproj": project("net99.0", '<PackageReference Include="CUDAfy.NET" />')}, ".", "CUDAfy itself"),
        ({"A.csproj": "<Project"}, ".", "not valid XML"),
        ({"A.csproj": MODERN, "B.csproj": MODERN}, ".", "several projects"),
        ({"A.csproj": MODERN, "nuget.config": "junk"}, ".", "no <configuration>"),
        ({"A.csproj": MODERN, "cs2cu-feed/.gitignore": "mine"}, ".", "did not write"),
        ({"Program.cs": "mine"}, ".", "no project of its own"),
        ({"a.txt": ""}, "a.txt", "is not a .csproj"),
        ({}, "missing.csproj", "cannot read"),
    ],
)
def test_a_refusal_changes_nothing(cs2cu, write, files, path, words):
    write(files)
    before = contents()
    result = cs2cu("init", path)
    assert (result.exit_code, contents()) == (1, before)
    assert words in result.stderr
