namespace Cudafy.Rand;

[External("curandStateScrambledSobol64", "<curand_kernel.h>")]
public unsafe struct RandStateScrambledSobol64
{
    public ulong i, x, c;
    public fixed ulong direction_vectors[64];
}
