"""The few names below `numba.cuda.cudadrv` that programs use: device arrays, exceptions and the version."""

from cs2cu.cuda import devicearray
from cs2cu.cuda.cudadrv import driver, error, runtime

__all__ = ["devicearray", "driver", "error", "runtime"]
