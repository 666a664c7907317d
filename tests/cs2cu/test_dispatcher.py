"""What a live kernel does with its arguments, and what it tells of itself."""

import enum

import numpy as np
import pytest

from cs2cu import ArgumentError, BackendError, TranslationError, cuda


@pytest.fixture(params=["reference", pytest.param("gpu", marks=pytest.mark.gpu)], autouse=True)
def backend(request, monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", request.param)
    return request.param


def swap(a, b):
    a[0], b[0] = b[0], a[0]


@pytest.mark.parametrize(("hint", "expected"), [(cuda.In, 1), (cuda.Out, 2), (cuda.InOut, 2)])
def test_a_hint_says_whether_writes_come_back(hint, expected):
    a, b = np.array([1]), np.array([2])
    cuda.jit(swap)[1, 1](hint(a), b)
    assert (a[0], b[0]) == (expected, 1)


def test_a_device_array_is_changed_in_spite_of_in():
    a = cuda.to_device(np.array([1]))
    cuda.jit(swap)[1, 1](cuda.In(a), np.array([2]))
    assert a[0] == 2


def test_an_extension_prepares_every_launch():
    class Lists:
        def prepare_args(self, ty, val, stream, retr):
            array = cuda.to_device(np.array(val))
            retr.append(lambda: val.__setitem__(slice(None), array.copy_to_host().tolist()))
            return ty, array

    kernel, a, b, c = cuda.jit(extensions=[Lists()])(swap), [1], [2], [3]
    kernel[1, 1](a, b)
    kernel[1, 1](b, c)
    assert (a, b, c) == ([2], [3], [1])


def test_counts_of_registers_and_memory(backend):
    @cuda.jit("void(float32[:])")
    def reverse(a):
        tile = cuda.shared.array(64, cuda.float32)
        tile[cuda.threadIdx.x] = a[cuda.threadIdx.x]
        cuda.syncthreads()
        a[cuda.threadIdx.x] = tile[63 - cuda.threadIdx.x]

    if backend != "gpu":
        with pytest.raises(BackendError, match="only a GPU"):
            reverse.get_regs_per_thread()
        return
    assert reverse.get_shared_mem_per_block() == reverse.get_shared_mem_per_block("void(float32[:])") == 256
    assert 0 < reverse.get_regs_per_thread() <= 32
    assert (reverse.get_local_mem_per_thread(), reverse.get_max_threads_per_block()) == (0, 1024)


def test_arrays_at_a_pointer(backend):
    @cuda.jit("void(CPointer(float64), int64)")
    def mark(pointer, rows):
        cuda.carray(pointer, (rows, 3))[1, 0] = 1
        cuda.farray(pointer, (rows, 3), cuda.float64)[1, 2] = 2

    a = cuda.to_device(np.zeros(6))
    if backend == "gpu":
        mark[1, 1](a.gpu_data.device_pointer, 2)
    else:
        with pytest.raises(ArgumentError, match="is an address"):
            mark[1, 1](a.gpu_data.device_pointer, 2)
        mark[1, 1](a, 2)
    assert a.copy_to_host().tolist() == [0, 0, 0, 1, 0, 2]
    assert (a[1::2].gpu_data.device_pointer - a.gpu_data.device_pointer, a[1::2].alloc_size) == (8, 40)


def test_nonlocal_and_an_enum_by_name():
    class Step(enum.IntEnum):
        LONG = 5

    def count(out):
        total, calls = 0, 0

        def add(v, times=1):
            nonlocal total, calls
            calls += 1
            if v < 0:
                return -1
            total += v * times
            return total

        def seen():
            return calls

        for i in range(-1, 3):
            add(i)
        calls = add(Step["LONG"], times=2)
        out[0], out[1], out[2] = total, seen(), np.count_nonzero(total)

    got, expected = np.zeros(3), np.zeros(3)
    cuda.jit(count)[1, 1](got)
    count(expected)
    assert got.tolist() == expected.tolist() == [13, 13, 1]


def test_nonlocal_is_refused_where_the_order_could_matter():
    @cuda.jit
    def kernel(out):
        x = 1

        def bump():
            nonlocal x
            x += 1
            return x

        out[0] = x + bump()

    @cuda.jit
    def through_another(out):
        x = 1

        def store():
            out[0] = x

        def bump():
            nonlocal x
            x += 1
            store()

        bump()

    for each in (kernel, through_another):
        with pytest.raises(TranslationError, match="cannot assign to 'x'"):
            each[1, 1](np.zeros(1))


def test_strings_are_stored_and_copied_as_in_numpy():
    def label(names, rows):
        names[0], names[1] = "é", "too long"
        rows[0]["tag"] = b"ab"
        rows[1]["name"] = names[1]

    def arrays():
        return np.full(3, "xyz"), np.array([(b"12345", "old")] * 2, [("tag", "S5"), ("name", "U3")])

    got, expected = arrays(), arrays()
    cuda.jit(label)[1, 1](*got)
    label(*expected)
    assert [each.tolist() for each in got] == [each.tolist() for each in expected]


def test_a_copy_of_a_constant_array_is_the_threads_own():
    table = np.array([[1, 2], [3, 4]])

    @cuda.jit
    def add(out):
        own = table.copy()
        own[1, cuda.grid(1)] += 10
        out[cuda.grid(1)] = own[1, 0] + table[1, 1]

    out = np.zeros(2)
    add[1, 2](out)
    assert out.tolist() == [17, 7]
