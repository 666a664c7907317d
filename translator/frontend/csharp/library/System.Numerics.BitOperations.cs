namespace System.Numerics;

public static class BitOperations
{
    [Intrinsic("count_ones")] public static extern int PopCount(uint value);
    [Intrinsic("count_ones")] public static extern int PopCount(ulong value);
    [Intrinsic("leading_zeros")] public static extern int LeadingZeroCount(uint value);
    [Intrinsic("leading_zeros")] public static extern int LeadingZeroCount(ulong value);

    [Inline] public static int TrailingZeroCount(int value) => TrailingZeroCount((uint)value);
    [Inline] public static int TrailingZeroCount(uint value) => LeadingZeroCount(Reverse(value));
    [Inline] public static int TrailingZeroCount(long value) => TrailingZeroCount((ulong)value);
    [Inline] public static int TrailingZeroCount(ulong value) => LeadingZeroCount(Reverse(value));

    public static int Log2(uint value) => 31 ^ LeadingZeroCount(value | 1);
    public static int Log2(ulong value) => 63 ^ LeadingZeroCount(value | 1);

    public static bool IsPow2(int value) => value > 0 && PopCount((uint)value) == 1;
    public static bool IsPow2(uint value) => PopCount(value) == 1;
    public static bool IsPow2(long value) => value > 0 && PopCount((ulong)value) == 1;
    public static bool IsPow2(ulong value) => PopCount(value) == 1;

    public static uint RoundUpToPowerOf2(uint value) => value <= 1 ? value : 2u << Log2(value - 1);
    public static ulong RoundUpToPowerOf2(ulong value) => value <= 1 ? value : 2ul << Log2(value - 1);

    public static uint RotateLeft(uint value, int offset) => (value << offset) | (value >> (32 - (offset & 31)));
    public static ulong RotateLeft(ulong value, int offset) => (value << offset) | (value >> (64 - (offset & 63)));
    public static uint RotateRight(uint value, int offset) => (value >> offset) | (value << (32 - (offset & 31)));
    public static ulong RotateRight(ulong value, int offset) => (value >> offset) | (value << (64 - (offset & 63)));

    [Intrinsic("reverse_bits")] static extern T Reverse<T>(T value);
}
