using Cudafy;

public class VectorAdd
{
    // Adds two vectors, one element to a thread.
    [Cudafy]
    public static void Add(GThread thread, float[] a, float[] b, float[] c)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < c.Length)
            c[i] = a[i] + b[i];
    }
}
