extern "C" __global__ void AddByHand(int* v, short step, double unused, char3 more, int a, int n)
{
    if (threadIdx.x < n)
        v[threadIdx.x] += step;
}
