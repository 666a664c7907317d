"""The ten kernels of kernels.cs in Numba-CUDA. Both Numba and cs2cu are given this file."""

import math

from numba import cuda, float32

f32 = float32


@cuda.jit
def vector_add(a, b, c, n):
    i = cuda.grid(1)
    if i < n:
        c[i] = a[i] + b[i]


@cuda.jit
def threshold(src, dst, n):
    i = cuda.grid(1)
    if i < n:
        dst[i] = 255 if src[i] > 100 else 0


@cuda.jit
def stencil(u, v, n):
    x, y = cuda.grid(2)
    if 0 < x < n - 1 and 0 < y < n - 1:
        v[y, x] = f32(0.25) * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1])


@cuda.jit
def matmul(a, b, c, n):
    x, y = cuda.grid(2)
    if x < n and y < n:
        c[y, x] = 0
        for k in range(n):
            c[y, x] += a[y, k] * b[k, x]


@cuda.jit
def nbody(p, f, n):
    i = cuda.grid(1)
    if i >= n:
        return
    f[i, 0] = f[i, 1] = f[i, 2] = 0
    for j in range(n):
        dx, dy, dz = p[j, 0] - p[i, 0], p[j, 1] - p[i, 1], p[j, 2] - p[i, 2]
        d = dx * dx + dy * dy + dz * dz + f32(0.01)
        s = p[j, 3] / (d * math.sqrt(d))
        f[i, 0] += dx * s
        f[i, 1] += dy * s
        f[i, 2] += dz * s


@cuda.jit
def histogram(data, bins, n):
    i = cuda.grid(1)
    if i < n:
        cuda.atomic.add(bins, data[i], 1)


@cuda.jit
def atomic_sum(data, total, n):
    i = cuda.grid(1)
    if i < n:
        cuda.atomic.add(total, 0, data[i])


@cuda.jit
def row_first(a, b, n):
    x, y = cuda.grid(2)
    if x < n and y < n:
        b[x, y] = f32(2) * a[x, y]


@cuda.jit
def block_sum(data, sums, n):
    cache = cuda.shared.array(256, float32)
    t = cuda.threadIdx.x
    total = f32(0)
    for i in range(cuda.grid(1), n, cuda.gridsize(1)):
        total += data[i]
    cache[t] = total
    cuda.syncthreads()
    half = 128
    while half > 0:
        if t < half:
            cache[t] += cache[t + half]
        cuda.syncthreads()
        half //= 2
    if t == 0:
        sums[cuda.blockIdx.x] = cache[0]


@cuda.jit
def mandelbrot(steps, n):
    x, y = cuda.grid(2)
    if x >= n or y >= n:
        return
    cr, ci, r, i, k = 3.0 * x / n - 2, 3.0 * y / n - 1.5, 0.0, 0.0, 0
    while k < 256 and r * r + i * i < 4:
        r, i = r * r - i * i + cr, 2 * r * i + ci
        k += 1
    steps[y, x] = k
