using System.Numerics;

namespace System;

public struct UInt16
{
    public const ushort MinValue = 0;
    public const ushort MaxValue = 65535;
    public const ushort Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const ushort AdditiveIdentity = 0, MultiplicativeIdentity = 1;

    [Special] public static extern ushort CreateChecked<TOther>(TOther value);
    [Special] public static extern ushort CreateSaturating<TOther>(TOther value);
    [Special] public static extern ushort CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(ushort value) => value == 0;

    [Inline] public static ushort Min(ushort x, ushort y) => Math.Min(x, y);
    [Inline] public static ushort Max(ushort x, ushort y) => Math.Max(x, y);
    [Inline] public static ushort Clamp(ushort value, ushort min, ushort max) => Numbers.Clamp(value, min, max);
    [Inline] public static (ushort Quotient, ushort Remainder) DivRem(ushort left, ushort right) =>
        Numbers.DivRem(left, right);
    [Inline] public static int Sign(ushort value) => value == 0 ? 0 : 1;
    [Inline] public static bool IsEvenInteger(ushort value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(ushort value) => (value & 1) != 0;

    [Inline] public static ushort PopCount(ushort value) => (ushort)BitOperations.PopCount((uint)value);
    [Inline] public static ushort LeadingZeroCount(ushort value) =>
        (ushort)(BitOperations.LeadingZeroCount((uint)value) - 16);
    [Inline] public static ushort TrailingZeroCount(ushort value) => (ushort)BitOperations.TrailingZeroCount(value | 0x10000);
    [Inline] public static ushort Log2(ushort value) => (ushort)BitOperations.Log2((uint)value);
    [Inline] public static bool IsPow2(ushort value) => BitOperations.IsPow2((int)value);
    public static ushort RotateLeft(ushort value, int rotateAmount) =>
        (ushort)((value << (rotateAmount & 15)) | (value >> (16 - (rotateAmount & 15))));
    public static ushort RotateRight(ushort value, int rotateAmount) =>
        (ushort)((value >> (rotateAmount & 15)) | (value << (16 - (rotateAmount & 15))));

    [Inline] public int CompareTo(ushort value) => this - value;
    [Inline] public bool Equals(ushort obj) => this == obj;
}
