"""Trees in shared memory, which a warp may keep in registers. Every variant is forced, and must give the plain bits."""

from functools import partial

import numpy as np
import pytest

from tests.tuning.forcing import Forced, PlannedReference, translate_forced
from translator.ir.validate import validate
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.tuning import Preferences

THREADS = 128
START = """float[] s = t.AllocateShared<float>("s", 128); long[] at = t.AllocateShared<long>("at", 128);
    int id = t.threadIdx.x, i = t.blockIdx.x * t.blockDim.x + id;
    s[id] = i < a.Length ? a[i] * a[i] : 0; at[id] = i; t.SyncThreads();"""
HALVING = "for (int d = t.blockDim.x / 2; d > 0; d >>= 1)"
DOUBLING = "for (int d = 1; d < 128; d *= 2)"
FIRST = "if (id == 0) o[i] = s[0] + at[id];"
LEAST = "{ s[id] = s[id + d]; at[id] = at[id + d]; }"
# It returns from inside a loop, and so stays a call.
PEER = """static float Peer(GThread t, float v)
    { for (int k = 0; k < 3; k++) if (k == 1) return Cudafy.WarpShuffleFunctions.WarpFuncs.ShuffleXor(t, v, 1);
      return 0; }"""

BY_SHUFFLES = [
    f"{HALVING} {{ if (id < d) s[id] += s[id + d]; t.SyncThreads(); }} {FIRST}",
    f"{DOUBLING} {{ if (id % (2 * d) == 0) s[id] = s[id + d] + s[id]; t.SyncThreads(); }} {FIRST}",
    f"{DOUBLING} {{ if ((id & 2 * d - 1) == 0 && s[id + d] < s[id]) {LEAST} t.SyncThreads(); }} o[i] = s[id] + at[id];",
    f"{HALVING} {{ int next = d + id; if (i + d < a.Length && d > id) s[id] -= s[next]; t.SyncThreads(); }} {FIRST}",
    f"""for (int j = id + t.blockIdx.x; j <= a.Length - 9; j += 128) s[id] += a[j]; t.SyncThreads();
        {HALVING} {{ if (id < d) s[id] += s[id + d]; t.SyncThreads(); }} {FIRST}""",
    f"{DOUBLING} {{ if (id % (2 * d) == 0) s[id] += s[id + d]; t.SyncThreads(); }} o[i] = Peer(t, s[id]);",
    " ".join(f"if (id < {d}) s[id] += s[id + {d}]; t.SyncThreads();" for d in (64, 32, 16, 8, 4, 2, 1)) + FIRST,
]
IN_SHARED_MEMORY = [
    f"{HALVING} {{ if (id < d) for (int k = 0; k < 2; k++) s[id] += s[id + d]; t.SyncThreads(); }} {FIRST}",
    f"{HALVING} {{ if (id < d) s[id] += s[id + d]; t.SyncThreads(); }} o[i] = s[0];",
    f"{HALVING} {{ if (id < d) s[id] += s[2 * d - 1 - id]; t.SyncThreads(); }} {FIRST}",
    f"{HALVING} {{ if (id >= d && id < 2 * d) s[id - d] += s[id]; t.SyncThreads(); }} {FIRST}",
    f"{HALVING} {{ if (id > 0 && id < d) s[id] += s[id + d]; t.SyncThreads(); }} o[i] = s[id];",
    f"{DOUBLING} {{ int k = 2 * d * id; if (k < 128) s[k] += s[k + d]; t.SyncThreads(); }} {FIRST}",
    f"for (int d = 48; d > 2; d /= 2) {{ if (id < d) s[id] += s[id + d]; t.SyncThreads(); }} {FIRST}",
    f"for (int d = a.Length % 64; d > 0; d /= 2) {{ if (id < d) s[id] += s[id + d]; t.SyncThreads(); }} {FIRST}",
]
BODIES = BY_SHUFFLES + IN_SHARED_MEMORY


def source_of(bodies):
    head = "[Cudafy] static void K{}(GThread t, float[] a, float[] o, int which)"
    kernels = [f"{head.format(number)} {{ {body} }}\n" for number, body in enumerate(bodies)]
    return f"using Cudafy; class K {{ {PEER} {''.join(kernels)} }}"


@pytest.fixture(scope="module")
def translation(source_file):
    source = source_of([f"{START} {body}" for body in BODIES])
    translation = translate_forced(source_file(source), lambda _: Preferences(), for_each_name=1)
    validate(translation.module)
    return translation


def check(forced, blocks):
    a = np.random.default_rng(1).standard_normal(blocks * THREADS - 29).astype("f4")
    for number, body in enumerate(BODIES):
        comments = ""
        for variant, wrong in forced.differences(f"K{number}", (blocks, THREADS), {"a": a, "o": np.zeros(1024, "f4")}):
            assert not wrong, f"{variant.name}\n{body}"
            comments += " ".join(variant.comment.split())
        assert "each warp" in comments, body
        assert ("the tree over s" in comments) == (body in BY_SHUFFLES), body


def test_a_square_block_becomes_a_warp(source_file):
    body = """float[] s = t.AllocateShared<float>("s", 256);
        int id = t.threadIdx.y * 16 + t.threadIdx.x, i = t.blockIdx.x;
        s[id] = a[(i * 16 + t.threadIdx.x) * t.blockDim.y + t.threadIdx.y]; t.SyncThreads();
        for (int d = 128; d > 0; d /= 2) { if (id < d) s[id] += s[id + d]; t.SyncThreads(); }
        if (id == 0) o[i] = s[0];"""
    source = source_of([body])
    forced = Forced(translate_forced(source_file(source), lambda _: Preferences(), for_each_name=1), PlannedReference)
    arguments = {"a": np.random.default_rng(2).standard_normal(512).astype("f4"), "o": np.zeros(2, "f4")}
    results = {variant.name: wrong for variant, wrong in forced.differences("K0", (2, (16, 16)), arguments)}
    assert results["K0_warps"] == []


def test_compiled_variants_equal_plain(translation, compiled_backend):
    check(
        Forced(
            translation, backend_factory("gpu") if compiled_backend == "gpu" else partial(CpuBackend, sanitize=True)
        ),
        7,
    )


def test_variants_have_no_race_or_bad_index(translation):
    check(Forced(translation, PlannedReference), 2)


def test_a_window_keeps_the_guard_that_makes_a_loop_end(source_file):
    body = """float[] s = t.AllocateShared<float>("s", 143); int id = t.threadIdx.x, first = t.blockIdx.x * 128;
        for (int j = id; j < 143; j += 128) s[j] = first + j < a.Length ? a[first + j] : 0; t.SyncThreads();
        if (first + id >= a.Length) return;
        float sum = 0; for (int k = 0; k < 16; k++) sum += s[id + k];
        for (int left = a.Length - first; left != 0; left >>= 1) sum /= 2;
        o[first + id] = sum;"""
    translation = translate_forced(source_file(source_of([body])), lambda _: Preferences(), for_each_name=1)
    arguments = {"a": np.random.default_rng(3).standard_normal(100).astype("f4"), "o": np.zeros(100, "f4")}
    differences = Forced(translation, PlannedReference).differences("K0", (2, 128), arguments)
    assert {variant.name: wrong for variant, wrong in differences}["K0_warps"] == []
