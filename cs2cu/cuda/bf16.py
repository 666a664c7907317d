"""Stands in for `numba.cuda.bf16`, whose functions only device code can call."""

from translator.frontend.python.live.libraries import DeviceName


def __getattr__(name: str) -> object:
    return getattr(DeviceName("cuda.bf16"), name)
