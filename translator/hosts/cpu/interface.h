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

// Some consecutive blocks of a launch. They are numbered along x, then y, then z.
struct Blocks {
    dim3 grid, size;
    Word first, end;
};

// Runs all the threads of some blocks. See loops.h.
using Loop = void (*)(void** arguments, const Blocks& blocks);

struct Position {
    uint3 thread, block;
    dim3 block_size, grid_size;
};

// Where there is a direct switch, a fiber begins with its Registers.
struct Fiber;

enum State { NEW, PAUSED, AT_STEP, AT_EXCHANGE, AT_BARRIER, DONE };

struct Thread {
    uint3 index;
    State state;   // Why it last stopped.
    Fiber* fiber;  // It may be null before the thread starts.
    Thread* next;  // What runs when it stops. See block.h.
    Fiber* next_fiber;  // That thread's fiber, or null until this one has waited for it.
};

enum class Exchange { shuffle, ballot, match };

struct Services {
    // Waits for the block's threads that have not returned.
    void (*barrier)();
    // Waits for all the blocks of the launch.
    void (*grid_barrier)();
    // Says where a shared array is. Only a library that calls `grid_barrier` needs to.
    void (*note_shared)(void* array, Size size);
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

// Each core has a copy of the library to itself, and so its own position and shared memory.
struct Library {
    Position position;
    Thread* current;
    const Services* services;
    unsigned votes;       // For the barrier that threads are arriving at.
    unsigned last_votes;  // For the barrier that they have just passed.
    Word atomic_count, idle_atomic_count, fence_count;
    void* dynamic_shared;
    unsigned dynamic_shared_bytes;
    bool is_parallel;  // Whether other cores may be running blocks of this launch.
    bool is_in_atomic;  // Lanes that run in step must not take turns inside one.
};

}  // namespace cs2cu
