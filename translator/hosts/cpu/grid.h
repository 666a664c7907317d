// Lets blocks wait for each other, though one core runs them one at a time.
//
// A block whose threads have reached the grid's barrier is *parked*: its threads and its shared memory are set aside,
// and the next block takes their place. When all are parked, each is put back in turn, and runs to the next barrier.
#pragma once

#include "block.h"

namespace cs2cu {

class ParkedBlocks {
public:
    void note_shared(Runner& runner, void* address, Size size) {
        for (unsigned i = 0; i < array_count; i++)
            if (arrays[i].address == address) return;
        LibraryCall call(runner.protection);
        arrays = (SharedArray*)runner.checked(realloc(arrays, (array_count + 1) * sizeof *arrays));
        arrays[array_count++] = {address, size};
        shared_bytes += size;
    }

    // Parks the block that has just run, if it waits for the grid.
    void after_block(Runner& runner) {
        if (runner.grid_waiters) park(runner);
        else has_ended_block = true, ended_block = runner.library->position.block;
        if (!has_ended_block || !waiting) return;
        if (runner.grid_waiters) runner.library->position.block = ended_block;
        runner.fail("deadlock: a block has ended while others wait at the grid's barrier");
    }

    // Runs the parked blocks to their ends, once every block has started.
    void finish(Runner& runner) {
        while (waiting) {
            // Parking has reversed their order.
            while (Block* block = waiting) waiting = block->next, block->next = released, released = block;
            while (released) {
                unpark(runner);
                runner.run_threads(runner.link_live_threads());
                after_block(runner);
            }
        }
    }

    // Frees what a fault may have left, and gets ready for the next launch.
    void clear() {
        while (waiting) drop(waiting);
        while (released) drop(released);
        free(arrays);
        *this = {};
    }

private:
    struct SharedArray {
        void* address;
        Size size;
    };

    struct ParkedThread {
        Fiber* fiber;
        void* state;  // Null if the thread has ended.
    };

    // Its threads follow it in memory, and then the contents of its shared arrays.
    struct Block {
        Block* next;
        uint3 index;
        unsigned thread_count, array_count;

        ParkedThread* threads() { return (ParkedThread*)(this + 1); }
        char* shared() { return (char*)(threads() + thread_count); }
    };

    void park(Runner& runner) {
        if (runner.grid_waiters != runner.live_count)
            runner.fail("deadlock: some threads wait at the grid's barrier, and others at the block's");
        // On a GPU, it is the first thread that reports its block to the grid.
        if (runner.threads[0].state == DONE)
            runner.fail("deadlock: a block's first thread has ended while others wait at the grid's barrier");
        LibraryCall call(runner.protection);
        const Size size = sizeof(Block) + runner.thread_count * sizeof(ParkedThread) + shared_bytes;
        Block* block = (Block*)runner.checked(calloc(1, size));
        *block = {waiting, runner.library->position.block, runner.thread_count, array_count};
        waiting = block;
        for (unsigned i = 0; i < block->thread_count; i++) {
            const Thread& thread = runner.threads[i];
            if (thread.state != DONE) block->threads()[i] = {thread.fiber, runner.checked(thread.fiber->park())};
        }
        char* copy = block->shared();
        for (unsigned i = 0; i < array_count; copy += arrays[i++].size) memcpy(copy, arrays[i].address, arrays[i].size);
        runner.shape_blocks(runner.library->position.grid_size, runner.library->position.block_size);
    }

    void unpark(Runner& runner) {
        LibraryCall call(runner.protection);
        Block* block = released;
        runner.library->position.block = block->index;
        runner.live_count = runner.idle_count = 0;
        for (unsigned i = 0; i < block->thread_count; i++) {
            ParkedThread& parked = block->threads()[i];
            runner.threads[i].fiber = parked.fiber;
            runner.threads[i].state = parked.state ? AT_BARRIER : DONE;
            if (!parked.state) continue;
            parked.fiber->unpark(parked.state);
            parked.state = nullptr;
            runner.live_count++;
        }
        const char* copy = block->shared();
        for (unsigned i = 0; i < block->array_count; copy += arrays[i++].size) memcpy(arrays[i].address, copy, arrays[i].size);
        drop(released);
    }

    // Frees the first block of a list.
    static void drop(Block*& list) {
        Block* block = list;
        list = block->next;
        for (unsigned i = 0; i < block->thread_count; i++)
            if (void* state = block->threads()[i].state) Fiber::discard(state);
        free(block);
    }

    SharedArray* arrays = nullptr;
    unsigned array_count = 0;
    Size shared_bytes = 0;
    Block *waiting = nullptr, *released = nullptr;
    bool has_ended_block = false;
    uint3 ended_block = {};
};

}  // namespace cs2cu
