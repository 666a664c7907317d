using System.Runtime.InteropServices;
using Cudafy.Types;

namespace Cs2cu;

internal enum cufftResult
{
    CUFFT_SUCCESS = 0,
    CUFFT_INVALID_PLAN = 1,
    CUFFT_ALLOC_FAILED = 2,
    CUFFT_INVALID_TYPE = 3,
    CUFFT_INVALID_VALUE = 4,
    CUFFT_INTERNAL_ERROR = 5,
    CUFFT_EXEC_FAILED = 6,
    CUFFT_SETUP_FAILED = 7,
    CUFFT_INVALID_SIZE = 8,
    CUFFT_UNALIGNED_DATA = 9,
    CUFFT_INVALID_DEVICE = 11,
    CUFFT_NOT_IMPLEMENTED = 14,
    CUFFT_NOT_SUPPORTED = 16,
}

internal enum cufftType
{
    CUFFT_C2C = 41,
    CUFFT_R2C = 42,
    CUFFT_C2R = 44,
    CUFFT_Z2Z = 105,
    CUFFT_D2Z = 106,
    CUFFT_Z2D = 108,
}

/// <summary>cuFFT's API, under the names that its library exports.</summary>
internal static unsafe class Cufft
{
    public const int Forward = -1; // CUFFT_FORWARD
    public const int Inverse = 1; // CUFFT_INVERSE

    private const string Library = NativeLibraries.Cufft;

    [DllImport(Library)] public static extern cufftResult cufftGetVersion(out int version);
    [DllImport(Library)] public static extern cufftResult cufftPlanMany(
        out int plan, int rank, int* sizes, int* inputSizes, int inputStride, int inputDistance,
        int* outputSizes, int outputStride, int outputDistance, cufftType type, int batch);
    [DllImport(Library)] public static extern cufftResult cufftDestroy(int plan);
    [DllImport(Library)] public static extern cufftResult cufftSetStream(int plan, nint stream);

    [DllImport(Library)] public static extern cufftResult cufftExecC2C(int plan, ComplexF* input, ComplexF* output, int direction);
    [DllImport(Library)] public static extern cufftResult cufftExecR2C(int plan, float* input, ComplexF* output);
    [DllImport(Library)] public static extern cufftResult cufftExecC2R(int plan, ComplexF* input, float* output);
    [DllImport(Library)] public static extern cufftResult cufftExecZ2Z(int plan, ComplexD* input, ComplexD* output, int direction);
    [DllImport(Library)] public static extern cufftResult cufftExecD2Z(int plan, double* input, ComplexD* output);
    [DllImport(Library)] public static extern cufftResult cufftExecZ2D(int plan, ComplexD* input, double* output);
}
