namespace Cudafy.Rand;

public unsafe struct RandDirectionVectors32
{
    public fixed uint direction_vectors[32];
}
