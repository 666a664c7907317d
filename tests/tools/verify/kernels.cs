// Correct kernels in the styles that input inference must understand.
using System;
using Cudafy;
using Cudafy.Atomics;

public struct Particle { public float X, Speed; public int Kind; }
public struct Image { public int Width, Rows; public byte[] Pixels; public int Height => Rows; }
public enum Mode { Copy, Negate, Square }

public static class Styles
{
    const int N = 1000, Tile = 16, Threads = 128;
    [Cudafy] public static float[] Weights = new float[5];
    [Cudafy] public static int[] Table;

    static int Global(GThread t) { return t.blockIdx.x * t.blockDim.x + t.threadIdx.x; }

    [Cudafy]
    public static void SizeParameter(GThread t, int n, float a, float[] x, float[] y)
    {
        int i = Global(t);
        if (i >= n) return;
        y[i] = a * x[i] + y[i];
    }

    [Cudafy]
    public static void ConstantSize(GThread t, int[] a, int[] b)
    {
        for (int i = Global(t); i < N; i += t.blockDim.x * t.gridDim.x)
            b[i] = a[i] * 3;
    }

    [Cudafy]
    public static void BlockOnly(GThread t, long[] a)
    {
        if (t.blockIdx.x < a.Length) a[t.blockIdx.x] >>= 3;
    }

    [Cudafy]
    public static void Rgba(GThread t, byte[] grey, byte[] rgba, int width, int height)
    {
        int x = Global(t), y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y;
        if (x < width && y < height)
            for (int c = 0; c < 4; c++)
                rgba[(y * width + x) * 4 + c] = grey[y * width + x];
    }

    [Cudafy]
    public static void Tiled(GThread t, float[] a, float[] b, float[] c, int rows, int inner, int columns)
    {
        float[,] left = t.AllocateShared<float>("left", Tile, Tile);
        float[,] right = t.AllocateShared<float>("right", Tile, Tile);
        int x = t.threadIdx.x, y = t.threadIdx.y;
        int row = t.blockIdx.y * Tile + y, column = t.blockIdx.x * Tile + x;
        float sum = 0;
        for (int start = 0; start < inner; start += Tile)
        {
            left[y, x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
            right[y, x] = column < columns && start + y < inner ? b[(start + y) * columns + column] : 0;
            t.SyncThreads();
            for (int k = 0; k < Tile; k++) sum += left[y, k] * right[k, x];
            t.SyncThreads();
        }
        if (row < rows && column < columns) c[row * columns + column] = sum;
    }

    [Cudafy]
    public static void Reduce(GThread t, int[] a, int[] sums)
    {
        int[] cache = t.AllocateShared<int>("cache", Threads);
        int x = t.threadIdx.x, i = Global(t);
        cache[x] = i < a.Length ? a[i] : 0;
        t.SyncThreads();
        for (int k = Threads / 2; k > 0; k /= 2)
        {
            if (x < k) cache[x] += cache[x + k];
            t.SyncThreads();
        }
        if (x == 0) sums[t.blockIdx.x] = cache[0];
    }

    [Cudafy]
    public static void Move(GThread t, Particle[] particles, float step, Mode mode)
    {
        int i = Global(t);
        if (i >= particles.Length) return;
        switch (mode)
        {
            case Mode.Copy: particles[i].X = particles[i].Speed; break;
            case Mode.Negate: particles[i].Kind = -particles[i].Kind; break;
            default: particles[i].X += step * step; break;
        }
    }

    [Cudafy]
    public static void Invert(GThread t, Image image)
    {
        int x = Global(t), y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y;
        if (x < image.Width && y < image.Height)
            image.Pixels[y * image.Width + x] ^= 255;
    }

    [Cudafy]
    public static void RowSums(GThread t, int[][] rows, int[] sums)
    {
        int i = Global(t);
        if (i >= rows.Length) return;
        sums[i] = 0;
        foreach (int value in rows[i]) sums[i] += value;
    }

    [Cudafy]
    public static void Filter(GThread t, float[] a, float[] b)
    {
        int i = Global(t);
        if (i + Weights.Length > a.Length) return;
        b[i] = Table[i % Table.Length];
        for (int k = 0; k < Weights.Length; k++) b[i] += Weights[k] * a[i + k];
    }

    [Cudafy]
    public static void Wave(GThread t, float[] x, float[] y, byte[] grey)
    {
        int i = Global(t);
        if (i >= x.Length) return;
        y[i] = GMath.Sin(x[i]) * GMath.Exp(-x[i] * x[i] / 9) - GMath.Tanh(x[i]);
        grey[i] = (byte)(128 + 127 * GMath.Cos(x[i]));
    }

    [Cudafy]
    public static void Total(GThread t, float[] a, float[] total)
    {
        int i = Global(t);
        if (i < a.Length) t.atomicAdd(ref total[0], a[i]);
    }

    [Cudafy]
    public static void Tickets(GThread t, int[] tickets, int[] counter)
    {
        int i = Global(t);
        if (i < tickets.Length) tickets[i] = t.atomicAdd(ref counter[0], 1);
    }
}
