"""A generic kernel becomes one kernel for each `[CudafyFor]`."""

import numpy as np
import pytest

import translator
from translator.run.backends.dotnet.backend import DotnetBackend
from translator.run.module import LoadedModule

SOURCE = """using System.Numerics; using Cudafy;
public interface IStep { float Of(float x); }
public struct Halve : IStep { public float Of(float x) => x / 2; }
public struct Negate : IStep { public float Of(float x) => -x; }
public static class K
{
    [Cudafy, CudafyFor(typeof(uint)), CudafyFor(typeof(int))]
    [CudafyFor(typeof(double))]
    public static void Third<T>(T[] a) where T : INumber<T> { a[0] = (a[0] - T.One) / T.CreateChecked(3); }

    [Cudafy, CudafyFor(typeof(Halve), typeof(byte)), CudafyFor(typeof(Negate), typeof(byte))]
    public static void Map<S, R>(float x, R[] o) where S : struct, IStep where R : INumber<R>
    {
        o[0] = R.CreateSaturating(default(S).Of(x));
    }
}"""


def check_results(module):
    for name, dtype, expected in (("uint", np.uint32, 0x55555555), ("int", np.int32, 0), ("double", float, -1 / 3)):
        values = np.zeros(1, dtype)
        module[f"Third_{name}"][1, 1](values)
        assert values[0] == expected
    for name, expected in (("Halve", 255), ("Negate", 0)):
        values = np.ones(1, np.uint8)
        module[f"Map_{name}_byte"][1, 1](np.float32(600), values)
        assert values[0] == expected


def test_each_list_of_types_is_a_kernel(load_source, backend):
    check_results(load_source(SOURCE, backend))


@pytest.mark.dotnet
def test_dotnet_runs_the_same_instances(source_file):
    path = source_file(SOURCE, "kernels.cs")
    translation = translator.translate(path)
    assert translation.kernels == ["Third_uint", "Third_int", "Third_double", "Map_Halve_byte", "Map_Negate_byte"]
    check_results(LoadedModule(translation, lambda translation: DotnetBackend(translation, [path])))


@pytest.mark.parametrize(
    ("marks", "words"),
    [
        ("Cudafy", "CudafyFor(typeof(float))"),
        ("Cudafy, CudafyFor(typeof(int), typeof(int))", "has 1 type parameter"),
        ("Cudafy, CudafyFor(int)", "expected"),
        ("Cudafy, CudafyFor", "has 1 type parameter"),
        ("Cudafy, CudafyFor(typeof(int[]))", "needs `T : struct`"),
        ("Cudafy, CudafyFor(typeof(int)), CudafyFor(typeof(System.Int32))", "twice"),
        ("Cudafy, CudafyFor(typeof(Missing))", "`Missing` is not available"),
    ],
)
def test_wrong_types_are_refused(translate_source, marks, words):
    with pytest.raises(translator.TranslationError) as refusal:
        translate_source(f"using Cudafy; class K {{ [{marks}] static void F<T>(T[] a) where T : struct {{ }} }}")
    assert words in str(refusal.value)
