"""Inference must find safe inputs for correct kernels, and must not find its way round a bug."""

from pathlib import Path

import pytest

import translator
from translator.run.reference.state import Settings
from translator.verify.infer.guess import Given
from translator.verify.infer.search import infer
from translator.verify.runs import Interpreter

KERNEL = """using Cudafy;
class K {{
    [Cudafy] static void Run(GThread t, int[] a, int[] b, int n) {{
        int x = t.threadIdx.x, i = t.blockIdx.x * t.blockDim.x + x;
        {}
    }}
}}"""
SHARED = 'int[] s = t.AllocateShared<int>("s", 64); '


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
        ("if (i < n) b[i] = n / i;", "E0703"),
        (SHARED + "if (i < n) s[x] = a[i]; t.SyncThreads(); if (i < n) b[i] = s[63 - x];", "E0705"),
        (SHARED + "if (i < n) { s[x] = a[i]; t.SyncThreads(); b[i] = s[0]; }", "E0706"),
        (SHARED + "s[x] = a[i]; b[i] = s[63 - x];", "E0707"),
        ("if (i < n) b[0] += a[i];", "E0707"),
        ("if (i < a.Length) b[a[i]]++;", "E0707"),
        ("if (i + 1 < a.Length) a[i] = a[i + 1];", "E0707"),
        ("if (i + n < a.Length) a[i] = a[i + n] + 1; else if (i < a.Length) a[0] = i;", "E0707"),
        ("while (i < n) b[i] = a[i];", "E0708"),
    ],
)
def test_a_bug_is_not_searched_away(translate_source, body, code):
    assert inferred(translate_source(KERNEL.format(body)), "Run").fault.code == code


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("b[i] = a[i];", "nothing checks this index"),
        ("if (i < n) b[i] = a[i + 1] - a[i];", "though the guards suggest"),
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
