"""The host side of `cs2cu.cuda`, over NumPy and over CuPy."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cs2cu import ArgumentError, cuda
from cs2cu.cuda.random import create_xoroshiro128p_states, xoroshiro128p_next

PAIR = np.dtype([("tag", np.uint8), ("x", np.float32)])


@pytest.fixture(autouse=True, params=["reference", pytest.param("gpu", marks=pytest.mark.gpu)])
def chosen_backend(request, monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", request.param)


def make_increment():
    @cuda.jit
    def increment(a):
        x, y = cuda.grid(2)
        if y < a.shape[0] and x < a.shape[1]:
            a[y, x] += 1 + x

    return increment[1, (8, 8)]


def test_a_device_array_is_a_copy():
    host = np.zeros((2, 3))
    device, increment = cuda.to_device(host), make_increment()
    increment(device)
    increment(device)
    assert not host.any()
    assert device.copy_to_host(host) is host
    assert host.tolist() == np.asarray(device).tolist() == [[2, 4, 6]] * 2
    assert (device.shape, device.strides, device.size, device.ndim, len(device)) == ((2, 3), (24, 8), 6, 2, 2)


VIEWS = [lambda a: a, lambda a: a[1:3], lambda a: a[::2, 1:], lambda a: a[::-1, ::-2], lambda a: a[:0]]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("view", VIEWS)
def test_a_kernel_writes_through_a_view(view, order):
    host = np.arange(20, dtype=np.int32).reshape(4, 5).copy(order)
    device = cuda.to_device(host)
    make_increment()(view(device))
    view(host)[...] += 1 + np.arange(view(host).shape[1], dtype=np.int32)
    assert device.copy_to_host().tolist() == host.tolist()
    assert view(device).copy_to_host().tolist() == view(host).tolist()


@pytest.mark.parametrize("dtype", [np.int16, np.complex64, PAIR])
@pytest.mark.parametrize("view", VIEWS)
def test_copies_between_views(view, dtype):
    host = np.arange(20).reshape(4, 5).astype(dtype)
    first, second = (cuda.to_device(np.zeros((4, 5), dtype)) for _ in range(2))
    view(first).copy_to_device(view(host))
    view(second)[...] = view(first)
    back, expected = np.zeros((4, 5), dtype, "F"), np.zeros((4, 5), dtype)
    view(second).copy_to_host(view(back))
    view(expected)[...] = view(host)
    assert back.tolist() == second.copy_to_host().tolist() == expected.tolist()


def test_elements_and_shapes():
    device = cuda.device_array(6, cuda.int32)
    device[:] = 7
    device.reshape(2, 3)[1] = [1, 2, 3]
    device[0] = -1
    assert device[3] == 1
    assert isinstance(device[3], np.int32)
    assert device.reshape((2, 3)).T.copy_to_host().tolist() == [[-1, 1], [7, 2], [7, 3]]
    assert device.view(np.uint32)[0] == 2**32 - 1
    assert [len(part) for part in device.split(4)] == [4, 2]
    assert cuda.to_device(device) is cuda.as_cuda_array(device) is device


def test_what_would_lose_a_write_or_misread_memory_is_refused():
    device = cuda.to_device(np.zeros((4, 4)))
    for wrong, message in [
        (lambda: device[[0, 1]], "indexed by integers and slices"),
        (lambda: device[:, :2].ravel(), "contiguous"),
        (lambda: device.copy_to_device(np.zeros((4, 4), np.int64)), "cannot copy between"),
        (lambda: device.copy_to_host(np.zeros(4)), "cannot copy between"),
        (lambda: cuda.to_device(np.array([None])), "plain data"),
        (lambda: cuda.device_array(4, strides=(16,)), "a new array is contiguous"),
        (lambda: cuda.as_cuda_array(np.zeros(1)), "not an array on the device"),
    ]:
        with pytest.raises(ArgumentError, match=re.escape(message)):
            wrong()
    with pytest.raises(ValueError, match="read-only"):
        cuda.to_device(np.zeros(1, PAIR))[0]["x"] = 1


def test_streams_events_and_pinned_memory():
    @cuda.jit
    def double(a):
        if cuda.grid(1) < a.size:
            a[cuda.grid(1)] *= 2

    first, second, start, done = cuda.stream(), cuda.stream(), cuda.event(), cuda.event()
    source, result = cuda.pinned_array(1000, np.float32), np.zeros(1000, np.float32)
    source[:] = 3
    start.record(first)
    device = cuda.to_device(source, stream=first)
    double.forall(1000, stream=first)(device)
    done.record(first)
    done.wait(second)
    with cuda.pinned(result), second.auto_synchronize():
        double[4, 256, second](device)
        device.copy_to_host(result, stream=second)
    assert (result == 12).all()
    assert done.query()
    assert cuda.event_elapsed_time(start, done) > 0
    mapped = cuda.mapped_array_like(result)
    mapped[:] = 1
    double[4, 256](mapped)
    cuda.synchronize()
    assert (mapped == 2).all()


def test_devices():
    device = cuda.select_device(0)
    with cuda.gpus[0]:
        assert cuda.get_current_device() == cuda.current_context().device == device
    assert (device.WARP_SIZE, device.MAX_THREADS_PER_BLOCK, device.MAX_BLOCK_DIM_Z) == (32, 1024, 64)
    assert device.MULTIPROCESSOR_COUNT > 0
    assert device.compute_capability >= (5, 0)
    assert device.name in repr(device)
    with pytest.raises(ArgumentError, match="no device 99"):
        cuda.select_device(99)
    with pytest.raises(AttributeError, match="has no 'open_ipc_array'"):
        cuda.open_ipc_array  # noqa: B018


def test_random_states_are_numbas():
    @cuda.jit
    def draw(states, out):
        out[cuda.grid(1)] = xoroshiro128p_next(states, cuda.grid(1))

    # The numbers were recorded from numba-cuda 0.30.
    out = np.zeros(5, np.uint64)
    draw[1, 5](create_xoroshiro128p_states(5, seed=42, subsequence_start=3), out)
    assert out.tolist() == [
        18145321244964338411,
        6653202782951576151,
        7248801973434191848,
        3765599703990677478,
        11459351980519115202,
    ]
    assert len(create_xoroshiro128p_states(0, seed=1)) == 0


@pytest.mark.parametrize("size", [0, 1, 300])
def test_reduce_uses_init_once(size):
    add = cuda.reduce(lambda a, b: a + b)
    numbers, into = np.arange(1, 400, dtype=np.int32), cuda.to_device(np.zeros(2, np.int32))
    assert add(numbers, size, init=7) == numbers[:size].sum() + 7
    assert add(cuda.to_device(numbers)[:size], res=into, stream=cuda.stream()) is None
    assert into.copy_to_host().tolist() == [numbers[:size].sum(), 0]


def test_reduce_reads_each_element_once(monkeypatch):
    if cuda.devices.backend() == "reference":
        monkeypatch.setenv("CS2CU_BACKEND", "cpu")
    numbers = np.random.default_rng(1).integers(1 << 62, size=300_001)
    assert cuda.reduce(lambda a, b: a ^ b)(numbers) == np.bitwise_xor.reduce(numbers)


def test_other_libraries_are_told_the_arrays_stream():
    if not cuda.devices.cupy():
        assert not hasattr(cuda.device_array(1), "__cuda_array_interface__")
        return
    stream = cuda.stream()
    assert cuda.device_array(1, stream=stream).__cuda_array_interface__["stream"] == stream.handle


@pytest.mark.parametrize("size", [5, -1])
def test_reduce_refuses_a_size_outside_the_array(size):
    with pytest.raises(ArgumentError, match="has 4 elements"):
        cuda.reduce(lambda a, b: a + b)(np.ones(4), size=size)


def test_a_reset_leaves_arrays_valid():
    array = cuda.to_device(np.arange(3))
    cuda.get_current_device().reset()
    cuda.current_context().reset()
    assert array.copy_to_host().tolist() == [0, 1, 2]


def test_a_launch_takes_default_arguments():
    @cuda.jit
    def add(a, step=1, scale=1.0):
        a[0] += step * scale

    a = cuda.to_device(np.zeros(1))
    for _ in range(2):
        add[1, 1](a)
        add[1, 1](a, 10)
        add[1, 1](a, scale=100.0)
    assert a[0] == 222
    assert len(add.specialize(a).overloads) == 1
    with pytest.raises(ArgumentError, match="needs an argument for 'a'"):
        add[1, 1]()


def test_a_kernel_sees_the_strides_of_a_device_array():
    @cuda.jit
    def look(a, out):
        out[0], out[1] = a.strides
        a[1, 0] += a[0, 1]

    out = cuda.device_array(2, np.int64)
    for order, index in [("C", ...), ("F", ...), ("C", np.s_[::-2, 1::2]), ("C", ...)]:
        expected = np.arange(12.0).reshape(3, 4).copy(order)
        whole = cuda.to_device(expected)
        look[1, 1](whole[index], out)
        expected[index][1, 0] += expected[index][0, 1]
        assert tuple(out.copy_to_host()) == expected[index].strides
        assert whole.copy_to_host().tolist() == expected.tolist()


def test_a_mapped_array_is_the_hosts():
    first, second = np.zeros((1, 2)), np.zeros((1, 2))
    with cuda.mapped(first) as alone:
        make_increment()(alone)
        assert alone.device_ctypes_pointer.value == first.ctypes.data
    with cuda.mapped(second, np.zeros(0), stream=cuda.stream()) as (target, _):
        target.copy_to_device(cuda.to_device(first))
        cuda.synchronize()
    assert first.tolist() == second.tolist() == [[1, 2]]
    with pytest.raises(ArgumentError, match="not a list"), cuda.mapped([1]):
        pass


def test_a_callback_follows_the_streams_work():
    def fail(*_):
        raise KeyError(7)

    stream, host, seen = cuda.stream(), cuda.pinned_array(1), []
    host[0] = 0
    cuda.to_device(np.ones(1), stream).copy_to_host(host, stream)
    with pytest.warns(RuntimeWarning, match="KeyError"):
        stream.add_callback(fail)
        stream.add_callback(lambda *given: seen.append((*given, host[0])), "tag")
        stream.synchronize()
    assert seen == [(stream, 0, "tag", 1)]


def test_a_function_that_requires_a_context_has_one_on_a_new_thread():
    @cuda.require_context
    def has_context(otherwise):
        cupy = cuda.devices.cupy()
        return bool(cupy.cuda.driver.ctxGetCurrent()) if cupy else otherwise

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(has_context, otherwise=True).result()
    assert has_context.__name__ == "has_context"


@pytest.mark.nvrtc
def test_the_version_of_cuda():
    assert (12, 0) <= cuda.runtime.get_version() < (20, 0)
