namespace Cudafy.Rand;

public unsafe struct RandDirectionVectors64
{
    public fixed ulong direction_vectors[64];
}
