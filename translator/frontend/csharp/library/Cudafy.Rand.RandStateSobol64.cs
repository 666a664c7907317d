namespace Cudafy.Rand;

[External("curandStateSobol64", "<curand_kernel.h>")]
public unsafe struct RandStateSobol64
{
    public ulong i, x, c;
    public fixed ulong direction_vectors[64];
}
