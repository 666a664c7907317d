using Cudafy;
using Cudafy.Atomics;

public static class Tuned
{
    [Cudafy]
    public static void Smooth(GThread thread, float[] a, float[] b)
    {
        int i = thread.get_global_id(0);
        if (i > 0 && i < a.Length - 1)
            b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3; // The mean of three.
    }

    [Cudafy]
    public static void Count(GThread thread, byte[] data, int[] bins)
    {
        for (int i = thread.get_global_id(0); i < data.Length; i += thread.get_global_size(0))
            thread.atomicAdd(ref bins[data[i]], 1);
    }
}
