"""Variants that only change how memory is reached. Each is forced, and must give the plain kernel's bits."""

from functools import partial

import numpy as np
import pytest

from tests.tuning.forcing import Forced, kind_of, translate_forced
from translator.ir.validate import validate
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.tuning import Preferences

SOURCE = """using Cudafy; using Cudafy.Atomics;
[Cudafy] public struct Five { public float A, B, C, D, E; }
class K
{
    [Cudafy] static void Update(GThread t, Five[] p, Five[] q, int n, int which)
    {
        int i = t.get_global_id(0);
        if (i >= n) return;
        p[i].A += q[i].A + q[i].B + q[i].E;
        if (p[i].B > 0) p[i].C = p[i].E;
    }
    [Cudafy] static void Fill(GThread t, Five[] p, Five[] q, int n, int which)
    {
        int i = t.get_global_id(0);
        if (i < n) p[i] = new Five { A = q[n - 1 - i].C, E = i };
    }
    [Cudafy] static void Count(GThread t, int[] keys, int[,] counts, int which)
    {
        int i = t.get_global_id(0);
        if (i < keys.Length) t.atomicAdd(ref counts[keys[i] & 1, keys[i] >> 1], i);
    }
}"""


@pytest.fixture
def forced(source_file, compiled_backend):
    translation = translate_forced(source_file(SOURCE), lambda _: Preferences(), for_each_name=1)
    validate(translation.module)
    return Forced(
        translation, backend_factory("gpu") if compiled_backend == "gpu" else partial(CpuBackend, sanitize=True)
    )


def wrong_by_kind(forced, name, arguments):
    return {kind_of(variant): wrong for variant, wrong in forced.differences(name, (5, 64), arguments)}


def test_structs_and_long_tables_go_through_shared_memory(forced):
    numbers = np.random.default_rng(1)
    p, q = (numbers.standard_normal(5 * 310).astype("f4").view(forced.module.dtype("Five")) for _ in range(2))
    for name in ("Update", "Fill"):
        wrong = wrong_by_kind(forced, name, {"p": p, "q": q, "n": 300})
        assert "copied" in wrong and not any(wrong.values()), name

    keys = numbers.integers(0, 20_000, 300, dtype="i4")
    wrong = wrong_by_kind(forced, "Count", {"keys": keys, "counts": np.ones((2, 10_000), "i4")})
    assert "tiled_long" in wrong and not any(wrong.values())
