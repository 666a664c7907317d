from numba import cuda, float32

# The side of a block, and of the tiles that it loads.
TILE = 16


@cuda.jit("void(float32[:, :], float32[:, :], float32[:, :])")
def matrix_multiply(a, b, c):
    """Computes c = a @ b. Launch it with blocks of TILE x TILE threads."""
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    height, depth = a.shape
    width = b.shape[1]

    total = float32(0)
    for tile in range((depth + TILE - 1) // TILE):
        # Zeros stand in for what lies beyond the matrices' edges.
        start = tile * TILE
        left[ty, tx] = a[row, start + tx] if row < height and start + tx < depth else 0
        right[ty, tx] = b[start + ty, column] if start + ty < depth and column < width else 0
        cuda.syncthreads()

        for k in range(TILE):
            total += left[ty, k] * right[k, tx]
        cuda.syncthreads()

    if row < height and column < width:
        c[row, column] = total
