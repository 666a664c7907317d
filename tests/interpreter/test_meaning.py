"""What the conformance cases leave out, on every back end: the interpreter must agree with the hardware."""

import warnings

import numpy as np
import pytest

from translator.interpreter.faults import KernelFault
from translator.interpreter.printing import format_text

CSHARP = """using System;
using Cudafy;
using Cudafy.DynamicParallelism;
using Cudafy.WarpShuffleFunctions;
using System.Runtime.InteropServices;
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public byte Tag; public double Value; }
class K {
    static int Sum(int n) {
        int[] own = { n, 2 * n };
        if (n > 0) Add(ref own[0], Sum(n - 1));
        return own[0] + own[1];
    }
    static void Add(ref int to, int amount) { to += amount; }

    [Cudafy] static void Recurse(GThread t, int[] o) { o[t.threadIdx.x] = Sum(t.threadIdx.x); }

    [Cudafy] static void Mix(GThread t, int[][] rows, int[] a, int[] b, Packed[] packed) {
        int i = t.threadIdx.x, mine = 5;
        int[] shared = t.AllocateShared<int>("shared", 4), local = new int[4];
        int[] chosen = i == 0 ? shared : i == 1 ? local : i == 2 ? a : rows[1];
        chosen[i] = 10 + i;
        Add(ref mine, chosen[i]);
        b[i] = mine + rows[i % 2].Length;
        packed[i].Value += packed[i].Tag++;
    }

    [Cudafy] static void Warp(GThread t, int[,] o) {
        int i = t.threadIdx.y * t.blockDim.x + t.threadIdx.x;
        o[0, i] = t.Shuffle(i, 11, 8);
        o[1, i] = t.ShuffleUp(i, 3u, 8);
        o[2, i] = t.ShuffleDown(i, 3u, 8);
        o[3, i] = t.ShuffleXor(i, 9, 8);
        o[4, i] = t.Ballot(i % 3 == 0);
        o[5, i] = (t.Any(i == 40) ? 1 : 0) + (t.All(i < 40) ? 2 : 0);
    }

    [Cudafy] static void Say(GThread t, float x) { Console.WriteLine("%d: %5.2f", t.threadIdx.x - 1, x); }
}"""
CHILD = """using Cudafy;
using Cudafy.DynamicParallelism;
class K {
    [Cudafy] static void Child(GThread t, int[,] o, int row) { o[row, t.threadIdx.x] += 1; }
    [Cudafy] static void Parent(GThread t, int[,] o) {
        o[t.threadIdx.x, 0] = 10;
        t.Launch(1, t.threadIdx.x + 1, "Child", o, t.threadIdx.x);
    }
}"""
PYTHON = """from numba import cuda, int32

@cuda.jit("void(int32[:], int32[:])")
def locked(lock, total):
    while cuda.atomic.cas(lock, 0, 0, 1) != 0:
        pass
    cuda.threadfence()
    total[0] += 1
    cuda.threadfence()
    cuda.atomic.exch(lock, 0, 0)
    cuda.syncthreads()

@cuda.jit("void(int32[:], int32[:], int32[:], boolean)")
def last_block(parts, count, total, fences):
    parts[cuda.blockIdx.x] = cuda.blockIdx.x + 1
    if fences:
        cuda.threadfence()
    if cuda.atomic.add(count, 0, 1) == cuda.gridDim.x - 1:
        for part in parts:
            total[0] += part

@cuda.jit("void(int32[:], int64)")
def swap(out, distance):
    cache = cuda.shared.array(64, int32)
    i = cuda.threadIdx.x
    cache[i] = i
    cuda.syncwarp()
    out[i] = cache[i ^ distance]
"""


@pytest.fixture(scope="module")
def module(load_source, backend):
    return load_source(CSHARP, backend, optimize=False)


@pytest.fixture(scope="module")
def python(load_source):
    return load_source(PYTHON, "reference", "kernels.py")


@pytest.fixture(autouse=True)
def _no_warnings():
    with warnings.catch_warnings(action="error"):
        yield


def zeros(*shape):
    return np.zeros(shape, np.int32)


def test_each_call_has_its_own_local_arrays(module):
    module["Recurse"][1, 6](out := zeros(6))
    assert out.tolist() == [3 * n * (n + 1) // 2 for n in range(6)]


def test_lanes_may_refer_to_different_kinds_of_memory(module):
    rows, a, b, packed = [zeros(2), zeros(5)], zeros(4), zeros(4), np.zeros(4, module.dtype("Packed"))
    packed["Tag"], packed["Value"] = [1, 2, 3, 255], 0.5
    module["Mix"][1, 4](rows, a, b, packed)
    assert (rows[1].tolist(), a.tolist(), b.tolist()) == ([0, 0, 0, 13, 0], [0, 0, 12, 0], [17, 21, 19, 23])
    assert packed.tolist() == [(2, 1.5), (3, 2.5), (4, 3.5), (0, 255.5)]


def test_warp_operations(module):
    module["Warp"][1, (16, 4)](out := zeros(6, 64))
    i = np.arange(64)
    assert out[0].tolist() == (i // 8 * 8 + 3).tolist()
    assert out[1].tolist() == np.where(i % 8 >= 3, i - 3, i).tolist()
    assert out[2].tolist() == np.where(i % 8 < 5, i + 3, i).tolist()
    assert out[3].tolist() == np.where(i & 8, i ^ 9, i).tolist()
    assert out[4].view(np.uint32).tolist() == [0x49249249] * 32 + [0x92492492] * 32
    assert out[5].tolist() == [2] * 32 + [1] * 32


def test_printing(module, capfd):
    module["Say"][1, 2](2.5)
    assert capfd.readouterr().out == "-1:  2.50\n0:  2.50\n"


def test_printf_conversions():
    values = [np.int32(-1), np.int64(-2), np.True_, np.int32(65), np.float64("inf"), np.uint32(8), np.float32(0.1)]
    text = format_text("%x %llu %-5s| %c %05f %#o %.3e 5%%", values)
    assert text == "ffffffff 18446744073709551614 True | A   inf 010 1.000e-01 5%"


def test_child_launches_run_after_their_parent(load_source):
    load_source(CHILD, "reference")["Parent"][1, 2](out := zeros(2, 2))
    assert out.tolist() == [[11, 0], [11, 1]]


def test_a_lock_is_handed_from_thread_to_thread(python):
    python["locked"][2, 20](zeros(1), total := zeros(1))
    assert total[0] == 40


def test_a_fence_and_an_atomic_order_blocks(python):
    python["last_block"][5, 1](zeros(5), zeros(1), total := zeros(1), True)
    assert total[0] == 15
    with pytest.raises(KernelFault, match=r"data race on parts\[0\]"):
        python["last_block"][5, 1](zeros(5), zeros(1), total, False)


def test_a_warp_barrier_orders_only_its_warp(python):
    python["swap"][1, 64](out := zeros(64), 16)
    assert out.tolist() == (np.arange(64) ^ 16).tolist()
    with pytest.raises(KernelFault, match="data race on cache"):
        python["swap"][1, 64](out, 32)
