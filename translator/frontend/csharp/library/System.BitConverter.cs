namespace System;

// Bytes are in little-endian order.
public static class BitConverter
{
    public const bool IsLittleEndian = true;

    [Intrinsic("bits_as_int32")] public static extern int SingleToInt32Bits(float value);
    [Intrinsic("bits_as_uint32")] public static extern uint SingleToUInt32Bits(float value);
    [Intrinsic("bits_as_float32")] public static extern float Int32BitsToSingle(int value);
    [Intrinsic("bits_as_float32")] public static extern float UInt32BitsToSingle(uint value);
    [Intrinsic("bits_as_int64")] public static extern long DoubleToInt64Bits(double value);
    [Intrinsic("bits_as_float64")] public static extern double Int64BitsToDouble(long value);
    [Inline] public static ulong DoubleToUInt64Bits(double value) => (ulong)DoubleToInt64Bits(value);
    [Inline] public static double UInt64BitsToDouble(ulong value) => Int64BitsToDouble((long)value);
    [Intrinsic("bits_as_uint16")] public static extern ushort HalfToUInt16Bits(Half value);
    [Intrinsic("bits_as_float16")] public static extern Half UInt16BitsToHalf(ushort value);
    [Inline] public static short HalfToInt16Bits(Half value) => (short)HalfToUInt16Bits(value);
    [Inline] public static Half Int16BitsToHalf(short value) => UInt16BitsToHalf((ushort)value);

    [Inline] public static bool ToBoolean(byte[] value, int startIndex = 0) => value[startIndex] != 0;
    [Inline] public static char ToChar(byte[] value, int startIndex = 0) => (char)ToUInt16(value, startIndex);
    [Inline] public static short ToInt16(byte[] value, int startIndex = 0) => (short)ToUInt16(value, startIndex);
    [Inline] public static int ToInt32(byte[] value, int startIndex = 0) => (int)ToUInt32(value, startIndex);
    [Inline] public static long ToInt64(byte[] value, int startIndex = 0) => (long)ToUInt64(value, startIndex);
    [Inline] public static float ToSingle(byte[] value, int startIndex = 0) =>
        UInt32BitsToSingle(ToUInt32(value, startIndex));
    [Inline] public static double ToDouble(byte[] value, int startIndex = 0) =>
        Int64BitsToDouble(ToInt64(value, startIndex));

    public static ushort ToUInt16(byte[] value, int startIndex = 0) =>
        (ushort)(value[startIndex] | (value[startIndex + 1] << 8));
    public static uint ToUInt32(byte[] value, int startIndex = 0) =>
        ToUInt16(value, startIndex) | ((uint)ToUInt16(value, startIndex + 2) << 16);
    public static ulong ToUInt64(byte[] value, int startIndex = 0) =>
        ToUInt32(value, startIndex) | ((ulong)ToUInt32(value, startIndex + 4) << 32);

    // These are inline so that the array belongs to the caller.
    [Inline] public static byte[] GetBytes(bool value) => new[] { (byte)(value ? 1 : 0) };
    [Inline] public static byte[] GetBytes(char value) => GetBytes((ushort)value);
    [Inline] public static byte[] GetBytes(short value) => GetBytes((ushort)value);
    [Inline] public static byte[] GetBytes(int value) => GetBytes((uint)value);
    [Inline] public static byte[] GetBytes(long value) => GetBytes((ulong)value);
    [Inline] public static byte[] GetBytes(float value) => GetBytes(SingleToUInt32Bits(value));
    [Inline] public static byte[] GetBytes(double value) => GetBytes(DoubleToInt64Bits(value));
    [Inline] public static byte[] GetBytes(ushort value) => new[] { (byte)value, (byte)(value >> 8) };
    [Inline] public static byte[] GetBytes(uint value) =>
        new[] { (byte)value, (byte)(value >> 8), (byte)(value >> 16), (byte)(value >> 24) };
    [Inline] public static byte[] GetBytes(ulong value) => new[]
    {
        (byte)value, (byte)(value >> 8), (byte)(value >> 16), (byte)(value >> 24),
        (byte)(value >> 32), (byte)(value >> 40), (byte)(value >> 48), (byte)(value >> 56),
    };
}
