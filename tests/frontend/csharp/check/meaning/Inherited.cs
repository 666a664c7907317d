using System;
using Cudafy;

public abstract class Body(int mass, int[] log)
{
    public int Weight = log[log[0]++ + 1] = mass * 10;
    public int Mass => mass;
}

public class Planet(int size, int[] trace) : Body(size + trace[0], trace)
{
    public int Radius = trace[trace[0]++ + 1] = size;
    public int Twice() => size * 2;
}

public class Counted
{
    public int Count = 5;
    public int[] Slots = new int[2];
    protected Counted(int extra = 7) { Count += extra; Slots[1] = Count; }
}

public class Unstated : Counted { public int Own = 3; }

public class Brief(int extra) : Counted(Half(extra)) { static int Half(int x) => x / 2; }

public class Deeper : Unstated
{
    public Deeper(int own) { Own += own + Count; }
}

public class Stated : Counted
{
    public int Seen;
    public Stated(int extra) : base(extra * 2) { Seen = Count; }
    public Stated() : this(50) { }
}

public record struct Scaled(int A, int B = 2)
{
    public int C = A * 10;
    public int B { get; } = B + 1;
    public Scaled(float a) : this((int)a) { C++; }
}

public record struct Swapped(int A, int B)
{
    public void Deconstruct(out int b, out int a) { b = B; a = A; }
}

public record struct Summed(int A, int B)
{
    public void Deconstruct(out int a, out int b, out int sum) { a = A; b = B; sum = A + B; }
}

public static class Inherited
{
    [Cudafy]
    public static void BaseConstructors(double[] o, int one)
    {
        int[] log = new int[3];
        var planet = new Planet(one + 3, log);
        var unstated = new Unstated();
        var deeper = new Deeper(one);
        var stated = new Stated();
        var r = new Recorder(o);
        r.Add(planet.Mass); r.Add(planet.Weight); r.Add(planet.Radius); r.Add(planet.Twice());
        r.Add(log[1]); r.Add(log[2]); r.Add(unstated.Count); r.Add(unstated.Own);
        r.Add(unstated.Slots[1]); r.Add(deeper.Own); r.Add(stated.Seen); r.Add(stated.Slots[1]);
        r.Add(new Brief(8 * one).Count);
    }

    [Cudafy]
    public static void RecordInitialisers(double[] o, int one)
    {
        Scaled plain = new Scaled(one + 2), chained = new Scaled(one * 4.5f), empty = new Scaled();
        var (a, b) = plain with { A = 9 };
        var r = new Recorder(o);
        r.Add(plain.A); r.Add(plain.B); r.Add(plain.C); r.Add(chained.C);
        r.Add(empty.B); r.Add(empty.C); r.Add(a); r.Add(b);
    }

    [Cudafy]
    public static void OwnDeconstruct(double[] o, int one)
    {
        new Swapped(one, 2).Deconstruct(out var a, out var b);
        var (c, d) = new Swapped(3, 4);
        var (e, f) = new Summed(5, 6);
        var (_, _, g) = new Summed(5, 6);
        var r = new Recorder(o);
        r.Add(a); r.Add(b); r.Add(c); r.Add(d); r.Add(e); r.Add(f); r.Add(g);
    }
}
