namespace System;

public struct Single
{
    public const float MinValue = -3.40282347e38f;
    public const float MaxValue = 3.40282347e38f;
    public const float Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const float AdditiveIdentity = 0, MultiplicativeIdentity = 1, NegativeOne = -1;
    public const float Epsilon = 1e-45f;
    public const float NegativeZero = -0.0f;
    public const float PositiveInfinity = 1.0f / 0.0f;
    public const float NegativeInfinity = -1.0f / 0.0f;
    public const float NaN = 0.0f / 0.0f;
    public const float E = 2.71828183f;
    public const float Pi = 3.14159265f;
    public const float Tau = 6.283185307f;
    const float SmallestNormal = 1.17549435e-38f;

    [Special] public static extern float CreateChecked<TOther>(TOther value);
    [Special] public static extern float CreateSaturating<TOther>(TOther value);
    [Special] public static extern float CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(float value) => value == 0;

    [Intrinsic("isnan")] public static extern bool IsNaN(float f);
    [Intrinsic("isinf")] public static extern bool IsInfinity(float f);
    [Intrinsic("isfinite")] public static extern bool IsFinite(float f);
    [Intrinsic("signbit")] public static extern bool IsNegative(float f);
    [Inline] public static bool IsPositive(float value) => !IsNegative(value);
    [Inline] public static bool IsPositiveInfinity(float f) => f == PositiveInfinity;
    [Inline] public static bool IsNegativeInfinity(float f) => f == NegativeInfinity;
    public static bool IsNormal(float f) => IsFinite(f) && Abs(f) >= SmallestNormal;
    public static bool IsSubnormal(float f) => f != 0 && Abs(f) < SmallestNormal;
    public static bool IsInteger(float value) => IsFinite(value) && value == Truncate(value);
    [Inline] public static bool IsEvenInteger(float value) => value % 2 == 0;
    [Inline] public static bool IsOddInteger(float value) => Abs(value % 2) == 1;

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
    [Intrinsic("fabs")] public static extern float Abs(float value);
    [Intrinsic("minimum")] public static extern float Min(float x, float y);
    [Intrinsic("maximum")] public static extern float Max(float x, float y);
    [Intrinsic("pow")] public static extern float Pow(float x, float y);
    [Intrinsic("atan2")] public static extern float Atan2(float y, float x);
    [Intrinsic("copysign")] public static extern float CopySign(float value, float sign);
    [Intrinsic("remainder")] public static extern float Ieee754Remainder(float left, float right);
    [Intrinsic("fma")] public static extern float FusedMultiplyAdd(float left, float right, float addend);
    [Intrinsic("ldexp")] public static extern float ScaleB(float x, int n);
    [Intrinsic("rsqrt_estimate")] public static extern float ReciprocalSqrtEstimate(float x);

    [Inline] public static float ReciprocalEstimate(float x) => 1 / x;
    [Inline] public static float Round(float x, MidpointRounding mode) => Reals.Round(x, mode);
    [Inline] public static float Round(float x, int digits, MidpointRounding mode = MidpointRounding.ToEven) =>
        Reals.RoundToDigits(x, digits, mode);
    [Inline] public static float Log(float x, float newBase) => Reals.LogToBase(x, newBase);
    [Inline] public static float BitIncrement(float x) => Reals.NextAfter(x, float.PositiveInfinity);
    [Inline] public static float BitDecrement(float x) => Reals.NextAfter(x, float.NegativeInfinity);
    [Inline] public static float MinMagnitude(float x, float y) => Reals.MinMagnitude(x, y);
    [Inline] public static float MaxMagnitude(float x, float y) => Reals.MaxMagnitude(x, y);
    [Inline] public static int ILogB(float x) => Reals.ILogB(x);
    [Inline] public static int Sign(float value) => Numbers.Sign(value);

    [Intrinsic("hypot")] public static extern float Hypot(float x, float y);
    [Intrinsic("exp2")] public static extern float Exp2(float x);
    [Inline] public static float Exp10(float x) => Pow(10, x);
    [Inline] public static float ExpM1(float x) => Exp(x) - 1;
    [Inline] public static float LogP1(float x) => Log(x + 1);
    [Inline] public static float DegreesToRadians(float degrees) => degrees * Pi / 180;
    [Inline] public static float RadiansToDegrees(float radians) => radians * 180 / Pi;
    [Inline] public static float MultiplyAddEstimate(float left, float right, float addend) =>
        FusedMultiplyAdd(left, right, addend);
    [Inline] public static float MinNumber(float x, float y) => Reals.MinNumber(x, y);
    [Inline] public static float MaxNumber(float x, float y) => Reals.MaxNumber(x, y);
    [Inline] public static float Lerp(float value1, float value2, float amount) => Reals.Lerp(value1, value2, amount);
    [Inline] public static float Clamp(float value, float min, float max) => Reals.Clamp(value, min, max);
    public static (float Sin, float Cos) SinCos(float x) => (Sin(x), Cos(x));

    [Inline] public int CompareTo(float value) => Reals.Compare(this, value);
    [Inline] public bool Equals(float obj) => Reals.AreEqual(this, obj);
}
