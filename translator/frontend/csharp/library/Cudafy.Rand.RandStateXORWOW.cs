namespace Cudafy.Rand;

[External("curandStateXORWOW", "<curand_kernel.h>")]
public unsafe struct RandStateXORWOW
{
    public uint d;
    public fixed uint v[5];
    public int boxmuller_flag;
    public int boxmuller_flag_double;
    public float boxmuller_extra;
    public double boxmuller_extra_double;
}
