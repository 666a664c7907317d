// A model that had not seen the optimiser wrote these ceilings for services.cs. They hold for the full sizes only.

KERNEL __launch_bounds__(256, 2) blend_shapes(const float* IN weights, const float* IN deltas, const float* IN neutral, float* IN meshes)
{
    constexpr int Frames = 1200, Coords = 15000, Shapes = 120;
    tiled_product<float, 128, 128, 8, 8, 8, true, false>(
        blockIdx.y * 128, blockIdx.x * 128, Shapes,
        [&](int frame, int k) { return weights[min(frame, Frames - 1) * Shapes + k]; },
        [&](int coord, int k) { return deltas[k * Coords + min(coord, Coords - 1)]; },
        [](int) { return 0.0f; },
        [&](int frame, int coord, Pack<float, 4> sums) {
            if (frame >= Frames || coord >= Coords)
                return;
            auto base = load<4>(neutral + coord);
            UNROLL for (int v = 0; v < 4; v++) sums.at[v] += base.at[v];
            store(meshes + frame * Coords + coord, sums);
        });
}

constexpr int Slots = 1488;

KERNEL bill_warps(const float* IN readings, const float* IN tariff, float* IN bills, int meters, float demandRate)
{
    int meter = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    float cost = 0, peak = 0;
    UNROLL for (int first = 0; first < Slots; first += 128)
        if (first + lane * 4 < Slots)
        {
            auto kWh = load<4>(readings + meter * Slots + first + lane * 4), price = load<4>(tariff + first + lane * 4);
            UNROLL for (int v = 0; v < 4; v++)
            {
                cost += kWh.at[v] * price.at[v];
                peak = fmaxf(peak, kWh.at[v]);
            }
        }
    cost = lane_sum(cost);
    UNROLL for (int step = 16; step > 0; step /= 2) peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, step));
    if (lane == 0)
        bills[meter] = cost + peak * 2 * demandRate;
}

KERNEL bill_staged(const float* IN readings, const float* IN tariff, float* IN bills, int meters, float demandRate)
{
    float cost = 0, peak = 0;
    staged_rows<float, 128>(readings, tariff, meters, Slots, [&](float kWh, float price) {
        cost += kWh * price;
        peak = fmaxf(peak, kWh);
    });
    if (threadIdx.x < 32)
        bills[blockIdx.x * 32 + threadIdx.x] = cost + peak * 2 * demandRate;
}

// A block takes 128 variants. A thread takes every 32nd sample, which is so few that its sums fit in bytes.
KERNEL allele_frequencies(const unsigned char* IN genotypes, int samples, int variants, float* IN frequencies)
{
    __shared__ Pack<unsigned, 4> copyParts[256], missingParts[256];
    int t = threadIdx.x, first = min((int)blockIdx.x * 128 + t % 8 * 16, variants - 16);
    Pack<unsigned, 4> copies = {}, missing = {};
    _Pragma("unroll 6") for (int sample = t / 8; sample < samples; sample += 32)
    {
        auto words = load<4>((const unsigned*)(genotypes + sample * variants + first));
        UNROLL for (int v = 0; v < 4; v++)
        {
            unsigned nines = words.at[v] >> 3 & 0x01010101;
            missing.at[v] += nines;
            copies.at[v] += words.at[v] - 9 * nines;
        }
    }
    copyParts[t] = copies;
    missingParts[t] = missing;
    __syncthreads();
    int variant = blockIdx.x * 128 + t, total = 0, called = samples;
    if (t >= 128 || variant >= variants)
        return;
    UNROLL for (int part = 0; part < 32; part++)
    {
        total += ((const unsigned char*)copyParts)[part * 128 + t];
        called -= ((const unsigned char*)missingParts)[part * 128 + t];
    }
    frequencies[variant] = called > 0 ? total / (2.0f * called) : 0;
}

KERNEL reslice_sagittal(const short* IN axial, short* IN sagittal)
{
    constexpr int Slices = 320, Side = 512;
    __shared__ __align__(4) short tile[64][66];
    int line = threadIdx.x / 8, along = threadIdx.x % 8 * 8, x0 = blockIdx.x * 64, y0 = blockIdx.y * 64, z = blockIdx.z;
    UNROLL for (int i = 0; i < 64; i += 32)
    {
        auto pairs = load<4>((const unsigned*)(axial + (z * Side + y0 + line + i) * Side + x0 + along));
        UNROLL for (int v = 0; v < 4; v++) *(unsigned*)&tile[line + i][along + 2 * v] = pairs.at[v];
    }
    __syncthreads();
    UNROLL for (int i = 0; i < 64; i += 32)
    {
        Pack<short, 8> turned;
        UNROLL for (int v = 0; v < 8; v++) turned.at[v] = tile[along + v][line + i];
        store(sagittal + ((x0 + line + i) * Slices + Slices - 1 - z) * Side + y0 + along, turned);
    }
}

KERNEL hillshade(const float* IN elevation, float* IN shade, int cols, int rows, float cellSize, float sunX, float sunY, float sunZ)
{
    int col = blockIdx.x * 128 + threadIdx.x % 32 * 4, row = blockIdx.y * 32 + threadIdx.x / 32 * 4;
    if (col >= cols || row >= rows)
        return;
    float z[6][6], scale = 1 / (8 * cellSize);
    UNROLL for (int j = 0; j < 6; j++)
    {
        const float* line = elevation + min(max(row + j - 1, 0), rows - 1) * cols;
        auto middle = load<4>(line + col);
        UNROLL for (int i = 0; i < 4; i++) z[j][i + 1] = middle.at[i];
        z[j][0] = line[max(col - 1, 0)];
        z[j][5] = line[min(col + 4, cols - 1)];
    }
    auto down = [&](int j, int i) { return z[j][i] + 2 * z[j + 1][i] + z[j + 2][i]; };
    auto across = [&](int j, int i) { return z[j][i] + 2 * z[j][i + 1] + z[j][i + 2]; };
    UNROLL for (int j = 0; j < 4; j++)
    {
        Pack<float, 4> lights;
        UNROLL for (int i = 0; i < 4; i++)
        {
            float dzdx = (down(j, i + 2) - down(j, i)) * scale, dzdy = (across(j + 2, i) - across(j, i)) * scale;
            lights.at[i] = fmaxf((sunZ - dzdx * sunX - dzdy * sunY) / sqrtf(1 + dzdx * dzdx + dzdy * dzdy), 0);
        }
        store(shade + (row + j) * cols + col, lights);
    }
}

// A block of 224 takes one group of one image, and 196 of its threads make 4 pixels of all 8 channels.
KERNEL __launch_bounds__(224, 4) grouped_conv(const float* IN input, const float* IN weights, const float* IN scale,
    const float* IN shift, float* IN output, int channels, int groups, int height, int width)
{
    constexpr int Side = 28, Plane = Side * Side, Quads = Plane / 4, Per = 8, Groups = 32;
    // Rows are not padded, so that neighbouring threads read neighbouring quads. Zeros lie above and below each plane.
    __shared__ __align__(16) float planes[Per][Plane + 2 * Side], taps[Per * 9][Per];
    int t = threadIdx.x, firstChannel = blockIdx.x % Groups * Per, base = blockIdx.x * Per * Plane;
    UNROLL for (int c = 0; c < Per; c++)
        if (t < Quads)
            store(&planes[c][Side + 4 * t], load<4>(input + base + c * Plane + 4 * t));
    planes[t / Side][t % Side] = planes[t / Side][Side + Plane + t % Side] = 0;
    for (int i = t; i < Per * Per * 9; i += 224)
        taps[i / Per][i % Per] = weights[(firstChannel + i % Per) * Per * 9 + i / Per];
    __syncthreads();
    if (t >= Quads)
        return;
    bool atLeft = t % 7 == 0, atRight = t % 7 == 6;
    float sum[Per][4] = {};
    _Pragma("unroll 2") for (int c = 0; c < Per; c++)
        UNROLL for (int ky = 0; ky < 3; ky++)
        {
            const float* line = &planes[c][ky * Side + 4 * t];
            auto middle = load<4>(line);
            float pixels[6] = {atLeft ? 0 : line[-1], middle.at[0], middle.at[1], middle.at[2], middle.at[3], atRight ? 0 : line[4]};
            UNROLL for (int kx = 0; kx < 3; kx++)
                UNROLL for (int f = 0; f < Per; f += 4)
                {
                    auto four = load<4>(&taps[c * 9 + ky * 3 + kx][f]);
                    UNROLL for (int v = 0; v < 4; v++)
                        UNROLL for (int i = 0; i < 4; i++) sum[f + v][i] += pixels[i + kx] * four.at[v];
                }
        }
    UNROLL for (int f = 0; f < Per; f++)
    {
        Pack<float, 4> values;
        UNROLL for (int i = 0; i < 4; i++) values.at[i] = fmaxf(sum[f][i] * scale[firstChannel + f] + shift[firstChannel + f], 0);
        store(output + base + f * Plane + 4 * t, values);
    }
}

// A warp holds 4 boxes, and its lanes share out the others. A maximum is the same in any order.
KERNEL detection_overlaps(const Pack<float, 4>* IN boxes, const float* IN scores, float* IN overlaps, int count)
{
    constexpr int Held = 4, Left = 0, Top = 1, Right = 2, Bottom = 3;
    int lane = threadIdx.x % 32, first = (blockIdx.x * 4 + threadIdx.x / 32) * Held;
    Pack<float, 4> mine[Held];
    float score[Held], worst[Held] = {};
    UNROLL for (int i = 0; i < Held; i++)
    {
        mine[i] = boxes[first + i];
        score[i] = scores[first + i];
    }
    auto area = [](Pack<float, 4> box) { return (box.at[Right] - box.at[Left]) * (box.at[Bottom] - box.at[Top]); };
    _Pragma("unroll 2") for (int j = lane; j < count; j += 32)
    {
        auto b = boxes[j];
        float other = scores[j];
        bool covers[Held], any = false;
        UNROLL for (int i = 0; i < Held; i++)
        {
            auto a = mine[i];
            covers[i] = (other > score[i]) & (b.at[Right] > a.at[Left]) & (b.at[Left] < a.at[Right]) &
                (b.at[Bottom] > a.at[Top]) & (b.at[Top] < a.at[Bottom]);
            any |= covers[i];
        }
        if (any)
            UNROLL for (int i = 0; i < Held; i++)
                if (covers[i])
                {
                    auto a = mine[i];
                    float both = (fminf(a.at[Right], b.at[Right]) - fmaxf(a.at[Left], b.at[Left])) *
                        (fminf(a.at[Bottom], b.at[Bottom]) - fmaxf(a.at[Top], b.at[Top]));
                    worst[i] = fmaxf(worst[i], both / (area(a) + area(b) - both));
                }
    }
    UNROLL for (int i = 0; i < Held; i++)
    {
        UNROLL for (int step = 16; step > 0; step /= 2) worst[i] = fmaxf(worst[i], __shfl_xor_sync(~0u, worst[i], step));
        if (lane == 0)
            overlaps[first + i] = worst[i];
    }
}

// A block holds 4 documents in shared memory, and one thread adds up each, in order.
KERNEL tf_idf(const int* IN counts, const float* IN idf, float* IN vectors)
{
    constexpr int Terms = 2000, Docs = 4;
    __shared__ __align__(16) float weights[Docs][Terms + 4], factors[Docs];
    int t = threadIdx.x, base = blockIdx.x * Docs * Terms;
    UNROLL for (int first = 0; first < Terms; first += 1024)
    {
        int term = first + 4 * t;
        if (term >= Terms)
            continue;
        auto rarity = load<4>(idf + term);
        UNROLL for (int doc = 0; doc < Docs; doc++)
        {
            auto four = load<4>(counts + base + doc * Terms + term);
            Pack<float, 4> weighted;
            UNROLL for (int v = 0; v < 4; v++) weighted.at[v] = four.at[v] * rarity.at[v];
            store(&weights[doc][term], weighted);
        }
    }
    __syncthreads();
    if (t < Docs)
    {
        float squares = 0;
        _Pragma("unroll 10") for (int term = 0; term < Terms; term += 4)
        {
            auto four = load<4>(&weights[t][term]);
            UNROLL for (int v = 0; v < 4; v++) squares += four.at[v] * four.at[v];
        }
        factors[t] = squares == 0 ? 1 : 1 / sqrtf(squares);
    }
    __syncthreads();
    for (int term = 4 * t; term < Terms; term += 1024)
        UNROLL for (int doc = 0; doc < Docs; doc++)
        {
            auto four = load<4>(&weights[doc][term]);
            UNROLL for (int v = 0; v < 4; v++) four.at[v] *= factors[doc];
            store(vectors + base + doc * Terms + term, four);
        }
}

KERNEL __launch_bounds__(1024, 2) count_journeys(const short* IN origin, const short* IN destination, const short* IN minuteOfDay,
    int* IN journeys, int stations, int fromMinute, int toMinute, int trips)
{
    constexpr int Cells = 98 * 98;
    __shared__ int table[Cells];
    for (int cell = threadIdx.x; cell < Cells; cell += 1024)
        table[cell] = 0;
    __syncthreads();
    for (int trip = (blockIdx.x * 1024 + threadIdx.x) * 8; trip < trips; trip += gridDim.x * 8192)
    {
        auto from = load<8>(origin + trip), to = load<8>(destination + trip), minute = load<8>(minuteOfDay + trip);
        UNROLL for (int v = 0; v < 8; v++)
            if (to.at[v] >= 0 && minute.at[v] >= fromMinute && minute.at[v] < toMinute)
                atomicAdd(&table[from.at[v] * stations + to.at[v]], 1);
    }
    __syncthreads();
    for (int cell = threadIdx.x; cell < Cells; cell += 1024)
        if (table[cell])
            atomicAdd(&journeys[cell], table[cell]);
}

// A warp does the tree of a block of 512, with the same pairs.
KERNEL log_loss(const float* IN predicted, const unsigned char* IN clicked, int count, float* IN blockSums)
{
    int block = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (block * 512 >= count)
        return;
    Pack<float, 4> chances[4];
    Pack<unsigned char, 4> clicks[4];
    UNROLL for (int j = 0; j < 4; j++)
    {
        int i = min(block * 512 + j * 128 + lane * 4, count - 4);
        chances[j] = load<4>(predicted + i);
        clicks[j] = load<4>(clicked + i);
    }
    auto loss = [&](int j, int v) {
        float value = -logf(fmaxf(clicks[j].at[v] ? chances[j].at[v] : 1 - chances[j].at[v], 1e-7f));
        return block * 512 + j * 128 + lane * 4 < count ? value : 0;
    };
    float sums[4];
    UNROLL for (int v = 0; v < 4; v++) sums[v] = lane_sum((loss(0, v) + loss(2, v)) + (loss(1, v) + loss(3, v)));
    if (lane == 0)
        blockSums[block] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// At the full size the rows need no padding.
KERNEL dither_to_565(const unsigned char* IN bgr, int stride, unsigned short* IN screen, int width, int height)
{
    int pixel = (blockIdx.x * 256 + threadIdx.x) * 8;
    if (pixel >= width * height)
        return;
    Pack<unsigned, 2> words[3];
    UNROLL for (int i = 0; i < 3; i++) words[i] = load<2>((const unsigned*)(bgr + pixel * 3 + 8 * i));
    auto byte = [&](int i) { return (int)(words[i / 8].at[i / 4 % 2] >> i % 4 * 8 & 255); };
    // Bayer's table, with a hexadecimal digit for each entry.
    unsigned thresholds = 0x5D7F91B36E4CA280ull >> pixel / width % 4 * 16;
    Pack<unsigned short, 8> packed;
    UNROLL for (int v = 0; v < 8; v++)
    {
        int threshold = thresholds >> v % 4 * 4 & 15;
        int blue = min(byte(3 * v) + threshold / 2, 255) >> 3, green = min(byte(3 * v + 1) + threshold / 4, 255) >> 2;
        packed.at[v] = min(byte(3 * v + 2) + threshold / 2, 255) >> 3 << 11 | green << 5 | blue;
    }
    store(screen + pixel, packed);
}

KERNEL place_mesh(const float* IN model, const float* IN m, float* IN world)
{
    constexpr int Fields = 11, Floats = 256 * Fields;
    __shared__ __align__(16) float stage[Floats];
    int t = threadIdx.x, base = blockIdx.x * Floats;
    UNROLL for (int first = 0; first < Floats; first += 1024)
        if (first + 4 * t < Floats)
            store(stage + first + 4 * t, load<4>(model + base + first + 4 * t));
    __syncthreads();
    UNROLL for (int part = 0; part < 3; part++)
    {
        float *v = stage + t * Fields + 3 * part, moved[3];
        UNROLL for (int r = 0; r < 3; r++)
            moved[r] = m[4 * r] * v[0] + m[4 * r + 1] * v[1] + m[4 * r + 2] * v[2] + m[4 * r + 3] * (part == 0);
        float length = part == 0 ? 1 : sqrtf(moved[0] * moved[0] + moved[1] * moved[1] + moved[2] * moved[2]);
        UNROLL for (int r = 0; r < 3; r++) v[r] = moved[r] / length;
    }
    __syncthreads();
    UNROLL for (int first = 0; first < Floats; first += 1024)
        if (first + 4 * t < Floats)
            store(world + base + first + 4 * t, load<4>(stage + first + 4 * t));
}

KERNEL dose_lanes(const int* IN starts, const int* IN beamlet, const float* IN influence, const float* IN fluence, float* IN dose, int voxels)
{
    int voxel = blockIdx.x * 16 + threadIdx.x / 16, lane = threadIdx.x % 16, end = starts[voxel + 1];
    float gray = 0;
    _Pragma("unroll 4") for (int k = starts[voxel] + lane; k < end; k += 16)
        gray += influence[k] * fluence[beamlet[k]];
    gray = lane_sum<16>(gray);
    if (lane == 0)
        dose[voxel] = gray;
}

KERNEL dose_staged(const int* IN starts, const int* IN beamlet, const float* IN influence, const float* IN fluence, float* IN dose, int voxels)
{
    float gray = 0;
    staged_segments<Pack<float, 2>, 2048>(
        starts, voxels, [&](int k) { return Pack<float, 2>{influence[k], fluence[beamlet[k]]}; },
        [&](Pack<float, 2> pair) { gray += pair.at[0] * pair.at[1]; });
    int voxel = blockIdx.x * 128 + threadIdx.x;
    if (threadIdx.x < 128 && voxel < voxels)
        dose[voxel] = gray;
}

// A block sorts 1024 routes by their traffic, so that the lanes of a warp stop at about the same time.
template <class Solve> INLINE void sorted_routes(const double* erlangs, int* needed, int routes, Solve solve)
{
    __shared__ int starts[256], warpTotals[8], answers[1024];
    __shared__ short order[1024];
    int t = threadIdx.x, base = blockIdx.x * 1024, count = min(routes - base, 1024), bucket[4], place[4];
    starts[t] = 0;
    __syncthreads();
    UNROLL for (int i = 0; i < 4; i++)
        if (t + 256 * i < count)
        {
            bucket[i] = 255 - min((int)(erlangs[base + t + 256 * i] / 2), 255);
            place[i] = atomicAdd(&starts[bucket[i]], 1);
        }
    __syncthreads();
    int total = starts[t], before = 0;
    UNROLL for (int step = 1; step < 32; step *= 2)
    {
        int other = __shfl_xor_sync(~0u, total, step);
        before += t & step ? other : 0;
        total += other;
    }
    if (t % 32 == 0)
        warpTotals[t / 32] = total;
    __syncthreads();
    for (int warp = 0; warp < t / 32; warp++)
        before += warpTotals[warp];
    starts[t] = before;
    __syncthreads();
    UNROLL for (int i = 0; i < 4; i++)
        if (t + 256 * i < count)
            order[starts[bucket[i]] + place[i]] = t + 256 * i;
    __syncthreads();
    // The rounds go to and fro, which evens out the warps' work, and the slowest warp differs from block to block.
    for (int round = 0, turned = (t + blockIdx.x * 32) % 256; round < 4; round++)
    {
        int rank = 256 * round + (round % 2 ? 255 - turned : turned);
        if (rank < count)
            answers[order[rank]] = solve(erlangs[base + order[rank]]);
    }
    __syncthreads();
    for (int i = t; i < count; i += 256)
        needed[base + i] = answers[i];
}

KERNEL lines_needed(const double* IN erlangs, double target, int maxLines, int* IN needed, int routes)
{
    sorted_routes(erlangs, needed, routes, [&](double traffic) {
        int lines = 0;
        for (double blocking = 1, asDouble = 1; blocking > target && lines < maxLines; lines++, asDouble++)
            blocking = traffic * blocking / (asDouble + traffic * blocking);
        return lines;
    });
}

// The textbook recurrence on the reciprocal of the blocking has no division in its loop.
KERNEL lines_needed_reciprocal(const double* IN erlangs, double target, int maxLines, int* IN needed, int routes)
{
    sorted_routes(erlangs, needed, routes, [&](double traffic) {
        int lines = 0;
        double step = 1 / traffic, enough = 1 / target;
        for (double inverse = 1, ratio = step; inverse < enough && lines < maxLines; lines++, ratio += step)
            inverse = 1 + inverse * ratio;
        return lines;
    });
}

KERNEL cross_fade(const float* IN outgoing, const float* IN incoming, float* IN mix, int frames)
{
    int frame = (blockIdx.x * 256 + threadIdx.x) * 2;
    if (frame >= frames)
        return;
    auto a = load<4>(outgoing + 2 * frame), b = load<4>(incoming + 2 * frame);
    UNROLL for (int v = 0; v < 4; v++)
    {
        float progress = (float)(frame + v / 2) / frames;
        a.at[v] = a.at[v] * sqrtf(1 - progress) + b.at[v] * sqrtf(progress);
    }
    store(mix + 2 * frame, a);
}

// With the gap between two numbers as their product, a matrix product gives Manhattan distances.
struct Abundance
{
    float value;
    INLINE Abundance operator*(Abundance other) const { return {fabsf(value - other.value)}; }
    INLINE void operator+=(Abundance other) { value += other.value; }
};

KERNEL __launch_bounds__(256, 2) profile_distances(const Abundance* IN samples, const Abundance* IN references, Abundance* IN distances,
    int sampleCount, int referenceCount, int species)
{
    constexpr int Samples = 1000, References = 4000, Species = 600;
    tiled_product<Abundance, 128, 128, 8, 8, 8, true, true>(
        blockIdx.y * 128, blockIdx.x * 128, Species,
        [&](int sample, int k) { return samples[min(sample, Samples - 1) * Species + k]; },
        [&](int reference, int k) { return references[min(reference, References - 1) * Species + k]; },
        [](int) { return Abundance{0}; },
        [&](int sample, int reference, Pack<Abundance, 4> sums) {
            if (sample < Samples && reference < References)
                store(distances + sample * References + reference, sums);
        });
}
