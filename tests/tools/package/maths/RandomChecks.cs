using Cudafy.Maths.RAND;
using Cudafy.Rand;
using static Cudafy.Maths.RAND.curandRngType;

static class RandomChecks
{
    private const int Count = 20000;

    public static void Run()
    {
        // The first numbers come from one subsequence each. Our own XORWOW is the emulator's, and owes nothing to the library.
        Check("pseudorandom bits", () => Close(
            Generated<uint>((rand, array) => rand.Generate(array)).Take(4),
            Enumerable.Range(0, 4).Select(subsequence =>
            {
                RandStateXORWOW state = default;
                RandomExt.curand_init(null!, 1234, (ulong)subsequence, 0, ref state);
                return (double)RandomExt.curand(null!, ref state);
            }), 0));
        Check("64 pseudorandom bits", () => Moments(Generated<ulong>((rand, array) => rand.Generate(array)).Select(bits => bits / Math.Pow(2, 64)), 0.5, 0.289));
        Check("uniform", () =>
        {
            Moments(Generated<float>((rand, array) => rand.GenerateUniform(array)), 0.5, 0.289);
            Moments(Generated<double>((rand, array) => rand.GenerateUniform(array)), 0.5, 0.289);
        });
        Check("normal", () =>
        {
            Moments(Generated<float>((rand, array) => rand.GenerateNormal(array, 3, 0.5f)), 3, 0.5);
            Moments(Generated<double>((rand, array) => rand.GenerateNormal(array, 3, 0.5f)), 3, 0.5);
        });
        Check("log-normal", () =>
        {
            Moments(Generated<float>((rand, array) => rand.GenerateLogNormal(array, 1, 0.5f)).Select(value => Math.Log(value)), 1, 0.5);
            Moments(Generated<double>((rand, array) => rand.GenerateLogNormal(array, 1, 0.5)).Select(value => Math.Log(value)), 1, 0.5);
        });
        Check("Sobol", Sobol);
        Check("tables", () =>
        {
            using var rand = GPGPURAND.Create(Gpu);
            Close(rand.GetDirectionVectors32(curandDirectionVectorSet.CURAND_DIRECTION_VECTORS_32_JOEKUO6).direction_vectors.Select(bits => Math.Log2(bits)),
                Enumerable.Range(0, 32).Select(bit => 31.0 - bit));
            Close(rand.GetDirectionVectors64(curandDirectionVectorSet.CURAND_DIRECTION_VECTORS_64_JOEKUO6).direction_vectors.Select(bits => Math.Log2(bits)),
                Enumerable.Range(0, 64).Select(bit => 63.0 - bit));
            Close([rand.GetScrambleConstants32(5).Distinct().Count(), rand.GetScrambleConstants64(7).Distinct().Count(), rand.GetVersion() / 1000], [5, 7, 10]);
        });
        Check("misuse of a generator", () =>
        {
            GPGPURAND rand = GPGPURAND.Create(Gpu), onHost = GPGPURAND.Create(Gpu, host: true);
            Throws("'array' is a host array", () => rand.GenerateUniform(new float[4]));
            Throws("'array' is a device array", () => onHost.GenerateUniform(Gpu.Allocate<float>(4)));
            Throws("5 elements from index 0", () => rand.GenerateUniform(Gpu.Allocate<float>(4), 5));
            Throws("5 elements from index 0", () => onHost.GenerateUniform(new float[4], 5));
            Throws("LENGTH_NOT_MULTIPLE", () => rand.GenerateNormal(Gpu.Allocate<float>(3), 0, 1));
            rand.Dispose();
            Throws("GPGPURAND", rand.GenerateSeeds);
        });
    }

    /// <summary>Also requires the same numbers in a host array, and in a view that starts at an odd index.</summary>
    private static double[] Generated<T>(Action<GPGPURAND, T[]> fill) where T : INumber<T>
    {
        T[] onDevice = Gpu.Allocate<T>(Count), onHost = new T[Count], view = Gpu.Cast(1, Gpu.Allocate<T>(Count + 1), Count);
        foreach (T[] array in new[] { onDevice, onHost, view })
        {
            using var rand = GPGPURAND.Create(Gpu, host: array == onHost);
            rand.SetStream(1);
            rand.SetPseudoRandomGeneratorSeed(1234);
            rand.GenerateSeeds();
            Gpu.DestroyStreams();
            fill(rand, array);
            Gpu.Synchronize();
        }
        Close(Doubles(onDevice), onHost.Select(double.CreateChecked), 1e-2);
        Close(Doubles(onDevice), Doubles(view), 0);
        return Doubles(onDevice);
    }

    private static void Moments(IEnumerable<double> values, double mean, double deviation) =>
        Close([values.Average(), Math.Sqrt(values.Average(value => (value - mean) * (value - mean)))], [mean, deviation], 0.02);

    /// <summary>The first dimension halves the gaps in Gray-code order. A count leaves the rest of the array alone.</summary>
    private static void Sobol()
    {
        using GPGPURAND narrow = GPGPURAND.Create(Gpu, CURAND_RNG_QUASI_SOBOL32), wide = GPGPURAND.Create(Gpu, CURAND_RNG_QUASI_SOBOL64);
        narrow.SetQuasiRandomGeneratorDimensions(2);
        narrow.SetGeneratorOrdering(curandOrdering.CURAND_ORDERING_QUASI_DEFAULT);
        narrow.SetGeneratorOffset(1);
        float[] points = Gpu.Allocate<float>(7);
        narrow.GenerateUniform(points, 6);
        Close(Doubles(points), [0.5, 0.75, 0.25, 0.5, 0.25, 0.75, 0]);
        ulong[] bits = Gpu.Allocate<ulong>(4);
        wide.Generate(bits);
        Close(Doubles(bits).Select(value => value / Math.Pow(2, 64)), [0, 0.5, 0.75, 0.25]);
    }
}
