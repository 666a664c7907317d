// Two classes that share types, constant memory, a table and functions.

#if defined(__CUDACC_RTC__) && !defined(offsetof)
#define offsetof(type, member) __INTADDR__(&((type*)0)->member)
#endif

// Marks constant memory that other files have too. With -rdc, the linker keeps one copy of it.
#if defined(__CUDACC_RDC__) && !defined(__CUDACC_RTC__)
#define CS2CU_ONE_COPY inline
#else
#define CS2CU_ONE_COPY
#endif

#ifndef CS2CU_Array1D_572EFBB0
#define CS2CU_Array1D_572EFBB0
// An array as one value: a function's result, or a row of a jagged array.
template <typename T>
struct Array1D
{
    T* data;
    int length0;
};
#endif

constexpr float float_infinity = __builtin_bit_cast(float, 0x7F800000u);

#ifndef CS2CU_wrapping_C2EF117F
#define CS2CU_wrapping_C2EF117F
// Makes the arithmetic around it wrap on overflow, which C++ defines only for unsigned numbers.
__device__ inline unsigned int wrapping(int x) { return x; }
#endif

#ifndef CS2CU_to_int_4208F51A
#define CS2CU_to_int_4208F51A
// Rounds toward zero and saturates. NaN gives 0.
__device__ inline int to_int(float x) { return __float2int_rz(x); }
__device__ inline int to_int(double x) { return isnan(x) ? 0 : __double2int_rz(x); }
#endif

#ifndef CS2CU_Mode_63FDA13B
#define CS2CU_Mode_63FDA13B
// How a point counts.
enum Mode : unsigned char
{
    Plain,
    Doubled,
};
#endif

#ifndef CS2CU_Width_CD143AD9
#define CS2CU_Width_CD143AD9
// The widest block.
constexpr int Width = 4;
#endif
constexpr float Single_PositiveInfinity = float_infinity;
constexpr float Limit = Single_PositiveInfinity;

#ifndef CS2CU_Offsets_691C4AAD
#define CS2CU_Offsets_691C4AAD
struct Offsets
{
    int First;
    int Second;
};
static_assert(sizeof(Offsets) == 8);
static_assert(offsetof(Offsets, Second) == 4);
#endif

#ifndef CS2CU_Point_D0246E21
#define CS2CU_Point_D0246E21
struct Point
{
    // Across.
    float X;
    ::Mode Mode;

    __device__ float Scaled() const;
    __device__ int Whole() const;
};
static_assert(sizeof(Point) == 8);
static_assert(offsetof(Point, Mode) == 4);
#endif

struct B_Own
{
    double Value;
};
static_assert(sizeof(B_Own) == 8);

#ifndef CS2CU_Gain_ADC3E7C3
#define CS2CU_Gain_ADC3E7C3
// What every point is multiplied by.
CS2CU_ONE_COPY __constant__ float Gain[1];
#endif

#ifndef CS2CU_Shift_F045E9A6
#define CS2CU_Shift_F045E9A6
CS2CU_ONE_COPY __constant__ Offsets Shift;
#endif

#ifndef CS2CU_Bound_3A0D4F2A
#define CS2CU_Bound_3A0D4F2A
CS2CU_ONE_COPY __constant__ int* Bound;
CS2CU_ONE_COPY __constant__ int BoundLen0;
CS2CU_ONE_COPY __constant__ int BoundLen1;
#endif

__constant__ float B_Table[3];

#ifndef CS2CU_Steps_98B050C5
#define CS2CU_Steps_98B050C5
static __device__ const int Steps[2] = {10, 20};
#endif

static __device__ int Even(int n);

#ifndef CS2CU_Scaled_CB7DE3CA
#define CS2CU_Scaled_CB7DE3CA
__device__ inline float Point::Scaled() const
{
    return X * Gain[0];
}
#endif

#ifndef CS2CU_Odd_50DCFB65
#define CS2CU_Odd_50DCFB65
static __device__ int Odd(int n)
{
    return n == 0 ? 0 : Even(wrapping(n) - 1);
}
#endif

#ifndef CS2CU_Even_3822FB03
#define CS2CU_Even_3822FB03
static __device__ int Even(int n)
{
    return n == 0 ? 1 : Odd(wrapping(n) - 1);
}
#endif

extern "C" __global__ void Raise(Point* points, int pointsLen0)
{
    Point point = points[threadIdx.x];
    if (point.X < Limit && point.Mode == Mode::Plain)
        points[threadIdx.x].X += Gain[0] + Shift.Second + Bound[0 * BoundLen1 + 1] + B_Table[2];
}

#ifndef CS2CU_Whole_C719BF18
#define CS2CU_Whole_C719BF18
__device__ inline int Point::Whole() const
{
    int whole = to_int(X);
    return wrapping(whole) + Steps[whole & 1];
}
#endif

extern "C" __global__ void Count(const Array1D<int>* rows, int rowsLen0, Point point, B_Own own)
{
    rows[0].data[0] = wrapping(point.Whole()) + Odd(to_int(own.Value));
}

extern "C" __global__ void Fill(float* values, int valuesLen0)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < valuesLen0)
        values[i] = Width;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Raise(dim3 grid, dim3 block, cudaStream_t stream, Point* points, int pointsLen0)
{
    Raise<<<grid, block, 0, stream>>>(points, pointsLen0);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_Count(dim3 grid, dim3 block, cudaStream_t stream, const Array1D<int>* rows, int rowsLen0,
    Point point, B_Own own)
{
    Count<<<grid, block, 0, stream>>>(rows, rowsLen0, point, own);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_Fill(dim3 grid, dim3 block, cudaStream_t stream, float* values, int valuesLen0)
{
    Fill<<<grid, block, 0, stream>>>(values, valuesLen0);
    return cudaGetLastError();
}

#ifndef CS2CU_COPIES
#define CS2CU_COPIES
namespace cs2cu
{
// One file's copy of a piece of constant memory. The copies form a list, so that a setter can reach them all.
struct Copy
{
    const void* symbol;
    const Copy* next;

    Copy(const void* symbol, const Copy*& list) : symbol(symbol), next(list) { list = this; }
};

inline cudaError_t set_copies(const Copy* copy, const void* source, size_t size)
{
    cudaError_t error = cudaSuccess;
    for (; copy && !error; copy = copy->next)
        error = cudaMemcpyToSymbol(copy->symbol, source, size);
    return error;
}
}
#endif

#ifndef CS2CU_COPIES_set_Shared_Gain
#define CS2CU_COPIES_set_Shared_Gain
namespace cs2cu::for_set_Shared_Gain
{
inline const Copy* copies;
static const Copy own(&::Gain, copies);
}
#endif

#ifndef CS2CU_COPIES_set_Shared_Shift
#define CS2CU_COPIES_set_Shared_Shift
namespace cs2cu::for_set_Shared_Shift
{
inline const Copy* copies;
static const Copy own(&::Shift, copies);
}
#endif

#ifndef CS2CU_COPIES_set_Shared_Bound
#define CS2CU_COPIES_set_Shared_Bound
namespace cs2cu::for_set_Shared_Bound
{
inline const Copy* copies;
static const Copy own(&::Bound, copies);
inline const Copy* copies1;
static const Copy own1(&::BoundLen0, copies1);
inline const Copy* copies2;
static const Copy own2(&::BoundLen1, copies2);
}
#endif

extern "C" cudaError_t set_B_Table(const float* values, int valuesLen0)
{
    if (valuesLen0 != 3)
        return cudaErrorInvalidValue;
    return cudaMemcpyToSymbol(B_Table, values, sizeof B_Table);
}
#endif
