"""Inference must find safe inputs for correct kernels, and must not find its way round a bug."""

from pathlib import Path

import pytest

import translator
from translator.interpreter.state import Settings
from translator.tools.verify.infer.guess import Given
from translator.tools.verify.infer.search import infer
from translator.tools.verify.runs import Interpreter

KERNEL = """using Cudafy; using Cudafy.Atomics;
class K {{
    [Cudafy] static void Run(GThread t, int[] a, int[] b, int n) {{
        int x = t.threadIdx.x, i = t.blockIdx.x * t.blockDim.x + x;
        {}
    }}
}}"""
SHARED = 'int[] s = t.AllocateShared<int>("s", 64); '
ROWS = "int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y; "
TILES = """int sum = 0;
    for (int k = 0; k < (n + 63) / 64; k++) {
        s[x] = k * 64 + x < n ? a[k * 64 + x] : 0; t.SyncThreads(); sum += s[63 - x];
    }
    if (i < b.Length) b[i] = sum;"""
COUNTDOWN = """for (int left = n; left > 0; left -= 64) {
        s[x] = x < left ? a[n - left + x] : 0; t.SyncThreads(); if (i < b.Length) b[i] += s[63 - x];
    }"""
HALO = """s[x] = i < n ? a[i] : 0; int left = x == 0 && i > 0 ? a[i - 1] : 0; t.SyncThreads();
    if (i < n) b[i] = s[x] - (x > 0 ? s[x - 1] : left);"""
TREE = """s[x] = x; int o = 1;
    for (int d = n >> 1; d > 0; d >>= 1) o *= 2;
    for (int d = 1; d < n; d *= 2) { o >>= 1; t.SyncThreads(); if (x == 0) b[t.blockIdx.x] += s[o - 1]; }"""


def inferred(translation, name):
    (kernel,) = [kernel for kernel in translation.module.kernels if kernel.name == name]
    return infer(Interpreter(translation, kernel, Settings(step_limit=60_000)), Given(), 0)


@pytest.fixture(scope="module")
def styles():
    return translator.translate(Path(__file__).with_name("kernels.cs"))


def sizes(case):
    return {entry["name"]: entry.get("shape", entry.get("value")) for entry in case.args}


def test_correct_kernels_need_no_assumptions(styles):
    for name in styles.kernels:
        inference = inferred(styles, name)
        assert (name, inference.fault, inference.warnings) == (name, None, {})
        assert len(inference.outcomes) >= 4


def test_sizes_follow_the_guards_and_are_ragged(styles):
    case = inferred(styles, "SizeParameter").outcomes[0].case
    found = sizes(case)
    assert found["x"] == found["y"] == [found["n"]]
    assert case.block[0] < found["n"] < case.grid[0] * case.block[0] and found["n"] % case.block[0]
    assert sizes(inferred(styles, "ConstantSize").outcomes[0].case) == {"a": [1000], "b": [1000]}
    found = sizes(inferred(styles, "Rgba").outcomes[0].case)
    assert (found["grey"], found["rgba"]) == (
        [found["width"] * found["height"]],
        [found["width"] * found["height"] * 4],
    )


def test_the_launch_follows_the_positions_and_shared_arrays(styles):
    for name, block in (("BlockOnly", (1, 1, 1)), ("Tiled", (16, 16, 1)), ("Reduce", (128, 1, 1))):
        assert {outcome.case.block for outcome in inferred(styles, name).outcomes} == {block}


def test_data_has_negative_and_high_bit_values(styles):
    kernel = next(kernel for kernel in styles.module.kernels if kernel.name == "ConstantSize")
    arrays = [outcome.case.arguments(kernel)["a"] for outcome in inferred(styles, "ConstantSize").outcomes]
    assert min(array.min() for array in arrays) < -(2**30) and max(array.max() for array in arrays) > 2**30


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("if (i <= a.Length) b[i] = a[i];", "E0701"),
        ("if (i <= b.Length) b[i] = a[i];", "E0701"),
        ("if (i > n) return; b[i] = a[i];", "E0701"),
        ("if (i <= 100) b[i] = a[i];", "E0701"),
        ("int v = a[i]; if (i < n) b[i] = v;", "E0701"),
        ("if (i < a.Length) b[i] = a[i + 1];", "E0701"),
        ("if (i < n) b[i] = a[i - 1];", "E0701"),
        ("if (i == 0) for (int k = 0; k <= n; k++) b[0] += a[k];", "E0701"),
        ("if (i == 0) b[0] = a[a.Length];", "E0701"),
        (SHARED + "s[i] = 1; b[i] = s[i];", "E0701"),
        ("b[i] = a[i];", "E0701"),
        (SHARED + "s[x] = a[i]; t.SyncThreads(); b[i] = s[0];", "E0701"),
        ("if (i < n) b[i] = a[i + 1] - a[i];", "E0701"),
        ("if (i < n) b[i] = a[n - i];", "E0701"),
        (ROWS + "if (i < n) b[y * n + i] = 1;", "E0701"),
        (ROWS + "if (i < n && y <= a.Length) b[y * n + i] = 1;", "E0701"),
        (ROWS + "if (i < n || y < a.Length) b[y * n + i] = 1;", "E0701"),
        (SHARED + "s[x] = 1; t.SyncThreads(); if (i < n) b[i] = s[i];", "E0701"),
        (SHARED + "if (x < 32) s[x] = 1; t.SyncThreads(); if (i < n) b[i] = s[x];", "E0705"),
        ("if (i < n) b[i] = n / i;", "E0703"),
        (SHARED + "if (i < n) s[x] = a[i]; t.SyncThreads(); if (i < n) b[i] = s[63 - x];", "E0705"),
        (SHARED + "if (i < n) { s[x] = a[i]; t.SyncThreads(); } if (i < n) b[i] = s[0];", "E0706"),
        ("if (i < n) { int v = a[i]; a[i] = v - b[0]; t.atomicMax(ref b[0], v); }", "E0707"),
        ("if (i < n) for (int k = 0; k < 3; k++) b[i] += a[i + k + 1];", "E0701"),
        ("if (i < n) for (int k = 0; k < 3; k++) if (i - k >= 0) b[i] += a[i - k + 1];", "E0701"),
        ("if (i > 0) b[i] = a[i];", "E0701"),
        ("int v = i < n ? a[i] : 0; b[i] = v;", "E0701"),
        ("for (int k = i * 4; k <= System.Math.Min(n, i * 4 + 3); k++) b[k] = a[k];", "E0701"),
        (SHARED + TILES, "E0707"),
        (SHARED + COUNTDOWN, "E0707"),
        (SHARED + "s[x] = a[i]; b[i] = s[63 - x];", "E0707"),
        ("if (i < n) b[0] += a[i];", "E0707"),
        ("if (i < a.Length) b[a[i]]++;", "E0707"),
        ("if (i + 1 < a.Length) a[i] = a[i + 1];", "E0707"),
        ("if (i + n < a.Length) a[i] = a[i + n] + 1; else if (i < a.Length) a[0] = i;", "E0707"),
        ("while (i < n) b[i] = a[i];", "E0708"),
        ("if (i < n) { int v = a[i]; while (v > 1) { if (v % 2 == 0) v /= 2; } b[i] = v; }", "E0708"),
    ],
)
def test_a_bug_is_not_searched_away(translate_source, body, code):
    assert inferred(translate_source(KERNEL.format(body)), "Run").fault.code == code


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("b[i] = a[i] * t.gridDim.x;", "nothing checks this index"),
        (SHARED + "s[x] = a[i]; t.SyncThreads(); b[i] = s[0] * n;", "nothing checks this index"),
        ("if (i < n) b[i] = a[i + 2] - a[i];", "though the guards suggest"),
        ("if (i < n) for (int k = a[i]; k < a[i + 1]; k++) b[i]++;", "though the guards suggest"),
        ("if (i < a.Length) b[i + n] = a[i];", "though the guards suggest"),
        (SHARED + HALO, "every block has data"),
        (SHARED + TREE, "n a power of two"),
        ("if (i < n) b[i] = 100 / a[i];", "a from 1 to 9; otherwise division by zero"),
        ("if (i < n) b[a[i]] = i;", "no value twice in a"),
        ("int[] four = new int[4]; if (i < n) b[i] = four[a[i]];", "a from 0 to 3"),
        ("if (i == 0) for (int k = 0; k < a.Length; k += 3) b[0] += a[k + 2];", "a multiple of 3 elements in a"),
    ],
)
def test_what_the_inputs_had_to_avoid_is_a_warning(translate_source, body, words):
    inference = inferred(translate_source(KERNEL.format(body)), "Run")
    assert inference.fault is None
    assert words in "\n".join(warning.message for warning in inference.warnings.values())


@pytest.mark.parametrize(
    "body",
    [
        "int p = i ^ 1; if (p > i && p < a.Length) a[i] = a[p];",
        "if (i == 0) b[0] = 1; int v = a[i % 7];",
        "int v = a[System.Math.Min(i, n)];",
        ROWS + "if (i < n && y < a.Length) { int o = (y * n + i) * 3; b[o] = b[o + 1] + b[o + 2]; }",
    ],
)
def test_other_ways_to_bound_an_index_are_no_missing_guard(translate_source, body):
    inference = inferred(translate_source(KERNEL.format(body)), "Run")
    assert (inference.fault, inference.warnings) == (None, {})


def test_a_line_that_needs_equal_values_is_reached(translate_source):
    body = "if (i + 3 > a.Length) return; for (int k = 0; k < 3; k++) if (a[i + k] != b[k]) return; b[3] = 9999;"
    outcomes = inferred(translate_source(KERNEL.format(body)), "Run").outcomes
    assert any(9999 in outcome.results["b"] for outcome in outcomes)


def test_a_fault_that_needs_spare_threads_is_said_to(translate_source):
    assert inferred(translate_source(KERNEL.format("if (i <= b.Length) b[i] = 1;")), "Run").is_ragged
    assert not inferred(translate_source(KERNEL.format("if (i < b.Length) b[i + 1] = 1;")), "Run").is_ragged


@pytest.mark.parametrize(
    ("work", "is_bug"), [("a[y, x] = 1;", True), ("if (x < y) { a[x, y] = a[y, x]; a[y, x] = 0; }", False)]
)
def test_a_square_array_is_chosen_only_for_a_kernel_that_needs_one(translate_source, work, is_bug):
    body = f"int y = t.threadIdx.y; if (x < a.GetLength(0) && y < a.GetLength(1)) {work}"
    source = KERNEL.format(body).replace("int[] a", "int[,] a").replace(", i = t.blockIdx.x * t.blockDim.x + x", "")
    assert inferred(translate_source(source), "Run").is_certain == is_bug
