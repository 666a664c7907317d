using System.Numerics;

namespace System;

public struct UInt32
{
    public const uint MinValue = 0;
    public const uint MaxValue = 4294967295;
    public const uint Zero = 0, One = 1; // For generic code: `T.Zero`.
    public const uint AdditiveIdentity = 0, MultiplicativeIdentity = 1;

    [Special] public static extern uint CreateChecked<TOther>(TOther value);
    [Special] public static extern uint CreateSaturating<TOther>(TOther value);
    [Special] public static extern uint CreateTruncating<TOther>(TOther value);
    [Inline] public static bool IsZero(uint value) => value == 0;

    [Inline] public static uint Min(uint x, uint y) => Math.Min(x, y);
    [Inline] public static uint Max(uint x, uint y) => Math.Max(x, y);
    [Inline] public static uint Clamp(uint value, uint min, uint max) => Numbers.Clamp(value, min, max);
    [Inline] public static (uint Quotient, uint Remainder) DivRem(uint left, uint right) => Numbers.DivRem(left, right);
    [Inline] public static int Sign(uint value) => value == 0 ? 0 : 1;
    [Inline] public static bool IsEvenInteger(uint value) => (value & 1) == 0;
    [Inline] public static bool IsOddInteger(uint value) => (value & 1) != 0;

    [Inline] public static uint PopCount(uint value) => (uint)BitOperations.PopCount(value);
    [Inline] public static uint LeadingZeroCount(uint value) => (uint)BitOperations.LeadingZeroCount(value);
    [Inline] public static uint TrailingZeroCount(uint value) => (uint)BitOperations.TrailingZeroCount(value);
    [Inline] public static uint Log2(uint value) => (uint)BitOperations.Log2(value);
    [Inline] public static bool IsPow2(uint value) => BitOperations.IsPow2(value);
    [Inline] public static uint RotateLeft(uint value, int rotateAmount) =>
        BitOperations.RotateLeft(value, rotateAmount);
    [Inline] public static uint RotateRight(uint value, int rotateAmount) =>
        BitOperations.RotateRight(value, rotateAmount);

    [Inline] public int CompareTo(uint value) => Numbers.Compare(this, value);
    [Inline] public bool Equals(uint obj) => this == obj;
}
