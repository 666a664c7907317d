import re

import numpy as np
import pytest

from translator.run.backends import assembler_bugs, nvrtc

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
    assert bool(nvrtc.compile_translation(at_risk, "CUBIN", 90).faster_ptx) == (
        nvrtc.version() < assembler_bugs.FIXED_IN
    )
    assert nvrtc.compile_translation(at_risk, "CUBIN", 80).faster_ptx is None


SHORTS = """
using Cudafy;
public class Shorts {
    [Cudafy] public static void Negate(GThread t, short[] values, long[,] results) {
        int i = t.threadIdx.x;
        short negated = (short)-values[i], magnitude = values[i] < 0 ? negated : values[i];
        results[i, 0] = negated;
        results[i, 1] = negated >> 3;
        results[i, 2] = magnitude;
    }
}"""


def test_negating_the_lowest_short_wraps(load_source, compiled_backend):
    results = np.zeros((2, 3), np.int64)
    load_source(SHORTS, compiled_backend).Negate[1, 2](np.int16([-32768, -16]), results)
    assert results.tolist() == [[-32768, -4096, -32768], [16, 2, 16]]


@pytest.mark.nvrtc
def test_no_short_is_negated_in_16_bits(translate_source):
    translation = translate_source(SHORTS)
    assert not re.search(r"(neg|abs)\.s16", nvrtc.compile_ptx(translation))
    is_mended = bool(nvrtc.compile_translation(translation, "CUBIN", 80).faster_ptx)
    assert is_mended == (nvrtc.version() < assembler_bugs.FIXED_IN)
