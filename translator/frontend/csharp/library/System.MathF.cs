namespace System;

public static class MathF
{
    public const float E = 2.71828183f;
    public const float PI = 3.14159265f;
    public const float Tau = 6.283185307f;

    [Intrinsic("sqrt")] public static extern float Sqrt(float x);
    [Intrinsic("cbrt")] public static extern float Cbrt(float x);
    [Intrinsic("exp")] public static extern float Exp(float x);
    [Intrinsic("log")] public static extern float Log(float x);
    [Intrinsic("log2")] public static extern float Log2(float x);
    [Intrinsic("log10")] public static extern float Log10(float x);
    [Intrinsic("sin")] public static extern float Sin(float x);
    [Intrinsic("cos")] public static extern float Cos(float x);
    [Intrinsic("tan")] public static extern float Tan(float x);
    [Intrinsic("asin")] public static extern float Asin(float x);
    [Intrinsic("acos")] public static extern float Acos(float x);
    [Intrinsic("atan")] public static extern float Atan(float x);
    [Intrinsic("sinh")] public static extern float Sinh(float x);
    [Intrinsic("cosh")] public static extern float Cosh(float x);
    [Intrinsic("tanh")] public static extern float Tanh(float x);
    [Intrinsic("asinh")] public static extern float Asinh(float x);
    [Intrinsic("acosh")] public static extern float Acosh(float x);
    [Intrinsic("atanh")] public static extern float Atanh(float x);
    [Intrinsic("floor")] public static extern float Floor(float x);
    [Intrinsic("ceil")] public static extern float Ceiling(float x);
    [Intrinsic("trunc")] public static extern float Truncate(float x);
    [Intrinsic("rint")] public static extern float Round(float x);
    [Intrinsic("fabs")] public static extern float Abs(float x);
    [Intrinsic("minimum")] public static extern float Min(float x, float y);
    [Intrinsic("maximum")] public static extern float Max(float x, float y);
    [Intrinsic("pow")] public static extern float Pow(float x, float y);
    [Intrinsic("atan2")] public static extern float Atan2(float y, float x);
    [Intrinsic("copysign")] public static extern float CopySign(float x, float y);
    [Intrinsic("remainder")] public static extern float IEEERemainder(float x, float y);
    [Intrinsic("fma")] public static extern float FusedMultiplyAdd(float x, float y, float z);
    [Intrinsic("ldexp")] public static extern float ScaleB(float x, int n);
    [Intrinsic("rsqrt_estimate")] public static extern float ReciprocalSqrtEstimate(float x);

    [Inline] public static float ReciprocalEstimate(float x) => 1 / x;
    [Inline] public static float Round(float x, MidpointRounding mode) => Reals.Round(x, mode);
    [Inline] public static float Round(float x, int digits, MidpointRounding mode = MidpointRounding.ToEven) =>
        Reals.RoundToDigits(x, digits, mode);
    [Inline] public static float Log(float x, float y) => Reals.LogToBase(x, y);
    [Inline] public static float BitIncrement(float x) => Reals.NextAfter(x, float.PositiveInfinity);
    [Inline] public static float BitDecrement(float x) => Reals.NextAfter(x, float.NegativeInfinity);
    [Inline] public static float MinMagnitude(float x, float y) => Reals.MinMagnitude(x, y);
    [Inline] public static float MaxMagnitude(float x, float y) => Reals.MaxMagnitude(x, y);
    [Inline] public static (float Sin, float Cos) SinCos(float x) => float.SinCos(x);
    [Inline] public static int ILogB(float x) => Reals.ILogB(x);
    [Inline] public static int Sign(float x) => Numbers.Sign(x);
}
