// The thread's place in its warp.
__device__ inline int lane_id()
{
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}

constexpr unsigned int ALL_LANES = 0xFFFFFFFFu;

// Leaves the sum over the warp in its first lane.
static __device__ float warp_sum(float value)
{
    int offset = 16;
    while (offset > 0)
    {
        value += __shfl_down_sync(ALL_LANES, value, (unsigned int)offset, 32);
        offset /= 2;
    }
    return value;
}

// Adds all the values to total[0]. A block must hold whole warps.
extern "C" __global__ void sum_all(const float* values, int valuesLen0, float* total, int totalLen0)
{
    float own = 0.0f;
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < valuesLen0;
        i += (long long)blockDim.x * gridDim.x)
        own += values[i];

    own = warp_sum(own);
    if (lane_id() == 0)
        atomicAdd(&total[0], own);
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_sum_all(dim3 grid, dim3 block, cudaStream_t stream, const float* values, int valuesLen0,
    float* total, int totalLen0)
{
    sum_all<<<grid, block, 0, stream>>>(values, valuesLen0, total, totalLen0);
    return cudaGetLastError();
}
#endif
