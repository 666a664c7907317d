namespace System;

// What the number types have in common.
internal static class Numbers
{
    public static int Compare<T>(T a, T b) => a < b ? -1 : a > b ? 1 : 0;

    // In the order of `CompareTo`.
    [Inline] public static bool IsBelow<T>(T a, T b) => a.CompareTo(b) < 0;
    [Inline] public static bool IsBelow(int a, int b) => a < b;
    [Inline] public static bool IsBelow(uint a, uint b) => a < b;
    [Inline] public static bool IsBelow(long a, long b) => a < b;

    public static int Sign<T>(T value)
    {
        Faults.Unless(!double.IsNaN(value), "NaN has no sign");
        return value < 0 ? -1 : value > 0 ? 1 : 0;
    }

    public static T Clamp<T>(T value, T min, T max)
    {
        Faults.Unless(!(min > max), "Clamp's minimum is above its maximum");
        return value < min ? min : value > max ? max : value;
    }

    public static R Narrow<R, T>(T value)
    {
        Faults.Unless((T)(R)value == value && (R)value < 0 == value < 0, "the value does not fit in the result's type");
        return (R)value;
    }

    public static (T, T) DivRem<T>(T left, T right) => ((T)(left / right), (T)(left % right));

    public static T DivRem<T>(T a, T b, out T remainder)
    {
        remainder = a % b;
        return a / b;
    }

    public static T BigMul<T>(T a, T b, out T low)
    {
        low = unchecked(a * b);
        return MultiplyHigh(a, b);
    }

    [Intrinsic("multiply_high")] static extern long MultiplyHigh(long a, long b);
    [Intrinsic("multiply_high")] static extern ulong MultiplyHigh(ulong a, ulong b);
}
