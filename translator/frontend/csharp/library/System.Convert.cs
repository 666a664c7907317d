namespace System;

// `T` is an integer type, `char` or an enum. Floats round to the nearest even integer.
public static class Convert
{
    [Inline] public static sbyte ToSByte<T>(T value) => Numbers.Narrow<sbyte, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern sbyte ToSByte(string value);
    [Inline] public static sbyte ToSByte(bool value) => (sbyte)(value ? 1 : 0);
    [Inline] public static sbyte ToSByte(float value) => Reals.RoundToInteger<sbyte, float>(value);
    [Inline] public static sbyte ToSByte(double value) => Reals.RoundToInteger<sbyte, double>(value);

    [Inline] public static byte ToByte<T>(T value) => Numbers.Narrow<byte, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern byte ToByte(string value);
    [Inline] public static byte ToByte(bool value) => (byte)(value ? 1 : 0);
    [Inline] public static byte ToByte(float value) => Reals.RoundToInteger<byte, float>(value);
    [Inline] public static byte ToByte(double value) => Reals.RoundToInteger<byte, double>(value);

    [Inline] public static short ToInt16<T>(T value) => Numbers.Narrow<short, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern short ToInt16(string value);
    [Inline] public static short ToInt16(bool value) => (short)(value ? 1 : 0);
    [Inline] public static short ToInt16(float value) => Reals.RoundToInteger<short, float>(value);
    [Inline] public static short ToInt16(double value) => Reals.RoundToInteger<short, double>(value);

    [Inline] public static ushort ToUInt16<T>(T value) => Numbers.Narrow<ushort, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern ushort ToUInt16(string value);
    [Inline] public static ushort ToUInt16(bool value) => (ushort)(value ? 1 : 0);
    [Inline] public static ushort ToUInt16(float value) => Reals.RoundToInteger<ushort, float>(value);
    [Inline] public static ushort ToUInt16(double value) => Reals.RoundToInteger<ushort, double>(value);

    [Inline] public static int ToInt32<T>(T value) => Numbers.Narrow<int, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern int ToInt32(string value);
    [Inline] public static int ToInt32(bool value) => value ? 1 : 0;
    [Inline] public static int ToInt32(float value) => Reals.RoundToInteger<int, float>(value);
    [Inline] public static int ToInt32(double value) => Reals.RoundToInteger<int, double>(value);

    [Inline] public static uint ToUInt32<T>(T value) => Numbers.Narrow<uint, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern uint ToUInt32(string value);
    [Inline] public static uint ToUInt32(bool value) => (uint)(value ? 1 : 0);
    [Inline] public static uint ToUInt32(float value) => Reals.RoundToInteger<uint, float>(value);
    [Inline] public static uint ToUInt32(double value) => Reals.RoundToInteger<uint, double>(value);

    [Inline] public static long ToInt64<T>(T value) => Numbers.Narrow<long, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern long ToInt64(string value);
    [Inline] public static long ToInt64(bool value) => (long)(value ? 1 : 0);
    [Inline] public static long ToInt64(float value) => Reals.RoundToInteger<long, float>(value);
    [Inline] public static long ToInt64(double value) => Reals.RoundToInteger<long, double>(value);

    [Inline] public static ulong ToUInt64<T>(T value) => Numbers.Narrow<ulong, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern ulong ToUInt64(string value);
    [Inline] public static ulong ToUInt64(bool value) => (ulong)(value ? 1 : 0);
    [Inline] public static ulong ToUInt64(float value) => Reals.RoundToInteger<ulong, float>(value);
    [Inline] public static ulong ToUInt64(double value) => Reals.RoundToInteger<ulong, double>(value);

    [Inline] public static float ToSingle<T>(T value) => (float)value;
    [Unavailable("a kernel cannot parse text")] public static extern float ToSingle(string value);
    [Inline] public static float ToSingle(bool value) => value ? 1 : 0;
    [Unavailable(".NET always throws here; use a cast")] public static extern float ToSingle(char value);

    [Inline] public static double ToDouble<T>(T value) => (double)value;
    [Unavailable("a kernel cannot parse text")] public static extern double ToDouble(string value);
    [Inline] public static double ToDouble(bool value) => value ? 1 : 0;
    [Unavailable(".NET always throws here; use a cast")] public static extern double ToDouble(char value);

    [Inline] public static bool ToBoolean<T>(T value) => value != 0;
    [Unavailable("a kernel cannot parse text")] public static extern bool ToBoolean(string value);
    [Inline] public static bool ToBoolean(bool value) => value;
    [Unavailable(".NET always throws here; use a cast")] public static extern bool ToBoolean(char value);

    [Inline] public static char ToChar<T>(T value) => Numbers.Narrow<char, T>(value);
    [Unavailable("a kernel cannot parse text")] public static extern char ToChar(string value);
    [Unavailable(".NET always throws here; use a cast")] public static extern char ToChar(bool value);
    [Unavailable(".NET always throws here; use a cast")] public static extern char ToChar(float value);
    [Unavailable(".NET always throws here; use a cast")] public static extern char ToChar(double value);
}
