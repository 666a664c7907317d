// Kernels of further kinds, written to find the mistakes that verify misses.
using System;
using Cudafy;
using Cudafy.Atomics;

public static class Later
{
    const int Threads = 64;

    [Cudafy]
    public static void FlipRows(GThread thread, int[] source, int[] target, int width, int height)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x < width && y < height)
            target[(height - 1 - y) * width + x] = source[y * width + x];
    }

    [Cudafy]
    public static void Crop(GThread thread, float[,] image, float[,] part, int top, int left)
    {
        int x = thread.get_global_id(0), y = thread.get_global_id(1);
        if (y >= part.GetLength(0) || x >= part.GetLength(1))
            return;
        part[y, x] = image[top + y, left + x];
    }

    [Cudafy]
    public static void WaveStep(GThread thread, float[] previous, float[] current, float[] next, int n, float speed)
    {
        int x = thread.get_global_id(0), y = thread.get_global_id(1);
        if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1)
            return;
        int at = y * n + x;
        float curvature = current[at - 1] + current[at + 1] + current[at - n] + current[at + n] - 4 * current[at];
        next[at] = 2 * current[at] - previous[at] + speed * curvature;
    }

    [Cudafy]
    public static void EllMultiply(GThread thread, float[] values, int[] columns, float[] x, float[] y, int rows, int width)
    {
        int row = thread.get_global_id(0);
        if (row >= rows)
            return;
        float sum = 0;
        for (int k = 0; k < width; k++)
        {
            int at = k * rows + row;
            sum += values[at] * x[columns[at]];
        }
        y[row] = sum;
    }

    [Cudafy]
    public static void MarkRuns(GThread thread, int[] keys, int[] isFirst, int[] runCount)
    {
        int i = thread.get_global_id(0);
        if (i >= keys.Length)
            return;
        int flag = i == 0 || keys[i] != keys[i - 1] ? 1 : 0;
        isFirst[i] = flag;
        thread.atomicAdd(ref runCount[0], flag);
    }

    [Cudafy]
    public static void ArgMin(GThread thread, float[] values, int[] winners, int n)
    {
        float[] best = thread.AllocateShared<float>("best", Threads);
        int[] where = thread.AllocateShared<int>("where", Threads);
        int lane = thread.threadIdx.x, i = thread.blockIdx.x * Threads + lane;
        best[lane] = i < n ? values[i] : float.MaxValue;
        where[lane] = i;
        thread.SyncThreads();
        for (int step = 1; step < Threads; step *= 2)
        {
            if (lane % (2 * step) == 0 && best[lane + step] < best[lane])
            {
                best[lane] = best[lane + step];
                where[lane] = where[lane + step];
            }
            thread.SyncThreads();
        }
        if (lane == 0)
            winners[thread.blockIdx.x] = where[0];
    }

    [Cudafy]
    public static void Springs(GThread thread, float[] positions, int[] ends, float[] lengths, int count)
    {
        int s = thread.get_global_id(0);
        if (s >= count)
            return;
        int a = ends[2 * s], b = ends[2 * s + 1];
        float dx = positions[3 * a] - positions[3 * b];
        float dy = positions[3 * a + 1] - positions[3 * b + 1];
        float dz = positions[3 * a + 2] - positions[3 * b + 2];
        lengths[s] = GMath.Sqrt(dx * dx + dy * dy + dz * dz);
    }

    [Cudafy]
    public static void Thomas(GThread thread, float[,] lower, float[,] diagonal, float[,] right, int systems, int n)
    {
        int s = thread.get_global_id(0);
        if (s >= systems)
            return;
        for (int k = 1; k < n; k++)
        {
            float factor = lower[s, k] / diagonal[s, k - 1];
            diagonal[s, k] -= factor;
            right[s, k] -= factor * right[s, k - 1];
        }
    }

    [Cudafy]
    public static void ShortestVia(GThread thread, int[] distances, int[] shorter, int n, int via)
    {
        int j = thread.get_global_id(0), i = thread.get_global_id(1);
        if (i < n && j < n)
            shorter[i * n + j] = Math.Min(distances[i * n + j], distances[i * n + via] + distances[via * n + j]);
    }

    [Cudafy]
    public static void Interleave(GThread thread, short[] left, short[] right, short[] stereo, int frames)
    {
        for (int i = thread.get_global_id(0); i < frames; i += thread.blockDim.x * thread.gridDim.x)
        {
            stereo[2 * i] = left[i];
            stereo[2 * i + 1] = right[i];
        }
    }

    [Cudafy]
    public static void TiledMatVec(GThread thread, float[] matrix, float[] x, float[] y, int rows, int columns)
    {
        float[] part = thread.AllocateShared<float>("part", Threads);
        int lane = thread.threadIdx.x, row = thread.blockIdx.x * Threads + lane;
        float sum = 0;
        for (int start = 0; start < columns; start += Threads)
        {
            if (start + lane < columns)
                part[lane] = x[start + lane];
            thread.SyncThreads();
            if (row < rows)
                for (int k = 0; k < Threads && start + k < columns; k++)
                    sum += matrix[row * columns + start + k] * part[k];
            thread.SyncThreads();
        }
        if (row < rows)
            y[row] = sum;
    }

    [Cudafy]
    public static void Remap(GThread thread, byte[] pixels, byte[] table, int count)
    {
        int i = thread.get_global_id(0);
        if (i < count)
            pixels[i] = table[pixels[i]];
    }

    [Cudafy]
    public static void Downsample(GThread thread, float[,] fine, float[,] coarse)
    {
        int x = thread.get_global_id(0), y = thread.get_global_id(1);
        if (x < coarse.GetLength(1) && y < coarse.GetLength(0))
            coarse[y, x] = (fine[2 * y, 2 * x] + fine[2 * y, 2 * x + 1] + fine[2 * y + 1, 2 * x] + fine[2 * y + 1, 2 * x + 1]) / 4;
    }

    [Cudafy]
    public static void CountNeighbours(GThread thread, float[] x, float[] y, int[] counts, int n, float radius)
    {
        int i = thread.get_global_id(0);
        if (i >= n)
            return;
        for (int j = i + 1; j < n; j++)
            if (Math.Abs(x[i] - x[j]) + Math.Abs(y[i] - y[j]) < radius)
            {
                thread.atomicAdd(ref counts[i], 1);
                thread.atomicAdd(ref counts[j], 1);
            }
    }

    [Cudafy]
    public static void BlurColumns(GThread thread, float[] image, float[] weights, float[] blurred, int width, int height)
    {
        int x = thread.get_global_id(0), y = thread.get_global_id(1);
        if (x >= width || y >= height)
            return;
        float sum = 0;
        for (int k = -2; k <= 2; k++)
            if (y + k >= 0 && y + k < height)
                sum += weights[k + 2] * image[(y + k) * width + x];
        blurred[y * width + x] = sum;
    }

    [Cudafy]
    public static void Returns(GThread thread, double[] prices, double[] returns, int days)
    {
        int day = thread.get_global_id(0);
        if (day >= 1 && day < days)
            returns[day - 1] = prices[day] / prices[day - 1] - 1;
    }
}
