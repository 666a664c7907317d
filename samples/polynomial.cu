// A generic struct becomes one CUDA struct for each type that it is used with.
struct Polynomial_double
{
    // The constant term comes first.
    double* Coefficients;
    int CoefficientsLen0;

    __device__ int get_Degree() const { return CoefficientsLen0 - 1; }
    __device__ double get_Item(int power) const { return Coefficients[power]; }
};
static_assert(sizeof(Polynomial_double) == 16);

struct ValueTuple_double_double
{
    double Item1;
    double Item2;
};
static_assert(sizeof(ValueTuple_double_double) == 16);

// The value and the slope at x, in one pass of Horner's rule.
static __device__ ValueTuple_double_double At(Polynomial_double p, double x)
{
    double value = 0.0;
    double slope = 0.0;
    for (int power = p.get_Degree(); power >= 0; power--)
    {
        slope = slope * x + value;
        value = value * x + p.get_Item(power);
    }
    return {value, slope};
}

// Evaluates one polynomial at many points. From Python, pass {"Coefficients": array}.
extern "C" __global__ void Evaluate(Polynomial_double p, const double* points, int pointsLen0,
    double* values, int valuesLen0, double* slopes, int slopesLen0)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < pointsLen0)
    {
        double& target = values[i];
        double& target2 = slopes[i];
        ValueTuple_double_double tuple = At(p, points[i]);
        target = tuple.Item1;
        target2 = tuple.Item2;
    }
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Evaluate(dim3 grid, dim3 block, cudaStream_t stream, Polynomial_double p,
    const double* points, int pointsLen0, double* values, int valuesLen0, double* slopes, int slopesLen0)
{
    Evaluate<<<grid, block, 0, stream>>>(p, points, pointsLen0, values, valuesLen0, slopes, slopesLen0);
    return cudaGetLastError();
}
#endif
