// Hand-written ceilings for planning.cs, for its full sizes only. A model that had not seen the optimiser wrote them.

extern "C" __global__ void __launch_bounds__(256, 2) predict_ratings(const float* IN userFactors, const float* IN filmFactors,
    const float* IN userBias, const float* IN filmBias, float average, float* IN ratings, int users, int films)
{
    constexpr int Factors = 64;
    tiled_product<float, 128, 128, 8, 8, 8, true, true>(blockIdx.y * 128, blockIdx.x * 128, Factors,
        [&](int user, int f) { return userFactors[min(user, users - 1) * Factors + f]; },
        [&](int film, int f) { return filmFactors[min(film, films - 1) * Factors + f]; },
        [](int) { return 0.0f; },
        [&](int user, int film, Pack<float, 4> sums) {
            if (user >= users || film >= films)
                return;
            auto biases = load<4>(filmBias + film);
            UNROLL for (int v = 0; v < 4; v++)
                sums.at[v] = fminf(fmaxf(average + userBias[user] + biases.at[v] + sums.at[v], 1.0f), 5.0f);
            store(ratings + user * films + film, sums);
        });
}

// The lengths of the steps that end at fixes `fix` to `fix + 3` of one trip. No step ends at the first fix.
INLINE Pack<float, 4> four_steps(const float* east, const float* north, int fix)
{
    auto x = load<4>(east + fix), y = load<4>(north + fix);
    float lastX = east[max(fix - 1, 0)], lastY = north[max(fix - 1, 0)];
    Pack<float, 4> steps;
    UNROLL for (int v = 0; v < 4; v++)
    {
        float dx = x.at[v] - lastX, dy = y.at[v] - lastY;
        steps.at[v] = sqrtf(dx * dx + dy * dy);
        lastX = x.at[v], lastY = y.at[v];
    }
    return steps;
}

KERNEL trip_warps(const float* IN east, const float* IN north, float* IN kilometres, int trips, int fixes)
{
    int trip = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (trip >= trips)
        return;
    float metres = 0;
    for (int fix = 4 * lane; fix < fixes; fix += 128)
    {
        auto steps = four_steps(east + trip * fixes, north + trip * fixes, fix);
        UNROLL for (int v = 0; v < 4; v++) metres += steps.at[v];
    }
    metres = lane_sum(metres);
    if (lane == 0)
        kilometres[trip] = metres / 1000;
}

KERNEL trip_staged(const float* IN east, const float* IN north, float* IN kilometres, int trips, int fixes)
{
    __shared__ __align__(16) float steps[2][16][132];
    int t = threadIdx.x, first = blockIdx.x * 16;
    float metres = 0;
    for (int start = 0, side = 0; start < fixes; start += 128, side ^= 1)
    {
        if (start + t % 32 * 4 < fixes)
            UNROLL for (int i = 0; i < 2; i++)
            {
                int row = t / 32 + 8 * i, offset = min(first + row, trips - 1) * fixes;
                store(&steps[side][row][t % 32 * 4], four_steps(east + offset, north + offset, start + t % 32 * 4));
            }
        __syncthreads();
        if (t < 16)
            _Pragma("unroll 8") for (int k = 0; k < min(128, fixes - start); k += 4)
            {
                auto four = load<4>(&steps[side][t][k]);
                UNROLL for (int v = 0; v < 4; v++) metres += four.at[v];
            }
    }
    if (t < 16 && first + t < trips)
        kilometres[first + t] = metres / 1000;
}

KERNEL growing_season(const float* IN lows, const float* IN highs, int days, int fields, float baseTemp,
    float* IN degreeDays, int* IN frostNights)
{
    int plot = 2 * (blockIdx.x * 128 + threadIdx.x);
    if (plot >= fields)
        return;
    Pack<float, 2> warmth = {};
    Pack<int, 2> frosts = {};
    _Pragma("unroll 8") for (int day = 0; day < days; day++)
    {
        auto low = load<2>(lows + day * fields + plot), high = load<2>(highs + day * fields + plot);
        UNROLL for (int v = 0; v < 2; v++)
        {
            warmth.at[v] += fmaxf((low.at[v] + high.at[v]) / 2 - baseTemp, 0.0f);
            frosts.at[v] += low.at[v] < 0;
        }
    }
    store(degreeDays + plot, warmth);
    store(frostNights + plot, frosts);
}

KERNEL pixel_shuffle(const float* IN planes, float* IN picture, int, int height)
{
    constexpr unsigned Colours = 3, Scale = 3, Width = 1600;
    unsigned first = 4 * (blockIdx.x * 256 + threadIdx.x), line = first / (Scale * Width), x = first % (Scale * Width);
    if (line >= Colours * Scale * height)
        return;
    unsigned colour = (line >= Scale * height) + (line >= 2 * Scale * height), y = line - colour * Scale * height;
    const float* from = planes + ((colour * Scale + y % Scale) * Scale * height + y / Scale) * Width;
    Pack<float, 4> four;
    UNROLL for (int v = 0; v < 4; v++) four.at[v] = from[(x + v) % Scale * height * Width + (x + v) / Scale];
    store(picture + first, four);
}

KERNEL despeckle(const float* IN radar, float* IN clean, int width, int height, float noise)
{
    __shared__ __align__(16) float tile[36][136];
    int t = threadIdx.x, left = blockIdx.x * 128, top = blockIdx.y * 32;
    UNROLL for (int i = 0; i < 5; i++)
    {
        int e = t + 256 * i, x = left - 4 + e % 34 * 4;
        auto got = load<4>(radar + min(max(top - 2 + e / 34, 0), height - 1) * width + min(max(x, 0), width - 4));
        Pack<float, 4> four;
        UNROLL for (int v = 0; v < 4; v++) four.at[v] = x < 0 ? got.at[0] : x >= width ? got.at[3] : got.at[v];
        if (e < 36 * 34)
            store(&tile[e / 34][e % 34 * 4], four);
    }
    __syncthreads();
    int x = t % 32 * 4, y = t / 32 * 4;
    float sum[4][4] = {}, squares[4][4] = {};
    UNROLL for (int line = 0; line < 8; line++)
    {
        Pack<float, 4> near[3];
        UNROLL for (int i = 0; i < 3; i++) near[i] = load<4>(&tile[y + line][x + 4 * i]);
        UNROLL for (int j = 0; j < 4; j++)
            if (line >= j && line - j < 5)
                UNROLL for (int tap = 0; tap < 5; tap++)
                    UNROLL for (int i = 0; i < 4; i++)
                    {
                        float value = near[(2 + i + tap) / 4].at[(2 + i + tap) % 4];
                        sum[j][i] += value;
                        squares[j][i] += value * value;
                    }
    }
    UNROLL for (int j = 0; j < 4; j++)
    {
        auto four = load<4>(&tile[y + j + 2][x + 4]);
        UNROLL for (int i = 0; i < 4; i++)
        {
            float mean = sum[j][i] / 25, variance = fmaxf(squares[j][i] / 25 - mean * mean, 0.0f);
            four.at[i] = mean + variance / (variance + noise) * (four.at[i] - mean);
        }
        if (left + x < width && top + y + j < height)
            store(clean + (top + y + j) * width + left + x, four);
    }
}

// A thread has one pooling window of eight filters. The channels pass through shared memory eight at a time.
KERNEL conv_and_pool(const float* IN input, const float* IN weights, const float* IN bias, float* IN output, int, int, int)
{
    constexpr int Channels = 16, Filters = 32, Size = 20, Batch = 8;
    __shared__ __align__(16) float image[Batch * Size * Size], taps[Batch * 25][Filters];
    int t = threadIdx.x, col = t % 8, row = t / 8 % 8, filter = t / 64 * 8;
    float sum[8][4];
    UNROLL for (int f = 0; f < 8; f++)
        UNROLL for (int p = 0; p < 4; p++) sum[f][p] = bias[filter + f];
    _Pragma("unroll 1") for (int c0 = 0; c0 < Channels; c0 += Batch)
    {
        for (int i = 4 * t; i < Batch * Size * Size; i += 1024)
            store(image + i, load<4>(input + (blockIdx.x * Channels + c0) * Size * Size + i));
        for (int k = t / 32 * 4; k < Batch * 25; k += 32)
        {
            auto four = load<4>(weights + (t % 32 * Channels + c0) * 25 + k);
            UNROLL for (int v = 0; v < 4; v++) taps[k + v][t % 32] = four.at[v];
        }
        __syncthreads();
        _Pragma("unroll 1") for (int c = 0; c < Batch; c++)
        {
            Pack<float, 2> near[6][3];
            UNROLL for (int y = 0; y < 6; y++)
                UNROLL for (int x = 0; x < 3; x++) near[y][x] = load<2>(image + (c * Size + 2 * row + y) * Size + 2 * (col + x));
            UNROLL for (int tap = 0; tap < 25; tap++)
            {
                Pack<float, 4> w[2] = {load<4>(&taps[c * 25 + tap][filter]), load<4>(&taps[c * 25 + tap][filter + 4])};
                UNROLL for (int f = 0; f < 8; f++)
                    UNROLL for (int p = 0; p < 4; p++)
                        sum[f][p] += near[tap / 5 + p / 2][(tap % 5 + p % 2) / 2].at[(tap % 5 + p % 2) % 2] * w[f / 4].at[f % 4];
            }
        }
        __syncthreads();
    }
    UNROLL for (int f = 0; f < 8; f++)
        output[(blockIdx.x * Filters + filter + f) * 64 + t % 64] =
            fmaxf(fmaxf(fmaxf(sum[f][0], sum[f][1]), fmaxf(sum[f][2], sum[f][3])), 0.0f);
}

// For blocks of 128 threads. The last batch is filled up with copies of the last segment.
template <int Houses, bool Divides>
INLINE void shore(const float* houseX, const float* houseY, const float* shoreX, const float* shoreY, float* distances, int houses, int points)
{
    __shared__ Pack<float, 4> segments[128];
    __shared__ __align__(16) float scales[128];
    int t = threadIdx.x, first = blockIdx.x * 128 * Houses + t;
    float x[Houses], y[Houses], nearest[Houses];
    UNROLL for (int h = 0; h < Houses; h++)
    {
        int house = min(first + 128 * h, houses - 1);
        x[h] = houseX[house], y[h] = houseY[house], nearest[h] = 3.4e38f;
    }
    for (int start = 0; start < points - 1; start += 128)
    {
        int i = min(start + t, points - 2);
        float spanX = shoreX[i + 1] - shoreX[i], spanY = shoreY[i + 1] - shoreY[i], squared = spanX * spanX + spanY * spanY;
        segments[t] = {shoreX[i], shoreY[i], spanX, spanY};
        scales[t] = Divides ? squared : 1 / squared;
        __syncthreads();
        for (int k0 = 0; k0 < min(128, points - 1 - start); k0 += 8)
            UNROLL for (int k = k0; k < k0 + 8; k++)
            {
                auto segment = segments[k];
                UNROLL for (int h = 0; h < Houses; h++)
                {
                    float fromX = x[h] - segment.at[0], fromY = y[h] - segment.at[1], dx = segment.at[2], dy = segment.at[3];
                    float dot = fromX * dx + fromY * dy, along = __saturatef(Divides ? dot / scales[k] : dot * scales[k]);
                    float offX = fromX - along * dx, offY = fromY - along * dy;
                    nearest[h] = fminf(nearest[h], offX * offX + offY * offY);
                }
            }
        __syncthreads();
    }
    UNROLL for (int h = 0; h < Houses; h++)
        if (first + 128 * h < houses)
            distances[first + 128 * h] = sqrtf(nearest[h]);
}

KERNEL shore_dividing(const float* IN houseX, const float* IN houseY, const float* IN shoreX, const float* IN shoreY,
    float* IN distances, int houses, int points)
{
    shore<2, true>(houseX, houseY, shoreX, shoreY, distances, houses, points);
}

KERNEL shore_multiplying(const float* IN houseX, const float* IN houseY, const float* IN shoreX, const float* IN shoreY,
    float* IN distances, int houses, int points)
{
    shore<4, false>(houseX, houseY, shoreX, shoreY, distances, houses, points);
}

constexpr int Securities = 500;

KERNEL portfolio_warps(const int* IN shares, const double* IN prices, double* IN weights, int accounts)
{
    int account = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (account >= accounts)
        return;
    Pack<double, 2> values[8] = {};
    double total = 0;
    UNROLL for (int i = 0; i < 8; i++)
        if (int s = 64 * i + 2 * lane; s < Securities)
        {
            auto held = load<2>(shares + account * Securities + s);
            auto price = load<2>(prices + s);
            UNROLL for (int v = 0; v < 2; v++) total += values[i].at[v] = held.at[v] * price.at[v];
        }
    total = lane_sum(total);
    double scale = total > 0 ? 1 / total : 0;
    UNROLL for (int i = 0; i < 8; i++)
        if (int s = 64 * i + 2 * lane; s < Securities)
            store(weights + account * Securities + s, Pack<double, 2>{values[i].at[0] * scale, values[i].at[1] * scale});
}

// The number of accounts is a multiple of 16.
KERNEL portfolio_held(const int* IN shares, const double* IN prices, double* IN weights, int)
{
    __shared__ __align__(16) int held[16 * Securities];
    __shared__ __align__(16) double price[Securities], totals[16];
    int t = threadIdx.x, first = blockIdx.x * 16 * Securities;
    UNROLL for (int i = 0; i < 8; i++)
        if (int e = 4 * t + 1024 * i; e < 16 * Securities)
            store(held + e, load<4>(shares + first + e));
    if (2 * t < Securities)
        store(price + 2 * t, load<2>(prices + 2 * t));
    __syncthreads();
    if (t < 16)
    {
        double total = 0;
        _Pragma("unroll 5") for (int s = 0; s < Securities; s += 4)
        {
            auto four = load<4>(held + t * Securities + s);
            UNROLL for (int v = 0; v < 4; v++) total += four.at[v] * price[s + v];
        }
        totals[t] = total;
    }
    __syncthreads();
    if (2 * t < Securities)
        _Pragma("unroll 4") for (int row = 0; row < 16; row++)
        {
            auto two = load<2>(held + row * Securities + 2 * t);
            Pack<double, 2> results;
            UNROLL for (int v = 0; v < 2; v++) results.at[v] = totals[row] > 0 ? two.at[v] * price[2 * t + v] / totals[row] : 0;
            store(weights + first + row * Securities + 2 * t, results);
        }
}

// A block of 512 threads counts two angles for its part of the edges, whose number is a multiple of 8.
KERNEL hough_votes(const short* IN edgeX, const short* IN edgeY, const int* IN cosines, const int* IN sines, int* IN votes, int, int edges)
{
    constexpr int Reach = 2203, Bins = 2 * Reach + 1;
    __shared__ int table[2 * Bins];
    int t = threadIdx.x, angle = 2 * blockIdx.x;
    for (int i = t; i < 2 * Bins; i += 512)
        table[i] = 0;
    auto cosine = load<2>(cosines + angle), sine = load<2>(sines + angle);
    __syncthreads();
    for (int edge = 8 * (blockIdx.y * 512 + t); edge < edges; edge += 8 * 512 * gridDim.y)
    {
        auto x = load<8>(edgeX + edge), y = load<8>(edgeY + edge);
        UNROLL for (int v = 0; v < 8; v++)
            UNROLL for (int a = 0; a < 2; a++)
                atomicAdd(&table[a * Bins + Reach + ((x.at[v] * cosine.at[a] + y.at[v] * sine.at[a]) >> 12)], 1);
    }
    __syncthreads();
    for (int i = t; i < 2 * Bins; i += 512)
        if (table[i])
            atomicAdd(votes + angle * Bins + i, table[i]);
}

// A lane has four neighbouring pixels in each half of a block's 256. The number of pixels is a multiple of 4.
KERNEL meter_exposure(const float* IN rgb, int pixels, float* IN blockSums)
{
    int block = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (block * 256 >= pixels)
        return;
    Pack<float, 4> got[2][3];
    UNROLL for (int side = 0; side < 2; side++)
        UNROLL for (int i = 0; i < 3; i++) got[side][i] = load<4>(rgb + 3 * min(block * 256 + side * 128 + 4 * lane, pixels - 4) + 4 * i);
    float sums[4] = {};
    UNROLL for (int side = 0; side < 2; side++)
        UNROLL for (int v = 0; v < 4; v++)
        {
            auto channel = [&](int c) { return got[side][(3 * v + c) / 4].at[(3 * v + c) % 4]; };
            float logged = logf(0.2126f * channel(0) + 0.7152f * channel(1) + 0.0722f * channel(2) + 0.0001f);
            sums[v] += block * 256 + side * 128 + 4 * lane < pixels ? logged : 0;
        }
    UNROLL for (int v = 0; v < 4; v++) sums[v] = lane_sum(sums[v]);
    if (lane == 0)
        blockSums[block] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// The lines have no padding at the full size, so the bitmap is one run of pixels.
KERNEL saturate_bitmap(unsigned* bitmap, int width, int height, int, int amount)
{
    int group = blockIdx.x * 256 + threadIdx.x;
    if (group >= width * height / 16)
        return;
    Pack<unsigned, 4> got[3], made[3] = {};
    UNROLL for (int i = 0; i < 3; i++) got[i] = load<4>(bitmap + 12 * group + 4 * i);
    auto byte = [&](int b) { return int(got[b / 16].at[b / 4 % 4] >> b % 4 * 8 & 255); };
    UNROLL for (int first = 0; first < 48; first += 3)
    {
        int grey = (77 * byte(first + 2) + 150 * byte(first + 1) + 29 * byte(first)) >> 8;
        UNROLL for (int b = first; b < first + 3; b++)
            made[b / 16].at[b / 4 % 4] |= unsigned(min(max(grey + (byte(b) - grey) * amount / 256, 0), 255)) << b % 4 * 8;
    }
    UNROLL for (int i = 0; i < 3; i++) store(bitmap + 12 * group + 4 * i, made[i]);
}

// A block has 1024 parcels of five words each. Their number is a multiple of 4.
KERNEL quote_shipping(const float* IN parcels, const float* IN tariffs, float fuelSurcharge, float* IN quotes, int count)
{
    __shared__ __align__(16) float staged[5 * 1024];
    int t = threadIdx.x, first = blockIdx.x * 1024;
    UNROLL for (int i = 0; i < 5; i++)
        store(staged + 4 * t + 1024 * i, load<4>(parcels + min(5 * first + 4 * t + 1024 * i, 5 * count - 4)));
    __syncthreads();
    UNROLL for (int i = 0; i < 4; i++)
        if (int place = t + 256 * i; first + place < count)
        {
            const float *parcel = staged + 5 * place, *tariff = tariffs + 3 * __float_as_int(parcel[4]);
            float billable = ceilf(fmaxf(parcel[3], parcel[0] * parcel[1] * parcel[2] / 5000) * 2) / 2;
            float price = tariff[0] + tariff[1] * billable;
            if (parcel[0] + 2 * (parcel[1] + parcel[2]) > 300)
                price += tariff[2];
            store(quotes + 2 * (first + place), Pack<float, 2>{billable, price * (1 + fuelSurcharge)});
        }
}

KERNEL spam_lanes(const int* IN firstWord, const int* IN words, const float* IN frequencies, const float* IN wordWeights,
    float intercept, float* IN scores, int messages)
{
    int message = blockIdx.x * 16 + threadIdx.x / 16, lane = threadIdx.x % 16;
    int begin = firstWord[min(message, messages)], end = firstWord[min(message + 1, messages)];
    float logit = 0;
    for (int k0 = begin + lane; k0 < end; k0 += 64)
    {
        float products[4];
        UNROLL for (int i = 0; i < 4; i++)
            products[i] = k0 + 16 * i < end ? frequencies[k0 + 16 * i] * wordWeights[words[k0 + 16 * i]] : 0;
        logit += (products[0] + products[1]) + (products[2] + products[3]);
    }
    logit = intercept + lane_sum<16>(logit);
    if (lane == 0 && message < messages)
        scores[message] = 1 / (1 + expf(-logit));
}

KERNEL spam_staged(const int* IN firstWord, const int* IN words, const float* IN frequencies, const float* IN wordWeights,
    float intercept, float* IN scores, int messages)
{
    int message = blockIdx.x * 128 + threadIdx.x;
    float logit = intercept;
    staged_segments<Pack<float, 2>, 2048>(firstWord, messages,
        [&](int k) { return Pack<float, 2>{frequencies[k], wordWeights[words[k]]}; },
        [&](Pack<float, 2> pair) { logit += pair.at[0] * pair.at[1]; });
    if (threadIdx.x < 128 && message < messages)
        scores[message] = 1 / (1 + expf(-logit));
}

// For blocks of 128 threads. The number of designs is even, and that of hours is a multiple of 4.
template <bool Branches>
INLINE void batteries(const float* panelKw, const float* batteryKwh, const float* sunshine, const float* demand, float* boughtKwh, int designs, int hours)
{
    int design = 2 * (blockIdx.x * 128 + threadIdx.x);
    if (design >= designs)
        return;
    Pack<float, 2> panels = load<2>(panelKw + design), capacity = load<2>(batteryKwh + design), charge = {}, bought = {};
    _Pragma("unroll 4") for (int hour = 0; hour < hours; hour += 4)
    {
        auto sun = load<4>(sunshine + hour), used = load<4>(demand + hour);
        UNROLL for (int h = 0; h < 4; h++)
            UNROLL for (int v = 0; v < 2; v++)
            {
                float surplus = panels.at[v] * sun.at[h] - used.at[h];
                if (Branches && surplus > 0)
                    charge.at[v] = fminf(capacity.at[v], charge.at[v] + surplus * 0.92f);
                else
                {
                    // What is drawn from the battery cancels, so one sum gives both the new charge and the shortfall.
                    float level = charge.at[v] + surplus * (!Branches && surplus > 0 ? 0.92f : 1.0f);
                    bought.at[v] -= fminf(level, 0.0f);
                    charge.at[v] = Branches ? fmaxf(level, 0.0f) : fminf(capacity.at[v], fmaxf(level, 0.0f));
                }
            }
    }
    store(boughtKwh + design, bought);
}

KERNEL batteries_branching(const float* IN panelKw, const float* IN batteryKwh, const float* IN sunshine, const float* IN demand,
    float* IN boughtKwh, int designs, int hours)
{
    batteries<true>(panelKw, batteryKwh, sunshine, demand, boughtKwh, designs, hours);
}

KERNEL batteries_branchless(const float* IN panelKw, const float* IN batteryKwh, const float* IN sunshine, const float* IN demand,
    float* IN boughtKwh, int designs, int hours)
{
    batteries<false>(panelKw, batteryKwh, sunshine, demand, boughtKwh, designs, hours);
}

KERNEL convert_ledger(const long long* IN amounts, const unsigned char* IN currencies, const double* IN rates, long long* IN homeCents, int count)
{
    int first = 2 * (blockIdx.x * 256 + threadIdx.x);
    if (first >= count)
        return;
    auto two = load<2>(amounts + first);
    auto currency = load<2>(currencies + first);
    UNROLL for (int v = 0; v < 2; v++) two.at[v] = __double2ll_rn(two.at[v] * rates[currency.at[v]]);
    store(homeCents + first, two);
}

// A tile of 128 x 32 places. A thread has 4 x 4 of them, and reads each line of the patch once.
KERNEL match_fiducial(const float* IN board, const float* IN mark, float* IN mismatch, int height, int width)
{
    __shared__ __align__(16) float patch[47][144], pattern[16][16];
    int t = threadIdx.x, left = blockIdx.x * 128, top = blockIdx.y * 32;
    pattern[t / 16][t % 16] = mark[t];
    UNROLL for (int i = 0; i < 7; i++)
        if (int e = t + 256 * i; e < 47 * 36)
            store(&patch[e / 36][e % 36 * 4], load<4>(board + min(top + e / 36, height - 1) * width + min(left + e % 36 * 4, width - 4)));
    __syncthreads();
    int x = t % 32 * 4, y = t / 32 * 4;
    float sum[4][4] = {};
    _Pragma("unroll 1") for (int line = 0; line < 19; line++)
    {
        Pack<float, 4> near[5];
        UNROLL for (int i = 0; i < 5; i++) near[i] = load<4>(&patch[y + line][x + 4 * i]);
        UNROLL for (int j = 0; j < 4; j++)
            if (line >= j && line - j < 16)
                UNROLL for (int c0 = 0; c0 < 16; c0 += 4)
                {
                    auto wanted = load<4>(&pattern[line - j][c0]);
                    UNROLL for (int c = c0; c < c0 + 4; c++)
                        UNROLL for (int i = 0; i < 4; i++) sum[j][i] += fabsf(near[(c + i) / 4].at[(c + i) % 4] - wanted.at[c % 4]);
                }
    }
    UNROLL for (int j = 0; j < 4; j++)
        UNROLL for (int i = 0; i < 4; i++)
            if (top + y + j < height - 15 && left + x + i < width - 15)
                mismatch[(top + y + j) * (width - 15) + left + x + i] = sum[j][i];
}
