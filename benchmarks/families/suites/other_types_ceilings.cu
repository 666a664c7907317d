// Hand-written ceilings for other_types.cs. ceilings.cuh is put in front of this file.

template <int Across> INLINE void covariance(const double* IN x, const double* IN y, const double* IN meanX, const double* IN meanY, double* cov, int days, int rows, int cols)
{
    tiled_product<double, 128, 16 * Across, 8, 8, Across, false, false>(blockIdx.y * 128, blockIdx.x * 16 * Across, days,
        [&](int i, int day) { return x[day * rows + min(i, rows - 1)] - meanX[min(i, rows - 1)]; },
        [&](int j, int day) { return y[day * cols + min(j, cols - 1)] - meanY[min(j, cols - 1)]; },
        [](int) { return 0.0; },
        [&](int i, int j, Pack<double, 2> sums) {
            if (i < rows && j < cols)
                store(cov + i * cols + j, Pack<double, 2>{sums.at[0] / (days - 1), sums.at[1] / (days - 1)});
        });
}

KERNEL __launch_bounds__(256) covariance_8x8(const double* IN x, const double* IN y, const double* IN meanX, const double* IN meanY, double* cov, int days, int rows, int cols)
{
    covariance<8>(x, y, meanX, meanY, cov, days, rows, cols);
}

KERNEL __launch_bounds__(256, 2) covariance_8x4(const double* IN x, const double* IN y, const double* IN meanX, const double* IN meanY, double* cov, int days, int rows, int cols)
{
    covariance<4>(x, y, meanX, meanY, cov, days, rows, cols);
}

KERNEL frame_levels(const short* IN pcm, int length, float* rms, int* peaks, int frames)
{
    int frame = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32, peak = 0;
    if (frame >= frames)
        return;
    long long energy = 0;
    _Pragma("unroll 4") for (int i = lane * 8; i < length; i += 256)
    {
        auto some = load<8>(pcm + frame * length + i);
        UNROLL for (int v = 0; v < 8; v++) energy += (long long)some.at[v] * some.at[v], peak = max(peak, abs((int)some.at[v]));
    }
    energy = lane_sum(energy);
    UNROLL for (int step = 16; step > 0; step /= 2) peak = max(peak, __shfl_xor_sync(~0u, peak, step));
    if (lane == 0)
        rms[frame] = (float)sqrt((double)energy / length) / 32768.f, peaks[frame] = peak;
}

// A key has the level above the inverted slice, so the largest key names the first of the brightest slices.
KERNEL __launch_bounds__(128) project_stack(const unsigned* IN stack, unsigned short* projection, short* depths, int w, int h, int slices)
{
    int p = (blockIdx.x * 128 + threadIdx.x) * 8;
    if (p >= w * h)
        return;
    unsigned keys[8] = {};
    _Pragma("unroll 4") for (int z = 0; z < slices; z++)
    {
        auto pairs = load<4>(stack + (z * w * h + p) / 2);
        UNROLL for (int v = 0; v < 8; v++)
            keys[v] = max(keys[v], (v % 2 ? pairs.at[v / 2] & 0xffff0000u : pairs.at[v / 2] << 16) | (0xffffu - z));
    }
    Pack<unsigned short, 8> levels;
    Pack<short, 8> from;
    UNROLL for (int v = 0; v < 8; v++) levels.at[v] = keys[v] >> 16, from.at[v] = 0xffffu - (keys[v] & 0xffffu);
    store(projection + p, levels);
    store(depths + p, from);
}

// Both sides are multiples of 64.
KERNEL rotate_clockwise(const unsigned* IN photo, unsigned* rotated, int height, int width)
{
    __shared__ unsigned tile[64][65];
    int x = threadIdx.x % 64, y = threadIdx.x / 64, c0 = blockIdx.x * 64, r0 = blockIdx.y * 64;
    UNROLL for (int i = 0; i < 64; i += 4) tile[y + i][x] = photo[(r0 + y + i) * width + c0 + x];
    __syncthreads();
    UNROLL for (int i = 0; i < 64; i += 4) rotated[(c0 + y + i) * height + height - 64 - r0 + x] = tile[63 - x][y + i];
}

// A thread takes two neighbours of a line through four planes.
KERNEL __launch_bounds__(256) heat_step(int nx, int ny, int nz, double r, const double* IN u, double* next)
{
    int plane = nx * ny, p = (blockIdx.x * 256 + threadIdx.x) * 2, i = p % nx, j = p / nx, k0 = blockIdx.y * 4;
    if (p >= plane)
        return;
    Pack<double, 2> own[6];
    UNROLL for (int s = 0; s < 6; s++) own[s] = load<2>(u + min(max(k0 + s - 1, 0), nz - 1) * plane + p);
    UNROLL for (int s = 1; s < 5; s++)
    {
        int k = k0 + s - 1, cell = k * plane + p;
        Pack<double, 2> here = own[s], result = here;
        if (j > 0 && j < ny - 1 && k > 0 && k < nz - 1)
        {
            auto south = load<2>(u + cell - nx), north = load<2>(u + cell + nx);
            double sides[2] = {u[cell - 1] + here.at[1], here.at[0] + u[cell + 2]};
            UNROLL for (int v = 0; v < 2; v++)
                if (i + v > 0 && i + v < nx - 1)
                    result.at[v] += r * (sides[v] + south.at[v] + north.at[v] + own[s - 1].at[v] + own[s + 1].at[v] - 6.0 * here.at[v]);
        }
        store(next + cell, result);
    }
}

// Four signed bytes as an operand, or a sum of their products. With these, tiled_product uses dp4a.
struct Bytes { int bits; };
struct BytesProduct { int left, right; };
INLINE BytesProduct operator*(Bytes left, Bytes right) { return {left.bits, right.bits}; }
INLINE void operator+=(Bytes& sum, BytesProduct product) { sum.bits = __dp4a(product.left, product.right, sum.bits); }

// The taps of one output lie side by side in the signal, so they make one row of a matrix.
KERNEL __launch_bounds__(256, 2) quantized_conv(const int* IN signal, const int* IN kernels, const int* IN biases, signed char* features,
    int, int, int, int, int, int, int shift, int positions)
{
    constexpr int Length = 3000, Steps = 1498, Stride = 2, Words = 64 / 4, Filters = 64, Depth = 5 * Words;
    tiled_product<Bytes, 256, 64, 8, 8, 8, true, true>(blockIdx.x * 256, 0, Depth,
        [&](int position, int k) {
            unsigned p = min(position, positions - 1);
            return Bytes{signal[(p / Steps * Length + p % Steps * Stride) * Words + k]};
        },
        [&](int filter, int k) { return Bytes{kernels[filter * Depth + k]}; },
        [](int) { return Bytes{0}; },
        [&](int position, int filter, Pack<Bytes, 4> sums) {
            Pack<signed char, 4> levels;
            UNROLL for (int v = 0; v < 4; v++) levels.at[v] = min(max((sums.at[v].bits + biases[filter + v]) >> shift, -128), 127);
            if (position < positions)
                store(features + position * Filters + filter, levels);
        });
}

KERNEL __launch_bounds__(128) interpolate_rain(const double* IN nodeX, const double* IN nodeY, const double* IN gaugeX, const double* IN gaugeY,
    const double* IN gaugeRain, double* rain, int nodes, int gauges)
{
    int first = blockIdx.x * 512 + threadIdx.x;
    double x[4], y[4], above[4] = {}, below[4] = {};
    UNROLL for (int i = 0; i < 4; i++) x[i] = nodeX[min(first + 128 * i, nodes - 1)], y[i] = nodeY[min(first + 128 * i, nodes - 1)];
    _Pragma("unroll 2") for (int g = 0; g < gauges; g++)
    {
        double gx = gaugeX[g], gy = gaugeY[g], fallen = gaugeRain[g];
        UNROLL for (int i = 0; i < 4; i++)
        {
            double dx = x[i] - gx, dy = y[i] - gy, weight = 1.0 / (dx * dx + dy * dy + 1e-6);
            above[i] += weight * fallen, below[i] += weight;
        }
    }
    UNROLL for (int i = 0; i < 4; i++)
        if (first + 128 * i < nodes)
            rain[first + 128 * i] = above[i] / below[i];
}

constexpr int Bands = 700;

KERNEL __launch_bounds__(256) standardize_warps(double* spectra)
{
    int lane = threadIdx.x % 32;
    double *row = spectra + (blockIdx.x * 8 + threadIdx.x / 32) * Bands + lane * 2, mean = 0, squares = 0;
    auto inside = [&](int i) { return lane * 2 + 64 * i < Bands; };
    Pack<double, 2> own[11];
    UNROLL for (int i = 0; i < 11; i++) own[i] = inside(i) ? load<2>(row + 64 * i) : Pack<double, 2>{};
    UNROLL for (int i = 0; i < 11; i++) mean += own[i].at[0] + own[i].at[1];
    mean = lane_sum(mean) / Bands;
    UNROLL for (int i = 0; i < 11; i++)
        if (inside(i))
            UNROLL for (int v = 0; v < 2; v++) own[i].at[v] -= mean, squares += own[i].at[v] * own[i].at[v];
    double sd = sqrt(lane_sum(squares) / (Bands - 1));
    UNROLL for (int i = 0; i < 11; i++)
        if (inside(i))
            store(row + 64 * i, Pack<double, 2>{own[i].at[0] / sd, own[i].at[1] / sd});
}

// A warp moves each row, and one lane makes its sums in order.
KERNEL __launch_bounds__(256) standardize_held(double* spectra)
{
    __shared__ __align__(16) double held[8][Bands + 2], means[8], deviations[8];
    int t = threadIdx.x, warp = t / 32, first = t % 32 * 2;
    double* row = spectra + (blockIdx.x * 8 + warp) * Bands;
    Pack<double, 2> own[11];
    UNROLL for (int i = 0; i < 11; i++) own[i] = load<2>(row + min(first + 64 * i, Bands - 2));
    UNROLL for (int i = 0; i < 11; i++)
        if (first + 64 * i < Bands)
            store(&held[warp][first + 64 * i], own[i]);
    __syncthreads();
    if (t < 8)
    {
        double mean = 0, squares = 0;
        _Pragma("unroll 20") for (int b = 0; b < Bands; b++) mean += held[t][b];
        mean /= Bands;
        _Pragma("unroll 20") for (int b = 0; b < Bands; b++) squares += (held[t][b] - mean) * (held[t][b] - mean);
        means[t] = mean, deviations[t] = sqrt(squares / (Bands - 1));
    }
    __syncthreads();
    for (int b = first; b < Bands; b += 64)
    {
        auto pair = load<2>(&held[warp][b]);
        UNROLL for (int v = 0; v < 2; v++) pair.at[v] = (pair.at[v] - means[warp]) / deviations[warp];
        store(row + b, pair);
    }
}

// Each lane counts in a bank of its own.
KERNEL __launch_bounds__(1024, 2) confusion_matrix(const unsigned* IN truth, const unsigned* IN predicted, int n, int, unsigned* matrix)
{
    constexpr int Classes = 19, Cells = Classes * Classes;
    __shared__ unsigned table[Cells * 32];
    int t = threadIdx.x;
    for (int i = t; i < Cells * 32; i += 1024)
        table[i] = 0;
    __syncthreads();
    for (int i = (blockIdx.x * 1024 + t) * 4; i < n / 4; i += gridDim.x * 4096)
    {
        auto labels = load<4>(truth + i), guesses = load<4>(predicted + i);
        UNROLL for (int p = 0; p < 16; p++)
        {
            unsigned label = labels.at[p / 4] >> p % 4 * 8 & 255, guess = guesses.at[p / 4] >> p % 4 * 8 & 255;
            if (label != 255)
                atomicAdd(table + (label * Classes + guess) * 32 + t % 32, 1u);
        }
    }
    __syncthreads();
    if (t < Cells)
    {
        unsigned total = 0;
        for (int lane = 0; lane < 32; lane++)
            total += table[t * 32 + (t + lane) % 32];
        atomicAdd(matrix + t, total);
    }
}

KERNEL largest_change(const double* IN previous, const double* IN current, double* blockMax)
{
    int block = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    double most = 0;
    UNROLL for (int i = 0; i < 128; i += 64)
    {
        auto before = load<2>(previous + block * 128 + lane * 2 + i), after = load<2>(current + block * 128 + lane * 2 + i);
        UNROLL for (int v = 0; v < 2; v++) most = fmax(most, fabs(after.at[v] - before.at[v]));
    }
    UNROLL for (int step = 16; step > 0; step /= 2) most = fmax(most, __shfl_xor_sync(~0u, most, step));
    if (lane == 0)
        blockMax[block] = most;
}

// The lines have no padding at this size.
KERNEL blend_overlay(unsigned* IN bitmap, int, const unsigned* IN overlay, int width, int height)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= width * height / 4)
        return;
    auto over = load<4>(overlay + 4 * i);
    unsigned under[3] = {bitmap[3 * i], bitmap[3 * i + 1], bitmap[3 * i + 2]}, out[3] = {};
    UNROLL for (int b = 0; b < 12; b++)
    {
        unsigned alpha = over.at[b / 3] >> 24, top = over.at[b / 3] >> b % 3 * 8 & 255, bottom = under[b / 4] >> b % 4 * 8 & 255;
        out[b / 4] |= (top * alpha + bottom * (255 - alpha) + 127) / 255 << b % 4 * 8;
    }
    UNROLL for (int word = 0; word < 3; word++) bitmap[3 * i + word] = out[word];
}

struct Holding { long long account; Pack<int, 2> instrumentAndQuantity; double paid; };

KERNEL mark_to_market(const Holding* IN holdings, const double* IN bids, const double* IN asks, double* results, int count)
{
    int first = blockIdx.x * 512 + threadIdx.x;
    Holding own[2] = {holdings[min(first, count - 1)], holdings[min(first + 256, count - 1)]};
    UNROLL for (int i = 0; i < 2; i++)
    {
        int quantity = own[i].instrumentAndQuantity.at[1];
        double price = (quantity >= 0 ? bids : asks)[own[i].instrumentAndQuantity.at[0]];
        if (first + 256 * i < count)
            store(results + 2 * (first + 256 * i), Pack<double, 2>{price * quantity, (price - own[i].paid) * quantity});
    }
}

KERNEL page_rank_lanes(const int* IN starts, const int* IN sources, const double* IN share, double* ranks, double damping, int pages)
{
    int page = min(blockIdx.x * 32 + threadIdx.x / 8, pages - 1u), end = starts[page + 1];
    double sum = 0;
    for (int j = starts[page] + threadIdx.x % 8; j < end; j += 32)
    {
        double shares[4];
        UNROLL for (int i = 0; i < 4; i++) shares[i] = j + 8 * i < end ? share[sources[j + 8 * i]] : 0.0;
        UNROLL for (int i = 0; i < 4; i++) sum += shares[i];
    }
    sum = lane_sum<8>(sum);
    if (threadIdx.x % 8 == 0)
        ranks[page] = (1 - damping) / pages + damping * sum;
}

KERNEL __launch_bounds__(256) page_rank_staged(const int* IN starts, const int* IN sources, const double* IN share, double* ranks, double damping, int pages)
{
    double sum = 0;
    staged_segments<double, 2560>(starts, pages, [&](int j) { return share[sources[j]]; }, [&](double one) { sum += one; });
    int page = blockIdx.x * 128 + threadIdx.x;
    if (threadIdx.x < 128 && page < pages)
        ranks[page] = (1 - damping) / pages + damping * sum;
}

KERNEL solve_kepler(const double* IN means, const double* IN eccentricities, double* anomalies, double tolerance, int most, int n)
{
    int body = blockIdx.x * 128 + threadIdx.x, rounds = 0;
    if (body >= n)
        return;
    double mean = means[body], e = eccentricities[body], anomaly = e < 0.8 ? mean : 3.141592653589793, delta, sine, cosine;
    do
    {
        sincos(anomaly, &sine, &cosine);
        delta = (anomaly - e * sine - mean) / (1.0 - e * cosine);
        anomaly -= delta;
    } while (fabs(delta) > tolerance && ++rounds < most);
    anomalies[body] = anomaly;
}

KERNEL unix_time(const long long* IN ticks, unsigned* seconds, int n)
{
    int i = (blockIdx.x * 256 + threadIdx.x) * 4;
    if (i >= n)
        return;
    Pack<long long, 2> pairs[2] = {load<2>(ticks + i), load<2>(ticks + i + 2)};
    Pack<unsigned, 4> out;
    UNROLL for (int v = 0; v < 4; v++) out.at[v] = (pairs[v / 2].at[v % 2] - 621355968000000000LL) / 10000000;
    store(seconds + i, out);
}

// With these, tiled_product adds where it would multiply, and takes the least where it would add.
struct Fare { int cents; };
INLINE Fare operator*(Fare first, Fare second) { return {first.cents + second.cents}; }
INLINE void operator+=(Fare& cheapest, Fare other) { cheapest.cents = min(cheapest.cents, other.cents); }

KERNEL __launch_bounds__(256, 2) cheapest_via_hub(const Fare* IN toHub, const Fare* IN fromHub, Fare* fares, int origins, int hubs, int destinations)
{
    tiled_product<Fare, 128, 128, 8, 8, 8, true, false>(blockIdx.y * 128, blockIdx.x * 128, hubs,
        [&](int origin, int hub) { return toHub[min(origin, origins - 1) * hubs + hub]; },
        [&](int destination, int hub) { return fromHub[hub * destinations + min(destination, destinations - 1)]; },
        [](int) { return Fare{1000000000}; },
        [&](int origin, int destination, Pack<Fare, 4> cheapest) {
            if (origin < origins && destination < destinations)
                store(fares + origin * destinations + destination, cheapest);
        });
}
