"""Bugs that only inputs at an edge show, and correct kernels that such inputs must not condemn."""

import pytest

from translator import testing
from translator.tools.verify.infer.guess import Data, Given, Guess
from translator.tools.verify.infer.search import Search
from translator.tools.verify.runs import Interpreter
from translator.tools.verify.slips.finder import find_slips

SOURCE = """using System; using Cudafy; using Cudafy.Atomics;
struct Link {{ public int From, Cost; }}
class K {{
    [Cudafy] static void Run(GThread t, {}) {{
        int lane = t.threadIdx.x, i = t.blockIdx.x * t.blockDim.x + lane;
        {}
    }}
}}"""
LINES, PLANES = "int[] a, int[] b, int[] o, int n", "float[] a, float[] o, int w, int h"
ROWS = "int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y; "
SEARCH = """if (i >= q.Length) return; int lo = 0, hi = keys.Length;
    while (lo < hi) {{ int mid = (lo + hi) / 2; if (keys[mid] < q[i]) lo = mid + 1; else hi = mid; }}
    o[i] = {}keys[lo] == q[i] ? lo : -1;"""
MATCH = "if ({} > a.Length) return; int k = 0; while (k < b.Length && a[i + k] == b[k]) k++; o[i] = k;"
SAMPLE = """if (i >= o.Length) return; int h = a.GetLength(0), w = a.GetLength(1); float x = xs[i], y = ys[i];
    if (x >= 0 && y >= 0 && {}) o[i] = a[(int)y, (int)x] + a[(int)y + 1, (int)x + 1];"""
TILES = """var s = t.AllocateShared<int>("s", 64); int sum = 0;
    for (int first = 0; first < n; first += 64) {{
        if ({}) s[lane] = a[first + lane];
        t.SyncThreads(); for (int k = 0; k < 64 && {}; k++) sum += s[k]; t.SyncThreads();
    }}
    if (i < {}) o[i] = sum;"""
LOADED, USED = "first + lane < n", "first + k < n"
HALVE = ROWS + "if (i < (w + 1) / 2 && y < (h + 1) / 2) o[y * w + i] = a[Math.Min(2 * y + 1, {}) * w + {}];"
RIGHT = "Math.Min(2 * i + 1, w - 1)"
BOX = ROWS + "if (i < w && y < h) for (int r = y; r <= {}; r++) o[y * w + i] += a[r * w + i];"
INSIDE = ROWS + "if ({} && y > 0 && y < h - 1) o[y * w + i] = a[y * w + i - 1] * a[y * w + i + 1];"
WINDOW = "if (i < n) for (int k = 0; k < m; k++) {{ int j = i + k - m / 2; if ({}) o[i] += a[j]; }}"
TREE = """var s = t.AllocateShared<int>("s", 32); s[lane] = i < n ? a[i] : 0; t.SyncThreads();
    for (int d = 1; d < 32; d *= 2) {{ if (lane % (2 * d) == 0) s[{}] = s[lane] + s[lane + d]; t.SyncThreads(); }}
    if (lane == 0) o[t.blockIdx.x] = s[0];"""
APART = "keeps the threads apart"
LOOK_UP = "int k = 0; for (; k < b.Length; k++) if (b[k] == a[i]) break;"
COUNTED = "int[] keys, int n, int[] q, int[] o"
BISECT = """if (i >= q.Length) return; int lo = 0, hi = {};
    while (lo <= hi) {{ int mid = (lo + hi) / 2; if (keys[mid] < q[i]) lo = {}; else hi = mid - 1; }}
    o[i] = lo;"""
FIND = "if ({}) return; int k = 0; while (k < m && a[i + k] == b[k]) k++; if (k == m) t.atomicAdd(ref o[0], 1);"
RANK = "if (i < n) {{ int r = 0; for (int j = 0; j < n; j++) if (a[j] < a[i] || a[j] == a[i] && {}) r++; o[r] = i; }}"
SHRINK = ROWS + "int p = 2 * y * w + 2 * i; if (i < w / 2 && {}) o[y * (w / 2) + i] = a[p] + a[p + w + 1];"
HALO = """var s = t.AllocateShared<int>("s", 66); s[lane] = i < n ? a[i] : 0;
    if (lane < 2) s[lane + 64] = {} < n ? a[i + 64] : 0;
    t.SyncThreads(); if (i < n) o[i] = s[lane] + s[lane + 2];"""
TRANSPOSE = """var s = t.AllocateShared<float>("s", 8, 8); int row = t.threadIdx.y;
    int x = t.blockIdx.x * 8 + lane, y = t.blockIdx.y * 8 + row;
    if (x < w && y < h) s[row, lane] = a[y * w + x];
    t.SyncThreads(); x = t.blockIdx.y * 8 + lane; y = t.blockIdx.x * 8 + row;
    if ({}) o[y * h + x] = s[lane, row];"""
CROSSED = """int y = t.blockIdx.y * 8 + t.threadIdx.y, x = t.blockIdx.x * 8 + lane;
    int r = t.blockIdx.x * 8 + t.threadIdx.y;
    float v = {} < a.Length ? a[r] : 0; if (x < a.Length && y < a.Length) o[y, x] = v + a[y];"""
SPRING = "if (i < o.Length) {{ int p = ends[2 * i], q = ends[{}]; o[i] = x[p] - x[q]; }}"
COUNTDOWN = "if (i < n) for (int k = {}; k >= 0; k--) o[i] += a[i * {} + k];"
GAP = "if (i < n && a[i] > 0) {{ int k = 0; while (k < m && a[{}] < 0) k++; o[i] = k; }}"
DELAY = "if (i < n) for (int c = 0; c < m; c++) {{ int s = i + b[c]; if (s >= 0 && {}) o[i] += a[c * n + s]; }}"
PEAK = "if (i < n) {{ o[i] = a[i * m]; for (int k = 1; k < m; k++) o[i] = Math.Max(o[i], a[i * {} + k]); }}"
AHEAD = """int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y, h = a.GetLength(0), w = a.GetLength(1);
    if (i < h && y < w) for (int r = i; r < Math.Min(i + 3, h); r++)
        for (int c = y; c < Math.Min(y + 3, {}); c++) o[i, y] += a[r, c] * a[i, y];"""
BINS = "if (i < a.Length) {{ int k = a[i] & 3; if (k {} o.Length) t.atomicAdd(ref o[k], 1); }}"


@pytest.fixture
def search(translate_source):
    def run(parameters, body, **entries):
        translation = translate_source(SOURCE.format(parameters, body))
        search = Search(Interpreter(translation, translation.module.kernels[0]), Given(entries=entries), 0)
        return search, search.run()

    return run


def objection(search, inference):
    if inference.fault:
        return "failed" if inference.is_certain else inference.doubt or "no safe input"
    return inference.gap or "".join(slip.reason for slip in find_slips(search) if not slip.is_often_meant)


def pair(body, right, wrong):
    return body.format(right), body.format(wrong)


@pytest.mark.parametrize(
    ("parameters", "right", "wrong", "words"),
    [
        ("int[] keys, int[] q, int[] o", *pair(SEARCH, "lo < keys.Length && ", ""), "some data leads"),
        (LINES, *pair(MATCH, "i + b.Length", "i + 1"), "some data leads"),
        *(
            (
                "float[,] a, float[] xs, float[] ys, float[] o",
                *pair(SAMPLE, "x < w - 1 && y < h - 1", wrong),
                "some data",
            )
            for wrong in ("x < w && y < h - 1", "x < h - 1 && y < w - 1")
        ),
        (LINES, TILES.format(LOADED, USED, "n"), TILES.format(LOADED, "true", "n"), "smaller than a tile"),
        (LINES, TILES.format(LOADED, USED, "o.Length"), TILES.format("true", USED, "o.Length"), "the last tile"),
        (LINES, *pair("if (i < n / 2) a[i] = a[{}];", "n - 1 - i", "n - i"), "does not keep it within a"),
        (LINES, *pair("if (i < n) for (int k = 0; k <= {}; k++) o[i] += a[k];", "i", "i + 1"), "off by one"),
        (LINES, *pair("if (i < a.Length && i < n) o[i] = a[{}] + 1;", "b[i]", "b[i] + 1"), "adds one"),
        (LINES, *pair("int p = i ^ n; if (i < a.Length && p > i{}) a[i] = a[p];", " && p < a.Length", ""), "no safe"),
        (LINES, *pair("if ({}i % 8 < n) o[i] = 1;", "i < o.Length && ", ""), "nothing checks this index"),
        (LINES, *pair(TREE, "lane", "lane + 1"), "no thread ever read"),
        (PLANES, HALVE.format("h - 1", RIGHT), HALVE.format("h", RIGHT), "does not keep it within a"),
        (PLANES, *pair(BOX, "Math.Min(y + 2, h - 1)", "Math.Min(y + 2, h - 1) + 1"), "does not keep it within a"),
        (PLANES, *pair(INSIDE, "i > 0 && i < w - 1", "i < w - 1"), "the row before"),
        (PLANES, *pair(INSIDE, "i > 0 && i < w - 1", "i > 0 && i < w"), "the next row"),
        ("int[] a, int[] o, int n, int m", *pair(WINDOW, "j >= 0 && j < n", "j >= 0"), "not its end"),
        (COUNTED, BISECT.format("n - 1", "mid + 1"), BISECT.format("n", "mid + 1"), "no other array has that many"),
        (COUNTED, BISECT.format("n - 1", "mid + 1"), BISECT.format("n - 1", "mid"), "from ever meeting"),
        (LINES + ", int m", *pair(FIND, "i + m > n", "i >= n"), "no other array has that many"),
        ("int[] a, int n, int d", *pair("int j = i * 2 * d; if ({} < n) a[j] += a[j + d];", "j + d", "j"), "no other"),
        (PLANES, *pair(SHRINK, "y < h / 2", "y <= h / 2"), "no other array has that many"),
        (LINES, *pair("if (i < n) for (int j = i; {} < n && a[j + 1] == a[i]; j++) o[i]++;", "j + 1", "j"), "off by"),
        ("float[] a, int[] o, int n", *pair(RANK, "j < i", "j <= i"), "run from 1 to n"),
        (LINES, *pair("if (i < n) o[t.atomicAdd(ref b[0], 1){}] = a[i];", "", " - 1"), "counter starts at 0"),
        (LINES, *pair(HALO, "i + 64", "i"), "the last tile"),
        (PLANES, *pair(TRANSPOSE, "x < h && y < w", "x < w && y < h"), "failed"),
        ("float[] a, float[,] o", *pair(CROSSED, "r", "x"), "no guard keeps"),
        ("int[] ends, float[] x, float[] o", *pair(SPRING, "2 * i + 1", "2 * i"), "every result was 0.0"),
        (LINES, COUNTDOWN.format(15, 16), COUNTDOWN.format(16, 16), "past the end of a row"),
        (LINES + ", int m", COUNTDOWN.format("m - 1", "m"), COUNTDOWN.format("m", "m"), "past the end of a row"),
        (LINES + ", int m", *pair(GAP, "(i + k + 1) % n", "i + k + 1"), "keeps this scan"),
        (LINES + ", int m", *pair(DELAY, "s < n", "s <= n"), "does not keep it within a"),
        (LINES + ", int m", *pair(PEAK, "m", "n"), "the number of rows"),
        ("int[,] a, int[,] o", *pair(AHEAD, "w", "h"), "another axis of a"),
        (LINES, *pair(BINS, "<", "<="), "does not keep it within o"),
        (
            "Link[] links, int[] cost, int[] o, int n",
            *pair("if (i < n) o[i] = links[i].Cost >= 0 ? 1 : cost[links[{}].From];", "i", "i + 1"),
            "",
        ),
    ],
)
def test_a_bug_at_an_edge_is_found(search, parameters, right, wrong, words):
    assert objection(*search(parameters, right)) == ""
    found = objection(*search(parameters, wrong))
    assert found and words in found


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        (LINES, "if (i < n) for (int k = 0; k < a[i]; k++) o[i] += o.Length + b[b[a[i] + k]];"),
        (LINES, "if (i < n) { int k = 0; for (; k < b.Length; k++) o[i] += k; o[i] += a[i * b.Length + k - 1]; }"),
        (LINES, "if (i < n) for (int k = -7; k <= 7; k++) o[i] += a[Math.Min(Math.Abs(i + k), n - 1)];"),
        (LINES, "if (i < n) for (int k = a[i]; k < a[i + 1]; k++) o[k] *= 2;"),
        (LINES, "if (i < n && b[0] > 0) for (int k = 0; k < a.Length; k += 2) o[i] += a[k] == 1 ? a[k + 1] : 0;"),
        (LINES, "if (i < o.Length) { int k = 0; while (k < n && a[k + 1] <= i) k++; o[i] = i - a[k]; }"),
        (LINES, "if (i < n) { int k = t.atomicAdd(ref b[0], -1); if (k > 0) o[i] = a[k - 1]; }"),
        (LINES, "if (i < n) for (int k = 0; k < b.Length; k++) o[i] += a[i + k] * b[k];"),
        ("int[] a, int n", "if (i < n + 2) a[i] = 0;"),
        (LINES, "if (i < n) { int k = a[i] & 3; if (k > o.Length) return; if (k == o.Length) k--; b[i] = o[k]; }"),
        (LINES + ", int m", "if (i < n) for (int k = 0; k < m; k++) o[i] += a[i * n + k] * b[i * m + k];"),
        (PLANES, ROWS + "if (i < w && y < h / 2) { a[2 * y * w + i] = 1; a[(h + y) * w + i] = 2; }"),
        ("int[] a, int first, int n", "if (i < n) a[first + i] *= 2;"),
        ("int[] a, int w, int h, int pitch", ROWS + "if (i < w && y < h) a[y * pitch + i] *= 2;"),
        (PLANES, "if (i < w) o[i] = Math.Max(a[i] - 5000, 0);"),
        (PLANES, "if (i < a.Length) o[i % w * h + i / w] = a[i];"),
        (
            "int[] first, int[] count, Link[] links, int[] o",
            "if (i < o.Length) for (int k = 0; k < count[i]; k++) o[i] += first[links[first[i] + k].From];",
        ),
        (
            "float[] a, float[] o, int side",
            """int m = side - 2; if (i < m * m * m) o[i] = a[(i / m / m * side + i / m % m + 2) * side + i % m];""",
        ),
    ],
)
def test_an_edge_raises_no_false_alarm(search, parameters, body):
    assert objection(*search(parameters, body)) == ""


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("if (b[i] > 0) o[i] = a[i - 1];", "no safe input"),
        ("if (b[i] == 3) return; o[i] = a[i - 1];", "no safe input"),
        ("if (b[i] > 0 && a[i - 1] > 0) o[i] = 1;", "no safe input"),
        ("bool edge = false; if (b[i] == 3) edge = true; if (!edge) o[i] = a[i - 1];", "no safe input"),
        ("int Left(int[] c, int j) { return c[j - 1]; } if (b[i] > 0) o[i] = Left(a, i);", "no safe input"),
        ("int v = b[i]; if (v < 0) v = 0; o[i] = v - a[i - 1];", "failed"),
        ("o[i] = (b[i] > 0 ? 1 : 2) + a[i - 1];", "failed"),
    ],
)
def test_only_flags_that_may_mark_the_boundary_keep_a_kernel_from_failing(search, body, verdict):
    assert objection(*search(LINES, "if (i >= n) return; " + body)) == verdict


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("o[a[i]] += 1;", "no value twice in a"),
        ("{ o[a[i]] += 1; o[b[i]] -= 1; }", "no value twice in a and b"),
        ("for (int k = 0; k < a[i]; k++) o[a[i]] += k;", "no value twice in a"),
        ("for (int k = a[i]; k < b[i]; k++) o[k] *= 2;", APART),
        ("for (int k = 0; k < 3; k++) o[a[i] + k] *= 2;", APART),
        ("o[a[i] * w] += 1;", "no value twice in a"),
        ("o[i / w] += a[i];", "no safe input"),
        ("o[a[i] & 15] += 1;", "failed"),
        ("{ int k = 0; while (k < b.Length && b[k] < a[i]) k++; o[i + k] = a[i]; }", APART),
        ("{ int k = 0; while (k < b.Length && b[k] < a[i]) k++; o[i + k] += a[i]; }", APART),
        ("if (a[i] == w) o[0] = i;", APART),
        ("if (a[i] == w) o[0] += b[i];", APART),
        ("for (int k = 0; k < o.Length; k++) if (k >= a[i] && k < b[i]) o[k] += i;", APART),
        ("if (i > 0 && i < n - 1 && b[i] > 9) o[i] = o[i - 1] + o[i + 1];", APART),
        ("if (a[i] > i) { int x = o[i]; o[i] = o[a[i]]; o[a[i]] = x; }", APART),
        ("if (a[i] > 3) o[0]++;", "failed"),
        ("{ if (a[i] > 0) o[0] = i; else o[0] = -i; }", "failed"),
        ("{ if (a[i] > 0) o[0] = i; else o[i + 1] = -i; }", APART),
        ("{ int k = 0; if (a[i] > 0) o[k] = i; else { k = i + 1; o[k] = i; } }", APART),
        ("if (b[0] > 0) o[i] = o[(i + 1) % n];", "failed"),
        ("if (b[0] > i) o[0] = i;", APART),
        ("{ if (b[0] > 0) o[i] = 1; if (b[1] > 0) a[i] = o[(i + 1) % n]; }", APART),
        ("o[2 * i % n + 2 * i / n] = i;", "no safe input"),
        ("if (a[i] > o[0]) o[0] = a[i];", "failed"),
        ("o[0] = a[i] > 3 ? i : 0;", "failed"),
        ("{ " + LOOK_UP + " o[0] += k; }", "failed"),
        ("{ " + LOOK_UP + " bool found = k < b.Length; if (found) o[0] += i; }", APART),
        ("{ int s = i; for (int k = 0; k < 3; k++) { if (a[i] < k) continue; s++; } o[0] = s; }", "failed"),
        ("{ int s = i; switch (a[i]) { case 1: s++; break; } o[0] = s; }", "failed"),
        ("for (int k = 0; k < b.Length; k++) { if (b[k] != a[i]) continue; o[0] += i; }", APART),
        ("{ int k = 0; while (k < b.Length && b[k] < a[i]) k++; o[k] += 1; }", "failed"),
        ("for (int k = 0; k < a[i]; k++) o[k] += 1;", "failed"),
    ],
)
def test_a_race_fails_only_if_no_rule_for_the_tables_may_remove_it(search, body, ending):
    assert objection(*search(LINES + ", int w", "if (i < n) " + body)).endswith(ending)


@pytest.mark.parametrize(
    "step",
    [
        "for (int d = 1; d < 8; d++) { if (b[lane] == d) s[lane] += s[a[lane]]; t.SyncThreads(); }",
        "if (lane < 8) s[lane] = 2 * s[a[lane]]; t.SyncThreads();",
    ],
)
def test_a_shared_race_that_valid_tables_avoid_does_not_fail(search, step):
    body = f'var s = t.AllocateShared<int>("s", 64); s[lane] = o[i]; t.SyncThreads(); {step} o[i] = s[lane];'
    assert objection(*search(LINES, body)).endswith(APART)


@pytest.mark.parametrize("is_above", [True, False])
@pytest.mark.parametrize(
    ("use", "fails"), [("o[0] += Same(a[i], n);", True), ("if (Same(a[i], n) > 0) o[0]++;", False)]
)
def test_a_test_in_a_helper_excuses_only_a_race_that_it_decides(translate_source, is_above, use, fails):
    helper = "static int Same(int x, int y) { if (x != y) return 0; return 1; }"
    source = SOURCE.format(LINES, f"if (i < a.Length) {use}")
    source = source.replace("[Cudafy]", f"{helper} [Cudafy]") if is_above else f"{source[:-1]} {helper} }}"
    translation = translate_source(source)
    inference = Search(Interpreter(translation, translation.module.kernels[0]), Given(), 0).run()
    assert (inference.fault.code, inference.is_certain, inference.may_break_a_rule) == ("E0707", fails, not fails)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("if (a[k] == 0) k++; else if (a[k] == 1) k += 2;", "from ever meeting"),
        ("switch (a[k]) { case 0: k++; break; case 1: k += 2; break; }", "from ever meeting"),
        ("if (a[k] > 3) s = 1; k = (k + 1) / 2;", "failed"),
    ],
)
def test_a_loop_that_stalls_fails_only_if_no_data_steers_it(search, step, words):
    body = f"int k = 0, s = 0; while (k < n) {{ {step} }} if (i < n) o[i] = k + s;"
    assert objection(*search(LINES, body)).endswith(words)


def test_the_help_for_such_a_race_says_how_to_give_the_data(tmp_path):
    (path := tmp_path / "find.cs").write_text(SOURCE.format(LINES, "if (i < a.Length && a[i] == n) o[0] = i;"))
    (report,) = testing.verify(path, backend="cpu")
    race, _, verdict = report.diagnostics
    assert report.status == "not verified" and race.help.startswith("if your data") and "sorted" in verdict.help


def test_a_pass_on_one_input_gets_a_warning(tmp_path):
    body = "if (i < n && n == o.Length && t.blockDim.x == 96) o[i] = a[i];"
    (path := tmp_path / "rare.cs").write_text(SOURCE.format(LINES, body))
    (report,) = testing.verify(path, backend="cpu")
    assert (report.status, len(report.cases), report.diagnostics[-1].code) == ("verified", 1, "W0762")


def test_narrower_data_does_not_excuse_a_search_that_passes_the_step_limit(search, monkeypatch):
    monkeypatch.setenv("CS2CU_STEP_LIMIT", "40000")
    bodies = [BISECT.format("n - 1", low).replace("int mid", "o[i]++; int mid") for low in ("mid + 1", "mid")]
    assert [objection(*search(COUNTED, body)) for body in bodies] == ["", "no safe input"]


def test_a_window_beyond_the_guarded_length_gets_a_warning(search):
    found = search(LINES + ", int m", "if (i < n) for (int k = 0; k < m; k++) o[i] += a[i + k] * a[i];")
    assert objection(*found) == "" and "more elements in a" in str([*found[1].warnings.values()])


def test_a_table_of_distinct_values_may_grow(search):
    found, _ = search("int[] a, sbyte[] b, int[] o", "o[a[i]] = b[i];")
    distinct = Guess(0).with_data({"low": 0, "high": 3, "kind": "distinct"}, [Data("a"), Data("b")])
    arguments = found.layout(distinct).case().arguments(found.hints.dependence.kernel)
    assert len(set(arguments["a"])) == len(arguments["a"]) > 128 and arguments["b"].max() == 3


def test_the_neighbour_of_a_guarded_index_is_doubted_whatever_goes_into_that_index(search):
    body = "int j = 2 * i + (phase & 1); if ({} < n) o[j] = a[j + 1];"
    right, wrong = (objection(*search(LINES + ", int phase", each)) for each in pair(body, "j + 1", "j"))
    assert right == "" and "off by one" in wrong


def test_an_index_below_zero_is_shown_and_not_the_short_guess_before_it(search):
    body = "if (i < w / 2 && y < h / 2) { int p = 2 * y * w + 2 * i; o[y * w + i] = a[p] + a[p - 1]; }"
    assert search(PLANES, ROWS + body)[1].fault.diagnostics[0].span.text == "a[p - 1]"


def test_the_contents_of_a_shared_array_do_not_go_into_a_python_index(tmp_path):
    (path := tmp_path / "scan.py").write_text("""from numba import cuda, int32
@cuda.jit("void(int32[:])")
def scan(a):
    s = cuda.shared.array(64, int32)
    t, d = cuda.threadIdx.x, 1
    s[t] = a[t]
    cuda.syncthreads()
    while d < 64:
        if t >= d:
            s[t] += s[t - d]
        d *= 2
    a[t] = s[t]
""")
    assert [report.status for report in testing.verify(path, backend="cpu")] == ["failed"]


def test_python_code_lies_under_the_conditions_around_it_and_around_its_calls(tmp_path):
    (path := tmp_path / "merge.py").write_text("""from numba import cuda
@cuda.jit("void(int32[:], int32[:], int32[:])")
def merge(a, b, o):
    i, r = cuda.grid(1), 0
    if i < a.size:
        while r < b.size and b[r] < a[i]:
            r += 1
        o[i + r] = a[i]
@cuda.jit(device=True)
def following(a, j):
    return a[j + 1]
@cuda.jit("void(int32[:], int32[:], int32[:])")
def masked(a, inside, o):
    i = cuda.grid(1)
    if i < a.size and inside[i] > 0:
        o[i] = following(a, i)
""")
    assert [report.status for report in testing.verify(path, backend="cpu")] == ["not verified"] * 2


def test_the_step_of_a_filter_is_not_taken_for_the_side_of_the_block(search):
    body = """var s = t.AllocateShared<int>("s", 128); s[lane] = i < n ? a[i] : 0; {} int sum = 0;
        for (int j = 0; j < 8; j += 2) if (lane + j < t.blockDim.x) sum += s[lane + j];
        if (i < n) o[i] = sum;"""
    assert [objection(*search(LINES, each)) for each in pair(body, "t.SyncThreads();", "")] == ["", "failed"]


@pytest.mark.filterwarnings("error")
def test_wide_data_stays_within_its_type(search):
    body = "if (i < a.Length) o[i] = (Half)Math.Max((float)a[i] - 5000, 0);"
    assert objection(*search("Half[] a, Half[] o", body)) == ""


def test_a_guessed_limit_does_not_fail_a_kernel_on_an_array_that_is_given(search):
    body, longer = "if (i < n) o[i + 1] = a[i];", {"shape": [101], "fill": 0}
    assert objection(*search(LINES, body, o=longer)) == "no safe input"
    assert objection(*search(LINES, body, o=longer, n={"value": 100})) == ""
    assert objection(*search(LINES, body, o=longer, n={"value": 101})) == "failed"


def test_a_missing_barrier_beside_shared_atomics_fails(search):
    body = """var s = t.AllocateShared<int>("s", 256); s[lane] = 0; t.SyncThreads();
        if (i < a.Length) t.atomicAdd(ref s[a[i]], 1);
        t.atomicAdd(ref o[lane], s[lane]);"""
    assert objection(*search("byte[] a, int[] o", body)) == "failed"


def test_a_loop_over_a_tile_gives_the_side_of_the_block(search):
    body = """var s = t.AllocateShared<float>("s", 32, 32); int row = t.threadIdx.y;
        int x = t.blockIdx.x * 32 + lane, y = t.blockIdx.y * 32 + row;
        for (int j = 0; j < 32; j += 8) s[row + j, lane] = a[(y + j) * w + x];
        t.SyncThreads(); x = t.blockIdx.y * 32 + lane; y = t.blockIdx.x * 32 + row;
        for (int j = 0; j < 32; j += 8) o[(y + j) * h + x] = s[lane, row + j];"""
    _, inference = search(PLANES, body)
    assert (inference.fault, {outcome.case.block for outcome in inference.outcomes}) == (None, {(32, 8, 1)})


def test_a_position_that_is_tested_as_a_sum_gets_several_blocks_of_data(search):
    _, inference = search(LINES, "int first = t.blockIdx.x * 16; if (first + lane < n) o[first + lane] = 1;")
    assert 32 < inference.outcomes[0].case.args[3]["value"] < 48


def test_only_the_field_that_is_an_index_is_narrowed(search):
    body = "if (i < o.Length) o[i] = cost[links[i].From] + links[i].Cost;"
    found, inference = search("Link[] links, int[] cost, int[] o", body)
    links = [outcome.case.arguments(found.hints.dependence.kernel)["links"] for outcome in inference.outcomes]
    assert min(each["From"].min() for each in links) == 0 and min(each["Cost"].min() for each in links) < -(2**30)
