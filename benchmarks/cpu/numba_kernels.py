"""The kernels of kernels.cs, as one would write them for Numba's CPU target."""

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def Add(a, b, c):
    for i in prange(c.size):
        c[i] = a[i] + b[i]


@njit(parallel=True)
def Stencil(u, v):
    for y in prange(1, v.shape[0] - 1):
        for x in range(1, v.shape[1] - 1):
            v[y, x] = np.float32(0.25) * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1])


@njit(parallel=True)
def Reduce(a, sums):
    for block in prange(sums.size):
        total = np.float32(0)
        for i in range(256):
            total += a[block * 256 + i]
        sums[block] = total
