"""The device that kernels are timed on. It is all that `bench` and `tune` know of a GPU."""

from collections.abc import Callable
from typing import Any, NamedTuple

from translator.run.backends.base import BackendFactory


class Rig(NamedTuple):
    name: str
    factory: BackendFactory
    arrays: Any
    """The module whose arrays lie on the device: CuPy, or NumPy."""
    view: Callable[[Any, tuple[int, ...], Any], Any]
    """Takes an array of bytes, a shape and a dtype."""
    download: Callable[[Any], Any]
    seconds_per_call: Callable[[Callable[[], object]], float]


def gpu_rig() -> Rig:
    """Raises BackendError if there is no GPU."""
    from translator.run.backends.gpu.backend import GpuBackend
    from translator.run.backends.gpu.device import import_cupy

    cupy = import_cupy()
    from translator.tools.hardware.timing import seconds_per_call

    def view(raw: Any, shape: tuple[int, ...], dtype: Any) -> Any:
        return cupy.ndarray(shape, dtype, raw.data)

    name = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
    return Rig(name, GpuBackend, cupy, view, cupy.asnumpy, seconds_per_call)
