"""The kernels that launch_cost.py gives both to Numba and to cs2cu."""

from numba import cuda


@cuda.jit
def numba_add(a, b, c):
    i = cuda.grid(1)
    if i < c.size:
        c[i] = a[i] + b[i]


@cuda.jit
def mix(a, b, weight, step):
    i = cuda.grid(1)
    if i < b.size:
        b[i] = weight * a[i] + step


@cuda.jit
def first(a, b, count):
    i = cuda.grid(1)
    if i < count:
        b[i] = a[i]


@cuda.jit
def product(a, b, c):
    j, i = cuda.grid(2)
    if i < c.shape[0] and j < c.shape[1]:
        total = a[i, 0] * b[0, j]
        for k in range(1, a.shape[1]):
            total += a[i, k] * b[k, j]
        c[i, j] = total


@cuda.jit
def mix_tuples(arrays, numbers):
    i = cuda.grid(1)
    if i < arrays[1].size:
        arrays[1][i] = numbers[0] * arrays[0][i] + numbers[1]


@cuda.jit
def turn(a, b, phase, weights):
    i = cuda.grid(1)
    if i < b.size:
        b[i] = phase * a[i]
        if weights is not None:
            b[i] *= weights[i]
