// The side of a block, and of the tiles that it loads.
constexpr int TILE = 16;

// Computes c = a @ b. Launch it with blocks of TILE x TILE threads.
extern "C" __global__ void matrix_multiply(const float* a, int aLen0, int aLen1, const float* b, int bLen0, int bLen1,
    float* c, int cLen0, int cLen1)
{
    __shared__ float left[TILE][TILE];
    __shared__ float right[TILE][TILE];
    long long column = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int height = aLen0;
    int depth = aLen1;
    int width = bLen1;

    float total = 0.0f;
    for (int tile = 0; tile < ((long long)depth + TILE - 1) / TILE; tile++)
    {
        // Zeros stand in for what lies beyond the matrices' edges.
        int start = tile * TILE;
        left[ty][tx] = row < height && (long long)start + tx < depth ? a[row * aLen1 + (start + tx)] : 0.0f;
        right[ty][tx] = (long long)start + ty < depth && column < width ? b[(start + ty) * bLen1 + column] : 0.0f;
        __syncthreads();

        for (int k = 0; k < TILE; k++)
            total += left[ty][k] * right[k][tx];
        __syncthreads();
    }

    if (row < height && column < width)
        c[row * cLen1 + column] = total;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_matrix_multiply(dim3 grid, dim3 block, cudaStream_t stream,
    const float* a, int aLen0, int aLen1, const float* b, int bLen0, int bLen1, float* c, int cLen0, int cLen1)
{
    matrix_multiply<<<grid, block, 0, stream>>>(a, aLen0, aLen1, b, bLen0, bLen1, c, cLen0, cLen1);
    return cudaGetLastError();
}
#endif
