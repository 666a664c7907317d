// Adds two vectors, one element to a thread.
extern "C" __global__ void Add(const float* a, int aLen0, const float* b, int bLen0, float* c, int cLen0)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < cLen0)
        c[i] = a[i] + b[i];
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Add(dim3 grid, dim3 block, cudaStream_t stream, const float* a, int aLen0,
    const float* b, int bLen0, float* c, int cLen0)
{
    Add<<<grid, block, 0, stream>>>(a, aLen0, b, bLen0, c, cLen0);
    return cudaGetLastError();
}
#endif
