using System;
using System.Numerics;
using Cudafy;

public struct Cursor
{
    public int At;
    public int[] Items;
    public int Step() => At++;
    public int Plus(int amount) => At + amount;
    public int Value { get => At; set => At = value; }
    public int Auto { get; set; }
    public static Cursor operator -(Cursor a, Cursor b) => new Cursor { At = a.At * 10 - b.At };
    public static bool operator ==(Cursor a, Cursor b) => a.At % 2 == b.At % 2;
    public static bool operator !=(Cursor a, Cursor b) => !(a == b);
    public override bool Equals(object other) => false;
    public override int GetHashCode() => 0;
}

public class Counter { public int Count; public int Bump() => ++Count; }

public static class OrderExtensions
{
    public static void Advance(this ref Cursor cursor, int by) => cursor.At += by;
    public static int Tag(this long value) => 1;
    public static int Tag<T>(this T value) => 2;
}

public static class OrderKernels
{
    static Cursor Moved(ref Cursor cursor) { cursor.At += 3; return cursor; }
    static int Replace(ref int[] items, int[] other) { items = other; return 1; }
    static int Watch(in int watched, ref int changed) { changed++; return watched; }
    static Counter Swap(ref Counter a, ref Counter b) { (a, b) = (b, a); return a; }

    [Cudafy]
    public static void Receivers(double[] o, int one)
    {
        var r = new Recorder(o);
        var c = new Cursor { At = one };
        r.Add(c.Plus(c.Step())); r.Add((c - Moved(ref c)).At); r.Add(c.At + Moved(ref c).At);
        c -= Moved(ref c); r.Add(c.At);
        c.Value += c.Step(); r.Add(c.At);
        c.Auto += (c = new Cursor { Auto = 50 }).Auto; r.Add(c.Auto);
        c = new Cursor { Auto = c.Step(), At = c.Step() + c.At }; r.Add(c.At * 10 + c.Auto);
        c.Advance(c.Step()); r.Add(c.At);
        r.Add(one.Tag()); r.Add(1L.Tag()); r.Add((c, 1) == (Moved(ref c), 1));
        Counter a = new Counter(), b = new Counter { Count = 10 };
        a.Count += Swap(ref a, ref b).Bump(); r.Add(a.Count * 100 + b.Count);
        r.Add(Watch(one, ref one)); r.Add(Watch(one + 0, ref one)); r.Add(Watch((int)one, ref one));
    }

    [Cudafy]
    public static void ArrayOperands(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] first = { 1, 2 }, second = { 30, 40, 50 }, now = first;
        r.Add(now[Replace(ref now, second)]); r.Add(now.Length);
        now[0] += Replace(ref now, first); r.Add(first[0] * 100 + second[0]);
        var c = new Cursor { Items = first };
        c.Items[c.Step()] = Replace(ref c.Items, second) + 6; r.Add(first[0]); r.Add(c.Items[c.At]);
        int[][] rows = { first, second };
        rows[0][Replace(ref rows[0], second)]++; r.Add(first[1]);
        foreach (int v in rows[1]) { rows[1] = first; r.Add(v); }
    }

    [Cudafy]
    public static void LibraryOperands(double[] o, int one)
    {
        var r = new Recorder(o);
        int k = one;
        r.Add(Math.Clamp(k++, k++, k++)); r.Add(Math.Max(k, k += 2)); r.Add(Math.Log(k++, k++) > 0.9); r.Add(k);
        var v = new Vector2(k++, k++);
        v *= (v = new Vector2(2, 3)).X; r.Add(v.X * 100 + v.Y);
        r.Add(Vector2.Dot(v, v = Vector2.One));
        var t = Tuple.Create(k++, k++);
        var (low, high) = t;
        r.Add(low * 100 + high); r.Add(k.CompareTo(k++)); r.Add(k.Equals(++k));
        Random random = new Random(7), same = random;
        r.Add(random.Next(100) - same.Next(100));
    }
}
