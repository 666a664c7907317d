"""Numba's name for the exception that says that there is no GPU."""

from cs2cu.cuda.cudadrv.driver import CudaSupportError

__all__ = ["CudaSupportError"]
