// Sets constant memory once, and launches a kernel from each file.

#include <cstdio>

#include "A.h"
#include "B.h"

static_assert(Twice == 8 && Limit > 1e38f && sizeof(Mode) == 1);

template <typename T>
static T* on_device(const T& value)
{
    void* copy = nullptr;
    cudaMalloc(&copy, sizeof value);
    cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice);
    return static_cast<T*>(copy);
}

int main()
{
    const float gain[] = {3}, table[] = {0, 0, 1000};
    const int bound[] = {0, 50000};
    Point point = {5, Plain}, *points = on_device(point);
    const bool is_fine = set_Shared_Gain(gain, 2) == cudaErrorInvalidValue && !set_Shared_Gain(gain, 1)
        && !set_Shared_Shift({100, 200}) && !set_Shared_Bound((int*)on_device(bound), 1, 2) && !set_B_Table(table, 3)
        && !set_Shared_Unread(1) && !launch_Scale(1, 1, nullptr, points, 1) && !launch_Raise(1, 1, nullptr, points, 1)
        && !cudaMemcpy(&point, points, sizeof point, cudaMemcpyDeviceToHost);
    std::printf("%d %g\n", is_fine, point.X);
}
