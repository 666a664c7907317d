// The size of block to launch with. The reduction needs a power of two.
constexpr int BlockSize = 256;

// Leaves one partial sum for each block; the host adds those few up.
extern "C" __global__ void Dot(const float* a, int aLen0, const float* b, int bLen0,
    float* partialSums, int partialSumsLen0)
{
    __shared__ float sums[BlockSize];
    int lane = threadIdx.x;

    // Stride by the whole grid, so that any number of blocks covers any length.
    float sum = 0.0f;
    int stride = blockDim.x * gridDim.x;
    for (int i = blockIdx.x * blockDim.x + lane; i < aLen0; i += stride)
        sum += a[i] * b[i];
    sums[lane] = sum;
    __syncthreads();

    // Fold the upper half onto the lower until one value is left.
    for (int width = BlockSize / 2; width > 0; width /= 2)
    {
        if (lane < width)
            sums[lane] += sums[lane + width];
        __syncthreads();
    }

    if (lane == 0)
        partialSums[blockIdx.x] = sums[0];
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Dot(dim3 grid, dim3 block, cudaStream_t stream, const float* a, int aLen0,
    const float* b, int bLen0, float* partialSums, int partialSumsLen0)
{
    Dot<<<grid, block, 0, stream>>>(a, aLen0, b, bLen0, partialSums, partialSumsLen0);
    return cudaGetLastError();
}
#endif
