using Cudafy;

public static class Kernels
{
    [Cudafy]
    public static void Add(GThread thread, float[] a, float[] b, float[] c)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < c.Length)
            c[i] = a[i] + b[i];
    }

    [Cudafy]
    public static void Stencil(GThread thread, float[,] u, float[,] v)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x > 0 && y > 0 && x < v.GetLength(1) - 1 && y < v.GetLength(0) - 1)
            v[y, x] = 0.25f * (u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1]);
    }

    [Cudafy]
    public static void Reduce(GThread thread, float[] a, float[] sums)
    {
        float[] cells = thread.AllocateShared<float>("cells", 256);
        int lane = thread.threadIdx.x;
        int i = thread.blockIdx.x * thread.blockDim.x + lane;
        cells[lane] = i < a.Length ? a[i] : 0;
        thread.SyncThreads();
        for (int width = 128; width > 0; width /= 2)
        {
            if (lane < width)
                cells[lane] += cells[lane + width];
            thread.SyncThreads();
        }
        if (lane == 0)
            sums[thread.blockIdx.x] = cells[0];
    }
}
