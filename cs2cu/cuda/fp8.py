"""Stands in for numba-cuda's 8-bit floats, which only device code can use."""

from translator.frontend.python.live.libraries import DeviceName


def __getattr__(name: str) -> object:
    return getattr(DeviceName("cuda.fp8"), name)
