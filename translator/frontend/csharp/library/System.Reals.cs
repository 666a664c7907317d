namespace System;

// What float and double have in common. `T` is one of the two.
internal static class Reals
{
    // NaN equals itself, and comes before every number.
    public static int Compare<T>(T a, T b) => a < b ? -1 : a > b ? 1 : a == b ? 0 : !IsNaN(a) ? 1 : IsNaN(b) ? 0 : -1;

    // NaN equals itself.
    public static bool AreEqual<T>(T a, T b) => a == b || (IsNaN(a) && IsNaN(b));

    public static T MinNumber<T>(T x, T y) => IsNaN(x) ? y : IsNaN(y) ? x : Math.Min(x, y);

    public static T MaxNumber<T>(T x, T y) => IsNaN(x) ? y : IsNaN(y) ? x : Math.Max(x, y);

    public static T MinMagnitude<T>(T x, T y) =>
        Math.Abs(x) < Math.Abs(y) ? x : Math.Abs(x) > Math.Abs(y) ? y : Math.Min(x, y);

    public static T MaxMagnitude<T>(T x, T y) =>
        Math.Abs(x) > Math.Abs(y) ? x : Math.Abs(x) < Math.Abs(y) ? y : Math.Max(x, y);

    public static T Clamp<T>(T value, T min, T max)
    {
        Faults.Unless(!(min > max), "Clamp's minimum is above its maximum");
        return Math.Min(Math.Max(value, min), max);
    }

    public static T Lerp<T>(T start, T end, T amount) => FusedMultiplyAdd(start, 1 - amount, end * amount);

    public static T LogToBase<T>(T x, T newBase)
    {
        if (newBase == 1 || (x != 1 && (newBase == 0 || newBase == float.PositiveInfinity)))
            return float.NaN;
        return Log(x) / Log(newBase);
    }

    public static int ILogB<T>(T x) => x == 0 ? int.MinValue : IsFinite(x) ? Exponent(x) : int.MaxValue;

    public static T Round<T>(T value, MidpointRounding mode)
    {
        Faults.Unless((uint)mode <= (uint)MidpointRounding.ToPositiveInfinity, "there is no such MidpointRounding");
        switch (mode)
        {
            case MidpointRounding.AwayFromZero: return HalfAway(value);
            case MidpointRounding.ToZero: return Truncate(value);
            case MidpointRounding.ToNegativeInfinity: return Floor(value);
            case MidpointRounding.ToPositiveInfinity: return Ceiling(value);
            default: return HalfToEven(value);
        }
    }

    [Inline] public static float RoundToDigits(float value, int digits, MidpointRounding mode) =>
        RoundScaled(value, digits, mode, 6, 1e8f);

    [Inline] public static double RoundToDigits(double value, int digits, MidpointRounding mode) =>
        RoundScaled(value, digits, mode, 15, 1e16);

    // Rounds to decimal places. From `wholeFrom` on, every number is whole already.
    static T RoundScaled<T>(T value, int digits, MidpointRounding mode, int mostDigits, T wholeFrom)
    {
        Faults.Unless(digits >= 0 && digits <= mostDigits,
            "Round takes 0 to 6 digits for a float, 0 to 15 for a double");
        T scale = 1;
        for (int i = 0; i < digits; i++)
            scale *= 10;
        return Math.Abs(value) < wholeFrom ? Round(value * scale, mode) / scale : value;
    }

    public static R RoundToInteger<R, T>(T value)
    {
        T whole = HalfToEven(value);
        Faults.Unless(Fits<R, T>(whole), "the value does not fit in the result's type");
        return (R)whole;
    }

    // The largest integer can round up to the first value that does not fit, but it is odd and that value is even.
    static bool Fits<R, T>(T whole) => (R)whole == whole && (R)whole % 2 == whole % 2;

    [Intrinsic("nextafter")] public static extern T NextAfter<T>(T x, T toward);
    [Intrinsic("isnan")] static extern bool IsNaN<T>(T x);
    [Intrinsic("isfinite")] static extern bool IsFinite<T>(T x);
    [Intrinsic("ilogb")] static extern int Exponent<T>(T x);
    [Intrinsic("log")] static extern T Log<T>(T x);
    [Intrinsic("fma")] static extern T FusedMultiplyAdd<T>(T x, T y, T z);
    [Intrinsic("rint")] static extern T HalfToEven<T>(T x);
    [Intrinsic("round")] static extern T HalfAway<T>(T x);
    [Intrinsic("trunc")] static extern T Truncate<T>(T x);
    [Intrinsic("floor")] static extern T Floor<T>(T x);
    [Intrinsic("ceil")] static extern T Ceiling<T>(T x);
}
