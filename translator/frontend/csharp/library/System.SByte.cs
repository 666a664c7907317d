using System.Numerics;

namespace System;

public struct SByte
{
    public const sbyte MinValue = -128;
    public const sbyte MaxValue = 127;
    public const sbyte Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const sbyte AdditiveIdentity = 0, MultiplicativeIdentity = 1, NegativeOne = -1;

    [Special] public static extern sbyte CreateChecked<TOther>(TOther value);
    [Special] public static extern sbyte CreateSaturating<TOther>(TOther value);
    [Special] public static extern sbyte CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(sbyte value) => value == 0;

    [Inline] public static sbyte Min(sbyte x, sbyte y) => Math.Min(x, y);
    [Inline] public static sbyte Max(sbyte x, sbyte y) => Math.Max(x, y);
    [Inline] public static sbyte Clamp(sbyte value, sbyte min, sbyte max) => Numbers.Clamp(value, min, max);
    [Inline] public static (sbyte Quotient, sbyte Remainder) DivRem(sbyte left, sbyte right) =>
        Numbers.DivRem(left, right);
    [Inline] public static int Sign(sbyte value) => Numbers.Sign(value);
    [Inline] public static bool IsEvenInteger(sbyte value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(sbyte value) => (value & 1) != 0;
    [Inline] public static sbyte Abs(sbyte value) => Math.Abs(value);
    [Inline] public static bool IsNegative(sbyte value) => value < 0;
    [Inline] public static bool IsPositive(sbyte value) => value >= 0;

    [Inline] public static sbyte PopCount(sbyte value) => (sbyte)BitOperations.PopCount((uint)(byte)value);
    [Inline] public static sbyte LeadingZeroCount(sbyte value) =>
        (sbyte)(BitOperations.LeadingZeroCount((uint)(byte)value) - 24);
    [Inline] public static sbyte TrailingZeroCount(sbyte value) => (sbyte)BitOperations.TrailingZeroCount(value | 0x100);
    [Inline] public static sbyte Log2(sbyte value) => (sbyte)BitOperations.Log2(Numbers.Narrow<uint, int>(value));
    [Inline] public static bool IsPow2(sbyte value) => BitOperations.IsPow2((int)value);
    public static sbyte RotateLeft(sbyte value, int rotateAmount) =>
        (sbyte)(((byte)value << (rotateAmount & 7)) | ((byte)value >> (8 - (rotateAmount & 7))));
    public static sbyte RotateRight(sbyte value, int rotateAmount) =>
        (sbyte)(((byte)value >> (rotateAmount & 7)) | ((byte)value << (8 - (rotateAmount & 7))));

    [Inline] public int CompareTo(sbyte value) => this - value;
    [Inline] public bool Equals(sbyte obj) => this == obj;
}
