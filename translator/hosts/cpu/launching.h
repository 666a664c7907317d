// Calls kernels on packed arguments, for the host and for other kernels.
#pragma once

enum cudaError_t { cudaSuccess = 0, cudaErrorInvalidConfiguration = 9 };

namespace cs2cu {

template <class T>
T unpack(const void* packed) {
    struct alignas(T) {
        char bytes[sizeof(T)];
    } copy;
    __builtin_memcpy(&copy, packed, sizeof(T));
    return *reinterpret_cast<T*>(&copy);
}

// Braces evaluate their elements in order, which parentheses do not.
struct InOrder {
    template <class... P>
    InOrder(void (*kernel)(P...), P... arguments) { kernel(arguments...); }
};

template <class... P>
void call(void (*kernel)(P...), void** arguments) {
    InOrder{kernel, unpack<P>(*arguments++)...};
}

template <auto kernel>
void entry(void** arguments) { call(kernel, arguments); }

// The running thread's own, since lanes in step take turns between a launch and the reading of its result.
inline cudaError_t& last_error() {
    static cudaError_t errors[1024];
    return errors[threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
}

// `kernel<<<grid, block>>>(arguments)` reaches the compiler as `cs2cu::child(kernel, grid, block)(arguments)`.
template <class... P>
auto child(void (*kernel)(P...), dim3 grid, dim3 block, Size = 0, void* = nullptr) {
    return [=](P... arguments) {
        auto thread = [=] { kernel(arguments...); };
        Entry run = [](void** copy) { (*reinterpret_cast<decltype(thread)*>(copy))(); };
        bool is_queued = cs2cu_library.services->enqueue(run, grid, block, &thread, sizeof thread);
        last_error() = is_queued ? cudaSuccess : cudaErrorInvalidConfiguration;
    };
}

}  // namespace cs2cu

inline cudaError_t cudaGetLastError() {
    cudaError_t error = cs2cu::last_error();
    cs2cu::last_error() = cudaSuccess;
    return error;
}

inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
