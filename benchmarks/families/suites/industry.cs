// Sixteen plainly written kernels from science, finance and engineering, one from each family.
// A model that had not seen the optimiser wrote them. Sizes and launches are in industry_cases.py.
using System;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct LightRay
{
    public double X, Y, Z;
    public double L, M, N;
    public double Power;
}

public static class Industry
{
    // A step of non-negative matrix factorisation: the measured spectra over their model, W H.
    [Cudafy]
    public static void ModelRatio(GThread thread, int samples, int channels, int rank,
                                  float[] measured, float[] w, float[] h, float[] ratio)
    {
        int j = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        int i = thread.threadIdx.y + thread.blockIdx.y * thread.blockDim.y;
        if (i < samples && j < channels)
        {
            float model = 0;
            for (int r = 0; r < rank; ++r)
            {
                model += w[i * rank + r] * h[r * channels + j];
            }
            int index = i * channels + j;
            ratio[index] = measured[index] / (model + 1e-6f);
        }
    }

    // For each account, the chance that its loss passes its margin, and the mean loss when it does.
    [Cudafy]
    public static void TailLosses(GThread thread, float[,] profit, float[] probability, float[] margin,
                                  float[] chance, float[] shortfall)
    {
        int account = thread.blockDim.x * thread.blockIdx.x + thread.threadIdx.x;
        if (account >= margin.Length)
            return;
        float tail = 0f, weighted = 0f;
        for (int s = 0; s < probability.Length; s++)
        {
            float loss = -profit[account, s];
            if (loss > margin[account])
            {
                tail += probability[s];
                weighted += probability[s] * loss;
            }
        }
        chance[account] = tail;
        shortfall[account] = tail > 0f ? weighted / tail : 0f;
    }

    // Stacks the traces of each seismic gather, and measures how well they agree. Muted samples are zero.
    [Cudafy]
    public static void StackGathers(GThread thread, float[,,] gathers, int fold, int samples,
                                    float[,] stack, float[,] semblance)
    {
        int t = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int g = thread.blockIdx.y;
        if (t >= samples)
            return;
        float sum = 0f, energy = 0f;
        int live = 0;
        for (int trace = 0; trace < fold; trace++)
        {
            float a = gathers[g, trace, t];
            sum += a;
            energy += a * a;
            if (a != 0f)
                live++;
        }
        if (live == 0)
        {
            stack[g, t] = 0f;
            semblance[g, t] = 0f;
        }
        else
        {
            stack[g, t] = sum / live;
            semblance[g, t] = sum * sum / (live * energy);
        }
    }

    public const int Directions = 19;

    // A lattice Boltzmann checkpoint has each cell's populations together. The solver wants one field for each direction.
    [Cudafy]
    public static void LoadPopulations(GThread thread, double[] checkpoint, double[] f, int cells)
    {
        int cell = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (cell < cells)
        {
            for (int q = 0; q < Directions; q++)
                f[q * cells + cell] = checkpoint[cell * Directions + q];
        }
    }

    // The magnetic half of a time step on Yee's grid.
    [Cudafy]
    public static void UpdateMagneticField(GThread thread, float[] ex, float[] ey, float[] ez,
                                           float[] hx, float[] hy, float[] hz, int nx, int ny, int nz, float courant)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int j = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int k = thread.blockIdx.z * thread.blockDim.z + thread.threadIdx.z;
        if (i >= nx - 1 || j >= ny - 1 || k >= nz - 1)
            return;
        int plane = nx * ny;
        int p = k * plane + j * nx + i;
        hx[p] -= courant * ((ez[p + nx] - ez[p]) - (ey[p + plane] - ey[p]));
        hy[p] -= courant * ((ex[p + plane] - ex[p]) - (ez[p + 1] - ez[p]));
        hz[p] -= courant * ((ey[p + 1] - ey[p]) - (ex[p + nx] - ex[p]));
    }

    // A layer of an ECG classifier that halves the length, padded with zeros, then ELU.
    [Cudafy]
    public static void EcgLayer(GThread thread, float[] x, float[] kernel, float[] bias, float[] y,
                                int inChannels, int outChannels, int length, int taps)
    {
        int t = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int oc = thread.blockIdx.y;
        int recording = thread.blockIdx.z;
        int outLength = (length + 1) / 2;
        if (t >= outLength)
            return;
        float acc = 0f;
        for (int ic = 0; ic < inChannels; ic++)
        {
            int signalStart = (recording * inChannels + ic) * length;
            int kernelStart = (oc * inChannels + ic) * taps;
            for (int k = 0; k < taps; k++)
            {
                int position = 2 * t + k - taps / 2;
                if (position < 0 || position >= length)
                    continue;
                acc += kernel[kernelStart + k] * x[signalStart + position];
            }
        }
        acc += bias[oc];
        y[(recording * outChannels + oc) * outLength + t] = acc > 0f ? acc : GMath.Exp(acc) - 1f;
    }

    // How many other designs beat each one, when every objective is to be small. The Pareto front gets 0.
    [Cudafy]
    public static void CountDominating(GThread thread, float[,] objectives, int[] dominatedBy)
    {
        int designs = objectives.GetLength(0);
        int goals = objectives.GetLength(1);
        int me = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (me >= designs)
            return;
        int count = 0;
        for (int other = 0; other < designs; other++)
        {
            bool better = false, worse = false;
            for (int g = 0; g < goals; g++)
            {
                if (objectives[other, g] < objectives[me, g])
                    better = true;
                else if (objectives[other, g] > objectives[me, g])
                    worse = true;
            }
            if (better && !worse)
                count++;
        }
        dominatedBy[me] = count;
    }

    // Takes the straight-line drift out of each voxel's time series, and scales what is left to an RMS of 1.
    [Cudafy]
    public static void Detrend(GThread thread, float[] series, float[] cleaned, int voxels, int scans)
    {
        int voxel = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (voxel >= voxels)
            return;
        int offset = voxel * scans;
        float middle = 0.5f * (scans - 1);
        float sumY = 0f, sumTY = 0f;
        for (int t = 0; t < scans; t++)
        {
            sumY += series[offset + t];
            sumTY += (t - middle) * series[offset + t];
        }
        float mean = sumY / scans;
        float slope = 12f * sumTY / (scans * ((float)scans * scans - 1f));

        float squares = 0f;
        for (int t = 0; t < scans; t++)
        {
            float residual = series[offset + t] - mean - slope * (t - middle);
            cleaned[offset + t] = residual;
            squares += residual * residual;
        }
        float scale = squares > 0f ? 1f / GMath.Sqrt(squares / scans) : 0f;
        for (int t = 0; t < scans; t++)
            cleaned[offset + t] *= scale;
    }

    // Counts a mast's readings by compass sector and class of speed. Calms have no direction, and are counted apart.
    [Cudafy]
    public static void WindRose(GThread thread, float[] speed, short[] degrees, int readings, float classWidth,
                                int[,] rose, int[] calms)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= readings)
            return;
        if (speed[i] < 0.5f)
        {
            thread.atomicAdd(ref calms[0], 1);
            return;
        }
        int sectors = rose.GetLength(0), classes = rose.GetLength(1);
        int sector = (degrees[i] * sectors + 180) / 360 % sectors;
        int speedClass = (int)(speed[i] / classWidth);
        if (speedClass >= classes)
            speedClass = classes - 1;
        thread.atomicAdd(ref rose[sector, speedClass], 1);
    }

    public const int CflThreads = 512;

    // The longest stable time step of a flood model. Each block gives its own, and the host takes the least.
    [Cudafy]
    public static void StableTimeStep(GThread thread, double[] depth, double[] qx, double[] qy, int cells, double dx,
                                      double[] blockStep)
    {
        double[] steps = thread.AllocateShared<double>("steps", CflThreads);
        int local = thread.threadIdx.x;
        int cell = thread.blockIdx.x * CflThreads + local;

        double dt = 60.0;
        if (cell < cells && depth[cell] > 0.001)
        {
            double flow = Math.Max(Math.Abs(qx[cell]), Math.Abs(qy[cell])) / depth[cell];
            dt = dx / (flow + Math.Sqrt(9.81 * depth[cell]));
        }
        steps[local] = dt;
        thread.SyncThreads();

        int half = CflThreads / 2;
        while (half != 0)
        {
            if (local < half && steps[local + half] < steps[local])
                steps[local] = steps[local + half];
            thread.SyncThreads();
            half /= 2;
        }
        if (local == 0)
            blockStep[thread.blockIdx.x] = steps[0];
    }

    // The vegetation index of a satellite scene, in the colours of a palette of 256 RGB entries.
    [Cudafy]
    public static void VegetationMap(GThread thread, byte[] red, byte[] infrared, byte[] palette, byte[] map,
                                     int columns, int lines)
    {
        int column = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int line = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (column >= columns || line >= lines)
            return;
        int p = line * columns + column;
        int total = infrared[p] + red[p];
        float ndvi = total == 0 ? 0f : (float)(infrared[p] - red[p]) / total;
        int entry = (int)((ndvi + 1f) * 127.5f);
        for (int c = 0; c < 3; c++)
            map[p * 3 + c] = palette[entry * 3 + c];
    }

    // Carries each ray to a spherical lens surface at the origin, and bends it by Snell's law. mu is n over n'.
    [Cudafy]
    public static void RefractRays(GThread thread, LightRay[] rays, int count, double curvature, double aperture, double mu)
    {
        int id = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (id >= count)
            return;
        LightRay ray = rays[id];
        double f = curvature * (ray.X * ray.X + ray.Y * ray.Y + ray.Z * ray.Z) - 2.0 * ray.Z;
        double g = ray.N - curvature * (ray.L * ray.X + ray.M * ray.Y + ray.N * ray.Z);
        double cosIn = Math.Sqrt(g * g - curvature * f);
        double distance = f / (g + cosIn);
        ray.X += distance * ray.L;
        ray.Y += distance * ray.M;
        ray.Z += distance * ray.N;

        double cosOutSquared = 1.0 - mu * mu * (1.0 - cosIn * cosIn);
        if (cosOutSquared < 0.0 || ray.X * ray.X + ray.Y * ray.Y > aperture * aperture)
        {
            ray.Power = 0.0;
        }
        else
        {
            double bend = Math.Sqrt(cosOutSquared) - mu * cosIn;
            ray.L = mu * ray.L - bend * curvature * ray.X;
            ray.M = mu * ray.M - bend * curvature * ray.Y;
            ray.N = mu * ray.N + bend * (1.0 - curvature * ray.Z);
            ray.Power *= 0.96;
        }
        rays[id] = ray;
    }

    // One explicit step of a thermal network. The conductors of a node are listed from firstConductor[node] on.
    [Cudafy]
    public static void ThermalNetwork(GThread thread, int[] firstConductor, int[] otherNode, float[] conductance,
                                      float[] capacity, double[] kelvin, double[] nextKelvin, double dt)
    {
        int node = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (node >= kelvin.Length)
            return;
        int from = firstConductor[node];
        int to = firstConductor[node + 1];
        double own = kelvin[node];
        double heat = 0;
        for (int c = from; c < to; c++)
        {
            int other = otherNode[c];
            heat += conductance[c] * (kelvin[other] - own);
        }
        nextKelvin[node] = own + dt * heat / capacity[node];
    }

    const double HalfSaturation = 2.0, CellYield = 0.5, FeedSugar = 20.0;

    [Cudafy]
    static void Monod(double cells, double sugar, double maxGrowth, double dilution, out double dCells, out double dSugar)
    {
        double growth = maxGrowth * sugar / (HalfSaturation + sugar) * cells;
        dCells = growth - dilution * cells;
        dSugar = dilution * (FeedSugar - sugar) - growth / CellYield;
    }

    // Runs a continuous fermenter for each strain and rate of feed, by the classical Runge-Kutta method.
    [Cudafy]
    public static void RunFermenters(GThread thread, double[] maxGrowth, double[] dilution, double hours, int steps,
                                     double[] biomass, double[] sugarLeft)
    {
        int run = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (run >= maxGrowth.Length)
            return;
        double mu = maxGrowth[run], d = dilution[run];
        double h = hours / steps;
        double x = 0.1, s = FeedSugar;
        for (int n = 0; n < steps; n++)
        {
            double x1, s1, x2, s2, x3, s3, x4, s4;
            Monod(x, s, mu, d, out x1, out s1);
            Monod(x + 0.5 * h * x1, s + 0.5 * h * s1, mu, d, out x2, out s2);
            Monod(x + 0.5 * h * x2, s + 0.5 * h * s2, mu, d, out x3, out s3);
            Monod(x + h * x3, s + h * s3, mu, d, out x4, out s4);
            x += h / 6 * (x1 + 2 * x2 + 2 * x3 + x4);
            s += h / 6 * (s1 + 2 * s2 + 2 * s3 + s4);
        }
        biomass[run] = x;
        sugarLeft[run] = s;
    }

    // Discounts cash flows and converts them to the home currency. Each currency has a block, whose threads share its flows.
    [Cudafy]
    public static void DiscountFlows(GThread thread, double[,] amount, int[,] daysAhead, double[] rate, double[] fx,
                                     double[,] presentValue)
    {
        int currency = thread.blockIdx.x;
        int flows = amount.GetLength(1);
        for (int i = thread.threadIdx.x; i < flows; i += thread.blockDim.x)
        {
            double years = daysAhead[currency, i] / 365.0;
            presentValue[currency, i] = amount[currency, i] * Math.Exp(-rate[currency] * years) * fx[currency];
        }
    }

    public const int Patch = 16;

    // One Jacobi sweep for the pressure, from a tile with a halo. The border keeps its values.
    [Cudafy]
    public static void PressureSweep(GThread thread, double[] p, double[] divergence, double[] pNew, int nx, int ny, double h2)
    {
        double[,] tile = thread.AllocateShared<double>("tile", Patch + 2, Patch + 2);
        int x = thread.blockIdx.x * Patch + thread.threadIdx.x;
        int y = thread.blockIdx.y * Patch + thread.threadIdx.y;
        int sx = thread.threadIdx.x + 1, sy = thread.threadIdx.y + 1;
        int at = y * nx + x;
        bool inside = x < nx && y < ny;

        if (inside)
        {
            tile[sy, sx] = p[at];
            if (sx == 1 && x > 0)
                tile[sy, 0] = p[at - 1];
            if (sx == Patch && x < nx - 1)
                tile[sy, Patch + 1] = p[at + 1];
            if (sy == 1 && y > 0)
                tile[0, sx] = p[at - nx];
            if (sy == Patch && y < ny - 1)
                tile[Patch + 1, sx] = p[at + nx];
        }
        thread.SyncThreads();

        if (!inside)
            return;
        if (x == 0 || y == 0 || x == nx - 1 || y == ny - 1)
            pNew[at] = tile[sy, sx];
        else
            pNew[at] = 0.25 * (tile[sy, sx - 1] + tile[sy, sx + 1] + tile[sy - 1, sx] + tile[sy + 1, sx] - h2 * divergence[at]);
    }
}
