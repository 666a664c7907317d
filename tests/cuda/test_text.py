"""What small pieces of C# become."""

import re
import textwrap

import numpy as np
import pytest

import translator
from translator.cuda.emit import emit
from translator.ir.dump import dump

PARAMETERS = "GThread t, int[] a, float[] f, float[,] m, byte[] b, int n, uint u, long w, float x"
MEMBERS = """
const int Size = 8, Area = Size * Size;
enum Mode { Off, On }
struct Pair { public int A; public float B; public float Sum() => A + B; }
static int Next(ref int state) => state = state / 2;
static float Corner(float[,] grid) => grid[1, 1];
"""

BODIES = {
    "positions need no cast as indices": (
        "a[t.blockIdx.x * t.blockDim.x + t.threadIdx.x] = t.threadIdx.x / 2;",
        "a[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x / 2;",
    ),
    "positions are cast where the sign matters": (
        "if (t.threadIdx.x < n && t.threadIdx.y == 0) w = t.threadIdx.x - 1; f[0] = w;",
        "if ((int)threadIdx.x < n && threadIdx.y == 0)\n    w = (int)(threadIdx.x - 1);\nf[0] = w;",
    ),
    "one helper makes a chain wrap": ("a[0] = a[1] + a[2] - a[3] + 4;", "a[0] = wrapping(a[1]) + a[2] - a[3] + 4;"),
    "a wrapped sum is signed again before it is divided": (
        "a[0] = (a[1] + a[2]) / 2;",
        "a[0] = (int)(wrapping(a[1]) + a[2]) / 2;",
    ),
    "a counter that a loop bounds stays as it is": (
        "int c = 0; for (int k = 0; k < n; k++) if (a[k] > 0) c++; a[0] = c;",
        "int c = 0;\nfor (int k = 0; k < n; k++)\n{\n    if (a[k] > 0)\n        c++;\n}\na[0] = c;",
    ),
    "what wraps is the variable, never the constant": (
        "n++; n *= 2; a[2] -= n; n *= -3; w += 5; f[0] = w; a[0] = 3 << n; a[1] = n--;",
        "n = wrapping(n) + 1;\nn = wrapping(n) * 2;\na[2] = wrapping(a[2]) - n;\nn = wrapping(n) * (unsigned int)-3;\n"
        "w = wrapping(w) + 5;\nf[0] = w;\na[0] = 3u << (n & 31);\na[1] = wrapping_post_decrement(n);",
    ),
    "a target that wraps is located once": (
        "a[Next(ref n)] *= 2;",
        "int index = Next(n);\na[index] = wrapping(a[index]) * 2;",
    ),
    "bytes cannot overflow": ("b[0] = (byte)(b[1] + b[2]); b[1]++;", "b[0] = (unsigned char)(b[1] + b[2]);\nb[1]++;"),
    "only doubtful shift counts are masked": (
        "a[0] = n >> a[1] ^ n >> (a[1] & 7) ^ n >> 33 ^ b[0] << 8;",
        "a[0] = (n >> (a[1] & 31)) ^ (n >> (a[1] & 7)) ^ (n >> 1) ^ (b[0] << 8);",
    ),
    "a float division has one cast": ("f[0] = (float)a[0] / n + x * n;", "f[0] = (float)a[0] / n + x * n;"),
    "grouping of floats is kept": ("f[0] = x + (f[1] + f[2]) - -(-x);", "f[0] = x + (f[1] + f[2]) - -(-x);"),
    "literals keep their notation": (
        "a[0] = n & 0xFF | 0b11; a[1] = '\\n'; f[0] = 0.1f + x * 1e-20f; a[2] = (int)(u / 4000000000);",
        "a[0] = (n & 0xFF) | 0b11;\na[1] = '\\n';\nf[0] = 0.1f + x * 1e-20f;\na[2] = (int)(u / 4000000000u);",
    ),
    "a float remainder is fmod": ("f[0] %= 2;", "f[0] = fmodf(f[0], 2.0f);"),
    "harmless side effects stay in place": (
        "int i = 0; f[i++] = x; f[i] = f[2] = 0; f[3] = f[4] * Next(ref n);",
        "int i = 0;\nf[i++] = x;\nf[i] = f[2] = 0.0f;\nf[3] = f[4] * Next(n);",
    ),
    "an operand that a later one changes is held": (
        "a[0] = n / Next(ref n);",
        "int oldN = n;\na[0] = oldN / Next(n);",
    ),
    "shared tiles keep their shape": (
        'var tile = t.AllocateShared<float>("s", Size, Size + 1); tile[n, 0] = x; f[0] = tile[0, n];',
        "__shared__ float tile[Size][Size + 1];\ntile[n][0] = x;\nf[0] = tile[0][n];",
    ),
    "a tile that is passed on is flat": (
        'var tile = t.AllocateShared<float>("s", 2, 3); tile[1, n] = x; f[0] = Corner(tile);',
        "__shared__ float tile[2 * 3];\ntile[1 * 3 + n] = x;\nf[0] = Corner(tile, 3);",
    ),
    "an alias carries only the lengths that are used": (
        "float[] p = f, q = f; a[0] = p.Length; f[0] = p[1] + q[2];",
        "const float* p = f;\nint pLen0 = fLen0;\nconst float* q = f;\na[0] = pLen0;\nf[0] = p[1] + q[2];",
    ),
    "local arrays": (
        "int[] zeros = new int[Area], given = { 1, n }; zeros[n] = given[n]; a[0] = zeros[0];",
        "int zeros[Area] = {};\nconst int given[2] = {1, n};\nzeros[n] = given[n];\na[0] = zeros[0];",
    ),
    "structs are aggregates": (
        "var pair = new Pair { A = n, B = n }; f[0] = pair.Sum();",
        "Pair pair = {n, (float)n};\nf[0] = pair.Sum();",
    ),
    "enums go by name": ("if ((Mode)n == Mode.On) return;", "if (n == Mode::On)\n    return;"),
    "reserved and foreign names": (
        "int register = 1, EOF = 2, größe = 3, π = 4, y1 = 5; a[0] = register & EOF & größe & π & y1;",
        "int register_ = 1;\nint EOF_ = 2;\nint grosse = 3;\nint pi = 4;\nint y1 = 5;\n"
        "a[0] = register_ & EOF_ & grosse & pi & y1;",
    ),
    "comments cannot swallow code": (
        "a[0] = 1; // C:\\dir\\\n a[1] = 2; // what??/ \u202e\n",
        "a[0] = 1; // C:\\dir\\ //\na[1] = 2; // what? ?/ <U+202E>",
    ),
    "inline code sees the author's names and the lengths": (
        'float[] row = f; GThread.InsertCode("row[rowLen0 - 1] = {0};", x);',
        "[[maybe_unused]] float* row = f;\n[[maybe_unused]] int rowLen0 = fLen0;\nrow[rowLen0 - 1] = x;",
    ),
    "a long choice has an arm on each line": (
        "f[0] = " + "".join(f"x < {k}00000.5f ? f[{k}] * 1000.25f : " for k in (1, 2, 3, 4)) + "0;",
        "f[0] = x < 100000.5f ? f[1] * 1000.25f\n    : x < 200000.5f ? f[2] * 1000.25f\n"
        "    : x < 300000.5f ? f[3] * 1000.25f\n    : x < 400000.5f ? f[4] * 1000.25f\n    : 0.0f;",
    ),
}


def source_of(members):
    return f"using System; using System.Runtime.InteropServices; using Cudafy;\nclass Kernels {{\n{members}\n}}"


def kernel(body, name="K", parameters="int[] a"):
    return f"[Cudafy] static void {name}({parameters}) {{\n{body}\n}}\n"


def body_of(cuda, name):
    return textwrap.dedent(re.search(rf"void {name}\(.*?\n{{\n(.*?)\n}}\n", cuda, re.DOTALL)[1])


@pytest.fixture(scope="module")
def translation(translate_source):
    kernels = [kernel(body, f"K{number}", PARAMETERS) for number, (body, _) in enumerate(BODIES.values())]
    return translate_source(source_of(MEMBERS + "".join(kernels)))


@pytest.mark.parametrize("title", BODIES)
def test_body(translation, title):
    assert body_of(translation.cuda, f"K{list(BODIES).index(title)}") == BODIES[title][1]


@pytest.mark.parametrize(
    "line",
    [
        "constexpr int Area = Size * Size;",
        "    __device__ float Sum() const { return A + B; }",
        "static_assert(sizeof(Pair) == 8);",
        "static __device__ int Next(int& state)",
        "static __device__ float Corner(const float* grid, int gridLen1)",
    ],
)
def test_definition(translation, line):
    assert line in translation.cuda.splitlines()


def test_the_module_is_left_alone(translation):
    before = dump(translation.module)
    assert emit(translation.module).text == translation.cuda
    assert dump(translation.module) == before


def test_only_what_is_used_is_written(translate_source):
    cuda = translate_source(source_of(MEMBERS + kernel("a[0] = a[1];"))).cuda
    assert cuda.startswith('extern "C" __global__ void K(int* a, int aLen0)\n')


def test_a_kernel_is_renamed_only_if_it_must_be(translate_source):
    members = kernel("a[0] = 1;", "sqrt") + kernel("a[0] = copy(a[1]);", "copy") + "static int copy(int x) => x;"
    translation = translate_source(source_of(members))
    assert sorted(translation.emitted.symbols.values()) == ["copy", "sqrt_"]
    assert [(note.code, note.message[:17]) for note in translation.diagnostics] == [("N0602", "`sqrt` is `sqrt_`")]
    assert body_of(translation.cuda, "copy") == "a[0] = Kernels_copy(a[1]);"


def test_constant_memory_has_its_bare_name(translate_source):
    fields = "[Cudafy] static float[] sized = new float[4]; [Cudafy] static int[,] bound;"
    cuda = translate_source(source_of(fields + kernel("a[0] = bound[1, 1];"))).cuda
    assert "__constant__ float sized[4];\n" in cuda
    assert "__constant__ int* bound;\n__constant__ int boundLen0;\n__constant__ int boundLen1;\n" in cuda


def test_what_constant_memory_cannot_hold_goes_to_device_memory(translate_source):
    fields = "[Cudafy] static float[] large = new float[10000], small = new float[9000];"
    cuda = translate_source(source_of(fields + kernel("a[0] = (int)(large[1] + small[1]);"))).cuda
    assert "\n__device__ float large[10000];\n\n__constant__ float small[9000];\n" in cuda


def test_strict_floats_cannot_fuse(translate_source):
    source = source_of(kernel("f[0] *= f[1] * 2 + (float)(f[2] * 0.1);", parameters="float[] f"))
    assert body_of(translate_source(source, strict_float=True).cuda, "K") == (
        "f[0] = __fmul_rn(f[0], __fmul_rn(f[1], 2.0f) + (float)__dmul_rn((double)f[2], 0.1));"
    )


def test_line_directives_point_at_the_source(translate_source):
    cuda = translate_source(source_of(kernel("\n\na[0] = 1;")), line_directives=True).cuda
    assert re.search(r'\n#line 6 ".*kernels.cs"\n    a\[0\] = 1;\n', cuda)


def test_long_code_stays_flat(translate_source):
    total = " + ".join(f"a[{index}]" for index in range(2000))
    branches = "".join(f"if (a[0] == {index}) a[1] = {index}; else " for index in range(500))
    lines = translate_source(source_of(kernel(f"a[0] = {total}; {branches} return;"))).cuda.splitlines()
    assert max(map(len, lines)) <= 120
    assert not any(line.startswith(" " * 9) for line in lines)
    assert sum(line.count("wrapping(a") for line in lines) == 1


def test_packing_that_moves_nothing_is_left_out(translate_source):
    struct = "[StructLayout(LayoutKind.Sequential, Pack = 1)] struct %s { public %s A; public float B; }"
    members = struct % ("Even", "int") + struct % ("Odd", "byte")
    cuda = translate_source(source_of(members + kernel("e[0].B = o[0].B;", parameters="Even[] e, Odd[] o"))).cuda
    assert re.findall(r"#pragma pack\(push, 1\)\nstruct (\w+)", cuda) == ["Odd"]
    assert "static_assert(offsetof(Odd, B) == 1);" in cuda


NESTED = """struct V { public float X, Y; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] struct P { byte T; public V V; }"""
COPIES = source_of(NESTED + kernel("V v = p[0].V; o[0] = p[1].V = o[1]; o[1] = v;", parameters="P[] p, V[] o"))


def test_a_struct_inside_a_packed_one_is_copied_whole(load_source, compiled_backend):
    pair = np.dtype([("X", "f4"), ("Y", "f4")])
    p, o = np.array([(7, (1, 2)), (8, (3, 4))], [("T", "u1"), ("V", pair)]), np.array([(0, 0), (5, 6)], pair)
    load_source(COPIES, compiled_backend).K[1, 1](p, o)
    assert (p.tolist(), o.tolist()) == ([(7, (1, 2)), (8, (5, 6))], [(5, 6), (1, 2)])


@pytest.mark.nvrtc
def test_a_struct_inside_a_packed_one_is_read_byte_by_byte(translate_source):
    from translator.run.backends.nvrtc import compile_ptx

    source = source_of(NESTED + kernel("V v = p[0].V; o[0] = v;", parameters="P[] p, V[] o"))
    loads = re.findall(r"ld\.global\S*?(\d+)\s", compile_ptx(translate_source(source, optimize=True)))
    assert set(loads) == {"8"}


PACKED = "[StructLayout(LayoutKind.Sequential, Pack = 1)] unsafe struct P { public byte T; public int A, B; %s }"


@pytest.mark.parametrize(
    "members",
    [
        PACKED % "" + kernel("ref int r = ref p[0].A; r = 1;", parameters="P[] p"),
        PACKED % "" + kernel("System.Threading.Interlocked.Add(ref p[0].A, 1);", parameters="P[] p"),
        PACKED % "" + kernel("Set(ref p[0].A);", parameters="P[] p") + "static void Set(ref int x) { x = 1; }",
        PACKED % "public fixed int C[2];"
        + "[Cudafy] static unsafe void K(P[] p) { fixed (int* c = p[0].C) c[1] = 1; }",
    ],
)
def test_a_misaligned_reference_is_refused(translate_source, members):
    with pytest.raises(translator.TranslationError) as refusal:
        translate_source(source_of(members))
    assert [diagnostic.code for diagnostic in refusal.value.diagnostics] == ["E0603"]


def test_printing_more_than_cuda_can_is_refused(translate_source):
    source = f'from numba import cuda\n@cuda.jit("void(int32[:])")\ndef k(a):\n    print({"a[0], " * 33})\n'
    with pytest.raises(translator.TranslationError, match=r"4:5: error\[E0604\]"):
        translate_source(source, "kernels.py")
