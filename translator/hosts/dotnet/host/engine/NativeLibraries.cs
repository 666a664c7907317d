using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Cudafy.Maths;

namespace Cs2cu;

/// <summary>Finds NVIDIA's libraries, whose file names depend on the system and on the version of CUDA.</summary>
internal static class NativeLibraries
{
    public const string Cuda = "cuda", Cublas = "cublas", Cufft = "cufft", Curand = "curand";

    private static readonly ConcurrentDictionary<string, nint> Loaded = [];

    // A library is loaded before its first import is called, since an exception from here crashes .NET under Wine.
    static NativeLibraries() =>
        NativeLibrary.SetDllImportResolver(typeof(NativeLibraries).Assembly, (name, _, _) => Loaded.GetValueOrDefault(name));

    public static bool TryLoadDriver()
    {
        if (!Loaded.ContainsKey(Cuda) && NativeLibrary.TryLoad(Driver.FileName, out nint driver))
            Loaded[Cuda] = driver;
        return Loaded.ContainsKey(Cuda);
    }

    /// <summary>Loads cuBLAS, cuFFT or cuRAND, or throws.</summary>
    public static void Load(string name) => Loaded.GetOrAdd(name, LoadFromToolkit);

    private static nint LoadFromToolkit(string name)
    {
        string[] files = [.. FileNames(name)];
        foreach (string file in files)
            foreach (string folder in Folders())
                if (NativeLibrary.TryLoad(Path.Combine(folder, file), out nint library))
                    return library;
        throw new CudafyMathException(
            $"NVIDIA's library {string.Join(" or ", files)} cannot be loaded. "
            + "Install the CUDA toolkit, set CUDA_PATH to its folder, or put the library beside the program.");
    }

    /// <summary>Newest first. A library of a later CUDA than the driver's would load, and then fail.</summary>
    private static IEnumerable<string> FileNames(string name)
    {
        const int OldestCuda = 11, LatestCuda = 13;
        int newest = LatestCuda;
        if (TryLoadDriver() && Driver.cuDriverGetVersion(out int version) == 0)
            newest = Math.Max(version / 1000, OldestCuda);
        return Enumerable.Range(OldestCuda, newest - OldestCuda + 1).Reverse()
            .Select(cuda => name switch { Cublas => cuda, Cufft => cuda - 1, _ => 10 }).Distinct()
            .Select(number => OperatingSystem.IsWindows() ? $"{name}64_{number}.dll" : $"lib{name}.so.{number}");
    }

    /// <summary>The empty name stands for the system's own search.</summary>
    private static IEnumerable<string> Folders()
    {
        yield return AppContext.BaseDirectory;
        yield return "";
        string?[] toolkits =
        [
            Environment.GetEnvironmentVariable("CUDA_PATH"),
            Environment.GetEnvironmentVariable("CUDA_HOME"),
            OperatingSystem.IsWindows() ? null : "/usr/local/cuda",
        ];
        foreach (string? toolkit in toolkits)
            if (!string.IsNullOrEmpty(toolkit))
                foreach (string folder in new[] { "lib64", "lib", "bin", Path.Combine("bin", "x64") })
                    yield return Path.GetFullPath(Path.Combine(toolkit, folder));
    }
}
