import json
from dataclasses import replace

import numpy as np
import pytest

from translator import pipeline
from translator.ir.builtins import fast
from translator.run.backends import nvrtc

SOURCE = """
using System;
using Cudafy;
class Kernels
{
    const float Third = 1f / 3;

    static float Logistic(float x) => 1 / (1 + MathF.Exp(-x));

    [Cudafy]
    static void Maths(GThread t, float[] a, float[,] results, double[] wide)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x, column = 6;
        if (i >= a.Length)
            return;
        float x = a[i], size = MathF.Abs(x) + 0.5f;
        results[i, 0] = Logistic(x) * Third * (2f / 4);
        results[i, 1] = MathF.Sin(x) + MathF.Cos(x) + MathF.Tan(x / 16);
        results[i, 2] = MathF.Log(size) + MathF.Log2(size) + MathF.Log10(size);
        results[i, 3] = MathF.Pow(x, 3);
        results[i, 4] = MathF.Sqrt(size) + 1 / MathF.Sqrt(size);
        x /= size;
        results[i, 5] = x;
        results[i, 6] = 3;
        results[i, column++] /= size;
        results[i, column] = i / 2;
        wide[i] = Math.Exp(a[i]) / size;
    }
}
"""


def test_the_text_carries_it_only_when_asked(translate_source):
    plain, quick = (translate_source(SOURCE, fast_math=choice).cuda for choice in (False, True))
    assert [row.cuda for row in fast.ROWS if f"{row.cuda}(" in plain] == []
    assert [row.cuda for row in fast.ROWS if f"{row.cuda}(" not in quick] == []
    for text in ("rsqrtf(size)", "x = __fdividef(x, size);", "*= __fdividef(1.0f, size);", "/ size;", "i / 2"):
        assert text in quick


def test_results_are_close(load_source, backend):
    x = np.linspace(-9, 9, 64, dtype=np.float32)
    results, wide = np.zeros((64, 8), np.float32), np.zeros(64)
    load_source(SOURCE, backend, fast_math=True).Maths[2, 32](x, results, wide)
    size = np.abs(x) + np.float32(0.5)
    expected = [
        1 / (1 + np.exp(-x)) / 6,
        np.sin(x) + np.cos(x) + np.tan(x / 16),
        np.log(size) + np.log2(size) + np.log10(size),
        x**3,
        np.sqrt(size) + 1 / np.sqrt(size),
        x / size,
        3 / size,
        np.arange(64) // 2,
    ]
    np.testing.assert_allclose(results, np.transpose(expected), rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(wide, np.exp(x.astype(np.float64)) / size, rtol=1e-14)


@pytest.mark.nvrtc
def test_no_compiler_flag_is_needed(translate_source):
    ptx = nvrtc.compile_ptx(translate_source(SOURCE, fast_math=True))
    assert all(f"{name}.approx" in ptx for name in ("sin", "cos", "ex2", "lg2", "sqrt", "rsqrt", "div"))


def test_verify_allows_for_it(cs2cu, source_file, compiled_backend):
    result = cs2cu("verify", source_file(SOURCE), "--fast-math", "--backend", compiled_backend, "--json")
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["kernels"][0]["status"] == "verified"


@pytest.mark.parametrize(("flags", "exit_code"), [([], 1), (["--fast-math"], 0)])
def test_verify_allows_an_absolute_error_only_then(cs2cu, source_file, monkeypatch, flags, exit_code):
    """Near a zero of the sine, the hardware's error is far more than a few units in the last place."""
    body = "a[0] = System.MathF.Sin(a.Length * 0 + 3.14159f);"
    source = f"class K {{ [Cudafy.Cudafy] static void Sine(float[] a) {{ {body} }} }}"
    emit = pipeline.emit

    def with_error(*arguments, **options):
        emitted = emit(*arguments, **options)
        return replace(emitted, text=emitted.text.replace("3.14159f)", "3.14159f) + 3e-7f"))

    monkeypatch.setattr(pipeline, "emit", with_error)
    assert cs2cu("verify", source_file(source), "--backend", "cpu", *flags).exit_code == exit_code
