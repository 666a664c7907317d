// CUDA's directed roundings and special functions. Only kernels that use them get this, since it needs a system header.
#pragma once

#include <fenv.h>

namespace cs2cu_maths {

template <class Number>
Number read_now(Number x)
{
    volatile Number copy = x;
    return copy;
}

// The operands and the result pass through volatile variables, so that the operation stays between the two calls.
template <class Result, class Operation, class... Operands>
Result rounded(int direction, Operation operation, Operands... operands)
{
    fesetround(direction);
    volatile Result result = operation(read_now(operands)...);
    fesetround(FE_TONEAREST);
    return result;
}

extern "C" double jn(int order, double x), yn(int order, double x);

}  // namespace cs2cu_maths

#define CS2CU_ROUNDED(name, direction, Result, Source, parameters, result)                               \
    template <class... Operands> Result name(Operands... operands)                                       \
    {                                                                                                    \
        return cs2cu_maths::rounded<Result>(direction, [] parameters -> Result { return result; }, (Source)operands...); \
    }
#define CS2CU_DIRECTED(name, ...)                        \
    CS2CU_ROUNDED(name##_rd, FE_DOWNWARD, __VA_ARGS__) \
    CS2CU_ROUNDED(name##_ru, FE_UPWARD, __VA_ARGS__) CS2CU_ROUNDED(name##_rz, FE_TOWARDZERO, __VA_ARGS__)
#define CS2CU_DIRECTED_ARITHMETIC(name, parameters, result) \
    CS2CU_DIRECTED(__f##name, float, float, parameters, result) CS2CU_DIRECTED(__d##name, double, double, parameters, result)
// A compiler's own way to convert an unsigned number may round 0 down to -0.
#define CS2CU_DIRECTED_FROM(name, Source)                                          \
    CS2CU_DIRECTED(__##name##2float, float, Source, (auto a), a ? (float)a : 0.0f) \
    CS2CU_DIRECTED(__##name##2double, double, Source, (auto a), a ? (double)a : 0.0)

CS2CU_DIRECTED_ARITHMETIC(add, (auto a, auto b), a + b)
CS2CU_DIRECTED_ARITHMETIC(sub, (auto a, auto b), a - b)
CS2CU_DIRECTED_ARITHMETIC(mul, (auto a, auto b), a * b)
CS2CU_DIRECTED_ARITHMETIC(div, (auto a, auto b), a / b)
CS2CU_DIRECTED_ARITHMETIC(rcp, (auto a), 1 / a)
CS2CU_DIRECTED_ARITHMETIC(sqrt, (auto a), sqrt(a))
CS2CU_DIRECTED(__fmaf, float, float, (auto a, auto b, auto c), fmaf(a, b, c))
CS2CU_DIRECTED(__fma, double, double, (auto a, auto b, auto c), fma(a, b, c))
CS2CU_DIRECTED(__double2float, float, double, (auto a), a)
CS2CU_DIRECTED_FROM(int, int) CS2CU_DIRECTED_FROM(uint, unsigned)
CS2CU_DIRECTED_FROM(ll, long long) CS2CU_DIRECTED_FROM(ull, unsigned long long)

// Unlike C's, these take no negative order.
inline double jn(int order, double x) { return order < 0 ? __builtin_nan("") : cs2cu_maths::jn(order, x); }
inline double yn(int order, double x) { return order < 0 || x < 0 ? __builtin_nan("") : cs2cu_maths::yn(order, x); }
inline double j0(double x) { return jn(0, x); }
inline double j1(double x) { return jn(1, x); }
inline double y0(double x) { return yn(0, x); }
inline double y1(double x) { return yn(1, x); }

namespace cs2cu_maths {
constexpr double HALF_ROOT_OF_PI = 0.886226925452758;
}

inline double erfcx(double x)
{
    if (x < -26.64)
        return __builtin_inf();
    if (x < 25)
        return exp(x * x) * (1 + fma(x, x, -(x * x))) * erfc(x);
    double denominator = x;
    for (int k = 12; k > 0; k--)
        denominator = x + 0.5 * k / denominator;
    return 0.5 / cs2cu_maths::HALF_ROOT_OF_PI / denominator;
}

inline double erfcinv(double y);

inline double erfinv(double y)
{
    if (!(fabs(y) <= 0.5))
        return copysign(erfcinv(1 - fabs(y)), y);
    double x = y * cs2cu_maths::HALF_ROOT_OF_PI;
    for (int step = 0; step < 5 && y != 0; step++)
        x -= (erf(x) - y) * exp(x * x) * cs2cu_maths::HALF_ROOT_OF_PI;
    return x;
}

inline double erfcinv(double y)
{
    if (!(y > 0 && y < 2))
        return y == 0 ? __builtin_inf() : y == 2 ? -__builtin_inf() : __builtin_nan("");
    if (y >= 0.5)
        return y > 1.5 ? -erfcinv(2 - y) : erfinv(1 - y);
    // Newton's method on the logarithm, which does not underflow.
    double x = sqrt(-log(y));
    for (int step = 0; step < 7; step++)
        x += (log(erfcx(x)) - fma(x, x, log(y))) * erfcx(x) * cs2cu_maths::HALF_ROOT_OF_PI;
    return x;
}

inline double normcdfinv(double p) { return 0 - 1.4142135623730951 * erfcinv(2 * p); }

#define CS2CU_IN_DOUBLES(name) \
    template <class... Operands> float name##f(Operands... operands) { return (float)name(operands...); }
CS2CU_IN_DOUBLES(j0) CS2CU_IN_DOUBLES(j1) CS2CU_IN_DOUBLES(jn) CS2CU_IN_DOUBLES(y0) CS2CU_IN_DOUBLES(y1)
CS2CU_IN_DOUBLES(yn) CS2CU_IN_DOUBLES(erfcx) CS2CU_IN_DOUBLES(erfinv) CS2CU_IN_DOUBLES(erfcinv)
CS2CU_IN_DOUBLES(normcdfinv)
