using System;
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

    static U Itself<U>(U x) => x;
    static T Apply<T>(T x, Func<T, T> f) => f(x);
    static int Mixed<U>(U x, byte plain, Func<U, byte, int> f) => f(x, plain);
    static void Split<U>(U x, out U same, out byte plain) { same = x; plain = 200; }
    static (byte T, U Value) Pair<U>(U x) => (200, x);

    // Each line doubles a `T` that is a byte, which wraps, and then a plain byte, which does not.
    static void Unwritten<T>(ref Recorder r, T a, byte plain, Func<T, T> given) where T : INumber<T>
    {
        Add(ref r, Itself(a) + Itself(a)); r.Add(Itself(plain) + Itself(plain));
        Add(ref r, given(a) + given(a)); r.Add(GenericOperators.Itself<byte>(200) + Itself<byte>(200));
        r.Add(Mixed(a, plain, (x, y) => int.CreateChecked(x + x))); r.Add(Mixed(a, plain, (x, y) => y + y));
        Add(ref r, Apply(a, x => (x + x) / x)); r.Add(Apply(plain, x => (byte)((x + x) / x)));
        Func<T, byte, int> local = (x, y) => int.CreateChecked(x + x) * 1000 + (y + y);
        r.Add(local(a, plain));
        Split(a, out var same, out var other);
        Add(ref r, same + same); r.Add(other + other);
        Split(plain, out var again, out byte stated);
        r.Add(again + again); r.Add(stated + stated);
        var both = (a, Second: plain);
        Add(ref r, both.a + both.Item1); r.Add(both.Second + both.Item2);
        Add(ref r, Pair(a).Value + Pair(a).Value); r.Add(Pair(a).T + Pair(plain).Value);
        var (first, (second, third)) = (a, Pair(a));
        Add(ref r, first + first); r.Add(second + second); Add(ref r, third + third);
        if (a is T typed && plain is byte untyped) { Add(ref r, typed + typed); r.Add(untyped + untyped); }
        (T, byte)[] pairs = { (a, plain) };
        foreach (var (x, y) in pairs) { Add(ref r, x + x); r.Add(y + y); }
    }

    [Cudafy]
    public static void NarrowArithmeticOnUnwrittenTypes(double[] o, int one)
    {
        var r = new Recorder(o);
        Unwritten(ref r, (byte)(200 * one), 200, x => x);
    }

    struct Boxed<T>(T held)
    {
        T Held => held;
        public static implicit operator T(Boxed<T> boxed) => boxed.Held;
        public static byte operator *(Boxed<T> boxed, T factor) => 200;
    }

    static T Twin<T>(T x) => x;
    static T Twin<T>(T x, int unused) => x;

    static void WithStructs<T>(ref Recorder r, T a, byte plain) where T : IBinaryInteger<T>
    {
        var boxed = new Boxed<T>(a);
        r.Add(int.CreateChecked(boxed + a)); r.Add(int.CreateChecked(a + boxed));
        r.Add(int.CreateChecked((plain > 9 ? boxed : a) + a));
        r.Add(boxed * a + plain);
        Add(ref r, (a + Twin(a)) >> 1); Add(ref r, unchecked(a + a) >> 1);
        var array = new T[] { a, a };
        Span<T> span = array;
        var rest = span[1..];
        Add(ref r, (array[0] + array[1]) >> 1); Add(ref r, (rest[0] + rest[0]) >> 1);
    }

    [Cudafy]
    public static void NarrowArithmeticBesideStructs(double[] o, int one)
    {
        var r = new Recorder(o);
        WithStructs(ref r, (byte)(200 * one), 200);
    }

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
