using Cudafy;
using Cudafy.Host;

// The program has a class and a kernel of the same names.
internal static class Kernels
{
    [Cudafy] public static void Which(int[] o) { o[0] = 2; }

    [CudafyDummy] public static void Bump(int[] o) { }
}

public static class Library
{
    [Cudafy] public static int[] Weights = new int[1];

    [Cudafy]
    public static void Double(GThread thread, int[] values)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < values.Length)
            values[i] *= 2 + Weights[0];
    }

    public static void LaunchOwn(GPGPU gpu, int[] o) => gpu.LaunchGrid(1, 1).Which(o);

    public static CudafyModule Module => Cudafy.Translator.CudafyTranslator.Cudafy(typeof(Kernels));
}
