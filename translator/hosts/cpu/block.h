// Runs one block at a time on a core, with its threads as fibers that wait for each other.
//
// The threads that can run are linked into a chain. One that stops switches straight to the next, and the last switches
// to the core's home fiber, which decides what runs then. So a barrier costs each thread one switch.
// A thread that never waits hands its fiber to the next, so a kernel with no barrier needs only one.
#pragma once

#include <stdio.h>

#include "interface.h"
#include "platform.h"

namespace cs2cu {

constexpr unsigned WARP_SIZE = 32;
constexpr unsigned MAX_THREADS = 1024;

// What a thread needs only for warp operations. It is kept apart, so that barriers touch less memory.
struct Lane {
    Exchange kind;
    unsigned mask, source_lane, active_mask;
    Word value, result;
    uintptr_t code, frame;  // Where it stands, if AT_STEP.
    Word last_step;         // The runner's `step_count` when it got there.
};

struct Runner;
static thread_local Runner* this_runner;
static Runner* failed_runner;  // The first of this launch to fail.

static bool has_failed() { return __atomic_load_n(&failed_runner, __ATOMIC_RELAXED); }

struct Runner {
    Library* library;
    Entry entry;
    void** arguments;
    bool in_step;
    bool warp_gives_way;  // The running warp is to let the others have a turn.
    Word step_count;
    Word last_pauses[MAX_THREADS / WARP_SIZE];  // For each warp, `step_count` when it last paused.

    unsigned thread_count, live_count, chain_length;
    unsigned held_count;  // The threads that wait for something other than a barrier.
    unsigned grid_waiters;  // The threads that wait for the whole grid.
    Thread home;  // Ends every chain.
    Thread threads[MAX_THREADS];
    Lane lanes[MAX_THREADS];

    Fiber fibers[MAX_THREADS];
    Fiber* idle_fibers[MAX_THREADS];
    unsigned started_count, idle_count, most_started;

    char* shared_pages;  // Dynamic shared memory lies at their end, before a guard.
    char message[1024];
    Protection protection;

    [[noreturn]] void fail(const char* reason) {
        snprintf(message, sizeof message, "%s", reason);
        protection.abandon(STOPPED);
    }

    void* checked(void* allocation) {
        if (!allocation) fail("out of memory");
        return allocation;
    }

    // Switching between threads

    void become(Thread* thread) {
        library->current = thread;
        library->position.thread = thread->index;
    }

    Fiber* fiber_of(Thread* thread) {
        if (!thread->fiber) thread->fiber = idle_count ? idle_fibers[--idle_count] : fresh_fiber();
        return thread->fiber;
    }

    __attribute__((always_inline)) void switch_from(Fiber* own, Thread* next) {
        Fiber* fiber = fiber_of(next);
        become(next);
        own->switch_to(*fiber);
    }

    __attribute__((noinline)) Fiber* fresh_fiber() {
        Fiber* fresh = &fibers[started_count];
        if (!fresh->start([] { this_runner->work(); }, started_count++)) fail("out of memory for threads' stacks");
        if (started_count > most_started) most_started = started_count;
        return fresh;
    }

    // On a thread's fiber

    [[noreturn]] void work() {
        for (Fiber* own = library->current->fiber;;) {
            entry(arguments);
            Thread *ended = library->current, *next = ended->next;
            ended->state = DONE;
            live_count--;
            if (ended->next_fiber) {
                // It has waited, as it probably will in the next block, so it keeps its fiber.
                switch_from(own, next);
            } else if (ended->fiber = nullptr; next->fiber) {
                idle_fibers[idle_count++] = own;
                switch_from(own, next);
            } else {
                next->fiber = own;
                become(next);
            }
        }
    }

    void wait(State state) {
        Thread *own = library->current, *next = own->next;
        own->state = state;
        own->next_fiber = fiber_of(next);
        held_count += state != AT_BARRIER;
        switch_from(own->fiber, next);
    }

    Lane& current_lane() { return lanes[library->current - threads]; }

    Word exchange(Exchange kind, unsigned mask, Word value, unsigned source_lane) {
        if (!(mask >> (library->current - threads) % WARP_SIZE & 1)) fail("a warp operation's mask leaves out the calling lane");
        Lane& lane = current_lane();
        lane.kind = kind;
        lane.mask = mask;
        lane.value = value;
        lane.source_lane = source_lane;
        wait(AT_EXCHANGE);
        return lane.result;
    }

    void step(void* code, void* frame) {
        current_lane().code = (uintptr_t)code;
        current_lane().frame = library->current->fiber->depth_of(frame);
        current_lane().last_step = ++step_count;
        wait(AT_STEP);
    }

    // Lanes in step pause as a whole warp, because one that paused alone would miss the others' next vote.
    // It does so only if a lane has stood still since the warp's last pause, as it may be waiting for that lane.
    void pause() {
        if (!in_step) return wait(PAUSED);
        const unsigned first = (library->current - threads) / WARP_SIZE * WARP_SIZE;
        Word& last_pause = last_pauses[first / WARP_SIZE];
        bool holds_up_a_lane = false;
        for (unsigned other = first; other < first + WARP_SIZE && other < thread_count; other++)
            holds_up_a_lane |= threads[other].state == AT_STEP && lanes[other].last_step < last_pause;
        last_pause = step_count;
        if (holds_up_a_lane) return wait(PAUSED);
        warp_gives_way = true;
    }

    // On the home fiber

    template <class Test>
    Thread* link(Thread* first, unsigned count, Test is_included) {
        Thread* head = &home;
        chain_length = 0;
        for (Thread* thread = first + count; thread-- != first;) {
            if (!is_included(*thread)) continue;
            thread->next = head;
            thread->next_fiber = nullptr;
            head = thread;
            chain_length++;
        }
        return head;
    }

    void run_chain(Thread* head) {
        // These threads may be waiting for a block that has failed on another core.
        if (has_failed()) protection.abandon(FINISHED);
        switch_from(home.fiber, head);
    }

    // Forgets the last launch, which a fault may have ended anywhere.
    void reset(Library* own) {
        library = own;
        home.fiber = &protection.home;
        library->current = &home;
    }

    void shape_blocks(dim3 grid, dim3 block) {
        started_count = idle_count = 0;
        library->position.grid_size = grid;
        library->position.block_size = block;
        thread_count = chain_length = 0;
        for (unsigned z = 0; z < block.z; z++)
            for (unsigned y = 0; y < block.y; y++)
                for (unsigned x = 0; x < block.x; x++) threads[thread_count++] = {{x, y, z}};
    }

    void run_block(uint3 index) {
        library->position.block = index;
        live_count = thread_count;
        run_threads(chain_length == thread_count ? threads : link(threads, thread_count, [](Thread&) { return true; }));
    }

    Thread* link_live_threads() { return link(threads, thread_count, [](Thread& t) { return t.state != DONE; }); }

    // Runs until the block's threads have ended, or some wait for the grid.
    void run_threads(Thread* head) {
        grid_waiters = 0;
        while (live_count && !grid_waiters) {
            library->votes = held_count = 0;
            run_chain(head);
            const bool is_chain_whole = !held_count && live_count == chain_length;
            while (held_count) run_warps();
            library->last_votes = library->votes;
            if (live_count && !is_chain_whole) head = link_live_threads();
        }
    }

    void run_warps();

    void release_stacks() {
        for (Fiber& fiber : fibers) fiber.release();
        most_started = 0;
    }
};

struct Warp {
    Runner& runner;
    Thread* threads;
    Lane* lanes;
    unsigned size;

    unsigned lanes_in(State state) const {
        unsigned found = 0;
        for (unsigned lane = 0; lane < size; lane++) found |= unsigned(threads[lane].state == state) << lane;
        return found;
    }

    template <class Action>
    void for_each(unsigned mask, Action action) const {
        for (; mask; mask &= mask - 1) action(__builtin_ctz(mask));
    }

    template <class Test>
    unsigned lanes_where(unsigned mask, Test test) const {
        unsigned found = 0;
        for_each(mask, [&](unsigned lane) { found |= unsigned(test(lanes[lane])) << lane; });
        return found;
    }

    // Completes each exchange that all the live lanes of its mask have reached. Returns the lanes that took part.
    unsigned finish_exchanges() const {
        unsigned finished = 0, waiting = lanes_in(AT_EXCHANGE);
        const unsigned live = waiting ? ~lanes_in(DONE) & ~0u >> (WARP_SIZE - size) : 0;
        while (waiting) {
            const Lane& first = lanes[__builtin_ctz(waiting)];
            unsigned group = lanes_where(waiting, [&](Lane& l) { return l.mask == first.mask && l.kind == first.kind; });
            waiting &= ~group;
            if (group != (first.mask & live)) continue;
            unsigned ballot = first.kind == Exchange::ballot ? lanes_where(group, [](Lane& l) { return l.value != 0; }) : 0;
            for_each(group, [&](unsigned number) {
                Lane& own = lanes[number];
                if (own.kind == Exchange::ballot) own.result = ballot;
                else if (own.kind == Exchange::match) own.result = lanes_where(group, [&](Lane& l) { return l.value == own.value; });
                else own.result = group >> own.source_lane & 1 ? lanes[own.source_lane].value : 0;
            });
            finished |= group;
        }
        return finished;
    }

    // Returns the lanes that are furthest behind: deepest in calls, then earliest in the code. So lanes that
    // part at a branch meet again after it, as on a GPU, and __activemask() tells which are together.
    unsigned take_step() const {
        const Lane* last = nullptr;
        unsigned stepping = lanes_in(AT_STEP);
        for_each(stepping, [&](unsigned number) {
            const Lane& l = lanes[number];
            if (!last || l.frame > last->frame || (l.frame == last->frame && l.code < last->code)) last = &l;
        });
        unsigned group = lanes_where(stepping, [&](Lane& l) { return l.frame == last->frame && l.code == last->code; });
        for_each(group, [&](unsigned number) { lanes[number].active_mask = group; });
        return group;
    }

    // Runs the warp's lanes until all wait for other warps or have returned. Returns false if none could run.
    bool run() const {
        bool ran = runner.warp_gives_way = false;
        for (unsigned ready = lanes_in(PAUSED); !runner.warp_gives_way; ready = 0) {
            ready |= finish_exchanges();
            if (!ready && runner.in_step) ready = take_step();
            if (!ready) break;
            runner.held_count -= __builtin_popcount(ready);
            runner.run_chain(runner.link(threads, size, [&](Thread& t) { return ready >> (&t - threads) & 1; }));
            ran = true;
        }
        return ran;
    }
};

inline void Runner::run_warps() {
    bool ran = false;
    for (unsigned first = 0; first < thread_count; first += WARP_SIZE) {
        unsigned rest = thread_count - first;
        ran |= Warp{*this, threads + first, lanes + first, rest < WARP_SIZE ? rest : WARP_SIZE}.run();
    }
    if (ran) return;
    Thread* stuck = threads;
    while (stuck->state != AT_EXCHANGE) stuck++;
    become(stuck);
    fail("deadlock: a warp operation waits for lanes of its mask that are waiting elsewhere");
}

}  // namespace cs2cu
