// One plainly written kernel of each family. A model that had not seen the optimiser wrote them.
using System;
using Cudafy;
using Cudafy.Atomics;

[Cudafy]
public struct BatteryCell
{
    public float Charge;        // Ah
    public float Capacity;      // Ah
    public float Resistance;    // ohm
    public float Temperature;   // degrees C
    public float Voltage;
    public int Overloads;

    public float StateOfCharge => Charge / Capacity;
}

public class Unseen
{
    const int ThreadsPerBlock = 256;
    const int TileSize = 16;
    const int NoFlight = 1000000;

    // The gradient of a dense layer's weights, averaged over the batch, with weight decay.
    [Cudafy]
    public static void DenseWeightGradient(GThread thread, float[] activations, float[] deltas, float[] weights,
        float[] gradient, int batch, int inputs, int outputs, float decay)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int o = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (i >= inputs || o >= outputs)
            return;

        float sum = 0f;
        for (int b = 0; b < batch; b++)
            sum += deltas[b * outputs + o] * activations[b * inputs + i];

        int index = o * inputs + i;
        gradient[index] = sum / batch + decay * weights[index];
    }

    // The level and the zero crossings of each frame of 16-bit audio, for a voice detector.
    [Cudafy]
    public static void VoiceFrameFeatures(GThread thread, short[] pcm, int frameLength, float[] rms, int[] crossings)
    {
        int frame = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (frame < rms.Length)
        {
            int start = frame * frameLength;
            long energy = 0;
            int count = 0;
            int previous = pcm[start];
            for (int n = 0; n < frameLength; n++)
            {
                int sample = pcm[start + n];
                energy += sample * sample;
                if ((sample < 0) != (previous < 0))
                    count++;
                previous = sample;
            }
            rms[frame] = (float)Math.Sqrt((double)energy / frameLength) / 32768f;
            crossings[frame] = count;
        }
    }

    // The weighted mean of each question of a survey. A question that was skipped is NaN.
    [Cudafy]
    public static void SurveyQuestionMeans(GThread thread, double[,] answers, double[] weights, double[] means)
    {
        int question = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        if (question >= answers.GetLength(1))
            return;

        double total = 0.0, totalWeight = 0.0;
        for (int person = 0; person < answers.GetLength(0); person++)
        {
            double answer = answers[person, question];
            if (double.IsNaN(answer))
                continue;
            total += weights[person] * answer;
            totalWeight += weights[person];
        }
        means[question] = totalWeight > 0 ? total / totalWeight : 0.0;
    }

    // Sales arrive as [week, store, product]. The forecasts want [product, store, week].
    [Cudafy]
    public static void PivotSalesByProduct(GThread thread, float[] byWeek, float[] byProduct,
        int weeks, int stores, int products)
    {
        int index = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (index >= weeks * stores * products)
            return;

        int week = index % weeks;
        int store = (index / weeks) % stores;
        int product = index / (weeks * stores);
        byProduct[index] = byWeek[(week * stores + store) * products + product];
    }

    // One step of a pollutant that is carried by the wind (upwind differences) and diffuses. The border is clean air.
    [Cudafy]
    public static void DriftPlume(GThread thread, float[] conc, float[] windX, float[] windY, float[] next,
        int nx, int ny, float dtOverDx, float diffusion)
    {
        int ix = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int iy = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (ix >= nx || iy >= ny)
            return;

        int p = iy * nx + ix;
        if (ix == 0 || iy == 0 || ix == nx - 1 || iy == ny - 1)
        {
            next[p] = 0f;
            return;
        }

        float c = conc[p];
        float west = conc[p - 1], east = conc[p + 1];
        float south = conc[p - nx], north = conc[p + nx];
        float u = windX[p], v = windY[p];

        float alongX = u > 0 ? c - west : east - c;
        float alongY = v > 0 ? c - south : north - c;
        next[p] = c - dtOverDx * (u * alongX + v * alongY) + diffusion * (west + east + south + north - 4f * c);
    }

    // A residual block of a temporal convolutional network: a dilated causal convolution, ReLU, and the input added.
    [Cudafy]
    public static void CausalResidualBlock(GThread thread, float[,,] input, float[,,] filters, float[] bias,
        int dilation, float[,,] output)
    {
        int t = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int channel = thread.blockIdx.y;
        int item = thread.blockIdx.z;
        int channels = input.GetLength(1);
        int taps = filters.GetLength(2);
        if (t >= input.GetLength(2))
            return;

        float acc = bias[channel];
        for (int c = 0; c < channels; c++)
        {
            for (int k = 0; k < taps; k++)
            {
                int source = t - (taps - 1 - k) * dilation;
                if (source >= 0)
                    acc += filters[channel, c, k] * input[item, c, source];
            }
        }
        output[item, channel, t] = input[item, channel, t] + Math.Max(acc, 0f);
    }

    // The depth of the sea bed at each point, from all soundings, weighted by their inverse squared distance.
    [Cudafy]
    public static void InterpolateSoundings(GThread thread, float[] pointX, float[] pointY, float[] soundingX,
        float[] soundingY, float[] soundingDepth, float smoothing, float[] depth)
    {
        int tid = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        while (tid < depth.Length)
        {
            float numerator = 0, denominator = 0;
            for (int s = 0; s < soundingDepth.Length; s++)
            {
                float dx = soundingX[s] - pointX[tid];
                float dy = soundingY[s] - pointY[tid];
                float w = 1.0f / (dx * dx + dy * dy + smoothing);
                numerator += w * soundingDepth[s];
                denominator += w;
            }
            depth[tid] = numerator / denominator;
            tid += thread.blockDim.x * thread.gridDim.x;
        }
    }

    // The standard normal variate of each near-infrared spectrum, in place.
    [Cudafy]
    public static void CorrectScatter(GThread thread, float[,] spectra, int samples, int bands)
    {
        var s = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (s >= samples) return;

        var mean = 0f;
        for (var b = 0; b < bands; b++)
            mean += spectra[s, b];
        mean /= bands;

        var squares = 0f;
        for (var b = 0; b < bands; b++)
        {
            var diff = spectra[s, b] - mean;
            squares += diff * diff;
        }
        var deviation = GMath.Sqrt(squares / bands);

        for (var b = 0; b < bands; b++)
            spectra[s, b] = (spectra[s, b] - mean) / deviation;
    }

    // Counts the taxi rides and their fares between each pair of zones, for some hours of the day.
    [Cudafy]
    public static void TallyRidesByZone(GThread thread, int[] pickup, int[] dropoff, byte[] hour, int[] fareCents,
        int fromHour, int toHour, int[,] rides, int[,] takings)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < pickup.Length && hour[i] >= fromHour && hour[i] < toHour)
        {
            int origin = pickup[i];
            int destination = dropoff[i];
            thread.atomicAdd(ref rides[origin, destination], 1);
            thread.atomicAdd(ref takings[origin, destination], fareCents[i]);
        }
    }

    // Each block's sum of squared errors and worst error. The host combines the blocks.
    [Cudafy]
    public static void ScoreForecast(GThread thread, float[] forecast, float[] observed, int n,
        float[] blockSquares, float[] blockWorst)
    {
        float[] squares = thread.AllocateShared<float>("squares", ThreadsPerBlock);
        float[] worst = thread.AllocateShared<float>("worst", ThreadsPerBlock);

        int local = thread.threadIdx.x;
        int i = thread.blockIdx.x * thread.blockDim.x + local;
        float error = i < n ? forecast[i] - observed[i] : 0f;
        squares[local] = error * error;
        worst[local] = Math.Abs(error);
        thread.SyncThreads();

        for (int half = thread.blockDim.x / 2; half > 0; half >>= 1)
        {
            if (local < half)
            {
                squares[local] += squares[local + half];
                worst[local] = Math.Max(worst[local], worst[local + half]);
            }
            thread.SyncThreads();
        }

        if (local == 0)
        {
            blockSquares[thread.blockIdx.x] = squares[0];
            blockWorst[thread.blockIdx.x] = worst[0];
        }
    }

    static byte Clip(int value)
    {
        return (byte)(value < 0 ? 0 : value > 255 ? 255 : value);
    }

    // A decoded video frame in NV12 becomes a 24-bit bitmap (BT.601).
    [Cudafy]
    public static void Nv12FrameToBitmap(GThread thread, byte[] luma, byte[] chroma, byte[] bgr,
        int width, int height, int chromaStride)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x < width && y < height)
        {
            int uv = (y / 2) * chromaStride + (x / 2) * 2;
            int c = luma[y * width + x] - 16;
            int d = chroma[uv] - 128;
            int e = chroma[uv + 1] - 128;

            int offset = (y * width + x) * 3;
            bgr[offset] = Clip((298 * c + 516 * d + 128) >> 8);
            bgr[offset + 1] = Clip((298 * c - 100 * d - 208 * e + 128) >> 8);
            bgr[offset + 2] = Clip((298 * c + 409 * e + 128) >> 8);
        }
    }

    // Draws a current from every cell of a battery store for dt seconds.
    [Cudafy]
    public static void DischargeCells(GThread thread, BatteryCell[] cells, float[] current, float dt, float ambient,
        float ratedCurrent)
    {
        int id = thread.get_global_id(0);
        if (id >= cells.Length)
            return;

        BatteryCell cell = cells[id];
        float amps = current[id];

        cell.Charge = Math.Max(cell.Charge - amps * dt / 3600f, 0f);
        float soc = cell.StateOfCharge;
        cell.Voltage = 3.0f + soc * (1.6f - 0.4f * soc) - amps * cell.Resistance;

        float heat = amps * amps * cell.Resistance;
        cell.Temperature += dt * (0.02f * heat - 0.001f * (cell.Temperature - ambient));
        if (Math.Abs(amps) > ratedCurrent)
            cell.Overloads++;

        cells[id] = cell;
    }

    // A vector for each document: its TF-IDF weights, in compressed rows, times the table of word vectors.
    [Cudafy]
    public static void EmbedTfIdfDocuments(GThread thread, int[] docStart, int[] termIds, float[] tfIdf,
        float[,] wordVectors, float[,] docVectors)
    {
        int dim = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int doc = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (doc >= docVectors.GetLength(0) || dim >= docVectors.GetLength(1))
            return;

        float value = 0;
        for (int j = docStart[doc]; j < docStart[doc + 1]; j++)
            value += tfIdf[j] * wordVectors[termIds[j], dim];
        docVectors[doc, dim] = value;
    }

    // The yield to maturity of bonds with half-yearly coupons, by Newton's method on the discount factor.
    [Cudafy]
    public static void SolveBondYields(GThread thread, double[] price, double[] couponRate, int[] periods, double[] yields)
    {
        int bond = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (bond >= price.Length)
            return;

        double coupon = 50.0 * couponRate[bond];
        double v = 1.0 / (1.0 + coupon / price[bond]);
        for (int iteration = 0; iteration < 50; iteration++)
        {
            double value = 100.0 + coupon, slope = 0.0;
            for (int k = periods[bond] - 1; k >= 1; k--)
            {
                slope = slope * v + value;
                value = value * v + coupon;
            }
            double step = (value * v - price[bond]) / (slope * v + value);
            v -= step;
            if (Math.Abs(step) < 1e-12)
                break;
        }
        yields[bond] = 2.0 * (1.0 / v - 1.0);
    }

    // Routes years of hourly inflow through each reservoir, which spills when it is full.
    [Cudafy]
    public static void RouteReservoirs(GThread thread, float[,] inflow, float[] capacity, float[] releaseRate,
        float[,] outflow)
    {
        int r = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (r >= capacity.Length)
            return;

        int hours = inflow.GetLength(1);
        float full = capacity[r];
        float rate = releaseRate[r];
        float stored = 0.5f * full;
        for (int h = 0; h < hours; h++)
        {
            stored += inflow[r, h];
            float spill = 0f;
            if (stored > full)
            {
                spill = stored - full;
                stored = full;
            }
            float release = stored * rate;
            stored -= release;
            outflow[r, h] = spill + release;
        }
    }

    // The cheapest fare from each origin to each destination with one change, through any hub.
    [Cudafy]
    public static void CheapestOneStopFares(GThread thread, int[] toHub, int[] fromHub, int[] cheapest,
        int origins, int hubs, int destinations)
    {
        int[,] first = thread.AllocateShared<int>("first", TileSize, TileSize);
        int[,] second = thread.AllocateShared<int>("second", TileSize, TileSize);

        int tx = thread.threadIdx.x, ty = thread.threadIdx.y;
        int row = thread.blockIdx.y * TileSize + ty;
        int col = thread.blockIdx.x * TileSize + tx;

        int best = NoFlight;
        for (int tile = 0; tile < (hubs + TileSize - 1) / TileSize; tile++)
        {
            int hub = tile * TileSize;
            first[ty, tx] = row < origins && hub + tx < hubs ? toHub[row * hubs + hub + tx] : NoFlight;
            second[ty, tx] = col < destinations && hub + ty < hubs ? fromHub[(hub + ty) * destinations + col] : NoFlight;
            thread.SyncThreads();

            for (int k = 0; k < TileSize; k++)
                best = Math.Min(best, first[ty, k] + second[k, tx]);
            thread.SyncThreads();
        }

        if (row < origins && col < destinations)
            cheapest[row * destinations + col] = best;
    }
}
