// The smaller number, or NaN if either is NaN. -0 is below +0.
__device__ inline float minimum(float a, float b)
{
#if __CUDA_ARCH__ >= 800
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a < b || isnan(a) || (a == b && signbit(a)) ? a : b;
#endif
}

// The larger number, or NaN if either is NaN. -0 is below +0.
__device__ inline float maximum(float a, float b)
{
#if __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a > b || isnan(a) || (a == b && signbit(b)) ? a : b;
#endif
}

struct ValueTuple_float_float
{
    float Item1;
    float Item2;
};
static_assert(sizeof(ValueTuple_float_float) == 8);

struct Tuple_int_float
{
    int Item1;
    float Item2;
};
static_assert(sizeof(Tuple_int_float) == 8);

// A value tuple, with named parts.
static __device__ ValueTuple_float_float Bounds(const float* table, int tableLen1, int row)
{
    ValueTuple_float_float bounds = {table[row * tableLen1 + 0], table[row * tableLen1 + 0]};
    for (int column = 1; column < tableLen1; column++)
        bounds = ValueTuple_float_float{minimum(bounds.Item1, table[row * tableLen1 + column]),
            maximum(bounds.Item2, table[row * tableLen1 + column])};
    return bounds;
}

// System.Tuple works too, and needs no heap.
static __device__ Tuple_int_float Peak(const float* table, int tableLen1, int row)
{
    Tuple_int_float best = {0, table[row * tableLen1 + 0]};
    for (int column = 1; column < tableLen1; column++)
    {
        if (table[row * tableLen1 + column] > best.Item2)
            best = Tuple_int_float{column, table[row * tableLen1 + column]};
    }
    return best;
}

// Finds the spread of each row, and the column that holds its peak.
extern "C" __global__ void Summarize(const float* table, int tableLen0, int tableLen1, float* spreads, int spreadsLen0,
    int* peakColumns, int peakColumnsLen0)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= tableLen0)
        return;

    ValueTuple_float_float tuple = Bounds(table, tableLen1, row);
    float low = tuple.Item1;
    float high = tuple.Item2;
    spreads[row] = high - low;
    peakColumns[row] = Peak(table, tableLen1, row).Item1;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Summarize(dim3 grid, dim3 block, cudaStream_t stream,
    const float* table, int tableLen0, int tableLen1, float* spreads, int spreadsLen0,
    int* peakColumns, int peakColumnsLen0)
{
    Summarize<<<grid, block, 0, stream>>>(table, tableLen0, tableLen1, spreads, spreadsLen0,
        peakColumns, peakColumnsLen0);
    return cudaGetLastError();
}
#endif
