namespace System;

// Every result is rounded to the nearest Half, as in .NET.
public struct Half
{
    [Inline] public static Half Zero => (Half)0f;
    [Inline] public static Half One => (Half)1f;
    [Inline] public static Half NegativeOne => (Half)(-1f);
    [Inline] public static Half NegativeZero => (Half)float.NegativeZero;
    [Inline] public static Half MinValue => (Half)(-65504f);
    [Inline] public static Half MaxValue => (Half)65504f;
    [Inline] public static Half Epsilon => (Half)5.9604645e-8f;
    [Inline] public static Half PositiveInfinity => (Half)float.PositiveInfinity;
    [Inline] public static Half NegativeInfinity => (Half)float.NegativeInfinity;
    [Inline] public static Half E => (Half)float.E;
    [Inline] public static Half Pi => (Half)float.Pi;
    [Inline] public static Half Tau => (Half)float.Tau;
    [Inline] public static Half NaN => BitConverter.UInt16BitsToHalf(0xFE00);
    const float SmallestNormal = 6.1035156e-5f;

    [Intrinsic("to_half")] public static extern explicit operator Half(float value);
    [Intrinsic("to_half")] public static extern explicit operator Half(double value);
    [Inline] public static implicit operator Half(byte value) => (Half)(float)value;
    [Inline] public static implicit operator Half(sbyte value) => (Half)(float)value;
    [Inline] public static explicit operator Half(char value) => (Half)(float)value;
    [Inline] public static explicit operator Half(short value) => (Half)(float)value;
    [Inline] public static explicit operator Half(ushort value) => (Half)(float)value;
    [Inline] public static explicit operator Half(int value) => (Half)(float)value;
    [Inline] public static explicit operator Half(uint value) => (Half)(float)value;
    [Inline] public static explicit operator Half(long value) => (Half)(float)value;
    [Inline] public static explicit operator Half(ulong value) => (Half)(float)value;

    [Intrinsic("to_float")] public static extern explicit operator float(Half value);
    [Inline] public static explicit operator double(Half value) => (double)(float)value;
    [Inline] public static explicit operator byte(Half value) => (byte)(float)value;
    [Inline] public static explicit operator sbyte(Half value) => (sbyte)(float)value;
    [Inline] public static explicit operator char(Half value) => (char)(float)value;
    [Inline] public static explicit operator short(Half value) => (short)(float)value;
    [Inline] public static explicit operator ushort(Half value) => (ushort)(float)value;
    [Inline] public static explicit operator int(Half value) => (int)(float)value;
    [Inline] public static explicit operator uint(Half value) => (uint)(float)value;
    [Inline] public static explicit operator long(Half value) => (long)(float)value;
    [Inline] public static explicit operator ulong(Half value) => (ulong)(float)value;

    [Intrinsic("half_add")] public static extern Half operator +(Half left, Half right);
    [Intrinsic("half_subtract")] public static extern Half operator -(Half left, Half right);
    [Intrinsic("half_multiply")] public static extern Half operator *(Half left, Half right);
    [Intrinsic("half_divide")] public static extern Half operator /(Half left, Half right);
    [Inline] public static Half operator %(Half left, Half right) => (Half)((float)left % (float)right);
    [Inline] public static Half operator +(Half value) => value;
    [Inline] public static Half operator -(Half value) => (Half)(-(float)value);
    [Inline] public static Half operator ++(Half value) => value + One;
    [Inline] public static Half operator --(Half value) => value - One;
    [Inline] public static bool operator ==(Half left, Half right) => (float)left == (float)right;
    [Inline] public static bool operator !=(Half left, Half right) => (float)left != (float)right;
    [Inline] public static bool operator <(Half left, Half right) => (float)left < (float)right;
    [Inline] public static bool operator <=(Half left, Half right) => (float)left <= (float)right;
    [Inline] public static bool operator >(Half left, Half right) => (float)left > (float)right;
    [Inline] public static bool operator >=(Half left, Half right) => (float)left >= (float)right;

    [Special] public static extern Half CreateChecked<TOther>(TOther value);
    [Special] public static extern Half CreateSaturating<TOther>(TOther value);
    [Special] public static extern Half CreateTruncating<TOther>(TOther value);

    [Inline] public static bool IsNaN(Half value) => float.IsNaN((float)value);
    [Inline] public static bool IsInfinity(Half value) => float.IsInfinity((float)value);
    [Inline] public static bool IsFinite(Half value) => float.IsFinite((float)value);
    [Inline] public static bool IsPositiveInfinity(Half value) => float.IsPositiveInfinity((float)value);
    [Inline] public static bool IsNegativeInfinity(Half value) => float.IsNegativeInfinity((float)value);
    [Inline] public static bool IsInteger(Half value) => float.IsInteger((float)value);
    [Inline] public static bool IsEvenInteger(Half value) => float.IsEvenInteger((float)value);
    [Inline] public static bool IsOddInteger(Half value) => float.IsOddInteger((float)value);
    [Inline] public static bool IsNegative(Half value) => BitConverter.HalfToInt16Bits(value) < 0;
    [Inline] public static bool IsPositive(Half value) => !IsNegative(value);
    public static bool IsNormal(Half value) => IsFinite(value) && float.Abs((float)value) >= SmallestNormal;
    public static bool IsSubnormal(Half value) => value != Zero && float.Abs((float)value) < SmallestNormal;
    [Inline] public static int Sign(Half value) => float.Sign((float)value);

    [Inline] public static Half Abs(Half value) => (Half)float.Abs((float)value);
    [Inline] public static Half Sqrt(Half x) => (Half)float.Sqrt((float)x);
    [Inline] public static Half Cbrt(Half x) => (Half)float.Cbrt((float)x);
    [Inline] public static Half Exp(Half x) => (Half)float.Exp((float)x);
    [Inline] public static Half Exp2(Half x) => (Half)float.Exp2((float)x);
    [Inline] public static Half Exp10(Half x) => (Half)float.Exp10((float)x);
    [Inline] public static Half Log(Half x) => (Half)float.Log((float)x);
    [Inline] public static Half Log2(Half x) => (Half)float.Log2((float)x);
    [Inline] public static Half Log10(Half x) => (Half)float.Log10((float)x);
    [Inline] public static Half Sin(Half x) => (Half)float.Sin((float)x);
    [Inline] public static Half Cos(Half x) => (Half)float.Cos((float)x);
    [Inline] public static Half Tan(Half x) => (Half)float.Tan((float)x);
    [Inline] public static Half Asin(Half x) => (Half)float.Asin((float)x);
    [Inline] public static Half Acos(Half x) => (Half)float.Acos((float)x);
    [Inline] public static Half Atan(Half x) => (Half)float.Atan((float)x);
    [Inline] public static Half Sinh(Half x) => (Half)float.Sinh((float)x);
    [Inline] public static Half Cosh(Half x) => (Half)float.Cosh((float)x);
    [Inline] public static Half Tanh(Half x) => (Half)float.Tanh((float)x);
    [Inline] public static Half Asinh(Half x) => (Half)float.Asinh((float)x);
    [Inline] public static Half Acosh(Half x) => (Half)float.Acosh((float)x);
    [Inline] public static Half Atanh(Half x) => (Half)float.Atanh((float)x);
    [Inline] public static Half Floor(Half x) => (Half)float.Floor((float)x);
    [Inline] public static Half Ceiling(Half x) => (Half)float.Ceiling((float)x);
    [Inline] public static Half Truncate(Half x) => (Half)float.Truncate((float)x);
    [Inline] public static Half Round(Half x) => (Half)float.Round((float)x);
    [Inline] public static Half Min(Half x, Half y) => (Half)float.Min((float)x, (float)y);
    [Inline] public static Half Max(Half x, Half y) => (Half)float.Max((float)x, (float)y);
    [Inline] public static Half MinNumber(Half x, Half y) => (Half)float.MinNumber((float)x, (float)y);
    [Inline] public static Half MaxNumber(Half x, Half y) => (Half)float.MaxNumber((float)x, (float)y);
    [Inline] public static Half Pow(Half x, Half y) => (Half)float.Pow((float)x, (float)y);
    [Inline] public static Half Hypot(Half x, Half y) => (Half)float.Hypot((float)x, (float)y);
    [Inline] public static Half Atan2(Half y, Half x) => (Half)float.Atan2((float)y, (float)x);
    [Inline] public static Half ScaleB(Half x, int n) => (Half)float.ScaleB((float)x, n);
    public static Half CopySign(Half value, Half sign) => BitConverter.UInt16BitsToHalf(
        (ushort)(BitConverter.HalfToUInt16Bits(value) & 0x7FFF | BitConverter.HalfToUInt16Bits(sign) & 0x8000));
    [Inline] public static Half Clamp(Half value, Half min, Half max) =>
        (Half)float.Clamp((float)value, (float)min, (float)max);
    [Inline] public static Half Lerp(Half value1, Half value2, Half amount) =>
        (Half)float.Lerp((float)value1, (float)value2, (float)amount);
    [Inline] public static Half FusedMultiplyAdd(Half left, Half right, Half addend) =>
        (Half)float.FusedMultiplyAdd((float)left, (float)right, (float)addend);

    [Inline] public int CompareTo(Half other) => ((float)this).CompareTo((float)other);
    [Inline] public bool Equals(Half other) => ((float)this).Equals((float)other);
}
