"""The stand-in for CUDAfy's device side, against values worked out here and against the interpreter."""

import re
from importlib.resources import files

import numpy as np
import pytest

import translator
from translator.interpreter.faults import KernelFault
from translator.support.errors import BackendError

pytestmark = pytest.mark.dotnet

LIBRARY = files("translator.frontend.csharp") / "library"
SIMD = re.findall(
    r"uint (v\w+)\(this GThread thread, uint \w+(, uint)?",
    (LIBRARY / "Cudafy.SIMDFunctions.SIMDFuncs.cs").read_text("utf-8"),
)
INTRINSICS = [
    *(f"t.{name}(a[i]{', b[i]' if second else ''})" for name, second in SIMD),
    *(f"t.{name}((int)a[i], (int)b[i])" for name in ("mul24", "mulhi")),
    *(f"t.{name}(a[i], b[i])" for name in ("umul24", "umulhi")),
    "t.popcount(a[i]) + 100 * t.clz((int)b[i])",
    "t.popcountll(wide) + 100 * t.clzll((long)wide >> 9)",
    "t.mul64hi((long)wide, -(long)wide)",
    "t.umul64hi(wide, ~wide)",
    *(f"t.Shuffle{kind}((int)a[i], 5, {width})" for kind in ("", "Up", "Down", "Xor") for width in (4, 8, 32)),
    "t.ShuffleDown((float)(a[i] % 99), 1)",
    "t.Ballot(a[i] > b[i])",
    "(t.Any(i == 7) ? 1 : 0) + (t.All(i != 40) ? 2 : 0)",
    "t.SyncThreadsCount(a[i] > b[i])",
    "t.get_global_id(0) + 1000 * t.get_global_size(0) + t.get_num_groups(1) * t.warpSize",
]
ATOMICS = ["Add", "Sub", "Min", "Max", "And", "Or", "Xor", "Exch", "Inc", "Dec"]
STORES = "\n".join(f"o[i, {number}] = (long)({call});" for number, call in enumerate(INTRINSICS))
UPDATES = "\n".join(f"old[i, {n}] = t.atomic{name}(ref cells[i, {n}], b[i]);" for n, name in enumerate(ATOMICS))

SOURCE = f"""
using System; using Cudafy; using Cudafy.Atomics; using Cudafy.IntegerIntrinsics; using Cudafy.SIMDFunctions;
using Cudafy.Types; using Cudafy.WarpShuffleFunctions;
class K
{{
    [Cudafy] static void Intrinsics(GThread t, uint[] a, uint[] b, long[,] o, uint[,] cells, uint[,] old)
    {{
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        ulong wide = (ulong)a[i] << 32 | b[i];
        {STORES}
        {UPDATES}
    }}

    [Cudafy] static void Diverge(GThread t, int[] o)
    {{
        int inner = 0;
        if (t.threadIdx.x % 4 == 1)
            inner = t.Ballot(true);
        if (t.threadIdx.x >= 16)
            return;
        o[t.threadIdx.x] = inner ^ t.Ballot(true);
    }}

    [Cudafy] static void Reverse(GThread t, int[,] rows)
    {{
        int[] first = t.AllocateShared<int>("same", 1024);
        int[] second = t.AllocateShared<int>("same", 1024);
        int i = t.threadIdx.x + 32 * t.threadIdx.y;
        first[i] = rows[t.blockIdx.z, i];
        second[i] = 1;
        t.SyncThreads();
        rows[t.blockIdx.z, i] = first[1023 - i] + second[i];
    }}

    [Cudafy] static void Quotient(ComplexD[] z, double[] size)
    {{
        z[0] = ComplexD.Divide(ComplexD.Multiply(z[0], ComplexD.Conj(z[1])), ComplexD.Subtract(z[2], z[1]));
        size[0] = ComplexD.Abs(z[2]);
    }}

    [Cudafy] static void FailLate(GThread t, int[] o)
    {{
        t.SyncThreads();
        o[t.threadIdx.x] = 12 / (t.threadIdx.x - 3 * t.blockIdx.x + 1);
        t.SyncThreads();
    }}

    [Cudafy] static void Speak(GThread t) {{ Console.WriteLine("thread {{0}}", t.threadIdx.x); }}

    [Cudafy] static void Paste(int[] o) {{ GThread.InsertCode("{{0}}[0] = 1;", o); }}
}}
"""


@pytest.fixture(scope="module")
def path(source_file):
    return source_file(SOURCE)


@pytest.fixture(scope="module")
def module(on_dotnet, path):
    return on_dotnet(path)


def test_intrinsics_agree_with_the_interpreter(module, path):
    random = np.random.default_rng(1)
    edges = np.array([0, 1, 0x7F, 0x80, 0xFF], np.uint8)
    a, b = (
        np.concatenate([random.choice(edges, 256), random.integers(0, 256, 256, np.uint8)]).view(np.uint32)
        for _ in "ab"
    )
    results = []
    for each in (module, translator.load(path, backend="reference", kernels="Intrinsics")):
        o, cells = np.zeros((128, len(INTRINSICS)), np.int64), np.repeat(a[:, None], len(ATOMICS), 1)
        old = np.zeros_like(cells)
        each.Intrinsics[2, 64](a, b, o, cells, old)
        results.append(dict(zip(INTRINSICS + ATOMICS, np.hstack([o, cells]).T.tolist(), strict=True)))
        assert (old == a[:, None]).all()
    assert len(SIMD) == 82
    assert [name for name in results[0] if results[0][name] != results[1][name]] == []


def test_a_vote_counts_only_the_lanes_that_reach_it(module):
    o = np.zeros(16, np.int32)
    module.Diverge[1, 32](o)
    assert o.tolist() == [0xFFFF ^ (0x22222222 if lane % 4 == 1 else 0) for lane in range(16)]


def test_shared_arrays_of_one_name_are_apart_in_the_largest_block(module):
    rows = np.arange(2048, dtype=np.int32).reshape(2, 1024)
    expected = rows[:, ::-1] + 1
    module.Reverse[(1, 1, 2), (32, 32)](rows)
    assert (rows == expected).all()


def test_complex_arithmetic_does_not_overflow_on_the_way(module):
    z, size = np.array([1 + 2j, 3 - 1j, 3e200 + 4e200j]), np.zeros(1)
    expected = z[0] * z[1].conjugate() / (z[2] - z[1])
    module.Quotient[1, 1](z, size)
    assert z[0] == pytest.approx(expected, rel=1e-14, abs=0)
    assert size[0] == pytest.approx(5e200)


def test_an_exception_between_barriers_names_its_line_and_thread(module):
    o = np.zeros(8, np.int32)
    with pytest.raises(
        KernelFault, match=r"DivideByZeroException in thread \(2, 0, 0\) of block \(1, 0, 0\)"
    ) as caught:
        module.FailLate[2, 8](o)
    assert caught.value.diagnostics[0].span.text.startswith("o[t.threadIdx.x] = 12 /")
    module.FailLate[1, 4](o)
    assert o[:4].tolist() == [12, 6, 4, 3]


def test_printing_reaches_standard_output(module, capsys):
    module.Speak[1, 2]()
    assert capsys.readouterr().out == "thread 0\nthread 1\n"


def test_inserted_cuda_is_refused_by_name(module):
    with pytest.raises(BackendError, match="InsertCode holds CUDA"):
        module.Paste[1, 1](np.zeros(1, np.int32))


RANDOM = """
using Cudafy; using Cudafy.Rand;
class K
{
    [Cudafy] static void Draw(GThread t, ulong offset, uint[,] words, double[,] reals)
    {
        var state = new RandStateXORWOW();
        int i = t.threadIdx.x;
        t.curand_init(1234, (ulong)i, offset, ref state);
        for (int k = 0; k < words.GetLength(1); k++)
            words[i, k] = t.curand(ref state);
        reals[i, 0] = t.curand_uniform(ref state);
        reals[i, 1] = t.curand_uniform_double(ref state);
        reals[i, 2] = t.curand_normal(ref state);
        reals[i, 3] = t.curand_normal_double(ref state);
        reals[i, 4] = t.curand_normal(ref state);
        reals[i, 5] = t.curand_log_normal_double(ref state, 0.5, 0.25);
    }
}
"""


def test_random_numbers_are_those_of_curand(on_dotnet, source_file):
    words, reals = np.zeros((3, 2), np.uint32), np.zeros((3, 6))
    on_dotnet(source_file(RANDOM)).Draw[1, 3](1000, words, reals)
    # Recorded from this kernel on a GPU.
    assert words.tolist() == [[4206098126, 1139478934], [3066170267, 1535253379], [1721247797, 93487954]]
    assert reals[2] == pytest.approx([0.3057873, 0.11747633, 0.46775323, -1.2112283, -0.31380048, 1.6318197], rel=1e-5)
