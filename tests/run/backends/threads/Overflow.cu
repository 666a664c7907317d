extern "C" __global__ void Overflow(int* o)
{
    o[0] += 1;
}
