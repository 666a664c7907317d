"""Every tuned variant runs, on inputs that meet its conditions. The plans here are made by hand."""

import copy
import json
from dataclasses import replace

import pytest

from translator import pipeline, testing
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.walk import rewrite

SOURCE = """using Cudafy;
class K {
    [Cudafy] static void Sums(GThread t, int[,] m, int[] sums, int n, int depth) {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < n)
            for (int k = 0; k < depth; k++)
                sums[i] += i < 1000 || k < 512 ? m[i, k] : m[i, k] * 77;
    }
}"""
N, DEPTH = plan.Argument(2), plan.Argument(3)
PLANS = {
    "Sums_huge": [plan.Holds(plan.Apply(plan.TermOp.LESS_EQUAL, 10**9, N), is_threshold=True)],
    "Sums_packed": [*terms.multiple_of(N, 16), *terms.multiple_of(plan.ArrayExtent(0, 1), 4), plan.Aligned(0, 16)],
    "Sums_short": [*terms.equal(DEPTH, 3), *terms.equal(plan.BlockSize(0), 256), plan.Disjoint(0, 1)],
}


@pytest.fixture
def tuned_as(monkeypatch, source_file):
    """Gives the kernel a copy of itself for each plan. In the `faulty` one, 77 becomes 78."""

    def wrong(node):
        return replace(node, value=78) if isinstance(node, ir.Literal) and node.value == 77 else node

    def install(plans, faulty=None):
        def tune(module, *_, **__):
            (kernel,) = module.kernels
            module.variants[kernel] = []
            for name, conditions in plans.items():
                function = copy.copy(kernel)
                function.name, function.body = name, rewrite(kernel.body, wrong) if name == faulty else kernel.body
                module.variants[kernel].append(plan.Variant(function, tuple(conditions)))
            return [], []

        monkeypatch.setattr(pipeline, "plan_launches", tune)
        return source_file(SOURCE)

    return install


def test_each_variant_runs_whatever_its_place_in_the_plan(tuned_as, cs2cu):
    (kernel,) = json.loads(cs2cu("verify", tuned_as(PLANS), "--backend", "cpu", "--json").stdout)["kernels"]
    assert (kernel["status"], list(kernel["variants"])) == ("verified", ["Sums", *PLANS])
    assert all(kernel["variants"].values())


def test_a_fault_beyond_the_first_tile_and_strip_is_caught(tuned_as, compiled_backend):
    (report,) = testing.verify(tuned_as(PLANS, faulty="Sums_packed"), backend=compiled_backend)
    assert report.status == "failed"
    assert report.diagnostics[-1].message.endswith("in Sums_packed")


def test_a_variant_that_did_not_run_is_named(tuned_as):
    (report,) = testing.verify(tuned_as({"Sums_any": [], "Sums_never": terms.at_most(N, -5)}), backend="cpu")
    assert (report.status, report.variants["Sums_never"]) == ("verified", 0)
    assert "plain and 1 of 2 tuned" in str(report) and "the conditions: Sums_never" in str(report)
