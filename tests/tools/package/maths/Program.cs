// Checks the wrappers that the arguments name against values computed here. Prints "ok" or the fault for each check.
global using System;
global using System.Collections.Generic;
global using System.Linq;
global using System.Numerics;
global using Cudafy.Host;
global using Cudafy.Types;
global using static Program;

static class Program
{
    public static readonly GPGPU Gpu = CudafyHost.GetDevice();

    private static readonly Random Seeded = new(1);
    private static readonly Dictionary<string, string> Results = [];

    /// <summary>Small whole numbers other than 0, whose sums and products are exact in any order.</summary>
    public static double[] Numbers(int count) => Seeded.GetItems<double>([-3, -2, -1, 1, 2, 3], count);

    /// <summary>A check may run many times. Its first fault is kept.</summary>
    public static void Check(string name, Action check)
    {
        Results.TryAdd(name, "ok");
        try
        {
            check();
        }
        catch (Exception error)
        {
            if (Results[name] == "ok")
                Results[name] = $"{error.GetType().Name}: {error.Message.ReplaceLineEndings(" ")}";
        }
    }

    public static void Close(IEnumerable<double> actual, IEnumerable<double> expected, double tolerance = 1e-3)
    {
        if (actual.Count() != expected.Count() || !actual.Zip(expected, (a, b) => Math.Abs(a - b) <= tolerance).All(ok => ok))
            throw new Exception($"got {string.Join(" ", actual.Take(30))}, expected {string.Join(" ", expected.Take(30))}");
    }

    public static void Throws(string words, Action action)
    {
        try
        {
            action();
        }
        catch (Exception error) when (error is CudafyHostException or ObjectDisposedException && error.Message.Contains(words))
        {
            return;
        }
        throw new Exception($"nothing threw '{words}'");
    }

    public static T[] Download<T>(T[] onDevice)
    {
        var values = new T[Gpu.GetDeviceMemory(onDevice).TotalSize];
        Gpu.CopyFromDevice(onDevice, values);
        return values;
    }

    public static T[] Upload<T>(IEnumerable<double> values) where T : INumber<T> =>
        Gpu.CopyToDevice(values.Select(T.CreateChecked).ToArray());

    public static double[] Doubles<T>(T[] onDevice) where T : INumber<T> => [.. Download(onDevice).Select(double.CreateChecked)];

    public static double[] Parts(IEnumerable<Complex> values) => [.. values.SelectMany(value => new[] { value.Real, value.Imaginary })];

    private static void Main(string[] parts)
    {
        if (parts.Contains("blas"))
        {
            new VectorChecks<float, float>().Run();
            new VectorChecks<double, double>().Run();
            new VectorChecks<ComplexF, float>().Run();
            new VectorChecks<ComplexD, double>().Run();
            new MatrixChecks<float>().Run();
            new MatrixChecks<double>().Run();
        }
        if (parts.Contains("fft"))
        {
            FourierChecks<float>.Run();
            FourierChecks<double>.Run();
        }
        if (parts.Contains("rand"))
            RandomChecks.Run();
        foreach (var (name, result) in Results)
            Console.WriteLine($"{name}: {result}");
    }
}
