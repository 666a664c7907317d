extern "C" __global__ void Fill(int* a, int aLen0)
{
    a[threadIdx.x] = 1;
}

// Fill, tuned: each thread takes 4 values of threadX; elements of a are moved 16 bytes at a time.
// Used when the arrays do not overlap, their rows are aligned and there is enough work.
extern "C" __global__ void __launch_bounds__(256) Fill_packed(int* __restrict__ a, int aLen0, int threadXCount)
{
    int threadX0 = (blockIdx.x * 256 + threadIdx.x) * 4;
    if (threadX0 + 3 < threadXCount)
    {
        alignas(16) int aTile[4] = {};
        #pragma unroll
        for (int threadXLane = 0; threadXLane < 4; threadXLane++)
            aTile[threadXLane] = 1;
        *(uint4*)&a[threadX0] = *(uint4*)&aTile[0];
    }
    else
    {
        // At an edge: one at a time.
        #pragma unroll 1
        for (int threadX = threadX0; threadX < min(threadX0 + 4, threadXCount); threadX++)
            a[threadX] = 1;
    }
}

// Fill, tuned: each thread takes 4 values of threadX.
// Used when the arrays do not overlap and there is enough work.
extern "C" __global__ void __launch_bounds__(256) Fill_tiled(int* __restrict__ a, int aLen0, int threadXCount)
{
    int threadX0 = blockIdx.x * 1024 + threadIdx.x;
    if (threadX0 + 768 < threadXCount)
    {
        #pragma unroll
        for (int threadXLane = 0; threadXLane < 4; threadXLane++)
        {
            int threadX = threadX0 + threadXLane * 256;
            a[threadX] = 1;
        }
    }
    else
    {
        // At an edge: one at a time.
        #pragma unroll 1
        for (int threadX = threadX0; threadX < min(threadX0 + 1024, threadXCount); threadX += 256)
            a[threadX] = 1;
    }
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// What the launchers test and work out before they choose a tuned kernel.
namespace cs2cu
{
inline bool aligned(const void* address, size_t size) { return (size_t)address % size == 0; }
inline long long divide_up(long long a, long long b) { return (a + b - 1) / b; }
inline long long multiprocessors()
{
    int device = 0, count = 1;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
    return count;
}
}

extern "C" cudaError_t launch_Fill(dim3 grid, dim3 block, cudaStream_t stream, int* a, int aLen0)
{
    if (grid.x == 1 && block.y == 1 && grid.y == 1 && block.z == 1 && grid.z == 1 && block.x <= 2000000000
        && cs2cu::multiprocessors() * 1024 <= block.x && cs2cu::aligned(a, 16))
    {
        dim3 tunedGrid((unsigned int)cs2cu::divide_up(block.x, 1024));
        dim3 tunedBlock(256);
        Fill_packed<<<tunedGrid, tunedBlock, 0, stream>>>(a, aLen0, block.x);
    }
    else if (grid.x == 1 && block.y == 1 && grid.y == 1 && block.z == 1 && grid.z == 1 && block.x <= 2000000000
        && cs2cu::multiprocessors() * 128 <= block.x)
    {
        dim3 tunedGrid((unsigned int)cs2cu::divide_up(block.x, 1024));
        dim3 tunedBlock(256);
        Fill_tiled<<<tunedGrid, tunedBlock, 0, stream>>>(a, aLen0, block.x);
    }
    else
    {
        Fill<<<grid, block, 0, stream>>>(a, aLen0);
    }
    return cudaGetLastError();
}
#endif
