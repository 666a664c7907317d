namespace System.Buffers.Binary;

public static class BinaryPrimitives
{
    [Inline] public static byte ReverseEndianness(byte value) => value;
    [Inline] public static sbyte ReverseEndianness(sbyte value) => value;
    [Inline] public static short ReverseEndianness(short value) => (short)ReverseEndianness((ushort)value);
    [Inline] public static int ReverseEndianness(int value) => (int)ReverseEndianness((uint)value);
    [Inline] public static long ReverseEndianness(long value) => (long)ReverseEndianness((ulong)value);
    public static ushort ReverseEndianness(ushort value) => (ushort)(value << 8 | value >> 8);
    public static uint ReverseEndianness(uint value) =>
        value << 24 | (value & 0xFF00) << 8 | value >> 8 & 0xFF00 | value >> 24;
    public static ulong ReverseEndianness(ulong value) =>
        (ulong)ReverseEndianness((uint)value) << 32 | ReverseEndianness((uint)(value >> 32));
}
