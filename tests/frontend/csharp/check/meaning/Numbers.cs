using System;
using Cudafy;

public static class NumberKernels
{
    enum Small : sbyte { Low = -128, Next, Alias = Next, High = Low + 255 }
    [Flags] enum Wide : ulong { None, Top = 1UL << 63, Both = Top | 1 }

    static int Kind(sbyte v) => 1;
    static int Kind(byte v) => 2;
    static int Kind(short v) => 3;
    static int Kind(ushort v) => 4;
    static int Kind(int v) => 5;
    static int Kind(uint v) => 6;
    static int Kind(long v) => 7;
    static int Kind(ulong v) => 8;
    static int Kind(float v) => 9;
    static int Kind(double v) => 10;
    static int Kind(char v) => 11;
    static int Narrow(byte v) => 1;
    static int Narrow(long v) => 2;
    static int Shape<L, T>(L l, T v) => 1;
    static int Shape<L, T>(L l, T[] v) => 2;
    static int Shape<L>(L l, float[] v) => 3;
    static int Sign(uint v) => 1;
    static int Sign(long v) => 2;

    [Cudafy]
    public static void Promotion(double[] o, int one)
    {
        var r = new Recorder(o);
        byte b = (byte)one; uint u = (uint)one; ulong ul = u; char c = 'a'; short s = -1; bool yes = one == 1;
        r.Add(Kind(b + u)); r.Add(Kind(s + u)); r.Add(Kind(u + 1)); r.Add(Kind(u + -1)); r.Add(Kind(ul + 1L));
        r.Add(Kind(c + c)); r.Add(Kind(+b)); r.Add(Kind(-u)); r.Add(Kind(~c)); r.Add(Kind(b << 1)); r.Add(Kind(u >>> s));
        r.Add(Kind(yes ? b : 1)); r.Add(Kind(yes ? 1 : u)); r.Add(Kind(yes ? c : 1)); r.Add(Kind(yes ? b : s));
        r.Add(Kind(-2147483648)); r.Add(Kind(-(2147483648))); r.Add(Kind(-0x80000000)); r.Add(Kind(4294967296));
        r.Add(Kind(b++)); r.Add(Kind(b += 1)); r.Add(Kind(c++)); r.Add(Kind(u + (yes ? 1 : 2)));
        r.Add(Narrow(1)); r.Add(Narrow(256)); r.Add(Narrow(one)); r.Add(Narrow(yes ? 1 : 2)); r.Add(Sign(1)); r.Add(Sign(b));
        byte typed = one switch { 1 => 200, _ => 0 };
        r.Add(typed); r.Add(Shape(1, 2)); r.Add(Shape(1, o)); r.Add(Shape(1, new float[1]));
        r.Add(Kind(one switch { 0 => b, _ => 300 })); r.Add(Kind(one switch { 1 => 1, _ => 2f }));
        r.Add(Kind(Math.Abs(s))); r.Add(Kind(Math.Max(b, s))); r.Add(Kind(Math.Max(u, one))); r.Add(Kind(Math.Min(1f, one)));
    }

    [Cudafy]
    public static void Constants(double[] o, int one)
    {
        var r = new Recorder(o);
        const float Tie = 1.00000005960464477539062501f, Big = 16777217;
        const long Wrapped = unchecked(int.MaxValue + 1);
        r.Add(Tie); r.Add(Big); r.Add(Wrapped); r.Add(1 << 33); r.Add(-8 >>> 28); r.Add(-7 / 2); r.Add(-7 % 2);
        r.Add(unchecked((byte)300)); r.Add((int)-2.9); r.Add(0.1f + 0.2f); r.Add(0.1 + 0.2f); r.Add(5.5 % -2);
        r.Add(1 / -0.0); r.Add(float.Epsilon); r.Add('a' + 1); r.Add(sizeof(long)); r.Add(unchecked(-int.MinValue));
        r.Add(9007199791611905L * 1f); r.Add(nameof(one).Length); r.Add("ab" + "c" == "abc"); r.Add(default(int));
        r.Add(int.PopCount(-1)); r.Add(unchecked((byte)300.5)); r.Add(unchecked((long)1e30f));
    }

    [Cudafy]
    public static void Casts(double[] o, int one)
    {
        var r = new Recorder(o);
        float big = 300.7f * one, huge = 1e10f * one, negative = -1.5f * one;
        r.Add((byte)big); r.Add((sbyte)big); r.Add((byte)negative); r.Add((short)huge); r.Add((ushort)huge);
        r.Add((char)negative); r.Add((uint)negative); r.Add((int)(Small)big);
        int i = int.MaxValue * one;
        i /= 2; i *= 4;
        r.Add(i);
        sbyte t = (sbyte)-one;
        t >>>= 1; r.Add(t);
        int shifted = -one;
        shifted >>>= 28; r.Add(shifted);
        float f = 16777216f * one;
        f++; r.Add(f);
        f += 2L; r.Add(f);
        checked { r.Add((byte)(one + 254)); r.Add(one * 1000); }
    }

    [Cudafy]
    public static void Enums(double[] o, int one)
    {
        var r = new Recorder(o);
        Small s = one == 1 ? Small.High : 0;
        s++;
        r.Add(s == Small.Low); r.Add((int)(s + 1)); r.Add(Small.Next - s); r.Add((int)~s); r.Add((int)Small.Alias);
        s |= (Small)3; s -= 1;
        r.Add((int)s); r.Add(s < 0); r.Add(s.CompareTo(Small.High) < 0); r.Add(s.Equals(s));
        Wide w = Wide.Both;
        w &= ~Wide.Top;
        r.Add((ulong)w); r.Add(w.HasFlag(Wide.Both)); r.Add(Wide.Both.HasFlag(w)); r.Add((double)Wide.Top);
    }
}
