"""Python kernels of further kinds, written to find the mistakes that verify misses."""

import math

from numba import cuda, float32

THREADS = 64


@cuda.jit
def gradient(image, slopes):
    x, y = cuda.grid(2)
    if 0 < x < image.shape[1] - 1 and 0 < y < image.shape[0] - 1:
        slopes[y, x, 0] = image[y, x + 1] - image[y, x - 1]
        slopes[y, x, 1] = image[y + 1, x] - image[y - 1, x]


@cuda.jit
def haversine(start, end, distances):
    i = cuda.grid(1)
    if i < distances.size:
        north = math.sin((end[i, 0] - start[i, 0]) / 2)
        east = math.sin((end[i, 1] - start[i, 1]) / 2)
        distances[i] = north * north + math.cos(start[i, 0]) * math.cos(end[i, 0]) * east * east


@cuda.jit
def group_sums(groups, values, sums, counts):
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(sums, groups[i], values[i])
        cuda.atomic.add(counts, groups[i], 1)


@cuda.jit
def rolling_max(values, peaks, window):
    i = cuda.grid(1)
    if i < values.size:
        peak = values[i]
        for j in range(max(0, i - window), i):
            peak = max(peak, values[j])
        peaks[i] = peak


@cuda.jit
def row_norms(matrix, norms):
    squares = cuda.shared.array(THREADS, float32)
    row, lane = cuda.blockIdx.x, cuda.threadIdx.x
    total = float32(0)
    for column in range(lane, matrix.shape[1], THREADS):
        total += matrix[row, column] ** 2
    squares[lane] = total
    cuda.syncthreads()
    half = THREADS // 2
    while half > 0:
        if lane < half:
            squares[lane] += squares[lane + half]
        cuda.syncthreads()
        half //= 2
    if lane == 0:
        norms[row] = math.sqrt(squares[0])


@cuda.jit
def outer(a, b, product):
    j, i = cuda.grid(2)
    if i < a.size and j < b.size:
        product[i, j] = a[i] * b[j]


@cuda.jit
def luminance(image, grey):
    x, y = cuda.grid(2)
    if y < grey.shape[0] and x < grey.shape[1]:
        grey[y, x] = 0.21 * image[y, x, 0] + 0.72 * image[y, x, 1] + 0.07 * image[y, x, 2]


@cuda.jit
def smooth_series(series, smoothed, share):
    i = cuda.grid(1)
    if i >= series.shape[0]:
        return
    smoothed[i, 0] = series[i, 0]
    for t in range(1, series.shape[1]):
        smoothed[i, t] = share * series[i, t] + (1 - share) * smoothed[i, t - 1]
