using System;
using Cudafy;

public struct Tally
{
    public int Count;
    public int Next() => ++Count;
    public int Doubled { get => Count * 2; set => Count = value / 2 + 100; }
    public int this[int digit] { get { return Count / digit; } set { Count = value * digit; } }
    public void Reset() { this = default; }
    public void Deconstruct(out int tens, out int units) { tens = Count / 10; units = Count % 10; }
    public static Tally operator ++(Tally t) => new Tally { Count = t.Count + 5 };
    public static Tally operator +(Tally a, int b) => new Tally { Count = a.Count + b };
    public static implicit operator long(Tally t) => t.Count;
    public static explicit operator Tally(short count) => new Tally { Count = count };
}

public struct Holder
{
    public readonly Tally Frozen;
    public Tally Open;
    public Tally Stored { get; set; }
    public int Seed = 7;
    public Holder(int start) : this() { Frozen.Count = start; Frozen.Next(); }
    public Holder() { Open.Count = Seed; }
}

public interface IArea { float Area(); }
public struct Square : IArea { public float Side; public float Area() => Side * Side; }
public struct Pair<T> where T : struct
{
    public T First, Second;
    public Pair<T> Swapped() => new() { First = Second, Second = First };
    public static int Size => 2;
}

public class Animal { protected int legs = 4; public int Legs() { return legs; } }
public class Bird : Animal { public Bird Friend; public Bird() { legs = 2; } public void Grow() { legs++; } }

public struct Digits
{
    public int[] Items;
    public Digits(int first) { Items = new int[3]; Items[0] = first; }
    public static Digits operator +(Digits a, Digits b) => new Digits(a.Items[0] + b.Items[0]);
}

public static class StructKernels
{
    static float[,] Rotation(float c, float s) => new[,] { { c, -s }, { s, c } };
    static float[,] Either(bool first) { if (first) return Rotation(1, 2); return Rotation(3, 4); }
    static Bird Hatch(out int[] marks) { marks = new int[2]; marks[1]++; return new Bird(); }

    [Cudafy]
    public static void Returned(double[] o, int one)
    {
        var r = new Recorder(o);
        float[,] first = Either(one == 1), second = Either(one == 2);
        r.Add(first[0, 1]); r.Add(second[1, 0] + second.Length);
        for (int k = 0; k < 2; k++)
        {
            Bird bird = Hatch(out var marks), other = Hatch(out _);
            bird.Grow();
            r.Add(bird.Legs() * 10 + other.Legs() + marks[1]++);
        }
        Digits a = new Digits(one), b = new Digits(5), sum = a + b + a;
        r.Add(a.Items[0] * 100 + b.Items[0] * 10 + sum.Items[0] + sum.Items[2]);
    }

    static readonly Tally Start = new Tally { Count = 3 };
    static readonly Square[] Squares = { new Square { Side = 2 }, new Square { Side = MathF.Sqrt(9) } };
    static readonly int[] Cubes = MakeCubes(4);
    static int[] MakeCubes(int unused) { var cubes = new int[4]; for (int k = 0; k < 4; k++) cubes[k] = k * k * k; return cubes; }

    static int Peek(in Tally t) => t.Next() + t.Next();
    static float Total<T>(T[] shapes) where T : IArea { float sum = 0; foreach (var s in shapes) sum += s.Area(); return sum; }
    static ref int Larger(ref int a, ref int b) { if (a > b) return ref a; return ref b; }

    [Cudafy]
    public static void Copies(double[] o, int one)
    {
        var r = new Recorder(o);
        var h = new Holder(one);
        r.Add(h.Frozen.Next()); r.Add(h.Frozen.Count); r.Add(h.Open.Next()); r.Add(h.Open.Count);
        r.Add(h.Stored.Next()); r.Add(h.Stored.Count); r.Add(default(Holder).Seed); r.Add(new Holder().Seed);
        r.Add(Peek(h.Open)); r.Add(h.Open.Count); r.Add(Start.Next()); r.Add(Start.Count);
        var all = new Tally[2];
        foreach (var t in all) r.Add(t.Next() + t.Next());
        all[1].Next();
        r.Add(all[0].Count + all[1].Count * 10);
        (one == 1 ? all[1] : all[0]).Next(); ((Tally)all[1]).Next(); (all[1]).Next();
        r.Add(all[1].Count);
        all[1].Reset(); r.Add(all[1].Count);
        r.Add((h with { Seed = 9 }).Seed + h.Seed);
    }

    [Cudafy]
    public static void Accessors(double[] o, int one)
    {
        var r = new Recorder(o);
        var all = new Tally[3];
        int k = 0;
        r.Add(all[k++].Doubled += 10); r.Add(all[0].Count); r.Add(k);
        r.Add(all[k++].Doubled++); r.Add(--all[1].Doubled); r.Add(all[1].Count);
        r.Add(all[k][k++] = k); r.Add(all[2].Count);
        k = 2;
        all[k][k--] += k; r.Add(all[2].Count);
        all[k++] += k; r.Add(all[1].Count);
        Tally t = (Tally)one;
        r.Add((t++).Count); r.Add((++t).Count); r.Add(t + 1L); r.Add((t + 1).Count); r.Add((int)t); r.Add(t * 0.5f);
        var (tens, units) = t + 20;
        r.Add(tens * 100 + units);
    }

    [Cudafy]
    public static void Generics(double[] o, int one)
    {
        var r = new Recorder(o);
        var p = new Pair<Pair<byte>> { First = { Second = (byte)one } }.Swapped();
        r.Add(p.Second.Swapped().First); r.Add(Pair<int>.Size); r.Add(Total(Squares)); r.Add(Cubes[one + 2]);
    }

    [Cudafy]
    public static void References(double[] o, int one)
    {
        var r = new Recorder(o);
        int a = one, b = 5;
        Larger(ref a, ref b) += 10;
        ref int alias = ref a;
        alias++;
        r.Add(a * 100 + b);
        var bird = new Bird();
        var same = bird;
        same.Grow();
        r.Add(bird.Legs()); r.Add(new Animal().Legs()); r.Add(bird == same); r.Add(bird.Friend == null);
        int[] none = null, some = { 1 };
        r.Add(none == null); r.Add(some != null); r.Add(some is { Length: 1 });
    }

    [Cudafy]
    public static unsafe void Pointers(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] words = { 0x04030201, 20, 30 };
        fixed (int* start = words)
        {
            int* p = start + one;
            r.Add(*p++); r.Add(p - start); r.Add(p[-1]); r.Add(((byte*)start)[2]); r.Add(p > start);
            p -= 2u;
            *p += 1;
            r.Add(words[0]);
        }
        Tally t;
        Tally* q = &t;
        q->Count = 4; q->Next();
        r.Add(t.Count);
        Span<int> middle = words.AsSpan(1);
        middle[1..][0] = 9;
        foreach (ref int word in middle) word *= 2;
        r.Add(words[^1]); r.Add(middle.Slice(0, one).Length);
    }
}
