// All-pairs gravity, with G = 1. Define DOUBLE for double precision.

// 1 / sqrt(x) in one instruction. Like x86's estimate, it takes a subnormal as zero.
__device__ inline float rsqrt_estimate(float x)
{
#ifdef __CUDA_ARCH__
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return rsqrtf(fabsf(x) < 1.17549435e-38f ? x * 0 : x);
#endif
}

constexpr int TileSize = 256;
constexpr int RunLength = 8;

struct Body
{
    float x;
    float y;
    float z;
    float mass;
};
static_assert(sizeof(Body) == 16);

// Moves each body along its velocity.
extern "C" __global__ void Drift(float* bodies, int bodiesLen0, int bodiesLen1,
    const float* velocities, int velocitiesLen0, int velocitiesLen1, float time)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < bodiesLen0)
    {
        for (int axis = 0; axis < 3; axis++)
            bodies[i * bodiesLen1 + axis] += velocities[i * velocitiesLen1 + axis] * time;
    }
}

// Past the last body there are bodies without mass, so that every tile is full.
static __device__ Body Load(const float* bodies, int bodiesLen0, int bodiesLen1, int row)
{
    if (row >= bodiesLen0)
        return {};
    return {bodies[row * bodiesLen1 + 0], bodies[row * bodiesLen1 + 1], bodies[row * bodiesLen1 + 2],
        bodies[row * bodiesLen1 + 3]};
}

// Adds the pull of all bodies to the velocities of those from `first` on.
// A block copies one tile of bodies at a time to shared memory, where all its threads read them.
extern "C" __global__ void Kick(const float* bodies, int bodiesLen0, int bodiesLen1, int first,
    float* velocities, int velocitiesLen0, int velocitiesLen1, float time, float softening)
{
    __shared__ Body tile[TileSize];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Body own = Load(bodies, bodiesLen0, bodiesLen1, first + i);
    float ax = 0.0f;
    float ay = 0.0f;
    float az = 0.0f;

    for (int start = 0; start < bodiesLen0; start += TileSize)
    {
        for (int k = threadIdx.x; k < TileSize; k += blockDim.x)
            tile[k] = Load(bodies, bodiesLen0, bodiesLen1, start + k);
        __syncthreads();

        // In runs short enough for the CUDA compiler to unroll whole.
        for (int run = 0; run < TileSize; run += RunLength)
        {
            for (int k = 0; k < RunLength; k++)
            {
                Body other = tile[run + k];
                float dx = other.x - own.x;
                float dy = other.y - own.y;
                float dz = other.z - own.z;
                float closeness = rsqrt_estimate(softening * softening + dx * dx + dy * dy + dz * dz);
                float pull = other.mass * closeness * closeness * closeness;
                ax += dx * pull;
                ay += dy * pull;
                az += dz * pull;
            }
        }
        __syncthreads();
    }

    if (i < velocitiesLen0)
    {
        velocities[i * velocitiesLen1 + 0] += ax * time;
        velocities[i * velocitiesLen1 + 1] += ay * time;
        velocities[i * velocitiesLen1 + 2] += az * time;
    }
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Drift(dim3 grid, dim3 block, cudaStream_t stream,
    float* bodies, int bodiesLen0, int bodiesLen1, const float* velocities, int velocitiesLen0, int velocitiesLen1,
    float time)
{
    Drift<<<grid, block, 0, stream>>>(bodies, bodiesLen0, bodiesLen1, velocities, velocitiesLen0, velocitiesLen1, time);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_Kick(dim3 grid, dim3 block, cudaStream_t stream,
    const float* bodies, int bodiesLen0, int bodiesLen1, int first,
    float* velocities, int velocitiesLen0, int velocitiesLen1, float time, float softening)
{
    Kick<<<grid, block, 0, stream>>>(bodies, bodiesLen0, bodiesLen1, first, velocities, velocitiesLen0, velocitiesLen1,
        time, softening);
    return cudaGetLastError();
}
#endif
