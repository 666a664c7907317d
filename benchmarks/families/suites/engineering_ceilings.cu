// Hand-written ceilings for engineering.cs. ceilings.cuh is put in front of this file.
// They hold only for the full sizes.

KERNEL __launch_bounds__(256, 2) rebuild_snapshots(const float* IN u, const float* IN sigma, const float* IN vt, const float* IN mean, float* snapshots)
{
    constexpr int Times = 1200, Cells = 20000, Modes = 160;
    tiled_product<float, 128, 128, 8, 8, 8, true, false>(blockIdx.y * 128, blockIdx.x * 128, Modes,
        [&](int time, int k) { return u[min(time, Times - 1) * Modes + k] * sigma[k]; },
        [&](int cell, int k) { return vt[k * Cells + min(cell, Cells - 1)]; },
        [](int) { return 0.f; },
        [&](int time, int cell, Pack<float, 4> sums) {
            if (time >= Times || cell >= Cells)
                return;
            auto means = load<4>(mean + cell);
            UNROLL for (int v = 0; v < 4; v++) sums.at[v] += means.at[v];
            store(snapshots + time * Cells + cell, sums);
        });
}

// A block loads 16 rows together, and one lane adds up each in order.
KERNEL __launch_bounds__(256) area_under_curve(const double* IN hours, const double* IN concentration, double* auc, int)
{
    constexpr int Samples = 240;
    __shared__ double tile[16][Samples + 1], halves[Samples];
    int t = threadIdx.x;
    if (t < Samples)
    {
        double own[16];
        UNROLL for (int r = 0; r < 16; r++) own[r] = concentration[(blockIdx.x * 16 + r) * Samples + t];
        halves[t] = 0.5 * (hours[t] - hours[max(t - 1, 0)]);
        UNROLL for (int r = 0; r < 16; r++) tile[r][t] = own[r];
    }
    __syncthreads();
    if (t >= 16)
        return;
    double area = 0;
    _Pragma("unroll 16") for (int s = 1; s < Samples; s++) area += halves[s] * (tile[t][s - 1] + tile[t][s]);
    auc[blockIdx.x * 16 + t] = area;
}

// In blocks of 64. Each thread loads one batch of days while it adds up another.
KERNEL __launch_bounds__(64) market_betas(const float* IN returns, const float* IN market, int, int, double* alpha, double* beta)
{
    constexpr int Days = 2520, Stocks = 30000, Batch = 42;
    __shared__ double xs[Days];
    int stock = min(blockIdx.x * 64 + threadIdx.x, Stocks - 1u);
    float even[Batch], odd[Batch];
    double sx = 0, sy = 0, sxx = 0, sxy = 0;
    auto fetch = [&](float (&batch)[Batch], int day) {
        const float* from = returns + day * Stocks + stock;
        UNROLL for (int i = 0; i < Batch; i++) batch[i] = from[i * Stocks];
    };
    auto add = [&](float (&batch)[Batch], int day) {
        UNROLL for (int i = 0; i < Batch; i++)
        {
            double x = xs[day + i], y = batch[i];
            sx += x, sy += y, sxx += x * x, sxy += x * y;
        }
    };
    fetch(even, 0);
    UNROLL for (int i = 0; i < Days; i += 64)
        if (i + threadIdx.x < Days)
            xs[i + threadIdx.x] = market[i + threadIdx.x];
    __syncthreads();
    _Pragma("unroll 1") for (int day = 0; day < Days; day += 2 * Batch)
    {
        fetch(odd, day + Batch);
        add(even, day);
        if (day + 2 * Batch < Days)
            fetch(even, day + 2 * Batch);
        add(odd, day + Batch);
    }
    double slope = (Days * sxy - sx * sy) / (Days * sxx - sx * sx);
    beta[stock] = slope;
    alpha[stock] = (sy - slope * sx) / Days;
}

// A block turns the slab of one a and one i, which is contiguous in the result.
KERNEL __launch_bounds__(256) sort_amplitudes(const double* IN t2, double* sorted, int, int)
{
    constexpr int Occ = 30, Virt = 160, Slab = Occ * Virt, Loads = (Slab + 255) / 256;
    __shared__ double tile[Occ][Virt + 1];
    unsigned t = threadIdx.x, a = blockIdx.x, i = blockIdx.y;
    double own[Loads];
    UNROLL for (int n = 0; n < Loads; n++)
    {
        unsigned e = min(t + 256 * n, Slab - 1u);
        own[n] = t2[((i * Occ + e / Virt) * Virt + a) * Virt + e % Virt];
    }
    UNROLL for (int n = 0; n < Loads; n++)
        if (unsigned e = t + 256 * n; e < Slab)
            tile[e / Virt][e % Virt] = own[n];
    __syncthreads();
    UNROLL for (int n = 0; n < Loads; n++)
        if (unsigned e = t + 256 * n; e < Slab)
            sorted[(a * Occ + i) * Slab + e] = tile[e % Occ][e / Occ];
}

KERNEL __launch_bounds__(256, 2) gray_scott(const float* IN a, const float* IN b, float* IN nextA, float* IN nextB, float diffusionA, float diffusionB, float feed, float kill)
{
    constexpr int Rows = 4096, Cols = 5120;
    int c0 = blockIdx.x * 128 + threadIdx.x % 32 * 4, r0 = blockIdx.y * 32 + threadIdx.x / 32 * 4;
    float nearA[6][6], nearB[6][6];
    auto fetch = [&](const float* field, float (&near)[6][6]) {
        UNROLL for (int j = 0; j < 6; j++)
        {
            const float* line = field + min(max(r0 + j - 1, 0), Rows - 1) * Cols;
            auto middle = load<4>(line + c0);
            UNROLL for (int v = 0; v < 4; v++) near[j][v + 1] = middle.at[v];
            near[j][0] = line[max(c0 - 1, 0)], near[j][5] = line[min(c0 + 4, Cols - 1)];
        }
    };
    auto laplacian = [](float (&f)[6][6], int r, int c) {
        float sides = f[r - 1][c] + f[r + 1][c] + f[r][c - 1] + f[r][c + 1];
        float corners = f[r - 1][c - 1] + f[r - 1][c + 1] + f[r + 1][c - 1] + f[r + 1][c + 1];
        return 0.2f * sides + 0.05f * corners - f[r][c];
    };
    fetch(a, nearA), fetch(b, nearB);
    UNROLL for (int j = 0; j < 4; j++)
    {
        Pack<float, 4> newA, newB;
        UNROLL for (int v = 0; v < 4; v++)
        {
            float oldA = nearA[j + 1][v + 1], oldB = nearB[j + 1][v + 1], reaction = oldA * oldB * oldB;
            newA.at[v] = oldA + (diffusionA * laplacian(nearA, j + 1, v + 1) - reaction + feed * (1 - oldA));
            newB.at[v] = oldB + (diffusionB * laplacian(nearB, j + 1, v + 1) + reaction - (feed + kill) * oldB);
        }
        int at = (r0 + j) * Cols + c0;
        if (c0 == 0)
            newA.at[0] = nextA[at], newB.at[0] = nextB[at];
        if (c0 == Cols - 4)
            newA.at[3] = nextA[at + 3], newB.at[3] = nextB[at + 3];
        if (r0 + j > 0 && r0 + j < Rows - 1)
            store(nextA + at, newA), store(nextB + at, newB);
    }
}

// A block makes 16 features for 128 runs of 8 points. Each line of input is loaded while the one before is used.
KERNEL __launch_bounds__(256, 2) globe_layer(const float* IN fields, const float* IN weights, const float* IN bias, float* features)
{
    constexpr int In = 20, Lats = 360, Lons = 720, Taps = In * 25, Runs = Lats * Lons / 8;
    __shared__ __align__(16) float table[Taps][16];
    int t = threadIdx.x, run = min(blockIdx.x * 128 + t % 128, Runs - 1u), group = t / 128 * 8;
    int lat = run / (Lons / 8), lon = run % (Lons / 8) * 8;
    int west = lon == 0 ? Lons - 2 : -2, east = lon == Lons - 8 ? 8 - Lons : 8;
    for (int e = t; e < Taps * 4; e += 256)
    {
        auto some = load<4>(weights + (blockIdx.y * 16 + e % 16) * Taps + e / 16 * 4);
        UNROLL for (int v = 0; v < 4; v++) table[e / 16 * 4 + v][e % 16] = some.at[v];
    }
    auto fetch = [&](int field, int p, float (&line)[12]) {
        Pack<float, 2> left = {}, right = {};
        Pack<float, 4> first = {}, second = {};
        const float* from = fields + (field * Lats + lat + p - 2) * Lons + lon;
        if (unsigned(lat + p - 2) < Lats)
            left = load<2>(from + west), first = load<4>(from), second = load<4>(from + 4), right = load<2>(from + east);
        UNROLL for (int v = 0; v < 2; v++) line[v] = left.at[v], line[10 + v] = right.at[v];
        UNROLL for (int v = 0; v < 4; v++) line[2 + v] = first.at[v], line[6 + v] = second.at[v];
    };
    float sum[8][8] = {}, line[12], next[12];
    fetch(0, 0, next);
    __syncthreads();
    _Pragma("unroll 2") for (unsigned step = 0; step < In * 5; step++)
    {
        UNROLL for (int i = 0; i < 12; i++) line[i] = next[i];
        fetch(min((step + 1) / 5, In - 1u), (step + 1) % 5, next);
        UNROLL for (int q = 0; q < 5; q++)
            UNROLL for (int f = 0; f < 8; f += 4)
            {
                auto taps = load<4>(&table[step * 5 + q][group + f]);
                UNROLL for (int v = 0; v < 4; v++)
                    UNROLL for (int i = 0; i < 8; i++) sum[f + v][i] += taps.at[v] * line[i + q];
            }
    }
    UNROLL for (int f = 0; f < 8; f++)
        UNROLL for (int i = 0; i < 8; i += 4)
        {
            int feature = blockIdx.y * 16 + group + f;
            Pack<float, 4> out;
            UNROLL for (int v = 0; v < 4; v++)
            {
                float value = sum[f][i + v] + bias[feature];
                out.at[v] = value < 0 ? 0.1f * value : value;
            }
            store(features + feature * Lats * Lons + run * 8 + i, out);
        }
}

// Two probes to a thread, in blocks of 128.
template <bool Fast> INLINE void coil(const float3* IN wire, const float3* IN probes, float3* field, float current, int count)
{
    constexpr int Segments = 2000, Chunk = 500;
    __shared__ float4 steps[Chunk], middles[Chunk];
    int id = blockIdx.x * 256 + threadIdx.x;
    float3 here[2] = {probes[min(id, count - 1)], probes[min(id + 128, count - 1)]}, total[2] = {};
    for (int first = 0; first < Segments; first += Chunk)
    {
        for (int s = threadIdx.x; s < Chunk; s += 128)
        {
            float3 from = wire[first + s], to = wire[first + s + 1];
            steps[s] = make_float4(to.x - from.x, to.y - from.y, to.z - from.z, 0);
            middles[s] = make_float4((from.x + to.x) * 0.5f, (from.y + to.y) * 0.5f, (from.z + to.z) * 0.5f, 0);
        }
        __syncthreads();
        _Pragma("unroll 4") for (int s = 0; s < Chunk; s++)
        {
            float4 dl = steps[s], middle = middles[s];
            UNROLL for (int i = 0; i < 2; i++)
            {
                float x = here[i].x - middle.x, y = here[i].y - middle.y, z = here[i].z - middle.z;
                float square = x * x + y * y + z * z, root = Fast ? rsqrtf(square) : sqrtf(square);
                float scale = Fast ? root * root * root : 1.f / (root * root * root);
                total[i].x += (dl.y * z - dl.z * y) * scale;
                total[i].y += (dl.z * x - dl.x * z) * scale;
                total[i].z += (dl.x * y - dl.y * x) * scale;
            }
        }
        __syncthreads();
    }
    float factor = 1e-7f * current;
    UNROLL for (int i = 0; i < 2; i++)
        if (id + 128 * i < count)
            field[id + 128 * i] = make_float3(total[i].x * factor, total[i].y * factor, total[i].z * factor);
}

KERNEL __launch_bounds__(128) coil_field(const float3* IN wire, const float3* IN probes, float3* field, float current, int count)
{
    coil<false>(wire, probes, field, current, count);
}

KERNEL __launch_bounds__(128) coil_field_fast(const float3* IN wire, const float3* IN probes, float3* field, float current, int count)
{
    coil<true>(wire, probes, field, current, count);
}

// A block holds 16 rows, and one lane adds up each in order.
KERNEL __launch_bounds__(256) posteriors(const double* IN likelihood, const double* IN prior, double* posterior, double* logEvidence)
{
    constexpr int Bins = 200, Held = 16 * Bins, Loads = (Held + 255) / 256;
    __shared__ double tile[16][Bins + 1], priors[Bins], evidences[16];
    unsigned t = threadIdx.x, start = blockIdx.x * Held;
    double own[Loads];
    UNROLL for (int n = 0; n < Loads; n++) own[n] = likelihood[start + min(t + 256 * n, Held - 1u)];
    if (t < Bins)
        priors[t] = prior[t];
    UNROLL for (int n = 0; n < Loads; n++)
        if (unsigned e = t + 256 * n; e < Held)
            tile[e / Bins][e % Bins] = own[n];
    __syncthreads();
    if (t < 16)
    {
        double evidence = 0;
        _Pragma("unroll 10") for (int z = 0; z < Bins; z++) evidence += priors[z] * tile[t][z];
        evidences[t] = evidence;
    }
    __syncthreads();
    _Pragma("unroll 4") for (unsigned e = t; e < Held; e += 256)
        posterior[start + e] = priors[e % Bins] * tile[e / Bins][e % Bins] / evidences[e / Bins];
    if (t < 16)
        logEvidence[blockIdx.x * 16 + t] = log(evidences[t]);
}

// A tile of 128 x 128 meets at most 182 rings. Eight copies of its tables keep neighbouring lanes apart.
KERNEL __launch_bounds__(256) radial_profile(const int* IN image, int beamX, int beamY, int* ringPhotons, int* ringPixels, int width, int rings)
{
    constexpr int Reach = 192;
    __shared__ int photons[Reach * 8], pixels[Reach * 8];
    int t = threadIdx.x, left = blockIdx.x * 128, top = blockIdx.y * 128, x = left + t % 32 * 4;
    auto ring_of = [](int dx, int dy) { return (int)sqrtf(dx * dx + dy * dy); };
    int inner = ring_of(min(max(beamX, left), left + 127) - beamX, min(max(beamY, top), top + 127) - beamY);
    UNROLL for (int i = 0; i < Reach * 8; i += 256) photons[i + t] = pixels[i + t] = 0;
    __syncthreads();
    for (int y = top + t / 32; y < top + 128; y += 32)
    {
        Pack<int, 4> some[4];
        UNROLL for (int j = 0; j < 4; j++) some[j] = load<4>(image + (y + 8 * j) * width + x);
        UNROLL for (int j = 0; j < 4; j++)
            UNROLL for (int v = 0; v < 4; v++)
            {
                int slot = (ring_of(x + v - beamX, y + 8 * j - beamY) - inner) * 8 + t % 8;
                if (some[j].at[v] >= 0)
                    atomicAdd(photons + slot, some[j].at[v]), atomicAdd(pixels + slot, 1);
            }
    }
    __syncthreads();
    if (t >= Reach || inner + t >= rings)
        return;
    int sum = 0, count = 0;
    UNROLL for (int i = 0; i < 8; i++) sum += photons[t * 8 + (t / 4 + i) % 8], count += pixels[t * 8 + (t / 4 + i) % 8];
    if (count > 0)
        atomicAdd(ringPhotons + inner + t, sum), atomicAdd(ringPixels + inner + t, count);
}

// In blocks of 128. A lane stands for four neighbouring threads, so each tree keeps its shape.
KERNEL __launch_bounds__(128) credit_losses(const float* IN assets, const float* IN threshold, const double* IN exposure, int, double* losses)
{
    constexpr int Loans = 3000;
    int scenario = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    double loss[4] = {};
    _Pragma("unroll 1") for (int first = lane * 4; first < Loans; first += 1024)
    {
        Pack<float, 4> values[8];
        UNROLL for (int i = 0; i < 8; i++) values[i] = load<4>(assets + scenario * Loans + min(first + 128 * i, Loans - 4));
        UNROLL for (int i = 0; i < 8; i++)
        {
            int loan = min(first + 128 * i, Loans - 4);
            auto limits = load<4>(threshold + loan);
            Pack<double, 2> owed[2] = {load<2>(exposure + loan), load<2>(exposure + loan + 2)};
            UNROLL for (int v = 0; v < 4; v++)
                loss[v] += (first + 128 * i < Loans) & (values[i].at[v] < limits.at[v]) ? owed[v / 2].at[v % 2] : 0.0;
        }
    }
    UNROLL for (int v = 0; v < 4; v++) loss[v] = lane_sum(loss[v]);
    if (lane == 0)
        losses[scenario] = (loss[0] + loss[2]) + (loss[1] + loss[3]);
}

KERNEL mark_changes(const unsigned* IN frame, unsigned* IN background, unsigned* IN mask, int threshold, int n)
{
    int i = (blockIdx.x * 256 + threadIdx.x) * 4;
    if (i >= n / 4)
        return;
    Pack<unsigned, 4> now = load<4>(frame + i), usual = load<4>(background + i), marks;
    // Two pixels at a time, each in 16 bits.
    auto follow = [](unsigned old, unsigned fresh) { return (7 * (old & 0xff00ff) + (fresh & 0xff00ff) + 0x40004) >> 3 & 0xff00ff; };
    UNROLL for (int v = 0; v < 4; v++)
    {
        marks.at[v] = __vcmpgtu4(__vabsdiffu4(now.at[v], usual.at[v]), threshold * 0x01010101u);
        usual.at[v] = follow(usual.at[v], now.at[v]) | follow(usual.at[v] >> 8, now.at[v] >> 8) << 8;
    }
    store(mask + i, marks), store(background + i, usual);
}

KERNEL __launch_bounds__(256) kalman_step(double* IN tracks, const float* IN readings, int, double dt, double processNoise, double sensorNoise)
{
    __shared__ double stage[256 * 5];
    int t = threadIdx.x;
    double *part = tracks + blockIdx.x * 256 * 5, *own = stage + 5 * t;
    float reading = readings[blockIdx.x * 256 + t];
    UNROLL for (int i = 0; i < 5; i++) stage[t + 256 * i] = part[t + 256 * i];
    __syncthreads();
    double range = own[0], rate = own[1], rangeVariance = own[2], covariance = own[3], rateVariance = own[4];
    range += rate * dt;
    rangeVariance += dt * (2 * covariance + dt * rateVariance);
    covariance += dt * rateVariance;
    rateVariance += processNoise * dt;
    if (reading >= 0)
    {
        double innovation = reading - range, s = rangeVariance + sensorNoise, rangeGain = rangeVariance / s, rateGain = covariance / s;
        range += rangeGain * innovation, rate += rateGain * innovation;
        rateVariance -= rateGain * covariance;
        covariance *= 1 - rangeGain, rangeVariance *= 1 - rangeGain;
    }
    own[0] = range, own[1] = rate, own[2] = rangeVariance, own[3] = covariance, own[4] = rateVariance;
    __syncthreads();
    UNROLL for (int i = 0; i < 5; i++) part[t + 256 * i] = stage[t + 256 * i];
}

// A block works out the terms of 64 nodes together, and one thread adds up each component in order.
KERNEL __launch_bounds__(256) nodal_forces(int, const int* IN starts, const int* IN neighbour, const float* IN k, const float* IN u, float* f)
{
    constexpr int MostNeighbours = 27;
    __shared__ float terms[64 * MostNeighbours * 3];
    int t = threadIdx.x, first = blockIdx.x * 64, base = starts[first], count = 3 * (starts[first + 64] - base);
    int node = first + min(t / 3, 63), begin = starts[node] - base, end = starts[node + 1] - base;
    for (int e0 = t; e0 < count; e0 += 1024)
    {
        float term[4];
        UNROLL for (int i = 0; i < 4; i++)
        {
            unsigned e = min(e0 + 256 * i, count - 1);
            const float *line = k + 9 * base + 3 * e, *other = u + 3 * neighbour[base + e / 3];
            term[i] = line[0] * other[0] + line[1] * other[1] + line[2] * other[2];
        }
        UNROLL for (int i = 0; i < 4; i++)
            if (e0 + 256 * i < count)
                terms[e0 + 256 * i] = term[i];
    }
    __syncthreads();
    if (t >= 192)
        return;
    float sum = 0;
    for (int b = begin; b < end; b++)
        sum += terms[3 * b + t % 3];
    f[3 * first + t] = sum;
}

// In blocks of 128.
KERNEL epidemics(const double* IN contactRate, const double* IN recoveryRate, double onsetRate, int days, int, double* peak, double* attackRate, int runs)
{
    constexpr int Steps = 4;
    constexpr double H = 1.0 / Steps;
    int run = blockIdx.x * 128 + threadIdx.x;
    if (run >= runs)
        return;
    double beta = contactRate[run], gamma = recoveryRate[run], susceptible = 0.9999, exposed = 0, infectious = 0.0001, highest = 0;
    _Pragma("unroll 5") for (int day = 0; day < days; day++)
    {
        UNROLL for (int step = 0; step < Steps; step++)
        {
            double infections = beta * susceptible * infectious, onsets = onsetRate * exposed, recoveries = gamma * infectious;
            susceptible -= H * infections;
            exposed += H * (infections - onsets);
            infectious += H * (onsets - recoveries);
        }
        if (infectious > highest)
            highest = infectious;
    }
    peak[run] = highest, attackRate[run] = 1 - susceptible;
}

KERNEL air_density(const float* IN pascals, const float* IN kelvins, const float* IN humidity, float* density, int nx, int ny)
{
    int i = (blockIdx.x * 256 + threadIdx.x) * 4;
    if (i >= nx * ny)
        return;
    auto p = load<4>(pascals + i), t = load<4>(kelvins + i), q = load<4>(humidity + i);
    UNROLL for (int v = 0; v < 4; v++) p.at[v] /= 287.05f * (t.at[v] * (1.f + 0.608f * q.at[v]));
    store(density + i, p);
}

// A thread makes 20 neighbouring sums from a ring of 24 samples in registers.
KERNEL __launch_bounds__(256, 3) matched_filter(const short* IN echoes, const float* IN pulse, float* response)
{
    constexpr int Samples = 60000, Taps = 480, Each = 20, Ring = Each + 4, Lags = 256 * Each;
    __shared__ __align__(16) float window[Lags + Taps], taps[Taps];
    int t = threadIdx.x, first = blockIdx.x * Lags, line = blockIdx.y * Samples;
    UNROLL for (int i = 0; i < Lags + Taps; i += 1024)
    {
        int e = i + 4 * t;
        auto raw = load<4>(echoes + line + min(first + e, Samples - 4));
        Pack<float, 4> wide;
        UNROLL for (int v = 0; v < 4; v++) wide.at[v] = first + e < Samples ? raw.at[v] : 0;
        if (e < Lags + Taps)
            store(window + e, wide);
    }
    if (4 * t < Taps)
        store(taps + 4 * t, load<4>(pulse + 4 * t));
    __syncthreads();
    if (first + t * Each >= Samples)
        return;
    Pack<float, 4> ring[Ring / 4];
    float sum[Each] = {};
    UNROLL for (int i = 0; i < Each; i += 4) ring[i / 4] = load<4>(window + t * Each + i);
    _Pragma("unroll 1") for (int m0 = 0; m0 < Taps; m0 += Ring)
        UNROLL for (int m = 0; m < Ring; m += 4)
        {
            ring[(m + Each) % Ring / 4] = load<4>(window + t * Each + m0 + m + Each);
            auto some = load<4>(taps + m0 + m);
            UNROLL for (int v = 0; v < 4; v++)
                UNROLL for (int i = 0; i < Each; i++) sum[i] += some.at[v] * ring[(m + v + i) % Ring / 4].at[(v + i) % 4];
        }
    UNROLL for (int i = 0; i < Each; i += 4)
        store(response + line + first + t * Each + i, Pack<float, 4>{sum[i], sum[i + 1], sum[i + 2], sum[i + 3]});
}
