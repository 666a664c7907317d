// Makes the arithmetic around it wrap on overflow, which C++ defines only for unsigned numbers.
__device__ inline unsigned int wrapping(int x) { return x; }

// The picture spans -Reach to Reach along both axes.
constexpr float Reach = 1.5f;
constexpr int MaxSteps = 255;

// A point further than 2 from the origin never comes back.
static __device__ int StepsToEscape(float x, float y, float cReal, float cImaginary)
{
    int steps = 0;
    while (steps < MaxSteps && x * x + y * y <= 4.0f)
    {
        float nextX = x * x - y * y + cReal;
        y = 2.0f * x * y + cImaginary;
        x = nextX;
        steps++;
    }
    return steps;
}

// Shades each pixel by how long z = z * z + c takes to escape from its point.
extern "C" __global__ void Render(unsigned char* image, int imageLen0, int imageLen1, float cReal, float cImaginary)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int height = imageLen0;
    int width = imageLen1;
    if (row >= height || column >= width)
        return;

    float x = Reach * (int)(2 * wrapping(column) - width) / width;
    float y = Reach * (2 * row - height) / height;
    image[row * imageLen1 + column] = (unsigned char)StepsToEscape(x, y, cReal, cImaginary);
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Render(dim3 grid, dim3 block, cudaStream_t stream,
    unsigned char* image, int imageLen0, int imageLen1, float cReal, float cImaginary)
{
    Render<<<grid, block, 0, stream>>>(image, imageLen0, imageLen1, cReal, cImaginary);
    return cudaGetLastError();
}
#endif
