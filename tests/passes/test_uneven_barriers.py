import numpy as np
import pytest

from translator.run.backends import nvrtc

UNEVEN = """using Cudafy; class K {
static void Wait(GThread t) { t.SyncThreads(); }
[Cudafy] static void Twice(GThread t, int[] a) {
    for (int i = t.threadIdx.x; i < a.Length; i += t.blockDim.x) { Wait(t); a[i] *= 2; }
    t.SyncThreads();
}
[Cudafy] static void Count(GThread t, int[] a) {
    int i = t.threadIdx.x;
    if (i % 4 == 0) a[i] = t.SyncThreadsCount(true); else a[i] = 100 + t.SyncThreadsCount(i < 3);
} }"""
VOTES = """from numba import cuda
@cuda.jit('void(int32[::1])')
def votes(a):
    i = cuda.threadIdx.x
    if i % 2:
        a[i] = cuda.syncthreads_or(i == 3) + 2 * cuda.syncthreads_and(i != 5)
    else:
        a[i] = 4 + cuda.syncthreads_or(False) + 2 * cuda.syncthreads_and(True)
"""


def test_lanes_that_wait_at_different_barriers_all_finish(load_source, compiled_backend):
    module, a = load_source(UNEVEN, compiled_backend, optimize=False), np.arange(68, dtype=np.int32)
    module.Twice[1, 64](a)
    assert a.tolist() == list(range(0, 136, 2))
    module.Count[1, 8](a)
    assert a[:8].tolist() == [4, 104, 104, 104] * 2


def test_votes_count_the_lanes_at_other_barriers(load_source, compiled_backend):
    a = np.zeros(8, dtype=np.int32)
    load_source(VOTES, compiled_backend, "kernels.py", optimize=False).votes[1, 8](a)
    assert a.tolist() == [5, 1] * 4


@pytest.mark.nvrtc
@pytest.mark.parametrize(("source", "name"), [(UNEVEN, "kernels.cs"), (VOTES, "kernels.py")], ids=["C#", "Python"])
def test_no_barrier_of_such_a_kernel_needs_the_lanes_together(translate_source, source, name):
    ptx = nvrtc.compile_ptx(translate_source(source, name))
    assert "barrier." in ptx
    assert "bar." not in ptx
    assert ".aligned" not in ptx


def test_barriers_that_all_running_threads_reach_stay_plain(translate_source):
    cuda = translate_source("""using Cudafy; class K { [Cudafy] static void Run(GThread t, int[] a) {
        if (t.threadIdx.x >= a.Length) return;
        for (int step = t.blockDim.x / 2; step > 0; step /= 2) { t.SyncThreads(); a[t.threadIdx.x] += step; }
    } }""").cuda
    assert "__syncthreads();" in cuda
    assert "anywhere" not in cuda
