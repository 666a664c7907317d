// Sixteen plainly written kernels from science, finance and engineering, one from each family.
// Sizes and launches are in science_cases.py.
using System;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct Phasor
{
    public float Re;
    public float Im;
}

[Cudafy]
public struct StrainStep
{
    public float Xx, Yy, Zz, Xy, Yz, Zx;
}

[Cudafy]
public struct GaussPoint
{
    public float Sxx, Syy, Szz, Sxy, Syz, Szx;
    public float PlasticStrain;
}

public static class Science
{
    // A sonar's beams: the conjugate of each steering vector times each snapshot of the sensors.
    [Cudafy]
    public static void FormBeams(GThread thread, Phasor[] steering, Phasor[] signals, Phasor[] beams,
                                 int numSensors, int numBeams, int numSnapshots)
    {
        int snapshot = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int beam = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (snapshot < numSnapshots && beam < numBeams)
        {
            float re = 0, im = 0;
            for (int s = 0; s < numSensors; s++)
            {
                Phasor w = steering[s * numBeams + beam];
                Phasor x = signals[s * numSnapshots + snapshot];
                re += w.Re * x.Re + w.Im * x.Im;
                im += w.Re * x.Im - w.Im * x.Re;
            }
            beams[beam * numSnapshots + snapshot].Re = re;
            beams[beam * numSnapshots + snapshot].Im = im;
        }
    }

    // The expected present value of each policy's monthly cash flows, at the policy's own yearly rate.
    [Cudafy]
    public static void PresentValues(GThread thread, double[,] cashFlows, double[] survival, double[] rates, double[] values)
    {
        int policy = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (policy >= values.Length)
            return;
        double monthly = 1.0 / (1.0 + rates[policy] / 12.0);
        double discount = 1.0;
        double pv = 0.0;
        for (int month = 0; month < survival.Length; month++)
        {
            discount *= monthly;
            pv += cashFlows[policy, month] * survival[month] * discount;
        }
        values[policy] = pv;
    }

    public const float Missing = -999f;

    // The mean and the standard deviation of each map cell over the days that have a reading.
    [Cudafy]
    public static void Climatology(GThread thread, float[] daily, int days, int cells, float[] mean, float[] deviation)
    {
        int cell = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        if (cell >= cells)
            return;
        double sum = 0, sumOfSquares = 0;
        int valid = 0;
        for (int day = 0; day < days; day++)
        {
            double reading = daily[day * cells + cell];
            if (reading == Missing)
                continue;
            sum += reading;
            sumOfSquares += reading * reading;
            valid++;
        }
        if (valid > 1)
        {
            mean[cell] = (float)(sum / valid);
            deviation[cell] = (float)Math.Sqrt((sumOfSquares - sum * sum / valid) / (valid - 1));
        }
        else
        {
            mean[cell] = Missing;
            deviation[cell] = Missing;
        }
    }

    // Seismic field records, [shot][sample][geophone], become traces, [shot][geophone][sample].
    [Cudafy]
    public static void Demultiplex(GThread thread, short[] records, short[] traces, int samples, int geophones)
    {
        int index = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int perShot = samples * geophones;
        if (index < perShot)
        {
            int offset = thread.blockIdx.y * perShot;
            int sample = index / geophones;
            int geophone = index - sample * geophones;
            traces[offset + geophone * samples + sample] = records[offset + index];
        }
    }

    public const int HalfOrder = 4;

    // One step of the acoustic wave equation, of eighth order in space. The border is left alone.
    [Cudafy]
    public static void WaveStep(GThread thread, float[,] previous, float[,] current, float[,] next, float[,] velocity,
                                float[] coefficients, float dtOverDx)
    {
        int ix = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int iz = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int nz = current.GetLength(0), nx = current.GetLength(1);
        if (ix < HalfOrder || ix >= nx - HalfOrder || iz < HalfOrder || iz >= nz - HalfOrder)
            return;
        float laplacian = 2f * coefficients[0] * current[iz, ix];
        for (int k = 1; k <= HalfOrder; k++)
            laplacian += coefficients[k] * (current[iz, ix - k] + current[iz, ix + k] + current[iz - k, ix] + current[iz + k, ix]);
        float courant = velocity[iz, ix] * dtOverDx;
        next[iz, ix] = 2f * current[iz, ix] - previous[iz, ix] + courant * courant * laplacian;
    }

    // A 3 x 3 x 3 layer with PReLU on a cube from a CT scan, without padding. blockIdx.y picks the output map.
    [Cudafy]
    public static void VolumeLayer(GThread thread, float[] volume, float[] kernels, float[] biases, float[] slopes,
                                   float[] maps, int inMaps, int inSize)
    {
        int outSize = inSize - 2;
        int voxels = outSize * outSize * outSize;
        int voxel = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int map = thread.blockIdx.y;
        if (voxel >= voxels)
            return;
        int x = voxel % outSize;
        int y = (voxel / outSize) % outSize;
        int z = voxel / (outSize * outSize);

        float acc = 0f;
        int w = map * inMaps * 27;
        for (int m = 0; m < inMaps; m++)
        {
            for (int dz = 0; dz < 3; dz++)
            {
                for (int dy = 0; dy < 3; dy++)
                {
                    int line = ((m * inSize + z + dz) * inSize + y + dy) * inSize;
                    for (int dx = 0; dx < 3; dx++)
                        acc += kernels[w++] * volume[line + x + dx];
                }
            }
        }
        acc += biases[map];
        maps[map * voxels + voxel] = acc >= 0f ? acc : slopes[map] * acc;
    }

    [Cudafy]
    public static float NearestImage(float d, float box)
    {
        if (d > 0.5f * box)
            return d - box;
        if (d < -0.5f * box)
            return d + box;
        return d;
    }

    // Lennard-Jones forces in reduced units, in a periodic box. The arrays hold x, y and z for each atom.
    [Cudafy]
    public static void LennardJones(GThread thread, float[] pos, float[] force, int atoms, float box, float cutoff)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= atoms)
            return;
        float fx = 0f, fy = 0f, fz = 0f;
        for (int j = 0; j < atoms; j++)
        {
            if (j == i)
                continue;
            float dx = NearestImage(pos[3 * i] - pos[3 * j], box);
            float dy = NearestImage(pos[3 * i + 1] - pos[3 * j + 1], box);
            float dz = NearestImage(pos[3 * i + 2] - pos[3 * j + 2], box);
            float r2 = dx * dx + dy * dy + dz * dz;
            if (r2 < cutoff * cutoff)
            {
                float inv2 = 1f / r2;
                float inv6 = inv2 * inv2 * inv2;
                float f = 48f * inv2 * inv6 * (inv6 - 0.5f);
                fx += f * dx;
                fy += f * dy;
                fz += f * dz;
            }
        }
        force[3 * i] = fx;
        force[3 * i + 1] = fy;
        force[3 * i + 2] = fz;
    }

    // Scales the gene counts of each cell to the same total, and takes logarithms.
    [Cudafy]
    public static void LogNormalize(GThread thread, int[,] counts, float[,] expression, float targetTotal)
    {
        int cell = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int genes = counts.GetLength(1);
        if (cell < counts.GetLength(0))
        {
            int total = 0;
            for (int g = 0; g < genes; g++)
                total += counts[cell, g];
            float scale = total > 0 ? targetTotal / total : 0f;
            for (int g = 0; g < genes; g++)
                expression[cell, g] = GMath.Log(1f + counts[cell, g] * scale);
        }
    }

    // Cloud in cell: each particle shares its charge among four nodes of a periodic grid. Positions are in cells.
    [Cudafy]
    public static void DepositCharge(GThread thread, float[] px, float[] py, float[,] rho, float charge)
    {
        int p = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (p >= px.Length)
            return;
        int i = (int)px[p], j = (int)py[p];
        float wx = px[p] - i, wy = py[p] - j;
        int i1 = (i + 1) % rho.GetLength(1), j1 = (j + 1) % rho.GetLength(0);
        thread.atomicAdd(ref rho[j, i], charge * (1f - wx) * (1f - wy));
        thread.atomicAdd(ref rho[j, i1], charge * wx * (1f - wy));
        thread.atomicAdd(ref rho[j1, i], charge * (1f - wx) * wy);
        thread.atomicAdd(ref rho[j1, i1], charge * wx * wy);
    }

    public const int BlockSize = 256;

    // The four sums of a least-squares line. Each block fills one row of `sums`, and the host adds the rows.
    [Cudafy]
    public static void LineFitSums(GThread thread, float[] xs, float[] ys, double[,] sums)
    {
        double[] sx = thread.AllocateShared<double>("sx", BlockSize);
        double[] sy = thread.AllocateShared<double>("sy", BlockSize);
        double[] sxx = thread.AllocateShared<double>("sxx", BlockSize);
        double[] sxy = thread.AllocateShared<double>("sxy", BlockSize);
        int local = thread.threadIdx.x;
        int point = thread.blockIdx.x * BlockSize + local;
        double x = 0, y = 0;
        if (point < xs.Length)
        {
            x = xs[point];
            y = ys[point];
        }
        sx[local] = x;
        sy[local] = y;
        sxx[local] = x * x;
        sxy[local] = x * y;
        thread.SyncThreads();

        for (int gap = 1; gap < BlockSize; gap *= 2)
        {
            if (local % (2 * gap) == 0)
            {
                sx[local] += sx[local + gap];
                sy[local] += sy[local + gap];
                sxx[local] += sxx[local + gap];
                sxy[local] += sxy[local + gap];
            }
            thread.SyncThreads();
        }

        if (local == 0)
        {
            sums[thread.blockIdx.x, 0] = sx[0];
            sums[thread.blockIdx.x, 1] = sy[0];
            sums[thread.blockIdx.x, 2] = sxx[0];
            sums[thread.blockIdx.x, 3] = sxy[0];
        }
    }

    [Cudafy]
    public static byte Clip(int level)
    {
        return (byte)(level < 0 ? 0 : level > 255 ? 255 : level);
    }

    // A survey camera's planar YUV 4:2:0 to RGB, by the integer formulas of BT.601.
    [Cudafy]
    public static void YuvToRgb(GThread thread, byte[] yPlane, byte[] uPlane, byte[] vPlane, byte[] rgb, int width, int height)
    {
        int col = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int row = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (col >= width || row >= height)
            return;
        int chroma = (row / 2) * ((width + 1) / 2) + col / 2;
        int c = yPlane[row * width + col] - 16;
        int d = uPlane[chroma] - 128;
        int e = vPlane[chroma] - 128;
        int o = (row * width + col) * 3;
        rgb[o] = Clip((298 * c + 409 * e + 128) >> 8);
        rgb[o + 1] = Clip((298 * c - 100 * d - 208 * e + 128) >> 8);
        rgb[o + 2] = Clip((298 * c + 516 * d + 128) >> 8);
    }

    // An elastic trial stress, returned to the von Mises surface where the metal yields.
    [Cudafy]
    public static void UpdateStress(GThread thread, GaussPoint[] points, StrainStep[] steps, int count,
                                    float lambda, float mu, float yieldStress)
    {
        int id = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (id >= count)
            return;
        StrainStep de = steps[id];
        float swelling = lambda * (de.Xx + de.Yy + de.Zz);
        float xx = points[id].Sxx + swelling + 2f * mu * de.Xx;
        float yy = points[id].Syy + swelling + 2f * mu * de.Yy;
        float zz = points[id].Szz + swelling + 2f * mu * de.Zz;
        float xy = points[id].Sxy + mu * de.Xy;
        float yz = points[id].Syz + mu * de.Yz;
        float zx = points[id].Szx + mu * de.Zx;

        float mean = (xx + yy + zz) / 3f;
        xx -= mean;
        yy -= mean;
        zz -= mean;
        float mises = GMath.Sqrt(1.5f * (xx * xx + yy * yy + zz * zz) + 3f * (xy * xy + yz * yz + zx * zx));
        float shrink = 1f;
        if (mises > yieldStress)
        {
            shrink = yieldStress / mises;
            points[id].PlasticStrain += (mises - yieldStress) / (3f * mu);
        }
        points[id].Sxx = mean + shrink * xx;
        points[id].Syy = mean + shrink * yy;
        points[id].Szz = mean + shrink * zz;
        points[id].Sxy = shrink * xy;
        points[id].Syz = shrink * yz;
        points[id].Szx = shrink * zx;
    }

    // One Jacobi sweep for A x = b, with a finite element matrix in compressed rows.
    [Cudafy]
    public static void JacobiSweep(GThread thread, int n, int[] rowPtr, int[] colIdx, double[] a, double[] b,
                                   double[] xOld, double[] xNew)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= n)
            return;
        double rest = b[i];
        double diagonal = 1.0;
        int first = rowPtr[i], last = rowPtr[i + 1];
        for (int k = first; k < last; k++)
        {
            int j = colIdx[k];
            if (j == i)
                diagonal = a[k];
            else
                rest -= a[k] * xOld[j];
        }
        xNew[i] = rest / diagonal;
    }

    public const float Gravity = 9.81f;

    // How far a ball flies against air drag, for each launch speed and angle.
    [Cudafy]
    public static void RangeTable(GThread thread, float[] speeds, float[] angles, float[,] ranges, float drag, float dt)
    {
        int a = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int s = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (a >= angles.Length || s >= speeds.Length)
            return;
        float vx = speeds[s] * GMath.Cos(angles[a]);
        float vy = speeds[s] * GMath.Sin(angles[a]);
        float x = 0f, y = 0f;
        do
        {
            float speed = GMath.Sqrt(vx * vx + vy * vy);
            vx -= drag * speed * vx * dt;
            vy -= (Gravity + drag * speed * vy) * dt;
            x += vx * dt;
            y += vy * dt;
        } while (y > 0f);
        // The last step ends below the ground, so go back along it.
        ranges[s, a] = x - y * vx / vy;
    }

    // A detector's raw counts to volts. Each channel has a thread, which goes through the whole run.
    [Cudafy]
    public static void Calibrate(GThread thread, ushort[,] raw, float[] pedestals, float[] gains, float[,] volts)
    {
        int channel = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (channel >= gains.Length)
            return;
        float pedestal = pedestals[channel];
        float gain = gains[channel];
        for (int tick = 0; tick < raw.GetLength(0); tick++)
            volts[tick, channel] = (raw[tick, channel] - pedestal) * gain;
    }

    public const int TileSize = 128;

    // A Gaussian kernel regression. The observations pass through shared memory a tile at a time.
    [Cudafy]
    public static void KernelRegression(GThread thread, float[] obsX, float[] obsY, float[] queries, float[] fitted, float bandwidth)
    {
        float[] tileX = thread.AllocateShared<float>("tileX", TileSize);
        float[] tileY = thread.AllocateShared<float>("tileY", TileSize);
        int tid = thread.threadIdx.x;
        int q = thread.blockIdx.x * TileSize + tid;
        float at = q < queries.Length ? queries[q] : 0f;
        float falloff = -0.5f / (bandwidth * bandwidth);
        float weighted = 0f, weights = 0f;
        for (int start = 0; start < obsX.Length; start += TileSize)
        {
            int inTile = Math.Min(TileSize, obsX.Length - start);
            if (tid < inTile)
            {
                tileX[tid] = obsX[start + tid];
                tileY[tid] = obsY[start + tid];
            }
            thread.SyncThreads();
            for (int k = 0; k < inTile; k++)
            {
                float gap = at - tileX[k];
                float weight = GMath.Exp(falloff * gap * gap);
                weighted += weight * tileY[k];
                weights += weight;
            }
            thread.SyncThreads();
        }
        if (q < queries.Length)
            fitted[q] = weighted / weights;
    }
}
