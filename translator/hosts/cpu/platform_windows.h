#pragma once

#define NOGDI
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static char* map_guarded(size_t size, size_t guard) {
    char* all = (char*)VirtualAlloc(nullptr, size + 2 * guard, MEM_RESERVE, PAGE_NOACCESS);
    if (!all) return nullptr;
    if (VirtualAlloc(all + guard, size, MEM_COMMIT, PAGE_READWRITE)) return all + guard;
    VirtualFree(all, 0, MEM_RELEASE);
    return nullptr;
}

static void unmap_guarded(char* pages, size_t, size_t guard) { VirtualFree(pages - guard, 0, MEM_RELEASE); }

struct Fiber {
    void* handle;

    // Restarts the fiber, abandoning whatever it was running.
    bool start(void (*body)(), unsigned) {
        if (handle) DeleteFiber(handle);
        handle = CreateFiberEx(PAGE_BYTES, STACK_BYTES, 0, enter, (void*)body);
        return handle;
    }
    // Only for the fiber that is running.
    size_t depth_of(void* frame) const { return (char*)((NT_TIB*)NtCurrentTeb())->StackBase - (char*)frame; }
    void switch_to(Fiber& other) { SwitchToFiber(other.handle); }
    static void WINAPI enter(void* body) { ((void (*)())body)(); }
};

static Fiber home, caller;
static Fiber* running;
static DWORD launching_thread;
static Outcome final_outcome;

// Ctrl-C does not stop a kernel here, so there is nothing to hold back.
struct LibraryCall {
    LibraryCall() {}
};

[[noreturn]] static void abandon(Outcome outcome) {
    final_outcome = outcome;
    for (;;) SwitchToFiber(caller.handle);
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
    if (GetCurrentThreadId() != launching_thread) return EXCEPTION_CONTINUE_SEARCH;
    switch (exception->ExceptionRecord->ExceptionCode) {
    case EXCEPTION_ACCESS_VIOLATION:
        fault_address = exception->ExceptionRecord->ExceptionInformation[1];
        abandon(BAD_ADDRESS);
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
    case EXCEPTION_INT_OVERFLOW:
        abandon(BAD_DIVISION);
    case EXCEPTION_ILLEGAL_INSTRUCTION:
        abandon(BAD_OPERATION);
    case EXCEPTION_STACK_OVERFLOW:
        abandon(STACK_OVERFLOW);
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

// Runs `body` on `home`. A fault or `abandon` ends it, and not the process.
static Outcome run_protected(void (*body)(), bool) {
    static void (*task)();
    task = body;
    auto run_task = [] {
        task();
        abandon(FINISHED);
    };
    if (!home.start(run_task, 0)) return STACK_OVERFLOW;
    bool was_fiber = IsThreadAFiber();
    caller.handle = was_fiber ? GetCurrentFiber() : ConvertThreadToFiber(nullptr);
    launching_thread = GetCurrentThreadId();
    void* handler = AddVectoredExceptionHandler(1, on_exception);
    caller.switch_to(home);
    RemoveVectoredExceptionHandler(handler);
    if (!was_fiber) ConvertFiberToThread();
    return final_outcome;
}
