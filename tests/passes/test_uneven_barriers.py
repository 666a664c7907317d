import numpy as np
import pytest

from translator.run.backends import nvrtc

UNEVEN = """using Cudafy; class K {
static void Wait(GThread t) { t.SyncThreads(); }
[Cudafy] static void Twice(GThread t, int[] a) {
    for (int i = t.threadIdx.x; i < a.Length; i += t.blockDim.x) { Wait(t); a[i] *= 2; }
    t.SyncThreads();
}
}"""


def test_lanes_that_wait_at_different_barriers_all_finish(load_source, compiled_backend):
    module, a = load_source(UNEVEN, compiled_backend, optimize=False), np.arange(68, dtype=np.int32)
    module.Twice[1, 64](a)
    assert a.tolist() == list(range(0, 136, 2))


@pytest.mark.nvrtc
def test_no_barrier_of_such_a_kernel_needs_the_lanes_together(translate_source):
    ptx = nvrtc.compile_ptx(translate_source(UNEVEN))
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
