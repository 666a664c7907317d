#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

// Returns zeroed pages between two guard pages that fault when touched, or null on failure.
static char* map_guarded(size_t size, size_t guard) {
    void* all = mmap(nullptr, size + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED) return nullptr;
    if (mprotect((char*)all + guard, size, PROT_READ | PROT_WRITE) == 0) return (char*)all + guard;
    munmap(all, size + 2 * guard);
    return nullptr;
}

static void unmap_guarded(char* pages, size_t size, size_t guard) { munmap(pages - guard, size + 2 * guard); }

#if defined(__x86_64__) && defined(__ELF__) && !defined(CS2CU_UCONTEXT)

// Switches stacks directly, which is far quicker than swapcontext with its system call.
extern "C" __attribute__((visibility("hidden"))) void cs2cu_switch(void** save, void* restore);
asm(R"(
    .pushsection .text
    .hidden cs2cu_switch
    .globl cs2cu_switch
cs2cu_switch:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
    .popsection
)");

struct Context {
    void* stack_pointer;

    void start(char* stack, size_t size, void (*body)()) {
        void** top = (void**)(stack + size);
        *--top = nullptr;  // Where a call would have left its return address.
        *--top = (void*)body;
        stack_pointer = top - 6;
    }
    void switch_to(Context& other) { cs2cu_switch(&stack_pointer, other.stack_pointer); }
};

#else

#include <ucontext.h>

struct Context {
    ucontext_t context;
    char registers[1024];  // macOS stores them past the end of a ucontext_t.

    void start(char* stack, size_t size, void (*body)()) {
        getcontext(&context);
        context.uc_stack.ss_sp = stack;
        context.uc_stack.ss_size = size;
        context.uc_link = nullptr;
        makecontext(&context, body, 0);
    }
    void switch_to(Context& other) { swapcontext(&context, &other.context); }
};

#endif

constexpr size_t STACK_GUARD_BYTES = 1 << 20;  // More than a GPU thread's local memory, so no frame steps over it.

struct Fiber {
    Context context;
    char *stack, *top;

    // Restarts the fiber. `number` staggers the stacks, which would otherwise share cache lines.
    bool start(void (*body)(), unsigned number) {
        if (!stack) stack = map_guarded(STACK_BYTES, STACK_GUARD_BYTES);
        if (!stack) return false;
        top = stack + STACK_BYTES - number % 8 * 448;
        context.start(stack, top - stack, body);
        return true;
    }
    size_t depth_of(void* frame) const { return top - (char*)frame; }
    void switch_to(Fiber& other) { context.switch_to(other.context); }
};

static Fiber home;
static Fiber* running;

constexpr int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGINT};
constexpr int SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS;
static struct sigaction former_actions[SIGNAL_COUNT];
static sigjmp_buf escape;
static pthread_t launching_thread;
static volatile sig_atomic_t is_in_library_call, is_interrupted;

static void restore_signals() {
    for (int i = 0; i < SIGNAL_COUNT; i++) sigaction(SIGNALS[i], &former_actions[i], nullptr);
}

static void on_signal(int number, siginfo_t* info, void*) {
    if (!pthread_equal(pthread_self(), launching_thread)) {
        // A fault on another OS thread is not ours. Restore the old handler, and let the fault happen again.
        if (number == SIGINT) pthread_kill(launching_thread, SIGINT);
        else restore_signals();
        return;
    }
    if (number == SIGINT) {
        is_interrupted = true;
        if (!is_in_library_call) siglongjmp(escape, INTERRUPTED);
        return;
    }
    if (number == SIGFPE) siglongjmp(escape, BAD_DIVISION);
    if (number == SIGILL || number == SIGTRAP) siglongjmp(escape, BAD_OPERATION);
    fault_address = (uintptr_t)info->si_addr;
    bool is_stack = running && (uintptr_t)running->stack - fault_address <= STACK_GUARD_BYTES;
    siglongjmp(escape, is_stack ? STACK_OVERFLOW : BAD_ADDRESS);
}

// Holds back Ctrl-C while the C library may hold a lock.
struct LibraryCall {
    LibraryCall() { is_in_library_call = true; }
    ~LibraryCall() {
        is_in_library_call = false;
        if (is_interrupted) siglongjmp(escape, INTERRUPTED);
    }
};

[[noreturn]] static void abandon(Outcome outcome) { siglongjmp(escape, outcome); }

// Runs `body` on `home`. A fault, Ctrl-C or `abandon` ends it, and not the process.
static Outcome run_protected(void (*body)(), bool is_interruptible) {
    static char signal_stack[128 << 10];
    stack_t stack = {}, former_stack;
    stack.ss_sp = signal_stack;
    stack.ss_size = sizeof signal_stack;
    sigaltstack(&stack, &former_stack);
    launching_thread = pthread_self();
    is_in_library_call = is_interrupted = false;
    for (int i = 0; i < SIGNAL_COUNT; i++) sigaction(SIGNALS[i], nullptr, &former_actions[i]);

    int outcome = sigsetjmp(escape, 1);
    if (outcome == FINISHED) {
        struct sigaction action = {};
        action.sa_sigaction = on_signal;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK;
        for (int number : SIGNALS)
            if (number != SIGINT || is_interruptible) sigaction(number, &action, nullptr);
        body();
    }
    restore_signals();
    sigaltstack(&former_stack, nullptr);
    return (Outcome)outcome;
}
