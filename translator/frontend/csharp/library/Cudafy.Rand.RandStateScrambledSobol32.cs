namespace Cudafy.Rand;

[External("curandStateScrambledSobol32", "<curand_kernel.h>")]
public unsafe struct RandStateScrambledSobol32
{
    public uint i, x, c;
    public fixed uint direction_vectors[32];
}
