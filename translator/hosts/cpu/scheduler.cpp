// Runs a launch: shares its blocks among cores, and gives kernels the services of interface.h.

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "grid.h"
#include "helpers.h"

using namespace cs2cu;

// The same three structures are declared in run/backends/cpu/scheduler.py.

// One core's copy of a kernel.
struct Code {
    Library* library;
    void* entry;  // A Loop if the request `is_loop`, and otherwise an Entry.
};

struct Request {
    const Code* copies;  // One for each core. Kernels that print, launch or wait for the grid have only one.
    unsigned core_count;
    void** arguments;
    dim3 grid, block;
    Word first_block;
    unsigned shared_bytes;
    // A trial runs on one core, and stops early if the remaining blocks are worth sharing.
    bool is_trial;
    bool is_loop, lanes_in_step, is_interruptible;
};

struct Report {
    const char *message, *output;
    size_t output_size;
    uintptr_t address;
    uint3 thread, block;
    Word next_block;  // The first that has not run, if a trial stopped early, and otherwise 0.
};

namespace {

// A launch that is shorter than this is not worth waking helpers for.
constexpr uint64_t TRIAL_NANOSECONDS = 500'000;
// Cores take turns to own a cell. With less time than this between atomics, one core is faster than several.
constexpr uint64_t NANOSECONDS_FOR_AN_ATOMIC = 50;
// Enough that uneven blocks even out, and few enough that each is a long run of memory.
constexpr unsigned PORTIONS_FOR_A_CORE = 8;
// A stack takes two of the 65,530 mappings that Linux allows a process. At most twice this many exist.
constexpr unsigned MAX_STACKS = 12 << 10;

struct Launch {
    Entry child_entry;
    dim3 grid, block;
    void** arguments;
    Launch* next;

    Word block_count() const { return Word(grid.x) * grid.y * grid.z; }
};

Request request;
Launch *launch, *last_launch;
Word next_block, portion;

Runner* runners[MAX_CORES];
ParkedBlocks parked_blocks;
Report* report;
Outcome first_failure;

char* output;
size_t output_size;

// Services

[[noreturn]] void fail(const char* reason) { this_runner->fail(reason); }

void* checked(void* allocation) { return this_runner->checked(allocation); }

void barrier() { this_runner->wait(AT_BARRIER); }

void grid_barrier() {
    this_runner->grid_waiters++;
    barrier();
}

// Every kernel of a library with a grid barrier calls this. Those that run on several cores never park.
void note_shared(void* array, Size size) {
    if (request.core_count == 1) parked_blocks.note_shared(*this_runner, array, size);
}

Word exchange(Exchange kind, unsigned mask, Word value, unsigned source_lane) {
    return this_runner->exchange(kind, mask, value, source_lane);
}

void step(void* code, void* frame) { this_runner->step(code, frame); }

unsigned active_mask() { return this_runner->current_lane().active_mask; }

void pause_thread() { this_runner->pause(); }

int print(const char* format, va_list values) {
    LibraryCall call(this_runner->protection);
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
    LibraryCall call(this_runner->protection);
    Launch* child = (Launch*)checked(malloc(sizeof(Launch) + size));
    *child = {entry, grid, block, (void**)memcpy((void*)(child + 1), arguments, size), nullptr};
    last_launch = last_launch->next = child;
    return true;
}

const Services SERVICES = {barrier, grid_barrier, note_shared, exchange, active_mask, step, pause_thread, print, fail, enqueue};

// On each core

void give_dynamic_shared_memory() {
    char*& pages = this_runner->shared_pages;
    if (!pages) pages = (char*)checked(map_guarded(MAX_SHARED_BYTES, GUARD_BYTES));
    this_runner->library->dynamic_shared = pages + ((MAX_SHARED_BYTES - request.shared_bytes) & ~Size(15));
    this_runner->library->dynamic_shared_bytes = request.shared_bytes;
    note_shared(this_runner->library->dynamic_shared, request.shared_bytes);
}

void join_launch() {
    if (request.shared_bytes) give_dynamic_shared_memory();
    if (launch->child_entry) this_runner->entry = launch->child_entry;
    this_runner->arguments = launch->arguments;
    if (!request.is_loop) this_runner->shape_blocks(launch->grid, launch->block);
}

// Runs up to `count` blocks that no core has taken. Returns false if there were none.
bool run_blocks(Word count) {
    const dim3 grid = launch->grid;
    const Word total = launch->block_count(), first = __atomic_fetch_add(&next_block, count, __ATOMIC_RELAXED);
    if (first >= total || has_failed()) return false;
    const Word end = total - first < count ? total : first + count;
    if (request.is_loop) {
        ((Loop)this_runner->entry)(launch->arguments, {grid, launch->block, first, end});
        return true;
    }
    for (Word i = first; i < end && !has_failed(); i++) {
        this_runner->run_block({unsigned(i % grid.x), unsigned(i / grid.x % grid.y), unsigned(i / grid.x / grid.y)});
        if (request.core_count == 1) parked_blocks.after_block(*this_runner);
    }
    return true;
}

void record_failure(Runner& runner, Outcome outcome) {
    Runner* none = nullptr;
    if (!__atomic_compare_exchange_n(&failed_runner, &none, &runner, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) return;
    const Thread& thread = *runner.library->current;
    report->message = runner.message;
    report->address = runner.protection.fault_address;
    report->thread = thread.index;
    report->block = runner.library->position.block;
    bool is_stack = outcome == BAD_ADDRESS && thread.fiber && thread.fiber->overflows_at(report->address);
    first_failure = is_stack ? STACK_OVERFLOW : outcome;
}

void run_on_core(unsigned number, void (*body)()) {
    if (!runners[number]) {
        runners[number] = (Runner*)calloc(1, sizeof(Runner));
        if (!runners[number]) return;
        protections[number] = &runners[number]->protection;
    }
    Runner& runner = *(this_runner = runners[number]);
    const Code& code = request.copies[number];
    *code.library = {};
    code.library->services = &SERVICES;
    code.library->is_parallel = request.core_count > 1;
    runner.reset(code.library);
    runner.entry = (Entry)code.entry;
    runner.in_step = request.lanes_in_step;
    if (Outcome outcome = runner.protection.run(body)) record_failure(runner, outcome);
}

void help(unsigned number) {
    run_on_core(number, [] {
        join_launch();
        while (run_blocks(portion)) {}
    });
}

// On the launching thread

void run_trial() {
    const uint64_t start = nanoseconds();
    for (Word count = 1; run_blocks(count); count *= 2) {
        const uint64_t spent = nanoseconds() - start;
        const bool is_long = spent >= TRIAL_NANOSECONDS && next_block + 1 < launch->block_count();
        if (is_long && spent >= this_runner->library->atomic_count * NANOSECONDS_FOR_AN_ATOMIC) {
            report->next_block = next_block;
            return;
        }
    }
}

void run_launches() {
    join_launch();
    if (request.is_trial) return run_trial();
    while (run_blocks(portion)) {}
    parked_blocks.finish(*this_runner);
    while (launch->next) {
        launch = launch->next;
        next_block = 0;
        join_launch();
        run_blocks(launch->block_count());
    }
}

void share_blocks() {
    const Word block_count = launch->block_count() - request.first_block;
    const dim3 block = launch->block;
    const Word limits[] = {MAX_CORES, block_count, request.is_loop ? MAX_CORES : MAX_STACKS / (block.x * block.y * block.z)};
    for (Word limit : limits)
        if (limit < request.core_count) request.core_count = limit;
    next_block = request.first_block;
    portion = (block_count - 1) / (request.core_count * PORTIONS_FOR_A_CORE) + 1;
    if (request.core_count > 1) Helpers::of_this_process().call(request.core_count - 1, help);
}

void release_excess_stacks() {
    unsigned kept = 0;
    for (Runner* runner : runners)
        if (runner && (kept += runner->most_started) > MAX_STACKS) runner->release_stacks();
}

}  // namespace

// The report is valid until the next launch.
CS2CU_EXPORT int cs2cu_launch(const Request* asked, Report* answer) {
    request = *asked;
    Launch root = {nullptr, request.grid, request.block, request.arguments, nullptr};
    launch = last_launch = &root;
    report = answer;
    *report = {""};
    output_size = 0;
    failed_runner = nullptr;
    first_failure = FINISHED;

    start_catching_faults(request.is_interruptible);
    share_blocks();
    run_on_core(0, run_launches);
    if (request.core_count > 1) Helpers::of_this_process().dismiss();
    stop_catching_faults();

    parked_blocks.clear();
    release_excess_stacks();
    while (Launch* child = root.next) {
        root.next = child->next;
        free(child);
    }
    report->output = output;
    report->output_size = output_size;
    if (!runners[0]) return report->message = "out of memory", STOPPED;
    return is_interrupted ? INTERRUPTED : first_failure;
}

// Memory that ends where a guard begins, so that a kernel that runs off its end faults at once.
CS2CU_EXPORT char* cs2cu_allocate(size_t size) {
    char* pages = map_guarded(whole_pages(size), GUARD_BYTES);
    if (pages) advise_huge_pages(pages, whole_pages(size), true);
    return pages ? pages + whole_pages(size) - size : nullptr;
}

CS2CU_EXPORT void cs2cu_free(char* memory, size_t size) {
    unmap_guarded(memory + size - whole_pages(size), whole_pages(size), GUARD_BYTES);
}

CS2CU_EXPORT bool cs2cu_has_avx2() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}
