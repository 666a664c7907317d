// The barrier for a whole grid. See grid.h.
#pragma once

namespace cooperative_groups {

struct grid_group {
    void sync() const { cs2cu_library.services->grid_barrier(); }
};

inline grid_group this_grid() { return {}; }

}  // namespace cooperative_groups

namespace cs2cu {

// library.py puts a call after each shared array's declaration, since blocks that take turns must each keep a copy.
template <class Array>
void note_shared(Array& array) { cs2cu_library.services->note_shared(&array, sizeof array); }

}  // namespace cs2cu
