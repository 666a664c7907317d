extern "C" __global__ void Fill(int* a, int aLen0)
{
    a[threadIdx.x] = 1;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Fill(dim3 grid, dim3 block, cudaStream_t stream, int* a, int aLen0)
{
    Fill<<<grid, block, 0, stream>>>(a, aLen0);
    return cudaGetLastError();
}
#endif
