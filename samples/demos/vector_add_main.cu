// A whole C++ program around a kernel that was written in C#. Build it with:
//
//     nvcc samples/demos/vector_add_main.cu -o vector_add

#include <cstdio>
#include <cstdlib>
#include <vector>

// What `cs2cu translate samples/vector_add.cs` writes: the kernel, and launch_Add.
#include "../vector_add.cu"

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
    {
        std::fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

static float* copyToDevice(const std::vector<float>& values)
{
    float* copy;
    check(cudaMalloc(&copy, values.size() * sizeof(float)));
    check(cudaMemcpy(copy, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    return copy;
}

int main()
{
    const int count = 50000, block = 256;
    std::vector<float> a(count), b(count), c(count);
    for (int i = 0; i < count; i++)
    {
        a[i] = 0.5f * i;
        b[i] = 1.0f / (i + 1);
    }

    // Each C# array is a pointer and a length.
    float *deviceA = copyToDevice(a), *deviceB = copyToDevice(b), *deviceC = copyToDevice(c);
    check(launch_Add((count + block - 1) / block, block, nullptr, deviceA, count, deviceB, count, deviceC, count));
    check(cudaMemcpy(c.data(), deviceC, count * sizeof(float), cudaMemcpyDeviceToHost));
    for (float* array : {deviceA, deviceB, deviceC})
        check(cudaFree(array));

    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong += c[i] != a[i] + b[i];
    std::printf("Added %d pairs on the GPU; %d are wrong.\n", count, wrong);
    return wrong != 0;
}
