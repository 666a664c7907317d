"""The gpu back end's fast path, on a stand-in for CuPy that records what the driver would be given."""

import ctypes
from types import SimpleNamespace

import numpy as np
import pytest

import cs2cu
from cs2cu import cuda
from translator.run.arguments.resident import Resident
from translator.run.backends.base import Chooser
from translator.run.backends.gpu import shortcut, streams
from translator.run.backends.reference import ReferenceBackend

CURRENT, OTHER = 11, 22
DECLINED = "declined"


class DriverError(Exception):
    pass


class Array:
    def __init__(self, address, shape=(4,), dtype=np.float32, is_contiguous=True):
        self.data, self.shape = SimpleNamespace(ptr=address), shape
        self.dtype, self._c_contiguous = np.dtype(dtype), is_contiguous


class Driver:
    """`log` holds each launch's stream and first three flat arguments, and each wait's two streams."""

    def __init__(self):
        self.log, self.plans, self.before_reading = [], 0, lambda: None

    def chooser(self, kernel):
        spare = []

        def choose(device, grid, block, shared_bytes, values):
            self.plans += 1
            return kernel, (), spare, queue

        def queue(stream, parameters, _):
            self.before_reading()
            last = np.ctypeslib.as_ctypes_type(np.dtype(kernel.parameters[1].type.dtype))
            slots = (ctypes.c_void_p * 3).from_address(parameters)
            types = ctypes.c_uint64, ctypes.c_int32, last
            self.log.append((stream, *[type.from_address(at).value for type, at in zip(types, slots, strict=True)]))

        return Chooser(choose, frozenset({1}))


@pytest.fixture
def driver(monkeypatch):
    driver, choosers = Driver(), {}
    runtime = SimpleNamespace(
        getDeviceCount=lambda: 1, getDevice=int, streamIsCapturing=lambda _: False, CUDARuntimeError=DriverError
    )
    errors, current = SimpleNamespace(CUDADriverError=DriverError), SimpleNamespace(ptr=CURRENT)
    in_cuda = SimpleNamespace(runtime=runtime, driver=errors, get_current_stream=lambda _: current)
    monkeypatch.setattr(shortcut, "import_cupy", lambda: SimpleNamespace(ndarray=Array, cuda=in_cuda))
    monkeypatch.setattr(streams, "order", lambda *both: driver.log.append(both))
    monkeypatch.setattr(ReferenceBackend, "chooser", lambda _, each: choosers.setdefault(each, driver.chooser(each)))
    return driver


def fill(a, value):
    a[cuda.grid(1)] = value


@pytest.fixture
def warmed(driver, monkeypatch):
    """Gives a kernel that has gone the long way with each of these numbers, and then only logs that it would."""

    def make(*numbers, function=fill):
        kernel = cs2cu.kernel(function, backend="reference")
        for number in numbers:
            kernel[1, 4](np.zeros(4, np.float32), number)
        monkeypatch.setattr(kernel, "launch", lambda *_: driver.log.append(DECLINED))
        return kernel

    return make


def test_every_launch_reads_its_arguments_and_the_plan_is_remembered(driver, warmed):
    kernel, a = warmed(1), Array(64)
    kernel[1, 4](a, 1)
    kernel[1, 4](Array(128), value=2)
    a.data.ptr = 256
    kernel.forall(4, 4)(a, 3)
    kernel.forall(4, 4)(Resident(a), 4)
    assert driver.plans == 2
    kernel[1, 4](Array(64, (9,)), 5)
    assert [each[1:] for each in driver.log] == [(64, 4, 1), (128, 4, 2), (256, 4, 3), (256, 4, 4), (64, 9, 5)]
    assert driver.plans == 3


def test_what_is_wrong_or_unusual_goes_the_long_way(driver, warmed):
    kernel, a = warmed(1), Array(64)
    arrays = [Array(66), Array(64, (2, 2)), Array(64, ()), Array(0, (0,)), Array(64, (2**31,)), np.zeros(4, "f4"), None]
    arrays += [Array(64, dtype=np.int32), Array(64, is_contiguous=False), Resident(np.zeros(4, "f4"))]
    wrong = [(a,), (a, 1, 1), *[(each, 1) for each in arrays], *[(a, x) for x in (2**63, 1.0, True, np.int32(1), "1")]]
    for arguments in wrong:
        kernel[1, 4](*arguments)
    assert driver.log == [DECLINED] * len(wrong)


def test_each_class_of_number_reaches_its_own_kernel(driver, warmed):
    kernel = warmed(1, 2**63, 0.5, np.float32(1))
    for number in (-1, 0.1, np.float32(0.25), 2**63 + 1):
        kernel[1, 4](Array(64), number)
    assert driver.log == [(CURRENT, 64, 4, -1), (CURRENT, 64, 4, 0.1), (CURRENT, 64, 4, 0.25), DECLINED]


def test_a_declared_signature_takes_pythons_numbers(driver, warmed):
    kernel = warmed(1, function=cuda.jit("void(float32[::1], int32)")(fill))
    kernel[1, 4](Array(64), 7)
    kernel[1, 4](Array(64), 2**31)
    assert driver.log == [(CURRENT, 64, 4, 7), DECLINED]


def test_only_cupys_arrays_are_ordered_with_its_current_stream(driver, warmed):
    kernel, a = warmed(1), Array(64)
    kernel[1, 4, cuda.external_stream(OTHER)](Resident(a), 1)
    kernel[1, 4, cuda.external_stream(CURRENT)](a, 2)
    kernel[1, 4, cuda.external_stream(OTHER)](a, 3)
    assert driver.log == [(OTHER, 64, 4, 1), (CURRENT, 64, 4, 2), (CURRENT, OTHER), (OTHER, 64, 4, 3), (OTHER, CURRENT)]


def test_launches_that_overlap_keep_their_own_arguments(driver, warmed):
    kernel = warmed(1)

    def interrupt():
        driver.before_reading = lambda: None
        kernel[1, 4](Array(128), 2)

    kernel[1, 4](Array(32), 0)
    driver.before_reading = interrupt
    kernel[1, 4](Array(64), 1)
    assert driver.log == [(CURRENT, 32, 4, 0), (CURRENT, 128, 4, 2), (CURRENT, 64, 4, 1)]


def test_a_launch_that_the_driver_refuses_goes_the_long_way(driver, warmed):
    def refuse():
        raise DriverError

    kernel, driver.before_reading = warmed(1), refuse
    kernel[1, 4](Array(64), 1)
    assert driver.log == [DECLINED]
