constexpr int MAX_STEPS = 255;

struct Complex128
{
    double real;
    double imag;
};
static_assert(sizeof(Complex128) == 16);

static __device__ Complex128 operator+(Complex128 a, Complex128 b)
{
    return {a.real + b.real, a.imag + b.imag};
}

static __device__ Complex128 operator*(Complex128 a, Complex128 b)
{
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

// How many steps of z = z * z + c stay within the circle of radius 2.
static __device__ int escape_time(Complex128 c)
{
    Complex128 z = {0.0, 0.0};
    for (int step = 0; step < MAX_STEPS; step++)
    {
        z = z * z + c;
        if (z.real * z.real + z.imag * z.imag > 4.0)
            return step;
    }
    return MAX_STEPS;
}

// Draws the set from -2 - 1.5j to 1 + 1.5j.
extern "C" __global__ void mandelbrot(unsigned char* image, int imageLen0, int imageLen1)
{
    long long x = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int height = imageLen0;
    int width = imageLen1;
    if (x < width && y < height)
        image[y * imageLen1 + x] =
            (unsigned char)escape_time(Complex128{(double)(3 * x) / width - 2.0, (double)(3 * y) / height - 1.5});
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_mandelbrot(dim3 grid, dim3 block, cudaStream_t stream,
    unsigned char* image, int imageLen0, int imageLen1)
{
    mandelbrot<<<grid, block, 0, stream>>>(image, imageLen0, imageLen1);
    return cudaGetLastError();
}
#endif
