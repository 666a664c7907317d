"""Cutting a program down to its kernels, passing arguments, and reporting what goes wrong."""

from pathlib import Path

import numpy as np
import pytest

import translator
from translator.run.backends.dotnet import sdk
from translator.run.backends.dotnet.backend import DotnetBackend
from translator.run.backends.dotnet.runner import Runner
from translator.run.module import LoadedModule
from translator.support.errors import BackendError, LaunchError
from translator.tools.verify.cases import read_cases
from translator.tools.verify.compare import compare

CONFORMANCE = Path(__file__).parents[3] / "conformance"

AMID_HOST_CODE = """// Größe 😀, before the kernel, takes more room in UTF-16.
using System; using System.Windows.Forms; using Missing.Library; using Alias = Missing.Thing; using Cudafy;
using static Shapes.Limits;
[assembly: Missing.Version("1.*")]
namespace Shapes
{
    static class Limits { public const int Scale = 10, Unused = Missing.Value; }
    public class Root : Form { protected const int Base = 3; public Root(Missing.Thing thing) { } }
    [Serializable, Missing] public partial class Window : Root, Missing.IThing
    {
        Bitmap picture = new Bitmap(1, 1);
        static readonly int Step = 2, Other = Missing.Call();
        static Window() { Missing.Call(); }
        public Window() : base(null) { }
#if NEVER
        void Half() {
#else
        void Half() { Missing.Call(;
#endif
        }
        static int Pick(int x) => x + Step;
        static int Pick(Missing.Thing x) => 0;
        [Missing, Cudafy] static void Sum(int[] o)
        {
            Meters a = 1, b = 2;
            a += b;
#if EXTRA
            o[1] = 1;
#endif
            o[0] = Pick(Base) * Scale + (a < b ? 0 : a.Value);
        }
    }
    struct Meters : Missing.IThing
    {
        public int Value;
        public static implicit operator Meters(int value) => new Meters { Value = value };
        public static Meters operator +(Meters a, Meters b) => a.Value + b.Value;
        public static bool operator <(Meters a, Meters b) => a.Value < b.Value;
        public static bool operator >(Meters a, Meters b) => b < a;
        public override string ToString() => Missing.Format(Value);
    }
}
"""

ARGUMENTS = """
using System; using System.Runtime.InteropServices; using Cudafy;
struct Mixed { public bool Flag; public char Letter; public double Weight; }
unsafe struct Window { public byte Count; public fixed short Items[3]; }
struct Inline { public byte Count; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public int[] Items; }
struct Layer { public byte Gain; public float[,] Weights; public int Bias { get; set; } }
class Node { public int Value; public Node Next; }
[System.Runtime.CompilerServices.InlineArray(3)] struct Three { short item; }
struct Ray(byte kept, long dropped, float last) { public double Own = dropped; public float Sum => last + kept; }
class K
{
    [Cudafy] static void Newer(Three[] threes, double?[] optionals, Ray[] rays, int? none, int? some)
    {
        threes[1][2] = (short)(threes[0][1] + (none ?? 20) + some);
        (optionals[0], optionals[1]) = (optionals[1], optionals[0] + rays[1].Sum + rays[1].Own);
    }

    [Cudafy] static readonly int[] Sized = { 1, 2 };
    [Cudafy] static float[,] Late = Host.Load();
    [Cudafy] static readonly int Single = 4;

    [Cudafy] static unsafe void Structs(
        Mixed one, Mixed[] many, Window[] windows, Inline[] inline, (byte, double)[] pairs)
    {
        many[1] = one;
        many[1].Weight += many[0].Letter;
        windows[1].Items[2] = windows[0].Items[1];
        inline[0].Items[1] = inline[0].Count;
        pairs[0].Item2 += pairs[0].Item1;
    }

    [Cudafy] static void Nested(Layer layer, int[][] rows, Node head, string text)
    {
        layer.Weights[1, 0] = layer.Gain * layer.Bias;
        rows[1][0] = rows[0].Length + head.Next.Value + text[1];
    }

    [Cudafy] static void Shift(int[] source, int[] target) { target[0] = 7; target[1] = source[0]; }

    [Cudafy] static void Constants(float[] o) { o[0] = Sized[1] + Late[0, Late.GetLength(1) - 1] + Single; }

    [Cudafy] static void Twin(int[] o) { o[0] = 1; }

    [Cudafy] static void Twin(uint[] o) { o[0] = 2; }

    static int Forever(int n) => Forever(n + 1) + 1;

    [Cudafy] static void Recurse(int[] o) { o[0] = Forever(0); }
}
"""


@pytest.fixture(scope="module")
def module(on_dotnet, source_file):
    return on_dotnet(source_file(ARGUMENTS))


@pytest.mark.dotnet
@pytest.mark.parametrize(
    "path", sorted([*CONFORMANCE.glob("core/*.cs"), *CONFORMANCE.glob("rich/*.cs")]), ids=lambda path: path.stem
)
def test_conformance(path):
    translation = translator.translate(path)
    module = LoadedModule(translation, lambda translation: DotnetBackend(translation, [path]))
    (case,) = read_cases(path.with_suffix(".json"))
    kernel = next(kernel for kernel in translation.module.kernels if kernel.name == case.kernel)
    arguments = case.inputs(kernel).arguments
    module[case.kernel][case.grid, case.block](*arguments.values())
    assert compare(case.expected(kernel), arguments, case.rtol) == []


@pytest.mark.dotnet
def test_inline_arrays_optionals_and_kept_parameters_have_dotnets_layout(module):
    threes = np.array([([1, 2, 3],), ([4, 5, 6],)], [("item", np.int16, 3)])
    optionals = np.array([(True, 0.5), (False, 0)], np.dtype([("hasValue", bool), ("value", float)], align=True))
    ray = np.dtype([("kept", np.uint8), ("last", np.float32), ("Own", float)], align=True)
    module.Newer[1, 1](threes, optionals, np.array([(0, 0, 0), (1, 2, 4)], ray), (False, 0), (True, 300))
    assert threes["item"].tolist() == [[1, 2, 3], [4, 5, 322]]
    assert optionals.tolist() == [(False, 0), (True, 7.5)]


@pytest.mark.dotnet
def test_host_code_that_does_not_compile_is_cut_away(on_dotnet, source_file):
    o = np.zeros(2, np.int32)
    on_dotnet(source_file(AMID_HOST_CODE), defines="EXTRA").Sum[1, 1](o)
    assert o.tolist() == [53, 1]


@pytest.mark.dotnet
def test_members_that_are_used_without_being_named_are_kept(on_dotnet, source_file):
    source = """using Cudafy; class K {
        struct Wide { long a, b; }
        struct Five { public int X; public Five() { X = 5; } }
        static T Make<T>() where T : new() => new T();
        [Cudafy] static unsafe void Run(int[] o) { o[0] = sizeof(Wide); o[1] = Make<Five>().X; } }"""
    o = np.zeros(2, np.int32)
    on_dotnet(source_file(source)).Run[1, 1](o)
    assert o.tolist() == [16, 5]


@pytest.mark.dotnet
def test_type_arguments_keep_their_interfaces_and_static_classes_lose_their_bases(on_dotnet, source_file):
    source = """using Cudafy;
        interface IOp { int Apply(int a); }
        interface IMore : IOp { void Other(Missing.Thing thing); }
        interface IScale { static abstract int Factor { get; } }
        struct Twice : IMore { public int Apply(int a) => a * 2; public void Other(Missing.Thing thing) { } }
        struct Plus : IOp { public int Apply(int a) => a + 5; }
        struct Three : IScale { public static int Factor => 3; }
        struct Runner<T> where T : struct, IOp { public static int Go(int a) => new T().Apply(a); }
        class Stage<T> { }
        abstract class Plugin : Stage<Missing.ISource> { }
        class K : Plugin {
            static int Use<T>(int a) where T : struct, IOp => default(T).Apply(a);
            static int Scale<T>(int a) where T : IScale => a * T.Factor;
            [Cudafy] static void Run(int[] o) { o[0] = Scale<Three>(Runner<Plus>.Go(Use<Twice>(1))); } }"""
    o = np.zeros(1, np.int32)
    on_dotnet(source_file(source)).Run[1, 1](o)
    assert o.tolist() == [21]


@pytest.mark.dotnet
def test_structs_pass_both_ways(module):
    many, windows, inline = (np.zeros(2, module.dtype(name)) for name in ("Mixed", "Window", "Inline"))
    pairs = np.array([(3, 0.5)], np.dtype([("Item1", "u1"), ("Item2", "f8")], align=True))
    many["Letter"], windows["Items"], inline["Count"] = 65, [[1, 2, 3], [0, 0, 0]], 9
    module.Structs[1, 1]({"Flag": True, "Letter": 66, "Weight": 0.25}, many, windows, inline, pairs)
    assert many[1].tolist() == (True, 66, 65.25)
    assert windows["Items"][1].tolist() == [0, 0, 2]
    assert inline["Items"][0].tolist() == [0, 9]
    assert pairs.tolist() == [(3, 3.5)]


@pytest.mark.dotnet
def test_arrays_inside_structs_arrays_and_objects(module):
    weights, rows = np.zeros((2, 2), np.float32), [np.zeros(3, np.int32), np.zeros(1, np.int32)]
    head = {"Value": 0, "Next": {"Value": 1000, "Next": None}}
    module.Nested[1, 1]({"Gain": 3, "Weights": weights, "Bias": 5}, rows, head, "ab")
    assert weights.tolist() == [[0, 0], [15, 0]]
    assert rows[1][0] == 3 + 1000 + ord("b")


@pytest.mark.dotnet
def test_overlapping_arrays_are_right_or_refused(module):
    data = np.arange(4, dtype=np.int32)
    module.Shift[1, 1](data, data)
    assert data.tolist() == [7, 7, 2, 3]
    module.Shift[1, 1](data[2:], data[:3])
    assert data.tolist() == [7, 2, 2, 3]
    with pytest.raises(BackendError, match="overlap"):
        module.Shift[1, 1](data[1:], data[1:3])
    assert data.tolist() == [7, 2, 2, 3]


@pytest.mark.dotnet
def test_constant_memory_starts_from_its_initialiser_and_can_be_set(module):
    o = np.zeros(1, np.float32)
    module.set_constant("Late", np.array([[0, 0, 30]], np.float32))
    module.Constants[1, 1](o)
    assert o[0] == 36
    module.set_constant("Sized", np.array([0, 500], np.int32))
    module.set_constant("Single", 1)
    module.Constants[1, 1](o)
    assert o[0] == 531


@pytest.mark.dotnet
def test_overloads_of_one_layout_are_told_apart(module):
    signed, unsigned = np.zeros(1, np.int32), np.zeros(1, np.uint32)
    for name, array in zip([name for name in module if "Twin" in name], (signed, unsigned), strict=True):
        module[name][1, 1](array)
    assert (signed[0], unsigned[0]) == (1, 2)


@pytest.mark.dotnet
def test_a_stack_overflow_is_an_error_and_the_next_launch_works(module):
    o = np.zeros(2, np.int32)
    with pytest.raises(LaunchError, match="Stack overflow"):
        module.Recurse[1, 1](o)
    module.Shift[1, 1](o, o)
    assert o.tolist() == [7, 7]


@pytest.mark.dotnet
def test_a_compile_error_is_at_its_line_and_spares_other_kernels(source_file):
    text = "using Cudafy;\nclass K {\n[Cudafy] static void Bad(int[] o) {\n  o[0] = 1; }\n"
    text += "[Cudafy] static void Good(int[] o) { o[0] = 2; } }"
    path = source_file(text)
    translation = translator.translate(path)
    # What our checker accepts, .NET does too, so the fault goes in after the translation.
    path.write_text(text.replace("o[0] = 1;", "o[0] =1L;"), encoding="utf-8")
    module, o = LoadedModule(translation, lambda translation: DotnetBackend(translation, [path])), np.zeros(1, np.int32)
    with pytest.raises(translator.TranslationError, match=r"kernels.cs:4:9: error\[E0801\]: .*CS0266"):
        module.Bad[1, 1](o)
    module.Good[1, 1](o)
    assert o[0] == 2


@pytest.mark.dotnet
def test_a_build_is_cached(on_dotnet, source_file, monkeypatch):
    path, o = source_file("class K { [Cudafy.Cudafy] static void One(int[] o) { o[0]++; } }"), np.zeros(1, np.int32)
    requests, ask = [], Runner.ask
    monkeypatch.setattr(
        Runner, "ask", lambda self, request, *rest: requests.extend(request) or ask(self, request, *rest)
    )
    for _ in range(2):
        on_dotnet(path).One[1, 1](o)
    assert (requests, o[0]) == (["Build", "Launch", "Launch"], 2)


def test_a_missing_sdk_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("DOTNET_ROOT", raising=False)
    with pytest.raises(BackendError, match=r"install the \.NET SDK 10"):
        sdk.find_sdk.__wrapped__()
