#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "registers.h"

#ifndef CS2CU_DIRECT_SWITCH
#include <ucontext.h>
#endif

namespace cs2cu {

// Returns zeroed pages between two guard pages that fault when touched, or null on failure.
static char* map_guarded(size_t size, size_t guard) {
    void* all = mmap(nullptr, size + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED) return nullptr;
    if (mprotect((char*)all + guard, size, PROT_READ | PROT_WRITE) == 0) return (char*)all + guard;
    munmap(all, size + 2 * guard);
    return nullptr;
}

static void unmap_guarded(char* pages, size_t size, size_t guard) { munmap(pages - guard, size + 2 * guard); }

static void advise_huge_pages(char* pages, size_t size, bool are_wanted) {
#ifdef MADV_HUGEPAGE
    madvise(pages, size, are_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

static uint64_t nanoseconds() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static unsigned process_id() { return getpid(); }

static bool start_os_thread(void* (*body)(void*), void* argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    bool has_started = pthread_create(&thread, &attributes, body, argument) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

struct Mutex {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    void lock() { pthread_mutex_lock(&mutex); }
    void unlock() { pthread_mutex_unlock(&mutex); }
};

struct Condition {
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    void wait(Mutex& held) { pthread_cond_wait(&condition, &held.mutex); }
    void wake_all() { pthread_cond_broadcast(&condition); }
};

#ifdef CS2CU_DIRECT_SWITCH

// This is far quicker than swapcontext, with its system call.
struct Context : Registers {
    void start(char* bottom, size_t size, void (*body)()) {
        void** top = (void**)(bottom + size);
        *--top = nullptr;  // Where a call would have left its return address.
        stack = top;
        code = (void*)body;
        frame = nullptr;
    }
    char* lowest_in_use() const { return (char*)stack - 128; }  // Code may keep data in the red zone.
};

#else

struct Context {
    ucontext_t context;
    char registers[1024];  // macOS stores them past the end of a ucontext_t.
    char* last_frame;

    void start(char* stack, size_t size, void (*body)()) {
        getcontext(&context);
        context.uc_stack.ss_sp = stack;
        context.uc_stack.ss_size = size;
        context.uc_link = nullptr;
        makecontext(&context, body, 0);
    }
    __attribute__((noinline)) void switch_to(Context& other) {
        last_frame = (char*)__builtin_frame_address(0);
        swapcontext(&context, &other.context);
    }
    char* lowest_in_use() const { return last_frame - 512; }
};

#endif

constexpr size_t STACK_GUARD_BYTES = 1 << 20;
constexpr size_t STAGGER_BYTES = 1 << 20;

struct Fiber {
    Context context;
    char *stack, *top;

    // Restarts the fiber. `number` staggers the stacks, which would otherwise compete for the same few places in the
    // processor's caches of memory and of pages.
    bool start(void (*body)(), unsigned number) {
        constexpr size_t size = STACK_BYTES + STAGGER_BYTES;
        if (!stack && (stack = map_guarded(size, STACK_GUARD_BYTES))) advise_huge_pages(stack, size, false);
        if (!stack) return false;
        top = stack + size - number * (4096 + 192) % STAGGER_BYTES;
        context.start(stack, top - stack, body);
        return true;
    }
    void release() {
        if (stack) unmap_guarded(stack, STACK_BYTES + STAGGER_BYTES, STACK_GUARD_BYTES);
        stack = nullptr;
    }
    // Sets aside what the waiting fiber was running, so that it may be started again. Null if there is no memory.
    // A copy of the stack is far smaller than a stack, of which a process can have only some 30,000.
    void* park() {
        const size_t used = top - context.lowest_in_use();
        char* parked = (char*)malloc(sizeof context + used);
        if (parked) memcpy((char*)memcpy(parked, &context, sizeof context) + sizeof context, top - used, used);
        return parked;
    }
    // Takes back what this same fiber parked.
    void unpark(void* parked) {
        memcpy(&context, parked, sizeof context);
        memcpy(context.lowest_in_use(), (char*)parked + sizeof context, top - context.lowest_in_use());
        discard(parked);
    }
    static void discard(void* parked) { free(parked); }
    size_t depth_of(void* frame) const { return top - (char*)frame; }
    bool overflows_at(uintptr_t address) const { return (uintptr_t)stack - address <= STACK_GUARD_BYTES; }
    __attribute__((always_inline)) void switch_to(Fiber& other) { context.switch_to(other.context); }
};

static volatile sig_atomic_t is_interrupted;

// Runs code on one core, so that a fault, Ctrl-C or `abandon` ends that code and not the process.
struct Protection {
    Fiber home;  // What the code starts on.
    uintptr_t fault_address;
    sigjmp_buf escape;
    pthread_t thread;
    volatile sig_atomic_t is_in_library_call;
    bool is_armed;
    char signal_stack[128 << 10];

    [[noreturn]] void abandon(Outcome outcome) {
        __atomic_store_n(&is_armed, false, __ATOMIC_SEQ_CST);
        siglongjmp(escape, outcome + 1);
    }

    Outcome run(void (*body)()) {
        stack_t stack = {}, former_stack;
        stack.ss_sp = signal_stack;
        stack.ss_size = sizeof signal_stack;
        sigaltstack(&stack, &former_stack);
        thread = pthread_self();
        is_in_library_call = false;
        int jumped = sigsetjmp(escape, 1);
        if (!jumped) {
            __atomic_store_n(&is_armed, true, __ATOMIC_SEQ_CST);
            if (!is_interrupted) body();
            __atomic_store_n(&is_armed, false, __ATOMIC_SEQ_CST);
        }
        sigaltstack(&former_stack, nullptr);
        return jumped ? Outcome(jumped - 1) : FINISHED;
    }
};

static Protection* protections[MAX_CORES];

// Holds back Ctrl-C while the C library may hold a lock.
struct LibraryCall {
    Protection& protection;
    LibraryCall(Protection& protection) : protection(protection) { protection.is_in_library_call = true; }
    ~LibraryCall() {
        protection.is_in_library_call = false;
        if (is_interrupted) protection.abandon(INTERRUPTED);
    }
};

constexpr int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGINT};
constexpr int SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS;
static struct sigaction former_actions[SIGNAL_COUNT];

static void stop_catching_faults() {
    for (int i = 0; i < SIGNAL_COUNT; i++) sigaction(SIGNALS[i], &former_actions[i], nullptr);
}

static void on_signal(int number, siginfo_t* info, void*) {
    bool is_new_interrupt = number == SIGINT && !__atomic_exchange_n(&is_interrupted, true, __ATOMIC_SEQ_CST);
    Protection* own = nullptr;
    for (Protection* each : protections) {
        if (!each || !__atomic_load_n(&each->is_armed, __ATOMIC_SEQ_CST)) continue;
        if (pthread_equal(each->thread, pthread_self())) own = each;
        else if (is_new_interrupt) pthread_kill(each->thread, SIGINT);
    }
    if (number == SIGINT) {
        if (own && !own->is_in_library_call) own->abandon(INTERRUPTED);
        return;
    }
    // A fault on another OS thread is not ours. Restore the old handler, and let the fault happen again.
    if (!own) return stop_catching_faults();
    own->fault_address = (uintptr_t)info->si_addr;
    own->abandon(number == SIGFPE ? BAD_DIVISION : number == SIGILL || number == SIGTRAP ? BAD_OPERATION : BAD_ADDRESS);
}

static void start_catching_faults(bool is_interruptible) {
    is_interrupted = false;
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaddset(&action.sa_mask, SIGINT);
    for (int i = 0; i < SIGNAL_COUNT; i++)
        sigaction(SIGNALS[i], SIGNALS[i] != SIGINT || is_interruptible ? &action : nullptr, &former_actions[i]);
}

}  // namespace cs2cu
