// One plainly written kernel of each family. A model that had not seen the optimiser wrote them.
using System;
using Cudafy;
using Cudafy.Atomics;

public struct Parcel
{
    public float Length, Width, Height;
    public float Weight;
    public int Zone;
}

public struct Tariff
{
    public float BasePrice, PerKilo, OversizeFee;
}

public struct Quote
{
    public float BillableWeight;
    public float Price;
}

public static class Planning
{
    // The stars that each user is expected to give each film, from a factor model.
    [Cudafy]
    public static void PredictRatings(GThread thread, float[,] userFactors, float[,] filmFactors, float[] userBias,
        float[] filmBias, float average, float[,] ratings)
    {
        int film = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int user = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (user >= ratings.GetLength(0) || film >= ratings.GetLength(1))
            return;

        float affinity = 0;
        for (int f = 0; f < userFactors.GetLength(1); f++)
            affinity += userFactors[user, f] * filmFactors[film, f];

        ratings[user, film] = Math.Clamp(average + userBias[user] + filmBias[film] + affinity, 1f, 5f);
    }

    // How far each vehicle went, from its position fixes in metres.
    [Cudafy]
    public static void TripLengths(GThread thread, float[,] east, float[,] north, float[] kilometres)
    {
        int trip = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (trip >= kilometres.Length)
            return;

        int fixes = east.GetLength(1);
        float metres = 0;
        for (int i = 1; i < fixes; i++)
        {
            float dx = east[trip, i] - east[trip, i - 1];
            float dy = north[trip, i] - north[trip, i - 1];
            metres += MathF.Sqrt(dx * dx + dy * dy);
        }
        kilometres[trip] = metres / 1000f;
    }

    // A season's growing degree days and nights of frost for each field. The readings are stored day by day.
    [Cudafy]
    public static void GrowingSeason(GThread thread, float[] lows, float[] highs, int days, int fields, float baseTemp,
        float[] degreeDays, int[] frostNights)
    {
        int plot = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (plot < fields)
        {
            float warmth = 0;
            int frosts = 0;
            for (int day = 0; day < days; day++)
            {
                float low = lows[day * fields + plot];
                float high = highs[day * fields + plot];
                float mean = (low + high) / 2;
                if (mean > baseTemp)
                    warmth += mean - baseTemp;
                if (low < 0)
                    frosts++;
            }
            degreeDays[plot] = warmth;
            frostNights[plot] = frosts;
        }
    }

    // The last step of an upscaler: scale x scale small planes are woven into each large one.
    [Cudafy]
    public static void PixelShuffle(GThread thread, float[,,] planes, float[,,] picture, int scale)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int colour = thread.blockIdx.z;
        if (y >= picture.GetLength(1) || x >= picture.GetLength(2))
            return;

        int plane = (colour * scale + y % scale) * scale + x % scale;
        picture[colour, y, x] = planes[plane, y / scale, x / scale];
    }

    const int SpeckleRadius = 2;

    // Lee's filter, which smooths a radar image where it is flat and leaves it where it has detail.
    [Cudafy]
    public static void Despeckle(GThread thread, float[] radar, float[] clean, int width, int height, float noise)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x >= width || y >= height)
            return;

        float sum = 0, squares = 0;
        for (int dy = -SpeckleRadius; dy <= SpeckleRadius; dy++)
        {
            int row = Math.Clamp(y + dy, 0, height - 1);
            for (int dx = -SpeckleRadius; dx <= SpeckleRadius; dx++)
            {
                float value = radar[row * width + Math.Clamp(x + dx, 0, width - 1)];
                sum += value;
                squares += value * value;
            }
        }

        const int count = (2 * SpeckleRadius + 1) * (2 * SpeckleRadius + 1);
        float mean = sum / count;
        float variance = Math.Max(squares / count - mean * mean, 0f);
        float detail = variance / (variance + noise);
        clean[y * width + x] = mean + detail * (radar[y * width + x] - mean);
    }

    const int FilterSize = 5;

    // A layer of a road sign classifier: a 5 x 5 convolution with no padding, ReLU, and 2 x 2 max pooling.
    [Cudafy]
    public static void ConvAndPool(GThread thread, float[] input, float[] weights, float[] bias, float[] output,
        int channels, int filters, int size)
    {
        int index = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (index >= output.Length)
            return;

        int pooled = (size - FilterSize + 1) / 2;
        int col = index % pooled;
        int row = index / pooled % pooled;
        int filter = index / (pooled * pooled) % filters;
        int image = index / (pooled * pooled * filters);

        float best = 0;
        for (int py = 0; py < 2; py++)
        {
            for (int px = 0; px < 2; px++)
            {
                float sum = bias[filter];
                for (int c = 0; c < channels; c++)
                    for (int ky = 0; ky < FilterSize; ky++)
                        for (int kx = 0; kx < FilterSize; kx++)
                            sum += input[((image * channels + c) * size + 2 * row + py + ky) * size + 2 * col + px + kx]
                                * weights[((filter * channels + c) * FilterSize + ky) * FilterSize + kx];
                if (sum > best)
                    best = sum;
            }
        }
        output[index] = best;
    }

    static float SquaredDistanceToSegment(float x, float y, float ax, float ay, float bx, float by)
    {
        float dx = bx - ax, dy = by - ay;
        float along = ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy);
        along = Math.Clamp(along, 0f, 1f);
        float offX = x - ax - along * dx, offY = y - ay - along * dy;
        return offX * offX + offY * offY;
    }

    // How far each insured house is from the shore, which is a line through distinct points.
    [Cudafy]
    public static void DistanceToShore(GThread thread, float[] houseX, float[] houseY, float[] shoreX, float[] shoreY,
        float[] distances)
    {
        int house = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (house >= distances.Length)
            return;

        float nearest = float.MaxValue;
        for (int i = 0; i < shoreX.Length - 1; i++)
        {
            float squared = SquaredDistanceToSegment(houseX[house], houseY[house], shoreX[i], shoreY[i], shoreX[i + 1], shoreY[i + 1]);
            nearest = Math.Min(nearest, squared);
        }
        distances[house] = MathF.Sqrt(nearest);
    }

    // The share of each account's value that lies in each security.
    [Cudafy]
    public static void PortfolioWeights(GThread thread, int[,] shares, double[] prices, double[,] weights)
    {
        int account = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (account >= shares.GetLength(0))
            return;

        double total = 0;
        for (int s = 0; s < prices.Length; s++)
            total += shares[account, s] * prices[s];

        for (int s = 0; s < prices.Length; s++)
            weights[account, s] = total > 0 ? shares[account, s] * prices[s] / total : 0;
    }

    // Each edge pixel votes for the lines through it. The sines and cosines are scaled by 4096.
    [Cudafy]
    public static void HoughVotes(GThread thread, short[] edgeX, short[] edgeY, int[] cosines, int[] sines, int[] votes,
        int maxDistance)
    {
        int edge = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (edge >= edgeX.Length)
            return;

        int x = edgeX[edge], y = edgeY[edge];
        int bins = 2 * maxDistance + 1;
        for (int angle = 0; angle < cosines.Length; angle++)
        {
            int distance = (x * cosines[angle] + y * sines[angle]) >> 12;
            thread.atomicAdd(ref votes[angle * bins + distance + maxDistance], 1);
        }
    }

    const int BlockSize = 256;

    // Each block's sum of log luminance, from which the host sets the exposure of an HDR picture.
    [Cudafy]
    public static void MeterExposure(GThread thread, float[] rgb, int pixels, float[] blockSums)
    {
        float[] sums = thread.AllocateShared<float>("sums", BlockSize);
        int tid = thread.threadIdx.x;
        int pixel = thread.blockIdx.x * BlockSize + tid;

        sums[tid] = 0;
        if (pixel < pixels)
        {
            float luminance = 0.2126f * rgb[3 * pixel] + 0.7152f * rgb[3 * pixel + 1] + 0.0722f * rgb[3 * pixel + 2];
            sums[tid] = MathF.Log(luminance + 0.0001f);
        }
        thread.SyncThreads();

        for (int half = BlockSize / 2; half > 0; half /= 2)
        {
            if (tid < half)
                sums[tid] += sums[tid + half];
            thread.SyncThreads();
        }

        if (tid == 0)
            blockSums[thread.blockIdx.x] = sums[0];
    }

    static byte AwayFromGrey(int channel, int grey, int amount)
    {
        return (byte)Math.Clamp(grey + (channel - grey) * amount / 256, 0, 255);
    }

    // Changes the saturation of a locked 24-bit bitmap in place. An amount of 256 leaves it as it is.
    [Cudafy]
    public static void Saturate(GThread thread, byte[] bitmap, int width, int height, int stride, int amount)
    {
        int x = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int y = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        if (x < width && y < height)
        {
            int offset = y * stride + x * 3;
            byte blue = bitmap[offset], green = bitmap[offset + 1], red = bitmap[offset + 2];
            int grey = (77 * red + 150 * green + 29 * blue) >> 8;
            bitmap[offset] = AwayFromGrey(blue, grey, amount);
            bitmap[offset + 1] = AwayFromGrey(green, grey, amount);
            bitmap[offset + 2] = AwayFromGrey(red, grey, amount);
        }
    }

    // A parcel is charged by its weight or its volume, whichever is more, rounded up to half a kilogram.
    [Cudafy]
    public static void QuoteShipping(GThread thread, Parcel[] parcels, Tariff[] tariffs, float fuelSurcharge, Quote[] quotes)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= parcels.Length)
            return;

        Parcel parcel = parcels[i];
        Tariff tariff = tariffs[parcel.Zone];
        float volumetric = parcel.Length * parcel.Width * parcel.Height / 5000f;
        float billable = MathF.Ceiling(Math.Max(parcel.Weight, volumetric) * 2) / 2;

        float price = tariff.BasePrice + tariff.PerKilo * billable;
        if (parcel.Length + 2 * (parcel.Width + parcel.Height) > 300)
            price += tariff.OversizeFee;

        quotes[i] = new Quote { BillableWeight = billable, Price = price * (1 + fuelSurcharge) };
    }

    // The chance that each message is spam, by a logistic model of the words that it has.
    [Cudafy]
    public static void SpamScores(GThread thread, int[] firstWord, int[] words, float[] frequencies, float[] wordWeights,
        float intercept, float[] scores)
    {
        int message = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (message >= scores.Length)
            return;

        float logit = intercept;
        for (int k = firstWord[message]; k < firstWord[message + 1]; k++)
            logit += frequencies[k] * wordWeights[words[k]];
        scores[message] = 1f / (1f + MathF.Exp(-logit));
    }

    const float ChargeEfficiency = 0.92f;

    // The energy that a house must still buy in a year, for each choice of solar panels and battery.
    [Cudafy]
    public static void SizeBatteries(GThread thread, float[] panelKw, float[] batteryKwh, float[] sunshine, float[] demand,
        float[] boughtKwh)
    {
        int design = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (design >= boughtKwh.Length)
            return;

        float panels = panelKw[design], capacity = batteryKwh[design];
        float charge = 0, bought = 0;
        for (int hour = 0; hour < demand.Length; hour++)
        {
            float surplus = panels * sunshine[hour] - demand[hour];
            if (surplus > 0)
            {
                charge = Math.Min(capacity, charge + surplus * ChargeEfficiency);
            }
            else
            {
                float drawn = Math.Min(charge, -surplus);
                charge -= drawn;
                bought += -surplus - drawn;
            }
        }
        boughtKwh[design] = bought;
    }

    // Turns a ledger's amounts into cents of the home currency. It is launched with a fixed 128 blocks of 128 threads.
    [Cudafy]
    public static void ConvertLedger(GThread thread, long[] amounts, byte[] currencies, double[] rates, long[] homeCents)
    {
        int i = thread.threadIdx.x + thread.blockIdx.x * thread.blockDim.x;
        while (i < amounts.Length)
        {
            homeCents[i] = (long)Math.Round(amounts[i] * rates[currencies[i]]);
            i += thread.blockDim.x * thread.gridDim.x;
        }
    }

    const int Tile = 16;

    // How badly a 16 x 16 alignment mark fits at each place on a picture of a circuit board.
    [Cudafy]
    public static void MatchFiducial(GThread thread, float[,] board, float[,] mark, float[,] mismatch)
    {
        float[,] patch = thread.AllocateShared<float>("patch", 2 * Tile, 2 * Tile);
        float[,] pattern = thread.AllocateShared<float>("pattern", Tile, Tile);
        int tx = thread.threadIdx.x, ty = thread.threadIdx.y;
        int left = thread.blockIdx.x * Tile, top = thread.blockIdx.y * Tile;

        pattern[ty, tx] = mark[ty, tx];
        for (int r = ty; r < 2 * Tile; r += Tile)
        {
            for (int c = tx; c < 2 * Tile; c += Tile)
            {
                bool inside = top + r < board.GetLength(0) && left + c < board.GetLength(1);
                patch[r, c] = inside ? board[top + r, left + c] : 0;
            }
        }
        thread.SyncThreads();

        if (top + ty < mismatch.GetLength(0) && left + tx < mismatch.GetLength(1))
        {
            float sum = 0;
            for (int r = 0; r < Tile; r++)
                for (int c = 0; c < Tile; c++)
                    sum += Math.Abs(patch[ty + r, tx + c] - pattern[r, c]);
            mismatch[top + ty, left + tx] = sum;
        }
    }
}
