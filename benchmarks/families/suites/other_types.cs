// Sixteen kernels, one from each family, none of whose main arithmetic is in float. Their styles differ on purpose.
// Sizes and launches are in other_types_cases.py.
using System;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct Holding
{
    public long Account;
    public int Instrument;
    public int Quantity;
    public double PricePaid;
}

[Cudafy]
public struct Valuation
{
    public double MarketValue;
    public double Profit;
}

public class OtherTypes
{
    // The covariance of every column of x with every column of y. Each row is one observation.
    [Cudafy]
    public static void CrossCovariance(GThread t, double[,] x, double[,] y, double[] meanX, double[] meanY, double[,] cov)
    {
        int i = t.blockDim.x * t.blockIdx.x + t.threadIdx.x;
        int j = t.blockDim.y * t.blockIdx.y + t.threadIdx.y;
        int n = x.GetLength(0);
        if (i < cov.GetLength(0) && j < cov.GetLength(1))
        {
            double s = 0.0;
            for (int obs = 0; obs < n; ++obs)
            {
                s += (x[obs, i] - meanX[i]) * (y[obs, j] - meanY[j]);
            }
            cov[i, j] = s / (n - 1);
        }
    }

    // The RMS level and the peak of each frame of 16-bit audio.
    [Cudafy]
    public static void FrameLevels(GThread thread, short[] pcm, int frameLength, float[] rms, int[] peaks)
    {
        var frame = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        if (frame >= rms.Length) return;

        var offset = frame * frameLength;
        long energy = 0;
        var peak = 0;
        for (var i = offset; i < offset + frameLength; i++)
        {
            int sample = pcm[i];
            energy += sample * sample;
            peak = Math.Max(peak, Math.Abs(sample));
        }
        rms[frame] = (float)Math.Sqrt((double)energy / frameLength) / 32768f;
        peaks[frame] = peak;
    }

    // The maximum intensity projection of a microscope's z-stack, with the slice that each maximum came from.
    [Cudafy]
    public static void ProjectStack(GThread thread, ushort[] stack, ushort[] projection, short[] depthMap, int w, int h, int slices)
    {
        int px = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int py = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (px >= w) return;
        if (py >= h) return;

        ushort brightest = 0;
        int brightestSlice = 0;
        for (int z = 0; z < slices; z++)
        {
            ushort voxel = stack[z * w * h + py * w + px];
            if (voxel > brightest)
            {
                brightest = voxel;
                brightestSlice = z;
            }
        }
        projection[py * w + px] = brightest;
        depthMap[py * w + px] = (short)brightestSlice;
    }

    // Turns a photo of packed ARGB pixels by a quarter.
    [Cudafy]
    public static void RotateClockwise(GThread gt, uint[,] photo, uint[,] rotated)
    {
        int height = photo.GetLength(0), width = photo.GetLength(1);
        int c = gt.threadIdx.x + gt.blockDim.x * gt.blockIdx.x;
        int r = gt.threadIdx.y + gt.blockDim.y * gt.blockIdx.y;
        if (r < height && c < width)
            rotated[c, height - 1 - r] = photo[r, c];
    }

    [Cudafy]
    private static int Cell(int i, int j, int k, int nx, int ny)
    {
        return i + nx * (j + ny * k);
    }

    // One explicit step of the heat equation in a box whose walls keep their temperature.
    [Cudafy]
    public static void HeatStep(GThread thread, int nx, int ny, int nz, double r, double[] u, double[] uNew)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int j = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int k = thread.blockIdx.z * thread.blockDim.z + thread.threadIdx.z;
        if (i > nx - 1 || j > ny - 1 || k > nz - 1)
            return;

        double here = u[Cell(i, j, k, nx, ny)];
        bool wall = i == 0 || j == 0 || k == 0 || i == nx - 1 || j == ny - 1 || k == nz - 1;
        if (wall)
        {
            uNew[Cell(i, j, k, nx, ny)] = here;
        }
        else
        {
            double laplacian = u[Cell(i - 1, j, k, nx, ny)] + u[Cell(i + 1, j, k, nx, ny)]
                             + u[Cell(i, j - 1, k, nx, ny)] + u[Cell(i, j + 1, k, nx, ny)]
                             + u[Cell(i, j, k - 1, nx, ny)] + u[Cell(i, j, k + 1, nx, ny)] - 6.0 * here;
            uNew[Cell(i, j, k, nx, ny)] = here + r * laplacian;
        }
    }

    // A quantised, strided Conv1D layer of a speech model, without padding.
    // The signal is [clip][time][channel], and the kernels are [output channel][tap][input channel].
    [Cudafy]
    public static void QuantizedConv1D(GThread thread, sbyte[] signal, sbyte[] kernels, int[] biases, sbyte[] features,
        int inLength, int outLength, int inChannels, int outChannels, int taps, int stride, int shift)
    {
        int index = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (index >= features.Length)
        {
            return;
        }

        int oc = index % outChannels;
        int position = index / outChannels;
        int time = position % outLength;
        int clip = position / outLength;

        int acc = biases[oc];
        for (int tap = 0; tap < taps; tap++)
        {
            int signalBase = (clip * inLength + time * stride + tap) * inChannels;
            int kernelBase = (oc * taps + tap) * inChannels;
            for (int ic = 0; ic < inChannels; ic++)
            {
                acc += signal[signalBase + ic] * kernels[kernelBase + ic];
            }
        }

        acc >>= shift;
        if (acc > 127) acc = 127;
        if (acc < -128) acc = -128;
        features[index] = (sbyte)acc;
    }

    // Rainfall at the nodes of a mesh, from all the gauges, by inverse distance weighting.
    [Cudafy]
    public static void InterpolateRain(GThread thread, double[] nodeX, double[] nodeY,
                                       double[] gaugeX, double[] gaugeY, double[] gaugeRain, double[] rain)
    {
        const double smoothing = 1e-6;
        int node = thread.blockDim.x * thread.blockIdx.x + thread.threadIdx.x;
        if (node < rain.Length)
        {
            double numerator = 0, denominator = 0;
            for (int g = 0; g < gaugeRain.Length; g++)
            {
                double dx = nodeX[node] - gaugeX[g];
                double dy = nodeY[node] - gaugeY[g];
                double weight = 1.0 / (dx * dx + dy * dy + smoothing);
                numerator += weight * gaugeRain[g];
                denominator += weight;
            }
            rain[node] = numerator / denominator;
        }
    }

    // The standard normal variate: each spectrum gets a mean of 0 and a deviation of 1, in place.
    [Cudafy]
    public static void StandardizeSpectra(GThread thread, double[,] spectra)
    {
        int s = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (s < spectra.GetLength(0))
        {
            int bands = spectra.GetLength(1);

            double mean = 0;
            for (int b = 0; b < bands; b++)
                mean += spectra[s, b];
            mean /= bands;

            double squares = 0;
            for (int b = 0; b < bands; b++)
                squares += (spectra[s, b] - mean) * (spectra[s, b] - mean);
            double sd = Math.Sqrt(squares / (bands - 1));

            for (int b = 0; b < bands; b++)
                spectra[s, b] = (spectra[s, b] - mean) / sd;
        }
    }

    private const byte Unlabelled = 255;

    // Scores a segmentation against the labels of its pixels.
    [Cudafy]
    public static void ConfusionMatrix(GThread thread, byte[] truth, byte[] predicted, int pixelCount, int classCount, uint[] matrix)
    {
        int first = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        int step = thread.blockDim.x * thread.gridDim.x;
        for (int p = first; p < pixelCount; p += step)
        {
            if (truth[p] == Unlabelled)
                continue;
            thread.atomicAdd(ref matrix[truth[p] * classCount + predicted[p]], 1u);
        }
    }

    private const int BLOCK_SIZE = 128;

    // A solver's test of convergence. Each block finds its largest change, and the host finishes.
    [Cudafy]
    public static void LargestChange(GThread thread, double[] previous, double[] current, double[] blockMax)
    {
        double[] cache = thread.AllocateShared<double>("cache", BLOCK_SIZE);
        int local = thread.threadIdx.x;
        int global = thread.blockIdx.x * BLOCK_SIZE + local;

        cache[local] = 0.0;
        if (global < current.Length)
            cache[local] = Math.Abs(current[global] - previous[global]);
        thread.SyncThreads();

        int half = BLOCK_SIZE / 2;
        while (half != 0)
        {
            if (local < half && cache[local + half] > cache[local])
                cache[local] = cache[local + half];
            thread.SyncThreads();
            half /= 2;
        }

        if (local == 0)
            blockMax[thread.blockIdx.x] = cache[0];
    }

    // Draws a BGRA overlay on a 24-bit bitmap, whose lines are `stride` bytes apart.
    [Cudafy]
    public static void BlendOverlay(GThread thread, byte[] bitmap, int stride, byte[] overlay, int width, int height)
    {
        int col = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int line = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (col >= width || line >= height) return;

        int src = (line * width + col) * 4;
        int dst = line * stride + col * 3;
        int alpha = overlay[src + 3];
        for (int ch = 0; ch < 3; ch++)
        {
            bitmap[dst + ch] = (byte)((overlay[src + ch] * alpha + bitmap[dst + ch] * (255 - alpha) + 127) / 255);
        }
    }

    // Values each holding at today's price. A long position sells at the bid, and a short one buys at the ask.
    [Cudafy]
    public static void MarkToMarket(GThread thread, Holding[] holdings, double[] bids, double[] asks, Valuation[] results, int count)
    {
        int id = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (id < count)
        {
            double price = holdings[id].Quantity >= 0 ? bids[holdings[id].Instrument] : asks[holdings[id].Instrument];
            results[id].MarketValue = price * holdings[id].Quantity;
            results[id].Profit = (price - holdings[id].PricePaid) * holdings[id].Quantity;
        }
    }

    // One round of PageRank. A page's share is its rank over the number of its outgoing links.
    [Cudafy]
    public static void PageRankStep(GThread thread, int[] firstLink, int[] linkSource, double[] share, double[] nextRank, double damping)
    {
        int pages = nextRank.Length;
        int page = thread.threadIdx.x + thread.blockDim.x * thread.blockIdx.x;
        if (page >= pages)
            return;

        int link = firstLink[page];
        int stop = firstLink[page + 1];
        double incoming = 0;
        while (link < stop)
        {
            incoming += share[linkSource[link]];
            link++;
        }
        nextRank[page] = (1 - damping) / pages + damping * incoming;
    }

    // Kepler's equation, M = E - e sin E, by Newton's method.
    [Cudafy]
    public static void SolveKepler(GThread thread, double[] meanAnomaly, double[] eccentricity, double[] eccentricAnomaly,
                                   double tolerance, int maxIterations)
    {
        int body = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (body >= meanAnomaly.Length) return;

        double M = meanAnomaly[body], e = eccentricity[body];
        double E = e < 0.8 ? M : Math.PI;
        double delta;
        int iterations = 0;
        do
        {
            delta = (E - e * Math.Sin(E) - M) / (1.0 - e * Math.Cos(E));
            E -= delta;
            iterations++;
        } while (Math.Abs(delta) > tolerance && iterations < maxIterations);
        eccentricAnomaly[body] = E;
    }

    private const long UnixEpochTicks = 621355968000000000L;
    private const long TicksPerSecond = 10000000L;

    // Converts a log's DateTime ticks to Unix time. The launch is small and fixed, as in a tutorial.
    [Cudafy]
    public static void TicksToUnixTime(GThread thread, long[] ticks, uint[] seconds)
    {
        int tid = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        while (tid < ticks.Length)
        {
            seconds[tid] = (uint)((ticks[tid] - UnixEpochTicks) / TicksPerSecond);
            tid += thread.blockDim.x * thread.gridDim.x;
        }
    }

    private const int B = 32;
    private const int NoRoute = 1000000000;

    // The cheapest fare from each origin to each destination by way of one hub, in cents.
    [Cudafy]
    public static void CheapestViaHub(GThread thread, int[] toHub, int[] fromHub, int[] fares, int origins, int hubs, int destinations)
    {
        int[] firstLeg = thread.AllocateShared<int>("firstLeg", B * B);
        int[] secondLeg = thread.AllocateShared<int>("secondLeg", B * B);
        int lx = thread.threadIdx.x;
        int ly = thread.threadIdx.y;
        int destination = B * thread.blockIdx.x + lx;
        int origin = B * thread.blockIdx.y + ly;

        int cheapest = NoRoute;
        for (int hub0 = 0; hub0 < hubs; hub0 += B)
        {
            if (origin < origins && hub0 + lx < hubs)
                firstLeg[ly * B + lx] = toHub[origin * hubs + hub0 + lx];
            else
                firstLeg[ly * B + lx] = NoRoute;

            if (destination < destinations && hub0 + ly < hubs)
                secondLeg[ly * B + lx] = fromHub[(hub0 + ly) * destinations + destination];
            else
                secondLeg[ly * B + lx] = NoRoute;
            thread.SyncThreads();

            for (int h = 0; h < B; h++)
            {
                int fare = firstLeg[ly * B + h] + secondLeg[h * B + lx];
                if (fare < cheapest)
                    cheapest = fare;
            }
            thread.SyncThreads();
        }

        if (origin < origins && destination < destinations)
            fares[origin * destinations + destination] = cheapest;
    }
}
