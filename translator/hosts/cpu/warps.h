// Votes and shuffles.
#pragma once

namespace cs2cu {

inline unsigned lane() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32; }

template <class T>
Word word_of(T value) {
    Word word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    return word;
}

// A source outside the lanes `first` to `last` gives the caller its own value.
template <class T>
T shuffle(unsigned mask, T value, int source, int first, int last) {
    unsigned from = (source < first) | (source > last) ? lane() : source;
    Word word = cs2cu_library.services->exchange(Exchange::shuffle, mask, word_of(value), from);
    __builtin_memcpy(&value, &word, sizeof value);
    return value;
}

inline int group_start(int width) { return lane() & -width; }
inline int group_end(int width) { return (lane() | (width - 1)) & 31; }

// Lanes in step meet here, after a loop's body. library.py gives it to the loops that have no step of their own.
inline void end_round() {}
#define CS2CU_WHILE(...) for (; (__VA_ARGS__); ::cs2cu::end_round())

}  // namespace cs2cu

inline unsigned __activemask() { return cs2cu_library.services->active_mask(); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
    return cs2cu_library.services->exchange(cs2cu::Exchange::ballot, mask, vote != 0, 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __syncwarp(unsigned mask = 0xFFFFFFFF) { __ballot_sync(mask, 0); }

template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
    return cs2cu_library.services->exchange(cs2cu::Exchange::match, mask, cs2cu::word_of(value), 0);
}

// The hardware reads only the low five bits of a lane or a distance.

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
    return cs2cu::shuffle(mask, value, cs2cu::group_start(width) | (source & (width - 1)), 0, 31);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = 32) {
    return cs2cu::shuffle(mask, value, int(cs2cu::lane()) - int(distance & 31), cs2cu::group_start(width), 31);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32) {
    return cs2cu::shuffle(mask, value, cs2cu::lane() + (distance & 31), 0, cs2cu::group_end(width));
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) {
    return cs2cu::shuffle(mask, value, cs2cu::lane() ^ (bits & 31), 0, cs2cu::group_end(width));
}
