"""What a kernel with `debug=True` does in place of raising an exception."""

from numba import cuda


@cuda.jit("boolean(boolean, int32, int32[:])", device=True)
def fails(is_wrong, site, failure):
    """Only the first thread that fails is reported."""
    if is_wrong and cuda.atomic.cas(failure, 0, 0, site) == 0:
        failure[1], failure[2], failure[3] = cuda.threadIdx.x, cuda.threadIdx.y, cuda.threadIdx.z
        failure[4], failure[5], failure[6] = cuda.blockIdx.x, cuda.blockIdx.y, cuda.blockIdx.z
    return is_wrong
