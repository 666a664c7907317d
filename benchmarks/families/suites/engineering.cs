// Sixteen plainly written kernels from science, finance and engineering, one from each family.
// Sizes and launches are in engineering_cases.py.
using System;
using System.Numerics;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct Track
{
    public double Range;
    public double Rate;
    public double RangeVariance;
    public double Covariance;
    public double RateVariance;
}

public static class Engineering
{
    // Rebuilds the snapshots of a flow from a truncated SVD: the mean flow plus U S V'.
    [Cudafy]
    public static void RebuildSnapshots(GThread thread, float[,] u, float[] sigma, float[,] vt, float[] meanFlow, float[,] snapshots)
    {
        int cell = thread.blockDim.x * thread.blockIdx.x + thread.threadIdx.x;
        int time = thread.blockDim.y * thread.blockIdx.y + thread.threadIdx.y;
        if (time < snapshots.GetLength(0) && cell < snapshots.GetLength(1))
        {
            float value = 0;
            for (int mode = 0; mode < sigma.Length; mode++)
            {
                value += u[time, mode] * sigma[mode] * vt[mode, cell];
            }
            snapshots[time, cell] = meanFlow[cell] + value;
        }
    }

    // The area under each simulated patient's concentration curve, by the trapezoidal rule.
    [Cudafy]
    public static void AreaUnderCurve(GThread thread, double[] hours, double[] concentration, double[] auc, int patients)
    {
        int patient = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        if (patient >= patients) return;

        int samples = hours.Length;
        int offset = patient * samples;
        double area = 0.0;
        for (int s = 1; s < samples; s++)
        {
            double width = hours[s] - hours[s - 1];
            area += 0.5 * width * (concentration[offset + s - 1] + concentration[offset + s]);
        }
        auc[patient] = area;
    }

    // Regresses each stock's daily returns on the market's. The table has one row for each day.
    [Cudafy]
    public static void MarketBetas(GThread thread, float[] returns, float[] market, int days, int stocks, double[] alpha, double[] beta)
    {
        int stock = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (stock < stocks)
        {
            double sx = 0, sy = 0, sxx = 0, sxy = 0;
            for (int day = 0; day < days; day++)
            {
                double x = market[day];
                double y = returns[day * stocks + stock];
                sx += x;
                sy += y;
                sxx += x * x;
                sxy += x * y;
            }
            double slope = (days * sxy - sx * sy) / (days * sxx - sx * sx);
            beta[stock] = slope;
            alpha[stock] = (sy - slope * sx) / days;
        }
    }

    // Sorts coupled-cluster amplitudes from t[i, j, a, b] to t[a, i, b, j], ready for a contraction.
    [Cudafy]
    public static void SortAmplitudes(GThread thread, double[] t2, double[] sorted, int nOcc, int nVirt)
    {
        int index = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (index >= t2.Length) return;

        int rest = index;
        int b = rest % nVirt;
        rest /= nVirt;
        int a = rest % nVirt;
        rest /= nVirt;
        int j = rest % nOcc;
        int i = rest / nOcc;
        sorted[((a * nOcc + i) * nVirt + b) * nOcc + j] = t2[index];
    }

    [Cudafy]
    public static float Laplacian(float[,] f, int r, int c)
    {
        float sides = f[r - 1, c] + f[r + 1, c] + f[r, c - 1] + f[r, c + 1];
        float corners = f[r - 1, c - 1] + f[r - 1, c + 1] + f[r + 1, c - 1] + f[r + 1, c + 1];
        return 0.2f * sides + 0.05f * corners - f[r, c];
    }

    // One step of the Gray-Scott reaction and diffusion of two chemicals. The border is left alone.
    [Cudafy]
    public static void GrayScott(GThread thread, float[,] a, float[,] b, float[,] nextA, float[,] nextB,
                                 float diffusionA, float diffusionB, float feed, float kill)
    {
        int c = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int r = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (r < 1 || c < 1 || r >= a.GetLength(0) - 1 || c >= a.GetLength(1) - 1) return;

        float oldA = a[r, c], oldB = b[r, c];
        float reaction = oldA * oldB * oldB;
        float changeA = diffusionA * Laplacian(a, r, c) - reaction + feed * (1 - oldA);
        float changeB = diffusionB * Laplacian(b, r, c) + reaction - (feed + kill) * oldB;
        nextA[r, c] = oldA + changeA;
        nextB[r, c] = oldB + changeB;
    }

    public const int KernelSize = 5;

    // A layer of a weather model, with leaky ReLU. Longitude wraps round, and beyond the poles are zeros.
    [Cudafy]
    public static void GlobeLayer(GThread thread, float[,,] fields, float[] weights, float[] bias, float[,,] features)
    {
        int nIn = fields.GetLength(0), nLat = fields.GetLength(1), nLon = fields.GetLength(2);
        int lon = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int lat = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int feature = thread.blockIdx.z;
        if (lon >= nLon || lat >= nLat) return;

        const int half = KernelSize / 2;
        float acc = 0;
        for (int field = 0; field < nIn; field++)
        {
            int first = (feature * nIn + field) * KernelSize * KernelSize;
            for (int p = 0; p < KernelSize; p++)
            {
                int row = lat + p - half;
                if (row < 0 || row >= nLat) continue;
                for (int q = 0; q < KernelSize; q++)
                {
                    int col = (lon + q - half + nLon) % nLon;
                    acc += weights[first + p * KernelSize + q] * fields[field, row, col];
                }
            }
        }
        acc += bias[feature];
        features[feature, lat, lon] = acc < 0 ? 0.1f * acc : acc;
    }

    // The magnetic field of a coil at each probe, by the law of Biot and Savart. The wire is a chain of points.
    [Cudafy]
    public static void CoilField(GThread thread, Vector3[] wire, Vector3[] probes, Vector3[] field, float current)
    {
        int id = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (id >= probes.Length) return;

        Vector3 here = probes[id];
        Vector3 total = Vector3.Zero;
        for (int s = 0; s < wire.Length - 1; s++)
        {
            Vector3 dl = wire[s + 1] - wire[s];
            Vector3 r = here - (wire[s] + wire[s + 1]) * 0.5f;
            float distance = r.Length();
            total += Vector3.Cross(dl, r) * (1f / (distance * distance * distance));
        }
        field[id] = total * (1e-7f * current);
    }

    // Bayes' rule for each galaxy, over a grid of redshifts.
    [Cudafy]
    public static void Posteriors(GThread thread, double[,] likelihood, double[] prior, double[,] posterior, double[] logEvidence)
    {
        int galaxy = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (galaxy < logEvidence.Length)
        {
            double evidence = 0;
            for (int z = 0; z < prior.Length; z++)
                evidence += prior[z] * likelihood[galaxy, z];

            for (int z = 0; z < prior.Length; z++)
                posterior[galaxy, z] = prior[z] * likelihood[galaxy, z] / evidence;

            logEvidence[galaxy] = Math.Log(evidence);
        }
    }

    // Adds up a diffraction image in rings round the beam. The detector marks a bad pixel with a negative count.
    [Cudafy]
    public static void RadialProfile(GThread thread, int[,] image, int beamX, int beamY, int[] ringPhotons, int[] ringPixels)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (y >= image.GetLength(0) || x >= image.GetLength(1)) return;

        int photons = image[y, x];
        int dx = x - beamX, dy = y - beamY;
        int ring = (int)GMath.Sqrt(dx * dx + dy * dy);
        if (photons >= 0 && ring < ringPhotons.Length)
        {
            thread.atomicAdd(ref ringPhotons[ring], photons);
            thread.atomicAdd(ref ringPixels[ring], 1);
        }
    }

    public const int LossThreads = 128;

    // A loan book's loss, with one block for each scenario. A loan defaults if its assets end below its threshold.
    [Cudafy]
    public static void CreditLosses(GThread thread, float[] assets, float[] threshold, double[] exposure, int loans, double[] losses)
    {
        double[] cache = thread.AllocateShared<double>("cache", LossThreads);
        int scenario = thread.blockIdx.x;
        int me = thread.threadIdx.x;

        double loss = 0;
        for (int loan = me; loan < loans; loan += LossThreads)
        {
            if (assets[scenario * loans + loan] < threshold[loan])
                loss += exposure[loan];
        }
        cache[me] = loss;
        thread.SyncThreads();

        int active = LossThreads / 2;
        while (active != 0)
        {
            if (me < active)
                cache[me] += cache[me + active];
            thread.SyncThreads();
            active /= 2;
        }
        if (me == 0)
            losses[scenario] = cache[0];
    }

    // Marks the pixels of an inspection camera that differ from the background, which slowly follows the frames.
    [Cudafy]
    public static void MarkChanges(GThread thread, byte[,] frame, byte[,] background, byte[,] mask, int threshold)
    {
        int col = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        int row = thread.threadIdx.y + thread.blockIdx.y * thread.blockDim.y;
        if (row < frame.GetLength(0) && col < frame.GetLength(1))
        {
            int now = frame[row, col];
            int usual = background[row, col];
            mask[row, col] = Math.Abs(now - usual) > threshold ? (byte)255 : (byte)0;
            background[row, col] = (byte)((7 * usual + now + 4) / 8);
        }
    }

    // One step of a constant-velocity Kalman filter for each track. A negative reading means that there was no echo.
    [Cudafy]
    public static void KalmanStep(GThread thread, Track[] tracks, float[] readings, int count,
                                  double dt, double processNoise, double sensorNoise)
    {
        int n = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (n >= count) return;

        Track t = tracks[n];
        t.Range += t.Rate * dt;
        t.RangeVariance += dt * (2 * t.Covariance + dt * t.RateVariance);
        t.Covariance += dt * t.RateVariance;
        t.RateVariance += processNoise * dt;

        if (readings[n] >= 0)
        {
            double innovation = readings[n] - t.Range;
            double s = t.RangeVariance + sensorNoise;
            double rangeGain = t.RangeVariance / s;
            double rateGain = t.Covariance / s;
            t.Range += rangeGain * innovation;
            t.Rate += rateGain * innovation;
            t.RateVariance -= rateGain * t.Covariance;
            t.Covariance *= 1 - rangeGain;
            t.RangeVariance *= 1 - rangeGain;
        }
        tracks[n] = t;
    }

    // f = K u for a solid mesh. The stiffness matrix is in compressed rows of 3 x 3 blocks.
    [Cudafy]
    public static void NodalForces(GThread thread, int nodes, int[] blockStart, int[] neighbour, float[] k, float[] u, float[] f)
    {
        int node = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (node >= nodes) return;

        float fx = 0, fy = 0, fz = 0;
        int end = blockStart[node + 1];
        for (int b = blockStart[node]; b < end; b++)
        {
            int other = neighbour[b];
            float ux = u[3 * other], uy = u[3 * other + 1], uz = u[3 * other + 2];
            int p = 9 * b;
            fx += k[p] * ux + k[p + 1] * uy + k[p + 2] * uz;
            fy += k[p + 3] * ux + k[p + 4] * uy + k[p + 5] * uz;
            fz += k[p + 6] * ux + k[p + 7] * uy + k[p + 8] * uz;
        }
        f[3 * node] = fx;
        f[3 * node + 1] = fy;
        f[3 * node + 2] = fz;
    }

    // An SEIR epidemic for each set of rates, by Euler's method: its peak, and the share of people who ever catch it.
    [Cudafy]
    public static void Epidemics(GThread thread, double[] contactRate, double[] recoveryRate, double onsetRate,
                                 int days, int stepsPerDay, double[] peak, double[] attackRate)
    {
        int run = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (run >= contactRate.Length) return;

        double beta = contactRate[run], gamma = recoveryRate[run];
        double h = 1.0 / stepsPerDay;
        double susceptible = 0.9999, exposed = 0, infectious = 0.0001, highest = 0;
        for (int day = 0; day < days; day++)
        {
            for (int step = 0; step < stepsPerDay; step++)
            {
                double infections = beta * susceptible * infectious;
                double onsets = onsetRate * exposed;
                double recoveries = gamma * infectious;
                susceptible -= h * infections;
                exposed += h * (infections - onsets);
                infectious += h * (onsets - recoveries);
            }
            if (infectious > highest)
                highest = infectious;
        }
        peak[run] = highest;
        attackRate[run] = 1 - susceptible;
    }

    // The density of moist air over a map. A small fixed grid strides over it in both directions.
    [Cudafy]
    public static void AirDensity(GThread thread, float[] pascals, float[] kelvins, float[] humidity, float[] density, int nx, int ny)
    {
        int strideX = thread.blockDim.x * thread.gridDim.x;
        int strideY = thread.blockDim.y * thread.gridDim.y;
        for (int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y; y < ny; y += strideY)
        {
            for (int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x; x < nx; x += strideX)
            {
                int at = x + nx * y;
                float virtualTemperature = kelvins[at] * (1f + 0.608f * humidity[at]);
                density[at] = pascals[at] / (287.05f * virtualTemperature);
            }
        }
    }

    public const int Span = 128;

    // Correlates each ping of a sonar with the pulse that was sent. Both pass through shared memory a tile at a time.
    [Cudafy]
    public static void MatchedFilter(GThread thread, short[,] echoes, float[] pulse, float[,] response)
    {
        float[] pulseTile = thread.AllocateShared<float>("pulseTile", Span);
        float[] echoTile = thread.AllocateShared<float>("echoTile", 2 * Span);
        int samples = echoes.GetLength(1);
        int ping = thread.blockIdx.y;
        int t = thread.threadIdx.x;
        int lag = thread.blockIdx.x * Span + t;

        float sum = 0;
        for (int start = 0; start < pulse.Length; start += Span)
        {
            int source = lag + start;
            pulseTile[t] = start + t < pulse.Length ? pulse[start + t] : 0f;
            echoTile[t] = source < samples ? echoes[ping, source] : 0f;
            echoTile[t + Span] = source + Span < samples ? echoes[ping, source + Span] : 0f;
            thread.SyncThreads();

            for (int m = 0; m < Span; m++)
                sum += pulseTile[m] * echoTile[t + m];
            thread.SyncThreads();
        }
        if (lag < samples)
            response[ping, lag] = sum;
    }
}
