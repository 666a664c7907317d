"""`System.Half` as an argument, and beside a program's own type of that name. `half_suite.py` has its members."""

import numpy as np
import pytest

SOURCE = """
using System;
using Cudafy;

public struct Sample { public byte Tag; public Half Weight; }

public static class Kernels
{
    [Cudafy]
    public static void Scale(GThread thread, Half[] values, Sample[] samples, Half factor)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < values.Length)
            values[i] = values[i] * factor + samples[i].Weight;
    }
}
"""


def test_arguments(load_source, backend):
    values, samples = np.linspace(-3, 3, 50, dtype=np.float16), np.zeros(50, np.dtype("u1, f2", align=True))
    samples.dtype.names = "Tag", "Weight"
    samples["Weight"] = 0.3
    expected = values * np.float16(0.1) + np.float16(0.3)
    load_source(SOURCE, backend).Scale[2, 32](values, samples, 0.1)
    assert values.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("head", "value"),
    [
        ("using Mine; namespace Mine { public struct Half { public const float One = 7; } }", "Half.One"),
        ("namespace System { public struct Half { public const float One = 7; } }", "Half.One"),
        ("using static Mine; static class Mine { public static float Half(float x) => x / 2; }", "Half(14)"),
        ("using static Mine; static class Mine { public const float Half = 7; }", "Half"),
    ],
)
def test_a_program_keeps_its_own_half(load_source, head, value):
    source = f"using System; using Cudafy; {head} class K {{ [Cudafy] static void F(float[] a) {{ a[0] = {value}; }} }}"
    load_source(source, "reference").F[1, 1](a := np.zeros(1, np.float32))
    assert a[0] == 7
