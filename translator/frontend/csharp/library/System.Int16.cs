using System.Numerics;

namespace System;

public struct Int16
{
    public const short MinValue = -32768;
    public const short MaxValue = 32767;
    public const short Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const short AdditiveIdentity = 0, MultiplicativeIdentity = 1, NegativeOne = -1;

    [Special] public static extern short CreateChecked<TOther>(TOther value);
    [Special] public static extern short CreateSaturating<TOther>(TOther value);
    [Special] public static extern short CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(short value) => value == 0;

    [Inline] public static short Min(short x, short y) => Math.Min(x, y);
    [Inline] public static short Max(short x, short y) => Math.Max(x, y);
    [Inline] public static short Clamp(short value, short min, short max) => Numbers.Clamp(value, min, max);
    [Inline] public static (short Quotient, short Remainder) DivRem(short left, short right) =>
        Numbers.DivRem(left, right);
    [Inline] public static int Sign(short value) => Numbers.Sign(value);
    [Inline] public static bool IsEvenInteger(short value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(short value) => (value & 1) != 0;
    [Inline] public static short Abs(short value) => Math.Abs(value);
    [Inline] public static bool IsNegative(short value) => value < 0;
    [Inline] public static bool IsPositive(short value) => value >= 0;

    [Inline] public static short PopCount(short value) => (short)BitOperations.PopCount((uint)(ushort)value);
    [Inline] public static short LeadingZeroCount(short value) =>
        (short)(BitOperations.LeadingZeroCount((uint)(ushort)value) - 16);
    [Inline] public static short TrailingZeroCount(short value) => (short)BitOperations.TrailingZeroCount(value | 0x10000);
    [Inline] public static short Log2(short value) => (short)BitOperations.Log2(Numbers.Narrow<uint, int>(value));
    [Inline] public static bool IsPow2(short value) => BitOperations.IsPow2((int)value);
    public static short RotateLeft(short value, int rotateAmount) =>
        (short)(((ushort)value << (rotateAmount & 15)) | ((ushort)value >> (16 - (rotateAmount & 15))));
    public static short RotateRight(short value, int rotateAmount) =>
        (short)(((ushort)value >> (rotateAmount & 15)) | ((ushort)value << (16 - (rotateAmount & 15))));

    [Inline] public int CompareTo(short value) => this - value;
    [Inline] public bool Equals(short obj) => this == obj;
}
