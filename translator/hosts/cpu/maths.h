// CUDA's mathematical functions and integer intrinsics, with the results that the hardware gives.
// No library header is included: <cmath> alone would take longer to compile than most kernels.
#pragma once

// C's functions, as `name(double)`, `name(float)` and `namef(float)`.
#define CS2CU_C_FUNCTION_1(name)                                   \
    inline float name##f(float x) { return __builtin_##name##f(x); } \
    inline float name(float x) { return __builtin_##name##f(x); }    \
    inline double name(double x) { return __builtin_##name(x); }
#define CS2CU_C_FUNCTION_2(name)                                               \
    inline float name##f(float x, float y) { return __builtin_##name##f(x, y); } \
    inline float name(float x, float y) { return __builtin_##name##f(x, y); }    \
    inline double name(double x, double y) { return __builtin_##name(x, y); }

CS2CU_C_FUNCTION_1(sqrt) CS2CU_C_FUNCTION_1(cbrt) CS2CU_C_FUNCTION_1(fabs)
CS2CU_C_FUNCTION_1(floor) CS2CU_C_FUNCTION_1(ceil) CS2CU_C_FUNCTION_1(trunc)
CS2CU_C_FUNCTION_1(rint) CS2CU_C_FUNCTION_1(round)
CS2CU_C_FUNCTION_1(sin) CS2CU_C_FUNCTION_1(cos) CS2CU_C_FUNCTION_1(tan)
CS2CU_C_FUNCTION_1(asin) CS2CU_C_FUNCTION_1(acos) CS2CU_C_FUNCTION_1(atan)
CS2CU_C_FUNCTION_1(sinh) CS2CU_C_FUNCTION_1(cosh) CS2CU_C_FUNCTION_1(tanh)
CS2CU_C_FUNCTION_1(asinh) CS2CU_C_FUNCTION_1(acosh) CS2CU_C_FUNCTION_1(atanh)
CS2CU_C_FUNCTION_1(exp) CS2CU_C_FUNCTION_1(exp2) CS2CU_C_FUNCTION_1(expm1)
CS2CU_C_FUNCTION_1(log) CS2CU_C_FUNCTION_1(log2) CS2CU_C_FUNCTION_1(log10) CS2CU_C_FUNCTION_1(log1p)
CS2CU_C_FUNCTION_1(erf) CS2CU_C_FUNCTION_1(erfc) CS2CU_C_FUNCTION_1(tgamma) CS2CU_C_FUNCTION_1(lgamma)
CS2CU_C_FUNCTION_2(atan2) CS2CU_C_FUNCTION_2(pow) CS2CU_C_FUNCTION_2(hypot)
CS2CU_C_FUNCTION_2(fmod) CS2CU_C_FUNCTION_2(remainder)
CS2CU_C_FUNCTION_2(copysign) CS2CU_C_FUNCTION_2(nextafter)

inline float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
inline double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
inline float __fadd_rn(float x, float y) { return x + y; }
inline double __dadd_rn(double x, double y) { return x + y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline float ldexpf(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
inline double ldexp(double x, int exponent) { return __builtin_ldexp(x, exponent); }
inline float frexpf(float x, int* exponent) { return __builtin_frexpf(x, exponent); }
inline double frexp(double x, int* exponent) { return __builtin_frexp(x, exponent); }
inline float modff(float x, float* whole) { return __builtin_modff(x, whole); }
inline double modf(double x, double* whole) { return __builtin_modf(x, whole); }
inline int ilogbf(float x) { return __builtin_ilogbf(x); }
inline int ilogb(double x) { return __builtin_ilogb(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

// The fast intrinsics, worked out as the hardware does but from more exact parts. These are macros because the C
// library has functions of its own with such names.
#define __expf(x) exp2f(1.442695041f * (float)(x))
#define __logf(x) (0.6931471806f * log2f(x))
#define __log2f(x) log2f(x)
#define __log10f(x) (0.3010299957f * log2f(x))
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __powf(x, y) exp2f((float)(y) * log2f(x))
inline float __fdividef(float x, float y) { return x / y; }

#define CS2CU_FLOAT_TEST(name)                                \
    inline bool name(float x) { return __builtin_##name(x); } \
    inline bool name(double x) { return __builtin_##name(x); }
CS2CU_FLOAT_TEST(isnan) CS2CU_FLOAT_TEST(isinf) CS2CU_FLOAT_TEST(isfinite) CS2CU_FLOAT_TEST(signbit)

// Unlike C's, these put -0 below +0.
inline double fmin(double a, double b) { return a < b || isnan(b) || (a == b && signbit(a)) ? a : b; }
inline double fmax(double a, double b) { return a > b || isnan(b) || (a == b && signbit(b)) ? a : b; }
inline float fminf(float a, float b) { return (float)fmin(a, b); }
inline float fmaxf(float a, float b) { return (float)fmax(a, b); }

#define CS2CU_MIN_MAX(T)                            \
    inline T min(T a, T b) { return a < b ? a : b; } \
    inline T max(T a, T b) { return a > b ? a : b; }
CS2CU_MIN_MAX(int) CS2CU_MIN_MAX(unsigned) CS2CU_MIN_MAX(long long) CS2CU_MIN_MAX(unsigned long long)
inline int abs(int x) { return x < 0 ? (int)(0u - x) : x; }
inline long long llabs(long long x) { return x < 0 ? (long long)(0ull - x) : x; }

// Bits.

#define CS2CU_SAME_BITS(name, From, To) \
    inline To name(From x) { return __builtin_bit_cast(To, x); }
CS2CU_SAME_BITS(__float_as_int, float, int) CS2CU_SAME_BITS(__int_as_float, int, float)
CS2CU_SAME_BITS(__float_as_uint, float, unsigned) CS2CU_SAME_BITS(__uint_as_float, unsigned, float)
CS2CU_SAME_BITS(__double_as_longlong, double, long long) CS2CU_SAME_BITS(__longlong_as_double, long long, double)

inline float __half_bits_to_float(unsigned short half)
{
    const unsigned magnitude = half & 0x7FFF, sign = (half & 0x8000u) << 16;
    if (magnitude < 0x400)
        return __uint_as_float(sign | __float_as_uint(magnitude * 0x1p-24f));
    return __uint_as_float(sign | ((magnitude << 13) + ((magnitude < 0x7C00 ? 112u : 224u) << 23)));
}

inline unsigned short __double_to_half_bits(double x)
{
    const int sign = signbit(x) ? 0x8000 : 0;
    const double size = fabs(x);
    if (!(size < 65520))
        return sign | (isnan(x) ? 0x7E00 : 0x7C00);
    const int exponent = max((int)(__double_as_longlong(size) >> 52) - 1023, -14);
    // This double's last bit is worth as much as the half's, so the sum does the rounding.
    const long long large = (1023LL + 42 + exponent) << 52;
    return sign | (((exponent + 14) << 10) + (int)(__double_as_longlong(size + __longlong_as_double(large)) - large));
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(unsigned long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x)
{
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x0F0F0F0F0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0F);
    return __builtin_bswap64(x);
}
inline unsigned __brev(unsigned x) { return (unsigned)(__brevll(x) >> 32); }

inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
inline int __mul24(int x, int y) { return (int)((long long)((int)(x * 256u) >> 8) * ((int)(y * 256u) >> 8)); }
inline int __mulhi(int x, int y) { return (int)((long long)x * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned)((unsigned long long)x * y >> 32); }
inline long long __mul64hi(long long x, long long y) { return (long long)((__int128)x * y >> 64); }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y)
{
    return (unsigned long long)((unsigned __int128)x * y >> 64);
}

namespace cs2cu_maths {

// The hardware saturates. NaN becomes 0 from a float to 32 bits, and otherwise has only the top bit set.
template <class Integer, class Real> inline Integer to_integer(Real whole)
{
    constexpr Integer top_bit = (Integer)(1ull << (8 * sizeof(Integer) - 1));
    constexpr Integer lowest = top_bit < 1 ? top_bit : 0, highest = ~lowest;
    if (isnan(whole))
        return sizeof(Integer) == 4 && sizeof(Real) == 4 ? 0 : top_bit;
    return whole <= (Real)lowest ? lowest : whole >= (Real)highest ? highest : (Integer)whole;
}

enum Lanes { wrapped, saturated, summed };

template <class Operation>
inline unsigned on_lanes(int bits, bool is_signed, Lanes lanes, unsigned x, unsigned y, Operation operation)
{
    const int mask = (1 << bits) - 1, lowest = is_signed ? -(1 << (bits - 1)) : 0;
    const auto lane = [=](unsigned word) { return (int)((word - lowest) & mask) + lowest; };
    unsigned total = 0;
    for (int shift = 0; shift < 32; shift += bits)
    {
        int result = operation(lane(x >> shift), lane(y >> shift));
        if (lanes == saturated)
            result = max(lowest, min(result, lowest + mask));
        total += lanes == summed ? result : (unsigned)(result & mask) << shift;
    }
    return total;
}

}  // namespace cs2cu_maths

// Conversions to integers, such as __float2int_rz. The last letter is the direction of rounding.

#define CS2CU_TO_INTEGER(name, Real, Integer)                                                   \
    inline Integer name##_rz(Real x) { return cs2cu_maths::to_integer<Integer>(x); }        \
    inline Integer name##_rn(Real x) { return cs2cu_maths::to_integer<Integer>(rint(x)); }  \
    inline Integer name##_rd(Real x) { return cs2cu_maths::to_integer<Integer>(floor(x)); } \
    inline Integer name##_ru(Real x) { return cs2cu_maths::to_integer<Integer>(ceil(x)); }
#define CS2CU_TO_INTEGERS(Real)                                                                   \
    CS2CU_TO_INTEGER(__##Real##2int, Real, int) CS2CU_TO_INTEGER(__##Real##2uint, Real, unsigned) \
    CS2CU_TO_INTEGER(__##Real##2ll, Real, long long) CS2CU_TO_INTEGER(__##Real##2ull, Real, unsigned long long)
CS2CU_TO_INTEGERS(float) CS2CU_TO_INTEGERS(double)

// SIMD functions, such as __vaddus4: `result` is computed from each pair of lanes `a` and `b`.
// They are templates so that those which a kernel does not use cost no time to compile.

#define CS2CU_SIMD_WIDTH(name, bits, is_signed, lanes, result)                                  \
    template <class = void> inline unsigned name(unsigned x, unsigned y = 0)                    \
    {                                                                                           \
        const auto operation = [](int a, [[maybe_unused]] int b) -> int { return result; };     \
        return cs2cu_maths::on_lanes(bits, is_signed, cs2cu_maths::lanes, x, y, operation);     \
    }
#define CS2CU_SIMD(name, ...) CS2CU_SIMD_WIDTH(__##name##2, 16, __VA_ARGS__) CS2CU_SIMD_WIDTH(__##name##4, 8, __VA_ARGS__)
#define CS2CU_SIMD_SIGNS(name, ...) CS2CU_SIMD(name##s, true, __VA_ARGS__) CS2CU_SIMD(name##u, false, __VA_ARGS__)
#define CS2CU_SIMD_SUM(name, result)               \
    CS2CU_SIMD(name, false, wrapped, result)       \
    CS2CU_SIMD(name##ss, true, saturated, result)  \
    CS2CU_SIMD(name##us, false, saturated, result)
#define CS2CU_SIMD_EQUALITY(name, test) \
    CS2CU_SIMD(vset##name, false, wrapped, test) CS2CU_SIMD(vcmp##name, false, wrapped, -(test))
#define CS2CU_SIMD_ORDER(name, test) \
    CS2CU_SIMD_SIGNS(vset##name, wrapped, test) CS2CU_SIMD_SIGNS(vcmp##name, wrapped, -(test))

CS2CU_SIMD(vabs, true, wrapped, abs(a)) CS2CU_SIMD(vabsss, true, saturated, abs(a))
CS2CU_SIMD(vneg, true, wrapped, -a) CS2CU_SIMD(vnegss, true, saturated, -a)
CS2CU_SIMD_SUM(vadd, a + b) CS2CU_SIMD_SUM(vsub, a - b)
CS2CU_SIMD(vhaddu, false, wrapped, (a + b) >> 1) CS2CU_SIMD_SIGNS(vavg, wrapped, (a + b + (a + b >= 0)) >> 1)
CS2CU_SIMD_SIGNS(vmax, wrapped, max(a, b)) CS2CU_SIMD_SIGNS(vmin, wrapped, min(a, b))
CS2CU_SIMD_SIGNS(vabsdiff, wrapped, abs(a - b)) CS2CU_SIMD_SIGNS(vsad, summed, abs(a - b))
CS2CU_SIMD_EQUALITY(eq, a == b) CS2CU_SIMD_EQUALITY(ne, a != b)
CS2CU_SIMD_ORDER(ge, a >= b) CS2CU_SIMD_ORDER(gt, a > b) CS2CU_SIMD_ORDER(le, a <= b) CS2CU_SIMD_ORDER(lt, a < b)
