import numpy as np
import pytest

import translator

SOURCE = """
using Cudafy; using Cudafy.Rand;
unsafe class Kernels
{
    [Cudafy]
    static void Seed(GThread thread, RandStateXORWOW[] states)
    {
        int i = thread.get_global_id(0);
        thread.curand_init(1234, (ulong)i, 0, ref states[i]);
    }

    [Cudafy]
    static void Draw(GThread thread, RandStateXORWOW[] states, double[,] draws, uint[,] bits)
    {
        int i = thread.get_global_id(0);
        RandStateXORWOW state = states[i], ahead = state, next = states[0];
        thread.curand(ref state);
        thread.skipahead(1, ref ahead);
        thread.skipahead_sequence((ulong)i, ref next);
        thread.curand(ref next);
        bits[i, 0] = thread.curand(ref state);
        bits[i, 1] = thread.curand(ref ahead);
        bits[i, 2] = thread.curand(ref next);
        draws[i, 0] = thread.curand_uniform(ref state);
        draws[i, 1] = thread.curand_uniform_double(ref state);
        draws[i, 2] = thread.curand_normal(ref state);
        draws[i, 3] = thread.curand_normal_double(ref state);
        draws[i, 4] = System.Math.Log(thread.curand_log_normal(ref state, 3, 2));
        draws[i, 5] = System.Math.Log(thread.curand_log_normal_double(ref state, 3, 2));
    }

    [Cudafy]
    static void Sobol(GThread thread, RandStateSobol32[] states, double[,] points)
    {
        int i = thread.threadIdx.x;
        var narrow = new RandDirectionVectors32();
        var wide = new RandDirectionVectors64();
        for (int k = 0; k < 32; k++)
            narrow.direction_vectors[k] = 0x80000000 >> k;
        for (int k = 0; k < 64; k++)
            wide.direction_vectors[k] = 0x8000000000000000 >> k;
        var a = new RandStateSobol32();
        var b = new RandStateScrambledSobol32();
        var c = new RandStateSobol64();
        var d = new RandStateScrambledSobol64();
        thread.curand_init(narrow, (uint)i, ref a);
        thread.curand_init(narrow, 0, 0, ref b);
        thread.skipahead((uint)i, ref b);
        thread.curand_init(wide, (ulong)i, ref c);
        thread.curand_init(wide, 0, (ulong)i, ref d);
        points[i, 0] = thread.curand_uniform(ref a);
        points[i, 1] = thread.curand(ref b) / 4294967296.0;
        points[i, 2] = thread.curand_uniform_double(ref c);
        points[i, 3] = thread.curand_uniform(ref d);
        if (i == 0)
        {
            thread.curand_init(narrow, 2, ref states[0]);
            points[0, 0] += thread.curand(states) - 0xC0000000;
        }
    }
}
"""


@pytest.fixture(scope="module")
def module(load_source):
    return load_source(SOURCE, "gpu")


@pytest.mark.gpu
def test_xorwow_has_its_distributions_and_skips_ahead(module):
    count = 1 << 14
    states, draws = np.zeros(count, module.dtype("RandStateXORWOW")), np.zeros((count, 6))
    bits = np.zeros((count, 3), np.uint32)
    module["Seed"][count // 128, 128](states)
    module["Draw"][count // 128, 128](states, draws, bits)
    assert (bits == bits[:, :1]).all()
    assert len(np.unique(bits)) > count - 5
    np.testing.assert_allclose(draws.mean(axis=0), [0.5, 0.5, 0, 0, 3, 3], atol=0.06)
    np.testing.assert_allclose(draws.std(axis=0), [12**-0.5, 12**-0.5, 1, 1, 2, 2], rtol=0.03)


@pytest.mark.gpu
def test_each_sobol_state_gives_van_der_corputs_sequence(module):
    points = np.zeros((8, 4))
    module["Sobol"][1, 8](np.zeros(1, module.dtype("RandStateSobol32")), points)
    np.testing.assert_allclose(points.T, [np.array([0, 4, 6, 2, 3, 7, 5, 1]) / 8] * 4, atol=1e-6)


@pytest.mark.parametrize("name", ["cpu", "reference"])
def test_other_back_ends_refuse_it_by_name(load_source, name):
    with pytest.raises((translator.RunError, translator.TranslationError), match=r"(?i)curand"):
        module = load_source(SOURCE, name)
        module["Seed"][1, 1](np.zeros(1, module.dtype("RandStateXORWOW")))
