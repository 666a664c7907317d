// Runs a launch on one OS thread: one block at a time, and its threads as fibers that wait for each other.
// A thread keeps a fiber only while it waits, so a kernel with no barrier runs as a plain loop.

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interface.h"
#include "platform.h"

using namespace cs2cu;

namespace {

constexpr unsigned WARP_SIZE = 32;
constexpr unsigned MAX_THREADS = 1024;

enum State { NEW, READY, PAUSED, AT_STEP, AT_EXCHANGE, AT_BARRIER, DONE };

struct Thread {
    State state;
    uint3 index;
    Fiber* fiber;
    Exchange kind;
    unsigned mask, source_lane;
    Word value, result;
    uintptr_t code, frame;  // Where it stands, if AT_STEP.
    unsigned active_mask;
};

struct Launch {
    Entry entry;
    dim3 grid, block;
    void** arguments;
    Launch* next;
};

Library* library;
Launch *launch, *last_launch;
bool in_step;

Thread threads[MAX_THREADS];
Thread* current;
unsigned thread_count, live_count;
Tally arrivals, last_tally;

Fiber fibers[MAX_THREADS];
Fiber* idle_fibers[MAX_THREADS];
unsigned started_count, idle_count;

char message[1024];
char* output;
size_t output_size;

[[noreturn]] void fail(const char* reason) {
    snprintf(message, sizeof message, "%s", reason);
    abandon(STOPPED);
}

void* checked(void* allocation) {
    if (!allocation) fail("out of memory");
    return allocation;
}

// On a thread's fiber

void become(Thread* thread) {
    current = thread;
    thread->state = READY;
    library->position.thread = thread->index;
}

void work() {
    for (;;) {
        launch->entry(launch->arguments);
        current->state = DONE;
        live_count--;
        Thread* next = current + 1;
        if (!in_step && next < threads + thread_count && next->state == NEW) {
            next->fiber = running;
            become(next);
        } else {
            idle_fibers[idle_count++] = running;
            running->switch_to(home);
        }
    }
}

void wait(State state) {
    current->state = state;
    running->switch_to(home);
}

Tally barrier(bool vote) {
    arrivals.passed_true += vote;
    arrivals.voters++;
    wait(AT_BARRIER);
    return last_tally;
}

Word exchange(Exchange kind, unsigned mask, Word value, unsigned source_lane) {
    if (!(mask >> (current - threads) % WARP_SIZE & 1)) fail("a warp operation's mask leaves out the calling lane");
    current->kind = kind;
    current->mask = mask;
    current->value = value;
    current->source_lane = source_lane;
    wait(AT_EXCHANGE);
    return current->result;
}

void step(void* code, void* frame) {
    current->code = (uintptr_t)code;
    current->frame = running->depth_of(frame);
    wait(AT_STEP);
}

unsigned active_mask() { return current->active_mask; }

void pause_thread() { wait(PAUSED); }

int print(const char* format, va_list values) {
    LibraryCall call;
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(nullptr, 0, format, again);
    va_end(again);
    if (length > 0) {
        output = (char*)checked(realloc(output, output_size + length + 1));
        output_size += vsnprintf(output + output_size, length + 1, format, values);
    }
    return length;
}

bool enqueue(Entry entry, dim3 grid, dim3 block, const void* arguments, Size size) {
    bool fits_grid = grid.x - 1 < 0x7FFFFFFF && grid.y - 1 < 0xFFFF && grid.z - 1 < 0xFFFF;
    bool fits_block = block.x - 1 < MAX_THREADS && block.y - 1 < MAX_THREADS && block.z - 1 < 64;
    if (!fits_grid || !fits_block || block.x * block.y * block.z > MAX_THREADS) return false;
    LibraryCall call;
    Launch* child = (Launch*)checked(malloc(sizeof(Launch) + size));
    *child = {entry, grid, block, (void**)memcpy((void*)(child + 1), arguments, size), nullptr};
    last_launch = last_launch->next = child;
    return true;
}

const Services SERVICES = {barrier, exchange, active_mask, step, pause_thread, print, fail, enqueue};

// On the home fiber

void resume(Thread* thread) {
    if (thread->state == NEW) {
        if (!idle_count) {
            Fiber* fresh = &fibers[started_count];
            if (!fresh->start(work, started_count++)) fail("out of memory for threads' stacks");
            idle_fibers[idle_count++] = fresh;
        }
        thread->fiber = idle_fibers[--idle_count];
    }
    become(thread);
    running = thread->fiber;
    home.switch_to(*running);
}

struct Warp {
    Thread* lanes;
    unsigned size;

    template <class Test>
    unsigned lanes_where(Test test) const {
        unsigned found = 0;
        for (unsigned lane = 0; lane < size; lane++) found |= unsigned(test(lanes[lane])) << lane;
        return found;
    }

    template <class Action>
    void for_each(unsigned mask, Action action) const {
        for (; mask; mask &= mask - 1) action(lanes[__builtin_ctz(mask)]);
    }

    // Completes each exchange that all the live lanes of its mask have reached.
    bool finish_exchanges() const {
        bool finished_any = false;
        unsigned waiting = lanes_where([](Thread& t) { return t.state == AT_EXCHANGE; });
        while (waiting) {
            const Thread& first = lanes[__builtin_ctz(waiting)];
            unsigned group = waiting & lanes_where([&](Thread& t) { return t.mask == first.mask && t.kind == first.kind; });
            waiting &= ~group;
            if (group != (first.mask & lanes_where([](Thread& t) { return t.state != DONE; }))) continue;
            unsigned ballot = group & lanes_where([](Thread& t) { return t.value != 0; });
            for_each(group, [&](Thread& t) {
                if (t.kind == Exchange::ballot) t.result = ballot;
                else if (t.kind == Exchange::match) t.result = group & lanes_where([&](Thread& u) { return u.value == t.value; });
                else t.result = group >> t.source_lane & 1 ? lanes[t.source_lane].value : 0;
                t.state = READY;
            });
            finished_any = true;
        }
        return finished_any;
    }

    // Moves on the lanes that are furthest behind: deepest in calls, then earliest in the code. So lanes that
    // part at a branch meet again after it, as on a GPU, and __activemask() tells which are together.
    bool take_step() const {
        const Thread* last = nullptr;
        for_each(lanes_where([](Thread& t) { return t.state == AT_STEP; }), [&](Thread& t) {
            if (!last || t.frame > last->frame || (t.frame == last->frame && t.code < last->code)) last = &t;
        });
        if (!last) return false;
        unsigned group = lanes_where([&](Thread& t) { return t.state == AT_STEP && t.frame == last->frame && t.code == last->code; });
        for_each(group, [&](Thread& t) {
            t.state = READY;
            t.active_mask = group;
        });
        return true;
    }

    // Runs the warp's lanes until all wait for other warps or have returned. Returns false if none could run.
    bool run() const {
        bool ran = false;
        for_each(lanes_where([](Thread& t) { return t.state == PAUSED; }), [](Thread& t) { t.state = READY; });
        do {
            for (unsigned lane = 0; lane < size; lane++) {
                if (lanes[lane].state <= READY) {
                    resume(&lanes[lane]);
                    ran = true;
                }
            }
        } while (live_count && (finish_exchanges() || (in_step && take_step())));
        return ran;
    }
};

void run_block() {
    for (unsigned i = 0; i < thread_count; i++) threads[i].state = NEW;
    live_count = thread_count;
    arrivals = {};
    while (live_count) {
        bool ran = false;
        for (unsigned first = 0; first < thread_count && live_count; first += WARP_SIZE) {
            unsigned rest = thread_count - first;
            ran |= Warp{threads + first, rest < WARP_SIZE ? rest : WARP_SIZE}.run();
        }
        if (live_count && arrivals.voters == live_count) {
            last_tally = arrivals;
            arrivals = {};
            for (unsigned i = 0; i < thread_count; i++)
                if (threads[i].state == AT_BARRIER) threads[i].state = READY;
        } else if (!ran) {
            Thread* stuck = threads;
            while (stuck->state != AT_EXCHANGE) stuck++;
            become(stuck);
            fail("deadlock: a warp operation waits for lanes of its mask that are waiting elsewhere");
        }
    }
}

void run_grid() {
    Position& position = library->position;
    const dim3 grid = position.grid_size = launch->grid, block = position.block_size = launch->block;
    thread_count = block.x * block.y * block.z;
    for (unsigned i = 0; i < thread_count; i++)
        threads[i].index = {i % block.x, i / block.x % block.y, i / block.x / block.y};
    for (unsigned z = 0; z < grid.z; z++)
        for (unsigned y = 0; y < grid.y; y++)
            for (unsigned x = 0; x < grid.x; x++) {
                position.block = {x, y, z};
                run_block();
            }
}

void run_launches() {
    for (; launch; launch = launch->next) run_grid();
}

}  // namespace

// The same structure is declared in run/backends/cpu/scheduler.py.
struct Report {
    const char *message, *output;
    size_t output_size;
    uintptr_t address;
    uint3 thread, block;
};

// `sizes` are the grid's and then the block's. The report is valid until the next launch.
CS2CU_EXPORT int cs2cu_launch(Library* kernels, Entry entry, const unsigned* sizes, void** arguments, bool lanes_in_step,
                              bool is_interruptible, Report* report) {
    Launch root = {entry, {sizes[0], sizes[1], sizes[2]}, {sizes[3], sizes[4], sizes[5]}, arguments, nullptr};
    launch = last_launch = &root;
    library = kernels;
    library->services = &SERVICES;
    in_step = lanes_in_step;
    started_count = idle_count = output_size = 0;
    running = nullptr;
    Outcome outcome = run_protected(run_launches, is_interruptible);
    while (Launch* child = root.next) {
        root.next = child->next;
        free(child);
    }
    *report = {message, output, output_size, fault_address, library->position.thread, library->position.block};
    return outcome;
}

// Memory that ends where a guard begins, so that a kernel that runs off its end faults at once.
CS2CU_EXPORT char* cs2cu_allocate(size_t size) {
    char* pages = map_guarded(whole_pages(size), GUARD_BYTES);
    return pages ? pages + whole_pages(size) - size : nullptr;
}

CS2CU_EXPORT void cs2cu_free(char* memory, size_t size) {
    unmap_guarded(memory + size - whole_pages(size), whole_pages(size), GUARD_BYTES);
}
