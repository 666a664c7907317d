// Runs a kernel whose threads never wait for each other as plain loops, which the compiler can vectorise.
// run/backends/cpu/loops.py chooses such kernels, and explains guards and joined blocks.
#pragma once

namespace cs2cu {

// These are constants once the kernel is inlined into a loop.
static bool is_probing, has_passed;

// `if (i < n)` reaches the compiler as `if (Guard{true, true} = i < n)`.
// In a probe, the thread ends at its last guard and notes whether it passed. Otherwise it is known to pass.
struct Guard {
    bool passing_value, is_last;

    bool operator=(bool condition) const {
        if (!is_probing) return passing_value;
        if (!is_last) return condition;
        has_passed = condition == passing_value;
        return !passing_value;
    }
};

template <auto kernel, bool has_guards, bool joins_blocks, bool has_no_holes, class... P>
struct Loops {
    static bool passes(int x, P... arguments) {
        if (!has_guards) return true;
        is_probing = true;
        has_passed = false;
        threadIdx.x = x;
        kernel(arguments...);
        return has_passed;
    }

    // The first and the last are known to pass.
    static bool all_pass(int first, int end, P... arguments) {
        if (has_no_holes) return true;
        int count = 0;
        for (int x = first; x < end; x++) count += passes(x, arguments...);
        return count == end - first;
    }

    // Runs the threads from `first` to before `end` along x.
    static void run_row(int first, int end, P... arguments) {
        while (first < end && !passes(end - 1, arguments...)) end--;
        for (bool may_all_pass = true; first < end; may_all_pass = false) {
            while (first < end && !passes(first, arguments...)) first++;
            int stop = may_all_pass && all_pass(first, end, arguments...) ? end : first;
            while (stop < end && passes(stop, arguments...)) stop++;
            // The mask changes nothing, but shows the compiler that x is not negative.
            for (int x = first & 0x7FFFFFFF; x < stop; x++) {
                is_probing = false;
                threadIdx.x = x;
                kernel(arguments...);
            }
            first = stop;
        }
    }

    __attribute__((flatten)) static void run(const Blocks* blocks, P... arguments) {
        const dim3 grid = gridDim = blocks->grid, size = blockDim = blocks->size;
        for (Word block = blocks->first, end = blocks->end; block < end;) {
            const unsigned x = block % grid.x, rest_of_row = grid.x - x;
            const unsigned count = !joins_blocks ? 1 : end - block < rest_of_row ? end - block : rest_of_row;
            const unsigned first = joins_blocks ? x * size.x : 0;
            blockIdx = {joins_blocks ? 0 : x, unsigned(block / grid.x % grid.y), unsigned(block / grid.x / grid.y)};
            for (unsigned z = 0; z < size.z; z++)
                for (unsigned y = 0; y < size.y; y++) {
                    threadIdx.y = y;
                    threadIdx.z = z;
                    run_row(first, first + count * size.x, arguments...);
                }
            block += count;
        }
    }
};

template <auto kernel, bool has_guards, bool joins_blocks, bool has_no_holes, class... P>
void call_loops(void (*)(P...), void** arguments, const Blocks& blocks) {
    InOrder{Loops<kernel, has_guards, joins_blocks, has_no_holes, P...>::run, &blocks, unpack<P>(*arguments++)...};
}

template <auto kernel, bool has_guards, bool joins_blocks, bool has_no_holes>
void loop(void** arguments, const Blocks& blocks) {
    call_loops<kernel, has_guards, joins_blocks, has_no_holes>(kernel, arguments, blocks);
}

}  // namespace cs2cu
