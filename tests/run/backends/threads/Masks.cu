// Two halves of a warp exchange values apart, and then all vote together.
extern "C" __global__ void Masks(int* o)
{
    int lane = threadIdx.x;
    int value = lane < 16 ? __shfl_sync(0x0000FFFF, lane, 3) : __shfl_xor_sync(0xFFFF0000, lane, 1);
    o[lane] = value + 100 * __popc(__ballot_sync(0xFFFFFFFF, lane < 5)) + 1000 * __popc(__match_any_sync(~0u, lane / 8));
}
