// A model that had not seen the optimiser wrote these kernels, one of each family.
using System;
using Cudafy;
using Cudafy.Atomics;

public struct Box
{
    public float Left, Top, Right, Bottom;

    public float Area => (Right - Left) * (Bottom - Top);
}

public struct Vec3
{
    public float X, Y, Z;

    public Vec3(float x, float y, float z)
    {
        X = x;
        Y = y;
        Z = z;
    }

    public Vec3 Normalized()
    {
        float length = MathF.Sqrt(X * X + Y * Y + Z * Z);
        return new Vec3(X / length, Y / length, Z / length);
    }
}

public struct Vertex
{
    public Vec3 Position;
    public Vec3 Normal;
    public Vec3 Tangent;
    public float U, V;
}

public static class Services
{
    // Matrix product: the mesh of a face in every frame of an animation.
    [Cudafy]
    public static void BlendShapes(GThread thread, float[,] weights, float[,] deltas, float[] neutral, float[,] meshes)
    {
        int coord = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int frame = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (frame >= meshes.GetLength(0) || coord >= meshes.GetLength(1))
            return;

        float offset = 0f;
        for (int shape = 0; shape < deltas.GetLength(0); shape++)
            offset += weights[frame, shape] * deltas[shape, coord];
        meshes[frame, coord] = neutral[coord] + offset;
    }

    // Row reduction: a month's bill from half-hourly readings, with a charge for the highest demand.
    [Cudafy]
    public static void BillMeters(GThread thread, float[] readings, float[] tariff, float[] bills, int meters, float demandRate)
    {
        int meter = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (meter < meters)
        {
            int slots = tariff.Length;
            int first = meter * slots;
            float energyCost = 0f;
            float peak = 0f;
            for (int slot = 0; slot < slots; slot++)
            {
                float kWh = readings[first + slot];
                energyCost += kWh * tariff[slot];
                if (kWh > peak)
                    peak = kWh;
            }
            float peakKw = peak * 2f;
            bills[meter] = energyCost + peakKw * demandRate;
        }
    }

    private const byte NoCall = 9;

    // Column reduction: how common each variant is. A genotype is 0, 1 or 2 copies, or NoCall.
    [Cudafy]
    public static void AlleleFrequencies(GThread thread, byte[] genotypes, int samples, int variants, float[] frequencies)
    {
        int variant = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (variant >= variants)
            return;

        int copies = 0, called = 0;
        for (int sample = 0; sample < samples; sample++)
        {
            byte genotype = genotypes[sample * variants + variant];
            if (genotype == NoCall)
                continue;
            copies += genotype;
            called++;
        }
        frequencies[variant] = called > 0 ? copies / (2f * called) : 0f;
    }

    // Permutation: a CT scan seen from the side, with the head at the top.
    [Cudafy]
    public static void ResliceSagittal(GThread thread, short[,,] axial, short[,,] sagittal)
    {
        int slices = axial.GetLength(0);
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int z = thread.blockIdx.z;
        if (y < axial.GetLength(1) && x < axial.GetLength(2))
            sagittal[x, slices - 1 - z, y] = axial[z, y, x];
    }

    // Stencil: shaded relief from an elevation model, with Horn's slopes. The sun is a unit vector.
    [Cudafy]
    public static void Hillshade(GThread thread, float[] elevation, float[] shade, int cols, int rows, float cellSize,
        float sunX, float sunY, float sunZ)
    {
        int col = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int row = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (col >= cols || row >= rows)
            return;

        int west = Math.Max(col - 1, 0), east = Math.Min(col + 1, cols - 1);
        int north = Math.Max(row - 1, 0), south = Math.Min(row + 1, rows - 1);

        float nw = elevation[north * cols + west], n = elevation[north * cols + col], ne = elevation[north * cols + east];
        float w = elevation[row * cols + west], e = elevation[row * cols + east];
        float sw = elevation[south * cols + west], s = elevation[south * cols + col], se = elevation[south * cols + east];

        float scale = 1f / (8f * cellSize);
        float dzdx = ((ne + 2f * e + se) - (nw + 2f * w + sw)) * scale;
        float dzdy = ((sw + 2f * s + se) - (nw + 2f * n + ne)) * scale;
        float light = (sunZ - dzdx * sunX - dzdy * sunY) / MathF.Sqrt(1f + dzdx * dzdx + dzdy * dzdy);
        shade[row * cols + col] = MathF.Max(light, 0f);
    }

    // CNN layer: ResNeXt's grouped 3 x 3 convolution, with its batch normalisation folded in, and ReLU.
    [Cudafy]
    public static void GroupedConv(GThread thread, float[] input, float[] weights, float[] scale, float[] shift, float[] output,
        int channels, int groups, int height, int width)
    {
        int index = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (index >= output.Length)
            return;

        int x = index % width;
        int y = index / width % height;
        int outChannel = index / (width * height) % channels;
        int image = index / (width * height * channels);
        int perGroup = channels / groups;
        int firstChannel = outChannel / perGroup * perGroup;

        float sum = 0f;
        for (int c = 0; c < perGroup; c++)
        {
            int plane = (image * channels + firstChannel + c) * height * width;
            int filter = (outChannel * perGroup + c) * 9;
            for (int ky = 0; ky < 3; ky++)
            {
                for (int kx = 0; kx < 3; kx++)
                {
                    int iy = y + ky - 1;
                    int ix = x + kx - 1;
                    if (iy >= 0 && iy < height && ix >= 0 && ix < width)
                        sum += input[plane + iy * width + ix] * weights[filter + ky * 3 + kx];
                }
            }
        }
        float value = sum * scale[outChannel] + shift[outChannel];
        output[index] = value > 0f ? value : 0f;
    }

    private static float IntersectionOverUnion(Box a, Box b)
    {
        float width = Math.Min(a.Right, b.Right) - Math.Max(a.Left, b.Left);
        float height = Math.Min(a.Bottom, b.Bottom) - Math.Max(a.Top, b.Top);
        if (width <= 0f || height <= 0f)
            return 0f;
        float intersection = width * height;
        return intersection / (a.Area + b.Area - intersection);
    }

    // All pairs: how far each detection is covered by a more confident one, so that duplicates can be dropped.
    [Cudafy]
    public static void DetectionOverlaps(GThread thread, Box[] boxes, float[] scores, float[] overlaps, int count)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= count)
            return;

        Box box = boxes[i];
        float score = scores[i];
        float worst = 0f;
        for (int j = 0; j < count; j++)
        {
            if (scores[j] > score)
                worst = Math.Max(worst, IntersectionOverUnion(box, boxes[j]));
        }
        overlaps[i] = worst;
    }

    // Normalising rows: each document's TF-IDF vector, of length one.
    [Cudafy]
    public static void TfIdf(GThread thread, int[,] counts, float[] idf, float[,] vectors)
    {
        int doc = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (doc >= counts.GetLength(0))
            return;

        int terms = counts.GetLength(1);
        float squares = 0f;
        for (int term = 0; term < terms; term++)
        {
            float weight = counts[doc, term] * idf[term];
            vectors[doc, term] = weight;
            squares += weight * weight;
        }
        if (squares == 0f)
            return;

        float inverseLength = 1f / MathF.Sqrt(squares);
        for (int term = 0; term < terms; term++)
            vectors[doc, term] *= inverseLength;
    }

    // Scattered atomics: the journeys between each two stations that began in a part of the day.
    [Cudafy]
    public static void CountJourneys(GThread thread, short[] origin, short[] destination, short[] minuteOfDay, int[] journeys,
        int stations, int fromMinute, int toMinute)
    {
        int trip = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (trip >= origin.Length)
            return;

        int minute = minuteOfDay[trip];
        bool tappedOut = destination[trip] >= 0;
        if (tappedOut && minute >= fromMinute && minute < toMinute)
            thread.atomicAdd(ref journeys[origin[trip] * stations + destination[trip]], 1);
    }

    private const int LossThreads = 512;

    // Shared: reduction. A click model's log loss; the host adds up the blocks' sums.
    [Cudafy]
    public static void LogLoss(GThread thread, float[] predicted, byte[] clicked, int count, float[] blockSums)
    {
        float[] losses = thread.AllocateShared<float>("losses", LossThreads);
        int tid = thread.threadIdx.x;
        int i = thread.blockIdx.x * thread.blockDim.x + tid;

        float loss = 0f;
        if (i < count)
        {
            float likelihood = clicked[i] != 0 ? predicted[i] : 1f - predicted[i];
            loss = -MathF.Log(MathF.Max(likelihood, 1e-7f));
        }
        losses[tid] = loss;
        thread.SyncThreads();

        for (int half = thread.blockDim.x / 2; half > 0; half >>= 1)
        {
            if (tid < half)
                losses[tid] += losses[tid + half];
            thread.SyncThreads();
        }
        if (tid == 0)
            blockSums[thread.blockIdx.x] = losses[0];
    }

    private static readonly int[] Bayer = { 0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5 };

    // Byte image: a 24-bit bitmap with padded rows, dithered for a 16-bit display.
    [Cudafy]
    public static void DitherTo565(GThread thread, byte[] bgr, int stride, ushort[] screen, int width, int height)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x < width && y < height)
        {
            int offset = y * stride + x * 3;
            int threshold = Bayer[(y % 4) * 4 + x % 4];
            int blue = Math.Min(bgr[offset] + threshold / 2, 255) >> 3;
            int green = Math.Min(bgr[offset + 1] + threshold / 4, 255) >> 2;
            int red = Math.Min(bgr[offset + 2] + threshold / 2, 255) >> 3;
            screen[y * width + x] = (ushort)((red << 11) | (green << 5) | blue);
        }
    }

    // The matrix has three rows of four. W is 1 for a point and 0 for a direction.
    private static Vec3 Transform(float[] m, Vec3 v, float w)
    {
        return new Vec3(
            m[0] * v.X + m[1] * v.Y + m[2] * v.Z + m[3] * w,
            m[4] * v.X + m[5] * v.Y + m[6] * v.Z + m[7] * w,
            m[8] * v.X + m[9] * v.Y + m[10] * v.Z + m[11] * w);
    }

    // Structs: a scanned mesh moved, turned and evenly scaled into the world's coordinates.
    [Cudafy]
    public static void PlaceMesh(GThread thread, Vertex[] model, float[] matrix, Vertex[] world)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= model.Length)
            return;

        Vertex vertex = model[i];
        vertex.Position = Transform(matrix, vertex.Position, 1f);
        vertex.Normal = Transform(matrix, vertex.Normal, 0f).Normalized();
        vertex.Tangent = Transform(matrix, vertex.Tangent, 0f).Normalized();
        world[i] = vertex;
    }

    // Sparse product: the dose that a radiotherapy plan gives each voxel. Many voxels lie outside every beam.
    [Cudafy]
    public static void PlanDose(GThread thread, int[] voxelStart, int[] beamlet, float[] influence, float[] fluence, float[] dose)
    {
        int voxel = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (voxel >= dose.Length)
            return;

        float gray = 0f;
        for (int k = voxelStart[voxel]; k < voxelStart[voxel + 1]; k++)
            gray += influence[k] * fluence[beamlet[k]];
        dose[voxel] = gray;
    }

    // Iteration: the fewest lines that keep the share of blocked calls within a target, by Erlang's B formula.
    [Cudafy]
    public static void LinesNeeded(GThread thread, double[] erlangs, double target, int maxLines, int[] needed)
    {
        int route = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (route >= erlangs.Length)
            return;

        double traffic = erlangs[route];
        double blocking = 1.0;
        int lines = 0;
        while (blocking > target && lines < maxLines)
        {
            lines++;
            blocking = traffic * blocking / (lines + traffic * blocking);
        }
        needed[route] = lines;
    }

    // Few threads: an equal-power fade from one stereo track to another.
    [Cudafy]
    public static void CrossFade(GThread thread, float[] outgoing, float[] incoming, float[] mix, int frames)
    {
        int frame = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        while (frame < frames)
        {
            float progress = (float)frame / frames;
            float fadeOut = MathF.Sqrt(1f - progress);
            float fadeIn = MathF.Sqrt(progress);
            int left = 2 * frame, right = left + 1;
            mix[left] = outgoing[left] * fadeOut + incoming[left] * fadeIn;
            mix[right] = outgoing[right] * fadeOut + incoming[right] * fadeIn;
            frame += thread.blockDim.x * thread.gridDim.x;
        }
    }

    private const int Tile = 16;

    // Shared: tiles. The Manhattan distance from each soil sample's profile of species to each reference profile.
    [Cudafy]
    public static void ProfileDistances(GThread thread, float[] samples, float[] references, float[] distances,
        int sampleCount, int referenceCount, int species)
    {
        float[,] sampleTile = thread.AllocateShared<float>("sampleTile", Tile, Tile + 1);
        float[,] referenceTile = thread.AllocateShared<float>("referenceTile", Tile, Tile + 1);
        int tx = thread.threadIdx.x, ty = thread.threadIdx.y;
        int sample = thread.blockIdx.y * Tile + ty;
        int reference = thread.blockIdx.x * Tile + tx;
        int referenceToLoad = thread.blockIdx.x * Tile + ty;

        float distance = 0f;
        for (int start = 0; start < species; start += Tile)
        {
            int s = start + tx;
            sampleTile[ty, tx] = sample < sampleCount && s < species ? samples[sample * species + s] : 0f;
            referenceTile[ty, tx] = referenceToLoad < referenceCount && s < species ? references[referenceToLoad * species + s] : 0f;
            thread.SyncThreads();

            for (int k = 0; k < Tile; k++)
                distance += Math.Abs(sampleTile[ty, k] - referenceTile[tx, k]);
            thread.SyncThreads();
        }
        if (sample < sampleCount && reference < referenceCount)
            distances[sample * referenceCount + reference] = distance;
    }
}
