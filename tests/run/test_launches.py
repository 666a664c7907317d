"""The forms of a launch, which are the same for both languages."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cs2cu
from cs2cu import ArgumentError, cuda

CSHARP = """
using Cudafy;
public class K {
    [Cudafy] public static void add(GThread t, double[] a, double[] b, double step) {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < b.Length) b[i] = a[i] + step;
    }
}"""

WINDOWS = """
using Cudafy;
public class K {
    [Cudafy] public struct Window { public byte Tag; public int Radius; public int Start; }
    [Cudafy] public static void sum(GThread t, int[] a, int[] sums, Window window) {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x, total = window.Start;
        for (int k = -window.Radius; k <= window.Radius; k++)
            if (i + k >= 0 && i + k < a.Length) total += a[i + k];
        sums[i] = total;
    }
}"""


def add(a, b, step):
    i = cuda.grid(1)
    if i < b.size:
        b[i] = a[i] + step


PYTHON = """
from numba import cuda
@cuda.jit
def add(a, b, step):
    if cuda.grid(1) < b.size:
        b[cuda.grid(1)] = a[cuda.grid(1)] + step
"""
MAKERS = {
    "csharp": lambda backend: cs2cu.load_source(CSHARP, backend=backend).add,
    "python": lambda backend: cs2cu.load_source(PYTHON, "python", backend=backend).add,
    "live": lambda backend: cs2cu.kernel(add, backend=backend),
}


@pytest.fixture(params=MAKERS)
def make(request):
    return MAKERS[request.param]


def test_every_form(make, backend):
    kernel, a = make(backend), np.zeros(300)
    kernel[2, 256, 0](a, a, 1.0)
    kernel[2, 256, None, 1024](a, step=2.0, b=a)
    kernel[np.int64(2), 256, cuda.default_stream()](a, a, 4.0)
    kernel.forall(300)(a, a, 8.0)
    kernel.forall(100, tpb=50)(a, a, 16.0)
    kernel.forall(0)(a, a, 32.0)
    kernel[(4, 0), 256](a, a, 64.0)
    assert a.tolist() == [31] * 100 + [15] * 200


def test_wrong_forms(make):
    kernel, a = make("reference"), np.zeros(1)
    for wrong, message in [
        (lambda: kernel[1, 1](a, a, a=a), "add(a, b, step) is given 'a' twice"),
        (lambda: kernel[1, 1](a, a, size=1), "has no parameter 'size'"),
        (lambda: kernel[1, 1](a, step=1.0), "needs an argument for 'b'"),
        (lambda: kernel[0, 1](a, a), "'step' is missing"),
        (lambda: kernel[1, 0], "block.x is 0"),
        (lambda: kernel[1, 1, 4096], "a stream is 0, or one of"),
        (lambda: kernel[1, 1, 0, -1], "must be an int, 0 or more, not -1"),
        (lambda: kernel[1, 1, 0, 2**40], "no GPU has"),
        (lambda: kernel.forall(2.5), "the number of tasks must be an int"),
    ]:
        with pytest.raises(ArgumentError, match=re.escape(message)):
            wrong()


@pytest.mark.gpu
class TestOnTheDevice:
    @pytest.fixture
    def cupy(self):
        return pytest.importorskip("cupy")

    def test_a_stream_is_ordered_with_cupys_work(self, make, cupy):
        kernel, stream = make("gpu"), cupy.cuda.Stream(non_blocking=True)
        for _ in range(3):
            a = cupy.ones(1 << 24).cumsum()
            kernel[1 << 16, 256, stream](a, a, 1.0)
            assert float(a[-1]) == (1 << 24) + 1

    def test_the_launch_is_on_the_stream_given(self, make, cupy):
        kernel, stream, a = make("gpu"), cupy.cuda.Stream(non_blocking=True), cupy.zeros(4)
        kernel[1, 4](a, a, 1.0)
        cupy.cuda.Device().synchronize()
        stream.begin_capture()
        kernel[1, 4, stream](a, a, 1.0)
        graph = stream.end_capture()
        assert float(a[0]) == 1
        graph.launch(stream)
        stream.synchronize()
        assert float(a[0]) == 2

    def test_new_threads_launch_at_once(self, make, cupy):
        kernel, rows = make("gpu"), list(cupy.zeros((8, 4)))
        kernel[1, 4](rows[0], rows[0], 0.0)

        def count(number):
            for _ in range(500):
                kernel[1, 4](rows[number], rows[number], float(number))

        with ThreadPoolExecutor(len(rows)) as pool:
            list(pool.map(count, range(len(rows))))
        assert [row.tolist() for row in rows] == [[500 * number] * 4 for number in range(len(rows))]

    def test_a_pytorch_stream(self, make):
        torch = pytest.importorskip("torch")
        kernel = make("gpu")
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            for _ in range(3):
                a = torch.ones(1 << 22, dtype=torch.float64, device="cuda").cumsum(0)
                kernel.forall(1 << 21, stream=stream)(a[1::2], a[1::2], 1.0)
                assert a[-2:].tolist() == [(1 << 22) - 1, (1 << 22) + 1]

    def test_the_quick_path_checks_tensors(self, make):
        torch = pytest.importorskip("torch")
        kernel, a = make("gpu"), torch.ones(4, dtype=torch.float64, device="cuda")
        for _ in range(3):
            version = a._version
            kernel[1, 4](a, a, 1.0)
            assert a._version > version
        b = torch.zeros_like(a)
        kernel[1, 4](a[::2], b[2:], 1.0)
        assert b.tolist() == [0, 0, 5, 5]
        for wrong in (a.clone().requires_grad_(), a._neg_view(), a.to_sparse()):
            with pytest.raises(ArgumentError):
                kernel[1, 4](wrong, b, 1.0)
        on_host = torch.zeros(4, dtype=torch.float64)
        kernel[1, 4](a, on_host, 1.0)
        assert on_host.tolist() == [5] * 4

    def test_more_shared_bytes_than_the_default_limit(self, make, cupy):
        kernel, a = make("gpu"), cupy.zeros(4)
        for size in (0, 60 << 10, 16):
            kernel[1, 4, 0, size](a, a, 1.0)
        assert float(a[0]) == 3
        with pytest.raises(cs2cu.LaunchError, match="shared memory"):
            kernel[1, 4, 0, 1 << 20](a, a, 1.0)

    def test_strided_arrays(self, make, cupy):
        kernel, table = make("gpu"), cupy.arange(12.0).reshape(4, 3)
        kernel[1, 4](table[::-1, 0], table[:, 1], 0.5)
        kernel[1, 4](table[:, 2], table[:, 2], 100.0)
        assert table.get().T.tolist() == [[0, 3, 6, 9], [9.5, 6.5, 3.5, 0.5], [102, 105, 108, 111]]
        with pytest.raises(ArgumentError, match="shares memory"):
            kernel[1, 2](table[:3, 0], table[1:, 0], 0.0)
        with pytest.raises(ArgumentError, match="overlaps itself"):
            kernel[1, 4](table[:, 0], cupy.broadcast_to(cupy.zeros(1), 4), 0.0)

    @pytest.mark.parametrize("library", ["cupy", "torch"])
    def test_tuples_none_and_complex_numbers(self, library):
        def step(arrays, weights, z, extra):
            arrays[1][0] += arrays[0][0] * weights[0] + weights[1] + z.imag
            if extra is not None:
                arrays[1][0] += extra[0]

        module, kernel = pytest.importorskip(library), cs2cu.kernel(step, backend="gpu")
        a, b = (module.ones(1, **({"device": "cuda"} if library == "torch" else {})) for _ in range(2))
        for number in range(4):
            kernel[1, 1]((a, b), (2.0, number), 10j * number, None)
            kernel[1, 1]((a, b), (0.0, 0), np.complex64(0), a)
        assert (float(b[0]), len(kernel._shortcuts)) == (1 + 8 + 6 + 60 + 4, 2)

    def test_small_sizes_in_a_struct(self, cupy):
        kernel = cs2cu.load_source(WINDOWS, backend="gpu").sum
        a, sums = cupy.arange(1 << 16, dtype=np.int32), cupy.zeros(1 << 16, np.int32)
        for radius in (2, 3, 2, 3, 200, 2):
            for window in [(1, radius, 5), {"Radius": radius, "Start": 5, "Tag": 1}]:
                kernel[256, 256](a, sums, window)
                assert int(sums[1000]) == 5 + 1000 * (2 * radius + 1)

    @pytest.mark.parametrize("library", ["cupy", "torch"])
    def test_a_kernel_that_reads_strides(self, cupy, library):
        def look(a):
            a[1, 0] = a.strides[0] + 100 * a.strides[1]

        table = cupy.zeros((2, 3))
        array = pytest.importorskip(library).from_dlpack(table)
        cs2cu.kernel(look, backend="gpu")[1, 1](array.T)
        assert table.tolist() == [[0, 2408, 0], [0, 0, 0]]

    def test_a_dropped_array_outlasts_a_launch_on_a_non_blocking_stream(self, cupy, monkeypatch):
        def copy_late(a, b):
            for _ in range(100):
                cuda.nanosleep(100_000)
            b[0] = a[0]

        monkeypatch.setenv("CS2CU_BACKEND", "gpu")
        launch = cuda.jit(copy_late)[1, 1, cupy.cuda.Stream(non_blocking=True)]
        results = cuda.device_array((4, 1))
        for number in range(4):
            launch(cuda.to_device(np.full(1, float(number))), results[number])
        cuda.synchronize()
        assert results.copy_to_host().ravel().tolist() == [0, 1, 2, 3]

    def test_the_quick_path_keeps_to_the_arguments_types(self, cupy):
        def halve(out, x):
            out[0] = (x + 1) // 2

        kernel, wide, narrow = cs2cu.kernel(halve, backend="gpu"), cupy.zeros(1, np.int64), cupy.zeros(1, np.int8)
        for out, x, expected in [(wide, 3.0, 2), (wide, 2**60 + 1, 2**59 + 1), (narrow, 5, 3)] * 2:
            kernel[1, 1](out, x)
            assert int(out[0]) == expected


def test_a_view_that_overlaps_itself_is_only_read():
    def add_to(source, target):
        i, j = cuda.grid(2)
        target[i, j] += source[i, j]

    count = cs2cu.kernel(add_to, backend="reference")
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(4.0), 2, writeable=True)
    interleaved = np.lib.stride_tricks.as_strided(base := np.zeros(8), (3, 2), (16, 24))
    count[1, (3, 2)](windows, interleaved)
    assert base.tolist() == [0, 0, 1, 1, 2, 2, 0, 3]
    with pytest.raises(ArgumentError, match="'target' overlaps itself"):
        count[1, (3, 2)](interleaved, windows)
