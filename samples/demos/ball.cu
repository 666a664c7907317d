// Points spread evenly through a ball.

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

constexpr float MathF_Tau = 6.2831855f;

// Only the 24 bits that a float holds, so that it never rounds up to 1.
static __device__ float Fraction(unsigned int bits)
{
    return (bits >> 8) / 16777216.0f;
}

// The first three dimensions of Sobol's sequence, which fills the unit cube more evenly than chance does.
extern "C" __global__ void Sobol(float* cube, int cubeLen0, int cubeLen1)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= cubeLen0)
        return;

    // Each bit of the index's Gray code adds one direction number to each coordinate.
    unsigned int a = 0;
    unsigned int b = 0;
    unsigned int c = 0;
    unsigned int directionA = 0x80000000u;
    unsigned int directionB = 0x80000000u;
    unsigned int directionC = 0x80000000u;
    unsigned int nextC = 0xC0000000u;
    for (int gray = i ^ (i >> 1); gray != 0; gray >>= 1)
    {
        if ((gray & 1) != 0)
        {
            a ^= directionA;
            b ^= directionB;
            c ^= directionC;
        }
        directionA >>= 1;
        directionB ^= directionB >> 1;
        unsigned int next = nextC;
        unsigned int next2 = nextC ^ directionC ^ (directionC >> 2);
        directionC = next;
        nextC = next2;
    }
    cube[i * cubeLen1 + 0] = Fraction(a);
    cube[i * cubeLen1 + 1] = Fraction(b);
    cube[i * cubeLen1 + 2] = Fraction(c);
}

// Reads each point of the unit cube as spherical coordinates, so that equal volumes stay equal.
extern "C" __global__ void ToBall(const float* cube, int cubeLen0, int cubeLen1,
    float* ball, int ballLen0, int ballLen1)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= cubeLen0)
        return;

    float radius = cbrtf(cube[i * cubeLen1 + 0]);
    float cosPolar = 2.0f * cube[i * cubeLen1 + 1] - 1.0f;
    float azimuth = MathF_Tau * cube[i * cubeLen1 + 2];
    float fromAxis = radius * sqrtf(maximum(1.0f - cosPolar * cosPolar, 0.0f));
    ball[i * ballLen1 + 0] = fromAxis * cosf(azimuth);
    ball[i * ballLen1 + 1] = fromAxis * sinf(azimuth);
    ball[i * ballLen1 + 2] = radius * cosPolar;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Sobol(dim3 grid, dim3 block, cudaStream_t stream, float* cube, int cubeLen0, int cubeLen1)
{
    Sobol<<<grid, block, 0, stream>>>(cube, cubeLen0, cubeLen1);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_ToBall(dim3 grid, dim3 block, cudaStream_t stream,
    const float* cube, int cubeLen0, int cubeLen1, float* ball, int ballLen0, int ballLen1)
{
    ToBall<<<grid, block, 0, stream>>>(cube, cubeLen0, cubeLen1, ball, ballLen0, ballLen1);
    return cudaGetLastError();
}
#endif
