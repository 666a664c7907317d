namespace System;

public static class Math
{
    public const double E = 2.718281828459045;
    public const double PI = 3.141592653589793;
    public const double Tau = 6.283185307179586;

    [Intrinsic("sqrt")] public static extern double Sqrt(double d);
    [Intrinsic("cbrt")] public static extern double Cbrt(double d);
    [Intrinsic("exp")] public static extern double Exp(double d);
    [Intrinsic("log")] public static extern double Log(double d);
    [Intrinsic("log2")] public static extern double Log2(double x);
    [Intrinsic("log10")] public static extern double Log10(double d);
    [Intrinsic("sin")] public static extern double Sin(double a);
    [Intrinsic("cos")] public static extern double Cos(double d);
    [Intrinsic("tan")] public static extern double Tan(double a);
    [Intrinsic("asin")] public static extern double Asin(double d);
    [Intrinsic("acos")] public static extern double Acos(double d);
    [Intrinsic("atan")] public static extern double Atan(double d);
    [Intrinsic("sinh")] public static extern double Sinh(double value);
    [Intrinsic("cosh")] public static extern double Cosh(double value);
    [Intrinsic("tanh")] public static extern double Tanh(double value);
    [Intrinsic("asinh")] public static extern double Asinh(double d);
    [Intrinsic("acosh")] public static extern double Acosh(double d);
    [Intrinsic("atanh")] public static extern double Atanh(double d);
    [Intrinsic("floor")] public static extern double Floor(double d);
    [Intrinsic("ceil")] public static extern double Ceiling(double a);
    [Intrinsic("trunc")] public static extern double Truncate(double d);
    [Intrinsic("rint")] public static extern double Round(double a);
    [Intrinsic("fabs")] public static extern double Abs(double value);
    [Intrinsic("minimum")] public static extern double Min(double val1, double val2);
    [Intrinsic("maximum")] public static extern double Max(double val1, double val2);
    [Intrinsic("pow")] public static extern double Pow(double x, double y);
    [Intrinsic("atan2")] public static extern double Atan2(double y, double x);
    [Intrinsic("copysign")] public static extern double CopySign(double x, double y);
    [Intrinsic("remainder")] public static extern double IEEERemainder(double x, double y);
    [Intrinsic("fma")] public static extern double FusedMultiplyAdd(double x, double y, double z);
    [Intrinsic("ldexp")] public static extern double ScaleB(double x, int n);
    [Intrinsic("rsqrt")] public static extern double ReciprocalSqrtEstimate(double d);

    [Inline] public static double ReciprocalEstimate(double d) => 1 / d;
    [Inline] public static double Round(double value, MidpointRounding mode) => Reals.Round(value, mode);
    [Inline] public static double Round(double value, int digits, MidpointRounding mode = MidpointRounding.ToEven) =>
        Reals.RoundToDigits(value, digits, mode);
    [Inline] public static double Log(double a, double newBase) => Reals.LogToBase(a, newBase);
    [Inline] public static double BitIncrement(double x) => Reals.NextAfter(x, double.PositiveInfinity);
    [Inline] public static double BitDecrement(double x) => Reals.NextAfter(x, double.NegativeInfinity);
    [Inline] public static double MinMagnitude(double x, double y) => Reals.MinMagnitude(x, y);
    [Inline] public static double MaxMagnitude(double x, double y) => Reals.MaxMagnitude(x, y);
    [Inline] public static (double Sin, double Cos) SinCos(double x) => double.SinCos(x);
    [Inline] public static int ILogB(double x) => Reals.ILogB(x);
    [Inline] public static int Sign(double value) => Numbers.Sign(value);

    [Intrinsic("fabs")] public static extern float Abs(float value);
    [Intrinsic("minimum")] public static extern float Min(float val1, float val2);
    [Intrinsic("maximum")] public static extern float Max(float val1, float val2);
    [Inline] public static int Sign(float value) => Numbers.Sign(value);

    [Inline] public static sbyte Abs(sbyte value) => Numbers.Narrow<sbyte, int>(Math.Abs((int)value));
    [Inline] public static short Abs(short value) => Numbers.Narrow<short, int>(Math.Abs((int)value));
    [Intrinsic("abs")] public static extern int Abs(int value);
    [Intrinsic("abs")] public static extern long Abs(long value);
    [Inline] public static int Sign(sbyte value) => Numbers.Sign(value);
    [Inline] public static int Sign(short value) => Numbers.Sign(value);
    [Inline] public static int Sign(int value) => Numbers.Sign(value);
    [Inline] public static int Sign(long value) => Numbers.Sign(value);

    [Inline] public static sbyte Min(sbyte val1, sbyte val2) => (sbyte)Math.Min((int)val1, (int)val2);
    [Inline] public static sbyte Max(sbyte val1, sbyte val2) => (sbyte)Math.Max((int)val1, (int)val2);
    [Inline] public static byte Min(byte val1, byte val2) => (byte)Math.Min((int)val1, (int)val2);
    [Inline] public static byte Max(byte val1, byte val2) => (byte)Math.Max((int)val1, (int)val2);
    [Inline] public static short Min(short val1, short val2) => (short)Math.Min((int)val1, (int)val2);
    [Inline] public static short Max(short val1, short val2) => (short)Math.Max((int)val1, (int)val2);
    [Inline] public static ushort Min(ushort val1, ushort val2) => (ushort)Math.Min((int)val1, (int)val2);
    [Inline] public static ushort Max(ushort val1, ushort val2) => (ushort)Math.Max((int)val1, (int)val2);
    [Intrinsic("min")] public static extern int Min(int val1, int val2);
    [Intrinsic("max")] public static extern int Max(int val1, int val2);
    [Intrinsic("min")] public static extern uint Min(uint val1, uint val2);
    [Intrinsic("max")] public static extern uint Max(uint val1, uint val2);
    [Intrinsic("min")] public static extern long Min(long val1, long val2);
    [Intrinsic("max")] public static extern long Max(long val1, long val2);
    [Intrinsic("min")] public static extern ulong Min(ulong val1, ulong val2);
    [Intrinsic("max")] public static extern ulong Max(ulong val1, ulong val2);

    [Inline] public static sbyte Clamp(sbyte value, sbyte min, sbyte max) => Numbers.Clamp(value, min, max);
    [Inline] public static byte Clamp(byte value, byte min, byte max) => Numbers.Clamp(value, min, max);
    [Inline] public static short Clamp(short value, short min, short max) => Numbers.Clamp(value, min, max);
    [Inline] public static ushort Clamp(ushort value, ushort min, ushort max) => Numbers.Clamp(value, min, max);
    [Inline] public static int Clamp(int value, int min, int max) => Numbers.Clamp(value, min, max);
    [Inline] public static uint Clamp(uint value, uint min, uint max) => Numbers.Clamp(value, min, max);
    [Inline] public static long Clamp(long value, long min, long max) => Numbers.Clamp(value, min, max);
    [Inline] public static ulong Clamp(ulong value, ulong min, ulong max) => Numbers.Clamp(value, min, max);
    [Inline] public static float Clamp(float value, float min, float max) => Numbers.Clamp(value, min, max);
    [Inline] public static double Clamp(double value, double min, double max) => Numbers.Clamp(value, min, max);

    [Inline] public static (sbyte Quotient, sbyte Remainder) DivRem(sbyte left, sbyte right) =>
        Numbers.DivRem(left, right);
    [Inline] public static (byte Quotient, byte Remainder) DivRem(byte left, byte right) => Numbers.DivRem(left, right);
    [Inline] public static (short Quotient, short Remainder) DivRem(short left, short right) =>
        Numbers.DivRem(left, right);
    [Inline] public static (ushort Quotient, ushort Remainder) DivRem(ushort left, ushort right) =>
        Numbers.DivRem(left, right);
    [Inline] public static (int Quotient, int Remainder) DivRem(int left, int right) => Numbers.DivRem(left, right);
    [Inline] public static (uint Quotient, uint Remainder) DivRem(uint left, uint right) => Numbers.DivRem(left, right);
    [Inline] public static (long Quotient, long Remainder) DivRem(long left, long right) => Numbers.DivRem(left, right);
    [Inline] public static (ulong Quotient, ulong Remainder) DivRem(ulong left, ulong right) =>
        Numbers.DivRem(left, right);
    [Inline] public static int DivRem(int a, int b, out int result) => Numbers.DivRem(a, b, out result);
    [Inline] public static long DivRem(long a, long b, out long result) => Numbers.DivRem(a, b, out result);

    [Inline] public static long BigMul(int a, int b) => (long)a * b;
    [Inline] public static ulong BigMul(uint a, uint b) => (ulong)a * b;
    [Inline] public static long BigMul(long a, long b, out long low) => Numbers.BigMul(a, b, out low);
    [Inline] public static ulong BigMul(ulong a, ulong b, out ulong low) => Numbers.BigMul(a, b, out low);

    // No call reaches these. They make a call such as `Floor(someInt)` ambiguous, as it is on .NET.
    [Rival] public static extern decimal Abs(decimal value);
    [Rival] public static extern decimal Ceiling(decimal d);
    [Rival] public static extern decimal Floor(decimal d);
    [Rival] public static extern decimal Truncate(decimal d);
    [Rival] public static extern decimal Round(decimal d);
    [Rival] public static extern decimal Round(decimal d, int decimals);
    [Rival] public static extern decimal Round(decimal d, MidpointRounding mode);
    [Rival] public static extern decimal Round(decimal d, int decimals, MidpointRounding mode);
    [Rival] public static extern decimal Min(decimal val1, decimal val2);
    [Rival] public static extern decimal Max(decimal val1, decimal val2);
    [Rival] public static extern decimal Clamp(decimal value, decimal min, decimal max);
    [Rival] public static extern int Sign(decimal value);
}
