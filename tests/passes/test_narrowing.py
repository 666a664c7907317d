"""Narrowing keeps the meaning at the edges of the ranges that it relies on."""

import numpy as np
import pytest

from tests.frontend.python.support import body_of, kernel_source
from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.types import INT64
from translator.ir.walk import walk
from translator.passes.narrowing import assume_small

LOWEST, HIGHEST = -(2**31), 2**31 - 1


@pytest.mark.parametrize(
    "expression",
    [
        "a + 1",
        "a - b",
        "a * b",
        "a // b",
        "a % b",
        "-(a + 0)",
        "abs(a + 0)",
        "a << 1",
        "(a & 0xFF) << 24",
        "(a & 0xFF) // (b & 7 | 1) - 300",
        "(a & 0xFFFFFFFF) >> 31",
        "(a & 0xFFFFFFFF) + (b & 1)",
        "(a & 0xFFFFFFFF) > b",
        "(a % 4 == 0) + 2 * (a % -4 == 0)",
        "min(a, 2**40) + max(b, -(2**40))",
        "a + 1 if a < b else b - 1",
    ],
)
def test_results_are_those_of_unbounded_integers(load_source, expression):
    pairs = [(a, b) for a in (LOWEST, -5, -1, 0, 255, HIGHEST) for b in (LOWEST, -1, 1, 6, HIGHEST)]
    source = kernel_source(f"i = cuda.grid(1)\na, b = x[i]\nout[i] = {expression}", None, "x, out")
    out = np.zeros(len(pairs), np.int64)
    load_source(source, "reference", "kernels.py").k[1, len(pairs)](np.array(pairs, np.int32), out)
    assert out.tolist() == [eval(expression, {"a": a, "b": b}) for a, b in pairs]


def test_a_counter_whose_last_step_may_pass_int32_keeps_64_bits(translate_source):
    source = kernel_source("for k in range(0, len(out), 4):\n    out[k] = 0")
    assert body_of(translate_source(source, "kernels.py").cuda)[0] == "for (long long k = 0; k < outLen0; k += 4)"


def test_a_parameter_is_narrowed_only_if_every_call_allows_it(translate_source):
    before = "@cuda.jit(device=True)\ndef get(a, i, j):\n    return a[i] + a[j]"
    cuda = translate_source(
        kernel_source("out[0] = get(out, 1, 2) + get(out, 3, -(2**40))", before=before), "k.py"
    ).cuda
    assert "int i, long long j)" in cuda
    assert "a[i] + a[wrap_index(j" in cuda


def test_a_small_launch_needs_no_64_bit_arithmetic(translate_source):
    body = """
        first = cuda.blockIdx.x
        width = cuda.blockDim.x
        for i in range(first * width + cuda.threadIdx.x, n, cuda.gridsize(1)):
            out[i] = scale
    """
    source = kernel_source(body, "float64[:], int64, int64", "out, n, scale")
    small, conditions = assume_small(translate_source(source, "kernels.py").module.kernels[0])
    assert not [node for node in walk(small.body) if isinstance(node, ir.Binary) and node.left.type is INT64]
    threads = plan.Apply(plan.TermOp.MULTIPLY, plan.GridSize(0), plan.BlockSize(0))
    bounds = {(condition.term.left, condition.term.right) for condition in conditions}
    assert bounds == {(threads, 2**30), (plan.Argument(1), 2**30), (0, plan.Argument(1))}


def test_nothing_is_assumed_where_nothing_is_gained(translate_source):
    kernel = translate_source(kernel_source("out[cuda.threadIdx.x] = 1"), "kernels.py").module.kernels[0]
    assert assume_small(kernel) == (kernel, ())


@pytest.mark.gpu
def test_a_launch_of_more_threads_than_int32_counts(load_source):
    source = kernel_source("i = cuda.grid(1)\nif i == n:\n    out[0] = i", "float64[:], int64", "out, n")
    out = np.zeros(1)
    load_source(source, "gpu", "kernels.py").k[2**22 + 1, 1024](out, 2**32 + 5)
    assert out[0] == 2**32 + 5
