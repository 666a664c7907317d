#if defined(__CUDACC_RTC__) && !defined(offsetof)
#define offsetof(type, member) __INTADDR__(&((type*)0)->member)
#endif

// One array for each channel, so that neighbouring threads read neighbouring memory.
// From Python, pass a dict or a dataclass of three arrays.
struct Planes
{
    float* Red;
    int RedLen0;
    float* Green;
    int GreenLen0;
    float* Blue;
    int BlueLen0;

    __device__ int get_Count() const { return RedLen0; }

    // Brightness as the eye sees it, by the weights of Rec. 709.
    __device__ float Luma(int i) const { return 0.2126f * Red[i] + 0.7152f * Green[i] + 0.0722f * Blue[i]; }
};
static_assert(sizeof(Planes) == 48);
static_assert(offsetof(Planes, Green) == 16);
static_assert(offsetof(Planes, Blue) == 32);

// Moves each pixel toward grey: an amount of 0 changes nothing, and 1 leaves no colour.
extern "C" __global__ void Desaturate(Planes image, float amount)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= image.get_Count())
        return;

    float grey = image.Luma(i);
    image.Red[i] += amount * (grey - image.Red[i]);
    image.Green[i] += amount * (grey - image.Green[i]);
    image.Blue[i] += amount * (grey - image.Blue[i]);
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Desaturate(dim3 grid, dim3 block, cudaStream_t stream, Planes image, float amount)
{
    Desaturate<<<grid, block, 0, stream>>>(image, amount);
    return cudaGetLastError();
}
#endif
