"""`cuda.cg.this_grid().sync()`: its results on every back end, its launch, and the faults around it."""

import subprocess

import numpy as np
import pytest

import translator

SOURCE = """
from numba import cuda, float32, int32


@cuda.jit("int32[:, :]")
def rows(m):
    column = cuda.grid(1)
    grid = cuda.cg.this_grid()
    if column >= m.shape[1]:
        return
    for row in range(1, m.shape[0]):
        m[row, column] = m[row - 1, m.shape[1] - 1 - column] + 1
        grid.sync()


@cuda.jit(device=True)
def neighbour(group, board, value):
    board[cuda.grid(1)] = value
    group.sync()
    found = board[(cuda.grid(1) + cuda.blockDim.x) % cuda.gridsize(1)]
    group.sync()
    return found


@cuda.jit("int32[:], int32[:]")
def keeps_memory(board, out):
    # A string with __shared__ int x[1]; in it is no declaration.
    fixed = cuda.shared.array((2, 40), int32)
    sized = cuda.shared.array(0, int32)
    own = cuda.local.array(50, int32)
    i, t = cuda.grid(1), cuda.threadIdx.x
    fixed[1, t], sized[t], own[t] = i, 2 * i, 3 * i
    cuda.syncthreads()
    far = neighbour(cuda.cg.this_grid(), board, i)
    other = cuda.blockDim.x - 1 - t
    out[i] = fixed[1, other] + sized[other] + own[t] + 1000 * far


@cuda.jit("int32[:], int32")
def faulty(a, way):
    i, grid = cuda.grid(1), cuda.cg.this_grid()
    if (way == 0 and cuda.blockIdx.x == 1) or (way == 1 and i == cuda.blockDim.x):
        return
    if way == 2 and i == 1:
        cuda.syncthreads()
    else:
        grid.sync()
    a[i] = i


@cuda.jit("int32[:], int32[:]")
def races_later(a, out):
    i, grid = cuda.grid(1), cuda.cg.this_grid()
    if i == 0 or i == cuda.gridsize(1) - 1:
        out[i] = a[0]
    grid.sync()
    if cuda.threadIdx.x == 0 and cuda.blockIdx.x == 1:
        out[i] = a[0]
    if cuda.threadIdx.x == 0 and cuda.blockIdx.x == 2:
        a[0] = 7


@cuda.jit("void()")
def only_waits():
    cuda.cg.this_grid().sync()
"""


@pytest.fixture(scope="module")
def module(load_source, backend):
    return load_source(SOURCE, backend, "kernels.py")


@pytest.fixture(scope="module")
def translation(translate_source):
    return translate_source(SOURCE, "kernels.py", optimize=True)


@pytest.mark.filterwarnings("ignore:.*threads end here")
@pytest.mark.parametrize(("blocks", "threads", "width"), [(1, 1, 1), (5, 32, 150), (80, 256, 80 * 256)])
def test_each_row_sees_the_last(module, blocks, threads, width):
    m = np.zeros((5, width), np.int32)
    m[0] = np.arange(width)
    module.rows[blocks, threads](m)
    assert m.tolist() == [(m[0, :: -1 if row % 2 else 1] + row).tolist() for row in range(5)]


def test_blocks_keep_their_shared_and_local_memory(module):
    i = np.arange(6 * 40)
    other = i // 40 * 40 + 39 - i % 40
    module.keeps_memory[6, 40, 0, 160](np.zeros(240, np.int32), out := np.zeros(240, np.int32))
    assert out.tolist() == (3 * other + 3 * i + 1000 * ((i + 40) % 240)).tolist()


def test_the_most_blocks_can_run_and_too_many_are_refused(module):
    most = module.only_waits.max_cooperative_grid_blocks((16, 16))
    assert module.only_waits.cooperative
    assert most > 1
    module.only_waits[most, (16, 16)]()
    with pytest.raises(translator.LaunchError, match="so many blocks at once"):
        module.only_waits[most + 1 if module.backend == "gpu" else 5000, (16, 16)]()


@pytest.mark.parametrize("where", ["cpu", "reference"])
def test_what_would_hang_a_gpu_is_reported(load_source, where):
    module = load_source(SOURCE, where, "kernels.py")
    for way in range(3):
        with pytest.raises(translator.LaunchError, match=r"deadlock|it is missed"):
            module.faulty[3, 4](np.zeros(12, np.int32), way)
    module.faulty[3, 4](a := np.zeros(12, np.int32), 3)
    assert a.tolist() == list(range(12))


def test_earlier_accesses_do_not_hide_a_race_after_the_barrier(load_source):
    with pytest.raises(translator.LaunchError, match=r"(?s)data race on a\[0\].*only the grid's barrier"):
        load_source(SOURCE, "reference", "kernels.py").races_later[4, 2](*np.zeros((2, 8), np.int32))


def test_verify_finds_the_missing_barrier(cs2cu, source_file):
    assert cs2cu("verify", source_file(SOURCE, "k.py"), "--kernel", "rows").exit_code == 0
    weaker = source_file(SOURCE.replace("grid.sync()", "cuda.syncthreads()"), "k.py")
    result = cs2cu("verify", weaker, "--kernel", "rows")
    assert result.exit_code == 1
    assert "data race" in result.stdout + result.stderr


def test_the_launch_is_cooperative_and_never_tuned(translation):
    assert not translation.module.variants
    assert "<<<" not in translation.cuda
    assert "cudaLaunchCooperativeKernel((void*)rows, grid, block, arguments, 0, stream);" in translation.cuda


def test_a_live_kernel_is_asked_for_its_largest_grid_as_in_numba():
    from cs2cu import cuda

    signature = (cuda.int32[::1],)

    @cuda.jit(signature)
    def rotate(a):
        value = a[(cuda.grid(1) + 1) % a.size]
        cuda.cg.this_grid().sync()
        a[cuda.grid(1)] = value

    blocks = rotate.overloads[signature].max_cooperative_grid_blocks(64)
    rotate[blocks, 64](a := np.arange(blocks * 64, dtype=np.int32))
    assert a.tolist() == [*range(1, blocks * 64), 0]
    with pytest.raises(KeyError):
        rotate.overloads["void(float32[:])"]


MAIN = """
#include <stdio.h>
int main()
{
    int *board, *out;
    cudaMallocManaged(&board, 960);
    cudaMallocManaged(&out, 960);
    int error = launch_keeps_memory(6, 40, 60000, 0, board, 240, out, 240) + cudaDeviceSynchronize();
    printf("%d %d", error, out[0]);
}
"""


@pytest.mark.gpu
@pytest.mark.nvcc
def test_the_launcher_runs(translation, tmp_path):
    (tmp_path / "main.cu").write_text(translation.cuda + MAIN, encoding="utf-8")
    subprocess.run(["nvcc", "-std=c++17", "-arch=native", "main.cu", "-o", "main"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "main"], capture_output=True, text=True).stdout == "0 40117"
