using System;
using System.Linq;
using Cudafy;
using Cudafy.Host;
using Cudafy.Translator;

namespace WeatherStation
{
    // Sums up a year of hourly temperatures, written as it would have been for CUDAfy.NET.
    internal class Program
    {
        private const int Hours = 365 * 24;
        private const int Blocks = (Hours + Kernels.BlockSize - 1) / Kernels.BlockSize;

        private static void Main()
        {
            CudafyModule module = CudafyModule.TryDeserialize("Kernels");
            if (module == null || !module.TryVerifyChecksums())
            {
                module = CudafyTranslator.Cudafy(typeof(Reading), typeof(Kernels));
                module.Serialize("Kernels");
            }
            GPGPU gpu = CudafyHost.GetDevice(CudafyModes.Target, CudafyModes.DeviceId);
            gpu.LoadModule(module);
            Console.Error.WriteLine("Running on {0}", gpu.GetDeviceProperties().Name);

            Reading[] readings = Enumerable.Range(0, Hours).Select(Measure).ToArray();
            Reading[] devReadings = gpu.CopyToDevice(readings);
            int[] devTenths = gpu.Allocate<int>(Hours);
            int[] devSmooth = gpu.Allocate<int>(Hours - 2);
            int[] devCounts = gpu.Allocate<int>(Kernels.Bands);
            int[] devWarmest = gpu.Allocate<int>(4);
            gpu.Set(devCounts);
            gpu.CopyToConstantMemory(new[] { 1, 2, 1 }, Kernels.Weights);

            // CUDAfy's three ways to launch: dynamic, by name and typed.
            gpu.Launch(Blocks, Kernels.BlockSize).Repair(devReadings, 150, devTenths);
            gpu.Launch(Blocks, Kernels.BlockSize, "Smooth", devTenths, devSmooth);
            gpu.Launch(16, Kernels.BlockSize, Kernels.CountBands, devSmooth, devCounts);
            gpu.Launch(4, Kernels.BlockSize, Kernels.Warmest, devSmooth, devWarmest);

            int[] counts = new int[Kernels.Bands];
            int[] warmest = new int[4];
            gpu.CopyFromDevice(devCounts, counts);
            gpu.CopyFromDevice(devWarmest, warmest);
            gpu.FreeAll();

            Console.WriteLine("{0} readings, {1} repaired", Hours, readings.Count(reading => !reading.IsValid));
            for (int band = 0; band < counts.Length; band++)
                Console.WriteLine("{0,2} to {1,2} degrees: {2,4} hours", band * 5, band * 5 + 5, counts[band]);
            Console.WriteLine("Warmest: {0}.{1} degrees", warmest.Max() / 10, warmest.Max() % 10);
        }

        // Warm in the middle of the year and of the day. The sensor fails now and then.
        private static Reading Measure(int hour)
        {
            int season = 250 - Math.Abs(hour / 24 - 182) * 250 / 182;
            int daylight = 120 - Math.Abs(hour % 24 - 12) * 10;
            return new Reading { Hour = hour, IsValid = hour % 97 != 0, Tenths = (short)(season + daylight) };
        }
    }
}
