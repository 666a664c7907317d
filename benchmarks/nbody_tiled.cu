// The n-body demo's force kernel as it would be written by hand: float4 tiles, an unrolled loop, the same arithmetic.
constexpr int TILE = 256;

extern "C" __global__ void __launch_bounds__(TILE)
kick(const float4* __restrict__ bodies, float3* __restrict__ velocities, int count, float time, float softening)
{
    __shared__ float4 tile[TILE];
    const float4 nothing = make_float4(0, 0, 0, 0);
    const int i = blockIdx.x * TILE + threadIdx.x;
    const float4 own = i < count ? bodies[i] : nothing;
    float ax = 0, ay = 0, az = 0;

    for (int start = 0; start < count; start += TILE)
    {
        const int row = start + threadIdx.x;
        tile[threadIdx.x] = row < count ? bodies[row] : nothing;
        __syncthreads();

#pragma unroll UNROLL
        for (int k = 0; k < TILE; k++)
        {
            const float4 other = tile[k];
            const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            const float closeness = rsqrtf(softening * softening + dx * dx + dy * dy + dz * dz);
            const float pull = other.w * closeness * closeness * closeness;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        __syncthreads();
    }

    if (i < count)
    {
        velocities[i].x += ax * time;
        velocities[i].y += ay * time;
        velocities[i].z += az * time;
    }
}
