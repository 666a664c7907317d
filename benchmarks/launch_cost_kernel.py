"""The kernel that launch_cost.py gives both to Numba and to cs2cu."""

from numba import cuda


@cuda.jit
def numba_add(a, b, c):
    i = cuda.grid(1)
    if i < c.size:
        c[i] = a[i] + b[i]
