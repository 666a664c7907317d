"""Six kernels of tuned_to.cs as they would be written for Numba. Their cases are in python_twins_cases.py."""

import math

from numba import cuda, float32

THREADS_PER_BLOCK = 256


@cuda.jit
def dense_relu(inputs, weights, bias, output):
    unit, row = cuda.grid(2)
    if row >= output.shape[0] or unit >= output.shape[1]:
        return
    total = float32(0)
    for k in range(inputs.shape[1]):
        total += inputs[row, k] * weights[unit, k]
    output[row, unit] = max(total + bias[unit], float32(0))


@cuda.jit
def gemv(a, x, y, alpha, beta):
    row = cuda.grid(1)
    if row < a.shape[0]:
        dot = float32(0)
        for col in range(a.shape[1]):
            dot += a[row, col] * x[col]
        y[row] = alpha * dot + beta * y[row]


@cuda.jit
def convolve(image, mask, result):
    x, y = cuda.grid(2)
    height, width = image.shape
    if x >= width or y >= height:
        return
    radius = mask.shape[0] // 2
    total = float32(0)
    for j in range(-radius, radius + 1):
        for i in range(-radius, radius + 1):
            px = min(max(x + i, 0), width - 1)
            py = min(max(y + j, 0), height - 1)
            total += image[py, px] * mask[j + radius, i + radius]
    result[y, x] = total


@cuda.jit
def nearest_centroid(points, centroids, labels):
    p = cuda.grid(1)
    if p >= points.shape[0]:
        return
    best = 0
    best_distance = float32(math.inf)
    for c in range(centroids.shape[0]):
        distance = float32(0)
        for d in range(points.shape[1]):
            diff = points[p, d] - centroids[c, d]
            distance += diff * diff
        if distance < best_distance:
            best_distance = distance
            best = c
    labels[p] = best


@cuda.jit
def softmax(logits, probabilities):
    row = cuda.grid(1)
    rows, classes = logits.shape
    if row >= rows:
        return
    largest = logits[row, 0]
    for j in range(1, classes):
        if logits[row, j] > largest:
            largest = logits[row, j]
    total = float32(0)
    for j in range(classes):
        e = math.exp(logits[row, j] - largest)
        probabilities[row, j] = e
        total += e
    for j in range(classes):
        probabilities[row, j] /= total


@cuda.jit
def tree_dot(a, b, result):
    partial = cuda.shared.array(THREADS_PER_BLOCK, float32)
    tid = cuda.threadIdx.x
    i = cuda.grid(1)
    partial[tid] = a[i] * b[i] if i < a.size else float32(0)
    cuda.syncthreads()
    s = cuda.blockDim.x // 2
    while s > 0:
        if tid < s:
            partial[tid] += partial[tid + s]
        cuda.syncthreads()
        s //= 2
    if tid == 0:
        cuda.atomic.add(result, 0, partial[0])
