// Adds two vectors.
extern "C" __global__ void vector_add(const float* a, int aLen0, const float* b, int bLen0, float* c, int cLen0)
{
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < cLen0)
        c[i] = a[i] + b[i];
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_vector_add(dim3 grid, dim3 block, cudaStream_t stream, const float* a, int aLen0,
    const float* b, int bLen0, float* c, int cLen0)
{
    vector_add<<<grid, block, 0, stream>>>(a, aLen0, b, bLen0, c, cLen0);
    return cudaGetLastError();
}
#endif
