"""The verdict follows what a kernel does, and not how it is spelt or what inference happened to guess."""

import pytest

from translator.tools.verify.infer.guess import Given
from translator.tools.verify.infer.search import infer
from translator.tools.verify.runs import Interpreter

SOURCE = """using System; using Cudafy; using Cudafy.Atomics;
struct Pair {{ public int X, Y; }}
class K {{
    const int Blocks = 4, Lanes = 8, Each = 2, Total = Blocks * Lanes * Each;
    static void Work(GThread t, int[] v, int i, int n) {{ if (i >= n) return; t.SyncThreads(); v[i]++; }}
    [Cudafy] static void Run(GThread t, {}) {{
        {}
    }}
}}"""
PLACE = "int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x; "
SPOT = PLACE + "int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y; "
PLANE = SPOT + "if (i >= w || y >= h) return; "
ROW = "int r = t.blockIdx.x; if (r >= y.Length) return; int c = 0; "
AFFINE = "int[] x, int[,] w, int[] y"


@pytest.fixture
def inferred(translate_source):
    def run(parameters, body):
        translation = translate_source(SOURCE.format(parameters, body))
        interpreter = Interpreter(translation, translation.module.kernels[0])
        return infer(interpreter, Given(), 0), interpreter

    return run


@pytest.mark.parametrize(
    "body",
    [
        "if (i >= n) return; t.SyncThreads(); v[i]++;",
        "if (i < n) { t.SyncThreads(); v[i]++; }",
        "if (i >= n) { } else { t.SyncThreads(); v[i]++; }",
        "while (i < n) { t.SyncThreads(); v[i]++; break; }",
        "if (i >= n) goto end; t.SyncThreads(); v[i]++; end: ;",
        "Work(t, v, i, n);",
    ],
)
def test_threads_that_end_before_a_barrier_get_one_verdict(inferred, body):
    inference, _ = inferred("int[] v, int n", PLACE + body)
    assert inference.fault is None
    assert {code for code, _ in inference.outcomes[0].trace.warnings} == {"W0721"}


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        (AFFINE, ROW + "for (; c < x.Length; c++) y[r] += w[r, c] * x[c]; y[r] += w[r, c];"),
        (AFFINE, ROW + "y[r] = w[r, x.Length]; while (c < x.Length) { y[r] += w[r, c] * x[c]; c++; }"),
        (AFFINE, ROW + "y[r] = w[r, 0]; for (; c < x.Length; c++) y[r] += w[r, c + 1] * x[c];"),
        (
            "int[,] sums, int[] to",
            PLACE + "if (i < sums.GetLength(1)) for (int r = 0; r < sums.GetLength(0); r++) sums[to[r], i] += r;",
        ),
        (
            "int[] y, int[] mask",
            PLACE + "int r = mask.Length / 2; if (i < y.Length) for (int k = -r; k <= r; k++) y[i] += mask[k + r];",
        ),
        ("int[] at, int[] y, int n", PLACE + "if (i < n) y[i] = at[i + 1] - at[i] + at[at[i] & 1];"),
        ("Pair[] at, int[] y, int n", PLACE + "if (i < n) for (int k = at[i].X; k < at[i + 1].X; k++) y[i]++;"),
        ("byte[] v, int[] rows, int[] y", PLACE + "if (i < v.Length) y[i] = rows[v[i] % (rows.Length / 8) * 8];"),
        (
            "int[] m, int[] o, int rows, int n",
            "int r = t.blockIdx.x; for (int c = t.threadIdx.x; c < n; c += t.blockDim.x) m[r * n + c] *= o[r];",
        ),
        ("int[,] v, int[,] o, int w, int h", PLANE + "o[y + 1, i + 1] = v[y, i] + v[y + 2, i + 2];"),
        ("int[] v, int[] o, int w, int h", PLANE + "o[(y + 1) * w + i] = v[y * w + i] + v[(y + 2) * w + i];"),
        ("int[] o, int w, int h", SPOT + "if (i < w + 1 && y < h + 1) o[y * (w + 1) + i] = 1;"),
        ("int[] m, int n", SPOT + "if (i >= n || y >= i) return; m[i * n + y] = m[y * n + i];"),
        ("int[] c, int[] o, int n", PLACE + "if (i < n) for (int k = 1; k <= 4; k++) o[i] += c[k] - c[0];"),
        ("int[] c, int[] o, int n, int m", PLACE + "if (i < n) for (int k = 0; k < m + 1; k++) o[i] += c[k];"),
        (
            "byte[] at, int[] v, int[] o, int n",
            PLACE + "if (i < n) for (int k = 0; k < 3; k++) o[i] += v[at[i] + 1 + k];",
        ),
        (
            "int[] v, int[] o, int w, int h",
            PLANE + "int c = (y + 1) * (w + 2) + i + 1; o[c] = v[c - w - 2] + v[c + 1];",
        ),
        ("int[] m, int n", "int r = t.blockIdx.x, c = t.threadIdx.x; if (c < n) m[r * n + c]++;"),
        (
            "int[] m, int n",
            "int s = t.blockIdx.x * n; for (int k = s + t.threadIdx.x; k < s + n; k += t.blockDim.x) m[k]++;",
        ),
        ("int[] m, int n, int last", PLACE + "if (i < n) for (int k = 0; k <= last; k++) m[i * (last + 1) + k]++;"),
        ("int[] v, int level, int n", PLACE + "if (i < n >> level << level) v[i]++;"),
        ("int[] v, int level, int n", PLACE + "if (i < (n & (-1 << level))) v[i]++;"),
        ("int[] v, int[] total", PLACE + "int j = i * 2; foreach (int each in v) total[0] += each;"),
        ("int[] v, int[] total", "int j = t.get_global_id(0); foreach (int each in v) total[0] += each;"),
        (
            "int[] v, int[] best",
            PLACE + "if (i < v.Length && v[i] > best[0]) { t.atomicMax(ref best[0], v[i]); v[i] = 0; }",
        ),
    ],
)
def test_a_correct_kernel_raises_no_alarm(inferred, parameters, body):
    inference, interpreter = inferred(parameters, body)
    assert (inference.fault, inference.gap) == (None, "")
    assert interpreter.unreached_lines([outcome.trace for outcome in inference.outcomes]) == {}


def test_constants_give_the_launch(inferred):
    body = """int first = (t.blockIdx.x * Lanes + t.threadIdx.x) * Each;
        for (int k = 0; k < Each; k++) for (int c = 0; c < Total; c++) sums[first + k] += m[first + k, c];"""
    inference, _ = inferred("int[,] m, int[] sums", body)
    assert inference.fault is None
    assert {(outcome.case.grid[0], outcome.case.block[0]) for outcome in inference.outcomes} == {(4, 8)}


@pytest.mark.parametrize(
    ("parameters", "body", "code"),
    [
        (
            "int[] a, int[] b, int[] c",
            "int i = t.threadIdx.x + t.blockIdx.x * c[0]; if (i < b.Length) b[i] = a[i - 1];",
            "E0701",
        ),
        ("Pair[] p", PLACE + "if (i + 1 < p.Length) p[i].X = p[i + 1].X;", "E0707"),
        ("int[] a", PLACE + 'var s = t.AllocateShared<int>("s", 8); if (i < a.Length) a[i] = s[a[i] & 7];', "E0705"),
    ],
)
def test_a_fault_that_no_input_avoids_is_certain(inferred, parameters, body, code):
    inference, _ = inferred(parameters, body)
    assert (inference.fault.code, inference.is_certain) == (code, True)


def test_each_loop_goes_round_several_times(inferred):
    body = "if (i < y.Length) for (int tile = 0; tile < (n + 199) / 200; tile++) y[i] += tile;"
    inference, _ = inferred("int[] y, int n", PLACE + body)
    deepest = max(inference.outcomes, key=lambda outcome: max(outcome.trace.rounds.values()))
    assert max(deepest.trace.rounds.values()) >= 3 and deepest.case.args[1]["value"] % 200


def test_a_loop_that_never_repeats_is_reported(inferred):
    inference, _ = inferred(
        "int[] y, int n", PLACE + "if (i < y.Length) for (int k = 0; k <= n / 1000000; k++) y[i]++;"
    )
    assert [warning.code for warning in inference.warnings.values()] == ["W0759"]


def test_a_width_of_one_is_no_proof(inferred):
    inference, _ = inferred("int[] y, int width", PLACE + "if (i < y.Length) y[i * width] = i + 1000 / width;")
    assert "width = 1" in inference.gap


def test_an_arm_that_never_runs_is_not_reached(inferred):
    inference, interpreter = inferred("int[] a", PLACE + "if (i < a.Length) a[i] = i >= 65536 ? a[-1] : i;")
    assert list(interpreter.unreached_lines([outcome.trace for outcome in inference.outcomes]).values()) == [[7]]


def test_checked_overflow_is_a_throw(inferred):
    inference, _ = inferred("int[] a", PLACE + "if (i < a.Length) a[i] = checked(i + int.MaxValue);")
    assert (inference.fault.code, inference.is_certain) == ("E0709", True)


STENCIL = """int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y;
    if (i > 0 && y > 0 && i < w - 1 && {}) o[y * w + i] = a[y * w + i - 1] + a[(y - 1) * w + i] + a[{} * w + i];"""
TILES = """var s = t.AllocateShared<int>("s", 32); int mine = i < w ? a[i] : 0, sum = 0;
    for ({}) {{
        int j = {} + t.threadIdx.x; s[t.threadIdx.x] = {}; t.SyncThreads(); sum += s[31] * mine; t.SyncThreads();
    }}
    if (i < w) o[i] = sum;"""
BY_START, BY_NUMBER = ("int b = 0; b < w; b += 32", "b"), ("int b = 0; b < (w + 31) / 32; b++", "b * 32")


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        (STENCIL.format("y < h - 1", "(y + 1)"), ""),
        (STENCIL.format("y < h", "(y + 1)"), "it may be off by one row"),
        (STENCIL.format("y + 1 <= h", "(1 + y)"), "it may be off by one row"),
        (STENCIL.format("y < h - 1", "(y + 2)"), "it may be off by one row"),
        (STENCIL.format("y < h", "(y + 2)"), ""),  # Two more rows are a border.
        (TILES.format(*BY_START, "j < w ? a[j] : 0"), ""),
        (TILES.format(*BY_START, "a[j]"), "nothing keeps the last tile within a"),
        (TILES.format(*BY_NUMBER, "a[j]"), "nothing keeps the last tile within a"),
    ],
)
def test_a_row_or_a_tile_past_the_guards_is_not_verified(inferred, body, doubt):
    inference, _ = inferred("int[] a, int[] o, int w, int h", PLACE + body)
    assert (inference.fault is not None, inference.doubt.partition(",")[0]) == (bool(doubt), doubt)


COUNTS = 'var s = t.AllocateShared<int>("s", {0}); for (int k = t.threadIdx.x; k < {0}; k += t.blockDim.x) s[k] = k; '
LOOKUP = "t.SyncThreads(); if (i < n) o[i] = s[v[i] + 1];"
PIECES = "if (i < n) for (int k = starts[i]; {}; k++) o[i] += v[k];"
BIN = """if (i >= v.Length || v[i] < low || v[i] >= high) return;
    t.atomicAdd(ref o[Math.Min((int)((v[i] - low) / (high - low) * o.Length), o.Length - 1) + {}], 1);"""
MASK = """if (i < o.Length) for (int r = -1; r <= 1; r++) for (int c = -1; c <= {}; c++)
    o[i] += mask[(r + 1) * 3 + c + 1];"""
PICK = "if (i < n && v[i] != 0) o[i] = table[v[{}] & 7];"
FIELD = "if (i < n) o[i] = table[v[i].X & 7] - v[{}].Y;"
FLAT = """int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y; static int At(int x, int y, int w) => y * w + x;
    if ({}) o[At(i, y, w)] = 1;"""
CLAMPED = """int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y; static int Cap(int v, int n) => v >= n ? n - 1 : v;
    if ({}) o[y * w + i] = v[Cap(y + 1, h) * w + Cap(i + 1, w)];"""
PAIRS = "if ({}) return; o[2 * i] = v[2 * i + 1]; o[2 * i + 1] = v[2 * i];"
FRAMES = "if ({}) for (int k = i * n; k {} i * n + n; k++) o[i] += v[k];"
ROWS = "if (i < o.Length) for (int d = 0; d < n; d++) o[i] += table[v[i] * n + d + {}];"
TURN = """var s = t.AllocateShared<int>("s", 8, 8); int x = t.threadIdx.x, y = t.threadIdx.y;
    int column = t.blockIdx.x * 8 + x, row = t.blockIdx.y * 8 + y; if ({}) s[y, x] = v[row * w + column];
    t.SyncThreads(); int c = t.blockIdx.y * 8 + x, r = t.blockIdx.x * 8 + y;
    if (c < h && r < w) o[r * h + c] = s[x, y];"""
BORDER = """var s = t.AllocateShared<int>("s", 33); int x = t.threadIdx.x; i = t.blockIdx.x * 32 + x;
    s[x] = i < n ? v[i] : 0; if (x == 0) s[32] = i + 32 < n ? v[i + {}] : 0;
    t.SyncThreads(); if (i < n) o[i] = s[x + 1];"""
COLUMN = """int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y; if (i >= w || y >= h) return;
    for (int k = -2; k <= 2; k++) if (y + k >= 0 && y + k {} h) o[y * w + i] += v[(y + k) * w + i];"""
LAST = """var s = t.AllocateShared<int>("s", 32); int x = t.threadIdx.x; s[x] = i < n ? v[i] : 0; t.SyncThreads();
    if (x == 31) o[t.blockIdx.x] = s[x + {}];"""


@pytest.mark.parametrize(
    ("parameters", "right", "wrong"),
    [
        ("byte[] v, int[] o, int n", COUNTS.format(257) + LOOKUP, COUNTS.format(256) + LOOKUP),
        ("int[] starts, int[] v, int[] o, int n", *map(PIECES.format, ("k < starts[i + 1]", "starts[1 + i] >= k"))),
        ("float[] v, int[] o, float low, float high", BIN.format(0), BIN.format(1)),
        ("int[] v, int[] table, int[] o, int n", PICK.format("i"), PICK.format("i + 1")),
        ("Pair[] v, int[] table, int[] o, int n", FIELD.format("i"), FIELD.format("i + 1")),
        ("int[] o, int w, int h", FLAT.format("i < w && y < h"), FLAT.format("y < h")),
        ("int[] mask, int[] o", MASK.format(1), MASK.format(2)),
        ("int[] v, int[] o, int w, int h", CLAMPED.format("i < w && y < h"), CLAMPED.format("y < h")),
        ("int[] v, int[] o, int n", PAIRS.format("i > n - 1"), PAIRS.format("i > n")),
        ("int[] v, int[] o, int n", PAIRS.format("i >= n"), PAIRS.format("i > 1 + n - 1")),
        ("int[] v, int[] o, int n", FRAMES.format("o.Length > i", "<"), FRAMES.format("n > 0", "<")),
        ("int[] v, int[] table, int[] o, int n", ROWS.format(0), ROWS.format(1)),
        ("int[] v, int[] o, int w, int h", TURN.format("column < w && row < h"), TURN.format("row < h")),
        ("int[] v, int[] o, int n", BORDER.format(32), BORDER.format(33)),
        ("int[] v, int[] o, int n", LAST.format(0), LAST.format(1)),
        ("int[] v, int[] o, int first", *(f"if (i < o.Length) o[i] = v[first + i{more}];" for more in ("", " + 1"))),
        ("int[] v, int[] o, int w, int h", COLUMN.format("<"), COLUMN.format("<=")),
    ],
)
def test_an_overrun_is_not_hidden_by_tame_data_or_a_longer_array(inferred, parameters, right, wrong):
    assert inferred(parameters, PLACE + right)[0].fault is None
    assert inferred(parameters, PLACE + wrong)[0].fault.code in ("E0701", "E0707")


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("int[] o, int n", PLACE + "if (i < n + 1) o[i] = 1;"),
        ("int[] o, int n", PLACE + "if (i + 1 <= n + 1) o[i] = 1;"),
        ("int[] o, int n", PLACE + "if (i <= n) o[2 * i] *= n + 1;"),
        ("int[] o, int w, int h", SPOT + "if (i < w && y < h + 1) o[y * w + i] = 1;"),
        ("int[] o, int w, int h", PLANE + "o[(y + 1) * w + i] = 1;"),
        ("int[] o, int w, int h", PLANE + "o[(h - y) * w + i] = 1;"),
        ("int[,] v, int[,] o, int w, int h", PLANE + "o[y + 1, i + 1] = v[y, i];"),
        ("int[] o, int total, int n", "int c = t.threadIdx.x; if (c < n) o[t.blockIdx.x * n + c] = 1;"),
        ("int[] o, int first", "int c = t.threadIdx.x; if (c < 256) o[first + t.blockIdx.x * 256 + c] = 1;"),
    ],
)
def test_an_overrun_is_not_taken_for_a_layout_that_nothing_else_shows(inferred, parameters, body):
    assert inferred(parameters, body)[0].fault.code == "E0701"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (PLACE + FRAMES.format("i < o.Length", "<="), "the start of the next chunk"),
        (PLACE + "if (i < o.Length) for (int k = 0; k <= n; k++) o[i] += v[2 * k];", "from 0 to n inclusive"),
        ("int c = t.threadIdx.x; if (c < o.Length) v[t.blockIdx.x * o.Length + c] = n;", "nothing checks this index"),
    ],
)
def test_a_layout_that_is_often_meant_earns_a_warning(inferred, body, words):
    inference, _ = inferred("int[] v, int[] o, int n", body)
    assert inference.fault is None
    assert any(words in warning.message for warning in inference.warnings.values())
