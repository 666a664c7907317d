"""Atomics on 64-bit integers and on floats, which CUDAfy lacked."""

import numpy as np
import pytest

import translator
from translator.run.module import LoadedModule

SOURCE = """
using System.Threading; using Cudafy; using Cudafy.Atomics;
public class Kernels
{
    [Cudafy] public static void Add(GThread t, long[] signed, ulong[] unsigned, double[] real)
    {
        t.atomicAdd(ref signed[0], -(1L << 40));
        t.atomicAdd(ref unsigned[0], 1UL << 40);
        t.atomicAdd(ref real[0], 0.5);
    }

    [Cudafy] public static void Loop(GThread t, float[] single, double[] real)
    {
        float seen;
        do seen = single[0]; while (Interlocked.CompareExchange(ref single[0], seen + 1, seen) != seen);
        double expected, old = real[0];
        do { expected = old; old = Interlocked.CompareExchange(ref real[0], old + 2, old); } while (old != expected);
    }

    [Cudafy] public static void Bits(float[] single, double[] real)
    {
        Interlocked.CompareExchange(ref single[0], 1, 0f);
        Interlocked.CompareExchange(ref single[1], 1, single[1]);
        Interlocked.CompareExchange(ref real[0], 1, 0.0);
        Interlocked.CompareExchange(ref real[1], 1, real[1]);
        real[3] = Interlocked.Exchange(ref real[2], 7);
    }
}
"""


@pytest.fixture(
    scope="module",
    params=["reference", "cpu", *[pytest.param(name, marks=getattr(pytest.mark, name)) for name in ("gpu", "dotnet")]],
)
def module(request, source_file):
    path = source_file(SOURCE)
    if request.param != "dotnet":
        return translator.load(path, backend=request.param)
    from translator.run.backends.dotnet.backend import DotnetBackend

    return LoadedModule(translator.translate(path), lambda translation: DotnetBackend(translation, [path]))


def test_add(module):
    signed, unsigned, real = np.zeros(1, np.int64), np.zeros(1, np.uint64), np.zeros(1)
    module["Add"][3, 40](signed, unsigned, real)
    assert (signed[0], unsigned[0], real[0]) == (-120 << 40, 120 << 40, 60)


def test_compare_exchange_loops(module):
    single, real = np.zeros(1, np.float32), np.zeros(1)
    module["Loop"][2, 8](single, real)
    assert (single[0], real[0]) == (16, 32)


def test_compare_exchange_compares_bits(module):
    single, real = np.array([-0.0, np.nan], np.float32), np.array([-0.0, np.nan, 3, 0])
    module["Bits"][1, 1](single, real)
    assert (single.tolist(), real.tolist()) == ([0, 1], [0, 1, 7, 3])
