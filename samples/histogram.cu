constexpr int Bins = 256;

// Adds to counts[v] the number of bytes that equal v.
// Each block counts in shared memory first, where atomics are much cheaper.
extern "C" __global__ void CountBytes(const unsigned char* data, int dataLen0, unsigned int* counts, int countsLen0)
{
    __shared__ unsigned int blockCounts[Bins];
    for (int bin = threadIdx.x; bin < Bins; bin += blockDim.x)
        blockCounts[bin] = 0;
    __syncthreads();

    int stride = blockDim.x * gridDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < dataLen0; i += stride)
        atomicAdd(&blockCounts[data[i]], 1u);
    __syncthreads();

    for (int bin = threadIdx.x; bin < Bins; bin += blockDim.x)
        atomicAdd(&counts[bin], blockCounts[bin]);
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_CountBytes(dim3 grid, dim3 block, cudaStream_t stream,
    const unsigned char* data, int dataLen0, unsigned int* counts, int countsLen0)
{
    CountBytes<<<grid, block, 0, stream>>>(data, dataLen0, counts, countsLen0);
    return cudaGetLastError();
}
#endif
