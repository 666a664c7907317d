// Launch with blocks of Tile by Tile threads.
constexpr int Tile = 16;

// c = a * b. A block loads each tile once into shared memory, where all its threads reuse it.
extern "C" __global__ void Multiply(const float* a, int aLen0, int aLen1, const float* b, int bLen0, int bLen1,
    float* c, int cLen0, int cLen1)
{
    __shared__ float tileA[Tile][Tile];
    __shared__ float tileB[Tile][Tile];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int row = blockIdx.y * Tile + y;
    int column = blockIdx.x * Tile + x;
    int rows = cLen0;
    int columns = cLen1;
    int inner = aLen1;

    float sum = 0.0f;
    for (int start = 0; start < inner; start += Tile)
    {
        // Zeros pad the tiles that hang over an edge.
        tileA[y][x] = row < rows && start + x < inner ? a[row * aLen1 + (start + x)] : 0.0f;
        tileB[y][x] = start + y < inner && column < columns ? b[(start + y) * bLen1 + column] : 0.0f;
        __syncthreads();

        for (int k = 0; k < Tile; k++)
            sum += tileA[y][k] * tileB[k][x];
        __syncthreads(); // Nobody may refill a tile that is still being read.
    }

    if (row < rows && column < columns)
        c[row * cLen1 + column] = sum;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Multiply(dim3 grid, dim3 block, cudaStream_t stream, const float* a, int aLen0, int aLen1,
    const float* b, int bLen0, int bLen1, float* c, int cLen0, int cLen1)
{
    Multiply<<<grid, block, 0, stream>>>(a, aLen0, aLen1, b, bLen0, bLen1, c, cLen0, cLen1);
    return cudaGetLastError();
}
#endif
