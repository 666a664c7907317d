// The kernel with a struct of small sizes that launch_cost.py launches.
using Cudafy;

public static class Windows
{
    [Cudafy]
    public struct Window
    {
        public int Length;
        public int Radius;
        public float Gain;
    }

    [Cudafy]
    public static void WindowSum(GThread thread, float[] input, float[] output, Window window)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= window.Length)
            return;
        float sum = 0;
        for (int k = -window.Radius; k <= window.Radius; k++)
            if (i + k >= 0 && i + k < window.Length)
                sum += input[i + k];
        output[i] = window.Gain * sum;
    }
}
