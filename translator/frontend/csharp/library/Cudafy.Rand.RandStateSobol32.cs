namespace Cudafy.Rand;

[External("curandStateSobol32", "<curand_kernel.h>")]
public unsafe struct RandStateSobol32
{
    public uint i, x, c;
    public fixed uint direction_vectors[32];
}
