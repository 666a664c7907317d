"""Stand-ins for CuPy, PyTorch and their arrays, on which the `gpu` back end runs with no GPU."""

import ctypes
import struct
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np

from translator.ir import abi
from translator.run.backends.gpu import backend, device
from translator.run.backends.parameters import struct_format

DEFAULT, SIDE, OURS = 1, 70, 90
NEAR, FAR, MANAGED = 0x1000, 0x2000, 0x3000
"""`FAR` is on the second GPU."""


class Interface:
    def __init__(self, address=NEAR, **changes):
        self.__cuda_array_interface__ = {"shape": (4,), "typestr": "<f4", "data": (address, False), **changes}


class Described:
    """An array whose interface follows its attributes."""

    def __init__(self, address=NEAR, shape=(4,), dtype="f4", strides=None):
        self.address, self.shape, self.dtype, self.steps = address, shape, np.dtype(dtype), strides
        self.ndim = len(shape)

    @property
    def __cuda_array_interface__(self):
        return {"shape": self.shape, "typestr": self.dtype.str, "data": (self.address, False), "strides": self.steps}


class CupyArray(Described):
    data = property(lambda self: SimpleNamespace(ptr=self.address, device_id=int(self.address in (FAR, MANAGED))))
    _c_contiguous = property(lambda self: self.steps is None)


class Tensor(Described):
    requires_grad, is_cuda, version = False, True, 0
    is_conj = is_neg = staticmethod(lambda: False)

    def is_contiguous(self):
        return self.steps is None

    def data_ptr(self):
        return self.address

    def get_device(self):
        return int(self.address == FAR)


class DriverError(RuntimeError):
    pass


def install_torch(monkeypatch):
    torch = MagicMock(Tensor=Tensor)
    torch._C._cuda_getCurrentRawStream.return_value = 0
    torch.autograd.graph.increment_version = lambda tensor: setattr(tensor, "version", tensor.version + 1)
    monkeypatch.setitem(sys.modules, "torch", torch)
    return torch


class Gpu:
    """A machine with two GPUs. `log` lists the launches and the waits, and `launches` all that the driver was given."""

    def __init__(self, monkeypatch):
        self.log, self.launches, self.is_capturing, self.before_reading = [], [], False, lambda: None
        cupy, recorded, thread = MagicMock(ndarray=CupyArray), [], threading.local()
        cupy.from_dlpack = lambda capsule: CupyArray()
        self.cuda, self.stream = cupy.cuda, SimpleNamespace(ptr=0, is_capturing=lambda: self.is_capturing)
        self.stream.synchronize = lambda: self.log.append("the host waits")
        self.cuda.get_current_stream = lambda *_: self.stream
        self.cuda.Stream.from_external = lambda given: Entered(lambda: self._current(given.handle))
        driver, runtime = self.cuda.driver, self.cuda.runtime
        driver.CUDADriverError = runtime.CUDARuntimeError = DriverError
        driver.ctxGetCurrent, driver.launchKernel = lambda: getattr(thread, "context", 0), self._launch
        runtime.getDevice, runtime.getDeviceCount = lambda: 0, lambda: 2
        runtime.setDevice = lambda _: setattr(thread, "context", 1)
        runtime.streamIsCapturing = lambda _: self.is_capturing
        runtime.eventRecord = lambda _, stream: recorded.append(stream)
        runtime.streamWaitEvent = lambda stream, _: self.log.append(f"{stream} waits for {recorded.pop()}")
        runtime.pointerGetAttributes = lambda at: SimpleNamespace(type=3 if at == MANAGED else 2, device=int(at == FAR))
        image = MagicMock(handle=lambda function: function, local_bytes=lambda _: 0, multiprocessors=100)
        monkeypatch.setitem(sys.modules, "cupy", cupy)
        monkeypatch.setattr(device, "why_no_gpu", lambda: None)
        monkeypatch.setattr(backend, "Image", lambda _: image)

    @contextmanager
    def _current(self, handle):
        before, self.stream.ptr = self.stream.ptr, handle
        try:
            yield
        finally:
            self.stream.ptr = before

    def _launch(self, function, *operands):
        if not self.cuda.driver.ctxGetCurrent():
            raise DriverError("CUDA_ERROR_INVALID_CONTEXT")
        self.before_reading()
        *shape, stream, parameters, _ = operands
        formats = [f"<{struct_format(part)}" for type in abi.passed_types(function) for part in abi.flat_types(type)]
        slots = (ctypes.c_void_p * len(formats)).from_address(parameters)
        data = [ctypes.string_at(at, struct.calcsize(format)) for format, at in zip(formats, slots, strict=True)]
        values = [struct.unpack(*pair)[0] for pair in zip(formats, data, strict=True)]
        self.launches.append(SimpleNamespace(function=function, shape=shape, stream=stream, values=values, data=data))
        self.log.append("launch")


class Entered:
    """A context manager that can be used again, as a stream can."""

    def __init__(self, make):
        self._make = make

    def __enter__(self):
        self._open = self._make()
        self._open.__enter__()

    def __exit__(self, *exception):
        return self._open.__exit__(*exception)
