using Cudafy;
using Cudafy.Atomics;

namespace WeatherStation
{
    [Cudafy]
    public struct Reading
    {
        public bool IsValid;
        public short Tenths; // of a degree
        public int Hour;
    }

    public class Kernels
    {
        public const int BlockSize = 64;
        public const int Bands = 8;

        // Constant memory, which the host fills.
        [Cudafy]
        public static int[] Weights = new int[3];

        // Each hour's temperature, with a fallback where the sensor failed.
        [Cudafy]
        public static void Repair(GThread thread, Reading[] readings, int fallback, int[] tenths)
        {
            int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
            if (i < readings.Length)
                tenths[readings[i].Hour] = readings[i].IsValid ? readings[i].Tenths : fallback;
        }

        // The weighted mean of three hours running.
        [Cudafy]
        public static void Smooth(GThread thread, int[] tenths, int[] smooth)
        {
            int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
            if (i >= smooth.Length)
                return;
            int sum = 0, total = 0;
            for (int k = 0; k < Weights.Length; k++)
            {
                sum += Weights[k] * tenths[i + k];
                total += Weights[k];
            }
            smooth[i] = sum / total;
        }

        // Counts the hours in each band of five degrees.
        [Cudafy]
        public static void CountBands(GThread thread, int[] tenths, int[] counts)
        {
            int stride = thread.gridDim.x * thread.blockDim.x;
            for (int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x; i < tenths.Length; i += stride)
                thread.atomicAdd(ref counts[tenths[i] / 50], 1);
        }

        // Each block finds the warmest of its hours.
        [Cudafy]
        public static void Warmest(GThread thread, int[] tenths, int[] warmest)
        {
            int[] best = thread.AllocateShared<int>("best", BlockSize);
            int lane = thread.threadIdx.x;
            best[lane] = int.MinValue;
            for (int i = thread.blockIdx.x * BlockSize + lane; i < tenths.Length; i += thread.gridDim.x * BlockSize)
                best[lane] = System.Math.Max(best[lane], tenths[i]);
            for (int half = BlockSize / 2; half > 0; half /= 2)
            {
                thread.SyncThreads();
                if (lane < half)
                    best[lane] = System.Math.Max(best[lane], best[lane + half]);
            }
            if (lane == 0)
                warmest[thread.blockIdx.x] = best[0];
        }
    }
}
