"""What is meant to wrap does, and ordinary index code and counters stay plain."""

import numpy as np
import pytest

from tests.frontend.python.support import body_of, kernel_source
from translator import LaunchError, translate
from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.walk import walk
from translator.run.backends.dotnet.backend import DotnetBackend
from translator.run.module import LoadedModule

HELPERS = """
    static int Flat(int y, int x, int w) => y * w + x;
    static int At(int[] some, int j) => some[j];
    static int AtMasked(int[] some, int j) => some[j & 255];
    static void Reduce(ref int h) { h &= 255; }
    struct Grid { public int Width; public int At(int[] some, int x, int y) => some[y * Width + x]; }
"""
HEAD = "(GThread t, int[] a, int[] o, int n, int big) { int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;"

# Each sets `r`. There are 8 threads, `n` is 256, `big` is int.MaxValue, and `a` holds the numbers 0 to 255.
WRAPPING = [
    "int h = i; for (int k = 0; k < 20; k++) h = h * 31 + k; h &= 255; r = a[h];",
    "int h = (((i + 1) * 961 + 7) * 961 + 7) * 961 * 961; h %= 251; if (h < 0) h += 251; r = a[h];",
    "int h = i * big; h = h % n; if (h < 0) h = -h; r = a[h];",
    "int h = i + big; h >>>= 24; r = a[h];",
    "int h = i + big; if (h < 0 || h > 255) h &= 255; r = a[h];",
    "int h = i * big; while (h < 0 || h > 255) h >>>= 1; r = a[h];",
    "int h = i * big; while (h < 0 || h > 255) h = (h >> 1) & 0xFFFF; r = a[h];",
    "int h = i * big; while (h >> 8 != 0) h = i; r = a[h];",
    "int h = i + big; for (int k = 0; k < 2; k++) h &= 255; r = a[h];",
    "int h = i * big; for (int k = 0; k < 3; k++) { r ^= h >> 9; if (k == 0) h = k; r ^= a[h]; }",
    "int h = i * big; for (int k = 0; k < 3; k++) { if (k == 1) h = k; r ^= h >> 9; } r ^= a[h];",
    "int h = i + big; r = (uint)h < (uint)n ? a[h] : -1;",
    "int h = i + big; if (h >= 0 && h < n) r = a[h]; else r = a[h & 255];",
    "int h = i * big; if (h < 0) h = 0; if (h > 255) h = 255; r = a[h];",
    "int h = i * big; r = a[h < 0 ? 0 : h > 255 ? 255 : h];",
    "int h = i * big; r = h; if (i < 1) r += a[h];",
    "int h = i * big; r = a[h - h / 100 * 100 + 100];",
    "int h = i * big; Reduce(ref h); r = a[h];",
    "int h = i * i * 65536 * 4096; if (h >= 0 && h < n) r = a[h]; else r = h < 0 ? -1 : -2;",
    "int s = i + big; if (s < i) r = -1; else if (s < n) r = a[s];",
    "int j = 0; for (int k = 0; k < 3; k++) { r ^= a[j]; j = big + i; r ^= j; j = k; }",
    "int j = big + i; while (true) { r = j; j = 1; if (n > 0) break; } r ^= a[j];",
    "int j = big + i; r = j; switch (n) { case 1: j = 1; break; default: j = 2; break; } r ^= a[j];",
    "int j = 0; again: r ^= a[j & 255]; j += big; if (j != -2) goto again;",
    "r = a[(i + big) % 100 + 100];",
    "r = a[((i + big) >> 25) + 64];",
    "r = a[Math.Clamp(i + big, 0, 255)];",
    "r = a[Math.Max(Math.Min(i * big, 255), 0)];",
    "r = a[(i * big) / 20000000 + 110];",
    "r = a[Flat(i, 1, big) & 255];",
    "r = a[Flat(0, i, n)] ^ Flat(i, i, big);",
    "r = AtMasked(a, i * big);",
    "r = a[i] + (i + big > i ? 1 : 0);",
    "if (i + big < 0) r = a[i];",
    "if (i * big < 0) r = a[0];",
    "if (i * big < n) r = a[n - 1];",
    "if (big + 1 < n) r = 1; else if (i > 9) r = a[big];",
    "if (i * big < 0) r = 1; if (i < 1) r += a[i * big];",
    "if (i < i * big) r = a[i];",
    "for (int k = 0; k < 16; k++) if (k * 0x20000000 < 0) r += a[k];",
    "for (int k = 0; k < 8; k++) if (i * big < k) r += a[k];",
    "for (int k = 0; k < big + 2; k++) r++;",
    "for (int m = 1; m >= 1; m *= 2) r++;",
    "for (int m = 1; m > 0; m += m) if (m < n) r += a[m];",
    "for (int k = big - 3; k > n; k++) r++;",
    "for (int k = big - 3; k <= big; k++) if (k < 0 || ++r > 9) break;",
    "for (int k = big - 5; k < big && k > 0; k += 4) r++;",
    "for (int k = big - 2; k != -big; k++) r++;",
    "int s = big, c = 0; do { s = s * 25173 + 13849; c++; } while (s != big && c < 50); r = s;",
    "int p = 1, q = 1; for (int k = 0; k < 60; k++) { int s = p + q; p = q; q = s; if (s >= 0 && s < n) r += a[s]; }",
    "r = int.MaxValue - 3; for (int k = 0; k < 4; k++) r++;",
    "r = int.MaxValue - 3; for (int k = 0; k <= 3; k++) r++;",
    "r = int.MaxValue - 3; int k = 0; do r++; while (++k < 4);",
    "r = int.MaxValue - 3; int k = 0; do { r++; k++; } while (k < 4);",
    "r = int.MaxValue - 3; for (int k = 0; r++ != 0 && k < 3; k++) { }",
    "r = int.MaxValue - 5; for (int k = 0; k < 3; k++) { r++; r++; }",
    "r = int.MaxValue - 5; for (int k = 0; k < 3; k++) for (int m = 0; m < 2; m++) r++;",
    "r = int.MaxValue - 3; for (int k = 0; k < 3; k++) { if (r++ == int.MaxValue - 3) k--; }",
    "r = int.MaxValue - 3; int k = 0; while (k < 3) { if (r++ == int.MaxValue - 3) continue; k++; }",
    "r = int.MinValue + 3; for (int k = 8; k > 0; k -= 2) r--;",
    "r = int.MaxValue - 31; for (uint x = uint.MaxValue; x != 0; x >>= 1) r++;",
    "r = int.MaxValue - 40; for (int x = -n; x != 0; x >>= 1) if (r++ < 0) break;",
    "r = int.MaxValue - 20; for (byte k = 250; k < 255; k += 2) if (r++ < 0) break;",
    "r = int.MaxValue - 40; for (int s = 1; s < big; s *= 2) if (r++ < 0) break;",
    "r = int.MaxValue - 40; for (uint s = 1; s != 2863311531 && r > 0; s = unchecked(s * 3)) r++;",
    "for (int k = 0; k < n; k++) r += a[k] << 20;",
    "int m = a[0] - big - 1; r = a[m + (m + i)];",
]
# `checked` would stop at the cast in these, and not at the arithmetic.
CASTS = ["r = a[(byte)(big * i)];", "r = a[(uint)(big + i) % 251];", "r = a[(int)((long)big * big * 8 * i) & 255];"]
PROBES = WRAPPING + CASTS


def kernels(bodies):
    lines = [f"[Cudafy] public static void K{number}{HEAD} {body} }}" for number, body in enumerate(bodies)]
    return "\n".join(["using System; using Cudafy; public class Probes {", HELPERS, *lines, "}"])


def results(module, number):
    out = np.zeros(8, np.int32)
    module[f"K{number}"][1, 8](np.arange(256, dtype=np.int32), out, 256, 2**31 - 1)
    return out.tolist()


@pytest.fixture(scope="module")
def source():
    return kernels(f"int r = 0; {body} o[i] = r;" for body in PROBES)


@pytest.fixture(scope="module")
def reference(load_source, source):
    return load_source(source, "reference", optimize=False)


@pytest.fixture(scope="module")
def compiled(load_source, source, compiled_backend):
    return load_source(source, compiled_backend, sanitize=True, optimize=False)


@pytest.mark.parametrize("number", range(len(PROBES)), ids=PROBES)
def test_what_is_meant_to_wrap_is_never_undefined(reference, compiled, number):
    assert results(compiled, number) == results(reference, number)


def test_the_probes_do_overflow(load_source):
    text = kernels(f"int r = 0; checked {{ {body} }} o[i] = r;" for body in WRAPPING)
    module = load_source(text.replace("y * w + x;", "checked(y * w + x);"), "reference", optimize=False)
    for number in range(len(WRAPPING)):
        with pytest.raises(LaunchError, match="overflows"):
            results(module, number)


@pytest.mark.dotnet
def test_the_probes_give_what_dotnet_does(source_file, source, reference):
    path, numbers = source_file(source), range(len(PROBES))
    module = LoadedModule(translate(path), lambda translation: DotnetBackend(translation, [path]))
    assert [results(module, number) for number in numbers] == [results(reference, number) for number in numbers]


@pytest.mark.parametrize(
    ("body", "wrapping"),
    [
        ("if (i + 1 < n - 1) a[i * n + i + 1] = 0;", []),
        ("if (i >= n * big) return; a[i] = a[i % n];", []),
        ("for (int k = i; k < n * n; k += n) a[k] = k % n + (k & 1);", []),
        ("for (int k = i * n; k < (i + 1) * n; k++) a[k] = 0;", []),
        ("for (int k = 0; k + 4 <= n; k += 4) a[k] = a[k + 3];", []),
        ("for (int k = n - 1; k >= 0; k--) a[i * n + k] = 0;", []),
        ("int j = i * n; for (int k = 0; k < n; k++) { a[j] = 0; j += big; }", []),
        ("int j = i * n; while (j < big) a[j++] = 0;", []),
        ("int j = i * n + big; if (i < n && j < a.Length) a[j] = j;", []),
        ("int x = t.blockIdx.x * 16 + t.threadIdx.x; float f = x; if (x < n) a[big * n + x] = (int)f;", []),
        ("for (int d = -n; d <= n; d++) if (i + d >= 0 && i + d < big) a[n * big + i + d] = 0;", []),
        ("int x = i + n; if (x < 0) x = 0; if (x >= big) x = big - 1; a[x] = 0;", []),
        ("a[n > 0 ? i * n : i * big] = 0;", []),
        ("a[(long)i * n * big + 1] = 0;", []),
        ("a[Flat(i, 1, n)] = At(a, i * n) | At(a, a[0]);", []),
        ("Grid g = new Grid { Width = n }; o[0] = g.At(a, i, big);", []),
        ("int Cell(int y) => a[y * n + i]; o[0] = Cell(big);", []),
        ("a[a[0] + 1] = 0;", []),
        ("a[0] = (a[1] & 255) * 3 - (short)a[2];", []),
        ("int c = 0; for (int k = 0; k < n; k++) if (a[k] > 0) c++; o[i] = c;", []),
        ("int c = 0; for (int k = 1; k <= n; k++) if (n % k == 0) c += 1; o[i] = c;", []),
        ("int c = 0; for (int k = n; k > 0; k -= 2) c = c - 1; o[i] = c;", []),
        ("int c = 0; foreach (int x in a) if (x > 0) c++; else if (x < 0) c--; o[i] = c;", []),
        ("int c = 0, k = i; while (k < n) { if (a[k] > 0) c++; k += t.blockDim.x; } o[i] = c;", []),
        ("int c = 0; for (int y = -2; y <= 2; y++) for (int x = 0; x < 9; x++) c += a[x] & 255; o[i] = c * 3;", []),
        ("int c = 0; for (int x = a[i]; x != 0; x /= 10) c++; o[i] = c;", []),
        ("int c = 0; uint x = (uint)n; while (x != 0) { x &= x - 1; c++; } o[i] = c;", []),
        ("int c = 0; do c++; while (a[0] > 0 && c < n); o[i] = c;", []),
        ("int c = 0; while (true) { if (++c >= 50) break; } o[i] = c;", []),
        ("int c = 0; for (int s = 1; s < n; s *= 2) c++; o[i] = c;", ["s *= 2"]),
        ("long c = 0; while (a[0] > 0) c++; o[i] = (int)c;", []),
        ("long s = 0; for (int k = 0; k < n; k++) s += a[k]; o[i] = (int)s;", []),
        ("int c = 0; while (a[0] > 0) c++; o[i] = c;", ["c++"]),
        ("int c = 0; for (int y = 0; y < n; y++) for (int x = 0; x < n; x++) c++; o[i] = c;", ["c++"]),
        ("a[Flat(i, 1, n)] = Flat(i, i, n);", ["y * w + x", "y * w"]),
        ("a[a[0] + i * n] = 0;", ["a[0] + i * n", "i * n"]),
        ("a[unchecked(i * n + 1)] = 0;", ["i * n + 1", "i * n"]),
        ("unchecked { for (int k = i; k < n; k += big) a[k] = 0; }", ["k += big"]),
        ("int h = unchecked(i * n); if (h < big) a[h] = 0;", ["i * n"]),
        ("a[0] = i * n;", ["i * n"]),
        ("int h = i * 40503; a[h] = 0;", ["i * 40503"]),
        ("int v = i * n; a[v] = 0; v = n * n; a[0] = v;", ["n * n"]),
        ("int x = a[0]; if (x < 100) a[1] = x + 1; else a[1] = x + 2;", ["x + 2"]),
    ],
)
def test_only_index_arithmetic_and_proven_ranges_are_plain(translate_source, body, wrapping):
    functions = Reach(translate_source(kernels([body])).module.kernels).functions
    operations = [node for each in functions for node in walk(each.body) if isinstance(node, ir.Binary | ir.Update)]
    signed = [node for node in operations if node.op in ir.OVERFLOWING and node.type.is_signed]
    assert [node.span.text for node in signed if node.wraps] == wrapping


def signed(value, bits=64):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


BIG = 2**63 - 1
PYTHON_PROBES = {
    "r = big + i": lambda i: signed(BIG + i),
    "r = -big - i": lambda i: signed(-BIG - i),
    "r = -(-big - 1)": lambda i: -(2**63),
    "r = 1 if big + i < 0 else 0": lambda i: int(i > 0),
    "r = a[(big + i) % 251]": lambda i: signed(BIG + i) % 251,
    "h = big * i + 7\nh &= 255\nr = a[h]": lambda i: (BIG * i + 7) & 255,
    "h = big + i\nh %= 251\nr = a[h]": lambda i: signed(BIG + i) % 251,
    "r = a[(big + i) >> 56]": lambda i: (signed(BIG + i) >> 56) % 256,
    "r = a[uint8(big * i)]": lambda i: BIG * i % 256,
    "r = a[int32(cuda.threadIdx.x * n * n * n * n + 5)]": lambda i: 5,
    "r = a[min(max(big + i, 0), 255)]": lambda i: 0 if i else 255,
    "r = big\nfor k in range(3):\n    r += 1": lambda i: signed(BIG + 3),
    "r = i\nfor k in range(20):\n    r = r * 31 + 1": lambda i: signed(i * 31**20 + (31**20 - 1) // 30),
    "r = 0\nm = 1\nwhile m >= 1:\n    m *= 2\n    r += 1": lambda i: 63,
    "r = 0\nfor k in range(16):\n    if k * 0x2000000000000000 < 0:\n        r += 1": lambda i: 8,
}


@pytest.mark.parametrize("body", PYTHON_PROBES)
def test_python_wraps_outside_index_arithmetic(load_source, backend, body):
    types = "int64[:], int64[:], int32, int64"
    text = kernel_source(f"i = cuda.grid(1)\n{body}\nout[i] = r", types, "a, out, n, big")
    out = np.zeros(4, np.int64)
    load_source(text, backend, "kernels.py", sanitize=True, optimize=False).k[1, 4](np.arange(256), out, 256, BIG)
    assert out.tolist() == [PYTHON_PROBES[body](i) for i in range(4)]


@pytest.mark.parametrize(
    "body",
    [
        "x, y = cuda.grid(2)\nif x < n - 1 and y < m:\n    a[y * n + x + 1] = a[y * n + x]",
        "for k in range(cuda.grid(1), n * m, cuda.gridsize(1)):\n    a[k] = 0",
        "x = cuda.grid(1)\nfor d in range(-m, m + 1):\n    if 0 <= x + d < n:\n        a[x + d] = 0",
        "k = cuda.grid(1)\nwhile k < n:\n    a[k] = 0\n    k += m",
        "count = 0\nfor k in range(n):\n    if a[k] > 0:\n        count += 1\na[0] = count",
        "count = 0\nwhile a[1] > 0:\n    count += 1\na[0] = count",
        "total = 0\nfor k in range(len(a)):\n    total += a[k]\na[0] = total",
    ],
)
def test_ordinary_python_is_plain(translate_source, body):
    cuda = translate_source(kernel_source(body, "int32[:], int64, int64", "a, n, m"), "kernels.py").cuda
    assert [line for line in body_of(cuda) if "wrapping" in line] == []
