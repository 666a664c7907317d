// Draws a sea of heights and slopes under a low sun, by following a ray through each pixel.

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

// Rounds toward zero and saturates. NaN gives 0.
__device__ inline int to_int(float x) { return __float2int_rz(x); }

// Makes the arithmetic around it wrap on overflow, which C++ defines only for unsigned numbers.
__device__ inline unsigned int wrapping(int x) { return x; }

constexpr float HighestCrest = 2.5f;
constexpr float EyeHeight = 7.0f;
constexpr int MarchSteps = 24;

struct Vector3
{
    float X;
    float Y;
    float Z;

    __device__ float Length() const;
    __device__ float get_Item(int index) const { return index == 0 ? X : index == 1 ? Y : Z; }
};
static_assert(sizeof(Vector3) == 12);

// The four points of a repeating grid around a position, and how far between them it lies.
struct Cell
{
    int x0;
    int x1;
    int z0;
    int z1;
    float alongX;
    float alongZ;

    __device__ float Blend(float a, float b, float c, float d) const;
    __device__ float Blend(const float* grid, int gridLen1) const;
    __device__ float Blend(const float* grid, int gridLen1, int gridLen2, int k) const;
};
static_assert(sizeof(Cell) == 24);

static __device__ Vector3 operator/(Vector3 value1, float value2)
{
    return {value1.X / value2, value1.Y / value2, value1.Z / value2};
}

// .NET adds a lane of 0, so the result is never -0.
static __device__ float Vector3_Dot(Vector3 value1, Vector3 value2)
{
    return value1.X * value2.X + 0.0f + value1.Y * value2.Y + value1.Z * value2.Z;
}

__device__ inline float Vector3::Length() const
{
    return sqrtf(Vector3_Dot(*this, *this));
}

static __device__ Vector3 Vector3_Normalize(Vector3 value)
{
    return value / value.Length();
}

static __device__ Cell make_Cell(Vector3 position, int n)
{
    Cell self = {};
    float x = floorf(position.X);
    float z = floorf(position.Z);
    self.x0 = (int)(wrapping(to_int(x) % n) + n) % n;
    self.z0 = (int)(wrapping(to_int(z) % n) + n) % n;
    self.x1 = (int)(wrapping(self.x0) + 1) % n;
    self.z1 = (int)(wrapping(self.z0) + 1) % n;
    self.alongX = position.X - x;
    self.alongZ = position.Z - z;
    return self;
}

static __device__ Vector3 operator*(Vector3 left, float right)
{
    return {left.X * right, left.Y * right, left.Z * right};
}

static __device__ float Mix(float from, float to, float share)
{
    return from + (to - from) * share;
}

__device__ inline float Cell::Blend(float a, float b, float c, float d) const
{
    return Mix(Mix(a, b, alongX), Mix(c, d, alongX), alongZ);
}

__device__ inline float Cell::Blend(const float* grid, int gridLen1) const
{
    return Blend(grid[z0 * gridLen1 + x0], grid[z0 * gridLen1 + x1], grid[z1 * gridLen1 + x0],
        grid[z1 * gridLen1 + x1]);
}

// How far the ray goes before it meets the water.
static __device__ float March(const float* heights, int heightsLen0, int heightsLen1, float cellsPerMetre, Vector3 ray)
{
    float distance = (HighestCrest - EyeHeight) / ray.Y;
    float step = -2.0f * HighestCrest / MarchSteps / ray.Y;
    float lastClearance = HighestCrest;
    for (int i = 0; i < MarchSteps; i++)
    {
        distance += step;
        Cell cell = make_Cell(ray * (distance * cellsPerMetre), heightsLen0);
        float clearance = EyeHeight + ray.Y * distance - cell.Blend(heights, heightsLen1);
        if (clearance < 0.0f)
            return distance + step * clearance / (lastClearance - clearance);
        lastClearance = clearance;
    }
    return distance;
}

__device__ inline float Cell::Blend(const float* grid, int gridLen1, int gridLen2, int k) const
{
    return Blend(grid[(z0 * gridLen1 + x0) * gridLen2 + k], grid[(z0 * gridLen1 + x1) * gridLen2 + k],
        grid[(z1 * gridLen1 + x0) * gridLen2 + k], grid[(z1 * gridLen1 + x1) * gridLen2 + k]);
}

static __device__ float Numbers_Clamp(float value, float min, float max)
{
    return value < min ? min : value > max ? max : value;
}

static __device__ Vector3 operator+(Vector3 left, Vector3 right)
{
    return {left.X + right.X, left.Y + right.Y, left.Z + right.Z};
}

static __device__ float Reals_Lerp(float start, float end, float amount)
{
    return fmaf(start, 1.0f - amount, end * amount);
}

static __device__ Vector3 Vector3_Lerp(Vector3 value1, Vector3 value2, float amount)
{
    return {Reals_Lerp(value1.X, value2.X, amount), Reals_Lerp(value1.Y, value2.Y, amount),
        Reals_Lerp(value1.Z, value2.Z, amount)};
}

static __device__ Vector3 Sky(Vector3 ray)
{
    float towardSun = maximum(Vector3_Dot(ray, Vector3_Normalize(Vector3{0.2f, 0.1f, 1.0f})), 0.0f);
    Vector3 zenith = {0.03f, 0.13f, 0.36f};
    Vector3 horizon = {1.1f, 0.62f, 0.4f};
    Vector3 air = Vector3_Lerp(zenith, horizon, expf(-11.0f * fabsf(ray.Y)));
    float glare = 0.8f * powf(towardSun, 90.0f) + 40.0f * powf(towardSun, 6000.0f);
    return air + Vector3{1.0f, 0.6f, 0.25f} * glare;
}

static __device__ Vector3 Vector3_FusedMultiplyAdd(Vector3 left, Vector3 right, Vector3 addend)
{
    return {fmaf(left.X, right.X, addend.X), fmaf(left.Y, right.Y, addend.Y), fmaf(left.Z, right.Z, addend.Z)};
}

static __device__ Vector3 make_Vector3(float value)
{
    Vector3 self = {value, value, value};
    return self;
}

static __device__ Vector3 Vector3_Reflect(Vector3 vector, Vector3 normal)
{
    return Vector3_FusedMultiplyAdd(make_Vector3(-2.0f * Vector3_Dot(vector, normal)), normal, vector);
}

static __device__ Vector3 Sea(const float* heights, int heightsLen0, int heightsLen1,
    const float* slopes, int slopesLen1, int slopesLen2, float cellsPerMetre, Vector3 ray)
{
    float distance = March(heights, heightsLen0, heightsLen1, cellsPerMetre, ray);
    Cell cell = make_Cell(ray * (distance * cellsPerMetre), heightsLen0);
    Vector3 normal = Vector3_Normalize(Vector3{-cell.Blend(slopes, slopesLen1, slopesLen2, 0), 1.0f,
        -cell.Blend(slopes, slopesLen1, slopesLen2, 1)});

    // Water mirrors more of the sky at a grazing angle (Schlick), and is greener where a crest is thin.
    float mirrored = 0.02f + 0.98f * powf(1.0f - Numbers_Clamp(-Vector3_Dot(ray, normal), 0.0f, 1.0f), 5.0f);
    float crest = maximum(EyeHeight + ray.Y * distance + 0.6f, 0.0f);
    Vector3 water = Vector3{0.002f, 0.018f, 0.036f} + Vector3{0.001f, 0.02f, 0.018f} * crest;
    Vector3 surface = Vector3_Lerp(water, Sky(Vector3_Reflect(ray, normal)), mirrored);
    return Vector3_Lerp(Sky(ray), surface, expf(-distance / 2500.0f));
}

// `image` is indexed [row, column, colour], and gets values from 0 to 1.
extern "C" __global__ void Render(const float* heights, int heightsLen0, int heightsLen1,
    const float* slopes, int slopesLen0, int slopesLen1, int slopesLen2, float patch,
    float* image, int imageLen0, int imageLen1, int imageLen2)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int width = imageLen1;
    int height = imageLen0;
    if (column >= width || row >= height)
        return;

    Vector3 ray = Vector3_Normalize(Vector3{column - 0.5f * width, 0.3f * height - row, 0.9f * width});
    Vector3 light = ray.Y < -0.001f
        ? Sea(heights, heightsLen0, heightsLen1, slopes, slopesLen1, slopesLen2, heightsLen0 / patch, ray)
        : Sky(ray);
    for (int colour = 0; colour < 3; colour++)
        image[(row * imageLen1 + column) * imageLen2 + colour] =
            powf(1.0f - expf(-light.get_Item(colour)), 1.0f / 2.2f);
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Render(dim3 grid, dim3 block, cudaStream_t stream,
    const float* heights, int heightsLen0, int heightsLen1,
    const float* slopes, int slopesLen0, int slopesLen1, int slopesLen2, float patch,
    float* image, int imageLen0, int imageLen1, int imageLen2)
{
    Render<<<grid, block, 0, stream>>>(heights, heightsLen0, heightsLen1, slopes, slopesLen0, slopesLen1, slopesLen2,
        patch, image, imageLen0, imageLen1, imageLen2);
    return cudaGetLastError();
}
#endif
