// Plainly written kernels, three or more from each family. Sizes and launches are in practice_cases.py.
using System;
using Cudafy;
using Cudafy.Atomics;
using Cudafy.Types;

[Cudafy]
public struct MatrixSizes
{
    public int M;
    public int N;
    public int K;
}

[Cudafy]
public struct VolumeShape
{
    public int Channels;
    public int Depth;
    public int Height;
    public int Width;
}

[Cudafy]
public struct Rgb
{
    public byte R, G, B;
}

[Cudafy]
public struct Triple
{
    public float X, Y, Z;
}

[Cudafy]
public struct Place
{
    public float Latitude;
    public float Longitude;
}

[Cudafy]
public struct PriceBar
{
    public float Open;
    public float High;
    public float Low;
    public float Close;
    public float Volume;
}

[Cudafy]
public struct Stress
{
    public double Xx, Yy, Zz, Xy, Yz, Zx;
}

[Cudafy]
public struct Colour
{
    public byte R, G, B, A;
}

[Cudafy]
public struct Link
{
    public int From;
    public float Minutes;
}

public static class Practice
{
    static int GlobalX(GThread thread)
    {
        return thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
    }

    static int GlobalY(GThread thread)
    {
        return thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
    }

    // ---- Matrix product

    // The trailing update of a blocked LU factorisation: C -= L * U, summed in the output. x is the row.
    [Cudafy]
    public static void SchurUpdate(GThread thread, double[,] lower, double[,] upper, double[,] c)
    {
        int i = GlobalX(thread);
        int j = GlobalY(thread);
        if (i < c.GetLength(0) && j < c.GetLength(1))
        {
            for (int k = 0; k < lower.GetLength(1); k++)
                c[i, j] -= lower[i, k] * upper[k, j];
        }
    }

    // Each beam is a weighted sum of the antennas' samples.
    [Cudafy]
    public static void FormBeams(GThread thread, ComplexF[] steering, ComplexF[] samples, ComplexF[] beams,
                                 int beamCount, int antennas, int length)
    {
        int t = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        int beam = thread.blockIdx.y;
        if (t >= length || beam >= beamCount)
            return;
        ComplexF sum = new ComplexF(0f, 0f);
        for (int a = 0; a < antennas; a++)
            sum = ComplexF.Add(sum, ComplexF.Multiply(ComplexF.Conj(steering[beam * antennas + a]), samples[a * length + t]));
        beams[beam * length + t] = sum;
    }

    // Column-major matrices, as in Fortran, on a flat grid that strides.
    [Cudafy]
    public static void ScenarioReturns(GThread thread, float[] exposures, float[] shocks, float[] returns, MatrixSizes size)
    {
        int cell = GlobalX(thread);
        while (cell < size.M * size.N)
        {
            int a = cell % size.M;
            int b = cell / size.M * size.K;
            int end = b + size.K;
            float total = 0;
            while (b < end)
            {
                total += exposures[a] * shocks[b];
                a += size.M;
                b++;
            }
            returns[cell] = total;
            cell += thread.blockDim.x * thread.gridDim.x;
        }
    }

    // ---- Row reduction

    [Cudafy]
    public static void MaxDrawdown(GThread thread, double[,] prices, double[] drawdown)
    {
        int fund = GlobalX(thread);
        if (fund >= prices.GetLength(0))
            return;
        double peak = prices[fund, 0];
        drawdown[fund] = 0;
        for (int day = 1; day < prices.GetLength(1); day++)
        {
            peak = Math.Max(peak, prices[fund, day]);
            double loss = 1.0 - prices[fund, day] / peak;
            if (loss > drawdown[fund])
                drawdown[fund] = loss;
        }
    }

    // Frames that overlap.
    [Cudafy]
    public static void ZeroCrossings(GThread thread, short[] audio, int[] crossings, int frameLength, int hop)
    {
        for (int frame = GlobalX(thread); frame < crossings.Length; frame += thread.gridDim.x * thread.blockDim.x)
        {
            int first = frame * hop, count = 0;
            for (int i = first + 1; i < first + frameLength; i++)
            {
                if ((audio[i - 1] < 0) != (audio[i] < 0))
                    count++;
            }
            crossings[frame] = count;
        }
    }

    // One Jacobi iteration on a dense system.
    [Cudafy]
    public static void JacobiSweep(GThread thread, float[] a, float[] b, float[] x, float[] next)
    {
        int n = b.Length;
        int i = thread.get_global_id(0);
        if (i >= n)
            return;
        float rest = b[i];
        for (int j = 0; j < n; j++)
        {
            if (j == i)
                continue;
            rest -= a[i * n + j] * x[j];
        }
        next[i] = rest / a[i * n + i];
    }

    // ---- Column reduction

    // The brightest voxel along each ray of a CT volume, and its slice.
    [Cudafy]
    public static void BrightestSlice(GThread thread, short[,,] volume, short[,] brightest, int[,] depth)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        if (y >= volume.GetLength(1) || x >= volume.GetLength(2))
            return;
        short best = short.MinValue;
        int where = -1;
        for (int z = 0; z < volume.GetLength(0); z++)
        {
            if (volume[z, y, x] > best)
            {
                best = volume[z, y, x];
                where = z;
            }
        }
        brightest[y, x] = best;
        depth[y, x] = where;
    }

    // Two passes, which skip missing readings.
    [Cudafy]
    public static void StationVariance(GThread thread, double[] readings, double[] variance, int days, int stations)
    {
        int s = GlobalX(thread);
        if (s < stations)
        {
            double mean = 0;
            int valid = 0;
            for (int day = 0; day < days; day++)
            {
                double r = readings[day * stations + s];
                if (r == -999.0)
                    continue;
                mean += r;
                valid++;
            }
            if (valid < 2)
            {
                variance[s] = 0;
                return;
            }
            mean /= valid;
            double squares = 0;
            for (int day = 0; day < days; day++)
            {
                double r = readings[day * stations + s];
                if (r != -999.0)
                    squares += (r - mean) * (r - mean);
            }
            variance[s] = squares / (valid - 1);
        }
    }

    // The gradient of a linear model: many samples, few features, summed in the output.
    [Cudafy]
    public static void FeatureGradient(GThread thread, float[] features, float[] errors, float[] gradient)
    {
        int f = GlobalX(thread);
        if (f >= gradient.Length)
            return;
        gradient[f] = 0f;
        int sample = 0;
        while (sample < errors.Length)
        {
            gradient[f] += errors[sample] * features[sample * gradient.Length + f];
            sample++;
        }
    }

    // ---- Permutation

    // A radar's corner turn, for each channel.
    [Cudafy]
    public static void CornerTurn(GThread thread, ComplexF[,,] byPulse, ComplexF[,,] byRange, int pulses, int gates)
    {
        int gate = GlobalX(thread);
        int pulse = GlobalY(thread);
        int channel = thread.blockIdx.z;
        if (gate < gates && pulse < pulses)
            byRange[channel, gate, pulse] = byPulse[channel, pulse, gate];
    }

    [Cudafy]
    public static void SplitTracks(GThread thread, short[] interleaved, short[] tracks, int frames, int channels)
    {
        int frame = GlobalX(thread);
        if (frame >= frames)
            return;
        for (int c = 0; c < channels; c++)
            tracks[c * frames + frame] = interleaved[frame * channels + c];
    }

    [Cudafy]
    public static void TransposeInPlace(GThread thread, double[] matrix, int n)
    {
        int row = GlobalX(thread);
        int col = GlobalY(thread);
        if (row >= n || col >= row)
            return;
        double kept = matrix[row * n + col];
        matrix[row * n + col] = matrix[col * n + row];
        matrix[col * n + row] = kept;
    }

    // ---- Stencil

    // Acoustic waves, fourth order in space. The older field is overwritten. Each thread walks down z.
    [Cudafy]
    public static void WaveStep(GThread thread, float[,,] now, float[,,] before, float[,,] speed, int nx, int ny, int nz)
    {
        const float c0 = -7.5f, c1 = 4f / 3f, c2 = -1f / 12f;
        int x = GlobalX(thread) + 2;
        int y = GlobalY(thread) + 2;
        if (x >= nx - 2 || y >= ny - 2)
            return;
        for (int z = 2; z < nz - 2; z++)
        {
            float laplacian = c0 * now[z, y, x]
                + c1 * (now[z, y, x - 1] + now[z, y, x + 1] + now[z, y - 1, x] + now[z, y + 1, x] + now[z - 1, y, x] + now[z + 1, y, x])
                + c2 * (now[z, y, x - 2] + now[z, y, x + 2] + now[z, y - 2, x] + now[z, y + 2, x] + now[z - 2, y, x] + now[z + 2, y, x]);
            before[z, y, x] = 2f * now[z, y, x] - before[z, y, x] + speed[z, y, x] * speed[z, y, x] * laplacian;
        }
    }

    static int Wrap(int i, int n)
    {
        return (i + n) % n;
    }

    // Conway's game on a torus. x is the row.
    [Cudafy]
    public static void LifeStep(GThread thread, byte[,] cells, byte[,] next)
    {
        int rows = cells.GetLength(0), cols = cells.GetLength(1);
        int r = GlobalX(thread), c = GlobalY(thread);
        if (r >= rows || c >= cols)
            return;
        int neighbours = 0;
        for (int dr = -1; dr <= 1; dr++)
            for (int dc = -1; dc <= 1; dc++)
            {
                if (dr == 0 && dc == 0)
                    continue;
                neighbours += cells[Wrap(r + dr, rows), Wrap(c + dc, cols)];
            }
        next[r, c] = (byte)(neighbours == 3 || (neighbours == 2 && cells[r, c] == 1) ? 1 : 0);
    }

    // A causal low-pass filter that keeps one sample in several.
    [Cudafy]
    public static void Decimate(GThread thread, double[] signal, double[] taps, double[] output, int factor)
    {
        int m = GlobalX(thread);
        if (m >= output.Length)
            return;
        double y = 0;
        for (int k = 0; k < taps.Length; k++)
        {
            int n = m * factor - k;
            if (n < 0)
                break;
            y += taps[k] * signal[n];
        }
        output[m] = y;
    }

    // ---- CNN layer

    const int DepthwiseSize = 5;

    // A depthwise layer with the channels last, then ReLU6.
    [Cudafy]
    public static void Depthwise(GThread thread, float[] input, float[,,] weights, float[] output,
                                 int height, int width, int channels)
    {
        int id = GlobalX(thread);
        if (id >= output.Length)
            return;
        int rest = id;
        int c = rest % channels;
        rest /= channels;
        int x = rest % width;
        rest /= width;
        int y = rest % height;
        int image = rest / height;
        float sum = 0f;
        for (int i = 0; i < DepthwiseSize; i++)
        {
            int row = y + i - DepthwiseSize / 2;
            if (row < 0 || row >= height)
                continue;
            for (int j = 0; j < DepthwiseSize; j++)
            {
                int col = x + j - DepthwiseSize / 2;
                if (col < 0 || col >= width)
                    continue;
                sum += weights[i, j, c] * input[((image * height + row) * width + col) * channels + c];
            }
        }
        output[id] = Math.Min(Math.Max(sum, 0f), 6f);
    }

    static int Voxel(VolumeShape shape, int c, int z, int y, int x)
    {
        return ((c * shape.Depth + z) * shape.Height + y) * shape.Width + x;
    }

    // A 3 x 3 x 3 layer without padding. Each thread makes every filter's output for its voxel.
    [Cudafy]
    public static void VolumeLayer(GThread thread, float[] input, VolumeShape from, float[] weights, float[] output, VolumeShape to)
    {
        int x = GlobalX(thread), y = GlobalY(thread), z = thread.blockIdx.z;
        if (x >= to.Width || y >= to.Height)
            return;
        int w = 0;
        for (int f = 0; f < to.Channels; f++)
        {
            float sum = 0f;
            for (int c = 0; c < from.Channels; c++)
                for (int dz = 0; dz < 3; dz++)
                    for (int dy = 0; dy < 3; dy++)
                        for (int dx = 0; dx < 3; dx++)
                            sum += input[Voxel(from, c, z + dz, y + dy, x + dx)] * weights[w++];
            output[Voxel(to, f, z, y, x)] = sum < 0f ? 0.01f * sum : sum;
        }
    }

    // A dilated causal layer over sequences, added to what the output holds.
    [Cudafy]
    public static void DilatedLayer(GThread thread, float[,,] input, float[,,] weights, float[,,] output, int dilation)
    {
        int t = GlobalX(thread);
        int filter = thread.blockIdx.y;
        int sequence = thread.blockIdx.z;
        if (t < output.GetLength(2))
        {
            for (int c = 0; c < weights.GetLength(1); c++)
                for (int k = 0; k < weights.GetLength(2); k++)
                    if (t - k * dilation >= 0)
                        output[sequence, filter, t] += weights[filter, c, k] * input[sequence, c, t - k * dilation];
        }
    }

    // ---- All pairs

    static float Haversine(Place a, Place b)
    {
        float u = GMath.Sin((b.Latitude - a.Latitude) / 2), v = GMath.Sin((b.Longitude - a.Longitude) / 2);
        return 12742f * GMath.Asin(GMath.Sqrt(u * u + GMath.Cos(a.Latitude) * GMath.Cos(b.Latitude) * v * v));
    }

    [Cudafy]
    public static void KilometresToDepot(GThread thread, Place[] customers, Place[] depots, float[] kilometres)
    {
        int i = GlobalX(thread);
        if (i >= customers.Length)
            return;
        float nearest = float.PositiveInfinity;
        foreach (Place depot in depots)
            nearest = GMath.Min(nearest, Haversine(customers[i], depot));
        kilometres[i] = nearest;
    }

    // Forces within a cut-off, in a periodic box.
    [Cudafy]
    public static void LennardJones(GThread thread, double[,] position, double[,] force, int atoms, double box, double cutoff)
    {
        int i = GlobalX(thread);
        if (i >= atoms)
            return;
        force[i, 0] = force[i, 1] = force[i, 2] = 0;
        for (int j = 0; j < atoms; j++)
        {
            if (i == j)
                continue;
            double dx = position[i, 0] - position[j, 0];
            double dy = position[i, 1] - position[j, 1];
            double dz = position[i, 2] - position[j, 2];
            dx -= box * Math.Round(dx / box);
            dy -= box * Math.Round(dy / box);
            dz -= box * Math.Round(dz / box);
            double r2 = dx * dx + dy * dy + dz * dz;
            if (r2 > cutoff * cutoff)
                continue;
            double inverse6 = 1.0 / (r2 * r2 * r2);
            double scale = 24.0 * inverse6 * (2.0 * inverse6 - 1.0) / r2;
            force[i, 0] += scale * dx;
            force[i, 1] += scale * dy;
            force[i, 2] += scale * dz;
        }
    }

    const int DescriptorLength = 32;

    // The best match of each descriptor, or -1 if the second best is nearly as good.
    [Cudafy]
    public static void MatchDescriptors(GThread thread, byte[] queries, byte[] known, int[] matches, int knownCount)
    {
        int q = GlobalX(thread);
        if (q >= matches.Length)
            return;
        int best = int.MaxValue, second = int.MaxValue, index = -1;
        for (int k = 0; k < knownCount; k++)
        {
            int distance = 0;
            for (int b = 0; b < DescriptorLength; b++)
                distance += Math.Abs(queries[q * DescriptorLength + b] - known[k * DescriptorLength + b]);
            if (distance < best)
            {
                second = best;
                best = distance;
                index = k;
            }
            else if (distance < second)
                second = distance;
        }
        matches[q] = best < 0.95f * second ? index : -1;
    }

    // ---- Normalising rows

    // Short rows of counts become probabilities, in place.
    [Cudafy]
    public static void ToProbabilities(GThread thread, double[,] transitions)
    {
        int states = transitions.GetLength(1);
        int row = GlobalX(thread);
        while (row < transitions.GetLength(0))
        {
            double total = 0;
            for (int s = 0; s < states; s++)
                total += transitions[row, s];
            if (total > 0)
            {
                for (int s = 0; s < states; s++)
                    transitions[row, s] /= total;
            }
            row += thread.gridDim.x * thread.blockDim.x;
        }
    }

    // Each line of a detector is stretched to the range of a byte.
    [Cudafy]
    public static void StretchLines(GThread thread, ushort[] raw, byte[] shown, int lines, int width, int pitch)
    {
        int line = GlobalX(thread);
        if (line >= lines)
            return;
        int low = 65535, high = 0;
        for (int x = 0; x < width; x++)
        {
            low = Math.Min(low, (int)raw[line * pitch + x]);
            high = Math.Max(high, (int)raw[line * pitch + x]);
        }
        int range = Math.Max(high - low, 1);
        for (int x = 0; x < width; x++)
            shown[line * width + x] = (byte)((raw[line * pitch + x] - low) * 255 / range);
    }

    static float Power(ComplexF[] values, int start, int count)
    {
        float power = 0f;
        for (int i = start; i < start + count; i++)
            power += values[i].x * values[i].x + values[i].y * values[i].y;
        return power / count;
    }

    // Automatic gain control, burst by burst.
    [Cudafy]
    public static void LevelBursts(GThread thread, ComplexF[] samples, float[] gains, int length)
    {
        int burst = GlobalX(thread);
        if (burst >= gains.Length)
            return;
        gains[burst] = 1f / GMath.Sqrt(Power(samples, burst * length, length) + 1e-9f);
        for (int i = 0; i < length; i++)
        {
            samples[burst * length + i].x *= gains[burst];
            samples[burst * length + i].y *= gains[burst];
        }
    }

    // ---- Scattered atomics

    // The grey-level co-occurrence matrix of a texture, at sixteen levels.
    [Cudafy]
    public static void CoOccurrence(GThread thread, byte[,] image, uint[,] pairs, int dx, int dy)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        if (x + dx < image.GetLength(1) && y + dy < image.GetLength(0))
            thread.atomicAdd(ref pairs[image[y, x] >> 4, image[y + dy, x + dx] >> 4], 1u);
    }

    // Cloud-in-cell: each particle shares its charge between two nodes.
    [Cudafy]
    public static void DepositCharge(GThread thread, float[] position, float[] charge, float[] density, float spacing)
    {
        int stride = thread.blockDim.x * thread.gridDim.x;
        for (int p = GlobalX(thread); p < position.Length; p += stride)
        {
            float cell = position[p] / spacing;
            int left = (int)GMath.Floor(cell);
            float share = cell - left;
            thread.atomicAdd(ref density[left % density.Length], charge[p] * (1f - share));
            thread.atomicAdd(ref density[(left + 1) % density.Length], charge[p] * share);
        }
    }

    // The area and bounding box of each labelled region. Label 0 is the background.
    [Cudafy]
    public static void RegionBoxes(GThread thread, int[] labels, int[] area, int[] boxes, int width)
    {
        int i = GlobalX(thread);
        if (i >= labels.Length || labels[i] == 0)
            return;
        int label = labels[i], x = i % width, y = i / width;
        thread.atomicAdd(ref area[label], 1);
        thread.atomicMin(ref boxes[4 * label], x);
        thread.atomicMin(ref boxes[4 * label + 1], y);
        thread.atomicMax(ref boxes[4 * label + 2], x);
        thread.atomicMax(ref boxes[4 * label + 3], y);
    }

    // ---- Shared: reduction

    const int Threads = 128;

    // As in "CUDA by Example": the host adds the blocks' sums.
    [Cudafy]
    public static void KineticEnergy(GThread thread, double[] mass, double[] speed, double[] partial, int n)
    {
        double[] cache = thread.AllocateShared<double>("cache", Threads);
        int tid = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        int cacheIndex = thread.threadIdx.x;
        double temp = 0;
        while (tid < n)
        {
            temp += 0.5 * mass[tid] * speed[tid] * speed[tid];
            tid += thread.blockDim.x * thread.gridDim.x;
        }
        cache[cacheIndex] = temp;
        thread.SyncThreads();
        int i = thread.blockDim.x / 2;
        while (i != 0)
        {
            if (cacheIndex < i)
                cache[cacheIndex] += cache[cacheIndex + i];
            thread.SyncThreads();
            i /= 2;
        }
        if (cacheIndex == 0)
            partial[thread.blockIdx.x] = cache[0];
    }

    // The cheapest offer of each block and its place, by the interleaved tree.
    [Cudafy]
    public static void CheapestOffers(GThread thread, int[] cents, int[] lowest, int[] places)
    {
        int[] value = thread.AllocateShared<int>("value", 512);
        int[] place = thread.AllocateShared<int>("place", 512);
        int t = thread.threadIdx.x, i = GlobalX(thread);
        value[t] = int.MaxValue;
        place[t] = i;
        if (i < cents.Length)
            value[t] = cents[i];
        thread.SyncThreads();
        for (int step = 1; step < thread.blockDim.x; step *= 2)
        {
            if (t % (2 * step) == 0 && value[t + step] < value[t])
            {
                value[t] = value[t + step];
                place[t] = place[t + step];
            }
            thread.SyncThreads();
        }
        if (t == 0)
        {
            lowest[thread.blockIdx.x] = value[0];
            places[thread.blockIdx.x] = place[0];
        }
    }

    // The difference between two video frames in each macroblock. One thread adds up the block.
    [Cudafy]
    public static void MacroblockChange(GThread thread, byte[] frame, byte[] previous, int[,] change, int width, int height)
    {
        int[,] difference = thread.AllocateShared<int>("difference", 16, 16);
        int tx = thread.threadIdx.x, ty = thread.threadIdx.y;
        int x = thread.blockIdx.x * 16 + tx, y = thread.blockIdx.y * 16 + ty;
        difference[ty, tx] = x < width && y < height ? Math.Abs(frame[y * width + x] - previous[y * width + x]) : 0;
        thread.SyncThreads();
        if (tx != 0 || ty != 0)
            return;
        int total = 0;
        for (int j = 0; j < 16; j++)
            for (int i = 0; i < 16; i++)
                total += difference[j, i];
        change[thread.blockIdx.y, thread.blockIdx.x] = total;
    }

    // ---- Byte image

    static byte Saturate(int value)
    {
        if (value < 0)
            return 0;
        if (value > 255)
            return 255;
        return (byte)value;
    }

    [Cudafy]
    public static void Nv12ToBgr(GThread thread, byte[] luma, byte[] chroma, byte[,,] bgr, int width, int height)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        if (x >= width || y >= height)
            return;
        int pair = y / 2 * width + (x & ~1);
        int c = 298 * (luma[y * width + x] - 16), u = chroma[pair] - 128, v = chroma[pair + 1] - 128;
        bgr[y, x, 0] = Saturate((c + 516 * u + 128) >> 8);
        bgr[y, x, 1] = Saturate((c - 100 * u - 208 * v + 128) >> 8);
        bgr[y, x, 2] = Saturate((c + 409 * v + 128) >> 8);
    }

    // A tone curve, in place.
    [Cudafy]
    public static void ApplyCurve(GThread thread, byte[] pixels, byte[] curve)
    {
        int i = GlobalX(thread);
        while (i < pixels.Length)
        {
            pixels[i] = curve[pixels[i]];
            i += thread.blockDim.x * thread.gridDim.x;
        }
    }

    // The next level of an RGBA pyramid.
    [Cudafy]
    public static void HalveImage(GThread thread, byte[] source, int sourceStride, byte[] target, int width, int height)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        if (x < width && y < height)
        {
            int top = 2 * y * sourceStride + 8 * x, bottom = top + sourceStride;
            for (int c = 0; c < 4; c++)
                target[(y * width + x) * 4 + c] =
                    (byte)((source[top + c] + source[top + 4 + c] + source[bottom + c] + source[bottom + 4 + c] + 2) / 4);
        }
    }

    // ---- Structs

    // Several short bars make one longer bar.
    [Cudafy]
    public static void MergeBars(GThread thread, PriceBar[] minutes, PriceBar[] merged, int period)
    {
        int i = GlobalX(thread);
        if (i >= merged.Length)
            return;
        PriceBar bar = minutes[i * period];
        for (int k = 1; k < period; k++)
        {
            PriceBar next = minutes[i * period + k];
            bar.High = GMath.Max(bar.High, next.High);
            bar.Low = GMath.Min(bar.Low, next.Low);
            bar.Close = next.Close;
            bar.Volume += next.Volume;
        }
        merged[i] = bar;
    }

    static double Square(double x)
    {
        return x * x;
    }

    [Cudafy]
    public static void VonMises(GThread thread, Stress[] stress, double[] equivalent, byte[] yielded, double limit)
    {
        for (int e = GlobalX(thread); e < stress.Length; e += thread.blockDim.x * thread.gridDim.x)
        {
            double normal = Square(stress[e].Xx - stress[e].Yy) + Square(stress[e].Yy - stress[e].Zz) + Square(stress[e].Zz - stress[e].Xx);
            double shear = Square(stress[e].Xy) + Square(stress[e].Yz) + Square(stress[e].Zx);
            equivalent[e] = Math.Sqrt(0.5 * normal + 3 * shear);
            yielded[e] = equivalent[e] > limit ? (byte)1 : (byte)0;
        }
    }

    // A green screen, changed field by field in place.
    [Cudafy]
    public static void ChromaKey(GThread thread, Colour[] picture, int width, int height, int margin)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        if (x >= width || y >= height)
            return;
        int i = x + y * width;
        byte other = Math.Max(picture[i].R, picture[i].B);
        if (picture[i].G > other + margin)
            picture[i].A = 0;
        else if (picture[i].G > other)
            picture[i].G = other;
    }

    // ---- Sparse product

    // ELLPACK by rows, padded with -1: r = b - A x.
    [Cudafy]
    public static void EllResidual(GThread thread, double[,] values, int[,] columns, double[] x, double[] b, double[] r)
    {
        int row = GlobalX(thread);
        if (row >= r.Length)
            return;
        r[row] = b[row];
        for (int k = 0; k < columns.GetLength(1); k++)
        {
            int column = columns[row, k];
            if (column < 0)
                break;
            r[row] -= values[row, k] * x[column];
        }
    }

    // One round of Bellman-Ford over each junction's incoming roads.
    [Cudafy]
    public static void RelaxRoads(GThread thread, int[] first, int[] degree, Link[] roads, float[] time, float[] better)
    {
        int v = GlobalX(thread);
        if (v >= time.Length)
            return;
        float best = time[v];
        for (int k = 0; k < degree[v]; k++)
        {
            Link road = roads[first[v] + k];
            if (time[road.From] + road.Minutes < best)
                best = time[road.From] + road.Minutes;
        }
        better[v] = best;
    }

    // A sparse matrix times a few dense columns: each document is the weighted sum of its words' vectors.
    [Cudafy]
    public static void EmbedDocuments(GThread thread, int[] offsets, int[] words, float[] weights, float[,] vectors, float[,] documents)
    {
        int dim = GlobalY(thread);
        int doc = GlobalX(thread);
        if (doc >= documents.GetLength(0) || dim >= documents.GetLength(1))
            return;
        int p = offsets[doc], end = offsets[doc + 1];
        float sum = 0f;
        while (p < end)
        {
            sum += weights[p] * vectors[words[p], dim];
            p++;
        }
        documents[doc, dim] = sum;
    }

    // ---- Iteration

    // The number of steps before each point escapes.
    [Cudafy]
    public static void JuliaSet(GThread thread, int[,] escape, ComplexF c, int limit)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        int height = escape.GetLength(0), width = escape.GetLength(1);
        if (x >= width || y >= height)
            return;
        ComplexF z = new ComplexF(3f * x / width - 1.5f, 2f * y / height - 1f);
        int n = 0;
        while (n < limit && z.x * z.x + z.y * z.y <= 4f)
        {
            z = ComplexF.Add(ComplexF.Multiply(z, z), c);
            n++;
        }
        escape[y, x] = n;
    }

    static double BondPrice(double coupon, int years, double rate)
    {
        double price = 0, discount = 1;
        for (int year = 1; year <= years; year++)
        {
            discount /= 1 + rate;
            price += coupon * discount;
        }
        return price + 100 * discount;
    }

    // The yield to maturity, by bisection.
    [Cudafy]
    public static void BondYields(GThread thread, double[] prices, double[] coupons, int[] years, double[] yields)
    {
        int i = GlobalX(thread);
        if (i >= prices.Length)
            return;
        double low = -0.5, high = 1.0;
        do
        {
            double middle = (low + high) / 2;
            if (BondPrice(coupons[i], years[i], middle) > prices[i])
                low = middle;
            else
                high = middle;
        }
        while (high - low > 1e-8);
        yields[i] = (low + high) / 2;
    }

    // Driven, damped pendulums, whose state stays in the arrays.
    [Cudafy]
    public static void SwingPendulums(GThread thread, float[] angle, float[] velocity, float[] length, float drive, float dt, int steps)
    {
        int i = GlobalX(thread);
        if (i < angle.Length)
        {
            for (int step = 0; step < steps; step++)
            {
                float torque = drive * GMath.Cos(2f * step * dt);
                velocity[i] += dt * (torque - 9.81f / length[i] * GMath.Sin(angle[i]) - 0.5f * velocity[i]);
                angle[i] += dt * velocity[i];
            }
        }
    }

    // ---- Few threads

    // <<<N, 1>>>, as in the first chapters of a tutorial.
    [Cudafy]
    public static void AddInterest(GThread thread, double[] balances, float[] rates, int n)
    {
        int tid = thread.blockIdx.x;
        while (tid < n)
        {
            balances[tid] += balances[tid] * rates[tid] / 365.0;
            tid += thread.gridDim.x;
        }
    }

    // A thread to a column of a sensor's frame.
    [Cudafy]
    public static void FlatField(GThread thread, short[,] raw, float[] dark, float[] gain, float[,] corrected)
    {
        int col = GlobalX(thread);
        if (col >= raw.GetLength(1))
            return;
        for (int row = 0; row < raw.GetLength(0); row++)
            corrected[row, col] = (raw[row, col] - dark[col]) * gain[col];
    }

    // The host gives each worker a count, and the last takes what is left.
    [Cudafy]
    public static void CountDeltas(GThread thread, int[] meter, int[] used, int perWorker, int workers)
    {
        int worker = GlobalX(thread);
        if (worker >= workers)
            return;
        int from = worker * perWorker;
        int to = worker == workers - 1 ? meter.Length : from + perWorker;
        for (int i = from; i < to; ++i)
            used[i] = i == 0 ? 0 : meter[i] - meter[i - 1];
    }

    // ---- Shared: tiles

    const int Side = 32;

    // The covariance of centred columns, with flat tiles.
    [Cudafy]
    public static void TiledCovariance(GThread thread, double[,] data, double[,] covariance, int samples, int assets)
    {
        double[] left = thread.AllocateShared<double>("left", Side * Side);
        double[] right = thread.AllocateShared<double>("right", Side * Side);
        int tx = thread.threadIdx.x, ty = thread.threadIdx.y;
        int i0 = thread.blockIdx.y * Side, j0 = thread.blockIdx.x * Side;
        double sum = 0;
        for (int s = 0; s < samples; s += Side)
        {
            left[ty * Side + tx] = 0;
            right[ty * Side + tx] = 0;
            if (s + ty < samples)
            {
                if (i0 + tx < assets)
                    left[ty * Side + tx] = data[s + ty, i0 + tx];
                if (j0 + tx < assets)
                    right[ty * Side + tx] = data[s + ty, j0 + tx];
            }
            thread.SyncThreads();
            for (int k = 0; k < Side; k++)
                sum += left[k * Side + ty] * right[k * Side + tx];
            thread.SyncThreads();
        }
        if (i0 + ty < assets && j0 + tx < assets)
            covariance[i0 + ty, j0 + tx] = sum / (samples - 1);
    }

    // Sobel's gradient, from a tile with a border of one.
    [Cudafy]
    public static void TiledSobel(GThread thread, byte[] image, short[] edges, int width, int height)
    {
        int[,] tile = thread.AllocateShared<int>("tile", 18, 18);
        int tx = thread.threadIdx.x, ty = thread.threadIdx.y;
        int left = thread.blockIdx.x * 16, top = thread.blockIdx.y * 16;
        for (int k = ty * 16 + tx; k < 18 * 18; k += 256)
        {
            int px = Math.Min(Math.Max(left + k % 18 - 1, 0), width - 1);
            int py = Math.Min(Math.Max(top + k / 18 - 1, 0), height - 1);
            tile[k / 18, k % 18] = image[py * width + px];
        }
        thread.SyncThreads();
        if (left + tx >= width || top + ty >= height)
            return;
        int gx = tile[ty, tx + 2] + 2 * tile[ty + 1, tx + 2] + tile[ty + 2, tx + 2] - tile[ty, tx] - 2 * tile[ty + 1, tx] - tile[ty + 2, tx];
        int gy = tile[ty + 2, tx] + 2 * tile[ty + 2, tx + 1] + tile[ty + 2, tx + 2] - tile[ty, tx] - 2 * tile[ty, tx + 1] - tile[ty, tx + 2];
        edges[(top + ty) * width + left + tx] = (short)(Math.Abs(gx) + Math.Abs(gy));
    }

    // A Gaussian kernel density estimate. The samples pass through shared memory a block at a time.
    [Cudafy]
    public static void TiledDensity(GThread thread, float[] samples, float[] points, float[] density, float bandwidth)
    {
        float[] batch = thread.AllocateShared<float>("batch", Threads);
        int i = GlobalX(thread);
        float x = i < points.Length ? points[i] : 0f;
        float sum = 0f;
        for (int start = 0; start < samples.Length; start += Threads)
        {
            int count = Math.Min(Threads, samples.Length - start);
            if (thread.threadIdx.x < count)
                batch[thread.threadIdx.x] = samples[start + thread.threadIdx.x];
            thread.SyncThreads();
            for (int j = 0; j < count; j++)
            {
                float u = (x - batch[j]) / bandwidth;
                sum += GMath.Exp(-0.5f * u * u);
            }
            thread.SyncThreads();
        }
        if (i < points.Length)
            density[i] = sum / (samples.Length * bandwidth * 2.5066283f);
    }

    [Cudafy]
    public static void SplitPlanes(GThread thread, byte[] pixels, float[] planes, int width, int height)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        if (x >= width || y >= height)
            return;
        for (int c = 0; c < 3; c++)
            planes[(c * height + y) * width + x] = pixels[(y * width + x) * 3 + c] * (1f / 255);
    }

    [Cudafy]
    public static void AverageChannels(GThread thread, byte[,,] picture, byte[,] grey)
    {
        int x = GlobalX(thread), y = GlobalY(thread);
        if (x >= grey.GetLength(1) || y >= grey.GetLength(0))
            return;
        int sum = 0;
        for (int c = 0; c < picture.GetLength(2); c++)
            sum += picture[y, x, c];
        grey[y, x] = (byte)(sum / picture.GetLength(2));
    }

    [Cudafy]
    public static void Negative(GThread thread, Rgb[] source, Rgb[] negative)
    {
        int i = GlobalX(thread);
        if (i >= source.Length)
            return;
        Rgb pixel = source[i];
        negative[i] = new Rgb { R = (byte)(255 - pixel.R), G = (byte)(255 - pixel.G), B = (byte)(255 - pixel.B) };
    }

    [Cudafy]
    public static void Advect(GThread thread, Triple[] position, Triple[] velocity, float dt)
    {
        int i = GlobalX(thread);
        if (i >= position.Length)
            return;
        position[i].X += velocity[i].X * dt;
        position[i].Y += velocity[i].Y * dt;
        position[i].Z += velocity[i].Z * dt;
    }
}
