// Sixteen plainly written kernels, one from each family.
// Sizes and launches are in everyday_cases.py.
using System;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct Star
{
    public float X, Y, Z;
    public float Mass;
}

[Cudafy]
public struct Point3
{
    public float X, Y, Z;
}

[Cudafy]
public struct Triangle
{
    public Point3 A, B, C;
}

[Cudafy]
public struct Facet
{
    public Point3 Normal;
    public float Area;
}

public static class Everyday
{
    // X'Y for a regression. Both tables have one row for each observation.
    [Cudafy]
    public static void CrossProducts(GThread thread, double[,] x, double[,] y, double[,] xty)
    {
        int i = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int j = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < x.GetLength(1) && j < y.GetLength(1))
        {
            double s = 0.0;
            for (int obs = 0; obs < x.GetLength(0); obs++)
            {
                s += x[obs, i] * y[obs, j];
            }
            xty[i, j] = s;
        }
    }

    // Scores every stored embedding against one query.
    [Cudafy]
    public static void CosineScores(GThread thread, float[] embeddings, float[] query, float[] scores, int dim)
    {
        int doc = thread.threadIdx.x + thread.blockDim.x * thread.blockIdx.x;
        if (doc >= scores.Length) return;

        int offset = doc * dim;
        float dot = 0, docNorm = 0, queryNorm = 0;
        for (int k = 0; k < dim; ++k)
        {
            float e = embeddings[offset + k];
            float q = query[k];
            dot += e * q;
            docNorm += e * e;
            queryNorm += q * q;
        }
        scores[doc] = dot / (GMath.Sqrt(docNorm) * GMath.Sqrt(queryNorm));
    }

    // The highest reading of each channel of an interleaved recording, and when it first came.
    [Cudafy]
    public static void ChannelPeaks(GThread thread, short[] samples, int numFrames, int numChannels, short[] peak, int[] peakFrame)
    {
        int ch = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (ch < numChannels)
        {
            short highest = samples[ch];
            int when = 0;
            int frame = 1;
            while (frame < numFrames)
            {
                short s = samples[frame * numChannels + ch];
                if (s > highest)
                {
                    highest = s;
                    when = frame;
                }
                frame++;
            }
            peak[ch] = highest;
            peakFrame[ch] = when;
        }
    }

    // Turns a picture of packed pixels a quarter turn to the right.
    [Cudafy]
    public static void RotateClockwise(GThread thread, int[,] source, int[,] rotated)
    {
        int h = source.GetLength(0);
        int w = source.GetLength(1);
        int col = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int row = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (row >= h) return;
        if (col >= w) return;
        rotated[col, h - 1 - row] = source[row, col];
    }

    static int Cell(int i, int j, int k, int nx, int ny)
    {
        return i + nx * (j + ny * k);
    }

    // One explicit step of the heat equation in a box whose walls keep their temperature.
    [Cudafy]
    public static void HeatStep(GThread thread, double[] u, double[] uNew, int nx, int ny, int nz, double lambda)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int j = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int k = thread.blockIdx.z * thread.blockDim.z + thread.threadIdx.z;
        if (i >= nx || j >= ny || k >= nz)
            return;

        int here = Cell(i, j, k, nx, ny);
        if (i == 0 || j == 0 || k == 0 || i == nx - 1 || j == ny - 1 || k == nz - 1)
        {
            uNew[here] = u[here];
            return;
        }
        double around = u[Cell(i - 1, j, k, nx, ny)] + u[Cell(i + 1, j, k, nx, ny)]
                      + u[Cell(i, j - 1, k, nx, ny)] + u[Cell(i, j + 1, k, nx, ny)]
                      + u[Cell(i, j, k - 1, nx, ny)] + u[Cell(i, j, k + 1, nx, ny)];
        uNew[here] = u[here] + lambda * (around - 6.0 * u[here]);
    }

    static float LeakyRelu(float v)
    {
        return v < 0 ? 0.1f * v : v;
    }

    // A strided layer on square NHWC images. The weights are laid out as [ky, kx, in, out].
    [Cudafy]
    public static void DownConv(GThread thread, float[] x, float[] w, float[] b, float[] y,
                                int inSize, int outSize, int inC, int outC, int kernelSize, int stride)
    {
        int index = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (index >= y.Length) return;

        int rest = index;
        int oc = rest % outC; rest /= outC;
        int ox = rest % outSize; rest /= outSize;
        int oy = rest % outSize;
        int image = rest / outSize;
        int pad = kernelSize / 2;

        float acc = 0;
        for (int ky = 0; ky < kernelSize; ky++)
        {
            int iy = oy * stride + ky - pad;
            if (iy < 0 || iy >= inSize) continue;
            for (int kx = 0; kx < kernelSize; kx++)
            {
                int ix = ox * stride + kx - pad;
                if (ix < 0 || ix >= inSize) continue;
                int xBase = ((image * inSize + iy) * inSize + ix) * inC;
                int wBase = (ky * kernelSize + kx) * inC * outC;
                for (int ic = 0; ic < inC; ic++)
                    acc += x[xBase + ic] * w[wBase + ic * outC + oc];
            }
        }
        y[index] = LeakyRelu(acc + b[oc]);
    }

    const float Softening = 0.01f;

    // The pull of all the other stars on each one.
    [Cudafy]
    public static void Gravity(GThread thread, Star[] stars, float[] ax, float[] ay, float[] az, int n)
    {
        int i = thread.blockDim.x * thread.blockIdx.x + thread.threadIdx.x;
        if (i < n)
        {
            Star me = stars[i];
            float sx = 0f, sy = 0f, sz = 0f;
            for (int j = 0; j < n; j++)
            {
                if (j == i)
                    continue;
                Star other = stars[j];
                float dx = other.X - me.X;
                float dy = other.Y - me.Y;
                float dz = other.Z - me.Z;
                float r2 = dx * dx + dy * dy + dz * dz + Softening;
                float pull = other.Mass / (r2 * GMath.Sqrt(r2));
                sx += pull * dx;
                sy += pull * dy;
                sz += pull * dz;
            }
            ax[i] = sx;
            ay[i] = sy;
            az[i] = sz;
        }
    }

    [Cudafy]
    public static void LayerNorm(GThread thread, float[,] hidden, float[] gamma, float[] beta, float[,] normed, float epsilon)
    {
        int token = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (token >= hidden.GetLength(0))
            return;
        int features = hidden.GetLength(1);

        float mean = 0f;
        for (int f = 0; f < features; f++)
            mean += hidden[token, f];
        mean /= features;

        float variance = 0f;
        for (int f = 0; f < features; f++)
        {
            float centred = hidden[token, f] - mean;
            variance += centred * centred;
        }
        float invStd = 1f / GMath.Sqrt(variance / features + epsilon);

        for (int f = 0; f < features; f++)
            normed[token, f] = (hidden[token, f] - mean) * invStd * gamma[f] + beta[f];
    }

    // Orders and units sold for each product. Returns, which have a negative quantity, are left out.
    [Cudafy]
    public static void TallySales(GThread thread, int[] productIds, int[] quantities, int lineCount, int[] orders, int[] unitsSold)
    {
        int step = thread.blockDim.x * thread.gridDim.x;
        for (int line = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x; line < lineCount; line += step)
        {
            if (quantities[line] > 0)
            {
                int product = productIds[line];
                thread.atomicAdd(ref orders[product], 1);
                thread.atomicAdd(ref unitsSold[product], quantities[line]);
            }
        }
    }

    public const int LossThreads = 512;

    // Each block leaves its share of the squared error for the host to add up.
    [Cudafy]
    public static void SquaredError(GThread thread, float[] predicted, float[] actual, float[] blockSums)
    {
        float[] cache = thread.AllocateShared<float>("cache", LossThreads);
        int me = thread.threadIdx.x;
        int pos = me + thread.blockIdx.x * LossThreads;

        float mine = 0;
        while (pos < actual.Length)
        {
            float error = predicted[pos] - actual[pos];
            mine += error * error;
            pos += LossThreads * thread.gridDim.x;
        }
        cache[me] = mine;
        thread.SyncThreads();

        int half = LossThreads / 2;
        while (half != 0)
        {
            if (me < half)
                cache[me] = cache[me] + cache[me + half];
            thread.SyncThreads();
            half /= 2;
        }
        if (me == 0)
            blockSums[thread.blockIdx.x] = cache[0];
    }

    static byte Mix(byte under, byte over, int alpha)
    {
        return (byte)((over * alpha + under * (255 - alpha) + 127) / 255);
    }

    // Draws an RGBA overlay on an RGBA frame, whose own alpha stays.
    [Cudafy]
    public static void BlendOverlay(GThread thread, byte[] frame, byte[] overlay, int pixelCount)
    {
        int p = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (p >= pixelCount) return;

        int o = p * 4;
        int alpha = overlay[o + 3];
        for (int c = 0; c < 3; c++)
        {
            frame[o + c] = Mix(frame[o + c], overlay[o + c], alpha);
        }
    }

    static Point3 Subtract(Point3 p, Point3 q)
    {
        Point3 r;
        r.X = p.X - q.X;
        r.Y = p.Y - q.Y;
        r.Z = p.Z - q.Z;
        return r;
    }

    // The unit normal and the area of each triangle of a mesh.
    [Cudafy]
    public static void FacetNormals(GThread thread, Triangle[] triangles, Facet[] facets, int count)
    {
        int t = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (t < count)
        {
            Point3 e1 = Subtract(triangles[t].B, triangles[t].A);
            Point3 e2 = Subtract(triangles[t].C, triangles[t].A);
            float nx = e1.Y * e2.Z - e1.Z * e2.Y;
            float ny = e1.Z * e2.X - e1.X * e2.Z;
            float nz = e1.X * e2.Y - e1.Y * e2.X;
            float length = GMath.Sqrt(nx * nx + ny * ny + nz * nz);
            facets[t].Normal.X = nx / length;
            facets[t].Normal.Y = ny / length;
            facets[t].Normal.Z = nz / length;
            facets[t].Area = 0.5f * length;
        }
    }

    const double Damping = 0.85;

    // One round of PageRank. The pages that link to a page are listed from firstLink[page] on.
    [Cudafy]
    public static void PageRankStep(GThread thread, int[] firstLink, int[] linkSource, int[] outDegree, double[] rank, double[] nextRank)
    {
        int page = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int pages = rank.Length;
        if (page >= pages)
            return;

        int begin = firstLink[page];
        int end = firstLink[page + 1];
        double incoming = 0.0;
        for (int link = begin; link < end; link++)
        {
            int source = linkSource[link];
            incoming += rank[source] / outDegree[source];
        }
        nextRank[page] = (1.0 - Damping) / pages + Damping * incoming;
    }

    // Solves Kepler's equation M = E - e sin E for each orbit by Newton's method.
    [Cudafy]
    public static void SolveKepler(GThread thread, double[] meanAnomaly, double[] eccentricity, double[] eccentricAnomaly, int maxIterations)
    {
        int id = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (id >= meanAnomaly.Length) return;

        double M = meanAnomaly[id];
        double e = eccentricity[id];
        double E = e < 0.8 ? M : Math.PI;
        for (int iteration = 0; iteration < maxIterations; iteration++)
        {
            double delta = (E - e * Math.Sin(E) - M) / (1.0 - e * Math.Cos(E));
            E -= delta;
            if (Math.Abs(delta) < 1e-12)
                break;
        }
        eccentricAnomaly[id] = E;
    }

    // Gradient descent with momentum and weight decay, on a small launch of a fixed size.
    [Cudafy]
    public static void MomentumUpdate(GThread thread, float[] weights, float[] velocity, float[] gradient,
                                      float learningRate, float momentum, float decay)
    {
        int tid = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        while (tid < weights.Length)
        {
            velocity[tid] = momentum * velocity[tid] + (gradient[tid] + decay * weights[tid]);
            weights[tid] -= learningRate * velocity[tid];
            tid += thread.blockDim.x * thread.gridDim.x;
        }
    }

    public const int BLOCK = 16;

    // The distance from every row of p to every row of q, by way of tiles in shared memory.
    [Cudafy]
    public static void DistanceTable(GThread thread, float[,] p, float[,] q, float[,] distances)
    {
        float[] ps = thread.AllocateShared<float>("ps", BLOCK * BLOCK);
        float[] qs = thread.AllocateShared<float>("qs", BLOCK * BLOCK);
        int pCount = p.GetLength(0), qCount = q.GetLength(0), dims = p.GetLength(1);
        int lx = thread.threadIdx.x;
        int ly = thread.threadIdx.y;
        int pFirst = thread.blockIdx.y * BLOCK;
        int qFirst = thread.blockIdx.x * BLOCK;

        float total = 0;
        for (int start = 0; start < dims; start += BLOCK)
        {
            float pValue = 0, qValue = 0;
            if (start + lx < dims)
            {
                if (pFirst + ly < pCount) pValue = p[pFirst + ly, start + lx];
                if (qFirst + ly < qCount) qValue = q[qFirst + ly, start + lx];
            }
            ps[ly * BLOCK + lx] = pValue;
            qs[lx * BLOCK + ly] = qValue;
            thread.SyncThreads();

            for (int d = 0; d < BLOCK; d++)
            {
                float gap = ps[ly * BLOCK + d] - qs[d * BLOCK + lx];
                total += gap * gap;
            }
            thread.SyncThreads();
        }
        if (pFirst + ly < pCount && qFirst + lx < qCount)
            distances[pFirst + ly, qFirst + lx] = GMath.Sqrt(total);
    }
}
