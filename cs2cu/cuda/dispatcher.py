"""Numba's name for the class of kernels, which programs test for and annotate with."""

from translator.run.live import LiveKernel as CUDADispatcher

__all__ = ["CUDADispatcher"]
