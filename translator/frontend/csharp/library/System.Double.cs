namespace System;

public struct Double
{
    public const double MinValue = -1.7976931348623157e308;
    public const double MaxValue = 1.7976931348623157e308;
    public const double Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const double AdditiveIdentity = 0, MultiplicativeIdentity = 1, NegativeOne = -1;
    public const double Epsilon = 5e-324;
    public const double NegativeZero = -0.0;
    public const double PositiveInfinity = 1.0 / 0.0;
    public const double NegativeInfinity = -1.0 / 0.0;
    public const double NaN = 0.0 / 0.0;
    public const double E = 2.718281828459045;
    public const double Pi = 3.141592653589793;
    public const double Tau = 6.283185307179586;
    const double SmallestNormal = 2.2250738585072014e-308;

    [Special] public static extern double CreateChecked<TOther>(TOther value);
    [Special] public static extern double CreateSaturating<TOther>(TOther value);
    [Special] public static extern double CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(double value) => value == 0;

    [Intrinsic("isnan")] public static extern bool IsNaN(double d);
    [Intrinsic("isinf")] public static extern bool IsInfinity(double d);
    [Intrinsic("isfinite")] public static extern bool IsFinite(double d);
    [Intrinsic("signbit")] public static extern bool IsNegative(double d);
    [Inline] public static bool IsPositive(double value) => !IsNegative(value);
    [Inline] public static bool IsPositiveInfinity(double d) => d == PositiveInfinity;
    [Inline] public static bool IsNegativeInfinity(double d) => d == NegativeInfinity;
    public static bool IsNormal(double d) => IsFinite(d) && Abs(d) >= SmallestNormal;
    public static bool IsSubnormal(double d) => d != 0 && Abs(d) < SmallestNormal;
    public static bool IsInteger(double value) => IsFinite(value) && value == Truncate(value);
    [Inline] public static bool IsEvenInteger(double value) => value % 2 == 0;
    [Inline] public static bool IsOddInteger(double value) => Abs(value % 2) == 1;

    [Intrinsic("sqrt")] public static extern double Sqrt(double x);
    [Intrinsic("cbrt")] public static extern double Cbrt(double x);
    [Intrinsic("exp")] public static extern double Exp(double x);
    [Intrinsic("log")] public static extern double Log(double x);
    [Intrinsic("log2")] public static extern double Log2(double x);
    [Intrinsic("log10")] public static extern double Log10(double x);
    [Intrinsic("sin")] public static extern double Sin(double x);
    [Intrinsic("cos")] public static extern double Cos(double x);
    [Intrinsic("tan")] public static extern double Tan(double x);
    [Intrinsic("asin")] public static extern double Asin(double x);
    [Intrinsic("acos")] public static extern double Acos(double x);
    [Intrinsic("atan")] public static extern double Atan(double x);
    [Intrinsic("sinh")] public static extern double Sinh(double x);
    [Intrinsic("cosh")] public static extern double Cosh(double x);
    [Intrinsic("tanh")] public static extern double Tanh(double x);
    [Intrinsic("asinh")] public static extern double Asinh(double x);
    [Intrinsic("acosh")] public static extern double Acosh(double x);
    [Intrinsic("atanh")] public static extern double Atanh(double x);
    [Intrinsic("floor")] public static extern double Floor(double x);
    [Intrinsic("ceil")] public static extern double Ceiling(double x);
    [Intrinsic("trunc")] public static extern double Truncate(double x);
    [Intrinsic("rint")] public static extern double Round(double x);
    [Intrinsic("fabs")] public static extern double Abs(double value);
    [Intrinsic("minimum")] public static extern double Min(double x, double y);
    [Intrinsic("maximum")] public static extern double Max(double x, double y);
    [Intrinsic("pow")] public static extern double Pow(double x, double y);
    [Intrinsic("atan2")] public static extern double Atan2(double y, double x);
    [Intrinsic("copysign")] public static extern double CopySign(double value, double sign);
    [Intrinsic("remainder")] public static extern double Ieee754Remainder(double left, double right);
    [Intrinsic("fma")] public static extern double FusedMultiplyAdd(double left, double right, double addend);
    [Intrinsic("ldexp")] public static extern double ScaleB(double x, int n);
    [Intrinsic("rsqrt")] public static extern double ReciprocalSqrtEstimate(double x);

    [Inline] public static double ReciprocalEstimate(double x) => 1 / x;
    [Inline] public static double Round(double x, MidpointRounding mode) => Reals.Round(x, mode);
    [Inline] public static double Round(double x, int digits, MidpointRounding mode = MidpointRounding.ToEven) =>
        Reals.RoundToDigits(x, digits, mode);
    [Inline] public static double Log(double x, double newBase) => Reals.LogToBase(x, newBase);
    [Inline] public static double BitIncrement(double x) => Reals.NextAfter(x, double.PositiveInfinity);
    [Inline] public static double BitDecrement(double x) => Reals.NextAfter(x, double.NegativeInfinity);
    [Inline] public static double MinMagnitude(double x, double y) => Reals.MinMagnitude(x, y);
    [Inline] public static double MaxMagnitude(double x, double y) => Reals.MaxMagnitude(x, y);
    [Inline] public static int ILogB(double x) => Reals.ILogB(x);
    [Inline] public static int Sign(double value) => Numbers.Sign(value);

    [Intrinsic("hypot")] public static extern double Hypot(double x, double y);
    [Intrinsic("exp2")] public static extern double Exp2(double x);
    [Inline] public static double Exp10(double x) => Pow(10, x);
    [Inline] public static double ExpM1(double x) => Exp(x) - 1;
    [Inline] public static double LogP1(double x) => Log(x + 1);
    [Inline] public static double DegreesToRadians(double degrees) => degrees * Pi / 180;
    [Inline] public static double RadiansToDegrees(double radians) => radians * 180 / Pi;
    [Inline] public static double MultiplyAddEstimate(double left, double right, double addend) =>
        FusedMultiplyAdd(left, right, addend);
    [Inline] public static double MinNumber(double x, double y) => Reals.MinNumber(x, y);
    [Inline] public static double MaxNumber(double x, double y) => Reals.MaxNumber(x, y);
    [Inline] public static double Lerp(double value1, double value2, double amount) =>
        Reals.Lerp(value1, value2, amount);
    [Inline] public static double Clamp(double value, double min, double max) => Reals.Clamp(value, min, max);
    public static (double Sin, double Cos) SinCos(double x) => (Sin(x), Cos(x));

    [Inline] public int CompareTo(double value) => Reals.Compare(this, value);
    [Inline] public bool Equals(double obj) => Reals.AreEqual(this, obj);
}
