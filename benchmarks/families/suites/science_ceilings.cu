// Hand-written ceilings for science.cs. ceilings.cuh is put in front of this file.

struct alignas(8) Phasor { float re, im; };
// The left factor is conjugated.
INLINE Phasor operator*(Phasor w, Phasor x) { return {w.re * x.re + w.im * x.im, w.re * x.im - w.im * x.re}; }
INLINE void operator+=(Phasor& sum, Phasor term) { sum.re += term.re, sum.im += term.im; }

template <int Width, int Depth> INLINE void beam_tile(const Phasor* IN steering, const Phasor* IN signals, Phasor* beams)
{
    constexpr int Sensors = 192, Beams = 256, Snapshots = 32000;
    tiled_product<Phasor, 64, Width, Depth, 4, Width / 16, false, false>(blockIdx.x * 64, blockIdx.y * Width, Sensors,
        [&](int beam, int s) { return steering[s * Beams + beam]; },
        [&](int snapshot, int s) { return signals[s * Snapshots + snapshot]; },
        [](int) { return Phasor{}; },
        [&](int beam, int snapshot, Pack<Phasor, 2> sums) { store(beams + beam * Snapshots + snapshot, sums); });
}

KERNEL __launch_bounds__(256, 1) form_beams_wide(const Phasor* IN steering, const Phasor* IN signals, Phasor* beams, int, int, int)
{
    beam_tile<128, 8>(steering, signals, beams);
}

KERNEL __launch_bounds__(256, 2) form_beams(const Phasor* IN steering, const Phasor* IN signals, Phasor* beams, int, int, int)
{
    beam_tile<64, 16>(steering, signals, beams);
}

KERNEL __launch_bounds__(256, 4) present_values(const double* IN flows, const double* IN survival, const double* IN rates, double* values, int policies, int months)
{
    int policy = blockIdx.x * 32 + threadIdx.x;
    bool sums = threadIdx.x < 32 && policy < policies;
    double monthly = sums ? 1.0 / (1.0 + rates[policy] / 12.0) : 0.0, discount = 1, pv = 0;
    staged_rows<double, 64>(flows, survival, policies, months, [&](double flow, double alive) {
        discount *= monthly;
        pv += flow * alive * discount;
    });
    if (sums)
        values[policy] = pv;
}

KERNEL __launch_bounds__(128, 4) climatology(const float* IN daily, int days, int cells, float* mean, float* deviation)
{
    constexpr int Ahead = 32;
    constexpr float Missing = -999.f;
    int cell = blockIdx.x * 128 + threadIdx.x, valid = 0;
    if (cell >= cells)
        return;
    auto read = [&](int day) { return day < days ? daily[day * cells + cell] : Missing; };
    float next[Ahead];
    double sum = 0, squares = 0;
    UNROLL for (int i = 0; i < Ahead; i++) next[i] = read(i);
    for (int day = 0; day < days; day += Ahead)
    {
        float now[Ahead];
        UNROLL for (int i = 0; i < Ahead; i++) now[i] = next[i], next[i] = read(day + Ahead + i);
        UNROLL for (int i = 0; i < Ahead; i++)
        {
            double reading = now[i] == Missing ? 0.f : now[i];
            sum += reading, squares += reading * reading, valid += now[i] != Missing;
        }
    }
    mean[cell] = valid > 1 ? (float)(sum / valid) : Missing;
    deviation[cell] = valid > 1 ? (float)sqrt((squares - sum * sum / valid) / (valid - 1)) : Missing;
}

// Each word holds two values.
KERNEL __launch_bounds__(256) demultiplex(const unsigned* IN records, unsigned* traces, int samples, int geophones)
{
    int geophone = blockIdx.x * 32 + threadIdx.x % 4 * 8, sample = blockIdx.y * 512 + threadIdx.x / 4 * 8;
    if (sample >= samples)
        return;
    Pack<unsigned, 4> in[8];
    UNROLL for (int s = 0; s < 8; s++) in[s] = load<4>(records + ((blockIdx.z * samples + sample + s) * geophones + geophone) / 2);
    UNROLL for (int g = 0; g < 8; g++)
    {
        Pack<unsigned, 4> out;
        UNROLL for (int v = 0; v < 4; v++) out.at[v] = __byte_perm(in[2 * v].at[g / 2], in[2 * v + 1].at[g / 2], g % 2 ? 0x7632 : 0x5410);
        store(traces + ((blockIdx.z * geophones + geophone + g) * samples + sample) / 2, out);
    }
}

KERNEL __launch_bounds__(256, 2) wave_step(const float* IN previous, const float* IN current, float* IN next, const float* IN velocity, const float* IN coefficients, float dtOverDx, int nz, int nx)
{
    int x = blockIdx.x * 128 + threadIdx.x % 32 * 4, z = blockIdx.y * 32 + threadIdx.x / 32 * 4;
    if (x < 4 || x >= nx - 4 || z < 4 || z >= nz - 4)
        return;
    Pack<float, 4> column[12];
    UNROLL for (int j = 0; j < 12; j++) column[j] = load<4>(current + (z - 4 + j) * nx + x);
    UNROLL for (int j = 0; j < 4; j++)
    {
        int place = (z + j) * nx + x;
        Pack<float, 4> line[3] = {load<4>(current + place - 4), column[j + 4], load<4>(current + place + 4)}, out;
        auto before = load<4>(previous + place), speed = load<4>(velocity + place);
        auto along = [&](int i) { return line[(i + 4) / 4].at[(i + 4) % 4]; };
        UNROLL for (int v = 0; v < 4; v++)
        {
            float laplacian = 2.f * coefficients[0] * along(v), courant = speed.at[v] * dtOverDx;
            UNROLL for (int k = 1; k <= 4; k++)
                laplacian += coefficients[k] * (along(v - k) + along(v + k) + column[j + 4 - k].at[v] + column[j + 4 + k].at[v]);
            out.at[v] = 2.f * along(v) - before.at[v] + courant * courant * laplacian;
        }
        store(next + place, out);
    }
}

KERNEL __launch_bounds__(256, 2) volume_layer(const float* IN volume, const float* IN kernels, const float* IN biases, const float* IN slopes, float* maps, int, int)
{
    constexpr int InMaps = 16, In = 66, Out = 64, Taps = InMaps * 27;
    __shared__ __align__(16) float table[Taps][16];
    int t = threadIdx.x, first = blockIdx.y * 16, voxel = (blockIdx.x * 256 + t) * 4;
    UNROLL for (int i = 0; i < Taps / 16; i++) table[t / 16 + 16 * i][t % 16] = kernels[(first + t % 16) * Taps + t / 16 + 16 * i];
    __syncthreads();
    const float* corner = volume + (voxel / (Out * Out) * In + voxel / Out % Out) * In + voxel % Out;
    float sum[16][4] = {};
    _Pragma("unroll 1") for (int m = 0; m < InMaps; m++)
        UNROLL for (int line = 0; line < 9; line++)
        {
            Pack<float, 2> near[3];
            UNROLL for (int i = 0; i < 3; i++) near[i] = load<2>(corner + ((m * In + line / 3) * In + line % 3) * In + 2 * i);
            UNROLL for (int dx = 0; dx < 3; dx++)
                UNROLL for (int f = 0; f < 16; f += 4)
                {
                    auto taps = load<4>(&table[m * 27 + line * 3 + dx][f]);
                    UNROLL for (int i = 0; i < 4; i++)
                        UNROLL for (int v = 0; v < 4; v++) sum[f + i][v] += taps.at[i] * near[(v + dx) / 2].at[(v + dx) % 2];
                }
        }
    UNROLL for (int f = 0; f < 16; f++)
    {
        Pack<float, 4> out;
        UNROLL for (int v = 0; v < 4; v++)
        {
            float total = sum[f][v] + biases[first + f];
            out.at[v] = total >= 0.f ? total : slopes[first + f] * total;
        }
        store(maps + (first + f) * Out * Out * Out + voxel, out);
    }
}

// Every pair is still looked at, but signs are worked out only where one of eight lies within the cutoff.
KERNEL __launch_bounds__(128) lennard_jones(const float* IN pos, float* force, int atoms, float box, float cutoff)
{
    constexpr int Tile = 3200;
    __shared__ __align__(16) float tile[3 * Tile];
    int i = blockIdx.x * 128 + threadIdx.x;
    float own[3] = {pos[3 * i], pos[3 * i + 1], pos[3 * i + 2]}, sum[3] = {}, limit = cutoff * cutoff;
    for (int base = 0; base < atoms; base += Tile)
    {
        __syncthreads();
        _Pragma("unroll 10") for (int e = threadIdx.x * 4; e < 3 * Tile; e += 512) store(tile + e, load<4>(pos + 3 * base + e));
        __syncthreads();
        for (int group = 0; group < Tile; group += 32)
        {
            float nearest[4] = {limit, limit, limit, limit};
            Pack<float, 4> others[24];
            UNROLL for (int e = 0; e < 24; e++) others[e] = load<4>(tile + 3 * group + 4 * e);
            UNROLL for (int j = 0; j < 32; j++)
            {
                float d[3];
                UNROLL for (int c = 0; c < 3; c++)
                {
                    float apart = fabsf(own[c] - others[(3 * j + c) / 4].at[(3 * j + c) % 4]);
                    d[c] = fminf(apart, box - apart);
                }
                nearest[j / 8] = fminf(nearest[j / 8], d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
            }
            UNROLL for (int part = 0; part < 4; part++)
                if (nearest[part] < limit)
                    _Pragma("unroll 1") for (int j = group + 8 * part; j < group + 8 * part + 8; j++)
                    {
                        float d[3];
                        UNROLL for (int c = 0; c < 3; c++)
                        {
                            float apart = own[c] - tile[3 * j + c];
                            d[c] = fabsf(apart) > 0.5f * box ? apart - copysignf(box, apart) : apart;
                        }
                        float r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
                        if (r2 < limit && base + j != i)
                        {
                            float inv2 = 1.f / r2, inv6 = inv2 * inv2 * inv2, f = 48.f * inv2 * inv6 * (inv6 - 0.5f);
                            UNROLL for (int c = 0; c < 3; c++) sum[c] += f * d[c];
                        }
                    }
        }
    }
    UNROLL for (int c = 0; c < 3; c++) force[3 * i + c] = sum[c];
}

// For up to 2048 genes. The total is an integer, so its order does not matter.
KERNEL __launch_bounds__(128) log_normalize(const int* IN counts, float* expression, float targetTotal, int genes)
{
    __shared__ int totals[4];
    int t = threadIdx.x, start = blockIdx.x * genes, total = 0;
    Pack<int, 4> own[4];
    UNROLL for (int i = 0; i < 4; i++) own[i] = 4 * t + 512 * i < genes ? load<4>(counts + start + 4 * t + 512 * i) : Pack<int, 4>{};
    UNROLL for (int i = 0; i < 16; i++) total += own[i / 4].at[i % 4];
    total = lane_sum(total);
    if (t % 32 == 0)
        totals[t / 32] = total;
    __syncthreads();
    total = totals[0] + totals[1] + totals[2] + totals[3];
    float scale = total > 0 ? targetTotal / total : 0.f;
    UNROLL for (int i = 0; i < 4; i++)
    {
        Pack<float, 4> out;
        UNROLL for (int v = 0; v < 4; v++) out.at[v] = logf(1.f + own[i].at[v] * scale);
        if (4 * t + 512 * i < genes)
            store(expression + start + 4 * t + 512 * i, out);
    }
}

KERNEL __launch_bounds__(1024, 2) deposit_charge(const float* IN px, const float* IN py, float* rho, float charge, int n)
{
    constexpr unsigned Ny = 64, Nx = 128;
    __shared__ float table[Ny * Nx];
    for (int e = threadIdx.x; e < Ny * Nx; e += 1024)
        table[e] = 0;
    __syncthreads();
    for (int p = (blockIdx.x * 1024 + threadIdx.x) * 4; p < n; p += gridDim.x * 4096)
    {
        auto xs = load<4>(px + p), ys = load<4>(py + p);
        UNROLL for (int v = 0; v < 4; v++)
        {
            unsigned i = xs.at[v], j = ys.at[v], i1 = (i + 1) % Nx, j1 = (j + 1) % Ny;
            float wx = xs.at[v] - i, wy = ys.at[v] - j;
            atomicAdd(table + j * Nx + i, charge * (1.f - wx) * (1.f - wy));
            atomicAdd(table + j * Nx + i1, charge * wx * (1.f - wy));
            atomicAdd(table + j1 * Nx + i, charge * (1.f - wx) * wy);
            atomicAdd(table + j1 * Nx + i1, charge * wx * wy);
        }
    }
    __syncthreads();
    for (int e = threadIdx.x; e < Ny * Nx; e += 1024)
        atomicAdd(rho + e, table[e]);
}

// Each tree keeps its shape: three levels within a lane, then five across the lanes.
KERNEL __launch_bounds__(256) line_fit_sums(const float* IN xs, const float* IN ys, double* sums, int trees)
{
    int tree = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32, start = tree * 256 + lane * 8;
    if (tree >= trees)
        return;
    Pack<float, 4> x[2] = {load<4>(xs + start), load<4>(xs + start + 4)}, y[2] = {load<4>(ys + start), load<4>(ys + start + 4)};
    double part[4][8];
    UNROLL for (int i = 0; i < 8; i++)
    {
        double a = x[i / 4].at[i % 4], b = y[i / 4].at[i % 4];
        part[0][i] = a, part[1][i] = b, part[2][i] = a * a, part[3][i] = a * b;
    }
    UNROLL for (int gap = 1; gap < 8; gap *= 2)
        UNROLL for (int i = 0; i < 8; i += 2 * gap)
            UNROLL for (int k = 0; k < 4; k++) part[k][i] += part[k][i + gap];
    // Partners split the sums between them, so that after two levels a lane has only sum number lane % 4.
    auto trade = [&](double low, double high, int gap) { return (lane & gap ? high : low) + __shfl_xor_sync(~0u, lane & gap ? low : high, gap); };
    double plain = trade(part[0][0], part[1][0], 1), products = trade(part[2][0], part[3][0], 1), total = trade(plain, products, 2);
    UNROLL for (int gap = 4; gap < 32; gap *= 2) total += __shfl_xor_sync(~0u, total, gap);
    if (lane < 4)
        sums[tree * 4 + lane] = total;
}

KERNEL __launch_bounds__(256) yuv_to_rgb(const unsigned* IN yPlane, const unsigned* IN uPlane, const unsigned* IN vPlane, unsigned* IN rgb, int width, int height)
{
    int i = blockIdx.x * 256 + threadIdx.x, across = width / 16;
    if (i >= across * height / 2)
        return;
    int upper = i / across * 2 * across + i % across;
    auto us = load<2>(uPlane + 2 * i), vs = load<2>(vPlane + 2 * i);
    Pack<unsigned, 4> ys[2] = {load<4>(yPlane + 4 * upper), load<4>(yPlane + 4 * (upper + across))};
    auto byte = [](const auto& words, int b) { return (int)__byte_perm(words.at[b / 4], 0, 0x4440 + b % 4); };
    UNROLL for (int line = 0; line < 2; line++)
    {
        // Clipped before the shift, so that a level is the second byte of its word.
        unsigned levels[48];
        UNROLL for (int p = 0; p < 16; p++)
        {
            int d = byte(us, p / 2) - 128, e = byte(vs, p / 2) - 128;
            int tint[3] = {409 * e, -100 * d - 208 * e, 516 * d};
            UNROLL for (int c = 0; c < 3; c++) levels[3 * p + c] = max(min(298 * byte(ys[line], p) + (tint[c] + 128 - 298 * 16), 65535), 0);
        }
        UNROLL for (int part = 0; part < 3; part++)
        {
            Pack<unsigned, 4> out;
            UNROLL for (int v = 0; v < 4; v++)
            {
                const unsigned* four = levels + 16 * part + 4 * v;
                out.at[v] = __byte_perm(__byte_perm(four[0], four[1], 0x51), __byte_perm(four[2], four[3], 0x51), 0x5410);
            }
            store(rgb + 12 * (upper + line * across) + 4 * part, out);
        }
    }
}

KERNEL __launch_bounds__(256) update_stress(float* IN points, const float* IN steps, int, float lambda, float mu, float yieldStress)
{
    __shared__ __align__(16) float state[256 * 7], strain[256 * 6];
    int t = threadIdx.x;
    points += blockIdx.x * 256 * 7, steps += blockIdx.x * 256 * 6;
    // The first threads take a second piece; the others repeat their first.
    int moreState = t < 192 ? 1024 + 4 * t : 4 * t, moreStrain = t < 128 ? 1024 + 4 * t : 4 * t;
    Pack<float, 4> in[4] = {load<4>(points + 4 * t), load<4>(points + moreState), load<4>(steps + 4 * t), load<4>(steps + moreStrain)};
    store(state + 4 * t, in[0]), store(state + moreState, in[1]), store(strain + 4 * t, in[2]), store(strain + moreStrain, in[3]);
    __syncthreads();
    float *own = state + 7 * t, *de = strain + 6 * t, s[6], swelling = lambda * (de[0] + de[1] + de[2]);
    UNROLL for (int c = 0; c < 3; c++) s[c] = own[c] + swelling + 2.f * mu * de[c], s[c + 3] = own[c + 3] + mu * de[c + 3];
    float mean = (s[0] + s[1] + s[2]) / 3.f, shrink = 1;
    UNROLL for (int c = 0; c < 3; c++) s[c] -= mean;
    float mises = sqrtf(1.5f * (s[0] * s[0] + s[1] * s[1] + s[2] * s[2]) + 3.f * (s[3] * s[3] + s[4] * s[4] + s[5] * s[5]));
    if (mises > yieldStress)
        shrink = yieldStress / mises, own[6] += (mises - yieldStress) / (3.f * mu);
    UNROLL for (int c = 0; c < 3; c++) own[c] = mean + shrink * s[c], own[c + 3] = shrink * s[c + 3];
    __syncthreads();
    store(points + 4 * t, load<4>(state + 4 * t));
    if (t < 192)
        store(points + moreState, load<4>(state + moreState));
}

// For rows of up to 32 entries, one of which is on the diagonal.
KERNEL __launch_bounds__(256) jacobi_lanes(int, const int* IN starts, const int* IN columns, const double* IN a, const double* IN b, const double* IN xOld, double* xNew)
{
    int row = blockIdx.x * 32 + threadIdx.x / 8, k = starts[row] + threadIdx.x % 8, end = starts[row + 1], column[4];
    double entry[4], sum = 0, diagonal = 0, right = b[row];
    UNROLL for (int i = 0; i < 4; i++)
        column[i] = k + 8 * i < end ? columns[k + 8 * i] : row, entry[i] = k + 8 * i < end ? a[k + 8 * i] : 0.0;
    UNROLL for (int i = 0; i < 4; i++)
    {
        double x = xOld[column[i]];
        sum += column[i] == row ? 0.0 : entry[i] * x, diagonal += column[i] == row ? entry[i] : 0.0;
    }
    sum = lane_sum<8>(sum), diagonal = lane_sum<8>(diagonal);
    if (threadIdx.x % 8 == 0)
        xNew[row] = (right - sum) / diagonal;
}

// Blocks of 64 rows, of up to 27 entries each.
KERNEL __launch_bounds__(64, 8) jacobi_staged(int, const int* IN starts, const int* IN columns, const double* IN a, const double* IN b, const double* IN xOld, double* xNew)
{
    constexpr int Longest = 27;
    __shared__ double entries[64 * Longest];
    __shared__ int places[64 * Longest];
    int t = threadIdx.x, row = blockIdx.x * 64 + t, base = starts[row - t], last = starts[row - t + 64] - 1;
    int begin = starts[row] - base, end = starts[row + 1] - base;
    double rest = b[row], diagonal = 1, x[Longest];
    UNROLL for (int i = 0; i < Longest; i++)
    {
        int k = min(base + t + 64 * i, last);
        entries[t + 64 * i] = a[k], places[t + 64 * i] = columns[k];
    }
    __syncthreads();
    UNROLL for (int i = 0; i < Longest; i++) x[i] = xOld[places[begin + i]];
    UNROLL for (int i = 0; i < Longest; i++)
    {
        double entry = entries[begin + i];
        bool inRow = begin + i < end, onDiagonal = places[begin + i] == row;
        diagonal = inRow && onDiagonal ? entry : diagonal;
        rest = inRow && !onDiagonal ? rest - entry * x[i] : rest;
    }
    xNew[row] = rest / diagonal;
}

// A warp takes 4 angles by 8 speeds, whose flights are about equally long.
KERNEL __launch_bounds__(256) range_table(const float* IN speeds, const float* IN angles, float* ranges, float drag, float dt, int speedCount, int angleCount)
{
    int t = threadIdx.x;
    int a = angleCount - 1 - (int)(blockIdx.x * 16 + t / 64 * 4 + t % 4), s = speedCount - 1 - (int)(blockIdx.y * 16 + t / 4 % 16);
    if (a < 0 || s < 0)
        return;
    float vx = speeds[s] * cosf(angles[a]), vy = speeds[s] * sinf(angles[a]), x = 0, y = 0;
    auto step = [&] {
        float speed = sqrtf(vx * vx + vy * vy);
        vx -= drag * speed * vx * dt, vy -= (9.81f + drag * speed * vy) * dt;
        x += vx * dt, y += vy * dt;
        return y > 0.f;
    };
    while (step() && step() && step() && step()) {}
    ranges[s * angleCount + a] = x - y * vx / vy;
}

KERNEL __launch_bounds__(256) calibrate(const unsigned* IN raw, const float* IN pedestals, const float* IN gains, float* IN volts, int channels)
{
    int channel = (blockIdx.x * 256 + threadIdx.x) * 4, start = blockIdx.y * 4 * channels + channel;
    auto pedestal = load<4>(pedestals + channel), gain = load<4>(gains + channel);
    Pack<unsigned, 2> in[4];
    UNROLL for (int i = 0; i < 4; i++) in[i] = load<2>(raw + (start + i * channels) / 2);
    UNROLL for (int i = 0; i < 4; i++)
    {
        Pack<float, 4> out;
        UNROLL for (int v = 0; v < 4; v++) out.at[v] = ((in[i].at[v / 2] >> v % 2 * 16 & 0xffff) - pedestal.at[v]) * gain.at[v];
        store(volts + start + i * channels, out);
    }
}

KERNEL __launch_bounds__(128, 6) kernel_regression(const float* IN obsX, const float* IN obsY, const float* IN queries, float* fitted, float bandwidth, int observations, int count)
{
    constexpr int Tile = 2000;
    __shared__ __align__(16) float tileX[Tile], tileY[Tile];
    int q = blockIdx.x * 128 + threadIdx.x;
    float at = queries[min(q, count - 1)], falloff = -0.5f / (bandwidth * bandwidth), weighted = 0, weights = 0;
    for (int start = 0; start < observations; start += Tile)
    {
        __syncthreads();
        for (int e = threadIdx.x * 4; e < Tile; e += 512)
            store(tileX + e, load<4>(obsX + start + e)), store(tileY + e, load<4>(obsY + start + e));
        __syncthreads();
        _Pragma("unroll 5") for (int k = 0; k < Tile; k += 4)
        {
            auto xs = load<4>(tileX + k), ys = load<4>(tileY + k);
            UNROLL for (int v = 0; v < 4; v++)
            {
                float gap = at - xs.at[v], weight = expf(falloff * gap * gap);
                weighted += weight * ys.at[v], weights += weight;
            }
        }
    }
    if (q < count)
        fitted[q] = weighted / weights;
}
