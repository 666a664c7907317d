"""The few names below `numba.cuda.cudadrv` that programs use: the class of device arrays, and exceptions."""

from cs2cu.cuda import devicearray
from cs2cu.cuda.cudadrv import driver, error

__all__ = ["devicearray", "driver", "error"]
