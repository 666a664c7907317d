"""The version of CUDA. As in Numba, it is NVRTC's."""

from translator.run.backends import nvrtc


def get_version() -> tuple[int, int]:
    return nvrtc.version()
