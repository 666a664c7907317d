// Two kernels of tuned_to.cs with their small sizes written as constants. Their cases are in constants_cases.py.
using System;
using Cudafy;

public static class Constants
{
    const int K = 64, Radius = 3;
#if DIMS_3
    const int Dims = 3;
#elif DIMS_8
    const int Dims = 8;
#elif DIMS_16
    const int Dims = 16;
#elif DIMS_30
    const int Dims = 30;
#else
    const int Dims = 32;
#endif

    [Cudafy]
    public static void NearestCentroid(GThread thread, float[] points, float[] centroids, int[] labels, int count)
    {
        int p = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (p >= count)
            return;
        int best = 0;
        float bestDistance = float.MaxValue;
        for (int c = 0; c < K; c++)
        {
            float distance = 0f;
            for (int d = 0; d < Dims; d++)
            {
                float diff = points[p * Dims + d] - centroids[c * Dims + d];
                distance += diff * diff;
            }
            if (distance < bestDistance)
            {
                bestDistance = distance;
                best = c;
            }
        }
        labels[p] = best;
    }

    [Cudafy]
    public static void Convolve(GThread thread, float[] image, float[] mask, float[] result, int width, int height)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x >= width || y >= height)
            return;
        float sum = 0f;
        for (int j = -Radius; j <= Radius; j++)
        {
            for (int i = -Radius; i <= Radius; i++)
            {
                int px = Math.Min(Math.Max(x + i, 0), width - 1);
                int py = Math.Min(Math.Max(y + j, 0), height - 1);
                sum += image[py * width + px] * mask[(j + Radius) * (2 * Radius + 1) + i + Radius];
            }
        }
        result[y * width + x] = sum;
    }
}
