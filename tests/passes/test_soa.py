import numpy as np
import pytest

import translator
from translator.ir.validate import validate

SOURCE = """
using Cudafy;
public struct Pair { public short Low, High; }
public struct Body
{
    public float X;
    public double Speed;
    public Pair Tag;
    public int Next;
    public void Move(float time) { X += (float)Speed * time; Tag.Low++; }
    public float Twice => 2 * X;
}
public static class Bodies
{
    static float Sum(Body[] some, int count) => count == 0 ? 0 : some[count - 1].X + Sum(some, count - 1);
    static void Swap(ref Body a, ref Body b) { Body old = a; a = b; b = old; }

    [Cudafy]
    public static void Drift(GThread thread, Body[] bodies, float time)
    {
        int i = thread.get_global_id(0);
        if (i < bodies.Length)
            bodies[i].X += (float)bodies[i].Speed * time;
    }

    [Cudafy]
    public static void Mixed(GThread thread, Body[] first, Body[] second, Body[,] table, float[] sums)
    {
        Body own = first[0];
        own.Move(1);
        first[1].Move(2);
        Body[] from = sums.Length > 1 ? first : second, to = null;
        if (to == null)
            to = second;
        int k = 2;
        to[k++] = from[k++];
        Swap(ref first[k++], ref second[0]);
        Swap(ref own, ref table[1, 1]);
        first[first[5].Next] = own;
        ref Body kept = ref table[0, 1];
        kept.Tag.High = (short)k;
        foreach (Body body in from)
            sums[0] += body.Twice;
        Body[] local = new Body[2];
        local[1] = second[1] = first[2];
        sums[1] = Sum(first, 3) + Sum(local, 2) + table.GetLength(1);
    }
}
"""


@pytest.fixture(scope="module")
def modules(load_source, compiled_backend):
    return load_source(SOURCE, compiled_backend), load_source(SOURCE, compiled_backend, soa=["Body"])


def bodies(module, *shape, seed=0):
    array, numbers = np.zeros(shape, module.dtype("Body")), np.random.default_rng(seed)
    array["X"], array["Speed"], array["Next"] = numbers.integers(0, 50, shape), numbers.integers(0, 9, shape), 5
    array["Tag"]["Low"] = numbers.integers(0, 99, shape)
    return array


def test_the_kernel_takes_one_array_for_each_field(translate_source):
    translation = translate_source(SOURCE, soa=["Body"], optimize=True)
    validate(translation.module)
    assert "void Drift(float* bodies_X, int bodies_XLen0, const double* bodies_Speed" in translation.cuda
    assert "Drift_packed" in translation.cuda


@pytest.mark.parametrize("is_same", [False, True])
def test_results_equal_those_on_whole_structs(modules, is_same):
    results = []
    for module in modules:
        first = bodies(module, 6)
        arguments = [first, first if is_same else bodies(module, 6, seed=1), bodies(module, 2, 3), np.zeros(2, "f4")]
        module.Mixed[1, 1](*arguments)
        results.append([array.tolist() for array in arguments])
    assert results[0] == results[1]


def test_takes_strided_views_and_dicts_of_fields(modules):
    module = modules[1]
    whole = bodies(module, 20_000)
    expected = whole["X"] + whole["Speed"].astype("f4") * 2
    parts = {name: whole[name].copy() for name in whole.dtype.names}
    module.Drift[79, 256](parts, 2)
    module.Drift[40, 256](whole[::2], 2)
    assert np.array_equal(parts["X"], expected)
    assert np.array_equal(whole["X"][::2], expected[::2])


@pytest.mark.gpu
def test_converts_on_the_device(load_source):
    import cupy

    module = load_source(SOURCE, "gpu", soa=["Body"])
    whole = bodies(module, 1000)
    raw = cupy.asarray(whole.view(np.uint8))
    module.Drift[4, 256](cupy.ndarray(whole.shape, whole.dtype, raw.data), 2)
    assert np.array_equal(raw.get().view(whole.dtype)["X"], whole["X"] + whole["Speed"].astype("f4") * 2)


def test_refuses_arguments_that_cannot_be_split(modules):
    module = modules[1]
    whole, table, sums = bodies(module, 8), bodies(module, 2, 3), np.zeros(2, "f4")
    with pytest.raises(translator.ArgumentError, match="'first' and 'second' overlap in part"):
        module.Mixed[1, 1](whole[:6], whole[2:], table, sums)
    with pytest.raises(translator.ArgumentError, match="one shape"):
        module.Drift[1, 8]({name: whole[name][: 8 - (name == "X")].copy() for name in whole.dtype.names}, 1)
    with pytest.raises(translator.ArgumentError, match="'bodies' must be an array of"):
        module.Drift[1, 8](sums, 1)


@pytest.mark.parametrize(
    ("struct", "body", "code"),
    [
        ("Nobody", "", "E0511"),
        ("Body", "Body[] mine = new Body[1]; if (b.Length > 1) mine = b; mine[0].X = 1;", "E0510"),
        ("Body", "unsafe { fixed (Body* p = b) p->X = 1; }", "E0510"),
    ],
)
def test_refuses_what_needs_whole_structs(translate_source, struct, body, code):
    source = (
        f"using Cudafy; struct Body {{ public float X; }} class K {{ [Cudafy] static void Run(Body[] b) {{ {body} }} }}"
    )
    with pytest.raises(translator.TranslationError) as caught:
        translate_source(source, soa=[struct])
    assert [diagnostic.code for diagnostic in caught.value.diagnostics] == [code]


def test_a_helpers_shared_array_is_never_doubled(translate_source):
    source = """using Cudafy; class K { [Cudafy] struct P { public int X; }
    static int Keep(GThread t, P[] p) { var kept = t.AllocateShared<int>("kept", 1); return kept[0] += p[0].X; }
    [Cudafy] static void F(GThread t, P[] p, int[] o) { Keep(t, p); o[0] = Keep(t, SECOND); } }"""
    assert translate_source(source.replace("SECOND", "p"), soa="P").cuda.count("__shared__") == 1
    with pytest.raises(translator.TranslationError, match="both split and whole structs"):
        translate_source(source.replace("SECOND", "new P[1]"), soa="P")
