// A plain C++ host for the kernel in particles.cs. CMakeLists.txt makes kernels.h.

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "kernels.h"

static void check(cudaError_t error)
{
    if (error != cudaSuccess)
    {
        std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

int main()
{
    std::vector<Particle> particles = {{100, 0}, {10, 8}, {1, 0}};
    const int count = static_cast<int>(particles.size());
    const size_t bytes = count * sizeof(Particle);

    void* onDevice;
    check(cudaMalloc(&onDevice, bytes));
    check(cudaMemcpy(onDevice, particles.data(), bytes, cudaMemcpyHostToDevice));

    check(set_Physics_Gravity(8));
    const int blocks = (count + BlockSize - 1) / BlockSize;
    for (int step = 0; step < 4; step++)
        check(launch_Step(blocks, BlockSize, nullptr, static_cast<Particle*>(onDevice), count, 0.25f, Floor::Stick));

    check(cudaMemcpy(particles.data(), onDevice, bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(onDevice));
    for (const Particle& particle : particles)
        std::printf("height %g, speed %g\n", particle.Height, particle.Speed);
}
