using System.Numerics;

namespace System;

public struct Byte
{
    public const byte MinValue = 0;
    public const byte MaxValue = 255;
    public const byte Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const byte AdditiveIdentity = 0, MultiplicativeIdentity = 1;

    [Special] public static extern byte CreateChecked<TOther>(TOther value);
    [Special] public static extern byte CreateSaturating<TOther>(TOther value);
    [Special] public static extern byte CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(byte value) => value == 0;

    [Inline] public static byte Min(byte x, byte y) => Math.Min(x, y);
    [Inline] public static byte Max(byte x, byte y) => Math.Max(x, y);
    [Inline] public static byte Clamp(byte value, byte min, byte max) => Numbers.Clamp(value, min, max);
    [Inline] public static (byte Quotient, byte Remainder) DivRem(byte left, byte right) => Numbers.DivRem(left, right);
    [Inline] public static int Sign(byte value) => value == 0 ? 0 : 1;
    [Inline] public static bool IsEvenInteger(byte value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(byte value) => (value & 1) != 0;

    [Inline] public static byte PopCount(byte value) => (byte)BitOperations.PopCount((uint)value);
    [Inline] public static byte LeadingZeroCount(byte value) =>
        (byte)(BitOperations.LeadingZeroCount((uint)value) - 24);
    [Inline] public static byte TrailingZeroCount(byte value) => (byte)BitOperations.TrailingZeroCount(value | 0x100);
    [Inline] public static byte Log2(byte value) => (byte)BitOperations.Log2((uint)value);
    [Inline] public static bool IsPow2(byte value) => BitOperations.IsPow2((int)value);
    public static byte RotateLeft(byte value, int rotateAmount) =>
        (byte)((value << (rotateAmount & 7)) | (value >> (8 - (rotateAmount & 7))));
    public static byte RotateRight(byte value, int rotateAmount) =>
        (byte)((value >> (rotateAmount & 7)) | (value << (8 - (rotateAmount & 7))));

    [Inline] public int CompareTo(byte value) => this - value;
    [Inline] public bool Equals(byte obj) => this == obj;
}
