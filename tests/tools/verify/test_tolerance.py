"""Results are judged as a GPU might give them: other last digits, another order of atomics."""

import numpy as np
import pytest

from translator.tools.verify.cases import parse_case
from translator.tools.verify.runs import Interpreter
from translator.tools.verify.tolerance import Tolerance

KERNEL = """using Cudafy;
using Cudafy.Atomics;
class K {{
    [Cudafy] static void Run(GThread t, float[] x, float[] y, int[] n) {{
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        {}
    }}
}}"""
CASE = parse_case(
    {
        "kernel": "Run",
        "grid": 4,
        "block": 32,
        "args": [
            {"name": "x", "shape": [128], "random": True},
            {"name": "y", "shape": [128], "fill": 0},
            {"name": "n", "shape": [128], "fill": 0},
        ],
    }
)


@pytest.fixture
def judge(translate_source):
    """Judges the reference's own results, with one array replaced by a function of them."""

    def run(body, rtol=None, **changes):
        translation = translate_source(KERNEL.format(body))
        interpreter = Interpreter(translation, translation.module.kernels[0])
        outcome = interpreter.run(CASE)
        changed = {
            name: change(**outcome.results).astype(outcome.results[name].dtype) for name, change in changes.items()
        }
        return Tolerance(interpreter, outcome, outcome.results, rtol).judge({**outcome.results, **changed})

    return run


def off_by(values, ulps):
    return values + np.spacing(values) * ulps


def test_exact_arithmetic_allows_nothing_unless_asked(judge):
    assert judge("y[i] = x[i] / 3;", y=lambda y, **_: off_by(y, 1)).mismatches
    assert not judge("y[i] = x[i] / 3;", rtol=1e-6, y=lambda y, **_: off_by(y, 1)).mismatches


def test_a_maths_function_allows_its_last_digits_only_where_it_is_used(judge):
    body = "y[i] = i < 64 ? GMath.Exp(x[i]) : x[i];"
    assert not judge(body, y=lambda y, **_: off_by(y, 4 * (np.arange(128) < 64))).mismatches
    assert judge(body, y=lambda y, **_: off_by(y, 1)).mismatches[0].index == (64,)
    assert judge(body, y=lambda y, **_: off_by(y, 100)).mismatches[0].index == (0,)


def test_cancellation_and_rounding_to_an_integer_are_followed(judge):
    body = "y[i] = GMath.Cos(x[i] / 100) - 1; n[i] = (int)GMath.Pow(2, i % 8);"
    assert not judge(body, y=lambda x, **_: off_by(np.cos(x / 100), 2) - 1, n=lambda n, **_: n - 1).mismatches
    assert judge(body, n=lambda n, **_: n + 1).mismatches


def test_a_difference_that_is_only_rounding_may_be_zero_or_not(judge):
    body = "float c = GMath.Cos(x[i]), s = GMath.Sin(x[i]); y[i] = c * 0.4f - s * 0.4f * c / s;"

    def with_other_digits(x, **_):
        c, s = off_by(np.cos(x), 1), np.sin(x)
        return c * np.float32(0.4) - s * np.float32(0.4) * c / s

    assert not judge(body, y=with_other_digits).mismatches
    assert judge(body, y=lambda y, **_: y + np.float32(1e-6)).mismatches


def test_an_atomic_float_sum_may_be_taken_in_any_order_but_loses_no_term(judge):
    body = "t.atomicAdd(ref y[0], x[i]);"
    for total in (lambda x: np.cumsum(np.sort(x))[-1], np.sum):
        assert not judge(body, y=lambda x, total=total, **_: np.r_[total(x), np.zeros(127)]).mismatches
    assert judge(body, y=lambda x, **_: np.r_[np.sum(x[1:]), np.zeros(127)]).mismatches


def test_an_array_filled_through_an_atomic_counter_is_compared_sorted(judge):
    body = "y[t.atomicAdd(ref n[0], 1)] = x[i];"
    judgement = judge(body, y=lambda x, **_: np.roll(x, 32))
    assert (judgement.mismatches, judgement.unordered) == ([], ["y[]"])
    assert judge(body, y=lambda x, **_: np.r_[x[1:], x[1]]).mismatches
    assert judge(body, n=lambda n, **_: n * 2).mismatches


def test_a_cell_that_the_last_atomic_decides_is_left_out_and_its_neighbours_are_not(judge):
    body = "t.atomicExch(ref n[0], i); t.atomicAdd(ref n[1], 1);"
    judgement = judge(body, n=lambda n, **_: np.r_[31, n[1:]])
    assert (judgement.mismatches, judgement.skipped["n[]"].sum()) == ([], 1)
    assert judge(body, n=lambda n, **_: np.r_[31, 127, n[2:]]).mismatches[0].index == (1,)
