"""Dynamic shared memory, and views of an array as another type."""

import json

import numpy as np
import pytest

import translator
from tests.frontend.python.support import errors_of, kernel_source
from translator.run.backends import nvrtc

SOURCE = """
import numpy as np
from numba import cuda, float32, float64, int32, uint8

PAIR = np.dtype([("a", np.int32), ("b", np.float64)], align=True)


@cuda.jit("float32[:], float32[:]")
def block_sums(a, sums):
    part = cuda.shared.array(0, float32)
    t = cuda.threadIdx.x
    part[t] = a[cuda.grid(1)]
    cuda.syncthreads()
    if t == 0:
        sums[cuda.blockIdx.x] = part[: cuda.blockDim.x].sum()


@cuda.jit(device=True)
def words():
    return cuda.shared.array((0,), int32)


@cuda.jit("float64[:]")
def shares_bytes(out):
    fixed = cuda.shared.array(3, uint8)
    raw = cuda.shared.array(0, uint8, alignment=16)
    reals = cuda.shared.array(0, float64)
    out[0], out[1], out[2] = len(raw), words().size, reals.shape[0]
    fixed[:] = 9
    reals[1:].fill(1.0)
    tile = raw[16:32].view(np.float32).reshape(2, 2)
    tile[1, 0] = 2
    words()[0] = 5
    cuda.atomic.add(words(), 0, 0x200)
    out[3], out[4], out[5], out[6], out[7] = words()[3], words()[6], raw[1], reals[-1], fixed[2]
    pairs = cuda.shared.array(0, PAIR)
    out[8] = pairs[0].a + pairs[0].b + len(pairs)


@cuda.jit("float32[:, :], int32[:], int32, int32")
def views(a, out, start, stop):
    bits = a.view(uint8)
    out[0], out[1] = bits.shape[1], bits[1, 3]
    a[1].view(int32)[1] += 1 << 23
    out[2] = bits[0][start:stop].view(int32)[0]


@cuda.jit("int32[:]")
def overlaps(out):
    whole, parts = cuda.shared.array(0, float64), cuda.shared.array(0, int32)
    if cuda.threadIdx.x == 0:
        whole[1] = 1
    else:
        parts[3] = 1
"""


@pytest.fixture(scope="module")
def module(load_source, backend):
    return load_source(SOURCE, backend, "kernels.py")


@pytest.fixture(scope="module")
def checked(load_source):
    return load_source(SOURCE, "reference", "kernels.py")


@pytest.mark.parametrize(("blocks", "threads"), [(3, 5), (600, 256)])
def test_each_block_has_its_own(module, blocks, threads):
    a, sums = np.arange(blocks * threads, dtype=np.float32) % 251, np.zeros(blocks, np.float32)
    module.block_sums[blocks, threads, 0, 4 * threads](a, sums)
    assert sums.tolist() == a.reshape(blocks, threads).sum(axis=1).tolist()


@pytest.mark.parametrize("size", [45, 60_000])
def test_all_the_arrays_share_the_bytes_that_the_launch_gives(module, size):
    module.shares_bytes[1, 1, 0, size](out := np.zeros(9))
    assert out.tolist() == [size, size // 4, size // 8, 0x3FF00000, 0x40000000, 2, 1, 9, 0x205 + 1 + size // 16]


def test_a_view_of_an_argument(module):
    a, out = np.array([[1, 2], [-2, 3]], np.float32), np.zeros(3, np.int32)
    module.views[1, 1](a, out, 4, 8)
    assert (out.tolist(), a.tolist()) == ([8, 0xC0, 0x40000000], [[1, 2], [-2, 6]])


@pytest.mark.parametrize(("start", "stop", "message"), [(1, 5, "not aligned to 4"), (0, 6, "whole number of int32")])
def test_a_view_that_does_not_fit_is_reported(checked, start, stop, message):
    with pytest.raises(translator.LaunchError, match=message):
        checked.views[1, 1](np.ones((2, 2), np.float32), np.zeros(3, np.int32), start, stop)


def test_faults(checked, load_source):
    a = np.ones(64, np.float32)
    with pytest.raises(translator.LaunchError, match="index 63 is out of range for the dynamic shared memory"):
        checked.block_sums[1, 64, 0, 255](a, a.copy())
    with pytest.raises(translator.LaunchError, match="give its size in the launch"):
        checked.block_sums[1, 64](a, a.copy())
    with pytest.raises(translator.LaunchError, match="data race on byte 12 of the dynamic shared memory"):
        checked.overlaps[1, 2, 0, 16](np.zeros(1, np.int32))
    for size in (0, 128):
        with pytest.raises(translator.LaunchError, match="bad index"):
            load_source(SOURCE, "cpu", "kernels.py").block_sums[1, 64, 0, size](a, a.copy())


def test_commands_give_the_size(cs2cu, source_file):
    path = source_file(SOURCE, "k.py")
    launch = "--kernel", "block_sums", "--grid", 1, "--block", 2, "--backend", "reference"
    assert "[3.]" in cs2cu("run", path, *launch, "--shared-bytes", 8, "1,2", "zeros:1").stdout
    assert cs2cu("verify", path, "--kernel", "block_sums").exit_code == 0
    arguments = [{"name": "a", "values": [1, 2]}, {"name": "sums", "values": [0]}]
    for size, status in ((8, 0), (4, 1)):
        case = {"kernel": "block_sums", "grid": 1, "block": 2, "shared_bytes": size, "args": arguments}
        assert cs2cu("verify", path, "--case", source_file(json.dumps(case), "k.json")).exit_code == status


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s = cuda.shared.array((0, 4), float32)", "must be positive"),
        ("s = cuda.local.array(0, float32)", "must be positive"),
        ("s = cuda.shared.array(0, float32, alignment=64)", "aligned to 16 bytes only"),
        ("s = out[::2].view(int32)", "a view with gaps"),
    ],
)
def test_refusals(translate_source, line, message):
    [error] = errors_of(translate_source, kernel_source(line))
    assert message in error.message


@pytest.mark.nvrtc
def test_the_launcher_takes_the_size_and_nothing_is_tuned(translate_source):
    translation = translate_source(SOURCE, "kernels.py", optimize=True)
    assert {kernel.name for kernel in translation.module.variants} <= {"views"}
    assert "block_sums<<<grid, block, sharedBytes, stream>>>" in translation.cuda
    assert nvrtc.compile_translation(translation, "PTX").log == ""
