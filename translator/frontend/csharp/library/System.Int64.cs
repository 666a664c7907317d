using System.Numerics;

namespace System;

public struct Int64
{
    public const long MinValue = -9223372036854775808;
    public const long MaxValue = 9223372036854775807;
    public const long Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const long AdditiveIdentity = 0, MultiplicativeIdentity = 1, NegativeOne = -1;

    [Special] public static extern long CreateChecked<TOther>(TOther value);
    [Special] public static extern long CreateSaturating<TOther>(TOther value);
    [Special] public static extern long CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(long value) => value == 0;

    [Inline] public static long Min(long x, long y) => Math.Min(x, y);
    [Inline] public static long Max(long x, long y) => Math.Max(x, y);
    [Inline] public static long Clamp(long value, long min, long max) => Numbers.Clamp(value, min, max);
    [Inline] public static (long Quotient, long Remainder) DivRem(long left, long right) => Numbers.DivRem(left, right);
    [Inline] public static int Sign(long value) => Numbers.Sign(value);
    [Inline] public static bool IsEvenInteger(long value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(long value) => (value & 1) != 0;
    [Inline] public static long Abs(long value) => Math.Abs(value);
    [Inline] public static bool IsNegative(long value) => value < 0;
    [Inline] public static bool IsPositive(long value) => value >= 0;

    [Inline] public static long PopCount(long value) => (long)BitOperations.PopCount((ulong)value);
    [Inline] public static long LeadingZeroCount(long value) => (long)BitOperations.LeadingZeroCount((ulong)value);
    [Inline] public static long TrailingZeroCount(long value) => (long)BitOperations.TrailingZeroCount((ulong)value);
    [Inline] public static long Log2(long value) => (long)BitOperations.Log2(Numbers.Narrow<ulong, long>(value));
    [Inline] public static bool IsPow2(long value) => BitOperations.IsPow2(value);
    [Inline] public static long RotateLeft(long value, int rotateAmount) =>
        (long)BitOperations.RotateLeft((ulong)value, rotateAmount);
    [Inline] public static long RotateRight(long value, int rotateAmount) =>
        (long)BitOperations.RotateRight((ulong)value, rotateAmount);

    [Inline] public int CompareTo(long value) => Numbers.Compare(this, value);
    [Inline] public bool Equals(long obj) => this == obj;
}
