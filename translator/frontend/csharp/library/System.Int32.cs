using System.Numerics;

namespace System;

public struct Int32
{
    public const int MinValue = -2147483648;
    public const int MaxValue = 2147483647;
    public const int Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const int AdditiveIdentity = 0, MultiplicativeIdentity = 1, NegativeOne = -1;

    [Special] public static extern int CreateChecked<TOther>(TOther value);
    [Special] public static extern int CreateSaturating<TOther>(TOther value);
    [Special] public static extern int CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(int value) => value == 0;

    [Inline] public static int Min(int x, int y) => Math.Min(x, y);
    [Inline] public static int Max(int x, int y) => Math.Max(x, y);
    [Inline] public static int Clamp(int value, int min, int max) => Numbers.Clamp(value, min, max);
    [Inline] public static (int Quotient, int Remainder) DivRem(int left, int right) => Numbers.DivRem(left, right);
    [Inline] public static int Sign(int value) => Numbers.Sign(value);
    [Inline] public static bool IsEvenInteger(int value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(int value) => (value & 1) != 0;
    [Inline] public static int Abs(int value) => Math.Abs(value);
    [Inline] public static bool IsNegative(int value) => value < 0;
    [Inline] public static bool IsPositive(int value) => value >= 0;

    [Inline] public static int PopCount(int value) => BitOperations.PopCount((uint)value);
    [Inline] public static int LeadingZeroCount(int value) => BitOperations.LeadingZeroCount((uint)value);
    [Inline] public static int TrailingZeroCount(int value) => BitOperations.TrailingZeroCount((uint)value);
    [Inline] public static int Log2(int value) => BitOperations.Log2(Numbers.Narrow<uint, int>(value));
    [Inline] public static bool IsPow2(int value) => BitOperations.IsPow2(value);
    [Inline] public static int RotateLeft(int value, int rotateAmount) =>
        (int)BitOperations.RotateLeft((uint)value, rotateAmount);
    [Inline] public static int RotateRight(int value, int rotateAmount) =>
        (int)BitOperations.RotateRight((uint)value, rotateAmount);

    [Inline] public int CompareTo(int value) => Numbers.Compare(this, value);
    [Inline] public bool Equals(int obj) => this == obj;
}
