// Further members of the families in tuned_to.cs, in other spellings, shapes and types.
using System;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct Point3
{
    public float X, Y, Z;
}

public static class Variations
{
    // C = A' B for each of a batch, accumulated in memory, with one flat index.
    [Cudafy]
    public static void BatchedProduct(GThread t, double[] a, double[] b, double[] c, int batch, int m, int n, int depth)
    {
        int id = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (id >= batch * m * n)
            return;
        int item = id / (m * n);
        int rest = id - item * m * n;
        int row = rest / n, col = rest % n;
        c[id] = 0;
        for (int k = 0; k < depth; k++)
            c[id] += a[(item * depth + k) * m + row] * b[(item * depth + k) * n + col];
    }

    // One thread works out a whole row of the product.
    [Cudafy]
    public static void RowProduct(GThread t, float[,] a, float[,] b, float[,] c)
    {
        int row = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (row < c.GetLength(0))
            for (int col = 0; col < c.GetLength(1); col++)
            {
                float sum = 0;
                for (int k = a.GetLength(1) - 1; k >= 0; k--)
                    sum += a[row, k] * b[k, col];
                c[row, col] = sum;
            }
    }

    [Cudafy]
    public static void Distances(GThread t, float[,] p, float[,] q, float[,] distances)
    {
        int i = t.get_global_id(0), j = t.get_global_id(1);
        if (i >= p.GetLength(0) || j >= q.GetLength(0))
            return;
        float sum = 0;
        for (int d = 0; d < p.GetLength(1); d++)
            sum += Math.Abs(p[i, d] - q[j, d]);
        distances[i, j] = sum;
    }

    [Cudafy]
    public static void RowArgMax(GThread t, double[,] scores, int[] best)
    {
        for (int row = t.get_global_id(0); row < best.Length; row += t.get_global_size(0))
        {
            int at = 0, col = 1;
            double top = scores[row, 0];
            while (col < scores.GetLength(1))
            {
                if (scores[row, col] > top)
                {
                    top = scores[row, col];
                    at = col;
                }
                col++;
            }
            best[row] = at;
        }
    }

    [Cudafy]
    public static void ColumnRanges(GThread t, int[] table, int[] ranges, int rows, int cols)
    {
        int col = t.get_global_id(0);
        if (col < cols)
        {
            int low = int.MaxValue, high = int.MinValue;
            for (int row = 0; row < rows; row++)
            {
                int value = table[row * cols + col];
                low = Math.Min(low, value);
                high = Math.Max(high, value);
            }
            ranges[col] = high - low;
        }
    }

    [Cudafy]
    public static void LayerNorm(GThread t, float[,] x, float[] gain, float[] shift, float[,] y)
    {
        int row = t.get_global_id(0), n = x.GetLength(1);
        if (row >= x.GetLength(0))
            return;
        float mean = 0, variance = 0;
        for (int j = 0; j < n; j++)
            mean += x[row, j];
        mean /= n;
        for (int j = 0; j < n; j++)
            variance += (x[row, j] - mean) * (x[row, j] - mean);
        float scale = 1 / GMath.Sqrt(variance / n + 1e-5f);
        for (int j = 0; j < n; j++)
            y[row, j] = (x[row, j] - mean) * scale * gain[j] + shift[j];
    }

    [Cudafy]
    public static void RunningSums(GThread t, float[] values, float[] sums, int rows, int cols)
    {
        int row = t.get_global_id(0);
        if (row >= rows)
            return;
        float sum = 0;
        for (int j = 0; j < cols; j++)
        {
            sum += values[row * cols + j];
            sums[row * cols + j] = sum;
        }
    }

    [Cudafy]
    public static void SwapOuterAxes(GThread t, double[,,] source, double[,,] target)
    {
        int x = t.get_global_id(0), y = t.get_global_id(1), z = t.blockIdx.z;
        if (x < source.GetLength(2) && y < source.GetLength(1))
            target[x, y, z] = source[z, y, x];
    }

    // A 5 x 5 mean of bytes, over the part of the window that lies inside the image.
    [Cudafy]
    public static void BoxMean(GThread t, byte[] image, byte[] mean, int width, int height)
    {
        int x = t.get_global_id(0), y = t.get_global_id(1);
        if (x >= width || y >= height)
            return;
        int sum = 0, count = 0;
        for (int row = Math.Max(y - 2, 0); row <= Math.Min(y + 2, height - 1); row++)
            for (int col = Math.Max(x - 2, 0); col <= Math.Min(x + 2, width - 1); col++)
            {
                sum += image[row * width + col];
                count++;
            }
        mean[y * width + x] = (byte)(sum / count);
    }

    // A convolution layer with no padding, a stride, and one flat index.
    [Cudafy]
    public static void StridedLayer(GThread t, float[] input, float[] weights, float[] output, int total, int channels,
                                    int filters, int side, int outSide, int size, int stride)
    {
        int i = t.get_global_id(0);
        if (i >= total)
            return;
        int x = i % outSide, y = i / outSide % outSide;
        int f = i / (outSide * outSide) % filters, n = i / (outSide * outSide * filters);
        float sum = 0;
        for (int c = 0; c < channels; c++)
            for (int ky = 0; ky < size; ky++)
                for (int kx = 0; kx < size; kx++)
                    sum += input[((n * channels + c) * side + y * stride + ky) * side + x * stride + kx]
                         * weights[((f * channels + c) * size + ky) * size + kx];
        output[i] = sum;
    }

    [Cudafy]
    public static void Potential(GThread t, Point3[] points, float[] charges, float[] potential)
    {
        int i = t.get_global_id(0);
        if (i >= points.Length)
            return;
        Point3 own = points[i];
        float sum = 0;
        for (int j = 0; j < points.Length; j++)
        {
            if (j == i)
                continue;
            float dx = points[j].X - own.X, dy = points[j].Y - own.Y, dz = points[j].Z - own.Z;
            sum += charges[j] / GMath.Sqrt(dx * dx + dy * dy + dz * dz);
        }
        potential[i] = sum;
    }

    // The update step of k-means.
    [Cudafy]
    public static void ClusterSums(GThread t, float[] points, int[] labels, float[] sums, int dims)
    {
        int p = t.get_global_id(0);
        if (p < labels.Length)
            for (int d = 0; d < dims; d++)
                t.atomicAdd(ref sums[labels[p] * dims + d], points[p * dims + d]);
    }

    [Cudafy]
    public static void BlockMaxima(GThread t, int[] values, int[] maxima, int n)
    {
        int[] cache = t.AllocateShared<int>("cache", 512);
        int own = t.threadIdx.x, i = t.blockIdx.x * 512 + own;
        cache[own] = int.MinValue;
        if (i < n)
            cache[own] = values[i];
        t.SyncThreads();
        int half = 256;
        while (half != 0)
        {
            if (own < half && cache[own + half] > cache[own])
                cache[own] = cache[own + half];
            t.SyncThreads();
            half /= 2;
        }
        if (own == 0)
            maxima[t.blockIdx.x] = cache[0];
    }

    [Cudafy]
    public static void SharedSmooth(GThread t, float[] signal, float[] smooth, int n)
    {
        float[] window = t.AllocateShared<float>("window", 256 + 6);
        int own = t.threadIdx.x, i = t.blockIdx.x * t.blockDim.x + own;
        window[own + 3] = i < n ? signal[i] : 0;
        if (own < 3)
        {
            window[own] = i >= 3 ? signal[i - 3] : 0;
            window[own + 259] = i + 256 < n ? signal[i + 256] : 0;
        }
        t.SyncThreads();
        if (i >= n)
            return;
        float sum = 0;
        for (int k = 0; k < 7; k++)
            sum += window[own + k];
        smooth[i] = sum / 7;
    }

    [Cudafy]
    public static void Normalise(GThread t, Point3[] points)
    {
        int i = t.get_global_id(0);
        if (i < points.Length)
        {
            float length = GMath.Sqrt(points[i].X * points[i].X + points[i].Y * points[i].Y + points[i].Z * points[i].Z);
            points[i].X /= length;
            points[i].Y /= length;
            points[i].Z /= length;
        }
    }

    [Cudafy]
    public static void PullRanks(GThread t, int[] firstEdge, int[] sources, double[] shares, double[] ranks)
    {
        int node = t.get_global_id(0);
        if (node >= ranks.Length)
            return;
        ranks[node] = 0.15;
        int end = firstEdge[node + 1];
        for (int edge = firstEdge[node]; edge < end; edge++)
            ranks[node] += 0.85 * shares[sources[edge]];
    }

    // The last thread takes what is left over.
    [Cudafy]
    public static void ScalePieces(GThread t, double[] values, double factor)
    {
        int id = t.get_global_id(0), threads = t.get_global_size(0);
        int start = values.Length / threads * id;
        int end = id == threads - 1 ? values.Length : start + values.Length / threads;
        for (int i = start; i < end; i++)
            values[i] = values[i] * factor + 1;
    }

    [Cudafy]
    public static void InvertRows(GThread t, byte[,] image, byte[,] inverted)
    {
        int row = t.get_global_id(0);
        if (row < image.GetLength(0))
            for (int col = 0; col < image.GetLength(1); col++)
                inverted[row, col] = (byte)(255 - image[row, col]);
    }

    [Cudafy]
    public static void WideTiles(GThread t, double[,] a, double[,] b, double[,] c)
    {
        double[,] left = t.AllocateShared<double>("left", 32, 32), right = t.AllocateShared<double>("right", 32, 32);
        int x = t.threadIdx.x, y = t.threadIdx.y, col = t.blockIdx.x * 32 + x, row = t.blockIdx.y * 32 + y;
        double sum = 0;
        for (int first = 0; first < a.GetLength(1); first += 32)
        {
            if (row < a.GetLength(0) && first + x < a.GetLength(1))
                left[y, x] = a[row, first + x];
            else
                left[y, x] = 0;
            if (col < b.GetLength(1) && first + y < b.GetLength(0))
                right[y, x] = b[first + y, col];
            else
                right[y, x] = 0;
            t.SyncThreads();
            for (int k = 0; k < 32; k++)
                sum += left[y, k] * right[k, x];
            t.SyncThreads();
        }
        if (row < c.GetLength(0) && col < c.GetLength(1))
            c[row, col] = sum;
    }

    [Cudafy]
    public static void Filter(GThread t, float[] signal, float[] taps, float[] filtered)
    {
        int i = t.get_global_id(0);
        if (i >= filtered.Length)
            return;
        float sum = 0;
        for (int k = 0; k < taps.Length; k++)
            if (i - k >= 0)
                sum += taps[k] * signal[i - k];
        filtered[i] = sum;
    }

    [Cudafy]
    public static void ChannelsLastLayer(GThread t, float[] input, float[] weights, float[] output,
        int height, int width, int channels, int filters, int size)
    {
        int filter = t.get_global_id(0), x = t.get_global_id(1), y = t.get_global_id(2);
        if (filter >= filters || x >= width || y >= height)
            return;
        float sum = 0;
        for (int ky = 0; ky < size; ky++)
            for (int kx = 0; kx < size; kx++)
            {
                int row = y + ky - size / 2, column = x + kx - size / 2;
                if (row < 0 || row >= height || column < 0 || column >= width)
                    continue;
                for (int c = 0; c < channels; c++)
                    sum += input[(row * width + column) * channels + c]
                        * weights[((ky * size + kx) * channels + c) * filters + filter];
            }
        output[(y * width + x) * filters + filter] = Math.Max(sum, 0);
    }

    [Cudafy]
    public static void NearestCode(GThread t, float[,] vectors, float[,] codes, int[] nearest)
    {
        int i = t.get_global_id(0);
        if (i >= vectors.GetLength(0))
            return;
        float best = float.MaxValue;
        for (int code = 0; code < codes.GetLength(0); code++)
        {
            float distance = 0;
            for (int k = 0; k < codes.GetLength(1); k++)
                distance += (vectors[i, k] - codes[code, k]) * (vectors[i, k] - codes[code, k]);
            if (distance < best)
            {
                best = distance;
                nearest[i] = code;
            }
        }
    }

    [Cudafy]
    public static void AddRowProducts(GThread t, float[,] a, float[,] b, float[,] c)
    {
        int i = t.get_global_id(0);
        if (i >= a.GetLength(0))
            return;
        for (int k = 0; k < a.GetLength(1); k++)
        {
            float factor = a[i, k];
            for (int j = 0; j < b.GetLength(1); j++)
                c[i, j] += factor * b[k, j];
        }
    }

    [Cudafy]
    public static void LowerProduct(GThread t, float[,] lower, float[,] b, float[,] c)
    {
        int j = t.get_global_id(0), i = t.get_global_id(1);
        if (i >= c.GetLength(0) || j >= c.GetLength(1))
            return;
        float sum = 0;
        for (int k = 0; k <= i; k++)
            sum += lower[i, k] * b[k, j];
        c[i, j] = sum;
    }

    [Cudafy]
    public static void IntegrateRows(GThread t, int[,] image)
    {
        int y = t.get_global_id(0);
        if (y < image.GetLength(0))
            for (int x = 1; x < image.GetLength(1); x++)
                image[y, x] += image[y, x - 1];
    }

    [Cudafy]
    public static void CountBright(GThread t, byte[] pixels, int[] total)
    {
        int count = 0;
        for (int i = t.get_global_id(0); i < pixels.Length; i += t.get_global_size(0))
            if (pixels[i] > 200)
                count++;
        t.atomicAdd(ref total[0], count);
    }
}
