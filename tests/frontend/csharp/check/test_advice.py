"""Messages whose help must fit the case, and warnings where the device may differ from .NET."""

import numpy as np
import pytest

import translator


def refusal(translate_source, text, name="kernels.cs"):
    with pytest.raises(translator.TranslationError) as caught:
        translate_source(text, name)
    [diagnostic] = caught.value.diagnostics
    return diagnostic


@pytest.mark.parametrize(
    ("parameters", "body", "help"),
    [
        ("GThread t,", "a[threadIdx.x] = 1;", "`t.threadIdx`"),
        ("GThread self,", "__syncthreads();", "`self.SyncThreads()`"),
        ("GThread t,", "t.__syncthreads();", "`SyncThreads()`"),
        ("", "a[blockDim.x] = 1;", "add a parameter `GThread thread`"),
        ("GThread t,", "atomicAdd(ref a[0], 1);", "`t.atomicAdd(ref ...)`, with `using Cudafy.Atomics;`"),
        ("float[] f,", "System.Threading.Interlocked.Add(ref f[0], 1);", "one of these types: `int`, `"),
        ("", "a[0] = (int)sqrtf(2);", "`MathF.Sqrt`"),
        ("", "var r = new int[3][]; for (int k = 0; k < 3; k++) r[k] = new int[4]; a[0] = r[0][0];", "rectangular"),
    ],
)
def test_help_fits_the_case(translate_source, parameters, body, help):
    source = f"using Cudafy; class K {{ [Cudafy] static void F({parameters} int[] a) {{ {body} }} }}"
    assert help in refusal(translate_source, source).help


@pytest.mark.parametrize(
    ("method", "reason"),
    [
        ("[Cudafy] static float F(float[] a) => a[0];", "`F` returns a value"),
        ("[Cudafy] static async Task F(float[] a) { }", "`F` is `async`"),
        ("[Cudafy(eCudafyType.Device)] static void F(float[] a) { }", "`F` is marked `eCudafyType.Device`"),
    ],
)
def test_no_kernels_points_at_the_near_miss(translate_source, method, reason):
    found = refusal(translate_source, f"using Cudafy; class K {{\n{method} }}")
    assert (found.code, found.line) == ("E0050", 2)
    assert reason in found.message


def test_cuda_is_not_an_input(translate_source):
    found = refusal(translate_source, "#if defined(X)\n__global__ void Add() { }\n#endif\n", "add.cu")
    assert "cs2cu writes and does not read" in found.message


@pytest.mark.parametrize(
    ("types", "body"),
    [
        ("struct S0 { int V; }" + "".join(f"struct S{n + 1} {{ S{n} A, B; }}" for n in range(30)), "S30 s = default;"),
        ("struct P<T> { T A, B; }", "P<" * 30 + "int" + ">" * 30 + " s = default;"),
        ("", "var t0 = 1;" + "".join(f"var t{n + 1} = (t{n}, t{n});" for n in range(30))),
        ("unsafe struct S { fixed long V[2000000000]; }", "S s = default;"),
    ],
    ids=["nested", "generic", "tuples", "buffer"],
)
def test_a_struct_of_absurd_size_is_refused(translate_source, types, body):
    found = refusal(translate_source, f"using Cudafy; {types} class K {{ [Cudafy] static void F() {{ {body} }} }}")
    assert found.code == "E0302"
    assert "more than" in found.message


def warnings(translate_source, members, body):
    source = f"""using System; using System.Runtime.InteropServices; using Cudafy;
        class K {{ {members}
        [Cudafy] static void F(int[] o) {{ {body} }} }}"""
    return [diagnostic.code for diagnostic in translate_source(source).diagnostics]


@pytest.mark.parametrize(
    ("body", "is_warned"),
    [
        ("Row copy = rows[0]; copy.V[0] = 1; o[0] = rows[0].V[0];", True),
        ("Set(rows[0]); o[0] = rows[0].V[0];", True),
        ("rows[1] = rows[0]; Array.Clear(rows[0].V, 0, 2);", True),
        ("Row copy = rows[0]; o[0] = copy.V[0] + copy.V.Length;", False),
        ("ref Row row = ref rows[0]; row.V[0] = 1;", False),
    ],
)
def test_copying_a_marshalled_array_that_is_written(translate_source, body, is_warned):
    members = """struct Row { [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public int[] V; }
        static void Set(Row row) { row.V[0] = 1; }"""
    assert warnings(translate_source, members, f"var rows = new Row[2]; {body}") == ["W0303"] * is_warned


@pytest.mark.parametrize(
    ("host", "is_warned"),
    [
        ("var alias = Table; alias[0] = 5;", True),
        ("Randomize(K.Table);", True),
        ("Table.AsSpan().Fill(1);", True),
        ("ref int first = ref Table[0];", True),
        ("var row = Rows[1]; row[0] = 5;", True),
        ("int n = Table[0] + Table.Length + Rows[1][0]; foreach (int v in Table) n += v;", False),
        ('Console.WriteLine(string.Join(",", Table)); Use("(Table)", Table.Clone(), other.Table);', False),
    ],
)
def test_a_second_name_for_a_table(translate_source, host, is_warned):
    members = f"""static readonly int[] Table = {{ 1, 2 }};
        static readonly int[][] Rows = {{ new[] {{ 1 }}, new[] {{ 2 }} }};
        static int First(int[] items) => items[0];
        static void Main() {{ {host} }}"""
    assert warnings(translate_source, members, "o[0] = First(Table) + First(Rows[o[0]]);") == ["W0304"] * is_warned


def test_a_nul_does_not_end_what_is_printed(load_source, backend, capfd):
    source = r"""using System; class K { [Cudafy] static void F(int[] o) { Console.WriteLine("a\0b {0}", o[0]); } }"""
    load_source(source, backend)["F"][1, 1](np.ones(1, np.int32))
    assert capfd.readouterr().out.replace("\0", "") == "ab 1\n"
