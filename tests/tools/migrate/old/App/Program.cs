using System;
using Cudafy;
using Cudafy.Host;
using Cudafy.Translator;
using Lib;

class Program
{
#if FAST
    const int Base = 8000;
#else
    const int Base = 7000;
#endif

    static int field = 1;

    static int Threads { get { return field; } }

    [Cudafy]
    static void Answer(int[] o)
    {
        Range range = new Range();
        range.Size = Base + Api.Get() + Math.Abs(-3);
        o[0] = range.Size;
    }

    static void Main()
    {
        GPGPU gpu = CudafyHost.GetDevice();
        gpu.LoadModule(CudafyTranslator.Cudafy());
        int[] host = new int[1], device = gpu.Allocate(host);
        gpu.Launch(1, Threads).Answer(device);
        gpu.CopyFromDevice(device, host);
        Console.WriteLine(host[0]);
    }
}
