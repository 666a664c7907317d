from dataclasses import replace

import pytest

from translator.ir import nodes as ir
from translator.ir.types import INT32
from translator.passes import observer, prepare
from translator.support.errors import InternalError

CSHARP = """using Cudafy; class K { struct P { public float x, y; }
[Cudafy] static void Run(GThread t, P[] p) {
    int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
    if (i < p.Length) p[i].x = 1;
} }"""
PYTHON = "from numba import cuda\n@cuda.jit('void(int32[::1])')\ndef run(a):\n    cuda.syncthreads()\n    a[0] = 1\n"


@pytest.fixture
def seen(monkeypatch):
    passes = {}
    monkeypatch.setattr(observer, "observers", [*observer.observers, passes.__setitem__])
    return passes


def test_sees_each_pass_of_a_python_kernel(translate_source, seen):
    translate_source(PYTHON, "kernels.py")
    polishing = ["mark_index_arithmetic", "mark_proven", "narrow", "reuse_variables", "_use_updates"]
    assert list(seen) == [*polishing, "supply_storage", "fill_warp_masks", "allow_uneven_barriers"]


def test_sees_split_kernels_and_tuned_variants(translate_source, seen):
    translate_source(CSHARP, soa=["P"], optimize=True)
    assert [parameter.name for parameter in seen["split_structs"].kernels[0].parameters] == ["p_x", "p_y"]
    assert seen["tune"].variants


def test_the_suite_names_the_pass_that_breaks_the_ir(translate_source, monkeypatch):
    def return_a_value(functions):
        for function in functions:
            function.body = replace(function.body, statements=(ir.Return(ir.Literal(INT32, 1)),))

    monkeypatch.setattr(prepare, "mark_proven", return_a_value)
    with pytest.raises(InternalError) as caught:
        translate_source(CSHARP)
    assert "after mark_proven: a Return" in str(caught.value.__cause__)
