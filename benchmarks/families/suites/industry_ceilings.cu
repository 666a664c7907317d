// Hand-written ceilings for industry.cs, by a model that had not seen the optimiser. ceilings.cuh is put in front of this file.

template <int Depth> INLINE void ratio_tile(int samples, int channels, int rank, const float* IN measured, const float* IN w, const float* IN h, float* ratio)
{
    tiled_product<float, 128, 128, Depth, 8, 8, true, false>(blockIdx.y * 128, blockIdx.x * 128, rank,
        [&](int i, int r) { return w[min(i, samples - 1) * rank + r]; },
        [&](int j, int r) { return h[r * channels + min(j, channels - 1)]; },
        [](int) { return 0.f; },
        [&](int i, int j, Pack<float, 4> model) {
            if (i >= samples || j >= channels)
                return;
            auto seen = load<4>(measured + i * channels + j);
            UNROLL for (int v = 0; v < 4; v++) seen.at[v] /= model.at[v] + 1e-6f;
            store(ratio + i * channels + j, seen);
        });
}

KERNEL __launch_bounds__(256, 2) model_ratio(int, int, int, const float* IN measured, const float* IN w, const float* IN h, float* ratio)
{
    ratio_tile<8>(5000, 3000, 160, measured, w, h, ratio);
}

KERNEL __launch_bounds__(256, 2) model_ratio_deep(int, int, int, const float* IN measured, const float* IN w, const float* IN h, float* ratio)
{
    ratio_tile<16>(5000, 3000, 160, measured, w, h, ratio);
}

KERNEL tail_warps(const float* IN profit, const float* IN probability, const float* IN margin, float* chance, float* shortfall, int accounts, int scenarios)
{
    int account = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (account >= accounts)
        return;
    float limit = margin[account], tail = 0, weighted = 0;
    _Pragma("unroll 4") for (int s = lane * 4; s < scenarios; s += 128)
    {
        auto gains = load<4>(profit + account * scenarios + s), odds = load<4>(probability + s);
        UNROLL for (int v = 0; v < 4; v++)
            if (-gains.at[v] > limit)
                tail += odds.at[v], weighted += odds.at[v] * -gains.at[v];
    }
    tail = lane_sum(tail), weighted = lane_sum(weighted);
    if (lane == 0)
        chance[account] = tail, shortfall[account] = tail > 0 ? weighted / tail : 0.f;
}

KERNEL __launch_bounds__(256, 3) tail_staged(const float* IN profit, const float* IN probability, const float* IN margin, float* chance, float* shortfall, int accounts, int scenarios)
{
    int account = blockIdx.x * 32 + threadIdx.x;
    float limit = margin[min(account, accounts - 1)], tail = 0, weighted = 0;
    staged_rows<float, 256>(profit, probability, accounts, scenarios, [&](float gain, float odds) {
        if (-gain > limit)
            tail += odds, weighted += odds * -gain;
    });
    if (threadIdx.x < 32 && account < accounts)
        chance[account] = tail, shortfall[account] = tail > 0 ? weighted / tail : 0.f;
}

KERNEL __launch_bounds__(128, 8) stack_gathers(const float* IN gathers, int, int, float* stack, float* semblance, int count)
{
    constexpr int Fold = 480, Samples = 2000, Loads = 32;
    int i = blockIdx.x * 128 + threadIdx.x, live = 0;
    if (i >= count * Samples)
        return;
    const float* from = gathers + i / Samples * Fold * Samples + i % Samples;
    float sum = 0, energy = 0;
    _Pragma("unroll 1") for (int trace = 0; trace < Fold; trace += Loads, from += Loads * Samples)
    {
        float a[Loads];
        UNROLL for (int k = 0; k < Loads; k++) a[k] = from[k * Samples];
        UNROLL for (int k = 0; k < Loads; k++) sum += a[k], energy += a[k] * a[k], live += a[k] != 0;
    }
    stack[i] = live ? sum / live : 0.f;
    semblance[i] = live ? sum * sum / (live * energy) : 0.f;
}

KERNEL __launch_bounds__(256) load_populations(const double* IN checkpoint, double* f, int cells)
{
    constexpr int Q = 19;
    __shared__ __align__(16) double tile[256 * Q];
    int t = threadIdx.x, first = blockIdx.x * 256, here = min(256, cells - first);
    Pack<double, 2> got[10];
    UNROLL for (int i = 0; i < 10; i++) got[i] = load<2>(checkpoint + first * Q + min(2 * t + 512 * i, here * Q - 2));
    UNROLL for (int i = 0; i < 10; i++)
        if (2 * t + 512 * i < 256 * Q)
            store(tile + 2 * t + 512 * i, got[i]);
    __syncthreads();
    if (t < here)
        UNROLL for (int q = 0; q < Q; q++) f[q * cells + first + t] = tile[t * Q + q];
}

KERNEL __launch_bounds__(256) update_magnetic_field(const float* IN ex, const float* IN ey, const float* IN ez, float* IN hx, float* IN hy, float* IN hz, int, int, int, float courant)
{
    constexpr int Nx = 280, Ny = 240, Nz = 200, Plane = Nx * Ny;
    int p = (blockIdx.x * 256 + threadIdx.x) * 4, i = p % Nx;
    if (p / Plane >= Nz - 1 || p / Nx % Ny == Ny - 1)
        return;
    auto x = load<4>(ex + p), xNorth = load<4>(ex + p + Nx), xUp = load<4>(ex + p + Plane);
    auto y = load<4>(ey + p), yUp = load<4>(ey + p + Plane), z = load<4>(ez + p), zNorth = load<4>(ez + p + Nx);
    auto a = load<4>(hx + p), b = load<4>(hy + p), c = load<4>(hz + p);
    float yNext = ey[p + 4], zNext = ez[p + 4];
    UNROLL for (int v = 0; v < 4; v++)
        if (v < 3 || i + 4 < Nx)
        {
            float yEast = v < 3 ? y.at[(v + 1) % 4] : yNext, zEast = v < 3 ? z.at[(v + 1) % 4] : zNext;
            a.at[v] -= courant * ((zNorth.at[v] - z.at[v]) - (yUp.at[v] - y.at[v]));
            b.at[v] -= courant * ((xUp.at[v] - x.at[v]) - (zEast - z.at[v]));
            c.at[v] -= courant * ((yEast - y.at[v]) - (xNorth.at[v] - x.at[v]));
        }
    store(hx + p, a), store(hy + p, b), store(hz + p, c);
}

// A block makes 256 times of every filter, from 8 channels at a time. A warp has 8 filters, and a lane 8 times.
KERNEL __launch_bounds__(256, 2) ecg_layer(const float* IN x, const float* IN kernel, const float* IN bias, float* y, int, int, int, int)
{
    constexpr int In = 32, Out = 64, Length = 4096, Taps = 9, Group = 8;
    // A gap of 4 after every 16 samples keeps the lanes on different banks.
    __shared__ __align__(16) float signal[Group][33 * 20], weights[Group * Taps][Out];
    int t = threadIdx.x, warp = t / 32, lane = t % 32, left = blockIdx.x * 512 - Taps / 2;
    float sum[8][8] = {};
    _Pragma("unroll 1") for (int c0 = 0; c0 < In; c0 += Group)
    {
        const float* line = x + (blockIdx.y * In + c0 + warp) * Length;
        UNROLL for (int i = 0; i < 5; i++)
        {
            int s = 4 * lane + 128 * i;
            if (s < 520)
                store(&signal[warp][s + s / 16 * 4], (unsigned)(left + s) < Length ? load<4>(line + left + s) : Pack<float, 4>{});
        }
        UNROLL for (int i = 0; i < 5; i++)
        {
            int k = t / Out * 4 + 16 * i;
            if (k < Group * Taps)
            {
                auto some = load<4>(kernel + (t % Out * In + c0) * Taps + k);
                UNROLL for (int v = 0; v < 4; v++) weights[k + v][t % Out] = some.at[v];
            }
        }
        __syncthreads();
        _Pragma("unroll 1") for (int c = 0; c < Group; c++)
        {
            Pack<float, 4> near[6];
            UNROLL for (int i = 0; i < 6; i++) near[i] = load<4>(&signal[c][20 * lane + 4 * i + i / 4 * 4]);
            UNROLL for (int k = 0; k < Taps; k++)
            {
                Pack<float, 4> w[2] = {load<4>(&weights[c * Taps + k][8 * warp]), load<4>(&weights[c * Taps + k][8 * warp + 4])};
                UNROLL for (int f = 0; f < 8; f++)
                    UNROLL for (int j = 0; j < 8; j++) sum[f][j] += w[f / 4].at[f % 4] * near[(2 * j + k) / 4].at[(2 * j + k) % 4];
            }
        }
        __syncthreads();
    }
    UNROLL for (int f = 0; f < 8; f++)
        UNROLL for (int j = 0; j < 8; j += 4)
        {
            Pack<float, 4> out;
            UNROLL for (int v = 0; v < 4; v++)
            {
                float value = sum[f][j + v] + bias[8 * warp + f];
                out.at[v] = value > 0 ? value : expf(value) - 1.f;
            }
            store(y + (blockIdx.y * Out + 8 * warp + f) * (Length / 2) + blockIdx.x * 256 + 8 * lane + j, out);
        }
}

// The lanes share the other designs. The objectives are positive and finite, so another design dominates
// just when the bits of the four differences, taken together, make a positive integer.
KERNEL __launch_bounds__(128) count_dominating(const float* IN objectives, int* dominatedBy, int designs)
{
    int first = blockIdx.x * 32 + threadIdx.x / 32 * 8, lane = threadIdx.x % 32, count[8] = {};
    Pack<float, 4> own[8];
    UNROLL for (int i = 0; i < 8; i++) own[i] = load<4>(objectives + 4 * (first + i));
    _Pragma("unroll 5") for (int j = lane; j < designs; j += 32)
    {
        auto other = load<4>(objectives + 4 * j);
        UNROLL for (int i = 0; i < 8; i++)
        {
            int bits = 0;
            UNROLL for (int g = 0; g < 4; g++) bits |= __float_as_int(own[i].at[g] - other.at[g]);
            count[i] += bits > 0;
        }
    }
    UNROLL for (int i = 0; i < 8; i++)
    {
        int total = lane_sum(count[i]);
        if (lane == 0)
            dominatedBy[first + i] = total;
    }
}

constexpr int Scans = 600;
constexpr float Middle = 0.5f * (Scans - 1), Spread = Scans * ((float)Scans * Scans - 1.f);

KERNEL __launch_bounds__(256) detrend_warps(const float* IN series, float* cleaned, int, int)
{
    int offset = (blockIdx.x * 8 + threadIdx.x / 32) * Scans, t0 = threadIdx.x % 32 * 4;
    Pack<float, 4> own[5];
    float sumY = 0, sumTY = 0, squares = 0, time = t0 - Middle;
    UNROLL for (int i = 0; i < 5; i++) own[i] = t0 + 128 * i < Scans ? load<4>(series + offset + t0 + 128 * i) : Pack<float, 4>{};
    UNROLL for (int i = 0; i < 5; i++)
        UNROLL for (int v = 0; v < 4; v++) sumY += own[i].at[v], sumTY += (time + (128 * i + v)) * own[i].at[v];
    float mean = lane_sum(sumY) / Scans, slope = 12.f * lane_sum(sumTY) / Spread;
    UNROLL for (int i = 0; i < 5; i++)
        if (t0 + 128 * i < Scans)
            UNROLL for (int v = 0; v < 4; v++)
            {
                own[i].at[v] = own[i].at[v] - mean - slope * (time + (128 * i + v));
                squares += own[i].at[v] * own[i].at[v];
            }
    squares = lane_sum(squares);
    float scale = squares > 0 ? 1.f / sqrtf(squares / Scans) : 0.f;
    UNROLL for (int i = 0; i < 5; i++)
    {
        UNROLL for (int v = 0; v < 4; v++) own[i].at[v] *= scale;
        if (t0 + 128 * i < Scans)
            store(cleaned + offset + t0 + 128 * i, own[i]);
    }
}

// A block moves 16 rows together, and one lane for each makes its sums in order.
KERNEL __launch_bounds__(256, 5) detrend_staged(const float* IN series, float* cleaned, int, int)
{
    __shared__ __align__(16) float held[16][Scans + 4], fits[16][4];
    int t = threadIdx.x, row = t / 16, t0 = t % 16 * 4, offset = (blockIdx.x * 16 + row) * Scans;
    UNROLL for (int i = 0; i < 10; i++)
        if (t0 + 64 * i < Scans)
            store(&held[row][t0 + 64 * i], load<4>(series + offset + t0 + 64 * i));
    __syncthreads();
    if (t < 16)
    {
        float sumY = 0, sumTY = 0, squares = 0;
        UNROLL for (int s = 0; s < Scans; s += 4)
        {
            auto some = load<4>(&held[t][s]);
            UNROLL for (int v = 0; v < 4; v++) sumY += some.at[v], sumTY += (s + v - Middle) * some.at[v];
        }
        float mean = sumY / Scans, slope = 12.f * sumTY / Spread;
        asm volatile("" ::: "memory"); // Or the compiler tries to keep the whole row in registers.
        UNROLL for (int s = 0; s < Scans; s += 4)
        {
            auto some = load<4>(&held[t][s]);
            UNROLL for (int v = 0; v < 4; v++)
            {
                float residual = some.at[v] - mean - slope * (s + v - Middle);
                squares += residual * residual;
            }
        }
        store(fits[t], Pack<float, 4>{mean, slope, squares > 0 ? 1.f / sqrtf(squares / Scans) : 0.f, 0.f});
    }
    __syncthreads();
    auto fit = load<4>(fits[row]);
    float time = t0 - Middle;
    UNROLL for (int i = 0; i < 10; i++)
        if (t0 + 64 * i < Scans)
        {
            auto some = load<4>(&held[row][t0 + 64 * i]);
            UNROLL for (int v = 0; v < 4; v++) some.at[v] = (some.at[v] - fit.at[0] - fit.at[1] * (time + (64 * i + v))) * fit.at[2];
            store(cleaned + offset + t0 + 64 * i, some);
        }
}

// The calms have the place after the rose's last.
KERNEL __launch_bounds__(1024, 2) wind_rose(const float* IN speed, const short* IN degrees, int readings, float classWidth, int* rose, int* calms)
{
    constexpr int Sectors = 16, Classes = 25, Bins = Sectors * Classes;
    __shared__ int table[Bins + 1];
    int t = threadIdx.x;
    if (t <= Bins)
        table[t] = 0;
    __syncthreads();
    for (int i = (blockIdx.x * 1024 + t) * 4; i < readings; i += gridDim.x * 4096)
    {
        auto speeds = load<4>(speed + i);
        auto headings = load<4>(degrees + i);
        UNROLL for (int v = 0; v < 4; v++)
        {
            int sector = (headings.at[v] * Sectors + 180u) / 360 % Sectors;
            int bin = sector * Classes + min((int)(speeds.at[v] / classWidth), Classes - 1);
            atomicAdd(table + (speeds.at[v] < 0.5f ? Bins : bin), 1);
        }
    }
    __syncthreads();
    if (t <= Bins)
        atomicAdd(t < Bins ? rose + t : calms, table[t]);
}

// A block of 128 does the 512 cells of a plain block.
KERNEL __launch_bounds__(128) stable_time_step(const double* IN depth, const double* IN qx, const double* IN qy, int cells, double dx, double* blockStep)
{
    __shared__ double least[4];
    int t = threadIdx.x, first = blockIdx.x * 512 + 2 * t;
    Pack<double, 2> h[2], x[2], y[2];
    UNROLL for (int i = 0; i < 2; i++)
    {
        int cell = min(first + 256 * i, cells - 2);
        h[i] = load<2>(depth + cell), x[i] = load<2>(qx + cell), y[i] = load<2>(qy + cell);
    }
    double dt = 1e300;
    UNROLL for (int i = 0; i < 2; i++)
        UNROLL for (int v = 0; v < 2; v++)
        {
            double step = 60.0;
            if (first + 256 * i < cells && h[i].at[v] > 0.001)
                step = dx / (fmax(fabs(x[i].at[v]), fabs(y[i].at[v])) / h[i].at[v] + sqrt(9.81 * h[i].at[v]));
            dt = fmin(dt, step);
        }
    UNROLL for (int step = 16; step > 0; step /= 2) dt = fmin(dt, __shfl_xor_sync(~0u, dt, step));
    if (t % 32 == 0)
        least[t / 32] = dt;
    __syncthreads();
    if (t == 0)
        blockStep[blockIdx.x] = fmin(fmin(least[0], least[1]), fmin(least[2], least[3]));
}

// The colours go out by way of shared memory, so that a warp writes whole lines.
KERNEL __launch_bounds__(256) vegetation_map(const unsigned* IN red, const unsigned* IN infrared, const unsigned char* IN palette, unsigned* map, int columns, int lines)
{
    __shared__ __align__(16) unsigned colours[256], out[256 * 12];
    int t = threadIdx.x, groups = columns * lines / 16, i = min((int)blockIdx.x * 256 + t, groups - 1);
    auto reds = load<4>(red + 4 * i), infrareds = load<4>(infrared + 4 * i);
    colours[t] = palette[3 * t] | palette[3 * t + 1] << 8 | palette[3 * t + 2] << 16;
    __syncthreads();
    // A byte becomes a float exactly by way of its bits, which is faster than a conversion.
    auto level = [](unsigned word, int b) { return __uint_as_float(__byte_perm(word, 0x4b000000, 0x7440 + b)) - 8388608.f; };
    Pack<unsigned, 4> words[3];
    UNROLL for (int w = 0; w < 4; w++)
    {
        unsigned c[4];
        UNROLL for (int b = 0; b < 4; b++)
        {
            float r = level(reds.at[w], b), n = level(infrareds.at[w], b);
            c[b] = colours[(int)(((n - r) / fmaxf(n + r, 1.f) + 1.f) * 127.5f)];
        }
        UNROLL for (int k = 0; k < 3; k++) words[(3 * w + k) / 4].at[(3 * w + k) % 4] = c[k] >> 8 * k | c[k + 1] << (24 - 8 * k);
    }
    UNROLL for (int k = 0; k < 3; k++) store(out + 12 * t + 4 * k, words[k]);
    __syncthreads();
    UNROLL for (int k = 0; k < 3; k++)
    {
        int word = 4 * t + 1024 * k, place = blockIdx.x * 3072 + word;
        if (place < 12 * groups)
            store(map + place, load<4>(out + word));
    }
}

KERNEL __launch_bounds__(128) refract_rays(double* rays, int count, double curvature, double aperture, double mu)
{
    __shared__ __align__(16) double held[128 * 7];
    int t = threadIdx.x, here = min(128, count - (int)blockIdx.x * 128);
    rays += blockIdx.x * 128 * 7;
    Pack<double, 2> got[4];
    UNROLL for (int i = 0; i < 4; i++) got[i] = load<2>(rays + min(2 * t + 256 * i, 7 * here - 2));
    UNROLL for (int i = 0; i < 4; i++)
        if (2 * t + 256 * i < 7 * here)
            store(held + 2 * t + 256 * i, got[i]);
    __syncthreads();
    if (t < here)
    {
        double* ray = held + 7 * t;
        double x = ray[0], y = ray[1], z = ray[2], l = ray[3], m = ray[4], n = ray[5];
        double f = curvature * (x * x + y * y + z * z) - 2.0 * z, g = n - curvature * (l * x + m * y + n * z);
        double cosIn = sqrt(g * g - curvature * f), distance = f / (g + cosIn);
        ray[0] = x += distance * l, ray[1] = y += distance * m, ray[2] = z += distance * n;
        double cosOutSquared = 1.0 - mu * mu * (1.0 - cosIn * cosIn);
        if (cosOutSquared < 0 || x * x + y * y > aperture * aperture)
            ray[6] = 0;
        else
        {
            double bend = sqrt(cosOutSquared) - mu * cosIn;
            ray[3] = mu * l - bend * curvature * x, ray[4] = mu * m - bend * curvature * y;
            ray[5] = mu * n + bend * (1.0 - curvature * z), ray[6] *= 0.96;
        }
    }
    __syncthreads();
    UNROLL for (int i = 0; i < 4; i++)
        if (2 * t + 256 * i < 7 * here)
            store(rays + 2 * t + 256 * i, load<2>(held + 2 * t + 256 * i));
}

// No row has more than 20 entries.
KERNEL __launch_bounds__(256) thermal_lanes(const int* IN starts, const int* IN others, const float* IN conductance, const float* IN capacity, const double* IN kelvin, double* next, double dt, int nodes)
{
    int node = min(blockIdx.x * 64 + threadIdx.x / 4, nodes - 1u), first = starts[node] + threadIdx.x % 4, end = starts[node + 1], other[5];
    double own = kelvin[node], heat = 0;
    float mass = capacity[node], g[5];
    UNROLL for (int i = 0; i < 5; i++)
        other[i] = first + 4 * i < end ? others[first + 4 * i] : node, g[i] = first + 4 * i < end ? conductance[first + 4 * i] : 0.f;
    UNROLL for (int i = 0; i < 5; i++) heat += g[i] * (kelvin[other[i]] - own);
    heat = lane_sum<4>(heat);
    if (threadIdx.x % 4 == 0)
        next[node] = own + dt * heat / mass;
}

KERNEL __launch_bounds__(256) thermal_staged(const int* IN starts, const int* IN others, const float* IN conductance, const float* IN capacity, const double* IN kelvin, double* next, double dt, int nodes)
{
    int node = blockIdx.x * 128 + threadIdx.x;
    bool owns = threadIdx.x < 128 && node < nodes;
    double own = owns ? kelvin[node] : 0, heat = 0;
    float mass = owns ? capacity[node] : 1;
    staged_segments<double2, 1792>(starts, nodes, [&](int j) { return make_double2(conductance[j], kelvin[others[j]]); },
        [&](double2 pair) { heat += pair.x * (pair.y - own); });
    if (owns)
        next[node] = own + dt * heat / mass;
}

// A block does 128 runs.
template <int Each> INLINE void ferment(const double* IN maxGrowth, const double* IN dilution, double hours, int steps, double* biomass, double* sugarLeft, int runs)
{
    int first = blockIdx.x * 128 + threadIdx.x * Each;
    if (first >= runs)
        return;
    auto mu = load<Each>(maxGrowth + first), d = load<Each>(dilution + first);
    Pack<double, Each> x, s;
    UNROLL for (int i = 0; i < Each; i++) x.at[i] = 0.1, s.at[i] = 20.0;
    double h = hours / steps, half = 0.5 * h, sixth = h / 6;
    for (int n = 0; n < steps; n++)
    {
        double dx[Each], ds[Each], sumX[Each], sumS[Each];
        UNROLL for (int stage = 0; stage < 4; stage++)
            UNROLL for (int i = 0; i < Each; i++)
            {
                double ahead = stage == 3 ? h : half, weight = stage == 3 ? 1 : 2;
                double cells = stage ? x.at[i] + ahead * dx[i] : x.at[i], sugar = stage ? s.at[i] + ahead * ds[i] : s.at[i];
                double growth = mu.at[i] * sugar / (2.0 + sugar) * cells;
                dx[i] = growth - d.at[i] * cells, ds[i] = d.at[i] * (20.0 - sugar) - growth * 2.0;
                sumX[i] = stage ? sumX[i] + weight * dx[i] : dx[i], sumS[i] = stage ? sumS[i] + weight * ds[i] : ds[i];
            }
        UNROLL for (int i = 0; i < Each; i++) x.at[i] += sixth * sumX[i], s.at[i] += sixth * sumS[i];
    }
    store(biomass + first, x), store(sugarLeft + first, s);
}

KERNEL run_fermenters(const double* IN maxGrowth, const double* IN dilution, double hours, int steps, double* biomass, double* sugarLeft, int runs)
{
    ferment<1>(maxGrowth, dilution, hours, steps, biomass, sugarLeft, runs);
}

KERNEL run_fermenter_pairs(const double* IN maxGrowth, const double* IN dilution, double hours, int steps, double* biomass, double* sugarLeft, int runs)
{
    ferment<2>(maxGrowth, dilution, hours, steps, biomass, sugarLeft, runs);
}

KERNEL __launch_bounds__(256) discount_flows(const double* IN amount, const int* IN daysAhead, const double* IN rate, const double* IN fx, double* presentValue, int flows)
{
    int first = blockIdx.x * 1024 + 2 * threadIdx.x, row = blockIdx.y * flows;
    Pack<double, 2> money[2];
    Pack<int, 2> days[2];
    UNROLL for (int i = 0; i < 2; i++)
    {
        int place = row + min(first + 512 * i, flows - 2);
        money[i] = load<2>(amount + place), days[i] = load<2>(daysAhead + place);
    }
    double decay = -rate[blockIdx.y], price = fx[blockIdx.y];
    UNROLL for (int i = 0; i < 2; i++)
    {
        UNROLL for (int v = 0; v < 2; v++) money[i].at[v] = money[i].at[v] * exp(decay * (days[i].at[v] / 365.0)) * price;
        if (first + 512 * i < flows)
            store(presentValue + row + first + 512 * i, money[i]);
    }
}

KERNEL __launch_bounds__(256) pressure_sweep(const double* IN p, const double* IN divergence, double* IN pNew, int, int, double h2)
{
    constexpr int Nx = 5000, Ny = 3000;
    int id = blockIdx.x * 256 + threadIdx.x, x = id % (Nx / 2) * 2, top = id / (Nx / 2) * 4;
    if (top >= Ny)
        return;
    Pack<double, 2> line[6], source[4];
    UNROLL for (int j = 0; j < 6; j++) line[j] = load<2>(p + min(max(top + j - 1, 0), Ny - 1) * Nx + x);
    UNROLL for (int j = 0; j < 4; j++) source[j] = load<2>(divergence + (top + j) * Nx + x);
    UNROLL for (int j = 0; j < 4; j++)
    {
        int y = top + j;
        double across[4] = {p[y * Nx + max(x - 1, 0)], line[j + 1].at[0], line[j + 1].at[1], p[y * Nx + min(x + 2, Nx - 1)]};
        Pack<double, 2> out;
        UNROLL for (int v = 0; v < 2; v++)
        {
            bool border = x + v == 0 || x + v == Nx - 1 || y == 0 || y == Ny - 1;
            out.at[v] = border ? across[v + 1] : 0.25 * (across[v] + across[v + 2] + line[j].at[v] + line[j + 2].at[v] - h2 * source[j].at[v]);
        }
        store(pNew + y * Nx + x, out);
    }
}
