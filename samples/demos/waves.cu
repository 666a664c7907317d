// Deep-water waves on a square patch that repeats: their spectrum, and the surface after an inverse FFT.

// Makes the arithmetic around it wrap on overflow, which C++ defines only for unsigned numbers.
__device__ inline unsigned int wrapping(int x) { return x; }

constexpr float MathF_Tau = 6.2831855f;
constexpr float Gravity = 9.81f;

struct Vector2
{
    float X;
    float Y;

    __device__ float LengthSquared() const;
    __device__ float Length() const;
};
static_assert(sizeof(Vector2) == 8);

static __device__ Vector2 operator*(Vector2 left, float right)
{
    return {left.X * right, left.Y * right};
}

// In the FFT's order: the upper half of an axis holds the negative frequencies.
static __device__ Vector2 WaveVector(int x, int z, int n, float patch)
{
    return Vector2{(float)((int)(2 * wrapping(x)) < n ? x : (int)(wrapping(x) - n)),
            (float)((int)(2 * wrapping(z)) < n ? z : (int)(wrapping(z) - n))}
        * (MathF_Tau / patch);
}

// .NET adds a lane of 0, so the result is never -0.
static __device__ float Vector2_Dot(Vector2 value1, Vector2 value2)
{
    return value1.X * value2.X + 0.0f + value1.Y * value2.Y;
}

__device__ inline float Vector2::LengthSquared() const
{
    return Vector2_Dot(*this, *this);
}

static __device__ Vector2 operator/(Vector2 value1, float value2)
{
    return {value1.X / value2, value1.Y / value2};
}

__device__ inline float Vector2::Length() const
{
    return sqrtf(Vector2_Dot(*this, *this));
}

static __device__ Vector2 Vector2_Normalize(Vector2 value)
{
    return value / value.Length();
}

// Scales Gaussian noise, in place, to Phillips' spectrum of the waves that a steady wind raises.
extern "C" __global__ void Excite(float* waves, int wavesLen0, int wavesLen1, int wavesLen2, float patch, float windX,
    float windZ)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int z = blockIdx.y * blockDim.y + threadIdx.y;
    int n = wavesLen0;
    if (x >= n || z >= n)
        return;

    Vector2 k = WaveVector(x, z, n, patch);
    Vector2 wind = {windX, windZ};
    float amplitude = 0.0f;
    if (x != 0 || z != 0)
    {
        float longest = wind.LengthSquared() / Gravity;
        float k2 = k.LengthSquared();
        float alignment = Vector2_Dot(Vector2_Normalize(k), Vector2_Normalize(wind));
        float energy = 0.0015f * expf(-1.0f / (k2 * longest * longest)) / (k2 * k2) * alignment * alignment;
        if (alignment < 0.0f)
            energy *= 0.07f; // Few waves run against the wind.
        amplitude = sqrtf(energy / 2.0f) * MathF_Tau / patch;
    }
    waves[(z * wavesLen1 + x) * wavesLen2 + 0] *= amplitude;
    waves[(z * wavesLen1 + x) * wavesLen2 + 1] *= amplitude;
}

static __device__ Vector2 Pair(const float* values, int valuesLen1, int valuesLen2, int x, int z)
{
    return {values[(z * valuesLen1 + x) * valuesLen2 + 0], values[(z * valuesLen1 + x) * valuesLen2 + 1]};
}

// Turns each wave through its phase at `time`. Adding the conjugate of the opposite wave keeps the heights real.
extern "C" __global__ void Evolve(const float* waves, int wavesLen0, int wavesLen1, int wavesLen2,
    float* spectrum, int spectrumLen0, int spectrumLen1, int spectrumLen2, float patch, float time)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int z = blockIdx.y * blockDim.y + threadIdx.y;
    int n = wavesLen0;
    if (x >= n || z >= n)
        return;

    float phase = -sqrtf(Gravity * WaveVector(x, z, n, patch).Length()) * time;
    float cos = cosf(phase);
    float sin = sinf(phase);
    Vector2 own = Pair(waves, wavesLen1, wavesLen2, x, z);
    Vector2 opposite = Pair(waves, wavesLen1, wavesLen2, (n - x) % n, (n - z) % n);
    spectrum[(z * spectrumLen1 + x) * spectrumLen2 + 0] = (own.X + opposite.X) * cos - (own.Y + opposite.Y) * sin;
    spectrum[(z * spectrumLen1 + x) * spectrumLen2 + 1] = (own.X - opposite.X) * sin + (own.Y - opposite.Y) * cos;
}

// Takes the heights from the transformed spectrum, and their slopes by central differences.
extern "C" __global__ void Shape(const float* field, int fieldLen0, int fieldLen1, int fieldLen2,
    float* heights, int heightsLen0, int heightsLen1, float* slopes, int slopesLen0, int slopesLen1, int slopesLen2,
    float patch)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int z = blockIdx.y * blockDim.y + threadIdx.y;
    int n = fieldLen0;
    if (x >= n || z >= n)
        return;

    float across = 2.0f * patch / n;
    heights[z * heightsLen1 + x] = field[(z * fieldLen1 + x) * fieldLen2 + 0];
    slopes[(z * slopesLen1 + x) * slopesLen2 + 0] =
        (field[(z * fieldLen1 + (x + 1) % n) * fieldLen2 + 0]
            - field[(z * fieldLen1 + (int)(wrapping(x) + n - 1) % n) * fieldLen2 + 0])
        / across;
    slopes[(z * slopesLen1 + x) * slopesLen2 + 1] =
        (field[((z + 1) % n * fieldLen1 + x) * fieldLen2 + 0]
            - field[((int)(wrapping(z) + n - 1) % n * fieldLen1 + x) * fieldLen2 + 0])
        / across;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Excite(dim3 grid, dim3 block, cudaStream_t stream,
    float* waves, int wavesLen0, int wavesLen1, int wavesLen2, float patch, float windX, float windZ)
{
    Excite<<<grid, block, 0, stream>>>(waves, wavesLen0, wavesLen1, wavesLen2, patch, windX, windZ);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_Evolve(dim3 grid, dim3 block, cudaStream_t stream,
    const float* waves, int wavesLen0, int wavesLen1, int wavesLen2,
    float* spectrum, int spectrumLen0, int spectrumLen1, int spectrumLen2, float patch, float time)
{
    Evolve<<<grid, block, 0, stream>>>(waves, wavesLen0, wavesLen1, wavesLen2,
        spectrum, spectrumLen0, spectrumLen1, spectrumLen2, patch, time);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_Shape(dim3 grid, dim3 block, cudaStream_t stream,
    const float* field, int fieldLen0, int fieldLen1, int fieldLen2, float* heights, int heightsLen0, int heightsLen1,
    float* slopes, int slopesLen0, int slopesLen1, int slopesLen2, float patch)
{
    Shape<<<grid, block, 0, stream>>>(field, fieldLen0, fieldLen1, fieldLen2, heights, heightsLen0, heightsLen1,
        slopes, slopesLen0, slopesLen1, slopesLen2, patch);
    return cudaGetLastError();
}
#endif
