// CUDA's vector types, with its alignments.
#pragma once

#define CS2CU_VECTORS(name, T)                                               \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                       \
    struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }               \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

CS2CU_VECTORS(char, signed char)
CS2CU_VECTORS(uchar, unsigned char)
CS2CU_VECTORS(short, short)
CS2CU_VECTORS(ushort, unsigned short)
CS2CU_VECTORS(int, int)
CS2CU_VECTORS(uint, unsigned)
CS2CU_VECTORS(longlong, long long)
CS2CU_VECTORS(ulonglong, unsigned long long)
CS2CU_VECTORS(float, float)
CS2CU_VECTORS(double, double)

struct int3 { int x, y, z; };
struct float3 { float x, y, z; };
inline int3 make_int3(int x, int y, int z) { return {x, y, z}; }
inline float3 make_float3(float x, float y, float z) { return {x, y, z}; }

template <class T>
T __ldg(const T* address) { return *address; }
