using Cudafy;

public class DotProduct
{
    // The size of block to launch with. The reduction needs a power of two.
    public const int BlockSize = 256;

    // Leaves one partial sum for each block; the host adds those few up.
    [Cudafy]
    public static void Dot(GThread thread, float[] a, float[] b, float[] partialSums)
    {
        float[] sums = thread.AllocateShared<float>("sums", BlockSize);
        int lane = thread.threadIdx.x;

        // Stride by the whole grid, so that any number of blocks covers any length.
        float sum = 0;
        int stride = thread.blockDim.x * thread.gridDim.x;
        for (int i = thread.blockIdx.x * thread.blockDim.x + lane; i < a.Length; i += stride)
            sum += a[i] * b[i];
        sums[lane] = sum;
        thread.SyncThreads();

        // Fold the upper half onto the lower until one value is left.
        for (int width = BlockSize / 2; width > 0; width /= 2)
        {
            if (lane < width)
                sums[lane] += sums[lane + width];
            thread.SyncThreads();
        }

        if (lane == 0)
            partialSums[thread.blockIdx.x] = sums[0];
    }
}
