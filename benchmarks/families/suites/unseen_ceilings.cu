// Hand-written ceilings for unseen.cs, for the full sizes only. A model that had not seen the optimiser wrote them.

KERNEL __launch_bounds__(256, 2) weight_gradient(const float* IN activations, const float* IN deltas, const float* IN weights,
    float* IN gradient, int batch, int inputs, int outputs, float decay)
{
    tiled_product<float, 128, 128, 8, 8, 8, false, false>(blockIdx.y * 128, blockIdx.x * 128, batch,
        [&](int o, int b) { return deltas[b * outputs + min(o, outputs - 1)]; },
        [&](int i, int b) { return activations[b * inputs + i]; },
        [](int) { return 0.0f; },
        [&](int o, int i, Pack<float, 4> sums) {
            if (o >= outputs)
                return;
            auto old = load<4>(weights + o * inputs + i);
            UNROLL for (int v = 0; v < 4; v++) sums.at[v] = sums.at[v] / batch + decay * old.at[v];
            store(gradient + o * inputs + i, sums);
        });
}

// A frame has at most 2048 samples. They are read two to a word.
KERNEL voice_frames(const short* IN pcm, int length, float* IN rms, int* IN crossings, int frames)
{
    int frame = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (frame >= frames)
        return;
    const unsigned* words = (const unsigned*)(pcm + frame * length);
    Pack<unsigned, 4> got[8] = {};
    UNROLL for (int i = 0; i < 8; i++)
        if ((i * 32 + lane) * 8 < length)
            got[i] = load<4>(words + (i * 32 + lane) * 4);
    unsigned long long energy = 0;
    int count = 0;
    unsigned carried = got[0].at[0] << 16;
    UNROLL for (int i = 0; i < 8; i++)
    {
        unsigned neighbour = __shfl_sync(~0u, got[i].at[3], (lane + 31) % 32), before = lane ? neighbour : carried, changes = 0;
        carried = neighbour;
        UNROLL for (int v = 0; v < 4; v++)
        {
            unsigned word = got[i].at[v];
            int low = (short)word, high = (int)word >> 16;
            energy += (unsigned)(low * low) + (unsigned)(high * high);
            changes |= ((word ^ (word << 16 | before >> 16)) & 0x80008000u) >> v;
            before = word;
        }
        if ((i * 32 + lane) * 8 < length)
            count += __popc(changes);
    }
    energy = lane_sum(energy);
    count = lane_sum(count);
    if (lane == 0)
    {
        rms[frame] = (float)sqrt((double)energy / length) / 32768.0f;
        crossings[frame] = count;
    }
}

INLINE void add_answer(double answer, double weight, double& total, double& totalWeight)
{
    if (answer == answer)
    {
        total += weight * answer;
        totalWeight += weight;
    }
}

KERNEL __launch_bounds__(256, 4) survey_split(const double* IN answers, const double* IN weights, double* IN means, int people, int questions)
{
    __shared__ double parts[2][32][16];
    int t = threadIdx.x, column = t % 8 * 2, slice = t / 8;
    const double* from = answers + blockIdx.x * 16 + column;
    double total[2] = {}, totalWeight[2] = {};
    for (int first = slice; first < people; first += 32 * 6)
    {
        Pack<double, 2> got[6];
        double weight[6];
        UNROLL for (int i = 0; i < 6; i++)
        {
            int person = first + 32 * i;
            got[i] = load<2>(from + min(person, people - 1) * questions);
            weight[i] = person < people ? weights[person] : 0.0;
        }
        UNROLL for (int i = 0; i < 6; i++)
            UNROLL for (int v = 0; v < 2; v++) add_answer(got[i].at[v], weight[i], total[v], totalWeight[v]);
    }
    UNROLL for (int v = 0; v < 2; v++)
    {
        parts[0][slice][column + v] = total[v];
        parts[1][slice][column + v] = totalWeight[v];
    }
    __syncthreads();
    if (t < 16)
    {
        double sum = 0, weight = 0;
        for (int i = 0; i < 32; i++)
        {
            sum += parts[0][i][t];
            weight += parts[1][i][t];
        }
        means[blockIdx.x * 16 + t] = weight > 0 ? sum / weight : 0.0;
    }
}

// Half a warp adds up the answers and the other half the weights. A skipped answer adds zero to both.
KERNEL __launch_bounds__(256, 4) survey_staged(const double* IN answers, const double* IN weights, double* IN means, int people, int questions)
{
    __shared__ __align__(16) double tile[128][32], part[128];
    int t = threadIdx.x, column = t % 8 * 2;
    const double* from = answers + blockIdx.x * 16 + column;
    Pack<double, 2> next[4];
    double nextWeight, sum = 0;
    auto fetch = [&](int first) {
        UNROLL for (int i = 0; i < 4; i++) next[i] = load<2>(from + min(first + t / 8 + 32 * i, people - 1) * questions);
        nextWeight = first + t % 128 < people ? weights[first + t % 128] : 0.0;
    };
    fetch(0);
    for (int first = 0; first < people; first += 128)
    {
        UNROLL for (int i = 0; i < 4; i++)
        {
            Pack<double, 2> value, given;
            UNROLL for (int v = 0; v < 2; v++)
            {
                bool answered = next[i].at[v] == next[i].at[v];
                value.at[v] = answered ? next[i].at[v] : 0.0;
                given.at[v] = answered ? 1.0 : 0.0;
            }
            store(&tile[t / 8 + 32 * i][column], value);
            store(&tile[t / 8 + 32 * i][16 + column], given);
        }
        if (t < 128)
            part[t] = nextWeight;
        __syncthreads();
        fetch(first + 128);
        if (t < 32)
            _Pragma("unroll 32") for (int k = 0; k < 128; k++) sum += part[k] * tile[k][t];
        __syncthreads();
    }
    if (t < 32)
    {
        double weight = __shfl_xor_sync(~0u, sum, 16);
        if (t < 16)
            means[blockIdx.x * 16 + t] = weight > 0 ? sum / weight : 0.0;
    }
}

// A transpose whose rows are the pairs of a store and a week, in the order of the result.
KERNEL pivot_sales(const float* IN byWeek, float* IN byProduct, int weeks, int stores, int products)
{
    __shared__ float tile[64][65];
    int across = threadIdx.x % 16 * 4, down = threadIdx.x / 16, product0 = blockIdx.x * 64, pair0 = blockIdx.y * 64;
    int pairs = stores * weeks;
    UNROLL for (int i = 0; i < 64; i += 16)
    {
        unsigned pair = min(pair0 + down + i, pairs - 1);
        auto got = load<4>(byWeek + (pair % weeks * stores + pair / weeks) * products + product0 + across);
        UNROLL for (int v = 0; v < 4; v++) tile[down + i][across + v] = got.at[v];
    }
    __syncthreads();
    UNROLL for (int i = 0; i < 64; i += 16)
    {
        Pack<float, 4> turned;
        UNROLL for (int v = 0; v < 4; v++) turned.at[v] = tile[across + v][down + i];
        if (pair0 + across < pairs)
            store(byProduct + (product0 + down + i) * pairs + pair0 + across, turned);
    }
}

KERNEL drift_plume(const float* IN conc, const float* IN windX, const float* IN windY, float* IN next, int nx, int ny,
    float dtOverDx, float diffusion)
{
    int x = blockIdx.x * 128 + threadIdx.x % 32 * 4, y = blockIdx.y * 16 + threadIdx.x / 32 * 2;
    if (x >= nx || y >= ny)
        return;
    Pack<float, 4> lines[4], us[2], vs[2];
    float left[2], right[2];
    UNROLL for (int j = 0; j < 4; j++) lines[j] = load<4>(conc + min(max(y + j - 1, 0), ny - 1) * nx + x);
    UNROLL for (int j = 0; j < 2; j++)
    {
        us[j] = load<4>(windX + (y + j) * nx + x);
        vs[j] = load<4>(windY + (y + j) * nx + x);
        left[j] = conc[(y + j) * nx + max(x - 1, 0)];
        right[j] = conc[(y + j) * nx + min(x + 4, nx - 1)];
    }
    UNROLL for (int j = 0; j < 2; j++)
    {
        Pack<float, 4> result;
        UNROLL for (int i = 0; i < 4; i++)
        {
            float c = lines[j + 1].at[i], south = lines[j].at[i], north = lines[j + 2].at[i], u = us[j].at[i], v = vs[j].at[i];
            float west = i > 0 ? lines[j + 1].at[(i + 3) % 4] : left[j], east = i < 3 ? lines[j + 1].at[(i + 1) % 4] : right[j];
            float alongX = u > 0 ? c - west : east - c, alongY = v > 0 ? c - south : north - c;
            float moved = c - dtOverDx * (u * alongX + v * alongY) + diffusion * (west + east + south + north - 4.0f * c);
            result.at[i] = x + i == 0 || y + j == 0 || x + i == nx - 1 || y + j == ny - 1 ? 0.0f : moved;
        }
        store(next + (y + j) * nx + x, result);
    }
}

// For 64 channels and three taps.
KERNEL __launch_bounds__(256, 2) causal_block(const float* IN input, const float* IN filters, const float* IN bias, int dilation,
    float* IN output, int steps)
{
    const float* from = input + blockIdx.y * 64 * steps;
    float* to = output + blockIdx.y * 64 * steps;
    __builtin_assume(threadIdx.x < 256);
    tiled_product<float, 64, 256, 8, 8, 8, true, false>(0, blockIdx.x * 256, 192,
        [&](int channel, int k) { return filters[channel * 192 + k]; },
        [&](int t, unsigned k) {
            int source = min(t, steps - 1) - (2 - (int)(k % 3)) * dilation;
            return source >= 0 ? from[(int)(k / 3) * steps + source] : 0.0f;
        },
        [&](int channel) { return bias[channel]; },
        [&](int channel, int t, Pack<float, 4> sums) {
            if (t >= steps)
                return;
            auto own = load<4>(from + channel * steps + t);
            UNROLL for (int v = 0; v < 4; v++) sums.at[v] = own.at[v] + fmaxf(sums.at[v], 0.0f);
            store(to + channel * steps + t, sums);
        });
}

INLINE float rough_reciprocal(float x)
{
    float r;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return r;
}

// One step of Newton's method is what a division does too, after a test for extreme exponents that these distances never have.
template <bool Refined> INLINE void weigh_soundings(const float* pointX, const float* pointY, const float* xs, const float* ys,
    const float* depths, float smoothing, float* depth, int points, int count)
{
    __shared__ Pack<float, 4> tile[1024];
    int t = threadIdx.x, first = blockIdx.x * 256 + t;
    float x[2], y[2], numerator[2] = {}, denominator[2] = {};
    UNROLL for (int j = 0; j < 2; j++)
    {
        x[j] = pointX[min(first + 128 * j, points - 1)];
        y[j] = pointY[min(first + 128 * j, points - 1)];
    }
    for (int base = 0; base < count; base += 1024)
    {
        UNROLL for (int i = 0; i < 8; i++)
        {
            int s = min(base + t + 128 * i, count - 1);
            tile[t + 128 * i] = Pack<float, 4>{xs[s], ys[s], depths[s], 0.0f};
        }
        __syncthreads();
        _Pragma("unroll 16") for (int s = 0; s < min(1024, count - base); s++)
        {
            auto sounding = tile[s];
            UNROLL for (int j = 0; j < 2; j++)
            {
                float dx = sounding.at[0] - x[j], dy = sounding.at[1] - y[j];
                float squared = dx * dx + dy * dy + smoothing, w = rough_reciprocal(squared);
                if (Refined)
                    w = fmaf(w, fmaf(-squared, w, 1.0f), w);
                numerator[j] += w * sounding.at[2];
                denominator[j] += w;
            }
        }
        __syncthreads();
    }
    UNROLL for (int j = 0; j < 2; j++)
        if (first + 128 * j < points)
            depth[first + 128 * j] = numerator[j] / denominator[j];
}

KERNEL soundings(const float* IN pointX, const float* IN pointY, const float* IN xs, const float* IN ys, const float* IN depths,
    float smoothing, float* IN depth, int points, int count)
{
    weigh_soundings<true>(pointX, pointY, xs, ys, depths, smoothing, depth, points, count);
}

KERNEL soundings_rough(const float* IN pointX, const float* IN pointY, const float* IN xs, const float* IN ys, const float* IN depths,
    float smoothing, float* IN depth, int points, int count)
{
    weigh_soundings<false>(pointX, pointY, xs, ys, depths, smoothing, depth, points, count);
}

constexpr int Bands = 1200;

KERNEL scatter_warps(float* spectra, int, int)
{
    int lane = threadIdx.x % 32;
    float* row = spectra + (blockIdx.x * 8 + threadIdx.x / 32) * Bands + lane * 4;
    Pack<float, 4> held[10] = {};
    float sum = 0, squares = 0;
    UNROLL for (int i = 0; i < 10; i++)
        if (i * 128 + lane * 4 < Bands)
            held[i] = load<4>(row + i * 128);
    UNROLL for (int i = 0; i < 40; i++) sum += held[i / 4].at[i % 4];
    float mean = lane_sum(sum) / Bands;
    UNROLL for (int i = 0; i < 40; i++)
    {
        float diff = held[i / 4].at[i % 4] -= mean;
        if (i / 4 * 128 + lane * 4 < Bands)
            squares += diff * diff;
    }
    float scale = 1.0f / sqrtf(lane_sum(squares) / Bands);
    UNROLL for (int i = 0; i < 40; i++) held[i / 4].at[i % 4] *= scale;
    UNROLL for (int i = 0; i < 10; i++)
        if (i * 128 + lane * 4 < Bands)
            store(row + i * 128, held[i]);
}

KERNEL __launch_bounds__(256, 5) scatter_staged(float* spectra, int, int)
{
    __shared__ __align__(16) float rows[8][Bands + 4], means[8], deviations[8];
    int t = threadIdx.x, own = t / 32, b0 = t % 32 * 4;
    float* row = spectra + (blockIdx.x * 8 + own) * Bands;
    UNROLL for (int i = 0; i < 10; i++)
        if (b0 + i * 128 < Bands)
            store(&rows[own][b0 + i * 128], load<4>(row + b0 + i * 128));
    __syncthreads();
    if (t < 8)
    {
        float mean = 0, squares = 0;
        _Pragma("unroll 20") for (int b = 0; b < Bands; b += 4)
        {
            auto got = load<4>(&rows[t][b]);
            UNROLL for (int v = 0; v < 4; v++) mean += got.at[v];
        }
        mean /= Bands;
        _Pragma("unroll 20") for (int b = 0; b < Bands; b += 4)
        {
            auto got = load<4>(&rows[t][b]);
            UNROLL for (int v = 0; v < 4; v++) squares += (got.at[v] - mean) * (got.at[v] - mean);
        }
        means[t] = mean;
        deviations[t] = sqrtf(squares / Bands);
    }
    __syncthreads();
    float mean = means[own], deviation = deviations[own];
    UNROLL for (int i = 0; i < 10; i++)
        if (b0 + i * 128 < Bands)
        {
            auto got = load<4>(&rows[own][b0 + i * 128]);
            UNROLL for (int v = 0; v < 4; v++) got.at[v] = (got.at[v] - mean) / deviation;
            store(row + b0 + i * 128, got);
        }
}

#define RIDE_PARAMETERS const int* IN pickup, const int* IN dropoff, const unsigned char* IN hour, const int* IN fares, \
    int fromHour, int toHour, int* IN rides, int* IN takings, int count, int zones

template <class Add> INLINE void four_rides(const int* pickup, const int* dropoff, const unsigned char* hour, const int* fares,
    int fromHour, int toHour, int count, int zones, Add add)
{
    int i = (blockIdx.x * 256 + threadIdx.x) * 4;
    if (i >= count)
        return;
    auto hours = load<4>(hour + i);
    auto from = load<4>(pickup + i), to = load<4>(dropoff + i), cents = load<4>(fares + i);
    UNROLL for (int v = 0; v < 4; v++)
        if (hours.at[v] >= fromHour && hours.at[v] < toHour)
            add(from.at[v] * zones + to.at[v], cents.at[v]);
}

KERNEL rides_direct(RIDE_PARAMETERS)
{
    four_rides(pickup, dropoff, hour, fares, fromHour, toHour, count, zones, [&](int pair, int cents) {
        atomicAdd(rides + pair, 1);
        atomicAdd(takings + pair, cents);
    });
}

// The takings are in the upper half and the rides in the lower. rides_unpack leaves all zero again.
__device__ unsigned long long packedRides[8][260 * 260];

KERNEL rides_packed(RIDE_PARAMETERS)
{
    four_rides(pickup, dropoff, hour, fares, fromHour, toHour, count, zones,
        [&](int pair, int cents) { atomicAdd(&packedRides[blockIdx.x % 8][pair], (unsigned long long)cents << 32 | 1); });
}

KERNEL rides_unpack(RIDE_PARAMETERS)
{
    int pair = blockIdx.x * 256 + threadIdx.x;
    if (pair >= zones * zones)
        return;
    unsigned long long sum = 0;
    UNROLL for (int copy = 0; copy < 8; copy++) sum += packedRides[copy][pair];
    UNROLL for (int copy = 0; copy < 8; copy++) packedRides[copy][pair] = 0;
    rides[pair] += (int)sum;
    takings[pair] += (int)(sum >> 32);
}

// The count is a multiple of 256.
KERNEL score_forecast(const float* IN forecast, const float* IN observed, int n, float* IN blockSquares, float* IN blockWorst)
{
    int group = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (group * 256 >= n)
        return;
    float squares[8], worst = 0;
    UNROLL for (int i = 0; i < 8; i++)
    {
        float error = forecast[group * 256 + i * 32 + lane] - observed[group * 256 + i * 32 + lane];
        squares[i] = __fmul_rn(error, error);
        worst = fmaxf(worst, fabsf(error));
    }
    UNROLL for (int i = 0; i < 4; i++) squares[i] += squares[i + 4];
    float sum = lane_sum((squares[0] + squares[2]) + (squares[1] + squares[3]));
    UNROLL for (int step = 16; step > 0; step /= 2) worst = fmaxf(worst, __shfl_xor_sync(~0u, worst, step));
    if (lane == 0)
    {
        blockSquares[group] = sum;
        blockWorst[group] = worst;
    }
}

// Four values clipped to bytes, the first in the lowest.
INLINE unsigned clipped_bytes(int a, int b, int c, int d)
{
    unsigned upper, all;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(upper) : "r"(d), "r"(c));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(all) : "r"(b), "r"(a), "r"(upper));
    return all;
}

// The width is a multiple of 16, and the number of pixels one of 4096.
KERNEL nv12_to_bitmap(const unsigned char* IN luma, const unsigned char* IN chroma, unsigned char* IN bgr, int width, int, int stride)
{
    __shared__ Pack<unsigned, 4> stage[768];
    unsigned t = threadIdx.x, pixel = (blockIdx.x * 256 + t) * 16, y = pixel / width, x = pixel - y * width;
    auto lumas = load<4>((const unsigned*)(luma + pixel)), chromas = load<4>((const unsigned*)(chroma + y / 2 * stride + x));
    auto byte = [](Pack<unsigned, 4> words, int i) { return (int)(words.at[i / 4] >> i % 4 * 8 & 255); };
    int values[48];
    UNROLL for (int i = 0; i < 16; i++)
    {
        int c = byte(lumas, i), d = byte(chromas, i & ~1) - 128, e = byte(chromas, i | 1) - 128;
        values[3 * i] = (298 * c + (516 * d + 128 - 298 * 16)) >> 8;
        values[3 * i + 1] = (298 * c + (128 - 298 * 16 - 100 * d - 208 * e)) >> 8;
        values[3 * i + 2] = (298 * c + (409 * e + 128 - 298 * 16)) >> 8;
    }
    UNROLL for (int j = 0; j < 3; j++)
    {
        Pack<unsigned, 4> words;
        UNROLL for (int v = 0; v < 4; v++)
        {
            int at = 16 * j + 4 * v;
            words.at[v] = clipped_bytes(values[at], values[at + 1], values[at + 2], values[at + 3]);
        }
        stage[3 * t + j] = words;
    }
    __syncthreads();
    UNROLL for (int j = 0; j < 3; j++) store((unsigned*)bgr + (blockIdx.x * 768 + j * 256 + t) * 4, stage[j * 256 + t]);
}

// A thread steps two cells, which are three packs of four fields. The count is even.
KERNEL discharge_cells(float* IN cells, const float* IN current, float dt, float ambient, float rated, int count)
{
    __shared__ Pack<float, 4> stage[768];
    int t = threadIdx.x, first = blockIdx.x * 512, pairs = min(512, count - first) / 2;
    float* own = cells + first * 6;
    auto currents = load<2>(current + first + 2 * min(t, pairs - 1));
    UNROLL for (int j = 0; j < 3; j++) stage[j * 256 + t] = load<4>(own + min(j * 256 + t, 3 * pairs - 1) * 4);
    __syncthreads();
    Pack<float, 4> held[3] = {stage[3 * t], stage[3 * t + 1], stage[3 * t + 2]};
    UNROLL for (int j = 0; j < 2; j++)
    {
        auto field = [&](int i) -> float& { return held[(6 * j + i) / 4].at[(6 * j + i) % 4]; };
        float amps = currents.at[j], resistance = field(2);
        field(0) = fmaxf(field(0) - amps * dt / 3600.0f, 0.0f);
        float soc = field(0) / field(1), heat = amps * amps * resistance;
        field(4) = 3.0f + soc * (1.6f - 0.4f * soc) - amps * resistance;
        field(3) += dt * (0.02f * heat - 0.001f * (field(3) - ambient));
        field(5) = __int_as_float(__float_as_int(field(5)) + (fabsf(amps) > rated));
    }
    UNROLL for (int j = 0; j < 3; j++) stage[3 * t + j] = held[j];
    __syncthreads();
    UNROLL for (int j = 0; j < 3; j++)
        if (j * 256 + t < 3 * pairs)
            store(own + (j * 256 + t) * 4, stage[j * 256 + t]);
}

// For vectors of 100 elements, which 25 lanes hold.
KERNEL embed_documents(const int* IN starts, const int* IN terms, const float* IN weights, const float* IN vectors, float* IN result,
    int documents)
{
    int doc = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (doc >= documents)
        return;
    const float* column = vectors + min(lane, 24) * 4;
    Pack<float, 4> sum = {};
    for (int base = starts[doc], end = starts[doc + 1]; base < end; base += 32)
    {
        // Entries past the end repeat the last term, with no weight.
        int offset = terms[min(base + lane, end - 1)] * 100;
        float weight = base + lane < end ? weights[base + lane] : 0.0f;
        for (int j = 0; j < min(32, end - base); j += 4)
        {
            Pack<float, 4> got[4];
            UNROLL for (int i = 0; i < 4; i++) got[i] = load<4>(column + __shfl_sync(~0u, offset, j + i));
            UNROLL for (int i = 0; i < 4; i++)
            {
                float w = __shfl_sync(~0u, weight, j + i);
                UNROLL for (int v = 0; v < 4; v++) sum.at[v] += w * got[i].at[v];
            }
        }
    }
    if (lane < 25)
        store(result + doc * 100 + lane * 4, sum);
}

// After a counting sort the lanes of a warp have loops of nearly one length. A bond has fewer than 64 periods.
KERNEL bond_yields(const double* IN price, const double* IN couponRate, const int* IN periods, double* IN yields, int bonds)
{
    __shared__ double prices[1024], coupons[1024];
    __shared__ int counts[64], starts[64], terms[1024];
    int t = threadIdx.x, first = blockIdx.x * 1024, count = min(1024, bonds - first), term[4], place[4];
    if (t < 64)
        counts[t] = 0;
    __syncthreads();
    UNROLL for (int i = 0; i < 4; i++) term[i] = periods[first + min(t + 256 * i, count - 1)];
    UNROLL for (int i = 0; i < 4; i++) place[i] = t + 256 * i < count ? atomicAdd(&counts[term[i]], 1) : 0;
    __syncthreads();
    if (t < 32)
    {
        int both = counts[2 * t] + counts[2 * t + 1], through = both;
        UNROLL for (int step = 1; step < 32; step *= 2)
        {
            int below = __shfl_up_sync(~0u, through, step);
            through += t >= step ? below : 0;
        }
        starts[2 * t] = through - both;
        starts[2 * t + 1] = through - counts[2 * t + 1];
    }
    __syncthreads();
    UNROLL for (int i = 0; i < 4; i++)
        if (t + 256 * i < count)
        {
            place[i] += starts[term[i]];
            prices[place[i]] = price[first + t + 256 * i];
            coupons[place[i]] = 50.0 * couponRate[first + t + 256 * i];
            terms[place[i]] = term[i];
        }
    __syncthreads();
    for (int i = 0; i < 4; i++)
    {
        // To and fro, so that all warps have about the same work.
        int at = 256 * i + (i % 2 ? 255 - t : t);
        if (at >= count)
            continue;
        double wanted = prices[at], coupon = coupons[at], v = 1.0 / (1.0 + coupon / wanted);
        int length = terms[at];
        for (int iteration = 0; iteration < 50; iteration++)
        {
            double value = 100.0 + coupon, slope = 0.0;
            _Pragma("unroll 4") for (int k = 1; k < length; k++)
            {
                slope = slope * v + value;
                value = value * v + coupon;
            }
            double step = (value * v - wanted) / (slope * v + value);
            v -= step;
            if (fabs(step) < 1e-12)
                break;
        }
        prices[at] = 2.0 * (1.0 / v - 1.0);
    }
    __syncthreads();
    UNROLL for (int i = 0; i < 4; i++)
        if (t + 256 * i < count)
            yields[first + t + 256 * i] = prices[place[i]];
}

// Returns the hour's outflow.
INLINE float route_hour(float& stored, float inflow, float full, float rate)
{
    float offered = stored + inflow, held = fminf(offered, full);
    stored = held - held * rate;
    return (offered - held) + held * rate;
}

// While the first thread steps through one chunk, the other warps store the one before and load the one after.
KERNEL route_staged(const float* IN inflow, const float* IN capacity, const float* IN releaseRate, float* IN outflow, int hours)
{
    constexpr int Chunk = 224 * 4;
    __shared__ __align__(16) float in[2][Chunk + 32], out[2][Chunk];
    int t = threadIdx.x, own = (t - 32) * 4, row = blockIdx.x * hours;
    float full = capacity[blockIdx.x], rate = releaseRate[blockIdx.x], stored = 0.5f * full;
    for (int base = -Chunk, side = 0; base < hours + Chunk; base += Chunk, side ^= 1)
    {
        if (t >= 32)
        {
            if (base >= Chunk && base - Chunk + own < hours)
                store(outflow + row + base - Chunk + own, load<4>(&out[side ^ 1][own]));
            store(&in[side ^ 1][own], load<4>(inflow + row + min(base + Chunk + own, hours - 4)));
        }
        else if (t == 0 && base >= 0)
        {
            Pack<float, 4> ahead[8];
            UNROLL for (int i = 0; i < 8; i++) ahead[i] = load<4>(&in[side][4 * i]);
            for (int h = 0; h < min(Chunk, hours - base); h += 32)
                UNROLL for (int i = 0; i < 8; i++)
                {
                    Pack<float, 4> flows;
                    UNROLL for (int v = 0; v < 4; v++) flows.at[v] = route_hour(stored, ahead[i].at[v], full, rate);
                    ahead[i] = load<4>(&in[side][h + 32 + 4 * i]);
                    store(&out[side][h + 4 * i], flows);
                }
        }
        __syncthreads();
    }
}

// What some hours do to the stored water: min(scale * x + shift, most). Two of these make another.
struct Routing
{
    float scale, shift, most;
    INLINE float of(float x) const { return fminf(scale * x + shift, most); }
    INLINE Routing after(Routing earlier) const { return {scale * earlier.scale, scale * earlier.shift + shift, of(earlier.most)}; }
};

INLINE Routing scan_lanes(Routing own, int lane)
{
    UNROLL for (int step = 1; step < 32; step *= 2)
    {
        Routing earlier = {__shfl_up_sync(~0u, own.scale, step), __shfl_up_sync(~0u, own.shift, step), __shfl_up_sync(~0u, own.most, step)};
        if (lane >= step)
            own = own.after(earlier);
    }
    return own;
}

// A thread has 28 hours, so there may be 28,672 in all.
KERNEL __launch_bounds__(1024) route_scan(const float* IN inflow, const float* IN capacity, const float* IN releaseRate,
    float* IN outflow, int hours)
{
    __shared__ Routing ofWarp[32];
    int t = threadIdx.x, lane = t % 32, warp = t / 32, row = blockIdx.x * hours;
    float full = capacity[blockIdx.x], rate = releaseRate[blockIdx.x], keep = 1.0f - rate;
    Pack<float, 4> flows[7];
    UNROLL for (int i = 0; i < 7; i++) flows[i] = load<4>(inflow + row + min(t * 28 + 4 * i, hours - 4));
    Routing own = {1.0f, 0.0f, full};
    UNROLL for (int i = 0; i < 28; i++) own = Routing{keep, keep * flows[i / 4].at[i % 4], keep * full}.after(own);
    own = scan_lanes(own, lane);
    if (lane == 31)
        ofWarp[warp] = own;
    __syncthreads();
    float afterWarp = __shfl_sync(~0u, scan_lanes(ofWarp[lane], lane).of(0.5f * full), max(warp - 1, 0));
    float atWarp = warp ? afterWarp : 0.5f * full, afterLane = __shfl_up_sync(~0u, own.of(atWarp), 1);
    float stored = lane ? afterLane : atWarp;
    UNROLL for (int i = 0; i < 7; i++)
    {
        UNROLL for (int v = 0; v < 4; v++) flows[i].at[v] = route_hour(stored, flows[i].at[v], full, rate);
        if (t * 28 + 4 * i < hours)
            store(outflow + row + t * 28 + 4 * i, flows[i]);
    }
}

// With these operators a matrix product finds the cheapest connection.
struct Fare
{
    int price;
    INLINE Fare operator*(Fare other) const { return {price + other.price}; }
    INLINE void operator+=(Fare other) { price = min(price, other.price); }
};

KERNEL __launch_bounds__(256, 2) one_stop_fares(const Fare* IN toHub, const Fare* IN fromHub, Fare* IN cheapest, int origins, int hubs,
    int destinations)
{
    tiled_product<Fare, 128, 128, 8, 8, 8, true, false>(blockIdx.y * 128, blockIdx.x * 128, hubs,
        [&](int origin, int hub) { return toHub[min(origin, origins - 1) * hubs + hub]; },
        [&](int destination, int hub) { return fromHub[hub * destinations + min(destination, destinations - 1)]; },
        [](int) { return Fare{1000000}; },
        [&](int origin, int destination, Pack<Fare, 4> best) {
            if (origin < origins && destination < destinations)
                store(cheapest + origin * destinations + destination, best);
        });
}
