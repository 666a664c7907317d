// An array as one value: a function's result, or a row of a jagged array.
template <typename T>
struct Array1D
{
    T* data;
    int length0;
};

// Blurs along each row. Rows may differ in length; from Python, pass lists of arrays.
// A block takes one row, and its threads share out the pixels.
extern "C" __global__ void BlurRows(const Array1D<unsigned char>* image, int imageLen0,
    const Array1D<unsigned char>* blurred, int blurredLen0)
{
    int y = blockIdx.x;
    if (y >= imageLen0)
        return;

    const unsigned char* row = image[y].data;
    int rowLen0 = image[y].length0;
    for (int x = threadIdx.x; x < rowLen0; x += blockDim.x)
    {
        // The pixels at the ends stand in for their missing neighbours.
        int left = row[max(x - 1, 0)];
        int right = row[min(x + 1, rowLen0 - 1)];
        blurred[y].data[x] = (unsigned char)((left + 2 * row[x] + right) / 4);
    }
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_BlurRows(dim3 grid, dim3 block, cudaStream_t stream,
    const Array1D<unsigned char>* image, int imageLen0, const Array1D<unsigned char>* blurred, int blurredLen0)
{
    BlurRows<<<grid, block, 0, stream>>>(image, imageLen0, blurred, blurredLen0);
    return cudaGetLastError();
}
#endif
