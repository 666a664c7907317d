// Hand-written ceilings for everyday.cs. ceilings.cuh is put in front of this file.

KERNEL __launch_bounds__(256) cross_products(const double* IN x, const double* IN y, double* xty, int depth, int rows, int cols)
{
    tiled_product<double, 128, 128, 8, 8, 8, false, false>(blockIdx.y * 128, blockIdx.x * 128, depth,
        [&](int i, int k) { return x[k * rows + min(i, rows - 1)]; },
        [&](int j, int k) { return y[k * cols + min(j, cols - 1)]; },
        [](int) { return 0.0; },
        [&](int i, int j, Pack<double, 2> sums) {
            if (i < rows && j < cols)
                store(xty + i * cols + j, sums);
        });
}

KERNEL cosine_warps(const float* IN embeddings, const float* IN query, float* scores, int, int docs)
{
    constexpr int Dim = 384;
    int doc = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (doc >= docs)
        return;
    float dot = 0, docNorm = 0, queryNorm = 0;
    UNROLL for (int k = 0; k < Dim; k += 128)
    {
        auto e = load<4>(embeddings + doc * Dim + k + lane * 4), q = load<4>(query + k + lane * 4);
        UNROLL for (int v = 0; v < 4; v++)
            dot += e.at[v] * q.at[v], docNorm += e.at[v] * e.at[v], queryNorm += q.at[v] * q.at[v];
    }
    dot = lane_sum(dot), docNorm = lane_sum(docNorm), queryNorm = lane_sum(queryNorm);
    if (lane == 0)
        scores[doc] = dot / (sqrtf(docNorm) * sqrtf(queryNorm));
}

KERNEL __launch_bounds__(256, 4) cosine_staged(const float* IN embeddings, const float* IN query, float* scores, int dim, int docs)
{
    float dot = 0, docNorm = 0, queryNorm = 0;
    staged_rows<float, 128>(embeddings, query, docs, dim, [&](float e, float q) { dot += e * q, docNorm += e * e, queryNorm += q * q; });
    int doc = blockIdx.x * 32 + threadIdx.x;
    if (threadIdx.x < 32 && doc < docs)
        scores[doc] = dot / (sqrtf(docNorm) * sqrtf(queryNorm));
}

// A reading and its frame share one integer, so that the greatest is the highest reading at its first frame.
KERNEL __launch_bounds__(256, 5) channel_peaks(const short* IN samples, int frames, int channels, short* peak, int* peakFrame)
{
    __shared__ int found[32][65];
    int t = threadIdx.x, first = blockIdx.x * 64, best[8];
    UNROLL for (int v = 0; v < 8; v++) best[v] = -2147483647 - 1;
    _Pragma("unroll 5") for (int base = 0; base < frames; base += 32)
    {
        int frame = base + t / 8;
        int4 got = *(const int4*)(samples + frame * channels + first + t % 8 * 8);
        int pairs[4] = {got.x, got.y, got.z, got.w};
        UNROLL for (int v = 0; v < 8; v++)
            best[v] = max(best[v], (int)__byte_perm(65535 - frame, pairs[v / 2], v % 2 ? 0x7610 : 0x5410));
    }
    UNROLL for (int v = 0; v < 8; v++) found[t / 8][t % 8 * 8 + v] = best[v];
    __syncthreads();
    if (t >= 64)
        return;
    int most = found[0][t];
    UNROLL for (int i = 1; i < 32; i++) most = max(most, found[i][t]);
    peak[first + t] = most >> 16;
    peakFrame[first + t] = 65535 - (most & 65535);
}

KERNEL __launch_bounds__(256) rotate_clockwise(const int* IN source, int* rotated, int height, int width)
{
    __shared__ int tile[64][65];
    int left = blockIdx.x * 64, top = blockIdx.y * 64, along = threadIdx.x % 16 * 4, across = threadIdx.x / 16;
    UNROLL for (int i = 0; i < 64; i += 16)
    {
        auto got = load<4>(source + min(top + across + i, height - 1) * width + min(left + along, width - 4));
        UNROLL for (int v = 0; v < 4; v++) tile[across + i][along + v] = got.at[v];
    }
    __syncthreads();
    UNROLL for (int i = 0; i < 64; i += 16)
    {
        Pack<int, 4> turned;
        UNROLL for (int v = 0; v < 4; v++) turned.at[v] = tile[along + 3 - v][across + i];
        if (left + across + i < width && top + along < height)
            store(rotated + (left + across + i) * height + height - 4 - top - along, turned);
    }
}

// A thread keeps its two cells of ten planes in registers. Lambda is fixed.
KERNEL __launch_bounds__(256) heat_step(const double* IN u, double* IN next, int nx, int ny, int nz, double)
{
    constexpr double Lambda = 0.15;
    int i = blockIdx.x * 64 + threadIdx.x % 32 * 2, j = blockIdx.y * 8 + threadIdx.x / 32, k0 = blockIdx.z * 8;
    Pack<double, 2> own[10];
    UNROLL for (int s = 0; s < 10; s++) own[s] = load<2>(u + (min(max(k0 + s - 1, 0), nz - 1) * ny + j) * nx + i);
    UNROLL for (int s = 1; s <= 8; s++)
    {
        int k = k0 + s - 1, here = (k * ny + j) * nx + i;
        auto south = load<2>(u + here - (j > 0 ? nx : 0)), north = load<2>(u + here + (j < ny - 1 ? nx : 0)), result = own[s];
        double line[4] = {u[here - (i > 0)], own[s].at[0], own[s].at[1], u[here + 1 + (i + 2 < nx)]};
        UNROLL for (int v = 0; v < 2; v++)
        {
            double around = line[v] + line[v + 2] + south.at[v] + north.at[v] + own[s - 1].at[v] + own[s + 1].at[v];
            if (i + v > 0 && j > 0 && k > 0 && i + v < nx - 1 && j < ny - 1 && k < nz - 1)
                result.at[v] = line[v + 1] + Lambda * (around - 6.0 * line[v + 1]);
        }
        store(next + here, result);
    }
}

KERNEL __launch_bounds__(256, 3) down_conv(const float* IN x, const float* IN w, const float* IN b, float* y, int, int, int, int, int, int)
{
    constexpr int Size = 64, Out = 32, Channels = 32, Filters = 64, Taps = 5;
    tiled_product<float, 128, 64, 16, 8, 4, true, false>(blockIdx.x * 128, 0, Taps * Taps * Channels,
        [&](unsigned p, unsigned k) {
            unsigned iy = p / Out % Out * 2 + k / (Taps * Channels) - 2, ix = p % Out * 2 + k / Channels % Taps - 2;
            return iy < Size && ix < Size ? x[((p / (Out * Out) * Size + iy) * Size + ix) * Channels + k % Channels] : 0.f;
        },
        [&](int f, int k) { return w[k * Filters + f]; },
        [](int) { return 0.f; },
        [&](int p, int f, Pack<float, 4> sums) {
            UNROLL for (int v = 0; v < 4; v++)
            {
                float sum = sums.at[v] + b[f + v];
                sums.at[v] = sum < 0 ? 0.1f * sum : sum;
            }
            store(y + p * Filters + f, sums);
        });
}

// Blocks of 128. A star's pull on itself comes to zero, so it needs no test.
template <bool Fast> INLINE void pull_of_all(const float4* IN stars, float* ax, float* ay, float* az, int n)
{
    __shared__ float4 staged[512];
    int i = blockIdx.x * 128 + threadIdx.x;
    float4 me = stars[i];
    float sx = 0, sy = 0, sz = 0;
    for (int base = 0; base < n; base += 512)
    {
        UNROLL for (int j = 0; j < 512; j += 128) staged[j + threadIdx.x] = stars[base + j + threadIdx.x];
        __syncthreads();
        _Pragma("unroll 16") for (int j = 0; j < 512; j++)
        {
            float4 other = staged[j];
            float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z, r2 = dx * dx + dy * dy + dz * dz + 0.01f, pull;
            if (Fast)
            {
                float inverse = rsqrtf(r2);
                pull = other.w * inverse * (inverse * inverse);
            }
            else
                pull = other.w / (r2 * sqrtf(r2));
            sx += pull * dx, sy += pull * dy, sz += pull * dz;
        }
        __syncthreads();
    }
    ax[i] = sx, ay[i] = sy, az[i] = sz;
}

KERNEL __launch_bounds__(128) gravity(const float4* IN stars, float* ax, float* ay, float* az, int n)
{
    pull_of_all<false>(stars, ax, ay, az, n);
}

KERNEL __launch_bounds__(128) gravity_fast(const float4* IN stars, float* ax, float* ay, float* az, int n)
{
    pull_of_all<true>(stars, ax, ay, az, n);
}

// A warp to a row for all but the two sums, which one lane makes in order.
KERNEL __launch_bounds__(256, 6) layer_norm(const float* IN hidden, const float* IN gamma, const float* IN beta, float* normed, float epsilon)
{
    constexpr int Features = 768;
    __shared__ __align__(16) float held[8][Features + 4], means[8], scales[8];
    int t = threadIdx.x, warp = t / 32, own = t % 32 * 4, start = (blockIdx.x * 8 + warp) * Features;
    UNROLL for (int f = 0; f < Features; f += 128) store(&held[warp][f + own], load<4>(hidden + start + f + own));
    __syncthreads();
    if (t < 8)
    {
        float mean = 0, variance = 0;
        _Pragma("unroll 8") for (int f = 0; f < Features; f += 4)
        {
            auto terms = load<4>(&held[t][f]);
            UNROLL for (int v = 0; v < 4; v++) mean += terms.at[v];
        }
        mean /= Features;
        _Pragma("unroll 8") for (int f = 0; f < Features; f += 4)
        {
            auto terms = load<4>(&held[t][f]);
            UNROLL for (int v = 0; v < 4; v++) variance += (terms.at[v] - mean) * (terms.at[v] - mean);
        }
        means[t] = mean, scales[t] = 1.f / sqrtf(variance / Features + epsilon);
    }
    __syncthreads();
    _Pragma("unroll 2") for (int f = own; f < Features; f += 128)
    {
        auto terms = load<4>(&held[warp][f]), gain = load<4>(gamma + f), shift = load<4>(beta + f);
        UNROLL for (int v = 0; v < 4; v++) terms.at[v] = (terms.at[v] - means[warp]) * scales[warp] * gain.at[v] + shift.at[v];
        store(normed + start + f, terms);
    }
}

KERNEL __launch_bounds__(1024, 2) tally_sales(const int* IN ids, const int* IN quantities, int lines, int* orders, int* units)
{
    constexpr int Products = 2500;
    __shared__ int ownOrders[Products], ownUnits[Products];
    for (int p = threadIdx.x; p < Products; p += 1024)
        ownOrders[p] = ownUnits[p] = 0;
    __syncthreads();
    for (int i = (blockIdx.x * 1024 + threadIdx.x) * 4; i < lines; i += gridDim.x * 4096)
    {
        auto product = load<4>(ids + i), quantity = load<4>(quantities + i);
        UNROLL for (int v = 0; v < 4; v++)
            if (quantity.at[v] > 0)
                atomicAdd(ownOrders + product.at[v], 1), atomicAdd(ownUnits + product.at[v], quantity.at[v]);
    }
    __syncthreads();
    for (int p = threadIdx.x; p < Products; p += 1024)
        atomicAdd(orders + p, ownOrders[p]), atomicAdd(units + p, ownUnits[p]);
}

// Blocks of 128, in which a thread stands for four neighbours of the plain kernel's 512. The tree keeps its shape.
KERNEL __launch_bounds__(128, 8) squared_error(const float* IN predicted, const float* IN actual, float* blockSums, int n)
{
    __shared__ __align__(16) float cache[512];
    int t = threadIdx.x, step = gridDim.x * 512;
    Pack<float, 4> sums = {};
    for (int base = blockIdx.x * 512 + t * 4; base < n; base += 4 * step)
    {
        Pack<float, 4> a[4] = {}, b[4] = {};
        UNROLL for (int i = 0; i < 4; i++)
            if (base + i * step < n)
                a[i] = load<4>(predicted + base + i * step), b[i] = load<4>(actual + base + i * step);
        UNROLL for (int i = 0; i < 4; i++)
            UNROLL for (int v = 0; v < 4; v++) sums.at[v] += (a[i].at[v] - b[i].at[v]) * (a[i].at[v] - b[i].at[v]);
    }
    store(cache + t * 4, sums);
    __syncthreads();
    if (t >= 32)
        return;
    float partial[16];
    UNROLL for (int i = 0; i < 16; i++) partial[i] = cache[t + 32 * i];
    UNROLL for (int half = 8; half > 0; half /= 2)
        UNROLL for (int i = 0; i < 8; i++)
            if (i < half)
                partial[i] += partial[i + half];
    float total = lane_sum(partial[0]);
    if (t == 0)
        blockSums[blockIdx.x] = total;
}

KERNEL blend_overlay(unsigned* IN frame, const unsigned* IN overlay, int pixels)
{
    int p = (blockIdx.x * 256 + threadIdx.x) * 4;
    if (p >= pixels)
        return;
    auto under = load<4>(frame + p), over = load<4>(overlay + p);
    UNROLL for (int v = 0; v < 4; v++)
    {
        unsigned alpha = over.at[v] >> 24, mixed = under.at[v] & 0xff000000;
        UNROLL for (int shift = 0; shift < 24; shift += 8)
            mixed |= ((over.at[v] >> shift & 255) * alpha + (under.at[v] >> shift & 255) * (255 - alpha) + 127) / 255 << shift;
        under.at[v] = mixed;
    }
    store(frame + p, under);
}

KERNEL __launch_bounds__(256) facet_normals(const float* IN triangles, float4* facets, int)
{
    __shared__ __align__(16) float staged[256 * 9];
    int t = threadIdx.x;
    UNROLL for (int i = 0; i < 256 * 9; i += 1024)
        if (i + t * 4 < 256 * 9)
            store(staged + i + t * 4, load<4>(triangles + blockIdx.x * 256 * 9 + i + t * 4));
    __syncthreads();
    float e1[3], e2[3];
    UNROLL for (int c = 0; c < 3; c++) e1[c] = staged[t * 9 + 3 + c] - staged[t * 9 + c], e2[c] = staged[t * 9 + 6 + c] - staged[t * 9 + c];
    float nx = e1[1] * e2[2] - e1[2] * e2[1], ny = e1[2] * e2[0] - e1[0] * e2[2], nz = e1[0] * e2[1] - e1[1] * e2[0];
    float length = sqrtf(nx * nx + ny * ny + nz * nz);
    facets[blockIdx.x * 256 + t] = make_float4(nx / length, ny / length, nz / length, 0.5f * length);
}

INLINE double damped(double incoming, int pages) { return (1.0 - 0.85) / pages + 0.85 * incoming; }

KERNEL page_rank_lanes(const int* IN starts, const int* IN sources, const int* IN outDegree, const double* IN rank, double* next, int pages)
{
    int page = min(blockIdx.x * 32 + threadIdx.x / 8, pages - 1u), end = starts[page + 1];
    double incoming = 0;
    for (int link = starts[page] + threadIdx.x % 8; link < end; link += 8)
        incoming += rank[sources[link]] / outDegree[sources[link]];
    incoming = lane_sum<8>(incoming);
    if (threadIdx.x % 8 == 0)
        next[page] = damped(incoming, pages);
}

KERNEL __launch_bounds__(256) page_rank_staged(const int* IN starts, const int* IN sources, const int* IN outDegree, const double* IN rank, double* next, int pages)
{
    double incoming = 0;
    staged_segments<double, 2304>(starts, pages, [&](int link) { return rank[sources[link]] / outDegree[sources[link]]; },
        [&](double share) { incoming += share; });
    int page = blockIdx.x * 128 + threadIdx.x;
    if (threadIdx.x < 128 && page < pages)
        next[page] = damped(incoming, pages);
}

KERNEL solve_kepler(const double* IN meanAnomaly, const double* IN eccentricity, double* solved, int maxIterations, int orbits)
{
    int id = blockIdx.x * 256 + threadIdx.x;
    if (id >= orbits)
        return;
    double mean = meanAnomaly[id], e = eccentricity[id], angle = e < 0.8 ? mean : 3.141592653589793;
    for (int iteration = 0; iteration < maxIterations; iteration++)
    {
        double sine, cosine;
        sincos(angle, &sine, &cosine);
        double delta = (angle - e * sine - mean) / (1.0 - e * cosine);
        angle -= delta;
        if (fabs(delta) < 1e-12)
            break;
    }
    solved[id] = angle;
}

KERNEL momentum_update(float* IN weights, float* IN velocity, const float* IN gradient, float rate, float momentum, float decay, int n)
{
    int i = (blockIdx.x * 256 + threadIdx.x) * 4;
    if (i >= n)
        return;
    auto w = load<4>(weights + i), speed = load<4>(velocity + i), g = load<4>(gradient + i);
    UNROLL for (int v = 0; v < 4; v++)
    {
        speed.at[v] = momentum * speed.at[v] + (g.at[v] + decay * w.at[v]);
        w.at[v] -= rate * speed.at[v];
    }
    store(velocity + i, speed);
    store(weights + i, w);
}

// With these operators, the `sum += a * b` of tiled_product adds the squared difference of a and b.
struct Coordinate { float value; };
INLINE float operator*(Coordinate a, Coordinate b) { return a.value - b.value; }
INLINE void operator+=(Coordinate& sum, float gap) { sum.value += gap * gap; }

KERNEL __launch_bounds__(256, 2) distance_table(const Coordinate* IN p, const Coordinate* IN q, Coordinate* distances, int rows, int cols, int dims)
{
    tiled_product<Coordinate, 128, 128, 8, 8, 8, true, true>(blockIdx.y * 128, blockIdx.x * 128, dims,
        [&](int row, int d) { return p[min(row, rows - 1) * dims + d]; },
        [&](int col, int d) { return q[min(col, cols - 1) * dims + d]; },
        [](int) { return Coordinate{0.f}; },
        [&](int row, int col, Pack<Coordinate, 4> sums) {
            UNROLL for (int v = 0; v < 4; v++) sums.at[v].value = sqrtf(sums.at[v].value);
            if (row < rows && col < cols)
                store(distances + row * cols + col, sums);
        });
}
