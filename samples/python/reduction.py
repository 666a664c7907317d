from numba import cuda, float32

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def warp_sum(value):
    """Leaves the sum over the warp in its first lane."""
    offset = 16
    while offset > 0:
        value += cuda.shfl_down_sync(ALL_LANES, value, offset)
        offset //= 2
    return value


@cuda.jit("void(float32[:], float32[:])")
def sum_all(values, total):
    """Adds all the values to total[0]. A block must hold whole warps."""
    own = float32(0)
    for i in range(cuda.grid(1), len(values), cuda.gridsize(1)):
        own += values[i]

    own = warp_sum(own)
    if cuda.laneid == 0:
        cuda.atomic.add(total, 0, own)
