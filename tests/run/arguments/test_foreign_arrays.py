"""Arrays of PyTorch, JAX and Numba on a real GPU. `test_array_protocols.py` checks the same rules without one."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from translator import ArgumentError

pytestmark = pytest.mark.gpu

N = 1 << 16
CYCLES = 300_000_000
SOURCE = """
using Cudafy;
public class K
{
    [Cudafy] public static void Copy(GThread t, float[] a, float[] c)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < c.Length) c[i] = a[i];
    }
}"""


@pytest.fixture
def copy(load_source, cupy):
    """The kernel after one launch, so that nothing is left to load and the quick path is on."""
    launch = load_source(SOURCE, "gpu").Copy[N // 256, 256]
    launch(cupy.zeros(N, "f4"), cupy.zeros(N, "f4"))
    cupy.cuda.Device().synchronize()
    return launch


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def stall(cupy):
    """Keeps CuPy's current stream busy for a tenth of a second or more."""
    code = 'extern "C" __global__ void stall(long long n) { for (auto t = clock64(); clock64() - t < n;); }'
    kernel = cupy.RawKernel(code, "stall")
    kernel((1,), (1,), (np.int64(0),))
    return lambda: kernel((1,), (1,), (np.int64(CYCLES),))


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    # Loading a kernel waits for the whole device, which would hide a missing wait.
    torch.cuda._sleep(1)
    torch.zeros(N, device="cuda").fill_(1).clone().sum().item()
    return torch


@pytest.fixture
def jax():
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    return jax


class Interface:
    def __init__(self, values, **changes):
        self.values, self.__cuda_array_interface__ = values, {**values.__cuda_array_interface__, **changes}


def test_a_launch_from_a_new_thread(copy, cupy):
    source, target = cupy.ones(N, "f4"), cupy.zeros(N, "f4")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(copy, source, target).result()
    assert target.get().sum() == N


def test_a_first_launch_and_a_load_from_new_threads(load_source, cupy):
    source, target = cupy.ones(N, "f4"), cupy.zeros(N, "f4")
    with ThreadPoolExecutor(1) as pool:
        module = pool.submit(load_source, SOURCE, "gpu").result()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(module.Copy[N // 256, 256], source, target).result()
    assert target.get().sum() == N


def test_the_kernel_waits_for_a_side_stream_of_torch(copy, torch):
    source, target = torch.zeros(N, device="cuda"), torch.zeros(N, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        copy(source.fill_(1), target)
        assert not torch.cuda.current_stream().query(), "the launch made the host wait"
    torch.cuda.synchronize()
    assert target.sum().item() == N


def test_a_side_stream_of_torch_waits_for_the_kernel(copy, torch, stall):
    source, target, seen = (torch.full((N,), value, device="cuda") for value in (1.0, 0.0, 0.0))
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    stall()
    with torch.cuda.stream(side):
        copy(source, target)
        seen.copy_(target)
    torch.cuda.synchronize()
    assert seen.sum().item() == N


def test_a_side_stream_of_cupy_waits_for_torch(copy, cupy, torch):
    source, target = torch.zeros(N, device="cuda"), torch.zeros(N, device="cuda")
    with cupy.cuda.Stream(non_blocking=True):
        torch.cuda._sleep(CYCLES)
        copy(source.fill_(1), target)
        assert target.sum().item() == N


def test_tensors_can_be_captured_into_a_graph(copy, cupy, torch):
    source, target = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        copy(source, target)
        stream.end_capture().launch()
        stream.synchronize()
    assert target.sum().item() == N


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_tensor_that_needs_gradients_is_refused(copy, torch, device):
    with pytest.raises(ArgumentError, match=r"'a' needs gradients.*detach\(\)"):
        copy(torch.ones(N, device=device, requires_grad=True), torch.zeros(N, device=device))


def test_a_lazily_negated_tensor_is_refused(copy, torch):
    with pytest.raises(ArgumentError, match="'a' is a view whose sign"):
        copy(torch._neg_view(torch.ones(N, device="cuda")), torch.zeros(N, device="cuda"))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_autograd_sees_a_write_but_not_a_read(copy, torch, device):
    weights = torch.ones(N, device=device, requires_grad=True)
    read, written = torch.full((N,), 2.0, device=device), torch.full((N,), 3.0, device=device)
    intact, spoilt = (weights * read).sum(), (weights * written).sum()
    copy(read, written)
    intact.backward()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        spoilt.backward()


def test_a_tensor_of_inference_mode_can_be_written(copy, torch):
    with torch.inference_mode():
        source, target = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
        copy(source, target)
        assert target.sum().item() == N


def test_the_kernel_waits_for_a_result_that_jax_is_computing(copy, cupy, jax):
    @jax.jit
    def slow(matrix, value):
        for _ in range(12):
            matrix = jax.numpy.sign(matrix @ matrix)
        return matrix.reshape(-1)[:N] * value

    matrix, target = jax.numpy.ones((8192, 8192)), cupy.zeros(N, "f4")
    slow(matrix, 1.0).block_until_ready()
    for value in (7.0, 8.0):
        copy(slow(matrix, value), target)
        assert set(target.get().tolist()) == {value}


def test_jax_cannot_reuse_an_array_that_the_kernel_has_yet_to_read(copy, cupy, jax, stall):
    fill, target = jax.jit(lambda value: jax.numpy.full(N, value, "float32")), cupy.zeros(N, "f4")
    source = fill(1.0).block_until_ready()
    stall()
    copy(source, target)
    source.delete()
    jax.block_until_ready([fill(2.0) for _ in range(8)])
    assert set(target.get().tolist()) == {1}


def test_an_array_of_jax_cannot_be_written(copy, cupy, jax):
    with pytest.raises(ArgumentError, match="'c' is read-only"):
        copy(cupy.zeros(N, "f4"), jax.numpy.zeros(N))


@pytest.mark.parametrize("has_own_stream", [False, True])
def test_the_kernel_is_ordered_with_numba(copy, cupy, stall, has_own_stream):
    cuda = pytest.importorskip("numba.cuda")
    theirs = cupy.cuda.Stream(non_blocking=True) if has_own_stream else cupy.cuda.Stream.null
    stream = cuda.external_stream(theirs.ptr) if has_own_stream else 0
    ones, source, target = (cuda.to_device(np.full(N, value, "f4"), stream) for value in (1, 0, 0))
    ours, ones, filled = cupy.cuda.Stream(non_blocking=True), cupy.asarray(ones), cupy.asarray(source)
    cupy.cuda.Device().synchronize()
    with theirs:
        stall()
        filled.data.copy_from_device_async(ones.data, ones.nbytes)
    with ours:
        copy(source, target)
    result = target.copy_to_host()
    theirs.synchronize()
    assert result.sum() == N


def test_numbas_arrays_are_checked_on_the_quick_path(cupy, load_source):
    cuda = pytest.importorskip("numba.cuda")
    launch = load_source(SOURCE, "gpu").Copy[1, 4]
    numbers, target = cuda.to_device(np.arange(8, dtype="f4")), cuda.device_array(4, "f4")
    broadcast = cuda.devicearray.DeviceNDArray((4,), (0,), np.dtype("f4"), gpu_data=numbers[3:].gpu_data)
    sources = {(0, 1, 2, 3): numbers, (4, 5, 6, 7): numbers[4:], (0, 2, 4, 6): numbers[::2], (3, 3, 3, 3): broadcast}
    for expected, source in sources.items():
        launch(source, target)
        assert tuple(target.copy_to_host()) == expected
    with pytest.raises(ArgumentError, match="float32"):
        launch(cuda.device_array(4, "i4"), target)


def test_an_array_with_a_mask_is_refused(copy, cupy):
    masked = Interface(cupy.ones(N, "f4"), stream=None, mask=cupy.zeros(N, bool))
    with pytest.raises(ArgumentError, match="'a' is a masked array"):
        copy(masked, cupy.zeros(N, "f4"))


def test_an_array_on_another_gpu_is_refused(copy, cupy):
    if cupy.cuda.runtime.getDeviceCount() < 2:
        pytest.skip("there is only one GPU")
    with cupy.cuda.Device(1):
        far = cupy.ones(N, "f4")
    for source in (far, Interface(far, stream=None)):
        with pytest.raises(ArgumentError, match="'a' is on device 1"):
            copy(source, cupy.zeros(N, "f4"))
