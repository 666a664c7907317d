"""What `cs2cu migrate` writes and refuses. None of this needs .NET."""

import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import parse

import pytest

pytestmark = [pytest.mark.nvrtc, pytest.mark.usefixtures("without_sdk")]

KERNEL = "using Cudafy;\npublic class K { [Cudafy] public static void One(int[] o) { o[0] = 1; } }\n"
MAIN = "class Program { static void Main() { new K(); new Maths(); } }"
EXTENSION = "static class {} {{ public static int F(this int x, {} y) => 1; }}"
FUNCTION = "class Maths { public static int F() { return 4; } }"


def project(*items, kind="Exe"):
    settings = f"<PropertyGroup><OutputType>{kind}</OutputType></PropertyGroup>"
    return "\n".join(["<Project>", settings, "<ItemGroup>", *items, "</ItemGroup>", "</Project>"])


def compiled(*names):
    return f'<Compile Include="{";".join(names)}" />'


def contents(root):
    return {path: path.read_bytes() for path in Path(root).rglob("*") if path.is_file()}


def items(csproj, kind):
    return {item.get("Include"): item.get("Condition") for item in parse(csproj).iter(kind)}


def test_the_report_names_each_gap_with_its_line(cs2cu, folder, golden):
    maths = """using Cudafy; using Cudafy.Host;
using Cudafy.Maths.SPARSE;
using MathNet.Numerics;
class Maths
{
    void Run(GPGPU gpu)
    {
        var device = CudafyHost.GetDevice(eGPUType.OpenCL);
        GPGPUSPARSE sparse = GPGPUSPARSE.Create(gpu);
        sparse.AXPY(1f, null, null); // gpu.InComment() and "gpu.InText()" are not calls.
        device.GetStream(1);
        gpu.Synchronize(); work.BeginInvoke(null, null);
        if (CudafyModes.Target == eGPUType.OpenCL) gpu.Helper();
    }

    [Cudafy] static void Bad(int[] o) { lock (o) { } }
    [Cudafy] static void Pasted(int[] o) { GThread.InsertCode("not CUDA;"); }
    [Cudafy] static void Good(int[] o) { o[0] = 1; }
}
static class Extensions { public static void Helper(this GPGPU gpu) { } }
"""
    references = [
        '<Reference Include="Cudafy.NET" />',
        '<Reference Include="MathNet.Numerics, Version=3" />',
        '<PackageReference Include="NLog" />',
        '<Reference Include="System.Windows.Interactivity, Version=4.5" />',
        '<Reference Include="System.Data" />',
    ]
    folder(
        {
            "app/App.csproj": project(
                compiled("K.cs", "Maths.cs", "Main.cs", "View.cs", "Spare.cs", "Lost.cs"), *references
            ),
            "app/K.cs": KERNEL,
            "app/Maths.cs": maths,
            "app/Main.cs": MAIN,
            "app/View.cs": "using System.Windows.Forms;\nclass View : Form { }",
            "app/Spare.cs": "using Cudafy.Maths.LA;\nclass Spare { Solver solver; }",
        }
    )
    before = contents("app")
    result = cs2cu("migrate", "app", "-o", "new")
    assert (result.exit_code, contents("app")) == (0, before)
    assert "Translated 2 of 4 kernels" in result.stdout and "Maths.cs:16:" in result.stderr
    golden(Path("new/report.md").read_text(encoding="utf-8"), Path(__file__).with_name("report.md"))
    assert ".entry Good" in Path("new/kernels/Maths.ptx").read_text(encoding="utf-8")
    linked = items("new/App.csproj", "Compile")
    assert not {"../app/Spare.cs", "../app/Lost.cs"} & linked.keys() and linked["../app/Maths.cs"] is None
    assert "Windows_NT" in linked["../app/View.cs"]


def test_referenced_projects_libraries_and_data_files_are_carried_over(cs2cu, folder):
    data = '<Content Include="data\\in.txt"><CopyToOutputDirectory>Always</CopyToOutputDirectory></Content>'
    library = '<Reference Include="Helper"><HintPath>..\\Helper.dll</HintPath></Reference>'
    folder(
        {
            "all/app/App.csproj": project(
                compiled("Main.cs"), '<ProjectReference Include="..\\lib\\Lib.csproj" />', data, library
            ),
            "all/app/Main.cs": MAIN,
            "all/app/data/in.txt": "",
            "all/Helper.dll": "",
            "all/lib/Lib.csproj": project(compiled("K.cs", "Info.cs"), kind="Library"),
            "all/lib/K.cs": KERNEL,
            "all/lib/Info.cs": '[assembly: System.Reflection.AssemblyTitle("Lib")]',
        }
    )
    assert "Translated 1 of 1" in cs2cu("migrate", "all", "-o", "new").stdout
    assert list(items("new/App.csproj", "Compile")) == ["Cudafy/Imports.cs", "../all/app/Main.cs"]
    assert list(items("new/App.csproj", "ProjectReference")) == ["Cudafy/Cs2cu.Cudafy.csproj", "Lib/Lib.csproj"]
    assert list(items("new/Lib/Lib.csproj", "Compile"))[1:] == ["../../all/lib/K.cs", "../../all/lib/Info.cs"]
    assert Path("new/kernels/K.ptx").is_file()
    assert list(items("new/App.csproj", "Reference")) == ["../all/Helper.dll"]
    assert list(items("new/App.csproj", "None")) == ["../all/app/data/in.txt"]
    assert parse("new/App.csproj").findtext(".//RunWorkingDirectory") == "$(OutDir)"


def test_a_folder_is_overwritten_only_when_asked(cs2cu, folder):
    folder({"app/K.cs": KERNEL, "app/new/Extra.props": "mine"})
    result = cs2cu("migrate", "app", "-o", "app/new")
    assert (result.exit_code, "--force" in result.stderr, len(contents("app/new"))) == (1, True, 1)
    assert cs2cu("migrate", "app", "-o", "app/new", "--force").exit_code == 0
    first = contents("app/new")
    again = cs2cu("migrate", "app", "-o", "app/new", "--force")
    assert (again.exit_code, again.stderr) == (0, "")
    assert contents("app/new") == first and first[Path("app/new/Extra.props")] == b"mine"


def test_what_an_earlier_migration_left_is_named_and_kept(cs2cu, folder):
    folder({"one/K.cs": KERNEL, "two/L.cs": KERNEL.replace("K ", "L ")})
    cs2cu("migrate", "one", "-o", "new")
    folder({"new/kernels/Mine.cu": "__global__ void Mine() { }", "new/Mine.csproj": project(), "new/Cudafy/My.cs": ""})
    before = contents("new")
    named = [Path(line.strip()) for line in cs2cu("migrate", "two", "-o", "new", "--force").stderr.splitlines()[1:]]
    assert named == [Path("new", name) for name in ("kernels/K.cu", "kernels/K.ptx", "one.csproj")]
    assert before.keys() <= contents("new").keys()


@pytest.mark.parametrize(
    ("files", "source", "output", "words"),
    [
        ({}, "app", "app", "the program's own"),
        ({}, "app", ".", "the program's own"),
        ({"file": ""}, "app", "file", "is a file"),
        ({}, "missing.csproj", "new", "cannot read"),
        ({"k.py": ""}, "k.py", "new", "not a C# project"),
        ({"app/K.cs": "class K { }"}, "app", "new", "no kernels"),
        ({"app/K.cs": KERNEL.replace("= 1", "= nothing")}, "app", "new", "K.cs:2:"),
        ({"app/A.csproj": project(), "app/B.csproj": project()}, "app", "new", "several projects"),
    ],
)
def test_a_refusal_writes_nothing(cs2cu, folder, files, source, output, words):
    folder({"app/K.cs": KERNEL, **files})
    before = contents(".")
    result = cs2cu("migrate", source, "-o", output, "--force")
    assert (result.exit_code, contents(".")) == (1, before)
    assert words in result.stderr


def test_strict_refuses_what_is_not_covered(cs2cu, folder):
    folder({"app/K.cs": KERNEL, "app/Main.cs": "using System.Drawing; class P { Point p; System.Drawing.Color c; }"})
    assert cs2cu("migrate", "app", "-o", "fine", "--strict").exit_code == 0
    assert parse("fine/Cudafy/Kernels.targets").findtext(".//Cs2cuAllowRefusals") == "false"
    for text, code in (
        ("using System.Drawing; class P { Bitmap b; }", "W0814"),
        (KERNEL.replace("K ", "L ").replace("= 1", "= x"), "error"),
    ):
        folder({"app/Main.cs": text})
        result = cs2cu("migrate", "app", "-o", "new", "--strict")
        assert (result.exit_code, Path("new").exists()) == (1, False) and code in result.stderr


def test_a_project_may_refer_to_its_own_migration(cs2cu, folder):
    folder({"app/K.cs": KERNEL, "app/K.csproj": project(compiled("K.cs"))})
    cs2cu("migrate", "app", "-o", "new")
    folder(
        {"app/K.csproj": project(compiled("K.cs"), '<ProjectReference Include="../new/Cudafy/Cs2cu.Cudafy.csproj" />')}
    )
    assert cs2cu("migrate", "app", "-o", "new", "--force").exit_code == 0


def test_a_solution_keeps_its_projects_packages_and_windows(cs2cu, folder):
    lost = '<Reference Include="Old"><HintPath>..\\packages\\Old.1.2\\lib\\Old.dll</HintPath></Reference>'
    tests = """<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>
        <ProjectReference Include="../app/App.csproj" /><PackageReference Include="xunit" /></ItemGroup></Project>"""
    folder(
        {
            "all/All.slnx": '<Solution><Project Path="tests/Tests.csproj" /><Project Path="Gone.csproj" /></Solution>',
            "all/Directory.Packages.props": project('<PackageVersion Include="xunit" Version="2.9.0" />'),
            "all/tests/Tests.csproj": tests,
            "all/tests/T.cs": "using Xunit; class T { }",
            "all/app/App.csproj": project(
                compiled("K.cs"), lost, '<Reference Include="PresentationFramework" />', '<Page Include="View.xaml" />'
            ),
            "all/app/K.cs": KERNEL,
            "all/app/View.xaml": "",
            "all/app/app.config": "",
            "all/app/packages.config": '<p><package id="Old" version="1.2"/><package id="CUDAfy.NET" version="1"/></p>',
        }
    )
    assert "Translated 1 of 1" in cs2cu("migrate", "all/All.slnx", "-o", "new").stdout
    listed = [item.get("Path") for item in parse("new/All.slnx").iter("Project")]
    assert listed == ["Cudafy/Cs2cu.Cudafy.csproj", "App/App.csproj", "Tests/Tests.csproj"]
    app, tests = parse("new/App/App.csproj"), parse("new/Tests/Tests.csproj")
    packages = [
        (item.get("Include"), item.get("Version")) for each in (app, tests) for item in each.iter("PackageReference")
    ]
    assert packages == [("Old", "1.2"), ("xunit", "2.9.0")]
    assert "../App/App.csproj" in items("new/Tests/Tests.csproj", "ProjectReference")
    assert list(items("new/App/App.csproj", "Page")) == ["../../all/app/View.xaml"]
    assert (app.findtext(".//UseWPF"), app.findtext(".//AppConfig")) == ("true", "../../all/app/app.config")
    assert tests.findtext(".//UseWindowsForms") == "true"
    assert re.findall(r"\| (W\d+) \|", Path("new/report.md").read_text(encoding="utf-8")) == ["W0006"]
    first = contents("new")
    assert (cs2cu("migrate", "all/All.slnx", "-o", "new", "--force").exit_code, contents("new")) == (0, first)


@pytest.mark.parametrize(
    ("statement", "others"),
    [
        ("o[0] = Sizes.N;", ["class Sizes { public static readonly int N = Maths.F(); }", FUNCTION]),
        ("o[0] = Sizes.N;", ["class Sizes { public static int N { get; } = 4; }"]),
        ("o[0] = N;", ["global using static Sizes;", "class Sizes { public const int N = 4; }"]),
        ("o[0] = (int)(Real)o[1];", ["global using Real = System.Single;"]),
        ("unsafe { o[0] = sizeof(Cell); }", ["struct Cell { public int X; }"]),
        ("o[0] = Maths.F();", [f"partial {FUNCTION}", "partial class Maths { }"]),
        ("Log.Add(o);", ['class Log { [Conditional("NO")] public static void Add(int[] o) { } }']),
        ("o.Add();", ['static class Log { [Conditional("NO")] public static void Add(this int[] o) { } }']),
        ("o[0] = 1.F(2);", [EXTENSION.format("A", "int"), EXTENSION.format("Loser", "long")]),
        ("o[0] = 1;", ["global using System;", "partial class K { }", "#if NO\nclass L { }\n#endif"]),
        ("o[0] = S.T[o[1]];", ["class S { public static readonly int[] T = { 1 }; }", "class H { int F => T[0]++; }"]),
        ("o[0] = (int)Kind.B;", ["enum Kind { A, B }"]),
        ("o[0] = Maths.F();", [FUNCTION.replace("return", "lock (null) return")]),
    ],
)
def test_a_stored_translation_depends_on_each_file_that_it_read(cs2cu, folder, statement, others):
    files = {f"app/Other{number}.cs": text for number, text in enumerate(others)}
    files["app/K.cs"] = KERNEL + f"class L {{ [Cudafy] static void Two(int[] o) {{ {statement} }} }}"
    folder({**files, "app/Main.cs": MAIN})
    assert cs2cu("migrate", "app", "-o", "new").exit_code == 0
    assert set(items("new/Cudafy/Kernels.targets", "KernelSource")) == {f"../{name}" for name in files}


def test_the_build_can_tell_which_new_host_code_could_change_a_kernel(cs2cu, folder):
    kernel = "using System; namespace N { class K { [Cudafy] static void One(int[] o) { o[0] = Math.Abs(1.F(2)); } } }"
    folder({"app/K.cs": kernel, "app/A.cs": EXTENSION.format("A", "long"), "app/Main.cs": MAIN})
    assert cs2cu("migrate", "app", "-o", "new").exit_code == 0
    assert "../app/Main.cs" in items("new/Cudafy/Kernels.targets", "HostSource")
    pattern = re.compile(unquote(parse("new/Cudafy/Kernels.targets").findtext(".//KernelInfluence")))
    influential = [
        "namespace N { class Math { } }",
        "delegate (int, int) Math<T>(T x);",
        "partial class A { }",
        EXTENSION.format("Better", "int"),
        "static int F<T>([In] ref this T x, int y)",
        "extension(int x) { }",
        "global using Math = Mine;",
        "[Obsolete, Cudafy.Cudafy(eCudafyType.Global)] static void Two() { }",
    ]
    harmless = [
        "using Cudafy; namespace N { class Host { void F() { F(this); Math.Abs(1); CudafyTranslator.Cudafy(); } } }",
        "static class Texts { static int Other(this string text) => 1; }",
        "class Mathematics { }",
    ]
    assert list(filter(pattern.search, influential + harmless)) == influential


def test_wildcards_lists_and_resource_names_are_carried_over(cs2cu, folder):
    listed = (
        '<Content Include="data\\**\\*.txt" Exclude="data\\old.txt" CopyToOutputDirectory="Always" />',
        '<None Update="a.json;b.json" CopyToOutputDirectory="Always" />',
        '<Content Include="..\\common\\**" Link="more\\%(RecursiveDir)%(Filename)%(Extension)" '
        'CopyToOutputDirectory="Always" />',
        '<Content Include="..\\top.txt" CopyToOutputDirectory="Always" />',
        '<Content Include="$(Unknown)lost\\**" CopyToOutputDirectory="Always" />',
        '<EmbeddedResource Include="*.bin" LogicalName="Weights.%(FileName)" />',
    )
    names = ("app/data/x/in.txt", "app/data/old.txt", "app/a.json", "app/b.json", "common/y/z.dat", "app/w.bin")
    folder({"top.txt": ""})
    folder({"app/App.csproj": project(compiled("K.cs"), *listed), "app/K.cs": KERNEL, **dict.fromkeys(names, "")})
    assert cs2cu("migrate", "app", "-o", "new").exit_code == 0
    assert "$(Unknown)lost\\** is not carried over" in Path("new/report.md").read_text(encoding="utf-8")
    new = parse("new/App.csproj")
    links = [item.get("Link") for item in new.iter("None")]
    assert links == ["data/x/in.txt", "a.json", "b.json", "more/y/z.dat", "top.txt"]
    assert [item.get("LogicalName") for item in new.iter("EmbeddedResource")] == ["Weights.w"]
