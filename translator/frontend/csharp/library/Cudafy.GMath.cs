using System;

namespace Cudafy;

// Single-precision maths. Every result is a `float`, even that of `Abs(int)`.
public static class GMath
{
    public const float PI = MathF.PI;
    public const float E = MathF.E;

    [Intrinsic("sqrt")] public static extern float Sqrt(float value);
    [Intrinsic("exp")] public static extern float Exp(float value);
    [Intrinsic("log")] public static extern float Log(float value);
    [Intrinsic("log10")] public static extern float Log10(float value);
    [Intrinsic("sin")] public static extern float Sin(float value);
    [Intrinsic("cos")] public static extern float Cos(float value);
    [Intrinsic("tan")] public static extern float Tan(float value);
    [Intrinsic("asin")] public static extern float Asin(float value);
    [Intrinsic("acos")] public static extern float Acos(float value);
    [Intrinsic("atan")] public static extern float Atan(float value);
    [Intrinsic("sinh")] public static extern float Sinh(float value);
    [Intrinsic("cosh")] public static extern float Cosh(float value);
    [Intrinsic("tanh")] public static extern float Tanh(float value);
    [Intrinsic("floor")] public static extern float Floor(float value);
    [Intrinsic("ceil")] public static extern float Ceiling(float value);
    [Intrinsic("trunc")] public static extern float Truncate(float value);
    [Intrinsic("rint")] public static extern float Round(float value);
    [Intrinsic("fabs")] public static extern float Abs(float value);
    [Intrinsic("atan2")] public static extern float Atan2(float y, float x);
    [Intrinsic("pow")] public static extern float Pow(float x, float y);
    [Intrinsic("minimum")] public static extern float Min(float x, float y);
    [Intrinsic("maximum")] public static extern float Max(float x, float y);

    [Inline] public static float Abs(int value) => Math.Abs(value);
    [Inline] public static float Abs(long value) => Math.Abs(value);
}
