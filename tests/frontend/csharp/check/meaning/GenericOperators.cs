using System.Numerics;
using Cudafy;

public static class GenericOperators
{
    static void Add<T>(ref Recorder r, T value) where T : INumber<T> => r.Add(double.CreateChecked(value));

    static void Operate<T>(ref Recorder r, T a, T b, int count, byte plain) where T : IBinaryInteger<T>, IMinMaxValue<T>
    {
        var sum = a + b;
        Add(ref r, sum + sum); Add(ref r, (a - b - b) / b); Add(ref r, a * a % b); Add(ref r, -a / b);
        Add(ref r, (~a | b) ^ (+a & b)); Add(ref r, T.MaxValue + T.One); Add(ref r, T.Max(a, b) * T.CreateTruncating(3));
        Add(ref r, a << count); Add(ref r, a >> count); Add(ref r, a >>> count);
        r.Add(a + a < a); r.Add(plain + plain);
        b <<= count;
        a >>>= count;
        a -= b;
        Add(ref r, --a);
    }

    static bool NegatesToMore<T>(T x, uint plain) where T : INumber<T> => -x > x && -plain < 0;

    [Cudafy]
    public static void NarrowGenericArithmetic(double[] o, int one)
    {
        var r = new Recorder(o);
        Operate(ref r, (byte)200, (byte)107, 9 * one, 200);
        Operate(ref r, (sbyte)-128, (sbyte)-1, 10 * one, 200);
        Operate(ref r, (short)-30000, (short)9000, 19 * one, 200);
        Operate(ref r, (ushort)60000, (ushort)9000, -one, 200);
        r.Add(NegatesToMore(7u, 7)); r.Add(NegatesToMore(7ul, 7)); r.Add(NegatesToMore((char)7, 7));
    }
}
