using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cudafy;

public readonly struct Line(float slope, float offset, int unused)
{
    public float Start { get; } = offset * 2;
    public Line(float slope) : this(slope, 0, 0) { }
    public float At(float x) => slope * x + Start;
    public float Shadowed(float offset) { int unused = 1; return offset + unused; }
    public static int Size() { unsafe { return sizeof(Line); } }
}

public struct Stepper(int step, int count)
{
    public int count = count + 1, Seen = step;
    public int Next() { step *= 2; return count += step; }
}

public class Account(long balance, int[] log)
{
    int entries;
    public long Balance => balance;
    public void Pay(int amount) { balance -= amount; log[entries++] = amount; }
}

public struct Boxed<T>(T item) { public T Item => item; }

[InlineArray(4)] public struct Four<T> { T element; public T Head => element; }
[InlineArray(2)] public struct Rows { Four<int> row; }
public struct Tagged { public int Tag; public Four<float> Values; }
public struct Words { public ushort Low, High; }
public struct Colour { public byte R; public sbyte G; public short B; }

public static class Blocks
{
    extension(float x)
    {
        public float Squared => x * x;
        public float Plus(float y = 1) => x + y;
        public static float Third => 1f / 3;
        public static float Mean(float a, float b) => (a + b) / 2;
    }

    extension(ref Vector2 point)
    {
        public float Height { get => point.Y; set => point.Y = value; }
        public void Flip() => point = new(point.Y, point.X);
    }

    extension<T>(T[] items)
    {
        public T Final { get => items[^1]; set => items[^1] = value; }
        public R Mapped<R>(int index, Func<T, R> map) => map(items[index]);
    }

    extension<T>(Boxed<T>) where T : INumber<T>
    {
        public static Boxed<T> Unit => new(T.One);
        public static Boxed<T> Of(T item) => new(item);
        public static Boxed<T> operator +(Boxed<T> a, Boxed<T> b) => new(a.Item + b.Item);
        public static Boxed<T> operator -(Boxed<T> a) => new(-a.Item);
        public static bool operator <(Boxed<T> a, Boxed<T> b) => a.Item < b.Item;
        public static bool operator >(Boxed<T> a, Boxed<T> b) => a.Item > b.Item;
    }

    extension(int[] items)
    {
        public static int operator *(int[] a, int[] b) => a[0] * b[0] + a[1] * b[1];
    }

    extension(Line line)
    {
        public float Start => -1;
        public float At(float x, float y) => line.At(x) + y;
    }
}

public static class NewerKernels
{
    [Cudafy]
    public static void PrimaryConstructors(double[] o, int one)
    {
        var r = new Recorder(o);
        var line = new Line(3, one, 0);
        r.Add(line.At(2)); r.Add(line.Shadowed(5)); r.Add(new Line(2).At(4)); r.Add(new Line().At(1)); r.Add(Line.Size());
        Stepper first = new(count: 10, step: one), second = first;
        r.Add(first.Next()); r.Add(first.Next()); r.Add(second.Next()); r.Add(first.Seen);
        var log = new int[2];
        Account account = new(100, log), same = account;
        account.Pay(7); same.Pay(8);
        r.Add(account.Balance); r.Add(log[1]); r.Add(new Boxed<long>(one).Item);
    }

    static int Total(ReadOnlySpan<int> items) { int sum = 0; foreach (int item in items) sum += item; return sum; }
    static int Changed(Four<int> copy) { copy[0] = 50; return Total(copy); }
    static int Read(in Four<int> shared) => shared[1] + Total(shared);
    static Four<int> Counted(int from) { Four<int> made = default; for (int i = 0; i < 4; i++) made[i] = from + i; return made; }

    [Cudafy]
    public static void InlineArrays(double[] o, int one)
    {
        var r = new Recorder(o);
        Four<int> a = Counted(one), b = a;
        b[one] = 20; b[^1]++;
        r.Add(Total(a)); r.Add(Total(b)); r.Add(Changed(a)); r.Add(a.Head); r.Add(Read(b)); r.Add(Counted(5)[2]);
        Span<int> view = a;
        view[2] = 30; a[2..][1] = 40;
        r.Add(a[2] + a[3]); r.Add(a[..^1].Length);
        foreach (ref int item in a) item *= 2;
        foreach (int item in Counted(7)) r.Add(item);
        r.Add(Total(a));
        var rows = new Rows();
        rows[0] = a; rows[1][3] = 5; rows[0][0] = 0;
        r.Add(Total(rows[0]) + Total(rows[1])); r.Add(a[0]);
        var tagged = new Tagged[2];
        tagged[one].Values[2] = 1.5f; tagged[0] = tagged[one]; tagged[one].Values[2] = 0;
        r.Add(tagged[0].Values[2]); r.Add(Unsafe.SizeOf<Tagged>());
        (a[0], a[1]) = (a[1], a[0]);
        r.Add(a[0] * 100 + a[1]);
        r.Add(Changed(a) + (a[1] = 1000));
        r.Add(Sum(a, a[2] = 0));
        foreach (int item in b) { b[3] = 9; r.Add(item); }
        int at = 0;
        foreach (int item in rows[at]) { at = 1; r.Add(item); }
        int[] plain = { 1, 2, 3, 4 };
        r.Add(Total(plain.AsSpan(one..^1))); r.Add(Total(plain.AsSpan(^2))); r.Add(Total(plain.AsSpan(..)));
    }

    static int Sum(Four<int> copy, int more) => Total(copy) + more;

    [Cudafy]
    public static void Reinterpreting(double[] o, int one)
    {
        var r = new Recorder(o);
        r.Add(Unsafe.BitCast<float, uint>(-1.5f * one)); r.Add(Unsafe.BitCast<int, float>(0x3FC00000 * one));
        r.Add(Unsafe.BitCast<double, ulong>(-2.0 * one) >> 40); r.Add(Unsafe.BitCast<int, uint>(-one));
        r.Add(Unsafe.BitCast<bool, byte>(one > 0)); r.Add((int)Unsafe.BitCast<sbyte, Side>((sbyte)-one));
        var words = Unsafe.BitCast<float, Words>(-0.1f * one++);
        r.Add(words.Low); r.Add(words.High); r.Add(one--);
        var colour = Unsafe.BitCast<Words, Colour>(words);
        r.Add(colour.R); r.Add(colour.G); r.Add(colour.B); r.Add(Unsafe.BitCast<Colour, int>(colour));
        r.Add(Unsafe.BitCast<Vector2, double>(new Vector2(-one, 2))); r.Add(Unsafe.BitCast<long, Vector2>(0x40400000BF800000 * one).Y);

        float[] floats = { 1, 2, 3, 4, 5, 6, 7 };
        Span<Vector3> points = MemoryMarshal.Cast<float, Vector3>(floats.AsSpan(one));
        points[1].Y = 60;
        r.Add(points.Length); r.Add(points[0].Z); r.Add(floats[5]);
        Span<int> bits = MemoryMarshal.Cast<float, int>(floats.AsSpan());
        bits[0] += 1 << 23; floats[1] = 0.5f;
        r.Add(floats[0]); r.Add(bits[1]); r.Add(MemoryMarshal.AsBytes(bits)[3]); r.Add(MemoryMarshal.AsBytes(bits).Length);
        ReadOnlySpan<Vector2> pairs = MemoryMarshal.Cast<Vector3, Vector2>((ReadOnlySpan<Vector3>)points[..one]);
        r.Add(pairs.Length); r.Add(pairs[0].Y);
        Span<uint> halves = MemoryMarshal.Cast<double, uint>(o.AsSpan(0, 2));
        r.Add(halves[3]); r.Add(MemoryMarshal.Cast<uint, long>(halves[..3]).Length);
    }

    [Cudafy]
    public static void ExtensionBlocks(double[] o, int one)
    {
        var r = new Recorder(o);
        float x = 3 * one;
        r.Add(x.Squared.Plus()); r.Add(x.Plus(y: 2)); r.Add(float.Third); r.Add(float.Mean(x, 4)); r.Add(Blocks.Plus(x, 5));
        var points = new[] { new Vector2(1, 2), new Vector2(3, 4) };
        int at = 0;
        points[at++].Height += 10; points[at].Flip(); points[at].Height++;
        r.Add(at); r.Add(points[0].Y); r.Add(points[1].Height); r.Add(points.Final.X);
        int[] items = { 5, 6 };
        items.Final *= 2;
        r.Add(items.Final); r.Add(items.Mapped(0, item => item / 2f)); r.Add(items * items);
        var sum = Boxed<long>.Unit + -Boxed<long>.Of(5);
        sum += sum;
        r.Add(sum.Item); r.Add(sum < Boxed<long>.Unit);
        var line = new Line(2, 1, 0);
        r.Add(line.Start); r.Add(line.At(1)); r.Add(line.At(1, 10));
    }
}
