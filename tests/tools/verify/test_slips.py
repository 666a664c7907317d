"""A slip is an index at odds with the code around it. An index that is merely unusual must raise no alarm."""

import json

import pytest

import translator
from translator import testing
from translator.tools.verify.infer.guess import Given
from translator.tools.verify.infer.search import Search
from translator.tools.verify.runs import Interpreter
from translator.tools.verify.slips.finder import find_slips

SOURCE = """using System; using System.Numerics; using Cudafy; using Cudafy.Atomics;
class K {{
    [Cudafy] static void Run(GThread t, float[,] p, float[,] q, float[] a, float[] b, int n) {{
        int lane = t.threadIdx.x, i = t.blockIdx.x * t.blockDim.x + lane;
        {}
    }}
}}"""
EACH = "if (i >= n) return; "
INNER = "int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y; if (i < 2 || y < 2 || i >= n - 2 || y >= n - 2) return; "
TREE = """var s = t.AllocateShared<float>("s", 32); s[lane] = i < n ? a[i] : 0; t.SyncThreads();
    for (int h = 16; h > {}; h /= 2) {{ if (lane < h) {}; t.SyncThreads(); }}
    if (lane == 0) b[t.blockIdx.x] = {};"""
LIFE = (
    INNER
    + """q[y, i] = p[y - 1, i - 1] + p[y - 1, i] + p[y - 1, i + 1] + p[y, i - 1] + p[y, i + 1]
    + p[y + 1, i - 1] + p[y + 1, i] + p[y + 1, {}];"""
)
CROSS = "p[{}, i] + p[y + 1, i] + p[y, i - 1] + p[y, i + 1];"
WINDOW = INNER + "for (int r = -1; r <= {}; r++) for (int c = -1; c <= {}; c++) q[y, i] += p[y + r, i + c];"
SQUARE = "q[y, i] = p[2 * y, 2 * i] + p[2 * y, 2 * i + 1] + p[2 * y + 1, 2 * i] + p[2 * y + 1, {}];"
FLAT = """int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y, c = y * n + i;
    if (i > 0 && y > 0 && i < {} && y < n - 1) b[c] = a[c - 1] + a[c + 1] + a[c - n] + a[c + n];"""
CAUSAL = EACH + "for (int k = 0; k < 5; k++) {{ int j = {}; if (j >= 0) b[i] += a[j]; }}"
SEEDED = EACH + "float m = p[i, {}]; for (int k = 1; k < p.GetLength(1); k++) m = Math.Max(m, p[i, k]); b[i] = m;"


def slips(translation):
    search = Search(Interpreter(translation, translation.module.kernels[0]), Given(), 0)
    assert search.run().fault is None
    return find_slips(search)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (EACH + "p[i, 0] = a[i]; p[i, 2] = b[i] * 2; p[i, 2] = 1;", "0, 2, 2, which leaves out 1"),
        (EACH + "p[1, i] = p[1, i] = p[2, i] = 0;", "1, 1, 2, which leaves out 0"),
        (EACH + "int o = 2 * i; b[o + 1] = a[i]; b[1 + o] = -a[i];", "1, 1, which leaves out 0"),
        (EACH + "p[i, 1] *= a[i]; p[i, 1] *= a[i];", "1, 1, which leaves out 0"),
        (EACH + "b[i] = new Vector3(p[i, 0], p[i, 2], p[i, 2]).Length();", "0, 2, 2"),
        (EACH + "q[i, 0] = p[i, 0]; q[i, 1] = p[i, 1]; q[i, 3] = p[i, 2]; q[i, 3] = 1;", "0, 1, 3, 3"),
        (EACH + "float u = a[3 * i], v = a[3 * i + 1], w = a[3 * i + 3]; b[i] = u * v * w;", "0, 1, 3"),
        (EACH + "p[i, 0] = a[i]; p[i, 0] = b[i] * 2; p[i, 2] = 1;", "0, 0, 2, which leaves out 1"),
        (INNER + "q[y, i - 1] = " + CROSS.format("y - 1"), "a step away from the centre"),
        (INNER + "q[y, i] = p[y - 1, i] + p[y + 1, i] + p[y, i - 1] + p[y, i];", "but for p[y, i] and p[y, i - 1]"),
        (TREE.format(0, "s[lane] += s[lane + h]", "s[2]"), "element 0, which is never read"),
        (LIFE.format("i"), "symmetric, but for"),
        (
            INNER + "int c = y * n + i; b[c] = a[c - n] + a[c + n] + a[c - 1] + a[c + n + 1];",
            "a[c + n + 1] and a[c - 1]",
        ),
        (TREE.format(0, "s[lane] = Math.Min(s[lane + h], s[lane])", "s[1]"), "element 0, which is never read"),
        (TREE.format(0, "if (s[lane + h] > s[lane]) s[lane] = s[lane + h]", "s[1]"), "element 0, which is never read"),
        (INNER + "q[y, i] = " + CROSS.format("y"), "but for p[y, i] and p[y + 1, i]"),
        (INNER + "q[y, i + 1] = " + CROSS.format("y - 1"), "a step away from the centre"),
        (
            INNER + "float u = p[y - 1, i], d = p[y + 1, i + 1]; q[y, i] = u * d - p[y, i - 1] * p[y, i + 1];",
            "symmetric",
        ),
        (
            INNER + "static int At(int x, int y, int w) => x + w * y; "
            "b[At(i, y, n)] = a[At(i - 1, y, n)] + a[At(i + 1, y, n)] + a[At(i + 1, y - 1, n)] + a[At(i, y + 1, n)];",
            "symmetric",
        ),
        (INNER + "q[y, i] = p[y, i - 1] - 2 * p[y, i + 1] + p[y, i + 1];", "same sum twice"),
        (INNER + "q[y, i] = p[y, i] - 2 * p[y, i] + p[y, i + 1];", "same sum twice"),
        (EACH + "for (int c = 0; c < 3; c++) b[i] += a[4 * i + c] * a[4 * i + 4];", "never component 3"),
        (EACH + "b[i] = a[i] / a[i - 1 + 1];", "both sides are the same element"),
        (INNER + SQUARE.format("2 * i"), "form a square"),
        (INNER + "q[y, i] = p[y, i + 1] - p[y, 1 + i];", "same sum twice"),
        (FLAT.format("n"), "an element of the next row"),
        (CAUSAL.format("i + k - 2"), "from the start of a, but not its end"),
        (EACH + "b[i] = 1; for (int k = 3; k > 0; k--) p[i, k] = p[i, k];", "onto itself"),
    ],
)
def test_a_slip_is_found(translate_source, body, words):
    (slip,) = slips(translate_source(SOURCE.format(body)))
    assert words in slip.reason
    assert not slip.is_often_meant


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (EACH + "float re = a[2 * i + 1], im = a[1 + i * 2]; b[i] = re * im;", "re and im are the same element"),
        (EACH + "t.atomicAdd(ref b[1], a[i]);", "element 1 of b, but never element 0"),
        (EACH + "b[i] = b[i] * a[0] + a[2] / (1 + a[2] * i);", "element 2 of a, but never element 1"),
        (INNER + "b[y * n + i] = (p[y, i + 1] - p[y, i]) * (p[y + 1, i] - p[y - 1, i]);", "but for p[y, i] and"),
        (SEEDED.format(1), "leaves out element 0"),
        (INNER + "b[y * n + i] = (p[y, i] - p[y, i - 1]) * (p[y + 1, i] - p[y - 1, i]);", "but for p[y, i] and"),
        (CAUSAL.format("i + k - q.GetLength(0) / 2 + 1"), "from the start of a, but not its end"),
    ],
)
def test_a_pattern_that_correct_kernels_have_is_only_unusual(translate_source, body, words):
    (slip,) = slips(translate_source(SOURCE.format(body)))
    assert words in slip.reason
    assert slip.is_often_meant


@pytest.mark.parametrize(
    "body",
    [
        EACH + "const int Mass = 3; float x = p[i, 0], y = p[i, 1], mass = p[i, Mass]; b[i] = x * y * mass;",
        EACH + "float x = a[4 * i], y = a[4 * i + 1], mass = a[4 * i + 3]; b[i] = x * y * mass;",
        EACH + "b[i] = p[i, 0] * p[i, 2];",
        EACH + "b[i] = p[i, 1] * p[i, 1] + p[i, 2];",
        EACH + "p[i, 1] -= a[1];",
        EACH + "float low = a[i + 2], high = a[i + 2]; low -= b[i]; b[i] = low * high;",
        EACH + "b[i] = a[i + 2] + a[i + 2];",
        INNER + "q[y, i] = (p[y, i + 1] - p[y, i]) - (p[y, i] - p[y, i - 1]);",
        INNER + "q[y, i] = p[y, i] + p[y, i - 1] - 2 * p[y, i] + p[y, i + 1];",
        INNER + "q[y + 1, i + 1] = p[y - 1, i] + p[y + 1, i] + p[y, i - 1] + p[y, i + 1];",
        INNER + "q[y, i + 1] = p[y, i - 2] + p[y, i - 1] + p[y, i + 1] + p[y, i + 2];",
        INNER + "q[y, i] = y > 2 ? p[y - 1, i] + p[y + 1, i] + p[y, i - 1] + p[y, i + 1] : " + CROSS.format("y"),
        INNER + "q[y, i] = p[y + 1, i] - p[y, i] + 0.1f * (p[y, i + 1] - 2 * p[y, i] + p[y, i - 1]);",
        INNER + "q[y, i] = 5 * p[y, i + 1] + 5 * p[y, i - 1] - 2 * p[y, i + 1] + 2 * p[y, i - 1];",
        EACH + "if (a[i] != a[i]) b[i] = p[i, 1] - p[i, 0] + (p[i, 1] - q[i, 0]) * q[i, 1];",
        INNER + SQUARE.format("2 * i + 1"),
        FLAT.format("n - 1"),
        "if (i < n - 1) b[i] = (p[i + 1, 0] - p[i, 1]) / (p[i + 1, 0] - p[i, 0]);",
        "if (i < n - 2) for (int k = -2; k <= 2; k++) if (i + k >= 0) b[i] += a[i + k];",
        INNER + "q[y, i] = p[y, i - 1] * (p[y, i] - p[y, i - 1]) + p[y, i + 1] * p[y, i + 2];",
        INNER + "q[y, i] = p[y, i] + 0.2f * p[y, i - 1] - 0.2f * p[y, i];",
        EACH + "q[i, 0] = p[i, 1] + 0.1f * p[i, 0] - 0.05f * p[i, 1];",
        EACH + "b[i] = p[0, 0] * p[0, 0] + p[0, 1] * p[1, 1];",
        EACH + "b[i] = a[2 * i + 1] - (int)a[2 * i + 1] + a[2 * i] / (int)a[2 * i];",
        EACH + "int k = 0; int first = k; while (k != 3) k++; b[i] = p[i, k] / p[i, first];",
        EACH + "int at = (int)(i * 0.5f) + 1; for (int k = -1; k <= 2; k++) b[i] += a[at * 2 + n + k];",
        WINDOW.format(2, 1),
        EACH + "b[i] = p[i, 0] * p[i, 1] / p[i, 3];",
        EACH + "p[i, 0] *= 2; p[i, 2] *= 2;",
        EACH + "for (int c = 1; c < 4; c++) b[i] += p[i, c];",
        EACH + "b[i] = a[2 * i + 2] - a[2 * i];",
        EACH + "b[i] = (p[i, 1] - q[i, 0]) * (p[i, 0] - q[i, 0]);",
        EACH + "static float At(float[] a, float v) => v < 3 ? a[(int)v] : 0; b[i] = At(a, 1 / 0f) + At(a, 1);",
        CAUSAL.format("i - k"),
        CAUSAL.format("i + k - 4"),
        SEEDED.format(0),
        EACH + "b[4 * i] = a[i]; b[4 * i + 1] = -a[i]; b[4 * i + 3] = 1;",
        EACH + "float x = p[i, 0] * 2, s = MathF.Sin(p[i, 2]), c = MathF.Cos(p[i, 2]); b[i] = x + s * c;",
        EACH + "float u = p[i, 0] * p[i, 0], v = p[i, 0] * p[i, 2], w = p[i, 2] * p[i, 2]; b[i] = u * w - v;",
        EACH + "p[i, 1] += a[i]; p[i, 1] += b[i];",
        EACH + "p[i, 1] = 0; p[i, 1] = a[i]; p[i, 2] = b[i];",
        EACH + "p[i, 1] = a[i]; p[i, 1] = p[i, 1] * 2; p[i, 2] = b[i];",
        EACH + "int k = 0; p[i, 0] = 1; p[i, k++ + 1] = a[i]; p[i, k++ + 1] = b[i];",
        EACH + "b[i] = new Vector2(p[i, 1], p[i, 1]).Length();",
        EACH + "float u = a[2 * i], v = a[2 * i + 1], w = a[2 * i + 2]; b[i] = u + 4 * v + w;",
        EACH + "if (a[i] > 0) b[i] = 1; else b[i] = b[i];",
        EACH + "int k = 0; int first = k; for (; k < 4; k++) p[i, k] = p[i, first];",
        LIFE.format("i + 1"),
        INNER + "q[y, i] = p[y, i - 1] + p[y, i + 1] + p[y - 1, i] + p[y - 1, i + 1] + p[y + 1, i] + p[y + 1, i + 1];",
        INNER + "q[y, i] = p[y - 1, i - 1] + p[y - 1, i] + p[y - 1, i + 1] + p[y, i - 1];",
        TREE.format(1, "s[lane] += s[lane + h]", "s[0] + s[1]"),
    ],
)
def test_an_unusual_index_is_no_slip(translate_source, body):
    assert slips(translate_source(SOURCE.format(body))) == []


@pytest.mark.parametrize(
    ("guard", "statement", "expected"),
    [
        ("i < n - 1", "b[i] = a[i + 1] - a[i - 1]", "slip"),
        ("i < n", "b[i] = a[i] + a[i // 2 * 2 - 1]", "slip"),
        ("i < n", "b[i - 1] = a[i]", "slip"),
        ("i < n", "for k in range(at[i - 1], at[i]): b[i] += k", "slip"),
        ("t < 4", "s[t] = a[i % n]; cuda.syncthreads(); b[i] = s[t - 1]", "slip"),
        ("i < n", "b[i] = a[i] - a[i - 1]", "warning"),
        ("i < n", "b[i] = a[at[i] - 2]", "warning"),
        ("i < n", "for k in (0, -1): b[i] += a[k]", "warning"),
        ("0 < i < n - 1", "b[i] = a[i + 1] - a[i - 1]", ""),
        ("i < n", "b[i] = a[(i + 1) % n] - a[i - 1]", ""),
        ("i < n", "b[i] = a[i + 1 if i < n - 1 else 0] - a[i - 1]", ""),
        ("i < n", "b[i] = a[-1] + a[-i] + a[i + 1 - n]", ""),
        ("i < n", "b[i] = a[at[i]]", ""),
    ],
)
def test_a_python_index_wraps_round_silently_only_if_the_source_spells_it_so(tmp_path, guard, statement, expected):
    path = tmp_path / "wrap.py"
    path.write_text(
        "from numba import cuda, float32\n@cuda.jit('void(float32[:], float32[:], int32[:])')\ndef wrap(a, b, at):\n"
        "    s = cuda.shared.array(4, float32)\n"
        f"    t, i, n = cuda.threadIdx.x, cuda.grid(1), len(a)\n    if {guard}:\n        {statement}\n"
    )
    translation = translator.translate(path)
    search = Search(Interpreter(translation, translation.module.kernels[0]), Given(), 0)
    assert search.run().fault is None
    found = [(slip.span.line, "warning" if slip.is_often_meant else "slip") for slip in find_slips(search)]
    assert found == ([(7, expected)] if expected else [])


def test_a_slip_is_not_verified_until_a_case_file_says_that_it_is_meant(tmp_path):
    path = tmp_path / "twice.cs"
    path.write_text(SOURCE.format(EACH + "p[i, 1] *= 2; p[i, 1] *= 2;"))
    (report,) = testing.verify(path, backend="cpu")
    assert (report.status, [each.code for each in report.diagnostics]) == ("not verified", ["E0760"])
    case = report.culprit
    path.with_suffix(".json").write_text(
        json.dumps({"kernel": "Run", "grid": case.grid, "block": case.block, "args": case.args})
    )
    assert testing.verify(path, backend="cpu")[0].status == "verified"


def test_an_unusual_index_is_verified_with_a_warning(tmp_path):
    path = tmp_path / "count.cs"
    path.write_text(SOURCE.format(EACH + "if (i == 0) b[1] = a[0];"))
    (report,) = testing.verify(path, backend="cpu")
    assert (report.status, [each.code for each in report.diagnostics]) == ("verified", ["W0761"])
