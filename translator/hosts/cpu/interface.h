// What passes between the scheduler and a library of kernels. Neither links to the other.
#pragma once

struct uint3 {
    unsigned x, y, z;
};

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
};

#ifdef _WIN32
#define CS2CU_EXPORT extern "C" __declspec(dllexport)
#else
#define CS2CU_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace cs2cu {

using Size = decltype(sizeof 0);
using Word = unsigned long long;

// Runs one thread of a kernel.
using Entry = void (*)(void** arguments);

struct Position {
    uint3 thread, block;
    dim3 block_size, grid_size;
};

struct Tally {
    unsigned passed_true, voters;
};

enum class Exchange { shuffle, ballot, match };

struct Services {
    // Waits for the block's threads that have not returned.
    Tally (*barrier)(bool vote);
    // Waits for the lanes of the mask. Returns a shuffle's value, or the mask of a ballot or a match.
    Word (*exchange)(Exchange kind, unsigned mask, Word value, unsigned source_lane);
    unsigned (*active_mask)();
    // Called between basic blocks when a warp's lanes run in step.
    void (*step)(void* code, void* frame);
    // Lets other threads run, in case the calling thread is waiting for them.
    void (*pause)();
    int (*print)(const char* format, __builtin_va_list values);
    void (*fail)(const char* message);
    // Queues a child launch, copying `size` bytes at `arguments`. False if no GPU could launch that shape.
    bool (*enqueue)(Entry entry, dim3 grid, dim3 block, const void* arguments, Size size);
};

struct Library {
    Position position;
    const Services* services;
};

}  // namespace cs2cu
