using Cudafy;
using Cudafy.Atomics;

public class Histogram
{
    public const int Bins = 256;

    // Adds to counts[v] the number of bytes that equal v.
    // Each block counts in shared memory first, where atomics are much cheaper.
    [Cudafy]
    public static void CountBytes(GThread thread, byte[] data, uint[] counts)
    {
        uint[] blockCounts = thread.AllocateShared<uint>("blockCounts", Bins);
        for (int bin = thread.threadIdx.x; bin < Bins; bin += thread.blockDim.x)
            blockCounts[bin] = 0;
        thread.SyncThreads();

        int stride = thread.blockDim.x * thread.gridDim.x;
        for (int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x; i < data.Length; i += stride)
            thread.atomicAdd(ref blockCounts[data[i]], 1u);
        thread.SyncThreads();

        for (int bin = thread.threadIdx.x; bin < Bins; bin += thread.blockDim.x)
            thread.atomicAdd(ref counts[bin], blockCounts[bin]);
    }
}
