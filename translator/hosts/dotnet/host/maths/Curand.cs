using System.Runtime.InteropServices;
using Cudafy.Maths.RAND;

namespace Cs2cu;

internal enum curandStatus
{
    CURAND_STATUS_SUCCESS = 0,
    CURAND_STATUS_VERSION_MISMATCH = 100,
    CURAND_STATUS_NOT_INITIALIZED = 101,
    CURAND_STATUS_ALLOCATION_FAILED = 102,
    CURAND_STATUS_TYPE_ERROR = 103,
    CURAND_STATUS_OUT_OF_RANGE = 104,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105,
    CURAND_STATUS_DOUBLE_PRECISION_REQUIRED = 106,
    CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_PREEXISTING_FAILURE = 202,
    CURAND_STATUS_INITIALIZATION_FAILED = 203,
    CURAND_STATUS_ARCH_MISMATCH = 204,
    CURAND_STATUS_INTERNAL_ERROR = 999,
}

/// <summary>cuRAND's host API, under the names that its library exports.</summary>
internal static unsafe class Curand
{
    private const string Library = NativeLibraries.Curand;

    [DllImport(Library)] public static extern curandStatus curandGetVersion(out int version);
    [DllImport(Library)] public static extern curandStatus curandCreateGenerator(out nint generator, curandRngType type);
    [DllImport(Library)] public static extern curandStatus curandCreateGeneratorHost(out nint generator, curandRngType type);
    [DllImport(Library)] public static extern curandStatus curandDestroyGenerator(nint generator);

    [DllImport(Library)] public static extern curandStatus curandSetStream(nint generator, nint stream);
    [DllImport(Library)] public static extern curandStatus curandSetPseudoRandomGeneratorSeed(nint generator, ulong seed);
    [DllImport(Library)] public static extern curandStatus curandSetGeneratorOffset(nint generator, ulong offset);
    [DllImport(Library)] public static extern curandStatus curandSetGeneratorOrdering(nint generator, curandOrdering order);
    [DllImport(Library)] public static extern curandStatus curandSetQuasiRandomGeneratorDimensions(nint generator, uint count);
    [DllImport(Library)] public static extern curandStatus curandGenerateSeeds(nint generator);

    [DllImport(Library)] public static extern curandStatus curandGenerate(nint generator, uint* target, nuint count);
    [DllImport(Library)] public static extern curandStatus curandGenerateLongLong(nint generator, ulong* target, nuint count);
    [DllImport(Library)] public static extern curandStatus curandGenerateUniform(nint generator, float* target, nuint count);
    [DllImport(Library)] public static extern curandStatus curandGenerateUniformDouble(nint generator, double* target, nuint count);
    [DllImport(Library)] public static extern curandStatus curandGenerateNormal(
        nint generator, float* target, nuint count, float mean, float deviation);
    [DllImport(Library)] public static extern curandStatus curandGenerateNormalDouble(
        nint generator, double* target, nuint count, double mean, double deviation);
    [DllImport(Library)] public static extern curandStatus curandGenerateLogNormal(
        nint generator, float* target, nuint count, float mean, float deviation);
    [DllImport(Library)] public static extern curandStatus curandGenerateLogNormalDouble(
        nint generator, double* target, nuint count, double mean, double deviation);

    [DllImport(Library)] public static extern curandStatus curandGetDirectionVectors32(out nint vectors, curandDirectionVectorSet set);
    [DllImport(Library)] public static extern curandStatus curandGetDirectionVectors64(out nint vectors, curandDirectionVectorSet set);
    [DllImport(Library)] public static extern curandStatus curandGetScrambleConstants32(out nint constants);
    [DllImport(Library)] public static extern curandStatus curandGetScrambleConstants64(out nint constants);
}
