#pragma once

#define NOGDI
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

namespace cs2cu {

static char* map_guarded(size_t size, size_t guard) {
    char* all = (char*)VirtualAlloc(nullptr, size + 2 * guard, MEM_RESERVE, PAGE_NOACCESS);
    if (!all) return nullptr;
    if (VirtualAlloc(all + guard, size, MEM_COMMIT, PAGE_READWRITE)) return all + guard;
    VirtualFree(all, 0, MEM_RELEASE);
    return nullptr;
}

static void unmap_guarded(char* pages, size_t, size_t guard) { VirtualFree(pages - guard, 0, MEM_RELEASE); }

static void advise_huge_pages(char*, size_t, bool) {}

static uint64_t nanoseconds() {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return uint64_t(1e9 * count.QuadPart / rate.QuadPart);
}

static unsigned process_id() { return GetCurrentProcessId(); }

static bool start_os_thread(void* (*body)(void*), void* argument) {
    HANDLE thread = CreateThread(nullptr, 0, (LPTHREAD_START_ROUTINE)body, argument, 0, nullptr);
    return thread && CloseHandle(thread);
}

struct Mutex {
    SRWLOCK mutex = SRWLOCK_INIT;
    void lock() { AcquireSRWLockExclusive(&mutex); }
    void unlock() { ReleaseSRWLockExclusive(&mutex); }
};

struct Condition {
    CONDITION_VARIABLE condition = CONDITION_VARIABLE_INIT;
    void wait(Mutex& held) { SleepConditionVariableSRW(&condition, &held.mutex, INFINITE, 0); }
    void wake_all() { WakeAllConditionVariable(&condition); }
};

struct Fiber {
    void* handle;

    // Restarts the fiber, abandoning whatever it was running.
    bool start(void (*body)(), unsigned) {
        release();
        handle = CreateFiberEx(PAGE_BYTES, STACK_BYTES, 0, enter, (void*)body);
        return handle;
    }
    void release() {
        if (handle) DeleteFiber(handle);
        handle = nullptr;
    }
    // Sets aside what the waiting fiber was running, so that it may be started again.
    void* park() {
        void* parked = handle;
        handle = nullptr;
        return parked;
    }
    void unpark(void* parked) {
        release();
        handle = parked;
    }
    static void discard(void* parked) { DeleteFiber(parked); }
    // Only for the fiber that is running.
    size_t depth_of(void* frame) const { return (char*)((NT_TIB*)NtCurrentTeb())->StackBase - (char*)frame; }
    // Windows reports a stack overflow as such.
    bool overflows_at(uintptr_t) const { return false; }
    void switch_to(Fiber& other) { SwitchToFiber(other.handle); }
    static void WINAPI enter(void* body) { ((void (*)())body)(); }
};

// Ctrl-C does not stop a kernel here.
constexpr bool is_interrupted = false;

struct Protection;
static Protection* protections[MAX_CORES];
static Protection* own_protection();

// Runs code on one core, so that a fault or `abandon` ends that code and not the process.
struct Protection {
    Fiber home;  // What the code starts on.
    uintptr_t fault_address;
    Fiber caller;
    volatile DWORD thread;  // 0 while no code runs.
    void (*task)();
    Outcome final_outcome;

    [[noreturn]] void abandon(Outcome outcome) {
        final_outcome = outcome;
        for (;;) SwitchToFiber(caller.handle);
    }

    Outcome run(void (*body)()) {
        task = body;
        auto run_task = [] {
            own_protection()->task();
            own_protection()->abandon(FINISHED);
        };
        if (!home.start(run_task, 0)) return STACK_OVERFLOW;
        bool was_fiber = IsThreadAFiber();
        caller.handle = was_fiber ? GetCurrentFiber() : ConvertThreadToFiber(nullptr);
        thread = GetCurrentThreadId();
        caller.switch_to(home);
        thread = 0;
        if (!was_fiber) ConvertFiberToThread();
        return final_outcome;
    }
};

static Protection* own_protection() {
    for (Protection* each : protections)
        if (each && each->thread == GetCurrentThreadId()) return each;
    return nullptr;
}

struct LibraryCall {
    LibraryCall(Protection&) {}
};

static LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
    Protection* own = own_protection();
    if (!own) return EXCEPTION_CONTINUE_SEARCH;
    switch (exception->ExceptionRecord->ExceptionCode) {
    case EXCEPTION_ACCESS_VIOLATION:
        own->fault_address = exception->ExceptionRecord->ExceptionInformation[1];
        own->abandon(BAD_ADDRESS);
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
    case EXCEPTION_INT_OVERFLOW:
        own->abandon(BAD_DIVISION);
    case EXCEPTION_ILLEGAL_INSTRUCTION:
        own->abandon(BAD_OPERATION);
    case EXCEPTION_STACK_OVERFLOW:
        own->abandon(STACK_OVERFLOW);
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

static void* exception_handler;
static void start_catching_faults(bool) { exception_handler = AddVectoredExceptionHandler(1, on_exception); }
static void stop_catching_faults() { RemoveVectoredExceptionHandler(exception_handler); }

}  // namespace cs2cu
