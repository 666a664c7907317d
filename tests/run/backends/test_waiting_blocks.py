"""On cpu, threads and blocks that wait for each other neither hang nor disturb the kernels beside them."""

import numpy as np
import pytest

import translator
from translator import LaunchError
from translator.run.backends.cpu.backend import LARGE_BYTES
from translator.run.backends.cpu.cores import CORES_VARIABLE

SHARED_ARRAYS = "\n".join(f"    s{k} = cuda.shared.array(1, int32); s{k}[0] = 1; total += s{k}[0]" for k in range(100))
SOURCE = f"""
from numba import cuda, int32


@cuda.jit("int32[:]")
def cooperative(out):
    cuda.cg.this_grid().sync()
    out[0] = 1


@cuda.jit("int32[:]")
def bystander(out):
    total = 0
{SHARED_ARRAYS}
    out[cuda.blockIdx.x] = total


@cuda.jit("int32[:], int32[:], int32")
def chain(done, places, way):
    block = cuda.blockIdx.x
    while block > 0 and done[block - 1] == 0:
        if way == 0:
            cuda.threadfence()
        elif way == 1:
            cuda.syncthreads()
        else:
            cuda.syncwarp(1)
    state = 0
    for k in range(1_000_000):
        state = (state * 3 + k) & 0xFFFF
    done[places[block]] = state | 1


@cuda.jit("int32[:]")
def backwards(done):
    t = cuda.threadIdx.x
    while done[t + 1] == 0:
        cuda.threadfence_block()
    done[t] = done[t + 1] + 1
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("waiting") / "kernels.py"
    path.write_text(SOURCE)
    return translator.load(path, backend="cpu")


def large_zeros():
    return np.zeros(LARGE_BYTES // 4, np.int32)


def test_a_kernel_beside_one_with_a_grid_barrier_runs_on_several_cores(module, monkeypatch):
    monkeypatch.setenv(CORES_VARIABLE, "8")
    out = large_zeros()
    for _ in range(300):
        out[:64] = 0
        module.bystander[64, 1](out)
        assert set(out[:64]) == {100}


@pytest.mark.parametrize("way", range(3), ids=["fence", "barrier", "warp"])
def test_a_fault_is_reported_while_other_cores_wait_for_its_block(module, monkeypatch, way):
    monkeypatch.setenv(CORES_VARIABLE, "2")
    done, places = large_zeros(), np.arange(16, dtype=np.int32)
    places[9] = done.size
    with pytest.raises(LaunchError, match=r"out of range for 'done', in thread \(0, 0, 0\) of block \(9, 0, 0\)"):
        module.chain[16, 1](done, places, way)


def test_a_thread_may_wait_at_a_fence_for_a_later_one(module):
    done = np.int32([0, 0, 0, 1])
    module.backwards[1, 3](done)
    assert done.tolist() == [4, 3, 2, 1]
