"""The `gpu` back end's dealings with other libraries' arrays, against stand-ins for CuPy and PyTorch."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

from tests.run.stand_in_gpu import DEFAULT, FAR, MANAGED, OURS, SIDE, CupyArray, Gpu, Interface, Tensor, install_torch
from translator import ArgumentError
from translator.run.backends import nvrtc
from translator.run.backends.gpu import device
from translator.run.loading import choose_backend

SOURCE = """
using Cudafy;
public class K { [Cudafy] public static void Copy(GThread t, float[] a, float[] c) { c[0] = a[0]; } }"""


class OtherTensor(Tensor):
    """The quick path reads a subclass through its interface."""


class HostTensor(Tensor):
    def __init__(self):
        self.values = np.zeros(4, "f4")
        self.__dlpack__, self.__dlpack_device__ = self.values.__dlpack__, self.values.__dlpack_device__


class Exporter:
    """Has only DLPack. Its capsules are real ones, of NumPy's."""

    def __init__(self, log, place=(2, 0), is_writable=True):
        self.log, self.values, self.__dlpack_device__ = log, np.zeros(4, "f4"), lambda: place
        self.values.flags.writeable = is_writable

    def __dlpack__(self, *, stream, max_version):
        self.log.append(f"{stream} waits for the exporter")
        return self.values.__dlpack__(max_version=max_version)


@pytest.fixture
def torch(monkeypatch):
    return install_torch(monkeypatch)


@pytest.fixture
def gpu(monkeypatch):
    return Gpu(monkeypatch)


@pytest.fixture(params=["first launch", "later launch"])
def copy(request, gpu, torch, load_source):
    """Only a later launch tries the quick path, and only for classes that it has seen."""
    launch = load_source(SOURCE, "gpu", optimize=False).Copy[1, 1]
    if request.param == "later launch":
        for kinds in product([CupyArray, Interface, Tensor, OtherTensor], repeat=2):
            launch(*[kind() for kind in kinds])
        gpu.log.clear()
    return launch


def ordered(ours, theirs):
    return ["launch"] if ours == theirs else [f"{ours} waits for {theirs}", "launch", f"{theirs} waits for {ours}"]


@pytest.mark.parametrize("ours", [0, OURS])
def test_cupy_arrays_need_no_wait(gpu, copy, ours):
    gpu.stream.ptr = ours
    copy(CupyArray(), CupyArray(MANAGED))
    assert gpu.log == ["launch"]


@pytest.mark.parametrize("ours", [0, OURS])
@pytest.mark.parametrize("theirs", [0, SIDE, OURS])
class TestOrdering:
    @pytest.mark.parametrize("kind", [Tensor, OtherTensor])
    def test_with_the_current_stream_of_torch(self, gpu, copy, torch, ours, theirs, kind):
        gpu.stream.ptr, torch._C._cuda_getCurrentRawStream.return_value = ours, theirs
        source, target = kind(), kind()
        copy(source, target)
        assert gpu.log == ordered(ours or DEFAULT, theirs or DEFAULT)
        assert (source.version, target.version) == (0, 1)

    def test_with_the_stream_that_an_array_names(self, gpu, copy, ours, theirs):
        gpu.stream.ptr = ours
        copy(Interface(stream=theirs or None), CupyArray())
        assert gpu.log == ordered(ours or DEFAULT, theirs or DEFAULT)


@pytest.mark.parametrize("has_interface", [False, True])
def test_dlpack_is_given_our_stream_and_the_launch_waits(gpu, copy, has_interface):
    source = Exporter(gpu.log)
    if has_interface:
        vars(source).update(vars(Interface(version=2)))
    copy(source, CupyArray())
    assert gpu.log == ["1 waits for the exporter", "launch", "the host waits"]


def test_nothing_waits_while_a_graph_is_captured(gpu, copy):
    gpu.stream.ptr, gpu.is_capturing = OURS, True
    source = Exporter(gpu.log)
    vars(source).update(vars(Interface(version=2)))
    copy(source, Interface(stream=SIDE))
    assert gpu.log == ["launch"]


def test_a_new_thread_gets_a_context(gpu, copy):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(copy, CupyArray(), CupyArray()).result()
    assert gpu.log == ["launch"]


class Deleted(Exporter):
    @property
    def __cuda_array_interface__(self):
        raise RuntimeError("Array has been deleted.")


def tensor(**changes):
    vars(changed := OtherTensor()).update(changes)
    return changed


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (CupyArray(FAR), "is on device 1, but the current device is 0"),
        (Interface(FAR), "is on device 1"),
        (Tensor(FAR), "is on device 1"),
        (Interface(0), "has a shape, but no memory"),
        (Exporter([], place=(2, 1)), "is on device 1"),
        (Exporter([], place=(10, 0)), "is not in an NVIDIA GPU's memory"),
        (Exporter([], is_writable=False), "is read-only"),
        (Deleted([]), "cannot be passed to a kernel: Array has been deleted"),
        (Interface(mask=Interface()), "is a masked array"),
        (np.ma.masked_equal(np.float32([1, 2]), 2), "is a masked array"),
        (tensor(requires_grad=True), r"needs gradients.*detach\(\)"),
        (tensor(is_neg=lambda: True), "is a view whose sign"),
        (tensor(get_mask=None), "is a masked tensor"),
    ],
)
def test_refusals_name_the_argument(gpu, copy, torch, target, message):
    with pytest.raises(ArgumentError, match=f"Copy: 'c' {message}"):
        copy(CupyArray(), target)
    assert gpu.log == []


def test_on_the_host_a_write_bumps_a_version_and_an_empty_mask_is_harmless(load_source, torch):
    copy, source, target = load_source(SOURCE, "reference").Copy[1, 1], HostTensor(), HostTensor()
    copy(source, target)
    assert (source.version, target.version) == (0, 1)
    copy(np.ma.masked_equal(np.float32([5]), 2), target)
    assert target.values[0] == 5


@pytest.mark.parametrize(
    ("capability", "driver", "reason"),
    [("90", 13000, None), ("130", 14000, None), ("61", 13000, "too old.*cuda12"), ("90", 12080, "for CUDA 12")],
)
def test_auto_takes_only_a_gpu_that_nvrtc_can_build_for(gpu, monkeypatch, capability, driver, reason):
    monkeypatch.setattr(nvrtc, "version", lambda: (13, 2))
    monkeypatch.setattr(nvrtc, "architectures", lambda: [75, 90, 120])
    gpu.cuda.Device().compute_capability, gpu.cuda.runtime.driverGetVersion = capability, lambda: driver
    assert choose_backend("auto") == ("cpu" if reason else "gpu")
    assert reason is None or re.search(reason, device.why_no_gpu_backend())
