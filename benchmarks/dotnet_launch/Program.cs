// What one launch of a tiny vector add costs from C#. The GPU keeps up, so the host's time is what is measured.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cs2cu;
using Cudafy;
using Cudafy.Host;
using Cudafy.Translator;

const int Blocks = 4, Threads = 256, Count = Blocks * Threads, Launches = 2000, Rounds = 21;

GPGPU gpu = CudafyHost.GetDevice(eGPUType.Cuda);
gpu.LoadModule(CudafyTranslator.Cudafy(typeof(VectorAdd)));
float[] values = [.. Enumerable.Range(0, Count).Select(i => (float)i)];
float[] a = gpu.CopyToDevice(values), b = gpu.CopyToDevice(values), c = gpu.Allocate(values);
var bare = new BareLaunch(Table.Kernels.Single(), [.. new[] { a, b, c }.Select(array => gpu.GetDeviceMemory(array).Pointer)]);

(string Name, Action Launch)[] ways =
[
    ("A bare cuLaunchKernel", () => bare.Launch(Blocks, Threads, Count)),
    ("A typed launch", () => gpu.LaunchFor(Count).Add(a, b, c)),
    ("A dynamic launch", () => gpu.Launch(Blocks, Threads).Add(a, b, c)),
];

// .NET optimises a method only after it has run for a while.
for (var warming = Stopwatch.StartNew(); warming.Elapsed.TotalSeconds < 2;)
    Round();
double[][] rounds = [.. Enumerable.Range(0, Rounds).Select(_ => Round())];
double Median(int way) => rounds.Select(round => round[way]).Order().ElementAt(Rounds / 2);

Console.WriteLine($"{gpu.GetDeviceProperties().Name}, .NET {Environment.Version}, median of {Rounds} rounds of {Launches} launches");
for (int way = 0; way < ways.Length; way++)
{
    gpu.Set(c);
    ways[way].Launch();
    gpu.CopyFromDevice(c, values);
    bool isRight = values.Index().All(each => each.Item == 2 * each.Index);
    Console.WriteLine($"| {ways[way].Name} | {Median(way):F2} us | {Median(way) / Median(0):F2} |{(isRight ? "" : " WRONG RESULT")}");
    Environment.ExitCode |= isRight ? 0 : 1;
}

double[] Round() => [.. ways.Select(way =>
{
    long start = Stopwatch.GetTimestamp();
    for (int launch = 0; launch < Launches; launch++)
        way.Launch();
    gpu.Synchronize();
    return Stopwatch.GetElapsedTime(start).TotalMicroseconds / Launches;
})];

/// <summary>The plain kernel of the same PTX, launched with no check and no plan.</summary>
unsafe class BareLaunch
{
    private readonly nint function;
    private readonly nint[] arrays;
    private readonly delegate* unmanaged<nint, int, int, int, int, int, int, int, nint, void**, void**, int> cuLaunchKernel;

    public BareLaunch(Kernel kernel, nint[] arrays)
    {
        nint driver = NativeLibrary.Load(OperatingSystem.IsWindows() ? "nvcuda.dll" : "libcuda.so.1");
        var load = (delegate* unmanaged<nint*, nint, int, nint, nint, int>)NativeLibrary.GetExport(driver, "cuModuleLoadDataEx");
        var find = (delegate* unmanaged<nint*, nint, nint, int>)NativeLibrary.GetExport(driver, "cuModuleGetFunction");
        cuLaunchKernel = (delegate* unmanaged<nint, int, int, int, int, int, int, int, nint, void**, void**, int>)
            NativeLibrary.GetExport(driver, "cuLaunchKernel");

        // A driver refuses PTX that is stamped with a later version than it knows, and this kernel needs nothing new.
        string ptx = System.Text.RegularExpressions.Regex.Replace(PtxOf(CodeOf(kernel).File), @"\n\.version \S+", "\n.version 7.0");
        nint module, found;
        Check(load(&module, Marshal.StringToCoTaskMemUTF8(ptx), 0, 0, 0));
        Check(find(&found, module, Marshal.StringToCoTaskMemUTF8(CodeOf(kernel).Symbol)));
        (function, this.arrays) = (found, arrays);
    }

    public void Launch(int blocks, int threads, int length)
    {
        nint a = arrays[0], b = arrays[1], c = arrays[2];
        void** parameters = stackalloc void*[] { &a, &length, &b, &length, &c, &length };
        Check(cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, 0, parameters, null));
    }

    private static void Check(int result)
    {
        if (result != 0)
            throw new InvalidOperationException($"The driver gave the error {result}.");
    }

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_Code")]
    private static extern KernelCode CodeOf(Kernel kernel);

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "get_Ptx")]
    private static extern string PtxOf(KernelFile file);
}
