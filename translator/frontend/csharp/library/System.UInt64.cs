using System.Numerics;

namespace System;

public struct UInt64
{
    public const ulong MinValue = 0;
    public const ulong MaxValue = 18446744073709551615;
    public const ulong Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const ulong AdditiveIdentity = 0, MultiplicativeIdentity = 1;

    [Special] public static extern ulong CreateChecked<TOther>(TOther value);
    [Special] public static extern ulong CreateSaturating<TOther>(TOther value);
    [Special] public static extern ulong CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(ulong value) => value == 0;

    [Inline] public static ulong Min(ulong x, ulong y) => Math.Min(x, y);
    [Inline] public static ulong Max(ulong x, ulong y) => Math.Max(x, y);
    [Inline] public static ulong Clamp(ulong value, ulong min, ulong max) => Numbers.Clamp(value, min, max);
    [Inline] public static (ulong Quotient, ulong Remainder) DivRem(ulong left, ulong right) =>
        Numbers.DivRem(left, right);
    [Inline] public static int Sign(ulong value) => value == 0 ? 0 : 1;
    [Inline] public static bool IsEvenInteger(ulong value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(ulong value) => (value & 1) != 0;

    [Inline] public static ulong PopCount(ulong value) => (ulong)BitOperations.PopCount(value);
    [Inline] public static ulong LeadingZeroCount(ulong value) => (ulong)BitOperations.LeadingZeroCount(value);
    [Inline] public static ulong TrailingZeroCount(ulong value) => (ulong)BitOperations.TrailingZeroCount(value);
    [Inline] public static ulong Log2(ulong value) => (ulong)BitOperations.Log2(value);
    [Inline] public static bool IsPow2(ulong value) => BitOperations.IsPow2(value);
    [Inline] public static ulong RotateLeft(ulong value, int rotateAmount) =>
        BitOperations.RotateLeft(value, rotateAmount);
    [Inline] public static ulong RotateRight(ulong value, int rotateAmount) =>
        BitOperations.RotateRight(value, rotateAmount);

    [Inline] public int CompareTo(ulong value) => Numbers.Compare(this, value);
    [Inline] public bool Equals(ulong obj) => this == obj;
}
