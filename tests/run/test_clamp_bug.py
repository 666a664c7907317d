import numpy as np
import pytest

from translator.run import clamp_bug, nvrtc

SOURCE = """
using System;
using Cudafy;
public class Levels {
    [Cudafy] public static void Saturate(GThread t, int[] levels, int[] isFull, int top) {
        int level = Math.Max(Math.Min(levels[t.threadIdx.x], top), 0);
        levels[t.threadIdx.x] = level;
        isFull[t.threadIdx.x] = level == top ? 7 : 3;
    }
}"""


def test_a_clamped_value_compares_rightly(load_source, compiled_backend):
    levels, is_full = np.int32([-5, 0, 36, 100, 120]), np.zeros(5, np.int32)
    load_source(SOURCE, compiled_backend).Saturate[1, 5](levels, is_full, 100)
    assert (levels.tolist(), is_full.tolist()) == ([0, 0, 36, 100, 100], [3, 3, 3, 7, 7])


@pytest.mark.nvrtc
def test_only_a_clamp_that_is_tested_for_equality_is_mended(translate_source):
    at_risk, safe = translate_source(SOURCE), translate_source(SOURCE.replace("level == top", "top > 5"))
    assert "max.s32" not in nvrtc.compile_ptx(at_risk)
    assert "max.s32" in nvrtc.compile_ptx(safe)
    assert bool(nvrtc.compile_translation(at_risk, "CUBIN", 90).faster_ptx) == (nvrtc.version() < clamp_bug.FIXED_IN)
    assert nvrtc.compile_translation(at_risk, "CUBIN", 80).faster_ptx is None
