// Kernels of other shapes and spellings than those of kernels.cs. Sizes and launches are in cases.py.
using System;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct Particle
{
    public float X, Y, Z, Mass;
    public float SpeedX, SpeedY, SpeedZ, Age;
}

public static class Further
{
    // A grid-stride loop that updates in place.
    [Cudafy]
    public static void Saxpy(GThread thread, float scale, float[] x, float[] y)
    {
        int stride = thread.blockDim.x * thread.gridDim.x;
        for (int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x; i < y.Length; i += stride)
            y[i] += scale * x[i];
    }

    static float Sigmoid(float x) => 1f / (1f + GMath.Exp(-x));

    // A neural network's activation: nested strides, rows first, a helper and barriers that do nothing.
    [Cudafy]
    public static void Activate(GThread thread, float[,] sums, float[] bias, float[,] output)
    {
        int row = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        while (row < sums.GetLength(0))
        {
            int unit = thread.threadIdx.y + thread.blockIdx.y * thread.blockDim.y;
            while (unit < sums.GetLength(1))
            {
                output[row, unit] = Sigmoid(sums[row, unit] + bias[unit]);
                unit += thread.gridDim.y * thread.blockDim.y;
            }
            row += thread.gridDim.x * thread.blockDim.x;
        }
        thread.SyncThreads();
    }

    // One block of one thread for each pixel, which writes four bytes.
    [Cudafy]
    public static void Ripple(GThread thread, byte[] pixels, float time)
    {
        int x = thread.blockIdx.x;
        int y = thread.blockIdx.y;
        int offset = x + y * thread.gridDim.x;
        float across = x - thread.gridDim.x / 2, down = y - thread.gridDim.y / 2;
        float radius = GMath.Sqrt(across * across + down * down);
        byte grey = (byte)(128f + 127f * GMath.Cos(radius * 0.1f - time));
        pixels[offset * 4 + 0] = grey;
        pixels[offset * 4 + 1] = grey;
        pixels[offset * 4 + 2] = grey;
        pixels[offset * 4 + 3] = 255;
    }

    [Cudafy]
    public static void Transpose(GThread thread, float[] source, float[] target, int width, int height)
    {
        int x = thread.get_global_id(0), y = thread.get_global_id(1);
        if (x < width)
            if (y < height)
                target[x * height + y] = source[y * width + x];
    }

    static int Clamp(int value, int low, int high)
    {
        if (value < low)
            return low;
        return value > high ? high : value;
    }

    // A 3 x 3 box filter on bytes, clamped at the edges.
    [Cudafy]
    public static void Blur(GThread thread, byte[] image, byte[] blurred, int width, int height)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x >= width || y >= height)
            return;
        int sum = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                sum += image[Clamp(y + dy, 0, height - 1) * width + Clamp(x + dx, 0, width - 1)];
        blurred[y * width + x] = (byte)(sum / 9);
    }

    // A float atomic for each product.
    [Cudafy]
    public static void Dot(GThread thread, float[] a, float[] b, float[] result)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < a.Length)
            thread.atomicAdd(ref result[0], a[i] * b[i]);
    }

    // One thread walks along each row.
    [Cudafy]
    public static void MatVec(GThread thread, float[,] matrix, float[] vector, float[] product)
    {
        int row = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (row < product.Length)
        {
            float sum = 0;
            for (int k = 0; k < vector.Length; k++)
                sum += matrix[row, k] * vector[k];
            product[row] = sum;
        }
    }

    // A filter whose length is known only at the launch.
    [Cudafy]
    public static void Fir(GThread thread, float[] signal, float[] taps, float[] filtered)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= filtered.Length)
            return;
        float sum = 0;
        for (int k = 0; k < taps.Length; k++)
            sum += signal[i + k] * taps[k];
        filtered[i] = sum;
    }

    // Two fields of a struct of eight.
    [Cudafy]
    public static void Drift(GThread thread, Particle[] particles, float seconds)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < particles.Length)
            particles[i].X += particles[i].SpeedX * seconds;
    }

    // Each pixel's median over time, by an insertion sort in the pixel's own part of a scratch array.
    [Cudafy]
    public static void Median(GThread thread, float[] frames, float[] scratch, float[] medians, int depth)
    {
        int stride = thread.blockDim.x * thread.gridDim.x;
        for (int pixel = thread.get_global_id(0); pixel < medians.Length; pixel += stride)
        {
            int first = pixel * depth;
            for (int frame = 0; frame < depth; frame++)
            {
                float value = frames[first + frame];
                int at = first + frame;
                for (; at > first && scratch[at - 1] > value; at--)
                    scratch[at] = scratch[at - 1];
                scratch[at] = value;
            }
            medians[pixel] = scratch[first + depth / 2];
        }
    }
}
