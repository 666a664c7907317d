extern "C" __global__ void Deadlock()
{
    if (threadIdx.x == 1)
        __syncwarp();
    __syncthreads();
}
